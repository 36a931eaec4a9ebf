"""The steps that state the problem: the points and their features."""

from collections.abc import Mapping

import numpy as np

from marginlab.core.i18n import Message
from marginlab.learning.bases import Gaussians
from marginlab.learning.formulas import FormulaFeatures
from marginlab.teaching import notation
from marginlab.teaching.blocks import Block, Formula, Prose, Step
from marginlab.teaching.formula_latex import format_formula, format_name
from marginlab.teaching.notation import choose_relation, format_vector, truncate_items
from marginlab.teaching.problem import Problem
from marginlab.teaching.surds import Value, recover_exact
from marginlab.teaching.worked.context import MAX_MATRIX, SolutionContext, format_features

# In characters.
MAX_POINT_WIDTH = 40
# The items of an abridged point, counting its dots. Beside its scaled form it has one fewer.
ABRIDGED_LENGTH = 4
MAX_FEATURES = 10
MAX_ROUNDED_FEATURES = 6


def _describe_labels(problem: Problem, positive: str | None, negative: str | None) -> list[Block]:
    if positive is None:
        return [Prose(Message("solution.targets" if problem.task == "regression" else "solution.noLabels"))]
    return [
        Prose(Message("solution.classOfSign", y="+1"), name=positive),
        Prose(Message("solution.otherClasses"))
        if negative is None
        else Prose(Message("solution.classOfSign", y="-1"), name=negative),
    ]


def build_points_step(context: SolutionContext, positive: str | None, negative: str | None) -> Step:
    """`negative` is None for one class against the rest, and both are None without classes."""
    problem = context.problem
    blocks = _describe_labels(problem, positive, negative)
    label_header = {"classification": ["y_i"], "regression": ["t_i"], "density": []}[problem.task]
    header: list[str | Message] = [r"\mathbf{x}_i", *label_header]
    if problem.scale != "none":
        blocks += _build_scaling_blocks(problem)
        header.insert(0, Message("solution.asGiven"))

    def list_positions(row: int) -> list[list[Value]]:
        original = [*map(recover_exact, problem.points[row].tolist())]
        return [original] if problem.scale == "none" else [original, problem.X[row].tolist()]

    # Where a point would be wider than a cell, the table has its first and last coordinates.
    positions = [position for row in context.select_rows() for position in list_positions(row)]
    width = max(sum(len(f"{float(value):.4g}") + 2 for value in position) for position in positions)
    dimension = problem.X.shape[1]
    abridged_length = min(dimension, ABRIDGED_LENGTH - (problem.scale != "none"))
    shown_count = dimension if width <= MAX_POINT_WIDTH else abridged_length

    def build_cells(row: int) -> list[str]:
        cells = [notation.format_point(position, shown_count) for position in list_positions(row)]
        if problem.task == "regression":
            return [*cells, notation.format_point([recover_exact(float(problem.y[row]))])]
        return cells + [f"{int(problem.y[row]):+}"] * len(label_header)

    blocks.append(context.build_table(header, build_cells))
    if context.size > MAX_MATRIX:
        blocks.append(Prose(Message("solution.abridged", n=context.size)))
    if shown_count < dimension:
        blocks.append(Prose(Message("solution.abridgedCoordinates", d=dimension)))
        if (row := context.selected) is not None:
            point = notation.format_values(
                context.format_x(row), list_positions(row)[-1], dimension, notation.format_coordinate
            )
            blocks.append(Formula.create(point, row))
    return Step("points", Message("solution.titles.points"), blocks)


def _build_scaling_blocks(problem: Problem) -> list[Block]:
    if problem.scale != "standard":
        return [Prose(Message("solution.scaled", range="[-1, 1]" if problem.scale == "symmetric" else "[0, 1]"))]
    mean, deviation = (values.tolist() for values in problem.compute_moments())
    has_constant = not np.ptp(problem.points, axis=0).all()
    return [
        Prose(Message("solution.standardised")),
        Formula.create(notation.format_values(r"\mu", mean, len(mean))),
        Formula.create(notation.format_values(r"\sigma", deviation, len(mean))),
        *[Prose(Message("solution.constantInput"))] * has_constant,
    ]


def build_parameter_blocks(arguments: Mapping[str, float]) -> list[Block]:
    """Format the value of each free letter of typed formulas."""
    items = (
        f"{{{format_name(name)} {notation.choose_input_relation(value)} {notation.format_input(value)}}}"
        for name, value in arguments.items()
    )
    return [Prose(Message("solution.parameters", values=notation.COMMA.join(items)))] if arguments else []


def _build_typed_blocks(problem: Problem) -> list[Block]:
    if not isinstance(features := problem.model.get_kernel().get_features(), FormulaFeatures):
        return []
    formulas = [format_formula(formula.expression) for formula in features.parsed]
    definition = Formula.create(rf"\varphi(x) = {format_vector(formulas, len(formulas))}")
    return [definition, *build_parameter_blocks(features.get_arguments())]


def build_features_step(context: SolutionContext) -> Step | None:
    problem, feature_map = context.problem, context.problem.feature_map
    typed = _build_typed_blocks(problem)
    if feature_map is None or feature_map.factors is None or (is_identity(problem) and not typed):
        return None
    names, count = format_features(feature_map), len(feature_map.factors)
    # Rounded values are wider than exact ones, and fewer fit across.
    is_short = (
        count <= MAX_FEATURES
        and choose_relation(*problem.compute_features(context.select_rows(MAX_MATRIX)).ravel().tolist()) == "="
    )
    columns = MAX_FEATURES if is_short else MAX_ROUNDED_FEATURES
    sign = (
        r"\approx"
        if isinstance(feature_map.plain, Gaussians)
        else notation.choose_input_relation(*feature_map.factors.tolist())
    )
    header = truncate_items([rf"\varphi_{{{j + 1}}}" for j in range(count)], columns)

    def build_cells(row: int) -> list[str]:
        values = problem.compute_features([row])[0].tolist()
        kept = values if count <= columns else [*values[:columns], values[-1]]
        return truncate_items([notation.format_standalone(value) for value in kept], columns)

    blocks: list[Block] = [
        Prose(
            Message(
                "solution.features" if problem.model.get_kernel().get_features() else "solution.implicitFeatures",
                m=count,
            )
        ),
        *(typed or [Formula.create(rf"\varphi(x) {sign} {format_vector(names)}")]),
        *[Prose(Message("solution.splines"))] * names[0].startswith("B"),
        context.build_table(header, build_cells, MAX_MATRIX),
    ]
    return Step("features", Message("solution.titles.features"), blocks)


def is_identity(problem: Problem) -> bool:
    """Whether φ(x) = x."""
    units = [tuple(row) for row in np.eye(problem.X.shape[1], dtype=int).tolist()]
    return bool(problem.feature_map and problem.feature_map.powers == units and np.all(problem.factors == 1))
