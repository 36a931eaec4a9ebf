"""The request bodies of the room routes."""

import unicodedata
from typing import Annotated, Any, Literal, Self

import numpy as np
import orjson
from pydantic import AfterValidator, BaseModel, Field, PrivateAttr, field_validator, model_validator

from marginlab.core import room_limits
from marginlab.core.errors import InputError
from marginlab.core.i18n import Message
from marginlab.core.json import Json, serialise_json
from marginlab.core.limits import MAX_CLASSES, MAX_DIMENSION, MAX_LABEL_LENGTH, MAX_POINTS
from marginlab.learning.learner import Task
from marginlab.services.check import TypedAnswer
from marginlab.services.schemas.fields import LargeReal, Schema
from marginlab.services.schemas.fit_request import FitRequest, Row
from marginlab.teaching.exercises import Kind

Activity = Literal["follow", "points", "margin", "support", "solve"]
# The activities whose board the host publishes. The others have a fixed question.
BOARD_ACTIVITIES = ("follow", "points")
# Participants tap or draw on these boards, which in more dimensions would be only a slice.
PLANE_ACTIVITIES = ("points", "margin", "support")
ID_PATTERN = r"^[A-Za-z0-9_-]{1,64}$"

ClassId = Annotated[int, Field(ge=0, lt=MAX_CLASSES, strict=True)]
Round = Annotated[int, Field(ge=1, lt=2**31, description="The round that the client last saw.")]


def _require_serialisable[Value](value: Value) -> Value:
    try:
        serialise_json(value)
    except orjson.JSONEncodeError:
        raise InputError(Message("rooms.integerTooLarge")) from None
    return value


class StateClass(BaseModel):
    id: ClassId
    name: str = Field(max_length=MAX_LABEL_LENGTH)


class StatePoint(BaseModel):
    x: Row
    class_id: ClassId = Field(alias="class")
    test: bool = False


class StateDisplay(BaseModel):
    hidden: bool = False


class State(BaseModel):
    """A saved file's state. Only these fields are checked; the rest is stored unread, or not at all."""

    version: Literal[1]
    task: Task = "classification"
    dimension: int = Field(2, ge=1, le=MAX_DIMENSION, strict=True)
    classes: list[StateClass] = Field(
        [StateClass(id=0, name="ω1"), StateClass(id=1, name="ω2")], min_length=2, max_length=MAX_CLASSES
    )
    points: list[StatePoint] = Field([], max_length=MAX_POINTS, fail_fast=True)
    display: StateDisplay = StateDisplay()
    _text: str = PrivateAttr()

    @property
    def text(self) -> str:
        """The whole state as JSON, with coordinates such as "1/3" as they were typed."""
        return self._text

    @property
    def outline(self) -> Json:
        class_ids = [item.id for item in self.classes]
        return {"task": self.task, "dimension": self.dimension, "class_ids": class_ids, "hidden": self.display.hidden}

    @model_validator(mode="wrap")
    @classmethod
    def _validate_board(cls, value: Any, validate_fields: Any) -> Self:
        state: Self = validate_fields(value)
        outline = state.outline
        if len(set(outline["class_ids"])) < len(state.classes):
            raise InputError(Message("request.duplicateClass"))
        for point in state.points:
            validate_point(outline, point.x, point.class_id)
        state._text = serialise_json(_require_serialisable(_remove_table(value))).decode()
        return state


def _remove_table(state: Json) -> Json:
    """Return `state` without the columns that the model does not use, and without the other tasks' boards.

    Either may hold names or other private text.
    """
    kept = {name: value for name, value in state.items() if name not in ("table", "otherTasks")}
    if "points" in state:
        kept["points"] = [
            {name: value for name, value in point.items() if name != "cells"} for point in state["points"]
        ]
    return kept


def validate_board(activity: str, outline: Json) -> None:
    """Raise an InputError unless participants can do `activity` on a board with this `outline`."""
    if activity in PLANE_ACTIVITIES and outline["dimension"] > 2:
        raise InputError(Message("rooms.needsPlane", count=outline["dimension"]))
    if activity == "points" and outline["task"] == "regression":
        raise InputError(Message("rooms.noTargets"))
    if activity in ("margin", "support") and outline["task"] != "classification":
        raise InputError(Message("rooms.needsClassification"))


