"""Block principal pivoting (Júdice and Pires, 1994) on a dual problem.

Each step solves for the free multipliers, then exchanges every one that violates a KKT condition. Near the optimum it
needs one or two factorisations. Elsewhere it can diverge, so it stops once the violations have doubled.
"""

import numpy as np

from marginlab.core.deadline import check_deadline
from marginlab.learning.arrays import Floats
from marginlab.learning.solver.active_set import TOLERANCE
from marginlab.learning.solver.kernel_gram import KernelGram
from marginlab.learning.solver.problem import DualProblem

MAX_STEPS = 12


def solve_by_pivoting(gram: KernelGram, problem: DualProblem, initial_beta: Floats) -> Floats | None:
    """Return the optimal β, or None. `initial_beta` is within its bounds."""
    beta, is_free = initial_beta.copy(), (initial_beta > problem.lower) & (initial_beta < problem.upper)
    residual, max_violation_count = problem.linear_term - gram.multiply(beta), len(beta) // 4
    members = problem.members.astype(np.float64)
    for _ in range(MAX_STEPS):
        check_deadline()
        free = is_free.nonzero()[0]
        border, deficits = members.take(free, axis=1), problem.totals - members.dot(beta)
        if not border.any(axis=1).all():
            return None
        step, biases = gram.solve_block(free, gram.compute_ridge(len(free)), border, residual[free], deficits)
        beta[free] += step
        residual -= gram.multiply_columns(free, step)
        clipped, excess = problem.clip(beta), residual - biases.dot(members)
        leaving = (clipped != beta).nonzero()[0]
        entering = (~is_free & (np.where(beta == problem.lower, excess, -excess) > TOLERANCE)).nonzero()[0]
        violation_count = len(leaving) + len(entering)
        if not violation_count:
            return beta
        if violation_count > max_violation_count:
            return None
        residual -= gram.multiply_columns(leaving, (clipped - beta)[leaving])
        beta, max_violation_count = clipped, min(max_violation_count, 2 * violation_count + 2)
        is_free[leaving], is_free[entering] = False, True
    return None
