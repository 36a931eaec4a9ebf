"""The saddle-point systems of a Newton step under equality constraints."""

import numpy as np
from scipy.linalg import lapack

from marginlab.learning.arrays import EPS, Floats


def solve_symmetric(system: Floats, right: Floats) -> Floats:
    """Solve an indefinite `system`, overwriting it. If it is singular, the result is a null vector of huge norm."""
    factors, pivots, solution, is_singular = lapack.dgesv(system.T, right, overwrite_a=True)
    if is_singular:
        zeros = np.flatnonzero(factors.diagonal() == 0)
        factors[zeros, zeros] = EPS**2
        solution, _ = lapack.dgetrs(factors, pivots, right)
    return np.asarray(solution)


def solve_bordered(matrix: Floats, border: Floats, right: Floats, totals: Floats | float) -> tuple[Floats, Floats]:
    """Solve matrix·d + borderᵀ·b = right with border·d = totals. Return d and b."""
    size = len(right)
    system, values = np.zeros((size + len(border),) * 2), np.empty(size + len(border))
    system[:size, :size], system[size:, :size], system[:size, size:] = matrix, border, border.T
    values[:size], values[size:] = right, totals
    solution = solve_symmetric(system, values)
    return solution[:size], solution[size:]
