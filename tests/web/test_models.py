"""Regression, density, the ν-SVM and class weights through /api/fit and /api/trace, against scikit-learn."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import KernelDensity
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.svm import SVC, SVR, NuSVC, OneClassSVM

from marginlab.data.generators import TASK_SHAPES, generate, generate_fields
from marginlab.learning import baseline
from marginlab.services import fit as fit_service

RADIAL = {"kernel": {"type": "rbf", "lambda": 0.5}}
LINEAR = {"kernel": {"type": "linear"}}
TYPED_KERNEL = {"kernel": {"type": "formula", "formula": "exp(-a * norm(x - y)^2)", "parameters": {"a": 0.5}}}
TYPED_FEATURES = {"features": {"type": "formula", "formulas": ["sin(x1)", "x1^2 - x1"]}}
# Each with scikit-learn's arguments for it.
KERNELS = [
    (RADIAL, {"gamma": 0.5}),
    (TYPED_KERNEL, {"gamma": 0.5}),
    ({"kernel": {"type": "polynomial", "lambda": 0.25}}, {"kernel": "poly", "degree": 2, "gamma": 0.25, "coef0": 1}),
]
PROBLEMS = given(st.integers(0, 10_000), st.sampled_from([1, 2, 4]), st.sampled_from(KERNELS))
FEW_EXAMPLES = settings(max_examples=15)


def post(client, path="fit", status="ok", **body):
    body = {name: value.tolist() if isinstance(value, np.ndarray) else value for name, value in body.items()}
    response = client.post(f"/api/{path}", json=body)
    assert response.status_code == 200, response.text
    assert response.json()["status"] == status
    return response.json()


def sample_problem(seed, dimension, size=30):
    """Return points, probes and targets."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(size, dimension))
    return X, rng.normal(size=(5, dimension)), np.sin(X.sum(axis=1)) + rng.normal(0, 0.2, size)


def assert_agrees(machine, function, X, probes, tolerance=1e-4):
    expected = function(np.vstack([X, probes]))
    np.testing.assert_allclose(machine["g"] + machine["probe_g"], expected, atol=tolerance, rtol=tolerance)


@FEW_EXAMPLES
@PROBLEMS
def test_svr_agrees_with_scikit_learn(client, seed, dimension, kernel):
    X, probes, t = sample_problem(seed, dimension)
    model = {"type": "svr", "C": 2, "epsilon": 0.15} | kernel[0]
    result = post(client, points=X, targets=t, probe=probes, model=model)
    expected, (machine,) = SVR(C=2, epsilon=0.15, tol=1e-9, **kernel[1]).fit(X, t), result["machines"]
    assert_agrees(machine, expected.predict, X, probes)
    residuals = t - expected.predict(X)
    assert result["rmse"] == pytest.approx(np.sqrt(np.mean(residuals**2)), abs=1e-4)
    assert machine["slack"] == pytest.approx(np.maximum(np.abs(residuals) - 0.15, 0), abs=1e-4)
    assert np.take(machine["signs"], machine["support"]).tolist() == np.sign(residuals[machine["support"]]).tolist()
    assert set(result["outliers"]) <= set(machine["bounded"]) <= set(machine["support"])


@FEW_EXAMPLES
@PROBLEMS
def test_one_class_agrees_with_scikit_learn(client, seed, dimension, kernel):
    X, probes, _ = sample_problem(seed, dimension)
    X += 3 * (kernel[1].get("kernel") == "poly")
    result = post(client, points=X, probe=probes, model={"type": "one_class", "nu": 0.25} | kernel[0])
    expected = OneClassSVM(nu=0.25, tol=1e-9, **kernel[1]).fit(X)
    assert_agrees(result["machines"][0], expected.decision_function, X, probes)
    assert len(result["outliers"]) <= 0.25 * len(X) <= len(result["machines"][0]["support"])


@FEW_EXAMPLES
@PROBLEMS
def test_nu_svm_agrees_with_scikit_learn_and_with_the_svm_at_its_cost(client, seed, dimension, kernel):
    X, probes, _ = sample_problem(seed, dimension)
    y = np.arange(len(X)) % 2
    X += 2 * y[:, None]
    problem = {"points": X, "labels": y, "probe": probes}
    (machine,) = post(client, **problem, model={"type": "nu_svm", "nu": 0.75} | kernel[0])["machines"]
    assert_agrees(machine, NuSVC(nu=0.75, tol=1e-9, **kernel[1]).fit(X, y).decision_function, X, probes)
    (equivalent,) = post(client, **problem, model={"type": "svm", "C": machine["C"]} | kernel[0])["machines"]
    assert equivalent["norm"] == pytest.approx(machine["norm"], rel=1e-5)


