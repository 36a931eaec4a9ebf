"""Least squares in decimal arithmetic, for small problems whose weights cancel beyond double precision in any basis."""

import decimal
import math
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple, cast

import numpy as np

from marginlab.core.deadline import check_deadline
from marginlab.learning.arrays import EPS, Floats, Indices
from marginlab.learning.bases import Basis, BSplines, Gaussians, Monomials
from marginlab.learning.decimal_tables import tabulate_gaussians, tabulate_powers, tabulate_splines, to_decimals
from marginlab.learning.failures import IllConditioned
from marginlab.learning.formula_basis import FormulaBasis
from marginlab.learning.machine import Discriminant
from marginlab.learning.regression import MAX_ERROR, Counts
from marginlab.learning.rotation import Decimals

FEATURE_DIGITS = 60
# Points times features squared, up to which the normal equations take about a second.
MAX_WORK = 6_000_000
# A ridge this far below the smallest column picks the least ‖w‖, and changes nothing that the inputs' digits determine.
TIE_BREAK = Decimal("1e-80")
# Sums of products of slices stay exact in a float.
SLICE_BITS, SLICE_COUNT = 22, 9


class AxisTable(NamedTuple):
    """A function of decimal_tables, and its arguments after the values."""

    function: Callable[..., Any]
    arguments: tuple[object, ...]


@dataclass(frozen=True, eq=False)
class DecimalBasis:
    """Feature j is factors[j] times the product, over the axes, of column columns[j, axis] of that axis's table."""

    tables: list[AxisTable]
    columns: Indices
    factors: Floats

    def tabulate(self, axis: int, values: Floats) -> Decimals:
        check_deadline()
        function, arguments = self.tables[axis]
        return cast(Decimals, function(values, *arguments))

    def evaluate(self, X: Floats) -> Decimals:
        """Return the (n, m) features."""
        with decimal.localcontext(prec=FEATURE_DIGITS):
            parts = (self.tabulate(axis, X[:, axis])[:, columns] for axis, columns in enumerate(self.columns.T))
            return cast(Decimals, math.prod(parts, start=to_decimals(self.factors)))


@dataclass(frozen=True, eq=False)
class DecimalSum(Basis):
    """A Basis with one function, Σ weights[j]·φ_j + w0, which is summed before it is rounded to a float."""

    basis: DecimalBasis
    weights: Decimals
    w0: Decimal
    peak_width: float

    def __len__(self) -> int:
        return 1

    def __call__(self, X: Floats) -> Floats:
        with decimal.localcontext(prec=FEATURE_DIGITS):
            return cast(Floats, (self.basis.evaluate(X) @ self.weights + self.w0).astype(float)[:, None])

    def evaluate_grid(self, weights: Floats, xs: Floats, ys: Floats) -> Floats:
        with decimal.localcontext(prec=FEATURE_DIGITS):
            x_table, y_table = self.basis.tabulate(0, xs), self.basis.tabulate(1, ys)
            table = to_decimals(np.zeros((y_table.shape[1], x_table.shape[1])))
            np.add.at(table, tuple(self.basis.columns.T[::-1]), self.weights * to_decimals(self.basis.factors))
            sizes = np.abs(x_table).max(axis=0) + TIE_BREAK
            left = np.column_stack([y_table @ table * sizes, np.full(len(ys), self.w0)])
            right = np.column_stack([x_table / sizes, to_decimals(np.ones(len(xs)))])
            return float(weights[0]) * _multiply_by_slices(left, right)

    @property
    def grid_speedup(self) -> float:
        return 1000

    @property
    def width(self) -> float:
        return self.peak_width

    @property
    def is_smooth(self) -> bool:
        return False


def _multiply_by_slices(left: Decimals, right: Decimals) -> Floats:
    """Return left·rightᵀ, through exact floating-point products of fixed-point slices (Ozaki et al., 2012)."""

    def slice_rows(matrix: Decimals) -> tuple[Floats, list[Floats]]:
        sizes = np.abs(matrix).max(axis=1, keepdims=True) + TIE_BREAK
        integers = np.frompyfunc(int, 1, 1)(matrix / sizes * 2 ** (SLICE_BITS * SLICE_COUNT))
        slices = [integers >> SLICE_BITS * k for k in reversed(range(SLICE_COUNT))]
        slices[1:] = [part % 2**SLICE_BITS for part in slices[1:]]
        return sizes.astype(float), [part.astype(float) / 2**SLICE_BITS for part in slices]

    (left_sizes, left_slices), (right_sizes, right_slices) = slice_rows(left), slice_rows(right)
    total = np.zeros((len(left), len(right)))
    for level in range(SLICE_COUNT):
        check_deadline()
        total += (
            np.hstack(left_slices[: level + 1]) @ np.hstack(right_slices[level::-1]).T / 2.0 ** (SLICE_BITS * level)
        )
    return total * left_sizes * right_sizes.T


