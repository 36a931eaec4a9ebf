"""Python source for the expression tree of a kernel or a feature."""

import ast
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from marginlab.core.expression import (
    Constant,
    Expression,
    Input,
    Operation,
    Parameter,
    Variable,
    has_input,
    is_vector,
    walk_nodes,
)
from marginlab.learning.kernels import Kernel

_OPERATORS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "power": "**"}
_METRICS = {"distance": "euclidean", "squared_distance": "sqeuclidean"}
# Any other operator is a function of the same name in numpy.
_TEMPLATES = {
    "negate": "(-{})",
    "pi": "np.pi",
    "e": "np.e",
    "min": "np.minimum({}, {})",
    "max": "np.maximum({}, {})",
    "dot": "np.sum({} * {}, axis=-1)",
    "norm": "np.linalg.norm({}, axis=-1)",
    "sum": "np.sum({}, axis=-1)",
    "prod": "np.prod({}, axis=-1)",
    **{name: f"({{}} {symbol} {{}})" for name, symbol in _OPERATORS.items()},
}

# From a module and a name to the name.
type Importer = Callable[[str, str], str]


def format_kernel_source(kernel: Kernel, add_import: Importer) -> str:
    """Return the matrix k(x, z) as an expression."""
    source = _format_scalar(
        kernel.expression, kernel.get_arguments(), {"x": "x[:, None{}]", "y": "z[None, :{}]"}, add_import
    )
    nodes = list(walk_nodes(kernel.expression))
    points = {node.point for node in nodes if isinstance(node, Variable)}
    is_matrix = len(points) == 2 or any(isinstance(node, Input) for node in nodes)
    return _simplify(source if is_matrix else f"{source} + np.zeros((len(x), len(z)))")


def format_feature_source(expression: Expression, arguments: Mapping[str, Any], add_import: Importer) -> str:
    """Return the feature's value at each row of x as an expression."""
    source = _format_scalar(expression, arguments, {"x": "x[:{}]"}, add_import)
    return _simplify(source if has_input(expression) else f"np.full(len(x), {source})")


def _format_scalar(
    expression: Expression, arguments: Mapping[str, Any], point_templates: Mapping[str, str], add_import: Importer
) -> str:
    def format_number(value: Any) -> str:
        # A typed number is a float, because numpy has no functions of a large int.
        return f"({float(value) if isinstance(value, Fraction | float) else value!r})"

    def format_node(node: Expression, is_in_vector: bool = False) -> str:
        if is_in_vector and has_input(node) and not is_vector(node):
            return f"{format_node(node)}[..., None]"
        match node:
            case Constant(value):
                return format_number(value)
            case Parameter(name):
                return format_number(arguments[name])
            case Variable(point, index):
                return point_templates[point].format("" if index is None else f", {index}")
            case Input("dot"):
                return "(x @ z.T)"
            case Input(quantity) if quantity in _METRICS:
                return f"{add_import('scipy.spatial.distance', 'cdist')}(x, z, {_METRICS[quantity]!r})"
            case Operation(operator, operands):
                template = _TEMPLATES.get(operator, f"np.{operator}({{}})")
                return template.format(*[format_node(operand, is_vector(node)) for operand in operands])
        raise TypeError(f"expression {node!r} has no Python source")

    # In 1-D, a vector is a number.
    return format_node(expression) + "[..., 0]" * is_vector(expression)


def _simplify(source: str) -> str:
    """Drop the redundant parentheses."""
    return ast.unparse(ast.parse(source))
