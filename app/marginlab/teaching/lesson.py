"""Lessons, read from TOML files: a saved state, a text, tasks with their controls, an answer and notes."""

import re
import tomllib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import orjson
from pydantic import Field, ValidationError

from marginlab.core.errors import InputError
from marginlab.core.i18n import LANGUAGES, Language, Message, translate
from marginlab.core.json import Json
from marginlab.core.limits import MAX_BODY_BYTES
from marginlab.core.notation import apply_notation
from marginlab.teaching.blocks import MATH_PATTERN, Prose
from marginlab.teaching.lesson_points import Example, Sample, Section
from marginlab.teaching.notation import render_mathml
from marginlab.teaching.placeholders import PLACEHOLDER, RESOLVERS, LessonContext, substitute_placeholders

BUILT_IN_DIRECTORY = Path(__file__).with_name("lessons")

# The key under which the [en], [es], … sections are gathered.
_TRANSLATIONS = "<translations>"
_FIELD_ERRORS = {"missing": "missingField", "extra_forbidden": "unknownField"}
# [[name]], [[name|label]] or [[name=value|label]]. The page knows which names exist. A formula has no controls.
_FORMULA_OR_CONTROL = re.compile(
    MATH_PATTERN.pattern + r"|\[\[(?P<name>[A-Za-z]\w*)(?:=(?P<value>[^|\]]+))?(?:\|(?P<label>[^\]]+))?\]\]"
)
_UNCLOSED_DOLLAR = re.compile(r"(?<!\\)\$.{0,30}")


class Translation(Section):
    title: str = Field(min_length=1, max_length=100)
    text: str = Field(max_length=5000)
    tasks: str = Field("", alias="try", max_length=5000)
    answer: str = Field("", max_length=5000)
    notes: str = Field("", max_length=5000)

    @property
    def parts(self) -> dict[str, str]:
        return {"text": self.text, "tasks": self.tasks, "answer": self.answer, "notes": self.notes}

    @property
    def whole_text(self) -> str:
        return "\n\n".join(self.parts.values())


class _File(Section):
    state: str | dict[str, Any] = Field(default_factory=dict)
    sample: Sample | None = None
    example: Example | None = None
    controls: Literal["model", "slider", "weights", "examples", "test", "classes", "inputs", "display"] = "model"
    translations: dict[Language, Translation] = Field(alias=_TRANSLATIONS)


@dataclass(frozen=True)
class Lesson:
    path: Path
    file: _File

    def get_translation(self, language: Language) -> Translation:
        """A lesson that lacks `language` is shown in the first language that it has."""
        translations = self.file.translations
        return translations.get(language) or next(iter(translations.values()))

    def read_state(self) -> Json | str:
        """Return the state that the file gives, or the fragment of a link to it."""
        state = self.file.state
        if not isinstance(state, str):
            return state
        link = re.search(r"#(v\d+=\S+)", state)
        return link[1] if link else _read_saved_state(self.path, state)

    def build_state(self, language: Language) -> Json | str:
        """Return the page's state with the points of `sample` or `example` in it, or a link's fragment."""
        state = self.read_state()
        if isinstance(state, str):
            return state
        source = self.file.sample or self.file.example
        return {"version": 1} | state | (source.build_state_fields(language) if source else {})

    def list_warnings(self, language: Language) -> list[str]:
        """Return the errors that still leave the lesson usable."""
        translation = self.get_translation(language)
        paragraphs = _split_paragraphs(translation.whole_text)
        unclosed = (_UNCLOSED_DOLLAR.search(MATH_PATTERN.sub("", paragraph)) for paragraph in paragraphs)
        return [
            translate("lessonFile.unclosedDollar", language, file=sanitise_file_name(self.path.name), text=match[0])
            for match in unclosed
            if match
        ]

    def is_live(self, language: Language) -> bool:
        translation = self.get_translation(language)
        return bool(PLACEHOLDER.search(translation.whole_text))

    def render_text(self, language: Language, context: LessonContext | None) -> Json:
        """Return the paragraphs of each part, with the placeholders replaced from `context`."""
        return {
            name: [_render_paragraph(paragraph, language, context) for paragraph in _split_paragraphs(text)]
            for name, text in self.get_translation(language).parts.items()
        }


def _split_paragraphs(text: str) -> list[str]:
    return [" ".join(paragraph.split()) for paragraph in re.split(r"\n\s*\n", text) if paragraph.strip()]


def _render_paragraph(paragraph: str, language: Language, context: LessonContext | None) -> Json:
    """Return a prose block, in which each [[control]] is a run of its own."""
    runs: list[Json] = []
    start = 0
    controls = [match for match in _FORMULA_OR_CONTROL.finditer(paragraph) if match["name"]]
    for control in [*controls, None]:
        text = _substitute_paragraph(paragraph[start : control.start() if control else None], context)
        runs += Prose(text).render_json(language)["runs"]
        if control:
            label = control["label"] and apply_notation(control["label"].strip())
            runs.append(
                {"control": {"name": control["name"], "value": control["value"], "label": label}, "text": control[0]}
            )
            start = control.end()
    return Prose("").render_json(language) | {"runs": runs}


