from fractions import Fraction

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MinMaxScaler, SplineTransformer
from sklearn.preprocessing import PolynomialFeatures as Expansion
from sklearn.svm import SVC

from marginlab.learning.classifier import fit
from marginlab.learning.failures import IllConditioned
from marginlab.learning.features import GaussianFeatures, PolynomialFeatures, SplineFeatures
from marginlab.learning.kernels import Explicit, RadialBasis
from marginlab.learning.labels import order_classes
from marginlab.learning.linear import LeastSquares, Logistic, Manual, Perceptron
from marginlab.learning.svm import SVM
from tests.problems import XOR, XOR_Y, convert_to_labels, generate_random_points


def expand_features(X, degree):
    return Expansion(degree, include_bias=False).fit_transform(X)


@pytest.mark.parametrize("seed", range(40))
def test_logistic_agrees_with_scikit_learn(seed):
    (X, y), degree, sigma2 = generate_random_points(seed), 1 + seed % 9, 10.0 ** (seed % 5 - 2)
    expected = LogisticRegression(alpha=1 / sigma2, solver="newton-cholesky", tol=1e-12).fit(
        expand_features(X, degree), y
    )
    machine = Logistic(PolynomialFeatures(degree), sigma2).train(X, y)
    np.testing.assert_allclose(machine.w, expected.coef_[0], atol=1e-5)
    assert machine.w0 == pytest.approx(expected.intercept_[0], abs=1e-5)


@pytest.mark.parametrize("seed", range(40))
def test_least_squares_agrees_with_scikit_learn(seed):
    (X, y), degree, sigma2 = generate_random_points(seed), 1 + seed % 5, [None, 0.1, 100][seed % 3]
    expected = Ridge(1 / sigma2, solver="svd") if sigma2 else LinearRegression(tol=1e-12)
    expected.fit(expand_features(X, degree), y)
    machine = LeastSquares(PolynomialFeatures(degree), sigma2).train(X, y)
    np.testing.assert_allclose(machine.w, expected.coef_, atol=1e-6)
    assert machine.w0 == pytest.approx(expected.intercept_, abs=1e-6)


def test_degree_nine_far_from_the_origin_matches_exact_arithmetic():
    xs, y = np.arange(30, 100, 5), np.array([1.0, 1, -1, 1, -1, -1, 1, 1, -1, 1, -1, -1, 1, -1])
    fitted, basis = np.full(len(y), Fraction(0)), []
    for power in range(10):
        column = np.array([Fraction(int(x)) ** power for x in xs])
        for basis_vector in basis:
            column = column - basis_vector * (column @ basis_vector) / (basis_vector @ basis_vector)
        basis.append(column)
        fitted = fitted + column * (column @ y.astype(int)) / (column @ column)
    machine = LeastSquares(PolynomialFeatures(9)).train(xs[:, None].astype(float), y)
    np.testing.assert_allclose(machine.g, fitted.astype(float), atol=1e-5)


def test_degree_nine_g_is_translation_invariant():
    X, y = generate_random_points(1, sizes=[150])
    X = (X + 2000) - 2000
    near, far = (LeastSquares(PolynomialFeatures(9)).train(points, y) for points in (X, X + 2000))
    np.testing.assert_allclose(far.g, near.g, atol=1e-5)


def test_features_lost_to_rounding_raise_ill_conditioned():
    """The points lie on a circle up to rounding error, which the exact optimum would fit."""
    angles = np.arange(60) * 0.1
    X = np.column_stack([np.cos(angles), np.sin(angles)]) * (1 + 1e-13 * np.sin(50 * angles**2))[:, None]
    with pytest.raises(IllConditioned):
        LeastSquares(PolynomialFeatures(2)).train(X, np.sign(np.sin(7 * angles) + 0.1))


