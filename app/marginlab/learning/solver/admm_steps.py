"""ADMM's inner step in single precision: solve (K + ρI)β = right - membersᵀ·biases subject to members·β = 0.

A large K is split into Nyström's factor and a remainder, K = FᵀF + R, so that no large system is factorised. A builder
raises an ArithmeticError if rounding leaves its system indefinite.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, cast

import numpy as np
from scipy.linalg import blas, lapack

from marginlab.learning.arrays import Floats, Indices, Mask, Singles

# Up to these sizes, a step is one product with the inverse of a factored and of a dense matrix.
MAX_EXPANDED_SIZE, MAX_INVERTED_SIZE = 100, 250
# A larger dense matrix is not factorised.
MAX_CHOLESKY_SIZE = 3000
# The number of landmarks, as a multiple of √n.
LANDMARK_FACTOR = 7
# A gradient step converges if its diagonal exceeds half of R, and a longer step converges faster.
DAMPING_FRACTION = 0.7

# From `right` to the next β, which overwrites the last β in the second argument.
type Minimiser = Callable[[Singles, Singles], object]
type Matrix = FactoredMatrix | DenseMatrix | BandedMatrix


@dataclass(frozen=True, slots=True, eq=False)
class FactoredMatrix:
    """FᵀF + diag(remainder)."""

    F: Singles
    remainder: Singles | float

    def multiply(self, beta: Singles) -> Singles:
        return cast(Singles, self.F @ beta @ self.F + self.remainder * beta)

    def build_minimiser(self, rho: float, members: Mask) -> Minimiser:
        """Invert by Woodbury's identity, as diag(1/(remainder + ρ)) - GᵀG."""
        inverse = np.ones(self.F.shape[1], np.float32) / (self.remainder + rho)
        roots = np.sqrt(inverse)
        # The equalities have no variable in common, so these rows are orthonormal.
        border = members * roots
        border /= np.sqrt(np.square(border).sum(axis=1, keepdims=True))
        G = np.concatenate([self.F * roots, border])
        scaled = G[: len(self.F)].T
        blas.sgemm(-1.0, border.T, border @ scaled, beta=1.0, c=scaled, overwrite_c=True)
        _solve_lower(_factorise_cholesky(scaled.T @ scaled, 1.0), scaled.T)
        G *= roots
        if len(inverse) <= MAX_EXPANDED_SIZE:
            return cast(Minimiser, (np.diag(inverse) - G.T @ G).dot)
        return lambda right, beta: np.subtract(inverse * right, G.dot(right).dot(G), beta)


@dataclass(frozen=True, slots=True, eq=False)
class DenseMatrix:
    """K, with Nyström's approximation of it if that is known."""

    K: Singles
    approximation: FactoredMatrix | None = None

    def multiply(self, beta: Singles) -> Singles:
        return np.asarray(blas.ssymv(1.0, self.K.T, beta))

    def build_minimiser(self, rho: float, members: Mask) -> Minimiser:
        if self.approximation or len(self.K) > MAX_CHOLESKY_SIZE:
            return self._build_iterative_minimiser(rho, members)
        L = _factorise_cholesky(self.K.copy(), rho)
        if len(L) > MAX_INVERTED_SIZE:
            return _build_cholesky_minimiser(lambda x, trans: blas.strsv(L, x, lower=True, trans=trans), members)
        inverse = lapack.spotri(L, lower=True, overwrite_c=True)[0]
        # Each equality takes a matrix of rank 1 from the inverse.
        for is_member in members.astype(np.float32):
            column = blas.ssymv(1.0, inverse, is_member, lower=True)
            blas.ssyr(-1 / column.dot(is_member), column, lower=True, a=inverse, overwrite_a=True)
        return lambda right, beta: blas.ssymv(1.0, inverse, right, y=beta, lower=True, overwrite_y=True)

    def _build_iterative_minimiser(self, rho: float, members: Mask) -> Minimiser:
        """Take one step towards the solution, with R replaced by a diagonal that bounds it."""
        K, landmarks = self.K, space_landmarks(len(self.K))
        approximation = self.approximation or build_nystroem_matrix(K[landmarks], landmarks, K.diagonal())
        F, diagonal = approximation.F, approximation.remainder + rho
        # The power method finds the multiple of diag(R) + ρ that is needed.
        vector = np.random.default_rng(0).standard_normal(len(K), np.float32)
        for _ in range(5):
            vector /= np.linalg.norm(vector)
            vector = (self.multiply(vector) - (F @ vector) @ F) / diagonal
        bound = FactoredMatrix(F, DAMPING_FRACTION * float(np.linalg.norm(vector)) * diagonal)
        precondition, step = bound.build_minimiser(rho, members), np.empty_like(vector)

        def minimise(right: Singles, beta: Singles) -> None:
            precondition(right - rho * beta - self.multiply(beta), step)
            beta += step

        return minimise


