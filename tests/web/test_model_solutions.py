"""The worked solution, the check and the network of regression, density, ν, class weights and typed formulas."""

import re
from fractions import Fraction

import numpy as np
import pytest
from sklearn.svm import SVC, SVR, NuSVC, OneClassSVM

from marginlab.services.explain import ExplainRequest
from marginlab.teaching.problem import Problem
from marginlab.teaching.solution import Solution
from tests.web.test_explain import XOR, assert_is_plain_latex, get_compact_latex, post_explain

LINEAR = {"type": "linear"}
LINE = {"points": [[-1], [0], [2], [5]], "labels": list("AABB")}
OVERLAP = {"points": [[0], [2], [1], [3]], "labels": list("AABB")}
TARGETS = {"points": [[0], [1], [2], [3]], "targets": [0, 3, 2, 3]}
SVM_STEPS = ["points", "gram", "primal", "dual", "multipliers", "weights", "discriminant"]
INPUTS = [
    {"kernel": LINEAR},
    {"kernel": {"type": "polynomial"}},
    {"kernel": {"type": "rbf"}},
    {"kernel": {"type": "formula", "formula": "(a + dot(x, y))^2 * exp(-norm(x - y))", "parameters": {"a": 2}}},
    {"kernel": {"type": "formula", "formula": "(1 + x1) * (1 + y1) + dot(x, y)^2"}},
    {"features": {"type": "formula", "formulas": ["x2^2 - 2*x1 + 9", "sin(b*x1)"], "parameters": {"b": 2}}},
]
DUAL_MODELS = [
    {"type": "svm", "C": 2, "class_weights": {"A": 3}},
    {"type": "nu_svm", "nu": 0.7},
    {"type": "svr", "C": 2, "epsilon": 0.25},
    {"type": "one_class", "nu": 0.3},
]


def build_body(model, size=9, seed=0):
    """Return points with short coordinates, and the labels or targets that `model` takes."""
    rng = np.random.default_rng(seed)
    X = rng.integers(1, 9, (size, 2)) / 2
    X[::2, 1] += 2
    if model["type"] in ("svr", "least_squares"):
        return {"points": X.tolist(), "targets": rng.integers(-3, 4, size).tolist(), "model": model}
    labels = {} if model["type"] == "one_class" else {"labels": ["AB"[row % 2] for row in range(size)]}
    return {"points": X.tolist(), "model": model} | labels


def solve_body(body):
    request = ExplainRequest.model_validate(body)
    training_set = request.build_training_set()
    return Solution.create(Problem.create(request.model, training_set, 0), training_set.train_machine(request.model, 0))


def assert_step_has(result, step, *expected):
    document = get_compact_latex(result, step, "document").replace(r"\allowbreak", "")
    assert [text for text in expected if text not in document] == [], document


def test_svr_is_exact(client):
    # g = x + 1/2 misses the second target by 3/2, and has the others on the lower edge of its tube.
    model = {"type": "svr", "C": 1, "epsilon": 0.5, "kernel": LINEAR}
    result = post_explain(client, TARGETS | {"model": model})
    assert (result["exact"], [step["id"] for step in result["steps"]]) == (True, SVM_STEPS)
    reference = SVR(kernel="linear", C=1, epsilon=0.5, tol=1e-9).fit(TARGETS["points"], TARGETS["targets"])
    assert solve_body(TARGETS | {"model": model}).g.astype(float) == pytest.approx(reference.predict(TARGETS["points"]))
    assert_step_has(result, "primal", r"{2.5-\xi_{2}}\lew+w_0\le{3.5+\xi_{2}^*}")
    assert_step_has(
        result,
        "dual",
        r"\alpha_{1}-\alpha_{1}^*+\alpha_{2}-\alpha_{2}^*",
        r"\frac{5}{2}\alpha_{2}-\frac{7}{2}\alpha_{2}^*",
    )
    assert_step_has(result, "multipliers", r"2&1&0&\frac{3}{2}&\text{above}")
    assert_step_has(result, "discriminant", r"g(x)=x+\frac{1}{2}")


def test_a_tube_that_holds_every_target_has_no_support_vector(client):
    result = post_explain(client, TARGETS | {"model": {"type": "svr", "epsilon": 2, "kernel": LINEAR}})
    assert_step_has(result, "weights", "w=0", "from$1$to$2$", r"w_0=\frac{3}{2}")


def test_least_squares_regression_is_exact(client):
    model = {"type": "least_squares", "features": {"type": "polynomial", "degree": 1}}
    result = post_explain(client, TARGETS | {"model": model})
    assert_step_has(result, "training", "14w+6w_0=16", "6w+4w_0=8")
    assert_step_has(result, "discriminant", r"g(x)=\frac{4}{5}x+\frac{4}{5}", r"^2=\frac{14}{5}")


