"""Generated exercises, against the KKT conditions in fractions, scikit-learn and the project's exact solver."""

import json
import math
from fractions import Fraction
from hashlib import sha256
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog
from sklearn.svm import SVC

from marginlab.core.limits import MAX_EXERCISE_INDEX, MAX_EXERCISES, MAX_SEED
from marginlab.services.exercises import build_exercise
from marginlab.services.schemas.fit_request import MachineRequest
from marginlab.teaching.exercises import KINDS, generate_exercise
from marginlab.teaching.exercises.generator import list_variant_options, permute_index
from marginlab.teaching.exercises.support_sets import list_support_sets
from marginlab.teaching.optimal_set import has_other_alpha
from marginlab.teaching.problem import Problem
from marginlab.teaching.solution import Solution

FIXTURE = Path(__file__).parents[1] / "fixtures" / "exercises.json"
# The dimension, the largest coordinate, and the numbers of points, of support vectors and of bounded ones.
SHAPES = {
    "line": (1, 10, 6, 2, 0),
    "hard_margin": (2, 5, 5, 3, 0),
    "soft_margin": (2, 5, 6, 4, 1),
    "polynomial_kernel": (2, 2, 4, 4, 0),
}
# As docs/exercise-api.md states them.
DISTINCT_COUNTS = {"line": 2880, "hard_margin": 597_600, "soft_margin": 1_956_000, "polynomial_kernel": 2474}

each_kind = pytest.mark.parametrize("kind", KINDS)
any_exercise = given(seed=st.integers(0, MAX_SEED), index=st.integers(0, MAX_EXERCISE_INDEX))


def read_problem(problem):
    """Return the points, y, C and the Gram matrix of a body for /api/fit, in integers and fractions."""
    X, model = np.array(problem["points"]), problem["model"]
    y = np.array([1 if label == problem["classes"][0] else -1 for label in problem["labels"]])
    kernel, gram = model["kernel"], X @ X.T
    if kernel["type"] == "polynomial":
        gram = (kernel["lambda"] * gram + kernel["theta"]) ** kernel["p"]
    return X, y, model["C"] and Fraction(model["C"]), gram


def assert_unique_optimum(kind, seed, index):
    exercise = generate_exercise(kind, seed, index)
    X, y, C, gram = read_problem(build_exercise(kind, seed, index)["problem"])
    alpha = np.array(exercise.alpha)
    beta = alpha * y.astype(object)
    yg = y * (gram.astype(object) @ beta + exercise.w0)
    is_bounded, is_support = alpha == C, alpha != 0
    is_free = is_support & ~is_bounded
    assert beta.sum() == 0
    assert all(0 <= value <= (C or math.inf) for value in alpha)
    assert (yg[is_free] == 1).all()
    assert (yg[~is_support] > 1).all()
    assert all(-2 <= value < 1 and value != 0 for value in yg[is_bounded])
    # With strict complementarity, a nonsingular system of the free points makes α and w0 unique.
    assert np.linalg.matrix_rank(gram[np.ix_(is_free, is_free)] + 1) == is_free.sum()

    dimension, limit, *counts = SHAPES[kind]
    assert [X.shape[1], len(X), is_support.sum(), is_bounded.sum()] == [dimension, *counts]
    assert len(np.unique(X, axis=0)) == len(X)
    assert np.abs(X).max() <= limit
    assert math.lcm(*(value.denominator for value in (*alpha, *exercise.coefficients.values(), exercise.w0))) <= 100
    assert [label * exercise.evaluate_g(x) for x, label in zip(exercise.points, y, strict=True)] == list(yg)


@each_kind
def test_every_set_of_support_vectors_gives_a_unique_short_optimum(kind):
    for index in range(max(len(list_support_sets(kind)), MAX_EXERCISES)):
        assert_unique_optimum(kind, 14, index)


