"""Kernels k(x, z). A new one needs only its fields and its `expression`; the methods are optional fast paths."""

import math
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar, cast

import numpy as np
from scipy.spatial.distance import cdist

from marginlab.core.expression import (
    DOT_PRODUCT,
    SQUARED_DISTANCE,
    Expression,
    Parameter,
    Quantity,
    evaluate_expression,
    exp,
    tanh,
)
from marginlab.learning.arrays import Floats
from marginlab.learning.bases import Basis, Gaussians, KernelSections, Monomials, Sigmoids
from marginlab.learning.components import (
    DEGREE_BOUNDS,
    REMEDY_DEGREES,
    SIGNED_BOUNDS,
    Component,
    Hyperparameter,
    Slider,
)
from marginlab.learning.features import Features, PolynomialFeatures, count_arrangements, list_monomial_powers
from marginlab.learning.solver.feature_gram import FeatureGram
from marginlab.learning.solver.gram import Gram
from marginlab.learning.solver.kernel_gram import KernelGram
from marginlab.learning.solver.radial_gram import RadialGram

# With more monomials than this, evaluating a polynomial kernel costs less than expanding it.
MAX_EXPANSION_SIZE = 120

_GAIN = Hyperparameter(name="lambda", symbol="λ", label="gain", slider=Slider(0.001, 100))
_OFFSET = Hyperparameter(name="theta", symbol="θ", label="offset", bounds=SIGNED_BOUNDS, slider=Slider(-5, 5, 0.25))
_LAMBDA, _THETA = Parameter("lambda"), Parameter("theta")


@dataclass(frozen=True)
class Kernel(Component):
    registry: ClassVar[dict[str, type[Kernel]]] = {}
    expression: ClassVar[Expression]
    # Whether the Gram matrix of any distinct points is positive definite. If not, it is checked on the training points.
    is_positive_definite: ClassVar[bool] = False

    def __call__(self, X: Floats, Z: Floats) -> Floats:
        """Return the (n, m) matrix k(X[i], Z[j])."""

        def compute_input(quantity: Quantity) -> object:
            if quantity == "dimension":
                return X.shape[1]
            if quantity == "dot":
                return X @ Z.T
            return cdist(X, Z, "euclidean" if quantity == "distance" else "sqeuclidean")

        return cast(Floats, evaluate_expression(self.expression, self.get_arguments(), compute_input))

    @property
    def is_positive_semidefinite(self) -> bool:
        """Whether Mercer's condition is known to hold."""
        return self.is_positive_definite

    def get_features(self) -> Features | None:
        """Return the feature map whose weights are reported as w, if there is one."""
        return None

    def build_feature_basis(self, X: Floats) -> Basis | None:
        """Return real features φ with k(x, z) = φ(x)ᵀφ(z) + constant, if there are few. X holds the training points."""
        features = self.get_features()
        return features.build_basis(X) if features else None

    def build_terms(self, centres: Floats, beta: Floats) -> tuple[Basis, Floats]:
        """Return a basis and weights whose sum is Σ beta[j]·k(x, centres[j]), up to a constant."""
        return KernelSections(self, centres), beta

    def build_gram(self, X: Floats) -> Gram:
        """Return the Gram matrix of X, in a form that need not store n² numbers."""
        if (basis := self.build_feature_basis(X)) is not None:
            return FeatureGram(basis, X)
        return KernelGram(self, self.build_terms, X, self.is_positive_definite, self.is_positive_semidefinite)

    def get_svc_arguments(self) -> dict[str, object] | None:
        """Return the arguments that select this kernel in scikit-learn's SVC, or None if it is not built in there."""
        return {"kernel": "linear"} if self.get_features() else None


@dataclass(frozen=True)
class Explicit(Kernel):
    """φ(x)ᵀφ(z), for features chosen by the user. Z holds the training points."""

    features: Features

    def __call__(self, X: Floats, Z: Floats) -> Floats:
        phi = self.features.build_basis(Z)
        return cast(Floats, phi(X) @ phi(Z).T)

    def get_features(self) -> Features:
        return self.features


@dataclass(frozen=True)
class Linear(Kernel, type_name="linear"):
    """xᵀy."""

    expression = DOT_PRODUCT

    def get_features(self) -> Features:
        return PolynomialFeatures(1)


