"""The steps of the one-class SVM, in which w0 is -ρ."""

import math

from marginlab.core.i18n import Message
from marginlab.teaching.blocks import Block, Cell, Formula, Prose, Step
from marginlab.teaching.notation import format_equation, format_standalone, format_values
from marginlab.teaching.solution import Solution
from marginlab.teaching.worked import dual_result, nu_svm, primal_dual
from marginlab.teaching.worked.context import MAX_ROWS, SolutionContext
from marginlab.teaching.worked.symbols import SYMBOLS

_PRIMAL = r"\frac{1}{2}\|w\|^2 + \sum_i \xi_i - \nu n \rho"


def build_primal_step(context: SolutionContext) -> Step:
    form = primal_dual.format_linear_form(context.problem, r"\mathbf{x}_i", bias="")
    return primal_dual.assemble_primal_step(
        context,
        [Prose(Message("solution.oneClass.primal")), nu_svm.build_nu_formula(context)],
        _PRIMAL,
        rf"{form} \ge \rho - \xi_i",
        primal_dual.create_bound_formatter(context, r"\ge {\rho - <xi>}"),
        bias="",
    )


def build_dual_step(context: SolutionContext) -> Step:
    objective = rf"{{-}}\frac{{1}}{{2}} {SYMBOLS['density'].squared_norm}"
    return primal_dual.assemble_dual_step(
        context, Message("solution.oneClass.dual"), objective, r"0 \le \alpha_i \le 1"
    )


def build_multipliers_step(context: SolutionContext, solution: Solution) -> Step:
    alpha, g = dual_result.list_alphas(solution), solution.g.tolist()
    is_outlier = (solution.slack > 0) & ~solution.on_margin

    def build_cells(row: int) -> list[Cell]:
        if solution.on_margin[row]:
            return [format_standalone(alpha[row]), "0", Message("solution.oneClass.onBoundary")]
        case = Message("solution.oneClass.outlier" if is_outlier[row] else "solution.oneClass.inside")
        return [format_standalone(alpha[row]), format_standalone(g[row]), case]

    blocks: list[Block] = [
        *[Formula.create(format_values(r"\alpha", alpha))] * (context.size <= MAX_ROWS),
        dual_result.describe_accuracy(solution),
        context.build_table([r"\alpha_i", r"g(\mathbf{x}_i)", Message("solution.position")], build_cells),
        Prose(Message("solution.oneClass.bounds")),
        nu_svm.build_bounds_formula(context, solution),
        *dual_result.build_uniqueness_blocks(context, solution),
    ]
    return Step("multipliers", Message("solution.titles.multipliers"), blocks, is_secret=True)


def build_weights_step(context: SolutionContext, solution: Solution) -> Step:
    blocks, name = dual_result.build_weight_blocks(context, solution), r"\rho"
    if (row := dual_result.select_free_row(context, solution)) is not None:
        x = context.format_x(row)
        blocks.append(Prose(Message("solution.oneClass.rho", i=context.numbers[row], x=x)))
        name += rf" = \sum_j \alpha_j\,k(\mathbf{{x}}_j, {x})"
    elif bias_range := solution.w0_range:
        low, high = -bias_range[1], -bias_range[0]
        limits = rf"{format_standalone(low)} \le \rho" + rf" \le {format_standalone(high)}" * (high != math.inf)
        blocks.append(Prose(Message("solution.oneClass.rhoRange", limits=limits), "note"))
    else:
        blocks.append(Prose(Message("solution.oneClass.rhoFromBounds")))
    blocks += [Formula.create(format_equation(name, -solution.w0)), *dual_result.build_norm_blocks(solution)]
    blocks += dual_result.build_objective_blocks(solution, _PRIMAL, "")
    return Step("weights", Message("solution.titles.weightsAndRho"), blocks, is_secret=True)


def build_function_step(context: SolutionContext, solution: Solution) -> Step:
    return dual_result.build_discriminant_step(context, solution, [Prose(Message("solution.oneClass.region"))])
