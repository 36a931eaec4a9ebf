"""The steps of ε-SVR."""

import numpy as np

from marginlab.core.i18n import Message
from marginlab.teaching.blocks import Block, Cell, Formula, Prose, Step
from marginlab.teaching.notation import format_input, format_point, format_standalone, format_values
from marginlab.teaching.solution import Solution
from marginlab.teaching.surds import Value, simplify_input
from marginlab.teaching.worked import dual_result, primal_dual
from marginlab.teaching.worked.context import MAX_ROWS, SolutionContext
from marginlab.teaching.worked.symbols import SYMBOLS

_PRIMAL = r"\frac{1}{2}\|w\|^2 + C \sum_i {(\xi_i + \xi_i^*)}"
_DUAL_LINEAR = r"\sum_i t_i {(\alpha_i - \alpha_i^*)} - \varepsilon \sum_i {(\alpha_i + \alpha_i^*)}"


def build_primal_step(context: SolutionContext) -> Step:
    problem = context.problem
    epsilon, form = problem.get_argument("epsilon"), primal_dual.format_linear_form(problem, r"\mathbf{x}_i")

    def format_constraint(row: int, left: str) -> str:
        low, high = (format_point([simplify_input(problem.y[row] + sign * epsilon)]) for sign in (-1, 1))
        xi = context.format_symbol(r"\xi", row)
        return rf"{{{low} - {xi}}} \le {left} \le {{{high} + {xi}^*}}"

    constraint = rf"{{t_i - \varepsilon - \xi_i}} \le {form} \le {{t_i + \varepsilon + \xi_i^*}}"
    introduction = Message("solution.svr.primal", epsilon=format_input(epsilon), C=format_input(problem.C or 0))
    return primal_dual.assemble_primal_step(context, [Prose(introduction)], _PRIMAL, constraint, format_constraint)


def build_dual_step(context: SolutionContext) -> Step:
    return primal_dual.assemble_dual_step(
        context,
        Message("solution.svr.dual"),
        rf"{_DUAL_LINEAR} - \frac{{1}}{{2}} {SYMBOLS['regression'].squared_norm}",
        rf"0 \le \alpha_i, \alpha_i^* \le {format_input(context.problem.C or 0)}",
    )


def build_multipliers_step(context: SolutionContext, solution: Solution) -> Step:
    alpha, is_above = dual_result.list_alphas(solution), (solution.signs > 0).tolist()
    upper: list[Value] = [value if flag else 0 for value, flag in zip(alpha, is_above, strict=True)]
    lower: list[Value] = [0 if flag else value for value, flag in zip(alpha, is_above, strict=True)]
    # On an edge the residual is ±ε, whatever the rounding of g.
    residuals = (solution.problem.y - np.where(solution.on_margin, solution.levels, solution.g)).tolist()

    def build_cells(row: int) -> list[Cell]:
        if solution.on_margin[row]:
            case = Message("solution.svr.onEdge")
        elif not solution.slack[row]:
            case = Message("solution.svr.inside")
        else:
            case = Message("solution.svr.above" if is_above[row] else "solution.svr.below")
        return [*(format_standalone(values[row]) for values in (upper, lower, residuals)), case]

    vectors = [Formula.create(format_values(r"\alpha", upper)), Formula.create(format_values(r"\alpha^*", lower))]
    header: list[Cell] = [r"\alpha_i", r"\alpha_i^*", r"{t_i - g(\mathbf{x}_i)}", Message("solution.position")]
    blocks: list[Block] = [
        *vectors * (context.size <= MAX_ROWS),
        dual_result.describe_accuracy(solution),
        Prose(Message("solution.svr.cases")),
        context.build_table(header, build_cells),
        Prose(Message("solution.svr.supportCount", count=len(solution.support), n=context.size)),
        *dual_result.build_uniqueness_blocks(context, solution),
    ]
    return Step("multipliers", Message("solution.titles.multipliers"), blocks, is_secret=True)


def build_weights_step(context: SolutionContext, solution: Solution) -> Step:
    blocks = dual_result.build_weight_blocks(context, solution)
    if (row := dual_result.select_free_row(context, solution)) is None:
        blocks += dual_result.build_bias_range_blocks(solution, "C")
    else:
        is_above = solution.signs[row] > 0
        alpha = context.format_symbol(r"\alpha", row) + "^*" * (not is_above)
        level = rf"{context.format_symbol('t', row)} {'-' if is_above else '+'} \varepsilon"
        text = Message("solution.svr.bias", i=context.numbers[row], alpha=alpha, x=context.format_x(row), level=level)
        blocks += [Prose(text), dual_result.build_bias_formula(context, solution, row, level)]
    blocks += dual_result.build_norm_blocks(solution)
    blocks += dual_result.build_objective_blocks(solution, _PRIMAL, _DUAL_LINEAR)
    return Step("weights", Message("solution.titles.weightsAndBias"), blocks, is_secret=True)


def build_function_step(context: SolutionContext, solution: Solution) -> Step:
    epsilon = format_input(context.problem.get_argument("epsilon"))
    tube = Prose(Message("solution.svr.tube", epsilon=epsilon))
    return dual_result.build_discriminant_step(context, solution, [tube])
