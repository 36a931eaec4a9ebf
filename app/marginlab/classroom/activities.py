"""Setting the question of a round, and marking a submission to it. These are jobs, and use no database."""

import secrets
from dataclasses import dataclass

import numpy as np

from marginlab.classroom.schemas import RoomRequest, SubmissionRequest
from marginlab.core.errors import InputError
from marginlab.core.i18n import DEFAULT_LANGUAGE, Language, Message
from marginlab.core.json import Json, serialise_json
from marginlab.core.limits import MAX_SEED
from marginlab.learning.failures import NotSeparable
from marginlab.learning.nu_svm import NuSVM
from marginlab.learning.svm import SVM
from marginlab.services.check import CheckRequest, TypedAnswer, check_answer
from marginlab.services.exercises import build_exercise
from marginlab.services.fit import fit_and_trace
from marginlab.services.schemas.fit_request import FitRequest

# Findings that accompany a failed condition, and are not one.
_REMARKS = {"derived_bias", "dual_value", "more"}
_SUBMISSION_FIELDS = {"margin": ("w", "w0"), "support": ("indices",), "solve": ("answer",)}
_HARD_MARGIN = {"type": "svm", "C": None, "kernel": {"type": "linear"}}


@dataclass(frozen=True, slots=True)
class RoundSetup:
    """The columns of a room that a new round replaces."""

    activity: str
    options: Json
    outline: Json
    question: Json
    state: str
    fit: str


def prepare_round(request: RoomRequest, language: Language) -> RoundSetup:
    """Fit the round's problem, if it has one. Raises an InputError or a FitFailure."""
    question: Json = {}
    fit = None
    if request.activity == "solve":
        question = {"kind": request.options.kind, "seed": secrets.randbelow(MAX_SEED + 1)}
    elif request.activity in ("margin", "support"):
        assert request.problem
        prepare = _prepare_margin if request.activity == "margin" else _prepare_support
        question, fit = prepare(request.problem, language)
    state, options = request.state, request.options.model_dump()
    return RoundSetup(request.activity, options, state.outline, question, state.text, serialise_json(fit).decode())


def _prepare_margin(problem: FitRequest, language: Language) -> tuple[Json, Json]:
    if len(set(problem.labels)) != 2:
        raise InputError(Message("rooms.needsSeparableClasses"))
    # Lines are drawn and ranked in the board's own coordinates, so the optimum is unscaled.
    fields = problem.model_dump(include={"points", "labels", "classes", "view", "probe", "fill"})
    try:
        fit = fit_and_trace(FitRequest.model_validate(fields | {"model": _HARD_MARGIN}), language)
    except NotSeparable:
        raise InputError(Message("rooms.needsSeparableClasses")) from None
    (machine,) = fit["machines"]
    y = [1 if label == machine["positive"] else -1 for label in problem.labels]
    return {"X": problem.points, "y": y, "optimum": {key: machine[key] for key in ("w", "w0", "margin")}}, fit


def _prepare_support(problem: FitRequest, language: Language) -> tuple[Json, Json]:
    if not isinstance(problem.model, SVM | NuSVM):
        raise InputError(Message("rooms.needsSvm"))
    fit = fit_and_trace(problem, language)
    support = sorted({int(index) for machine in fit["machines"] for index in machine["support"]})
    return {"point_count": len(problem.points), "support": support}, fit


def build_participant_exercise(question: Json, participant_id: int) -> Json:
    return build_exercise(question["kind"], question["seed"], participant_id - 1)


def mark_submission(
    activity: str, question: Json, participant_id: int, request: SubmissionRequest
) -> tuple[Json, Json]:
    """Return the submitted fields and their marks, or raise an InputError."""
    content, fields = request.model_dump(exclude={"round"}, exclude_none=True), _SUBMISSION_FIELDS[activity]
    if content.keys() != set(fields):
        raise InputError(Message("rooms.submissionFields", fields=", ".join(fields)))
    if activity == "margin":
        return content, _mark_line(question, content["w"], content["w0"])
    if activity == "support":
        indices = sorted(set(content["indices"]))
        if indices and indices[-1] >= question["point_count"]:
            raise InputError(Message("rooms.unknownIndex", count=question["point_count"]))
        return {"indices": indices}, {"correct": indices == question["support"]}
    assert request.answer
    return content, _mark_answer(question, participant_id, request.answer)


def _mark_line(question: Json, w: list[float], w0: float) -> Json:
    X, y = np.array(question["X"]), np.array(question["y"])
    if len(w) != X.shape[1]:
        raise InputError(Message("rooms.wrongDimension", field="w", count=X.shape[1]))
    with np.errstate(all="ignore"):
        # hypot does not underflow on a tiny w.
        norm = np.hypot.reduce(np.abs(w))
        normal, offset = np.array(w) / norm, w0 / norm
    if not np.isfinite(offset):
        raise InputError(Message("rooms.zeroNormal"))
    distances = y * (X @ normal + offset)
    # A point that is on the line, to within rounding, is on neither side.
    tolerance = 4 * np.finfo(float).eps * (np.abs(X) @ np.abs(normal) + abs(offset))
    error_count = min(int((sign * distances <= tolerance).sum()) for sign in (1, -1))
    return {"margin": None if error_count else float(np.abs(distances).min()), "error_count": error_count}


def _mark_answer(question: Json, participant_id: int, answer: TypedAnswer) -> Json:
    problem = build_participant_exercise(question, participant_id)["problem"]
    result = check_answer(CheckRequest.model_validate(problem | {"answer": answer}), DEFAULT_LANGUAGE)
    conditions = {finding["condition"] for finding in result["findings"]} - _REMARKS
    if result["verdict"] == "imprecise":
        conditions.add("imprecise")
    return {"verdict": result["verdict"], "conditions": sorted(conditions)}
