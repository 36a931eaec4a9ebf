"""A kernel and a feature map that the user types."""

import math
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, cached_property
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from marginlab.core.expression import (
    DOT_PRODUCT,
    OPERATORS,
    Expression,
    Operator,
    Quantity,
    Variable,
    evaluate_expression,
    walk_nodes,
)
from marginlab.core.formula_parser import Formula, bind_arguments, parse_formula, require_total_size
from marginlab.core.polynomials import expand_polynomial, list_coordinates
from marginlab.learning.arrays import Floats
from marginlab.learning.bases import Basis, Monomials, split_rows
from marginlab.learning.failures import IllConditioned
from marginlab.learning.features import Features, count_arrangements, list_monomial_powers
from marginlab.learning.formula_basis import FormulaBasis, select_coordinates
from marginlab.learning.formula_failures import InvalidFormula
from marginlab.learning.kernels import MAX_EXPANSION_SIZE, Kernel
from marginlab.learning.solver.checked_gram import CheckedGram
from marginlab.learning.solver.feature_gram import FeatureGram
from marginlab.learning.solver.gram import Gram

# The solvers sum squares of features, which must stay finite.
MAX_FEATURE_MAGNITUDE = 1e150


@dataclass(frozen=True)
class FormulaKernel(Kernel, type_name="formula"):
    """k(x, y) as a formula, with the value of each free letter in `parameters`."""

    formula: str
    parameters: dict[str, float] | None = field(default=None, hash=False)

    def __post_init__(self) -> None:
        require_total_size([self.parsed])
        _normalise_parameters(self)

    @cached_property
    def parsed(self) -> Formula:
        return parse_formula(self.formula, is_kernel=True)

    @property
    def expression(self) -> Expression:  # type: ignore[override]
        return self.parsed.expression

    def get_arguments(self) -> dict[str, Any]:
        return bind_arguments([self.parsed], self.parameters or {})

    @np.errstate(all="ignore")
    def __call__(self, X: Floats, Z: Floats) -> Floats:
        values, arguments = np.empty((len(X), len(Z))), self.get_arguments()
        # A vector expression has d numbers per pair of points.
        has_vectors = any(variable.index is None for variable in self._variables)
        if has_vectors:
            # numpy keeps the operands' memory order, so its inner loops then run over points, not over d coordinates.
            X, Z = np.asfortranarray(X), np.asfortranarray(Z)
        for rows in split_rows(len(X), len(Z) * (X.shape[1] if has_vectors else 1)):
            values[rows, :, None] = self._evaluate_block(X[rows], Z, arguments)
        return values

    def build_feature_basis(self, X: Floats) -> Monomials | None:
        """A polynomial in xᵀy with no negative coefficient has monomials as its features."""
        polynomial, dimension = _expand(self.expression, [DOT_PRODUCT], self.get_arguments()), X.shape[1]
        if not polynomial or min(polynomial.values()) < 0:
            return None
        (degree,) = max(polynomial)
        if not degree or math.comb(dimension + degree, degree) > MAX_EXPANSION_SIZE:
            return None
        powers = list_monomial_powers(dimension, degree)
        squares = [polynomial.get((sum(row),), 0.0) * count_arrangements(row, sum(row)) for row in powers.tolist()]
        return Monomials(powers, np.sqrt(squares))

    def build_gram(self, X: Floats) -> Gram:
        self.parsed.require_dimension(X.shape[1])
        if (basis := self.build_feature_basis(X)) is not None and np.isfinite(np.square(basis(X))).all():
            return FeatureGram(basis, X)
        # xᵀy and ‖x - y‖ are symmetric, and so is any function of them.
        return CheckedGram(self, self.build_terms, X, is_symmetric=not self._variables)

    @cached_property
    def _variables(self) -> set[Variable]:
        """The variables outside the matrix operations xᵀy and ‖x - y‖."""
        return {node for node in walk_nodes(self.expression) if isinstance(node, Variable)}

    def _evaluate_block(self, X: Floats, Z: Floats, arguments: Mapping[str, float]) -> Any:
        @cache
        def compute_input(quantity: Quantity) -> Any:
            if quantity == "dot":
                return (X @ Z.T)[..., None]
            return cdist(X, Z, "euclidean" if quantity == "distance" else "sqeuclidean")[..., None]

        def get_variable(variable: Variable) -> Floats:
            return select_coordinates(X[:, None] if variable.point == "x" else Z[None], variable)

        return evaluate_expression(self.expression, arguments, compute_input, get_variable)


