import itertools
import json

import anyio
import numpy as np
import pytest
from scipy.stats import norm
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, PolynomialFeatures
from sklearn.svm import SVC

from marginlab.data.generators import generate
from marginlab.learning.failures import OutOfTime
from marginlab.teaching.experiments.validation import assign_folds
from marginlab.web import jobs

XOR = {"points": [[0, 1], [1, 0], [0, 0], [1, 1]], "labels": list("AABB")}
LINEAR = {"type": "svm", "C": 1, "kernel": {"type": "linear"}}


def build_polynomial_features(degree):
    return {"type": "polynomial", "degree": degree}


def build_sample_body(shape, size, test_size=0, seed=3):
    X, labels = generate(shape, size + test_size, 0.3, seed)
    rows = X.tolist()
    return {"points": rows[:size], "labels": labels[:size], "probe": rows[size:], "probe_labels": labels[size:]}


def stream_experiment(client, name, body):
    response = client.post(f"/api/experiments/{name}", json=body)
    assert response.status_code == 200, response.text
    header, *lines, last_line = map(json.loads, response.text.splitlines())
    assert last_line == {"finished": True}
    assert [line["done"] for line in lines] == sorted(line["done"] for line in lines)
    assert lines[-1]["done"] == header["total"]
    return header, lines


def compute_reference_error(estimator, body, folds=5):
    X, labels = np.array(body["points"]), np.array(body["labels"])
    if body["probe"]:
        return np.mean(estimator.fit(X, labels).predict(body["probe"]) != body["probe_labels"])
    fold = assign_folds(X, np.unique(labels, return_inverse=True)[1], folds, 0)
    return np.mean(cross_val_predict(estimator, X, labels, cv=PredefinedSplit(fold)) != labels)


@pytest.mark.parametrize(("shape", "test_size"), [("moons", 0), ("moons", 60), ("three_blobs", 0)])
def test_the_grid_matches_scikit_learn_with_scaling_learnt_in_each_fold(client, shape, test_size):
    body = build_sample_body(shape, 45, test_size) | {"scale": "symmetric", "folds": 3}
    # An outlier makes the scaling of the fold that holds it out differ from the others'.
    body["points"][0] = [9, 0.5]
    header, lines = stream_experiment(client, "search", body)
    errors = np.array([[cell["error"] for cell in line["cells"]] for line in lines if "cells" in line])
    assert (header["C"], header["lambda"]) == (list(2.0 ** np.arange(-5, 16, 2)), list(2.0 ** np.arange(-15, 4, 2)))
    # LIBSVM's single-precision cache cannot resolve the flattest kernels.
    for row in range(4, 10):
        for column in range(0, 11, 2):
            machine = SVC(C=header["C"][column], gamma=header["lambda"][row], tol=1e-9)
            estimator = make_pipeline(MinMaxScaler((-1, 1)), OneVsRestClassifier(machine))
            assert errors[row, column] == pytest.approx(compute_reference_error(estimator, body, 3)), (row, column)
    column, row = np.argwhere(errors.min() == errors.T)[0]
    assert lines[-1]["best"] == {"row": row, "column": column}


def test_every_cell_matches_a_fit_with_its_parameters(client):
    body = build_sample_body("moons", 40, 80)
    header, lines = stream_experiment(client, "search", body)
    expected_labels = body.pop("probe_labels")
    for line in (line for line in lines if "cells" in line):
        for C, cell in zip(header["C"], line["cells"], strict=True):
            model = {"type": "svm", "C": C, "kernel": {"type": "rbf", "lambda": header["lambda"][line["row"]]}}
            predicted = client.post("/api/fit", json=body | {"model": model}).json()["probe_predicted"]
            assert cell["error"] == np.mean(np.array(predicted) != expected_labels)


def test_the_linear_sweep_starts_below_the_course_s_C(client):
    body = build_sample_body("gaussians", 100, 100) | {"model": LINEAR}
    header, lines = stream_experiment(client, "search", body)
    assert (header["C"][0], header["lambda"]) == (2**-15, [])
    for C, cell in zip(header["C"][:11], lines[1]["cells"], strict=False):
        assert cell["error"] == pytest.approx(compute_reference_error(SVC(C=C, kernel="linear", tol=1e-9), body))


