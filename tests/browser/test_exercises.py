"""Locked exercises, practice and the lecturer's sets."""

import csv
import io
import json
from fractions import Fraction
from urllib.parse import urlsplit
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn.svm import SVC

from tests.browser.lab import XOR, build_points, encode_fragment

DEVICES = pytest.mark.parametrize("phone", [False, True], ids=["desktop", "phone"])
OWN_POINTS = build_points([(0, 0), (0.5, 1.5)], [0, 1])
LINE = {
    "dimension": 1,
    "points": build_points([(-1,), (0,), (2,), (5,)], [0, 0, 1, 1]),
    "model": {"kernel": "linear", "svm": {"hard": True}},
}
PASTE_SCRIPT = """(text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    document.body.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true}));
}"""


def solve_with_svc(state):
    """Return α as fractions, from scikit-learn's solution of the board in `state`."""
    model, points = state["model"], state["points"]
    kernel = (
        {"kernel": "linear"} if model["kernel"] == "linear" else {"kernel": "poly", "degree": 2, "gamma": 1, "coef0": 1}
    )
    svc = SVC(C=1e6 if model["svm"]["hard"] else model["svm"]["C"], tol=1e-9, **kernel)
    svc.fit([point["x"] for point in points], [point["class"] for point in points])
    alpha = np.zeros(len(points))
    alpha[svc.support_] = np.abs(svc.dual_coef_[0])
    return [str(Fraction(value).limit_denominator(100)) for value in alpha]


def locate_fields(lab):
    fields = lab.page.locator(".answer-fields input")
    fields.first.wait_for()
    return fields


def submit_alpha(lab, alpha):
    """Type and submit `alpha`, and return the verdict."""
    fields = locate_fields(lab)
    for index, text in enumerate(alpha):
        fields.nth(index).fill(text)
    fields.first.press("Enter")
    return lab.page.locator("[data-verdict]").get_attribute("data-verdict")


def follow_link(lab, fragment):
    lab.page.goto(f"{lab.url}/#{fragment}")
    locate_fields(lab)
    return lab.wait_until_idle().get_state()


def assert_framed(lab):
    box = lab.page.locator("#board").bounding_box()
    for position in lab.get_coordinates():
        x, y = lab.get_pixel(*position)
        assert box["x"] + 40 < x < box["x"] + box["width"] - 10
        assert box["y"] + 10 < y < box["y"] + box["height"] - 40
    assert lab.page.evaluate("document.documentElement.scrollWidth") <= lab.page.viewport_size["width"]


def list_visible_buttons(lab):
    buttons = lab.page.locator(":is(button, summary, select):visible")
    return buttons.evaluate_all("(buttons) => buttons.map((button) => button.id || button.textContent)")


def download_file(lab, label):
    with lab.page.expect_download() as download:
        lab.page.get_by_role("button", name=label, exact=True).click()
    return download.value.path().read_text(encoding="utf-8-sig")


@DEVICES
def test_stray_input_changes_nothing_and_the_right_answer_passes(open_lab, phone):
    lab = open_lab({"points": OWN_POINTS}, phone=phone)
    own_state = lab.get_state()
    expected = follow_link(lab, "exercise=soft_margin.7.2")
    assert_framed(lab)
    assert list_visible_buttons(lab) == ["projector", "theme", "language", "Check", "Clear", "Leave the exercise"]
    first, second = lab.get_coordinates()[:2]
    empty = (first[0] + 0.5, first[1] + 0.5)
    if phone:
        lab.tap(*empty).touch([lab.get_pixel(*first)], [lab.get_pixel(*empty)]).tap(*second)
    else:
        lab.click(*empty).drag(first, empty).click(*second)
        lab.page.mouse.wheel(0, 300)
    lab.page.focus("#board")
    for key in ("ArrowLeft", "Enter", "Delete", "2", "+", "h", "Control+z", "Control+y"):
        lab.page.keyboard.press(key)
    lab.page.evaluate(PASTE_SCRIPT, json.dumps({"version": 1, "points": XOR}))
    assert lab.wait_until_idle().get_state() == expected
    lab.call_module("core/store.js", "(store) => store.selectPoint(0)")
    expect(lab.page.locator("#inspector")).to_have_text(str(tuple(first)).replace("-", "−"))
    expect(lab.page.locator("#inspector :is(select, button)")).to_have_count(1)
    expect(lab.page.locator("#board .js-line")).to_have_count(0)

    alpha = solve_with_svc(expected)
    assert submit_alpha(lab, alpha) == "optimal"
    assert not lab.list_accessibility_violations()
    lab.page.reload()
    assert locate_fields(lab).evaluate_all("(fields) => fields.map(({value}) => value)") == [*alpha, ""]
    lab.page.get_by_role("button", name="Leave the exercise").click()
    expect(lab.page.locator("#toolbar")).to_be_visible()
    decode_script = "(link) => link.decodeState(location.hash.slice(1))"
    lab.wait_until(lambda: lab.call_module("core/link.js", decode_script) == own_state)
    assert lab.get_state() == own_state
    lab.page.go_back()
    expect(locate_fields(lab).first).to_have_value(alpha[0])


