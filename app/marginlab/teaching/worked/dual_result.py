"""The parts of a solution that every model with a dual shares: w and g as sums over the support vectors."""

import math
from collections.abc import Sequence

from marginlab.core.expression import Quantity
from marginlab.core.i18n import Message
from marginlab.learning.formulas import FormulaKernel
from marginlab.learning.kernels import Linear, Polynomial
from marginlab.learning.solver.least_norm import MAX_MARGIN_POINTS
from marginlab.teaching import notation
from marginlab.teaching.blocks import Block, Comparison, Formula, Prose, Step
from marginlab.teaching.notation import (
    choose_relation,
    format_combination,
    format_equation,
    format_number,
    format_standalone,
    format_term,
    format_values,
    format_vector,
)
from marginlab.teaching.optimal_set import has_other_alpha
from marginlab.teaching.solution import Solution
from marginlab.teaching.surds import Value, build_object_array, recover_exact, simplify_input
from marginlab.teaching.worked.context import (
    MAX_MATRIX,
    SolutionContext,
    format_features,
    format_polynomial,
    join_terms,
)
from marginlab.teaching.worked.gram import format_kernel, identify_kernel
from marginlab.teaching.worked.problem_statement import is_identity
from marginlab.teaching.worked.symbols import SYMBOLS


def list_alphas(solution: Solution) -> list[Value]:
    """Return α. The solver puts a multiplier on its bound exactly, so 0 and the bound are never rounded."""
    assert solution.alpha is not None
    values: list[Value] = solution.alpha.tolist()
    if solution.is_exact:
        return values
    return [
        recover_exact(a) if flag or not a else a
        for a, flag in zip(solution.alpha.tolist(), solution.is_bounded, strict=True)
    ]


def describe_accuracy(solution: Solution) -> Prose:
    if solution.is_exact:
        return Prose(Message("solution.exactKkt"))
    return Prose(
        Message("solution.numericKkt" if solution.problem.task == "classification" else "solution.relativeKkt")
    )


def build_uniqueness_blocks(context: SolutionContext, solution: Solution) -> list[Block]:
    problem = solution.problem
    if solution.squared_norm is None or not has_other_alpha(solution):
        return []
    if problem.task != "classification":
        return [Prose(Message("solution.multipliersNotUnique"), "note")]
    # The solver chooses among a kernel's optima only where it expands the kernel, and weights change the norm.
    kernel = problem.model.get_kernel()
    is_expanded = kernel.build_feature_basis(problem.X.astype(float)) is not None
    is_chosen = (is_expanded or not isinstance(kernel, Polynomial | FormulaKernel)) and not problem.is_weighted
    least_norm = [Prose(Message("solution.leastNorm"))] * (is_chosen and context.size <= MAX_MARGIN_POINTS)
    return [Prose(Message("solution.alphaNotUnique"), "note"), *least_norm]


def _build_support_sum(context: SolutionContext, solution: Solution, left: str, names: str, end: Value = 0) -> Formula:
    """Format left = Σ β·name + end, where <x> in `names` is the support vector."""
    alpha, rows = list_alphas(solution), context.select_rows(MAX_MATRIX if len(solution.support) <= MAX_MATRIX else 5)
    beta = {row: alpha[row] * int(solution.signs[row]) for row in rows if alpha[row] != 0}
    terms: list[tuple[str, int | None]] = [
        (format_term(b, names.replace("<x>", context.format_x(row))), row) for row, b in beta.items()
    ]
    terms += [(r"\cdots", None)] * (len(solution.support) > len(beta)) + [(format_number(end), None)] * (end != 0)
    return join_terms(left, choose_relation(*beta.values(), end or 0), terms)


def build_weight_blocks(context: SolutionContext, solution: Solution) -> list[Block]:
    if solution.w is None:
        return []
    phi = "<x>" if is_identity(context.problem) else r"\varphi(<x>)"
    general = rf"w = \sum_i {SYMBOLS[context.problem.task].format_beta('i')}\," + phi.replace("<x>", r"\mathbf{x}_i")
    return [
        _build_support_sum(context, solution, general, phi),
        Formula.create(format_values("w", solution.w.tolist(), context.max_weight_count)),
    ]


def select_free_row(context: SolutionContext, solution: Solution) -> int | None:
    """Return the point that gives the bias: the selected one if it is free."""
    if context.selected is not None and context.selected in solution.free:
        return context.selected
    return int(solution.free[0]) if len(solution.free) else None


def build_bias_formula(context: SolutionContext, solution: Solution, row: int, level: str) -> Formula:
    """Format w0 = level - Σβk at the free point `row`, where `level` is its g in symbols."""
    kernel_sum, value = (solution.g[[row]] - solution.w0).tolist()[0], simplify_input(solution.levels[row])
    latex = format_number(kernel_sum)
    latex = rf"\left({latex}\right)" if "+" in latex or "-" in latex.partition("^")[0] else latex
    beta = SYMBOLS[context.problem.task].format_beta("j")
    general = rf"w_0 = {level} - \sum_j {beta}\,k(\mathbf{{x}}_j, {context.format_x(row)})"
    numbers = f"{choose_relation(value, kernel_sum)} {notation.format_input(value)} - {{{latex}}}"
    return Formula.create(format_equation(f"{general} {numbers}", solution.w0))


def build_bias_range_blocks(solution: Solution, bound: str) -> list[Block]:
    """Give w0 where no multiplier is free. `bound` is the symbol of their upper bound."""
    result = Formula.create(format_equation("w_0", solution.w0))
    if not solution.w0_range:
        return [Prose(Message("solution.biasFromBounds", C=bound)), result]
    low, high = map(format_standalone, solution.w0_range)
    # A ν-SVM with a whole class at its bound takes an end of the interval.
    offset = build_object_array(solution.w0_range).sum() / 2 - solution.w0
    key = "solution.biasRange" if abs(offset) <= solution.tolerance else "solution.biasRangeEnd"
    return [Prose(Message(key, low=low, high=high, C=bound), "note"), result]


