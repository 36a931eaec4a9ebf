"""A server with the Laplacian kernel registered: the API, the page, the worked solution and the script all have it."""

import sys

import httpx2
import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.spatial.distance import cdist
from sklearn.svm import SVC

from marginlab.data.generators import generate
from tests.browser.lab import XOR
from tests.servers import run_server

COMMAND = [sys.executable, "-c", "import tests.extension.laplacian; from marginlab.web.command import main; main()"]
MODEL = {"type": "svm", "C": 5, "kernel": {"type": "laplacian", "lambda": 2}}
XOR_BODY = {"points": [point["x"] for point in XOR], "labels": list("AABB"), "model": MODEL}
# By symmetry, every α is the one that puts a point on its margin.
XOR_ALPHA = 1 / (1 + np.exp(-2 * np.sqrt(2)) - 2 * np.exp(-2))


@pytest.fixture(scope="module")
def url():
    with run_server(COMMAND) as (url, _):
        yield url


@pytest.fixture(scope="module")
def api(url):
    with httpx2.Client(base_url=f"{url}/api/", trust_env=False, timeout=60) as client:
        yield client


def build_moons(size):
    """Return a request, and LIBSVM's g for it."""
    points, labels = generate("moons", size, noise=0.2, seed=4)
    reference = SVC(C=5, kernel=lambda X, Z: np.exp(-2 * cdist(X, Z)), tol=1e-9)
    reference.fit(points, np.where(np.array(labels) == "A", 1, -1))
    return {"points": points.tolist(), "labels": labels, "model": MODEL}, reference.decision_function


@pytest.mark.parametrize("size", [30, 400])
def test_the_fit_and_its_lines_match_libsvm(api, size):
    body, compute_g = build_moons(size)
    response = api.post("fit", json=body).json()
    (machine,) = response["machines"]
    np.testing.assert_allclose(machine["g"], compute_g(np.array(body["points"])), atol=1e-4)
    angles = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    pixel_size = np.ptp(response["view"], axis=1) / 1000
    pixel_circle = np.column_stack([np.cos(angles), np.sin(angles)]) * pixel_size
    for name, level in {"boundary": 0, "plus": 1, "minus": -1}.items():
        vertices = np.concatenate(machine["lines"][name])
        nearby = compute_g((vertices[:, None] + pixel_circle).reshape(-1, 2)).reshape(len(vertices), -1)
        is_crossed = (nearby.min(axis=1) < level + 1e-4) & (nearby.max(axis=1) > level - 1e-4)
        # At a support vector, g has a cusp that may only touch its margin.
        cusps = np.array(body["points"])[np.abs(np.array(machine["g"]) - level) < 1e-6]
        assert (is_crossed | (cdist(vertices / pixel_size, cusps / pixel_size) < 1).any(axis=1)).all()


def test_its_parameter_is_validated_and_documented(api):
    response = api.post("fit", json=XOR_BODY | {"model": MODEL | {"kernel": {"type": "laplacian", "lambda": 0}}})
    assert response.json()["detail"][0]["field"] == "model.svm.kernel.laplacian.lambda"
    assert "LaplacianKernel" in api.get("../openapi.json").json()["components"]["schemas"]


def test_the_worked_solution_and_the_check_use_its_formula(api):
    latex = {step["id"]: step["latex"] for step in api.post("explain", json=XOR_BODY | {"selected": 0}).json()["steps"]}
    assert r"k(x, y) = \exp(-2\,\|x - y\|)" in latex["gram"]
    assert f"{np.exp(-2):.4g}" in latex["gram"]
    assert rf"{XOR_ALPHA:.4g}\,\exp(-2\,\|x - (0,\;1)\|)" in latex["discriminant"]
    for alpha, expected in ((XOR_ALPHA, "optimal"), (1.5, "not_optimal")):
        assert (
            api.post("check", json=XOR_BODY | {"answer": {"alpha": [f"{alpha:.5f}"] * 4}}).json()["verdict"] == expected
        )


def test_the_script_repeats_the_fit(api):
    (body, compute_g), namespace = build_moons(30), {}
    exec(api.post("export/python", json=body).text, namespace)
    probes = np.random.default_rng(0).uniform(-1, 2, (20, 2))
    np.testing.assert_allclose(namespace["g"](probes)[0], compute_g(probes), atol=1e-4)


def test_the_page_has_its_slider_and_formula_through_undo_and_reload(open_lab, url):
    lab = open_lab(url=url)
    formula = lab.page.locator("#model .formula")
    lab.page.locator("#kernel").get_by_role("radio", name="Laplacian").check()
    expect(formula).to_have_text("k(x, y) = exp(−‖x − y‖)")
    lab.type_text("λ, narrowness", "2")
    lab.page.reload()
    expect(formula).to_have_text("k(x, y) = exp(−2\u2009‖x − y‖)")
    expect(lab.locate_column("alpha")).to_have_text([f"{XOR_ALPHA:.4g}"] * 4)
    lab.type_text("λ, narrowness", "1/3")
    expect(formula).to_have_text("k(x, y) = exp(−(1/3)\u2009‖x − y‖)")
    lab.page.get_by_role("button", name="Undo").click()
    expect(lab.locate_column("alpha")).to_have_text([f"{XOR_ALPHA:.4g}"] * 4)


def test_a_server_without_it_rejects_the_type(client):
    response = client.post("/api/export/python", json=XOR_BODY)
    assert (response.status_code, response.json()["detail"][0]["type"]) == (422, "union_tag_invalid")