@DEVICES
def test_practice_gives_one_hint_at_a_time_and_then_another_exercise(open_lab, phone):
    lab = open_lab({"points": OWN_POINTS, "notation": "standard"}, phone=phone)
    lab.open_panel("practice").get_by_role("combobox").select_option("polynomial_kernel")
    lab.page.click("#next-exercise")
    hints = lab.page.locator("#hints .step")
    for count in (1, 2):
        lab.page.click("#next-hint")
        expect(hints).to_have_count(count)
    lab.page.reload()
    expect(hints).to_have_count(2)
    first = lab.wait_until_idle().get_state()
    assert (first["notation"], first["classes"][0]["name"], first["display"]["hidden"]) == ("standard", "+1", True)
    assert submit_alpha(lab, solve_with_svc(first)) == "optimal"
    lab.page.locator("#panel").get_by_role("button", name="Show the solution").click()
    expect(lab.page.locator("#exercise-solution [data-step=multipliers]")).to_be_visible()
    assert not lab.list_accessibility_violations()

    lab.page.click("#next-exercise")
    expect(lab.page.locator("#panel-title")).to_have_text("Exercise 2 · Polynomial kernel")
    expect(lab.page.locator(".step, [data-verdict]")).to_have_count(0)
    second = lab.wait_until_idle().get_state()
    assert second["points"] != first["points"]
    assert (second["display"]["hidden"], second["panels"]) == (True, {})
    assert_framed(lab)
    lab.page.get_by_role("button", name="Leave the exercise").click()
    expect(lab.page.locator("#next-exercise")).to_have_text("Start")
    assert lab.get_state()["points"] == OWN_POINTS


@DEVICES
def test_a_set_gives_each_name_the_same_exercise_in_every_format(open_lab, phone):
    names = ["<b>First</b> & co", "=Second, Ñ", "Third Name"]
    lab = open_lab({"points": XOR, "notation": "standard"}, phone=phone)
    lab.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    panel = lab.open_panel("exercises")
    panel.get_by_role("combobox").select_option("hard_margin")
    panel.get_by_label("Number of exercises").fill("501")
    expect(panel.get_by_role("status")).to_contain_text("from 1 to 500")
    expect(panel.get_by_role("button", name="Sheets")).to_be_hidden()
    panel.get_by_role("radio", name="A list of names").check()
    panel.get_by_label("Names, one per line").fill(f"{names[0]}\n\n\u200b\n{names[1]}\nThird\tName\n")
    panel.get_by_label("Allow Reveal").check()
    seed = panel.get_by_label("Seed: note it").input_value()
    lab.page.reload()

    expected = [f"{lab.url}/#exercise=hard_margin.{seed}.{index}&reveal=1&notation=standard" for index in range(3)]
    links = panel.get_by_role("link")
    expect(links).to_have_text(names)
    assert links.evaluate_all("(links) => links.map(({href}) => href)") == expected
    assert "Third" not in json.dumps(lab.get_state())
    assert not lab.list_accessibility_violations()
    panel.get_by_role("button", name="Copy all").click()
    lab.page.get_by_text("Copied.").wait_for()
    copied = [line.split("\t") for line in lab.page.evaluate("navigator.clipboard.readText()").splitlines()]
    assert copied == [list(row) for row in zip([names[0], f"'{names[1]}", names[2]], expected, strict=True)]
    rows = list(csv.reader(io.StringIO(download_file(lab, "Links as CSV"))))[1:]
    assert [row[-1] for row in rows] == expected
    assert "Third Name" in rows[2]
    for label in ("Sheets", "Answer key"):
        assert "&lt;b&gt;First&lt;/b&gt; &amp; co" in download_file(lab, label)
    assert len(ElementTree.fromstring(download_file(lab, "Moodle XML")).findall("question[@type='cloze']")) == 3

    state = follow_link(lab, urlsplit(expected[2]).fragment)
    expect(lab.page.locator("#panel-title")).to_have_text("Exercise 3 · Hard margin")
    assert {"reveal", "next-hint"} < set(list_visible_buttons(lab))
    assert state["notation"] == "standard"


