"""The steps of least-squares regression."""

import numpy as np

from marginlab.core.i18n import Message
from marginlab.teaching import notation
from marginlab.teaching.blocks import Block, Formula, Prose, Step
from marginlab.teaching.notation import format_equation, format_standalone
from marginlab.teaching.solution import Solution
from marginlab.teaching.surds import compute_root
from marginlab.teaching.worked.context import SolutionContext
from marginlab.teaching.worked.linear_learners import build_function_blocks
from marginlab.teaching.worked.primal_dual import format_linear_form, list_weight_names

# Above this many features, the normal equations are not written with numbers.
MAX_EQUATION_FEATURES = 6


def build_training_step(context: SolutionContext) -> Step:
    problem = context.problem
    sigma2 = problem.model.get_arguments()["sigma2"]
    blocks: list[Block] = [
        Formula.create(f"g(x) = {format_linear_form(problem, 'x')}"),
        Prose(Message("solution.leastSquares.objective")),
        Formula.create(r"\min\; \sum_i (t_i - g(\mathbf{x}_i))^2" + r" + \frac{\|w\|^2}{\sigma^2}" * bool(sigma2)),
    ]
    if sigma2:
        blocks.append(Prose(Message("solution.prior", sigma2=notation.format_input(sigma2))))
    assert problem.factors is not None
    if (count := len(problem.factors)) > MAX_EQUATION_FEATURES:
        blocks.append(Prose(Message("solution.leastSquares.manyEquations", count=count + 1)))
    else:
        design = np.column_stack([problem.compute_features(slice(None)), np.ones_like(problem.y)])
        matrix, names = design.T @ design, [*list_weight_names(count), "w_0"]
        if sigma2:
            matrix[range(count), range(count)] += 1 / problem.get_argument("sigma2")
        blocks.append(Prose(Message("solution.leastSquares.equations")))
        for row, right in zip(matrix.tolist(), (design.T @ problem.y).tolist(), strict=True):
            left, relation = notation.format_combination(row, names), notation.choose_relation(*row, right)
            blocks.append(Formula.create(f"{left} {relation} {notation.format_number(right)}"))
    return Step("training", Message("solution.titles.objective"), blocks)


def build_result_step(context: SolutionContext, solution: Solution) -> Step:
    residuals = solution.problem.y - solution.g
    columns, total = [solution.g.tolist(), residuals.tolist()], residuals @ residuals
    blocks: list[Block] = [
        *build_function_blocks(context, solution),
        context.build_table(
            [r"g(\mathbf{x}_i)", r"{t_i - g(\mathbf{x}_i)}"],
            lambda row: [format_standalone(column[row]) for column in columns],
        ),
        Formula.create(format_equation(r"\sum_i (t_i - g(\mathbf{x}_i))^2", total)),
        Prose(Message("solution.leastSquares.rmse", value=format_standalone(compute_root(total / context.size)))),
    ]
    return Step("discriminant", Message("solution.titles.regression"), blocks, is_secret=True)
