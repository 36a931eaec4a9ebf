"""Marching squares on the leaves of a quadtree. Each segment has its region on the left."""

import itertools

import numpy as np

from marginlab.geometry.outlines import Outline, Polylines
from marginlab.geometry.partitions import UNDEFINED
from marginlab.geometry.paths import order_segments
from marginlab.geometry.poles import find_false_crossings
from marginlab.geometry.quadtree import CORNERS, LATTICE_CELLS, STRIDE, Quadtree
from marginlab.learning.arrays import Floats, Indices, Mask

# A crossing keeps this fraction of its edge from each node, so that it sorts within that edge.
NODE_CLEARANCE = 1e-3


def trace_outlines(tree: Quadtree) -> list[Outline]:
    """Return the outline of each region of the tree's partition."""
    regions, sizes, keys = _list_segments(tree)
    nodes = tree.node_indices[keys].astype(np.intp)
    rivals = tree.labels[nodes[1]]
    heights = tree.partition.compute_heights(tree.values, nodes, regions, rivals)
    fractions = np.where(rivals == UNDEFINED, 0, np.nan_to_num(heights[0] / (heights[0] - heights[1]), nan=0.5))
    fractions = fractions.clip(NODE_CLEARANCE, 1 - NODE_CLEARANCE)
    rows, columns = np.divmod(keys, STRIDE)
    ends = np.stack([tree.lines[0][columns], tree.lines[1][rows]], axis=-1)
    points = ends[0] + fractions[..., None] * (ends[1] - ends[0])

    is_continuous = (rivals != UNDEFINED).all(axis=0)
    if not tree.field.width:
        # A pole or a jump splits its cells down to the lattice.
        suspects = np.flatnonzero(is_continuous & (sizes == 1))
        for end in range(2):
            is_continuous[suspects] &= ~_find_false_edges(
                tree, ends[:, end, suspects], heights[:, end, suspects], regions[suspects], rivals[end, suspects]
            )
    is_visible = is_continuous & tree.partition.is_drawn(regions, rivals).any(axis=0)

    successors = _link_segments(regions, rows, columns, fractions)
    # Where cells of two sizes meet, the smaller one has the more accurate crossing.
    linked = np.flatnonzero(successors >= 0)
    following = successors[linked]
    shared = np.where((sizes[linked] < sizes[following])[:, None], points[1, linked], points[0, following])
    points[1, linked] = points[0, following] = shared
    order, is_first = order_segments(successors)
    points, regions, is_visible = points[:, order], regions[order], is_visible[order]

    count = len(tree.partition)
    paths = _join_segments(points, regions, is_first, count)
    visible_paths: list[Polylines] | list[None] = [None] * count
    if not is_visible.all():
        is_first[1:] |= ~is_visible[:-1]
        visible_paths = _join_segments(points[:, is_visible], regions[is_visible], is_first[is_visible], count)
    contains_origin = tree.partition.contains(np.arange(count), tree.labels[tree.node_indices[:1]]).tolist()
    return [Outline(paths[k], 0.0, contains_origin[k], visible_paths[k]) for k in range(count)]


def _list_segments(tree: Quadtree) -> tuple[Indices, Indices, Indices]:
    """Return each segment's region and cell size, and node keys indexed by (inner or outer, start or end, segment)."""
    keys, sizes = tree.list_leaves()
    corners = keys + sizes * CORNERS
    is_inside = tree.partition.contains(
        np.arange(len(tree.partition))[:, None, None], tree.labels[tree.node_indices[corners]]
    )
    # A segment starts on an edge that leaves the region anticlockwise, and cuts off the inner corners before it.
    regions, edges, cells = (is_inside & ~is_inside[:, [1, 2, 3, 0]]).nonzero()
    has_second = is_inside[regions, edges - 1, cells]
    first = edges - has_second - (has_second & is_inside[regions, edges - 2, cells])
    return regions, sizes[cells], corners[np.array([[edges, first], [edges + 1, first - 1]]) % 4, cells]


def _find_false_edges(tree: Quadtree, ends: Floats, heights: Floats, regions: Indices, rivals: Indices) -> Mask:
    def evaluate_heights(indices: Indices, fractions: Floats) -> Floats:
        start, end = ends[:, indices]
        values = tree.field.evaluate_points(start + fractions[:, None] * (end - start))
        return tree.partition.compute_heights(values, np.arange(len(indices)), regions[indices], rivals[indices])

    return find_false_crossings(evaluate_heights, *heights)


def _link_segments(regions: Indices, rows: Indices, columns: Indices, fractions: Floats) -> Indices:
    """Return the segment that follows each one, or -1 at the perimeter of the view.

    On any side of a cell as many segments start as end, whatever the sizes of the cells across it. So in the order of
    their positions along the lattice lines, the k-th end is the k-th start.
    """
    is_vertical = columns[0] == columns[1]
    lines, along = np.where(is_vertical, columns[0], rows[0]), np.where(is_vertical, rows, columns)
    ranks = ((2 * regions + is_vertical) * STRIDE + lines) * STRIDE + along[0] + fractions * (along[1] - along[0])
    starts, ends = (
        (inner := np.flatnonzero(line % LATTICE_CELLS))[rank[inner].argsort()]
        for line, rank in zip(lines, ranks, strict=True)
    )
    successors = np.full(len(regions), -1)
    successors[ends] = starts
    return successors


def _join_segments(points: Floats, regions: Indices, is_first: Mask, region_count: int) -> list[Polylines]:
    """Return the paths of each region, from consecutive segments."""
    firsts = np.flatnonzero(is_first)
    vertices = np.insert(points[1], firsts, points[0, firsts], axis=0)
    offsets = [*(firsts + np.arange(len(firsts))).tolist(), len(vertices)]
    paths: list[Polylines] = [[] for _ in range(region_count)]
    for region, (start, end) in zip(regions[firsts].tolist(), itertools.pairwise(offsets), strict=True):
        paths[region].append(vertices[start:end])
    return paths
