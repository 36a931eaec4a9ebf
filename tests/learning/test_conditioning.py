"""Unscaled real data, against optimality conditions checked with mpmath."""

import mpmath
import numpy as np
import pytest
from sklearn import datasets

from marginlab.geometry.view import default_view
from marginlab.learning.classifier import fit
from marginlab.learning.failures import IllConditioned
from marginlab.learning.features import GaussianFeatures, PolynomialFeatures, SplineFeatures
from marginlab.learning.high_precision import DecimalSum
from marginlab.learning.kernels import Polynomial
from marginlab.learning.linear import LeastSquares, Logistic
from marginlab.learning.svm import SVM
from tests.geometry.test_plane import assert_within_a_pixel
from tests.problems import convert_to_labels

to_mpf = np.frompyfunc(mpmath.mpf, 1, 1)


@pytest.fixture(autouse=True)
def use_high_precision():
    with mpmath.workdps(150):
        yield


def load_pair(name, first_column, second_column, step=1):
    """Return two columns of one of scikit-learn's data sets, with its second class as +1."""
    X, target = getattr(datasets, f"load_{name}")(return_X_y=True)
    return X[::step, [first_column, second_column]], np.where(target[::step] == 1, 1.0, -1.0)


def expand_monomials(X, degree):
    x1, x2 = to_mpf(X).T
    return np.column_stack([x1 ** (total - k) * x2**k for total in range(degree + 1) for k in range(total + 1)])


def solve_precisely(matrix, right_hand_side):
    return np.array(mpmath.lu_solve(matrix.tolist(), right_hand_side.tolist()).tolist(), dtype=object)[:, 0]


def fit_weighted_ridge(Phi, weights, targets, sigma2):
    """The first column of Phi is the bias, which has no prior."""
    ridge = np.diag([0, *[1 / mpmath.mpf(sigma2) if sigma2 else 0] * (Phi.shape[1] - 1)])
    return solve_precisely((Phi.T * weights) @ Phi + ridge, (Phi.T * weights) @ targets)


def add_midpoints(X):
    return np.vstack([X, (X[1:] + X[:-1]) / 2])


@pytest.mark.parametrize(
    ("X", "y", "degree", "expected"),
    [
        ([[321.25, 321.5], [642.125, 214.75]], [1, -1], 3, None),
        ([[17, 26.85], [30.8, 3.95], [35.8, 7.1]], [1, -1, -1], 5, [34.90531, -34.90531, -91.730894]),
        (*load_pair("wine", 0, 12, step=4), 5, None),
        (*load_pair("iris", 0, 1, step=3), 7, None),
    ],
    ids=["two points", "three points", "wine", "iris"],
)
def test_a_precise_newton_step_does_not_move_the_logistic_fit(X, y, degree, expected):
    X, y = np.array(X, dtype=float), np.array(y, dtype=float)
    machine = Logistic(PolynomialFeatures(degree), 100).train(X, y)
    error_probability = 1 / (1 + np.frompyfunc(mpmath.exp, 1, 1)(to_mpf(y * machine.g)))
    w = fit_weighted_ridge(
        expand_monomials(X, degree),
        error_probability * (1 - error_probability),
        machine.g + y / (1 - error_probability),
        100,
    )
    probes = add_midpoints(X)
    np.testing.assert_allclose(
        machine.discriminant(probes), (expand_monomials(probes, degree) @ w).astype(float), 1e-4, 1e-4
    )
    np.testing.assert_allclose([machine.w0, *machine.w], w.astype(float), rtol=1e-3, atol=1e-4 * machine.norm)
    assert expected is None or machine.g == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(
    ("pair", "sigma2", "is_decimal"),
    [
        (("wine", 0, 12, 2), None, False),
        (("breast_cancer", 0, 3, 6), None, True),
        (("breast_cancer", 0, 3, 6), 100, True),
    ],
)
def test_least_squares_of_degree_nine_matches_high_precision(pair, sigma2, is_decimal):
    X, y = load_pair(*pair)
    machine = LeastSquares(PolynomialFeatures(9), sigma2).train(X, y)
    assert isinstance(machine.discriminant.basis, DecimalSum) == is_decimal
    w, probes = fit_weighted_ridge(expand_monomials(X, 9), 1, y, sigma2), add_midpoints(X)
    np.testing.assert_allclose(
        machine.discriminant(probes), (expand_monomials(probes, 9) @ w).astype(float), 1e-4, 1e-4
    )
    np.testing.assert_allclose([machine.w0, *machine.w], w.astype(float), rtol=1e-3)


