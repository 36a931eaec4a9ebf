import numpy as np
import pytest
from scipy.spatial import KDTree

from marginlab.geometry.axis import find_borders, find_intervals, trace_graph
from marginlab.geometry.plane import trace, trace_levels
from marginlab.learning.bases import KernelSections, Sigmoids
from marginlab.learning.classifier import build_training_set, fit
from marginlab.learning.kernels import Linear, Polynomial, RadialBasis, Tanh
from marginlab.learning.machine import Discriminant, Machine
from marginlab.learning.shared_sums import SharedSums
from marginlab.learning.svm import SVM
from tests.geometry.test_plane import DISC_OFFSETS, WIDE_VIEW, compute_inside_mask, sample_polylines
from tests.problems import compute_kernel_matrix

PIXEL = 0.004
KERNELS = [Linear(), Polynomial(3), RadialBasis(2), RadialBasis(300), Tanh(0.5, 1), Tanh(60, 2)]


def build_classifier(discriminant, points):
    training_set = build_training_set(points, ["A"] + ["B"] * (len(points) - 1))
    machine = Machine(discriminant, discriminant, training_set.binary_labels[0], np.zeros(len(points)), None, None)
    return training_set.build_classifier([machine])


def wrap_function(function, points=((0.5, 1.5), (1.5, 0.5))):
    """Return a classifier whose g is `function` of the coordinates, through a basis with no fast path."""
    basis = KernelSections(lambda X, _: function(*X.T)[:, None], np.zeros((1, len(points[0]))))
    return build_classifier(Discriminant(basis, np.ones(1), 0.0, 1e-14), points)


def fit_clusters(kernel, class_count, rng):
    targets = np.arange(40) % class_count
    X = rng.uniform(-1.5, 1.5, (class_count, 2))[targets] + rng.normal(0, 0.4, (40, 2))
    return fit(SVM(kernel, 10), X, [str(target) for target in targets])


def assert_partition(classify, regions, lines, rng):
    """Assert that `lines` are within a pixel of a change of label, and that `regions` match the labels elsewhere."""

    def is_near_change(points):
        labels = classify((points[:, None] + PIXEL * DISC_OFFSETS).reshape(-1, 2)).reshape(-1, len(DISC_OFFSETS))
        return (labels != classify(points)[:, None]).any(axis=1)

    on_lines = rng.permutation(sample_polylines(lines))[:500]
    assert is_near_change(on_lines).all()
    probes = np.vstack([rng.uniform(-2, 2, (500, 2)), on_lines + rng.normal(0, 3 * PIXEL, on_lines.shape)])
    probes = probes[(np.abs(probes) < 2 - PIXEL).all(axis=1)]
    probes = probes[~is_near_change(probes)]
    for label, rings in regions.items():
        np.testing.assert_array_equal(compute_inside_mask(rings, probes), classify(probes) == label)


@pytest.mark.parametrize("class_count", [2, 3, 10])
@pytest.mark.parametrize("index", range(len(KERNELS)))
def test_borders_and_regions_are_within_a_pixel_of_the_predictions(index, class_count):
    rng = np.random.default_rng([index, class_count])
    classifier = fit_clusters(KERNELS[index], class_count, rng)
    contours = trace(classifier, WIDE_VIEW, fill=True, machines=())
    lines = contours.borders if class_count > 2 else contours.machines[0].lines["boundary"]
    assert_partition(classifier.predict_indices, dict(enumerate(contours.regions)), lines, rng)


@pytest.mark.parametrize("seed", range(18))
def test_arbitrary_levels_are_within_a_pixel(seed):
    rng = np.random.default_rng(seed)
    kernel, centres, weights = KERNELS[seed % 6], rng.uniform(-1.5, 1.5, (12, 2)), rng.normal(size=12)
    terms = kernel.build_terms(centres, weights) if seed < 12 else (KernelSections(kernel, centres), weights)
    g = Discriminant(*terms, 0.0, 1e-13)
    levels = (rng.uniform(-0.5, 0.5, 3) * g(centres).std()).tolist()
    contours = trace_levels(build_classifier(g, centres), g, WIDE_VIEW, levels, fill=True)
    assert any(contour.lines for contour in contours)
    for level, contour in zip(levels, contours, strict=True):
        assert_partition(lambda X, level=level: g(X) > level, {True: contour.rings}, contour.lines, rng)


def test_only_the_selected_parts_are_traced():
    classifier = fit_clusters(RadialBasis(2), 3, np.random.default_rng(0))
    selected = trace(classifier, WIDE_VIEW, fill=True, machines=[1], borders=False, margins=False)
    assert [list(machine.lines) for machine in selected.machines] == [[], ["boundary"], []]
    assert (selected.borders, selected.regions, selected.machines[1].band) == ([], [[], [], []], [])
    assert np.abs(classifier.g(sample_polylines(selected.machines[1].lines["boundary"]))[1]).max() < 0.02


