"""The source of a script's features, and of a g whose weights are copied."""

import textwrap

from marginlab.data.export.expression_source import format_feature_source
from marginlab.data.export.python_source import format_array
from marginlab.data.export.script_context import ScriptContext
from marginlab.learning.bases import Basis, BSplines, Gaussians, Monomials
from marginlab.learning.decimal_tables import to_decimals
from marginlab.learning.formula_basis import FormulaBasis
from marginlab.learning.high_precision import FEATURE_DIGITS, DecimalSum


def write_phi(body: list[str], name: str = "phi") -> list[str]:
    return [f"def {name}(points):", *(textwrap.indent(line, "    ") for line in ["x = scale(points)", *body])]


def write_basis(context: ScriptContext, basis: Basis, suffix: str = "") -> list[str]:
    if isinstance(basis, Monomials):
        product = context.add_import("math", "prod")
        return [
            *([] if basis.origin is None else [f"x = x - {basis.origin.tolist()}"]),
            f"powers = {format_array(basis.powers.tolist())}",
            f"factors = {format_array(basis.factors.tolist())}",
            f"return (factors * {product}(v[:, None] ** p for v, p in zip(x.T, powers.T))){suffix}",
        ]
    if isinstance(basis, Gaussians):
        return [
            f"centres = {format_array(basis.centres.tolist())}",
            f"return np.exp(-{float(basis.lam)!r} * ((x[:, None] - centres) ** 2).sum(axis=2))",
        ]
    if isinstance(basis, FormulaBasis):
        columns = (format_feature_source(item, basis.arguments, context.add_import) for item in basis.expressions)
        return ["return np.column_stack([", *(f"    {column}," for column in columns), "])"]
    if not isinstance(basis, BSplines):
        raise TypeError(f"basis of type {type(basis).__name__} has no Python source")
    spline = context.add_import("scipy.interpolate", "BSpline")
    product = "axes[0]"
    for axis in range(1, len(basis.knots)):
        product = f"({product}[:, :, None] * axes[{axis}][:, None]).reshape(len(x), -1)"
    return [
        f"knots = {format_array(knots.tolist() for knots in basis.knots)}",
        f"axes = [{spline}.design_matrix(v.clip(t[0], t[-1]), t, {basis.degree}).toarray()"
        " for v, t in zip(x.T, knots)]",
        f"return {product}",
    ]


def write_weights(context: ScriptContext, reason: str) -> list[list[str]]:
    """Machines may differ in the form that evaluates them, so each has a function."""
    sections: list[list[str]] = []
    for number, machine in enumerate(context.classifier.machines, 1):
        g = machine.discriminant
        if isinstance(g.basis, DecimalSum):
            functions = [to_decimals, g.basis.basis.tables[0].function]
            sections += [
                source for function in functions if (source := context.include_source(function)) not in sections
            ]
            body = _write_decimal_sum(context, g.basis)
        else:
            *body, result = write_basis(context, g.basis)
            body = [f"w = {format_array(g.weights.tolist())}", *body, f"{result} @ w + {float(g.w0)!r}"]
        sections.append(write_phi(body, f"g{number}"))
    calls = ", ".join(f"g{number}(points)" for number in range(1, len(context.classifier.machines) + 1))
    sections[0] = [*context.write_comment(reason), *sections[0]]
    return [*sections, ["def g(points):", f"    return np.array([{calls}])"]]


def _write_decimal_sum(context: ScriptContext, total: DecimalSum) -> list[str]:
    context.add_import("decimal", "Decimal, localcontext")
    basis = total.basis
    lines = [
        f"w = {format_array(total.weights)}",
        f"features = to_decimals({format_array(basis.factors.tolist())})",
    ]
    lines.append(f"with localcontext(prec={FEATURE_DIGITS}):")
    for axis, (function, arguments) in enumerate(basis.tables):
        table = f"{function.__name__}(x[:, {axis}], {', '.join(map(repr, arguments))})"
        lines.append(f"    features = features * {table}[:, {basis.columns[:, axis].tolist()}]")
    return [*lines, f"    return (features @ w + {total.w0!r}).astype(float)"]
