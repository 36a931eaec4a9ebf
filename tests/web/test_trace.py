"""/api/fit above two features, and /api/trace."""

import base64

import numpy as np
import pytest
from sklearn.datasets import load_iris

from marginlab.core.limits import MAX_CELLS
from marginlab.services.schemas.fit_request import FitRequest

IRIS, SPECIES = load_iris(return_X_y=True)
SLICE = {"origin": [5.8, 3, 0, 0], "axes": [[0, 0, 1, 0], [0, 0, 0, 1]]}
RBF = {"type": "svm", "C": 1, "kernel": {"type": "rbf"}}
BODY = {"points": IRIS.tolist(), "labels": SPECIES.tolist(), "scale": "standard", "model": RBF}
MODELS = [
    RBF,
    RBF | {"kernel": {"type": "linear"}},
    RBF | {"kernel": {"type": "polynomial", "p": 5, "lambda": 0.2}},
    RBF | {"kernel": {"type": "tanh", "lambda": 0.1}},
    {"type": "least_squares", "sigma2": 1, "features": {"type": "spline", "degree": 1}},
]


@pytest.fixture
def post(client):
    def post(path, body, status=200):
        response = client.post(f"/api/{path}", json=body)
        assert response.status_code == status, response.text
        return response.json()

    return post


def generate_points(size, dimension):
    points = np.random.default_rng(0).normal(size=(size, dimension)).round(2)
    return {"points": points.tolist(), "labels": ["A", "B"] * (size // 2)}


@pytest.mark.parametrize("model", MODELS)
def test_a_trace_repeats_the_geometry_of_the_fit(post, model):
    options = {"slice": SLICE, "fill": True, "probe": IRIS[::10].tolist()}
    result = post("fit", BODY | options | {"model": model, "portable": True, "slacks": True})
    traced = post("trace", options | {"fitted": result["fitted"], "view": result["view"]})
    assert traced["probe_predicted"] == result["predicted"][::10]
    assert [region["label"] for region in traced["regions"]] == result["classes"]
    assert traced["borders"]
    for machine, expected in zip(traced["machines"], result["machines"], strict=True):
        assert "slack_segments" not in expected
        assert machine["probe_g"] == pytest.approx(expected["g"][::10], abs=1e-9)
        assert machine["lines"].keys() == expected["lines"].keys()
    for index, machine in enumerate(traced["machines"]):
        if lines := machine["lines"]["boundary"]:
            probe = SLICE["origin"] + np.concatenate(lines) @ SLICE["axes"]
            g = post("fit", BODY | {"model": model, "probe": probe.tolist()})["machines"][index]["probe_g"]
            assert np.abs(g).max() < 0.02


def test_without_a_slice_there_are_no_lines_and_the_same_numbers(post):
    plain, sliced = post("fit", BODY), post("fit", BODY | {"slice": SLICE})
    assert not {"view", "borders", "fitted"} & plain.keys()
    for machine, expected in zip(plain["machines"], sliced["machines"], strict=True):
        assert machine == {name: value for name, value in expected.items() if name != "lines"}
    assert sliced["view"][0] == pytest.approx([1 - 0.15 * 5.9, 6.9 + 0.15 * 5.9])


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"origin": [0, 0]}, "every row needs 4"),
        ({"axes": [[1, 0, 0, 0], [0, 0, 0, 0]]}, "not parallel"),
        ({"axes": [[1, 2, 0, 0], [-2, -4, 0, 0]]}, "not parallel"),
        ({"axes": [[1, 0, 0, 0]]}, "slice.axes"),
    ],
)
def test_a_malformed_slice_is_refused(post, change, expected):
    assert expected in post("fit", BODY | {"slice": SLICE | change}, 422)["message"]


@pytest.mark.parametrize("model", MODELS)
def test_an_altered_fitted_model_is_refused_or_traced(client, post, model):
    fitted = post("fit", BODY | generate_points(4, 4) | {"model": model, "portable": True})["fitted"]
    body, machine = {"fitted": fitted, "slice": SLICE, "view": [[0, 7], [0, 3]]}, fitted["machines"][0]
    for fields in (fitted, machine, machine["basis"]):
        for name, value in list(fields.items()):
            if isinstance(value, str) and name not in ("type", "task"):
                array = np.frombuffer(base64.b64decode(value))
                arrays = (array[1:], -array, 0 * array, 1e300 * np.sign(array), np.nan * array)
                changes = ["é", *(base64.b64encode(changed.tobytes()).decode() for changed in arrays)]
            else:
                changes = [[], [9999], 1e300, 1e-300, None]
            for fields[name] in changes:
                assert client.post("/api/trace", json=body).status_code in (200, 422), name
            fields[name] = value
    assert "not a model" in post("trace", body | {"fitted": fitted | {"machines": []}}, 422)["message"]


