"""The outline of a region of the view, and its conversion to lines and rings in the user's coordinates."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from marginlab.geometry.simplification import simplify_polylines
from marginlab.geometry.view import PIXELS, convert_from_pixels
from marginlab.learning.arrays import Floats

Polylines = list[Floats]
WHOLE_VIEW = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1], [0, 0]]) * PIXELS


@dataclass(frozen=True, slots=True, eq=False)
class Outline:
    """Each of `paths`, in pixels, is closed or has both ends on the perimeter of the view.

    `reference` is a position on the perimeter at which no path ends, measured anticlockwise from (0, 0).
    `visible_paths` holds the parts to draw, if those are not all.
    """

    paths: Polylines
    reference: float
    contains_reference: bool
    visible_paths: Polylines | None = None


@dataclass(frozen=True, slots=True)
class Contour:
    """The `lines` to draw, and the closed `rings` that fill the region by the even-odd rule."""

    lines: Polylines
    rings: Polylines


def outline_half_plane(heights: Sequence[float]) -> Outline:
    """Return the outline of the part in which a linear function, with `heights` at the corners, is positive."""
    ends = []
    for side, (first, last) in enumerate(itertools.pairwise([*heights, heights[0]])):
        if (first > 0) != (last > 0):
            along = PIXELS * first / (first - last)
            ends.append(((along, 0), (PIXELS, along), (PIXELS - along, PIXELS), (0, PIXELS - along))[side])
    farthest = heights.index(max(heights, key=abs))
    return Outline([np.array(ends, dtype=np.float64)] if ends else [], farthest * PIXELS, heights[farthest] > 0)


def convert_outlines(outlines: Sequence[Outline], view: Floats, fill: bool) -> list[Contour]:
    """Simplify and convert every path in one batch. `rings` is empty without `fill`."""
    groups = [
        (outline.paths if fill or outline.visible_paths is None else [], outline.visible_paths or [])
        for outline in outlines
    ]
    paths = [*(path for whole, visible in groups for path in whole + visible), WHOLE_VIEW]
    pixels, offsets = simplify_polylines(np.concatenate(paths), np.array([0, *itertools.accumulate(map(len, paths))]))
    positions = convert_from_pixels(view, pixels)
    converted = (positions[start:end] for start, end in itertools.pairwise(offsets.tolist()))
    corners, contours = positions[-len(WHOLE_VIEW) :], []
    for outline, group in zip(outlines, groups, strict=True):
        whole, visible = [next(converted) for _ in group[0]], [next(converted) for _ in group[1]]
        rings = _close_paths(outline, whole, corners) if fill else []
        contours.append(Contour(whole if outline.visible_paths is None else visible, rings))
    return contours


def subtract_rings(outer: Polylines, inner: Polylines) -> Polylines:
    """Return the rings of the region `outer` without the region `inner`, which it contains."""
    shared = {id(ring) for ring in outer} & {id(ring) for ring in inner}
    return [ring for ring in outer + inner if id(ring) not in shared]


def _close_paths(outline: Outline, lines: Polylines, corners: Floats) -> Polylines:
    """Close each open line along the part of the perimeter without the reference, which is then in none of them."""
    rings = [corners] if outline.contains_reference else []
    for path, line in zip(outline.paths, lines, strict=True):
        first, last = path[0].tolist(), path[-1].tolist()
        if first == last:
            rings.append(line)
            continue
        start, end = (_find_side(x, y, outline.reference) for x, y in (first, last))
        passed = range(end + 1, start + 1) if end < start else range(end, start, -1)
        rings.append(np.concatenate([line, *(corners[index % 4, None] for index in passed), line[:1]]))
    return rings


def _find_side(x: float, y: float, reference: float) -> int:
    """Return the index of the side of (x, y), increased by 4 if it lies before `reference` on the perimeter."""
    _, side, offset = min((y, 0, x), (PIXELS - x, 1, y), (PIXELS - y, 2, PIXELS - x), (x, 3, PIXELS - y))
    return side + 4 * (side * PIXELS + offset < reference)
