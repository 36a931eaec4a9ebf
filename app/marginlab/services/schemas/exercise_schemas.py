"""The requests of /api/exercises."""

import re
import unicodedata
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from marginlab.core.errors import InputError
from marginlab.core.i18n import Message
from marginlab.core.limits import MAX_EXERCISE_INDEX, MAX_EXERCISES, MAX_LABEL_LENGTH
from marginlab.core.notation import Notation
from marginlab.services.schemas.fields import Schema, Seed
from marginlab.teaching.exercises import Kind

MAX_LIGHT_EXERCISES = 10
MAX_BASE_URL_LENGTH = 300
# Blank lines and padding count towards these two, but not towards the limits on names.
MAX_NAME_ENTRIES = 10 * MAX_EXERCISES
MAX_NAME_ENTRY_LENGTH = 10 * MAX_LABEL_LENGTH

ExportFormat = Literal["sheets", "key", "moodle", "links"]
ExerciseCount = Annotated[int, Field(ge=1, le=MAX_EXERCISES)]
ExerciseIndex = Annotated[int, Field(ge=0, le=MAX_EXERCISE_INDEX)]

# Control characters, invisible spaces, direction overrides, and the code points that XML forbids.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff]")
_BASE_URL = re.compile(r"""https?://[^\s/?#<>"\\]+[^\s#<>"\\]*""", re.IGNORECASE)


class SeriesRequest(Schema):
    """An endless series of exercises."""

    kind: Kind
    seed: Seed = Field(0, description="The same kind, seed and index give the same exercise in every release.")


class ExercisesRequest(SeriesRequest):
    """Consecutive exercises of a series."""

    count: ExerciseCount = 1
    start: ExerciseIndex = Field(0, description="The index of the first.")

    @property
    def is_light(self) -> bool:
        return self.count <= MAX_LIGHT_EXERCISES

    @model_validator(mode="after")
    def _validate_last_index(self) -> Self:
        if self.start + self.count - 1 > MAX_EXERCISE_INDEX:
            raise InputError(Message("exercises.errors.lastIndex", limit=MAX_EXERCISE_INDEX))
        return self


class HintsRequest(SeriesRequest):
    """The first hints of one exercise."""

    index: ExerciseIndex = 0
    count: int = Field(1, ge=0, description="How many to return. A count above `total` returns them all.")
    notation: Notation = "course"

    @property
    def is_light(self) -> bool:
        return True


class ExportRequest(SeriesRequest):
    """The first exercises of a series as a file: `count` of them, or one for each of `names`."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"kind": "line", "format": "key", "count": 30}]})

    format: ExportFormat
    count: ExerciseCount | None = None
    names: list[Annotated[str, Field(max_length=MAX_NAME_ENTRY_LENGTH)]] | None = Field(
        None, max_length=MAX_NAME_ENTRIES, fail_fast=True, description="One per line. Blank lines are skipped."
    )
    base_url: str | None = Field(
        None, max_length=MAX_BASE_URL_LENGTH, description="The page's address. Without it, sheets have no link."
    )
    allows_reveal: bool = Field(False, description="Whether the links open with hints and the Reveal button.")
    notation: Notation = "course"

    @property
    def is_light(self) -> bool:
        return False

    @cached_property
    def student_names(self) -> list[str]:
        """One per exercise, with single spaces. With `count`, they are empty."""
        if self.names is None:
            return [""] * (self.count or 0)
        lines = re.split(r"[\r\n]+", "\n".join(self.names))
        names = (" ".join(_UNPRINTABLE.sub(" ", line).split()) for line in lines)
        return [unicodedata.normalize("NFC", name) for name in names if name]

    @field_validator("base_url")
    @classmethod
    def _validate_base_url(cls, url: str | None) -> str | None:
        if url is not None and not (_BASE_URL.fullmatch(url) and url.isascii() and url.isprintable()):
            raise InputError(Message("exercises.errors.baseUrl"))
        return url

    @model_validator(mode="after")
    def _validate_export(self) -> Self:
        if (self.count is None) == (self.names is None):
            raise InputError(Message("exercises.errors.countOrNames"))
        if not 1 <= len(self.student_names) <= MAX_EXERCISES:
            raise InputError(Message("exercises.errors.nameCount", count=len(self.student_names), limit=MAX_EXERCISES))
        for number, name in enumerate(self.student_names, 1):
            if len(name) > MAX_LABEL_LENGTH:
                raise InputError(Message("exercises.errors.nameLength", number=number, limit=MAX_LABEL_LENGTH))
        if self.format == "links" and self.base_url is None:
            raise InputError(Message("exercises.errors.baseUrl"))
        return self
