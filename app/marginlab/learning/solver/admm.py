"""The alternating direction method of multipliers (Boyd et al., 2011) on a dual problem, in single precision.

It alternates between clipping β to its bounds and minimising the objective plus (ρ/2)‖β - target‖² subject to the
equalities. It only has to find which multipliers are on a bound. A large problem is first solved on a low-rank
approximation of K, and then on K itself, for the points near a margin. ArithmeticError means that single precision is
too little.
"""

import numpy as np

from marginlab.core.deadline import check_deadline
from marginlab.learning.arrays import Floats
from marginlab.learning.solver.admm_steps import DenseMatrix, FactoredMatrix, Matrix, Minimiser
from marginlab.learning.solver.approximations import MAX_BLOCK_SIZE, approximate_gram
from marginlab.learning.solver.feature_gram import FeatureGram
from marginlab.learning.solver.gram import Gram
from marginlab.learning.solver.kernel_gram import KernelGram
from marginlab.learning.solver.problem import DualProblem

RELAXATION = 1.7
MAX_ITERATIONS, CHECK_INTERVAL = 160, 8
# The iteration stops when the multipliers that change sides between two checks are this fraction of the free ones.
STABLE_FRACTION = 0.005
# ρ = RHO_FACTOR / C^RHO_EXPONENT for a kernel of scale 1, with C no larger than MAX_RHO_C.
RHO_FACTOR, RHO_EXPONENT, MAX_RHO_C = 0.8, 0.75, 1e3
# Without a linear term, the equivalent C is unknown. It starts at this value, and is estimated again after a few
# iterations until ρ changes by less than MAX_RHO_RATIO.
INITIAL_C, MAX_RHO_UPDATES, RHO_UPDATE_INTERVAL, MAX_RHO_RATIO = 3.0, 3, 24, 3.0
# Beyond this C times the scale of K, g is too flat for single precision.
MAX_EQUIVALENT_C = 1e3
# The mean of |y·g - 1| in a typical SVM.
TYPICAL_EXCESS = 0.5
# An approximation suffices if it omits no more than this fraction of the trace of K.
NEGLIGIBLE_REMAINDER = 0.02
MAX_WORKING_SETS, MAX_UNSOLVED_FRACTION = 6, 0.02
WORKING_SET_RATIO, WORKING_SET_PADDING = 1.25, 60


@np.errstate(all="ignore")
def solve_admm_on_features(gram: FeatureGram, problem: DualProblem) -> Floats:
    """Return a feasible β near the optimum."""
    return _solve_on_matrix(FactoredMatrix(gram.Phi.T.astype(np.float32, order="C"), 0.0), gram, problem)[0]


@np.errstate(all="ignore")
def solve_admm_on_kernel(gram: KernelGram, problem: DualProblem) -> Floats:
    """Return a feasible β near the optimum."""
    matrix = approximate_gram(gram, _choose_rho(gram, problem.min_capacity if problem.is_zero_sum else MAX_RHO_C))
    beta, rho = _solve_on_matrix(matrix, gram, problem)
    if isinstance(matrix, FactoredMatrix) and np.mean(matrix.remainder) > NEGLIGIBLE_REMAINDER * gram.diagonal.mean():
        return _solve_working_sets(gram, problem, rho, beta)
    return beta


def _solve_on_matrix(matrix: Matrix, gram: Gram, problem: DualProblem) -> tuple[Floats, float]:
    """Return a feasible β near the optimum with `matrix` for K, and the last ρ."""
    members, unclipped = problem.members, np.zeros(len(problem))
    if problem.is_zero_sum:
        rho = _choose_rho(gram, problem.min_capacity)
        vectors = problem.linear_term, problem.lower, problem.upper, unclipped
        return _restore_feasibility(problem, _iterate(matrix.build_minimiser(rho, members), rho, *vectors)), rho
    # The variables are the changes from a feasible point, which sum to 0 in each equality.
    bounds = problem.lower + problem.upper
    origin = bounds * (problem.totals / members.dot(bounds)).dot(members)
    lower, upper = problem.lower - origin, problem.upper - origin
    product = gram.multiply(origin) if isinstance(gram, FeatureGram) else matrix.multiply(origin.astype(np.float32))
    residual = problem.linear_term - product + product.mean()
    rho = _choose_rho(gram, INITIAL_C / gram.scale)
    minimise = matrix.build_minimiser(rho, members)
    for _ in range(MAX_RHO_UPDATES):
        unclipped = _iterate(minimise, rho, residual, lower, upper, unclipped, max_iterations=RHO_UPDATE_INTERVAL)
        clipped = unclipped.clip(lower, upper)
        excess = rho * (unclipped - clipped)
        C = problem.min_capacity * TYPICAL_EXCESS / np.abs(excess).mean()
        if not C * gram.scale <= MAX_EQUIVALENT_C:
            raise ArithmeticError
        next_rho = _choose_rho(gram, C)
        if max(rho / next_rho, next_rho / rho) <= MAX_RHO_RATIO:
            break
        rho, unclipped, minimise = next_rho, clipped + excess / next_rho, matrix.build_minimiser(next_rho, members)
    return _restore_feasibility(problem, origin + _iterate(minimise, rho, residual, lower, upper, unclipped)), rho


