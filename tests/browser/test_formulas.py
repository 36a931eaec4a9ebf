"""The editor of a typed kernel or φ."""

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.spatial.distance import cdist
from sklearn.svm import SVC

from tests.browser.lab import XOR, build_points, generate_points
from tests.browser.lessons import wait_for_lesson
from tests.browser.test_transfer import get_link, read_svg_text

MOONS = generate_points("moons", 20)
X, Y = np.array([point["x"] for point in MOONS]), [1 - 2 * point["class"] for point in MOONS]


def build_kernel_model(formula, **parameters):
    return {"kernel": "formula", "kernels": {"formula": {"formula": formula, "parameters": parameters}}}


def build_features_model(*formulas, **fields):
    return {"kernel": "features", "basis": "formula", "bases": {"formula": {"formulas": formulas}}, **fields}


@pytest.fixture
def open_editor(open_lab):
    def open_editor(*arguments, **options):
        lab = open_lab(*arguments, **options)
        # The board requests a fit of half-typed text too.
        lab.allow_console_error("status of 422")
        return lab

    return open_editor


def locate_field(lab, name="k(x, y)"):
    return lab.page.get_by_role("textbox", name=name, exact=True)


def wait_for_preview(lab):
    expect(lab.page.locator(".formula-preview[aria-busy=false]").first).to_be_attached()
    expect(lab.page.locator(".formula-preview[aria-busy=true]")).to_have_count(0)
    return lab.wait_until_idle()


def assert_matches_svc(lab, gram):
    expected = SVC(kernel="precomputed", C=100, tol=1e-9).fit(gram, Y).decision_function(gram)
    np.testing.assert_allclose(lab.get_fit_response()["machines"][0]["g"], expected, atol=2e-3)


def test_a_typed_kernel_is_previewed_fitted_and_undone_in_one_step(open_editor):
    lab = open_editor({"points": MOONS})
    assert not lab.page.evaluate("performance.getEntries().some(({ name }) => name.includes('/formulas/'))")
    lab.page.get_by_role("radio", name="Your own…").check()
    field = locate_field(lab)
    field.clear()
    field.press_sequentially("exp(-σ*norm(x-y))")
    expect(locate_field(lab, "σ, free letter")).to_have_value("1")
    expect(lab.page.locator(".formula-preview .typeset")).to_contain_text("σ")
    expect(lab.page.locator("#notices")).to_contain_text("checked on these points only")
    lab.type_text("σ, free letter", "5/2")
    assert_matches_svc(lab, np.exp(-2.5 * cdist(X, X)))

    lab.page.click("#undo")
    expect(locate_field(lab, "σ, free letter")).to_have_value("1")
    lab.page.click("#undo")
    expect(field).to_have_value("exp(-norm(x - y))")
    expect(locate_field(lab, "σ, free letter")).to_have_count(0)
    lab.page.click("#redo")
    assert_matches_svc(wait_for_preview(lab), np.exp(-cdist(X, X)))


def test_an_error_is_marked_and_removes_the_boundary_but_no_value(open_editor):
    lab = open_editor({"points": MOONS, "model": build_kernel_model("exp(-a*norm(x - y))", a=3)})
    field = locate_field(lab)
    for text, marked in [("exp(-a*nrom(x - y))", "nrom"), ("1 + 𝑥<b>", "𝑥")]:
        field.fill(text)
        expect(lab.page.locator(".formula-text mark")).to_have_text(marked)
        expect(field).to_have_attribute("aria-invalid", "true")
        assert lab.get_fit_response() is None
        expect(locate_field(lab, "a, free letter")).to_have_value("3")
    expect(lab.page.locator("#legend")).not_to_contain_text("Boundary")

    field.fill("dot(x, y)")
    expect(locate_field(lab, "a, free letter")).to_have_count(0)
    field.fill("(a + dot(x, y))^2")
    expect(locate_field(lab, "a, free letter")).to_have_value("3")
    assert_matches_svc(lab, (3 + X @ X.T) ** 2)
    lab.page.get_by_role("button", name="Cauchy").click()
    assert_matches_svc(wait_for_preview(lab), 1 / (1 + cdist(X, X) ** 2))


def test_failing_points_have_their_numbers_in_the_table(open_editor):
    points = build_points([(5, 5)], [0], test=True) + XOR
    lab = open_editor({"points": points, "model": build_kernel_model("x1*y2*(1 - x2)*(1 - y1)")})
    expect(lab.page.locator("#notices")).to_contain_text("points 2 and 3")
    expect(lab.page.locator("#legend")).to_have_text("The formula fails here Test point", use_inner_text=True)
    locate_field(lab).fill("log(norm(x) + norm(y))")
    expect(lab.page.locator("#notices")).to_contain_text("It is point 4")


