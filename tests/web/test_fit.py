import numpy as np
import pytest
from sklearn.datasets import load_wine

from marginlab.data.generators import generate
from tests.problems import XOR

QUADRATIC = {"type": "svm", "C": None, "kernel": {"type": "polynomial", "p": 2, "lambda": 1, "theta": 1}}
LINEAR = {"type": "svm", "C": None, "kernel": {"type": "linear"}}
BODY = {"points": XOR.tolist(), "labels": ["A", "A", "B", "B"], "model": QUADRATIC}


@pytest.fixture
def post_fit(client):
    def post_fit(language="en", status=200, **overrides):
        response = client.post("/api/fit", json=BODY | overrides, headers={"Accept-Language": language})
        assert response.status_code == status, response.text
        return response.json()

    return post_fit


def test_xor_gives_the_numbers_and_lines_of_the_syllabus(post_fit):
    result = post_fit(probe=[["1/2", "0,5"], ["sqrt(4)", 0]], view=[[-1, 2], [-1, 2]])
    (machine,) = result["machines"]
    assert machine["alpha"] == pytest.approx([8 / 3, 8 / 3, 10 / 3, 2], abs=1e-9)
    assert machine["margin"] == pytest.approx((32 / 3) ** -0.5)
    assert machine["probe_g"] == pytest.approx([-1 / 3, 13 / 3])
    assert (result["predicted"], result["probe_predicted"]) == (BODY["labels"], ["B", "A"])
    for name, level in (("boundary", 0), ("plus", 1), ("minus", -1)):
        x1, x2 = np.concatenate(machine["lines"][name]).T
        np.testing.assert_allclose(2 / 3 * (x1**2 + x2**2) - 4 * x1 * x2 + 4 / 3 * (x1 + x2) - 1, level, atol=0.01)


def test_one_dimension_gives_crossings_and_intervals(post_fit):
    result = post_fit(points=[[-1], [0], [2], [5]], model=LINEAR)
    (machine,) = result["machines"]
    assert (machine["w"], machine["w0"], machine["support"]) == ([-1], 1, [1, 2])
    crossings = [machine["crossings"][name][0] for name in ("plus", "boundary", "minus")]
    assert crossings == pytest.approx([0, 1, 2], abs=1e-6)
    assert [interval["label"] for interval in result["intervals"]] == ["A", "B"]


@pytest.mark.parametrize(
    ("labels", "classes", "expected"),
    [
        ([-1, -1.0, 1, 1], None, ["1", "-1"]),
        (["b", "b", "a", "a"], None, ["a", "b"]),
        (["a", "a", "b", "b"], ["c", "b", "a"], ["b", "a"]),
        ([10, 9, 2, 2], None, ["2", "9", "10"]),
    ],
)
def test_class_order(post_fit, labels, classes, expected):
    assert post_fit(labels=labels, classes=classes)["classes"] == expected


def test_scaling_changes_the_weights_but_not_the_coordinates(post_fit):
    result = post_fit(points=[[100, 7], [300, 7]], labels=["A", "B"], model=LINEAR, scale="symmetric")
    (machine,) = result["machines"]
    assert machine["w"] == pytest.approx([-1, 0])
    np.testing.assert_allclose(np.concatenate(machine["lines"]["boundary"])[:, 0], 200, atol=0.01)


def test_a_failure_has_no_machines_and_uses_the_request_language(post_fit):
    english, spanish = post_fit(model=LINEAR), post_fit("es-ES,en;q=0.5", model=LINEAR)
    assert (spanish["status"], spanish["witness"], spanish["machines"]) == ("not_separable", [0, 1, 2, 3], [])
    assert english["message"] == "No line separates these points."
    assert spanish["message"] == "Ninguna recta separa estos puntos."


@pytest.mark.parametrize("point_count", [0, 1, 2])
def test_fewer_than_two_classes(post_fit, point_count):
    assert (
        post_fit(points=BODY["points"][:point_count], labels=BODY["labels"][:point_count])["status"]
        == "need_two_classes"
    )


def test_a_probe_at_which_g_overflows_gets_no_class(post_fit):
    model = {"type": "least_squares", "features": {"type": "polynomial", "degree": 10}}
    result = post_fit(points=(1e-30 * XOR).tolist(), model=model, scale="unit", probe=[[1e12, 1e12]])
    assert (result["status"], result["probe_predicted"]) == ("ill_conditioned", [])


