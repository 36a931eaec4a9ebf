import itertools

import numpy as np
import pytest
from scipy.spatial import Delaunay

from marginlab.data.generators import generate

XOR = {"points": [[0, 1], [1, 0], [0, 0], [1, 1]], "labels": list("AABB")}
LINE = {"points": [[-1], [0], [2], [5]], "labels": list("AABB")}


def build_terms(*powers, factor=1):
    return {"type": "terms", "terms": [{"powers": exponents, "factor": factor} for exponents in powers]}


def build_svm_model(**fields):
    return {"type": "svm", "C": 10, **fields}


def generate_sample(shape, size, dimension=2):
    X, labels = generate(shape, size, 0.2, 5)
    return {"points": X[:, :dimension].tolist(), "labels": labels}


def post_view(client, name, body, **options):
    response = client.post(f"/api/views/{name}", json=body, **options)
    assert response.status_code == 200, response.text
    return response.json()


def test_the_course_s_quadratic_xor_is_written_exactly(client):
    model = {"type": "manual", "features": build_terms([1, 0], [0, 1], [1, 1]), "w": [1, 1, -2], "w0": "-1/4"}
    result = post_view(client, "network", XOR | {"model": model})
    assert result["latex"] == r"g(x) = x_1 + x_2 - 2\,x_1x_2 - \frac{1}{4}"
    assert result["network"]["values"] == [[0, 1, 0], [1, 0, 0], [0, 0, 0], [1, 1, 1]]
    assert result["network"]["g"] == [[0.75], [0.75], [-0.25], [-0.25]]


def test_a_kernel_s_units_are_its_support_vectors(client):
    model = {"type": "svm", "C": None, "kernel": {"type": "polynomial"}}
    result = post_view(client, "network", XOR | {"model": model}, headers={"Accept-Language": "es"})
    assert result["network"]["weights"][0] == pytest.approx([8 / 3, 8 / 3, -10 / 3, -2])
    assert result["network"]["values"] == [[4, 1, 1, 4], [1, 4, 1, 4], [1, 1, 1, 1], [4, 4, 1, 9]]
    assert r"1{,}333\,x_1 " in result["latex"]
    assert r"- 4\,x_1x_2" in result["latex"]


@pytest.mark.parametrize(
    "model",
    [
        build_svm_model(kernel={"type": "rbf"}),
        build_svm_model(kernel={"type": "tanh"}),
        {"type": "logistic", "features": {"type": "gaussian"}},
    ],
)
def test_the_network_computes_g(client, model):
    network = post_view(client, "network", generate_sample("three_blobs", 9) | {"model": model, "scale": "unit"})[
        "network"
    ]
    computed = np.array(network["values"]) @ np.transpose(network["weights"]) + network["biases"]
    assert computed == pytest.approx(np.array(network["g"]), abs=1e-6)


def test_a_large_network_keeps_the_largest_weights_of_the_selected_machine(client):
    body = generate_sample("three_blobs", 150) | {
        "model": {"type": "logistic", "sigma2": 1, "features": {"type": "spline"}}
    }
    w = np.abs(client.post("/api/fit", json=body).json()["machines"][2]["w"])
    network = post_view(client, "network", body | {"positive": "C"})["network"]
    assert (network["unit_count"], len(network["values"])) == (25, 100)
    assert network["units"] == sorted(np.argsort(-w)[:10])


@pytest.mark.parametrize("scale", ["none", "symmetric"])
@pytest.mark.parametrize(
    ("dimension", "model"),
    [
        (2, build_svm_model(features=build_terms([1, 0], [0, 1], [1, 1]))),
        (2, build_svm_model(features=build_terms([2, 0], [0, 2], factor="sqrt(2)"))),
        (2, build_svm_model(features=build_terms([0, 1], [0, 1], [3, 0]))),
        (2, build_svm_model(kernel={"type": "polynomial", "theta": 0})),
        (2, build_svm_model(kernel={"type": "linear"})),
        (2, {"type": "manual", "features": build_terms([0, 0], [1, 1]), "w": [-1, 2], "w0": 0.75}),
        (2, {"type": "least_squares", "features": {"type": "gaussian", "count": 1}}),
        (1, build_svm_model(kernel={"type": "polynomial", "p": 3})),
        (1, {"type": "perceptron", "features": {"type": "polynomial", "degree": 2}}),
    ],
)
def test_the_lifted_plane_matches_g(client, dimension, model, scale):
    body = generate_sample("moons", 30, dimension) | {"model": model, "scale": scale}
    g = client.post("/api/fit", json=body).json()["machines"][0]["g"]
    lift = post_view(client, "space", body)["lift"]

    def evaluate_plane(positions):
        return np.reshape(positions, (-1, 3)) @ lift["normal"] + lift["offset"]

    assert evaluate_plane(lift["points"]["lifted"]) == pytest.approx(g, abs=1e-6)
    assert not np.array(lift["points"]["flat"])[:, dimension:].any()
    assert len(lift["planes"]["boundary"]) >= 3
    for box, positions in ((lift["box"], lift["points"]["lifted"]), (lift["flat_box"], lift["points"]["flat"])):
        assert (np.clip(positions, *np.transpose(box)) == positions).all()
    low, high = np.transpose(lift["box"])
    for name, corners in lift["planes"].items():
        assert evaluate_plane(corners) == pytest.approx({"boundary": 0, "plus": 1, "minus": -1}[name], abs=1e-9)
        assert all((low - 1e-9 <= corner).all() and (corner <= high + 1e-9).all() for corner in corners)
    for line in lift["boundary"]:
        assert np.abs(evaluate_plane(line["lifted"])).max() < 0.01 * np.ptp(g)


