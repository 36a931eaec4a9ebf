"""The choice of the active-set method's initial point. It changes the running time, and never the optimum."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from marginlab.learning.arrays import Floats
from marginlab.learning.machine import Initialization
from marginlab.learning.solver.admm import solve_admm_on_features, solve_admm_on_kernel
from marginlab.learning.solver.factors import DenseFactor
from marginlab.learning.solver.feature_gram import FeatureGram
from marginlab.learning.solver.gram import Gram
from marginlab.learning.solver.interior_point import solve_interior_point
from marginlab.learning.solver.kernel_gram import KernelGram
from marginlab.learning.solver.pivoting import solve_by_pivoting
from marginlab.learning.solver.problem import DualProblem
from marginlab.learning.solver.proximal import MAX_APPROXIMATE_C, solve_proximal
from marginlab.learning.solver.radial_gram import RadialGram

# Below these numbers of points, the active-set method alone is faster.
MIN_INTERIOR_POINTS, MIN_INITIALISED_POINTS = 48, 10
# ADMM is the fastest method up to these values of C times the scale of K. cvxopt's steps barely depend on C.
MAX_ADMM_FEATURE_C, MAX_ADMM_KERNEL_C = 5000, 500
# On explicit features, it is also limited by the number of points and by the largest entry of K over its scale.
MAX_ADMM_FEATURE_POINTS, MAX_ADMM_MAGNITUDE = 2000, 1000
# The active-set method alone corrects ADMM's result up to this many free variables, and entries of K in their rows.
MAX_UNCORRECTED_FREE_COUNT, MAX_UNCORRECTED_ENTRIES = 100, 100_000
# From this many points with under this fraction of support vectors, correcting ADMM can cost far more than the lattice.
MIN_SPARSE_POINTS, MAX_SPARSE_FRACTION = 4000, 0.12
# A warm start is used as it is if at most this many multipliers must leave their bound.
MAX_WARM_START_CHANGES = 10
# A solution is degenerate with this many free multipliers per feature, and g within this range.
DEGENERATE_FREE_RATIO, DEGENERATE_G_RANGE = 8, 0.1


class InitialPoint(NamedTuple):
    method: Initialization
    beta: Floats


class WarmStart(NamedTuple):
    """The optimum of a problem that differs only in the scale of its bounds."""

    problem: DualProblem
    beta: Floats


def choose_initial_point(gram: Gram, problem: DualProblem, warm_start: WarmStart | None = None) -> InitialPoint:
    """Return a feasible β, as near the optimum as a fast method gets."""
    # An indefinite kernel has several KKT points, and a sweep must reach the same one as a single fit.
    if not gram.is_mercer:
        return InitialPoint("feasible_point", problem.find_feasible_point())
    previous_beta = None
    if warm_start and warm_start.problem.min_capacity <= problem.min_capacity < np.inf:
        if (beta := _rescale_warm_start(gram, problem, warm_start)) is not None:
            return InitialPoint("warm_start", beta)
        previous_beta = warm_start.beta
    initial_point = None
    if len(problem) >= MIN_INITIALISED_POINTS:
        if isinstance(gram, FeatureGram):
            initial_point = _initialise_from_features(gram, problem)
        elif isinstance(gram, KernelGram) and gram.is_semidefinite:
            initial_point = _initialise_from_kernel(gram, problem, previous_beta)
    return initial_point or InitialPoint("feasible_point", problem.find_feasible_point())


def _rescale_warm_start(gram: Gram, problem: DualProblem, warm_start: WarmStart) -> Floats | None:
    """Return the previous optimum, as it is or scaled to the new bounds, or None if too many multipliers must move."""
    previous_problem, previous_beta = warm_start
    is_bounded = np.abs(previous_beta) == previous_problem.capacity
    if (bounded_count := np.count_nonzero(is_bounded)) <= MAX_WARM_START_CHANGES:
        return previous_beta
    # Scaling takes the free variables off their margins, which costs many steps if they are the majority.
    if np.count_nonzero(previous_beta) > 2 * bounded_count:
        return None
    ratio = problem.min_capacity / previous_problem.min_capacity
    beta = problem.clip(np.where(is_bounded, problem.lower + problem.upper, previous_beta * ratio))
    residual = problem.linear_term - gram.multiply(beta)
    excess = residual - problem.compute_biases(beta, residual)
    return beta if np.count_nonzero(is_bounded & (problem.signs * excess < 0)) <= MAX_WARM_START_CHANGES else None


def _has_moderate_bounds(gram: Gram, problem: DualProblem, max_C: float) -> bool:
    """The bounds of a problem whose equalities have nonzero totals only set the unit of β."""
    return not problem.is_zero_sum or problem.min_capacity * gram.scale <= max_C


def _initialise_from_features(gram: FeatureGram, problem: DualProblem) -> InitialPoint | None:
    # Without bounds there are at most max_rank + 2 support vectors, which the active-set method soon finds.
    if np.isinf(problem.min_capacity):
        return None
    if (
        len(problem) <= MAX_ADMM_FEATURE_POINTS
        and _has_moderate_bounds(gram, problem, MAX_ADMM_FEATURE_C)
        and gram.magnitude <= MAX_ADMM_MAGNITUDE * gram.scale
    ):
        with suppress(ArithmeticError):
            return InitialPoint("admm", solve_admm_on_features(gram, problem))
    if len(problem) < MIN_INTERIOR_POINTS:
        return None
    # Unless Σβ = 0, the shifted origin of Phi leaves a linear term.
    linear_term = problem.linear_term - gram.Phi @ (problem.totals.sum() * gram.origin)
    beta = solve_interior_point(DenseFactor(gram.Phi), replace(problem, linear_term=linear_term))
    return None if beta is None else InitialPoint("interior_point", beta)


def _initialise_from_kernel(gram: KernelGram, problem: DualProblem, previous_beta: Floats | None) -> InitialPoint:
    is_planar = gram.X.shape[1] <= 2
    if _has_moderate_bounds(gram, problem, MAX_ADMM_KERNEL_C) if is_planar else previous_beta is None:
        with suppress(ArithmeticError):
            beta = solve_admm_on_kernel(gram, problem)
            is_sparse = len(beta) >= MIN_SPARSE_POINTS and np.count_nonzero(beta) < MAX_SPARSE_FRACTION * len(beta)
            if is_sparse and (initial_point := _initialise_from_lattice(gram, problem)):
                return initial_point
            return InitialPoint("admm", _correct_on_kernel(gram, problem, beta))
    if initial_point := _initialise_from_lattice(gram, problem):
        return initial_point
    return InitialPoint("proximal", solve_proximal(gram, problem, previous_beta=previous_beta))


def _correct_on_kernel(gram: KernelGram, problem: DualProblem, beta: Floats) -> Floats:
    """Move the optimum for an approximation of K towards that for K, unless the active-set method does so faster."""
    free_count, is_planar = len(problem.find_free(beta)), gram.X.shape[1] <= 2
    if is_planar and free_count <= min(MAX_UNCORRECTED_FREE_COUNT, MAX_UNCORRECTED_ENTRIES / len(problem)):
        return beta
    # On many points in one or two dimensions, the free block is nearly singular, and pivoting diverges.
    if (gram.is_dense or not is_planar) and (optimum := solve_by_pivoting(gram, problem, beta)) is not None:
        return optimum
    return solve_proximal(gram, problem, approximate_beta=beta)


def _initialise_from_lattice(gram: KernelGram, problem: DualProblem) -> InitialPoint | None:
    """Solve on an approximate factor of K, then correct that solution on K itself."""
    if not isinstance(gram, RadialGram):
        return None
    capped = problem
    if problem.min_capacity > MAX_APPROXIMATE_C:
        bounds = MAX_APPROXIMATE_C * problem.signs
        capped = replace(problem, lower=np.minimum(bounds, 0), upper=np.maximum(bounds, 0))
    factor = gram.build_approximate_factor(capped.min_capacity)
    if factor is None or (beta := solve_interior_point(factor, capped, damping=1e-5, typical_size=10.0)) is None:
        return None
    free_count = len(capped.find_free(beta))
    # If one class dominates, g is nearly constant and most points lie on a margin. Few of them need be free, and the
    # active-set method, which frees one at a time, keeps its systems small.
    if (
        free_count > DEGENERATE_FREE_RATIO * len(factor)
        and np.ptp(factor.expand(factor.project(beta))) < DEGENERATE_G_RANGE
    ):
        return InitialPoint("feasible_point", problem.find_feasible_point())
    if free_count > 2 or capped is not problem:
        beta = solve_proximal(gram, problem, approximate_beta=beta)
    return InitialPoint("lattice", beta)
