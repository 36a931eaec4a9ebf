"""Learning in more than two dimensions, against scikit-learn."""

import numpy as np
import pytest
from sklearn import linear_model, preprocessing
from sklearn.svm import SVC

from marginlab.geometry.plane import trace
from marginlab.geometry.view import default_view
from marginlab.learning.classifier import fit
from marginlab.learning.features import GaussianFeatures, PolynomialFeatures, SplineFeatures, Term, Terms
from marginlab.learning.kernels import Explicit, Linear, Polynomial, RadialBasis
from marginlab.learning.linear import LeastSquares, Logistic
from marginlab.learning.svm import SVM
from tests.problems import compute_kernel_matrix


def generate_problem(dimension, size=120):
    """The class depends mostly on the last column."""
    rng = np.random.default_rng(dimension)
    X = rng.uniform(-1, 1, (size, dimension))
    return X, np.where(X[:, -1] + 0.3 * X[:, 0] ** 2 + rng.normal(0, 0.3, size) > 0, 1.0, -1.0)


def test_the_third_column_is_used():
    machine = SVM(Linear()).train(np.array([[0.0, 0, 1], [0, 0, -1]]), np.array([1.0, -1]))
    np.testing.assert_allclose(machine.w, [0, 0, 1])


@pytest.mark.parametrize("kernel", [Linear(), Polynomial(2), Polynomial(3, 0.3, 0), RadialBasis(0.5)], ids=repr)
@pytest.mark.parametrize(("dimension", "size"), [(3, 120), (4, 1300), (7, 120), (30, 120)])
def test_an_svm_matches_libsvm(kernel, dimension, size):
    X, y = generate_problem(dimension, size)
    probes = generate_problem(dimension, 20)[0] * 0.9
    reference = SVC(C=0.5, kernel="precomputed", tol=1e-8).fit(compute_kernel_matrix(kernel, X, X), y)
    classifier = fit(SVM(kernel, 0.5), X, [str(int(sign)) for sign in y])
    expected = reference.decision_function(compute_kernel_matrix(kernel, probes, X))
    np.testing.assert_allclose(classifier.g(probes)[0], expected, atol=2e-4)


@pytest.mark.parametrize("dimension", [3, 5])
def test_linear_learners_match_scikit_learn_with_monomials_in_its_order(dimension):
    X, y = generate_problem(dimension)
    Phi = preprocessing.PolynomialFeatures(2, include_bias=False).fit_transform(X)
    logistic = linear_model.LogisticRegression(alpha=0.5, solver="newton-cholesky", tol=1e-12).fit(Phi, y)
    np.testing.assert_allclose(Logistic(PolynomialFeatures(2), 2).train(X, y).w, logistic.coef_[0], atol=1e-6)
    ridge = linear_model.Ridge(alpha=0.5).fit(Phi, y)
    np.testing.assert_allclose(LeastSquares(PolynomialFeatures(2), 2).train(X, y).w, ridge.coef_, atol=1e-9)


@pytest.mark.parametrize("features", [GaussianFeatures(2), SplineFeatures(0, 1)], ids=repr)
def test_grid_features_span_every_axis(features):
    X, y = generate_problem(3)
    machine = SVM(Explicit(features), 10).train(X, y)
    assert len(machine.w) == 8
    assert np.mean(np.sign(machine.g) != y) < 0.2


def test_a_mismatch_of_dimensions_raises():
    X, y = generate_problem(3)
    classifier = fit(SVM(Linear(), 1), X, list(map(str, y)))
    with pytest.raises(ValueError, match="3 columns"):
        classifier.g(X[:, :2])
    with pytest.raises(ValueError, match="2 inputs"):
        trace(classifier, default_view(X))
    with pytest.raises(ValueError, match="one entry per column"):
        LeastSquares(Terms((Term((1, 0)),))).train(X, y)
