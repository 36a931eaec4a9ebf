"""The notation preset on the page."""

import re

from playwright.sync_api import expect

from tests.browser.lab import build_points
from tests.browser.lessons import LESSONS, wait_for_lesson, wait_for_panel
from tests.browser.typeset_text import wait_for_text

LINE = {
    "dimension": 1,
    "points": build_points([[-1], [0], [3], [5]], [0, 0, 1, 1]),
    "model": {"kernel": "linear", "svm": {"hard": True}},
}
COURSE_SYMBOLS = re.compile(r"λ(?!\s*min)|w₀|\bw\s*0(?![.,\d])|ω\s*[12]|(?<![\d.])1\s*/\W?\s*[‖|]\s*w")


def test_the_preset_switches_the_page_travels_in_the_link_and_is_undoable(open_lab):
    lab = open_lab(LINE)
    response = lab.get_fit_response()["machines"]
    lab.toggle_section("display")
    lab.page.select_option("#notation", "standard")
    expect(lab.locate_metric("margin")).to_have_text("3")
    expect(lab.page.locator("#readout")).to_contain_text("Margin 2/")
    expect(lab.page.locator("#toolbar .class")).to_have_text(["+1", "−1"])
    assert [machine["margin"] for machine in lab.get_fit_response()["machines"]] == [response[0]["margin"]]
    wait_for_text(lab, lab.open_panel("worked"), "b ≥ 1")
    link = lab.open_panel("share").locator("input[readonly]")
    expect(link).to_have_value(re.compile("#v1="))
    expect(open_lab(fragment=link.input_value().split("#")[1]).locate_metric("margin")).to_have_text("3")
    lab.page.click("#undo")
    expect(lab.locate_metric("margin")).to_have_text("1.5")
    expect(lab.page.locator("#toolbar .class")).to_have_text(["ω1", "ω2"])


def test_the_preset_keeps_the_users_class_names(open_lab):
    classes = [{"id": 0, "name": "λ w0"}, {"id": 1, "name": "ω2"}]
    lab = open_lab(LINE | {"classes": classes}).update_state(notation="standard")
    assert lab.get_state()["classes"] == classes
    wait_for_text(lab, lab.open_panel("worked"), "λ w0")


def test_no_lesson_or_its_panel_keeps_a_symbol_of_the_course(open_lab):
    lab = open_lab(fragment="lesson=1&notation=standard")
    leftovers = {}
    for number in range(1, len(LESSONS) + 1):
        wait_for_panel(wait_for_lesson(lab, number))
        assert lab.page.url.endswith(f"#lesson={number}&notation=standard")
        lab.page.keyboard.press("PageDown")
        text = "".join(
            lab.wait_until_idle().page.locator("#lesson, #stage, #model, #results, #panel").all_text_contents()
        )
        # ±1 cannot name three classes.
        pattern = COURSE_SYMBOLS.finditer(text if len(lab.get_state()["classes"]) == 2 else text.replace("ω", ""))
        leftovers[number] = [text[max(match.start() - 30, 0) : match.end() + 10] for match in pattern]
        lab.page.keyboard.press("PageDown")
    assert [(number, text) for number, found in leftovers.items() for text in found] == []
