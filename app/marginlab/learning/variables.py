"""From training points to the variables of a dual problem, and from its solution back to a machine."""

import math
from dataclasses import dataclass

import numpy as np

from marginlab.learning.arrays import EPS, Floats, Indices, sort_rows
from marginlab.learning.kernels import Kernel
from marginlab.learning.machine import Machine, Multipliers
from marginlab.learning.solver.problem import DualProblem
from marginlab.learning.solver.solution import SolverResult


@dataclass(frozen=True, slots=True, eq=False)
class Variables:
    """One variable per distinct pair (x, y), sorted, so that a solution cannot depend on row order.

    `rows` is the first row of each variable, `indices` the variable of each row, and `counts` the rows per variable.
    `conflicting_rows` pairs the rows that have the same x and different y.
    """

    rows: Indices
    indices: Indices
    counts: Floats
    conflicting_rows: Indices

    def sum_rows(self, values: Floats) -> Floats:
        """Return for each variable the sum of `values` over its rows."""
        return np.bincount(self.indices, values).astype(np.float64, copy=False)

    def merge_hint(self, hint: Floats | None, signs: Floats | float = 1.0) -> Floats | None:
        """Return the hint for β, from a `hint` of each row's α and the `signs` of the rows."""
        return None if hint is None else self.sum_rows(signs * hint)


def merge_duplicates(X: Floats, y: Floats) -> Variables:
    order = sort_rows(X, y)
    points, labels, indices = X.take(order, axis=0), y[order], np.empty(len(y), dtype=np.intp)
    if (points[1:, 0] != points[:-1, 0]).all():
        indices[order] = np.arange(len(y))
        return Variables(order, indices, np.ones(len(y)), np.empty((0, 2), dtype=np.intp))
    is_coincident = (points[1:] == points[:-1]).all(axis=1)
    is_first = np.concatenate([[True], ~is_coincident | (labels[1:] != labels[:-1])])
    indices[order] = is_first.cumsum() - 1
    conflicting_rows = order[np.flatnonzero(is_coincident & is_first[1:])[:, None] + np.arange(2)]
    return Variables(order[is_first], indices, np.bincount(indices).astype(np.float64), conflicting_rows)


def build_machine(
    kernel: Kernel,
    y: Floats,
    variables: Variables,
    problem: DualProblem,
    result: SolverResult,
    C: float | None,
    bounds: Floats,
) -> Machine:
    """Return the machine of a solved `problem`. `bounds` is the bound on each row's α."""
    solution, indices = result.solution, variables.indices
    magnitudes, squared_norm = np.abs(solution.beta), solution.squared_norm
    is_bounded = magnitudes == problem.capacity
    # Identical points share a multiplier in proportion to their bounds.
    divisors = variables.counts[indices] if C is None else np.round(problem.capacity[indices] / bounds, 12)
    alpha = np.where(is_bounded[indices], bounds, magnitudes[indices] / divisors)
    slack = problem.signs * (problem.linear_term - solution.g)
    slack = np.where(is_bounded & (slack > solution.discriminant.noise + EPS), slack, 0.0)
    w = solution.feature_form.weights if kernel.get_features() else None
    return Machine(
        solution.discriminant,
        solution.feature_form,
        y,
        solution.g[indices],
        w,
        None if squared_norm is None else math.sqrt(squared_norm if w is None else float(w @ w)),
        ("not_mercer",) if squared_norm is None else result.notes,
        Multipliers(
            C,
            alpha,
            problem.signs[indices],
            bounds,
            slack[indices],
            solution.certificate,
            solution.rebuilds_g,
            result.statistics,
        ),
    )