@FEW_EXAMPLES
@PROBLEMS
def test_each_point_has_the_weight_of_its_own_class_in_every_machine(client, seed, dimension, kernel):
    X, probes, _ = sample_problem(seed, dimension)
    y = np.arange(len(X)) % 3
    X += y[:, None]
    model = {"type": "svm", "C": 1, "class_weights": {"0": 3.1, "2": "1/3"}} | kernel[0]
    weights = np.array([3.1, 1, 1 / 3])[y]
    for index, machine in enumerate(post(client, points=X, labels=y, probe=probes, model=model)["machines"]):
        expected = SVC(tol=1e-7, **kernel[1]).fit(X, y == index, sample_weight=weights)
        assert_agrees(machine, expected.decision_function, X, probes)
        assert machine["objective"]["penalty"] == pytest.approx(weights @ machine["slack"])
        assert np.take(machine["alpha"], machine["bounded"]) == pytest.approx(weights[machine["bounded"]])


@pytest.mark.parametrize("dimension", [1, 2, 4])
def test_parzen_windows_agree_with_a_kernel_density_estimate(client, dimension):
    X, probes, t = sample_problem(0, dimension, 400)

    def estimate_density(points, positions):
        return np.exp(KernelDensity(bandwidth=0.5).fit(points).score_samples(positions)) * len(points) / len(X)

    problem = {"points": X, "probe": probes, "model": {"type": "parzen", "lambda": 2}}
    result = post(client, **problem)
    assert (result["task"], result["classes"], result["notes"]) == ("density", [], [])
    assert_agrees(result["machines"][0], lambda Z: estimate_density(X, Z), X, probes, 1e-10)
    y = np.digitize(t, [-0.3, 0.3])
    expected = np.argmax([estimate_density(X[y == index], probes) for index in range(3)], axis=0)
    assert post(client, **problem, labels=y)["probe_predicted"] == list(map(str, expected))


def test_the_nearest_class_wins_where_narrow_parzen_windows_underflow(client):
    X, probes, _ = sample_problem(0, 2)
    y, probes = np.arange(len(X)) % 4, 5 * probes
    result = post(client, points=X, labels=y, probe=probes, model={"type": "parzen", "lambda": 1000})
    nearest = np.square(probes[:, None] - X).sum(axis=2).argmin(axis=1)
    assert result["probe_predicted"] == list(map(str, y[nearest]))


@pytest.mark.parametrize(("unit", "offset"), [(1, 0), (1e-9, 0), (1e6, 1e11), (0, 7)])
@pytest.mark.parametrize("sigma2", [None, 0.1])
def test_least_squares_regresses_on_targets_of_any_size(client, unit, offset, sigma2):
    X, _, t = sample_problem(1, 2)
    X[1] = X[0]
    model = {"type": "least_squares", "features": {"type": "polynomial", "degree": 2}, "sigma2": sigma2}
    result = post(client, points=X, targets=unit * t + offset, model=model, scale="standard")
    Phi = PolynomialFeatures(2, include_bias=False).fit_transform(StandardScaler().fit_transform(X))
    expected, (machine,) = (Ridge(1 / sigma2) if sigma2 else LinearRegression()).fit(Phi, t), result["machines"]
    np.testing.assert_allclose(machine["g"], unit * expected.predict(Phi) + offset, rtol=0, atol=1e-8 * unit)
    np.testing.assert_allclose(machine["w"], unit * expected.coef_, rtol=0, atol=1e-8 * unit)
    assert (bool(machine["contours"]), result["notes"]) == (bool(unit), [])


@pytest.mark.parametrize(("degree", "size", "is_regularised"), [(3, 30, False), (3, 3, True)])
def test_the_baseline_of_a_finite_map_is_regularised_only_if_undetermined(client, degree, size, is_regularised):
    X, probes, t = sample_problem(2, 1, size)
    model = {"type": "svr", "C": 2, "features": {"type": "polynomial", "degree": degree}}
    result = post(client, points=X, targets=t, probe=probes, model=model, baseline=True)["baseline"]
    expand = PolynomialFeatures(degree, include_bias=False).fit_transform
    expected = (Ridge(1 / 4) if is_regularised else LinearRegression()).fit(expand(X), t)
    assert result["is_regularised"] == is_regularised
    assert_agrees(result, lambda Z: expected.predict(expand(Z)), X, probes, 1e-8)
    x, g = np.array(result["curve"]).T
    np.testing.assert_allclose(g, expected.predict(expand(x[:, None])), atol=1e-8)


