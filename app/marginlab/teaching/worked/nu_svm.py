"""The steps of the ν-SVM up to its equivalent SVM. Its own weights are u and u0, and its multipliers α̂."""

import math

import numpy as np

from marginlab.core.i18n import Message
from marginlab.teaching.blocks import Block, Formula, Prose, Step
from marginlab.teaching.notation import (
    COMMA,
    choose_input_relation,
    format_equation,
    format_input,
    format_standalone,
    format_values,
)
from marginlab.teaching.solution import Solution
from marginlab.teaching.surds import Value
from marginlab.teaching.worked import primal_dual
from marginlab.teaching.worked.context import MAX_ROWS, SolutionContext

_ALPHA = r"\hat{\alpha}"


def _format_total(context: SolutionContext) -> str:
    total = context.problem.get_argument("nu") * context.size
    return rf"\nu n {choose_input_relation(total)} {format_input(total)}"


def build_nu_formula(context: SolutionContext) -> Formula:
    nu = context.problem.get_argument("nu")
    items = [rf"\nu {choose_input_relation(nu)} {format_input(nu)}", f"n = {context.size}", _format_total(context)]
    return Formula.create(COMMA.join(f"{{{item}}}" for item in items))


def build_bounds_formula(context: SolutionContext, solution: Solution) -> Formula:
    """Format the number of points with a slack ≤ νn ≤ the number of support vectors."""
    error_count = np.count_nonzero(solution.slack)
    return Formula.create(rf"{error_count} \le {{{_format_total(context)}}} \le {len(solution.support)}")


def build_primal_step(context: SolutionContext) -> Step:
    form = primal_dual.format_linear_form(context.problem, r"\mathbf{x}_i", "u", "u_0")
    return primal_dual.assemble_primal_step(
        context,
        [Prose(Message("solution.nu.primal")), build_nu_formula(context)],
        r"\frac{1}{2} u^\top u + \sum_i \xi_i - \nu n \rho",
        rf"y_i({form}) \ge \rho - \xi_i",
        primal_dual.create_bound_formatter(context, r"\ge {\rho - <xi>}"),
        letter="u",
        bias="u_0",
    )


def build_dual_step(context: SolutionContext) -> Step:
    objective = rf"{{-}}\frac{{1}}{{2}} \sum_{{i,j}} {_ALPHA}_i {_ALPHA}_j y_i y_j K_{{ij}}"
    return primal_dual.assemble_dual_step(
        context, Message("solution.nu.dual"), objective, rf"0 \le {_ALPHA}_i \le 1", _ALPHA
    )


def build_equivalent_step(context: SolutionContext, solution: Solution) -> Step:
    C = solution.problem.C
    assert C
    assert solution.alpha is not None
    values: list[Value] = [
        int(is_bounded) if is_bounded or not alpha else alpha / C
        for alpha, is_bounded in zip(solution.alpha.tolist(), solution.is_bounded, strict=True)
    ]
    blocks: list[Block] = [
        Formula.create(format_values(_ALPHA, values))
        if context.size <= MAX_ROWS
        else context.build_table([f"{_ALPHA}_i"], lambda row: [format_standalone(values[row])])
    ]
    if rho_range := solution.compute_rho_range(context.float_problem):
        low, high = rho_range
        limits = rf"{format_standalone(low)} \le \rho" + rf" \le {format_standalone(high)}" * (high != math.inf)
        blocks.append(Prose(Message("solution.nu.rhoRange", limits=limits), "note"))
    else:
        blocks.append(Prose(Message("solution.nu.rho")))
    blocks += [
        Formula.create(format_equation(r"\rho", 1 / C)),
        Prose(Message("solution.nu.equivalent")),
        Formula.create(format_equation(r"C = \frac{1}{\rho}", C)),
        Prose(Message("solution.nu.bounds")),
        build_bounds_formula(context, solution),
    ]
    return Step("equivalent", Message("solution.titles.equivalent"), blocks, is_secret=True)
