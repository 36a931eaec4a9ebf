"""The primal and the dual problem, written out with the data's numbers."""

from collections.abc import Callable, Sequence
from itertools import combinations_with_replacement

import numpy as np

from marginlab.core.i18n import Message
from marginlab.learning.formulas import FormulaKernel
from marginlab.learning.kernels import Polynomial
from marginlab.teaching import notation
from marginlab.teaching.blocks import Block, Formula, Prose, Step
from marginlab.teaching.feature_map import count_kernel_features
from marginlab.teaching.notation import choose_relation, format_combination, format_sum, format_term
from marginlab.teaching.problem import Problem
from marginlab.teaching.surds import Value, simplify_input
from marginlab.teaching.worked.context import MAX_MATRIX, SolutionContext
from marginlab.teaching.worked.problem_statement import is_identity
from marginlab.teaching.worked.symbols import SYMBOLS

MAX_CONSTRAINT_TERMS = 8


# From a row and its linear form to its constraint.
type ConstraintFormatter = Callable[[int, str], str]


def list_weight_names(count: int, letter: str = "w") -> list[str]:
    return [letter] if count == 1 else [f"{letter}_{{{j + 1}}}" for j in range(count)]


def format_linear_form(problem: Problem, argument: str, letter: str = "w", bias: str = "w_0") -> str:
    """Format wᵀφ(x) + w0, or wᵀx + w0 where φ does nothing. `bias` may be empty."""
    features = argument if is_identity(problem) else rf"\varphi({argument})"
    return rf"{letter}^\top {features}" + f" + {bias}" * bool(bias)


def create_bound_formatter(context: SolutionContext, bound: str) -> ConstraintFormatter:
    """The constraint is the linear form followed by `bound`, in which <xi> is the point's slack."""
    return lambda row, left: f"{left} {bound.replace('<xi>', context.format_symbol(r'\xi', row))}"


def build_constraint_blocks(context: SolutionContext, bound: str) -> list[Block]:
    """Format y·g with its numbers for each point, followed by `bound`."""
    return _build_constraints(context, create_bound_formatter(context, bound), "w", "w_0")


def _build_constraints(
    context: SolutionContext, format_constraint: ConstraintFormatter, letter: str, bias: str
) -> list[Block]:
    problem, blocks = context.problem, list[Block]()
    assert problem.factors is not None
    names, rows = [*list_weight_names(len(problem.factors), letter), bias], context.select_rows(MAX_MATRIX)
    values: list[Value] = []
    for row, phi in zip(rows, problem.compute_features(rows), strict=True):
        sign = int(problem.y[row]) if problem.task == "classification" else 1
        coefficients = [*(sign * phi).tolist(), sign * bool(bias)]
        values += coefficients
        left = _brace_minus(format_combination(coefficients, names, MAX_CONSTRAINT_TERMS))
        blocks.append(Formula.create(rf"({context.numbers[row]})\quad {format_constraint(row, left)}", row))
    return blocks + [Formula.create(r"\vdots")] * (context.size > len(rows)) + _build_rounding_note(values)


def _brace_minus(latex: str) -> str:
    """Brace a leading minus, which would be spaced as a subtraction from what stands before it."""
    return "{-}" + latex[1:] if latex.startswith("-") else latex


def _build_rounding_note(values: list[Value]) -> list[Block]:
    return [] if choose_relation(*values) == "=" else [Prose(Message("solution.roundedCoefficients"))]


def _describe_missing_features(problem: Problem) -> Message:
    if isinstance(kernel := problem.kernel, Polynomial) and kernel.theta >= 0:
        return Message("solution.tooManyFeatures", m=count_kernel_features(kernel, problem.X.shape[1]))
    return Message("solution.unknownFeatures" if isinstance(kernel, FormulaKernel) else "solution.noFeatures")


def assemble_primal_step(
    context: SolutionContext,
    introduction: Sequence[Block],
    objective: str,
    constraint: str,
    format_constraint: ConstraintFormatter,
    *,
    letter: str = "w",
    bias: str = "w_0",
) -> Step:
    """`constraint` is that of point i in symbols. `letter` and `bias` name the unknowns."""
    has_features = context.problem.factors is not None
    blocks: list[Block] = [
        *introduction,
        Formula.create(rf"\min\; {objective}"),
        Prose(Message("solution.primalConstraints", constraint=constraint, end=":" if has_features else ".")),
        *(
            _build_constraints(context, format_constraint, letter, bias)
            if has_features
            else [Prose(_describe_missing_features(context.problem))]
        ),
    ]
    return Step("primal", Message("solution.titles.primal"), blocks)


