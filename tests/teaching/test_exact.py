"""Exact values against the numeric solver, and against independently computed optimality conditions."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

from marginlab.learning.classifier import build_training_set
from marginlab.learning.failures import FitFailure
from marginlab.learning.features import PolynomialFeatures
from marginlab.learning.kernels import Linear, Polynomial
from marginlab.learning.linear import LeastSquares
from marginlab.learning.svm import SVM
from marginlab.teaching.exact import solve_exact_dual
from marginlab.teaching.optimal_set import has_other_alpha
from marginlab.teaching.problem import Problem
from marginlab.teaching.solution import Solution
from marginlab.teaching.surds import compute_root

coordinates = st.sampled_from([Fraction(n) for n in ("-2", "-1", "0", "1", "2", "3", "1/2", "-1/3", "1/10")])
point_sets = st.integers(1, 2).flatmap(lambda d: st.lists(st.tuples(*[coordinates] * d), min_size=2, max_size=8))
kernels = st.tuples(st.integers(1, 3), st.sampled_from([1, Fraction(1, 2)]), st.sampled_from([0, 1, Fraction(1, 3)]))
c_values = st.sampled_from([None, Fraction(1, 10), Fraction(1, 3), 1, 100])


def build_problem(model, points, y, scale="none"):
    labels = ["A" if sign > 0 else "B" for sign in y]
    return Problem.create(model, build_training_set(np.array(points, dtype=float), labels, scale=scale), 0)


def solve_problem(model, points, y, scale="none"):
    problem = build_problem(model, points, y, scale)
    return Solution.create(problem, model.train(problem.X, problem.y))


def solve_with_alternating_labels(points, kernel, C):
    y = [(-1) ** index for index in range(len(points))]
    try:
        return solve_problem(SVM(Polynomial(kernel[0], *map(float, kernel[1:])), C and float(C)), points, y), y
    except FitFailure:
        assume(False)


@settings(max_examples=300)
@given(point_sets, kernels, c_values)
def test_exact_values_are_optimal_and_match_the_solver(points, kernel, C):
    solution, y = solve_with_alternating_labels(points, kernel, C)
    assert solution.is_exact
    p, lam, theta = kernel
    K = [[(lam * sum(a * b for a, b in zip(x, z, strict=True)) + theta) ** p for z in points] for x in points]
    beta = [a * sign for a, sign in zip(solution.alpha, y, strict=True)]
    sums = [sum(b * k for b, k in zip(beta, row, strict=True)) for row in K]
    slack = [max(1 - sign * (s + solution.w0), 0) for sign, s in zip(y, sums, strict=True)]
    squared_norm = sum(b * s for b, s in zip(beta, sums, strict=True))
    # The primal and the dual are feasible, and the duality gap is exactly zero.
    assert sum(beta) == 0
    assert all(0 <= a <= (C or a) for a in solution.alpha)
    assert C or not any(slack)
    assert squared_norm / 2 + (C or 0) * sum(slack) == sum(solution.alpha) - squared_norm / 2
    assert solution.squared_norm == squared_norm
    assert float(sum(w * w for w in solution.w)) == pytest.approx(squared_norm)
    numeric = solution.machine
    assert solution.g.astype(float) == pytest.approx(numeric.g, rel=1e-6, abs=1e-6)
    assert solution.alpha.astype(float) == pytest.approx(numeric.multipliers.alpha, rel=1e-5, abs=1e-7)


@settings(max_examples=120)
@given(point_sets, kernels, c_values)
def test_alpha_is_reported_unique_only_when_it_is(points, kernel, C):
    solution, y = solve_with_alternating_labels(points, kernel, C)
    alpha, X = solution.alpha.astype(float), np.array(points, dtype=float)
    assume(alpha.max() < 1000)
    # Every feasible α with the same Kβ and the same sum is optimal: find two extreme points of that set.
    Phi = solution.problem.compute_features(slice(None)).astype(float)
    A = np.vstack([Phi.T * y, y, np.ones(len(X))])
    direction = np.random.default_rng(0).uniform(1, 2, len(X)) * np.arange(1, len(X) + 1)
    extreme_points = [linprog(s * direction, A_eq=A, b_eq=A @ alpha, bounds=(0, C and float(C))).x for s in (1, -1)]
    assert has_other_alpha(solution) == (np.abs(extreme_points[0] - extreme_points[1]).max() > 1e-5)


def test_a_wrong_support_set_gives_no_exact_solution():
    problem = build_problem(SVM(Linear()), [[-1], [0], [2], [5]], [1, 1, -1, -1]).exact
    assert solve_exact_dual(problem, np.array([2 / 9, 0, -2 / 9, 0])) is None
    assert solve_exact_dual(problem, np.array([0, 0.5, -0.5, 0]))[0].tolist() == [0, 0.5, -0.5, 0]


def test_points_with_roots():
    solution = solve_problem(SVM(Linear()), [(0.5, 3**0.5 / 2), (0, 0), (1, 0)], [1, -1, -1])
    assert solution.alpha.tolist() == [Fraction(8, 3), Fraction(4, 3), Fraction(4, 3)]
    assert (solution.w.tolist(), solution.margin) == ([0, 4 / compute_root(3)], compute_root(3) / 4)


def test_scaling_is_exact():
    solution = solve_problem(SVM(Linear()), [[-1], [0], [2], [5]], [1, 1, -1, -1], "symmetric")
    assert (solution.w.tolist(), solution.w0, solution.margin) == ([-3], -1, Fraction(1, 3))


def test_the_interval_of_w0():
    solution = solve_problem(SVM(Linear(), 0.1), [[0], [1]], [1, -1])
    assert (solution.w0_range, solution.w0) == ((Fraction(-9, 10), 1), Fraction(1, 20))


@given(point_sets, st.sampled_from([None, 0.5, 10.0]))
def test_least_squares_matches_the_solver(points, sigma2):
    solution = solve_problem(
        LeastSquares(PolynomialFeatures(2), sigma2), points, [(-1) ** i for i in range(len(points))]
    )
    assert solution.is_exact or sigma2 is None
    assert solution.w.astype(float) == pytest.approx(solution.machine.w, rel=1e-6, abs=1e-8)
