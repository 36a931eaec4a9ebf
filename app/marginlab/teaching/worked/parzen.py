"""The steps of Parzen windows."""

import math

import numpy as np

from marginlab.core.i18n import Message
from marginlab.teaching import notation
from marginlab.teaching.blocks import Block, Formula, Prose, Step
from marginlab.teaching.problem import Problem
from marginlab.teaching.solution import Solution
from marginlab.teaching.worked.context import SolutionContext, join_terms
from marginlab.teaching.worked.linear_learners import count_errors


def compute_height(lam: float, dimension: int, point_count: int) -> float:
    """Return (λ/π)^(d/2)/n, which is 0 or inf beyond the range of a float."""
    return float(np.power(lam / math.pi, dimension / 2)) / point_count


def _compute_height(problem: Problem) -> float:
    return compute_height(float(problem.get_argument("lambda")), problem.X.shape[1], len(problem.y))


def build_windows_step(context: SolutionContext) -> Step:
    problem, has_classes = context.problem, context.problem.task == "classification"
    lam, label = problem.get_argument("lambda"), r"y_i\," * has_classes
    values = [rf"\lambda {notation.choose_input_relation(lam)} {notation.format_input(lam)}"]
    values += [f"d = {problem.X.shape[1]}", f"n = {context.size}"]
    height = r"h = \frac{1}{n} \left(\frac{\lambda}{\pi}\right)^{d/2}"
    blocks: list[Block] = [
        Prose(Message("solution.parzen.classes" if has_classes else "solution.parzen.density")),
        Formula.create(rf"g(x) = h \sum_i {label}\exp(-\lambda\,{{\|x - \mathbf{{x}}_i\|^2}})"),
        Prose(Message("solution.parzen.height")),
        Formula.create(notation.COMMA.join(f"{{{value}}}" for value in values)),
        Formula.create(notation.format_equation(height, _compute_height(problem))),
    ]
    return Step("windows", Message("solution.titles.windows"), blocks)


def build_sum_step(context: SolutionContext, solution: Solution) -> Step:
    problem, g = context.problem, solution.g.tolist()
    height, lam = _compute_height(problem), notation.format_input(problem.get_argument("lambda"))

    def format_window(row: int) -> str:
        is_short = problem.X.shape[1] <= 2
        centre = notation.format_centre(problem.X[row].tolist()) if is_short else context.format_x(row)
        exponent = "-" + rf"{lam}\," * (lam != "1") + rf"\|x - {centre}\|^2"
        return notation.format_term(height * float(problem.y[row]), rf"\exp({exponent})")

    rows = context.select_matrix_rows(5)
    terms: list[tuple[str, int | None]] = [(format_window(row), row) for row in rows]
    terms += [(r"\cdots", None)] * (context.size > len(rows))
    blocks: list[Block] = [
        join_terms("g(x)", r"\approx", terms),
        Prose(Message("solution.parzen.centres", n=context.size)),
        context.build_table([r"g(\mathbf{x}_i)"], lambda row: [notation.format_standalone(g[row])]),
    ]
    if problem.task == "classification":
        blocks.append(Prose(Message("solution.errorCount", count=count_errors(solution), n=context.size)))
    return Step("discriminant", Message("solution.titles.sum"), blocks, is_secret=True)
