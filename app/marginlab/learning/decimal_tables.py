"""Basis functions of one coordinate, in decimal arithmetic. Exported scripts include this source."""

from decimal import Decimal
from typing import Any

import numpy as np


def to_decimals(values: Any) -> Any:
    """Return an array of objects with the exact value of each float."""
    return np.frompyfunc(Decimal, 1, 1)(np.asarray(values, dtype=float))


def tabulate_powers(values: Any, degree: int) -> Any:
    """Return x⁰, x¹, … up to `degree`, one row per value."""
    return np.column_stack([to_decimals(np.ones(len(values))), *[to_decimals(values)] * degree]).cumprod(axis=1)


def tabulate_gaussians(values: Any, centres: Any, lam: float) -> Any:
    """Return exp(-lam·(x - centre)²), one row per value."""
    return np.exp(-Decimal(lam) * (to_decimals(values)[:, None] - to_decimals(centres)) ** 2)


def tabulate_splines(values: Any, knots: Any, degree: int) -> Any:
    """Return the B-splines by the Cox-de Boor recursion, one row per value. They are constant beyond the end knots."""
    x, t = to_decimals(np.clip(values, knots[0], knots[-1]))[:, None], to_decimals(knots)
    intervals = np.clip(np.searchsorted(knots, values, side="right") - 1, degree, len(knots) - degree - 2)
    table = to_decimals(intervals[:, None] == np.arange(len(knots) - 1))
    for k in range(1, degree + 1):
        shares = (x - t[:-k]) / np.where(t[k:] == t[:-k], 1, t[k:] - t[:-k])
        table = (shares * table)[:, :-1] + ((1 - shares) * table)[:, 1:]
    return table
