"""Sequential minimal optimisation of any DualProblem, with the bounds on its optimum at each step.

A step optimises two multipliers of one equality. The pair is chosen as in LIBSVM (Fan, Chen and Lin, 2005): the first
has the largest residual, and the second gives the largest gain by the second-order model.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from marginlab.core.deadline import check_deadline
from marginlab.learning.arrays import EPS, Floats
from marginlab.learning.solver.problem import DualProblem

# LIBSVM's default bound on the largest KKT violation of a pair.
TOLERANCE = 1e-3


@dataclass(frozen=True, slots=True, eq=False)
class Iterate:
    """`pair` holds the variables that the last step changed. `residual` is linear_term - Kβ."""

    pair: tuple[int, ...]
    beta: Floats
    residual: Floats
    violation: float


def iterate_smo(K: Floats, problem: DualProblem) -> Iterator[Iterate]:
    """Yield a feasible point and then each iterate, until the violation is at most TOLERANCE.

    It ends earlier if a step is unbounded, or so long that the residual's rounding error could reach TOLERANCE.
    """
    beta, diagonal, magnitude = problem.find_feasible_point(), K.diagonal(), float(np.abs(K).max()) or 1.0
    residual, min_curvature = problem.linear_term - K @ beta, EPS * magnitude
    pair: tuple[int, ...] = ()
    while True:
        check_deadline()
        can_increase, can_decrease = beta < problem.upper, beta > problem.lower
        violation, best_gain, (i, j), length = 0.0, 0.0, (0, 0), 0.0
        for is_member in problem.members:
            candidates = np.where(is_member & can_increase, residual, -np.inf)
            first = int(candidates.argmax())
            slopes = np.where(is_member & can_decrease, candidates[first] - residual, 0.0).clip(0)
            curvatures = np.maximum(diagonal[first] + diagonal - 2 * K[first], min_curvature)
            gains = slopes * slopes / curvatures
            second, violation = int(gains.argmax()), max(violation, float(slopes.max()))
            if gains[second] > best_gain:
                best_gain, (i, j), length = gains[second], (first, second), slopes[second] / curvatures[second]
        yield Iterate(pair, beta, residual, violation)
        if violation <= TOLERANCE:
            return
        distances = problem.upper[i] - beta[i], beta[j] - problem.lower[j]
        length, beta, pair = min(length, *distances), beta.copy(), (i, j)
        # A multiplier that reaches its bound is set to it, since the sum may round to either side.
        beta[i] = problem.upper[i] if length == distances[0] else beta[i] + length
        beta[j] = problem.lower[j] if length == distances[1] else beta[j] - length
        if not 8 * EPS * magnitude * np.abs(beta).sum() < TOLERANCE:
            return
        residual = residual - length * (K[i] - K[j])


def compute_dual_value(problem: DualProblem, iterate: Iterate) -> float:
    """Return linear_termᵀβ - ½βᵀKβ, which is at most the optimum."""
    return float(iterate.beta @ (problem.linear_term + iterate.residual)) / 2


def compute_primal_bound(problem: DualProblem, iterate: Iterate) -> float:
    """Return the value of a feasible primal point along w = Σβφ, or inf if there is none. K must be semidefinite."""
    values = problem.linear_term - iterate.residual
    regulariser, bound = max(float(iterate.beta @ values), 0.0) / 2, math.inf
    if np.isfinite(problem.capacity).all():
        # By linear duality, the least penalty over the biases is the largest residualᵀβ over the feasible set.
        bound = regulariser + float(iterate.residual @ problem.restore_equalities(problem.lower, iterate.residual))
    is_positive, targets = problem.signs > 0, problem.linear_term
    if not problem.is_zero_sum or targets[is_positive].min() <= targets[~is_positive].max():
        return bound
    # Where w separates two classes, a multiple of it needs no slack. A hard margin has no other feasible point.
    if (separation := values[is_positive].min() - values[~is_positive].max()) > 0:
        scale = (targets[is_positive].max() - targets[~is_positive].min()) / separation
        bound = min(bound, float(regulariser * scale * scale))
    return bound
