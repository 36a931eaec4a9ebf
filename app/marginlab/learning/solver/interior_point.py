"""cvxopt's interior-point method on a dual problem, for a Gram matrix with a low-rank factor: K ≈ FFᵀ.

With the linear term p, the least capacity C and the variables x = β/C, the problem divided by C is

    minimise ½C‖Fᵀx‖² - pᵀx   subject to   members·x = totals/C,   lower/C ≤ x ≤ upper/C.

Woodbury's identity leaves each step one system as large as the number of features, and the number of steps barely
depends on C (Fine and Scheinberg, 2001).
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from cvxopt import matrix, solvers

from marginlab.core.deadline import check_deadline
from marginlab.learning.arrays import Floats
from marginlab.learning.solver.factors import Factor
from marginlab.learning.solver.problem import DualProblem

# The active-set method supplies the accuracy; this only has to distinguish most free multipliers from bounded ones.
OPTIONS = {"show_progress": False, "maxiters": 60, "abstol": 1e-12, "reltol": 1e-4, "feastol": 1e-2}

Vector = Any


def solve_interior_point(
    factor: Factor, problem: DualProblem, damping: float = 0.0, typical_size: float | None = None
) -> Floats | None:
    """Return a feasible β near the optimum, or None if the method fails.

    `damping` keeps the systems of an inexact factor positive definite. `typical_size` is the size of a free multiplier,
    by default that of the largest.
    """
    n, C, members = len(problem), problem.min_capacity, problem.members.astype(np.float64)

    def apply_P(x: Vector, out: Vector, alpha: float = 1.0, beta: float = 0.0) -> None:
        _accumulate(out, factor.expand(C * factor.project(_as_array(x))), alpha, beta)

    def apply_G(x: Vector, out: Vector, alpha: float = 1.0, beta: float = 0.0, trans: str = "N") -> None:
        values = _as_array(x)
        _accumulate(out, np.concatenate([-values, values]) if trans == "N" else values[n:] - values[:n], alpha, beta)

    def factorise(scaling: dict[str, Vector]) -> Callable[[Vector, Vector, Vector], None]:
        check_deadline()
        inverse = _as_array(scaling["di"])
        squared = inverse * inverse
        weights = 1 / (squared[:n] + squared[n:] + damping)
        solve_normal = factor.factorise_normal(weights, 1 / C)
        # The multipliers of the equalities are the biases. They are eliminated last.
        border = np.array([factor.project(row) for row in members * weights])
        w_per_bias = np.array([solve_normal(row) for row in border])
        inverse_pivot = np.linalg.inv(np.diag(members @ weights) - border @ w_per_bias.T)

        def solve(x: Vector, multiplier: Vector, z: Vector) -> None:
            step, slack = _as_array(x), _as_array(z)
            scaled = squared * slack
            step += scaled[n:] - scaled[:n]
            weighted = weights * step
            w = solve_normal(factor.project(weighted))
            biases = _as_array(multiplier)
            biases[:] = inverse_pivot.dot(members.dot(weighted) - border.dot(w) - biases)
            step -= factor.expand(w - biases.dot(w_per_bias)) + biases.dot(members)
            step *= weights
            slack[:n] += step
            slack[n:] -= step
            slack *= -inverse

        return solve

    bounds = matrix(np.concatenate([-problem.lower, problem.upper]) / C)
    try:
        result = solvers.coneqp(
            apply_P, matrix(-problem.linear_term), apply_G, bounds, A=matrix(members), b=matrix(problem.totals / C),
            kktsolver=factorise, options=OPTIONS,
        )  # fmt: skip
    except ArithmeticError, ValueError:
        return None
    beta, bound_multipliers = problem.clip(C * _as_array(result["x"])), _as_array(result["z"])
    if not np.isfinite(beta.sum() + bound_multipliers.sum()):
        return None
    # A multiplier is on a bound when the bound's own multiplier exceeds the distance to it.
    bound_multipliers = bound_multipliers * (typical_size or np.abs(beta).max())
    beta = np.select(
        [beta - problem.lower < bound_multipliers[:n], problem.upper - beta < bound_multipliers[n:]],
        [problem.lower, problem.upper],
        beta,
    )
    return problem.restore_equalities(beta, -bound_multipliers[:n] - bound_multipliers[n:])


def _as_array(vector: Vector) -> Floats:
    return np.frombuffer(vector)


def _accumulate(out: Vector, values: Floats, alpha: float, beta: float) -> None:
    """out = alpha·values + beta·out, which is how cvxopt asks for a product."""
    view = _as_array(out)
    if beta != 1:
        view *= beta
    view += values if alpha == 1 else alpha * values
