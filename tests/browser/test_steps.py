import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.lab import XOR, build_points, generate_points

LINE = {"dimension": 1, "points": build_points([[-1], [0], [2], [5]], [0, 0, 1, 1]), "view": [[-3, 7], [-4, 4]]}
READ_FIGURE_SCRIPT = """({buildBoardFigure}) => {
    const {data, layout} = buildBoardFigure();
    return {traces: Object.fromEntries(data.map(({name, x, y}) => [name, [x, y]])), labels: layout.annotations};
}"""


def read_figure(lab):
    return lab.call_module("board/figure.js", READ_FIGURE_SCRIPT)


def wait_for_frame(lab, is_expected_alpha):
    """Wait until the board draws an iterate whose α satisfies `is_expected_alpha`, and return its machine."""

    def get_machine():
        fit = lab.get_session()["overlays"].get("steps", {}).get("fit")
        machines = [machine for machine in fit["result"]["response"]["machines"] if "g" in machine] if fit else []
        return next((machine for machine in machines if is_expected_alpha(machine.get("alpha"))), None)

    return lab.wait_until(get_machine)


def test_smo_is_stepped_with_buttons_and_keys_and_its_step_is_in_the_link(open_lab):
    lab = open_lab({"points": XOR})
    panel = lab.open_panel("steps")
    values, counter = panel.locator("dd"), panel.locator(".step-counter")
    expect(values).to_have_text(["0", "5.3333", "400"])
    panel.get_by_role("button", name="Next step").click()
    # The pair (0, 1), (0, 0) has the curvature 4 + 1 - 2 = 3, so both α become 2/3.
    expect(panel.locator(".changes b")).to_have_text(["α₁: 0 → 0.6667", "α₃: 0 → 0.6667"])
    expect(lab.page.locator("#board .pin")).to_have_text(["α₁", "α₃"])
    expect(values.first).to_have_text("0.66667")
    wait_for_frame(lab, lambda alpha: alpha == pytest.approx([2 / 3, 0, 2 / 3, 0]))
    expect(lab.locate_metric("margin")).to_be_hidden()
    assert not lab.list_accessibility_violations()

    lab.open_panel("export")
    figure = read_figure(lab)
    x2 = np.array([y for y in figure["traces"]["Boundary, g = 0"][1] if y is not None])
    assert 2 / 3 * ((x2 + 1) ** 2 - 1) - 1 == pytest.approx(0, abs=0.02)
    assert [label["text"] for label in figure["labels"]] == ["α₁", "α₃"]

    lab.open_panel("steps").get_by_role("slider").press("ArrowRight")
    url = lab.page.url
    lab.page.keyboard.press("ArrowRight")
    lab.wait_until(lambda: lab.page.url != url)
    lab.page.reload()
    expect(counter).to_contain_text("Step 3 of")
    panel.get_by_role("slider").press("End")
    wait_for_frame(lab, lambda alpha: alpha == pytest.approx([8 / 3, 8 / 3, 10 / 3, 2], abs=0.01))
    lab.page.keyboard.press("Home")
    lab.page.keyboard.press("Space")
    expect(counter).not_to_contain_text("Step 0 of")
    panel.get_by_role("button", name="Pause").click()
    expect(panel.get_by_role("button", name="Play")).to_be_visible()

    lab.page.keyboard.press("h")
    expect(panel).to_contain_text("The solution is hidden")
    expect(values.first).to_be_hidden()
    assert lab.get_session()["overlays"] == {}


def test_the_perceptron_plays_to_its_fitted_weights_on_a_phone(open_lab):
    model = {"learner": "logistic", "bases": {"polynomial": {"degree": 1}}}
    lab = open_lab(LINE | {"model": model, "panel": "steps", "notation": "standard"}, language="es", phone=True)
    panel = lab.page.locator("[data-panel=steps]")
    panel.get_by_role("button", name="Perceptrón").tap()
    expect(panel.locator("thead th")).to_have_text(["w₁", "b"])
    panel.get_by_role("button", name="Reproducir").tap()
    expect(panel.locator("dd")).to_have_text("0")
    (machine,) = lab.get_fit_response()["machines"]
    before, update, after = (
        np.array([float(text.replace("−", "-")) for text in row.locator("td").all_inner_texts()])
        for row in panel.locator("tbody tr").all()
    )
    assert (before + update).tolist() == after.tolist() == [*machine["w"], machine["w0"]]
    expect(panel.get_by_role("button", name="Reproducir")).to_be_visible()
    assert lab.page.evaluate("document.documentElement.scrollWidth") == 390


def test_one_machine_of_three_is_stepped_on_a_slice_with_a_test_set(open_lab):
    random = np.random.default_rng(0)
    classes = np.arange(30) % 3
    rows = (random.normal(size=(30, 4)) + 2 * np.eye(4)[classes]).tolist()
    points = build_points(rows[:6], classes[:6], test=True) + build_points(rows[6:], classes[6:])
    state = {"dimension": 4, "points": points, "view": [[-4, 5], [-4, 5]], "model": {"kernel": "rbf"}}
    lab = open_lab(state | {"classes": [{"id": index, "name": name} for index, name in enumerate("ABC")]})
    expected = lab.get_fit_response()["machines"][1]
    panel = lab.open_panel("steps")
    panel.get_by_role("combobox").select_option("1")
    panel.get_by_role("button", name="Next step").click()
    machine = wait_for_frame(lab, lambda alpha: np.count_nonzero(alpha) == 2 and any(alpha[1::3]))
    markers = lab.get_session()["overlays"]["steps"]["markers"]
    assert sorted(marker["position"] for marker in markers) == sorted(rows[6 + row][:2] for row in machine["support"])
    panel.get_by_role("button", name="Last step").click()
    assert wait_for_frame(lab, lambda alpha: alpha == pytest.approx(expected["alpha"], abs=0.01))["lines"]["boundary"]
    lab.page.get_by_role("button", name="Close").click()
    assert lab.get_session()["overlays"] == {}


def test_too_many_points_are_refused(open_lab):
    lab = open_lab({"points": generate_points("blobs", 1001), "model": {"kernel": "linear"}})
    lab.allow_console_error("422")
    expect(lab.open_panel("steps")).to_contain_text("Stepping takes at most")
