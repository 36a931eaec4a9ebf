"""Exact numbers: fractions, and sums of fractions times square roots, such as 1/2 + 2√3.

A result that is rational is always a Fraction, so the usual problem avoids the cost of roots.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, total_ordering
from typing import Any

import numpy as np
from numpy.typing import NDArray

from marginlab.learning.arrays import EPS

MAX_DENOMINATOR = 10**6
MAX_TYPED_RADICAND = 1000
MAX_TRIAL_DIVISOR = 1000


@total_ordering
@dataclass(frozen=True, slots=True)
class Surd:
    """Σ coefficient·√radicand, over ascending square-free radicands, of which at least one is above 1."""

    terms: tuple[tuple[int, Fraction], ...]

    def __add__(self, other: Exact | int) -> Exact:
        return _collect_terms((*self.terms, *list_terms(other)))

    def __mul__(self, other: Exact | int) -> Exact:
        pairs = ((r, s, math.gcd(r, s), a * b) for r, a in self.terms for s, b in list_terms(other))
        return _collect_terms((r * s // common**2, product * common) for r, s, common, product in pairs)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Exact:
        return self * -1

    def __sub__(self, other: Exact | int) -> Exact:
        return self + -other

    def __rsub__(self, other: Exact | int) -> Exact:
        return -self + other

    def __truediv__(self, other: Exact | int) -> Exact:
        return self * (Fraction(1) / other)

    def __rtruediv__(self, other: Exact | int) -> Exact:
        a, b, prime = self._split()
        return (2 * a - self) * other / (a * a - b * b * prime)

    def __pow__(self, power: int) -> Exact:
        return self * self ** (power - 1) if power else Fraction(1)

    def __abs__(self) -> Exact:
        return -self if self < 0 else self

    def __lt__(self, other: Exact | int) -> bool:
        difference = self - other
        if isinstance(difference, Fraction):
            return difference < 0
        a, b, prime = difference._split()
        return (a if b * b * prime < a * a else b) < 0

    def __float__(self) -> float:
        # The terms can be huge and cancel, so each root gets as many bits as the coefficients hold.
        bits = 128 + 2 * max(a.numerator.bit_length() for _, a in self.terms)
        return float(sum(a * Fraction(math.isqrt(r << 2 * bits), 1 << bits) for r, a in self.terms))

    def _split(self) -> tuple[Exact, Exact, int]:
        """Return a, b and a prime p such that this is a + b√p, where neither a nor b holds √p."""
        radicand = self.terms[-1][0]
        prime = next((p for p in range(2, MAX_TRIAL_DIVISOR) if radicand % p == 0), radicand)
        return (
            _collect_terms(term for term in self.terms if term[0] % prime),
            _collect_terms((r // prime, c) for r, c in self.terms if r % prime == 0),
            prime,
        )


Exact = Fraction | Surd
# A float is a rounded value; the others are exact.
Value = Exact | int | float
# Exact numbers are stored in arrays of objects, so that the same expressions serve them and floats.
Values = NDArray[Any]


def build_object_array(values: Iterable[Any]) -> Values:
    return np.array(list(values), dtype=object)


def is_rounded(values: Iterable[Value]) -> bool:
    return any(isinstance(value, float) for value in values)


def list_terms(value: Exact | int) -> tuple[tuple[int, Fraction], ...]:
    return value.terms if isinstance(value, Surd) else ((1, Fraction(value)),)


def _collect_terms(terms: Iterable[tuple[int, Fraction]]) -> Exact:
    sums: dict[int, Fraction] = {}
    for radicand, coefficient in terms:
        sums[radicand] = sums[radicand] + coefficient if radicand in sums else coefficient
    kept = sorted(term for term in sums.items() if term[1])
    return Surd(tuple(kept)) if kept and kept[-1][0] > 1 else sums.get(1, Fraction(0))


def compute_root(value: Value) -> Value:
    """Return the square root: exact for a fraction that is small enough to factorise, and otherwise rounded."""
    if not isinstance(value, Fraction | int):
        return math.sqrt(max(float(value), 0.0))
    remainder, outside, inside = value.numerator * value.denominator, 1, 1
    for divisor in range(2, MAX_TRIAL_DIVISOR + 1):
        if divisor * divisor > remainder:
            break
        while remainder % (divisor * divisor) == 0:
            remainder, outside = remainder // (divisor * divisor), outside * divisor
        if remainder % divisor == 0:
            remainder, inside = remainder // divisor, inside * divisor
    if math.isqrt(remainder) ** 2 == remainder:
        remainder, outside = 1, outside * math.isqrt(remainder)
    # Below this bound, what trial division leaves is a prime or a product of two.
    if remainder >= MAX_TRIAL_DIVISOR**3:
        return math.sqrt(value)
    return _collect_terms([(inside * remainder, Fraction(outside, value.denominator))])


@lru_cache(maxsize=4096)
def recover_exact(number: float) -> Value:
    """Return the short decimal, fraction or root that was typed to give this float; failing that, the float."""
    number = float(number)
    if float(digits := f"{number:.10g}") == number and (not number or 1e-13 < abs(number) < 1e13):
        return Fraction(digits)
    fraction = Fraction(number).limit_denominator(MAX_DENOMINATOR)
    if math.isclose(fraction, number, rel_tol=2 * EPS) and abs(fraction.numerator) * fraction.denominator < 1e13:
        return fraction
    square = (Fraction(number) ** 2).limit_denominator(10_000)
    if square < 1e6 and math.isclose(math.sqrt(square), abs(number), rel_tol=4 * EPS):
        surd = compute_root(square)
        if isinstance(surd, Surd) and surd.terms[0][0] < MAX_TYPED_RADICAND:
            return surd if number > 0 else -surd
    return number


def simplify_input(value: Value) -> Value:
    """Return a typed number, or a sum or a product of a few, without its rounding error where it is short."""
    if not isinstance(value, float):
        return value
    return recover_exact(float(f"{value:.15g}")) if isinstance(exact := recover_exact(value), float) else exact
