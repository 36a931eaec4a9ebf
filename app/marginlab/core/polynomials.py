"""The exact expansion of an expression tree that is a polynomial."""

import operator
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

from marginlab.core.deadline import check_deadline
from marginlab.core.expression import Constant, Expression, Operation, Operator, Parameter, Variable
from marginlab.core.formula_tokens import MAX_EXPONENT
from marginlab.core.limits import MAX_DEGREE

# Products of two terms in one expansion, and characters in one coefficient.
MAX_PRODUCTS, MAX_COEFFICIENT_LENGTH = 5000, 1000

# The nonzero coefficients, by the power of each variable.
type Polynomial = dict[tuple[int, ...], Any]
# The value of an operator at constant operands, or None if it has none in the coefficients' number type.
type ConstantFunction = Callable[[Operator, list[Any]], Any]


class _NotExpandableError(Exception):
    pass


def list_coordinates(dimension: int) -> list[Variable]:
    return [Variable("x", index) for index in range(dimension)]


def expand_polynomial(
    expression: Expression, variables: Sequence[Expression], arguments: Mapping[str, Any], evaluate: ConstantFunction
) -> Polynomial | None:
    """Return None unless `expression` is a polynomial in `variables`, within MAX_DEGREE and the limits above.

    `arguments` must be exact numbers, and `evaluate` gives the constants that arithmetic cannot, such as sqrt(2).
    """
    try:
        return _Expander(variables, arguments, evaluate).expand(expression, 0)
    except _NotExpandableError:
        return None


class _Expander:
    def __init__(
        self, variables: Sequence[Expression], arguments: Mapping[str, Any], evaluate: ConstantFunction
    ) -> None:
        self._indices = {variable: index for index, variable in enumerate(variables)}
        self._arguments, self._evaluate = arguments, evaluate
        self._zeros, self._work = (0,) * len(variables), 0

    def expand(self, node: Expression, axis: int) -> Polynomial:
        """Expand `node`, or its coordinate `axis` if it is a vector."""
        self._count_work(1)
        match node:
            case Constant(value):
                return self._build_constant(Fraction(value))
            case Parameter(name) if name in self._arguments:
                return self._build_constant(self._arguments[name])
            case Variable(point, None):
                return self.expand(Variable(point, axis), axis)
            case Operation("dot", (left, right)):
                return self.expand(Operation("sum", (left * right,)), axis)
            case Operation("power", (Operation("norm", (vector,)), Constant(power))) if power % 2 == 0:
                return self.expand(Operation("dot", (vector, vector)) ** Constant(power / 2), axis)
            case Operation("sum" | "prod" as name, (vector,)):
                coordinates = (self.expand(vector, index) for index in range(len(self._zeros)))
                return reduce(self._add if name == "sum" else self._multiply, coordinates)
            case Operation(name, operands) if name != "norm":
                return self._apply(name, [self.expand(operand, axis) for operand in operands])
        if node not in self._indices:
            raise _NotExpandableError
        return {tuple(int(index == self._indices[node]) for index in range(len(self._zeros))): Fraction(1)}

    def _apply(self, name: Operator, operands: list[Polynomial]) -> Polynomial:
        match name, operands:
            case "add", [left, right]:
                return self._add(left, right)
            case "subtract", [left, right]:
                return self._add(left, self._apply("negate", [right]))
            case "negate", [operand]:
                return {powers: -value for powers, value in operand.items()}
            case "multiply", [left, right]:
                return self._multiply(left, right)
            case "divide", [left, right] if right:
                return self._multiply(left, self._build_constant(Fraction(1) / self._get_constant(right)))
            case "power", [base, exponent] if _is_small_integer(power := self._get_constant(exponent)):
                one = self._build_constant(Fraction(1))
                product = reduce(self._multiply, [base] * abs(int(power)), one)
                return product if power >= 0 else self._apply("divide", [one, product])
        if (value := self._evaluate(name, [self._get_constant(operand) for operand in operands])) is None:
            raise _NotExpandableError
        return self._build_constant(value)

    def _build_constant(self, value: Any) -> Polynomial:
        return {self._zeros: value} if value != 0 else {}

    def _get_constant(self, polynomial: Polynomial) -> Any:
        if polynomial.keys() - {self._zeros}:
            raise _NotExpandableError
        return polynomial.get(self._zeros, Fraction(0))

    def _count_work(self, amount: int) -> None:
        check_deadline()
        self._work += amount
        if self._work > MAX_PRODUCTS:
            raise _NotExpandableError

    def _add(self, left: Polynomial, right: Polynomial) -> Polynomial:
        return _collect_terms(dict(left), list(right.items()))

    def _multiply(self, left: Polynomial, right: Polynomial) -> Polynomial:
        self._count_work(len(left) * len(right))
        terms = [
            (tuple(map(operator.add, p, q, strict=True)), a * b) for p, a in left.items() for q, b in right.items()
        ]
        return _collect_terms({}, terms)


def _is_small_integer(value: Any) -> bool:
    return isinstance(value, Fraction) and value.denominator == 1 and abs(value) <= MAX_EXPONENT


def _collect_terms(total: Polynomial, terms: list[tuple[tuple[int, ...], Any]]) -> Polynomial:
    for powers, value in terms:
        total[powers] = total.get(powers, 0) + value
        if sum(powers) > MAX_DEGREE or len(str(total[powers])) > MAX_COEFFICIENT_LENGTH:
            raise _NotExpandableError
    return {powers: value for powers, value in total.items() if value != 0}
