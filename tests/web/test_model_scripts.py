"""The exported scripts of regression, density, ν, class weights and typed formulas."""

import numpy as np
import pytest
from sklearn.neighbors import KernelDensity

from tests.web.test_exports import SPANISH_HEADERS, run_script
from tests.web.test_model_solutions import DUAL_MODELS, INPUTS, LINE, LINEAR, OTHER_MODELS, TARGETS, build_body

ESTIMATORS = {"svm": "SVC(", "nu_svm": "NuSVC(", "svr": "SVR(", "one_class": "OneClassSVM("}
RBF = {"kernel": {"type": "rbf"}}


def add_test_set(body):
    probe = (np.array(body["points"][:3]) + 0.3).tolist()
    outputs = {f"probe_{name}": body[name][:3] for name in ("labels", "targets") if name in body}
    return body | {"probe": probe} | outputs


def run_and_compare(client, body, headers=None, **options):
    """Return the script's namespace and source, after comparing its g with the API's at every point."""
    namespace, source = run_script(client, add_test_set(body) | options, headers)
    fit = client.post("/api/fit", json=body | {"probe": add_test_set(body)["probe"]}).json()
    for name, field in (("X", "g"), ("X_test", "probe_g")):
        expected = [machine[field] for machine in fit["machines"]]
        np.testing.assert_allclose(namespace["g"](namespace[name]), expected, rtol=0, atol=1e-4)
    return namespace, source


@pytest.mark.parametrize("model", [model | inputs for model in DUAL_MODELS for inputs in INPUTS] + OTHER_MODELS)
def test_a_script_reproduces_g(client, model):
    run_and_compare(client, build_body(model, 23))
    run_and_compare(client, build_body(model, 23) | {"scale": "unit"}, SPANISH_HEADERS, notation="standard")


@pytest.mark.parametrize("model", DUAL_MODELS)
@pytest.mark.parametrize("inputs", [RBF, {"kernel": {"type": "formula", "formula": "exp(-norm(x - y))"}}])
def test_a_well_conditioned_script_uses_scikit_learn(client, model, inputs):
    assert ESTIMATORS[model["type"]] in run_and_compare(client, build_body(model | inputs, 23))[1]


@pytest.mark.parametrize(
    "body",
    [
        LINE | {"model": {"type": "nu_svm", "nu": 0.5, "kernel": LINEAR}},
        LINE | {"labels": list("ABBB"), "model": {"type": "nu_svm", "nu": 0.5, "kernel": LINEAR}},
        {"points": LINE["points"], "model": {"type": "one_class", "nu": 1} | RBF},
        TARGETS | {"model": {"type": "svr", "epsilon": 2} | RBF},
        TARGETS | {"model": {"type": "svr", "C": 1e4, "kernel": {"type": "polynomial", "p": 4}}},
        TARGETS | {"model": {"type": "svr", "kernel": {"type": "tanh"}}},
    ],
)
def test_a_script_solves_the_dual_where_scikit_learn_could_differ(client, body):
    assert "def solve_dual" in run_and_compare(client, body)[1]


@pytest.mark.parametrize(
    "model", [DUAL_MODELS[0] | {"kernel": LINEAR}, {"type": "nu_svm", "nu": 0.3} | RBF, OTHER_MODELS[0]]
)
def test_a_script_reproduces_three_classes(client, model):
    run_and_compare(client, build_body(model, 24) | {"labels": ["A", "B", 'C"\n'] * 8})


def test_a_parzen_density_is_that_of_scikit_learn(client):
    points = build_body({"type": "parzen"})["points"]
    namespace, _ = run_and_compare(client, {"points": points, "model": {"type": "parzen", "lambda": 2}})
    expected = np.exp(KernelDensity(bandwidth=0.5).fit(points).score_samples(points))
    assert namespace["predict"](points) == pytest.approx(expected)


def test_a_script_prints_the_metrics_of_the_api(client, capsys):
    for model, label in ((DUAL_MODELS[2], "training RMSE"), (DUAL_MODELS[3], "share of training outliers")):
        body = build_body(model | RBF, 23)
        run_script(client, body)
        printed = dict(line.split(": ") for line in capsys.readouterr().out.splitlines())
        fit = client.post("/api/fit", json=body).json()
        assert float(printed[label]) == pytest.approx(fit.get("rmse") or len(fit["outliers"]) / 23, abs=1e-5)


@pytest.mark.parametrize("model", DUAL_MODELS[2:])
@pytest.mark.parametrize("dimension", [1, 2, 3])
def test_a_script_plots_g(client, model, dimension):
    body = build_body(model | RBF)
    body["points"] = [[*point, 1][:dimension] for point in body["points"]]
    if dimension == 3:
        body["slice"] = {"origin": [0, 0, 1], "axes": [[1, 0, 0], [0, 1, 0]]}
    namespace, _ = run_and_compare(client, body)
    *traces, markers = namespace["plot"]().data
    assert len(markers.x) == 12
    if dimension == 1:
        curve = traces[len(traces) // 2]
        assert curve.y[0] == pytest.approx(namespace["g"]([[curve.x[0]]]).item())
    else:
        position = [traces[0].x[70], traces[0].y[80], 1][:dimension]
        assert traces[0].z[80][70] == pytest.approx(namespace["g"]([position]).item())
