"""A model's φ, in exact numbers where it is made of polynomials."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from marginlab.learning.arrays import Floats
from marginlab.learning.bases import Basis, Monomials
from marginlab.learning.features import count_arrangements
from marginlab.learning.formula_basis import FormulaBasis
from marginlab.learning.formulas import FormulaKernel
from marginlab.learning.kernels import Kernel, Polynomial
from marginlab.teaching.formula_exact import Polynomials, expand_features, factorise_kernel, sort_powers
from marginlab.teaching.surds import Values, build_object_array, compute_root, recover_exact


@dataclass(frozen=True, eq=False)
class FeatureMap:
    """φ_j = factors[j]·plain_j, so that k(x, z) = Σ squares[j]·plain_j(x)·plain_j(z).

    The roots stay in `factors`, which is None where a square is negative: such a kernel has no real φ.
    `expansion` has the coefficients of `plain` if it is made of polynomials that are not monomials.
    """

    plain: Basis
    squares: Values
    factors: Values | None
    expansion: Polynomials | None = None

    @cached_property
    def powers(self) -> list[tuple[int, ...]] | None:
        return [tuple(row) for row in self.plain.powers.tolist()] if isinstance(self.plain, Monomials) else None

    @property
    def is_polynomial(self) -> bool:
        return bool(self.powers or self.expansion)

    def convert_to_floats(self) -> FeatureMap:
        factors = None if self.factors is None else self.factors.astype(float)
        return replace(self, squares=self.squares.astype(float), factors=factors)

    def evaluate_exactly(self, X: Values) -> Values:
        """Return the plain features, which must be polynomials, of each row of X."""
        powers = self.expansion.powers if self.expansion else self.powers or ()
        terms = [[(axis, power) for axis, power in enumerate(row) if power] for row in powers]
        monomials = build_object_array(
            [math.prod((x[axis] ** power for axis, power in term), start=Fraction(1)) for term in terms] for x in X
        )
        return monomials @ self.expansion.coefficients if self.expansion else monomials


def count_kernel_features(kernel: Polynomial, dimension: int) -> int:
    """Return the number of monomials in (λxᵀz + θ)^p. With θ = 0 they all have degree p."""
    return math.comb(dimension + kernel.p - (kernel.theta == 0), kernel.p)


def expand_polynomial_kernel(kernel: Polynomial, dimension: int) -> FeatureMap:
    """Expand (λxᵀz + θ)^p in the order of the textbooks: x1², x2², x1x2, x1, x2, 1."""
    p, lam, theta = kernel.p, recover_exact(kernel.lam), recover_exact(kernel.theta)
    if isinstance(lam, float) or isinstance(theta, float):
        lam, theta = kernel.lam, kernel.theta
    rows = [[0] * dimension, *kernel.expand_monomials(dimension).powers.tolist()]
    powers = sort_powers(tuple(row) for row in rows if theta != 0 or sum(row) == p)
    counts = build_object_array(count_arrangements(row, p) for row in powers)
    squares = (
        counts
        * build_object_array(lam ** sum(row) for row in powers)
        * build_object_array(theta ** (p - sum(row)) for row in powers)
    )
    factors = build_object_array(map(compute_root, squares)) if kernel.theta >= 0 else None
    return FeatureMap(Monomials(np.array(powers), np.ones(len(powers))), squares, factors)


def _expand_formula_kernel(kernel: FormulaKernel, dimension: int) -> FeatureMap | None:
    if not (factorisation := factorise_kernel(kernel.expression, kernel.get_arguments(), dimension)):
        return None
    polynomials, squares = factorisation
    factors = build_object_array(map(compute_root, squares)) if (squares > 0).all() else None
    if np.array_equal(polynomials.coefficients, np.eye(len(squares), dtype=int)):
        return FeatureMap(polynomials.monomials, squares, factors)
    return FeatureMap(polynomials, squares, factors, polynomials)


def build_feature_map(kernel: Kernel, X: Floats) -> FeatureMap | None:
    """Return None if the kernel has no known φ that is short enough to list."""
    if isinstance(kernel, Polynomial):
        return expand_polynomial_kernel(kernel, X.shape[1]) if kernel.is_expandable(X.shape[1]) else None
    if isinstance(kernel, FormulaKernel):
        return _expand_formula_kernel(kernel, X.shape[1])
    if not (features := kernel.get_features()):
        return None
    basis = features.build_basis(X)
    if isinstance(basis, Monomials):
        factors = build_object_array(map(recover_exact, basis.factors.tolist()))
        return FeatureMap(Monomials(basis.powers, np.ones(len(basis))), factors * factors, factors)
    if isinstance(basis, FormulaBasis) and (expansion := expand_features(basis, X.shape[1])):
        ones = build_object_array([Fraction(1)] * len(basis))
        return FeatureMap(basis, ones, ones, expansion)
    return FeatureMap(basis, np.ones(len(basis)), np.ones(len(basis)))
