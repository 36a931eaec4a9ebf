"""Importing any number of features, the whole table, and the exported CSV's round trip."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from marginlab.core.errors import InputError
from marginlab.core.i18n import LANGUAGES
from marginlab.data.examples import EXAMPLES, load_example
from marginlab.data.reading.importer import import_points

X = np.random.default_rng(0).normal(size=(24, 5)).round(4) * (np.arange(120).reshape(24, 5) % 7 > 0)
Y = np.arange(24) % 2
FRAME = pd.DataFrame(X, columns=list("abcde")).assign(label=Y)
SURVEY = (
    "id,age,city,height,weight,class\n1,31,Lugo,1.71,70,A\n2,,=1+1,1.62,55,B\n3,45,,1.8,n/a,A\n4,52,007,1.55,61,B\n"
    "5,28,Vigo,tall,80,A\n6,39,Vigo,1.9,90,\nTotal,195,,8.58,356,\n"
)


def write_bytes(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


ARFF_HEADER = "@relation r\n" + "".join(f"@attribute {name} numeric\n" for name in "abcde") + "@attribute y {0,1}\n"
FILES = {
    "csv with an index": FRAME.to_csv().encode(),
    "csv with two indices": FRAME.reset_index().to_csv().encode(),
    "decimal commas": FRAME.to_csv(sep=";", decimal=",", index=False).encode("utf-16"),
    "no header": FRAME.to_csv(header=False, index=False).encode(),
    "aligned": FRAME.to_string().encode(),
    "workbook": write_bytes(FRAME.to_excel),
    "arff": (ARFF_HEADER + "@data\n" + FRAME.to_csv(header=False, index=False)).encode(),
    "libsvm from 0": write_bytes(lambda file: datasets.dump_svmlight_file(X, Y, file)),
    "libsvm from 1": write_bytes(lambda file: datasets.dump_svmlight_file(X, Y, file, zero_based=False)),
    "arrays": f"X = {X.tolist()}\ny = {Y.tolist()}".encode(),
    "tuples": "\n".join(str((*row, label)) for row, label in zip(X.tolist(), Y.tolist(), strict=True)).encode(),
    "points on paper": "\n".join(f"{tuple(row)} {label}" for row, label in zip(X.tolist(), Y, strict=True)).encode(),
    "points by class": "\n".join(f"{label}: {tuple(row)}" for row, label in zip(X.tolist(), Y, strict=True)).encode(),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_all_its_features(name):
    result = import_points(FILES[name], features=["all"])
    assert (result.points, result.labels) == (X.tolist(), list(map(str, Y)))
    assert import_points(FILES[name]).points == X[:, :2].tolist()


def test_named_features_keep_their_order(client):
    response = client.post("/api/import?features=e&features=A&features=c", content=FILES["decimal commas"]).json()
    assert response["points"] == X[:, [4, 0, 2]].tolist()
    assert response["chosen"] == {"x1": "e", "x2": "a", "label": "label", "features": ["e", "a", "c"]}
    assert "table" not in response


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"features": ["age", "shoe"]}, "no column named “shoe”"),
        ({"features": ["age", "Age"]}, "“age” is chosen twice"),
        ({"features": ["age"], "label": "age"}, "“age” is chosen twice"),
        ({"features": ["age", "city"]}, "“city” holds text"),
        ({"features": ["age"], "x1": "height"}, "not both"),
        ({"features": ["age"] * 101}, "101 columns would be features"),
    ],
)
def test_an_invalid_selection_is_named(options, cause):
    with pytest.raises(InputError) as error:
        import_points(SURVEY.encode(), **options)
    assert cause in error.value.message.translate("en")


def test_the_limit_is_100_features(client):
    def post(count):
        content = f"1 1:0.5 {count}:1\n-1 2:3\n".encode()
        return client.post("/api/import?features=all&table=true", content=content)

    assert post(100).json()["points"] == [[0.5, *[0] * 98, 1], [0, 3, *[0] * 98]]
    rejected = post(101)
    assert (rejected.status_code, len(rejected.json()["numeric"])) == (422, 102)
    assert "the limit is 100" in rejected.json()["message"]


def test_the_table_keeps_unused_columns_and_incomplete_rows(client):
    response = client.post("/api/import?features=all&table=true", content=SURVEY).json()
    table = response["table"]
    assert (response["points"], response["identifiers"]) == ([[31, 1.71, 70], [52, 1.55, 61]], ["id"])
    assert (table["features"], table["label"], table["lines"]) == ([1, 3, 4], 5, [2, 3, 4, 5, 6, 7])
    assert table["rows"] == [
        [1, 31, "Lugo", 1.71, 70, "A"],
        [2, None, "=1+1", 1.62, 55, "B"],
        [3, 45, None, 1.8, None, "A"],
        [4, 52, "007", 1.55, 61, "B"],
        [5, 28, "Vigo", "tall", 80, "A"],
        [6, 39, "Vigo", 1.9, 90, None],
    ]


@pytest.mark.parametrize(("decimal", "language", "hidden"), [("point", "en", False), ("comma", "es", True)])
def test_an_exported_table_imports_back_whole(client, decimal, language, hidden):
    # The unused columns have the titles of generated ones.
    rows = [["=1+1", 1.234, "test"], ["NA", None, "a;b"], [None, -2, "007"], ["x", 5, 'say "hi"']]
    body = {
        "points": X[:3].tolist(),
        "labels": ["no", "1.0", "no"],
        "classes": ["no", "1.0"],
        "probe": X[3:4].tolist(),
        "probe_labels": ["1.0"],
        "model": {"type": "svm", "C": 1, "kernel": {"type": "linear"}},
        "scale": "standard",
        "axes": ["class", "predicted", "c", "d", "-e"],
        "table": {
            "label_name": "=kind",
            "columns": ["class number", "g", "set"],
            "rows": rows,
            "omitted": [{"values": [1, None, 3, 4, 5, "y", 6, "z"], "label": "no", "test": True}],
        },
    }
    options = {"decimal": decimal, "hidden": hidden}
    content = client.post("/api/export/csv", json=body | options, headers={"Accept-Language": language}).content
    cells = csv.reader(io.StringIO(content.decode("utf-8-sig")), delimiter="," if decimal == "point" else ";")
    assert not any(cell.startswith("=") for row in cells for cell in row)
    response = client.post("/api/import?features=all&table=true", content=content).json()
    table = response["table"]
    assert (response["classes"], response["scale"], table["test"]) == (body["classes"], "standard", [3, 4])
    assert [column["name"] for column in table["columns"]] == [*body["axes"], "=kind", *body["table"]["columns"]]
    expected = [[*x, label, *row] for x, label, row in zip(X.tolist(), ["no", "1.0"] * 2, rows, strict=False)]
    assert table["rows"] == [*expected, [1, None, 3, 4, 5, "no", "y", 6, "z"]]
    body["table"]["rows"] = rows[:2]
    assert "2 rows for 4 points" in client.post("/api/export/csv", json=body).json()["message"]


def test_another_program_s_predictions_do_not_make_an_exported_table():
    result = import_points(b"id,a,b,class,predicted\n7,1.5,2,A,A\n9,3,4.5,B,A\n", features=["all"])
    assert result.points == [[1.5, 2], [3, 4.5]]


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_equals_scikit_learn_s(client, name, language):
    expected, example = getattr(datasets, f"load_{name}")(), load_example(name, language)
    assert example.points == expected.data.tolist()
    assert list(map(example.classes.index, example.labels)) == expected.target.tolist()
    assert len(set(example.feature_names)) == expected.data.shape[1]
    if language == "en" and name != "wine":
        assert (example.feature_names, example.classes) == (list(expected.feature_names), list(expected.target_names))
    response = client.post("/api/example", json={"name": name}, headers={"Accept-Language": language}).json()
    assert response["labels"] == example.labels
    assert "CC BY 4.0" in response["credit"]
