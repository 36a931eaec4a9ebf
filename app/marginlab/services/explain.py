"""The worked solution."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from marginlab.core.errors import InputError
from marginlab.core.i18n import Language, Message
from marginlab.core.json import Json
from marginlab.learning.classifier import list_notes
from marginlab.learning.failures import FitFailure, OutOfTime
from marginlab.learning.formula_failures import InvalidFormula
from marginlab.learning.learner import TASKS
from marginlab.services.messages import describe_failure, describe_notes
from marginlab.services.schemas.fit_request import MachineRequest, render_in_notation
from marginlab.teaching.problem import Problem
from marginlab.teaching.solution import Solution
from marginlab.teaching.worked.context import SolutionContext
from marginlab.teaching.worked.solution_steps import build_steps


class ExplainRequest(MachineRequest):
    """A problem to work through."""

    supported_tasks = TASKS

    selected: int | None = Field(None, ge=0, description="The index of a point whose contribution to g is shown.")

    @model_validator(mode="after")
    def _validate_selected(self) -> Self:
        if self.selected is not None and self.selected >= len(self.points):
            raise InputError(Message("request.unknownSelected"))
        return self


@render_in_notation
@np.errstate(all="ignore")
def explain_solution(request: ExplainRequest, language: Language) -> Json:
    """Return the steps for one machine. A problem with no solution is still stated, unless its formula is invalid."""
    training_set = request.build_training_set()
    classes, index = training_set.classes, request.find_machine_index(training_set.classes)
    problem, solution = Problem.create(request.model, training_set, index), None
    response: Json = {"status": "ok", "notes": []}
    try:
        solution = Solution.create(problem, training_set.train_machine(request.model, index))
        response["notes"] = describe_notes(list_notes([solution.machine]), language)
    except OutOfTime, InvalidFormula:
        raise
    except FitFailure as failure:
        response |= describe_failure(failure, language)
    context = SolutionContext(problem, solution, request.point_numbers, request.selected)
    steps = [
        step.render_json(language) | {"latex": step.render_latex(language), "document": step.render_document(language)}
        for step in build_steps(context, classes[index] if classes else None, classes[1] if len(classes) == 2 else None)
    ]
    return response | {"exact": bool(solution and solution.is_exact), "steps": steps}


def describe_explain_failure(failure: FitFailure, language: Language) -> Json:
    return describe_failure(failure, language) | {"notes": [], "exact": False, "steps": []}