def build_norm_blocks(solution: Solution) -> list[Block]:
    name = rf"\|w\|^2 = {SYMBOLS[solution.problem.task].squared_norm}"
    return [] if solution.squared_norm is None else [Formula.create(format_equation(name, solution.squared_norm))]


def build_objective_blocks(solution: Solution, primal: str, dual_linear: str) -> list[Block]:
    """Evaluate both objectives. `primal` is one in symbols, and `dual_linear` the linear part of the other."""
    if solution.squared_norm is None:
        return []
    problem, terms = solution.problem, [solution.squared_norm / 2]
    if (problem.bounds != math.inf).all():
        terms.append(solution.slack @ problem.bounds)
    if total := problem.dual.totals[0]:
        terms.append(total * solution.w0)
    if len(terms) > 1:
        primal += f" {choose_relation(*terms)} {notation.format_sum([format_number(term) for term in terms])}"
    dual = (f"{dual_linear} - " if dual_linear else "-") + r"\frac{1}{2}\|w\|^2"
    return [
        Prose(Message("solution.equalObjectives")),
        Formula.create(format_equation(primal, build_object_array(terms).sum())),
        Formula.create(format_equation(dual, solution.beta @ solution.levels - terms[0])),
    ]


def find_crossing(solution: Solution) -> Value | None:
    """Return the zero of a linear g in one dimension."""
    feature_map = solution.problem.feature_map
    if not (
        feature_map
        and feature_map.powers == [(1,)]
        and solution.coefficients is not None
        and solution.coefficients[0] != 0
    ):
        return None
    x: Value = -solution.w0 / solution.coefficients[0]
    return x


def build_boundary_blocks(solution: Solution) -> list[Block]:
    x = None if solution.problem.task == "regression" else find_crossing(solution)
    return [] if x is None else [Prose(Message("solution.boundary", x=format_equation("x", x)))]


def build_discriminant_step(context: SolutionContext, solution: Solution, remarks: Sequence[Block] = ()) -> Step:
    feature_map, symbols = context.problem.feature_map, SYMBOLS[context.problem.task]
    by_kernel: list[Block] = [
        Formula.create(rf"g(x) = \sum_i {symbols.format_beta('i')}\,k(x, \mathbf{{x}}_i) {symbols.bias}"),
        _build_support_sum(context, solution, "", "k(x, <x>)", solution.w0),
    ]
    blocks = by_kernel
    if feature_map and solution.w is not None and not is_identity(context.problem):
        weights = [*solution.w.tolist(), solution.w0]
        latex = f"{choose_relation(*weights)} {format_combination(weights, [*format_features(feature_map), ''], 10)}"
        by_features = [Formula.create(rf"g(x) = w^\top \varphi(x) {symbols.bias}"), Formula.create(f"{{}} {latex}")]
        blocks = [
            Comparison(
                [
                    Step("features", Message("solution.throughFeatures"), by_features),
                    Step("kernel", Message("solution.throughKernel"), by_kernel),
                ]
            )
        ]
    if feature_map and solution.coefficients is not None:
        expansion = format_polynomial(feature_map, solution.coefficients.tolist(), solution.w0)
        blocks += [
            Prose(Message("solution.expanded") if blocks is by_kernel else Message("solution.bothExpanded")),
            Formula.create(f"g(x) {expansion}"),
        ]
    if not (solution.is_exact or (solution.machine.multipliers and solution.machine.multipliers.rebuilds_g)):
        blocks.append(Prose(Message("solution.cancellingSum"), "note"))
    blocks += [*remarks, *build_boundary_blocks(solution), *_build_contribution_blocks(context, solution)]
    title = "solution.titles.regression" if context.problem.task == "regression" else "solution.titles.discriminant"
    return Step("discriminant", Message(title), blocks, is_secret=True)


def _build_contribution_blocks(context: SolutionContext, solution: Solution) -> list[Block]:
    row, problem = context.selected, solution.problem
    if row is None:
        return [Prose(Message("solution.selectPoint"), "hint")]
    if row not in solution.support:
        return [Prose(Message("solution.noContribution", i=context.numbers[row]), point=row)]
    beta, x = list_alphas(solution)[row] * int(solution.signs[row]), context.format_x(row)
    latex = SYMBOLS[problem.task].format_beta(f"{{{context.numbers[row]}}}") + rf"\,k(x, {x})"
    kernel, coordinates = identify_kernel(context.problem), context.problem.X[row].tolist()
    if kernel and not isinstance(kernel, Linear):
        coordinates = [recover_exact(value) if isinstance(value, float) else value for value in coordinates]
        letters = [
            notation.format_monomial([int(axis == k) for k in range(len(coordinates))])
            for axis in range(len(coordinates))
        ]
        difference = rf"\|x - {format_vector([notation.format_input(value) for value in coordinates])}\|"
        inputs: dict[Quantity, str] = {
            "dot": format_combination(coordinates, letters),
            "distance": difference,
            "squared_distance": f"{difference}^2",
        }
        if formula := format_kernel(kernel, inputs, sums=["dot"]):
            latex += f" {choose_relation(beta, *coordinates)} {format_term(beta, formula)}"
    if problem.feature_map:
        coefficients = problem.plain[row] * problem.feature_map.squares * beta
        latex += f" {format_polynomial(problem.feature_map, coefficients.tolist())}"
    return [Prose(Message("solution.contribution", i=context.numbers[row])), Formula.create(latex, row)]
