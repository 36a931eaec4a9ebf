"""Fits with a typed kernel or φ, against scikit-learn; their failures; and the preview."""

import json

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import SVC

from marginlab.learning.classifier import fit
from marginlab.learning.formulas import FormulaFeatures, FormulaKernel
from marginlab.learning.solver import checked_gram
from marginlab.learning.svm import SVM
from marginlab.services.schemas.components import dump_spec

KERNELS = {
    "exp(-a*norm(x - y))": lambda X: np.exp(-0.5 * cdist(X, X)),
    "(1 + dot(x, y))^2 * exp(-norm(x - y)^2 / 2)": lambda X: (1 + X @ X.T) ** 2 * np.exp(-(cdist(X, X) ** 2) / 2),
    "a x·y + (x·y)^3/10": lambda X: 0.5 * X @ X.T + (X @ X.T) ** 3 / 10,
    "exp(-sum(abs(x - y)))": lambda X: np.exp(-cdist(X, X, "cityblock")),
    "cos(x1 - y1) + x1*y1": lambda X: np.cos(X[:, :1] - X[:, 0]) + X[:, :1] * X[:, 0],
}
FEATURES = {
    ("sin(2x1)", "x2^2 - 2*x1 - 1", "a*x1*x2"): lambda u, v: [np.sin(2 * u), v**2 - 2 * u - 1, u * v / 2],
    ("x1²", "√2x1x2", "x2/3"): lambda u, v: [u**2, 2**0.5 * u * v, v / 3],
}
POINTS = [[2, 1], [1, 3], [0, 2], [3, 3]]


def generate_points(count, dimension):
    random = np.random.default_rng(count)
    X = random.normal(size=(count, dimension))
    return X, np.where(np.sin(2 * X[:, 0]) + X[:, -1] + random.normal(size=count) / 2 > 0, 1, -1)


def post_fit(client, model, points=POINTS, labels="ABAB", **fields):
    return client.post("/api/fit", json={"points": points, "labels": list(labels), "model": model, **fields})


def build_svm(formula, C=5):
    if isinstance(formula, str):
        return {"type": "svm", "C": C, "kernel": {"type": "formula", "formula": formula}}
    return {"type": "svm", "C": C, "features": {"type": "formula", "formulas": formula}}


@pytest.mark.parametrize(("count", "dimension"), [(30, 1), (60, 2), (350, 2), (80, 12)])
@pytest.mark.parametrize("formula", KERNELS)
def test_a_kernel_agrees_with_scikit_learn(formula, count, dimension):
    X, y = generate_points(count, dimension)
    X /= dimension**0.5
    K = KERNELS[formula](X)
    classifier = fit(SVM(FormulaKernel(formula, {"a": 0.5}), 1.0), X, y.astype(str).tolist(), ["1", "-1"])
    expected = SVC(C=1, kernel="precomputed", tol=1e-8).fit(K, y).decision_function(K)
    np.testing.assert_allclose(classifier.g(X)[0], expected, atol=1e-4)
    assert classifier.machines[0].multipliers.statistics.initialization != "feasible_point" or count < 48


@pytest.mark.parametrize("formulas", FEATURES)
@pytest.mark.parametrize(
    ("model", "estimator", "method"),
    [
        ({"type": "svm", "C": 2}, SVC(C=2, kernel="linear", tol=1e-6, max_iter=10**6), "decision_function"),
        ({"type": "least_squares", "sigma2": 2}, Ridge(alpha=0.5), "predict"),
        ({"type": "logistic", "sigma2": 2}, LogisticRegression(alpha=0.5, tol=1e-10), "decision_function"),
    ],
)
def test_features_agree_with_scikit_learn(client, formulas, model, estimator, method):
    X, y = generate_points(50, 2)
    Phi, spec = np.column_stack(FEATURES[formulas](*X.T)), {"type": "formula", "formulas": formulas}
    model = model | {"features": spec | {"parameters": {"a": "1/2"}}}
    result = post_fit(client, model, X.tolist(), y.tolist(), classes=[1, -1]).json()
    np.testing.assert_allclose(result["machines"][0]["g"], getattr(estimator.fit(Phi, y), method)(Phi), atol=1e-4)


