"""The reasons for which a request to a room is rejected."""

import math
from typing import Literal

from marginlab.core.i18n import Message

type ConflictReason = Literal[
    "paused",
    "revealed",
    "stale_round",
    "wrong_activity",
    "quota",
    "too_many_points",
    "full",
    "locked",
    "points_mismatch",
]


class RoomError(Exception):
    def __init__(self, message: Message) -> None:
        super().__init__(message.key)
        self.message = message


class RoomNotFoundError(RoomError):
    def __init__(self, message: Message | None = None) -> None:
        super().__init__(message or Message("rooms.notFound"))


class UnknownTokenError(RoomError):
    def __init__(self) -> None:
        super().__init__(Message("rooms.unknownToken"))


class WrongRoleError(RoomError):
    pass


class ConflictError(RoomError):
    """The room's current state forbids the write."""

    def __init__(self, reason: ConflictReason, **values: object) -> None:
        super().__init__(Message(f"rooms.conflicts.{reason}", **values))
        self.reason = reason


class RateLimitError(RoomError):
    def __init__(self, message: Message, retry_seconds: float) -> None:
        super().__init__(message)
        self.retry_seconds = math.ceil(retry_seconds)


class DatabaseUnavailableError(RoomError):
    def __init__(self) -> None:
        super().__init__(Message("rooms.databaseUnavailable"))


class DatabaseSetupError(Exception):
    """The database cannot be opened. The message is for the server's operator."""
