"""The steps of a worked solution, in order."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from marginlab.learning.learner import Learner, Task
from marginlab.learning.linear import LeastSquares, LinearLearner
from marginlab.learning.nu_svm import NuSVM
from marginlab.learning.one_class import OneClass
from marginlab.learning.parzen import Parzen
from marginlab.learning.svm import SVM
from marginlab.learning.svr import SVR
from marginlab.teaching.blocks import Step
from marginlab.teaching.solution import Solution
from marginlab.teaching.worked import (
    dual_result,
    least_squares,
    linear_learners,
    nu_svm,
    one_class,
    parzen,
    primal_dual,
    problem_statement,
    svm_result,
    svr,
)
from marginlab.teaching.worked.context import SolutionContext
from marginlab.teaching.worked.gram import build_gram_step


class _StepBuilders(NamedTuple):
    """`statement` sets out the problem, and `result` solves it."""

    statement: Sequence[Callable[[SolutionContext], Step]]
    result: Sequence[Callable[[SolutionContext, Solution], Step | None]]


_SVM_RESULT = (svm_result.build_multipliers_step, svm_result.build_weights_step, dual_result.build_discriminant_step)
_PARZEN = _StepBuilders([parzen.build_windows_step], [parzen.build_sum_step])
_BUILDERS: dict[tuple[type[Learner], Task], _StepBuilders] = {
    (SVM, "classification"): _StepBuilders(
        [build_gram_step, primal_dual.build_primal_step, primal_dual.build_dual_step], _SVM_RESULT
    ),
    (NuSVM, "classification"): _StepBuilders(
        [build_gram_step, nu_svm.build_primal_step, nu_svm.build_dual_step],
        [nu_svm.build_equivalent_step, *_SVM_RESULT],
    ),
    (LinearLearner, "classification"): _StepBuilders(
        [linear_learners.build_training_step],
        [linear_learners.build_result_step, linear_learners.build_normalised_step],
    ),
    (SVR, "regression"): _StepBuilders(
        [build_gram_step, svr.build_primal_step, svr.build_dual_step],
        [svr.build_multipliers_step, svr.build_weights_step, svr.build_function_step],
    ),
    (LeastSquares, "regression"): _StepBuilders([least_squares.build_training_step], [least_squares.build_result_step]),
    (OneClass, "density"): _StepBuilders(
        [build_gram_step, one_class.build_primal_step, one_class.build_dual_step],
        [one_class.build_multipliers_step, one_class.build_weights_step, one_class.build_function_step],
    ),
    (Parzen, "classification"): _PARZEN,
    (Parzen, "density"): _PARZEN,
}


def build_steps(context: SolutionContext, positive: str | None, negative: str | None) -> list[Step]:
    """Return the steps. A problem with no solution is still stated. Only classification has the classes' names."""
    problem, solution = context.problem, context.solution
    keys = ((base, problem.task) for base in type(problem.model).__mro__)
    if not (builders := next((_BUILDERS[key] for key in keys if key in _BUILDERS), None)):
        raise TypeError(f"learner of type {type(problem.model).__name__} has no worked solution")
    steps = [
        problem_statement.build_points_step(context, positive, negative),
        problem_statement.build_features_step(context),
        *(build(context) for build in builders.statement),
    ]
    if solution:
        steps += [build(replace(context, prefers_support=True), solution) for build in builders.result]
    return [step for step in steps if step]
