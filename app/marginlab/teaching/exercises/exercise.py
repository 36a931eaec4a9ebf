"""An exercise and its exact answer."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Literal, get_args

Kind = Literal["line", "hard_margin", "soft_margin", "polynomial_kernel"]
KINDS: tuple[Kind, ...] = get_args(Kind)

type Point = tuple[int, ...]

# (xᵀy + 1)² is 1 + Σ factor·m(x)·m(y) over these monomials m, given by their powers.
_QUADRATIC_MONOMIALS = {(2, 0): 1, (0, 2): 1, (1, 1): 2, (1, 0): 2, (0, 1): 2}


def _evaluate_monomial(powers: Point, x: Point) -> int:
    return math.prod(map(pow, x, powers, strict=True))


@dataclass(frozen=True)
class Exercise:
    """`y` is ±1, `alpha` the unique optimum, and `C` None for a hard margin."""

    kind: Kind
    points: tuple[Point, ...]
    y: tuple[int, ...]
    alpha: tuple[Fraction, ...]
    C: Fraction | None

    @property
    def dimension(self) -> int:
        return len(self.points[0])

    @property
    def is_linear(self) -> bool:
        return self.kind != "polynomial_kernel"

    @cached_property
    def free(self) -> list[int]:
        return [row for row, value in enumerate(self.alpha) if value not in (0, self.C)]

    @cached_property
    def bounded(self) -> list[int]:
        return [row for row, value in enumerate(self.alpha) if value == self.C]

    @cached_property
    def coefficients(self) -> dict[Point, Fraction]:
        """The coefficient of each monomial of g, by its powers. With the linear kernel, these are w."""
        linear = {(1,): 1} if self.dimension == 1 else {(1, 0): 1, (0, 1): 1}
        terms = [(alpha * y, x) for alpha, y, x in zip(self.alpha, self.y, self.points, strict=True) if alpha]
        return {
            powers: factor * sum((beta * _evaluate_monomial(powers, x) for beta, x in terms), Fraction())
            for powers, factor in (linear if self.is_linear else _QUADRATIC_MONOMIALS).items()
        }

    @cached_property
    def w0(self) -> Fraction:
        return self.y[self.free[0]] - self._sum_terms(self.points[self.free[0]])

    @property
    def view(self) -> list[tuple[int, int]]:
        """The range of each axis, which holds every point with one unit to spare."""
        return [(min(values) - 1, max(values) + 1) for values in zip(*self.points, strict=True)]

    def evaluate_g(self, x: Point) -> Fraction:
        return self._sum_terms(x) + self.w0

    def _sum_terms(self, x: Point) -> Fraction:
        return sum((value * _evaluate_monomial(powers, x) for powers, value in self.coefficients.items()), Fraction())
