import itertools

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.spatial import ConvexHull
from sklearn.metrics import hinge_loss, log_loss

from tests.browser.lab import build_points, generate_points

SQUARE = build_points([(0, 0), (0, 2), (-1, 1), (2, 1), (3, 0), (3, 2)], [0, 0, 0, 1, 1, 1])
STATE = {"points": SQUARE, "view": [[-2, 4], [-2, 4]], "model": {"kernel": "linear"}, "panel": "losses"}


def wait_for_closest_points(lab):
    markers = lab.wait_until(lambda: lab.get_session()["overlays"].get("hulls", {}).get("markers"))
    return np.array([marker["position"] for marker in markers])


def find_closest_points(first, second):
    """Return the closest points of two disjoint hulls, by projecting every point on every segment of the other set."""
    pairs = []
    for points, others, order in ((first, second, 1), (second, first, -1)):
        for point, (start, end) in itertools.product(points, itertools.combinations(others, 2)):
            fraction = np.clip((point - start) @ (end - start) / np.square(end - start).sum(), 0, 1)
            pairs.append(np.array([point, start + fraction * (end - start)])[::order])
    return min(pairs, key=lambda pair: np.linalg.norm(pair[0] - pair[1]))


def test_the_losses_follow_the_board_and_its_selection(open_lab):
    lab = open_lab(STATE)
    panel = lab.page.locator("[data-panel=losses]")
    totals = panel.locator("td:last-child")
    # g = 1 - x1, so y·g is 1, 1, 2, 1, 2, 2.
    expect(totals).to_have_text(["0", f"{3 * np.log1p(np.exp([-1, -2])).sum():.4g}", "3", "0"])
    expect(panel.locator("[aria-current]")).to_contain_text("Hinge")
    assert wait_for_closest_points(lab) == pytest.approx(np.array([[0, 1], [2, 1]]))
    expect(panel).to_contain_text("2/‖w‖ = 2")
    names = lab.call_module("board/figure.js", "(figure) => figure.buildBoardFigure().data.map(({name}) => name)")
    assert {"Convex hull", "Closest points"} <= set(names)
    panel.locator(".loss-point").last.click(force=True)
    assert lab.get_session()["selected"] in (2, 4, 5)
    expect(panel).to_contain_text("y·g = 2")
    lab.page.keyboard.press("Escape")
    panel.get_by_role("img").press("ArrowRight")
    expect(panel).to_contain_text("Point 1: y·g = 1")
    assert not lab.list_accessibility_violations()

    lab.page.keyboard.press("Escape")
    lab.drag((2, 1), (-0.5, 1))
    expect(panel).to_contain_text("The hulls overlap")
    assert not lab.get_session()["overlays"]["hulls"]["markers"]
    lab.page.get_by_role("combobox", name="Classifier").select_option("logistic")
    expect(panel.locator("[aria-current]")).to_contain_text("Logistic")
    g, y = np.array(lab.get_fit_response()["machines"][0]["g"]), np.repeat([1, -1], 3)
    expected = [6 * hinge_loss(y, g), 6 * log_loss(y, 1 / (1 + np.exp(-g))), np.square(y - g).sum(), (y * g < 0).sum()]
    assert list(map(float, totals.all_inner_texts())) == pytest.approx(expected, rel=1e-3)

    lab.page.get_by_role("heading", name="Losses and hulls").press("h")
    expect(panel).to_contain_text("The solution is hidden")
    expect(panel.locator(".loss-point")).to_have_count(0)
    assert lab.get_session()["overlays"] == {}


def test_the_closest_points_are_those_of_the_scaled_space(open_lab):
    points = generate_points("blobs", 20, seed=3)
    X = np.array([point["x"] for point in points]) * [1, 50]
    classes = np.array([point["class"] for point in points])
    state = {"points": build_points(X.tolist(), classes), "scale": "unit", "view": [[-1, 2], [-50, 100]]}
    lab = open_lab(STATE | state | {"model": {"kernel": "rbf"}}, language="es", phone=True)
    scaled = X / np.ptp(X, axis=0)
    expected = find_closest_points(scaled[classes == 0], scaled[classes == 1]) * np.ptp(X, axis=0)
    assert wait_for_closest_points(lab) == pytest.approx(expected)
    for index, fill in enumerate(lab.get_session()["overlays"]["hulls"]["fills"]):
        members = X[classes == index]
        assert sorted(fill["rings"][0]) == sorted(members[ConvexHull(members).vertices].tolist())
    assert lab.page.evaluate("document.documentElement.scrollWidth") == 390


def test_hulls_that_overlap_only_in_projection_have_closest_points(open_lab):
    rows = [(0, 0, 0), (2, 0, 0), (0, 2, 0), (0.5, 0.5, 3), (3, 3, 5)]
    lab = open_lab(STATE | {"dimension": 3, "points": build_points(rows, [0, 0, 0, 1, 1])})
    assert wait_for_closest_points(lab) == pytest.approx(np.full((2, 2), 0.5))
    expect(lab.page.locator(".hull-text")).to_contain_text("2/‖w‖ = 3")
    expect(lab.page.locator(".hull-text")).to_contain_text("the board shows a projection")
