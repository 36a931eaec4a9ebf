"""The board above two features."""

import numpy as np
from playwright.sync_api import expect
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from tests.browser.lab import build_points

WINE = load_wine()
X, Y = WINE.data[WINE.target < 2], WINE.target[WINE.target < 2]
ORACLE = make_pipeline(StandardScaler(), SVC(C=0.5, gamma=0.05, tol=1e-9)).fit(X, np.where(Y == 0, 1, -1))
READ_SCENE = """async ({buildScene, computeMarks}) => {
  const store = await import(new URL("core/store.js", document.querySelector("script[type=module]").src));
  const snapshot = store.getSnapshot();
  return {lines: buildScene(snapshot, snapshot.session.visible).lines, marks: computeMarks(snapshot)};
}"""


def build_state(rows=X, classes=Y, names=WINE.feature_names, **fields):
    return {
        "dimension": rows.shape[1],
        "points": build_points(rows.tolist(), classes),
        "axes": list(names),
        "view": [[column.min() - 0.5, column.max() + 0.5] for column in rows.T[:2]],
        "scale": "standard",
        "model": {"kernel": "rbf", "kernels": {"rbf": {"lambda": 0.05}}, "svm": {"C": 0.5, "hard": False}},
    } | fields


def record_fits(lab):
    """Return a list that grows by each request to /api/fit."""
    requests = []
    lab.page.on("request", lambda request: request.url.endswith("api/fit") and requests.append(request))
    return requests


def get_scene(lab):
    return lab.call_module("board/scene.js", READ_SCENE)


def assert_lines_are_exact(lab, anchor, features):
    """Check the drawn boundary and margins against scikit-learn, with the other features at `anchor`."""
    lines = get_scene(lab.wait_until_idle())["lines"]
    levels = {"ink": 0, "class-0": 1, "class-1": -1}
    assert "ink" in [line["colour"] for line in lines]
    for line in lines:
        vertices = np.concatenate(line["paths"])
        rows = np.tile(anchor, (len(vertices), 1))
        rows[:, features] = vertices
        assert np.allclose(ORACLE.decision_function(rows), levels[line["colour"]], atol=2e-3)


def choose_pair(lab, x, y):
    lab.page.click("#choose-axes")
    lab.page.get_by_role("combobox", name="Horizontal").select_option(label=x)
    lab.page.get_by_role("combobox", name="Vertical").select_option(label=y)
    lab.page.keyboard.press("Escape")


def test_every_view_is_exact_and_none_refits_or_changes_the_data(open_lab):
    lab = open_lab(build_state())
    page, fits, points, marks = lab.page, record_fits(lab), lab.get_state()["points"], get_scene(lab)["marks"]
    anchor = np.median(X, axis=0)
    expect(page.locator("#slice")).to_contain_text("A slice of 13 features, the others at their medians")
    assert_lines_are_exact(lab, anchor, [0, 1])
    # Several points are on the wrong side of this slice, and only the model's own errors are marked.
    expected_wrong = np.flatnonzero((ORACLE.decision_function(X) > 0) != (Y == 0))
    on_slice = np.column_stack([X[:, :2], np.tile(anchor[2:], (len(X), 1))])
    assert np.sum((ORACLE.decision_function(on_slice) > 0) != (Y == 0)) > len(expected_wrong) + 3
    assert marks["wrong"] == expected_wrong.tolist()
    assert sorted(marks["free"] + marks["bounded"]) == sorted(ORACLE[-1].support_)

    choose_pair(lab, "proline", "alcohol")
    assert_lines_are_exact(lab, anchor, [12, 0])
    expect(page.locator("#board .xtitle")).to_have_text("proline")

    page.get_by_role("radio", name="Sliders").check()
    lab.type_text("ash", "2.9")
    page.get_by_role("slider", name="hue").press("Home")
    anchor[[2, 10]] = 2.9, lab.get_state()["slice"]["values"][10]
    assert anchor[10] <= X[:, 10].min()
    page.get_by_role("button", name="Zoom out").click()
    assert_lines_are_exact(lab, anchor, [12, 0])

    page.get_by_role("radio", name="A point").check()
    page.get_by_role("button", name="Select point 5", exact=True).click()
    expect(page.locator("#slice")).to_contain_text("through point 5")
    assert_lines_are_exact(lab, X[4], [12, 0])

    page.click("#more-tools")
    page.click("#probe")
    lab.click(900, 13)
    probe = X[4].copy()
    probe[[12, 0]] = lab.get_session()["probe"]
    assert np.isclose(
        lab.get_fit_response()["machines"][0]["probe_g"][-1], ORACLE.decision_function([probe])[0], atol=1e-5
    )

    page.click("#choose-axes")
    page.click("#show-components")
    expect(page.locator("#board .xtitle")).to_contain_text("Component 1 (")
    figure = lab.wait_until_idle().call_module("board/figure.js", "(module) => module.buildBoardFigure()")
    assert "A slice of" in figure["layout"]["legend"]["title"]["text"]
    assert (fits, lab.get_state()["points"], get_scene(lab)["marks"]) == ([], points, marks)
    expect(page.locator("#undo")).to_be_disabled()

    state = lab.get_state()
    page.reload()
    assert lab.wait_until_idle().get_state() == state


