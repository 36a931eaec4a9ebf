"""LaTeX for a typed formula, in the form in which it was typed. Only the tree is read, never the text."""

import re
from collections.abc import Collection, Mapping
from decimal import Context
from fractions import Fraction
from typing import NamedTuple

from marginlab.core.expression import Constant, Expression, Input, Operation, Parameter, Quantity, Variable
from marginlab.core.formula_tokens import MAX_FORMULA_LENGTH

KERNEL_INPUTS: Mapping[Quantity, str] = {
    "dot": r"x^\top y",
    "distance": r"\|x - y\|",
    "squared_distance": r"\|x - y\|^2",
}

_SUM, _NEGATION, _PRODUCT, _POWER, _ATOM = range(5)
_INPUT_PRECEDENCES = {"dot": _PRODUCT, "squared_distance": _POWER}
_COMMANDS = {
    "log": r"\ln",
    "log2": r"\log_{2}",
    "log10": r"\log_{10}",
    "sum": r"\mathrm{sum}",
    "prod": r"\mathrm{prod}",
}
_MAX_PLAIN_EXPONENT = 8


class _Formatted(NamedTuple):
    latex: str
    precedence: int

    def enclose(self, min_precedence: int) -> str:
        return self.latex if self.precedence >= min_precedence else _delimit("(", self.latex, ")")


def _delimit(opening: str, latex: str, closing: str) -> str:
    return rf"\left{opening}{latex}\right{closing}" if r"\frac" in latex else opening + latex + closing


def format_name(name: str) -> str:
    """Format a normalised name, such as a, x12 or sigma1. The empty group keeps λ as it is in every notation."""
    letter = name.rstrip("0123456789")
    symbol = letter if len(letter) == 1 else rf"{{\{letter}{'{}' * (letter == 'lambda')}}}"
    return symbol + f"_{{{name.removeprefix(letter)}}}" * (letter != name)


def format_formula(
    expression: Expression,
    values: Mapping[str, str] | None = None,
    inputs: Mapping[Quantity, str] = KERNEL_INPUTS,
    sums: Collection[Quantity] = (),
    is_factor: bool = False,
) -> str:
    """A parameter appears as its LaTeX in `values`, or else as its letter. With `is_factor`, a sum is in parentheses.

    `inputs` has the LaTeX of each Input, and `sums` names those that need parentheses in a product.
    """

    def format_node(node: Expression) -> _Formatted:
        match node:
            case Constant(value):
                return _classify_number(_format_decimal(Fraction(str(value))))
            case Parameter(name) if values and name in values:
                return _classify_number(values[name])
            case Parameter(name):
                return _Formatted(format_name(name), _ATOM)
            case Variable(point, index):
                return _Formatted(point if index is None else format_name(f"{point}{index + 1}"), _ATOM)
            case Input(quantity):
                precedence = _SUM if quantity in sums else _INPUT_PRECEDENCES.get(quantity, _ATOM)
                return _Formatted(inputs[quantity], precedence)
            case Operation(operator, operands):
                return _format_operation(operator, [format_node(operand) for operand in operands])
        raise TypeError(f"expression {node!r} has no LaTeX form")

    return format_node(expression).enclose(_PRODUCT if is_factor else _SUM)


def _format_operation(operator: str, operands: list[_Formatted]) -> _Formatted:
    match operator, operands:
        case "pi" | "e", []:
            return _Formatted(format_name(operator), _ATOM)
        case "add", [left, right]:
            return _Formatted(f"{left.latex} + {right.enclose(_PRODUCT if right.latex[0] == '-' else _SUM)}", _SUM)
        case "subtract", [left, right]:
            return _Formatted(f"{left.latex} - {right.enclose(_PRODUCT)}", _SUM)
        case "negate", [operand]:
            return _Formatted(f"-{operand.enclose(_PRODUCT)}", _NEGATION)
        case "multiply", [left, right]:
            factor = right.enclose(_PRODUCT)
            sign = r"\cdot " if re.match(r"[0-9]|\\frac", factor) else r"\,"
            precedence = _NEGATION if left.precedence == _NEGATION else _PRODUCT
            return _Formatted(left.enclose(_NEGATION) + sign + factor, precedence)
        case "divide", [left, right]:
            return _Formatted(rf"\frac{{{left.latex}}}{{{right.latex}}}", _POWER)
        case "power", [base, exponent]:
            return _Formatted(f"{base.enclose(_ATOM)}^{{{exponent.latex}}}", _POWER)
        case "dot", [left, right]:
            return _Formatted(rf"{left.enclose(_ATOM)}^\top {right.enclose(_ATOM)}", _PRODUCT)
        case "sqrt", [operand]:
            return _Formatted(rf"\sqrt{{{operand.latex}}}", _POWER)
        case "abs" | "norm", [operand]:
            bar = "|" if operator == "abs" else r"\|"
            return _Formatted(rf"\left{bar}{operand.latex}\right{bar}", _ATOM)
    command = _COMMANDS.get(operator, f"\\{operator}")
    return _Formatted(command + _delimit("(", r",\;".join(operand.latex for operand in operands), ")"), _ATOM)


def _format_decimal(value: Fraction) -> str:
    """Format a typed number with all its digits."""
    context = Context(prec=MAX_FORMULA_LENGTH)
    decimal = context.divide(value.numerator, value.denominator).normalize(context)
    if abs(exponent := decimal.adjusted()) <= _MAX_PLAIN_EXPONENT:
        return f"{decimal:f}"
    return rf"{decimal.scaleb(-exponent, context):f}\cdot 10^{{{exponent}}}"


def _classify_number(latex: str) -> _Formatted:
    if re.search("[0-9}] ?[+-]", latex):
        return _Formatted(latex, _SUM)
    return _Formatted(latex, _NEGATION if latex[0] == "-" else _PRODUCT if "\\" in latex else _ATOM)
