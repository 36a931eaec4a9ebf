"""Expression trees. One tree gives a formula's value, its LaTeX, its Python source and its text on the page."""

import math
import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

import numpy as np

# A key of OPERATORS.
type Operator = str
type Quantity = Literal["dot", "distance", "squared_distance", "dimension"]


class Expression:
    """A node of the tree. Python's arithmetic operators build larger expressions."""

    def __add__(self, other: Expression | float) -> Operation:
        return _apply_operator("add", self, other)

    def __sub__(self, other: Expression | float) -> Operation:
        return _apply_operator("subtract", self, other)

    def __mul__(self, other: Expression | float) -> Operation:
        return _apply_operator("multiply", self, other)

    def __pow__(self, other: Expression | float) -> Operation:
        return _apply_operator("power", self, other)

    def __neg__(self) -> Operation:
        return _apply_operator("negate", self)


@dataclass(frozen=True)
class Constant(Expression):
    """A typed number is a Fraction."""

    value: float | Fraction


@dataclass(frozen=True)
class Parameter(Expression):
    """A hyperparameter, by its name in the API."""

    name: str


@dataclass(frozen=True)
class Input(Expression):
    """A quantity that depends on the points."""

    quantity: Quantity


@dataclass(frozen=True)
class Variable(Expression):
    """The coordinate `index`, from 0, of a point; or the whole point as a vector."""

    point: Literal["x", "y"]
    index: int | None = None


@dataclass(frozen=True)
class Operation(Expression):
    operator: Operator
    operands: tuple[Expression, ...]


DOT_PRODUCT, DISTANCE, SQUARED_DISTANCE = Input("dot"), Input("distance"), Input("squared_distance")
DIMENSION = Input("dimension")


def _compute_power(base: Any, exponent: Any) -> Any:
    # On an array, a few products cost a small fraction of a power.
    if isinstance(base, np.ndarray) and np.ndim(exponent) == 0 and exponent in range(3, 11):
        return math.prod([base] * (int(exponent) - 1), start=base)
    return base**exponent


# By their names in numpy. On a vector they apply to each coordinate.
ELEMENTWISE_FUNCTIONS = (
    *("exp", "log", "log2", "log10", "sqrt", "abs"),
    *("sin", "cos", "tan", "arcsin", "arccos", "arctan", "sinh", "cosh", "tanh"),
)
# From vectors, whose coordinates lie along the last axis, to a scalar. They keep that axis, with length 1.
REDUCTIONS: dict[Operator, Callable[..., Any]] = {
    "dot": lambda left, right: np.einsum("...k,...k->...", left, right)[..., None],
    "norm": lambda vector: np.sqrt(REDUCTIONS["dot"](vector, vector)),
    "sum": lambda vector: vector.sum(axis=-1, keepdims=True),
    "prod": lambda vector: vector.prod(axis=-1, keepdims=True),
}
OPERATORS: dict[Operator, Callable[..., Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "negate": operator.neg,
    "power": _compute_power,
    "divide": operator.truediv,
    "min": np.minimum,
    "max": np.maximum,
    "pi": lambda: np.float64(np.pi),
    "e": lambda: np.float64(np.e),
    **{name: getattr(np, name) for name in ELEMENTWISE_FUNCTIONS},
    **REDUCTIONS,
}


def _apply_operator(name: Operator, *operands: Expression | float) -> Operation:
    return Operation(name, tuple(item if isinstance(item, Expression) else Constant(item) for item in operands))


def exp(argument: Expression) -> Operation:
    return _apply_operator("exp", argument)


def tanh(argument: Expression) -> Operation:
    return _apply_operator("tanh", argument)


def evaluate_expression(
    expression: Expression,
    arguments: Mapping[str, Any],
    compute_input: Callable[[Quantity], Any] | None = None,
    get_variable: Callable[[Variable], Any] | None = None,
) -> Any:
    """Return the value, from the parameters' `arguments`. An Input needs `compute_input`, a Variable `get_variable`."""
    match expression:
        case Constant(value):
            # Unlike a float, a numpy scalar gives inf or NaN where the result is undefined.
            return np.float64(value) if isinstance(value, Fraction) else value
        case Parameter(name):
            return arguments[name]
        case Input(quantity) if compute_input:
            return compute_input(quantity)
        case Variable() if get_variable:
            return get_variable(expression)
        case Operation(name, operands):
            values = [evaluate_expression(item, arguments, compute_input, get_variable) for item in operands]
            return OPERATORS[name](*values)
    raise TypeError(f"cannot evaluate {expression!r}")


def walk_nodes(expression: Expression) -> Iterator[Expression]:
    pending = [expression]
    while pending:
        yield (node := pending.pop())
        if isinstance(node, Operation):
            pending += node.operands


def has_input(expression: Expression) -> bool:
    return any(isinstance(node, Input | Variable) for node in walk_nodes(expression))


def is_vector(expression: Expression) -> bool:
    if isinstance(expression, Operation):
        return expression.operator not in REDUCTIONS and any(map(is_vector, expression.operands))
    return isinstance(expression, Variable) and expression.index is None
