"""Factors F of a Gram matrix, K ≈ FFᵀ, with what an interior-point step needs of them."""

from collections.abc import Callable
from typing import Protocol, cast

from scipy.linalg import lapack

from marginlab.learning.arrays import Floats

Solver = Callable[[Floats], Floats]


class Factor(Protocol):
    def project(self, beta: Floats) -> Floats:
        """Return Fᵀβ."""

    def expand(self, w: Floats) -> Floats:
        """Return Fw."""

    def factorise_normal(self, weights: Floats, ridge: float) -> Solver:
        """Factorise Fᵀ·diag(weights)·F + ridge·I, or raise an ArithmeticError."""


class DenseFactor:
    """Explicit features, one per column."""

    def __init__(self, Phi: Floats) -> None:
        self._columns = Phi.T.copy()

    def project(self, beta: Floats) -> Floats:
        return cast(Floats, self._columns @ beta)

    def expand(self, w: Floats) -> Floats:
        return cast(Floats, w @ self._columns)

    def factorise_normal(self, weights: Floats, ridge: float) -> Solver:
        normal = (self._columns * weights) @ self._columns.T
        normal.ravel()[:: len(normal) + 1] += ridge
        factor, error_code = lapack.dpotrf(normal)
        if error_code:
            raise ArithmeticError
        return lambda right: lapack.dpotrs(factor, right)[0]