def test_a_test_point_where_g_is_undefined_is_an_error(open_editor):
    points = build_points([[1], [2], [8], [9]], [0, 0, 1, 1]) + build_points([[1.5], [-1]], [0, 0], test=True)
    lab = open_editor(
        {"dimension": 1, "points": points, "model": build_features_model("log(x)"), "panel": "evaluation"}
    )
    expect(lab.locate_metric("test")).to_contain_text("50%")
    expect(lab.page.locator("#confusion:visible tbody tr").first.locator("td")).to_have_text(["1", "0", "1"])


def test_rows_are_added_and_removed_with_their_weights_and_survive_a_change_of_dimension(open_editor):
    model = build_features_model("x1", "<x, x>", learner="manual", manual={"w": [2, 3], "w0": 1})
    lab = open_editor({"points": XOR, "model": model})
    expect(lab.page.locator(".weight").last).to_contain_text("· <x, x>")
    lab.page.get_by_role("button", name="Add a feature").click()
    lab.page.keyboard.type("x2")
    lab.type_text("w₃", "10")
    lab.page.get_by_role("button", name="Remove φ₁").click()
    assert wait_for_preview(lab).get_fit_response()["machines"][0]["g"] == [14, 4, 1, 17]

    lab.toggle_section("inputs")
    lab.page.locator("#fold-inputs [type=radio][value='1']").check()
    expect(lab.page.locator("#notices")).to_contain_text("Formula 2: There is no x2")
    expect(lab.page.locator(".formula-text mark")).to_have_text("x2")
    lab.page.locator("#fold-inputs [type=radio][value='2']").check()
    assert wait_for_preview(lab).get_fit_response()["machines"][0]["g"] == [14, 4, 1, 17]


def test_a_formula_stays_text_in_a_link_a_pin_a_tile_and_a_figure(open_editor):
    # As HTML, this has the tag <b>. The standard notation must not rename λ.
    text = "λ<b*x,y>"
    model = build_kernel_model(text, λ=2, b="1/4")
    lab = open_editor({"points": MOONS, "model": model, "notation": "standard", "comparison": [{"model": model}]})
    wait_for_preview(lab).page.get_by_role("button", name="Pin").click()
    expect(lab.page.locator("#legend")).to_contain_text(f"{text}, λ = 2, b = 1/4")
    expect(lab.open_panel("compare").locator(".compared")).to_contain_text(text)
    assert read_svg_text(lab).count(text) == 2

    reopened = open_editor(fragment=get_link(lab).split("#")[1])
    expect(locate_field(reopened)).to_have_value(text)
    assert reopened.get_state()["pinned"]["board"]["model"] == lab.get_state()["model"]
    assert_matches_svc(reopened, X @ X.T / 2)


def test_an_embedded_board_with_only_parameters_has_sliders_and_no_text_field(open_editor):
    lab = open_editor({"points": XOR, "model": build_kernel_model("exp(-a*norm(x - y))", a=3)})
    lab.page.goto(lab.page.url.replace("/#", "/?embed=parameters#"))
    expect(lab.page.locator(".formula-preview .typeset")).to_be_visible()
    expect(locate_field(lab, "a, free letter")).to_have_value("3")
    expect(locate_field(lab)).to_have_count(0)


def test_the_editor_is_accessible_and_fits_a_phone(open_editor):
    model = build_features_model("+".join(["sin(x1)"] * 20), "x2 +")
    lab = wait_for_preview(open_editor({"points": XOR, "model": model}, phone=True, language="es", dark=True))
    expect(lab.page.locator(".formula-preview").last).to_contain_text("incompleta")
    assert locate_field(lab, "φ₁").evaluate("(field) => field.scrollHeight <= field.clientHeight")
    assert lab.page.evaluate("document.documentElement.scrollWidth") == 390
    assert not lab.list_accessibility_violations()


def test_the_lesson_does_what_it_says(open_editor):
    lab = wait_for_lesson(open_editor(fragment="lesson=27", phone=True), 27)
    lesson = lab.page.locator("#lesson")
    expect(lesson.locator(".formula-preview .typeset")).to_be_visible()
    letter = lesson.get_by_role("textbox", name="a, free letter")
    letter.fill("-1")
    letter.press("Enter")
    expect(lab.page.locator("#notices")).to_contain_text("breaks Mercer's condition")
    field = lesson.get_by_role("textbox", name="k(x, y)")
    field.clear()
    field.press_sequentially("x1*y2", delay=100)
    expect(lab.page.locator("#notices")).to_contain_text("must be symmetric")
    expect(field).to_be_focused()
