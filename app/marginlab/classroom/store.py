"""Creating, loading and expiring rooms. Every method blocks, and is one transaction."""

import time
from collections.abc import Collection, Mapping
from dataclasses import asdict, fields

from sqlalchemy import ColumnElement, Connection, delete, exists, func, insert, select, update

from marginlab.classroom.activities import RoundSetup
from marginlab.classroom.database import Database
from marginlab.classroom.errors import RateLimitError, RoomNotFoundError
from marginlab.classroom.identifiers import generate_code
from marginlab.classroom.records import Participant, Room, Submission
from marginlab.classroom.tables import participants, points, rooms, submissions
from marginlab.core.i18n import Message

EXPIRY_SECONDS = 24 * 3600
# At a limit on rooms, one may be replaced after this long without use: with no participant, and with any.
EMPTY_IDLE_SECONDS = 10 * 60
OCCUPIED_IDLE_SECONDS = 2 * 3600
# One address may hold this fraction of the rooms.
ADDRESS_SHARE = 1 / 4

_ROOM_COLUMNS = [rooms.c[field.name] for field in fields(Room) if field.name in rooms.c]


def build_unexpired_filter() -> ColumnElement[bool]:
    return rooms.c.last_used_at > time.time() - EXPIRY_SECONDS


class RoomStore:
    def __init__(self, database: Database, max_rooms: int) -> None:
        self._database, self._max_rooms = database, max_rooms

    def create_room(self, setup: RoundSetup, token_hash: str, address_key: int) -> str:
        """Return the code of the new room."""
        with self._database.begin_write() as connection:
            self._database.lock(connection)
            address_limit = max(1, int(ADDRESS_SHARE * self._max_rooms))
            _free_capacity(connection, rooms.c.address_key == address_key, address_limit)
            _free_capacity(connection, build_unexpired_filter(), self._max_rooms)
            code = generate_code()
            while connection.scalar(select(exists().where(rooms.c.code == code))):
                code = generate_code()
            connection.execute(
                insert(rooms).values(
                    code=code,
                    token_hash=token_hash,
                    address_key=address_key,
                    last_used_at=time.time(),
                    last_participant_id=0,
                    **dict.fromkeys(("version", "shared_version", "urgent_version", "round"), 1),
                    **dict.fromkeys(("paused", "revealed", "locked"), False),
                    **asdict(setup),
                )
            )
            return code

    def delete_room(self, code: str) -> None:
        with self._database.begin_write() as connection:
            connection.execute(delete(rooms).where(rooms.c.code == code))

    def delete_expired_rooms(self, used_codes: Collection[str]) -> None:
        """Record that the rooms of `used_codes` are in use, then delete every room that has expired."""
        with self._database.begin_write() as connection:
            # Two replicas that updated the same rows in different orders would deadlock.
            self._database.lock(connection)
            is_used = rooms.c.code.in_(used_codes) & build_unexpired_filter()
            connection.execute(update(rooms).where(is_used).values(last_used_at=time.time()))
            connection.execute(delete(rooms).where(~build_unexpired_filter()))

    def load_changed_rooms(self, known_versions: Mapping[str, int]) -> dict[str, Room | None]:
        """Return each room whose version is not the known one, and None for each code that has no room."""
        with self._database.begin_read() as connection:
            query = select(rooms.c.code, rooms.c.version).where(rooms.c.code.in_(known_versions))
            versions = {row.code: row.version for row in connection.execute(query.where(build_unexpired_filter()))}
            return {
                code: _load_room(connection, code) if code in versions else None
                for code, version in known_versions.items()
                if versions.get(code) != version
            }

    def load_marks(self, code: str) -> tuple[Room, list[Submission]]:
        """Return the room, and the submissions of its solve rounds."""
        with self._database.begin_read() as connection:
            return _load_room(connection, code), _load_submissions(connection, code, submissions.c.activity == "solve")


def _free_capacity(connection: Connection, scope: ColumnElement[bool], limit: int) -> None:
    """Leave fewer than `limit` rooms in `scope` by deleting abandoned ones, or raise a RateLimitError."""
    excess_count = connection.execute(select(func.count()).select_from(rooms).where(scope)).scalar_one() - limit + 1
    if excess_count <= 0:
        return
    is_occupied, idle_seconds = exists().where(participants.c.code == rooms.c.code), time.time() - rooms.c.last_used_at
    is_abandoned = (idle_seconds > OCCUPIED_IDLE_SECONDS) | (~is_occupied & (idle_seconds > EMPTY_IDLE_SECONDS))
    query = select(rooms.c.code).where(scope, is_abandoned).order_by(is_occupied, rooms.c.last_used_at)
    codes = connection.scalars(query.limit(excess_count)).all()
    if len(codes) < excess_count:
        raise RateLimitError(Message("rooms.tooManyRooms", limit=limit), EMPTY_IDLE_SECONDS)
    connection.execute(delete(rooms).where(rooms.c.code.in_(codes)))


def _load_room(connection: Connection, code: str) -> Room:
    row = connection.execute(select(*_ROOM_COLUMNS).where(rooms.c.code == code)).one_or_none()
    if row is None:
        raise RoomNotFoundError
    participant_query = select(*participants.c[Participant._fields]).where(participants.c.code == code)
    point_query = select(*points.c["id", "participant", "x", "class_id"]).where(points.c.code == code)
    participant_rows = connection.execute(participant_query.order_by(participants.c.id)).all()
    return Room(
        **row._asdict(),
        participants={item[0]: Participant._make(item) for item in participant_rows},
        points=[
            {"id": point_id, "participant": participant_id, "x": x, "class": class_id}
            for point_id, participant_id, x, class_id in connection.execute(
                point_query.order_by(points.c.version)
            ).all()
        ],
        submissions={
            item.participant: item for item in _load_submissions(connection, code, submissions.c.round == row.round)
        },
    )


def _load_submissions(connection: Connection, code: str, condition: ColumnElement[bool]) -> list[Submission]:
    query = select(*submissions.c[Submission._fields]).where(submissions.c.code == code, condition)
    rows = connection.execute(query.order_by(submissions.c.round, submissions.c.participant)).all()
    return list(map(Submission._make, rows))
