"""Seeded property tests in 3 to 50 dimensions, against scikit-learn and independent optimality conditions."""

import itertools

import numpy as np
import pytest
from scipy.optimize import linprog
from sklearn import linear_model, preprocessing
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC

from marginlab.learning.arrays import sort_rows
from marginlab.learning.bases import Gaussians
from marginlab.learning.classifier import fit
from marginlab.learning.failures import NotSeparable
from marginlab.learning.features import PolynomialFeatures
from marginlab.learning.kernels import Linear, Polynomial, RadialBasis
from marginlab.learning.linear import LeastSquares, Logistic, Perceptron
from marginlab.learning.scaling import Scaling
from marginlab.learning.solver.large_blocks import BlockFactor, solve_conjugate_gradients
from marginlab.learning.solver.linear_systems import solve_bordered
from marginlab.learning.svm import SVM
from tests.problems import convert_to_labels


def generate_problem(seed, size=None, dimension=None):
    """Features of very different units and offsets, with a noisy nonlinear class."""
    rng = np.random.default_rng(seed)
    size, dimension = size or rng.choice([12, 60, 250, 450]), dimension or rng.integers(3, 51)
    Z = rng.normal(size=(size, dimension))
    score = Z[:, 0] + Z[:, 1] * Z[:, -1] + rng.normal(0, 0.5, size)
    X = (Z + rng.normal(0, 5, dimension)) * 10 ** rng.uniform(-2, 3, dimension)
    return X, np.where(score > np.median(score), 1.0, -1.0), rng


def compute_gram(kernel, X):
    arguments = kernel.get_svc_arguments()
    return pairwise_kernels(X, metric=arguments.pop("kernel"), **arguments)


@pytest.mark.parametrize("seed", range(36))
def test_a_scaled_svm_matches_libsvm(seed):
    X, y, rng = generate_problem(seed)
    lam, C = 2 ** rng.uniform(-2, 2) / X.shape[1], 10 ** rng.uniform(-1, 1.5)
    kernel = [Linear(), Polynomial(int(rng.integers(2, 5)), lam, seed % 2), RadialBasis(lam)][seed % 3]
    (machine,) = fit(SVM(kernel, C), X, list(map(str, y)), scale="standard").machines
    K = compute_gram(kernel, preprocessing.scale(X))
    reference = SVC(C=C, kernel="precomputed", tol=1e-7).fit(K, y)
    np.testing.assert_allclose(machine.g, reference.decision_function(K), atol=2e-3)
    np.testing.assert_allclose(machine.g, K @ (machine.multipliers.alpha * y) + machine.w0, atol=1e-6)


# One case for each way in which a large problem is initialised or its blocks are solved.
@pytest.mark.parametrize(
    ("dimension", "lam", "C"), [(3, 0.3, 1), (10, 0.1, 10), (50, 0.02, 10), (30, 0.4, 10), (12, 0.1, None)]
)
def test_a_large_svm_meets_the_kkt_conditions(dimension, lam, C):
    X, y, _ = generate_problem(dimension, 1100, dimension)
    X = preprocessing.scale(X)
    machine = SVM(RadialBasis(lam), C).train(X, y)
    alpha = machine.multipliers.alpha
    margins = y * (compute_gram(RadialBasis(lam), X) @ (alpha * y) + machine.w0)
    assert abs(alpha @ y) < 1e-8 * alpha.sum()
    assert margins[alpha > 0].max() < 1 + 1e-6
    assert margins[alpha < (C or np.inf)].min() > 1 - 1e-6
    assert machine.multipliers.statistics.step_count < 20


