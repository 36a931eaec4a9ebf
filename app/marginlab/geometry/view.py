"""The rectangle, or interval, in which contours are traced."""

import math

import numpy as np

from marginlab.learning.arrays import Floats
from marginlab.learning.features import compute_bounding_box

# Accuracy is stated for a board of this many pixels per side.
PIXELS = 1000
PADDING = 0.15


def default_view(points: Floats) -> Floats:
    """Return one row (min, max) per axis: the points' box with relative padding."""
    low, high = compute_bounding_box(points)
    padding = PADDING * (high - low)
    return np.array([low - padding, high + padding]).T


def convert_from_pixels(view: Floats, pixels: Floats) -> Floats:
    """Return (n, d) positions in the user's coordinates, rounded to about a hundredth of a pixel."""
    extent = view[:, 1] - view[:, 0]
    positions = view[:, 0] + pixels * (extent / PIXELS)
    # Whole powers of ten are exact, so that the rounded numbers also print short.
    scale: Floats = np.array([10.0 ** max(0, math.ceil(5 - math.log10(length))) for length in extent.tolist()])
    rounded: Floats = np.rint(positions * scale) / scale
    return rounded


def convert_to_pixels(view: Floats, points: Floats) -> Floats:
    return (points - view[:, 0]) * (PIXELS / (view[:, 1] - view[:, 0]))
