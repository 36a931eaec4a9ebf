"""A grid whose rows and columns are split once, so that linear interpolation locates each level of a smooth field.

Values on a grid cost about one matrix product, so for a smooth field whole lines are cheaper than a quadtree. A chord
misses its level by about (second difference / 8) / slope. That is also large at saddles, thin ridges and small islands,
so one rule refines them all. Lengths are in pixels throughout.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
from contourpy import FillType, LineType, SerialContourGenerator, ZInterp

from marginlab.core.deadline import check_deadline
from marginlab.geometry.grid_marching import trace_crossed_cells
from marginlab.geometry.outlines import Outline, Polylines
from marginlab.geometry.view import PIXELS
from marginlab.learning.arrays import Floats
from marginlab.learning.failures import IllConditioned

MIN_CELLS = 32
MAX_CELLS = 160
# The samples per peak width from which second differences are reliable.
SAMPLES_PER_WIDTH = 1.5
# The sag allowed along each axis.
TOLERANCE = 0.33
MIN_CELL_SIZE = 1.3
# With more nodes than this, a quadtree is faster.
MAX_NODES = 130_000
# The samples per width and the most nodes for a separable field. More samples give tighter error estimates.
SEPARABLE_LIMITS = 3.5, 350_000
# contourpy has the lower fixed cost, and the higher cost per node.
MAX_CONTOURPY_NODES = 40_000

# From positions along each axis to values of shape (rows, columns).
GridFunction = Callable[[Floats, Floats], Floats]


@dataclass(frozen=True, slots=True, eq=False)
class Grid:
    xs: Floats
    ys: Floats
    values: Floats

    def trace_outlines(self, levels: Sequence[float]) -> list[Outline]:
        # Of the extremes on the bottom and top edges, the farther from a level is clear of that level's lines.
        edges = self.values[:: len(self.ys) - 1].ravel()
        extremes = []
        for index in (int(edges.argmin()), int(edges.argmax())):
            is_top, column = divmod(index, len(self.xs))
            extremes.append((edges.item(index), 3 * PIXELS - self.xs.item(column) if is_top else self.xs.item(column)))
        outlines = []
        for level, paths in zip(levels, self._trace_paths(levels), strict=True):
            value, position = extremes[2 * level < extremes[0][0] + extremes[1][0]]
            outlines.append(Outline(paths, position, value > level))
        return outlines

    def _trace_paths(self, levels: Sequence[float]) -> list[Polylines]:
        if self.values.size > MAX_CONTOURPY_NODES:
            return trace_crossed_cells(self.xs, self.ys, self.values, levels)
        x, y = np.empty((2, *self.values.shape))
        x[:], y[:] = self.xs, self.ys[:, None]
        generator = SerialContourGenerator(
            x, y, self.values, None,  # type: ignore[arg-type]
            corner_mask=False, line_type=LineType.Separate, fill_type=FillType.ChunkCombinedOffset,
            quad_as_tri=False, z_interp=ZInterp.Linear,
        )  # fmt: skip
        return [cast(Polylines, generator.lines(level)) for level in levels]


def _sample_grid(evaluate: GridFunction, xs: Floats, ys: Floats) -> Grid:
    check_deadline()
    values = evaluate(xs, ys)
    if not math.isfinite(values.sum()):
        raise IllConditioned
    return Grid(xs, ys, values)


def build_refined_grid(
    evaluate: GridFunction, width: float, levels: Sequence[float], noise: float, is_separable: bool
) -> Grid | None:
    """Sample a field whose peaks have at least this `width`, or return None if that needs too many nodes.

    Curvature within `noise` is ignored. `is_separable` means that `evaluate` is a matrix product, so nodes are cheap.
    """
    if width * MAX_CELLS < SAMPLES_PER_WIDTH * PIXELS:
        return None
    samples, max_nodes = SEPARABLE_LIMITS if is_separable else (SAMPLES_PER_WIDTH, MAX_NODES)
    cell_count = min(max(MIN_CELLS, math.ceil(samples * PIXELS / width)), MAX_CELLS)
    grid = _refine_uniform_grid(evaluate, cell_count, levels, noise, max_nodes)
    if grid or cell_count == MAX_CELLS:
        return grid
    # A coarse grid overestimates the errors on tails and at saddles, so a finer one may still succeed.
    return _refine_uniform_grid(evaluate, min(3 * cell_count, MAX_CELLS), levels, noise, max_nodes)


def _refine_uniform_grid(
    evaluate: GridFunction, cell_count: int, levels: Sequence[float], noise: float, max_nodes: int
) -> Grid | None:
    cell_size = PIXELS / cell_count
    # A ring outside the view gives the nodes on its edge a second difference too.
    padded_lines = np.arange(-1, cell_count + 2) * PIXELS / cell_count
    lines, values = padded_lines[1:-1], _sample_grid(evaluate, padded_lines, padded_lines).values
    errors = _estimate_errors(values, levels, noise * cell_size / TOLERANCE)
    # The error falls with the square of the number of parts. An estimate that overflowed is NaN, which fmin ignores.
    required = np.sqrt(np.maximum(errors[:, 1:], errors[:, :-1]) * (cell_size / TOLERANCE))
    starts = np.zeros((2, cell_count + 1))
    np.ceil(np.maximum(np.fmin(required, cell_size / MIN_CELL_SIZE), 1)).cumsum(axis=1, out=starts[:, 1:])
    column_count, row_count = starts[:, -1].tolist()
    if column_count == row_count == cell_count:
        return Grid(lines, lines, values[1:-1, 1:-1])
    if column_count * row_count > max_nodes:
        return None
    xs, ys = (np.interp(np.arange(axis[-1] + 1), axis, lines) for axis in starts)
    return _sample_grid(evaluate, xs, ys)


def _estimate_errors(Z: Floats, levels: Sequence[float], min_slope: float) -> Floats:
    """Return the largest error, in cells, beside each inner column (row 0) and each inner row (row 1) of square Z."""
    # Flat and contiguous is several times faster; what wraps around falls on the outer ring, which is dropped.
    z, row = Z.ravel(), len(Z)
    rise_y = z[row:] - z[:-row]
    size_x, size_y = np.abs(z[row : 1 - row] - z[row - 1 : -row]), np.abs(rise_y)
    # How much the field can change within half a cell. At a saddle only the twist shows it.
    max_change = np.abs(rise_y[1 : 1 - row] - rise_y[:-row])
    for size in (size_x[1:], size_x[:-1], size_y[row:], size_y[:-row]):
        max_change += size
    max_change *= 0.35
    gaps = np.abs(z[row:-row] - np.array(levels)[:, None]).min(axis=0)
    is_near = gaps < max_change
    is_near[::row] = is_near[row - 1 :: row] = False
    near = is_near.nonzero()[0]
    # Each node, its neighbours before and after it along each axis, and its diagonal neighbours.
    offsets = np.array([row, row - 1, 0, row + 1, 2 * row, -1, 1, 2 * row - 1, 2 * row + 1])
    stencil = z[offsets[:, None] + near]
    rise, next_rise = stencil[0] - stencil[1:3], stencil[3:5] - stencil[0]
    twist = np.abs(stencil[5] - stencil[6] - stencil[7] + stencil[8]) / 3
    # The geometric mean is exact on a Gaussian's tail, and 0 on a crest.
    squared_slopes = np.maximum(rise * next_rise, 0)
    # The twist can cancel the slope within half a cell, at a saddle that lies between nodes.
    slope = np.sqrt(np.maximum(squared_slopes[0] + squared_slopes[1] - 0.28 * twist * twist, 0))
    # Beside a crest, the slope that matters is the one that reaches the level.
    slope = np.maximum(slope, gaps[near] / 2)
    node_errors = np.maximum(np.abs(next_rise - rise), twist) / (slope + (min_slope + 1e-300))
    errors = np.zeros((2, row - 2))
    rows, columns = np.divmod(near - 1, row)
    np.maximum.at(errors[0], columns, node_errors[0])
    np.maximum.at(errors[1], rows, node_errors[1])
    return errors / 8
