"""Array types, the rounding unit that every tolerance is built from, and the order in which points are trained on."""

import math

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

EPS = float(np.finfo(np.float64).eps)


def round_to_power_of_two(value: float) -> float:
    """Return a unit near the positive `value`, by which division is exact."""
    return math.ldexp(1.0, math.frexp(value)[1] - 1)


def sort_rows(X: Floats, y: Floats) -> Indices:
    """Return the lexicographic order of the rows of [X, y]. Only rows that tie on the first column need the others."""
    order = X[:, 0].argsort(kind="stable")
    is_repeated = X[order[1:], 0] == X[order[:-1], 0]
    if is_repeated.any():
        is_tied = np.append(is_repeated, False) | np.append(False, is_repeated)
        tied = order[is_tied]
        order[is_tied] = tied[np.lexsort((y[tied], *X[tied].T[::-1]))]
    return order
