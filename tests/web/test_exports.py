import csv
import io
import json
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import datasets

from marginlab.data.reading.cells import normalise_cell

XOR = {"points": [[0, 1], [1, 0], [0, 0], [1, 1]], "labels": ["A", "A", "B", "B"]}
HARD_MARGIN_MODEL = {"type": "svm", "C": None, "kernel": {"type": "polynomial", "p": 2, "lambda": 1, "theta": 1}}
EDGE_CASE_LABELS = [
    "=1+1",
    "+x",
    "-1",
    "-x",
    "@a",
    "'q",
    "'=q",
    " pad ",
    "\t=1",
    'a";=b',
    "a,b",
    "a\nb",
    "NA",
    "1.0",
    "1",
    "Total",
]
EDGE_CASE_LABELS += ["class", "predicted", "id", "2020", "# x", "ñ€ω", '"""\nimport os', "\\", "a b"]
QUOTED_FORMULAS = ["a;=1", "a;'=1", "a,'b", ";\n-1", "1,-2"]
SPANISH_HEADERS = {"Accept-Language": "es"}


def parse_csv(response, delimiter=","):
    assert response.content.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(response.content.decode("utf-8-sig"), newline=""), delimiter=delimiter))


def test_csv_contains_the_values_of_xor(client):
    header, *rows = parse_csv(client.post("/api/export/csv", json=XOR | {"model": HARD_MARGIN_MODEL}))
    assert header == ["x1", "x2", "class", "predicted", "g", "α", "ξ", "class number", "scaling"]
    numbers = np.array([row[4:7] for row in rows], dtype=float)
    np.testing.assert_allclose(numbers.T, [[1, 1, -1, -1], [8 / 3, 8 / 3, 10 / 3, 2], [0] * 4], atol=1e-9)


def test_a_spanish_csv_has_semicolons_and_decimal_commas(client):
    header, first, *_ = parse_csv(
        client.post("/api/export/csv", json=XOR | {"model": HARD_MARGIN_MODEL}, headers=SPANISH_HEADERS), ";"
    )
    assert (header[2], first[5][:6]) == ("clase", "2,6666")


def test_points_are_exported_even_without_a_fit(client):
    model = HARD_MARGIN_MODEL | {"kernel": {"type": "linear"}}
    assert parse_csv(client.post("/api/export/csv", json=XOR | {"model": model}))[1] == ["0", "1", "A", "", "1", "none"]
    assert client.post("/api/export/python", json=XOR | {"model": model}).json()["status"] == "not_separable"


def test_a_class_that_looks_like_a_date_or_a_code_stays_text(client):
    body = XOR | {"labels": ["1-5", "007", "-1", "2nd"], "model": HARD_MARGIN_MODEL}
    rows = parse_csv(client.post("/api/export/csv", json=body))
    assert [row[2] for row in rows[1:]] == ["'1-5", "'007", "-1", "2nd"]


@pytest.mark.parametrize("decimal", ["point", "comma"])
def test_no_text_cell_starts_a_formula(client, decimal):
    labels = ["=1+1", "+x", "-x", "@a", "\t=1", "\r=1", 'a";=b', "a,=b"]
    body = {"points": [[k, k % 2] for k in range(8)], "labels": labels, "axes": ["=A1", "-z"], "decimal": decimal}
    rows = parse_csv(
        client.post("/api/export/csv", json=body | {"model": HARD_MARGIN_MODEL | {"C": 1}}),
        ";" if decimal == "comma" else ",",
    )
    texts = [*rows[0], *(cell for row in rows[1:] for cell in row[2:4])]
    assert not [text for text in texts if text[0] in "=+-@\t\r"]