@pytest.mark.parametrize(
    ("model", "count", "kernel"),
    [
        ({"type": "svm", "C": 5, "features": {"type": "polynomial", "degree": 3}}, "5455", "polynomial"),
        ({"type": "logistic", "features": {"type": "gaussian", "count": 10}}, "10³⁰", "rbf"),
        ({"type": "perceptron", "features": {"type": "spline", "knots": 0, "degree": 1}}, "1073741824", "rbf"),
    ],
)
def test_too_many_features_are_counted_and_the_kernel_is_offered(post, model, count, kernel):
    body = generate_points(20, 30) | {"model": model}
    result = post("fit", body)
    assert result["status"] == "too_many_features"
    assert count in result["message"].replace(",", "")
    remedy = result["remedy"]
    assert (remedy["model"]["kernel"]["type"], remedy["model"]["C"]) == (kernel, model.get("C", 1))
    assert post("fit", body | {"model": remedy["model"], "scale": remedy["scale"]})["status"] == "ok"


def test_the_limits_on_features_and_cells(post):
    assert "100" in post("fit", BODY | generate_points(2, 101), 422)["message"]
    oversized = {"points": [[0] * 100] * (MAX_CELLS // 100 + 2), "labels": ["A", "B"] * (MAX_CELLS // 200 + 1)}
    assert "5002 rows of 100" in post("fit", BODY | oversized, 422)["message"].replace(",", "")
    manual = {"type": "manual", "features": {"type": "polynomial", "degree": 2}, "w": [1], "w0": 0}
    assert "5150" in post("fit", generate_points(2, 100) | {"model": manual}, 422)["message"].replace(",", "")


def test_many_features_make_a_fit_heavy():
    assert [FitRequest(**generate_points(400, d), model=RBF).is_light for d in (2, 100)] == [True, False]


def build_flat_bodies(dimension):
    """Return bodies of every task in one or two dimensions. Iris has duplicates on these axes."""
    points = {"points": IRIS[:, :dimension].tolist(), "scale": "standard"}
    labelled, kernel = points | {"labels": SPECIES.tolist()}, {"kernel": {"type": "rbf"}}
    regression = points | {"targets": IRIS[:, 2].tolist()}
    manual = {"type": "manual", "features": {"type": "polynomial", "degree": 1}, "w": [1] * dimension, "w0": -6}
    return [
        *(labelled | {"model": model} for model in MODELS),
        labelled | {"model": RBF, "shown": {"machines": ["1"], "borders": False}},
        labelled | {"model": RBF | {"kernel": {"type": "rbf", "lambda": 1000}}},
        labelled | {"labels": (SPECIES // 2).tolist(), "model": kernel | {"type": "nu_svm", "nu": 0.6}},
        labelled | {"model": {"type": "parzen"}},
        {"points": [], "labels": [], "classes": ["A", "B"], "model": manual},
        regression | {"model": kernel | {"type": "svr"}, "baseline": True},
        regression | {"model": {"type": "svr", "kernel": {"type": "linear"}}, "baseline": True},
        points | {"model": kernel | {"type": "one_class"}},
        points | {"model": {"type": "parzen"}},
    ]


@pytest.mark.parametrize(("dimension", "body"), [(size, body) for size in (1, 2) for body in build_flat_bodies(size)])
def test_a_trace_without_a_slice_equals_a_fit_in_that_view(post, dimension, body):
    options = {"view": [[4.5, 7.5], [1, 4]][:dimension], "fill": True, "slacks": True, "probe": [[5, 3][:dimension]]}
    fitted = post("fit", body | {"portable": True, "view": [[0, 1]] * dimension})["fitted"]
    traced = post("trace", options | {"fitted": fitted, "shown": body.get("shown", {})})
    expected = post("fit", body | options)
    geometry = {"lines", "region", "band", "slack_segments", "contours", "curve", "breaks", "crossings", "probe_g"}
    pairs = [*zip(traced["machines"], expected["machines"], strict=True)]
    if "baseline" in body:
        pairs.append((traced["baseline"], expected["baseline"]))
    for function, expected_function in pairs:
        for name in geometry:
            assert function.get(name) == expected_function.get(name), name
    for name in ("view", "regions", "borders", "intervals", "probe_predicted"):
        assert traced.get(name) == expected.get(name), name


def test_a_trace_needs_a_slice_above_two_features(post):
    fitted = post("fit", BODY | {"portable": True})["fitted"]
    assert "needs a slice" in post("trace", {"fitted": fitted, "view": [[0, 1], [0, 1]]}, 422)["message"]


def test_a_slack_row_beyond_the_points_is_refused(post):
    fitted = post("fit", build_flat_bodies(2)[0] | {"portable": True})["fitted"]
    fitted["machines"][0]["slack_rows"][0].append(len(IRIS))
    post("trace", {"fitted": fitted, "view": [[0, 1], [0, 1]]}, 422)


def test_a_g_in_high_precision_has_no_portable_form(post):
    model = {"type": "least_squares", "sigma2": None, "features": {"type": "gaussian", "lambda": 0.001}}
    result = post("fit", generate_points(20, 2) | {"model": model, "portable": True})
    assert (result["status"], result["fitted"]) == ("ok", None)
