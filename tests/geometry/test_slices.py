"""A classifier on a slice, against direct evaluation of g in the full space."""

from dataclasses import dataclass

import numpy as np
import pytest
from sklearn.datasets import load_wine

from marginlab.core.expression import DISTANCE, exp
from marginlab.geometry.plane import trace
from marginlab.geometry.slices import Slice, slice_classifier
from marginlab.geometry.view import default_view
from marginlab.learning.classifier import fit
from marginlab.learning.features import GaussianFeatures, PolynomialFeatures, SplineFeatures, Term, Terms
from marginlab.learning.formulas import FormulaFeatures, FormulaKernel
from marginlab.learning.kernels import Kernel, Linear, Polynomial, RadialBasis, Tanh
from marginlab.learning.linear import LeastSquares, Logistic
from marginlab.learning.shared_sums import SharedSums
from marginlab.learning.svm import SVM
from tests.geometry.test_plane import assert_within_a_pixel

WINE, CULTIVARS = load_wine(return_X_y=True)


@dataclass(frozen=True)
class Exponential(Kernel):
    expression = exp(-DISTANCE)


MODELS = [
    (SVM(Linear(), 1), 13),
    (SVM(Polynomial(2), 1), 5),
    (SVM(Polynomial(4, 0.1), 1), 13),
    (SVM(Polynomial(3, 0.1, -1), 1), 13),
    (SVM(RadialBasis(0.1), 1), 13),
    (SVM(Tanh(0.05, 1), 1), 13),
    (SVM(Exponential(), 1), 4),
    (SVM(FormulaKernel("exp(-norm(x - y)) + x1*y1"), 1), 4),
    (Logistic(FormulaFeatures(("sin(x1)", "x2*x4 - x3")), 1), 4),
    (Logistic(PolynomialFeatures(3), 1), 4),
    (Logistic(GaussianFeatures(3), 10), 4),
    (LeastSquares(SplineFeatures(1, 2), 1), 4),
    (LeastSquares(Terms((Term((1, 0, 2), 2), Term((0, 0, 0)), Term((0, 1, 0))))), 3),
]


def build_slice(X, is_oblique):
    if is_oblique:
        return Slice(X.mean(axis=0), np.random.default_rng(0).normal(size=(2, X.shape[1])) * X.std(axis=0))
    axes = np.eye(X.shape[1])[[2, 0]]
    return Slice(np.median(X, axis=0) * (1 - axes.sum(axis=0)), axes)


def list_nodes(view):
    us, vs = np.linspace(*view[0], 9), np.linspace(*view[1], 7)
    return us, vs, np.stack(np.meshgrid(us, vs), axis=-1).reshape(-1, 2)


@pytest.mark.parametrize(("model", "dimension"), MODELS, ids=repr)
def test_g_on_a_slice_is_that_of_the_full_model(model, dimension):
    X = WINE[:, :dimension]
    classifier = fit(model, X, list(map(str, CULTIVARS)), scale="standard")
    for plane in (build_slice(X, False), build_slice(X, True)):
        sliced = slice_classifier(classifier, plane)
        us, vs, nodes = list_nodes(default_view(sliced.points))
        expected = classifier.g(plane.origin + nodes @ plane.axes)
        np.testing.assert_allclose(sliced.g(nodes), expected, atol=1e-9)
        lines = sliced.scaling.transform_axis(0, us), sliced.scaling.transform_axis(1, vs)
        grids = [machine.discriminant.evaluate_grid(*lines).ravel() for machine in sliced.machines]
        np.testing.assert_allclose(grids, expected, atol=1e-9)
        sums = SharedSums([machine.discriminant for machine in sliced.machines])
        # All the nodes are read from a grid, and a few are evaluated one by one.
        for indices in (np.arange(len(nodes)), np.array([3, 40])):
            values = sums.evaluate_nodes(*lines, indices % len(us), indices // len(us))
            np.testing.assert_allclose(values, expected[:, indices], atol=1e-9)


@pytest.mark.parametrize("is_oblique", [False, True])
@pytest.mark.parametrize("kernel", [Linear(), Polynomial(3, 0.1), RadialBasis(0.2)], ids=repr)
def test_lines_on_a_slice_lie_within_a_pixel(kernel, is_oblique):
    classifier = fit(SVM(kernel, 1), WINE, list(map(str, CULTIVARS == 1)), scale="standard")
    sliced = slice_classifier(classifier, build_slice(WINE, is_oblique))
    assert_within_a_pixel(sliced, default_view(sliced.points))


@pytest.mark.parametrize("is_oblique", [False, True])
@pytest.mark.parametrize("kernel", [RadialBasis(3), Tanh(0.3, 1), FormulaKernel("exp(-norm(x - y))")], ids=repr)
def test_the_regions_of_ten_classes_on_a_slice_are_those_of_the_full_model(kernel, is_oblique):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(10, 3)).repeat(6, axis=0) + rng.normal(0, 0.3, (60, 3))
    classifier, plane = fit(SVM(kernel, 5), X, [str(index // 6) for index in range(60)]), build_slice(X, is_oblique)
    sliced = slice_classifier(classifier, plane)
    view = default_view(sliced.points)
    positions = rng.uniform(*view.T, (300, 2))
    # Positions within a pixel of a border are left out.
    offsets = np.ptp(view, axis=1) / 1000 * np.array([[[1, 1]], [[1, -1]], [[-1, 1]], [[-1, -1]]])
    near = classifier.predict_indices(plane.origin + (positions + offsets) @ plane.axes).reshape(4, -1)
    is_clear = np.ptp(near, axis=0) == 0
    for index, rings in enumerate(trace(sliced, view, fill=True, machines=()).regions):
        x, y = positions[is_clear].T[:, :, None]
        crossing_count = np.zeros(len(x))
        for ring in rings:
            (x0, y0), (x1, y1) = ring[:-1].T, ring[1:].T
            is_left = ((x - x0) * (y1 - y0) - (y - y0) * (x1 - x0)) * (y1 - y0) < 0
            crossing_count += (((y0 > y) != (y1 > y)) & is_left).sum(axis=1)
        np.testing.assert_array_equal(crossing_count % 2 == 1, near[0, is_clear] == index)


@pytest.mark.parametrize("is_oblique", [False, True])
def test_the_nearest_point_decides_where_narrow_gaussians_underflow(is_oblique):
    X, labels = WINE[:40], ["A", "B"] * 20
    classifier, plane = fit(SVM(RadialBasis(1000), 1), X, labels, scale="standard"), build_slice(X, is_oblique)
    sliced = slice_classifier(classifier, plane)
    nodes = list_nodes(default_view(sliced.points))[2]
    distances = np.square(((plane.origin + nodes @ plane.axes)[:, None] - X) / X.std(axis=0)).sum(axis=2)
    assert sliced.predict(nodes) == [labels[index] for index in distances.argmin(axis=1)]


def test_a_polynomial_far_from_the_origin_does_not_cancel():
    X = WINE[:, :3] + 2000
    classifier, plane = fit(SVM(Polynomial(3), 1), X, list(map(str, CULTIVARS == 1))), build_slice(X, False)
    nodes = X[:, [2, 0]]
    expected = classifier.g(plane.origin + nodes @ plane.axes)
    np.testing.assert_allclose(slice_classifier(classifier, plane).g(nodes), expected, atol=1e-4)