def format_penalty(problem: Problem) -> str:
    """Format the SVM's cost of the slacks, as a further term."""
    return "" if problem.C is None else r" + \sum_i C_i \xi_i" if problem.is_weighted else r" + C \sum_i \xi_i"


def format_bound(problem: Problem, row: int) -> str:
    return notation.format_point([simplify_input(problem.bounds[row])])


def build_primal_step(context: SolutionContext) -> Step:
    problem, C = context.problem, context.problem.C
    introduction: list[Block] = [Prose(Message("solution.hardMargin"))]
    if C is not None:
        key = "solution.weightedMargin" if problem.is_weighted else "solution.softMargin"
        introduction = [Prose(Message(key, C=notation.format_input(C)))]
    if problem.is_weighted:
        table = context.build_table(
            [Message("solution.classWeight"), "C_i"],
            lambda row: [
                notation.format_point([simplify_input(problem.weights[row])]),
                format_bound(problem, row),
            ],
            MAX_MATRIX,
        )
        introduction.append(table)
    form = format_linear_form(problem, r"\mathbf{x}_i")
    return assemble_primal_step(
        context,
        introduction,
        r"\frac{1}{2} w^\top w" + format_penalty(problem),
        rf"y_i({form}) \ge 1" + r" - \xi_i" * (C is not None),
        create_bound_formatter(context, r"\ge 1" if C is None else r"\ge {1 - <xi>}"),
    )


def assemble_dual_step(
    context: SolutionContext, introduction: Message, objective: str, box: str, letter: str = r"\alpha"
) -> Step:
    """Write out `problem.dual`, whose variables are ±`letter`. `objective` and `box` are in symbols."""
    problem, dual, rows = context.problem, context.problem.dual, context.select_matrix_rows(3)
    more = [r"\cdots"] * (context.size > len(rows))
    names, signs, point_terms = dict[int, str](), dict[int, int](), list[tuple[int, str]]()
    for row in rows:
        # A point's second variable is starred, and its β is then the difference of the two.
        indices: list[int] = np.flatnonzero(problem.variable_rows == row).tolist()
        for index in indices:
            names[index] = context.format_symbol(letter, row) + "^*" * (index != indices[0])
            signs[index] = 1 if dual.upper[index] > 0 else -1
        beta = " - ".join(names[index] for index in indices)
        point_terms.append((signs[indices[0]], beta if len(indices) == 1 else f"{{({beta})}}"))
    gram = problem.compute_gram(rows, rows).tolist()
    pairs = sorted(combinations_with_replacement(range(len(rows)), 2), key=lambda pair: pair[0] != pair[1])
    coefficients = [gram[i][j] * point_terms[i][0] * point_terms[j][0] * (1 if i == j else 2) for i, j in pairs]
    products = [point_terms[i][1] + ("^2" if i == j else point_terms[j][1]) for i, j in pairs]
    quadratic = [format_term(c, name) for c, name in zip(coefficients, products, strict=True) if c != 0] + more
    inner = notation.parenthesise(format_sum(quadratic, len(quadratic)))
    gains = {name: simplify_input(dual.linear_term[index] * signs[index]) for index, name in names.items()}
    terms = [format_term(gain, name) for name, gain in gains.items() if gain != 0]
    linear = f"{_brace_minus(format_sum(terms + more, len(terms) + 1))} -" if dual.linear_term.any() else "{-}"
    blocks: list[Block] = [
        Prose(introduction),
        Formula.create(rf"\max\; {objective}"),
        Prose(Message("solution.withNumbers")),
        Formula.create(rf"\max\; {linear} \frac{{1}}{{2}}{inner}"),
        Prose(Message("solution.dualConstraints", box=box)),
    ]
    for is_member, total in zip(dual.members, dual.totals.tolist(), strict=True):
        side = -1 if total < 0 else 1
        terms = [format_term(side * signs[index], name) for index, name in names.items() if is_member[index]]
        terms += [r"\cdots"] * (int(is_member.sum()) > len(terms))
        blocks.append(
            Formula.create(notation.format_equation(format_sum(terms, len(terms)), simplify_input(abs(total))))
        )
    return Step(
        "dual", Message("solution.titles.dual"), blocks + _build_rounding_note([*coefficients, *gains.values()])
    )


def build_dual_step(context: SolutionContext) -> Step:
    problem = context.problem
    bound = "C_i" if problem.is_weighted else notation.format_input(problem.C or 0)
    box = r"\alpha_i \ge 0" if problem.C is None else rf"0 \le \alpha_i \le {bound}"
    objective = rf"\sum_i \alpha_i - \frac{{1}}{{2}} {SYMBOLS['classification'].squared_norm}"
    return assemble_dual_step(context, Message("solution.dual"), objective, box)
