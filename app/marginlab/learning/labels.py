"""Class labels, and their order, which decides the sign of g."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache


@lru_cache(maxsize=64)
def format_label(number: float) -> str:
    """Format a numeric label so that 1 and 1.0 are the same class."""
    return str(int(number)) if float(number).is_integer() and abs(number) < 1e16 else repr(float(number))


def _parse_label(label: str) -> float:
    try:
        return float(label)
    except ValueError:
        return math.nan


def order_classes(labels: Iterable[str], order: Sequence[str] | None = None) -> tuple[str, ...]:
    """Return the classes that have points, ω1 first. Of two numeric labels the larger is ω1, so -1 keeps y = -1."""
    present = set(labels)
    if order is not None:
        return tuple(label for label in order if label in present)
    if all(math.isfinite(_parse_label(label)) for label in present):
        return tuple(sorted(present, key=lambda label: (_parse_label(label), label), reverse=len(present) == 2))
    return tuple(sorted(present))