def test_lines_of_another_pair_are_not_drawn_and_a_pinned_boundary_is_traced_without_a_refit(open_lab):
    lab = open_lab(build_state())
    with lab.page.expect_response("**/api/fit"):
        lab.page.click("#pin")
    held, fits = [], record_fits(lab)
    lab.page.route("**/api/trace", lambda route: held.append(route))
    lab.call_module("slice/edits.js", "(edits) => edits.showFeatures([12, 0])")
    lab.wait_until(lambda: len(held) == 2)
    assert get_scene(lab)["lines"] == []
    lab.page.unroute("**/api/trace")
    lines = lab.wait_until(lambda: len(lines := get_scene(lab)["lines"]) == 4 and lines)
    assert np.allclose(np.concatenate(lines[0]["paths"]), np.concatenate(lines[-1]["paths"]))
    assert fits == []


def test_edits_need_a_tool_and_change_only_what_is_shown(open_lab):
    lab = open_lab(build_state())
    page, index = lab.page, int(X[:, 1].argmax())
    lab.click(14.5, 5).drag(X[index, :2], (11.5, 5))
    assert lab.get_coordinates() == X.tolist()

    page.click("[data-class='1']")
    lab.drag(X[index, :2], (12, 5))
    moved = lab.get_coordinates()[index]
    assert np.allclose(moved[:2], (12, 5), atol=0.1)
    assert moved[2:] == X[index, 2:].tolist()
    lab.type_text("proline of the selected point", "700")
    assert lab.get_coordinates()[index] == [*moved[:-1], 700]

    medians = np.median(lab.get_coordinates(), axis=0)
    lab.click(14, 5)
    assert np.allclose(lab.get_coordinates()[-1], [14, 5, *medians[2:]])
    expect(page.locator("#toasts")).to_contain_text("Added on this slice")
    page.click("#undo")
    coordinates = lab.get_coordinates()
    assert len(coordinates) == len(X)

    page.click("#choose-axes")
    page.click("#show-components")
    position = lab.call_module(
        "core/slice.js", "(module, state) => module.getBoardPosition(state, state.points[0])", lab.get_state()
    )
    lab.wait_until_idle().drag(position, (0, 0))
    expect(page.locator("#toasts")).to_contain_text("would change all its features")
    assert lab.get_coordinates() == coordinates

    page.click("#clear")
    assert lab.wait_until_idle().click(1, 1).get_coordinates() == [[1, 1]]


def test_training_on_the_shown_pair_and_the_way_back_are_one_tap_each(open_lab):
    lab = open_lab(build_state())
    choose_pair(lab, "proline", "ash")
    lab.page.click("#train-on-two")
    assert lab.wait_until_idle().get_coordinates() == X[:, [12, 2]].tolist()
    expect(lab.page.locator("#select")).to_be_hidden()
    lab.page.click("#train-on-all")
    assert lab.wait_until_idle().get_coordinates() == X.tolist()
    expect(lab.page.locator("#select")).to_have_attribute("aria-pressed", "true")


def test_the_scatter_matrix_reaches_any_pair_by_keyboard_and_fits_a_phone(open_lab):
    data = load_breast_cancer()
    lab = open_lab(build_state(data.data[:150], data.target[:150], data.feature_names), phone=True, language="es")
    page = lab.page
    page.tap("#choose-axes")
    assert page.locator("html, dialog").evaluate_all("(all) => all.every((e) => e.scrollWidth <= e.clientWidth)")
    assert lab.list_accessibility_violations() == []
    for key in ["ArrowRight"] * 7 + ["ArrowDown"] * 4 + ["Enter"]:
        page.keyboard.press(key)
    assert lab.get_state()["slice"]["features"] == [7, 5]
    expect(page.locator("#choose-axes")).to_be_focused()
    page.get_by_role("radio", name="Deslizadores").check()
    expect(page.locator("#slice-sliders [type=range]")).to_have_count(28)
    assert lab.list_accessibility_violations() == []


def test_the_model_controls_work_with_100_features(open_lab):
    rows = np.random.default_rng(1).normal(size=(40, 100)).round(2)
    model = {"learner": "logistic", "basis": "polynomial", "bases": {"polynomial": {"degree": 10}}}
    lab = open_lab(build_state(rows, rows[:, 0] > 0, ["", ""], model=model))
    page = lab.page
    expect(page.locator("#notices")).to_contain_text("the limit is 600")
    page.locator("#notices .button").click()
    assert lab.get_fit_response()["status"] == "ok"

    page.select_option("#learner", "manual")
    expect(page.locator("#model")).to_contain_text("At most 600 weights")
    lab.allow_console_error("422")
    page.locator("#basis [value=terms]").check()
    page.locator("#model select").last.select_option(label="x₁x₂x₁₀₀")
    lab.type_text("w₄", "2")
    scaled = StandardScaler().fit_transform(rows)
    expected = -0.5 + scaled[:, 0] + 2 * scaled[:, [0, 1, 99]].prod(axis=1)
    assert np.allclose(lab.get_fit_response()["machines"][0]["g"], expected)


def test_the_plane_loads_nothing_of_the_slice_bar(open_lab):
    lab = open_lab()
    names = lab.page.evaluate("() => performance.getEntriesByType('resource').map(({name}) => name)")
    assert [name.rsplit("/", 1)[1] for name in names if "/slice/" in name] == ["loader.js"]
    expect(lab.page.locator("#slice > *, #select:visible")).to_have_count(0)
