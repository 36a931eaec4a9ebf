"""Every panel under every task and learner, and the files of a regression and a density."""

from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn.svm import SVC, SVR

from tests.browser.lab import PENDING_VIEW, generate_points
from tests.browser.lessons import wait_for_panel

MOONS = generate_points("moons", 16, noise=0.25)
X = np.array([point["x"] for point in MOONS])
TARGETS = (np.sin(3 * X[:, 0]) + X[:, 1]).round(2)
SURFACE = [point | {"class": 0, "target": float(target)} for point, target in zip(MOONS, TARGETS, strict=True)]
CURVE = [point | {"x": point["x"][:1]} for point in SURFACE]


def build_board(task, learner, points=MOONS, **settings):
    model = {"learner": learner, "kernel": "rbf", **settings}
    return {"task": task, "dimension": len(points[0]["x"]), "points": points, "model": model}


BOARDS = {
    "svr": build_board("regression", "svr", CURVE),
    "least squares": build_board("regression", "least_squares", SURFACE),
    "one class": build_board("density", "one_class", one_class={"nu": 0.3}),
    "parzen density": build_board("density", "parzen"),
    "parzen": build_board("classification", "parzen"),
    "nu": build_board("classification", "nu_svm"),
    "weights": build_board("classification", "svm", svm={"C": 1, "weights": {"1": 4}}),
}
# What each panel shows once it works. No line separates the sample, and the learners have no prior.
CONTENTS = {
    "worked": ".step-body math",
    "compare": "button.primary",
    "network": ".listing td",
    "space": ".scene canvas",
    "weights": ".unsuited",
    "steps": "[data-series=optimum] dd",
    "losses": ".loss-totals td",
    "degrees": "[data-degree] button",
    "prior": ".unsuited button",
    "search": ".note.good button",
    "evaluation": ".class-metrics td",
    "cover": ".verdicts b",
    "bayes": ".errors td",
    "room": "button.primary",
    "exercises": "select",
    "practice": "#next-exercise",
    "import": ".drop-zone",
    "share": "input[readonly]",
    "export": ".export button",
}
CLASS_PANELS = {"space", "weights", "degrees", "prior", "search", "evaluation", "cover", "bayes"}
UNSUITED_PANELS = {
    "svr": CLASS_PANELS,
    "least squares": CLASS_PANELS | {"steps"},
    "one class": CLASS_PANELS | {"losses"},
    "parzen density": CLASS_PANELS | {"losses", "steps"},
    "parzen": {"steps", "degrees"},
    "nu": set(),
    "weights": set(),
}


def call_store(lab, name, *arguments):
    lab.call_module("core/store.js", "(store, [name, values]) => void store[name](...values)", [name, arguments])
    return lab.wait_until_idle()


def wait_for_view(lab):
    wait_for_panel(lab).page.wait_for_selector(PENDING_VIEW, state="detached")
    return lab.page.locator("#panel")


def download_csv(lab):
    panel = lab.open_panel("export")
    with lab.page.expect_download() as download:
        panel.get_by_role("button", name="CSV").click()
    return Path(download.value.path()).read_bytes()


def choose_file(lab, content, role="New board"):
    panel = lab.open_panel("import")
    panel.get_by_role("radio", name=role).click()
    panel.locator("input[type=file]").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": content})
    return panel


def accept_import(lab):
    lab.page.locator("[data-focus=accept]").click()
    return lab.wait_until_idle().get_state()


@pytest.mark.parametrize("board", BOARDS)
def test_every_panel_works_or_offers_what_it_needs(open_lab, board):
    lab = open_lab(BOARDS[board])
    for name, content in CONTENTS.items():
        call_store(lab, "openPanel", name)
        body = lab.page.locator(f"[data-panel={name}][data-mounted]")
        selector = "[data-requirement] button" if name in UNSUITED_PANELS[board] else content
        expect(body.locator(f"{selector}:visible").first, name).to_be_attached(timeout=20_000)
        expect(body.locator("[data-requirement]"), name).to_have_count(int(name in UNSUITED_PANELS[board]))
        assert not {"NaN", "null"} & set(body.inner_text().split()), name


