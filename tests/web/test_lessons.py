import json
import os
import re
from pathlib import Path
from xml.etree.ElementTree import fromstring

import pytest

from marginlab.teaching.lesson import list_lesson_paths
from marginlab.teaching.placeholders import RESOLVERS

LESSON_NUMBERS = range(1, len(list_lesson_paths(None)) + 1)
LESSON_TEMPLATE = "[en]\ntitle = 'Mine'\ntext = '''{}'''\n"
MINIMAL_LESSON = LESSON_TEMPLATE.format("Hello.")
LINE = {"points": [[-1], [0], [2], [5]], "labels": list("AABB")}
HARD_MARGIN_MODEL = {"type": "svm", "C": None, "kernel": {"type": "linear"}}


@pytest.fixture
def lesson_directory(client, tmp_path, monkeypatch):
    monkeypatch.setattr(client.app.state.settings, "lessons", tmp_path)
    return tmp_path


def get_lessons(client, path="", language="en"):
    return client.get(f"/api/lessons{path}", headers={"Accept-Language": language})


def extract_text(paragraphs):
    """Return the rendered text of each paragraph, with a fraction as a/b."""

    def extract_run_text(run):
        mathml = run.get("mathml", "").replace("</mrow><mrow><mn>", "</mrow>/<mrow><mn>")
        return run.get("text") or "".join(fromstring(f"<p>{mathml}</p>").itertext())

    return ["".join(map(extract_run_text, paragraph["runs"])) for paragraph in paragraphs]


def list_control_names(lesson):
    return [run["control"]["name"] for task in lesson["tasks"] for run in task["runs"] if "control" in run]


def render_placeholders(client, lesson_directory, text, body, language="en"):
    (lesson_directory / "mine.toml").write_text(LESSON_TEMPLATE.format(text), encoding="utf-8")
    response = client.post("/api/lessons/mine", json=body, headers={"Accept-Language": language})
    assert response.status_code == 200, response.text
    return extract_text(response.json()["text"])


def test_the_built_in_lessons_are_numbered_and_have_text_and_a_task_in_both_languages(client):
    entries = get_lessons(client).json()["lessons"]
    assert [(int(entry["id"][:2]), entry.get("problem")) for entry in entries] == [(n, None) for n in LESSON_NUMBERS]
    for number in LESSON_NUMBERS:
        english, spanish = (get_lessons(client, f"/{number}", language).json() for language in ("en", "es"))
        assert english["title"] != spanish["title"]
        for part in ("text", "tasks", "answer"):
            assert len(english[part]) == len(spanish[part]) > 0
        assert list_control_names(english) == list_control_names(spanish) != []


def test_controls_are_runs_of_their_own_except_in_a_formula(client, lesson_directory):
    text = "Set [[C]], [[kernel=rbf|the & radial]] or $x[[a]]$. [[ no ]]"
    (lesson_directory / "mine.toml").write_text(LESSON_TEMPLATE.format(text))
    runs = get_lessons(client, "/mine").json()["text"][0]["runs"]
    assert [run["control"] for run in runs if "control" in run] == [
        {"name": "C", "value": None, "label": None},
        {"name": "kernel", "value": "rbf", "label": "the & radial"},
    ]
    assert runs[-1]["text"] == ". [[ no ]]"


def test_the_link_is_the_leading_number_unless_two_lessons_share_it(client, lesson_directory):
    (lesson_directory / "18-mine.toml").write_text(MINIMAL_LESSON)
    links = {name: get_lessons(client, f"/{name}").json()["link"] for name in ("17-scaling", "18-mine")}
    assert links == {"17-scaling": "17", "18-mine": "18-mine"}


def test_placeholders_resolve_to_the_values_of_the_board(client, lesson_directory):
    text = "$w = <w>$, <w0>, <boundary>, <margin>, <alpha>, <support> of <n>, <training_error>, <test_error>"
    body = LINE | {"model": HARD_MARGIN_MODEL, "probe": [[0.5], [3], [4]], "probe_labels": list("AAB")}
    assert render_placeholders(client, lesson_directory, text, body) == [
        "w=−1, 1, 1, 1, (0,1/2,1/2,0), 2 of 4, 0%, ≈33.3%"
    ]
    moved_body = body | {"points": [[-1], [0], [3], [5]]}
    assert render_placeholders(client, lesson_directory, "<w>, <alpha>", moved_body) == ["−2/3, (0,2/9,2/9,0)"]
    assert render_placeholders(client, lesson_directory, "<test_error>", moved_body, "es") == ["≈33,3%"]


def test_a_rounded_value_replaces_equals_with_approximately_equals(client, lesson_directory):
    assert render_placeholders(
        client, lesson_directory, "$e = <bayes_error>$", LINE | {"model": HARD_MARGIN_MODEL}
    ) == ["e≈0.2398"]


def test_the_kernel_constant_is_not_counted_as_a_feature(client, lesson_directory):
    body = {
        "points": [[0, 1], [1, 0]],
        "labels": list("AB"),
        "model": HARD_MARGIN_MODEL | {"kernel": {"type": "polynomial"}},
    }
    assert render_placeholders(client, lesson_directory, "<features> and <weights>", body) == ["5 and 6"]


def test_a_hidden_solution_is_not_revealed(client, lesson_directory):
    body = LINE | {"model": HARD_MARGIN_MODEL, "hidden": True}
    assert render_placeholders(client, lesson_directory, "<n>, <alpha>, <g>, <support>", body) == ["4, ?, ?, ?"]


