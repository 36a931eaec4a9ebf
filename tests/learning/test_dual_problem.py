"""The solver against LIBSVM, on the label-free dual problems of four estimators."""

import numpy as np
import pytest
from sklearn.svm import SVC, SVR, NuSVC, OneClassSVM

from marginlab.learning.kernels import Linear, Polynomial, RadialBasis
from marginlab.learning.solver.certificate import certify_solution
from marginlab.learning.solver.problem import DualProblem
from marginlab.learning.solver.solution import solve_dual
from marginlab.learning.svm import build_svm_problem
from tests.problems import compute_kernel_matrix

KERNELS = [Linear(), Polynomial(2, 0.5, 0.0), RadialBasis(0.7), RadialBasis(12.0)]
LIBSVM_OPTIONS = {"kernel": "precomputed", "tol": 1e-9}


@pytest.fixture(params=range(24))
def case(request):
    """A kernel, points sorted as a Gram matrix requires, their kernel matrix, and real targets."""
    rng, kernel = np.random.default_rng(request.param), KERNELS[request.param % len(KERNELS)]
    X = rng.normal(1, 1, (rng.choice([12, 40, 150, 400]), rng.integers(1, 5)))
    X = X[X[:, 0].argsort()]
    targets = X[:, 0] + np.sin(2 * X[:, -1]) + rng.normal(0, 0.5, len(X))
    return kernel, X, compute_kernel_matrix(kernel, X, X), targets - np.median(targets)


def build_single_equality(linear_term, lower, upper, total=0.0):
    return DualProblem(linear_term, lower, upper, np.ones((1, len(lower)), dtype=bool), np.array([total]))


def test_the_c_svm_matches_libsvm(case):
    kernel, X, K, targets = case
    y = np.sign(targets)
    solution = solve_dual(kernel.build_gram(X), build_svm_problem(y, np.full(len(y), 0.8))).solution
    expected = SVC(C=0.8, **LIBSVM_OPTIONS).fit(K, y).decision_function(K)
    np.testing.assert_allclose(solution.discriminant(X), expected, atol=1e-3)


def test_epsilon_regression_matches_libsvm(case):
    kernel, X, K, targets = case
    signs = np.tile([1.0, -1.0], len(X))
    problem = build_single_equality(targets.repeat(2) - 0.2 * signs, np.minimum(signs, 0), np.maximum(signs, 0))
    solution = solve_dual(kernel.build_gram(X.repeat(2, axis=0)), problem).solution
    expected = SVR(C=1, epsilon=0.2, **LIBSVM_OPTIONS).fit(K, targets).predict(K)
    np.testing.assert_allclose(solution.discriminant(X), expected, atol=1e-3)


def test_the_one_class_svm_matches_libsvm(case):
    kernel, X, K, _ = case
    zeros = np.zeros(len(X))
    problem = build_single_equality(zeros, zeros, zeros + 1, total=0.313 * len(X))
    solution = solve_dual(kernel.build_gram(X), problem).solution
    expected = OneClassSVM(nu=0.313, **LIBSVM_OPTIONS).fit(K).decision_function(K)
    np.testing.assert_allclose(solution.discriminant(X), expected, atol=1e-3)


def test_the_nu_svm_with_two_equalities_matches_libsvm(case):
    kernel, X, K, targets = case
    y, total = np.sign(targets), 0.713 * len(X) / 2
    members, totals = np.array([y > 0, y < 0]), np.array([total, -total])
    problem = DualProblem(0 * y, np.minimum(y, 0), np.maximum(y, 0), members, totals)
    solution = solve_dual(kernel.build_gram(X), problem).solution
    rho = (solution.biases[1] - solution.biases[0]) / 2
    expected = NuSVC(nu=0.713, **LIBSVM_OPTIONS).fit(K, y).decision_function(K)
    np.testing.assert_allclose(solution.discriminant(X), rho * expected, atol=1e-3)
    np.testing.assert_allclose(members @ solution.beta, totals)


@pytest.mark.parametrize("beta", [[0.5, 0.5], [0.9, 0.1], [0.6, 0.6], [1.5, -0.5]])
def test_only_the_optimum_is_certified(beta):
    beta, problem = np.array(beta), build_single_equality(np.zeros(2), np.zeros(2), np.ones(2), total=1.0)
    # K is the identity.
    certificate = certify_solution(problem, beta, beta - beta.mean(), beta @ beta, 0.0)
    assert (certificate is not None) == (beta.tolist() == [0.5, 0.5])
