"""The page on a phone, and on a first visit."""

import pytest
from playwright.sync_api import expect

from tests.browser.lab import XOR, generate_points

PANELS = ["worked", "check", "compare", "network", "space", "weights", "degrees", "prior", "search", "cover", "bayes"]
PANELS += ["import", "share", "export"]

# Subscripts, exponents and typeset formulas are smaller than the label that holds them.
SMALL_LABELS_SCRIPT = """() => {
    const [walker, found] = [document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), []];
    while (walker.nextNode()) {
        const {parentElement: element, data} = walker.currentNode;
        if (!data.trim() || element.closest("math, sub, sup, tspan[dy]") || !element.checkVisibility()) continue;
        const size = parseFloat(getComputedStyle(element).fontSize) * (element.getScreenCTM?.().a || 1);
        if (size > 0 && size < 11.9) found.push(`${data}: ${size}`);
    }
    return found;
}"""


def test_every_panel_opens_under_a_visible_board_with_legible_labels(open_lab):
    points = generate_points("moons", 16) + generate_points("moons", 8, seed=2, test=True)
    lab = open_lab({"points": points}, phone=True, language="es")
    page, small_labels = lab.page, {}
    small_labels["page"] = page.evaluate(SMALL_LABELS_SCRIPT)
    for name in PANELS:
        lab.open_panel(name)
        expect(page.locator("#panel progress:visible")).to_have_count(0, timeout=60_000)
        expect(page.locator("#board")).to_be_in_viewport(ratio=1)
        stage, title = (page.locator(selector).bounding_box() for selector in ("#stage", "#panel-title"))
        assert 0 <= title["y"] - stage["y"] - stage["height"] < 60, name
        assert page.evaluate("document.documentElement.scrollWidth") == 390, name
        small_labels[name] = page.evaluate(SMALL_LABELS_SCRIPT)
        page.evaluate("scrollBy(0, 400)")
        expect(page.locator("#board")).to_be_in_viewport(ratio=1)
        page.evaluate("scrollTo(0, 0)")
    assert {name: labels for name, labels in small_labels.items() if labels} == {}


def test_a_vertical_swipe_on_the_board_scrolls_the_page_unless_it_starts_on_a_point(open_lab):
    lab = open_lab({"points": XOR}, phone=True)
    view = lab.get_state()["view"]

    def swipe_up(position, distance):
        x, y = lab.get_pixel(*position)
        lab.touch(*([(x, y - distance * step / 10)] for step in range(11)))

    swipe_up((1, 1), 40)
    assert lab.get_coordinates()[3][1] > 1.2
    assert lab.page.evaluate("scrollY") == 0
    points = lab.get_coordinates()
    swipe_up((0.5, -0.7), 200)
    lab.wait_until(lambda: lab.page.evaluate("scrollY") > 100)
    assert (lab.get_coordinates(), lab.get_state()["view"]) == (points, view)


def test_a_notice_covers_neither_the_legend_nor_the_board(open_lab):
    lab = open_lab({"points": XOR, "model": {"kernel": "linear", "svm": {"hard": True}}}, phone=True, language="es")
    notice, legend = (lab.page.locator(selector).bounding_box() for selector in (".notice", "#legend"))
    assert notice["y"] >= legend["y"] + legend["height"]


@pytest.mark.parametrize("phone", [False, True])
def test_the_first_visit_has_one_hint_until_a_point_is_added(open_lab, phone):
    lab = open_lab(phone=phone)
    hint = lab.page.locator("#notices .notice")
    expect(hint).to_contain_text("Tap the board to add a point.")
    expect(hint).to_be_in_viewport(ratio=1)
    for selector in ("#spray", "#probe", "#new-point", "#fold-display", "#more-parameters input"):
        expect(lab.page.locator(selector).first).to_be_hidden()
    (lab.tap if phone else lab.click)(-0.5, 1.2)
    expect(hint).to_have_count(0)
    lab.page.goto("about:blank")
    lab.page.goto(lab.url)
    expect(lab.wait_until_idle().page.get_by_text("Tap the board to add a point.")).to_have_count(0)


def test_the_hint_leads_to_the_first_lesson(open_lab):
    page = open_lab().page
    page.get_by_role("button", name="Start the lessons").click()
    expect(page.locator("#lesson article h2")).to_have_text("A line is not enough")
