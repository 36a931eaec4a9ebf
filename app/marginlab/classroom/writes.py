"""The writes to an existing room. Each holds the room's row lock, so its checks and its changes are atomic."""

import time
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from sqlalchemy import ColumnElement, Connection, Table, delete, func, insert, select, update

from marginlab.classroom.activities import RoundSetup
from marginlab.classroom.database import Database
from marginlab.classroom.errors import ConflictError, RoomNotFoundError, UnknownTokenError
from marginlab.classroom.schemas import (
    BOARD_ACTIVITIES,
    FlagsRequest,
    PointRequest,
    PublishRequest,
    validate_board,
    validate_point,
)
from marginlab.classroom.store import build_unexpired_filter
from marginlab.classroom.tables import participants, points, rooms, submissions
from marginlab.core.json import Json, serialise_json
from marginlab.core.room_limits import MAX_CONTRIBUTED_POINTS

# The marks of solve rounds are kept for the CSV, for this many rounds.
KEPT_ROUND_COUNT = 50

_CHECKED_COLUMNS = rooms.c[
    "version", "round", "activity", "options", "outline", "paused", "revealed", "locked", "last_participant_id"
]


def apply_write(database: Database, code: str, operation: Callable[[RoomWrite], Json | None]) -> Json:
    """Run `operation` in a transaction. Return its result or, if that is None, the room's version and round."""
    with database.begin_write() as connection:
        write = RoomWrite(connection, code)
        return operation(write) or {"version": write.room.version, "round": write.round}


