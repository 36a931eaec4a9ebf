import numpy as np
import pytest
from sklearn.base import clone
from sklearn.svm import SVC, SVR, NuSVC, OneClassSVM

from marginlab.data.generators import generate

XOR = {"points": [[0, 1], [1, 0], [0, 0], [1, 1]], "labels": list("AABB")}
PERCEPTRON = {"type": "perceptron", "features": {"type": "polynomial", "degree": 1}}


def build_svm_model(C=1, kernel="linear", **parameters):
    return {"type": "svm", "C": C, "kernel": {"type": kernel, **parameters}}


def generate_sample(shape="moons", size=30, noise=0.2):
    X, labels = generate(shape, size, noise, 5)
    return {"points": X.tolist(), "labels": labels}


def post(client, path, body):
    response = client.post(f"/api/{path}", json=body)
    assert response.status_code == 200, response.text
    return response.json()


def list_alphas(run, point_count):
    alphas = np.zeros((len(run["steps"]), point_count))
    for index, step in enumerate(run["steps"]):
        alphas[index:, step["points"]] = step["alpha"]
    return alphas


def test_xor_closes_in_on_the_textbook_solution(client):
    run = post(client, "steps", XOR | {"model": build_svm_model(None, "polynomial")})
    assert (run["outcome"], run["optimum"]) == ("converged", pytest.approx(16 / 3))
    assert list_alphas(run, 4)[-1] == pytest.approx([8 / 3, 8 / 3, 10 / 3, 2], abs=0.01)
    primals = [step["primal"] or np.inf for step in run["steps"]]
    assert primals[0] == np.inf
    assert primals == sorted(primals, reverse=True)
    assert 16 / 3 - 1e-12 <= primals[-1] < 16 / 3 + 0.01


@pytest.mark.parametrize("dimension", [1, 2, 5])
@pytest.mark.parametrize(
    "model",
    [
        build_svm_model(),
        build_svm_model(10, "rbf"),
        build_svm_model(1, "polynomial", p=3),
        {"type": "svm", "C": 10, "features": {"type": "polynomial", "degree": 2}},
    ],
)
def test_the_last_frame_of_one_machine_of_three_is_the_fit(client, model, dimension):
    random = np.random.default_rng(1)
    points = 100 + random.normal(size=(30, dimension)) + np.tile([-2, 0, 2], 10)[:, None]
    body = {"points": points.tolist(), "labels": list("ABC" * 10), "model": model, "scale": "symmetric", "fill": True}
    if dimension > 2:
        body["slice"] = {"origin": [0, 0, 101, 101, 101], "axes": np.eye(2, dimension).tolist()}
    expected = post(client, "fit", body)["machines"][2]
    body["positive"] = "C"
    run = post(client, "steps", body)
    assert run["optimum"] == pytest.approx(sum(expected["objective"].values()))
    first, last = post(client, "steps/frames", body | {"alphas": list_alphas(run, 30)[[0, -1]].tolist()})["frames"]
    assert [note["code"] for note in first["notes"]] == ["no_boundary"]
    actual = last["machines"][2]
    assert actual["g"] == pytest.approx(expected["g"], abs=0.01)
    for level in ("boundary", "plus", "minus"):
        if dimension == 1:
            assert actual["crossings"][level] == pytest.approx(expected["crossings"][level], abs=0.02)
        else:
            ends = [
                sorted(end[0] for line in machine["lines"][level] for end in (min(line), max(line)))
                for machine in (actual, expected)
            ]
            assert ends[0] == pytest.approx(ends[1], abs=0.1)


def test_points_far_from_the_origin_converge_to_the_same_optimum(client):
    body = generate_sample() | {"model": build_svm_model()}
    run = post(client, "steps", body | {"points": (np.array(body["points"]) + 1e6).tolist()})
    assert run["outcome"] == "converged"
    assert run["steps"][-1]["dual"] == pytest.approx(post(client, "steps", body)["optimum"], rel=1e-5)


def test_the_step_limit_is_reported_with_valid_bounds(client):
    run = post(client, "steps", generate_sample() | {"model": build_svm_model(1e5)})
    last = run["steps"][-1]
    assert (run["outcome"], len(run["steps"])) == ("step_limit", 2001)
    assert last["dual"] < run["optimum"] < last["primal"]


def test_an_indefinite_kernel_has_no_bounds(client):
    run = post(client, "steps", generate_sample() | {"model": build_svm_model(1, "tanh")})
    assert (run["outcome"], run["optimum"]) == ("converged", None)
    assert {step["primal"] for step in run["steps"]} == {None}