def test_the_perceptron_and_given_weights_take_formulas(client):
    features = {"type": "formula", "formulas": ["log(x1 + 1)", "x2 + 1"]}
    assert post_fit(client, {"type": "perceptron", "features": features}).json()["training_error"] == 0
    result = post_fit(client, {"type": "manual", "features": features, "w": [0, 2], "w0": -1}).json()
    assert result["machines"][0]["g"] == [3, 7, 5, 7]


def test_the_grid_equals_the_values_at_its_nodes():
    xs, ys, weights = np.linspace(-1, 2, 5), np.linspace(0, 1, 4), np.array([1.0, -2.0, 3.0, 0.5])
    basis = FormulaFeatures(("sqrt(x1)", "norm(x)*x2", "2", "x2 + 1")).build_basis(np.ones((1, 2)))
    u, v = np.meshgrid(xs, ys)
    expected = np.sqrt(np.where(u < 0, np.nan, u)) - 2 * np.hypot(u, v) * v + 6 + (v + 1) / 2
    np.testing.assert_allclose(basis.evaluate_grid(weights, xs, ys), expected)


@pytest.mark.parametrize(
    ("formula", "witness", "text"),
    [
        (["x2", "log(x1)"], [2], "Feature 2 has no finite value at the point x = (0, 2)"),
        ("1/(x1 + y1 - 5)", [0, 3], "x = (2, 1) and y = (3, 3)"),
        ("x1*y1 + x1 - y1", [2, 3], "k(x, y) = -3 and k(y, x) = 3"),
        ("1/0", [2], "no finite value"),
    ],
)
def test_a_failure_names_its_points(client, formula, witness, text):
    result = post_fit(client, build_svm(formula)).json()
    assert (result["status"], result["witness"]) == ("invalid_formula", witness)
    assert text in result["message"]


def test_a_feature_whose_square_overflows_is_ill_conditioned(client):
    result = post_fit(client, build_svm(["exp(200x1)"])).json()
    assert result["status"] == "ill_conditioned"
    assert "hard margin" not in result["message"]


def test_a_formula_receives_scaled_points(client):
    model = {"type": "manual", "features": {"type": "formula", "formulas": ["1/x1"]}, "w": [1], "w0": 0}
    assert post_fit(client, model, scale="symmetric").json()["machines"][0]["g"] == pytest.approx([3, -3, -1, 1])


def test_mercer_is_checked_on_every_point_or_the_note_says_otherwise(monkeypatch):
    # Only k(1, 1) differs from the Laplacian kernel, and a sample of every second point omits it.
    X, labels = np.arange(400.0)[:, None], ["A", "B"] * 200
    faulty = FormulaKernel("exp(-|x - y|) - 2max(0, 1 - |x - 1|)max(0, 1 - |y - 1|)")
    assert fit(SVM(faulty, 1.0), X, labels).notes == ["not_mercer"]
    assert fit(SVM(FormulaKernel("exp(-|x - y|)"), 1.0), X, labels).notes == ["mercer_on_points"]
    monkeypatch.setattr(checked_gram, "MAX_MERCER_POINTS", 50)
    assert fit(SVM(FormulaKernel("exp(-2|x - y|)"), 1.0), X, labels).notes == ["mercer_on_sample"]


@pytest.mark.parametrize("formula", [["x1 + 1", "2x2 - x1"], "2dot(x, y) + 1"])
def test_a_hard_margin_that_does_not_exist_is_proved_so(client, formula):
    result = post_fit(client, build_svm(formula, None), [[0, 1], [1, 0], [0, 0], [1, 1]], "AABB").json()
    assert (result["status"], result["witness"]) == ("not_separable", [0, 1, 2, 3])


