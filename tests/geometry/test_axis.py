import numpy as np
import pytest

from marginlab.geometry.axis import find_intervals, trace_graph
from marginlab.learning.classifier import fit
from marginlab.learning.kernels import Linear, RadialBasis
from marginlab.learning.svm import SVM

VIEW = np.array([[-3.0, 7]])


def test_the_example_of_the_syllabus():
    classifier = fit(SVM(Linear()), [[-1], [0], [2], [5]], ["A", "A", "B", "B"])
    graph = trace_graph(classifier, classifier.machines[0], VIEW)
    assert {name: xs.round(6).tolist() for name, xs in graph.crossings.items()} == {
        "boundary": [1],
        "plus": [0],
        "minus": [2],
    }
    np.testing.assert_allclose(graph.curve, [[-3, 4], [7, -6]])


def test_a_peak_narrower_than_a_pixel_has_an_interval():
    classifier = fit(SVM(RadialBasis(1e7)), [[0.0031], [2], [5]], ["A", "B", "B"])
    intervals = find_intervals(classifier, VIEW)
    assert [interval.label for interval in intervals] == ["B", "A", "B"]
    assert intervals[1].end - intervals[1].start == pytest.approx(2 * np.sqrt(np.log(4) / 1e7), rel=1e-3)
