"""The routes that explain, mark, show and export a problem, with more than two features and with standard scaling."""

import re
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

LINEAR = {"type": "polynomial", "degree": 1}
HARD_LINEAR = {"type": "svm", "C": None, "kernel": {"type": "linear"}}
TETRAHEDRON = {"points": [[0, 0, 0], [1, 0, 0], [0, 2, 0], [0, 0, 3]], "labels": list("BAAA"), "model": HARD_LINEAR}
TEXT_ROUTES = ("explain", "check", "views/network", "views/space", "views/weights", "export/python")


def build_models(dimension):
    """Return each model, with SVC's arguments where scikit-learn has the same one."""
    lam = 1 / dimension
    # The fourth input, or the last, has no axis of its own in the 3-D view.
    terms = [{"powers": (power * np.eye(dimension, dtype=int)[axis]).tolist()} for axis, power in ((-1, 1), (0, 10))]
    kernels = {
        "linear": ({"type": "linear"}, {"kernel": "linear"}),
        "cubic": ({"type": "polynomial", "p": 3, "lambda": lam}, {"kernel": "poly", "gamma": lam, "coef0": 1}),
        "rbf": ({"type": "rbf", "lambda": lam}, {"gamma": lam}),
        "tanh": ({"type": "tanh", "lambda": lam}, None),
    }
    return {name: ({"type": "svm", "C": 2, "kernel": kernel}, svc) for name, (kernel, svc) in kernels.items()} | {
        "terms": ({"type": "svm", "C": 2, "features": {"type": "terms", "terms": terms}}, None),
        "quadratic": ({"type": "least_squares", "features": LINEAR | {"degree": 2}, "sigma2": 1}, None),
        "logistic": ({"type": "logistic", "features": LINEAR, "sigma2": 1}, None),
        "splines": ({"type": "least_squares", "features": {"type": "spline", "degree": 1}, "sigma2": 1}, None),
        "manual": ({"type": "manual", "features": LINEAR, "w": [1] * dimension, "w0": 0.5}, None),
    }


@cache
def generate_problem(dimension):
    rng = np.random.default_rng(dimension)
    y = np.arange(30) % 2
    X = ((rng.normal(size=(30, dimension)) + y[:, None] * 0.5) * rng.uniform(1, 9, dimension) + 3).round(2)
    plane = {"origin": X[0].tolist(), "axes": np.eye(dimension)[[2, 0]].tolist()}
    return {"points": X.tolist(), "labels": ["AB"[k] for k in y], "scale": "standard", "slice": plane}


def post_json(client, route, body):
    response = client.post(f"/api/{route}", json=body)
    assert response.status_code == 200, response.text
    return response.json()


def run_script(client, body):
    response = client.post("/api/export/python", json=body)
    assert response.status_code == 200, response.text
    exec(compile(response.content, "marginlab.py", "exec"), namespace := {})
    return namespace


def get_steps(client, body):
    return {step["id"]: step for step in post_json(client, "explain", body)["steps"]}


