"""A sum of Gaussians on the finest uniform grid, at a cost per node that is independent of the number of terms.

A Gaussian of width σ is the convolution of two of width σ/√2, and the trapezoidal rule gives that integral almost
exactly. So the sum of the narrower Gaussians is sampled on a coarse grid, which is then filtered along each axis.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from marginlab.core.deadline import check_deadline
from marginlab.geometry.grid import MIN_CELL_SIZE, Grid
from marginlab.geometry.view import PIXELS
from marginlab.learning.arrays import EPS, Floats
from marginlab.learning.bases import Gaussians
from marginlab.learning.machine import Discriminant

CELL_COUNT = math.ceil(PIXELS / MIN_CELL_SIZE)
LINES = np.linspace(0, PIXELS, CELL_COUNT + 1)
# In units of σ. The trapezoidal rule's error is 2·exp(-π²/(2·spacing²)), and the truncation's is below exp(-radius²).
MAX_SPACING, FILTER_RADIUS = 0.4, 5.5
# The errors of both axes together, as a fraction of Σ|w|.
RELATIVE_ERROR = 3e-13
# The error allowed, as a fraction of the distance from the bias to the nearest level.
MAX_LEVEL_ERROR = 1e-6
# With fewer fine cells than this per coarse cell, a quadtree is faster.
MIN_STRIDE = 2
# The rows per matrix product. Fewer are slow in BLAS, and more need a longer filter.
BLOCK_ROWS = 24


def build_gaussian_grid(g: Discriminant, origin: Floats, pixel: Floats, levels: Sequence[float]) -> Grid | None:
    """Sample g at origin + pixel·(x, y), or return None unless it is a sum of Gaussians that this method resolves."""
    basis = g.basis
    if not (isinstance(basis, Gaussians) and basis.is_separable):
        return None
    cell_sizes = pixel * LINES[1]
    widths = (basis.width / cell_sizes).tolist()
    error = RELATIVE_ERROR * (np.abs(g.weights).sum() + abs(g.w0))
    min_gap = min(abs(level - g.w0) for level in levels)
    if not (MAX_SPACING * min(widths) >= MIN_STRIDE and max(widths) < math.inf and error < MAX_LEVEL_ERROR * min_gap):
        return None
    x_filter, y_filter = map(_Filter, widths)
    xs, ys = origin[0] + cell_sizes[0] * x_filter.inputs, origin[1] + cell_sizes[1] * y_filter.inputs
    # Each filter divides a peak's height by √2.
    coarse = basis.halve_variance().evaluate_grid(2 * g.weights, xs, ys) + g.w0
    # Far tails would give subnormal products, which are slow.
    coarse[np.abs(coarse) < EPS * error] = 0
    check_deadline()
    return Grid(LINES, LINES, y_filter.apply(x_filter.apply(coarse.T).T))


class _Filter:
    """The convolution along one axis, from samples at `inputs` to LINES. `width` and `inputs` are in fine cells."""

    def __init__(self, width: float) -> None:
        stride = math.floor(MAX_SPACING * width)
        self._step = max(BLOCK_ROWS // stride, 1)
        row_count, padding = min(self._step * stride, len(LINES)), math.floor(FILTER_RADIUS * width / stride)
        block_count = math.ceil(len(LINES) / row_count)
        self.inputs = np.arange(-padding, block_count * self._step + padding + 1) * float(stride)
        offsets = np.arange(row_count)[:, None] - self.inputs[: self._step + 2 * padding + 1]
        self._taps = np.exp(-np.square(offsets / width))
        self._taps /= self._taps.sum(axis=1, keepdims=True)

    def apply(self, samples: Floats) -> Floats:
        """Return one row per entry of LINES, from one row of `samples` per entry of `inputs`."""
        windows = sliding_window_view(np.ascontiguousarray(samples), self._taps.shape[1], axis=0)[:: self._step]
        rows: Floats = (self._taps @ windows.swapaxes(1, 2)).reshape(-1, samples.shape[1])
        return rows[: len(LINES)]