def test_a_timed_out_cell_fails_and_is_never_the_best(client, monkeypatch):
    monkeypatch.setattr(jobs, "STREAM_TIME_FACTOR", 0)
    _, lines = stream_experiment(client, "search", build_sample_body("moons", 20))
    cells = [cell for line in lines for cell in line.get("cells", [])]
    assert len(cells) == 110
    assert all(cell["status"] == "out_of_time" and "error" not in cell for cell in cells)
    assert not any("best" in line for line in lines)


def test_an_overloaded_server_responds_503_before_streaming(client, monkeypatch):
    settings = client.app.state.settings
    monkeypatch.setattr(settings, "heavy_queue", -settings.heavy_processes)
    response = client.post("/api/experiments/search", json=XOR)
    assert (response.status_code, response.headers["Retry-After"]) == (503, "1")


def test_the_prior_sweep_matches_scikit_learn(client):
    body = build_sample_body("moons", 60) | {"model": {"type": "logistic", "features": build_polynomial_features(3)}}
    _, lines = stream_experiment(client, "prior", body)
    for line in lines[::3]:
        learner = LogisticRegression(alpha=1 / line["sigma2"], solver="newton-cholesky", tol=1e-12, max_iter=500)
        estimator = make_pipeline(PolynomialFeatures(3, include_bias=False), learner)
        assert line["validation"]["error"] == pytest.approx(compute_reference_error(estimator, body))
        assert line["training_error"] == pytest.approx(
            1 - estimator.fit(body["points"], body["labels"]).score(body["points"], body["labels"])
        )
        assert line["norm"] == pytest.approx(np.linalg.norm(learner.coef_), rel=1e-4)


def test_the_degrees_match_scikit_learn(client):
    body = build_sample_body("moons", 80, 100) | {
        "model": {"type": "least_squares", "features": build_polynomial_features(1), "sigma2": 1000}
    }
    _, lines = stream_experiment(client, "degrees", body)
    assert [(line["degree"], line["weights"]) for line in lines] == [(1, 3), (3, 10), (5, 21), (9, 55)]
    for line in lines:
        ridge = Ridge(alpha=1e-3, solver="svd")
        estimator = make_pipeline(PolynomialFeatures(line["degree"], include_bias=False), ridge)
        estimator.fit(body["points"], np.where(np.array(body["labels"]) == "A", 1, -1))
        predicted = np.where(estimator.predict(body["probe"]) >= 0, "A", "B")
        assert line["validation"]["error"] == pytest.approx(np.mean(predicted != body["probe_labels"]))
        assert line["norm"] == pytest.approx(np.linalg.norm(ridge.coef_), rel=1e-4)
        assert line["sketch"]["lines"]


def test_a_degree_that_cannot_separate_fails_alone(client):
    _, lines = stream_experiment(client, "degrees", XOR | {"model": LINEAR | {"C": None}})
    assert [line["status"] for line in lines] == ["not_separable", "ok", "ok", "ok"]
    assert "norm" not in lines[0]


def test_cover_s_experiment_follows_the_curve(client):
    header, lines = stream_experiment(client, "cover", {"d": 3, "trials": 400, "curves": [1]})
    assert [curve["d"] for curve in header["curves"]] == [1, 3]
    fractions = header["curves"][1]["shares"]
    assert 8 in [line["n"] for line in lines]
    for line in lines:
        fraction = fractions[line["n"] - 1]
        assert abs(line["separable"] / 400 - fraction) <= 4 * (fraction * (1 - fraction) / 400) ** 0.5


@pytest.mark.parametrize(
    ("model", "d", "separable"),
    [
        (LINEAR, 2, False),
        ({"type": "perceptron", "features": build_polynomial_features(2)}, 5, True),
        (LINEAR | {"kernel": {"type": "polynomial", "p": 2, "theta": 0}}, 3, True),
        (LINEAR | {"kernel": {"type": "rbf", "lambda": 1e-12}}, None, True),
        ({"type": "logistic", "features": {"type": "spline", "knots": 0, "degree": 1}}, 3, True),
        ({"type": "logistic", "features": {"type": "terms", "terms": [{"powers": [2, 0]}] * 2}}, 1, False),
    ],
)
def test_whether_xor_is_separable(client, model, d, separable):
    result = client.post("/api/experiments/separability", json=XOR | {"model": model}).json()
    assert (result["d"], result["machines"][0]["separable"]) == (d, separable)
    assert bool(result["machines"][0]["witness"]) != separable