@pytest.mark.parametrize("size", [30, 600])
@pytest.mark.parametrize("dimension", [1, 5])
@pytest.mark.parametrize("kernel", [RADIAL, TYPED_KERNEL])
def test_the_baseline_of_an_infinite_map_is_kernel_ridge_with_a_free_bias(client, kernel, dimension, size, monkeypatch):
    monkeypatch.setattr(fit_service, "MAX_BASELINE_SECONDS", 60)
    X, probes, t = sample_problem(3, dimension, size)
    request = fit_service.FitRequest.model_validate(
        {"points": X.tolist(), "targets": t.tolist(), "probe": probes.tolist(), "baseline": True}
        | {"model": {"type": "svr", "C": 2} | kernel}
    )
    result, ones = fit_service.fit_and_trace(request, "en")["baseline"], np.ones((size, 1))
    system = np.block([[rbf_kernel(X, gamma=0.5) + np.eye(size) / 4, ones], [ones.T, 0]])
    *beta, w0 = np.linalg.solve(system, [*t, 0])
    assert result["is_regularised"]
    expected = rbf_kernel(np.vstack([X, probes]), X, gamma=0.5) @ beta + w0
    np.testing.assert_allclose([*result["g"], *result["probe_g"]], expected, atol=1e-5)


@pytest.mark.parametrize(
    ("module", "limit"), [(baseline, "MAX_DENSE_POINTS"), (fit_service, "MAX_BASELINE_SECONDS")], ids=["size", "time"]
)
def test_a_baseline_past_a_limit_does_not_fail_the_fit(module, limit, monkeypatch):
    monkeypatch.setattr(module, limit, -1)
    X, _, t = sample_problem(0, 2)
    body = {"points": X.tolist(), "targets": t.tolist(), "baseline": True, "model": {"type": "svr"} | RADIAL}
    result = fit_service.fit_and_trace(fit_service.FitRequest.model_validate(body), "en")
    assert (result["status"], result["baseline"]) == ("ok", None)


SLICE = {"origin": [0.1, 0, -0.2], "axes": [[1, 0.5, 0], [0.5, 1, 0.5]]}
SLICED_MODELS = [
    *({"type": "svr"} | kernel for kernel in (RADIAL, LINEAR, TYPED_KERNEL, TYPED_FEATURES)),
    {"type": "svr", "kernel": {"type": "tanh", "lambda": 0.1, "theta": 0.5}},
    {"type": "svr", "features": {"type": "spline", "knots": 0, "degree": 2}},
    {"type": "least_squares"} | TYPED_FEATURES,
    {"type": "parzen"},
    {"type": "one_class", "nu": 0.5} | RADIAL,
    {"type": "one_class", "nu": 0.5} | TYPED_KERNEL,
]


