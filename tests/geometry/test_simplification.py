import numpy as np
import pytest

from marginlab.geometry.simplification import TOLERANCE, simplify_polylines


def compute_distances_to_polyline(line, points):
    starts, chords = line[:-1], np.diff(line, axis=0)
    offsets = points[:, None] - starts
    fraction = ((offsets * chords).sum(axis=2) / ((chords**2).sum(axis=1) + 1e-300)).clip(0, 1)
    return np.linalg.norm(offsets - fraction[..., None] * chords, axis=2).min(axis=1)


@pytest.mark.parametrize("seed", range(20))
def test_simplified_polylines_keep_their_endpoints_and_stay_within_tolerance(seed):
    rng = np.random.default_rng(seed)
    # Low-curvature polylines, with a few reversals and duplicate vertices.
    turn_angles = rng.normal(0, 0.03, 900) + np.pi * (rng.random(900) < 0.02)
    steps = rng.choice([0, 0.3, 1, 2], 900) * np.exp(1j * turn_angles.cumsum())
    points, offsets = np.column_stack([steps.real, steps.imag]).cumsum(axis=0), np.array([0, 2, 7, 333, 900])
    simplified_points, new_offsets = simplify_polylines(points, offsets)
    assert len(simplified_points) < len(points) / 2
    for before, after in zip(
        np.split(points, offsets[1:-1]), np.split(simplified_points, new_offsets[1:-1]), strict=True
    ):
        np.testing.assert_array_equal(after[[0, -1]], before[[0, -1]])
        assert compute_distances_to_polyline(after, before).max() <= np.sqrt(2) * TOLERANCE