def test_a_remedy_opens_the_panel_and_undo_closes_it_again(open_lab):
    lab = open_lab(BOARDS["parzen density"] | {"panel": "steps"})
    panel = wait_for_view(lab)
    panel.get_by_role("button", name="One-class SVM").click()
    expect(panel.locator(".step-description")).to_contain_text("meet the constraints")
    call_store(lab, "undo")
    expect(panel.locator("[data-requirement=steps]")).to_be_visible()
    assert lab.get_session()["overlays"].get("steps") is None
    lab.open_panel("evaluation").get_by_role("button", name="Switch to classification").click()
    expect(panel.locator(".class-metrics")).to_be_visible()


@pytest.mark.parametrize(("name", "selector"), [("steps", "[data-series=optimum] dd"), ("losses", "[aria-current] td")])
def test_undo_and_redo_cross_edits_and_tasks_with_the_panel_open(open_lab, name, selector):
    lab = open_lab(BOARDS["weights"] | {"panel": name, "panels": {"steps": {"step": 3}}})
    value = lab.page.locator(f"#panel {selector}").last
    edits = [
        lambda: lab.update_state(points=MOONS[:9]),
        lambda: lab.page.locator("#controls").get_by_role("radio", name="Regress").click(),
        lambda: lab.update_state(points=CURVE),
    ]
    texts = [value.inner_text()]
    for edit in edits:
        edit()
        expect(value).not_to_have_text(texts[-1])
        texts.append(wait_for_view(lab.wait_until_idle()) and value.inner_text())
    for action, expected in [*(("undo", text) for text in texts[-2::-1]), *(("redo", text) for text in texts[1:])]:
        call_store(lab, action)
        expect(value).to_have_text(expected)


def test_the_totals_of_the_losses_are_those_of_scikit_learn(open_lab):
    def read_total(lab, name):
        return float(lab.page.locator(f"[data-loss={name}] td").last.inner_text())

    y = np.array([1 - 2 * point["class"] for point in MOONS])
    g = SVC(gamma=1, class_weight={-1: 4}, tol=1e-8).fit(X, y).decision_function(X)
    lab = open_lab(BOARDS["weights"] | {"panel": "losses"})
    assert read_total(lab, "hinge") == pytest.approx(np.where(y < 0, 4, 1) @ (1 - y * g).clip(0), rel=1e-3)
    residual = TARGETS - SVR(gamma=1, tol=1e-8).fit(X[:, :1], TARGETS).predict(X[:, :1])
    lab = open_lab(BOARDS["svr"] | {"panel": "losses"})
    assert read_total(lab, "insensitive") == pytest.approx((abs(residual) - 0.1).clip(0).sum(), rel=1e-3)
    assert read_total(lab, "squared") == pytest.approx(residual @ residual, rel=1e-3)


@pytest.mark.parametrize(
    ("board", "button", "metrics"),
    [("svr", "Compare the kernels", ["training"] * 4), ("one class", "Compare the learners", ["outliers", "centres"])],
)
def test_each_compared_tile_has_the_metrics_of_its_task(open_lab, board, button, metrics):
    lab = open_lab(BOARDS[board] | {"panel": "compare"})
    lab.page.get_by_role("button", name=button).click()
    tiles = lab.page.locator(".compared[aria-busy=false]")
    expect(tiles).to_have_count(len(metrics))
    tiles.first.locator(".tile-title").click()
    for index, metric in enumerate(metrics[:2]):
        tiles.nth(index).locator(".tile-title").click()
        expect(tiles.nth(index).locator(f"[data-metric={metric}] dd")).to_have_text(
            lab.wait_until_idle().locate_metric(metric).inner_text()
        )


