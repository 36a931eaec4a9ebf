"""Families of basis functions φ. Every g is a weighted sum of one family, whether of features or of kernel terms."""

import math
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import cast

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from marginlab.core.deadline import check_deadline
from marginlab.learning.arrays import Floats, Indices, Mask
from marginlab.learning.node_sums import factor_tanh, sum_products, sum_tanh

# Matrices of basis values are built this many entries at a time, which bounds memory and suits the cache.
BLOCK_ENTRIES = 2**16
# exp is slow where it underflows. The product of two values at this floor is still a normal number.
MIN_EXPONENT = -340.0
# Up to this λ‖x‖² + λ‖z‖², expanding the square loses two digits at most, and the exponent stays above its floor.
MAX_CANCELLED_EXPONENT = -MIN_EXPONENT / 2
# As a fraction of the distance between knots.
KNOT_ROUNDING = 1e-13


class Basis(ABC):
    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def __call__(self, X: Floats) -> Floats:
        """Return the (n, m) matrix φ_j(X[i])."""

    def evaluate_grid(self, weights: Floats, xs: Floats, ys: Floats) -> Floats:
        """Return the (len(ys), len(xs)) matrix of Σ w_j φ_j(x, y), for a basis of two inputs.

        A family that factorises by axis overrides this with little more than one matrix product.
        """
        nodes = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
        return compute_weighted_sum(self, weights, nodes).reshape(len(ys), len(xs))

    def evaluate_nodes(self, weights: Floats, xs: Floats, ys: Floats, columns: Indices, rows: Indices) -> Floats:
        """Return Σ w_j φ_j at the nodes (xs[columns], ys[rows]) of an ascending grid, for each row of `weights`."""
        if len(xs) * len(ys) * len(weights) <= self.grid_speedup * len(rows):
            indices = rows * len(xs) + columns
            return np.array([self.evaluate_grid(row, xs, ys).take(indices) for row in weights])
        return self._evaluate_sparse_nodes(weights, xs, ys, columns, rows)

    def _evaluate_sparse_nodes(
        self, weights: Floats, xs: Floats, ys: Floats, columns: Indices, rows: Indices
    ) -> Floats:
        return compute_weighted_sum(self, weights.T, np.column_stack([xs[columns], ys[rows]])).T

    @property
    def grid_speedup(self) -> float:
        """About how many nodes `evaluate_grid` evaluates in the time of one sparse node."""
        return 0

    @property
    def width(self) -> float:
        """The width of the narrowest peak that could lie between two samples: inf if there is none, 0 if unknown."""
        return math.inf

    @property
    def is_smooth(self) -> bool:
        """Whether second differences on a grid that resolves `width` predict the curvature between its nodes."""
        return True


