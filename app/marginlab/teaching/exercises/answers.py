"""An exercise's answer as a key prints it and as Moodle marks it."""

import math
from dataclasses import dataclass
from fractions import Fraction

from marginlab.core.notation import apply_notation
from marginlab.teaching import notation
from marginlab.teaching.exercises.exercise import Exercise
from marginlab.teaching.surds import compute_root

# Accepts four decimals. It is below 1/9900, the least distance between fractions with denominators of at most 100.
CLOZE_TOLERANCE = "0.0001"
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@dataclass(frozen=True, slots=True)
class Unknown:
    """A number that the student must find. `symbol` is plain text in the current notation."""

    symbol: str
    value: Fraction
    marks: int

    def format_cloze(self) -> str:
        """Return a numerical field of a Moodle cloze question, which takes decimals and no fractions."""
        # Moodle sizes a field by its longest answer, so a 0 is written as long as any other value.
        answers = [f"={self.value:.6f}:{CLOZE_TOLERANCE}", *(f"={text}:0" for text in self._list_roundings())]
        return f"{{{self.marks}:NUMERICAL:{'~'.join(answers)}}}"

    def _list_roundings(self) -> list[str]:
        """Return the inexact roundings to three and two decimals that keep two significant digits. A tie has two."""
        roundings = []
        for decimals in (3, 2):
            scaled = self.value * 10**decimals
            roundings += [
                f"{Fraction(rounded, 10**decimals):.{decimals}f}"
                for rounded in (math.floor(scaled), math.ceil(scaled))
                if 0 < abs(rounded - scaled) <= Fraction(1, 2) and abs(rounded) >= 10
            ]
        return roundings


def list_unknowns(exercise: Exercise) -> list[list[Unknown]]:
    """Return the multipliers, and then the weights. With the polynomial kernel, the only weight is w0."""
    alphas = [Unknown(f"α{row}".translate(_SUBSCRIPTS), value, 1) for row, value in enumerate(exercise.alpha, 1)]
    symbols = ["w"] if exercise.dimension == 1 else ["w₁", "w₂"]
    weights = dict(zip(symbols, exercise.coefficients.values(), strict=True)) if exercise.is_linear else {}
    weights[apply_notation("w₀")] = exercise.w0
    # Double marks, since some multipliers are 0 and easy to guess.
    return [alphas, [Unknown(symbol, value, 2) for symbol, value in weights.items()]]


def format_discriminant(exercise: Exercise) -> str:
    """Return the LaTeX of g, expanded."""
    names = [*map(notation.format_monomial, exercise.coefficients), ""]
    return f"g(x) = {notation.format_combination([*exercise.coefficients.values(), exercise.w0], names)}"


def format_margin(exercise: Exercise) -> str:
    """Return the LaTeX of the margin in the current notation, with its decimal if it is irrational."""
    rows = zip(exercise.alpha, exercise.y, exercise.points, strict=True)
    # ‖w‖² = Σ αy·wᵀφ(x), to which w0 adds nothing because Σαy = 0.
    squared_norm = sum((alpha * y * exercise.evaluate_g(x) for alpha, y, x in rows if alpha), Fraction())
    margin = notation.scale_margin(compute_root(1 / squared_norm))
    assert margin is not None
    latex = notation.format_equation(r"\frac{1}{\|w\|}", margin)
    return latex + rf" \approx {notation.format_number(float(margin))}" * (r"\sqrt" in latex)