def test_the_one_class_svm_is_exact(client):
    body = {"points": [[1], [2], [3], [4]], "model": {"type": "one_class", "nu": 0.375, "kernel": LINEAR}}
    result = post_explain(client, body)
    assert_step_has(result, "multipliers", r"\alpha=(1,\frac{1}{2},0,0)", r"1\le{\nun=1.5}\le2", r"-2&\text{outlier}")
    assert_step_has(result, "weights", r"\mathbf{x}_{2})=4")
    assert_step_has(result, "discriminant", "g(x)=2x-4")


def test_the_nu_svm_gives_rho_and_its_equivalent_cost(client):
    # Each class has Σα̂ = 1/4 on its nearest point, so u = -1/2, and the margins at 0 and 2 give ρ = 1/2.
    model = {"type": "nu_svm", "nu": 0.125, "kernel": LINEAR}
    result = post_explain(client, LINE | {"model": model})
    assert_step_has(result, "dual", r"\hat{\alpha}_{1}+\hat{\alpha}_{2}=\frac{1}{4}")
    assert_step_has(result, "equivalent", r"(0,\frac{1}{4},\frac{1}{4},0)", r"\rho=\frac{1}{2}", r"\frac{1}{\rho}=2")
    assert_step_has(result, "multipliers", r"\alpha=(0,\frac{1}{2},\frac{1}{2},0)")
    assert_step_has(post_explain(client, LINE | {"model": model | {"nu": 0.5}}), "equivalent", r"2\le\rho\le6")


def test_an_infeasible_nu_is_still_stated(client):
    body = LINE | {"labels": list("ABBB"), "model": {"type": "nu_svm", "nu": 0.9, "kernel": LINEAR}}
    result = post_explain(client, body)
    assert (result["status"], result["steps"][-1]["id"]) == ("infeasible_nu", "dual")


def test_parzen_windows_are_written_out(client):
    result = post_explain(client, {"points": [[0], [2]], "model": {"type": "parzen", "lambda": 2}})
    height = f"{np.sqrt(2 / np.pi) / 2:.4g}"
    assert_step_has(result, "discriminant", rf"{height}\exp(-2\|x-(0)\|^2)", rf"{height}\exp(-2\|x-(2)\|^2)")


@pytest.mark.parametrize("formula", ["(1 + dot(x, y))^2", "(1 + x1*y1 + x2*y2)^2", "(dot(x, y) + sqrt(4)/2)^2"])
def test_a_polynomial_kernel_formula_keeps_exact_fractions(client, formula):
    model = {"type": "svm", "C": None, "kernel": {"type": "formula", "formula": formula}}
    result = post_explain(client, XOR | {"model": model, "selected": 3})
    assert_step_has(result, "multipliers", r"\alpha=(\frac{8}{3},\frac{8}{3},\frac{10}{3},2)")
    assert_step_has(result, "gram", "onthesepointsonly")


def test_polynomial_feature_formulas_keep_exact_fractions(client):
    # φ is -1 or 0 on A, and -3 or -2 on B, so the boundary is φ = -3/2.
    features = {"type": "formula", "formulas": ["x2^2 - a*x1 - 1"], "parameters": {"a": 2}}
    body = XOR | {"labels": list("ABAB"), "model": {"type": "svm", "C": None, "features": features}}
    result = post_explain(client, body)
    assert result["exact"]
    assert_step_has(result, "features", r"x_{2}^{2}-ax_{1}-1", "a=2")
    assert_step_has(result, "discriminant", "g(x)=2x_2^{2}-4x_1+1")


def test_a_typed_lambda_keeps_its_letter_in_the_standard_notation(client):
    kernel = {"type": "formula", "formula": "λ + γ * dot(x, y)", "parameters": {"lambda": 2, "gamma": 3}}
    result = post_explain(client, LINE | {"model": {"type": "svm", "C": 1, "kernel": kernel}, "notation": "standard"})
    assert_step_has(result, "gram", r"{\lambda{}}=2", r"{\gamma}=3")


def test_w0_completes_a_constant_sum_of_an_indefinite_kernel():
    model = {"type": "svm", "C": 1, "kernel": {"type": "formula", "formula": "sin(x1) + sin(y1)"}}
    solution, sines = solve_body(OVERLAP | {"model": model}), np.sin(OVERLAP["points"])
    assert (sines + sines.T) @ solution.beta + solution.w0 == pytest.approx(solution.g)


def test_an_asymmetric_formula_has_no_steps(client):
    model = {"type": "svm", "C": 1, "kernel": {"type": "formula", "formula": "x1 * y2"}}
    result = post_explain(client, XOR | {"model": model})
    assert (result["status"], result["steps"]) == ("invalid_formula", [])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("model", "estimator"),
    list(
        zip(
            DUAL_MODELS,
            [SVC(C=2, class_weight={1: 3}), NuSVC(nu=0.7), SVR(C=2, epsilon=0.25), OneClassSVM(nu=0.3)],
            strict=True,
        )
    ),
)
def test_exact_solutions_agree_with_scikit_learn(model, estimator, seed):
    kernel = {"type": "formula", "formula": "(1 + x1) * (1 + y1) + dot(x, y)^2 / 4"}
    body = build_body(model | {"kernel": kernel}, seed=seed)
    solution, X = solve_body(body), np.array(body["points"])
    K = np.outer(1 + X[:, 0], 1 + X[:, 0]) + (X @ X.T) ** 2 / 4
    estimator.set_params(kernel="precomputed", tol=1e-9).fit(K, solution.problem.y.astype(float))
    assert all(isinstance(value, Fraction) for value in solution.g)
    expected = getattr(estimator, "decision_function", estimator.predict)(K)
    assert solution.g.astype(float) == pytest.approx(expected, abs=1e-4)


