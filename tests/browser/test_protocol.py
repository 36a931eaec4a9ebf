"""Choosing a model without the test set, and evaluating it."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn.metrics import precision_score, recall_score, roc_auc_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from marginlab.core.numerals import parse_real
from tests.browser.lab import XOR, build_points, generate_points
from tests.browser.lessons import wait_for_lesson
from tests.browser.test_experiments import generate_moons, wait_for_phase


def split_points(state, is_test):
    points = [point for point in state["points"] if point["test"] == is_test]
    return np.array([point["x"] for point in points]), np.array([point["class"] for point in points])


def read_class_metrics(panel):
    texts = panel.locator(".class-metrics tbody td").all_text_contents()
    return np.array([float(text.removesuffix("%")) for text in texts]).reshape(-1, 3)


def compute_class_metrics(y, predicted, scores):
    shares = [100 * score(y, predicted, average=None) for score in (precision_score, recall_score)]
    return np.column_stack([*shares, [roc_auc_score(y == k, column) for k, column in enumerate(scores.T)]])


def test_the_wine_lesson_follows_the_recipe_and_agrees_with_scikit_learn(open_lab):
    lab = wait_for_lesson(open_lab(fragment="lesson=21"), 21)
    page, bodies = lab.page, []
    page.on("request", lambda request: request.url.endswith("/search") and bodies.append(request.post_data_json))
    expect(lab.locate_metric("test")).to_have_text("Withheld")
    # Each button waits for the search that the one before it started.
    for name in ("scale", "refine", "use_best"):
        page.locator(f"#lesson [data-control={name}] button").click()
    expect(page.locator("#search-test")).to_be_visible(timeout=60_000)
    expect(page.locator(".heat-map button")).to_have_count(81)
    assert [(body["refine"], "probe" in body) for body in bodies[-2:]] == [(False, False), (True, False)]

    state = lab.get_state()
    C, gamma = (
        parse_real(str(real)) for real in (state["model"]["svm"]["C"], state["model"]["kernels"]["rbf"]["lambda"])
    )
    reference = make_pipeline(StandardScaler(), OneVsRestClassifier(SVC(C=C, gamma=gamma, tol=1e-9)))
    X, y = split_points(state, True)
    predicted = reference.fit(*split_points(state, False)).predict(X)
    assert np.mean(predicted != y) < 0.06
    expect(page.locator("#search-test")).to_contain_text(f"({np.sum(predicted != y)} of {len(y)})")
    expect(lab.locate_metric("test")).to_have_text(f"{100 * np.mean(predicted != y):.3g}%")

    page.locator("#lesson [data-control=evaluate] button").click()
    panel = page.locator("[data-panel=evaluation]")
    expect(panel).to_contain_text("Test error")
    expected = compute_class_metrics(y, predicted, reference.decision_function(X))
    assert read_class_metrics(panel) == pytest.approx(expected, rel=1e-3)
    assert not lab.list_accessibility_violations()
    page.keyboard.press("h")
    expect(panel).to_contain_text("The solution is hidden")
    expect(panel.locator("td, .scatterlayer .trace")).to_have_count(0)
    page.keyboard.press("h")
    expect(panel.locator(".scatterlayer .js-line")).to_have_count(3)


def test_held_out_points_that_choose_the_model_are_called_validation(open_lab):
    lab = open_lab({"points": generate_moons(30, 20)})
    term = lab.page.locator("[data-figure=test] dt")
    panel = lab.open_panel("search")
    expect(panel).to_contain_text("cross-validation on the 30 training points")
    expect(term).to_have_text("Test error")
    panel.get_by_role("radio", name="Validation set").check()
    expect(panel).to_contain_text("the 20 held-out points")
    expect(term).to_have_text("Validation error")
    expect(lab.open_panel("evaluation")).to_contain_text("Validation error")
    expect(lab.page.locator("#panel, #readout").get_by_text(re.compile(r"\btest\b", re.IGNORECASE))).to_have_count(0)


@pytest.mark.parametrize(
    ("fields", "name"),
    [
        ({"panel": "search"}, "Validation error"),
        ({"panel": "degrees", "panels": {"search": {"method": "cross_validation"}}}, "Validation error"),
        ({"panel": "search", "panels": {"search": {"method": "cross_validation"}}}, "Test error"),
    ],
)
def test_a_link_without_a_selection_keeps_its_method_after_the_panel_closes(open_lab, fields, name):
    lab = open_lab({"points": generate_moons(16, 10)} | fields)
    expect(lab.page.locator("#panel")).to_contain_text("16 training" if name == "Test error" else "10 held-out")
    lab.page.locator("#panel .panel-head button").click()
    expect(lab.page.locator("[data-figure=test] dt")).to_have_text(name)


def test_a_cell_of_the_search_over_degrees_loads_its_model(open_lab):
    lab = open_lab({"points": generate_moons(20), "panel": "search", "panels": {"search": {"kernel": "polynomial"}}})
    panel = lab.page.locator("[data-panel=search]")
    wait_for_phase(panel, "finished")
    panel.get_by_role("button", name="C = 2³, p = 4").click()
    model = lab.get_state()["model"]
    assert (model["svm"]["C"], model["kernels"]["polynomial"]["p"]) == (8, 4)
    wait_for_phase(panel, "finished")


def test_evaluation_falls_back_on_the_training_points_and_marks_undefined_values(open_lab):
    lab = open_lab({"points": generate_points("moons", 40, 0.3), "model": {"kernel": "linear"}})
    panel = lab.open_panel("evaluation")
    expect(panel).to_contain_text("There is no test set")
    X, y = split_points(lab.get_state(), False)
    reference = SVC(C=100, kernel="linear", tol=1e-9).fit(X, y)
    scores = reference.decision_function(X)[:, None] * [-1, 1]
    assert read_class_metrics(panel) == pytest.approx(compute_class_metrics(y, reference.predict(X), scores), rel=1e-3)
    lab.update_state(points=XOR[:3] + build_points([(2, 2)], [0], test=True))
    expect(panel.locator(".class-metrics tbody td")).to_have_text(["100%", "100%", *["undefined"] * 4])


def test_thumbnails_follow_the_slice_without_training_again(open_lab):
    X = np.random.default_rng(0).normal(size=(30, 3))
    state = {"dimension": 3, "axes": list("abc"), "points": build_points(X.tolist(), X.sum(axis=1) > 0)}
    lab = open_lab(state | {"view": [[-3, 3], [-3, 3]], "model": {"learner": "least_squares"}})
    panel = lab.open_panel("degrees")
    wait_for_phase(panel, "finished")
    expect(panel.locator("canvas")).to_have_count(4)
    urls = []
    lab.page.on("request", lambda request: urls.append(request.url))

    def read_thumbnail():
        return panel.locator("canvas").first.evaluate("(canvas) => canvas.toDataURL()")

    before = read_thumbnail()
    lab.update_state(slice=lab.get_state()["slice"] | {"features": [0, 2]})
    lab.wait_until(lambda: read_thumbnail() != before)
    assert all(url.endswith("/api/trace") for url in urls)
    expect(lab.open_panel("bayes")).to_contain_text("this model trains on 3")
