import json
import re

import pytest
from playwright.sync_api import expect

from marginlab.data.generators import generate
from tests.browser.lab import XOR, build_points

LIST_LABEL_FAULTS_SCRIPT = """(panel) => {
    const faults = [];
    for (const element of panel.querySelectorAll(":not(math, math *)")) {
        const hasText = [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
        if (!hasText || !element.checkVisibility()) continue;
        const {a, b} = element.getScreenCTM?.() ?? {a: 1, b: 0};
        const size = parseFloat(getComputedStyle(element).fontSize) * Math.hypot(a, b);
        if (size < 11.99) faults.push(`${element.textContent} is ${size} px`);
    }
    const labels = [...panel.querySelectorAll(":is(.chart, .weight-plane) text")].filter((text) => text.textContent);
    labels.forEach((first, index) => {
        for (const second of labels.slice(index + 1)) {
            const [a, b] = [first, second].map((text) => text.getBoundingClientRect());
            const width = Math.min(a.right, b.right) - Math.max(a.left, b.left);
            // A text's box includes the space between lines.
            const height = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) - 3;
            if (width > 0 && height > 0) faults.push(`${first.textContent} overlaps ${second.textContent}`);
        }
    });
    for (const cell of panel.querySelectorAll(".heat-map :is(th, button)"))
        if (cell.scrollWidth > cell.clientWidth) faults.push(`${cell.textContent} overflows`);
    return faults;
}"""


def generate_moons(size, held_out=0):
    X, labels = generate("moons", size + held_out, 0.3, 1)
    rows, ids = X.tolist(), [label == "B" for label in labels]
    return build_points(rows[:size], ids[:size]) + build_points(rows[size:], ids[size:], test=True)


def wait_for_phase(panel, phase):
    expect(panel.locator("[data-phase]")).to_have_attribute("data-phase", phase)


def get_board_test_error(lab):
    true_labels = [f"ω{point['class'] + 1}" for point in lab.get_state()["points"] if point["test"]]
    return sum(map(str.__ne__, lab.get_fit_response()["probe_predicted"], true_labels, strict=True)) / len(true_labels)


def test_degrees_panel_compares_four_degrees(open_lab):
    lab = open_lab({"points": XOR})
    panel = lab.open_panel("degrees")
    expect(panel.locator("output")).to_have_text("184,756")
    panel.get_by_role("textbox", name="Inputs d").fill("2")
    lab.page.keyboard.press("Enter")
    expect(panel.locator("output")).to_have_text("66")

    panel.get_by_role("button", name="Load an example").click()
    panel.get_by_role("radio", name="Validation set").check()
    expect(panel).to_contain_text("200 held-out points")
    wait_for_phase(panel, "finished")
    tile = panel.locator(".tile").nth(2)
    tile.get_by_role("button", name="Degree 5").click()
    assert len(lab.get_fit_response()["machines"][0]["w"]) == 20
    expect(tile.locator("dd").nth(1)).to_have_text(f"{100 * get_board_test_error(lab):g}%")
    assert not lab.list_accessibility_violations()


def test_the_prior_is_chosen_on_held_out_points(open_lab):
    lab = open_lab({"points": generate_moons(40, 100), "selection": "held_out"}, dark=True)
    panel = lab.open_panel("prior")
    panel.get_by_role("button", name="Use logistic regression").click()
    wait_for_phase(panel, "finished")
    panel.get_by_role("button", name="Use it").click()
    expect(panel.locator(".note.good")).to_contain_text(f"{100 * get_board_test_error(lab):g}%")
    expect(panel.locator("tbody tr")).to_have_count(19)
    assert not lab.list_accessibility_violations()


def test_a_cell_of_the_heat_map_loads_its_model(open_lab):
    lab = open_lab({"points": generate_moons(40, 100), "selection": "held_out"}, dark=True)
    panel = lab.open_panel("search")
    wait_for_phase(panel, "finished")
    expect(panel.locator(".measured")).to_have_count(110)
    panel.get_by_role("button", name="C = 2³, λ = 2⁻⁵").click()
    for key in ("ArrowUp", "ArrowRight", "Enter"):
        lab.page.keyboard.press(key)
    model = lab.get_state()["model"]
    assert (model["kernel"], model["svm"]["C"], model["kernels"]["rbf"]["lambda"]) == ("rbf", 32, 0.125)
    expect(panel.locator("[aria-pressed=true]")).to_have_text(f"{100 * get_board_test_error(lab):g}")
    assert not lab.list_accessibility_violations()

    panel.get_by_role("radio", name="Linear").check()
    panel.get_by_role("button", name=re.compile("^C = 2⁻¹⁵:")).click()
    expect(lab.page.get_by_text("lie outside the view").first).to_be_visible()


def test_a_long_search_can_be_stopped_and_goes_stale_on_an_edit(open_lab):
    lab = open_lab({"points": generate_moons(3000), "model": {"kernel": "linear"}})
    panel = lab.open_panel("search")
    expect(panel.locator(".heat-map button")).to_have_count(110)
    panel.get_by_role("button", name="Stop").click()
    wait_for_phase(panel, "stopped")
    expect(panel.locator(".best")).to_have_count(0)
    lab.update_state(scale="unit")
    wait_for_phase(panel, "stale")
    expect(panel.locator(".stale[inert] .heat-map")).to_have_count(1)
    panel.get_by_role("button", name="Run again").click()
    expect(panel.locator(".stale")).to_have_count(0)