@pytest.mark.parametrize(("decimal", "other_delimiter"), [("point", ";"), ("comma", ","), ("point", "\t")])
def test_no_cell_starts_a_formula_when_split_at_another_delimiter(client, decimal, other_delimiter):
    labels = ["a;=1+1", "a,=1+1", 'a;"=1', "a; @b", "a\t+b", "a\n=b"]
    body = {"points": [[k, k % 2] for k in range(6)], "labels": labels, "axes": ["x;=A1", "y,-z"], "decimal": decimal}
    exported = client.post("/api/export/csv", json=body | {"model": HARD_MARGIN_MODEL | {"C": 1}}).content
    cells = [cell for line in exported.decode().splitlines() for cell in line.split(other_delimiter)]
    assert not [cell for cell in cells if re.match(r'[ "]*[=+@]|-z', cell)]
    assert client.post("/api/import", content=exported).json()["labels"] == labels


def test_a_hidden_solution_is_not_in_the_csv(client):
    header, *rows = parse_csv(client.post("/api/export/csv", json=XOR | {"model": HARD_MARGIN_MODEL, "hidden": True}))
    assert header == ["x1", "x2", "class", "predicted", "class number", "scaling"]
    assert [row[3] for row in rows] == [""] * 4


@pytest.mark.parametrize("scale", ["none", "symmetric", "unit"])
@pytest.mark.parametrize("classes", [["Yes", "No"], [f"ω{k}" for k in range(1, 11)], ["-1", "1"]])
def test_csv_round_trips_its_class_order_and_scaling(client, classes, scale):
    body = {"points": [[100 * k, k % 3] for k in range(len(classes))], "labels": classes[::-1], "classes": classes}
    for headers in (None, SPANISH_HEADERS):
        exported = client.post(
            "/api/export/csv", json=body | {"model": build_svm_model(type="rbf"), "scale": scale}, headers=headers
        )
        imported = client.post("/api/import", content=exported.content).json()
        assert (imported["classes"], imported["scale"]) == (classes, scale)


def test_a_csv_without_the_last_two_columns_is_imported(client):
    imported = client.post(
        "/api/import", content="x1,x2,class,predicted,g,set\n0,1,b,b,1,training\n1,0,a,b,1,test\n"
    ).json()
    assert (imported["labels"], imported["classes"], imported["held_out"]) == (["b", "a"], ["a", "b"], [1])


names = st.sampled_from(EDGE_CASE_LABELS + QUOTED_FORMULAS) | st.text(
    st.characters(codec="utf-8"), min_size=1, max_size=100
).filter(str.strip)
coordinates = st.floats(-1e12, 1e12) | st.sampled_from([0, 1, 2, 1.234, 19.125, 1000])


@settings(max_examples=100)
@given(st.data(), st.integers(1, 2), st.sampled_from(["point", "comma"]), st.sampled_from(["en", "es"]))
def test_csv_round_trips(client, data, dimension, decimal, language):
    classes = data.draw(st.lists(names, min_size=1, max_size=4, unique=True))
    row = st.tuples(st.lists(coordinates, min_size=dimension, max_size=dimension), st.sampled_from(classes))
    points, labels = map(list, zip(*data.draw(st.lists(row, min_size=1, max_size=8)), strict=True))
    axes = data.draw(
        st.lists(
            names.filter(lambda name: name == normalise_cell(name) and len(name) < 90),
            min_size=dimension,
            max_size=dimension,
        )
    )
    training_size = data.draw(st.integers(1, len(points)))
    body = {
        "points": points[:training_size],
        "labels": labels[:training_size],
        "probe": points[training_size:],
        "probe_labels": labels[training_size:],
    }
    body |= {"axes": axes, "decimal": decimal, "model": {"type": "svm", "C": 1, "kernel": {"type": "rbf"}}}
    exported = client.post("/api/export/csv", json=body, headers={"Accept-Language": language})
    imported = client.post("/api/import", content=exported.content).json()
    assert (imported.get("points"), imported.get("labels"), imported.get("axes")) == (points, labels, axes), imported
    assert imported["held_out"] == list(range(training_size, len(points)))


