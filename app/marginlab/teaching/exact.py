"""Exact optima.

The numeric solver only identifies the free multipliers. Their linear system is then solved in exact arithmetic, and the
result is kept only if it meets every KKT condition exactly.
"""

import math
from collections.abc import Iterable
from fractions import Fraction
from itertools import pairwise

import numpy as np

from marginlab.core.deadline import check_deadline
from marginlab.learning.arrays import Floats
from marginlab.learning.solver.problem import DualProblem
from marginlab.teaching.problem import Problem
from marginlab.teaching.surds import Exact, Surd, Value, Values, build_object_array

MAX_UNKNOWNS = 13
MAX_UNKNOWNS_WITH_ROOTS = 7


def solve_linear_system(matrix: Values, right: Values, estimate: Floats) -> Values | None:
    """Solve by Gauss-Jordan elimination; None if there is no solution. Free unknowns stay near `estimate`."""
    has_roots = any(isinstance(entry, Surd) for entry in matrix.flat)
    if len(estimate) > (MAX_UNKNOWNS_WITH_ROOTS if has_roots else MAX_UNKNOWNS):
        return None
    rows = np.column_stack([matrix, right])
    pivots: list[int] = []
    for column in range(len(estimate)):
        check_deadline()
        rank = len(pivots)
        below = rank + np.flatnonzero(rows[rank:, column] != 0)
        if not len(below):
            continue
        pivot = int(below[0])
        rows[[rank, pivot]] = rows[[pivot, rank]]
        rows[rank, column:] *= Fraction(1) / rows[rank, column]
        others = [row for row in range(len(rows)) if row != rank and rows[row, column] != 0]
        rows[others, column:] -= np.outer(rows[others, column], rows[rank, column:])
        pivots.append(column)
    if (rows[len(pivots) :, -1] != 0).any():
        return None
    nonpivots = [column for column in range(len(estimate)) if column not in pivots]
    solution = build_object_array([Fraction(0)] * len(estimate))
    solution[nonpivots] = [_find_simplest_fraction(estimate[column]) for column in nonpivots]
    solution[pivots] = rows[: len(pivots), -1] - rows[: len(pivots), nonpivots] @ solution[nonpivots]
    return solution


def _find_simplest_fraction(number: float) -> Fraction:
    candidates = (Fraction(number).limit_denominator(10**digits) for digits in range(12))
    return next(
        (candidate for candidate in candidates if abs(candidate - number) <= 1e-8 * abs(number)), Fraction(number)
    )


def list_bias_intervals(dual: DualProblem, beta: Values, sums: Values) -> list[tuple[Value, Value]]:
    """Return for each equality the least and greatest bias that the KKT conditions allow, where sums = Kβ.

    An interval may be empty, and an open end is infinite.
    """
    residual, can_increase, can_decrease = dual.linear_term - sums, beta != dual.upper, beta != dual.lower
    return [
        (
            max(residual[is_member & can_increase].tolist(), default=-math.inf),
            min(residual[is_member & can_decrease].tolist(), default=math.inf),
        )
        for is_member in dual.members
    ]


def solve_exact_dual(problem: Problem, estimate: Floats) -> tuple[Values, Values, Values] | None:
    """Return β, each equality's bias and the coefficients of the plain features in g, given the numeric β."""
    assert problem.feature_map
    dual, rows, squares = problem.dual, problem.variable_rows, problem.feature_map.squares
    is_bounded = np.isclose(np.abs(estimate), dual.capacity.astype(float), rtol=1e-14, atol=0)
    free, bounded = np.flatnonzero((estimate != 0) & ~is_bounded), np.flatnonzero(is_bounded)
    if len(free) >= MAX_UNKNOWNS:
        return None
    beta = build_object_array([Fraction(0)] * len(dual))
    beta[bounded] = dual.lower[bounded] + dual.upper[bounded]
    members = dual.members.astype(int).astype(object)
    if len(free):
        # Kβ + bias = linear_term at each free variable, and the equalities. The unknowns are the biases and the free β.
        count = len(members)
        matrix = np.block(
            [
                [members[:, free].T, problem.compute_gram(rows[free], rows[free])],
                [np.zeros((count, count), dtype=object), members[:, free]],
            ]
        )
        bounded_sums = problem.plain[rows[free]] @ (beta[bounded] @ problem.plain[rows[bounded]] * squares)
        right = np.append(dual.linear_term[free] - bounded_sums, dual.totals - members @ beta)
        if (solution := solve_linear_system(matrix, right, np.append(np.zeros(count), estimate[free]))) is None:
            return None
        beta[free] = solution[count:]
    limits = zip(dual.lower[free].tolist(), beta[free], dual.upper[free].tolist(), strict=True)
    if (members @ beta != dual.totals).any() or not all(_is_ordered(*values) for values in limits):
        return None
    support = np.flatnonzero(estimate)
    coefficients = beta[support] @ problem.plain[rows[support]] * squares + Fraction(0)
    intervals = list_bias_intervals(dual, beta, (problem.plain @ coefficients)[rows])
    if not all(_is_ordered(*interval) for interval in intervals):
        return None
    # As in the numeric solver, a bias is the midpoint of its interval, or its only finite end.
    ends = [build_object_array(_list_exact(interval)) for interval in intervals]
    return beta, build_object_array(values.sum() / len(values) for values in ends), coefficients


def _list_exact(values: Iterable[Value]) -> list[Exact]:
    """Drop the infinite bounds, which a Surd cannot be compared with. A float that is finite is the bound 0."""
    return [value if isinstance(value, Surd) else Fraction(value) for value in values if abs(value) != math.inf]


def _is_ordered(*values: Value) -> bool:
    return all(low <= high for low, high in pairwise(_list_exact(values)))


def solve_exact_least_squares(problem: Problem, sigma2: Value | None, estimate: Floats) -> Values | None:
    """Return the coefficients of the plain features, and then w0, if the normal equations fix them."""
    assert problem.feature_map
    design = np.column_stack([problem.plain, build_object_array([1] * len(problem.y))])
    if design.shape[1] > MAX_UNKNOWNS or isinstance(sigma2, float) or (problem.feature_map.squares == 0).any():
        return None
    if sigma2 is None and np.linalg.matrix_rank(design.astype(float)) < design.shape[1]:
        return None
    matrix = design.T @ design
    if sigma2 is not None:
        matrix[:-1, :-1] += np.diag(1 / (problem.feature_map.squares * sigma2))
    return solve_linear_system(matrix, design.T @ problem.y, estimate)
