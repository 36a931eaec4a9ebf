"""A hint changes the running time of a fit, and never its result."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import make_classification, make_moons

from marginlab.learning.failures import FitFailure
from marginlab.learning.kernels import Linear, Polynomial, RadialBasis, Tanh
from marginlab.learning.nu_svm import NuSVM
from marginlab.learning.one_class import OneClass
from marginlab.learning.solver import hints
from marginlab.learning.solver.kernel_gram import KernelGram
from marginlab.learning.svm import SVM
from marginlab.learning.svr import SVR

LEARNERS = [
    SVM(Linear(), 1),
    SVM(Polynomial(3), 100),
    SVM(RadialBasis(1), 10),
    SVM(RadialBasis(30), None),
    NuSVM(RadialBasis(1), 0.4),
    NuSVM(Linear(), 0.6),
    SVR(RadialBasis(1), 3, 0.1),
    SVR(Polynomial(2), 1, 0.2),
    OneClass(RadialBasis(1), 0.2),
]


def build_targets(learner, X, y):
    if isinstance(learner, SVR):
        return 5 * np.sin(2 * X[:, 0]) + 0.3 * y
    return np.ones(len(y)) if isinstance(learner, OneClass) else y


def generate_problem(learner, size, seed=0):
    X, classes = make_moons(size, noise=0.25, random_state=seed)
    return X, build_targets(learner, X, 2.0 * classes - 1)


def build_hint(learner, machine):
    multipliers = machine.multipliers
    unit = multipliers.C if isinstance(learner, NuSVM) else 1
    alpha = np.where(multipliers.alpha == multipliers.bounds, np.inf, multipliers.alpha / unit)
    return alpha * multipliers.signs if isinstance(learner, SVR) else alpha


@np.errstate(all="ignore")
def train_or_fail(learner, X, y, hint=None):
    try:
        return learner.train(X, y, hint=hint)
    except FitFailure as failure:
        return failure.status


def assert_same_result(actual, expected):
    if isinstance(expected, str):
        assert actual == expected
        return
    for name in ("support", "bounded"):
        assert getattr(actual.multipliers, name).tolist() == getattr(expected.multipliers, name).tolist()
    alpha = expected.multipliers.alpha
    assert actual.multipliers.alpha == pytest.approx(alpha, abs=1e-6 * alpha.max())
    assert actual.g == pytest.approx(expected.g, abs=1e-6)
    assert actual.notes == expected.notes


def list_changes(learner, X, y, hint):
    """Yield the problem and the hint after each kind of small edit."""
    row = np.flatnonzero(hint)[0]
    moved = X.copy()
    moved[row] += 0.02
    yield learner, moved, y, hint
    yield learner, np.delete(X, row, axis=0), np.delete(y, row), np.delete(hint, row)
    yield learner, np.vstack([X, X[row] + 0.05]), np.append(y, y[row]), np.append(hint, 0)
    for factor in (0.95, 1.05):
        for name in ("C", "nu", "epsilon"):
            if value := getattr(learner, name, None):
                yield replace(learner, **{name: factor * value}), X, y, hint
        if lam := getattr(learner.kernel, "lam", None):
            yield replace(learner, kernel=replace(learner.kernel, lam=factor * lam)), X, y, hint


@pytest.mark.parametrize("size", [40, 400])
@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
def test_the_previous_solution_is_used_after_a_small_edit(learner, size):
    X, y = generate_problem(learner, size)
    methods = []
    for changed, points, targets, hint in list_changes(learner, X, y, build_hint(learner, learner.train(X, y))):
        machine = train_or_fail(changed, points, targets, hint)
        assert_same_result(machine, train_or_fail(changed, points, targets))
        methods.append(machine.multipliers.statistics.initialization)
    # A narrow kernel under a hard margin changes too much for some hints.
    assert methods.count("hint") >= (len(methods) if getattr(learner, "C", 1) else 1)


def list_bad_hints(hint, generator):
    size = len(hint)
    yield generator.permutation(hint)
    yield from (-hint, np.zeros(size), np.full(size, np.inf), np.full(size, np.nan), np.full(size, 1e-300))
    yield generator.normal(size=size) * 10.0 ** generator.integers(-20, 300, size)
    yield generator.uniform(size=size)
    yield hint * 1e15


@pytest.mark.parametrize("seed", range(60))
def test_any_hint_gives_the_cold_result(seed):
    """Rounded points have duplicates, conflicting labels and many points on the margins."""
    generator = np.random.default_rng(seed)
    learner = LEARNERS[seed % len(LEARNERS)]
    kernel = generator.choice([Linear(), Polynomial(2), Polynomial(6), *map(RadialBasis, (1e-3, 0.1, 1, 50))])
    learner = replace(learner, kernel=kernel)
    if isinstance(learner, SVM):
        learner = replace(learner, C=generator.choice([None, 1e-3, 1, 1e4]))
    X, classes = make_moons(generator.choice([6, 20, 70]), noise=generator.choice([0.05, 0.3]), random_state=seed)
    X = np.round(2 * X, generator.choice([0, 1, 12]))
    y = build_targets(learner, X, 2.0 * classes - 1)
    expected = train_or_fail(learner, X, y)
    hint = generator.uniform(size=len(y)) if isinstance(expected, str) else build_hint(learner, expected)
    for candidate in (hint, *list_bad_hints(hint, generator)):
        assert_same_result(train_or_fail(learner, X, y, candidate), expected)


@pytest.mark.parametrize("learner", [SVM(RadialBasis(0.05), 1), NuSVM(RadialBasis(0.05), 0.3)], ids=repr)
def test_hints_with_many_free_multipliers(learner):
    X, classes = make_classification(350, 20, random_state=0)
    y = 2.0 * classes - 1
    hint = build_hint(learner, learner.train(X, y))
    X[np.flatnonzero(hint)[0]] += 0.1
    expected, machine = learner.train(X, y), learner.train(X, y, hint=hint)
    assert len(expected.multipliers.support) - len(expected.multipliers.bounded) > hints.MIN_BLOCK_FREE_COUNT
    assert machine.multipliers.statistics.initialization == "hint"
    for candidate in (hint, *list_bad_hints(hint, np.random.default_rng(0))):
        assert_same_result(train_or_fail(learner, X, y, candidate), expected)


@pytest.mark.parametrize("row_length", [3, 150])
def test_a_hint_at_another_optimum_does_not_choose_alpha(row_length):
    """Every point is on a margin, and any one pair of opposite points is a solution."""
    X = np.array([[column, side] for side in (1, -1) for column in range(row_length)], dtype=float)
    learner, y, hint = SVM(Linear(), None), X[:, 1], 0.5 * (X[:, 0] == 1)
    assert_same_result(learner.train(X, y, hint=hint), learner.train(X, y))


def test_a_hint_does_not_divide_alpha_between_points_that_nearly_coincide():
    X, y = np.array([[0, 0], [1e-13, 0], [0, 2.0]]), np.array([1, 1, -1.0])
    learner = SVM(RadialBasis(1), None)
    assert_same_result(learner.train(X, y, hint=np.array([0.3, 0.7, 1])), learner.train(X, y))


def test_an_indefinite_kernel_ignores_even_its_own_solution():
    learner = SVM(Tanh(), 10)
    X, y = generate_problem(learner, 60)
    expected = learner.train(X, y)
    machine = learner.train(X, y, hint=build_hint(learner, expected))
    assert machine.notes == ("not_mercer",)
    assert machine.multipliers.statistics == expected.multipliers.statistics


@pytest.mark.parametrize("hint_size", [30, 300, 1400, 2000])
def test_a_bad_hint_costs_a_bounded_number_of_small_systems(monkeypatch, hint_size):
    learner = SVM(RadialBasis(1), 1)
    X, y = generate_problem(learner, 2000)
    sizes, solve_block = [], KernelGram.solve_block
    monkeypatch.setattr(
        KernelGram, "solve_block", lambda gram, rows, *rest: sizes.append(len(rows)) or solve_block(gram, rows, *rest)
    )
    expected = learner.train(X, y)
    cold_count = len(sizes)
    assert_same_result(learner.train(X, y, hint=0.5 * (np.arange(len(y)) < hint_size)), expected)
    assert len(sizes) - 2 * cold_count <= hints.MAX_KERNEL_STEPS + 1
    assert sum(size > 300 for size in sizes) <= 1
