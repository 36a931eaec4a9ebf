"""/api/exercises/export: links, sheets, the key and the Moodle bank."""

import csv
import html
import io
import math
import re
from base64 import b64decode
from fractions import Fraction
from xml.etree import ElementTree

import pytest

from marginlab.core.deadline import enforce_time_limit
from marginlab.core.errors import OutOfTime
from marginlab.core.limits import MAX_EXERCISES
from marginlab.services.exercise_exports import export_exercises
from marginlab.services.schemas.exercise_schemas import ExportRequest
from marginlab.teaching.exercises import KINDS, generate_exercise
from marginlab.teaching.exercises.answers import Unknown

BASE_URL = "https://example.org/lab/?course=a&group=1"
SEED = 9
SVG = "{http://www.w3.org/2000/svg}"
PASTED_NAMES = [
    "\ufeffNúñez, María\r",
    "",
    " \t\u00a0",
    "Pérez\tJose\u0301\t\t",
    "Li Wei\r\n\r\nLi Wei",
    '<script>alert("x")</script> & ]]>',
    "O'Brien {{ 7*7 }} w0 λ {1:NUMERICAL:=1}",
    "=1+1",
    "Ana\x00\u202eRuiz",
]
EXPECTED_NAMES = ["Núñez, María", "Pérez José", "Li Wei", "Li Wei", *PASTED_NAMES[5:8], "Ana Ruiz"]

# Moodle's rules for a numerical cloze field: {marks:NUMERICAL:answers}, with ~ between the answers. One that starts
# with = earns full marks, and is a decimal number with an optional absolute tolerance after a colon.
CLOZE_FIELD = re.compile(r"\{([0-9]+):NUMERICAL:([^{}#]+)\}")
CLOZE_ANSWER = re.compile(r"=(-?[0-9]+\.[0-9]+):([0-9]+(?:\.[0-9]+)?)")

each_kind = pytest.mark.parametrize("kind", KINDS)


def post_export(client, file_format, kind="hard_margin", language="en", **fields):
    body = {"kind": kind, "seed": SEED, "format": file_format, "base_url": BASE_URL} | fields
    return client.post("/api/exercises/export", json=body, headers={"Accept-Language": language})


def list_sections(response):
    """The sections of sheets and keys are well-formed XML."""
    assert response.status_code == 200, response.text
    return [ElementTree.fromstring(text) for text in re.findall(r"<section.*?</section>", response.text, re.DOTALL)]


def get_text(element):
    return " ".join("".join(element.itertext()).split()).replace("−", "-")


def list_expected_values(exercise):
    return [*exercise.alpha, *(exercise.coefficients.values() if exercise.is_linear else ()), exercise.w0]


def is_accepted(answers, response):
    matches = [CLOZE_ANSWER.fullmatch(answer) for answer in answers.split("~")]
    return any(abs(Fraction(response) - Fraction(match[1])) <= Fraction(match[2]) for match in matches)


def assert_shows_points(figure, table, exercise):
    """Read each marker against the labels of the axes, as a student does."""
    expected = [[*x, y] for x, y in zip(exercise.points, exercise.y, strict=True)]
    assert [[int(get_text(cell)) for cell in row.findall("td")] for row in table.find("tbody")] == expected
    labels = [label for label in figure.findall(f"{SVG}text") if not label.text.startswith("x")]
    columns = {int(label.get("x")): int(get_text(label)) for label in labels if not label.get("text-anchor")}
    rows = {int(label.get("y")) - 4: int(get_text(label)) for label in labels if label.get("text-anchor")}
    markers = []
    for number, marker in enumerate(figure.findall(f"{SVG}g"), 1):
        u, v = map(int, re.findall(r"\d+", marker.get("transform")))
        assert get_text(marker) == str(number)
        markers.append([columns[u], *([rows[v]] if rows else []), 1 if marker[0].tag == f"{SVG}circle" else -1])
    assert markers == expected