@dataclass(frozen=True)
class FormulaFeatures(Features, type_name="formula"):
    """One formula per feature, with the value of each free letter in `parameters`."""

    formulas: tuple[str, ...]
    parameters: dict[str, float] | None = field(default=None, hash=False)

    size_expression = None

    def __post_init__(self) -> None:
        require_total_size(self.parsed)
        _normalise_parameters(self)

    @cached_property
    def parsed(self) -> tuple[Formula, ...]:
        return tuple(parse_formula(text, is_kernel=False, index=index) for index, text in enumerate(self.formulas))

    def get_arguments(self) -> dict[str, Any]:
        return bind_arguments(self.parsed, self.parameters or {})

    def count_features(self, X: Floats) -> int:
        return len(self.formulas)

    def build_basis(self, X: Floats) -> Basis:
        """Return Monomials if every formula is one, since they have better-conditioned solvers."""
        for formula in self.parsed:
            formula.require_dimension(X.shape[1])
        basis = FormulaBasis(tuple(formula.expression for formula in self.parsed), self.get_arguments())
        if len(failures := np.argwhere(~np.isfinite(Phi := basis(X)))):
            row, column = failures[0].tolist()
            raise InvalidFormula("feature_not_finite", X[[row]], {"number": column + 1})
        if np.abs(Phi).max(initial=0) > MAX_FEATURE_MAGNITUDE:
            raise IllConditioned
        terms: dict[tuple[int, ...], float] = {}
        for count, expression in enumerate(basis.expressions, 1):
            polynomial = _expand(expression, list_coordinates(X.shape[1]), basis.arguments) or {}
            terms |= polynomial
            if len(polynomial) != 1 or len(terms) != count:
                return basis
        return Monomials(np.array(list(terms)), np.array(list(terms.values())))


def find_formulas(kernel: Kernel) -> Sequence[Formula]:
    """Return the typed formulas of `kernel` or of its features. A built-in model has none."""
    if isinstance(kernel, FormulaKernel):
        return [kernel.parsed]
    return features.parsed if isinstance(features := kernel.get_features(), FormulaFeatures) else []


def _normalise_parameters(component: FormulaKernel | FormulaFeatures) -> None:
    """Keep one value per free letter, under its name in the API, or raise an InputError if a letter has none."""
    values = {name: float(value) for name, value in component.get_arguments().items()}
    object.__setattr__(component, "parameters", values)


def _expand(
    expression: Expression, variables: Sequence[Expression], arguments: Mapping[str, float]
) -> dict[tuple[int, ...], float] | None:
    """Return the polynomial with its exact coefficients rounded, or None if there is none that floats can hold."""
    exact_arguments = {name: Fraction(value) for name, value in arguments.items()}
    polynomial = expand_polynomial(expression, variables, exact_arguments, _evaluate_rounded)
    if polynomial is None or not _fit_floats(list(polynomial.values())):
        return None
    return {powers: float(value) for powers, value in polynomial.items()}


def _fit_floats(values: Sequence[Fraction]) -> bool:
    return all(abs(value) <= sys.float_info.max for value in values)


@np.errstate(all="ignore")
def _evaluate_rounded(name: Operator, operands: list[Fraction]) -> Fraction | None:
    value = OPERATORS[name](*np.array(operands, dtype=np.float64)) if _fit_floats(operands) else math.nan
    return Fraction(value) if math.isfinite(value) else None
