"""Tests for poles and jumps, which samples alone cannot tell from a steep continuous function."""

from collections.abc import Callable

import numpy as np

from marginlab.learning.arrays import Floats, Indices, Mask

BISECTION_COUNT = 20
# Each round narrows the search for a discontinuity 16 times.
ZOOM_ROUNDS = 6
_ZOOM_OFFSETS = np.linspace(-1, 1, 33)


def find_false_crossings(evaluate: Callable[[Indices, Floats], Floats], first: Floats, last: Floats) -> Mask:
    """Return which intervals change their sign from `first` to `last` at a pole, a jump or a gap in the domain.

    `evaluate(indices, fractions)` gives the function at those fractions of those intervals. Only at a zero does the
    difference between the ends vanish under bisection.
    """
    is_false = np.zeros(len(first), dtype=bool)
    indices, starts, ends = np.arange(len(first)), np.zeros(len(first)), np.array([first, last])
    thresholds = 0.7 * np.abs(last - first)
    for depth in range(1, BISECTION_COUNT + 1):
        if not len(indices):
            break
        middle = evaluate(indices, starts + 0.5**depth)
        is_finite, is_before = np.isfinite(middle), (middle > 0) == (ends[0] > 0)
        is_false[indices[~is_finite]] = True
        ends = np.where([is_before, ~is_before], middle, ends)
        persists = is_finite & (np.abs(ends[1] - ends[0]) > thresholds[indices])
        indices, starts, ends = indices[persists], (starts + is_before * 0.5**depth)[persists], ends[:, persists]
    is_false[indices] = True
    return is_false


def find_discontinuities(evaluate: Callable[[Floats], Floats], xs: Floats, values: Floats, noise: float) -> Floats:
    """Return the positions of the poles and jumps of a function that has `values` at the ascending `xs`.

    The second difference of a continuous function vanishes as the samples close in on its maximum.
    """
    spacings = np.diff(xs)
    slopes, radii = np.diff(values) / spacings, np.maximum(spacings[1:], spacings[:-1])
    slope_changes = np.abs(np.diff(slopes))
    bends = slope_changes * np.minimum(spacings[1:], spacings[:-1])
    is_candidate = (slope_changes > 0.1 * np.abs(slopes[1:] + slopes[:-1])) & (bends > 1000 * noise) & (bends < np.inf)
    centres, radii, bends = xs[1:-1][is_candidate], radii[is_candidate], bends[is_candidate]
    found = []
    for _ in range(ZOOM_ROUNDS):
        if not len(centres):
            break
        positions = centres[:, None] + radii[:, None] * _ZOOM_OFFSETS
        samples = evaluate(positions.ravel()).reshape(positions.shape)
        is_finite = np.isfinite(samples)
        found.append(positions[~is_finite])
        zoomed = np.abs(np.diff(samples, 2))
        persists = is_finite.all(axis=1) & (zoomed.max(axis=1) > 0.2 * bends)
        centres = positions[np.arange(len(centres)), zoomed.argmax(axis=1) + 1][persists]
        radii, bends = radii[persists] / 16, bends[persists]
    # The last centre may be a sample, so the side on which the function changes more decides.
    before, centre, after = evaluate((centres + radii * np.array([[-1], [0], [1]])).ravel()).reshape(3, -1)
    return np.concatenate([*found, centres + np.where(np.abs(after - centre) > np.abs(centre - before), radii, -radii)])