@pytest.mark.parametrize("model", SLICED_MODELS, ids=str)
def test_lines_on_a_slice_lie_on_their_levels_from_fit_and_from_trace(client, model):
    X, _, t = sample_problem(4, 3, 150)
    problem = {"points": X, "model": model} | ({"targets": t} if model["type"] in ("svr", "least_squares") else {})
    geometry = {"slice": SLICE, "view": [[-2, 2], [-2, 2]], "fill": True}
    result = post(client, **problem, **geometry, portable=True, baseline=True)
    traced = post(client, "trace", fitted=result["fitted"], **geometry)
    assert bool(traced.get("baseline")) == bool(result.get("baseline"))
    parts = [(response["machines"][0], lambda fit: fit["machines"][0]) for response in (result, traced)]
    if result.get("baseline"):
        parts += [(response["baseline"], lambda fit: fit["baseline"]) for response in (result, traced)]
    levels = set()
    for part, select in parts:
        contours = part.get("contours") or [{"level": 0, "lines": part["lines"]["boundary"]}]
        levels.add(tuple(item["level"] for item in contours))
        vertices = np.array([[*xy, item["level"]] for item in contours for line in item["lines"] for xy in line])
        assert len(vertices) >= 6
        vertices = vertices[:: len(vertices) // 100 + 1]
        # g passes each level within a pixel of its vertices.
        offsets = 0.004 * np.array([[1, 0], [-1, 0], [0, 1], [0, -1]])
        probes = SLICE["origin"] + (vertices[:, None, :2] + offsets).reshape(-1, 2) @ SLICE["axes"]
        g = np.reshape(select(post(client, **problem, probe=probes, baseline=True))["probe_g"], (-1, 4))
        assert ((g.min(axis=1) <= vertices[:, 2]) & (vertices[:, 2] <= g.max(axis=1))).all()
    assert len(levels) == 1


@pytest.mark.parametrize("dimension", [1, 2, 3])
@pytest.mark.parametrize("kernel", [RADIAL, LINEAR, TYPED_KERNEL, {"kernel": {"type": "tanh", "lambda": 0.01}}])
def test_an_svr_whose_tube_holds_every_target_is_constant(client, kernel, dimension):
    X, probes, t = sample_problem(0, dimension, 8)
    geometry = {"view": [[-2, 2], [-2, 2]], "fill": True, "probe": probes} | (
        {"slice": SLICE} if dimension == 3 else {}
    )
    model = {"type": "svr", "epsilon": 5} | kernel
    result = post(client, points=X, targets=t, model=model, **geometry, portable=True, baseline=True)
    assert result["machines"][0]["support"] == []
    for (machine,) in (result["machines"], post(client, "trace", fitted=result["fitted"], **geometry)["machines"]):
        assert not machine.get("contours")
        values = machine["probe_g"] + [g for _, g in machine.get("curve", [])]
        assert np.array(values) == pytest.approx((t.min() + t.max()) / 2)


def test_a_one_class_svm_has_a_boundary_and_no_margins(client):
    model = {"type": "one_class", "nu": 0.5} | RADIAL
    X = np.array([[-1], [0], [1], [0.2], [0.5]])
    ((name, crossings),) = post(client, points=X, labels=["ignored"], model=model)["machines"][0]["crossings"].items()
    g = OneClassSVM(nu=0.5, gamma=0.5, tol=1e-9).fit(X).decision_function(np.array(crossings)[:, None])
    assert (name, g) == ("boundary", pytest.approx([0, 0], abs=1e-4))
    (machine,) = post(client, points=sample_problem(0, 2)[0], model=model, fill=True, slacks=True)["machines"]
    assert (list(machine["lines"]), machine["band"], machine["margin"]) == (["boundary"], [], None)
    assert machine["region"]


def test_an_infeasible_nu_names_the_limit_of_the_smallest_class(client):
    labels = ["A"] * 4 + ["B"] * 7 + ["C"]
    problem = {"points": sample_problem(0, 2, 12)[0], "labels": labels}
    result = post(client, status="infeasible_nu", **problem, model={"type": "nu_svm", "nu": 0.9} | RADIAL)
    assert result["max_nu"] == result["remedy"]["model"]["nu"] == 0.1666
    assert "0.1666" in result["message"]
    post(client, **problem, model=result["remedy"]["model"])


@pytest.mark.parametrize("model", [{"type": "nu_svm", "nu": 0.1}, {"type": "one_class"}])
def test_an_optimum_of_zero_has_a_remedy_of_the_same_learner(client, model):
    problem = {"points": sample_problem(0, 2)[0], "labels": [0, 1] * 15}
    remedy = post(client, status="no_margin", **problem, model=model | LINEAR)["remedy"]
    assert remedy["model"]["type"] == model["type"]
    post(client, **problem, model=remedy["model"], scale=remedy["scale"])


@pytest.mark.parametrize(
    ("fields", "model", "expected"),
    [
        ({"labels": [0, 1] * 15}, {"type": "svm", "C": 2, "class_weights": {"1": 3}}, {"class_weights": {"1": 3}}),
        ({"targets": [0, 1] * 15}, {"type": "svr", "epsilon": 0.3}, {"type": "svr", "epsilon": 0.3}),
        ({"targets": [0, 1] * 15}, {"type": "least_squares"}, {"type": "svr"}),
        ({}, {"type": "one_class", "nu": 0.4}, {"type": "one_class", "nu": 0.4}),
    ],
)
def test_the_remedy_for_too_many_features_keeps_the_task_and_the_parameters(client, fields, model, expected):
    problem = {"points": sample_problem(0, 8)[0]} | fields
    model = model | {"features": {"type": "gaussian"}}
    remedy = post(client, status="too_many_features", **problem, model=model)["remedy"]
    assert remedy["model"].items() >= expected.items()
    post(client, **problem, model=remedy["model"])


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"labels": [0, 1], "model": {"type": "svr"} | LINEAR}, "needs one target per point"),
        ({"targets": [0, 1], "model": {"type": "svm", "C": 1} | LINEAR}, "svm is not a regression"),
        ({"targets": [0, 1], "model": {"type": "parzen"}}, "parzen is not a regression"),
        ({"targets": [0], "model": {"type": "svr"} | LINEAR}, "1 targets for 2 points"),
        ({"targets": [0, 1], "labels": [0, 1], "model": {"type": "svr"} | LINEAR}, "not both"),
        ({"model": {"type": "nu_svm"} | LINEAR}, "0 labels for 2 points"),
        ({"labels": [0, 1], "model": {"type": "svm", "C": 1, "class_weights": {"2": 1}} | LINEAR}, "“2”"),
        ({"labels": [0, 1], "model": {"type": "svm", "C": 1, "class_weights": {"1": 0}} | LINEAR}, "class_weights.1"),
    ],
)
def test_a_body_that_does_not_suit_its_learner_is_refused(client, fields, expected):
    response = client.post("/api/fit", json={"points": [[0], [1]]} | fields)
    assert response.status_code == 422
    assert expected in response.json()["message"]