OTHER_MODELS = [{"type": "parzen"}, {"type": "least_squares", "sigma2": 4} | INPUTS[-1]]


@pytest.mark.parametrize("model", [model | inputs for model in DUAL_MODELS for inputs in INPUTS] + OTHER_MODELS)
def test_every_model_has_steps_and_a_network(client, model):
    for size, language, notation in ((7, "en", "course"), (30, "es", "standard")):
        body = build_body(model, size) | {"selected": 1, "notation": notation}
        result = post_explain(client, body, language)
        assert (result["status"], result["steps"][-1]["id"]) == ("ok", "discriminant")
        for step in result["steps"]:
            assert_is_plain_latex(re.sub(r"\\ensuremath{.*?}", "", step["document"]))
            assert notation == "course" or "w_0" not in step["document"]
    body = build_body(model)
    network = client.post("/api/views/network", json=body).json()["network"]
    g = np.array(network["values"]) @ network["weights"][0] + network["biases"][0]
    assert g == pytest.approx(client.post("/api/fit", json=body).json()["machines"][0]["g"], abs=1e-6)
    assert "surface" in client.post("/api/views/space", json=body | {"kind": "surface"}).json()


@pytest.mark.parametrize("model", DUAL_MODELS)
def test_every_step_after_the_dual_is_secret(client, model):
    result = post_explain(client, build_body(model | {"kernel": LINEAR}, 30))
    assert [step["id"] for step in result["steps"] if not step["secret"]] == SVM_STEPS[:4]


def check_answer(client, body, **answer):
    result = client.post("/api/check", json=body | {"answer": answer}).json()
    return result["verdict"], [finding["condition"] for finding in result["findings"]]


def test_the_check_uses_each_points_bound(client):
    plain = {"type": "svm", "C": 1, "kernel": LINEAR}
    body = OVERLAP | {"model": plain | {"class_weights": {"B": 2}}}
    reference = SVC(kernel="linear", class_weight={-1: 2}, tol=1e-9).fit(OVERLAP["points"], [1, 1, -1, -1])
    alpha = np.zeros(4)
    alpha[reference.support_] = np.abs(reference.dual_coef_[0])
    typed = [f"{value:.5f}" if value else "0" for value in alpha]
    assert check_answer(client, body, alpha=typed)[0] == "optimal"
    assert check_answer(client, OVERLAP | {"model": plain}, alpha=typed)[0] == "infeasible"
    assert check_answer(client, body, alpha=["0", "2", "2", "0"]) == ("infeasible", ["above_C"])
    assert_step_has(post_explain(client, body), "primal", r"1&1&1\\[2pt]2&1&1\\[2pt]3&2&2")


def test_the_check_marks_the_nu_svm_for_any_optimal_rho(client):
    # α̂ = (0, 1, 1, 0) and u = -2, with any ρ from 2 to 6.
    body = LINE | {"model": {"type": "nu_svm", "nu": 0.5, "kernel": LINEAR}}
    for rho, verdict in ((2, "optimal"), (3, "optimal"), (4, "optimal"), (6, "optimal"), (7, "not_optimal")):
        assert check_answer(client, body, alpha=["0", f"1/{rho}", f"1/{rho}", "0"])[0] == verdict
    assert check_answer(client, body, w=["-1"], w0="1")[0] == "optimal"
    assert check_answer(client, body, w=["-1"], w0="2")[0] == "not_optimal"
    assert "unscaled" in check_answer(client, body, alpha=["0", "1", "1", "0"])[1]


@pytest.mark.parametrize("formula", ["dot(x, y)", "abs(x1) * abs(y1) + abs(x2) * abs(y2)"])
def test_the_check_accepts_every_optimum_of_a_typed_kernel(client, formula):
    model = {"type": "svm", "C": None, "kernel": {"type": "formula", "formula": formula}}
    body = {"points": [[0, 0], [0, 1], [1, 0], [1, 1]], "labels": list("AABB"), "model": model}
    assert check_answer(client, body, alpha=["2", "0", "2", "0"])[0] == "optimal"
    assert check_answer(client, body, alpha=["2", "0", "0", "2"])[0] == "not_optimal"


@pytest.mark.parametrize("model", [model | INPUTS[0] for model in DUAL_MODELS[2:]] + OTHER_MODELS)
def test_the_check_refuses_other_models(client, model):
    assert client.post("/api/check", json=build_body(model)).status_code == 422