def _solve_working_sets(gram: KernelGram, problem: DualProblem, rho: float, beta: Floats) -> Floats:
    """Solve for the multipliers that may be free, with the others fixed, until few of those others should move."""
    is_solved = np.zeros(len(problem), dtype=bool)
    for _ in range(MAX_WORKING_SETS):
        residual = problem.linear_term - gram.multiply(beta)
        excess = residual - problem.compute_biases(beta, residual).dot(problem.members)
        # Positive where a multiplier is free or should leave its bound.
        priority = np.select([beta == problem.lower, beta == problem.upper], [excess, -excess], np.inf)
        active_count = np.count_nonzero(priority > 0)
        if np.count_nonzero(priority[~is_solved] > 0) <= MAX_UNSOLVED_FRACTION * active_count:
            break
        rows = np.argsort(-priority)[: min(int(WORKING_SET_RATIO * active_count) + WORKING_SET_PADDING, MAX_BLOCK_SIZE)]
        # The variables are the changes in β.
        lower, upper = (problem.lower - beta)[rows], (problem.upper - beta)[rows]
        initial = np.where(priority < 0, excess / rho, 0)[rows]
        minimise = DenseMatrix(gram.approximate_block(rows)).build_minimiser(rho, problem.members[:, rows])
        beta[rows] += _iterate(minimise, rho, excess[rows], lower, upper, initial)
        beta = _restore_feasibility(problem, beta)
        is_solved[:], is_solved[rows] = False, True
    return beta


def _choose_rho(gram: Gram, C: float) -> float:
    return float(RHO_FACTOR * gram.scale / min(C * gram.scale, MAX_RHO_C) ** RHO_EXPONENT)


def _restore_feasibility(problem: DualProblem, beta: Floats) -> Floats:
    """Clip `beta`, then restore the equalities with the multipliers that are furthest inside their bounds."""
    return problem.restore_equalities(problem.clip(beta), np.minimum(beta - problem.lower, problem.upper - beta))


def _iterate(minimise: Minimiser, rho: float, *vectors: Floats, max_iterations: int = MAX_ITERATIONS) -> Floats:
    """Return the last iterate, unclipped: its distance beyond a bound is that bound's multiplier divided by ρ.

    `vectors` are the linear term, the lower and the upper bounds, and the first iterate.
    """
    state = np.zeros((6, len(vectors[0])), np.float32)
    state[[2, 4, 5, 3]] = vectors
    (beta, clipped, _, unclipped, lower, upper), terms = state, state[:4]
    # Each sum of terms is one product, because the number of calls sets the time of a small problem.
    right_weights, next_weights = np.array([[0, 2 * rho, 1, -rho], [RELAXATION, -RELAXATION, 0, 1]], np.float32)
    np.minimum(np.maximum(unclipped, lower), upper, out=clipped)
    beta[:], previous_sides = clipped, np.zeros_like(beta)
    for _ in range(max_iterations // CHECK_INTERVAL):
        check_deadline()
        for _ in range(CHECK_INTERVAL):
            minimise(right_weights.dot(terms), beta)
            unclipped[:] = next_weights.dot(terms)
            np.minimum(np.maximum(unclipped, lower), upper, out=clipped)
        sides = np.sign(unclipped - clipped)
        if np.count_nonzero(sides != previous_sides) <= STABLE_FRACTION * (len(beta) - np.count_nonzero(sides)):
            break
        previous_sides = sides
    if not np.isfinite(unclipped.sum()):
        raise ArithmeticError
    return unclipped.astype(np.float64)
