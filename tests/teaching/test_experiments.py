import itertools

import numpy as np
import pytest
from scipy.optimize import linprog

from marginlab.learning.failures import IllConditioned
from marginlab.learning.kernels import RadialBasis
from marginlab.teaching.experiments import cover, search, trials
from marginlab.teaching.experiments.validation import assign_folds


def is_feasible(X, y):
    signed = np.column_stack([X, np.ones(len(y))]) * y[:, None]
    return linprog(np.zeros(signed.shape[1]), -signed, -np.ones(len(y)), bounds=(None, None)).status == 0


@pytest.mark.parametrize(("n", "d"), [(1, 1), (3, 2), (5, 1), (6, 2), (7, 3), (8, 2)])
def test_the_separable_fraction_matches_enumeration_of_labellings(n, d):
    X = np.random.default_rng(n).normal(size=(n, d))
    labellings = np.array(list(itertools.product([-1.0, 1.0], repeat=n)))
    separable = [is_feasible(X, y) for y in labellings]
    assert cover.compute_separable_fraction(n, d) == np.mean(separable)
    assert [cover.has_separating_plane(X, y) for y in labellings] == separable


@pytest.mark.parametrize("d", [1, 2, 7, 50, 100])
def test_half_are_separable_at_twice_the_weights(d):
    assert cover.compute_curve(d)[2 * (d + 1) - 1] == 0.5
    assert 2 * (d + 1) in cover.list_sample_sizes(d)


def test_only_coincident_points_are_inseparable_by_the_radial_basis():
    X = np.array([[0.0, 1], [2, 2], [-0.0, 1]])
    assert cover.decide_separability(RadialBasis(1), None, X, np.array([1.0, 1, -1])) == cover.Separability(
        False, (0, 2)
    )
    assert cover.decide_separability(RadialBasis(1), None, X, np.array([1.0, -1, 1])).separable


def test_weight_count_for_ten_inputs_at_degree_ten():
    assert trials.count_weights(10, 10) == 184_756


def test_folds_are_stratified_and_ignore_row_order():
    rng = np.random.default_rng(0)
    X, targets, order = rng.normal(size=(53, 2)), rng.integers(0, 3, 53), rng.permutation(53)
    fold = assign_folds(X, targets, 5, seed=1)
    assert np.ptp(np.bincount(fold)) <= 1
    assert all(np.ptp(np.bincount(fold[targets == k], minlength=5)) <= 1 for k in range(3))
    assert (assign_folds(X[order], targets[order], 5, seed=1) == fold[order]).all()
    assert (assign_folds(X, targets, 5, seed=2) != fold).any()


def test_one_failed_fold_fails_its_cell():
    failure = IllConditioned()
    assert search.pool_outcomes([1, 2]) == 3
    assert search.pool_outcomes([1, failure, 2]) is failure
