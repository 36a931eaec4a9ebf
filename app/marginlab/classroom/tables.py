"""The current database schema. A change here needs an entry in `migrations.MIGRATIONS`."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Integer,
    MetaData,
    String,
    Table,
    Text,
)

metadata = MetaData()

schema_version = Table("marginlab_schema", metadata, Column("version", Integer, nullable=False))

rooms = Table(
    "rooms",
    metadata,
    Column("code", String(16), primary_key=True),
    Column("token_hash", String(64), nullable=False),
    Column("address_key", Integer, nullable=False),
    # Seconds since the Unix epoch.
    Column("last_used_at", Double, nullable=False),
    Column("version", Integer, nullable=False),
    # The last version that every participant can see, and the last that they must get without coalescing.
    Column("shared_version", Integer, nullable=False),
    Column("urgent_version", Integer, nullable=False),
    Column("last_participant_id", Integer, nullable=False),
    Column("round", Integer, nullable=False),
    Column("activity", String(16), nullable=False),
    Column("options", JSON, nullable=False),
    Column("paused", Boolean, nullable=False),
    Column("revealed", Boolean, nullable=False),
    Column("locked", Boolean, nullable=False),
    # What the server reads of `state`: its dimension, its class ids and whether its solution is hidden.
    Column("outline", JSON, nullable=False),
    # What submissions are marked against.
    Column("question", JSON, nullable=False),
    # JSON text, which goes into snapshots unparsed.
    Column("state", Text, nullable=False),
    Column("fit", Text, nullable=False),
)

participants = Table(
    "participants",
    metadata,
    Column("code", ForeignKey(rooms.c.code, ondelete="CASCADE"), primary_key=True),
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("token_hash", String(64), nullable=False, unique=True),
    Column("name", Text, nullable=False),
    # The room's version at this participant's last write.
    Column("version", Integer, nullable=False),
)


def _reference_participant() -> ForeignKeyConstraint:
    return ForeignKeyConstraint(["code", "participant"], [participants.c.code, participants.c.id], ondelete="CASCADE")


points = Table(
    "points",
    metadata,
    Column("code", String(16), primary_key=True),
    Column("participant", Integer, primary_key=True),
    Column("id", String(64), primary_key=True),
    # The room's version when the point was added, which orders the points.
    Column("version", Integer, nullable=False),
    Column("x", JSON, nullable=False),
    Column("class_id", Integer, nullable=False),
    _reference_participant(),
)

submissions = Table(
    "submissions",
    metadata,
    Column("code", String(16), primary_key=True),
    Column("participant", Integer, primary_key=True),
    Column("round", Integer, primary_key=True),
    Column("activity", String(16), nullable=False),
    Column("content", JSON, nullable=False),
    Column("marks", JSON, nullable=False),
    Column("attempt_count", Integer, nullable=False),
    _reference_participant(),
)
