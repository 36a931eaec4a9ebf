"""ν-SVM, class weights, ε-SVR, the one-class SVM and Parzen windows, against scikit-learn."""

from fractions import Fraction

import numpy as np
import pytest
from sklearn import svm
from sklearn.neighbors import KernelDensity

from marginlab.learning.failures import InfeasibleNu, NoMargin, NoRegion
from marginlab.learning.kernels import Linear, Polynomial, RadialBasis
from marginlab.learning.nu_svm import NuSVM
from marginlab.learning.one_class import OneClass
from marginlab.learning.parzen import Parzen
from marginlab.learning.svm import SVMTrainer
from marginlab.learning.svr import SVR
from tests.problems import compute_kernel_matrix

KERNELS = [Linear(), Polynomial(2, 0.25, 0.5), RadialBasis(0.7), RadialBasis(6.0)]
LIBSVM_OPTIONS = {"kernel": "precomputed", "tol": 1e-9}


@pytest.fixture(params=range(24))
def case(request):
    """A kernel, points of which some repeat, their kernel matrix, real targets, and the random generator."""
    rng, kernel = np.random.default_rng(request.param), KERNELS[request.param % len(KERNELS)]
    X = rng.normal(1, 1, (rng.choice([9, 40, 150, 400]), rng.integers(1, 5)))
    targets = X[:, 0] + np.sin(2 * X[:, -1]) + rng.normal(0, 0.3, len(X))
    X[-2:], targets[-1] = X[:2], targets[1]
    return kernel, X, compute_kernel_matrix(kernel, X, X), targets - np.median(targets), rng


def assert_matches(machine, X, K, expected):
    """Compare g with LIBSVM's, and with the sum that the reported multipliers give."""
    multipliers, tolerance = machine.multipliers, 1e-4 * max(1, np.abs(expected).max())
    np.testing.assert_allclose(machine.g, expected, atol=tolerance)
    np.testing.assert_allclose(machine.discriminant(X), machine.g, atol=1e-8)
    np.testing.assert_allclose(K @ (multipliers.signs * multipliers.alpha) + machine.w0, machine.g, atol=1e-7)
    assert (multipliers.alpha >= 0).all()
    assert (multipliers.alpha <= multipliers.bounds).all()


def test_class_weights_match_libsvm(case):
    kernel, X, K, targets, rng = case
    y, weight = np.where(targets > 0, 1.0, -1.0), rng.uniform(0.2, 5)
    machine = SVMTrainer(kernel, X, y, np.where(y > 0, weight, 1.0)).train(0.8)
    expected = svm.SVC(C=0.8, class_weight={1: weight}, **LIBSVM_OPTIONS).fit(K, y).decision_function(K)
    assert_matches(machine, X, K, expected)


def test_the_nu_svm_matches_libsvm(case):
    kernel, X, K, targets, rng = case
    y, nu = np.where(targets > 0, 1.0, -1.0), rng.uniform(0.85, 0.99) * 2 * np.mean(targets > 0)
    machine = NuSVM(kernel, nu).train(X, y)
    assert_matches(machine, X, K, svm.NuSVC(nu=nu, **LIBSVM_OPTIONS).fit(K, y).decision_function(K))
    assert np.mean(machine.multipliers.slack > 0) <= nu <= np.mean(machine.multipliers.alpha > 0)


def test_regression_matches_libsvm(case):
    kernel, X, K, targets, rng = case
    C, epsilon = 10 ** rng.uniform(-1, 0.5), rng.choice([0, 0.05, 0.4])
    machine = SVR(kernel, C, epsilon).train(X, targets)
    assert_matches(machine, X, K, svm.SVR(C=C, epsilon=epsilon, **LIBSVM_OPTIONS).fit(K, targets).predict(K))
    expected_slack = np.maximum(np.abs(targets - machine.g) - epsilon, 0)
    np.testing.assert_allclose(machine.multipliers.slack, expected_slack, atol=1e-8)


def test_the_one_class_svm_matches_libsvm(case):
    kernel, X, K, _, rng = case
    nu = rng.uniform(0.5, 0.9) if kernel == Linear() else rng.uniform(0.05, 0.9)
    machine = OneClass(kernel, nu).train(X, np.ones(len(X)))
    assert_matches(machine, X, K, svm.OneClassSVM(nu=nu, **LIBSVM_OPTIONS).fit(K).decision_function(K))
    assert np.mean(machine.multipliers.slack > 0) <= nu <= np.mean(machine.multipliers.alpha > 0)


def test_rho_includes_the_constant_of_an_indefinite_polynomial_kernel():
    X, kernel = np.random.default_rng(0).normal(2, 1, (30, 2)), Polynomial(3, 1.0, -0.5)
    machine = OneClass(kernel, 0.4).train(X, np.ones(30))
    expected = compute_kernel_matrix(kernel, X, X) @ machine.multipliers.alpha + machine.w0
    np.testing.assert_allclose([machine.g, machine.discriminant(X)], [expected, expected], atol=1e-6)


def test_parzen_windows_are_a_kernel_density_estimate(case):
    _, X, _, _, rng = case
    lam = 10 ** rng.uniform(-1, 1)
    expected = np.exp(KernelDensity(bandwidth=(2 * lam) ** -0.5).fit(X).score_samples(X))
    np.testing.assert_allclose(Parzen(lam).train(X, np.ones(len(X))).g, expected, rtol=1e-6)


@pytest.mark.parametrize("unit", [1e-8, 1e7])
def test_results_do_not_depend_on_the_units(case, unit):
    kernel, X, _, targets, _ = case
    expected = SVR(kernel, 2.0, 0.1).train(X, targets).g
    g = SVR(kernel, 2.0 * unit, 0.1 * unit).train(X, unit * (targets + 50)).g
    np.testing.assert_allclose(g / unit - 50, expected, atol=1e-7)
    y, ones = np.where(X[:, 0] > np.median(X[:, 0]), 1.0, -1.0), np.ones(len(X))
    for learner, labels, factor in (NuSVM(Linear(), 0.6), y, 1), (OneClass(Linear(), 0.8), ones, unit**2):
        np.testing.assert_allclose(learner.train(unit * X, labels).g / factor, learner.train(X, labels).g, atol=1e-6)


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_tube_that_holds_every_target_has_no_support_vector(kernel):
    for targets in [3.0], [3.0, 3.0, 3.0], [2.9, 3.0, 3.1], [2.5, 3.5 + 1e-15]:
        machine = SVR(kernel, 1.0, 0.5).train(np.arange(len(targets))[:, None] / 2, np.array(targets))
        assert len(machine.multipliers.support) == 0
        np.testing.assert_allclose(machine.g, 3)


def test_an_infeasible_nu_names_the_largest_feasible_one():
    X, y = np.arange(6.0)[:, None], np.array([1.0, 1, -1, -1, -1, -1])
    with pytest.raises(InfeasibleNu) as failure:
        NuSVM(Linear(), 0.67).train(X, y)
    assert failure.value.max_nu == Fraction(2, 3)
    machine = NuSVM(Linear(), 2 / 3).train(X, y)
    assert machine.multipliers.bounded.tolist() == [0, 1, 2, 3]


def test_a_zero_weight_vector_is_a_failure_with_its_own_cause():
    X = np.array([[-1.0, -1], [1, 1], [-1, 1], [1, -1]])
    with pytest.raises(NoMargin):
        NuSVM(Linear(), 0.5).train(X, np.array([1.0, 1, -1, -1]))
    with pytest.raises(NoRegion):
        OneClass(Linear(), 0.5).train(X, np.ones(4))