@each_kind
@settings(max_examples=60)
@any_exercise
def test_the_exact_solver_finds_the_same_answer(kind, seed, index):
    assert_unique_optimum(kind, seed, index)
    exercise = generate_exercise(kind, seed, index)
    request = MachineRequest.model_validate(build_exercise(kind, seed, index)["problem"])
    training_set = request.build_training_set()
    problem = Problem.create(request.model, training_set, 0)
    solution = Solution.create(problem, training_set.train_machine(request.model, 0))
    assert solution.is_exact
    assert (tuple(solution.alpha), solution.w0) == (exercise.alpha, exercise.w0)
    coefficients = dict(zip(solution.problem.feature_map.powers, solution.coefficients, strict=True))
    assert {powers: coefficients[powers] for powers in exercise.coefficients} == exercise.coefficients
    assert not has_other_alpha(solution)
    assert solution.w0_range is None


@each_kind
@settings(max_examples=40)
@any_exercise
def test_scikit_learn_finds_the_same_answer(kind, seed, index):
    exercise = generate_exercise(kind, seed, index)
    _, y, C, gram = read_problem(build_exercise(kind, seed, index)["problem"])
    machine = SVC(kernel="precomputed", C=float(C or 1e4), tol=1e-10).fit(gram, y)
    alpha = np.zeros(len(y))
    alpha[machine.support_] = np.abs(machine.dual_coef_[0])
    assert [*alpha, *machine.intercept_] == pytest.approx([*map(float, (*exercise.alpha, exercise.w0))], abs=1e-6)


@settings(max_examples=60)
@any_exercise
def test_no_line_separates_a_polynomial_kernel_exercise(seed, index):
    X, y, *_ = read_problem(build_exercise("polynomial_kernel", seed, index)["problem"])
    constraints = -y[:, None] * np.column_stack([X, np.ones(len(X))])
    assert "infeasible" in linprog(np.zeros(3), constraints, -np.ones(len(X)), bounds=(None, None)).message


@settings(max_examples=40)
@any_exercise
def test_a_soft_margin_is_the_hard_margin_without_its_bounded_point(seed, index):
    """The first hint recommends this method."""
    exercise = generate_exercise("soft_margin", seed, index)
    X, y = (np.delete(values, exercise.bounded, axis=0) for values in (exercise.points, exercise.y))
    machine = SVC(kernel="linear", C=1e4, tol=1e-10).fit(X, y)
    expected = [*map(float, (*exercise.coefficients.values(), exercise.w0))]
    assert [*machine.coef_[0], *machine.intercept_] == pytest.approx(expected, abs=1e-6)


@each_kind
def test_a_series_has_as_many_distinct_exercises_as_documented(kind):
    supports = [group.build_exercise(kind, row) for group, row in list_support_sets(kind)]
    variant_count = min(2 * math.prod(map(len, list_variant_options(support))) for support in supports)
    assert len(supports) * variant_count == DISTINCT_COUNTS[kind]
    exercises = [generate_exercise(kind, 3, index) for index in range(min(DISTINCT_COUNTS[kind], 3000))]
    assert len({frozenset(zip(item.points, item.y, strict=True)) for item in exercises}) == len(exercises)


@each_kind
def test_answers_vary_between_students_and_exercises_between_seeds(kind):
    first, second = ([generate_exercise(kind, seed, index) for index in range(300)] for seed in (1, 2))
    assert len({(*item.alpha, *item.coefficients.values(), item.w0) for item in first}) > 250
    assert len({(*item.coefficients.values(), item.w0) for item in first}) > (100 if kind == "line" else 250)
    assert sum(one == other for one, other in zip(first, second, strict=True)) <= 1
    if kind != "polynomial_kernel":
        # No row is always, or never, a support vector.
        support_shares = np.mean([[value > 0 for value in item.alpha] for item in first], axis=0)
        assert 0.2 < support_shares.min() <= support_shares.max() < 0.8


@pytest.mark.parametrize("size", [1, 2, 3, 8, 16, 17, 1000])
def test_permute_index_is_a_permutation(size):
    assert sorted(permute_index(index, size, "key") for index in range(size)) == list(range(size))


@each_kind
def test_released_exercises_never_change(kind):
    """Links and printed sheets name only a kind, a seed and an index. Never regenerate the fixture."""
    expected = json.loads(FIXTURE.read_bytes())[kind]
    for sample in expected["samples"]:
        assert build_exercise(kind, sample["seed"], sample["index"])["problem"] == sample["problem"]
    problems = [build_exercise(kind, 2027, index)["problem"] for index in range(3000)]
    assert sha256(json.dumps(problems, sort_keys=True).encode()).hexdigest() == expected["sha256"]
