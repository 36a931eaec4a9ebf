"""Convex polygons cut by half-spaces, in two or three dimensions. A polygon is its corners in order."""

import itertools

import numpy as np

from marginlab.learning.arrays import Floats


def clip_polygon(polygon: Floats, normal: Floats, level: float) -> Floats:
    """Return the part in which normal·x ≥ level (Sutherland and Hodgman's method)."""
    heights = polygon @ normal - level
    corners = []
    for current, following in itertools.pairwise([*range(len(polygon)), 0]):
        if heights[current] >= 0:
            corners.append(polygon[current])
        if np.sign(heights[current]) * np.sign(heights[following]) < 0:
            fraction = heights[current] / (heights[current] - heights[following])
            corners.append(polygon[current] + fraction * (polygon[following] - polygon[current]))
    return np.array(corners).reshape(-1, polygon.shape[1])


def list_corners(box: Floats) -> Floats:
    """Return the corners of a box given as one row (min, max) per axis."""
    return np.column_stack([box[0, [0, 1, 1, 0]], box[1, [0, 0, 1, 1]]])


def clip_plane(normal: Floats, level: float, box: Floats) -> Floats:
    """Return the part of the plane normal·x = level inside a 3-D box; it has no corners if the plane misses it."""
    if not normal.any():
        return np.empty((0, 3))
    # Solve for the axis along which normal·x varies most, over the face of the other two.
    solved = int((np.abs(normal) * np.ptp(box, axis=1)).argmax())
    others = [axis for axis in range(3) if axis != solved]
    face = list_corners(box[others])
    polygon = np.insert(face, solved, (level - face @ normal[others]) / normal[solved], axis=1)
    direction = np.eye(3)[solved]
    return clip_polygon(clip_polygon(polygon, direction, box[solved, 0]), -direction, -box[solved, 1])
