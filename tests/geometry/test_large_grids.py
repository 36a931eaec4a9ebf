import contourpy
import numpy as np
import pytest

from marginlab.geometry.gaussian_grid import RELATIVE_ERROR, build_gaussian_grid
from marginlab.geometry.grid_marching import trace_crossed_cells
from marginlab.geometry.restriction import Frame, restrict_discriminant
from marginlab.learning.bases import Gaussians
from marginlab.learning.classifier import fit
from marginlab.learning.kernels import RadialBasis
from marginlab.learning.machine import Discriminant
from marginlab.learning.svm import SVM
from tests.geometry.test_plane import WIDE_VIEW, assert_within_a_pixel

ORIGIN, PIXEL = np.array([-2.0, -2]), np.full(2, 0.004)


def build_gaussian_sum(lam, dimension=2):
    rng = np.random.default_rng(0)
    centres = rng.uniform(-2.5, 2.5, (200, dimension)) * [1, 1, 0.1][:dimension]
    return Discriminant(Gaussians(centres, lam), rng.normal(size=200), 0.3, 1e-14)


@pytest.mark.parametrize("dimension", [2, 3])
@pytest.mark.parametrize("aspect", [1, 0.1, 1e-6])
@pytest.mark.parametrize("lam", [1e-4, 1, 50, 700])
def test_an_upsampled_grid_is_within_its_error_bound(lam, aspect, dimension):
    g, pixel, axes = build_gaussian_sum(lam, dimension), PIXEL * [1, aspect], np.eye(2, dimension)
    restricted = restrict_discriminant(g, Frame(np.zeros(3), axes)) if dimension == 3 else g
    grid = build_gaussian_grid(restricted, ORIGIN, pixel, [0])
    columns, rows = np.random.default_rng(1).integers(len(grid.xs), size=(2, 1000))
    columns[:4], rows[:4] = [0, 0, -1, -1], [0, -1, 0, -1]
    positions = (ORIGIN + pixel * np.column_stack([grid.xs[columns], grid.ys[rows]])) @ axes
    expected = np.exp(-lam * np.square(positions[:, None] - g.basis.centres).sum(axis=2)) @ g.weights + g.w0
    assert np.abs(grid.values[rows, columns] - expected).max() < RELATIVE_ERROR * np.abs(g.weights).max() * 10


def test_upsampling_is_refused_for_a_level_at_the_bias_and_on_an_oblique_slice():
    assert build_gaussian_grid(build_gaussian_sum(50), ORIGIN, PIXEL, [0.3 + 1e-9]) is None
    frame = Frame(np.zeros(3), np.array([[1, 0, 0], [0.6, 0.8, 0]]))
    assert build_gaussian_grid(restrict_discriminant(build_gaussian_sum(50, 3), frame), ORIGIN, PIXEL, [0]) is None


def test_crossed_cells_give_the_vertices_of_contourpy_on_unbroken_paths():
    rng = np.random.default_rng(0)
    xs, ys, values = np.arange(30.0), np.arange(20.0), rng.normal(size=(20, 30))
    levels = [0.5, -0.5, 9, 0, 0.5]
    for level, paths in zip(levels, trace_crossed_cells(xs, ys, values, levels), strict=True):
        expected = contourpy.contour_generator(xs, ys, values).lines(level)
        actual_vertices, expected_vertices = (
            {tuple(vertex) for path in group for vertex in path.round(9).tolist()} for group in (paths, expected)
        )
        assert actual_vertices == expected_vertices
        for path in paths:
            assert np.abs(np.diff(path, axis=0)).max() <= 1
            is_on_perimeter = ((path[[0, -1]] == 0) | (path[[0, -1]] == [29, 19])).any(axis=1)
            assert is_on_perimeter.all() or (path[0] == path[-1]).all()
    assert trace_crossed_cells(xs, ys, values, [9]) == [[]]


@pytest.mark.parametrize(("size", "lam"), [(24, 80), (250, 30), (120, 400)])
def test_narrow_gaussians_are_within_a_pixel(size, lam):
    rng = np.random.default_rng(size)
    classifier = fit(SVM(RadialBasis(lam), 10), rng.normal(0, 0.8, (size, 2)), rng.choice(["A", "B"], size).tolist())
    assert_within_a_pixel(classifier, WIDE_VIEW)
