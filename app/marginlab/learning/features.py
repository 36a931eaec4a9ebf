"""Feature maps φ, as a user specifies them. Each builds a Basis for the training points."""

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated, ClassVar

import numpy as np

from marginlab.core.expression import DIMENSION, Expression, Parameter
from marginlab.core.limits import MAX_FEATURES
from marginlab.learning.arrays import Floats, Indices
from marginlab.learning.bases import Basis, BSplines, Gaussians, Monomials
from marginlab.learning.components import DEGREE_BOUNDS, REMEDY_DEGREES, Component, Hyperparameter, Slider
from marginlab.learning.failures import TooManyFeatures


@dataclass(frozen=True)
class Features(Component, ABC):
    registry: ClassVar[dict[str, type[Features]]] = {}
    # The number of features, for the page. It is None for the maps whose monomials the page lists by name.
    size_expression: ClassVar[Expression | None]

    def count_features(self, X: Floats) -> int:
        """Return the length of φ for points of the dimension of X, which need not be scaled."""
        return len(self.build_basis(X))

    @abstractmethod
    def build_basis(self, X: Floats) -> Basis:
        """Return φ for the (n, d) training points, or raise TooManyFeatures."""


def _require_feature_count(count: int, X: Floats) -> None:
    if count > MAX_FEATURES:
        raise TooManyFeatures(count, X.shape[1])


@cache
def list_monomial_powers(dimension: int, degree: int) -> Indices:
    """Return the powers of every monomial of degree 1 to `degree`, in the order x1, x2, x1², x1x2, x2², …"""
    products = (itertools.combinations_with_replacement(range(dimension), total) for total in range(1, degree + 1))
    return np.array([np.bincount(axes, minlength=dimension) for axes in itertools.chain.from_iterable(products)])


def count_arrangements(powers: Sequence[int], degree: int) -> int:
    """Return the coefficient of the monomial with these `powers` in (1 + x1 + x2 + …)^degree."""
    return math.factorial(degree) // math.prod(map(math.factorial, (*powers, degree - sum(powers))))


def compute_bounding_box(X: Floats) -> tuple[Floats, Floats]:
    """Return the lowest and the highest corner. An axis with no extent takes the largest of the others, or 1."""
    if not len(X):
        return np.zeros(X.shape[1]), np.ones(X.shape[1])
    low, high = X.min(axis=0), X.max(axis=0)
    extent = high - low
    # An extent within the rounding of the coordinates counts as zero, and its substitute must exceed that rounding.
    rounding = 1e-12 * np.abs(high) + 1e-100
    is_flat = extent <= rounding
    if not is_flat.any():
        return low, high
    substitute = np.maximum(1.0 if is_flat.all() else extent[~is_flat].max(), 1e3 * rounding)
    return low - is_flat * substitute / 2, high + is_flat * substitute / 2


@dataclass(frozen=True)
class PolynomialFeatures(Features, type_name="polynomial"):
    """The monomials of degree 1 to `degree`: x1, x2, x1², x1x2, x2², …"""

    degree: Annotated[
        int,
        Hyperparameter(
            name="degree", label="degreeTitle", bounds=DEGREE_BOUNDS, initial=2, remedy_values=REMEDY_DEGREES
        ),
    ]

    size_expression = None

    def build_basis(self, X: Floats) -> Monomials:
        _require_feature_count(math.comb(X.shape[1] + self.degree, self.degree) - 1, X)
        powers = list_monomial_powers(X.shape[1], self.degree)
        return Monomials(powers, np.ones(len(powers)))


@dataclass(frozen=True, slots=True)
class Term:
    """factor · x1^powers[0] · x2^powers[1] · …"""

    powers: tuple[int, ...]
    factor: float = 1.0


@dataclass(frozen=True)
class Terms(Features, type_name="terms"):
    """A list of monomials."""

    terms: tuple[Term, ...]

    size_expression = None

    def build_basis(self, X: Floats) -> Monomials:
        for term in self.terms:
            if len(term.powers) != X.shape[1]:
                raise ValueError(f"powers must have one entry per column of X ({X.shape[1]}), not {term.powers}")
        powers = np.array([term.powers for term in self.terms])
        return Monomials(powers, np.array([term.factor for term in self.terms], dtype=np.float64))


@dataclass(frozen=True)
class GaussianFeatures(Features, type_name="gaussian"):
    """`count` Gaussians per axis, on a grid over the points. A null λ means 1/spacing², for the widest spacing."""

    count: Annotated[int, Hyperparameter(name="count", label="centres", bounds=(1, 10))] = 3
    lam: Annotated[
        float | None, Hyperparameter(name="lambda", symbol="λ", label="narrowness", slider=Slider(0.01, 100))
    ] = None

    size_expression = Parameter("count") ** DIMENSION

    def build_basis(self, X: Floats) -> Gaussians:
        _require_feature_count(self.count ** X.shape[1], X)
        low, high = compute_bounding_box(X)
        axes = np.linspace(low, high, self.count).T if self.count > 1 else (low + high)[:, None] / 2
        spacing = float((high - low).max()) / max(self.count - 1, 2)
        return Gaussians(np.array(list(itertools.product(*axes))), self.lam or 1 / spacing**2)


@dataclass(frozen=True)
class SplineFeatures(Features, type_name="spline"):
    """Tensor-product B-splines with `knots` evenly spaced interior knots per axis, over the points' bounding box."""

    knots: Annotated[int, Hyperparameter(name="knots", label="knots", bounds=(0, 6))] = 1
    degree: Annotated[
        int, Hyperparameter(name="degree", label="degreeTitle", bounds=(1, 3), remedy_values=REMEDY_DEGREES)
    ] = 3

    size_expression = (Parameter("knots") + Parameter("degree") + 1) ** DIMENSION

    def build_basis(self, X: Floats) -> BSplines:
        _require_feature_count((self.knots + self.degree + 1) ** X.shape[1], X)
        breaks = np.linspace(*compute_bounding_box(X), self.knots + 2).T
        return BSplines(tuple(np.pad(axis, self.degree, mode="edge") for axis in breaks), self.degree)


def compute_conditioned_features(basis: Basis, X: Floats) -> Floats:
    """Return features of X that, with a bias, span the same functions as `basis` but are better conditioned."""
    if isinstance(basis, Monomials) and basis.is_complete:
        low, high = compute_bounding_box(X)
        return PolynomialFeatures(max(basis.degree, 1)).build_basis(X)((2 * X - low - high) / (high - low))
    return basis(X)
