"""The step with the kernel, its Gram matrix and Mercer's condition."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from marginlab.core.expression import Input, Quantity, Variable, walk_nodes
from marginlab.core.i18n import Message
from marginlab.learning.arrays import EPS
from marginlab.learning.formulas import FormulaKernel
from marginlab.learning.kernels import Explicit, Kernel, Linear, Polynomial
from marginlab.teaching import notation
from marginlab.teaching.blocks import Block, Comparison, Formula, Prose, Step
from marginlab.teaching.expression_latex import format_expression
from marginlab.teaching.feature_map import count_kernel_features, expand_polynomial_kernel
from marginlab.teaching.formula_latex import format_formula
from marginlab.teaching.notation import choose_relation, format_equation, format_number
from marginlab.teaching.problem import Problem
from marginlab.teaching.surds import Value
from marginlab.teaching.worked.context import SolutionContext
from marginlab.teaching.worked.problem_statement import build_parameter_blocks, is_identity

MAX_EIGEN_POINTS = 250


def format_kernel(kernel: Kernel, inputs: Mapping[Quantity, str], sums: Collection[Quantity] = ()) -> str | None:
    """Format the kernel as a factor, with `inputs` put in. Return None if it depends on anything else."""
    nodes = walk_nodes(kernel.expression)
    if any(isinstance(node, Variable) or (isinstance(node, Input) and node.quantity not in inputs) for node in nodes):
        return None
    if isinstance(kernel, FormulaKernel):
        return format_formula(kernel.expression, notation.format_arguments(kernel.get_arguments()), inputs, sums, True)
    return format_expression(kernel.expression, kernel.get_arguments(), inputs, sums)


def _build_definition_blocks(kernel: Kernel | None) -> list[Block]:
    if kernel is None:
        return [Formula.create(r"k(x, y) = \varphi(x)^\top \varphi(y)")]
    arguments = kernel.get_arguments()
    if isinstance(kernel, FormulaKernel):
        return [Formula.create(f"k(x, y) = {format_formula(kernel.expression)}"), *build_parameter_blocks(arguments)]
    definition = format_expression(kernel.expression, arguments)
    return [Formula.create(f"k(x, y) {notation.choose_input_relation(*arguments.values())} {definition}")]


def identify_kernel(problem: Problem) -> Kernel | None:
    """Return the kernel of the model, or the polynomial kernel whose features the user has typed out."""
    feature_map = problem.feature_map
    if is_identity(problem) and not isinstance(problem.kernel, FormulaKernel):
        return Linear()
    if not (isinstance(problem.kernel, Explicit) and feature_map):
        return problem.kernel
    if not feature_map.powers:
        return None
    squares = dict(zip(feature_map.powers, feature_map.squares.astype(float).tolist(), strict=True))
    p, others = max(map(sum, squares)), (0,) * (problem.X.shape[1] - 1)
    if not p or not squares.get((p, *others)) or len(squares) < len(feature_map.powers):
        return None
    kernel = Polynomial(p, squares[p, *others] ** (1 / p), squares.get((0, *others), 0.0) ** (1 / p))
    kernel = replace(kernel, lam=float(f"{kernel.lam:.15g}"), theta=float(f"{kernel.theta:.15g}"))
    # A few terms of a high degree in many inputs must not be expanded to be compared.
    if count_kernel_features(kernel, problem.X.shape[1]) != len(squares):
        return None
    expansion = expand_polynomial_kernel(kernel, problem.X.shape[1])
    if set(expansion.powers or ()) != set(squares):
        return None
    typed_squares = [squares[powers] for powers in expansion.powers or ()]
    return kernel if np.allclose(typed_squares, expansion.squares.astype(float), rtol=1e-12, atol=0) else None


def compute_min_eigenvalue(problem: Problem) -> tuple[Value, int]:
    """Return the smallest eigenvalue of the Gram matrix, and the number of points used: a large matrix is sampled."""
    size = len(problem.y)
    if problem.factors is not None and size > len(problem.factors):
        # The rank of K = ΦΦᵀ is at most the number of features.
        return 0, size
    rows = np.unique(np.linspace(0, size - 1, MAX_EIGEN_POINTS).astype(np.intp))
    gram = problem.compute_gram(rows, rows)
    largest = float(np.abs(gram).max()) or 1.0
    eigenvalue = float(np.linalg.eigvalsh(gram / largest)[0]) if np.isfinite(largest) else 0.0
    return (eigenvalue * largest if abs(eigenvalue) > 16 * len(rows) * EPS else 0.0), len(rows)


def build_gram_step(context: SolutionContext) -> Step:
    problem, rows = context.problem, context.select_matrix_rows(5)
    kernel, gram = identify_kernel(problem), problem.compute_gram(rows, rows).tolist()
    blocks: list[Block] = [Prose(Message("solution.gram")), *_build_definition_blocks(kernel)]
    if kernel and problem.factors is not None and not isinstance(kernel, Linear):
        first = rows[0] if context.selected is None else context.selected
        second = next((row for row in rows[::-1] if row != first), first)
        blocks.append(_build_entry_comparison(context, kernel, first, second))
    gap = [r"\cdots"] * (context.size > len(rows))
    table = context.build_table(
        [str(context.numbers[row]) for row in rows] + gap,
        lambda row: [format_number(value) for value in gram[rows.index(row)]] + gap,
        len(rows),
    )
    corner_label = "K" if all(choose_relation(*row) == "=" for row in gram) else r"K \approx"
    blocks.append(replace(table, header=[corner_label, *table.header[1:]], columns=[None, *rows]))

    eigenvalue, sample_size = compute_min_eigenvalue(context.float_problem)
    blocks.append(Formula.create(format_equation(r"\lambda_{\min}(K)", eigenvalue)))
    if sample_size < context.size:
        blocks.append(Prose(Message("solution.sampledEigenvalue", n=sample_size)))
    is_indefinite = context.solution is not None and context.solution.squared_norm is None
    if float(eigenvalue) < 0:
        blocks.append(Prose(Message("solution.notMercer"), "warning"))
    elif (sample_size == context.size or (kernel and kernel.is_positive_definite)) and not is_indefinite:
        blocks.append(
            Prose(Message("solution.mercerOnPoints" if isinstance(kernel, FormulaKernel) else "solution.mercer"))
        )
    return Step("gram", Message("solution.titles.gram"), blocks)


def _build_entry_comparison(context: SolutionContext, kernel: Kernel, i: int, j: int) -> Comparison:
    problem = context.problem
    a, b = problem.compute_features([i, j])
    value, products = problem.compute_gram([i], [j]).tolist()[0][0], (a * b).tolist()
    inner = (problem.X[[i]] @ problem.X[j]).tolist()[0]
    latex = f"({format_number(inner)})" if inner < 0 else format_number(inner)
    terms = notation.format_sum([format_number(product) for product in products], 10)
    result = f"{choose_relation(value)} {format_number(value)}"
    x, y = context.format_x(i), context.format_x(j)
    by_features = rf"\varphi({x})^\top \varphi({y}) {choose_relation(*products)} {terms} {result}"
    formula = format_kernel(kernel, {"dot": latex})
    by_kernel = f"k({x}, {y}) {choose_relation(inner)} {formula} {result}" if formula else f"k({x}, {y}) {result}"
    return Comparison(
        [
            Step("features", Message("solution.throughFeatures"), [Formula.create(by_features)]),
            Step("kernel", Message("solution.throughKernel"), [Formula.create(by_kernel)]),
        ]
    )