@pytest.mark.parametrize("seed", range(8))
def test_linear_learners_match_scikit_learn(seed):
    X, y, _ = generate_problem(seed, 200)
    Z, features = preprocessing.scale(X), PolynomialFeatures(1)
    references = [
        (Logistic(features, 2), linear_model.LogisticRegression(alpha=0.5, solver="newton-cholesky", tol=1e-12)),
        (LeastSquares(features, 2), linear_model.Ridge(alpha=0.5)),
        (LeastSquares(features), linear_model.LinearRegression()),
    ]
    for learner, reference in references:
        (machine,) = fit(learner, X, list(map(str, y)), scale="standard").machines
        np.testing.assert_allclose(machine.w, reference.fit(Z, y).coef_.ravel(), atol=1e-6)
    separable = np.abs(Z[:, 0]) > 0.5
    assert fit(Perceptron(features), Z[separable], convert_to_labels(Z[separable, 0])).training_error == 0


@pytest.mark.parametrize(
    ("degree", "dimension", "size"), [(1, 5, 40), (1, 50, 60), (1, 50, 300), (1, 100, 400), (2, 15, 120), (2, 15, 420)]
)
def test_a_hard_margin_exists_exactly_where_a_linear_program_is_feasible(degree, dimension, size):
    rng = np.random.default_rng(size)
    X, y = rng.normal(size=(size, dimension)), rng.choice([-1.0, 1.0], size)
    signed = preprocessing.PolynomialFeatures(degree).fit_transform(X) * y[:, None]

    def is_separable(rows):
        return linprog(np.zeros(rows.shape[1]), -rows, -np.ones(len(rows)), bounds=(None, None)).status == 0

    model = SVM(Polynomial(degree))
    if size < 2 * signed.shape[1]:
        assert (y * model.train(X, y).g).min() == pytest.approx(1)
        return
    with pytest.raises(NotSeparable) as failure:
        model.train(X, y)
    assert not is_separable(signed[failure.value.witness])


def test_symmetric_points_have_equal_multipliers_under_an_unexpanded_polynomial_kernel():
    X = np.pad(list(itertools.product([-1.0, 1.0], repeat=5)), ((0, 0), (0, 15)))
    alpha = SVM(Polynomial(2)).train(X, X[:, 0] * X[:, 1]).multipliers.alpha
    np.testing.assert_allclose(alpha, 1 / 64)


def test_standard_scaling_matches_scikit_learn_on_constant_features():
    X = np.column_stack([generate_problem(0, 30, 3)[0], np.full(30, 0.1), np.zeros(30), np.full(30, 1e9 / 3)])
    probes, reference = X + 1, preprocessing.StandardScaler().fit(X)
    np.testing.assert_allclose(Scaling.fit(X, "standard")(probes), reference.transform(probes), atol=1e-6)


@pytest.mark.parametrize("lam", [0.01, 1, 1e12])
def test_gaussians_are_accurate_at_nearly_coincident_points(lam):
    X = np.random.default_rng(0).normal(1e4, 1, (20, 10))
    expected = np.exp(-lam * np.square((X + 1e-7)[:, None] - X).sum(axis=2))
    np.testing.assert_allclose(Gaussians(X, lam)(X + 1e-7), expected, atol=1e-13)


def test_rows_with_ties_are_sorted_lexicographically():
    rows = np.random.default_rng(0).integers(0, [60, 2, 2, 2], (80, 4)).astype(float)
    assert rows[sort_rows(rows[:, :3], rows[:, 3])].tolist() == sorted(rows.tolist())


def test_large_block_solvers_agree_with_a_direct_solve():
    rng = np.random.default_rng(0)
    K = compute_gram(RadialBasis(0.5), rng.normal(size=(1000, 20)))
    indices, border, right = rng.permutation(np.arange(20, 1000)), np.ones((1, 980)), rng.normal(size=980)
    block = K[np.ix_(indices, indices)]
    factor = BlockFactor(K[:950, :950].copy(), np.arange(950), 0.0, 1000)
    assert factor.is_reusable(indices, 0.0)
    updated = factor.solve(lambda rows, columns: K[np.ix_(rows, columns)], indices, border, right, 3.0)
    expected = np.concatenate(solve_bordered(block, border, right, 3.0))
    for solution in (updated, solve_conjugate_gradients(block, right, 3.0)):
        np.testing.assert_allclose(np.concatenate(solution), expected, atol=1e-9)
