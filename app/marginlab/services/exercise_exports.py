"""A set of exercises as a file: links, printable sheets, an answer key or a Moodle question bank."""

from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial

from marginlab.core.deadline import check_deadline
from marginlab.core.i18n import Language, Message, translate, uses_decimal_comma
from marginlab.core.notation import use_notation
from marginlab.data.export.spreadsheet import encode_csv
from marginlab.data.qr import find_qr_mask, render_qr_code
from marginlab.services.page_files import render_template
from marginlab.services.schemas.exercise_schemas import ExportRequest
from marginlab.teaching.exercises import Exercise, answers, generate_exercise
from marginlab.teaching.notation import render_mathml

_TEMPLATES = {"sheets": "exercises/sheets.html", "key": "exercises/key.html", "moodle": "exercises/moodle.xml"}


@dataclass(frozen=True, slots=True)
class Assignment:
    """One student's exercise. `number` counts from 1, and `name` and `link` may be empty."""

    number: int
    name: str
    link: str
    exercise: Exercise


def export_exercises(request: ExportRequest, language: Language) -> bytes:
    with use_notation(request.notation):
        return _export_links(request, language) if request.format == "links" else _render_document(request, language)


def _iterate_assignments(request: ExportRequest) -> Iterator[Assignment]:
    """A template renders each assignment before it takes the next, so the deadline covers the rendering too."""
    for index, name in enumerate(request.student_names):
        check_deadline()
        link = _build_link(request, index) if request.base_url else ""
        yield Assignment(index + 1, name, link, generate_exercise(request.kind, request.seed, index))


def _build_link(request: ExportRequest, index: int) -> str:
    options = "&reveal=1" * request.allows_reveal + f"&notation={request.notation}" * (request.notation != "course")
    return f"{request.base_url}#exercise={request.kind}.{request.seed}.{index}{options}"


def _export_links(request: ExportRequest, language: Language) -> bytes:
    header = [translate(f"exercises.document.{column}", language) for column in ("number", "student", "link")]
    rows = [[str(index + 1), name, _build_link(request, index)] for index, name in enumerate(request.student_names)]
    return encode_csv([header, *rows], uses_decimal_comma(language))


def _render_document(request: ExportRequest, language: Language) -> bytes:
    kind = Message(f"exercises.kinds.{request.kind}")
    get_qr_mask = cache(lambda: find_qr_mask(_build_link(request, 0)))
    return render_template(
        _TEMPLATES[request.format],
        language=language,
        series=translate("exercises.document.series", language, kind=kind, seed=request.seed),
        assignments=_iterate_assignments(request),
        answers=answers,
        get_text=lambda key, **values: translate(f"exercises.document.{key}", language, **values),
        format_question=lambda exercise: translate(f"exercises.questions.{exercise.kind}", language, C=exercise.C),
        format_plain=_format_plain,
        render_mathml=partial(render_mathml, language=language),
        render_qr_code=lambda link: render_qr_code(link, get_qr_mask()).decode(),
        encode_base64=lambda text: b64encode(text.encode()).decode(),
    ).encode()


def _format_plain(value: Fraction | int) -> str:
    return str(value).replace("-", "−")