@pytest.mark.parametrize("points", [[], [[1, 1]] * 4, [[0, 1], [1, 0], [0, 0], [1, 1]], [[-1], [0], [2], [1e12]]])
@pytest.mark.parametrize("labels", ["AABB", "ABCA", "AAAA"])
def test_every_placeholder_resolves_on_any_board(client, lesson_directory, points, labels):
    kernels = [{"type": "rbf"}, {"type": "tanh"}, {"type": "polynomial", "theta": -1}]
    models = [HARD_MARGIN_MODEL, *({"type": "svm", "C": 1, "kernel": kernel} for kernel in kernels)]
    models += [{"type": kind, "features": {"type": "gaussian"}} for kind in ("logistic", "least_squares")]
    for model in models:
        body = {"points": points, "labels": list(labels[: len(points)]), "model": model}
        values = render_placeholders(client, lesson_directory, "\n\n".join(f"<{name}>" for name in RESOLVERS), body)
        assert len(values) == len(RESOLVERS)
        assert all(value and not re.search(r"nan|None|\\", value) for value in values)


def test_a_lecturers_lessons_follow_the_built_in_ones_or_replace_them(client, lesson_directory):
    for name in ("week-10", "week-2", "01-linear-is-not-enough", "._week-2"):
        (lesson_directory / f"{name}.toml").write_text(MINIMAL_LESSON)
    entries = get_lessons(client, language="es").json()["lessons"]
    assert [entry["id"] for entry in entries[len(LESSON_NUMBERS) :]] == ["week-2", "week-10"]
    assert entries[0]["title"] == "Mine"
    (lesson_directory / "week-2.toml").write_text(LESSON_TEMPLATE.format(r"It costs \$5 <3."))
    assert extract_text(get_lessons(client, "/week-2").json()["text"]) == ["It costs $5 <3."]


def test_a_state_is_a_link_or_a_saved_file(client, lesson_directory):
    state = {"version": 1, "points": [{"x": [1, 2], "class": 0}]}
    (lesson_directory / "año.json").write_text(json.dumps(state))
    # As Notepad saves it.
    (lesson_directory / "lección 1.toml").write_text(
        f'state = "año.json"\n{MINIMAL_LESSON}', encoding="utf-8-sig", newline="\r\n"
    )
    (lesson_directory / "link.toml").write_text(f'state = "https://example.org/lab/#v1=abc-_"\n{MINIMAL_LESSON}')
    assert get_lessons(client, "/lección 1").json()["state"] == state
    assert get_lessons(client, "/link").json()["state"] == "v1=abc-_"


def test_a_file_name_in_another_encoding_does_not_break_the_list(client, lesson_directory):
    try:
        (lesson_directory / os.fsdecode(b"lecci\xf3n.toml")).write_text(MINIMAL_LESSON)
    except OSError, UnicodeError:
        pytest.skip("this file system has only Unicode names")
    assert get_lessons(client).json()["lessons"][-1] == {"id": "lecci?n", "title": "Mine"}
    assert get_lessons(client, "/lecci%3Fn").json()["title"] == "Mine"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[en\n", "line 1"),
        ("", "[en] or an [es]"),
        ("[en]\ntext = 'a'", "“en.title” is missing"),
        (f"{MINIMAL_LESSON}state = 'a.json'", "top of the file"),
        (f"{MINIMAL_LESSON}[sample]\nshape = 'cube'", "“sample.shape”"),
        (f"state = 3\n{MINIMAL_LESSON}", "“state”"),
        (f"{MINIMAL_LESSON}[state]\nversion = {10**30}", "“state”"),
        (f"state = 'absent.json'\n{MINIMAL_LESSON}", "absent.json"),
        (f"state = '../outside.json'\n{MINIMAL_LESSON}", "same folder"),
        (f"state = '#v1=a'\n{MINIMAL_LESSON}[sample]\nshape = 'xor'", "cannot go with [sample]"),
        (LESSON_TEMPLATE.format("<alhpa>"), "<alhpa> is not one of"),
        (LESSON_TEMPLATE.format(r"$\farc{1}{2}$"), "cannot be typeset"),
        (LESSON_TEMPLATE.format(r"$x^$"), "cannot be typeset"),
        ('[en]\ntitle = "a"\ntext = "$\\alpha$"', "single quotes"),
        ('[en]\ntitle = "a"\ntext = "$\\frac{1}{2}$"', "single quotes"),
        (LESSON_TEMPLATE.format("señal").encode("cp1252"), "UTF-8"),
    ],
)
def test_an_invalid_file_is_reported_with_its_error_and_affects_no_other(client, lesson_directory, content, cause):
    (lesson_directory / "faulty.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
    *others, invalid_entry = get_lessons(client).json()["lessons"]
    assert not any("problem" in entry for entry in others)
    assert "faulty.toml" in invalid_entry["problem"]
    assert cause in invalid_entry["problem"]
    response = get_lessons(client, "/faulty", "es")
    assert response.status_code == 422
    assert response.json()["message"].startswith("No se puede usar la lección faulty.toml")


def test_an_unknown_lesson_is_rejected_by_name(client):
    response = get_lessons(client, "/999")
    assert (response.status_code, response.json()["message"]) == (422, "There is no lesson called “999”.")


def test_the_documented_example_works_and_every_placeholder_is_documented(client, lesson_directory):
    manual = (Path(__file__).parents[2] / "docs/lessons.md").read_text(encoding="utf-8")
    (lesson_directory / "two-points.toml").write_text(re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1])
    points = [point["x"] for point in get_lessons(client, "/two-points").json()["state"]["points"]]
    response = client.post(
        "/api/lessons/two-points", json={"points": points, "labels": ["A", "B"], "model": HARD_MARGIN_MODEL}
    )
    assert "α=(1,1)" in extract_text(response.json()["text"])[0]
    assert all(f"`{name}`" in manual for name in RESOLVERS)