def test_any_other_model_gives_the_surface_of_g(client):
    body = generate_sample("three_blobs", 30) | {"model": build_svm_model(kernel={"type": "rbf"}), "scale": "unit"}
    result = post_view(client, "space", body | {"positive": "B"})
    surface = result["surface"]
    probes = [[x, y] for y in surface["ys"][::10] for x in surface["xs"][::10]]
    machine = client.post("/api/fit", json=body | {"probe": probes}).json()["machines"][1]
    assert result["kinds"] == ["surface"]
    assert np.array(surface["g"])[::10, ::10].ravel() == pytest.approx(machine["probe_g"], abs=1e-9)
    assert [np.array(line)[:, :2].tolist() for line in surface["cuts"]["plus"]] == machine["lines"]["plus"]
    assert {z for line in surface["cuts"]["minus"] for _, _, z in line} == {-1}


def test_the_course_s_line_has_its_optimum_at_a_corner(client):
    result = post_view(client, "weights", LINE)
    optimum = result["optimum"]
    assert (*optimum["w"], optimum["w0"], optimum["margin"]) == pytest.approx((-1, 1, 1))
    assert pytest.approx([-1, 1]) in result["regions"]["feasible"]


@pytest.mark.parametrize("seed", range(6))
def test_the_regions_contain_exactly_the_weights_that_satisfy_the_constraints(client, seed):
    rng = np.random.default_rng(seed)
    x, y = np.sort(rng.normal(rng.normal(), 2, 7)), rng.choice([-1, 1]) * np.where(np.arange(7) < 3, 1, -1)
    regions = post_view(client, "weights", {"points": x[:, None].tolist(), "labels": y.tolist()})["regions"]
    candidates = rng.uniform(*np.transpose(regions["window"]), (4000, 2))
    minimum_margins = (y * (candidates[:, :1] * x + candidates[:, 1:])).min(axis=1)
    for name, level in (("separating", 0), ("feasible", 1)):
        assert ((Delaunay(regions[name]).find_simplex(candidates) >= 0) == (minimum_margins >= level)).all()


def test_the_window_expands_to_include_a_point_and_is_empty_without_a_separating_line(client):
    result = post_view(client, "weights", LINE | {"labels": list("ABAB"), "include": [100, -7]})
    assert (result["optimum"], result["regions"]["separating"]) == (None, [])
    assert (np.array(result["regions"]["window"])[:, 1] > [100, 7]).all()


MODELS = [
    build_svm_model(kernel={"type": "linear"}),
    build_svm_model(kernel={"type": "rbf"}),
    build_svm_model(kernel={"type": "polynomial", "p": 3, "theta": -1}),
    build_svm_model(features={"type": "polynomial", "degree": 10}),
    {"type": "least_squares", "features": {"type": "spline", "knots": 0, "degree": 1}},
    {"type": "logistic", "features": {"type": "gaussian", "count": 1}},
]
DEGENERATE_BODIES = [
    {"points": [], "labels": []},
    XOR,
    XOR | {"points": [[3, 3]] * 4},
    XOR | {"points": [[1e12, 0], [-1e12, 1e-300], [0, 0], [1, 1]]},
    LINE | {"points": [[0]] * 4},
    LINE | {"points": [[0], [1e-200], [3e-200], [4e-200]]},
    LINE | {"labels": list("ABCC")},
]


@pytest.mark.parametrize(
    "path", ["views/network", "views/space", "views/weights", "experiments/separability", "experiments/bayes"]
)
def test_degenerate_boards_get_a_result_or_an_error_message(client, path):
    for body, model in itertools.product(DEGENERATE_BODIES, MODELS):
        response = client.post(f"/api/{path}", json=body | {"model": model})
        assert response.status_code == 200 or (response.status_code == 422 and response.json()["message"])