@pytest.mark.parametrize(("language", "delimiter", "heading"), [("en", ",", "name"), ("es", ";", "nombre")])
def test_links_give_each_pasted_name_its_own_exercise(client, language, delimiter, heading):
    response = post_export(client, "links", language=language, names=PASTED_NAMES)
    header, *rows = csv.reader(io.StringIO(response.content.decode("utf-8-sig")), delimiter=delimiter)
    assert header[1] == heading
    assert rows == [
        [str(index + 1), "'=1+1" if name == "=1+1" else name, f"{BASE_URL}#exercise=hard_margin.{SEED}.{index}"]
        for index, name in enumerate(EXPECTED_NAMES)
    ]
    assert response.headers["content-disposition"] == 'attachment; filename="marginlab-hard_margin-9-links.csv"'


def test_links_carry_the_options(client):
    response = post_export(client, "links", count=MAX_EXERCISES, allows_reveal=True, notation="standard")
    assert response.text.endswith(f'"500",,"{BASE_URL}#exercise=hard_margin.9.499&reveal=1&notation=standard"\r\n')


@pytest.mark.parametrize("file_format", ["sheets", "key"])
def test_names_stay_text_in_a_document(client, file_format):
    response = post_export(client, file_format, names=PASTED_NAMES, notation="standard")
    assert [section.find(".//bdi").text for section in list_sections(response)] == EXPECTED_NAMES
    assert "<script" not in response.text


@each_kind
def test_a_sheet_shows_its_exercise_and_nothing_that_depends_on_the_answer(client, kind):
    remainders = set()
    for index, sheet in enumerate(list_sections(post_export(client, "sheets", kind, count=20))):
        exercise, data = generate_exercise(kind, SEED, index), sheet.find("div[@class='data']")
        assert_shows_points(data.find(f"{SVG}svg"), data.find("table"), exercise)
        assert sheet.find(".//a").get("href") == f"{BASE_URL}#exercise={kind}.{SEED}.{index}"
        assert (f"for C = {exercise.C}," in get_text(sheet)) == (kind == "soft_margin")
        sheet.remove(data)
        sheet.remove(sheet.find("header"))
        remainders.add(re.sub(r"C = [\d/]+", "", get_text(sheet)))
    assert len(remainders) == 1


def test_sheets_without_an_address_have_no_link(client):
    (sheet,) = list_sections(post_export(client, "sheets", count=1, base_url=None))
    assert (sheet.find(".//a"), sheet.find(f"header/{SVG}svg"), sheet.find(".//bdi").text) == (None, None, None)


@each_kind
@pytest.mark.parametrize(("notation", "bias", "margin_factor"), [("course", "w₀", 1), ("standard", "b", 2)])
def test_the_key_has_the_fitted_values(client, kind, notation, bias, margin_factor):
    exercises = client.post("/api/exercises", json={"kind": kind, "seed": SEED, "count": 10}).json()["exercises"]
    sections = list_sections(post_export(client, "key", kind, count=10, notation=notation))
    for section, item in zip(sections, exercises, strict=True):
        (machine,) = client.post("/api/fit", json=item["problem"]).json()["machines"]
        values = dict(get_text(span).split(" = ") for span in section.findall(".//span[@class='value']"))
        weights = [] if kind == "polynomial_kernel" else machine["w"]
        assert [*map(Fraction, values.values())] == pytest.approx([*machine["alpha"], *weights, machine["w0"]])
        assert list(values)[-1] == bias
        margin = section.find(".//span[@class='margin']")
        assert get_text(margin).startswith(f"{margin_factor}‖w‖")
        # The last numbers are a decimal, an integer or a fraction.
        numbers = [float(number.text) for number in margin.iter("mn")]
        value = numbers[1] / numbers[2] if len(numbers) == 3 and "≈" not in get_text(margin) else numbers[-1]
        assert value == pytest.approx(margin_factor * machine["margin"], rel=1e-3)


