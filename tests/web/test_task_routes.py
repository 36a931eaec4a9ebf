"""The experiments, rooms and lessons under the tasks and learners that they were not first written for."""

import json

import numpy as np
import pytest
from sklearn.svm import SVC

from marginlab.data.generators import generate

RBF = {"type": "rbf"}
POINTS = [[0, 1], [1, 0], [0, 0], [1, 1]]
REGRESSION = {"points": POINTS, "targets": [1, 2, 3, 4], "model": {"type": "svr", "kernel": RBF}}
DENSITY = {"points": POINTS, "model": {"type": "one_class", "kernel": RBF}}


@pytest.mark.parametrize("body", [REGRESSION, DENSITY], ids=["regression", "density"])
@pytest.mark.parametrize("route", ["search", "degrees", "prior", "separability", "bayes"])
def test_an_experiment_on_classes_refuses_another_task(client, route, body):
    assert client.post(f"/api/experiments/{route}", json=body).status_code == 422


@pytest.mark.parametrize(
    ("route", "model"),
    [("degrees", {"type": "parzen"}), ("search", {"type": "parzen"}), ("search", {"type": "nu_svm", "kernel": RBF})],
)
def test_a_sweep_refuses_a_learner_that_lacks_its_parameter(client, route, model):
    response = client.post(f"/api/experiments/{route}", json={"points": POINTS, "labels": list("AABB"), "model": model})
    assert response.status_code == 422


def test_a_search_keeps_the_class_weights(client):
    (X, labels), weights = generate("moons", 120, 0.3, 2), {"B": 8}
    model = {"type": "svm", "C": 1, "kernel": {"type": "linear"}, "class_weights": weights}
    body = {"points": X[:60].tolist(), "labels": labels[:60], "probe": X[60:].tolist(), "probe_labels": labels[60:]}
    text = client.post("/api/experiments/search", json=body | {"model": model, "refine": True}).text
    header, *lines = map(json.loads, text.splitlines())
    errors = [cell["error"] for line in lines for cell in line.get("cells", ())]

    def compute_errors(class_weight):
        machines = (SVC(C=C, kernel="linear", class_weight=class_weight, tol=1e-8) for C in header["C"])
        return [np.mean(machine.fit(X[:60], labels[:60]).predict(X[60:]) != labels[60:]) for machine in machines]

    assert errors == pytest.approx(compute_errors(weights))
    assert errors != pytest.approx(compute_errors(None))


@pytest.mark.parametrize(
    ("task", "activity", "is_accepted"),
    [("regression", "follow", True), ("regression", "points", False), ("density", "points", True)],
)
def test_a_room_takes_a_task_only_where_it_applies_and_stores_no_other_board(client, task, activity, is_accepted):
    state = {"version": 1, "task": task, "otherTasks": {"classification": {"axes": ["private", ""]}}}
    response = client.post("/api/rooms", json={"state": state, "activity": activity})
    assert response.is_success == is_accepted
    if is_accepted:
        room = response.json()
        snapshot = client.get(f"/api/rooms/{room['code']}", headers={"Authorization": f"Bearer {room['token']}"})
        assert snapshot.json()["state"] == {"version": 1, "task": task}
