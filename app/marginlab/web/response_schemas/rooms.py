"""The responses of /api/rooms."""

from typing import Any, Literal

from pydantic import Field

from marginlab.classroom.schemas import Activity
from marginlab.teaching.marking import Verdict
from marginlab.web.response_schemas.common import ResponseSchema


class RoomCredentials(ResponseSchema):
    code: str
    token: str
    """Sent as `Authorization: Bearer …`."""


class ParticipantCredentials(RoomCredentials):
    id: int


class RoomVersion(ResponseSchema):
    version: int
    round: int


class EndedRoom(ResponseSchema):
    """An empty object."""


class RoomOptions(ResponseSchema):
    quota: int
    kind: str


class RoomParticipant(ResponseSchema):
    id: int
    name: str


class ContributedPoint(ResponseSchema):
    id: str
    participant: int
    x: list[float]
    class_id: int = Field(alias="class")


class RoomSubmission(ResponseSchema):
    """The submitted fields and, for the host or once revealed, their marks."""

    participant: int | None = None
    w: list[float] = []
    w0: float | None = None
    indices: list[int] = []
    answer: dict[str, Any] | None = None
    margin: float | None = None
    """Null if the line does not separate the classes."""
    error_count: int | None = None
    correct: bool | None = None
    verdict: Verdict | None = None
    conditions: list[str] = []
    attempt_count: int | None = None


class MarkedLine(ResponseSchema):
    w: list[float]
    w0: float
    margin: float | None


class RankedLine(MarkedLine):
    participant: int
    name: str
    rank: int
    error_count: int


class MarginResults(ResponseSchema):
    optimum: MarkedLine
    ranking: list[RankedLine]


class SupportResults(ResponseSchema):
    support: list[int]
    counts: list[int]
    """The number of taps on each point."""
    submission_count: int
    correct_count: int


class FailedCondition(ResponseSchema):
    condition: str
    label: str
    count: int
    """Of participants."""


class SolveResults(ResponseSchema):
    submission_count: int
    correct_count: int
    conditions: list[FailedCondition]


class RoomExercise(ResponseSchema):
    kind: str
    seed: int | None
    """Null until revealed, like `index`."""
    index: int | None
    problem: dict[str, Any]
    state: dict[str, Any]


class RoomSnapshot(RoomVersion):
    """The caller's view of a room."""

    code: str
    role: Literal["host", "participant"]
    activity: Activity
    options: RoomOptions
    paused: bool
    revealed: bool
    locked: bool
    state: dict[str, Any] | None
    fit: dict[str, Any] | None
    """A response of /api/fit."""
    points: list[ContributedPoint]
    participant_count: int
    results: MarginResults | SupportResults | SolveResults | None
    participants: list[RoomParticipant] = []
    """For the host."""
    submissions: list[RoomSubmission] = []
    """For the host."""
    participant: RoomParticipant | None = None
    """For a participant: their own, like `submission` and `exercise`."""
    submission: RoomSubmission | None = None
    exercise: RoomExercise | None = None


_ROOM = "/api/rooms/{code}"
_PARTICIPANT = _ROOM + "/participants/{participant_id}"

ROOM_RESPONSE_SCHEMAS: dict[tuple[str, str], type[ResponseSchema]] = {
    ("post", "/api/rooms"): RoomCredentials,
    ("post", f"{_ROOM}/participants"): ParticipantCredentials,
    ("get", _ROOM): RoomSnapshot,
    ("patch", _ROOM): RoomVersion,
    ("delete", _ROOM): EndedRoom,
    ("put", f"{_ROOM}/activity"): RoomVersion,
    ("put", f"{_ROOM}/board"): RoomVersion,
    ("put", f"{_ROOM}/submission"): RoomVersion,
    ("put", _ROOM + "/points/{point_id}"): RoomVersion,
    ("delete", _ROOM + "/points/{point_id}"): RoomVersion,
    ("delete", _PARTICIPANT): RoomVersion,
    ("delete", _PARTICIPANT + "/points/{point_id}"): RoomVersion,
    ("delete", f"{_PARTICIPANT}/submission"): RoomVersion,
}
