"""The verification of a solver's result, from β and a newly computed g alone."""

import math

import numpy as np

from marginlab.learning.arrays import Floats
from marginlab.learning.machine import G_TOLERANCE, Certificate
from marginlab.learning.solver.problem import DualProblem

MAX_IMBALANCE = 1e-9
MAX_GAP = 1e-6
# A bound on the rounding error in g is a worst case, which the actual error stays far below.
MAX_NOISE = 16 * G_TOLERANCE


def certify_solution(
    problem: DualProblem, beta: Floats, g: Floats, squared_norm: float | None, drift: float
) -> Certificate | None:
    """Return the certificate, or None if a condition exceeds its tolerance.

    `g` is Kβ plus each variable's bias. `squared_norm` is ‖w‖², or None for an indefinite kernel. `drift` is ‖w -
    Σβφ‖².
    """
    excess, magnitude = problem.linear_term - g, float(np.abs(beta).sum())
    if not (math.isfinite(magnitude + float(g.sum())) and (problem.clip(beta) == beta).all()):
        return None
    kkt = float(np.maximum(excess * (beta < problem.upper), -excess * (beta > problem.lower)).max())
    balance = max(map(abs, (problem.members.dot(beta) - problem.totals).tolist())) / (magnitude or 1.0)
    gap = None if squared_norm is None else _compute_gap(problem, beta, g, squared_norm, drift)
    if kkt <= G_TOLERANCE and balance <= MAX_IMBALANCE and (gap is None or gap <= MAX_GAP):
        return Certificate(max(kkt, 0.0) + 0.0, balance, gap)
    return None


def _compute_gap(problem: DualProblem, beta: Floats, g: Floats, squared_norm: float, drift: float) -> float:
    """Return |primal - dual| / |dual|. The large terms of the difference are cancelled analytically."""
    excess = problem.linear_term - g
    slack, complementarity = problem.signs * excess, float(beta @ excess)
    has_slack = slack > 0
    difference = float(problem.capacity[has_slack] @ slack[has_slack]) - complementarity
    # Scaling w and the biases until no slack is left is also feasible, and keeps a large C from amplifying rounding
    # error.
    if not any(problem.totals.tolist()) and (problem.signs * g).min() > 0:
        scale = float((problem.linear_term / g).max())
        difference = min(difference, squared_norm / 2 * (scale * scale - 1) - complementarity)
    error, dual_value = abs(difference) + drift / 2, abs(float(problem.linear_term @ beta) - squared_norm / 2)
    return error / dual_value if dual_value else math.inf if error else 0.0