def run_script(client, body, headers=None):
    response = client.post("/api/export/python", json=body, headers=headers)
    assert response.status_code == 200, response.text
    exec(compile(response.content, "marginlab.py", "exec"), namespace := {})
    return namespace, response.text


def generate_sample(class_count=2, dimension=2, spread=0.8):
    rng = np.random.default_rng(3)
    targets = np.arange(36) % class_count
    X = rng.normal(size=(36, dimension)) * spread + np.array([[0, 0], [1.5, 1], [-1, 1.5]])[targets, :dimension]
    return {"points": X.round(3).tolist(), "labels": [str(2 * k - 1) for k in targets]}


def load_pair(name, *columns):
    X, target = getattr(datasets, f"load_{name}")(return_X_y=True)
    return {"points": X[::2, columns].tolist(), "labels": target[::2].tolist()}


FITS_WITH_COPIED_WEIGHTS = ("pocket", "manual", "separable, no prior", "unscaled logistic", "decimal")
QUADRATIC = {"type": "polynomial", "degree": 2}
TERMS = {"type": "terms", "terms": [{"powers": [1, 0]}, {"powers": [1, 1], "factor": "sqrt(2)"}]}
TRANSLATED_POINTS = {"points": (np.array(generate_sample()["points"]) + 2000).tolist()}


def build_svm_model(C=2, **kernel):
    return {"type": "svm", "C": C, "kernel": kernel}


FITS = {
    "hard XOR": XOR | {"model": HARD_MARGIN_MODEL},
    "hard, tiny XOR": XOR | {"points": (np.array(XOR["points"]) / 8).tolist(), "model": HARD_MARGIN_MODEL},
    "hard RBF": generate_sample() | {"model": build_svm_model(None, type="rbf", **{"lambda": 4})},
    "linear": generate_sample() | {"model": build_svm_model(type="linear")},
    "far from the origin": generate_sample() | TRANSLATED_POINTS | {"model": build_svm_model(type="linear")},
    "cubic, scaled": generate_sample()
    | {"model": build_svm_model(type="polynomial", p=3, theta=2, **{"lambda": 0.5}), "scale": "unit"},
    "tanh": generate_sample() | {"model": build_svm_model(type="tanh", theta=0.7, **{"lambda": 0.05})},
    "three classes": generate_sample(3) | {"model": build_svm_model(type="rbf"), "scale": "symmetric"},
    "classes in the user's order": generate_sample() | {"model": build_svm_model(type="rbf"), "classes": ["-1", "1"]},
    "1-D": generate_sample(dimension=1) | {"model": build_svm_model(type="rbf")},
    "terms": generate_sample() | {"model": {"type": "svm", "C": 1, "features": TERMS}},
    "splines": generate_sample() | {"model": {"type": "svm", "C": 5, "features": {"type": "spline"}}, "scale": "unit"},
    "1-D splines": generate_sample(dimension=1)
    | {"model": {"type": "logistic", "sigma2": 3, "features": {"type": "spline"}}},
    "logistic": generate_sample(3) | {"model": {"type": "logistic", "sigma2": 3, "features": {"type": "gaussian"}}},
    "no prior": generate_sample(spread=1.5) | {"model": {"type": "logistic", "features": QUADRATIC}},
    "ridge": generate_sample() | {"model": {"type": "least_squares", "sigma2": 0.2, "features": QUADRATIC}},
    "least norm": XOR | {"model": {"type": "least_squares", "features": QUADRATIC}},
    "degree 6": generate_sample() | {"model": {"type": "least_squares", "features": QUADRATIC | {"degree": 6}}},
    "perceptron": XOR | {"model": {"type": "perceptron", "features": QUADRATIC}},
    "perceptron, more points": generate_sample(spread=0.4) | {"model": {"type": "perceptron", "features": QUADRATIC}},
    "pocket": generate_sample(3, spread=2) | {"model": {"type": "perceptron", "features": TERMS}},
    "unscaled quadratic": load_pair("wine", 0, 12) | {"model": build_svm_model(100, type="polynomial")},
    "unscaled quintic": load_pair("wine", 0, 12) | {"model": build_svm_model(100, type="polynomial", p=5)},
    "radial, large C": generate_sample() | {"model": build_svm_model(1e6, type="rbf", **{"lambda": 0.1})},
    "indefinite": generate_sample() | {"model": build_svm_model(100, type="tanh")},
    "negative θ": generate_sample() | {"model": build_svm_model(type="polynomial", theta=-1)},
    "linear XOR": XOR | {"model": build_svm_model(100, type="linear")},
    "separable, no prior": XOR | {"model": {"type": "logistic", "features": QUADRATIC}},
    "unscaled logistic": load_pair("wine", 0, 12)
    | {"model": {"type": "logistic", "sigma2": 100, "features": QUADRATIC | {"degree": 5}}},
    "decimal": load_pair("wine", 0, 12) | {"model": {"type": "least_squares", "features": {"type": "gaussian"}}},
    "manual": XOR | {"model": {"type": "manual", "features": TERMS, "w": [1, -2], "w0": "-1/4"}},
}


