"""What each role may see of a room. No other module decides what reaches a participant."""

import orjson

from marginlab.classroom.activities import build_participant_exercise
from marginlab.classroom.records import HOST_ID, Room, Submission
from marginlab.classroom.results import summarise_round
from marginlab.classroom.schemas import BOARD_ACTIVITIES
from marginlab.core.i18n import Language
from marginlab.core.json import Json, serialise_json

# An allowlist, so that a field that a later release adds to the state stays hidden.
_QUESTION_FIELDS = ("version", "dimension", "classes", "points", "axes", "view", "scale", "notation")


class SnapshotCache:
    """The snapshots of `room`. The part that a role shares is serialised once per language."""

    def __init__(self, room: Room) -> None:
        self.room = room
        self._shared_parts: dict[tuple[bool, Language], bytes] = {}

    def serialise_snapshot(self, caller_id: int, language: Language) -> bytes:
        key = is_host, _ = caller_id == HOST_ID, language
        if key not in self._shared_parts:
            build_part = _build_host_snapshot if is_host else _build_shared_part
            self._shared_parts[key] = serialise_json(build_part(self.room, language))
        if is_host:
            return self._shared_parts[key]
        # Merge the two JSON objects.
        own_part = serialise_json(_build_own_part(self.room, caller_id))
        return b"".join([memoryview(self._shared_parts[key])[:-1], b",", own_part[1:]])


def _build_common_fields(room: Room) -> Json:
    names = ("code", "version", "round", "activity", "options", "paused", "revealed", "locked", "points")
    return {name: getattr(room, name) for name in names} | {"participant_count": len(room.participants)}


def _build_host_snapshot(room: Room, language: Language) -> Json:
    return _build_common_fields(room) | {
        "role": "host",
        "state": orjson.Fragment(room.state),
        "fit": orjson.Fragment(room.fit),
        "results": summarise_round(room, language),
        "participants": [{"id": item.id, "name": item.name} for item in room.participants.values()],
        "submissions": [
            {"participant": item.participant} | item.content | _describe_marks(item)
            for item in room.submissions.values()
        ],
    }


def _build_shared_part(room: Room, language: Language) -> Json:
    state: object = orjson.Fragment(room.state)
    if room.activity == "solve":
        state = None
    elif room.activity not in BOARD_ACTIVITIES and not room.revealed:
        state = _redact_state(orjson.loads(room.state))
    has_fit = not room.outline["hidden"] if room.activity in BOARD_ACTIVITIES else room.revealed
    return _build_common_fields(room) | {
        "role": "participant",
        "state": state,
        "fit": orjson.Fragment(room.fit) if has_fit else None,
        "results": summarise_round(room, language) if room.revealed else None,
    }


def _redact_state(state: Json) -> Json:
    redacted = {name: state[name] for name in _QUESTION_FIELDS if name in state} | {"display": {"hidden": True}}
    if isinstance(model := state.get("model"), dict):
        redacted["model"] = {name: value for name, value in model.items() if name != "manual"}
    return redacted


def _build_own_part(room: Room, participant_id: int) -> Json:
    submission = room.submissions.get(participant_id)
    exercise = build_participant_exercise(room.question, participant_id) if room.activity == "solve" else None
    if exercise and not room.revealed:
        # With these two, /api/exercises/hints would return the solution.
        exercise = exercise | {"seed": None, "index": None}
    return {
        "participant": {"id": participant_id, "name": room.participants[participant_id].name},
        "submission": submission and submission.content | (_describe_marks(submission) if room.revealed else {}),
        "exercise": exercise,
    }


def _describe_marks(submission: Submission) -> Json:
    return submission.marks | {"attempt_count": submission.attempt_count}
