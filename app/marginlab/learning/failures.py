"""The exceptions for a well-formed problem that has no solution. All are a FitFailure."""

from collections.abc import Sequence
from decimal import ROUND_FLOOR, Context
from fractions import Fraction

from marginlab.core.errors import FitFailure, OutOfTime

__all__ = [
    "FitFailure",
    "IllConditioned",
    "InfeasibleNu",
    "NeedPoints",
    "NeedTwoClasses",
    "NoMargin",
    "NoRegion",
    "NotSeparable",
    "OutOfTime",
    "TooLarge",
    "TooManyFeatures",
    "Unbounded",
]


class NeedTwoClasses(FitFailure):
    """The points have fewer than two classes."""

    status = "need_two_classes"


class NeedPoints(FitFailure):
    """A regression or a density has no points."""

    status = "need_points"


class NotSeparable(FitFailure):
    """No hard margin exists. `witness` indexes points whose classes' convex hulls intersect in feature space.

    `linear_dimension` is the number of inputs if the model is linear in them.
    """

    status = "not_separable"

    def __init__(self, witness: Sequence[int], coincident: bool = False, linear_dimension: int | None = None) -> None:
        super().__init__(witness, coincident, linear_dimension)
        self.witness = list(witness)
        self.coincident = coincident
        self.linear_dimension = linear_dimension

    @property
    def cause(self) -> str:
        if self.linear_dimension:
            return {1: "no_threshold", 2: "no_line"}.get(self.linear_dimension, "no_hyperplane")
        return "coincident" if self.coincident else self.status


class IllConditioned(FitFailure):
    """Rounding error leaves no solution that can be certified."""

    status = "ill_conditioned"


class Unbounded(IllConditioned):
    """The hard-margin multipliers diverge, or grow too large to certify."""

    @property
    def cause(self) -> str:
        return "unbounded"


class TooManyFeatures(FitFailure):
    """An explicit φ of `dimension` inputs would have `count` features, which exceeds MAX_FEATURES."""

    status = "too_many_features"

    def __init__(self, count: int, dimension: int) -> None:
        super().__init__(count, dimension)
        self.count, self.dimension = count, dimension


class TooLarge(OutOfTime):
    """The solver would need a linear system that exceeds its memory limit, and so its time limit."""

    @property
    def cause(self) -> str:
        return "too_large"


class InfeasibleNu(FitFailure):
    """ν exceeds `max_nu`, which is twice the fraction of the points in the smallest class."""

    status = "infeasible_nu"

    def __init__(self, max_nu: Fraction) -> None:
        super().__init__(max_nu)
        self.max_nu = max_nu

    @property
    def feasible_nu(self) -> float:
        """`max_nu`, rounded down to four significant digits."""
        return float(Context(prec=4, rounding=ROUND_FLOOR).divide(*self.max_nu.as_integer_ratio()))

    @property
    def message_values(self) -> dict[str, object]:
        return {"limit": self.feasible_nu}


class NoMargin(FitFailure):
    """The optimum for this ν is w = 0, within rounding error, so g has no scale."""

    status = "no_margin"


class NoRegion(NoMargin):
    """A one-class SVM cannot separate the points from the origin of feature space."""

    @property
    def cause(self) -> str:
        return "no_region"