def test_a_regression_file_takes_another_target_and_a_test_set_and_survives_an_export(open_lab):
    lab = open_lab()
    panel = choose_file(lab, b"size,age,town,price\n1.5,2,a,10.5\n2,7,b,12\n3,,c,15.25\n4.5,1,a,\n5,3,b,21")
    panel.get_by_role("radio", name="Regress").click()
    expect(panel.get_by_label("Target")).to_contain_text("price")
    state = accept_import(lab)
    assert (state["task"], [point["target"] for point in state["points"]]) == ("regression", [10.5, 12, 21])
    lab.page.click("#columns > summary")
    lab.page.locator("#columns").get_by_label("Target").select_option(label="age")
    state = lab.wait_until_idle().get_state()
    assert [(*point["x"], point["target"]) for point in state["points"]] == [(1.5, 2), (2, 7), (4.5, 1), (5, 3)]
    choose_file(lab, b"age,size\n9,6\n8,7", "Test set")
    expect(lab.page.locator("#panel").get_by_label("Target").locator(":checked")).to_have_text("age")
    state = accept_import(lab)
    assert [(*point["x"], point["target"]) for point in state["points"] if point["test"]] == [(6, 9), (7, 8)]
    other = open_lab()
    choose_file(other, download_csv(lab))
    expect(other.page.locator("#panel").get_by_label("Target")).to_be_visible()
    restored = accept_import(other)
    assert (restored["task"], restored["points"]) == ("regression", state["points"])
    assert len(restored["table"]["omitted"]) == 1
    other.page.reload()
    assert other.wait_until_idle().get_state()["points"] == state["points"]


def test_the_starting_regression_adapts_to_large_targets(open_lab):
    lab, areas = open_lab(), np.arange(40, 200, 8)
    # The file is first read for classification, and has too many classes for that.
    lab.allow_console_error("422")
    prices = 2500 * areas
    rows = "".join(f"\n{area},{price}" for area, price in zip(areas, prices, strict=True))
    choose_file(lab, f"area,price{rows}".encode()).get_by_role("radio", name="Regress").click()
    expect(lab.page.locator("#panel").get_by_label("Target")).to_contain_text("price")
    accept_import(lab)
    assert lab.wait_until_idle().get_fit_response()["rmse"] < prices.std() / 4


def test_a_density_takes_one_column_and_a_test_set_and_survives_an_export(open_lab):
    lab = open_lab(BOARDS["one class"])
    choose_file(lab, b"height\n1.5\n1.75\n2.5\n4")
    assert accept_import(lab)["dimension"] == 1
    choose_file(lab, b"height,name\n3,p\n9,q", "Test set")
    points = accept_import(lab)["points"]
    assert [(*point["x"], point["test"]) for point in points][3:] == [(4, False), (3, True), (9, True)]
    other = open_lab()
    # The file is first read for the board's task, in which it has no class.
    other.allow_console_error("422")
    choose_file(other, download_csv(lab))
    restored = accept_import(other)
    assert (restored["task"], restored["points"], restored["axes"][0]) == ("density", points, "height")
    assert call_store(other, "undo").get_state()["task"] == "classification"


def test_an_embedded_board_and_a_widgets_document_keep_the_task_and_the_model(open_lab):
    lab = open_lab(BOARDS["svr"])
    lab.page.goto(lab.page.url.replace("/#", "/?embed=readout,parameters#"))
    expect(lab.wait_until_idle().page.locator("[data-figure=training]")).to_contain_text("RMSE")
    points, kernel = {"points": [[0], [1], [3]], "scale": "none"}, {"type": "rbf", "lambda": 2}
    weighted = {"type": "svm", "C": 2, "class_weights": {"b": 3}, "kernel": kernel}
    problems = [
        points | {"targets": [1, 0.5, 2], "model": {"type": "svr", "C": 2, "epsilon": 0.3, "kernel": kernel}},
        points | {"model": {"type": "one_class", "nu": 0.5, "kernel": kernel}},
        points | {"model": {"type": "parzen", "lambda": 3}},
        points | {"labels": list("abb"), "classes": list("ab"), "model": weighted},
    ]
    script = """({startDocumentSync}, problem) => void startDocumentSync({
        getDocument: () => ({problem, dimension: 1, axes: ["", ""]}),
        setDocument() {},
    })"""
    for problem in problems:
        lab.call_module("notebook/document-sync.js", script, problem)
        assert lab.get_fit_response()["status"] == "ok"
        body = lab.call_module("core/fit-request.js", "({buildFitBody}, state) => buildFitBody(state)", lab.get_state())
        assert body == problem
