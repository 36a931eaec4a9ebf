"""The steps for the linear classifiers that have no dual."""

from fractions import Fraction

import numpy as np

from marginlab.core.i18n import Message
from marginlab.learning.linear import LinearLearner, Regression
from marginlab.teaching import notation
from marginlab.teaching.blocks import Block, Cell, Formula, Prose, Step
from marginlab.teaching.notation import format_equation, format_standalone, format_values
from marginlab.teaching.solution import Solution
from marginlab.teaching.surds import Value, build_object_array, compute_root, recover_exact
from marginlab.teaching.worked.context import SolutionContext, format_polynomial
from marginlab.teaching.worked.dual_result import build_boundary_blocks
from marginlab.teaching.worked.primal_dual import build_constraint_blocks, format_linear_form
from marginlab.teaching.worked.problem_statement import is_identity


def build_training_step(context: SolutionContext) -> Step:
    model = context.problem.model
    assert isinstance(model, LinearLearner)
    blocks: list[Block] = [Formula.create(f"g(x) = {format_linear_form(context.problem, 'x')}")]
    if latex := model.format_training_latex():
        blocks += [Prose(Message(f"solution.training.{model.type_name}")), Formula.create(latex)]
    if isinstance(model, Regression):
        if model.sigma2:
            blocks.append(Prose(Message("solution.prior", sigma2=notation.format_input(model.sigma2))))
        return Step("training", Message("solution.titles.objective"), blocks)
    blocks += [Prose(Message("solution.separating")), *build_constraint_blocks(context, "> 0")]
    return Step("training", Message("solution.titles.separation"), blocks)


def _build_weights_formula(context: SolutionContext, w: list[Value], w0: Value) -> Formula:
    weights = format_values("w", w, context.max_weight_count)
    return Formula.create(f"{weights}{notation.COMMA}{{{format_equation('w_0', w0)}}}")


def build_function_blocks(context: SolutionContext, solution: Solution) -> list[Block]:
    feature_map = context.problem.feature_map
    assert feature_map
    assert solution.w is not None
    assert solution.coefficients is not None
    return [
        _build_weights_formula(context, solution.w.tolist(), solution.w0),
        Formula.create(f"g(x) {format_polynomial(feature_map, solution.coefficients.tolist(), solution.w0)}"),
        *build_boundary_blocks(solution),
    ]


def build_result_step(context: SolutionContext, solution: Solution) -> Step:
    g, yg = solution.g.tolist(), solution.yg.tolist()
    blocks: list[Block] = [
        *build_function_blocks(context, solution),
        context.build_table(
            [r"g(\mathbf{x}_i)", r"y_i\,g(\mathbf{x}_i)"],
            lambda row: [format_standalone(g[row]), format_standalone(yg[row])],
        ),
        Prose(Message("solution.errorCount", count=count_errors(solution), n=context.size)),
    ]
    if (loss := _compute_objective(solution)) is not None:
        blocks.append(Prose(Message("solution.objectiveValue", value=format_standalone(loss))))
    return Step("discriminant", Message("solution.titles.discriminant"), blocks, is_secret=True)


def count_errors(solution: Solution) -> int:
    """Count as the classifier does: g = 0, to rounding, goes to the first class."""
    machine = solution.machine
    return int(np.count_nonzero((machine.g >= -2 * machine.discriminant.noise) != (machine.y > 0)))


def _compute_objective(solution: Solution) -> Value | None:
    model = solution.problem.model
    if not isinstance(model, Regression):
        return None
    sigma2 = model.sigma2 and (recover_exact(model.sigma2) if solution.is_exact else model.sigma2)
    penalty = build_object_array([solution.squared_norm])[0] / sigma2 if sigma2 else 0
    objective: Value = model.compute_losses(solution.yg).sum() + penalty / Fraction(model.penalty_divisor)
    return objective


def compute_margin(solution: Solution) -> Value | None:
    """Return the distance from the boundary to the nearest point, if the weights separate the classes."""
    min_yg = solution.yg.min()
    if not solution.squared_norm or float(min_yg) <= 2 * solution.machine.discriminant.noise:
        return None
    return compute_root(min_yg * min_yg / solution.squared_norm)


def build_normalised_step(context: SolutionContext, solution: Solution) -> Step | None:
    margin, min_yg = notation.scale_margin(compute_margin(solution)), solution.yg.min()
    if margin is None or solution.w is None:
        return None
    yg = (solution.yg / min_yg).tolist()
    header: list[Cell] = [r"y_i\,g(\mathbf{x}_i)", Message("solution.normalised")]
    blocks: list[Block] = [
        Prose(Message("solution.normalise", least=format_standalone(min_yg))),
        _build_weights_formula(context, (solution.w / min_yg).tolist(), solution.w0 / min_yg),
        context.build_table(header, lambda row: [format_standalone(solution.yg[row]), format_standalone(yg[row])]),
        Prose(
            Message("solution.nearestPointMargin")
            if is_identity(context.problem)
            else Message("solution.nearestPointMarginInFeatures")
        ),
        Formula.create(format_equation(r"\frac{1}{\|w\|}", margin)),
    ]
    return Step("normalised", Message("solution.titles.normalised"), blocks, is_secret=True)
