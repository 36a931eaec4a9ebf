"""The responses of /api/exercises."""

from typing import Any, Literal

from marginlab.teaching.exercises import Kind
from marginlab.web.response_schemas.common import ResponseSchema
from marginlab.web.response_schemas.teaching import Section


class ExerciseModel(ResponseSchema):
    type: Literal["svm"]
    C: float | None
    """Null for a hard margin."""
    kernel: dict[str, str | int]


class ExerciseProblem(ResponseSchema):
    """A body for /api/fit, /api/explain and /api/check."""

    points: list[list[int]]
    labels: list[str]
    classes: list[str]
    model: ExerciseModel


class Exercise(ResponseSchema):
    """A problem, without its answer."""

    kind: Kind
    seed: int
    index: int
    problem: ExerciseProblem
    state: dict[str, Any]
    """The same problem as a saved state, with a view that holds every point."""


class ExercisesResponse(ResponseSchema):
    exercises: list[Exercise]


class HintsResponse(ResponseSchema):
    hints: list[Section]
    """The first `count`, in order."""
    total: int
