"""The `hint` of /api/fit."""

import json

import numpy as np
import pytest
from sklearn.datasets import load_iris

from marginlab.services.schemas.fit_request import FitRequest

IRIS, SPECIES = load_iris(return_X_y=True)
KERNEL = {"kernel": {"type": "rbf", "lambda": 0.5}}
CLASSIFICATION = {"points": IRIS.tolist(), "labels": SPECIES.tolist(), "model": KERNEL | {"type": "svm", "C": 3}}
BODIES = [
    CLASSIFICATION,
    CLASSIFICATION | {"model": KERNEL | {"type": "svm", "C": 3, "class_weights": {"1": 4}}},
    CLASSIFICATION | {"model": KERNEL | {"type": "nu_svm", "nu": 0.3}},
    {"points": IRIS[:, :3].tolist(), "targets": np.sqrt(IRIS[:, 3]).tolist(), "model": KERNEL | {"type": "svr"}},
    {"points": IRIS.tolist(), "model": KERNEL | {"type": "one_class"}},
]


def build_hint(machine):
    free = sorted(set(machine["support"]) - set(machine["bounded"]))
    return {
        "bounded": machine["bounded"],
        "free": free,
        "alpha": [machine["alpha"][row] / machine.get("C", 1) for row in free],
        "negative": [row for row in machine["support"] if "signs" in machine and machine["signs"][row] < 0],
    }


@pytest.mark.parametrize("body", BODIES)
def test_the_documented_hint_starts_every_machine(client, body):
    machines = client.post("/api/fit", json=body).json()["machines"]
    request = FitRequest.model_validate_json(json.dumps(body | {"hint": list(map(build_hint, machines))}))
    for machine, expected in zip(request.fit_classifier().machines, machines, strict=True):
        assert machine.multipliers.statistics.initialization == "hint"
        assert machine.multipliers.alpha == pytest.approx(expected["alpha"], abs=1e-8)


@pytest.mark.parametrize(
    "hint",
    [
        [{}] * 3,
        [{"bounded": [0]}] * 2,
        [{"bounded": [0]}] * 500,
        [{"bounded": [-1]}, {"free": [150], "alpha": [1]}, {"negative": [10**30]}],
        [{"free": [0, 60]}, {"alpha": [1, 2]}, {"free": [0, 0, 60], "alpha": [1e308, -1e308, 1e308]}],
        [{"bounded": list(range(150)), "negative": [3]}, {"bounded": [1] * 50_000}, {"free": [0], "alpha": [0]}],
    ],
)
def test_a_hint_that_does_not_fit_is_no_error(client, hint):
    expected = client.post("/api/fit", json=CLASSIFICATION).json()
    result = client.post("/api/fit", json=CLASSIFICATION | {"hint": hint}).json()
    assert result["status"] == "ok"
    for machine, cold in zip(result["machines"], expected["machines"], strict=True):
        assert machine["support"] == cold["support"]
        assert np.allclose(machine["alpha"], cold["alpha"], atol=1e-8)
