"""The restriction of g to a plane, as a sum over a basis of two inputs, so that the tracer's fast paths apply."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, singledispatch
from typing import cast

import numpy as np

from marginlab.learning.arrays import EPS, Floats, Indices, Mask
from marginlab.learning.bases import (
    Basis,
    BSplines,
    Gaussians,
    KernelSections,
    Monomials,
    Sigmoids,
    evaluate_gaussian,
    split_rows,
)
from marginlab.learning.kernels import Polynomial
from marginlab.learning.machine import Discriminant

# Axes whose cosine is below this are orthogonal but for rounding.
MAX_ORTHOGONAL_COSINE = 64 * EPS

type WeightedBasis = tuple[Basis, Floats]


@dataclass(frozen=True, eq=False)
class Frame:
    """The plane x = origin + s·axes[0] + t·axes[1] in scaled coordinates, with axes of unit length.

    `centre` is an (s, t) among the points. Powers that are measured from it do not cancel there.
    """

    origin: Floats
    axes: Floats
    centre: Floats = field(default_factory=lambda: np.zeros(2))

    def embed(self, positions: Floats) -> Floats:
        return cast(Floats, self.origin + positions @ self.axes)

    def project(self, X: Floats) -> Floats:
        """Return the (s, t) of the position on the plane that is nearest to each row of X."""
        return cast(Floats, (X - self.origin) @ self._projectors)

    @cached_property
    def _projectors(self) -> Floats:
        return np.linalg.solve(self.axes @ self.axes.T, self.axes).T


def restrict_discriminant(g: Discriminant, frame: Frame) -> Discriminant:
    """Return g as a function of (s, t)."""
    if g.is_constant:
        return replace(g, basis=Monomials(np.eye(2, dtype=np.intp), np.ones(2)), weights=np.zeros(2))
    basis, weights = _restrict_basis(g.basis, g.weights, frame)
    return replace(g, basis=basis, weights=weights)


@singledispatch
def _restrict_basis(basis: Basis, weights: Floats, frame: Frame) -> WeightedBasis:
    return _EmbeddedBasis(basis, frame), weights


@dataclass(frozen=True, eq=False)
class _EmbeddedBasis(Basis):
    """Any basis, evaluated at each position of the plane."""

    basis: Basis
    frame: Frame

    def __len__(self) -> int:
        return len(self.basis)

    def __call__(self, X: Floats) -> Floats:
        return self.basis(self.frame.embed(X))

    @property
    def width(self) -> float:
        return self.basis.width

    @property
    def is_smooth(self) -> bool:
        return self.basis.is_smooth


@_restrict_basis.register
def _restrict_gaussians(basis: Gaussians, weights: Floats, frame: Frame) -> WeightedBasis:
    centres = frame.project(basis.centres)
    squared_heights = np.square(basis.centres - frame.embed(centres)).sum(axis=1)
    return _RaisedGaussians(centres, basis.lam, squared_heights, float(frame.axes[0] @ frame.axes[1])), weights


@dataclass(frozen=True, eq=False)
class _RaisedGaussians(Gaussians):
    """Gaussians centred at a height above `centres`, on a plane whose axes have this `cosine`.

    The heights stay in the exponent: as factors of the weights they would underflow, and tails can decide a class.
    """

    squared_heights: Floats
    cosine: float

    def select(self, is_selected: Mask) -> Gaussians:
        return replace(self, centres=self.centres[is_selected], squared_heights=self.squared_heights[is_selected])

    def halve_variance(self) -> Gaussians:
        return replace(self, lam=2 * self.lam, squared_heights=self.squared_heights / 2)

    def convert_to_euclidean(self, X: Floats) -> tuple[Floats, Floats]:
        shear = np.array([[1, 0, 0], [self.cosine, math.sqrt(1 - self.cosine**2), 0]])
        centres = self.centres @ shear
        centres[:, 2] = np.sqrt(self.squared_heights)
        return X @ shear, centres

    def evaluate_grid(self, weights: Floats, xs: Floats, ys: Floats) -> Floats:
        return self._implementation.evaluate_grid(self, weights, xs, ys)

    def _evaluate_sparse_nodes(
        self, weights: Floats, xs: Floats, ys: Floats, columns: Indices, rows: Indices
    ) -> Floats:
        return self._implementation._evaluate_sparse_nodes(self, weights, xs, ys, columns, rows)

    @property
    def is_separable(self) -> bool:
        return abs(self.cosine) <= MAX_ORTHOGONAL_COSINE

    @property
    def _implementation(self) -> type[Basis]:
        return Gaussians if self.is_separable else Basis

    def tabulate_first_axis(self, part: slice, xs: Floats) -> Floats:
        return evaluate_gaussian(self.lam, np.square(xs - self.centres[part, :1]) + self.squared_heights[part, None])


@_restrict_basis.register
def _restrict_sigmoids(basis: Sigmoids, weights: Floats, frame: Frame) -> WeightedBasis:
    thresholds = basis.theta - basis.lam * (basis.centres @ frame.origin)
    return Sigmoids(basis.centres @ frame.axes.T, basis.lam, thresholds), weights


@_restrict_basis.register
def _restrict_monomials(basis: Monomials, weights: Floats, frame: Frame) -> WeightedBasis:
    constants = frame.embed(frame.centre) - (0 if basis.origin is None else basis.origin)
    forms = np.vstack([np.column_stack([constants, frame.axes.T]), [1, 0, 0]])
    return _expand_products(forms[basis.factor_axes], weights * basis.factors, frame.centre)


@dataclass(frozen=True)
class _EmbeddedKernel:
    """A kernel between positions on the plane and centres, each of which is its (s, t) and then its own coordinates."""

    kernel: Callable[[Floats, Floats], Floats]
    frame: Frame

    def __call__(self, positions: Floats, centres: Floats) -> Floats:
        return self.kernel(self.frame.embed(positions), centres[:, 2:])


@_restrict_basis.register
def _restrict_sections(basis: KernelSections, weights: Floats, frame: Frame) -> WeightedBasis:
    kernel, centres = basis.kernel, basis.centres
    if not isinstance(kernel, Polynomial):
        return KernelSections(_EmbeddedKernel(kernel, frame), np.hstack([frame.project(centres), centres])), weights
    forms = kernel.lam * (centres @ np.vstack([frame.embed(frame.centre), frame.axes]).T) + [kernel.theta, 0, 0]
    return _expand_products(np.repeat(forms[None], kernel.p, axis=0), weights, frame.centre)


def _expand_products(forms: Floats, weights: Floats, centre: Floats) -> WeightedBasis:
    """Expand Σ_j weights[j]·Π_k forms[k, j]·(1, s, t) in monomials, with (s, t) measured from `centre`."""
    size = len(forms) + 1
    total = np.zeros((size, size))
    for part in split_rows(len(weights), size * size):
        table = np.zeros((size, size, len(weights[part])))
        table[0, 0] = weights[part]
        for constant, s_slope, t_slope in forms[:, part].transpose(0, 2, 1):
            previous, table = table, table * constant
            table[1:] += previous[:-1] * s_slope
            table[:, 1:] += previous[:, :-1] * t_slope
        total += table.sum(axis=2)
    powers = np.argwhere(np.add.outer(range(size), range(size)) < size)
    return Monomials(powers, np.ones(len(powers)), centre), total[*powers.T]


@_restrict_basis.register
def _restrict_splines(basis: BSplines, weights: Floats, frame: Frame) -> WeightedBasis:
    if np.count_nonzero(frame.axes) > 2 or frame.axes.min() < 0:
        return _EmbeddedBasis(basis, frame), weights
    # The plane is that of two features, so the splines of every other feature are constant on it.
    free_axes = frame.axes.argmax(axis=1).tolist()
    table = np.moveaxis(weights.reshape(basis.shape), free_axes, (0, 1))
    for axis in reversed(range(len(basis.knots))):
        if axis not in free_axes:
            table = table @ basis.tabulate_axis(axis, frame.origin[axis, None])[0]
    knots = tuple(basis.knots[axis] - frame.origin[axis] for axis in free_axes)
    return BSplines(knots, basis.degree), cast(Floats, table.ravel())