@pytest.mark.parametrize("name", build_models(3))
@pytest.mark.parametrize("dimension", [3, 30, 100])
def test_every_route_agrees_with_the_fit(client, dimension, name):
    model, svc_arguments = build_models(dimension)[name]
    body = generate_problem(dimension) | {"model": model}
    X, y = np.array(body["points"]), np.where(np.array(body["labels"]) == "A", 1, -1)
    fit = post_json(client, "fit", body)
    if fit["status"] == "too_many_features":
        assert (name, dimension) in [("splines", 30), ("splines", 100), ("quadratic", 100)]
        for route in ("explain", "views/network", "views/space", "export/python"):
            assert client.post(f"/api/{route}", json=body).json()["message"] == fit["message"]
        return
    (machine,) = fit["machines"]
    g, scaled = np.array(machine["g"]), StandardScaler().fit_transform(X)
    if svc_arguments:
        expected = SVC(C=2, tol=1e-9, **svc_arguments).fit(scaled, y).decision_function(scaled)
        np.testing.assert_allclose(g, expected, atol=1e-3)

    script = run_script(client, body)
    np.testing.assert_allclose(script["g"](X)[0], g, atol=1e-3)

    def evaluate_on_slice(positions):
        return script["g"](X[0] + np.array(positions) @ body["slice"]["axes"])[0]

    explanation = post_json(client, "explain", body | {"selected": 1})
    result = "".join(step["latex"] for step in explanation["steps"] if step["secret"])
    bias = re.findall(r"w_0 (?:=|\\approx) .*?(-?[\d.]+)}?(?: \\\\|\n)", result)[0]
    assert float(bias) == pytest.approx(machine["w0"], rel=1e-3) or name == "manual"
    assert sum(len(step["latex"]) for step in explanation["steps"]) < 15_000

    network = post_json(client, "views/network", body)["network"]
    np.testing.assert_allclose(np.ravel(network["g"]), g)
    if network["unit_count"] == len(network["units"]):
        np.testing.assert_allclose(np.dot(network["values"], network["weights"][0]) + network["biases"], g, atol=1e-6)

    surface = post_json(client, "views/space", body | {"kind": "surface"})["surface"]
    np.testing.assert_allclose(surface["points"], np.column_stack([(X - X[0])[:, [2, 0]], g]), atol=1e-9)
    diagonal = evaluate_on_slice(np.column_stack([surface["xs"], surface["ys"]]))
    np.testing.assert_allclose(np.diagonal(surface["g"]), diagonal, atol=1e-2, rtol=1e-2)
    if lift := post_json(client, "views/space", body).get("lift"):
        np.testing.assert_allclose(np.dot(lift["points"]["lifted"], lift["normal"]) + lift["offset"], g, atol=1e-6)
    assert bool(lift) == (name == "terms" or (dimension == 3 and name in ("linear", "logistic", "manual")))

    if model["type"] == "svm":
        alpha = np.array(machine["alpha"])
        marked = post_json(client, "check", body | {"answer": {"alpha": [f"{value:.9g}" for value in alpha]}})
        assert marked["verdict"] == "optimal"
        for line in marked["lines"]["boundary"]:
            assert np.abs(evaluate_on_slice(line)).max() < 0.05 or name == "terms"
        assert bool(marked["lines"]["boundary"]) == bool(machine["lines"]["boundary"])
        halved = {"answer": {"alpha": [f"{value / 2:.9g}" for value in alpha]}, "slice": None}
        assert post_json(client, "check", body | halved)["verdict"] == "not_optimal"


@pytest.mark.parametrize("route", TEXT_ROUTES)
def test_no_route_needs_a_slice_or_two_classes(client, route):
    assert client.post(f"/api/{route}", json=TETRAHEDRON).status_code == 200
    assert (
        client.post(f"/api/{route}", json=TETRAHEDRON | {"labels": list("AAAA")}).json()["status"] == "need_two_classes"
    )


def test_a_3d_exercise_is_solved_exactly(client):
    # The nearest face is x1 + x2/2 + x3/3 = 1, so w is twice its normal, and α = w/x at each of its corners.
    assert post_json(client, "explain", TETRAHEDRON)["exact"]
    steps = get_steps(client, TETRAHEDRON)
    assert r"(\frac{49}{18},\;2,\;\frac{1}{2},\;\frac{2}{9}" in steps["multipliers"]["latex"]
    assert r"\frac{1}{\|w\|} = \frac{3}{7}" in steps["weights"]["latex"]
    assert r"g(x) = 2\,x_1 + x_2 + \frac{2}{3}\,x_3 - 1" in steps["discriminant"]["latex"]
    for w, verdict in ((["2", "1", "2/3"], "optimal"), (["2", "1", "1/2"], "infeasible")):
        assert post_json(client, "check", TETRAHEDRON | {"answer": {"w": w, "w0": "-1"}})["verdict"] == verdict
    assert post_json(client, "views/weights", TETRAHEDRON)["optimum"]["margin"] == pytest.approx(Fraction(3, 7))


def test_standard_scaling_is_explained_with_exact_roots(client):
    body = {"points": [[0, 7, 0], [1, 7, 0], [2, 7, 3]], "labels": list("BBA"), "model": HARD_LINEAR}
    body["scale"] = "standard"
    assert post_json(client, "explain", body)["exact"]
    points = get_steps(client, body)["points"]
    assert r"\mu = (1,\;7,\;1)" in points["latex"]
    assert r"\sigma = \Bigl(\frac{\sqrt{6}}{3},\;1,\;\sqrt{2}\Bigr)" in points["latex"]
    assert r"(\frac{\sqrt{6}}{2},\;0,\;\sqrt{2}\Bigr)" in points["latex"]
    assert "only centred" in points["document"]