@DEVICES
def test_a_shared_board_opens_as_a_locked_exercise_that_shows_all_its_points(open_lab, phone):
    lab = open_lab(LINE | {"view": [[-2, 3], [-4, 4]]}, phone=phone)
    panel = lab.open_panel("share")
    field = panel.locator("input[readonly]")
    urls = [lab.wait_until(field.input_value)]
    for change in (
        lambda: panel.get_by_label("It opens with").select_option(label="An exercise to answer"),
        panel.get_by_label("Allow Reveal").check,
    ):
        change()
        expect(field).not_to_have_value(urls[-1])
        urls.append(field.input_value())
    lab.update_state(points=build_points([(0,), (1,), (2,)], [0, 1, 0]))
    expect(panel.get_by_role("status")).to_contain_text("No single threshold separates these points")
    expect(field).to_be_hidden()

    follow_link(lab, urlsplit(urls[1]).fragment)
    assert_framed(lab)
    (lab.tap if phone else lab.click)(1, 0)
    assert "reveal" not in list_visible_buttons(lab)
    assert submit_alpha(lab, ["0", "1/2", "1/2", "0"]) == "optimal"
    lab.page.goto(urls[2])
    lab.page.click("#reveal")
    expect(lab.page.locator("#exercise-solution [data-step=multipliers]")).to_be_visible()


def test_an_exercise_with_scaling_and_three_classes_states_its_whole_problem(open_lab):
    state = LINE | {
        "classes": [{"id": id_, "name": name} for id_, name in enumerate("ABC")],
        "points": build_points([(0,), (2,), (4,), (8,)], [0, 1, 1, 2]),
        "view": [[-2, 10], [-4, 4]],
        "scale": "unit",
        "display": {"machine": 2},
        "exercise": {},
    }
    lab = open_lab(state)
    expect(lab.page.locator(".exercise-points dt")).to_have_text(["A, y = −1", "B, y = −1", "C, y = +1"])
    expect(lab.page.locator("#question table")).to_be_visible()
    # The scaled support vectors are 1/2 and 1, so w = 4 and α = 8.
    assert submit_alpha(lab, ["0", "0", "8", "8"]) == "optimal"


def test_invalid_and_version_1_links_leave_the_board_editable(open_lab):
    lab = open_lab({"points": OWN_POINTS})
    for exercise_id in ("line.7", "circle.7.0", "line.4294967296.0"):
        lab.page.goto(f"{lab.url}/#exercise={exercise_id}")
        expect(lab.page.locator(".toast")).to_contain_text("incomplete or damaged")
        lab.page.get_by_role("button", name="Dismiss").click()
        assert lab.get_state()["points"] == OWN_POINTS
    state = follow_link(lab, encode_fragment({"points": XOR, "panel": "check", "display": {"hidden": True}}))
    assert (state["exercise"], state["panel"]) == (None, "check")
    assert len(lab.click(1.5, 1.5).get_coordinates()) == 5