def test_the_board_can_be_edited_during_a_search(open_lab):
    lab = open_lab({"points": XOR})
    pending_routes = []
    lab.page.route("**/experiments/search", lambda route: pending_routes.append(route))
    panel = lab.open_panel("search")
    wait_for_phase(panel, "running")
    lab.click(1.5, 1.5)
    assert len(lab.get_fit_response()["predicted"]) == 5
    lab.wait_until(lambda: len(pending_routes[-1].request.post_data_json["points"]) == 5)
    pending_routes[-1].continue_()
    wait_for_phase(panel, "finished")
    expect(panel).to_contain_text("on the 5 training points")


def test_failed_cells_and_a_truncated_stream_are_reported(open_lab):
    lab = open_lab({"points": generate_moons(20)})
    cells = [{"status": "ok", "error": 0.25}, {"status": "out_of_time", "message": "Too slow."}]
    lines = [{"total": 2, "folds": 5, "tested": 20, "C": [1, 2], "values": [1, 2]}, {"done": 1, "cells": cells}]
    lab.page.route("**/experiments/search", lambda route: route.fulfill(body="\n".join(map(json.dumps, lines))))
    panel = lab.open_panel("search")
    expect(panel.locator(".heat-map button")).to_have_text(["", "", "25", "×"])
    expect(panel).to_contain_text("1 cell with no answer. Too slow.")
    expect(panel).to_contain_text("lost before the end")


def test_cover_panel_shows_the_separable_fraction_and_the_board_s_separability(open_lab):
    lab = open_lab({"points": XOR, "model": {"kernel": "linear"}, "panel": "cover"}, language="es", phone=True)
    panel = lab.page.locator("[data-panel=cover]")
    expect(panel).to_contain_text("Separables: no")
    panel.get_by_role("textbox").fill("4")
    lab.page.keyboard.press("Enter")
    expect(panel).to_contain_text("n = 2(d + 1) = 10 la proporción es 0,5. El experimento dio")
    lab.update_state(model=lab.get_state()["model"] | {"kernel": "polynomial"})
    expect(panel).to_contain_text("Separables: sí")
    wait_for_phase(panel, "finished")
    assert not lab.list_accessibility_violations()


def test_bayes_panel_compares_the_model_with_the_bayes_error(open_lab):
    lab = open_lab()
    panel = lab.open_panel("bayes")
    panel.get_by_role("button", name="Draw 50 training").click()
    expect(panel.locator("tbody td").nth(1)).to_have_text("0.2398")
    ((start, end),) = lab.get_session()["overlays"]["bayes"]["lines"][0]["paths"]
    assert round(sum(start), 9) == round(sum(end), 9) == 1
    first = lab.get_state()["points"]
    panel.get_by_role("button", name="Draw another sample").click()
    lab.wait_until(lambda: lab.get_state()["points"] != first)
    assert [point["test"] for point in lab.get_state()["points"]] == [False] * 100 + [True] * 100

    panel.get_by_role("button", name="Choose C").click()
    expect(panel).to_contain_text("had the least validation error")
    expect(panel.locator("tbody td").nth(2)).to_have_text(f"{get_board_test_error(lab):g}")
    panel.get_by_role("slider").press("Home")
    assert lab.get_state()["model"]["svm"]["C"] < 0.0005
    second = lab.get_state()["points"]
    lab.call_module("core/actions.js", "({runAction}) => runAction('new_sample')")
    lab.wait_until(lambda: lab.get_state()["points"] != second)
    lab.call_module("core/actions.js", "({runAction}) => runAction('choose_C')")
    expect(panel).to_contain_text("had the least validation error")
    assert not lab.list_accessibility_violations()


@pytest.mark.parametrize("screen", ["phone", "laptop", "projector", "large projector"])
def test_labels_are_at_least_12_px_and_do_not_overlap(open_lab, screen):
    model = {"learner": "logistic", "bases": {"polynomial": {"degree": 9}}}
    state = {"points": generate_moons(30, 43), "model": model, "scale": "symmetric"}
    options = {"viewport": {"width": 1920, "height": 1080}} if screen == "large projector" else {}
    lab = open_lab(state, language="es", phone=screen == "phone", **options)
    if screen.endswith("projector"):
        lab.page.keyboard.press("p")
    line = {"dimension": 1, "points": build_points([[-1], [0], [2], [5]], [0, 0, 1, 1])}
    for name, patch, ready_selector in [
        ("prior", {}, ".note.good:visible"),
        ("cover", {}, "[data-phase=finished]"),
        ("search", {}, ".best"),
        ("search", {"panels": {"search": {"kernel": "linear"}}}, ".stack:has(.best) .xtick"),
        ("search", {"panels": {"search": {"kernel": "rbf", "centre": [2**13, 2**-13]}}}, ".stack:has(.best) th span"),
        ("evaluation", {}, ".xtick"),
        ("network", {}, ".weight"),
        ("weights", line, ".tick"),
    ]:
        lab.update_state(panel=name, **patch)
        panel = lab.page.locator(f"[data-panel={name}]")
        panel.locator(ready_selector).first.wait_for(state="attached")
        assert lab.wait_until_idle().page.locator("#panel").evaluate(LIST_LABEL_FAULTS_SCRIPT) == [], name