def build_decimal_basis(basis: Basis) -> DecimalBasis:
    match basis:
        case Monomials(powers, factors):
            tables = [AxisTable(tabulate_powers, (int(degree),)) for degree in powers.max(axis=0)]
            return DecimalBasis(tables, powers, factors)
        case Gaussians(centres, lam):
            axes = [np.unique(values, return_inverse=True) for values in centres.T]
            tables = [AxisTable(tabulate_gaussians, (values.tolist(), float(lam))) for values, _ in axes]
            columns = np.array([indices for _, indices in axes], dtype=np.intp).T
            return DecimalBasis(tables, columns, np.ones(len(basis)))
        case BSplines(knots, degree):
            tables = [AxisTable(tabulate_splines, (values.tolist(), degree)) for values in knots]
            columns = np.array(list(np.ndindex(*(len(values) - degree - 1 for values in knots))), dtype=np.intp)
            return DecimalBasis(tables, columns, np.ones(len(basis)))
        case FormulaBasis():
            # A formula need not factorise by axis.
            raise IllConditioned
    raise TypeError(f"basis of type {type(basis).__name__} has no decimal form")


def fit_least_squares(
    basis: Basis, sigma2: float | None, X: Floats, counts: Counts
) -> tuple[Discriminant, Discriminant]:
    """Return the discriminant and its feature form for the distinct points X, or raise IllConditioned."""
    # Above two inputs, a slice of the result could only be evaluated node by node, which is too slow in decimals.
    if len(X) * len(basis) ** 2 > MAX_WORK or X.shape[1] > 2:
        raise IllConditioned
    decimal_basis = build_decimal_basis(basis)
    Phi, total = decimal_basis.evaluate(X), to_decimals(counts.total)
    exponents = [size.adjusted() for size in np.abs(Phi).max(axis=0) if size] or [0]
    with decimal.localcontext(prec=2 * (max(exponents) - min(exponents)) + 2 * FEATURE_DIGITS):
        means, sums = total @ Phi / total.sum(), to_decimals(counts.sums)
        centred = Phi - means
        ridge = 1 / Decimal(sigma2) if sigma2 else TIE_BREAK.scaleb(2 * min(exponents))
        w = _solve_normal_equations(centred, total, sums, ridge)
        w0 = sums.sum() / total.sum() - means @ w
    discriminant = Discriminant(DecimalSum(decimal_basis, w, w0, basis.width), np.ones(1), 0.0, 64 * EPS)
    # A g that changes with the last bit of a coordinate has fitted the rounding of the inputs.
    g = discriminant(X)
    for axis in np.eye(X.shape[1], dtype=bool):
        if not np.abs(discriminant(np.where(axis, np.nextafter(X, np.inf), X)) - g).max() <= MAX_ERROR:
            raise IllConditioned
    return discriminant, Discriminant(basis, w.astype(float), float(w0), discriminant.noise)


def _solve_normal_equations(Phi: Decimals, row_weights: Decimals, sums: Decimals, ridge: Decimal) -> Decimals:
    """Solve (Φᵀ·diag(row_weights)·Φ + ridge·I)w = Φᵀ·sums by elimination, in the upper triangle."""
    size, weighted = Phi.shape[1], Phi * row_weights[:, None]
    system = np.zeros((size, size + 1), dtype=object)
    system[:, -1] = sums @ Phi
    for k in range(size):
        check_deadline()
        system[k, k:-1] = weighted[:, k] @ Phi[:, k:]
        system[k, k] += ridge
        system[k, k:] -= system[:k, k] / system.diagonal()[:k] @ system[:k, k:]
        if system[k, k] <= 0:
            raise IllConditioned
    w = np.zeros(size, dtype=object)
    for k in reversed(range(size)):
        w[k] = (system[k, -1] - system[k, k:-1] @ w[k:]) / system[k, k]
    return w
