"""The values that a lesson's text can include as <name>. Each is computed for the current board."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from marginlab.learning.classifier import Classifier
from marginlab.learning.learner import Task
from marginlab.learning.nu_svm import NuSVM
from marginlab.learning.parzen import Parzen
from marginlab.teaching import notation
from marginlab.teaching.experiments.bayes import BAYES_ERROR
from marginlab.teaching.experiments.search import GRID_C, GRID_LAMBDA
from marginlab.teaching.problem import Problem
from marginlab.teaching.solution import Solution
from marginlab.teaching.surds import Value, build_object_array, compute_root, recover_exact
from marginlab.teaching.worked import dual_result, linear_learners
from marginlab.teaching.worked.context import format_polynomial
from marginlab.teaching.worked.gram import compute_min_eigenvalue
from marginlab.teaching.worked.primal_dual import list_weight_names

PLACEHOLDER = re.compile(r"(=\s*)?<([A-Za-z_]\w*)>")
MAX_LISTED = 8


@dataclass(frozen=True, eq=False)
class LessonContext:
    """`problem` belongs to machine `machine_index`. `classifier` is None if the fit failed or is hidden."""

    task: Task
    problem: Problem
    classifier: Classifier | None
    machine_index: int
    held_out_errors: tuple[int, int]
    input_count: int
    held_out_count: int

    @cached_property
    def solution(self) -> Solution | None:
        return Solution.create(self.problem, self.classifier.machines[self.machine_index]) if self.classifier else None


# A relation, "=" or "\approx", and what follows it.
FormattedValue = tuple[str, str]
Resolver = Callable[[LessonContext], FormattedValue | None]


def _format_value(value: Value | list[Value] | None) -> FormattedValue | None:
    if value is None:
        return None
    _, relation, latex = notation.format_values("v", value if isinstance(value, list) else [value], MAX_LISTED).split(
        " ", 2
    )
    return relation, latex


def _resolve_from_solution(read: Callable[[Solution], Value | list[Value] | None], needs_svm: bool = False) -> Resolver:
    def resolve(context: LessonContext) -> FormattedValue | None:
        solution = context.solution
        return _format_value(read(solution)) if solution and not (needs_svm and solution.alpha is None) else None

    return resolve


def _format_percentage(count: int, total: int) -> FormattedValue | None:
    if not total:
        return None
    percent = f"{100 * count / total:.3g}"
    return "=" if Fraction(percent) == Fraction(100 * count, total) else r"\approx", rf"{percent}\,\%"


def _format_training_error(context: LessonContext) -> FormattedValue | None:
    size = len(context.problem.y)
    return _format_percentage(round(context.classifier.training_error * size), size) if context.classifier else None


def _format_held_out_error(context: LessonContext) -> FormattedValue | None:
    return _format_percentage(*context.held_out_errors)


def _format_discriminant(context: LessonContext) -> FormattedValue | None:
    solution, feature_map = context.solution, context.problem.feature_map
    if not (solution and feature_map and solution.coefficients is not None):
        return None
    relation, latex = format_polynomial(feature_map, solution.coefficients.tolist(), solution.w0).split(" ", 1)
    return relation, latex


def _format_constraints(context: LessonContext) -> FormattedValue | None:
    problem = context.problem.exact or context.problem
    if problem.factors is None:
        return None
    names, rows = [*list_weight_names(len(problem.factors)), "w_0"], range(min(len(problem.y), MAX_LISTED + 1))
    signed = ([*(problem.y[row] * problem.compute_features([row])[0]).tolist(), int(problem.y[row])] for row in rows)
    latex = [f"{{{notation.format_combination(row, names, 4)} > 0}}" for row in signed]
    return "=", notation.COMMA.join(latex[:MAX_LISTED] + [r"\cdots"] * (len(latex) > MAX_LISTED))


def _normalise_weights(solution: Solution) -> list[Value] | None:
    if solution.w is None or linear_learners.compute_margin(solution) is None:
        return None
    weights: list[Value] = (build_object_array([*solution.w, solution.w0]) / solution.yg.min()).tolist()
    return weights


def _format_feature_count(context: LessonContext, extra: int = 0) -> FormattedValue | None:
    """A constant feature only repeats w0, and is not counted."""
    feature_map = context.problem.feature_map
    return (
        _format_value((sum(map(any, feature_map.powers)) if feature_map.powers else len(feature_map.squares)) + extra)
        if feature_map
        else None
    )


def _resolve_count(is_counted: Callable[[Solution], object]) -> Resolver:
    return _resolve_from_solution(
        lambda solution: int(np.count_nonzero(np.asarray(is_counted(solution)))), needs_svm=True
    )


def _restrict_to(task: Task, resolve: Resolver) -> Resolver:
    return lambda context: resolve(context) if context.task == task else None


def _require_cost(resolve: Resolver) -> Resolver:
    """A density has no C, and another objective."""
    return lambda context: None if context.task == "density" else resolve(context)


def _format_cost(context: LessonContext) -> FormattedValue | None:
    """A ν-SVM's C is that of the equivalent SVM, and so a part of its solution."""
    model = context.problem.model
    if isinstance(model, NuSVM):
        return _format_value(context.solution.problem.C if context.solution else None)
    if not hasattr(model, "C"):
        return None
    return "=", notation.format_input(recover_exact(float(model.C))) if model.C else r"\infty"