def test_least_squares_on_nearly_flat_gaussians_matches_high_precision():
    X, y = load_pair("wine", 0, 12)
    machine = LeastSquares(GaussianFeatures()).train(X, y)
    basis = machine.feature_form.basis
    distances = np.square(to_mpf(X)[:, None] - to_mpf(basis.centres)).sum(axis=2)
    Phi = np.column_stack([np.ones(len(X)), np.frompyfunc(mpmath.exp, 1, 1)(-basis.lam * distances)])
    np.testing.assert_allclose(machine.g, (Phi @ fit_weighted_ridge(Phi, 1, y, None)).astype(float), atol=1e-9)


@pytest.mark.parametrize(
    ("pair", "features"), [(("wine", 0, 12), GaussianFeatures()), (("breast_cancer", 22, 27), SplineFeatures(4))]
)
def test_a_decimal_fit_is_optimal_and_has_the_same_values_on_a_grid(pair, features):
    X, y = load_pair(*pair)
    classifier = fit(LeastSquares(features), X, convert_to_labels(y))
    (machine,), view = classifier.machines, default_view(X)
    assert isinstance(machine.discriminant.basis, DecimalSum)
    xs, ys = np.linspace(*view.T, 12).T
    on_points = machine.discriminant(np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2))
    np.testing.assert_allclose(machine.discriminant.evaluate_grid(xs, ys).ravel(), on_points, rtol=1e-12, atol=1e-12)
    # The residuals are orthogonal to the floating-point features, which scipy computes.
    assert np.abs((y - machine.g) @ machine.feature_form.basis(X)).max() < 1e-9


@pytest.mark.parametrize(
    ("pair", "degree"), [(("wine", 0, 12), 5), (("breast_cancer", 3, 23), 4), (("wine", 12, 6), 4)]
)
def test_an_unscaled_polynomial_svm_matches_the_exact_optimum(pair, degree):
    """Solve for the free multipliers exactly, and check every optimality condition."""
    X, y = load_pair(*pair)
    machine = SVM(Polynomial(degree), 100).train(X, y)
    alpha = machine.multipliers.alpha
    free, support = np.flatnonzero((alpha > 0) & (alpha < 100)), np.flatnonzero(alpha)
    K, beta = (to_mpf(X) @ to_mpf(X[support]).T + 1) ** degree, to_mpf(y * alpha * (alpha == 100))
    system = np.pad(K[free][:, np.isin(support, free)], (0, 1), constant_values=1)
    system[-1, -1] = 0
    solution = solve_precisely(system, np.append(y[free] - K[free] @ beta[support], -beta.sum()))
    beta[free], w0 = solution[:-1], solution[-1]
    g = (K @ beta[support] + w0).astype(float)
    assert ((y * beta >= 0) & (y * beta <= 100)).all()
    assert (y * g)[alpha < 100].min() >= 1 - 1e-9 <= 2 - (y * g)[alpha > 0].max()
    np.testing.assert_allclose(machine.g, g, rtol=1e-6, atol=1e-6)
    assert machine.w0 == pytest.approx(float(w0), rel=1e-4)
    assert not machine.multipliers.rebuilds_g


def test_a_rotated_fit_is_drawn_within_a_pixel():
    X, y = load_pair("wine", 0, 12, step=2)
    classifier = fit(SVM(Polynomial(5), 1), X, convert_to_labels(y))
    assert classifier.machines[0].discriminant.basis.origin is not None
    assert_within_a_pixel(classifier, default_view(X))


@pytest.mark.parametrize("scale", ["none", "symmetric"])
@pytest.mark.parametrize("pair", [("iris", 0, 2), ("iris", 1, 3), ("wine", 0, 12), ("breast_cancer", 3, 4)], ids=str)
def test_typical_settings_give_a_classifier(pair, scale):
    learners = [
        *(Logistic(PolynomialFeatures(degree), 100) for degree in (1, 3, 5)),
        Logistic(PolynomialFeatures(3)),
        Logistic(SplineFeatures()),
        LeastSquares(PolynomialFeatures(9)),
        LeastSquares(SplineFeatures(3)),
        SVM(Polynomial(3), 100),
    ]
    X, target = getattr(datasets, f"load_{pair[0]}")(return_X_y=True)
    failures = []
    for learner in learners:
        try:
            assert fit(learner, X[:, pair[1:]], list(map(str, target)), scale=scale).training_error < 0.35
        except IllConditioned:
            failures.append(learner)
    assert not failures
