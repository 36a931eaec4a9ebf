import pytest
from playwright.sync_api import expect

from marginlab.data.generators import generate
from tests.browser.lab import XOR, build_points
from tests.browser.typeset_text import wait_for_text

HARD = {"points": XOR, "model": {"svm": {"hard": True}}}
LINE = {
    "dimension": 1,
    "view": [[-2, 6], [-5, 5]],
    "points": build_points([[-1], [0], [2], [5]], [0, 0, 1, 1]),
    "model": {"kernel": "linear", "svm": {"hard": True}},
}


def locate_step(panel, name):
    return panel.locator(f"[data-step={name}]")


def submit_answer(panel, **values):
    for name, text in values.items():
        panel.get_by_role("textbox", name=name.translate(str.maketrans("a0123456", "α₀₁₂₃₄₅₆"))).fill(text)
    panel.locator("form .primary").click()
    return panel.locator("[data-verdict]")


def test_the_worked_solution_updates_with_the_board(open_lab):
    lab = open_lab(LINE)
    panel = lab.open_panel("worked")
    wait_for_text(lab, panel, "α = (0, 1/2, 1/2, 0)", "g(x) = −x + 1")
    lab.drag((2, 0), (3, 0))
    wait_for_text(lab, panel, "α = (0, 2/9, 2/9, 0)", "x = 3/2")
    lab.page.get_by_role("radio", name="Radial").check()
    wait_for_text(lab, panel, "α ≈ (", "Found numerically")
    assert not lab.list_accessibility_violations()


def test_a_selected_point_highlights_its_row_and_column(open_lab):
    lab = open_lab(HARD)
    panel = lab.open_panel("worked")
    lab.click(1, 1)
    wait_for_text(lab, locate_step(panel, "discriminant"), "Point 4 adds", "−2(x1 + x2 + 1)2")
    gram = locate_step(panel, "gram")
    expect(gram.locator("tr.selected td")).to_have_text(["4", "4", "1", "9"])
    expect(gram.locator("td.selected")).to_have_text(["4", "4", "1", "9"])
    gram.get_by_role("button", name="Select point 2").press("Enter")
    assert lab.get_session()["selected"] == 1
    wait_for_text(lab, locate_step(panel, "discriminant"), "Point 2 adds")
    expect(gram.get_by_role("button", name="Select point 2")).to_be_focused()


def test_the_current_step_stays_visible_when_another_is_added(open_lab):
    lab = open_lab(HARD | {"model": {"kernel": "rbf"}, "panel": "worked", "panels": {"worked": {"step": "dual"}}})
    heading = locate_step(lab.page, "dual").locator("h3")
    expect(heading).to_be_in_viewport()
    lab.page.get_by_role("radio", name="Polynomial").check()
    expect(heading).to_have_text("5. The dual problem")
    expect(heading).to_be_in_viewport()


def test_a_hidden_solution_is_revealed_step_by_step(open_lab):
    lab = open_lab(HARD | {"display": {"hidden": True}})
    panel = lab.open_panel("worked")
    expect(panel.locator(".step")).to_have_count(5)
    for name in ("multipliers", "weights", "discriminant"):
        assert lab.get_state()["display"]["hidden"]
        expect(locate_step(panel, name)).to_have_count(0)
        panel.get_by_role("button", name="Show the next step").click()
        expect(locate_step(panel, name).locator("h3")).to_be_in_viewport()
    assert not lab.get_state()["display"]["hidden"]


@pytest.mark.parametrize("is_secure", [True, False])
def test_latex_is_copied_and_a_class_name_stays_text(open_lab, is_secure):
    name = r"<img src=x> $\bf 5%"
    lab = open_lab(HARD | {"classes": [{"id": 0, "name": name}, {"id": 1, "name": "ω₂"}]})
    lab.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    lab.page.evaluate("window.clipboard = navigator.clipboard; null")
    if not is_secure:
        lab.page.evaluate("Object.defineProperty(navigator, 'clipboard', {value: undefined}); null")
    panel = lab.open_panel("worked")
    expect(locate_step(panel, "points")).to_contain_text(name)
    panel.get_by_role("button", name="Copy as LaTeX").click()
    expect(lab.page.locator("#toasts")).to_contain_text("Copied")
    copied = lab.page.evaluate("clipboard.readText()")
    assert r"\textless{}img src=x\textgreater{} \$\textbackslash{}bf 5\%" in copied
    assert r"\ensuremath{\omega}\ensuremath{_2}" in copied
    assert r"\frac{10}{3}" in copied