@pytest.mark.parametrize("angle", [0, 0.02, 0.5])
def test_a_strip_three_pixels_wide_between_two_steps_is_traced_whole(angle):
    normal = np.array([np.cos(angle), np.sin(angle)])
    g = Discriminant(Sigmoids(np.array([normal / 0.312, normal / 0.324]), 2000, 2000), np.array([1.0, -1]), -1.0, 1e-14)
    lines = trace(build_classifier(g, [[1, 1], [-1, -1]]), WIDE_VIEW).machines[0].lines["boundary"]
    assert [np.ptp(line[:, 1]) for line in lines] == pytest.approx([4, 4], abs=0.01)


def test_islands_of_a_kernel_with_no_fast_path_contain_their_points():
    points = np.random.default_rng(0).uniform(-1.9, 1.9, (30, 2))
    g = Discriminant(KernelSections(RadialBasis(2e4), points), np.ones(30), -0.5, 1e-14)
    assert compute_inside_mask(trace(build_classifier(g, points), WIDE_VIEW, fill=True).regions[0], points).all()


@pytest.mark.parametrize(
    ("function", "distance"),
    [
        (lambda x, y: 1 / x - y, lambda x, y: np.abs(x * y - 1) / np.hypot(x, y)),
        (lambda x, y: np.tan(2 * x + y), lambda x, y: np.abs(np.sin(2 * x + y)) / 5**0.5),
        (lambda x, y: np.log(x) - y, lambda x, y: np.abs(x - np.exp(y)) / np.hypot(1, x)),
        (lambda x, y: np.sqrt(x * y) - 1, lambda x, y: np.abs(x * y - 1) / np.hypot(x, y)),
        (lambda x, y: np.sign(x - 0.3) + y, lambda x, y: np.abs(np.abs(y) - 1)),
    ],
    ids=["reciprocal", "tangent", "logarithm", "root", "jump"],
)
def test_poles_jumps_and_undefined_parts_are_not_drawn(function, distance):
    contours = trace(wrap_function(function), WIDE_VIEW, fill=True)
    traced = sample_polylines(contours.machines[0].lines["boundary"], 40)
    assert distance(*traced.T).max() < PIXEL
    probes = np.random.default_rng(0).uniform(-2, 2, (40_000, 2))
    with np.errstate(all="ignore"):
        g, on_line = function(*probes.T), distance(*probes.T) < PIXEL / 2
        nearby_g = function(*(probes[:500, None] + PIXEL * DISC_OFFSETS).T)
    assert KDTree(traced).query(probes[on_line & (np.abs(g) < 0.1)])[0].max() < 4 * PIXEL
    for rings, nearby in zip(contours.regions, (nearby_g > 0, nearby_g < 0), strict=True):
        assert np.isfinite(np.concatenate(rings)).all()
        assert (compute_inside_mask(rings, probes[:500]) == nearby).any(axis=0).all()


@pytest.mark.parametrize(
    ("function", "zeros", "breaks"),
    [
        (lambda x: 1 / x - 1, [1], [0]),
        (lambda x: 1 / (x - 0.3011) ** 2 - 1, [-0.6989, 1.3011], [0.3011]),
        (np.tan, [0], [-np.pi / 2, np.pi / 2]),
        (lambda x: np.sign(x - 0.3011) + 0.1 * x, [], [0.3011]),
        (lambda x: np.sqrt(x * x - 1) - 1, [-(2**0.5), 2**0.5], [1]),
        (lambda x: np.abs(np.tanh(500 * x - 1)) + x * x + 1, [], []),
    ],
    ids=["reciprocal", "even pole", "tangent", "jump", "gap", "continuous"],
)
def test_a_graph_breaks_at_each_discontinuity(function, zeros, breaks):
    classifier, view = wrap_function(function, [[1.5], [1.7]]), WIDE_VIEW[:1]
    graph = trace_graph(classifier, classifier.machines[0], view)
    assert np.isfinite(graph.curve).all()
    assert [branch[0, 0] for branch in graph.branches[1:]] == pytest.approx(breaks, abs=1.01 * PIXEL)
    assert graph.crossings["boundary"].tolist() == pytest.approx(zeros, abs=1e-7)
    assert find_borders(classifier, view).tolist() == pytest.approx(zeros, abs=1e-7)
    for interval in find_intervals(classifier, view):
        g = function(np.linspace(interval.start + 1e-4, interval.end - 1e-4, 50))
        assert ((g > 0) if interval.label == "A" else (g < 0)).all()


@pytest.mark.parametrize("kernel", [RadialBasis(1), RadialBasis(900), Tanh(1, 2), Tanh(90, 2), Tanh(1e5, 1)], ids=repr)
def test_shared_sums_at_sparse_nodes_equal_the_kernel_sums(kernel):
    rng = np.random.default_rng(0)
    centres, (xs, ys), (columns, rows) = (
        rng.normal(size=(40, 2)),
        np.sort(rng.normal(size=(2, 900))),
        rng.integers(900, size=(2, 5000)),
    )
    terms = [(centres[rng.integers(40, size=25)], rng.normal(size=25)) for _ in range(3)]
    discriminants = [Discriminant(*kernel.build_terms(*pair), 0.5, 0.0) for pair in terms]
    expected = [compute_kernel_matrix(kernel, np.column_stack([xs[columns], ys[rows]]), Z) @ w + 0.5 for Z, w in terms]
    np.testing.assert_allclose(SharedSums(discriminants).evaluate_nodes(xs, ys, columns, rows), expected, atol=1e-9)
