"""The notation presets. Text is written in the course's notation, and converted as it is rendered."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal, get_args

# "course" has w0, λ, ω1 and ω2, and the margin 1/‖w‖. "standard" has b, γ, +1 and −1, and the margin 2/‖w‖.
Notation = Literal["course", "standard"]
NOTATIONS: tuple[Notation, ...] = get_args(Notation)

# Patterns, valid in Python and in JavaScript, with their literal replacements. They cover plain text and LaTeX.
STANDARD_SUBSTITUTIONS = {
    r"\bw_0(?![0-9])|w₀|\bw0\b(?!\}\})": "b",
    # \lambda{} is a letter that the user typed.
    r"\\lambda(?![a-z]|_\{\\min|\{\})": r"\gamma",
    "λ": "γ",
    r"\\omega_1(?![0-9])": "{+1}",
    r"\\omega_2(?![0-9])": "{-1}",
    r"(?<![0-9.])1(?=/\u2060?(?:‖|\\?\|)w|\}\{\\\|w\\\|\})": "2",
}
STANDARD_MARGIN_FACTOR = 2

_PATTERNS = {re.compile(pattern): text.replace("\\", "\\\\") for pattern, text in STANDARD_SUBSTITUTIONS.items()}
_notation: ContextVar[Notation] = ContextVar("notation", default="course")


@contextmanager
def use_notation(notation: Notation) -> Iterator[None]:
    with _notation.set(notation):
        yield


def get_notation() -> Notation:
    return _notation.get()


def get_margin_factor() -> int:
    """Return the displayed margin as a multiple of 1/‖w‖."""
    return STANDARD_MARGIN_FACTOR if get_notation() == "standard" else 1


def apply_notation(text: str) -> str:
    """Convert `text`, which must hold no user's names, to the current notation."""
    if get_notation() == "standard":
        for pattern, replacement in _PATTERNS.items():
            text = pattern.sub(replacement, text)
    return text