def test_printing_shows_only_the_whole_solution_in_dark_text(open_lab):
    points, labels = generate("moons", 8, 0.2, 1)
    state = {"points": build_points(points.tolist(), [label == "A" for label in labels]), "panel": "worked"}
    lab = open_lab(state | {"model": {"kernels": {"polynomial": {"p": 3, "lambda": 0.001, "theta": 0}}}}, dark=True)
    page = lab.page
    expect(page.locator(".step")).to_have_count(8)
    page.emulate_media(media="print")
    # An A4 sheet within its margins.
    page.set_viewport_size({"width": 680, "height": 1000})
    expect(page.locator("#board:visible, .button:visible, select:visible")).to_have_count(0)
    assert page.locator(".step .scroll").evaluate_all("(all) => all.every((box) => box.scrollWidth <= box.clientWidth)")
    text_colour = page.locator(".step math").first.evaluate("(math) => getComputedStyle(math).color.match(/\\d+/g)")
    assert max(map(int, text_colour)) < 100


def test_each_machine_of_several_classes_has_its_own_solution(open_lab):
    classes = [{"id": id_, "name": name} for id_, name in enumerate("ABC")]
    lab = open_lab(LINE | {"classes": classes, "points": build_points([[-1], [0], [2], [5]], [0, 0, 1, 2])})
    panel = lab.open_panel("worked")
    wait_for_text(lab, panel, "is the class A", "α = (0, 1/2, 1/2, 0)")
    panel.get_by_role("combobox", name="Machine").select_option(label="C against the rest")
    wait_for_text(lab, panel, "is the class C", "α = (0, 0, 2/9, 2/9)")


def test_the_check_hides_the_solution_and_names_the_point_that_fails(open_lab):
    lab = open_lab(LINE)
    panel = lab.open_panel("check")
    expect(lab.locate_metric("margin")).to_have_text("?")
    expect(submit_answer(panel, a2="1/2", a3="1/3")).to_have_attribute("data-verdict", "infeasible")
    wait_for_text(lab, panel, "= 1/6, and it must be 0")
    expect(submit_answer(panel, a2="1", a3="1")).to_have_attribute("data-verdict", "not_optimal")
    wait_for_text(lab, panel, "slackness fails at point 3: y g = 3")
    drawn = lab.get_session()["overlays"]["check"]
    assert [marker["position"] for marker in drawn["markers"]] == [[2, 0]]
    assert all(g == pytest.approx(1 - 2 * x) for x, g in drawn["lines"][0]["paths"][0])
    assert not lab.list_accessibility_violations()
    panel.get_by_role("radio", name="Weights").check()
    expect(submit_answer(panel, w1="-2", w0="3")).to_have_attribute("data-verdict", "not_optimal")
    expect(submit_answer(panel, w1="−1", w0="1")).to_have_attribute("data-verdict", "optimal")
    lab.page.get_by_role("button", name="Close the panel").click()
    expect(lab.locate_metric("margin")).to_have_text("1")
    assert not lab.get_session()["overlays"].get("check")


def test_a_student_on_a_phone_types_decimal_commas_and_loses_nothing(open_lab):
    lab = open_lab(HARD, language="es", phone=True)
    panel = lab.open_panel("check")
    submit_answer(panel, a1="2,67", a2="ocho tercios", a3="10/3", a4="2")
    expect(panel.locator("[aria-invalid=true]")).to_have_value("ocho tercios")
    verdict = submit_answer(panel, a2="2,7")
    expect(verdict).to_have_text("Correcto: es una solución óptima.")
    expect(verdict).to_be_in_viewport()
    lab.page.reload()
    expect(submit_answer(panel)).to_have_attribute("data-verdict", "optimal")
    assert lab.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_verdict_is_cleared_when_the_problem_changes(open_lab):
    lab = open_lab(LINE)
    panel = lab.open_panel("check")
    verdict = submit_answer(panel, a2="0.5", a3="0.5")
    expect(verdict).to_have_attribute("data-verdict", "optimal")
    lab.drag((2, 0), (3, 0))
    expect(verdict).to_have_count(0)
    expect(submit_answer(panel)).to_have_attribute("data-verdict", "not_optimal")


def test_each_kind_of_answer_has_its_own_w0(open_lab):
    panel = open_lab(LINE).open_panel("check")
    panel.get_by_role("radio", name="Weights").check()
    expect(submit_answer(panel, w1="-2", w0="3")).to_have_attribute("data-verdict", "not_optimal")
    panel.get_by_role("radio", name="Multipliers").check()
    expect(submit_answer(panel, a2="(1/2)", a3="1-1/2")).to_have_attribute("data-verdict", "optimal")
    panel.get_by_role("radio", name="Weights").check()
    expect(panel.get_by_role("textbox", name="w₀")).to_have_value("3")
