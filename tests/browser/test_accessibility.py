"""Every view passes axe and fits its screen, and the board needs no pointer."""

import pytest
from playwright.sync_api import expect

from tests.browser.lab import XOR, XOR_ALPHA, build_points, generate_points

COMPLEX_STATE = {
    "classes": [{"id": id_, "name": f"A rather long name {id_}"} for id_ in range(3)],
    "points": XOR
    + build_points([(0.1, 0.1), (2, 2)], [0, 2])
    + build_points([(0.2, 0.9), (1, 1.1)], [0, 0], test=True),
    "display": {"machine": 0, "slacks": True},
    "model": {"kernel": "features", "basis": "terms", "svm": {"C": 1}},
}
SCREENS = pytest.mark.parametrize(
    "screen", [{}, {"phone": True, "dark": True, "language": "es"}], ids=["desktop-light", "phone-dark"]
)
PENDING_PANEL = "#panel :is(progress, [aria-busy=true], [data-current=false], [data-phase=stale]):visible"


def list_violations(lab):
    """Return axe's violations, and any horizontal overflow."""
    expect(lab.page.locator(PENDING_PANEL)).to_have_count(0, timeout=60_000)
    too_wide = lab.page.evaluate("document.documentElement.scrollWidth") > lab.page.viewport_size["width"]
    return lab.list_accessibility_violations() + ["too wide"] * too_wide


@SCREENS
def test_a_page_with_every_control_is_accessible(open_lab, screen):
    lab = open_lab(COMPLEX_STATE, **screen).click(0, 1)
    lab.page.locator(".fold").evaluate_all("(folds) => folds.forEach((fold) => fold.open = true)")
    lab.page.locator(".menu summary").first.click()
    assert not list_violations(lab)
    lab.page.click("#projector")
    assert not list_violations(lab.wait_until_idle())


@SCREENS
def test_every_panel_and_dialog_is_accessible(open_lab, screen):
    points = generate_points("moons", 12) + generate_points("moons", 12, seed=2, test=True)
    lab = open_lab({"points": points}, **screen)
    violations = {}
    for name in lab.page.locator("[data-opens]").evaluate_all("(all) => all.map((one) => one.dataset.opens)"):
        learner = {"prior": "logistic", "network": "logistic"}.get(name, "svm")
        kernel = {"weights": "linear", "search": "rbf"}.get(name, "polynomial")
        lab.update_state(model=lab.get_state()["model"] | {"learner": learner, "kernel": kernel})
        panel = lab.open_panel(name)
        if name == "import":
            content = b"a,b,class\n0,1,x\n1,,y\n1,0,y\n"
            panel.locator("[type=file]").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": content})
            panel.locator("table").first.wait_for()
        violations[name] = list_violations(lab)
        if name == "share":
            panel.get_by_role("button", name="QR").click()
            lab.page.locator("dialog[open]").wait_for()
            violations["QR code"] = list_violations(lab)
            lab.page.keyboard.press("Escape")
    assert len(violations) > 13
    assert not {name: subset for name, subset in violations.items() if subset}


@SCREENS
def test_the_lessons_are_accessible(open_lab, screen):
    lab = open_lab(**screen)
    lab.page.click("#open-lessons")
    lab.page.locator("#lesson li a").first.wait_for()
    assert not list_violations(lab)
    # Between them: a notice, handles on the board, a 1-D board and long formulas.
    for number in (1, 8, 9, 14):
        lab.page.goto(f"{lab.url}/#lesson={number}")
        lab.page.locator(f"article[data-lesson^='{number:02}']").wait_for()
        assert not list_violations(lab.wait_until_idle()), number


def test_xor_by_keyboard_alone(open_lab):
    lab = open_lab()
    keys = lab.page.keyboard

    def tab_to(id_):
        lab.wait_until(lambda: keys.press("Tab") or lab.page.evaluate("document.activeElement.id") == id_)

    tab_to("clear")
    keys.press("Enter")
    tab_to("board")
    expect(lab.page.locator("#board-help")).to_be_visible()
    route = "Left Up Enter Right Right Down Down Enter 2 Left Left Enter Right Right Up Up Enter"
    for key in route.split():
        keys.press(key if key in ("Enter", "2") else f"Arrow{key}")
    expect(lab.locate_column("alpha")).to_have_text(XOR_ALPHA)
    for key in ("Enter", "Shift+ArrowRight"):
        keys.press(key)
    assert lab.get_coordinates()[3] == [1.05, 1]
    keys.press("Delete")
    assert lab.get_state()["points"] == XOR[:3]
