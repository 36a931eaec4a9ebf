"""LaTeX for an expression tree, with its parameters replaced by their values."""

from collections.abc import Collection, Mapping
from typing import Any

from marginlab.core.expression import Expression, Input, Operation, Quantity, evaluate_expression, has_input
from marginlab.teaching.formula_latex import KERNEL_INPUTS, format_formula
from marginlab.teaching.notation import format_arguments, format_input, format_sum, parenthesise


def format_expression(
    expression: Expression,
    arguments: Mapping[str, Any],
    inputs: Mapping[Quantity, str] = KERNEL_INPUTS,
    sums: Collection[Quantity] = (),
) -> str:
    """`inputs` has the LaTeX of each Input, and `sums` names those that need parentheses in a product."""

    def format_factor(node: Expression) -> str:
        is_sum = isinstance(node, Operation) and node.operator in ("add", "subtract", "negate") and has_input(node)
        return (
            f"({format_node(node)})"
            if is_sum or (isinstance(node, Input) and node.quantity in sums)
            else format_node(node)
        )

    def format_multiple(factor: float, node: Expression) -> str:
        coefficient, latex = format_input(factor), format_factor(node)
        if coefficient in ("1", "-1"):
            return format_node(node) if coefficient == "1" else f"-{latex}"
        return coefficient + (r"\," if latex.startswith(("x", r"\|")) else r"\cdot ") + latex

    def format_addend(node: Expression, sign: int) -> list[str]:
        if has_input(node):
            return [format_multiple(sign, node)]
        value = sign * evaluate_expression(node, arguments)
        return [format_input(value)] if value else []

    def format_node(node: Expression) -> str:
        if not has_input(node):
            return format_input(evaluate_expression(node, arguments))
        match node:
            case Input(quantity):
                return inputs[quantity]
            case Operation("add" | "subtract" as operator, (left, right)):
                return format_sum([*format_addend(left, 1), *format_addend(right, 1 if operator == "add" else -1)])
            case Operation("negate", (operand,)):
                return format_multiple(-1, operand)
            case Operation("multiply", (left, right)) if not has_input(left):
                return format_multiple(evaluate_expression(left, arguments), right)
            case Operation("multiply", (left, right)):
                factor = format_factor(right)
                return rf"{format_factor(left)}\cdot " + (f"({factor})" if factor[0] == "-" else factor)
            case Operation("power", (base, exponent)):
                power = format_node(exponent)
                return parenthesise(format_node(base)) + f"^{{{power}}}" * (power != "1")
            case Operation("exp" | "tanh" as function, (operand,)):
                return rf"\{function}({format_node(operand)})"
        return format_formula(node, format_arguments(arguments), inputs, sums)

    return format_node(expression)
