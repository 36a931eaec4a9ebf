"""A room as it was at one version."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from marginlab.core.json import Json

# Participants' ids count from 1.
HOST_ID = 0


class Participant(NamedTuple):
    id: int
    token_hash: str
    name: str
    version: int


class Submission(NamedTuple):
    participant: int
    round: int
    content: Json
    marks: Json
    attempt_count: int


@dataclass(frozen=True, kw_only=True)
class Room:
    """The fields are described in `tables.rooms`. `points` and `submissions` are those of the current round."""

    code: str
    token_hash: str
    version: int
    shared_version: int
    urgent_version: int
    round: int
    activity: str
    options: Json
    paused: bool
    revealed: bool
    locked: bool
    outline: Json
    question: Json
    state: str
    fit: str
    participants: dict[int, Participant]
    points: list[Json]
    submissions: dict[int, Submission]

    @cached_property
    def ids_by_token_hash(self) -> dict[str, int]:
        return {item.token_hash: item.id for item in self.participants.values()} | {self.token_hash: HOST_ID}
