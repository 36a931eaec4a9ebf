"""Well-conditioned coordinates for monomial features.

Far from the origin, monomials are nearly dependent and wᵀφ(x) cancels. An orthogonal change of coordinates w = Qv keeps
‖w‖, and so the optimum of every learner. Q is chosen so that the rotated features Qᵀφ differ only in magnitude: expand
φ about a point of the data, φ(x) = φ(origin) + Cᵀu(x), and factorise C = AQᵀ with row pivoting. This is the idea of
RBF-QR (Fornberg and Piret, 2007). The factorisation cancels as badly as wᵀφ does, so it runs in decimal arithmetic.
"""

import decimal
import itertools
import math
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from marginlab.core.deadline import check_deadline
from marginlab.learning.arrays import Floats
from marginlab.learning.bases import Monomials
from marginlab.learning.failures import IllConditioned
from marginlab.learning.machine import Discriminant, estimate_rounding

# Decimal digits that survive the worst cancellation.
SPARE_DIGITS = 30
MAX_DIGITS = 600
# Terms squared times the monomials of their expansion, up to which the factorisation takes about two seconds.
MAX_WORK = 2_000_000

type Decimals = NDArray[Any]


@dataclass(frozen=True, slots=True, eq=False)
class Rotation:
    """The rotated features of `basis`: Qᵀφ(x) = offsets + Aᵀ·centred(x)."""

    basis: Monomials
    centred: Monomials
    A: Floats
    Q: Floats
    offsets: Floats

    def transform(self, X: Floats) -> Floats:
        """Return the (n, rank) rotated features, without their offsets."""
        return cast(Floats, self.centred(X) @ self.A)

    def build_discriminant(self, v: Floats, X: Floats) -> Discriminant:
        """Return vᵀ·transform(x) in powers of x - origin, with the bound on its rounding at the points X."""
        noise = float(estimate_rounding(self.centred(X), np.abs(self.A) @ np.abs(v), 0.0).max())
        return Discriminant(self.centred, self.A @ v, 0.0, noise)

    def build_feature_form(self, v: Floats, discriminant: Discriminant) -> Discriminant:
        """Return the same function as `discriminant`, as weights of `basis`."""
        return Discriminant(self.basis, self.Q @ v, discriminant.w0 - float(self.offsets @ v), discriminant.noise)


def build_rotation(basis: Monomials, X: Floats) -> Rotation:
    """Return the rotation that suits the (n, d) points X, or raise IllConditioned."""
    origin = np.sort(X, axis=0)[len(X) // 2]
    deviations = np.abs(X - origin).mean(axis=0)
    # Powers of two scale without rounding.
    units = np.exp2(np.round(np.log2(np.where(deviations > 0, deviations, 1.0))))
    terms = tuple(zip(map(tuple, basis.powers.tolist()), basis.factors.tolist(), strict=True))
    centred, A, Q, offsets = _factorise_expansion(terms, tuple(origin.tolist()), tuple(units.tolist()))
    if not (A.size and all(np.isfinite(array).all() for array in (centred.factors, A, offsets))):
        raise IllConditioned
    return Rotation(basis, centred, A, Q, offsets)


# The machines of several classes, and the fits of a sweep, share one factorisation.
@lru_cache(maxsize=8)
def _factorise_expansion(
    terms: tuple[tuple[tuple[int, ...], float], ...], origin: tuple[float, ...], units: tuple[float, ...]
) -> tuple[Monomials, Floats, Floats, Floats]:
    """Return the fields of a Rotation after `basis`, for monomials given as (powers, factor)."""
    if len(terms) ** 3 > MAX_WORK:
        raise IllConditioned
    # The first row is the constant term.
    rows = sorted({row for powers, _ in terms for row in itertools.product(*(range(p + 1) for p in powers))})
    powers = np.array(rows[1:], dtype=np.intp).reshape(-1, len(origin))
    centred = Monomials(powers, (np.array(units) ** -powers).prod(axis=1), np.array(origin))
    lengths = [1.0, *units, *(abs(x) for x, unit in zip(origin, units, strict=True) if abs(x) > unit)]
    lost_digits = max(map(sum, rows)) * _count_decades(lengths) + _count_decades([f for _, f in terms if f])
    digits = 2 * (SPARE_DIGITS + math.ceil(lost_digits))
    if digits > MAX_DIGITS or len(rows) * len(terms) ** 2 > MAX_WORK:
        raise IllConditioned

    def compute_entry(row: tuple[int, ...], term: tuple[int, ...], factor: float) -> Decimal:
        entry = Decimal(factor)
        for k, p, x, unit in zip(row, term, origin, units, strict=True):
            if k or p:
                entry *= math.comb(p, k) * Decimal(unit) ** k * (Decimal(x) ** (p - k) if p > k else 1)
        return entry

    with decimal.localcontext(prec=digits):
        expansion = np.empty((len(rows), len(terms)), dtype=object)
        for index, row in enumerate(rows):
            check_deadline()
            expansion[index] = [compute_entry(row, *term) for term in terms]
        A, Q = _factorise_rows(expansion[1:], Decimal(10) ** (SPARE_DIGITS - digits))
        return centred, A.astype(float), Q.astype(float), (expansion[0] @ Q).astype(float)


def _count_decades(values: list[float]) -> float:
    logarithms = [math.log10(abs(value)) for value in values] or [0.0]
    return max(logarithms) - min(logarithms)


def _factorise_rows(C: Decimals, tolerance: Decimal) -> tuple[Decimals, Decimals]:
    """Return A and orthonormal Q with C = AQᵀ, by Gram-Schmidt with pivoting.

    A row is dependent once its norm has fallen by the factor `tolerance`.
    """
    residuals, A, columns = C.copy(), np.zeros(C.shape, dtype=object), list[Decimals]()
    thresholds = (C * C).sum(axis=1) * tolerance**2
    remaining = np.arange(len(C))
    while True:
        check_deadline()
        squared_norms = np.square(residuals[remaining]).sum(axis=1)
        is_independent = squared_norms > thresholds[remaining]
        if not is_independent.any():
            return A[:, : len(columns)], np.array(columns, dtype=object).reshape(-1, C.shape[1]).T
        remaining, squared_norms = remaining[is_independent], squared_norms[is_independent]
        pivot = int(squared_norms.argmax())
        direction = residuals[remaining[pivot]] / squared_norms[pivot].sqrt()
        A[remaining, len(columns)] = projections = residuals[remaining] @ direction
        residuals[remaining] -= np.outer(projections, direction)
        columns.append(direction)
        remaining = np.delete(remaining, pivot)