@pytest.mark.parametrize("name", FITS)
def test_the_script_gives_the_same_numbers(client, name):
    body = FITS[name]
    probe = (np.array(body["points"][:4]) + 0.013).tolist()
    fit = client.post("/api/fit", json=body | {"probe": probe}).json()
    script, text = run_script(client, body | {"probe": probe, "probe_labels": body["labels"][:4]})
    expected = [machine["g"] + machine["probe_g"] for machine in fit["machines"]]
    np.testing.assert_allclose(script["g"](body["points"] + probe), expected, rtol=1e-6, atol=1e-4)
    assert script["predict"](body["points"]).tolist() == fit["predicted"]
    assert ("machines" in script) == (name not in FITS_WITH_COPIED_WEIGHTS)
    assert "SVC(" in text or name not in ("hard XOR", "linear", "three classes", "1-D", "terms")
    assert ("did not converge" in text) == (name == "pocket")


@pytest.mark.parametrize("headers", [None, SPANISH_HEADERS])
def test_labels_are_escaped_in_the_script(client, headers):
    for classes in (EDGE_CASE_LABELS[:9], EDGE_CASE_LABELS[9:18], EDGE_CASE_LABELS[18:]):
        body = {
            "points": [[k, k % 3] for k in range(len(classes))],
            "labels": classes,
            "model": build_svm_model(type="rbf"),
        }
        script, _ = run_script(client, body, headers)
        assert script["labels"].tolist() == classes
        assert "os" not in script


def test_text_is_escaped_in_the_html_figure(client):
    text = "</script><script>alert(1)</script>"
    body = {"data": [{"name": text}], "layout": {"width": f'">{text}', "template": 3}, "title": text}
    response = client.post("/api/export/html", json=body)
    assert response.headers["content-disposition"].startswith("attachment")
    assert text not in response.text
    assert "<script src" not in response.text


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("export/csv", XOR | {"model": HARD_MARGIN_MODEL, "probe": [[0, 0]]}),
        ("export/html", {"data": [{"x": [10**30]}]}),
        ("export/html", {"data": [{}] * 201}),
        ("qr", {"text": "x" * 2954}),
        ("qr", {"text": "ñ" * 2000}),
    ],
)
def test_invalid_requests_are_rejected(client, route, body):
    response = client.post(f"/api/{route}", content=json.dumps(body), headers={"Content-Type": "application/json"})
    assert response.status_code == 422
    assert response.json()["message"]


def test_the_longest_link_fits_the_largest_qr_code(client):
    # Version 40 has 177 modules a side, and 4 of quiet zone around them.
    assert 'viewBox="0 0 185 185"' in client.post("/api/qr", json={"text": "x" * 2953}).text
