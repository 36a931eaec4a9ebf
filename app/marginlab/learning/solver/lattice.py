"""The radial basis as a sum over the nodes t of a square lattice, which gives it explicit features.

exp(-λ‖x - z‖²) is proportional to the integral over t of φ_t(x)·φ_t(z), with φ_t(x) = exp(-2λ‖x - t‖²). The trapezoid
rule with a step of π/(2√(λ·depth)) finds that integral to a relative error of about exp(-depth). The features are local
and factorise by axis, so a product with them is a few small matrix products. Lengths are in steps throughout.
"""

import math
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.linalg import lapack

from marginlab.learning.arrays import Floats, Indices
from marginlab.learning.bases import evaluate_gaussian
from marginlab.learning.solver.factors import Solver

# At this depth the rule's error is below the rounding unit.
EXACT_DEPTH = 38.0
# A factor's Gaussians are truncated at exp(-CUTOFF). Its normal matrix needs that accuracy at any depth.
CUTOFF = 18.0
STRIP_POINTS = 400
MAX_LATTICE_DIMENSION = 2


class Lattice:
    """The nodes around points that are sorted by x1. Here φ_t(x) = scale·exp(-rate·‖position - t‖²)."""

    def __init__(self, X: Floats, lam: float, depth: float) -> None:
        self.depth, self.rate = depth, math.pi**2 / (2 * depth)
        self.scale: float = (math.pi / depth) ** (X.shape[1] / 4)
        self.margin = depth / math.pi
        self.positions = np.zeros((len(X), 2))
        for axis, values in enumerate(X.T):
            self.positions[:, axis] = self._convert_to_steps(values, math.pi / (2 * math.sqrt(lam * depth)))
        self.shape = tuple(
            math.floor(maximum + self.margin) + 1 if maximum else 1 for maximum in self.positions.max(axis=0)
        )

    def _convert_to_steps(self, values: Floats, step: float) -> Floats:
        """Gaps wider than the kernel's support are shortened, so that an outlier costs only its own nodes."""
        ordered, radius = np.sort(values), 2 * self.margin
        gaps = np.flatnonzero(np.diff(ordered) > radius * step)
        firsts, lasts = ordered[[0, *gaps + 1]], ordered[[*gaps, -1]]
        lengths = (lasts - firsts) / step + radius
        cluster = firsts.searchsorted(values, side="right") - 1
        positions: Floats = (values - firsts[cluster]) / step + (lengths.cumsum() - lengths + self.margin)[cluster]
        return positions

    @cached_property
    def _gaussians(self) -> _GaussianTables:
        return _GaussianTables(self.positions, self.shape, self.rate, math.sqrt(self.depth / self.rate))

    def multiply(self, beta: Floats) -> Floats:
        """Return Kβ."""
        return self._gaussians.sum_at_positions(self.scale**2 * self._gaussians.sum_at_nodes(beta))


class LatticeFactor:
    """The features of the nodes that have a point nearby. Their normal matrix is banded, and cheap to form:

    φ_s(x)·φ_t(x) = exp(-λ‖s - t‖²)·exp(-4λ‖x - (s + t)/2‖²), so one table over the midpoints gives every entry.
    """

    def __init__(self, lattice: Lattice) -> None:
        self._lattice = lattice
        rows, columns = lattice.shape
        radius = math.sqrt(CUTOFF / lattice.rate)
        self._gaussians = _GaussianTables(lattice.positions, lattice.shape, lattice.rate, radius)
        self._half_steps = 2 * rows - 1, 2 * columns - 1
        self._midpoints = _GaussianTables(
            2 * lattice.positions, self._half_steps, lattice.rate / 2, math.sqrt(2) * radius
        )
        density = self._midpoints.sum_at_nodes(np.ones(len(lattice.positions))).reshape(self._half_steps)[::2, ::2]
        self._nodes = np.flatnonzero(density > math.exp(-lattice.depth))
        last_neighbours = self._nodes + int(math.sqrt(2) * radius) * columns + math.ceil(radius / 2)
        self.bandwidth = int(
            (self._nodes.searchsorted(last_neighbours, side="right") - np.arange(len(self._nodes))).max()
        )

    def __len__(self) -> int:
        return len(self._nodes)

    def project(self, beta: Floats) -> Floats:
        return self._lattice.scale * self._gaussians.sum_at_nodes(beta)[self._nodes]

    def expand(self, w: Floats) -> Floats:
        node_weights = np.zeros(math.prod(self._lattice.shape))
        node_weights[self._nodes] = self._lattice.scale * w
        return self._gaussians.sum_at_positions(node_weights)

    def factorise_normal(self, weights: Floats, ridge: float) -> Solver:
        midpoint, overlaps = self._entries
        # Both tables have a floor, since arithmetic is slow near underflow.
        normal = (self._midpoints.sum_at_nodes(weights) + 1e-30 * ridge).take(midpoint)
        normal *= overlaps
        normal[:, 0] += ridge
        factor, error_code = lapack.dpbtrf(normal.T, lower=True, overwrite_ab=True)
        if error_code:
            raise ArithmeticError
        return lambda right: lapack.dpbtrs(factor, right, lower=True)[0]

    @cached_property
    def _entries(self) -> tuple[Indices, Floats]:
        """For each node s and the nodes t that follow it, the index of their midpoint, and exp(-λ‖s - t‖²) scaled."""
        lattice = self._lattice
        row, column = np.divmod(self._nodes, lattice.shape[1])
        midpoint_indices = (row * self._half_steps[1] + column)[:, None]
        next_indices = sliding_window_view(
            np.pad(midpoint_indices[:, 0], (0, self.bandwidth - 1), "edge"), self.bandwidth
        )
        x_table, y_table = (np.square(np.arange(1.0 - count, count)) for count in lattice.shape)
        by_offset = lattice.scale**2 * evaluate_gaussian(lattice.rate / 2, np.add.outer(x_table, y_table).ravel()).clip(
            1e-30
        )
        return next_indices + midpoint_indices, by_offset.take(next_indices - (midpoint_indices - len(by_offset) // 2))


class _GaussianTables:
    """exp(-rate·‖position - node‖²), stored by axis, for each strip of positions and the nodes within `radius`."""

    def __init__(self, positions: Floats, shape: tuple[int, ...], rate: float, radius: float) -> None:
        self._shape, self._count = shape, len(positions)
        self._strips: list[tuple[slice, tuple[slice, ...], Floats, Floats]] = []
        for start in range(0, len(positions), STRIP_POINTS):
            strip = slice(start, start + STRIP_POINTS)
            window, tables = [], []
            for values, count in zip(positions[strip].T, shape, strict=True):
                low, high = max(math.ceil(values.min() - radius), 0), min(math.floor(values.max() + radius) + 1, count)
                window.append(slice(low, high))
                tables.append(evaluate_gaussian(rate, np.square(np.arange(low, high)[:, None] - values)))
            self._strips.append((strip, tuple(window), tables[0], tables[1]))

    def sum_at_nodes(self, weights: Floats) -> Floats:
        """Return at each node the weighted sum over the positions."""
        total = np.zeros(self._shape)
        for strip, window, x_table, y_table in self._strips:
            total[window] += (x_table * weights[strip]) @ y_table.T
        return total.ravel()

    def sum_at_positions(self, weights: Floats) -> Floats:
        """Return at each position the weighted sum over the nodes."""
        total, table = np.empty(self._count), weights.reshape(self._shape)
        for strip, window, x_table, y_table in self._strips:
            np.einsum("ij,ij->j", table[window] @ y_table, x_table, out=total[strip])
        return total