def _format_nu_n(context: LessonContext) -> FormattedValue | None:
    """Every soft margin has an equivalent νn: the sum of the multipliers, in units of their bounds."""
    multipliers = context.solution and context.solution.machine.multipliers
    if not multipliers or not multipliers.C:
        return None
    return _format_value(recover_exact(round(float((multipliers.alpha / multipliers.bounds).sum()), 6)))


def _format_centre_count(context: LessonContext) -> FormattedValue | None:
    if isinstance(context.problem.model, Parzen):
        return _format_value(len(context.problem.y))
    return RESOLVERS["support"](context)


def _compute_penalty(solution: Solution) -> Value:
    penalty: Value = (solution.slack * solution.problem.bounds).sum() if solution.problem.C else 0
    return penalty


def _compute_objective(solution: Solution) -> Value | None:
    if solution.squared_norm is None:
        return None
    total: Value = build_object_array([solution.squared_norm / 2, _compute_penalty(solution)]).sum()
    return total


_CLASSIFICATION_NAMES = (
    "constraints",
    "training_error",
    "test_error",
    "validation_error",
    "margin",
    "yg",
    "normalised",
    "inside",
    "misclassified",
)

RESOLVERS: dict[str, Resolver] = {
    "n": lambda context: _format_value(len(context.problem.y)),
    "held_out": lambda context: _format_value(context.held_out_count),
    "inputs": lambda context: _format_value(context.input_count),
    "features": _format_feature_count,
    "weights": lambda context: _format_feature_count(context, 1),
    "C": _format_cost,
    "constraints": _format_constraints,
    "eigenvalue": lambda context: (
        _format_value(compute_min_eigenvalue(context.problem)[0]) if context.problem.kernel else None
    ),
    "bayes_error": lambda _: _format_value(BAYES_ERROR),
    "grid_fits": lambda _: _format_value(len(GRID_C) * len(GRID_LAMBDA)),
    "training_error": _format_training_error,
    "test_error": _format_held_out_error,
    "validation_error": _format_held_out_error,
    "g": _format_discriminant,
    "w": _resolve_from_solution(lambda s: None if s.w is None else s.w.tolist()),
    "w0": _resolve_from_solution(lambda s: s.w0),
    "norm": _resolve_from_solution(lambda s: None if s.squared_norm is None else compute_root(s.squared_norm)),
    "margin": _resolve_from_solution(
        lambda s: notation.scale_margin(linear_learners.compute_margin(s) if s.alpha is None else s.margin)
    ),
    "boundary": _resolve_from_solution(dual_result.find_crossing),
    "g_values": _resolve_from_solution(lambda s: s.g.tolist()),
    "yg": _resolve_from_solution(lambda s: s.yg.tolist()),
    "normalised": _resolve_from_solution(_normalise_weights),
    "alpha": _resolve_from_solution(dual_result.list_alphas, needs_svm=True),
    "support": _resolve_from_solution(lambda s: len(s.support), needs_svm=True),
    "inside": _resolve_count(lambda s: (s.slack > 0) & (s.slack <= 1)),
    "misclassified": _resolve_count(lambda s: s.slack > 1),
    "regulariser": _resolve_from_solution(lambda s: None if s.squared_norm is None else s.squared_norm / 2),
    "penalty": _require_cost(_resolve_from_solution(_compute_penalty, needs_svm=True)),
    "objective": _require_cost(_resolve_from_solution(_compute_objective, needs_svm=True)),
    "outliers": _resolve_count(lambda s: s.slack > 0),
    "nu_n": _format_nu_n,
    "centres": _format_centre_count,
    "rmse": _restrict_to(
        "regression", lambda context: _format_value(context.classifier.rmse if context.classifier else None)
    ),
}
RESOLVERS |= {name: _restrict_to("classification", RESOLVERS[name]) for name in _CLASSIFICATION_NAMES}


def substitute_placeholders(latex: str, context: LessonContext | None) -> str:
    """Replace each <name>. A rounded value turns the = before it into ≈, and one that does not exist is a "?"."""

    def replace_match(match: re.Match[str]) -> str:
        relation, latex = (context and RESOLVERS[match[2]](context)) or ("=", "{?}")
        return f"{relation} {latex}" if match[1] else latex if relation == "=" else rf"{{\approx}}\,{latex}"

    return PLACEHOLDER.sub(replace_match, latex)
