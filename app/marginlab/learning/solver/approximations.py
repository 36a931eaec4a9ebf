"""The choice of a single-precision approximation of a kernel's Gram matrix, for ADMM."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from marginlab.learning.arrays import Singles
from marginlab.learning.bases import split_rows
from marginlab.learning.solver.admm_steps import (
    BandedMatrix,
    DenseMatrix,
    Matrix,
    build_nystroem_matrix,
    space_landmarks,
)
from marginlab.learning.solver.kernel_gram import MAX_SYSTEM_ENTRIES, KernelGram
from marginlab.learning.solver.radial_gram import RadialGram

# A matrix is inverted as it is if it has at most this many rows, or is dense with at most this many for each landmark.
MAX_UNFACTORED_SIZE, MAX_ROWS_PER_LANDMARK = 100, 3
# An approximation that omits this fraction of the trace of K says too little to choose a working set.
FLAT_REMAINDER = 0.4
# 144 MB.
MAX_BLOCK_SIZE = 6000
# The distance between landmarks of the radial basis, in units of 1/√λ.
LANDMARK_SPACING = 0.45
# A band is as fast as a factor whose rank is its width divided by this.
WIDTH_PER_RANK = 1.2
# Arithmetic is slow near underflow, so λ‖x - z‖² is capped.
MAX_EXPONENT = 20.0


def approximate_gram(gram: KernelGram, rho: float) -> Matrix:
    """Return the form of K in which systems with the ridge `rho` are solved fastest."""
    size = len(gram.X)
    if isinstance(gram, RadialGram) and (matrix := _approximate_radial(gram, rho)):
        return matrix
    if gram.is_dense:
        return DenseMatrix(gram.approximate_block(np.arange(size)))
    landmarks = space_landmarks(size)
    factored = build_nystroem_matrix(gram.approximate_block(landmarks, gram.X), landmarks, gram.diagonal)
    if np.mean(factored.remainder) >= FLAT_REMAINDER * gram.diagonal.mean() and size <= MAX_BLOCK_SIZE:
        return DenseMatrix(gram.approximate_block(np.arange(size)), factored)
    return factored


def _approximate_radial(gram: RadialGram, rho: float) -> Matrix | None:
    """In one or two dimensions, K has a low rank if the kernel is wide, and a narrow band otherwise."""
    size = len(gram.X)
    if size <= MAX_UNFACTORED_SIZE or not gram.has_lattice:
        return None
    points = ((gram.X - gram.X[size // 2]) * math.sqrt(gram.lam)).T.astype(np.float32, order="C")
    cells = np.floor(points / LANDMARK_SPACING)
    landmarks = np.unique(cells[0] + 1j * cells[-1], return_index=True)[1]
    if gram.is_dense and size <= MAX_ROWS_PER_LANDMARK * len(landmarks):
        return None
    bandwidth = gram.compute_bandwidth(gram.X, 0.1 * rho)
    if size * min(bandwidth, len(landmarks)) > MAX_SYSTEM_ENTRIES:
        return None
    if bandwidth < WIDTH_PER_RANK * len(landmarks):
        windows = sliding_window_view(np.pad(points, ((0, 0), (0, bandwidth - 1))), bandwidth, axis=1)
        return BandedMatrix(_evaluate_gaussians(points, windows))
    columns = np.broadcast_to(points[:, None], (len(points), len(landmarks), size))
    return build_nystroem_matrix(_evaluate_gaussians(points[:, landmarks], columns), landmarks, gram.diagonal)


def _evaluate_gaussians(centres: Singles, points: Singles) -> Singles:
    """Return exp(-‖points[:, i, j] - centres[:, i]‖²)."""
    values = np.empty(points.shape[1:], np.float32)
    for part in split_rows(len(values), points.shape[-1]):
        squared_distances = np.square(points[:, part] - centres[:, part, None]).sum(axis=0)
        np.exp(-np.minimum(squared_distances, MAX_EXPONENT), out=values[part])
    return values
