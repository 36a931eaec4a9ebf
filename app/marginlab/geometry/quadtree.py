"""Adaptive sampling that splits only the cells near a line, for fields that are steep, rough or costly to evaluate.

Nodes lie on a lattice finer than a pixel, and are evaluated on demand. A node's key is row·STRIDE + column, and a cell
is named by its size in lattice steps and the key of its lower left node.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

import numpy as np

from marginlab.core.deadline import check_deadline
from marginlab.geometry.grid import SAMPLES_PER_WIDTH
from marginlab.geometry.partitions import UNDEFINED, Partition
from marginlab.geometry.view import PIXELS
from marginlab.learning.arrays import Floats, Indices, Mask
from marginlab.learning.failures import IllConditioned

LATTICE_CELLS = 1280
STRIDE = LATTICE_CELLS + 1
STEP = PIXELS / LATTICE_CELLS
# The sizes of cells from the view down to the lattice, by the width in pixels that the field's detail must exceed.
# The last entry is for an unknown width, which is 0.
CELL_SIZES = {37.5: (32, 8, 2, 1), 2.0: (16, 4, 2, 1), 0.0: (16, 4, 1), -1.0: (16, 4, 2, 1)}
# The corners of a cell of size 1, anticlockwise.
_CORNER_ROWS, _CORNER_COLUMNS = np.array([[0, 0, 1, 1], [0, 1, 1, 0]])[:, :, None]
CORNERS = _CORNER_ROWS * STRIDE + _CORNER_COLUMNS
# The estimated distance in pixels from a chord to its line, above which a cell is split.
TOLERANCE = 0.45
# The estimate is a quarter of the error at a kink, and at most 1/8 of the cell at a step.
ROUGH_TOLERANCE = 0.18
# A line may enter a cell whose corners are within this fraction of a second difference of it. A parabola needs 1/8.
REACH = 0.5
# Each round follows a strip that is narrower than a cell into one more cell.
MAX_ROUNDS = 48
# After this many rounds, a strip is followed only if it is two lattice nodes wide.
THIN_STRIP_ROUNDS = 2


@dataclass(frozen=True, slots=True, eq=False)
class Field:
    """A function of positions in pixels, with one row of values per component.

    `evaluate_nodes(xs, ys, columns, rows)` gives the values at (xs[columns], ys[rows]). Peaks or steps of `width`
    pixels lie at `seeds`. A `width` of 0 is unknown, and only then may the field have poles or be undefined.
    """

    evaluate_nodes: Callable[[Floats, Floats, Indices, Indices], Floats]
    evaluate_points: Callable[[Floats], Floats]
    noise: float
    width: float
    seeds: Floats
    has_kinks: bool


class Quadtree:
    """`node_indices[key]` is a node's index in `labels` and in the last axis of `values`, or 0 if it has no value."""

    def __init__(self, field: Field, partition: Partition) -> None:
        self.field, self.partition = field, partition
        seeds = field.seeds[((field.seeds > STEP) & (field.seeds < PIXELS - STEP)).all(axis=1)]
        self.lines = np.tile(np.arange(STRIDE) * STEP, (2, 1))
        if 0 < field.width < 2 * STEP:
            # A peak that is narrower than the lattice gets a node at its centre.
            self.lines[[0, 1], np.rint(seeds / STEP).astype(np.intp)] = seeds
        self._seed_keys = (seeds / STEP).astype(np.intp) @ np.array([1, STRIDE])
        seed_values = field.evaluate_points(seeds)
        self._seed_labels = partition.label_values(seed_values)
        self.node_indices = np.zeros(STRIDE**2, dtype=np.int32)
        self.values, self._gaps = np.zeros((len(seed_values), 1)), np.zeros(1)
        self._node_count = 1
        self.labels: Indices = np.zeros(1, dtype=np.intp)
        sizes = LATTICE_CELLS, *next(sizes for width, sizes in CELL_SIZES.items() if field.width > width)
        self._child_sizes = dict(itertools.pairwise(sizes))
        self._is_split = {size: np.zeros((LATTICE_CELLS // size) ** 2, dtype=bool) for size in sizes[:-1]}
        self._crossed: dict[int, list[Indices]] = {size: [] for size in sizes[1:]}
        self._pending: dict[int, list[Indices]] = {size: [] for size in sizes[:-1]}
        self._pending[LATTICE_CELLS].append(np.zeros(1, dtype=np.intp))
        for index in range(MAX_ROUNDS):
            for size, pending in self._pending.items():
                if pending:
                    self._split_pending(size, follows_thin_strips=index < THIN_STRIP_ROUNDS)
            if not any(self._pending.values()):
                break

    def list_leaves(self) -> tuple[Indices, Indices]:
        """Return the keys and the sizes of the unsplit cells whose corners have more than one label."""
        leaves = []
        for size, parts in self._crossed.items():
            keys = np.concatenate([np.empty(0, dtype=np.intp), *parts])
            leaves.append(keys[~self._is_split[size][_index_cells(keys, size)]] if size > 1 else keys)
        return np.concatenate(leaves), np.repeat(list(self._crossed), [len(keys) for keys in leaves])

    def _split_pending(self, size: int, follows_thin_strips: bool) -> None:
        keys, self._pending[size] = np.unique(np.concatenate(self._pending[size])), []
        keys = keys[~self._is_split[size][_index_cells(keys, size)]]
        if not len(keys):
            return
        check_deadline()
        self._is_split[size][_index_cells(keys, size)] = True
        child_size = self._child_sizes[size]
        steps = np.arange(0, size + 1, child_size)
        # Indexed by row, column and cell.
        node_keys = (steps[:, None] * STRIDE + steps)[:, :, None] + keys
        nodes = self._sample_nodes(node_keys)
        labels, child_keys = self.labels[nodes], node_keys[:-1, :-1]
        is_crossed = _reduce_corners(np.minimum, labels) != _reduce_corners(np.maximum, labels)
        self._crossed[child_size].append(child_keys[is_crossed])
        if child_size > 1:
            self._pending[child_size].append(child_keys[self._find_inaccurate(nodes, is_crossed, child_size)])
            self._queue_seeds(child_size)
        if size < LATTICE_CELLS:
            self._queue_neighbours(keys, labels, size, 1 if follows_thin_strips or child_size > 1 else 2)

    def _sample_nodes(self, keys: Indices) -> Indices:
        """Return the index of each node. A node is evaluated once, so that all its cells agree on its label."""
        missing = keys[self.node_indices[keys] == 0]
        self.node_indices[missing] = order = np.arange(len(missing), dtype=np.int32)
        missing = missing[self.node_indices[missing] == order]
        if len(missing):
            added = slice(self._node_count, self._node_count + len(missing))
            self.node_indices[missing], self._node_count = order[: len(missing)] + added.start, added.stop
            xs, columns = _compress_lines(self.lines[0], missing % STRIDE)
            ys, rows = _compress_lines(self.lines[1], missing // STRIDE)
            values = self.field.evaluate_nodes(xs, ys, columns, rows)
            labels, gaps = self.partition.label_values(values), self.partition.measure_gaps(values)
            if self.field.width and labels.min() == UNDEFINED:
                raise IllConditioned
            if added.stop > len(self.labels):
                self.values, self.labels = _grow_array(self.values, added), _grow_array(self.labels, added)
                self._gaps = _grow_array(self._gaps, added)
            self.values[:, added], self.labels[added], self._gaps[added] = values, labels, gaps
        return self.node_indices[keys].astype(np.intp)

    def _find_inaccurate(self, nodes: Indices, is_crossed: Mask, size: int) -> Mask:
        """Return the cells between `nodes` in which a line may be farther than TOLERANCE from its chord."""
        values = self.values.take(nodes, axis=1)
        x_bends, y_bends = np.diff(values, 2, axis=2), np.diff(values, 2, axis=1)
        # A node on the edge takes the second difference of its neighbour.
        inner = np.arange(-1, len(nodes) - 1).clip(0, len(nodes) - 3)
        max_bends = _measure_magnitudes(x_bends).take(inner, axis=1) + _measure_magnitudes(y_bends).take(inner, axis=0)
        # Comparisons are negated where a NaN, which comes from an undefined neighbour, must split the cell.
        gaps = _reduce_corners(np.minimum, self._gaps[nodes])
        is_candidate = is_crossed | ~(gaps >= REACH * _reduce_corners(np.maximum, max_bends))
        if not self.field.width:
            is_candidate &= _reduce_corners(np.maximum, self.labels[nodes]) != UNDEFINED
        row, column, cell = is_candidate.nonzero()
        rows, columns = row + _CORNER_ROWS, column + _CORNER_COLUMNS
        corners = nodes[rows, columns, cell]
        labels = self.labels[corners]
        rivals = self.partition.select_rivals(self.values, corners, labels[0])
        heights = self.partition.subtract_rivals(self.values, corners, labels[0], rivals)
        x_bend, y_bend = (
            self.partition.subtract_bends(
                bends.reshape(len(bends), -1), (i * bends.shape[2] + j) * bends.shape[3] + cell, labels[0], rivals
            )
            for bends, i, j in ((x_bends, rows, inner[columns]), (y_bends, inner[rows], columns))
        )
        bend = (np.abs(x_bend) + np.abs(y_bend)).max(axis=1)
        is_near = ~(np.maximum(heights.min(axis=1), -heights.max(axis=1)) > REACH * bend)
        bottom, top = heights[:, 1] - heights[:, 0], heights[:, 2] - heights[:, 3]
        left, right = heights[:, 3] - heights[:, 0], heights[:, 2] - heights[:, 1]
        # The geometric mean is 0 where the slope changes its sign within the cell.
        slope = np.sqrt(np.maximum(bottom * top, 0) + np.maximum(left * right, 0)) / (size * STEP)
        is_rough = self.field.has_kinks or self.field.width < size * STEP
        tolerance = min(ROUGH_TOLERANCE, size * STEP / 16) if is_rough else TOLERANCE
        is_accurate = bend / 8 + np.abs(top - bottom) / 4 <= tolerance * slope + self.field.noise
        is_candidate[row, column, cell] = self.partition.choose_splits(is_near, is_accurate, labels, rivals)
        return is_candidate

    def _queue_seeds(self, size: int) -> None:
        """Queue the cell of each seed whose peak is narrower than the cell, or whose label a corner does not share."""
        keys = _round_keys(self._seed_keys, size)
        nodes = self.node_indices[keys + size * CORNERS]
        is_missed = (self.labels[nodes] != self._seed_labels).any(axis=0)
        is_missed |= 0 < self.field.width < SAMPLES_PER_WIDTH * size * STEP
        self._queue_cells(keys[is_missed & nodes.all(axis=0)], size)

    def _queue_neighbours(self, keys: Indices, labels: Indices, size: int, min_node_count: int) -> None:
        """Queue the cell across each side on which the new nodes show more crossings than the ends of the side do."""
        sides = np.array([labels[0], labels[-1], labels[:, 0], labels[:, -1]])
        is_crossed_twice = (sides[:, 1:] != sides[:, :-1]).sum(axis=1) > 1
        side, cell = (is_crossed_twice & ((sides != sides[:, :1]).sum(axis=1) >= min_node_count)).nonzero()
        rows, columns = np.divmod(keys[cell], STRIDE) + size * np.array([[-1, 1, 0, 0], [0, 0, -1, 1]])[:, side]
        is_in_view = (np.minimum(rows, columns) >= 0) & (np.maximum(rows, columns) < LATTICE_CELLS)
        self._queue_cells((rows * STRIDE + columns)[is_in_view], size)

    def _queue_cells(self, keys: Indices, size: int) -> None:
        """Queue the unsplit cells among `keys`, and their ancestors."""
        for ancestor_size, is_split in reversed(self._is_split.items()):
            if ancestor_size >= size and len(keys := keys[~is_split[_index_cells(keys, ancestor_size)]]):
                self._pending[ancestor_size].append(_round_keys(keys, ancestor_size))


def _index_cells(keys: Indices, size: int) -> Indices:
    """Return the row-major index of the cell of this `size` that contains each node."""
    return keys // (STRIDE * size) * (LATTICE_CELLS // size) + keys % STRIDE // size


def _round_keys(keys: Indices, size: int) -> Indices:
    """Return the key of the cell of this `size` that contains each node."""
    return (keys // (STRIDE * size) * STRIDE + keys % STRIDE // size) * size


def _compress_lines(lines: Floats, indices: Indices) -> tuple[Floats, Indices]:
    """Return the `lines` that `indices` uses, and the indices into those."""
    is_used = np.zeros(len(lines), dtype=bool)
    is_used[indices] = True
    return lines[is_used], (is_used.cumsum() - 1)[indices]


def _grow_array[Values: (Floats, Indices)](values: Values, added: slice) -> Values:
    """Return a copy with room along the last axis for `added`, and for as many entries again."""
    grown = np.empty_like(values, shape=(*values.shape[:-1], 2 * added.stop), order="C")
    grown[..., : added.start] = values[..., : added.start]
    return grown


def _measure_magnitudes(values: Floats) -> Floats:
    """Return the largest magnitude along the first axis."""
    return cast(Floats, np.maximum(values.max(axis=0), -values.min(axis=0)))


def _reduce_corners[Values: (Floats, Indices)](combine: np.ufunc, values: Values) -> Values:
    rows = combine(values[1:], values[:-1])
    reduced: Values = combine(rows[:, 1:], rows[:, :-1])
    return reduced
