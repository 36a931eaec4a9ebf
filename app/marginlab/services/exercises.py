"""Seeded exercises and their hints."""

from marginlab.core.deadline import check_deadline
from marginlab.core.i18n import Language
from marginlab.core.json import Json
from marginlab.core.notation import use_notation
from marginlab.services.schemas.exercise_schemas import ExercisesRequest, HintsRequest
from marginlab.services.schemas.fit_request import MachineRequest
from marginlab.teaching.exercises import Exercise, Kind, generate_exercise
from marginlab.teaching.exercises.hints import build_hints
from marginlab.teaching.problem import Problem
from marginlab.teaching.solution import Solution
from marginlab.teaching.worked.context import SolutionContext

CLASS_NAMES = ("ω1", "ω2")
# The range of g on a 1-D board. It is constant, so that it says nothing about the answer.
G_RANGE = (-4, 4)
_POLYNOMIAL_SETTINGS = {"p": 2, "lambda": 1, "theta": 1}


def build_exercise(kind: Kind, seed: int, index: int) -> Json:
    """Return the exercise as a body for /api/fit and as a saved state. Neither holds the answer."""
    exercise = generate_exercise(kind, seed, index)
    identity = {"kind": kind, "seed": seed, "index": index}
    return identity | {"problem": _build_problem(exercise), "state": _build_state(exercise)}


def list_exercises(request: ExercisesRequest, _language: Language) -> Json:
    exercises = []
    for index in range(request.start, request.start + request.count):
        check_deadline()
        exercises.append(build_exercise(request.kind, request.seed, index))
    return {"exercises": exercises}


def list_hints(request: HintsRequest, language: Language) -> Json:
    exercise = generate_exercise(request.kind, request.seed, request.index)
    body = MachineRequest.model_validate(_build_problem(exercise))
    training_set = body.build_training_set()
    problem = Problem.create(body.model, training_set, 0)
    solution = Solution.create(problem, training_set.train_machine(body.model, 0))
    with use_notation(request.notation):
        hints = build_hints(exercise, SolutionContext(problem, solution, body.point_numbers))
        return {"hints": [hint.render_json(language) for hint in hints[: request.count]], "total": len(hints)}


def _build_problem(exercise: Exercise) -> Json:
    kernel = {"type": "linear"} if exercise.is_linear else {"type": "polynomial", **_POLYNOMIAL_SETTINGS}
    return {
        "points": [list(x) for x in exercise.points],
        "labels": [CLASS_NAMES[y < 0] for y in exercise.y],
        "classes": list(CLASS_NAMES),
        "model": {"type": "svm", "C": exercise.C and float(exercise.C), "kernel": kernel},
    }


def _build_state(exercise: Exercise) -> Json:
    kernel: Json = (
        {"kernel": "linear"}
        if exercise.is_linear
        else {"kernel": "polynomial", "kernels": {"polynomial": dict(_POLYNOMIAL_SETTINGS)}}
    )
    svm = {"C": float(exercise.C), "hard": False} if exercise.C else {"hard": True}
    return {
        "version": 1,
        "dimension": exercise.dimension,
        "points": [{"x": list(x), "class": int(y < 0)} for x, y in zip(exercise.points, exercise.y, strict=True)],
        "view": [list(bounds) for bounds in [*exercise.view, G_RANGE][:2]],
        "model": {"learner": "svm", **kernel, "svm": svm},
    }