def test_many_coordinates_are_abridged_except_in_the_selected_point_and_in_w(client):
    body = generate_problem(30) | {"model": HARD_LINEAR, "scale": "none", "selected": 4}
    steps = get_steps(client, body)
    assert ",\\;".join(f"{value:g}" for value in body["points"][4]) in steps["points"]["latex"]
    assert r"\cdots" in steps["points"]["latex"]
    w = re.search(r"\nw \\approx \((.*)\)", steps["weights"]["latex"])[1].replace(r"\cdot 10^{", "e").replace("}", "")
    expected = post_json(client, "fit", generate_problem(30) | {"model": HARD_LINEAR, "scale": "none"})
    np.testing.assert_allclose([float(value) for value in w.split(r",\;")], expected["machines"][0]["w"], rtol=1e-3)


def test_any_optimal_alpha_of_an_unexpanded_kernel_is_right(client):
    # Four points on a line on each margin: a quadratic φ has three dimensions there, so α can move by (-1, 3, -3, 1).
    points = [[t, side] + [0] * 18 for side in (1, -1) for t in (-3, -1, 1, 3)]
    model = HARD_LINEAR | {"kernel": {"type": "polynomial", "p": 2}}
    body = {"points": points, "labels": list("AAAABBBB"), "model": model}
    assert "$231$ features" in get_steps(client, body)["primal"]["document"]
    for alpha, verdict in (([2, 2, 2, 2], "optimal"), ([1.5, 3.5, 0.5, 2.5], "optimal"), ([3, 1, 1, 3], "not_optimal")):
        answer = {"alpha": [f"{value}/32" for value in (*alpha, 2, 2, 2, 2)], "w0": "0"}
        assert post_json(client, "check", body | {"answer": answer})["verdict"] == verdict


def test_the_script_repeats_wine_and_plots_its_slice(client, capsys):
    wine = load_wine()
    X, labels = wine.data, np.array(["<b>a", "b", "c"])[wine.target]
    scaler = StandardScaler().fit(X[::2])
    pca = PCA(2).fit(scaler.transform(X[::2]))
    plane = {"origin": scaler.mean_.tolist(), "axes": (pca.components_ * scaler.scale_).tolist()}
    body = {"points": X[::2].tolist(), "labels": labels[::2].tolist(), "probe": X[1::2].tolist(), "slice": plane}
    body |= {"model": {"type": "svm", "C": 1, "kernel": {"type": "rbf", "lambda": 0.1}}, "scale": "standard"}
    fit = post_json(client, "fit", body)
    names = ['"""\nimport os', *wine.feature_names[1:]]
    script = run_script(client, body | {"probe_labels": labels[1::2].tolist(), "axes": names, "slice_axes": ["<", "v"]})
    assert script["feature_names"].tolist() == names
    is_wrong = np.array(fit["probe_predicted"]) != labels[1::2]
    assert f"test error: {is_wrong.mean()}" in capsys.readouterr().out

    figure = script["plot"]()
    traces = {trace.name: np.column_stack([trace.x, trace.y]) for trace in figure.data if trace.type == "scatter"}
    expected = pca.transform(scaler.transform(np.vstack([X[::2], X[1::2]])))
    np.testing.assert_allclose(traces["b"], expected[np.append(labels[::2], labels[1::2]) == "b"], atol=1e-9)
    assert len(traces["misclassified"]) == is_wrong.sum() + round(89 * fit["training_error"])
    assert (figure.layout.xaxis.title.text, "&#60;b&#62;a" in traces) == ("&#60;", True)
    contour = figure.data[0]
    probes = scaler.mean_ + np.column_stack([contour.x, contour.y]) @ plane["axes"]
    predicted = post_json(client, "fit", body | {"probe": probes.tolist()})["probe_predicted"]
    assert (np.diagonal(contour.z) > 0).tolist() == [label == "<b>a" for label in predicted]