@pytest.mark.parametrize("classes", [["A", "B"], ["B", "A"]])
@pytest.mark.parametrize("kernel", [{"type": "linear"}, {"type": "rbf", "lambda": 1}])
def test_the_true_error_matches_a_large_sample(client, kernel, classes):
    body = build_sample_body("gaussians", 100, 100) | {
        "model": LINEAR | {"kernel": kernel},
        "scale": "unit",
        "classes": classes,
    }
    result = client.post("/api/experiments/bayes", json=body).json()
    assert result["bayes_error"] == pytest.approx(norm.cdf(-(0.5**0.5)))
    reference = make_pipeline(MinMaxScaler(), SVC(kernel=kernel["type"], gamma=1, tol=1e-9))
    assert result["errors"]["test_error"] == pytest.approx(compute_reference_error(reference, body))
    targets = np.arange(200_000) % 2
    test_points = np.random.default_rng(0).normal(size=(len(targets), 2)) + targets[:, None]
    assert result["errors"]["true_error"] == pytest.approx(
        np.mean((reference.predict(test_points) == "B") != targets), abs=0.003
    )
    bayes_predictions = np.where(np.sum(body["probe"], axis=1) < 1, "A", "B")
    assert result["errors"]["bayes_test_error"] == pytest.approx(np.mean(bayes_predictions != body["probe_labels"]))


@pytest.mark.parametrize("shape", ["xor", "moons", "circles", "three_blobs"])
def test_other_points_are_not_compared_with_bayes(client, shape):
    result = client.post("/api/experiments/bayes", json=build_sample_body(shape, 100) | {"model": LINEAR}).json()
    assert result["is_sample"] is False
    assert "errors" not in result


@pytest.mark.parametrize(
    ("name", "body", "cause"),
    [
        ("search", {"points": [], "labels": []}, "two classes"),
        ("search", XOR | {"labels": list("AAAB")}, "“B” has one"),
        ("search", XOR | {"probe": [[0, 0]]}, "probe_labels"),
        ("search", XOR | {"folds": 11}, "folds"),
        ("search", XOR | {"model": {"type": "perceptron", "features": build_polynomial_features(1)}}, "needs an SVM"),
        ("prior", XOR | {"model": LINEAR}, "σ²"),
        (
            "degrees",
            XOR | {"model": {"type": "manual", "features": build_polynomial_features(1), "w": [1, 1], "w0": 0}},
            "by hand",
        ),
        ("search", XOR | {"parameter": "p"}, "no positive parameter called “p”"),
        ("search", XOR | {"model": LINEAR | {"C": None}, "refine": True}, "needs a value of C"),
        ("cover", {"d": 51}, "at most 50"),
    ],
)
def test_invalid_requests_are_rejected_with_their_cause(client, name, body, cause):
    response = client.post(f"/api/experiments/{name}", json=body)
    assert response.status_code == 422
    assert cause in response.json()["message"]


def stream_search(client):
    points, labels = generate("moons", 20, 0.2, 0)
    response = client.post("/api/experiments/search", json={"points": points.tolist(), "labels": labels, "folds": 2})
    return [json.loads(line) for line in response.text.splitlines()]


def test_queue_time_does_not_count_against_the_search_time_limit(client, monkeypatch):
    expected, run_job, clock_offset = stream_search(client), jobs.run_job, [0.0]

    async def run_after_a_long_wait(*arguments, **options):
        clock_offset[0] += 1000
        return await run_job(*arguments, **options)

    monkeypatch.setattr(jobs, "run_job", run_after_a_long_wait)
    monkeypatch.setattr(anyio, "current_time", lambda: clock_offset[0])
    assert stream_search(client) == expected
    assert "best" in expected[-2]


def test_an_incomplete_search_reports_no_best_cell(client, monkeypatch):
    run_job, call_numbers = jobs.run_job, itertools.count()

    async def time_out_once(*arguments, **options):
        if next(call_numbers) == 5:
            raise OutOfTime
        return await run_job(*arguments, **options)

    monkeypatch.setattr(jobs, "run_job", time_out_once)
    lines = stream_search(client)
    assert {cell["status"] for line in lines for cell in line.get("cells", [])} == {"ok", "out_of_time"}
    assert lines[-1] == {"finished": True}
    assert not any("best" in line for line in lines)
