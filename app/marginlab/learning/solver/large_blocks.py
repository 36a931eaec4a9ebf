"""Newton steps on a large definite block of K, in many dimensions, where it is dense and often well conditioned."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import blas, lapack

from marginlab.core.deadline import check_deadline
from marginlab.learning.arrays import Floats, Indices
from marginlab.learning.failures import IllConditioned
from marginlab.learning.solver.linear_systems import solve_symmetric

MIN_GRADIENT_SIZE = 900
# A Cholesky factorisation takes as long as one product with the matrix for every so many of its rows.
ROWS_PER_GRADIENT_STEP = 25
# On the norm of the residual, which is in units of g.
GRADIENT_TOLERANCE = 2e-11
# A factor is reused while the rows added and removed are at most this fraction of it.
MAX_CHANGED_FRACTION = 0.2


def solve_conjugate_gradients(matrix: Floats, right: Floats, total: float) -> tuple[Floats, Floats] | None:
    """Return `solve_bordered` for a border of ones, or None if a factorisation is faster."""
    size = len(right)
    max_steps, step = size // ROWS_PER_GRADIENT_STEP, np.full(size, total / size)
    residual = right - blas.dsymv(1.0, matrix.T, step)
    direction, previous_norm, first_norm = np.zeros(size), 1.0, 0.0
    for index in range(max_steps):
        check_deadline()
        bias = residual.mean(keepdims=True)
        centred = residual - bias
        squared_norm = float(centred @ centred)
        if squared_norm <= GRADIENT_TOLERANCE**2:
            return step, bias
        first_norm = first_norm or squared_norm
        # A fifth of the steps must give a fifth of the digits.
        if index == max_steps // 5 and (squared_norm / first_norm) ** 5 > GRADIENT_TOLERANCE**2 / first_norm:
            return None
        direction, previous_norm = centred + squared_norm / previous_norm * direction, squared_norm
        direction -= direction.mean()
        product = blas.dsymv(1.0, matrix.T, direction)
        length = squared_norm / (direction @ product)
        step += length * direction
        residual -= length * product
    return None


class BlockFactor:
    """The Cholesky factor of K[indices, indices] + ridge·I, which also solves on a block with a few other rows."""

    def __init__(self, matrix: Floats, indices: Indices, ridge: float, point_count: int) -> None:
        self._factor, error_code = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True, clean=False)
        if error_code:
            raise IllConditioned
        self._indices, self._ridge, self._positions = indices.copy(), ridge, np.full(point_count, -1)
        self._positions[indices] = np.arange(len(indices))

    def is_reusable(self, indices: Indices, ridge: float) -> bool:
        size, added_count = len(self._indices), np.count_nonzero(self._positions[indices] < 0)
        changed_count = 2 * added_count + size - len(indices)
        # The ridge against rounding error grows with the block, and need not match.
        is_same_ridge = abs(ridge - self._ridge) <= 2 * MAX_CHANGED_FRACTION * ridge
        return bool(is_same_ridge and changed_count <= MAX_CHANGED_FRACTION * size)

    def solve(
        self,
        select_block: Callable[[Indices, Indices], Floats],
        indices: Indices,
        border: Floats,
        right: Floats,
        totals: Floats | float,
    ) -> tuple[Floats, Floats]:
        """Return `solve_bordered` on `indices`. Added rows join the border, as does step = 0 for each removed one."""
        positions, size = self._positions[indices], len(self._indices)
        is_kept = positions >= 0
        kept, added = positions[is_kept], indices[~is_kept]
        removed = np.setdiff1d(np.arange(size), kept, assume_unique=True)
        added_end, bias_end = len(added), len(added) + len(border)
        # The rows of the extended border, and last the right side.
        rows = np.zeros((bias_end + len(removed) + 1, size))
        rows[:added_end] = select_block(added, self._indices)
        rows[added_end:bias_end, kept], rows[-1, kept] = border[:, is_kept], right[is_kept]
        rows[bias_end + np.arange(len(removed)), removed] = 1
        reduced = blas.dtrsm(1.0, self._factor, rows.T, lower=True, overwrite_b=True)
        schur = -(reduced.T @ reduced)[:-1]
        schur[:added_end, :added_end] += select_block(added, added) + self._ridge * np.eye(added_end)
        schur[added_end:bias_end, :added_end] += border[:, ~is_kept]
        schur[:added_end, added_end:bias_end] += border[:, ~is_kept].T
        schur[:added_end, -1] += right[~is_kept]
        schur[added_end:bias_end, -1] += totals
        extra = solve_symmetric(schur[:, :-1].copy(), schur[:, -1])
        step = np.empty(len(indices))
        step[is_kept] = blas.dtrsv(self._factor, reduced[:, -1] - reduced[:, :-1] @ extra, lower=True, trans=1)[kept]
        step[~is_kept] = extra[:added_end]
        return step, extra[added_end:bias_end]