@each_kind
def test_the_moodle_bank_follows_the_import_format(client, kind):
    response = post_export(client, "moodle", kind, count=12)
    assert response.content.startswith(b'<?xml version="1.0" encoding="UTF-8"?>\n<quiz>')
    category, *questions = ElementTree.fromstring(response.content)
    assert category.get("type") == "category"
    assert re.fullmatch(r"\$course\$/top/MarginLab/[^/]+, seed 9", category.findtext("category/text"))
    names = [question.findtext("name/text") for question in questions]
    assert (len(set(names)), sorted(names)) == (12, names)
    for index, question in enumerate(questions):
        exercise, text = generate_exercise(kind, SEED, index), question.findtext("questiontext/text")
        assert (question.tag, question.get("type")) == ("question", "cloze")
        assert question.find("questiontext").get("format") == "html"
        (file,) = question.findall("questiontext/file")
        assert file.get("encoding") == "base64"
        assert re.findall(r'src="(.*?)"', text) == [f"@@PLUGINFILE@@{file.get('path')}{file.get('name')}"]
        table = ElementTree.fromstring(re.search(r"<table.*</table>", text, re.DOTALL)[0])
        assert_shows_points(ElementTree.fromstring(b64decode(file.text)), table, exercise)
        assert not re.search(r"[{}]", CLOZE_FIELD.sub("", text))
        feedback = re.findall(r"= ([−\d/]+)", question.findtext("generalfeedback/text"))
        assert [Fraction(value.replace("−", "-")) for value in feedback] == list_expected_values(exercise)
        for (_, answers), value in zip(CLOZE_FIELD.findall(text), list_expected_values(exercise), strict=True):
            assert is_accepted(answers, f"{value:.3f}")
            assert not is_accepted(answers, value + Fraction(1, 100))


def test_a_cloze_field_accepts_each_rounding_and_no_other_fraction():
    values = sorted({Fraction(numerator, denominator) for denominator in range(1, 101) for numerator in range(101)})
    values = [value for value in values if value <= 1]
    for index, magnitude in enumerate(values):
        sign = (-1) ** index
        answers = CLOZE_FIELD.fullmatch(Unknown("w", sign * magnitude, 1).format_cloze())[2]
        roundings = [
            Fraction(math.floor(magnitude * 10**decimals + Fraction(1, 2)), 10**decimals) for decimals in range(1, 8)
        ]
        assert all(is_accepted(answers, sign * value) for value in roundings[1 if magnitude >= 0.1 else 2 :])
        assert abs(roundings[0] - magnitude) <= Fraction(1, 200) or not is_accepted(answers, sign * roundings[0])
        assert is_accepted(answers, -sign * magnitude) == (magnitude == 0)
        for other in values[max(index - 3, 0) : index + 4]:
            # A rounding such as 0.33 is itself a fraction with a small denominator.
            is_rounding = any(
                10**d % other.denominator == 0 and 2 * 10**d * abs(other - magnitude) <= 1 for d in (2, 3)
            )
            assert other == magnitude or is_rounding or not is_accepted(answers, sign * other)


@each_kind
@pytest.mark.parametrize("file_format", ["sheets", "moodle"])
def test_a_question_follows_the_language_and_the_notation(client, kind, file_format):
    course, standard = (
        html.unescape(post_export(client, file_format, kind, "es", count=1, notation=notation).text)
        for notation in ("course", "standard")
    )
    assert "Halla la máquina del vector soporte" in course
    assert "w₀ = " in course
    assert "b = " in standard
    assert not re.search("w₀|ω|1/‖w‖", standard)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, "either count or names"),
        ({"count": 1, "names": ["A"]}, "either count or names"),
        ({"count": MAX_EXERCISES + 1}, "500"),
        ({"names": ["", " \t"]}, "has 0 names"),
        ({"names": ["A"] * 501}, "has 501 names, and must have from 1 to 500"),
        ({"names": ["A", "", "B" * 101]}, "Name 2 is longer than 100"),
        ({"count": 1, "base_url": None}, "base_url"),
        ({"count": 1, "base_url": "javascript:alert(1)"}, "http or https"),
        ({"count": 1, "base_url": "https://example.org/#lesson=1"}, "no #"),
        ({"count": 1, "base_url": 'https://example.org/"><b>'}, "http or https"),
    ],
)
def test_an_invalid_export_is_refused(client, fields, expected):
    response = post_export(client, "links", **fields)
    assert response.status_code == 422
    assert expected in response.json()["message"]


@pytest.mark.parametrize("file_format", ["sheets", "key", "moodle"])
def test_an_export_stops_at_its_deadline(file_format):
    request = ExportRequest(kind="line", format=file_format, count=MAX_EXERCISES)
    with enforce_time_limit(3, clock=iter(range(10)).__next__), pytest.raises(OutOfTime):
        export_exercises(request, "en")