@dataclass(frozen=True, slots=True, eq=False)
class BandedMatrix:
    """Row j of `band` holds K[j, j], K[j, j + 1], …, and the other entries are negligible."""

    band: Singles

    def multiply(self, beta: Singles) -> Singles:
        return np.asarray(blas.ssbmv(self.band.shape[1] - 1, 1.0, self.band.T, beta, lower=True))

    def build_minimiser(self, rho: float, members: Mask) -> Minimiser:
        matrix, bandwidth = self.band.copy(), self.band.shape[1] - 1
        matrix[:, 0] += rho
        L, error_code = lapack.spbtrf(matrix.T, lower=True, overwrite_ab=True)
        if error_code:
            raise ArithmeticError
        return _build_cholesky_minimiser(lambda x, trans: blas.stbsv(bandwidth, L, x, lower=True, trans=trans), members)


def _build_cholesky_minimiser(solve: Callable[[Singles, Literal[0, 1]], Singles], members: Mask) -> Minimiser:
    """`solve(x, 0)` is L⁻¹x and `solve(x, 1)` is L⁻ᵀx, where LLᵀ = K + ρI."""
    # Projecting out the columns of L⁻¹·membersᵀ imposes the equalities.
    border = np.linalg.qr(np.transpose([solve(is_member, 0) for is_member in members.astype(np.float32)]))[0]

    def minimise(right: Singles, beta: Singles) -> None:
        half = solve(right, 0)
        beta[:] = solve(half - border.dot(half.dot(border)), 1)

    return minimise


def space_landmarks(size: int) -> Indices:
    """Return evenly spaced indices of the rows from which to approximate a matrix of this size."""
    return np.linspace(0, size - 1, int(LANDMARK_FACTOR * math.sqrt(size))).astype(np.intp)


def build_nystroem_matrix(rows: Singles, landmarks: Indices, diagonal: Floats | Singles) -> FactoredMatrix:
    """Return Nyström's approximation from the `rows` of K at `landmarks` and its `diagonal`."""
    block = rows.take(landmarks, axis=1)
    L, pivots, rank, _ = lapack.spstrf(block, tol=1e-5 * float(block.diagonal().max()), lower=True)
    if not (rank and np.isfinite(block).all()):
        raise ArithmeticError
    F = rows.take(pivots[:rank] - 1, axis=0)
    _solve_lower(L[:rank, :rank], F)
    return FactoredMatrix(F, np.maximum(diagonal.astype(np.float32) - np.einsum("ij,ij->j", F, F), 0))


def _solve_lower(L: Singles, rows: Singles) -> None:
    """Overwrite the C-contiguous `rows` with L⁻¹·rows. A product is faster than a triangular solve."""
    blas.strmm(1.0, lapack.strtri(L, lower=True)[0], rows.T, side=1, lower=True, trans_a=1, overwrite_b=True)


def _factorise_cholesky(matrix: Singles, ridge: float) -> Singles:
    """Return L in the lower triangle, where LLᵀ = matrix + ridge·I, overwriting `matrix`."""
    matrix.ravel()[:: len(matrix) + 1] += ridge
    L, error_code = lapack.spotrf(matrix.T, lower=True, overwrite_a=True, clean=False)
    if error_code:
        raise ArithmeticError
    return np.asarray(L)
