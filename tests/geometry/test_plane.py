import contourpy
import numpy as np
import pytest
from scipy.spatial import KDTree

from marginlab.geometry.plane import find_slack_segments, trace
from marginlab.geometry.view import convert_to_pixels
from marginlab.learning.classifier import fit
from marginlab.learning.features import GaussianFeatures, PolynomialFeatures, SplineFeatures
from marginlab.learning.kernels import Explicit, Linear, Polynomial, RadialBasis, Tanh
from marginlab.learning.linear import Manual
from marginlab.learning.svm import SVM
from tests.problems import XOR, XOR_Y, choose_random_kernel, convert_to_labels, generate_random_points

BOARD_VIEW = np.array([[-1.0, 2], [-1, 2]])
WIDE_VIEW = np.array([[-2.0, 2], [-2, 2]])
LEVELS = {"boundary": 0, "plus": 1, "minus": -1}
DISC_OFFSETS = np.array(
    [r * np.array([np.cos(a), np.sin(a)]) for r in (0.02, 0.1, 0.3, 0.6, 1) for a in np.arange(12) * np.pi / 6]
)


def sample_polylines(lines, samples_per_segment=3):
    """Return `samples_per_segment` evenly spaced points on each segment of `lines`, including its ends."""
    parts = [line[:-1] + t * np.diff(line, axis=0) for line in lines for t in np.linspace(0, 1, samples_per_segment)]
    return np.concatenate(parts or [np.empty((0, 2))])


def compute_inside_mask(rings, points):
    """Return which `points` are inside `rings` by the even-odd rule."""
    inside = np.zeros(len(points), dtype=bool)
    for ring in rings:
        (x0, y0), (x1, y1), (x, y) = ring[:-1].T[:, :, None], ring[1:].T[:, :, None], points.T
        crosses = ((y0 > y) != (y1 > y)) & (((x - x0) * (y1 - y0) < (x1 - x0) * (y - y0)) == (y1 > y0))
        inside ^= crosses.sum(axis=0) % 2 == 1
    return inside


def assert_within_a_pixel(classifier, view, reference_size=330):
    """Assert that each traced point is near its level, and that each contour of a reference grid is traced."""
    pixel = np.diff(view)[:, 0] / 1000
    xs, ys = np.linspace(*view.T, reference_size).T
    reference = classifier.g(np.stack(np.meshgrid(xs, ys), axis=-1))[0].reshape(len(ys), len(xs))
    for name, lines in trace(classifier, view).machines[0].lines.items():
        traced_points = sample_polylines(lines)
        nearby_g = classifier.g(traced_points[:, None] + np.vstack([DISC_OFFSETS, [0, 0]]) * pixel)[0].reshape(
            len(traced_points), len(DISC_OFFSETS) + 1
        )
        assert ((nearby_g.min(axis=1) <= LEVELS[name] + 1e-9) & (nearby_g.max(axis=1) >= LEVELS[name] - 1e-9)).all(), (
            name
        )
        level = LEVELS[name] * (1 - 2 * classifier.machines[0].discriminant.noise)
        expected = sample_polylines(contourpy.contour_generator(xs, ys, reference).lines(level), 2)
        # A closed contour under two pixels across is below the guaranteed resolution.
        surrounding_g = (
            classifier.g(expected[:, None] + 2 * DISC_OFFSETS[-12:] * pixel)[0].reshape(len(expected), 12) - level
        )
        expected = expected[surrounding_g.min(axis=1) * surrounding_g.max(axis=1) < 0]
        if len(expected) and not (name == "boundary" and classifier.machines[0].w0 == 0):
            distances, _ = KDTree(convert_to_pixels(view, sample_polylines(lines, 40))).query(
                convert_to_pixels(view, expected)
            )
            is_straight = len(sample_polylines(lines)) <= 9 * len(lines)
            assert distances.max() < (20 if is_straight else 1 + 1000 / reference_size), name


@pytest.mark.parametrize("seed", range(40))
def test_lines_lie_within_a_pixel(seed):
    X, y = generate_random_points(seed, sizes=(4, 9, 20, 50))
    classifier = fit(SVM(choose_random_kernel(seed), [1, 30, 1000][seed % 3]), X, convert_to_labels(y))
    if classifier.notes != ["no_boundary"]:
        assert_within_a_pixel(classifier, WIDE_VIEW)


@pytest.mark.parametrize(
    "kernel",
    [Polynomial(9), Tanh(200, 2), Explicit(SplineFeatures(3, 1)), Explicit(GaussianFeatures(4, 400))],
    ids=repr,
)
def test_steep_and_nonsmooth_lines_lie_within_a_pixel_under_scaling(kernel):
    X, y = generate_random_points(8, sizes=[25])
    assert_within_a_pixel(
        fit(SVM(kernel, 100), X * [1, 500], convert_to_labels(y), scale="symmetric"), WIDE_VIEW * [[1], [500]]
    )


