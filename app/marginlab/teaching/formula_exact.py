"""The exact coefficients of typed features and kernels that are polynomials."""

import math
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property, reduce

import numpy as np

from marginlab.core.deadline import check_deadline
from marginlab.core.expression import DOT_PRODUCT, Constant, Expression, Input, Operation, Operator, Variable
from marginlab.core.polynomials import expand_polynomial, list_coordinates
from marginlab.learning.arrays import Floats
from marginlab.learning.bases import Basis, Monomials
from marginlab.learning.features import count_arrangements, list_monomial_powers
from marginlab.learning.formula_basis import FormulaBasis
from marginlab.learning.kernels import MAX_EXPANSION_SIZE
from marginlab.teaching.surds import Exact, Surd, Values, build_object_array, compute_root, recover_exact

# A product or a quotient of k different roots can have 2^k terms.
MAX_ROOTS = 4
# For a kernel that is not a function of xᵀy: its inputs, and the monomials of a dense factorisation.
MAX_KERNEL_DIMENSION, MAX_FACTORISED_SIZE = 10, 21

type Powers = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Polynomials(Basis):
    """φ_j = Σ_i coefficients[i, j]·(the monomial with powers[i]), with exact coefficients."""

    powers: list[Powers]
    coefficients: Values

    def __len__(self) -> int:
        return int(self.coefficients.shape[1])

    def __call__(self, X: Floats) -> Floats:
        return np.asarray(self.monomials(X) @ self.rounded_coefficients)

    @cached_property
    def monomials(self) -> Monomials:
        return Monomials(np.array(self.powers), np.ones(len(self.powers)))

    @cached_property
    def rounded_coefficients(self) -> Floats:
        return self.coefficients.astype(np.float64)


def sort_powers(powers: Iterable[Powers]) -> list[Powers]:
    """Return the order of the textbooks: x1², x2², x1x2, x1, x2, 1."""
    return sorted(powers, key=lambda row: (-sum(row), -max(row), [-power for power in row]))


def expand_exactly(
    expression: Expression, arguments: Mapping[str, float], dimension: int
) -> dict[Powers, Exact] | None:
    """Return the nonzero coefficients by powers, or None unless all are sums of fractions and their square roots."""
    values = {name: value for name, item in arguments.items() if not isinstance(value := recover_exact(item), float)}
    roots: set[Exact] = set()

    def evaluate_root(name: Operator, operands: list[Exact]) -> Exact | None:
        match name, operands:
            case ("sqrt", [Fraction() as radicand]) if 0 <= radicand < 10**100:
                if isinstance(root := compute_root(radicand), Fraction | Surd):
                    roots.add(root)
                    return root if sum(isinstance(item, Surd) for item in roots) <= MAX_ROOTS else None
            case "power", [base, exponent] if exponent == Fraction(1, 2):
                return evaluate_root("sqrt", [base])
        return None

    terms = expand_polynomial(expression, list_coordinates(dimension), values, evaluate_root)
    # The coefficients are also needed as floats.
    return None if terms is None or any(abs(value) > int(sys.float_info.max) for value in terms.values()) else terms


def expand_features(basis: FormulaBasis, dimension: int) -> Polynomials | None:
    """Return None unless every feature is a polynomial, and they have few monomials in all."""
    columns: list[dict[Powers, Exact]] = []
    for expression in basis.expressions:
        if (terms := expand_exactly(expression, basis.arguments, dimension)) is None:
            return None
        columns.append(terms)
    powers = sort_powers(set[Powers]().union(*columns))
    if not 0 < len(powers) <= MAX_EXPANSION_SIZE:
        return None
    return Polynomials(powers, build_object_array([terms.get(row, Fraction(0)) for terms in columns] for row in powers))