@pytest.mark.parametrize(
    ("overrides", "expected_text"),
    [
        ({"colour": 1}, "colour"),
        ({"labels": ["A"]}, "labels"),
        ({"points": [[0], [1, 0], [0, 0], [1, 1]]}, "points"),
        ({"points": [["one", 1], [1, 0], [0, 0], [1, 1]]}, "points.0.0"),
        ({"points": [[0, 0]] * 10_001}, "10000"),
        ({"points": [[0, 0]] * 11, "labels": list(range(11))}, "limit of 10"),
        ({"classes": ["A"]}, "“B”"),
        ({"view": [[1, 1], [0, 1]]}, "view"),
        ({"probe": [[1]]}, "probe"),
        ({"model": QUADRATIC | {"C": 0}}, "C"),
        ({"model": {"type": "svm", "C": 1}}, "kernel"),
        ({"model": {"type": "perceptron", "features": {"type": "polynomial", "degree": 11}}}, "degree"),
        ({"model": {"type": "manual", "features": {"type": "polynomial", "degree": 1}, "w": [1], "w0": 0}}, "model.w"),
    ],
)
def test_the_error_for_a_malformed_request_names_its_cause(post_fit, overrides, expected_text):
    assert expected_text in post_fit(status=422, **overrides)["message"]


def test_a_view_so_wide_that_g_nearly_overflows_is_accepted(post_fit):
    model = {"type": "logistic", "features": {"type": "polynomial", "degree": 10}, "sigma2": 0.001}
    points, view = [[0.5, -0.6], [-0.2, 0.45], [-0.75, -0.5]], [[-1e24, 1e24], [-1000, 1000]]
    assert post_fit(points=points, labels=[0, 1, 0], model=model, view=view)["view"] == view


def build_wine_body(model, scale="none"):
    X, target = load_wine(return_X_y=True)
    return {
        "points": X[:, [0, 12]].tolist(),
        "labels": (target == 1).astype(int).tolist(),
        "model": model,
        "scale": scale,
    }


@pytest.mark.parametrize(
    ("degree", "scale", "is_alpha_enough"), [(3, "symmetric", True), (3, "none", False), (5, "none", False)]
)
def test_the_expansion_rebuilds_g_where_alpha_cannot(client, post_fit, degree, scale, is_alpha_enough):
    body = build_wine_body({"type": "svm", "C": 100, "kernel": {"type": "polynomial", "p": degree}}, scale)
    result = post_fit(**body)
    (machine,), scaling = result["machines"], result["scaling"]
    X, expansion = (np.array(body["points"]) - scaling["centre"]) * scaling["factor"], machine["expansion"]
    terms = ((X - expansion["origin"])[:, None] ** expansion["powers"]).prod(axis=2)
    np.testing.assert_allclose(terms @ expansion["coefficients"] + expansion["constant"], machine["g"], atol=1e-6)

    beta = np.where(body["labels"], 1, -1) * machine["alpha"]
    error = np.abs((X @ X.T + 1) ** degree @ beta + machine["w0"] - machine["g"]).max()
    assert machine["alpha_rebuilds_g"] == (error <= 1e-6) == is_alpha_enough
    discriminant = client.post("/api/explain", json=body).json()["steps"][-1]["document"]
    assert ("do not give" in discriminant) != is_alpha_enough
    assert client.post("/api/views/network", json=body).json()["alpha_rebuilds_g"] == is_alpha_enough


@pytest.mark.parametrize(
    ("model", "scale", "label"),
    [
        (
            {"type": "svm", "C": 100, "kernel": {"type": "polynomial", "p": 3, "theta": -1}},
            "none",
            "Scale to [−1,\u00a01]",
        ),
        ({"type": "svm", "C": None, "kernel": {"type": "rbf", "lambda": 0.01}}, "symmetric", "Use C = 100"),
        ({"type": "svm", "C": 1e12, "kernel": {"type": "rbf"}}, "symmetric", "Use C = 100"),
    ],
)
def test_an_ill_conditioned_problem_is_offered_a_remedy_that_works(post_fit, model, scale, label):
    body = build_wine_body(model, scale)
    result = post_fit(**body)
    assert (result["status"], result["remedy"].pop("label")) == ("ill_conditioned", label)
    assert post_fit(**body | result["remedy"])["status"] == "ok"


def test_a_logistic_fit_that_converges_too_slowly_is_offered_a_prior(post_fit):
    points, labels = generate("ten_blobs", 2000, 0.2, 0)
    model = {"type": "logistic", "features": {"type": "polynomial", "degree": 9}}
    result = post_fit(
        points=points.tolist(), labels=[int(label == "C") for label in labels], model=model, scale="symmetric"
    )
    assert (result["status"], result["remedy"]["label"]) == ("ill_conditioned", "Use σ² = 100")