def test_a_thin_oblique_strip_gives_two_unbroken_lines():
    # g = ε² - (x1 - 0.7·x2 - 0.1)², positive on a strip three pixels wide.
    strip = Manual(PolynomialFeatures(2), (0.2, -0.14, -1, 1.4, -0.49), 0.006**2 - 0.01)
    lines = trace(fit(strip, XOR, convert_to_labels(XOR_Y)), BOARD_VIEW).machines[0].lines["boundary"]
    assert len(lines) == 2
    np.testing.assert_allclose(np.abs(sample_polylines(lines) @ [1, -0.7] - 0.1), 0.006, atol=0.002)


@pytest.mark.parametrize("power", range(-15, 16))
@pytest.mark.parametrize("C", [2.0**-15, 100, 2.0**15])
def test_radial_basis_on_xor_gives_two_perpendicular_lines(power, C):
    classifier = fit(SVM(RadialBasis(2.0**power), C), XOR, convert_to_labels(XOR_Y))
    lines = trace(classifier, BOARD_VIEW).machines[0].lines["boundary"]
    assert np.abs(sample_polylines(lines) - 0.5).min(axis=1).max() < 0.003
    assert sum(np.hypot(*np.diff(line, axis=0).T).sum() for line in lines) == pytest.approx(6, abs=0.03)
    assert classifier.predict([[-1, 2], [2, -1], [-1, -1], [2, 2]]) == ["A", "A", "B", "B"]


@pytest.mark.parametrize("kernel", [RadialBasis(4000), Polynomial(2)], ids=repr)
def test_a_region_smaller_than_a_grid_cell_is_found(kernel):
    X = np.array([[0.31, 0.27], [0.41, 0.27], [0.26, 0.35], [0.26, 0.19]])
    classifier = fit(SVM(kernel), X, ["A", "B", "B", "B"])
    traced = trace(classifier, np.array([[-7.0, 8], [-7, 8]]), fill=True)
    assert compute_inside_mask(traced.regions[0], X).tolist() == [True, False, False, False]


def test_a_plateau_at_a_margin_level_gives_no_spurious_contours():
    classifier = fit(SVM(Tanh(500, 0), 100), np.array([[1, 0.2], [-1, -0.2]]), ["A", "B"])
    assert [len(lines) for lines in trace(classifier, WIDE_VIEW).machines[0].lines.values()] == [1, 1, 1]


@pytest.mark.parametrize("kernel", [Linear(), Polynomial(2), RadialBasis(2)], ids=repr)
@pytest.mark.parametrize("class_count", [2, 3, 10])
def test_regions_and_bands_agree_with_predictions_and_g(kernel, class_count):
    rng = np.random.default_rng(class_count)
    targets = np.arange(60) % class_count
    X = rng.uniform(-1.5, 1.5, (class_count, 2))[targets] + rng.normal(0, 0.2, (60, 2))
    classifier = fit(SVM(kernel, 5), X, [str(k) for k in targets])
    traced, probes = trace(classifier, WIDE_VIEW, fill=True), rng.uniform(-2, 2, (400, 2))
    predicted = np.array(classifier.predict(probes))
    for label, rings in zip(classifier.classes, traced.regions, strict=True):
        assert np.count_nonzero(compute_inside_mask(rings, probes) != (predicted == label)) <= 1
    assert (
        np.count_nonzero(compute_inside_mask(traced.machines[0].band, probes) != (np.abs(classifier.g(probes)[0]) < 1))
        <= 1
    )


@pytest.mark.parametrize("kernel", [Linear(), RadialBasis(1), RadialBasis(500)], ids=repr)
def test_three_symmetric_classes_share_three_rays_drawn_once(kernel):
    angles = np.array([0.5, 7 / 6, 11 / 6]) * np.pi
    X = np.column_stack([np.cos(angles), np.sin(angles)])
    borders = trace(fit(SVM(kernel), X, ["A", "B", "C"]), WIDE_VIEW).borders
    nearest_two = np.sort(np.linalg.norm(sample_polylines(borders)[:, None] - X, axis=2), axis=1)[:, :2]
    assert np.ptp(nearest_two, axis=1).max() < 0.008
    length = sum(np.hypot(*np.diff(line, axis=0).T).sum() for line in borders)
    assert length == pytest.approx(2 + 8 / np.sqrt(3), abs=0.03)


def test_a_slack_segment_is_slack_times_margin_long():
    X, y = np.array([[0, 0], [0, 1], [1.2, 0.5], [1, 0], [1.5, 1], [0.3, 0.4]]), np.repeat([1.0, -1], 3)
    classifier, view = fit(SVM(Linear(), 2), X, convert_to_labels(y)), 3 * WIDE_VIEW
    (machine,) = classifier.machines
    segments = find_slack_segments(classifier, machine, trace(classifier, view).machines[0], view)
    slack = machine.multipliers.slack
    lengths = [np.linalg.norm(end - start) for start, end in segments]
    np.testing.assert_allclose(lengths, slack[slack > 0] * machine.margin, atol=1e-3)