def factorise_kernel(
    expression: Expression, arguments: Mapping[str, float], dimension: int
) -> tuple[Polynomials, Values] | None:
    """Return polynomials f and numbers c with k(x, y) = Σ c_j f_j(x) f_j(y), if k is a short symmetric polynomial."""
    entries = _expand_dot_kernel(expression, arguments, dimension) or _expand_kernel(expression, arguments, dimension)
    if not entries or any(entries.get((column, row)) != value for (row, column), value in entries.items()):
        return None
    powers = sort_powers({row for row, _ in entries})
    if all(row == column for row, column in entries):
        squares = build_object_array(entries[row, row] for row in powers)
        return Polynomials(powers, np.eye(len(powers), dtype=object)), squares
    # Elimination multiplies roots, which is slow.
    if len(powers) > MAX_FACTORISED_SIZE or any(isinstance(value, Surd) for value in entries.values()):
        return None
    matrix = build_object_array([entries.get((row, column), Fraction(0)) for column in powers] for row in powers)
    columns, squares = _complete_squares(matrix)
    is_representable = max(np.abs(columns).max(), np.abs(squares).max()) <= sys.float_info.max
    return (Polynomials(powers, columns), squares) if is_representable else None


def _complete_squares(matrix: Values) -> tuple[Values, Values]:
    """Return F and c with matrix = F·diag(c)·Fᵀ, by Lagrange's reduction of a symmetric matrix."""
    columns, squares = [], []
    while (matrix != 0).any():
        check_deadline()
        # With no diagonal entry left, the sum of two rows gives a nonzero pivot.
        diagonal = np.flatnonzero(matrix.diagonal() != 0)
        indices = diagonal[:1] if len(diagonal) else np.argwhere(matrix != 0)[0]
        column = matrix[indices].sum(axis=0)
        squares.append(column[indices].sum())
        columns.append(column / squares[-1])
        matrix = matrix - np.outer(column, columns[-1])
    return build_object_array(columns).T, build_object_array(squares)


def _expand_dot_kernel(
    expression: Expression, arguments: Mapping[str, float], dimension: int
) -> dict[tuple[Powers, Powers], Exact] | None:
    """Expand a polynomial in xᵀy by the multinomial theorem, which reaches higher degrees than `_expand_kernel`."""

    def substitute(node: Expression) -> Expression:
        if isinstance(node, Operation):
            return Operation(node.operator, tuple(map(substitute, node.operands)))
        # Any other variable becomes y, which has no expansion.
        return Variable("x", 0) if node == DOT_PRODUCT else Variable("y") if isinstance(node, Variable) else node

    if not (terms := expand_exactly(substitute(expression), arguments, 1)):
        return None
    (degree,) = max(terms)
    if not degree or math.comb(dimension + degree, degree) > MAX_EXPANSION_SIZE:
        return None
    powers = [(0,) * dimension, *map(tuple, list_monomial_powers(dimension, degree).tolist())]
    return {(row, row): terms[sum(row),] * count_arrangements(row, sum(row)) for row in powers if (sum(row),) in terms}


def _expand_kernel(
    expression: Expression, arguments: Mapping[str, float], dimension: int
) -> dict[tuple[Powers, Powers], Exact] | None:
    """Return the coefficients by the powers of x and of y, which are expanded as one point (x, y)."""
    difference = Variable("x") - Variable("y")
    inputs = {
        "dot": Operation("dot", (Variable("x"), Variable("y"))),
        "distance": Operation("norm", (difference,)),
        "squared_distance": Operation("dot", (difference, difference)),
    }

    # The cache keeps nested sums from growing exponentially.
    @cache
    def convert_to_scalar(node: Expression, axis: int) -> Expression:
        match node:
            case Input(quantity):
                return convert_to_scalar(inputs[quantity], axis)
            case Variable(point, index):
                return Variable("x", (axis if index is None else index) + dimension * (point == "y"))
            case Operation("dot", (left, right)):
                return convert_to_scalar(Operation("sum", (left * right,)), axis)
            case Operation("power", (Operation("norm", (vector,)), Constant(power))) if power % 2 == 0:
                return convert_to_scalar(Operation("dot", (vector, vector)) ** Constant(power / 2), axis)
            case Operation("sum" | "prod" as name, (vector,)):
                coordinates = (convert_to_scalar(vector, index) for index in range(dimension))
                return reduce(Expression.__add__ if name == "sum" else Expression.__mul__, coordinates)
            case Operation(name, operands) if name != "norm":
                return Operation(name, tuple(convert_to_scalar(operand, axis) for operand in operands))
        return node

    if dimension > MAX_KERNEL_DIMENSION:
        return None
    terms = expand_exactly(convert_to_scalar(expression, 0), arguments, 2 * dimension) or {}
    return {(powers[:dimension], powers[dimension:]): value for powers, value in terms.items()}
