"""Regression, density and class weights through `fit`, `marginlab.show` and `marginlab.plot`."""

import numpy as np
import pytest

import marginlab
from marginlab.data.generators import generate_fields
from marginlab.learning.classifier import fit
from marginlab.learning.failures import NeedPoints
from marginlab.learning.features import PolynomialFeatures
from marginlab.learning.kernels import Linear, RadialBasis
from marginlab.learning.linear import LeastSquares
from marginlab.learning.one_class import OneClass
from marginlab.learning.parzen import Parzen
from marginlab.learning.svm import SVM
from marginlab.learning.svr import SVR
from tests.notebook.test_figure import get_positions

X, TARGETS = [[0], [1], [2]], [0.0, 2.0, 4.0]


def test_an_svr_is_the_flattest_line_whose_tube_holds_the_points():
    board = marginlab.show(X, TARGETS, model=SVR(Linear(), C=100, epsilon=0.5))
    assert (board.task, board.y.tolist(), repr(board)) == ("regression", TARGETS, "<Board: 3 points, regression>")
    assert board.classifier.predict([[4]]) == pytest.approx([6.5])
    assert repr(board.classifier) == "<Classifier: regression, 3 points in 1-D, 2 support vectors, RMSE 0.408>"
    figure = marginlab.plot(board.classifier)
    x, edges = get_positions(figure, "tube").T
    assert np.abs(edges - (1.5 * x + 0.5)) == pytest.approx(0.5)
    assert get_positions(figure, "support vectors").tolist() == [[0, 0], [2, 4]]


def test_the_task_follows_from_the_model_and_y():
    line = LeastSquares(PolynomialFeatures(1))
    assert marginlab.show(X, TARGETS, model=line).task == "classification"
    assert marginlab.show(X, TARGETS, model=line, task="regression").classifier.rmse == pytest.approx(0, abs=1e-12)
    assert marginlab.show(X, model=Parzen()).task == "density"
    assert isinstance(marginlab.show(X).model, OneClass)
    assert marginlab.show(X, [1, 1, -1], model=SVM(Linear(), 1, {-1: 2})).model.class_weights == {"-1": 2}


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (lambda: marginlab.show(X, model=SVR(Linear())), "y is required"),
        (lambda: marginlab.show(X, ["a", "b", "c"], task="regression"), "y must be rows of real numbers"),
        (lambda: marginlab.show(X, [0, np.nan, 1], task="regression"), "y has nan at row 1"),
        (lambda: marginlab.show(X, TARGETS, model=Parzen(), task="regression"), "task must be"),
        (lambda: fit(SVR(Linear()), X, list("aab")), "needs targets"),
        (lambda: fit(SVM(Linear()), X, targets=TARGETS), "supports classification, not regression"),
        (lambda: fit(SVR(Linear()), X, targets=[1]), "one per point"),
        (lambda: fit(SVM(Linear(), 1, {"c": 2}), X, list("aab")), "class_weights has 'c'"),
        (lambda: SVM(Linear(), 1, {"a": -1}), "positive"),
    ],
)
def test_unsuitable_input_names_its_parameter(call, expected):
    with pytest.raises(ValueError, match=expected):
        call()


def test_a_density_needs_points():
    with pytest.raises(NeedPoints):
        fit(Parzen(), [])


@pytest.mark.parametrize("columns", [[0], [0, 1], [0, 1, 0]])
def test_a_one_class_svm_predicts_its_outliers_and_draws_its_boundary(columns):
    points = generate_fields("cloud", 60)["points"][:, columns]
    classifier = fit(OneClass(RadialBasis(), nu=0.2), points)
    assert np.flatnonzero(np.logical_not(classifier.predict(points))).tolist() == classifier.outliers.tolist() != []
    assert len(get_positions(marginlab.plot(classifier), "boundary"))


@pytest.mark.parametrize("learner", [SVR(RadialBasis()), Parzen()])
def test_the_contours_of_a_figure_lie_on_their_levels(learner):
    fields = generate_fields("surface", 60)
    classifier = fit(learner, fields["points"], targets=fields["targets"] if isinstance(learner, SVR) else None)
    figure = marginlab.plot(classifier)
    names = [trace.name for trace in figure.data if trace.name.startswith("g = ")]
    assert len(names) >= 3
    for name in names:
        g = classifier.g(get_positions(figure, name))
        assert g == pytest.approx(float(name[4:]), abs=0.01 * np.ptp(classifier.machines[0].g))
