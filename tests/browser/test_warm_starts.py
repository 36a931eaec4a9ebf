"""The page trains from its previous fit, and traces a new view without training."""

import json

import pytest

from marginlab.services.schemas.fit_request import FitRequest
from tests.browser.lab import build_points, generate_points
from tests.browser.test_slices import get_scene, record_fits

MODEL = {"kernel": "rbf", "svm": {"C": 1, "hard": False}}
MOONS = generate_points("moons", 60, noise=0.3)
LINE = [point | {"x": point["x"][:1], "target": point["x"][1]} for point in MOONS]
THREE_CLASSES = {
    "points": generate_points("three_blobs", 45, noise=0.6),
    "classes": [{"id": index, "name": name} for index, name in enumerate("ABC")],
    "model": MODEL,
}
PREPEND_POINT = """({getState, updateState}) =>
  updateState({points: [{x: [0.1, 0.2], class: 0, test: false}, ...getState().points]})"""
STATES = {
    "plane": {"points": MOONS + build_points([(0, 0)], [0], test=True), "model": MODEL, "display": {"slacks": True}},
    "axis": {"dimension": 1, "points": LINE, "model": MODEL},
    "regression": {"task": "regression", "dimension": 1, "points": LINE, "model": {"learner": "svr", "kernel": "rbf"}},
    "density": {"task": "density", "points": MOONS, "model": {"learner": "one_class", "kernel": "rbf"}},
}


def zoom_out(lab):
    return lab.update_state(view=[[low - 1, high + 2] for low, high in lab.get_state()["view"]])


@pytest.mark.parametrize("name", STATES)
def test_a_new_view_is_traced_and_equals_a_fit_in_that_view(open_lab, name):
    lab = open_lab(STATES[name])
    before, fits = lab.get_fit_response(), record_fits(lab)
    traced = zoom_out(lab).get_fit_response()
    assert fits == []
    assert len(traced["machines"][0]["g"]) == len(MOONS)
    assert traced["view"] != before["view"]
    lab.call_module("core/store.js", "(store) => store.updateState({model: {...store.getState().model}})")
    lab.wait_until(lambda: fits)
    body = {name: value for name, value in fits[0].post_data_json.items() if name not in ("hint", "portable")}
    expected = lab.page.request.post(fits[0].url, data=body).json()
    assert traced == expected


def test_a_drag_sends_hints_that_are_used_and_asks_for_no_model(open_lab):
    lab = open_lab(THREE_CLASSES)
    fits = record_fits(lab)
    # The clock stands still, so that a loaded machine cannot make the drag look like separate edits.
    lab.page.evaluate("() => { const now = performance.now(); performance.now = () => now; }")
    x, y = lab.get_coordinates()[lab.get_fit_response()["machines"][0]["support"][0]]
    lab.drag((x, y), (x + 0.3, y + 0.3))
    lab.call_module("core/store.js", PREPEND_POINT)
    lab.wait_until_idle()
    bodies = [request.post_data_json for request in fits]
    assert [len(bodies[index]["points"]) for index in (0, -1)] == [45, 46]
    assert not any(body["portable"] for body in bodies[2:])
    for body in bodies:
        machines = FitRequest.model_validate_json(json.dumps(body)).fit_classifier().machines
        assert [machine.multipliers.statistics.initialization for machine in machines] == ["hint"] * 3
    fits.clear()
    zoom_out(zoom_out(lab))
    assert [request.post_data_json["portable"] for request in fits] == [True]


def test_only_the_machine_shown_is_traced(open_lab):
    lab = open_lab(THREE_CLASSES)
    fits = record_fits(lab)
    for index in (None, 1, 2, None):
        state = lab.get_state()
        machine_id = index and state["classes"][index]["id"]
        response = lab.update_state(display=state["display"] | {"machine": machine_id}).get_fit_response()
        assert ["lines" in machine for machine in response["machines"]] == [index == other for other in range(3)]
        assert ("borders" in response) == (index is None)
        assert "ink" in [line["colour"] for line in get_scene(lab)["lines"]]
    assert fits == []
