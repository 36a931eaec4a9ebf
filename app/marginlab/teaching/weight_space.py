"""The (w, w0) plane of the linear classifiers g = wx + w0 of two classes of 1-D points."""

import math
from dataclasses import dataclass

import numpy as np

from marginlab.geometry.polygons import clip_polygon, list_corners
from marginlab.learning.arrays import Floats

# The window extends this many times as far as the optimum.
WINDOW_FACTOR = 4.0


@dataclass(frozen=True, slots=True)
class Regions:
    """Convex polygons in the (w, w0) plane, cut to `window`: where every y·g > 0, and where every y·g ≥ 1."""

    window: Floats
    separating: Floats
    feasible: Floats


def compute_regions(x: Floats, y: Floats, optimum: Floats | None, included: Floats | None) -> Regions:
    """The window is sized by the optimum (w, w0), or by the points without one, and doubled to hold `included`."""
    w = abs(optimum[0]) if optimum is not None else 2 / (float(np.ptp(x)) or 2)
    half_size = WINDOW_FACTOR * np.array([w, max(1.0, abs(optimum[1]) if optimum is not None else w * abs(x.mean()))])
    if included is not None and (excess := float((np.abs(included) / half_size).max())) > 1:
        half_size *= 2.0 ** math.ceil(math.log2(excess * 1.1))
    window = np.column_stack([-half_size, half_size])
    if optimum is None:
        return Regions(window, np.empty((0, 2)), np.empty((0, 2)))
    return Regions(window, _intersect_constraints(0, x, y, window), _intersect_constraints(1, x, y, window))


def _intersect_constraints(level: float, x: Floats, y: Floats, window: Floats) -> Floats:
    polygon = list_corners(window)
    for side in (1, -1):
        # g is linear, so a class's two outermost points imply the constraints of all between them.
        for end in (x[y == side].min(), x[y == side].max()):
            polygon = clip_polygon(polygon, side * np.array([end, 1.0]), level)
    return polygon
