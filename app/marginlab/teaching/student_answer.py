"""A student's answer as it was typed: each number, with the rounding tolerance that its digits imply."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np

from marginlab.core.errors import InputError
from marginlab.core.i18n import Message
from marginlab.core.limits import MAX_MAGNITUDE
from marginlab.core.numerals import parse_real
from marginlab.learning.arrays import Floats

# From this size on, an integer may be a rounded value. A smaller one, such as 1 for 1/2, counts as exact.
MIN_ROUNDED_INTEGER = 10

# A rounding error above this fraction of the answer's largest number leaves it about one significant digit.
COARSE_FRACTION = 0.05

_DECIMAL = re.compile(r"[-+(\s]*((?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]{1,3})?)[)\s]*")


@dataclass(frozen=True, slots=True, eq=False)
class StudentAnswer:
    """`values` is α or w. w0 may be left out with α."""

    values: Floats
    tolerance: Floats
    w0: float | None
    w0_tolerance: float

    @classmethod
    def parse(cls, entries: Sequence[str], w0: str | None) -> StudentAnswer:
        """A decimal represents every value that rounds to it.

        An expression or a bare 0 is exact. Beside 2.67, 2 means 2.00.
        """
        texts = [*entries, w0 or "0"]
        values = np.array([parse_real(text) for text in texts])
        if np.abs(values).max() > MAX_MAGNITUDE**2:
            raise InputError(Message("numbers.tooLarge", text=texts[int(np.abs(values).argmax())]))
        exponents = [_find_last_digit_exponent(text) for text in texts]
        min_exponent = min((exponent for exponent in exponents if exponent is not None and exponent < 0), default=None)
        for index, (exponent, value) in enumerate(zip(exponents, values, strict=True)):
            if exponent is not None and exponent >= 0 and abs(value) < MIN_ROUNDED_INTEGER:
                exponents[index] = min_exponent if value else None
        tolerance = np.array([0.0 if exponent is None else 0.5 * 10.0**exponent for exponent in exponents])
        return cls(values[:-1], tolerance[:-1], None if w0 is None else float(values[-1]), float(tolerance[-1]))

    def make_exact(self) -> StudentAnswer:
        return replace(self, tolerance=0 * self.tolerance, w0_tolerance=0.0)

    def drop_coarse_rounding(self) -> StudentAnswer:
        """Return the answer with each number of too few digits, such as 0.1 or 0.00, taken as exact."""
        limit, w0_limit = (COARSE_FRACTION * (1 + 1e-9) * size for size in (self.magnitude, max(abs(self.w0 or 0), 1)))
        tolerance = self.tolerance * ((self.tolerance <= limit) & (self.values != 0))
        return replace(
            self, tolerance=tolerance, w0_tolerance=self.w0_tolerance * bool(self.w0 and self.w0_tolerance <= w0_limit)
        )

    @property
    def magnitude(self) -> float:
        return float(np.abs(self.values).max(initial=0))

    def may_round(self, values: Floats, w0: float) -> bool:
        """Whether these values round to the numbers that were typed."""
        is_near = np.abs(values - self.values) <= self.tolerance + 1e-12 * self.magnitude
        return bool(is_near.all()) and (self.w0 is None or abs(w0 - self.w0) <= self.w0_tolerance + 1e-12)


def _find_last_digit_exponent(text: str) -> int | None:
    """Return the power of ten of the last digit of a decimal, or None if `text` is an expression."""
    plain = text.strip().lower().replace(",", ".").replace("−", "-").replace("–", "-")
    return int(Decimal(match[1]).as_tuple().exponent) if (match := _DECIMAL.fullmatch(plain)) else None
