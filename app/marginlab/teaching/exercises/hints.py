"""An exercise's hints, from its method to its answer. Most are steps of the worked solution."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from marginlab.core.i18n import Message
from marginlab.teaching.blocks import Block, Formula, Prose, Step
from marginlab.teaching.exercises.exercise import Exercise
from marginlab.teaching.notation import COMMA, format_combination, format_equation, format_number, format_values
from marginlab.teaching.worked import dual_result, gram, primal_dual, problem_statement, svm_result
from marginlab.teaching.worked.context import SolutionContext


def build_hints(exercise: Exercise, context: SolutionContext) -> list[Step]:
    """`context` holds the exercise's problem and its solution."""
    solution = context.solution
    assert solution
    strategy = Step("strategy", _get_title("strategy"), [Prose(Message(f"exercises.strategies.{exercise.kind}"))])
    multipliers = svm_result.build_multipliers_step(context, solution)
    if exercise.is_linear:
        steps = [
            primal_dual.build_primal_step(context),
            _build_support_step(exercise, context),
            _build_margin_equations_step(exercise, context),
            _build_stationarity_step(exercise, context),
            multipliers,
        ]
    else:
        features = problem_statement.build_features_step(context)
        assert features
        steps = [
            gram.build_gram_step(context),
            primal_dual.build_dual_step(context),
            _build_kernel_equations_step(exercise, context),
            multipliers,
            features,
        ]
    discriminant = dual_result.build_discriminant_step(context, solution)
    # A hint has no selected point, so it drops the invitation to select one.
    blocks = [block for block in discriminant.blocks if not (isinstance(block, Prose) and block.tone == "hint")]
    return [strategy, *steps, svm_result.build_weights_step(context, solution), replace(discriminant, blocks=blocks)]


def _get_title(step_id: str) -> Message:
    return Message(f"exercises.hintTitles.{step_id}")


def _build_support_step(exercise: Exercise, context: SolutionContext) -> Step:
    blocks = [Prose(Message("exercises.hints.free", points=COMMA.join(map(context.format_x, exercise.free))))]
    blocks += [
        Prose(Message("exercises.hints.bounded", x=context.format_x(row), alpha=_list_alphas(context, [row])[0]))
        for row in exercise.bounded
    ]
    return Step("support", _get_title("support"), [*blocks, Prose(Message("exercises.hints.others"))], is_secret=True)


def _build_margin_equations_step(exercise: Exercise, context: SolutionContext) -> Step:
    equations = primal_dual.build_constraint_blocks(context, "= 1")
    blocks = [Prose(Message("exercises.hints.marginEquations")), *(equations[row] for row in exercise.free)]
    return Step("equations", _get_title("equations"), blocks, is_secret=True)


def _build_stationarity_step(exercise: Exercise, context: SolutionContext) -> Step:
    w, rows = list(exercise.coefficients.values()), sorted(exercise.free + exercise.bounded)
    blocks: list[Block] = [
        Formula.create(format_values("w", w) + r" \qquad " + format_equation("w_0", exercise.w0)),
        Prose(Message("exercises.hints.stationarity")),
    ]
    for axis, weight in enumerate(w):
        coefficients = [exercise.y[row] * exercise.points[row][axis] for row in rows]
        blocks.append(_build_equation(context, rows, coefficients, weight))
    blocks.append(_build_equation(context, rows, [exercise.y[row] for row in rows], 0))
    blocks += [_build_equation(context, [row], [1], exercise.alpha[row]) for row in exercise.bounded]
    return Step("stationarity", _get_title("stationarity"), blocks, is_secret=True)


def _build_kernel_equations_step(exercise: Exercise, context: SolutionContext) -> Step:
    rows = exercise.free
    blocks: list[Block] = [Prose(Message("exercises.hints.kernelEquations"))]
    for row, kernel_values in zip(rows, context.problem.compute_gram(rows, rows).tolist(), strict=True):
        coefficients = [exercise.y[other] * value for other, value in zip(rows, kernel_values, strict=True)]
        left = format_combination([*coefficients, 1], [*_list_alphas(context, rows), "w_0"])
        blocks.append(Formula.create(f"{left} = {exercise.y[row]}", row))
    blocks.append(_build_equation(context, rows, [exercise.y[row] for row in rows], 0))
    return Step("equations", _get_title("equations"), blocks, is_secret=True)


def _list_alphas(context: SolutionContext, rows: Sequence[int]) -> list[str]:
    return [context.format_symbol(r"\alpha", row) for row in rows]


def _build_equation(
    context: SolutionContext, rows: Sequence[int], coefficients: Sequence[int], right: Fraction | int
) -> Formula:
    return Formula.create(f"{format_combination(coefficients, _list_alphas(context, rows))} = {format_number(right)}")
