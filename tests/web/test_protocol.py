"""Model selection with many features, against scikit-learn on the same folds."""

import math

import numpy as np
import pytest
from sklearn.datasets import load_wine, make_classification
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from tests.web.test_experiments import LINEAR, XOR, compute_reference_error, stream_experiment


def build_body(X, y, test_step=0):
    """Every `test_step`-th row is a probe."""
    is_probe = np.arange(len(y)) % test_step == 0 if test_step else np.zeros(len(y), dtype=bool)
    labels = y.astype(str)
    return {
        "points": X[~is_probe].tolist(),
        "labels": labels[~is_probe].tolist(),
        "probe": X[is_probe].tolist(),
        "probe_labels": labels[is_probe].tolist(),
        "classes": np.unique(labels).tolist(),
        "scale": "standard",
    }


def generate_body(point_count, dimension, test_step=0):
    return build_body(*make_classification(point_count, dimension, n_redundant=0, random_state=1), test_step)


def build_estimator(**arguments):
    return make_pipeline(StandardScaler(), OneVsRestClassifier(SVC(tol=1e-9, **arguments)))


def request_separability(client, body):
    fields = {name: value for name, value in body.items() if name != "probe_labels"}
    return client.post("/api/experiments/separability", json=fields).json()


def run_search(client, body):
    header, lines = stream_experiment(client, "search", body | {"folds": 3})
    errors = np.array([[cell["error"] for cell in line["cells"]] for line in lines if "cells" in line])
    return header, errors, lines


@pytest.mark.parametrize("dimension", [4, 100])
def test_the_grid_matches_scikit_learn_in_many_dimensions(client, dimension):
    body = generate_body(60, dimension)
    header, errors, _ = run_search(client, body)
    # LIBSVM's single-precision cache resolves neither the flattest nor the narrowest kernels.
    for row in range(2, 6):
        for column in range(1, 11, 2):
            estimator = build_estimator(C=header["C"][column], gamma=header["values"][row])
            assert errors[row, column] == pytest.approx(compute_reference_error(estimator, body, 3)), (row, column)


def test_a_test_set_does_not_affect_the_search_and_scores_only_the_best_model(client):
    body = build_body(*load_wine(return_X_y=True), test_step=2)
    header, errors, lines = run_search(client, body | {"probe_role": "test"})
    assert (header["folds"], header["tested"]) == (3, len(body["points"]))
    assert (errors == run_search(client, body | {"probe": [], "probe_labels": []})[1]).all()
    (line,) = (line for line in lines if "test" in line)
    estimator = build_estimator(C=header["C"][line["best"]["column"]], gamma=header["values"][line["best"]["row"]])
    assert line["test"]["error"] == pytest.approx(compute_reference_error(estimator, body))


def test_the_fine_grid_surrounds_the_model_and_matches_scikit_learn(client):
    body = generate_body(60, 5) | {"model": {"type": "svm", "C": 8, "kernel": {"type": "rbf", "lambda": 0.125}}}
    header, errors, _ = run_search(client, body | {"refine": True})
    assert np.log2(header["C"]) == pytest.approx(np.arange(1, 5.5, 0.5))
    assert np.log2(header["lambda"]) == pytest.approx(np.arange(-5, -0.5, 0.5))
    for row, column in zip(range(9), [3, 8, 0, 5, 4, 1, 7, 2, 6], strict=True):
        estimator = build_estimator(C=header["C"][column], gamma=header["lambda"][row])
        assert errors[row, column] == pytest.approx(compute_reference_error(estimator, body, 3))


def test_the_search_over_degrees_keeps_the_other_parameters_and_matches_scikit_learn(client):
    kernel = {"type": "polynomial", "p": 1, "lambda": 0.25, "theta": 2}
    body = generate_body(45, 6) | {"model": LINEAR | {"kernel": kernel}, "parameter": "p"}
    header, errors, _ = run_search(client, body)
    assert (header["parameter"], header["values"], header["lambda"]) == ("p", [1, 2, 3, 4, 5], [])
    for row, column in np.ndindex(5, 4):
        estimator = build_estimator(C=header["C"][column], kernel="poly", degree=row + 1, gamma=0.25, coef0=2)
        assert errors[row, column] == pytest.approx(compute_reference_error(estimator, body, 3)), (row, column)
    assert run_search(client, body | {"refine": True})[0]["values"] == [1, 2]


def test_degrees_are_sketched_on_the_slice_until_there_are_too_many_features(client):
    body = generate_body(40, 8) | {"model": LINEAR}
    geometry = {"slice": {"origin": [0.5] * 8, "axes": np.eye(8)[[1, 6]].tolist()}, "view": [[-9, 9], [-9, 9]]}
    _, lines = stream_experiment(client, "degrees", body | geometry | {"portable": True})
    assert [line["status"] for line in lines] == ["ok", "ok", "too_many_features", "too_many_features"]
    boundary = np.concatenate(lines[0]["sketch"]["lines"])
    points = np.full((len(boundary), 8), 0.5)
    points[:, [1, 6]] += boundary
    reference = build_estimator(kernel="linear").fit(body["points"], body["labels"])
    assert reference.decision_function(points) == pytest.approx(0, abs=1e-4)
    trace = client.post("/api/trace", json=geometry | {"fitted": lines[0]["fitted"]}).json()
    assert np.concatenate(trace["machines"][0]["lines"]["boundary"]) == pytest.approx(boundary)
    assert stream_experiment(client, "degrees", body)[1][0]["sketch"] is None


@pytest.mark.parametrize(
    ("dimension", "p", "theta", "size"), [(20, 2, 1, 230), (20, 2, 0, 210), (100, 3, 1, math.comb(103, 3) - 1)]
)
def test_a_polynomial_kernel_has_a_feature_space_in_any_dimension(client, dimension, p, theta, size):
    body = generate_body(40, dimension) | {"model": LINEAR | {"kernel": {"type": "polynomial", "p": p, "theta": theta}}}
    result = request_separability(client, body)
    assert (result["d"], result["share"], result["machines"][0]["separable"]) == (size, 1, True)


def test_opposite_points_are_inseparable_by_even_monomials_in_many_dimensions(client):
    x = np.arange(1.0, 21)
    body = {"points": [x.tolist(), (-x).tolist(), [1] * 20], "labels": list("ABB")}
    body["model"] = LINEAR | {"kernel": {"type": "polynomial", "p": 2, "theta": 0}}
    (machine,) = request_separability(client, body)["machines"]
    assert (machine["separable"], machine["witness"]) == (False, [0, 1])


@pytest.mark.parametrize("kernel", [{"type": "tanh"}, {"type": "polynomial", "theta": -1}])
def test_an_indefinite_kernel_has_no_feature_space(client, kernel):
    result = request_separability(client, XOR | {"model": LINEAR | {"kernel": kernel}})
    assert result == {"n": 4, "has_feature_space": False}


def test_separability_reports_a_feature_map_that_is_too_large(client):
    body = generate_body(20, 50) | {"model": {"type": "logistic", "features": {"type": "polynomial", "degree": 3}}}
    assert request_separability(client, body)["status"] == "too_many_features"


def test_the_wine_lesson_holds_out_the_same_share_of_each_class(client):
    state = client.get("/api/lessons/21").json()["state"]
    X, y = load_wine(return_X_y=True)
    assert [point["x"] for point in state["points"]] == X.tolist()
    is_held_out = np.array([point["test"] for point in state["points"]])
    assert np.bincount(y[is_held_out]).tolist() == np.round(0.3 * np.bincount(y)).tolist()