@pytest.mark.parametrize("formula", [["log(x2)", "sqrt(x1)"], "sqrt(x2)*sqrt(y2) + x1*y1"])
def test_a_probe_where_g_is_undefined_has_no_value_or_class(client, formula):
    result = post_fit(client, build_svm(formula), probe=[[1, -1], [2, 1]], view=[[-4, 4], [-4, 4]], fill=True).json()
    assert (result["machines"][0]["probe_g"][0], result["probe_predicted"]) == (None, [None, "A"])


@pytest.mark.parametrize(("text", "start", "end"), [("x1 + x3", 5, 7), ("x1 + *", 5, 6), ("b*x1", 0, 1)])
def test_a_fit_locates_an_error(client, text, start, end):
    response = post_fit(client, build_svm(["x1", text]))
    assert response.status_code == 422
    assert response.json()["detail"][0]["position"] == {"formula": 1, "start": start, "end": end}


@pytest.mark.parametrize("formula", ["cos(x1 - y1) + sum(min(x, y))", ["sin(x1)", "x2^2 - 2*x1 - 1"], ["x1²", "x2/3"]])
def test_the_other_routes_accept_a_formula(client, formula):
    body = {"points": POINTS, "labels": list("ABAB"), "model": build_svm(formula)}
    for path in ("explain", "views/network", "views/space"):
        assert client.post(f"/api/{path}", json=body).json()["status"] == "ok"
    script = client.post("/api/export/python", json=body).raise_for_status().text
    assert compile(script, "script.py", "exec")


def test_the_preview_typesets_each_formula_or_locates_its_error(client):
    body = {"kind": "features", "formulas": ["0,5x1²/σ1 + a", "x1 <b>", "x3"], "dimension": 2}
    result = client.post("/api/formula", json=body, headers={"Accept-Language": "es"}).json()
    valid, _, beyond = result["formulas"]
    assert valid["latex"] == r"\frac{0{,}5\,x_{1}^{2}}{{\sigma}_{1}} + a"
    assert "<mn>0,5</mn>" in valid["mathml"]
    assert result["parameters"] == [{"name": "sigma1", "symbol": "σ₁"}, {"name": "a", "symbol": "a"}]
    assert (result["valid"], beyond["error"]["position"]) == (False, {"formula": 2, "start": 0, "end": 2})
    assert beyond["error"]["message"].startswith("No existe x3")


def test_a_validation_point_where_g_is_undefined_is_an_error(client):
    # g is undefined at the last three points, of which one has a class that is not trained.
    body = {"points": [[1], [2], [8], [9]], "labels": list("AABB"), "probe": [[1.5], [-1], [-2], [-3]]}
    model = {"type": "logistic", "features": {"type": "formula", "formulas": ["log(x)"]}}
    response = client.post("/api/experiments/prior", json=body | {"probe_labels": list("AABC"), "model": model})
    _, *lines, _ = map(json.loads, response.text.splitlines())
    assert {line["validation"]["error"] for line in lines} == {0.75}


@pytest.mark.parametrize("text", ["x1 +", "x3"])
def test_the_message_of_an_error_has_the_number_of_its_formula(client, text):
    assert post_fit(client, build_svm(["x1", text])).json()["message"].startswith("Formula 2: ")


@pytest.mark.parametrize("formulas", [["sin(x2)", "x1 + 1", "norm(x)"], ["x2", "x1^2", "x1*x2"]])
def test_a_unit_of_the_network_has_only_the_inputs_of_its_formula(client, formulas):
    body = {"points": POINTS, "labels": list("ABAB"), "model": build_svm(formulas)}
    network = client.post("/api/views/network", json=body).json()["network"]
    assert network["inputs"] == [[False, True], [True, False], [True, True]]


def test_a_spec_has_each_used_letter_under_its_name():
    kernel = FormulaKernel("σ₁ x·y + a", {"σ_1": 2, "a": 3, "b": 4})
    assert dump_spec(kernel)["parameters"] == {"sigma1": 2, "a": 3}
