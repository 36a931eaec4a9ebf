"""A classifier's repr and its Plotly figure."""

import numpy as np
import pytest

import marginlab
from marginlab.data.generators import generate
from marginlab.learning.classifier import fit
from marginlab.learning.features import PolynomialFeatures
from marginlab.learning.kernels import Linear, RadialBasis
from marginlab.learning.linear import Logistic
from marginlab.learning.svm import SVM

LINE = [[-1], [0], [2], [5]], list("aabb")


def get_positions(figure, name):
    (trace,) = figure.select_traces({"name": name})
    positions = np.column_stack([trace.x, trace.y])
    return positions[np.isfinite(positions).all(axis=1)]


def test_the_repr_is_one_short_line():
    classifier = fit(SVM(Linear()), *LINE)
    assert repr(classifier) == "<Classifier: 2 classes, 4 points in 1-D, 2 support vectors, training error 0%>"
    assert repr(classifier.machines[0]) == "<Machine: 4 points, w0 = 1, margin = 1, 2 support vectors>"
    logistic = fit(Logistic(PolynomialFeatures(1), sigma2=100), [[0], [1], [5], [6], [7], [0.5]], list("aabbbb"))
    assert repr(logistic) == "<Classifier: 2 classes, 6 points in 1-D, training error 16.7%>"


def test_the_lines_of_a_plane_lie_on_their_levels_in_unscaled_coordinates():
    points, labels = generate("moons", 60, 0.15, 1)
    classifier = fit(SVM(RadialBasis(2), C=10), 100 * points, labels, scale="symmetric")
    figure = marginlab.plot(classifier)
    for name, level in (("boundary", 0), ("margins", 1)):
        assert len(positions := get_positions(figure, name)) > 10
        assert np.abs(classifier.g(positions)) == pytest.approx(level, abs=0.02)
    support = classifier.points[classifier.machines[0].multipliers.support]
    assert get_positions(figure, "support vectors").tolist() == support.tolist()
    assert get_positions(figure, "A").tolist() == classifier.points[np.array(labels) == "A"].tolist()
    (points_trace,) = figure.select_traces({"name": "B"})
    assert figure.layout.shapes[1].fillcolor == points_trace.marker.color != figure.layout.shapes[0].fillcolor


def test_a_line_has_the_graph_of_g_and_an_interval_per_class():
    figure = marginlab.plot(fit(SVM(Linear()), *LINE), axes=["time", "unused"], view=[-3, 7])
    assert get_positions(figure, "boundary")[:, 0] == pytest.approx([1, 1])
    assert get_positions(figure, "margins")[:, 0] == pytest.approx([0, 0, 2, 2], abs=1e-6)
    assert get_positions(figure, "g") == pytest.approx(np.array([[-3, 4], [7, -6]]))
    assert [end for shape in figure.layout.shapes for end in (shape.x0, shape.x1)] == pytest.approx([-3, 1, 1, 7])
    assert (figure.layout.xaxis.title.text, figure.layout.yaxis.title.text) == ("time", "g(x)")


@pytest.mark.parametrize("dimension", [1, 2])
def test_several_classes_have_borders_and_margins_per_class(dimension):
    points = np.array([[0, 0], [1, 0], [3, 2], [4, 2], [6, 0], [7, 0]])[:, :dimension]
    classifier = fit(SVM(RadialBasis(0.2), C=10), points, list("aabbcc"))
    figure = marginlab.plot(classifier)
    scores = np.sort(classifier.g(get_positions(figure, "boundary")[:, :dimension]), axis=0)
    assert scores.size
    assert scores[-1] == pytest.approx(scores[-2], abs=0.02)
    assert len({shape.fillcolor for shape in figure.layout.shapes}) == 3
    assert [trace.name for trace in figure.data if trace.visible == "legendonly"] == [f"margins of {c}" for c in "abc"]


def test_another_learner_has_no_margins_and_names_stay_text():
    classifier = fit(Logistic(PolynomialFeatures(1), sigma2=1), [[0, 0], [1, 1]], ["<b>", "$x$"])
    figure = marginlab.plot(classifier, axes=["<a href='x'>", "%{y}"])
    assert [trace.name for trace in figure.data] == ["boundary", "&#36;x&#36;", "&#60;b&#62;"]
    assert (figure.layout.xaxis.title.text, figure.layout.yaxis.title.text) == ("&#60;a href='x'&#62;", "&#37;{y}")


def test_a_view_may_exclude_the_boundary():
    figure = marginlab.plot(fit(SVM(Linear()), [[0, 0], [1, 1]], ["a", "b"]), view=[[5, 6], [5, 6]])
    assert not len(get_positions(figure, "boundary"))


@pytest.mark.parametrize("anchor_row", [None, 7])
def test_many_features_are_plotted_on_a_slice(anchor_row):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(60, 4)) * [1, 10, 1, 5]
    labels = np.where(points @ [1, 0.1, 0.5, 0.2] + rng.normal(size=60) > 0, "a", "b")
    classifier = fit(SVM(RadialBasis(0.2), 1), points, labels.tolist(), scale="standard")
    at = None if anchor_row is None else points[anchor_row]
    figure = marginlab.plot(classifier, axes=list("pqrs"), pair=("s", 1), at=at)
    assert (figure.layout.xaxis.title.text, figure.layout.yaxis.title.text) == ("s", "q")
    boundary = get_positions(figure, "boundary")
    on_slice = np.tile(np.median(points, axis=0) if at is None else at, (len(boundary), 1))
    on_slice[:, [3, 1]] = boundary
    assert np.abs(classifier.g(on_slice)).max() < 0.01
    is_wrong = np.array(classifier.predict(points)) != labels
    assert is_wrong.any()
    np.testing.assert_allclose(get_positions(figure, "misclassified"), points[is_wrong][:, [3, 1]])


def test_invalid_arguments_are_named():
    with pytest.raises(ValueError, match="pair must be two different column names or indices below 3"):
        marginlab.plot(fit(SVM(Linear()), np.eye(3), list("aab")), pair=(0, 3))
    with pytest.raises(ValueError, match="view must be 1 finite"):
        marginlab.plot(fit(SVM(Linear()), *LINE), view=[2, 1])
    with pytest.raises(TypeError, match="not SVM"):
        marginlab.plot(SVM(Linear()))