class RoomWrite:
    """The constructor locks the room and increments its version."""

    def __init__(self, connection: Connection, code: str) -> None:
        self._connection, self._code = connection, code
        statement = update(rooms).where(rooms.c.code == code, build_unexpired_filter())
        statement = statement.values(version=rooms.c.version + 1, last_used_at=time.time())
        room = connection.execute(statement.returning(*_CHECKED_COLUMNS)).one_or_none()
        if room is None:
            raise RoomNotFoundError
        self.room = room
        self.round: int = room.round

    def start_round(self, setup: RoundSetup, expected_round: int | None) -> None:
        self._require_round(expected_round)
        self.round += 1
        self._delete_rows(points)
        is_old = submissions.c.round <= self.round - KEPT_ROUND_COUNT
        self._delete_rows(submissions, (submissions.c.activity != "solve") | is_old)
        self._update_room(is_urgent=True, round=self.round, paused=False, revealed=False, **asdict(setup))

    def publish_board(self, request: PublishRequest) -> None:
        self._require_round(request.round)
        if self.room.activity not in BOARD_ACTIVITIES:
            raise ConflictError("wrong_activity")
        validate_board(self.room.activity, request.state.outline)
        outline, previous = request.state.outline, self.room.outline
        kept_ids = outline["class_ids"] if outline["dimension"] == previous["dimension"] else []
        if set(previous["class_ids"]) - set(kept_ids) and self._count_rows(points, points.c.class_id.not_in(kept_ids)):
            raise ConflictError("points_mismatch")
        self._update_room(outline=outline, state=request.state.text, fit=serialise_json(request.fit).decode())

    def set_flags(self, request: FlagsRequest) -> None:
        self._require_round(request.round)
        self._update_room(is_urgent=True, **request.model_dump(exclude={"round"}, exclude_none=True))

    def remove_participant(self, participant_id: int) -> None:
        self._delete_rows(participants, participants.c.id == participant_id)
        self._update_room(is_urgent=True)

    def remove_point(self, participant_id: int, point_id: str) -> None:
        self._delete_rows(points, points.c.participant == participant_id, points.c.id == point_id)
        self._update_room(is_urgent=True)

    def remove_submission(self, participant_id: int) -> None:
        self._delete_rows(submissions, submissions.c.participant == participant_id, submissions.c.round == self.round)
        self._update_room(is_urgent=True)

    def add_participant(self, token_hash: str, name: str, max_participants: int) -> Json:
        query = select(participants.c.id).where(participants.c.token_hash == token_hash)
        if participant_id := self._connection.scalar(query):
            return {"id": participant_id}
        if self.room.locked:
            raise ConflictError("locked")
        if self._count_rows(participants) >= max_participants:
            raise ConflictError("full", limit=max_participants)
        participant_id = self.room.last_participant_id + 1
        self._insert_row(participants, id=participant_id, token_hash=token_hash, name=name, version=self.room.version)
        self._update_room(last_participant_id=participant_id)
        return {"id": participant_id}

    def put_point(self, participant_id: int, point_id: str, request: PointRequest) -> None:
        self._begin_contribution(participant_id, "points", request.round)
        validate_point(self.room.outline, request.x, request.class_id)
        values = {"x": request.x, "class_id": request.class_id}
        is_own = (points.c.code == self._code) & (points.c.participant == participant_id)
        own_ids = self._connection.scalars(select(points.c.id).where(is_own)).all()
        if point_id in own_ids:
            self._connection.execute(update(points).where(is_own, points.c.id == point_id).values(values))
        elif len(own_ids) >= self.room.options["quota"]:
            raise ConflictError("quota", limit=self.room.options["quota"])
        elif self._count_rows(points) >= MAX_CONTRIBUTED_POINTS:
            raise ConflictError("too_many_points", limit=MAX_CONTRIBUTED_POINTS)
        else:
            self._insert_row(points, participant=participant_id, id=point_id, version=self.room.version, **values)
        self._update_room()

    def delete_point(self, participant_id: int, point_id: str) -> None:
        self._begin_contribution(participant_id, "points", None)
        self._delete_rows(points, points.c.participant == participant_id, points.c.id == point_id)
        self._update_room()

    def put_submission(self, participant_id: int, activity: str, round_number: int, content: Json, marks: Json) -> None:
        self._begin_contribution(participant_id, activity, round_number)
        key = {"participant": participant_id, "round": round_number}
        query = select(*submissions.c["content", "attempt_count"]).filter_by(code=self._code, **key)
        previous, values = self._connection.execute(query).one_or_none(), {"content": content, "marks": marks}
        if previous is None:
            self._insert_row(submissions, activity=activity, attempt_count=1, **key, **values)
        elif previous.content != content:
            statement = update(submissions).filter_by(code=self._code, **key)
            self._connection.execute(statement.values(attempt_count=previous.attempt_count + 1, **values))

    def _begin_contribution(self, participant_id: int, activity: str, expected_round: int | None) -> None:
        statement = update(participants).filter_by(code=self._code, id=participant_id)
        # The token was checked against a cached room, from which the host may since have removed the participant.
        if not self._connection.execute(statement.values(version=self.room.version)).rowcount:
            raise UnknownTokenError
        self._require_round(expected_round)
        if self.room.activity != activity:
            raise ConflictError("wrong_activity")
        if self.room.revealed or self.room.paused:
            raise ConflictError("revealed" if self.room.revealed else "paused")

    def _require_round(self, expected_round: int | None) -> None:
        if expected_round not in (None, self.round):
            raise ConflictError("stale_round")

    def _update_room(self, *, is_urgent: bool = False, **values: Any) -> None:
        """Set `values`, and mark this version as one that every participant can see."""
        values["shared_version"] = self.room.version
        if is_urgent:
            values["urgent_version"] = self.room.version
        self._connection.execute(update(rooms).where(rooms.c.code == self._code), values)

    def _insert_row(self, table: Table, **values: Any) -> None:
        self._connection.execute(insert(table), values | {"code": self._code})

    def _delete_rows(self, table: Table, *conditions: ColumnElement[bool]) -> None:
        self._connection.execute(delete(table).where(table.c.code == self._code, *conditions))

    def _count_rows(self, table: Table, *conditions: ColumnElement[bool]) -> int:
        query = select(func.count()).select_from(table).where(table.c.code == self._code, *conditions)
        return self._connection.execute(query).scalar_one()