@pytest.mark.parametrize(("shape", "outcome"), [("blobs", "converged"), ("moons", "step_limit")])
def test_the_perceptron_s_steps_follow_the_rule_and_end_in_the_fit(client, shape, outcome):
    body = generate_sample(shape, noise=0.1) | {"model": PERCEPTRON}
    run = post(client, "steps", body)
    y = np.where(np.array(body["labels"]) == "A", 1, -1)
    signed, weights = np.column_stack([body["points"], np.ones(30)]) * y[:, None], np.zeros(3)
    for step in run["steps"][1:]:
        (update,) = signed[step["points"]]
        assert step["yg"] == pytest.approx(update @ weights)
        assert step["yg"] <= 0
        weights += update
        assert (step["update"], step["weights"]) == (update.tolist(), weights.tolist())
        assert step["error_count"] == np.count_nonzero(signed @ weights <= 0)
    assert run["outcome"] == outcome
    best = int(np.argmin([step["error_count"] for step in run["steps"]]))
    (machine,) = post(client, "fit", body)["machines"]
    assert run["steps"][best]["weights"] == [*machine["w"], machine["w0"]]
    (frame,) = post(client, "steps/frames", body | {"alphas": [list_alphas(run, 30)[best].tolist()]})["frames"]
    assert frame["machines"][0]["g"] == pytest.approx(machine["g"])


def test_a_problem_with_no_solution_has_no_steps(client):
    assert post(client, "steps", XOR | {"model": build_svm_model(None)})["status"] == "not_separable"


@pytest.mark.parametrize(
    ("path", "fields", "expected"),
    [
        ("steps", generate_sample(size=1001), "at most 1"),
        ("steps", {"model": PERCEPTRON | {"type": "logistic"}}, "only a learner with a dual"),
        ("steps/frames", {"alphas": [[1, 1]]}, "alphas"),
        ("steps/frames", {"alphas": [[1, 1, 1, -1]]}, "alphas"),
        ("steps/frames", {"alphas": [[0] * 4] * 17}, "alphas"),
    ],
)
def test_invalid_input_is_refused(client, path, fields, expected):
    response = client.post(f"/api/{path}", json=XOR | {"model": build_svm_model()} | fields)
    assert response.status_code == 422
    assert expected in response.json()["message"]


RBF = {"type": "rbf", "lambda": 2}
QUADRATIC = {"type": "polynomial", "p": 2, "lambda": 1, "theta": 1}
REFERENCE_KERNELS = {"rbf": {"gamma": 2}, "polynomial": {"kernel": "poly", "degree": 2, "gamma": 1, "coef0": 1}}


@pytest.mark.parametrize("kernel", [RBF, QUADRATIC], ids=["rbf", "polynomial"])
@pytest.mark.parametrize(
    ("model", "reference"),
    [
        ({"type": "svm", "C": 2, "class_weights": {"B": 5}}, SVC(C=2, class_weight={-1: 5})),
        ({"type": "nu_svm", "nu": 0.7}, NuSVC(nu=0.7)),
        ({"type": "one_class", "nu": 0.25}, OneClassSVM(nu=0.25)),
        ({"type": "svr", "C": 2, "epsilon": 0.1}, SVR(C=2, epsilon=0.1)),
        ({"type": "svr", "C": 2, "epsilon": 0}, SVR(C=2, epsilon=0)),
    ],
)
def test_every_dual_closes_in_on_the_optimum_and_ends_at_libsvms_function(client, model, reference, kernel):
    body = generate_sample()
    X, y = np.array(body["points"]), np.where(np.array(body["labels"]) == "A", 1, -1)
    if model["type"] in ("svr", "one_class"):
        y = np.sin(3 * X[:, 0]) + X[:, 1]
        body = {"points": body["points"]} | ({"targets": y.tolist()} if model["type"] == "svr" else {})
    body["model"] = model | {"kernel": kernel}
    run = post(client, "steps", body)
    duals, primals = (np.array([step[name] for step in run["steps"]]) for name in ("dual", "primal"))
    assert run["outcome"] == "converged"
    assert (np.diff(duals) >= -1e-9).all()
    assert duals.max() - 1e-6 <= run["optimum"] <= primals.min() + 1e-6
    assert primals[-1] - duals[-1] < 0.05
    first, last = post(client, "steps/frames", body | {"alphas": list_alphas(run, len(X))[[0, -1]].tolist()})["frames"]
    reference = clone(reference).set_params(tol=1e-8, **REFERENCE_KERNELS[kernel["type"]]).fit(X, y)
    expected = reference.predict(X) if model["type"] == "svr" else reference.decision_function(X)
    assert last["machines"][0]["g"] == pytest.approx(expected, abs=0.02)
    assert first["machines"][0]["g"] != pytest.approx(expected, abs=0.02)
