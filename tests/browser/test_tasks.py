"""Regression, density, the ν-SVM, Parzen windows and class weights on the board."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn.svm import SVC, SVR, OneClassSVM

from tests.browser.lab import XOR, build_points, generate_points

# The readout has three significant digits.
READOUT_TOLERANCE = 6e-3
MOONS = generate_points("moons", 40, noise=0.3)
UNBALANCED = [point for index, point in enumerate(MOONS) if point["class"] == 0 or index % 8 == 1]
WIDE_VIEW = [[-3, 3], [-3, 3]]


def build_regression(rows, targets, test_count=0, **fields):
    points = [
        {"x": list(x), "class": 0, "target": target, "test": index < test_count}
        for index, (x, target) in enumerate(zip(rows, targets, strict=True))
    ]
    model = {"learner": "svr", "kernel": "rbf", "svr": {"C": 1, "epsilon": 0.1}}
    return {
        "task": "regression",
        "dimension": len(rows[0]),
        "points": points,
        "view": WIDE_VIEW,
        "model": model,
    } | fields


def generate_surface(dimension, **fields):
    X = np.random.default_rng(0).uniform(-2, 2, (30, dimension)).round(2)
    return build_regression(X.tolist(), (X[:, 0] + X[:, -1] ** 2).round(2).tolist(), **fields)


def choose_task(lab, task):
    lab.page.locator(f"#task input[value={task}]").check()
    return lab.wait_until_idle()


def choose_learner(lab, learner):
    lab.page.select_option("#learner", learner)
    return lab.wait_until_idle()


def get_scene(lab):
    script = """async (scene) => {
        const store = await import(new URL('core/store.js', document.querySelector('script[type=module]').src));
        const snapshot = store.getSnapshot();
        return {...scene.buildScene(snapshot, snapshot.session.visible), marks: scene.computeMarks(snapshot)};
    }"""
    return lab.wait_until_idle().call_module("board/scene.js", script)


def get_paths(scene, label):
    (line,) = [line for line in scene["lines"] if (line.get("label") or "").startswith(label)]
    return [np.array(path) for path in line["paths"]]


def get_training_arrays(lab, field):
    points = [point for point in lab.get_state()["points"] if not point["test"]]
    return np.array([point["x"] for point in points]), np.array([point.get(field) for point in points])


def wait_for_metric(lab, name, expected):
    def is_close():
        text = lab.locate_metric(name).inner_text().strip("%")
        return text[-1:].isdigit() and float(text) == pytest.approx(expected, rel=READOUT_TOLERANCE)

    lab.wait_until(is_close, timeout_seconds=5)


def test_switching_the_task_is_one_undo_step_and_keeps_each_board(open_lab):
    lab = open_lab({"points": MOONS, "model": {"kernel": "rbf", "svm": {"C": 5, "weights": {"1": 2}}}})
    classified = lab.get_state()
    assert choose_task(lab, "regression").get_fit_response()["status"] == "ok"
    lab.page.click("#undo")
    assert lab.get_state() == classified
    regression_points = choose_task(lab, "regression").click(3, 1.5).get_state()["points"]

    assert choose_task(lab, "density").get_fit_response()["status"] == "ok"
    assert lab.get_state()["points"] == classified["points"]
    lab.click(-0.5, 1.5).page.select_option("#example", "classified")
    assert lab.get_state()["points"] == classified["points"]
    link = lab.call_module("core/link.js", "(link, state) => link.encodeState(state)", lab.get_state())
    reopened = open_lab(fragment=link)
    assert choose_task(reopened, "regression").get_state()["points"] == regression_points
    restored = choose_task(reopened, "classification").get_state()
    assert list(restored.pop("otherTasks")) == ["regression"]
    assert restored == {name: value for name, value in classified.items() if name != "otherTasks"}


def test_the_curve_tube_slacks_and_rings_follow_a_tap_and_a_drag(open_lab):
    lab = choose_task(open_lab(), "regression").click(1, -1).drag((4, 0.4), (4, 1.5))
    X, targets = get_training_arrays(lab, "target")
    assert [(X[row, 0], targets[row]) for row in (8, -1)] == [(4, 1.5), (1, -1)]
    reference = SVR(gamma=0.5, C=1, epsilon=0.2, tol=1e-9).fit(X, targets)
    residuals = targets - reference.predict(X)
    is_outside = np.abs(residuals) > 0.2 + 1e-5

    scene = get_scene(lab)
    (curve,) = get_paths(scene, "g(x)")
    assert curve[:, 1] == pytest.approx(reference.predict(curve[:, :1]), abs=1e-4)
    for edge, offset in zip(get_paths(scene, "Tube"), (0.2, -0.2), strict=True):
        assert edge[:, 1] - curve[:, 1] == pytest.approx(offset)
    slacks = [abs(start[1] - end[1]) for start, end in get_paths(scene, "Slack")]
    assert slacks == pytest.approx(np.abs(residuals[is_outside]) - 0.2, abs=1e-4)
    is_bounded = np.abs(reference.dual_coef_[0]) == 1
    assert scene["marks"]["bounded"] == reference.support_[is_bounded].tolist()
    assert scene["marks"]["free"] == reference.support_[~is_bounded].tolist()
    wait_for_metric(lab, "training", np.sqrt(np.mean(residuals**2)))
    expect(lab.locate_metric("outside")).to_have_text(str(is_outside.sum()))

    lab.page.locator("#kernel input[value=linear]").check()
    (baseline,) = get_paths(get_scene(lab), "Least squares")
    assert baseline[:, 1] == pytest.approx(np.polyval(np.polyfit(X[:, 0], targets, 1), baseline[:, 0]))
    lab.toggle_section("display")
    lab.page.get_by_label("Least squares on the same φ").uncheck()
    expect(lab.page.locator("#legend")).not_to_contain_text("Least squares")


def test_a_target_is_set_in_the_toolbar_the_inspector_the_table_and_by_key(open_lab):
    lab = open_lab(generate_surface(2))
    lab.type_text("Target of new points", "5/2")
    lab.click(-3, 2).click(-3, 2)
    assert lab.get_state()["points"][-1] == {"x": [-3, 2], "class": 0, "test": False, "target": "5/2"}
    lab.type_text("Target of the selected point", "3")
    lab.page.locator("#board").focus()
    lab.page.keyboard.press("u")
    expect(lab.page.locator("#board-status")).to_have_text("t\u00a0=\u00a04")
    field = lab.page.locator("#points tr.selected input").last
    expect(field).to_have_value("4")
    field.fill("-1")
    field.press("Enter")
    lab.page.click("#type-point > summary")
    for index, value in enumerate(["1", "2", "3"]):
        lab.page.locator("#new-point input").nth(index).fill(value)
    lab.page.keyboard.press("Enter")
    assert [(point["x"], point["target"]) for point in lab.get_state()["points"][-2:]] == [([-3, 2], -1), ([1, 2], 3)]
    assert not lab.list_accessibility_violations()


@pytest.mark.parametrize("dimension", [2, 4])
def test_contours_are_labelled_and_share_the_points_colours(open_lab, dimension):
    state = generate_surface(dimension, test_count=8, slice={"anchor": "sliders", "values": [0] * dimension})
    lab = open_lab(state)
    X, targets = get_training_arrays(lab, "target")
    reference = SVR(gamma=1, C=1, epsilon=0.1, tol=1e-9).fit(X, targets)
    residuals = [point["target"] - reference.predict([point["x"]])[0] for point in state["points"][:8]]
    wait_for_metric(lab, "test", np.sqrt(np.mean(np.square(residuals))))

    # On a slice this view is traced without training again.
    lab.update_state(view=[[-2.5, 2.5], [-2.5, 2.5]], slice=lab.get_state()["slice"] | {"values": [0.25] * dimension})
    scene = get_scene(lab)
    assert get_paths(scene, "Least squares")
    contours = [line for line in scene["lines"] if "dash" not in line]
    labels = lab.page.locator(".tags .level").all_inner_texts()
    levels = []
    for line in contours:
        vertices = np.pad(np.vstack(line["paths"]), [(0, 0), (0, dimension - 2)], constant_values=0.25)
        values = reference.predict(vertices)
        assert np.ptp(values) < 0.03
        levels.append(round(np.median(values), 2))
        script = "(style, [state, target]) => style.createPointStyler(state)({target}).token"
        assert lab.call_module("board/point-style.js", script, [lab.get_state(), levels[-1]]) == line["colour"]
    assert len(labels) >= 2
    assert {float(label.replace("−", "-")) for label in labels} <= set(levels)
    figure = lab.call_module("board/figure.js", "(figure) => figure.buildBoardFigure()")
    assert sum(len(trace["x"]) for trace in figure["data"] if trace["name"].startswith("t ≈")) == 30
    assert set(labels) & {annotation["text"] for annotation in figure["layout"]["annotations"]}


def test_the_epsilon_slider_suits_the_spread_of_the_targets(open_lab):
    lab = open_lab(build_regression([[0], [1], [2]], [0, 9000, 3000]))
    lab.page.get_by_role("slider", name="ε").press("End")
    assert 3000 <= lab.get_state()["model"]["svr"]["epsilon"] <= 9000


def test_a_regression_is_probed_pinned_and_given_test_points(open_lab):
    lab = choose_task(open_lab(), "regression")
    lab.page.select_option("#example", "sinc")
    lab.wait_until(lambda: len(lab.get_state()["points"]) == 100)
    (curve,) = get_paths(get_scene(lab), "g(x)")
    lab.page.click("#pin")
    choose_learner(lab, "least_squares")
    (pinned,) = get_paths(get_scene(lab), "Pinned")
    assert np.interp(curve[:, 0], *pinned.T) == pytest.approx(curve[:, 1], abs=0.01)

    lab.toggle_section("test")
    lab.page.click("#fresh")
    lab.wait_until(lambda: len(lab.get_state()["points"]) == 200)
    X, targets = get_training_arrays(lab, "target")
    parabola = np.polynomial.Polynomial.fit(X[:, 0], targets, 2)
    residuals = [point["target"] - parabola(point["x"][0]) for point in lab.get_state()["points"][100:]]
    wait_for_metric(lab, "test", np.sqrt(np.mean(np.square(residuals))))
    lab.page.click("#more-tools")
    lab.page.click("#probe")
    lab.click(1, 0.5)
    expect(lab.page.locator(".pin.probe")).to_contain_text(f"{parabola(1):.4g}")


def test_the_one_class_readout_bounds_nu_and_parzen_makes_every_point_a_centre(open_lab):
    lab = choose_task(open_lab(), "density").click(-2, -2)
    X, _ = get_training_arrays(lab, "class")
    reference = OneClassSVM(gamma=0.5, nu=0.3, tol=1e-9).fit(X)
    outliers = np.flatnonzero(reference.decision_function(X) < -1e-5).tolist()
    scene = get_scene(lab)
    assert scene["marks"]["wrong"] == outliers
    assert scene["marks"]["bounded"] == reference.support_[reference.dual_coef_[0] == 1].tolist()
    assert np.abs(reference.decision_function(np.vstack(get_paths(scene, "Boundary")))).max() < 0.01
    assert len(scene["fills"]) == 1
    wait_for_metric(lab, "outliers", 100 * len(outliers) / len(X))
    wait_for_metric(lab, "support", 100 * len(reference.support_) / len(X))
    expect(lab.locate_metric("nu")).to_have_text("≤ 30% ≤")
    expect(lab.page.locator("#legend")).to_contain_text("Outlier")

    scene = get_scene(choose_learner(lab, "parzen"))
    assert scene["marks"]["window"] == list(range(len(X)))
    assert get_paths(scene, "Contours of the density")
    expect(lab.page.locator("#kernel, #basis")).to_have_count(0)

    lab.page.select_option("#example", "two_peaks")
    lab.wait_until(lambda: lab.get_state()["view"][1][1] < 1)
    X, _ = get_training_arrays(lab, "class")
    (curve,) = get_paths(get_scene(lab), "Density")
    assert curve[:, 1] == pytest.approx(np.sqrt(2 / np.pi) * np.exp(-2 * (curve[:, :1] - X.T) ** 2).mean(axis=1))
    assert curve[:, 1].max() < lab.get_state()["view"][1][1]
    boundary = np.array([path[0, :1] for path in get_paths(get_scene(choose_learner(lab, "one_class")), "Boundary")])
    assert OneClassSVM(gamma=0.5, nu=0.3, tol=1e-9).fit(X).decision_function(boundary) == pytest.approx(0, abs=1e-3)


def test_an_infeasible_nu_has_a_remedy_and_the_equivalent_cost_gives_the_same_machine(open_lab):
    lab = open_lab({"points": UNBALANCED, "model": {"kernel": "rbf", "nu_svm": {"nu": 0.9}}})
    choose_learner(lab, "nu_svm")
    expect(lab.page.locator("#notices")).to_contain_text("0.4")
    lab.page.locator("#notices .button").click()
    assert lab.get_fit_response()["status"] == "ok"
    lab.type_text("ν, bound on the shares", "0.3")
    (machine,) = lab.get_fit_response()["machines"]
    wait_for_metric(lab, "cost", machine["C"])
    X, classes = get_training_arrays(lab, "class")
    reference = SVC(C=machine["C"], gamma=1, tol=1e-9).fit(X, classes == 0)
    assert machine["g"] == pytest.approx(reference.decision_function(X), abs=1e-4)
    assert get_scene(lab)["marks"]["bounded"] == sorted(
        reference.support_[abs(reference.dual_coef_[0]) == machine["C"]]
    )

    (machine,) = choose_learner(lab, "parzen").get_fit_response()["machines"]
    windows = np.exp(-((X[:, None] - X) ** 2).sum(axis=2)) / np.pi
    assert machine["g"] == pytest.approx(windows @ (1 - 2 * classes) / len(X))
    expect(lab.locate_metric("centres")).to_have_text(str(len(X)))
    expect(lab.locate_metric("margin")).to_be_hidden()


def test_class_weights_set_the_rings_and_survive_renaming_and_deleting(open_lab):
    classes = [{"id": id_, "name": name} for id_, name in enumerate("abc")]
    lab = open_lab({"points": UNBALANCED, "classes": classes, "model": {"kernel": "rbf", "svm": {"C": 1}}})
    lab.toggle_section("weights")
    lab.type_text("Weight of b", "4")
    lab.type_text("Weight of c", "9")
    lab.toggle_section("classes")
    lab.page.locator(".class-row input").nth(1).fill("renamed")
    lab.page.keyboard.press("Enter")
    lab.page.locator(".class-row button").nth(2).click()
    assert lab.get_state()["model"]["svm"]["weights"] == {"1": 4}

    X, ids = get_training_arrays(lab, "class")
    reference = SVC(C=1, gamma=1, class_weight={1: 4}, tol=1e-9).fit(X, ids)
    assert lab.get_fit_response()["machines"][0]["g"] == pytest.approx(-reference.decision_function(X), abs=1e-4)
    is_bounded = np.abs(reference.dual_coef_[0]) == np.where(ids[reference.support_], 4, 1)
    assert get_scene(lab)["marks"]["bounded"] == sorted(reference.support_[is_bounded])
    lab.page.click("#undo")
    assert lab.get_state()["model"]["svm"]["weights"] == {"1": 4, "2": 9}
    lab.page.get_by_role("button", name="Balance").click()
    assert lab.get_state()["model"]["svm"]["weights"] == {"0": 0.625, "1": 2.5}


def test_a_hidden_solution_leaks_nothing_of_any_task(open_lab):
    lab = open_lab({"points": XOR, "model": {"manual": {"w": [7]}}})
    lab.page.click("#pin")
    choose_task(lab, "regression").page.click("#pin")
    lab.page.keyboard.press("h")
    scene = get_scene(lab)
    assert not any([scene["lines"], scene["fills"], *scene["marks"].values()])
    expect(lab.page.locator("#readout [data-figure]:visible dd")).to_have_text(["?"] * 3)
    expect(lab.locate_column("g").first).to_have_text("–")
    shared = lab.call_module("core/redaction.js", "(module, state) => module.redactForLink(state)", lab.get_state())
    classified = shared["otherTasks"]["classification"]
    assert [shared["pinned"], classified["pinned"], classified["model"]["manual"]["w"]] == [None, None, []]

    script = "(module, state) => module.convertToExercise(state, false)"
    exercise = lab.update_state(**lab.call_module("core/redaction.js", script, lab.get_state())).get_state()
    assert exercise["otherTasks"] == {}
    lab.call_module("controls/model.js", "(controls) => controls.chooseTask('density')")
    assert lab.drag((4, 0.4), (4, 1.5)).get_state() == exercise


def test_a_curve_breaks_at_a_pole_and_an_undefined_g_is_named(open_lab):
    model = {"learner": "least_squares", "basis": "formula", "bases": {"formula": {"formulas": ["1/x1"]}}}
    lab = open_lab(build_regression([[0], [-2], [-1], [1], [2]], [0, -0.5, -1, 1, 0.5], test_count=1, model=model))
    left, right = get_paths(get_scene(lab), "g(x)")
    assert left[:, 0].max() < 0 < right[:, 0].min()
    expect(lab.locate_column("g").first).to_have_text("undef.")
    expect(lab.locate_metric("test")).to_have_text("undefined")
    lab.call_module("board/edits.js", "(edits) => edits.setProbe([0])")
    expect(lab.page.locator(".pin.probe")).to_contain_text("g is undefined")


@pytest.mark.parametrize("task", ["regression", "density"])
def test_nothing_is_cut_off_on_a_phone(open_lab, task):
    state = generate_surface(2, test_count=8)
    if task == "density":
        state |= {"task": task, "model": {"learner": "one_class", "kernel": "rbf", "one_class": {"nu": 0.35}}}
    lab = open_lab(state, phone=True, language="es")
    expect(lab.locate_metric("test")).to_contain_text(re.compile(r"\d"))
    overflowing = lab.page.locator("html, #readout dl, #readout dl > div, :has(> #points)").evaluate_all(
        "(nodes) => nodes.filter((node) => node.scrollWidth > node.clientWidth + 1).map((node) => node.innerText)"
    )
    assert overflowing == []


def test_a_lesson_offers_the_soft_margin_unless_the_model_is_linear(open_lab):
    points = build_points([(0, 0), (0, 0), (1, 1)], [0, 1, 1])
    lab = open_lab(fragment="lesson=1")
    model = lab.get_state()["model"] | {"learner": "svm", "svm": {"C": 1, "hard": True}}
    for kernel, button_count in [("rbf", 1), ("linear", 0)]:
        lab.update_state(dimension=2, view=WIDE_VIEW, points=points, model=model | {"kernel": kernel})
        assert lab.get_fit_response()["status"] == "not_separable"
        expect(lab.page.locator("#notices .notice")).to_have_count(1)
        expect(lab.page.get_by_role("button", name="Use a soft margin")).to_have_count(button_count)


def test_a_withheld_test_error_is_not_marked_on_the_board(open_lab):
    lab = open_lab({"points": XOR + build_points([(0, 0.9)], [1], test=True)})
    assert get_scene(lab)["marks"]["wrong"] == [4]
    lab.open_panel("search")
    expect(lab.locate_metric("test")).to_have_text("Withheld")
    assert get_scene(lab)["marks"]["wrong"] == []
    lab.call_module("core/store.js", "(store) => store.selectPoint(4)")
    expect(lab.page.locator("#inspector .derived")).to_have_text("")