def split_rows(row_count: int, column_count: int) -> Iterator[slice]:
    """Yield slices of the rows of a (row_count, column_count) matrix that is too large to store whole."""
    step = max(1, BLOCK_ENTRIES // max(column_count, 1))
    for start in range(0, row_count, step):
        check_deadline()
        yield slice(start, start + step)


def compute_weighted_sum(basis: Basis, weights: Floats, X: Floats) -> Floats:
    """Return Σ w_j φ_j at each row of X, for `weights` or for each of its columns."""
    total = np.empty((len(X), *weights.shape[1:]))
    for rows in split_rows(len(X), len(basis)):
        total[rows] = basis(X[rows]) @ weights
    return total


def evaluate_gaussian(lam: float, squared_distances: Floats) -> Floats:
    """Return exp(-λd²), overwriting d²."""
    squared_distances *= -lam
    return np.exp(np.maximum(squared_distances, MIN_EXPONENT, out=squared_distances), out=squared_distances)


def _tabulate_powers(values: Floats, powers: Indices) -> Floats:
    table = np.ones((powers.max() + 1, len(values)))
    for power in range(1, len(table)):
        np.multiply(table[power - 1], values, out=table[power])
    return table.take(powers, axis=0).T


@dataclass(frozen=True, eq=False)
class KernelSections(Basis):
    """φ_j(x) = kernel(x, centres[j]), for a kernel with no fast path."""

    kernel: Callable[[Floats, Floats], Floats]
    centres: Floats

    def __len__(self) -> int:
        return len(self.centres)

    def __call__(self, X: Floats) -> Floats:
        return self.kernel(X, self.centres)

    @property
    def width(self) -> float:
        return 0.0


@dataclass(frozen=True, eq=False)
class Monomials(Basis):
    """φ_j(x) = factors[j] · Π x[axis]^powers[j, axis], with x measured from `origin` if there is one."""

    powers: Indices
    factors: Floats
    origin: Floats | None = None

    def __len__(self) -> int:
        return len(self.factors)

    def __call__(self, X: Floats) -> Floats:
        values = self.factors
        if self.origin is not None:
            X = X - self.origin
        if X.shape[1] > 2:
            # With many inputs, most powers are 0.
            columns = np.concatenate([X, np.ones((len(X), 1))], axis=1)
            for axes in self.factor_axes:
                values = values * columns.take(axes, axis=1)
            return values
        for axis, powers in enumerate(self.powers.T):
            values = values * _tabulate_powers(X[:, axis], powers)
        return values

    @cached_property
    def factor_axes(self) -> Indices:
        """Column j lists the axes whose product is monomial j, padded to the degree with an index past the last."""
        return np.asarray((self.powers.cumsum(axis=1) <= np.arange(max(self.degree, 1))[:, None, None]).sum(axis=2))

    def evaluate_grid(self, weights: Floats, xs: Floats, ys: Floats) -> Floats:
        if self.origin is not None:
            xs, ys = xs - self.origin[0], ys - self.origin[1]
        # Coefficients by the powers of y and of x, so that the product's inner size is only the degree + 1.
        coefficients = np.zeros((self.degree + 1, self.degree + 1))
        np.add.at(coefficients, (self.powers[:, 1], self.powers[:, 0]), weights * self.factors)
        table = np.vander(np.concatenate([xs, ys]), self.degree + 1, increasing=True)
        return cast(Floats, table[len(xs) :] @ coefficients @ table[: len(xs)].T)

    def _evaluate_sparse_nodes(
        self, weights: Floats, xs: Floats, ys: Floats, columns: Indices, rows: Indices
    ) -> Floats:
        if self.origin is not None:
            xs, ys = xs - self.origin[0], ys - self.origin[1]
        x_table, y_table = _tabulate_powers(xs, self.powers[:, 0]).T, _tabulate_powers(ys, self.powers[:, 1]).T
        total, coefficients = np.empty((len(weights), len(rows))), weights * self.factors
        for part in split_rows(len(rows), len(self)):
            total[:, part] = coefficients @ (x_table.take(columns[part], axis=1) * y_table.take(rows[part], axis=1))
        return total

    @property
    def grid_speedup(self) -> float:
        return min(len(self), 30)

    @cached_property
    def degree(self) -> int:
        return int(self.powers.sum(axis=1).max())

    @property
    def is_complete(self) -> bool:
        """Whether, with a bias, these span every polynomial of their degree, wherever the origin is."""
        present = {tuple(powers) for powers in self.powers[self.factors != 0].tolist() if any(powers)}
        return len(present) == math.comb(self.degree + self.powers.shape[1], self.degree) - 1


@dataclass(frozen=True, eq=False)
class Gaussians(Basis):
    """φ_j(x) = exp(-λ‖x - centres[j]‖²)."""

    centres: Floats
    lam: float

    def __len__(self) -> int:
        return len(self.centres)

    def __call__(self, X: Floats) -> Floats:
        if X.shape[1] > 2 and len(self) and (exponents := self._compute_exponents(X)) is not None:
            return np.exp(exponents, out=exponents)
        # ‖x‖² + ‖z‖² - 2xᵀz cancels when two points nearly coincide; cdist subtracts first.
        return evaluate_gaussian(self.lam, cdist(*self.convert_to_euclidean(X), "sqeuclidean"))

    def _compute_exponents(self, X: Floats) -> Floats | None:
        """Return -λ‖x - z‖² as one matrix product in the precision of X, or None if its terms would cancel too much."""
        rows = self._augment_points(X)
        if -(rows[:, -1].min(initial=0) + self._columns[-2].min()) > MAX_CANCELLED_EXPONENT:
            return None
        return cast(Floats, rows @ self._columns)

    def _augment_points(self, X: Floats) -> Floats:
        """Return the rows (u, 1, -‖u‖²/2), where u = √(2λ)·(x - the mean centre)."""
        rows = np.ones((len(X), X.shape[1] + 2), X.dtype)
        rows[:, :-2] = scaled = (X - self._mean) * math.sqrt(2 * self.lam)
        rows[:, -1] = -0.5 * np.einsum("ij,ij->i", scaled, scaled)
        return rows

    @cached_property
    def _mean(self) -> Floats:
        return cast(Floats, self.centres.sum(axis=0) / len(self))

    @cached_property
    def _columns(self) -> Floats:
        return self._augment_points(self.centres).T[[*range(self.centres.shape[1]), -1, -2]]

    def convert_to_euclidean(self, X: Floats) -> tuple[Floats, Floats]:
        """Return X and the centres, in coordinates in which the Gaussians are round."""
        return X, self.centres

    def select(self, is_selected: Mask) -> Gaussians:
        return replace(self, centres=self.centres[is_selected])

    def halve_variance(self) -> Gaussians:
        """Return the terms whose convolution with exp(-2λ‖x‖²) is proportional to these."""
        return replace(self, lam=2 * self.lam)

    @property
    def is_separable(self) -> bool:
        """Whether each term is a product of one factor per axis."""
        return True

    def find_nearest(self, X: Floats) -> tuple[Floats, Indices]:
        """Return the distance from each row of X to the nearest centre, and its index."""
        points, centres = self.convert_to_euclidean(X)
        return cast(tuple[Floats, Indices], KDTree(centres).query(points))

    def tabulate_first_axis(self, part: slice, xs: Floats) -> Floats:
        return evaluate_gaussian(self.lam, np.square(xs - self.centres[part, :1]))

    def evaluate_grid(self, weights: Floats, xs: Floats, ys: Floats) -> Floats:
        def evaluate_block(part: slice) -> Floats:
            y_table = evaluate_gaussian(self.lam, np.square(ys - self.centres[part, 1:]))
            return cast(Floats, (y_table.T * weights[part]) @ self.tabulate_first_axis(part, xs))

        return reduce(operator.iadd, map(evaluate_block, split_rows(max(len(self), 1), (len(xs) + len(ys)) // 8)))

    def _evaluate_sparse_nodes(
        self, weights: Floats, xs: Floats, ys: Floats, columns: Indices, rows: Indices
    ) -> Floats:
        x_table = np.ascontiguousarray(self.tabulate_first_axis(slice(None), xs).T)
        y_table = evaluate_gaussian(self.lam, np.square(ys[:, None] - self.centres[:, 1]))
        return sum_products(weights, x_table, y_table, columns, rows, 2 * math.exp(MIN_EXPONENT))

    @property
    def grid_speedup(self) -> float:
        return 15 if self.is_separable else 0

    @property
    def width(self) -> float:
        return 1 / math.sqrt(2 * self.lam)


@dataclass(frozen=True, eq=False)
class Sigmoids(Basis):
    """φ_j(x) = tanh(λ xᵀcentres[j] - θ). On a slice, θ has one value per centre."""

    centres: Floats
    lam: float
    theta: float | Floats

    def __len__(self) -> int:
        return len(self.centres)

    def __call__(self, X: Floats) -> Floats:
        return cast(Floats, np.tanh(self.lam * (X @ self.centres.T) - self.theta))

    def evaluate_grid(self, weights: Floats, xs: Floats, ys: Floats) -> Floats:
        if (tables := factor_tanh(*self._tabulate_arguments(xs, ys))) is None:
            row_indices, columns = np.indices((len(ys), len(xs))).reshape(2, -1)
            return self._evaluate_sparse_nodes(weights[None], xs, ys, columns, row_indices).reshape(len(ys), -1)
        (u, v), total = tables, np.empty((len(ys), len(xs)))
        for rows in split_rows(len(ys), u.size):
            ratios = u + v[rows, None]
            total[rows] = np.divide(v[rows, None], ratios, out=ratios) @ weights
        return float(weights.sum()) - 2 * total

    def _evaluate_sparse_nodes(
        self, weights: Floats, xs: Floats, ys: Floats, columns: Indices, rows: Indices
    ) -> Floats:
        return sum_tanh(weights, *self._tabulate_arguments(xs, ys), columns, rows)

    def locate_steps(self, centre: Floats, aspect: Floats) -> Floats:
        """Return the point of each line λxᵀz = θ that a box around `centre`, with sides in `aspect`, reaches first."""
        directions = np.sign(self.centres) * aspect
        distances = (self.theta / self.lam - self.centres @ centre) / (self.centres * directions).sum(axis=1)
        return cast(Floats, centre + distances[:, None] * directions)

    def _tabulate_arguments(self, xs: Floats, ys: Floats) -> tuple[Floats, Floats]:
        slopes = self.lam * self.centres
        return xs[:, None] * slopes[:, 0], ys[:, None] * slopes[:, 1] - self.theta

    @property
    def width(self) -> float:
        steepest = self.lam * float(np.abs(self.centres).max(initial=0))
        return 1 / steepest if steepest else math.inf


@dataclass(frozen=True, eq=False)
class BSplines(Basis):
    """Products of one B-spline per axis, the last axis varying fastest. They are constant beyond the end knots."""

    knots: tuple[Floats, ...]
    degree: int

    def __len__(self) -> int:
        return math.prod(self.shape)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(knots) - self.degree - 1 for knots in self.knots)

    @property
    def is_smooth(self) -> bool:
        return False

    def __call__(self, X: Floats) -> Floats:
        values = self.tabulate_axis(0, X[:, 0])
        for axis in range(1, len(self.knots)):
            table = self.tabulate_axis(axis, X[:, axis])
            values = (values[:, :, None] * table[:, None, :]).reshape(len(X), values.shape[1] * table.shape[1])
        return values

    def evaluate_grid(self, weights: Floats, xs: Floats, ys: Floats) -> Floats:
        x_table, y_table = self.tabulate_axis(0, xs), self.tabulate_axis(1, ys)
        return cast(Floats, y_table @ weights.reshape(x_table.shape[1], -1).T @ x_table.T)

    @property
    def grid_speedup(self) -> float:
        return 100

    @property
    def width(self) -> float:
        return min(float(knots[self.degree + 1] - knots[0]) for knots in self.knots) / 2

    def tabulate_axis(self, axis: int, values: Floats) -> Floats:
        # Imported here because it adds a tenth to the start-up time and few fits need it.
        from scipy.interpolate import BSpline

        knots = self.knots[axis]
        splines = BSpline.construct_fast(knots, np.eye(len(knots) - self.degree - 1), self.degree)
        table = np.asarray(splines(values.clip(knots[0], knots[-1])), dtype=np.float64)
        # A value within rounding of a knot does not reach the spline that starts there.
        table[table < KNOT_ROUNDING**self.degree] = 0
        return table
