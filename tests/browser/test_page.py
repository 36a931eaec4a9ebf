"""Layout, languages, projector mode and names as text."""

import pytest
from playwright.sync_api import expect

from tests.browser.lab import XOR, build_points


@pytest.mark.parametrize("phone", [False, True], ids=["desktop", "phone"])
def test_the_first_screen_needs_no_scrolling(open_lab, phone):
    page = open_lab(phone=phone, language="es").page
    for selector in ("#board", "#toolbar", "#kernel", "#readout"):
        expect(page.locator(selector)).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]


def test_the_selected_language_is_sent_to_the_server_and_stored(open_lab):
    lab = open_lab({"points": XOR[:1]})
    english = lab.get_fit_response()["message"]
    lab.page.click("#language")
    spanish = lab.get_fit_response()["message"]
    assert spanish != english
    expect(lab.page.locator("#notices")).to_have_text(spanish)
    lab.page.reload()
    expect(lab.page.locator("#clear")).to_have_text("Vaciar")


def test_projector_mode_hides_and_reveals_the_solution(open_lab):
    lab = open_lab()
    height = lab.page.locator("#board").bounding_box()["height"]
    lab.page.keyboard.press("h")
    expect(lab.locate_column("alpha")).to_have_text(["–"] * 4)
    lab.page.click("#projector")
    expect(lab.page.locator("#controls")).to_be_hidden()
    expect(lab.locate_metric("margin")).to_have_text("?")
    expect(lab.page.locator("#legend")).to_be_empty()
    expect(lab.page.locator("#board .js-line")).to_have_count(0)
    assert lab.page.locator("#board").bounding_box()["height"] > height
    lab.page.get_by_label("Reveal the solution").click()
    expect(lab.locate_metric("margin")).to_have_text("0.3062")
    expect(lab.page.locator("#board .js-line")).to_have_count(6)
    expect(lab.page.locator("#readout")).to_contain_text("Polynomial (xᵀy + 1)², C = 100")


def test_the_board_works_before_plotly_loads(open_lab):
    lab = open_lab()
    pending_routes = []
    lab.page.route("**/plotly.min.js", lambda route: pending_routes.append(route))
    lab.page.reload(wait_until="commit")
    expect(lab.locate_metric("margin")).to_have_text("0.3062")
    lab.page.mouse.click(*lab.get_pixel(1.5, -0.5))
    expect(lab.locate_column("alpha")).to_have_count(5)
    expect(lab.page.locator("#board .sketch")).to_be_visible()
    lab.wait_until(lambda: pending_routes)[0].continue_()
    expect(lab.wait_until_idle().page.locator("#board .sketch")).to_be_hidden()


def test_names_stay_text_on_the_board_and_around_it(open_lab):
    names = ["<img src=x>", "$a$ %{x}", "{name}|&amp;"]
    axes = ["<b>age</b> &lt;", "<a href='x'>$y$</a>"]
    classes = [{"id": id_, "name": name} for id_, name in enumerate(names)]
    points = XOR + build_points([(2, 2)], [2]) + build_points([(0, 0.9)], [0], test=True)
    lab = open_lab({"classes": classes, "points": points, "axes": axes, "pinned": {"label": names[0], "lines": [[]]}})
    page = lab.page
    expect(page.locator("#board :is(.xtitle, .ytitle)")).to_have_text(axes)
    expect(page.locator("#points th.coordinate").first).to_have_text(axes[0])
    for selector in ("#toolbar .class", "#confusion tbody th"):
        expect(page.locator(selector)).to_have_text(names)
    expect(page.locator("#legend")).to_contain_text(f"Pinned: {names[0]}")
    page.click("#more-tools")
    page.click("#probe")
    lab.click(0, 1)
    expect(page.locator(".pin")).to_contain_text(f"→ {names[0]}")
    expect(page.locator("main img, main a")).to_have_count(0)


@pytest.mark.parametrize("phone", [False, True], ids=["desktop", "phone"])
def test_edits_move_neither_the_board_nor_the_table(open_lab, phone):
    lab = open_lab(phone=phone, language="es")
    positions = "['board', 'points'].map((id) => document.getElementById(id).getBoundingClientRect().top + scrollY)"
    before = lab.page.evaluate(positions), lab.get_pixel(1, 1)
    lab.drag((1, 1), (0, 1))
    expect(lab.page.locator(".zones")).to_be_visible()
    assert (lab.page.evaluate(positions), lab.get_pixel(1, 1)) == before
