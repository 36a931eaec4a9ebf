"""The steps that give an SVM's solution: α, then w, w0 and the margin."""

from marginlab.core.i18n import Message
from marginlab.teaching import notation
from marginlab.teaching.blocks import Block, Cell, Formula, Prose, Step
from marginlab.teaching.notation import (
    format_equation,
    format_number,
    format_standalone,
    format_values,
)
from marginlab.teaching.solution import Solution
from marginlab.teaching.worked import dual_result
from marginlab.teaching.worked.context import (
    MAX_ROWS,
    SolutionContext,
)
from marginlab.teaching.worked.primal_dual import format_bound, format_penalty


def build_multipliers_step(context: SolutionContext, solution: Solution) -> Step:
    alpha, is_soft = dual_result.list_alphas(solution), solution.problem.C is not None
    bound_header = ["C_i"] * solution.problem.is_weighted
    yg, slack = solution.yg.tolist(), solution.slack.tolist()

    def build_cells(row: int) -> list[Cell]:
        zone = (
            Message("solution.onMargin")
            if solution.on_margin[row]
            else Message("solution.beyondMargin")
            if yg[row] > 1
            else Message("solution.misclassified")
            if slack[row] > 1
            else Message("solution.insideMargin")
        )
        return [
            format_standalone(alpha[row]),
            *([format_bound(solution.problem, row)] if bound_header else []),
            format_standalone(yg[row]),
            *[format_standalone(slack[row] or 0)] * is_soft,
            zone,
        ]

    header: list[Cell] = [
        r"\alpha_i",
        *bound_header,
        r"y_i\,g(\mathbf{x}_i)",
        *[r"\xi_i"] * is_soft,
        Message("solution.position"),
    ]
    blocks: list[Block] = [
        *[Formula.create(format_values(r"\alpha", alpha))] * (context.size <= MAX_ROWS),
        dual_result.describe_accuracy(solution),
        context.build_table(header, build_cells),
        Prose(Message("solution.supportCount", count=len(solution.support), n=context.size)),
        *dual_result.build_uniqueness_blocks(context, solution),
    ]
    return Step("multipliers", Message("solution.titles.multipliers"), blocks, is_secret=True)


def build_weights_step(context: SolutionContext, solution: Solution) -> Step:
    blocks = [
        *dual_result.build_weight_blocks(context, solution),
        *_build_bias_blocks(context, solution),
        *dual_result.build_norm_blocks(solution),
    ]
    if (margin := notation.scale_margin(solution.margin)) is not None:
        decimal = rf" \approx {format_number(float(margin))}" * (r"\sqrt" in format_number(margin))
        blocks += [
            Prose(Message("solution.margin")),
            Formula.create(format_equation(r"\frac{1}{\|w\|}", margin) + decimal),
        ]
    primal = r"\frac{1}{2}\|w\|^2" + format_penalty(solution.problem)
    blocks += dual_result.build_objective_blocks(solution, primal, r"\sum_i \alpha_i")
    return Step("weights", Message("solution.titles.weights"), blocks, is_secret=True)


def _build_bias_blocks(context: SolutionContext, solution: Solution) -> list[Block]:
    problem = solution.problem
    if (row := dual_result.select_free_row(context, solution)) is None:
        return dual_result.build_bias_range_blocks(solution, "C_i" if problem.is_weighted else "C")
    alpha, bound = (
        context.format_symbol(r"\alpha", row),
        context.format_symbol("C", row) if problem.is_weighted else "C",
    )
    free = f"{alpha} > 0" if problem.C is None else f"0 < {alpha} < {bound}"
    x, y = context.format_x(row), f"{int(problem.y[row]):+}"
    return [
        Prose(Message("solution.bias", i=context.numbers[row], free=free, x=x, y=y)),
        dual_result.build_bias_formula(context, solution, row, context.format_symbol("y", row)),
    ]