def _substitute_paragraph(paragraph: str, context: LessonContext | None) -> str:
    def substitute_in_prose(match: re.Match[str]) -> str:
        return f"${substitute_placeholders(match[0], context)}$"

    runs = enumerate(MATH_PATTERN.split(paragraph))
    return "".join(
        f"${substitute_placeholders(run, context)}$" if k % 2 else PLACEHOLDER.sub(substitute_in_prose, run)
        for k, run in runs
    )


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BODY_BYTES:
            raise InputError(Message("lessonFile.tooLarge", file=sanitise_file_name(path.name)))
        return path.read_text(encoding="utf-8-sig")
    except OSError, UnicodeError:
        raise InputError(Message("lessonFile.unreadable", file=sanitise_file_name(path.name))) from None


def _read_saved_state(lesson: Path, name: str) -> Json:
    if not re.fullmatch(r"[^/\\\0]{1,200}\.json", name):
        raise InputError(Message("lessonFile.invalidState"))
    text = _read_text(lesson.with_name(name))
    try:
        state = orjson.loads(text)
    except ValueError:
        state = None
    if not isinstance(state, dict):
        raise InputError(Message("lessonFile.notASavedFile", file=name))
    return state


def _validate_text(text: str) -> None:
    if re.search(r"[\b\f]|\t(?:heta|imes|op|anh|ext)", text):
        raise InputError(Message("lessonFile.doubleQuotes"))
    for _, name in PLACEHOLDER.findall(text):
        if name not in RESOLVERS:
            raise InputError(Message("lessonFile.unknownPlaceholder", name=name, names=", ".join(RESOLVERS)))
    for latex in (latex for paragraph in _split_paragraphs(text) for latex in MATH_PATTERN.findall(paragraph)):
        try:
            # A command that the converter does not know is left as it is.
            is_typeset = "\\" not in render_mathml(substitute_placeholders(latex, None))
        except Exception:  # The converter's errors share no base class.
            is_typeset = False
        if not is_typeset:
            raise InputError(Message("lessonFile.invalidFormula", latex=latex))


@lru_cache(maxsize=256)
def _parse_lesson(text: str) -> _File:
    try:
        document = tomllib.loads(text)
        sections = {language: document.pop(language) for language in LANGUAGES if language in document}
        file = _File.model_validate(document | {_TRANSLATIONS: sections})
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            Message("lessonFile.doubleQuotes")
            if "'\\'" in str(error)
            else Message("lessonFile.invalidToml", error=error)
        ) from None
    except ValidationError as error:
        first = error.errors()[0]
        field = (
            "state"
            if first["loc"][0] == "state"
            else ".".join(map(str, first["loc"])).removeprefix(f"{_TRANSLATIONS}.")
        )
        key = _FIELD_ERRORS.get(first["type"], "invalidValue")
        raise InputError(Message(f"lessonFile.{key}", field=field, error=first["msg"])) from None
    if not file.translations:
        raise InputError(Message("lessonFile.noLanguage"))
    if file.sample and file.example:
        raise InputError(Message("lessonFile.sampleWithExample"))
    if (file.sample or file.example) and isinstance(file.state, str):
        raise InputError(Message("lessonFile.sampleWithLink"))
    for translation in file.translations.values():
        _validate_text(translation.whole_text)
    return file


def read_lesson(path: Path) -> Lesson:
    """Return the lesson, or raise an InputError that names the file and the cause."""
    try:
        lesson = Lesson(path, _parse_lesson(_read_text(path)))
        orjson.dumps(lesson.read_state())
    except InputError as error:
        cause = error.message
    except orjson.JSONEncodeError as error:
        cause = Message("lessonFile.invalidValue", field="state", error=error)
    else:
        return lesson
    raise InputError(Message("lessonFile.unusable", file=sanitise_file_name(path.name), cause=cause))


def sanitise_file_name(file_name: str) -> str:
    """A name unzipped from another system may hold bytes that are not UTF-8, and so cannot go into JSON."""
    return file_name.encode(errors="replace").decode()


def list_lesson_paths(custom_directory: Path | None) -> dict[str, Path]:
    """Return each lesson's file by its id, in order. A lecturer's file replaces a built-in one of the same name."""

    def list_sorted(directory: Path) -> list[Path]:
        # 2 comes before 10. Names that start with a dot belong to editors and archivers.
        paths = directory.glob("[!.]*.toml")
        return sorted(paths, key=lambda path: re.sub(r"[0-9]+", lambda digits: digits[0].zfill(9), path.stem.lower()))

    return {
        sanitise_file_name(path.stem): path
        for directory in (BUILT_IN_DIRECTORY, custom_directory)
        if directory
        for path in list_sorted(directory)
    }