@dataclass(frozen=True)
class Polynomial(Kernel, type_name="polynomial"):
    """(λxᵀy + θ)^p. With θ < 0 it has no real feature map."""

    p: Annotated[
        int, Hyperparameter(name="p", symbol="p", label="degree", bounds=DEGREE_BOUNDS, remedy_values=REMEDY_DEGREES)
    ] = 2
    lam: Annotated[float, replace(_GAIN, is_advanced=True)] = 1.0
    theta: Annotated[float, replace(_OFFSET, slider=Slider(0, 5, 0.25), is_advanced=True)] = 1.0

    expression = (_LAMBDA * DOT_PRODUCT + _THETA) ** Parameter("p")

    def __call__(self, X: Floats, Z: Floats) -> Floats:
        base = (self.lam * X) @ Z.T
        base += self.theta
        # Products cost a small fraction of a power.
        values: Floats = base.copy()
        for _ in range(self.p - 1):
            values *= base
        return values

    @property
    def is_positive_semidefinite(self) -> bool:
        return self.theta >= 0

    def expand_monomials(self, dimension: int) -> Monomials:
        """Return the monomials m_j, with factors c_j such that k(x, z) = θ^p + Σ c_j m_j(x) m_j(z)."""
        powers = list_monomial_powers(dimension, self.p)
        factors = [
            count_arrangements(row, self.p) * self.lam ** sum(row) * self.theta ** (self.p - sum(row))
            for row in powers.tolist()
        ]
        return Monomials(powers, np.array(factors, dtype=np.float64))

    def build_feature_basis(self, X: Floats) -> Monomials | None:
        if self.theta < 0 or not self.is_expandable(X.shape[1]):
            return None
        expansion = self.expand_monomials(X.shape[1])
        return Monomials(expansion.powers, np.sqrt(expansion.factors))

    def build_terms(self, centres: Floats, beta: Floats) -> tuple[Basis, Floats]:
        if not self.is_expandable(centres.shape[1]):
            return super().build_terms(centres, beta)
        return self.expand_monomials(centres.shape[1]), beta @ PolynomialFeatures(self.p).build_basis(centres)(centres)

    def get_svc_arguments(self) -> dict[str, object]:
        return {"kernel": "poly", "degree": self.p, "gamma": self.lam, "coef0": self.theta}

    def is_expandable(self, dimension: int) -> bool:
        return math.comb(dimension + self.p, self.p) <= MAX_EXPANSION_SIZE


@dataclass(frozen=True)
class RadialBasis(Kernel, type_name="rbf"):
    """exp(-λ‖x - y‖²)."""

    lam: Annotated[float, Hyperparameter(name="lambda", symbol="λ", label="narrowness", slider=Slider(2e-5, 1e3))] = 1.0

    expression = exp(-_LAMBDA * SQUARED_DISTANCE)
    is_positive_definite = True

    def __call__(self, X: Floats, Z: Floats) -> Floats:
        return Gaussians(Z, self.lam)(X)

    def build_terms(self, centres: Floats, beta: Floats) -> tuple[Basis, Floats]:
        return Gaussians(centres, self.lam), beta

    def build_gram(self, X: Floats) -> Gram:
        return RadialGram(self, self.build_terms, X, self.lam)

    def get_svc_arguments(self) -> dict[str, object]:
        return {"kernel": "rbf", "gamma": self.lam}


@dataclass(frozen=True)
class Tanh(Kernel, type_name="tanh"):
    """tanh(λxᵀy - θ), which can violate Mercer's condition."""

    lam: Annotated[float, _GAIN] = 1.0
    theta: Annotated[float, _OFFSET] = 2.0

    expression = tanh(_LAMBDA * DOT_PRODUCT - _THETA)

    def __call__(self, X: Floats, Z: Floats) -> Floats:
        return Sigmoids(Z, self.lam, self.theta)(X)

    def build_terms(self, centres: Floats, beta: Floats) -> tuple[Basis, Floats]:
        return Sigmoids(centres, self.lam, self.theta), beta

    def get_svc_arguments(self) -> dict[str, object]:
        return {"kernel": "sigmoid", "gamma": self.lam, "coef0": 0.0 - self.theta}