@pytest.mark.parametrize(
    ("xs", "notes"),
    [([0, 1, 2, 3], ("no_finite_optimum",)), ([0, 1, 1, 3], ("no_finite_optimum",)), ([0, 1.1, 1, 3], ())],
    ids=["separable", "touching", "overlapping"],
)
def test_logistic_detects_an_optimum_at_infinity(xs, notes):
    assert Logistic(PolynomialFeatures(1)).train(np.array(xs, float)[:, None], XOR_Y).notes == notes


@pytest.mark.parametrize("seed", range(40))
def test_logistic_without_a_prior_is_stationary_or_reports_no_finite_optimum(seed):
    (X, y), degree = generate_random_points(seed), 1 + seed % 9
    machine = Logistic(PolynomialFeatures(degree)).train(X, y)
    gradient = (y * np.exp(-np.logaddexp(0, y * machine.g))) @ expand_features(X, degree)
    assert machine.notes == ("no_finite_optimum",) or np.abs(gradient).max() < 1e-6


@pytest.mark.parametrize(
    "features", [PolynomialFeatures(2), PolynomialFeatures(9), GaussianFeatures(), SplineFeatures()]
)
@pytest.mark.parametrize("learner", [LeastSquares, Logistic, Perceptron, lambda features: SVM(Explicit(features))])
def test_each_learner_solves_xor_on_each_feature_map(learner, features):
    assert fit(learner(features), XOR, convert_to_labels(XOR_Y)).training_error == 0


def test_the_perceptron_keeps_its_best_weights_for_any_row_order():
    X, y = np.array([[0.0], [1], [2], [3], [4], [5], [0.5]]), np.array([1.0, 1, 1, -1, -1, -1, -1])
    machine = Perceptron(PolynomialFeatures(1)).train(X, y)
    assert machine.notes == ("not_converged",)
    assert np.count_nonzero(machine.g * y <= 0) < 3, "a constant classifier misclassifies three points"
    assert Perceptron(PolynomialFeatures(1)).train(X[::-1], y[::-1]).w == machine.w


def test_splines_match_scikit_learn():
    X, _ = generate_random_points(2, sizes=[20])
    probes = np.linspace(-3, 3, 25)[:, None]
    expected = SplineTransformer(n_knots=4, degree=2).fit(X[:, :1]).transform(probes)
    actual = SplineFeatures(2, 2).build_basis(X[:, :1])(probes)
    np.testing.assert_allclose(actual @ np.linalg.lstsq(actual, expected)[0], expected, atol=1e-12)


@pytest.mark.parametrize("seed", range(8))
def test_one_vs_rest_with_scaling_agrees_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    targets = np.arange(90) % (3 + seed)
    X = (rng.normal(size=(11, 2))[targets] + rng.normal(0, 0.4, (90, 2))) * [1, 1000]
    probes = rng.normal(size=(40, 2)) * [1, 1000]
    scaler = MinMaxScaler((-1, 1)).fit(X)
    expected = OneVsRestClassifier(SVC(C=2, gamma=3, tol=1e-9)).fit(scaler.transform(X), targets)
    actual = fit(SVM(RadialBasis(3), 2), X, [str(k) for k in targets], scale="symmetric")
    np.testing.assert_allclose(actual.g(probes).T, expected.decision_function(scaler.transform(probes)), atol=1e-4)
    assert actual.predict(probes) == [str(k) for k in expected.predict(scaler.transform(probes))]


def test_a_tie_resolves_to_the_first_class():
    classifier = fit(Manual(PolynomialFeatures(1), (0.1, 0.2), -0.3), XOR, convert_to_labels(XOR_Y), ["B", "A"])
    assert classifier.predict([[1, 1], [3, 0], [0, 0]]) == ["B", "B", "A"]


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["-1", "1"], ("1", "-1")),
        (["10", "9", "2"], ("2", "9", "10")),
        (["b", "a"], ("a", "b")),
        (["nan", "1"], ("1", "nan")),
    ],
)
def test_default_order_of_classes(labels, expected):
    assert order_classes(labels) == expected
