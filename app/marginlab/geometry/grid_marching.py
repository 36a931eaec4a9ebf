"""Marching squares on a large grid. Beyond one comparison per node and level, only the crossed cells cost time."""

import itertools
from collections.abc import Sequence

import numpy as np

from marginlab.geometry.outlines import Polylines
from marginlab.geometry.paths import order_segments
from marginlab.learning.arrays import Floats, Indices

# Corners are numbered anticlockwise from the lower left, and edge k joins corners k and k + 1.
# Bit k of a cell's case is set if corner k is above the level. Both tables are indexed by case and edge.
_IS_ABOVE = (np.arange(16)[:, None] >> np.arange(4) & 1).astype(bool)
_IS_START = _IS_ABOVE & ~np.roll(_IS_ABOVE, -1, axis=1)
# A segment cuts off the corners above the level that precede its first edge.
_END_EDGES = (np.arange(4) - 1 - np.cumprod([np.roll(_IS_ABOVE, k, axis=1) for k in (1, 2)], axis=0).sum(axis=0)) % 4


def trace_crossed_cells(xs: Floats, ys: Floats, values: Floats, levels: Sequence[float]) -> list[Polylines]:
    """Return the paths of each of `levels` through `values`, which has one row per entry of `ys`."""
    z, stride = values.ravel(), len(xs)
    # Keys are ascending, and are made of a level, a cell and the edge on which the segment starts.
    level_stride, cells, cases = 4 * (z.size + stride), *_classify_cells(z, stride, levels)
    slots = np.flatnonzero(_IS_START.take(cases, axis=0))
    cell_keys = (level_stride * np.arange(len(levels))[:, None] + 4 * cells).take(slots >> 2)
    keys, end_edges = cell_keys + (slots & 3), _END_EDGES.take(4 * cases.take(slots >> 2) + (slots & 3))
    next_keys = cell_keys + np.array([2 - 4 * stride, 7, 4 * stride, -3]).take(end_edges)
    successors = keys.searchsorted(next_keys)
    successors[keys.take(successors, mode="clip") != next_keys] = -1
    order, is_first = order_segments(successors)

    firsts = np.flatnonzero(is_first)
    ends = np.append(firsts, len(order))[1:]
    vertex_keys = np.insert(keys.take(order), ends, (cell_keys + end_edges).take(order[ends - 1]))
    level_indices = vertex_keys // level_stride
    edges = vertex_keys & 3
    # Both cells of an edge name it by its lower or left node, so that a closed path ends exactly at its start.
    nodes = (vertex_keys - level_stride * level_indices >> 2) + np.array([0, 1, stride, 0]).take(edges)
    is_vertical, low = edges & 1, z.take(nodes)
    fractions = (np.take(levels, level_indices) - low) / (z.take(nodes + 1 + (stride - 1) * is_vertical) - low)
    rows = nodes // stride
    vertices = np.empty((len(nodes), 2))
    for axis, (lines, before, step) in enumerate(
        ((xs, nodes - stride * rows, 1 - is_vertical), (ys, rows, is_vertical))
    ):
        start = lines.take(before)
        vertices[:, axis] = start + fractions * (lines.take(before + step) - start)

    offsets = firsts + np.arange(len(firsts))
    paths: list[Polylines] = [[] for _ in levels]
    bounds = itertools.pairwise([*offsets.tolist(), len(vertices)])
    for index, (first, end) in zip(level_indices[offsets].tolist(), bounds, strict=True):
        paths[index].append(vertices[first:end])
    return paths


def _classify_cells(z: Floats, stride: int, levels: Sequence[float]) -> tuple[Indices, Indices]:
    """Return the lower left node of each cell that any level crosses, and one row of their cases per level."""
    labels = (z > levels[0]).view(np.uint8)
    for level in levels[1:]:
        labels += (z > level).view(np.uint8)
    differs = labels[1:] != labels[:-1]
    is_crossed = labels[: -stride - 1] != labels[stride:-1]
    is_crossed |= differs[:-stride]
    is_crossed |= differs[stride:]
    is_crossed[stride - 1 :: stride] = False
    cells = np.flatnonzero(is_crossed)
    ranks = np.sort(levels).searchsorted(levels).astype(np.uint8)[:, None]
    cases = np.zeros((len(levels), len(cells)), dtype=np.uint8)
    for bit, offset in enumerate((0, 1, stride + 1, stride)):
        cases += (labels[offset:].take(cells) > ranks).view(np.uint8) * np.uint8(1 << bit)
    return cells, cases.astype(np.intp)