@pytest.mark.parametrize("fields", [{"targets": [], "model": {"type": "svr"} | LINEAR}, {"model": {"type": "parzen"}}])
def test_a_regression_or_a_density_needs_a_point(client, fields):
    assert "at least one" in post(client, status="need_points", points=[], **fields)["message"]


@pytest.mark.parametrize("part", [TYPED_KERNEL, TYPED_FEATURES])
@pytest.mark.parametrize(
    "text", ["x7", "__import__('os')", "(" * 200 + "x1" + ")" * 200], ids=["dimension", "code", "depth"]
)
def test_a_tampered_formula_in_fitted_is_refused(client, part, text):
    X, _, t = sample_problem(0, 3)
    fitted = post(client, points=X, targets=t, model={"type": "svr"} | part, portable=True)["fitted"]
    basis = fitted["machines"][0]["basis"]
    if "kernel" in basis:
        basis["kernel"] |= {"formula": text, "parameters": None}
    else:
        basis["features"]["formulas"][0] = text
    body = {"fitted": fitted, "slice": SLICE, "view": [[0, 1], [0, 1]]}
    assert client.post("/api/trace", json=body).status_code == 422


def test_a_graph_breaks_at_a_pole_and_an_undefined_probe_is_null(client):
    model = {"type": "svr", "features": {"type": "formula", "formulas": ["1 / (x1 - 0.3)"]}}
    result = post(
        client, points=[[-1], [0], [1], [2]], targets=[-1, -3, 2, 1], probe=[[0.3]], model=model, baseline=True
    )
    for graph in (result["machines"][0], result["baseline"]):
        (index,) = graph["breaks"]
        assert graph["curve"][index - 1][0] < 0.3 < graph["curve"][index][0]
        assert graph["probe_g"] == [None]


@pytest.mark.parametrize("dimension", [2, 3])
def test_only_the_geometry_that_is_shown_is_traced(client, dimension):
    X, labels = generate("three_blobs", 30)
    geometry = {"fill": True, "view": [[-1, 2], [-1, 2]]} | ({"slice": SLICE} if dimension == 3 else {})
    body = {"points": X[:, [0, 1, 0][:dimension]], "labels": labels, "model": {"type": "svm", "C": 1} | RADIAL}
    whole = post(client, **body, **geometry, portable=True)
    requests = [("fit", body)] + [("trace", {"fitted": whole.get("fitted")})] * (dimension == 3)
    for path, fields in requests:
        borders = post(client, path, **fields, **geometry, shown={"machines": []})
        assert (borders["borders"], borders["regions"]) == (whole["borders"], whole["regions"])
        assert not any("lines" in machine for machine in borders["machines"])
        single = post(client, path, **fields, **geometry, shown={"machines": ["B", "empty"], "borders": False})
        assert [machine.get("lines") for machine in single["machines"]] == [None, whole["machines"][1]["lines"], None]
        assert not {"borders", "regions"} & single.keys()


@pytest.mark.parametrize(("task", "model"), [("regression", "svr"), ("density", "one_class")])
def test_every_generated_shape_fits_in_its_task(client, task, model):
    for shape in TASK_SHAPES[task]:
        assert len(generate_fields(shape, size=1)["points"]) == 1
        fields = client.post("/api/generate", json={"shape": shape, "size": 40}).json()
        assert fields["points"] == generate_fields(shape, size=40)["points"].tolist()
        assert post(client, **fields, model={"type": model} | RADIAL)["task"] == task
