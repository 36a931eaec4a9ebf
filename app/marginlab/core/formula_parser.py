"""A recursive-descent parser from a typed kernel or feature to an expression tree. docs/formulas.md has the syntax."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from marginlab.core.deadline import check_deadline
from marginlab.core.errors import InputError
from marginlab.core.expression import (
    DISTANCE,
    DOT_PRODUCT,
    REDUCTIONS,
    SQUARED_DISTANCE,
    Constant,
    Expression,
    Operation,
    Operator,
    Parameter,
    Variable,
    evaluate_expression,
    is_vector,
    walk_nodes,
)
from marginlab.core.formula_tokens import (
    BINARY_FUNCTIONS,
    MAX_COORDINATE,
    MAX_EXPONENT,
    MAX_NESTING,
    MAX_OPERATIONS,
    MAX_PARAMETERS,
    MAX_TOTAL_OPERATIONS,
    Position,
    Token,
    normalise_name,
    tokenise,
)

_X, _Y = Variable("x"), Variable("y")
# The operations that have a matrix form.
_INPUTS: dict[Expression, Expression] = {
    Operation("dot", (_X, _Y)): DOT_PRODUCT,
    Operation("dot", (_Y, _X)): DOT_PRODUCT,
    Operation("norm", (_X - _Y,)): DISTANCE,
    Operation("norm", (_Y - _X,)): DISTANCE,
    DISTANCE**2: SQUARED_DISTANCE,
    Operation("dot", (_X - _Y, _X - _Y)): SQUARED_DISTANCE,
    # ||x - y|| is read as a pair of bars inside another.
    Operation("abs", (DISTANCE,)): DISTANCE,
}
_CLOSING_SYMBOLS = {"(": ")", "|": "|", "‖": "‖", "<": ">"}


@dataclass(frozen=True)
class Formula:
    """A parsed formula, with the first position of each free letter and of each variable."""

    expression: Expression
    position: Position
    parameters: dict[str, Position]
    variables: dict[Variable, Position]
    operation_count: int

    def require_dimension(self, dimension: int) -> None:
        """Raise an InputError unless the formula gives one number for points of this `dimension`."""
        for variable, position in self.variables.items():
            if variable.index is not None and variable.index >= dimension:
                name = f"{variable.point}{variable.index + 1}"
                raise position.build_error("formula.beyondDimension", name=name, dimension=dimension)
        if dimension > 1 and is_vector(self.expression):
            raise self.position.build_error("formula.vectorResult", dimension=dimension)


def parse_formula(text: str, is_kernel: bool, index: int = 0) -> Formula:
    """Raise an InputError whose `extra` has the `position` if `text` is invalid. Only a kernel may use y."""
    check_deadline()
    return _Parser(text, is_kernel, index).read_formula()


def require_total_size(formulas: Sequence[Formula]) -> None:
    """Raise an InputError at the first formula that takes the list past a limit."""
    operation_count, names = 0, set[str]()
    for formula in formulas:
        operation_count += formula.operation_count
        names.update(formula.parameters)
        if operation_count > MAX_TOTAL_OPERATIONS:
            raise formula.position.build_error("formula.tooManyOperations", limit=MAX_TOTAL_OPERATIONS)
        if len(names) > MAX_PARAMETERS:
            raise formula.position.build_error("formula.tooManyParameters", limit=MAX_PARAMETERS)


def bind_arguments(formulas: Sequence[Formula], parameters: Mapping[str, float]) -> dict[str, float]:
    """Return the value of each free letter, or raise an InputError at the first that `parameters` lacks."""
    values = {normalise_name(name): value for name, value in parameters.items()}
    for formula in formulas:
        for name, position in formula.parameters.items():
            if name not in values:
                raise position.build_error("formula.missingParameter", name=name)
    return {name: np.float64(values[name]) for formula in formulas for name in formula.parameters}


class _Parser:
    def __init__(self, text: str, is_kernel: bool, index: int) -> None:
        self._text, self._is_kernel, self._index = text, is_kernel, index
        self._tokens, self._cursor = tokenise(text, index), 0
        self._parameters: dict[str, Position] = {}
        self._variables: dict[Variable, Position] = {}
        self._brackets: list[Token] = []
        self._nesting = self._operation_count = 0

    def read_formula(self) -> Formula:
        position = Position(self._index, 0, len(self._text))
        if self._next.kind == "end":
            raise position.build_error("formula.empty")
        expression = self._read_sum()
        if self._cursor < len(self._tokens) - 1:
            raise self._build_unexpected_error()
        return Formula(expression, position, self._parameters, self._variables, self._operation_count)

    @property
    def _next(self) -> Token:
        return self._tokens[self._cursor]

    def _accept(self, *symbols: str) -> str | None:
        if self._next.kind != "symbol" or (symbol := self._next.text) not in symbols:
            return None
        self._cursor += 1
        return symbol

    def _locate(self, first: Token) -> Position:
        """Return the position from `first` to the last token read, or of `first` alone if it has not been read."""
        return Position(self._index, first.start, max(first.end, self._tokens[max(self._cursor - 1, 0)].end))

    def _build_unexpected_error(self) -> InputError:
        token = self._next
        if token.kind == "end":
            return self._locate(self._tokens[self._cursor - 1]).build_error("formula.incomplete")
        key = "formula.missingOperator" if token.kind == "number" else "formula.unexpected"
        return self._locate(token).build_error(key, text=self._text[token.start : token.end])

    def _build(self, first: Token, operator: Operator, *operands: Expression) -> Expression:
        """Return the checked operation, whose text starts at `first`."""
        self._operation_count += 1
        if self._operation_count > MAX_OPERATIONS:
            raise self._locate(first).build_error("formula.tooManyOperations", limit=MAX_OPERATIONS)
        if operator == "norm" and not is_vector(operands[0]):
            operator = "abs"
        if operator in REDUCTIONS and not all(map(is_vector, operands)):
            raise self._locate(first).build_error("formula.needsVector", name=operator)
        match operation := Operation(operator, operands):
            case Operation("dot", (Operation("multiply", (factor, vector)), right)) if not is_vector(factor):
                # 2x·y is read as (2x)·y, which has no matrix form until the factor is moved out.
                return factor * self._build(first, "dot", vector, right)
            case Operation("abs", (Operation("norm") as norm,)):
                return norm
            case Operation("power", (_, exponent)) if _is_large_constant(exponent):
                raise self._locate(first).build_error("formula.exponentTooLarge", limit=MAX_EXPONENT)
        return _INPUTS.get(operation, operation)

    def _read_sum(self) -> Expression:
        first, value = self._next, self._read_product()
        while sign := self._accept("+", "-"):
            value = self._build(first, "add" if sign == "+" else "subtract", value, self._read_product())
        return value

    def _read_product(self) -> Expression:
        first, value, symbol = self._next, self._read_signed(), None
        while True:
            previous_symbol, token, symbol = symbol, self._next, self._accept("*", "/", "·", "'")
            if not symbol and not self._starts_factor():
                return value
            if not symbol and previous_symbol == "/":
                raise self._locate(token).build_error("formula.ambiguousDivision")
            if symbol == "'":
                self._accept("*", "·")
            factor = self._read_signed()
            is_dot = symbol == "'" or (symbol == "·" and is_vector(value) and is_vector(factor))
            value = self._build(first, "dot" if is_dot else "divide" if symbol == "/" else "multiply", value, factor)

    def _starts_factor(self) -> bool:
        """Whether the next token continues a product without a sign."""
        token = self._next
        if token.text in ("|", "‖"):
            return not self._brackets or self._brackets[-1].text != token.text
        return token.kind in ("function", "constant", "variable", "parameter") or token.text in ("(", "√", "<")

    def _read_signed(self) -> Expression:
        """Every recursion passes through here."""
        first = self._next
        if self._nesting > MAX_NESTING:
            raise self._locate(first).build_error("formula.tooDeep", limit=MAX_NESTING)
        self._nesting += 1
        if symbol := self._accept("+", "-", "√"):
            value = self._read_signed()
            if symbol != "+":
                value = self._build(first, "negate" if symbol == "-" else "sqrt", value)
        else:
            value = self._read_power()
        self._nesting -= 1
        return value

    def _read_power(self) -> Expression:
        first, value = self._next, self._read_atom()
        if (token := self._next).kind == "superscript":
            self._cursor += 1
            return self._build(first, "power", value, self._convert_number(token))
        return self._build(first, "power", value, self._read_signed()) if self._accept("^") else value

    def _read_atom(self) -> Expression:
        token = self._next
        if token.text in _CLOSING_SYMBOLS:
            operands = self._read_bracket(token, 2 if token.text == "<" else 1)
            if token.text == "(":
                return operands[0]
            return self._build(token, "dot" if token.text == "<" else "norm", *operands)
        if token.kind in ("symbol", "superscript", "end"):
            raise self._build_unexpected_error()
        self._cursor += 1
        match token.kind:
            case "number":
                return self._convert_number(token)
            case "constant":
                return Operation(token.text, ())
            case "variable":
                return self._convert_variable(token)
            case "parameter":
                self._parameters.setdefault(token.text, self._locate(token))
                return Parameter(token.text)
        if self._next.text != "(":
            raise self._locate(token).build_error("formula.needsBrackets", name=token.text)
        return self._build(token, token.text, *self._read_bracket(token, 2 if token.text in BINARY_FUNCTIONS else 1))

    def _read_bracket(self, first: Token, operand_count: int) -> list[Expression]:
        """Read from the opening bracket, which is the next token. `first` is that token or the function before it."""
        self._brackets.append(opening := self._next)
        self._cursor += 1
        operands = [self._read_sum()]
        while (first.kind == "function" or operand_count > 1) and self._accept(","):
            operands.append(self._read_sum())
        if self._next.kind == "end":
            raise replace(self._locate(opening), end=opening.end).build_error("formula.unclosed")
        if not self._accept(_CLOSING_SYMBOLS[self._brackets.pop().text]):
            raise self._build_unexpected_error()
        if len(operands) != operand_count:
            position = self._locate(first)
            has_decimal_comma = re.search("[0-9],[0-9]", self._text[position.start : position.end])
            key = "formula.decimalComma" if has_decimal_comma and operand_count > 1 else "formula.argumentCount"
            raise position.build_error(key, name="dot" if first.text == "<" else first.text, count=operand_count)
        return operands

    def _convert_number(self, token: Token) -> Constant:
        # The written exponent is checked first, because Fraction would compute its power of ten.
        if abs(int(token.text.lower().partition("e")[2] or 0)) <= MAX_EXPONENT:
            value = Fraction(token.text)
            if not value or Fraction(1, 10**MAX_EXPONENT) <= abs(value) <= 10**MAX_EXPONENT:
                return Constant(value)
        raise self._locate(token).build_error("formula.numberRange", limit=MAX_EXPONENT)

    def _convert_variable(self, token: Token) -> Variable:
        position, digits = self._locate(token), token.text[1:]
        if token.text[0] == "y" and not self._is_kernel:
            raise position.build_error("formula.secondPoint")
        if digits and not 1 <= int(digits) <= MAX_COORDINATE:
            raise position.build_error("formula.coordinateRange", limit=MAX_COORDINATE)
        variable = Variable("x" if token.text[0] == "x" else "y", int(digits) - 1 if digits else None)
        self._variables.setdefault(variable, position)
        return variable


def _is_large_constant(exponent: Expression) -> bool:
    if not all(isinstance(node, Constant | Operation) for node in walk_nodes(exponent)):
        return False
    with np.errstate(all="ignore"):
        return bool(abs(evaluate_expression(exponent, {})) > MAX_EXPONENT)