def validate_point(outline: Json, x: list[float], class_id: int) -> None:
    """Raise an InputError unless the point can be on a board with this `outline`."""
    if len(x) != outline["dimension"]:
        raise InputError(Message("rooms.wrongDimension", field="x", count=outline["dimension"]))
    if class_id not in outline["class_ids"]:
        raise InputError(Message("rooms.unknownClass", id=class_id))


class ActivityOptions(Schema):
    quota: int = Field(room_limits.DEFAULT_QUOTA, ge=1, le=room_limits.MAX_QUOTA, description="Points per participant.")
    kind: Kind = Field("hard_margin", description="Of the exercises.")


class RoomRequest(Schema):
    """An activity and its board."""

    activity: Activity
    state: State
    options: ActivityOptions = ActivityOptions()
    problem: FitRequest | None = Field(None, description="For margin and support: the state's training points.")

    @property
    def is_light(self) -> bool:
        return self.problem is None or self.problem.is_light

    @model_validator(mode="after")
    def _validate_problem(self) -> Self:
        validate_board(self.activity, self.state.outline)
        if self.activity not in ("margin", "support"):
            return self
        if self.problem is None:
            raise InputError(Message("rooms.needsProblem"))
        self.problem.require_task("classification")
        if len(self.problem.points) > room_limits.MAX_QUESTION_POINTS:
            raise InputError(Message("rooms.questionTooLarge", limit=room_limits.MAX_QUESTION_POINTS))
        points, labels = [point for point in self.state.points if not point.test], self.problem.labels
        X, class_ids = np.array([point.x for point in points]), [point.class_id for point in points]
        # The page and the server may round an expression such as sqrt(2)/3 differently.
        is_same = len(points) == len(labels) and (
            not points or (X.shape == self.problem.X.shape and np.allclose(X, self.problem.X, rtol=1e-9, atol=1e-12))
        )
        if not is_same or not len(set(zip(class_ids, labels, strict=True))) == len(set(labels)) == len(set(class_ids)):
            raise InputError(Message("rooms.problemMismatch"))
        return self


class ActivityRequest(RoomRequest):
    """The next round."""

    round: Round | None = None


class PublishRequest(Schema):
    """The host's board, and the response of /api/fit for it."""

    state: State
    fit: Annotated[dict[str, Any], AfterValidator(_require_serialisable)] | None = None
    round: Round | None = None


class FlagsRequest(Schema):
    """The flags to change."""

    paused: bool | None = None
    revealed: bool | None = None
    locked: bool | None = None
    round: Round | None = None


class JoinRequest(Schema):
    """A new participant."""

    name: str | None = Field(None, max_length=room_limits.MAX_NAME_LENGTH)
    key: str | None = Field(None, pattern=ID_PATTERN, min_length=16, description="A secret that makes a retry safe.")

    @field_validator("name")
    @classmethod
    def _validate_name(cls, name: str | None) -> str | None:
        name = name and " ".join(name.split())
        # A directional override would reorder the text around the name.
        overrides = ("LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI")
        if any(unicodedata.category(c) == "Cc" or unicodedata.bidirectional(c) in overrides for c in name or ""):
            raise InputError(Message("rooms.controlCharacter"))
        return name


class PointRequest(Schema):
    """A contributed point."""

    x: Row
    class_id: ClassId = Field(alias="class")
    round: Round | None = None


class SubmissionRequest(Schema):
    """`w` with `w0` for margin, `indices` for support, or `answer` for solve."""

    round: Round
    w: list[LargeReal] | None = Field(None, min_length=1, max_length=2)
    w0: LargeReal | None = None
    indices: list[Annotated[int, Field(ge=0)]] | None = Field(None, max_length=room_limits.MAX_QUESTION_POINTS)
    answer: TypedAnswer | None = None
