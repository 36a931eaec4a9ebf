"""The Gram matrix of a kernel that has no short feature map."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import cast

import numpy as np
from scipy.linalg import lapack

from marginlab.learning.arrays import EPS, Floats, Indices, Singles
from marginlab.learning.bases import BLOCK_ENTRIES, Basis, KernelSections, compute_weighted_sum, split_rows
from marginlab.learning.failures import IllConditioned, TooLarge
from marginlab.learning.solver.gram import Gram
from marginlab.learning.solver.large_blocks import MIN_GRADIENT_SIZE, BlockFactor, solve_conjugate_gradients
from marginlab.learning.solver.least_norm import DEPENDENCE_TOLERANCE
from marginlab.learning.solver.linear_systems import solve_bordered, solve_symmetric

# Up to this many points, the dense matrix costs less than a cache of its rows.
MAX_DENSE_POINTS = 320
CACHE_ENTRIES = 25_000_000
MIN_CHOLESKY_SIZE, MIN_REUSED_SIZE = 100, 250
# The largest factorisation, 320 MB.
MAX_SYSTEM_ENTRIES = 40_000_000

type KernelFunction = Callable[[Floats, Floats], Floats]
# From support vectors and their β to a basis and its weights.
type TermBuilder = Callable[[Floats, Floats], tuple[Basis, Floats]]


class KernelGram(Gram):
    """K is formed only if it is small. The two flags say what is known of the kernel at any distinct points."""

    def __init__(
        self,
        kernel: KernelFunction,
        build_terms: TermBuilder,
        X: Floats,
        is_positive_definite: bool,
        is_semidefinite: bool = False,
    ) -> None:
        self.kernel, self.build_terms, self.X, self.max_rank = kernel, build_terms, X, len(X)
        self.is_positive_definite, self.is_dense = is_positive_definite, len(X) <= MAX_DENSE_POINTS
        self.is_semidefinite = is_positive_definite or is_semidefinite
        self._cache: _RowCache | None = None
        self._factor: BlockFactor | None = None
        self._last_product: tuple[bytes, Floats] = b"", np.empty(0)

    def build_sections(self, X: Floats) -> Basis:
        """Return the functions k(·, X[j]), which evaluate in the precision of X where they can."""
        return KernelSections(self.kernel, X)

    @cached_property
    def diagonal(self) -> Floats:
        if self.is_dense:
            return self._sample.diagonal()
        parts = (self.X[part] for part in split_rows(len(self.X), BLOCK_ENTRIES // 32))
        return np.concatenate([self.kernel(points, points).diagonal() for points in parts])

    @cached_property
    def scale(self) -> float:  # type: ignore[override]
        return float(np.sort(self.diagonal)[len(self.X) // 2]) or 1.0

    def approximate_block(self, rows: Indices, points: Floats | None = None) -> Singles:
        """Return in single precision the kernel between X[rows] and `points`, which are by default the same."""
        if self.is_dense and points is None:
            return (self._sample if len(rows) == len(self.X) else self._select_block(rows, rows)).astype(np.float32)
        first = self.X[rows].astype(np.float32)
        second = first if points is None else points.astype(np.float32)
        block = np.empty((len(first), len(second)), np.float32)
        _fill_rows(block, self.build_sections(cast(Floats, second)), cast(Floats, first))
        return block

    @cached_property
    def _sample(self) -> Floats:
        """K on evenly spaced points, which are all of them if `is_dense`."""
        points = self.X[:: math.ceil(len(self.X) / MAX_DENSE_POINTS)]
        return self.kernel(points, points)

    @cached_property
    def magnitude(self) -> float:
        return float((self.diagonal if self.is_semidefinite else np.abs(self._sample)).max()) or 1.0

    @cached_property
    def is_mercer(self) -> bool:
        if self.is_semidefinite:
            return True
        tolerance = 4 * EPS * len(self._sample) * self.magnitude
        return not lapack.dpotrf(self._sample + tolerance * np.eye(len(self._sample)))[1]

    def multiply(self, beta: Floats) -> Floats:
        # A solve from a hint checks, restarts from and certifies the same β.
        if (key := beta.tobytes()) != self._last_product[0]:
            support = beta.nonzero()[0]
            self._last_product = key, self.multiply_columns(support, beta[support])
        return self._last_product[1].copy()

    def multiply_columns(self, columns: Indices, weights: Floats) -> Floats:
        """Return K[:, columns] @ weights."""
        if self.is_dense:
            return cast(Floats, weights.dot(self._sample.take(columns, axis=0)))
        if len(columns) * len(self.X) > CACHE_ENTRIES:
            return compute_weighted_sum(*self.build_terms(self.X[columns], weights), self.X)
        self._cache = self._cache or _RowCache(self.build_sections(self.X), self.X)
        return self._cache.multiply(columns, weights)

    def multiply_block(self, rows: Indices, columns: Indices, weights: Floats) -> Floats:
        """Return K[rows, columns] @ weights."""
        if self.is_dense or len(rows) * len(columns) > 20 * len(self.X):
            return self.multiply_columns(columns, weights)[rows]
        return cast(Floats, self.kernel(self.X[rows], self.X[columns]) @ weights)

    def estimate_rounding(self, beta: Floats) -> float:
        return 8 * EPS * float(np.abs(beta).sum()) * self.magnitude

    def find_invariants(self, rows: Indices) -> Floats | None:
        if self.is_positive_definite or not self.is_semidefinite:
            return None
        block = self._select_block(rows, rows)
        block /= block.diagonal().max() or 1.0
        rank = lapack.dpstrf(block, tol=DEPENDENCE_TOLERANCE)[2]
        return None if rank == len(rows) else np.vstack([block, np.ones(len(rows))])

    def compute_ridge(self, size: int) -> float:
        """Return the ridge that outweighs the rounding error in a block of this size."""
        return (8 + size) * EPS * self.magnitude

    def solve_block(
        self, indices: Indices, ridge: float, border: Floats, right: Floats, totals: Floats | float = 0.0
    ) -> tuple[Floats, Floats]:
        """Return `solve_bordered` for the matrix K[indices, indices] + ridge·I."""
        if self.is_semidefinite and len(indices) >= MIN_CHOLESKY_SIZE:
            try:
                return self._solve_definite(indices, ridge, border, right, totals)
            except IllConditioned:
                # A semidefinite block may be singular, which only the pivoted factorisation below allows.
                if self.is_positive_definite:
                    raise
        if 3 * len(indices) ** 2 > MAX_SYSTEM_ENTRIES:
            raise TooLarge
        return solve_bordered(self._build_block(indices, ridge), border, right, totals)

    def clear_factor(self) -> None:
        """Free the last factor. The cached rows are kept for the next value of C."""
        self._factor = None

    def _solve_definite(
        self, indices: Indices, ridge: float, border: Floats, right: Floats, totals: Floats | float
    ) -> tuple[Floats, Floats]:
        if self.X.shape[1] > 2 and MIN_REUSED_SIZE**2 <= len(indices) ** 2 <= MAX_SYSTEM_ENTRIES:
            if not (self._factor and self._factor.is_reusable(indices, ridge)):
                self._factor = None
                matrix = self._build_block(indices, ridge)
                is_large = len(indices) >= MIN_GRADIENT_SIZE and len(border) == 1
                if is_large and (solution := solve_conjugate_gradients(matrix, right, float(np.sum(totals)))):
                    return solution
                self._factor = BlockFactor(matrix, indices, ridge, len(self.X))
            return self._factor.solve(self._select_block, indices, border, right, totals)
        order = indices.argsort()
        right_sides = np.concatenate([right[None], border])[:, order]
        solutions = self._solve_cholesky(indices[order], ridge, right_sides.T)
        # The Schur complement of the border gives the biases.
        projected = right_sides[1:] @ solutions
        biases = solve_symmetric(projected[:, 1:].copy(), projected[:, 0] - totals)
        step = np.empty(len(indices))
        step[order] = solutions[:, 0] - solutions[:, 1:] @ biases
        return step, biases

    def _solve_cholesky(self, indices: Indices, ridge: float, right_sides: Floats) -> Floats:
        if len(indices) ** 2 > MAX_SYSTEM_ENTRIES:
            raise TooLarge
        matrix = self._build_block(indices, ridge)
        _, solution, error_code = lapack.dposv(matrix.T, right_sides, lower=True, overwrite_a=True)
        if error_code:
            raise IllConditioned
        return np.asarray(solution)

    def _build_block(self, indices: Indices, ridge: float) -> Floats:
        matrix = self._select_block(indices, indices)
        matrix.ravel()[:: len(indices) + 1] += ridge
        return matrix

    def _select_block(self, rows: Indices, columns: Indices) -> Floats:
        if self.is_dense:
            return self._sample.take(rows, axis=0).take(columns, axis=1)
        block = np.empty((len(rows), len(columns)))
        if self._cache and self._cache.is_cheaper(rows):
            self._cache.copy_block(rows, columns, block)
        else:
            _fill_rows(block, self.build_sections(self.X[columns]), self.X[rows])
        return block


def _fill_rows(rows: Floats | Singles, sections: Basis, X: Floats) -> None:
    # A matrix product over many axes needs a few dozen rows at once to be fast.
    for part in split_rows(len(X), min(len(sections), BLOCK_ENTRIES // X.shape[1])):
        rows[part] = sections(X[part])


class _RowCache:
    """Rows of K, computed on first use. The cache is emptied when it is full."""

    def __init__(self, sections: Basis, X: Floats) -> None:
        self._sections, self._X = sections, X
        self._rows = np.empty((min(len(X), CACHE_ENTRIES // len(X)), len(X)))
        self._slots, self._row_count = np.full(len(X), -1), 0

    def multiply(self, indices: Indices, weights: Floats) -> Floats:
        slots = self._load_rows(indices)
        if 3 * len(slots) > self._row_count:
            # Copying a row costs more than multiplying three by 0.
            return cast(Floats, np.bincount(slots, weights, self._row_count) @ self._rows[: self._row_count])
        product = np.zeros(len(self._X))
        for part in split_rows(len(slots), len(self._X)):
            product += weights[part] @ self._rows.take(slots[part], axis=0)
        return product

    def is_cheaper(self, rows: Indices) -> bool:
        """Whether to copy a block from these rows. In one or two dimensions, its entries cost less than new rows."""
        if len(rows) > len(self._rows):
            return False
        return self._X.shape[1] > 2 or bool(np.count_nonzero(self._slots[rows] < 0) <= 1)

    def copy_block(self, rows: Indices, columns: Indices, block: Floats) -> None:
        offsets = self._load_rows(rows)[:, None] * len(self._X)
        for part in split_rows(len(rows), len(columns)):
            self._rows.take(offsets[part] + columns, out=block[part], mode="clip")

    def _load_rows(self, indices: Indices) -> Indices:
        """Return the slot of each row."""
        slots: Indices = self._slots[indices]
        if not len(missing := indices[slots < 0]):
            return slots
        if self._row_count + len(missing) > len(self._rows):
            self._slots[:], self._row_count, missing = -1, 0, indices
        _fill_rows(self._rows[self._row_count :][: len(missing)], self._sections, self._X[missing])
        self._slots[missing] = np.arange(self._row_count, self._row_count + len(missing))
        self._row_count += len(missing)
        return cast(Indices, self._slots[indices])
