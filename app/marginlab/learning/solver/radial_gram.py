"""The Gram matrix of the radial basis: positive definite, banded if the kernel is narrow, low-rank if it is wide."""

import math
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.linalg import lapack

from marginlab.learning.arrays import Floats, Indices
from marginlab.learning.bases import Basis, Gaussians, evaluate_gaussian, split_rows
from marginlab.learning.failures import IllConditioned, TooLarge
from marginlab.learning.solver.kernel_gram import MAX_SYSTEM_ENTRIES, KernelFunction, KernelGram, TermBuilder
from marginlab.learning.solver.lattice import (
    EXACT_DEPTH,
    MAX_LATTICE_DIMENSION,
    Lattice,
    LatticeFactor,
)

# From this many points, a product on the lattice can be faster than rows of K.
MIN_LATTICE_POINTS = 500
MAX_NODES_PER_AXIS = 500


class RadialGram(KernelGram):
    """The lattice is a fast path for one and two dimensions."""

    magnitude = scale = 1.0

    def __init__(self, kernel: KernelFunction, build_terms: TermBuilder, X: Floats, lam: float) -> None:
        super().__init__(kernel, build_terms, X, is_positive_definite=True)
        self.lam, self.has_lattice = lam, X.shape[1] <= MAX_LATTICE_DIMENSION

    @cached_property
    def diagonal(self) -> Floats:
        return np.ones(len(self.X))

    def build_sections(self, X: Floats) -> Basis:
        return Gaussians(X, self.lam)

    def multiply_columns(self, columns: Indices, weights: Floats) -> Floats:
        is_eligible = self.has_lattice and len(self.X) >= MIN_LATTICE_POINTS
        # The lattice costs about as much as three rows of K for each of its columns.
        if not is_eligible or max(self._lattice.shape) > min(len(columns) / 3, MAX_NODES_PER_AXIS):
            return super().multiply_columns(columns, weights)
        beta = np.zeros(len(self.X))
        beta[columns] = weights
        return self._lattice.multiply(beta)

    @cached_property
    def _lattice(self) -> Lattice:
        return Lattice(self.X, self.lam, EXACT_DEPTH)

    def build_approximate_factor(self, C: float) -> LatticeFactor | None:
        """Return F with K ≈ FFᵀ, if it is cheaper to factorise than K. A larger bound C needs a more accurate F."""
        point_count = len(self.X)
        if self.is_dense or not self.has_lattice:
            return None
        lattice = Lattice(self.X, self.lam, 7 + 0.25 * math.log(max(C, 1)))
        if math.prod(lattice.shape) > 4 * point_count or max(lattice.shape) > MAX_NODES_PER_AXIS:
            return None
        factor = LatticeFactor(lattice)
        entry_count = len(factor) * factor.bandwidth
        is_slower = entry_count * factor.bandwidth > 0.75 * point_count * self.compute_bandwidth(self.X, 0.1) ** 2
        return None if is_slower or 3 * entry_count > MAX_SYSTEM_ENTRIES else factor

    def compute_bandwidth(self, points: Floats, ridge: float) -> int:
        """Entries far below `ridge` are omitted, which makes a Newton step only slightly inexact."""
        radius = math.sqrt(-math.log(1e-3 * min(ridge, 0.1)) / self.lam)
        return int((points[:, 0].searchsorted(points[:, 0] + radius, side="right") - np.arange(len(points))).max())

    def _solve_cholesky(self, indices: Indices, ridge: float, right_sides: Floats) -> Floats:
        points, size = self.X[indices], len(indices)
        bandwidth = self.compute_bandwidth(points, ridge)
        # Each entry of the band costs a pass over every axis, and an entry of the whole block does not.
        if max(2, points.shape[1]) * bandwidth > size and size**2 <= MAX_SYSTEM_ENTRIES:
            return super()._solve_cholesky(indices, ridge, right_sides)
        if size * bandwidth > MAX_SYSTEM_ENTRIES:
            raise TooLarge
        # Row j holds k(x_j, x_j), k(x_j, x_j+1), …, which is LAPACK's lower band storage, transposed.
        matrix = np.empty((size, bandwidth))
        windows = sliding_window_view(np.pad(points, ((0, bandwidth - 1), (0, 0))).T.copy(), bandwidth, axis=1)
        for part in split_rows(size, bandwidth):
            squared_distances = np.square(windows[:, part] - points.T[:, part, None]).sum(axis=0)
            matrix[part] = evaluate_gaussian(self.lam, squared_distances)
        matrix[:, 0] += ridge
        _, solution, error_code = lapack.dpbsv(matrix.T, right_sides, lower=True, overwrite_ab=True)
        if error_code:
            raise IllConditioned
        return np.asarray(solution)
