"""Importing and exporting the points of a regression and of a density."""

import csv
import io

import numpy as np
import pytest
from sklearn.svm import SVR, OneClassSVM

RBF = {"type": "rbf", "lambda": 0.5}
MODELS = {
    "svr": {"type": "svr", "C": 2, "epsilon": 0.2, "kernel": RBF},
    "least_squares": {"type": "least_squares", "features": {"type": "polynomial", "degree": 1}},
    "one_class": {"type": "one_class", "nu": 0.3, "kernel": RBF},
    "parzen": {"type": "parzen", "lambda": 2},
}


def import_text(client, content, status_code=200, **query):
    response = client.post("/api/import", content=content, params=query)
    assert response.status_code == status_code, response.text
    return response.json()


def build_body(learner, dimension):
    rng = np.random.default_rng(dimension)
    X, targets = rng.normal(size=(15, dimension)).tolist(), rng.normal(size=15).tolist()
    body = {"points": X[:12], "probe": X[12:], "model": MODELS[learner]}
    return body | (
        {"targets": targets[:12], "probe_targets": targets[12:]} if learner in ("svr", "least_squares") else {}
    )


def export_columns(client, body):
    text = client.post("/api/export/csv", json=body).content.decode("utf-8-sig")
    return {name: cells for name, *cells in zip(*csv.reader(io.StringIO(text)), strict=True)}


@pytest.mark.parametrize(
    ("content", "points", "targets"),
    [
        ("x,t\n0,1.5\n1,2\n2,-3\n3,2\n4,1", [[0], [1], [2], [3], [4]], [1.5, 2, -3, 2, 1]),
        ("0,5;1,5\n2,5;3,25", [[0.5], [2.5]], [1.5, 3.25]),
        ("y,a,b\n1,2,3\n4,5,6", [[2, 3], [5, 6]], [1, 4]),
        ("x,y,z\n1,2,3\n4,5,6", [[1, 2], [4, 5]], [3, 6]),
        ("id,target,a,name,class\n7,1.5,2,p,0\n9,2.5,3,q,1", [[2], [3]], [1.5, 2.5]),
        ("1.5 1:2 2:3\n-0.25 2:6", [[2, 3], [0, 6]], [1.5, -0.25]),
    ],
)
def test_a_regression_finds_its_target(client, content, points, targets):
    result = import_text(client, content, task="regression", features="all")
    assert (result["points"], result["targets"], result["labels"]) == (points, targets, [])


def test_a_named_target_implies_regression_and_a_row_without_one_is_reported(client):
    result = import_text(client, "a,b,c\n1,2,3\n,5,6\n7,8,9\nx,1,2\n3,3,3", target="a")
    assert (result["task"], result["targets"], result["chosen"]["target"]) == ("regression", [1, 7, 3], "a")
    assert [entry["row"] for entry in result["skipped"]] == [3, 5]


@pytest.mark.parametrize(
    ("content", "points"),
    [
        ("a,b\n1,2\n3,4.5", [[1, 2], [3, 4.5]]),
        ("a,b,class\n1,2,0\n3,4.5,1", [[1, 2], [3, 4.5]]),
        ("body height\n1.5\n2.5\n4", [[1.5], [2.5], [4]]),
        ("1.5\n2.5\n4", [[1.5], [2.5], [4]]),
        ("altura\n1,5\n2,25\n4,75\n3", [[1.5], [2.25], [4.75], [3]]),
        ("altura\n1,5\n2,25\n4,75", [[1.5], [2.25], [4.75]]),
        ("1 1:2 2:3\n-1 2:6", [[2, 3], [0, 6]]),
    ],
)
def test_a_density_needs_no_label(client, content, points):
    result = import_text(client, content, task="density", features="all", table=True)
    assert (result["points"], result["skipped"], result["table"]["label"]) == (points, [], None)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"target": "name"}, "a target must be a number"),
        ({"task": "regression"}, "Regression needs"),
        ({"task": "density", "label": "name"}, "does not apply"),
        ({"target": "a", "label": "name"}, "does not apply"),
    ],
)
def test_columns_that_do_not_suit_the_task_are_refused(client, query, message):
    assert message in str(import_text(client, "a,name\n1,p\n2,q", 422, **query))


@pytest.mark.parametrize("learner", MODELS)
@pytest.mark.parametrize(
    ("axes", "language", "hidden"), [(["g"], "en", True), (["target", "g", "task", "x"], "es", False)]
)
def test_an_exported_table_imports_back_whole(client, learner, axes, language, hidden):
    body = build_body(learner, len(axes))
    table = {"label_name": "price", "columns": ["g", "class"], "rows": [[row, "=A1"] for row in range(15)]}
    options = {"axes": axes, "hidden": hidden, "scale": "standard", "table": table}
    content = client.post("/api/export/csv", json=body | options, headers={"Accept-Language": language}).content
    result = import_text(client, content, features="all", table=True)
    has_targets = "targets" in body
    assert result["task"] == result["exported_task"] == ("regression" if has_targets else "density")
    assert result["points"] == body["points"] + body["probe"]
    assert result["targets"] == body.get("targets", []) + body.get("probe_targets", [])
    assert (result["held_out"], result["scale"]) == ([12, 13, 14], "standard")
    assert [column["name"] for column in result["table"]["columns"]] == [*axes, *["price"] * has_targets, "g", "class"]
    assert [row[-2:] for row in result["table"]["rows"]] == table["rows"]


@pytest.mark.parametrize(
    ("learner", "reference"),
    [("svr", SVR(C=2, epsilon=0.2, gamma=0.5, tol=1e-9)), ("one_class", OneClassSVM(nu=0.3, gamma=0.5, tol=1e-9))],
)
def test_the_exported_results_are_those_of_scikit_learn(client, learner, reference):
    body = build_body(learner, 2)
    columns, X = export_columns(client, body), body["points"] + body["probe"]
    reference.fit(body["points"], body.get("targets"))
    g = reference.predict(X) if learner == "svr" else reference.decision_function(X)
    assert np.array(columns["g"], float) == pytest.approx(g, abs=1e-4)
    beta = np.array(columns["α"][:12], float) - np.array(columns.get("α*", [0] * 12)[:12], float)
    assert beta[reference.support_] == pytest.approx(reference.dual_coef_[0], abs=1e-4)
    assert not {"g", "α", "α*", "ξ"} & {
        name for name, cells in export_columns(client, body | {"hidden": True}).items() if any(cells)
    }
