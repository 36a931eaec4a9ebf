"""The panels and the live room on a board of more than two features."""

import numpy as np
from playwright.sync_api import expect
from sklearn.datasets import load_wine
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from tests.browser.lab import build_points
from tests.browser.test_room import expect_instruction, open_room

WINE_X, WINE_Y = (values[:130] for values in load_wine(return_X_y=True))
RBF = {"kernel": "rbf", "kernels": {"rbf": {"lambda": 0.1}}, "svm": {"C": 1}}
WINE = {
    "dimension": 13,
    "points": [point | {"cells": [f"private {k}"]} for k, point in enumerate(build_points(WINE_X.tolist(), WINE_Y))],
    "axes": [f"f{k}" for k in range(13)],
    "table": {
        "columns": [*({"name": f"f{k}"} for k in range(13)), {"name": "kind"}, {"name": "private", "numeric": False}],
        "features": list(range(13)),
        "label": 13,
    },
    "slice": {"features": [0, 12]},
    "view": [[10.5, 15.5], [100, 1900]],
    "model": RBF,
    "scale": "standard",
}
TETRAHEDRON = {
    "dimension": 3,
    "points": build_points([(0, 0, 0), (1, 0, 0), (0, 2, 0), (0, 0, 3)], [1, 0, 0, 0]),
    "axes": [""] * 3,
    "view": [[-1, 3], [-1, 3]],
    "model": {"kernel": "linear", "svm": {"hard": True}},
}
SCENE_SCRIPT = """async (store) => {
    const {buildScene} = await import(new URL("board/scene.js", document.querySelector("script[type=module]").src));
    const {lines} = buildScene(store.getSnapshot(), store.getSession().visible);
    return lines.filter(({colour}) => colour === "ink").flatMap(({paths}) => paths.flat());
}"""


def move_slice(lab, **changes):
    return lab.update_state(slice=lab.get_state()["slice"] | changes)


def compute_wine_g(lab, positions):
    """Return scikit-learn's g at the `positions` of the lab's slice."""
    plane = lab.call_module("core/slice.js", "(module, state) => module.buildSliceSpec(state)", lab.get_state())
    scaler = StandardScaler().fit(WINE_X)
    svc = SVC(C=1, gamma=0.1, tol=1e-8).fit(scaler.transform(WINE_X), WINE_Y == 0)
    return svc.decision_function(scaler.transform(plane["origin"] + np.array(positions) @ plane["axes"]))


def test_a_3d_exercise_is_marked_on_its_slice(open_lab):
    lab = open_lab(TETRAHEDRON | {"exercise": {"allowsReveal": True}, "display": {"hidden": True}})
    panel = lab.page.locator("#panel")
    expect(panel.locator("#question")).to_contain_text("(0, 0, 3)")
    for name, text in zip("₁₂₃₄", ["49/18", "2", "1/2", "2/9"], strict=True):
        panel.get_by_role("textbox", name=f"α{name}").fill(text)
    panel.get_by_role("button", name="Check", exact=True).click()
    expect(panel.locator("[data-verdict]")).to_have_attribute("data-verdict", "optimal")

    def is_line_drawn(w):
        (path,) = lab.get_session()["overlays"]["check"]["lines"][0]["paths"]
        return np.allclose(np.dot(path, w), 1, atol=1e-3)

    assert is_line_drawn([2, 1])
    move_slice(lab, features=[2, 0]).wait_until(lambda: is_line_drawn([2 / 3, 2]))


def test_the_views_show_many_features_or_offer_two(open_lab):
    lab = open_lab(WINE | {"model": {"kernel": "linear"}})
    largest = np.argsort(-np.abs(lab.get_fit_response()["machines"][0]["w"]))
    expect(lab.open_panel("network").locator(".network")).to_contain_text("⋮")
    lab.update_state(
        model=lab.get_state()["model"]
        | {"kernel": "features", "bases": lab.get_state()["model"]["bases"] | {"polynomial": {"degree": 1}}}
    )
    subscripts = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
    expected = [f"x{index + 1}".translate(subscripts) for index in sorted(largest[:10])]
    expect(lab.page.locator(".network .node:not(.unit, .shown)")).to_have_text(expected)
    expect(lab.open_panel("space")).to_contain_text("off the slice is off the surface")
    lab.open_panel("weights").get_by_role("button", name="Train on the two chosen features").click()
    assert lab.wait_until_idle().get_coordinates() == WINE_X[:, [0, 12]].tolist()


def test_compared_models_follow_the_slice_without_refitting(open_lab):
    entries = [{"model": RBF, "scale": "standard"}, {"model": {"kernel": "linear"}, "scale": "unit"}]
    lab = open_lab(WINE | {"comparison": entries, "panel": "compare"})
    idle_tiles = lab.page.locator(".compared[aria-busy=false]")
    expect(idle_tiles).to_have_count(2)
    expect(lab.page.locator("#compare-slice")).to_contain_text("13 features")
    requests = []
    lab.page.on("request", lambda request: requests.append(request.url.rsplit("/", 1)[1]))
    move_slice(lab, features=[0, 12], anchor="sliders", values=WINE_X[21].tolist())
    lab.wait_until(lambda: requests.count("trace") >= 3)
    expect(idle_tiles).to_have_count(2)
    assert "fit" not in requests
    figure = lab.call_module("compare/figure.js", "(module) => module.buildComparisonFigure('light')")
    boundary = next(trace for trace in figure["data"] if trace["xaxis"] == "x" and "boundary" in trace["name"].lower())
    positions = [position for position in zip(boundary["x"], boundary["y"], strict=True) if None not in position]
    assert np.abs(compute_wine_g(lab, positions)).max() < 0.01
    assert "slice" in figure["layout"]["legend"]["title"]["text"].lower()


def test_a_phone_follows_the_slice_and_gets_no_unused_column(open_lab):
    host = open_lab(WINE)
    # A board that is being published when the next round starts is refused.
    host.allow_console_error("status of 409")
    sent = []
    host.page.on("request", lambda request: "/api/rooms" in request.url and sent.append(request.post_data or ""))
    code = open_room(host)
    phone = open_lab(phone=True)
    phone.page.goto(f"{phone.url}/?#room={code}")
    phone.page.get_by_role("button", name="Join").click()
    expect_instruction(phone, "following")
    for changes in ({"anchor": "sliders", "values": WINE_X[21].tolist()}, {"components": True, "anchor": "medians"}):
        view = [[-5, 5], [-4, 4]] if changes.get("components") else WINE["view"]
        host.update_state(slice=host.get_state()["slice"] | changes, view=view)
        phone.wait_until(lambda: phone.get_state()["slice"] == host.get_state()["slice"])
        positions = phone.wait_until(lambda: phone.call_module("core/store.js", SCENE_SCRIPT))
        assert np.abs(compute_wine_g(phone, positions)).max() < 0.01
        expect(phone.page.locator(".slice-description")).to_be_visible()

    host.page.get_by_label("Next activity").select_option("support")
    host.page.click("#start-activity")
    expect(host.page.locator(".room-form")).to_contain_text("with 13 features it shows only a slice")
    host.page.get_by_role("button", name="Train on the two chosen features").click()
    expect_instruction(phone, "is a support vector")
    expect(host.page.locator("#start-activity")).not_to_have_attribute("aria-disabled", "true")
    assert phone.get_coordinates() == WINE_X[:, [0, 12]].tolist()
    assert [point["cells"][-1] for point in host.get_state()["points"]] == [f"private {k}" for k in range(130)]
    assert sent
    assert not any("private" in body for body in sent)
