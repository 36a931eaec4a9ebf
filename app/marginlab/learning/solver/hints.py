"""Solving from a hint: the multipliers of a similar problem, which the caller supplies and nobody has checked.

A hint has one signed value per variable, and ±inf marks a variable on its bound. It is used only if it reaches, in
bounded work, an optimum that is unique. So it changes the running time, and never the result.
"""

from contextlib import suppress

import numpy as np

from marginlab.learning.arrays import Floats
from marginlab.learning.failures import IllConditioned, TooLarge
from marginlab.learning.machine import G_TOLERANCE
from marginlab.learning.solver.active_set import TOLERANCE, solve_active_set
from marginlab.learning.solver.gram import Gram
from marginlab.learning.solver.initialization import InitialPoint
from marginlab.learning.solver.kernel_gram import KernelGram
from marginlab.learning.solver.pivoting import solve_by_pivoting
from marginlab.learning.solver.problem import DualProblem
from marginlab.learning.solver.proximal import solve_proximal
from marginlab.learning.solver.state import SolverState, create_state

# A hint with more free variables than this would cost more than a cold start if it were wrong.
MAX_FREE_COUNT = 1500
# From this many free variables, one factorisation for each change of the active set costs too much.
MIN_BLOCK_FREE_COUNT = 60
# Such a hint is dropped if, with its free variables refitted, more than this fraction of its support would change.
MAX_VIOLATION_FRACTION = 0.25
# It is also dropped if that refit exceeds β by this factor, as when more variables are free than K has rank.
MAX_STEP_RATIO = 1e6
# These many active-set steps cost about as much as a cold start, with up to MIN_BLOCK_FREE_COUNT free variables.
MAX_FEATURE_STEPS, MAX_KERNEL_STEPS = 40, 80
# The steps that remain when there are many more.
MIN_STEPS = 12
# An optimum is unique if the worst rounding error in g moves β by less than this fraction of its largest entry.
MAX_SENSITIVITY = 1e-3


def solve_from_hint(gram: Gram, problem: DualProblem, hint: Floats | None) -> InitialPoint | None:
    """Return the uncertified optimum, or None if `hint` is of no use."""
    if hint is None or not _is_convex(gram):
        return None
    beta = _project_hint(problem, hint)
    free_count = len(problem.find_free(beta))
    if not beta.any() or free_count > min(MAX_FREE_COUNT, gram.max_rank + len(problem.totals) + 1):
        return None
    state = create_state(gram, problem)
    max_steps = MAX_KERNEL_STEPS if isinstance(gram, KernelGram) else MAX_FEATURE_STEPS
    with suppress(IllConditioned, TooLarge):
        if isinstance(gram, KernelGram) and free_count >= MIN_BLOCK_FREE_COUNT:
            if not _is_plausible(state, beta):
                return None
            pivoted = solve_by_pivoting(gram, problem, beta)
            beta = solve_proximal(gram, problem, approximate_beta=beta) if pivoted is None else pivoted
            max_steps = max(MIN_STEPS, max_steps * MIN_BLOCK_FREE_COUNT // free_count)
        beta = solve_active_set(state, beta, max_steps)
        if _is_unique_optimum(state, beta):
            return InitialPoint("hint", beta)
    return None


def _is_convex(gram: Gram) -> bool:
    """An indefinite kernel has several KKT points, and the initial point decides which one is found."""
    if not isinstance(gram, KernelGram):
        return True
    # Otherwise Mercer's condition was checked only on a sample.
    return gram.is_mercer and (gram.is_dense or (gram.is_semidefinite and "mercer_on_sample" not in gram.mercer_notes))


def _project_hint(problem: DualProblem, hint: Floats) -> Floats:
    """Return a feasible β near `hint`. The equalities are restored by the free variables first."""
    beta = np.nan_to_num(problem.clip(hint), posinf=0.0, neginf=0.0)
    distance = np.minimum(beta - problem.lower, problem.upper - beta)
    return problem.restore_equalities(beta, np.where(distance > 0, distance, -1.0 * (beta == 0)))


def _compute_excess(problem: DualProblem, beta: Floats, product: Floats) -> Floats:
    """Return each variable's residual less its bias, where Kβ is `product`."""
    residual = problem.linear_term - product
    excess: Floats = residual - problem.compute_biases(beta, residual).dot(problem.members)
    return excess


def _is_plausible(state: SolverState[Gram], beta: Floats) -> bool:
    """Whether the free variables can be put back on their margins, and few others would then leave a bound."""
    problem, free, product = state.problem, state.problem.find_free(beta), state.reset(beta)
    step, change = state.compute_step(free, _compute_excess(problem, beta, product)[free])
    excess = _compute_excess(problem, beta, product + change)
    violation_count = np.count_nonzero(beta == np.where(excess > 0, problem.lower, problem.upper))
    is_regular = np.abs(step).max() <= MAX_STEP_RATIO * np.abs(beta).max()
    return bool(is_regular and violation_count <= MAX_VIOLATION_FRACTION * np.count_nonzero(beta))


def _is_unique_optimum(state: SolverState[Gram], beta: Floats) -> bool:
    """Whether only the free variables are on the margin, and they are well determined."""
    problem, free = state.problem, state.problem.find_free(beta)
    excess = _compute_excess(problem, beta, state.reset(beta))
    rounding = state.gram.estimate_rounding(beta)
    tolerance = 8 * TOLERANCE + 4 * rounding
    # Positive where a variable on a bound is strictly optimal there.
    clearance = np.where(beta == problem.upper, excess, -excess) - tolerance
    clearance[free] = tolerance - np.abs(excess[free])
    if not (clearance.min() > 0 and rounding <= G_TOLERANCE):
        return False
    if len(free) < 2:
        return True
    # An irregular perturbation has a component along every eigenvector.
    step, _ = state.compute_step(free, rounding * np.sin(np.arange(len(free)) ** 2.0))
    return bool(np.abs(step).max() <= MAX_SENSITIVITY * np.abs(beta).max())
