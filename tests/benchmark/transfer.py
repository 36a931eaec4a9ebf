"""Time imports and exports through the API, at a large class's size and at ten times that.

python -m tests.benchmark.transfer [SIZE ...]
"""

import csv
import io
import sys

import numpy as np
import openpyxl
from sklearn.datasets import dump_svmlight_file

from marginlab.data.generators import generate
from tests.benchmark.timing import TimedClient, print_table
from tests.servers import run_server

REPEATS = 5
MODEL = {"type": "svm", "C": 1, "kernel": {"type": "rbf"}}


def format_csv(rows, delimiter=","):
    csv.writer(file := io.StringIO(), delimiter=delimiter).writerows(rows)
    return file.getvalue()


def build_workbook(rows):
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()
    for row in rows:
        sheet.append(row)
    workbook.save(file := io.BytesIO())
    return file.getvalue()


def build_requests(size):
    X, labels = generate("moons", size, 0.25, seed=size)
    X = X.round(4)
    rows = [["length", "weight", "class"], *([*x, label] for x, label in zip(X.tolist(), labels, strict=True))]
    extra_columns = [[f"v{k}" for k in range(30)], *np.random.default_rng(0).normal(size=(size, 30)).round(4).tolist()]
    arff = "@relation r\n@attribute a real\n@attribute b real\n@attribute c {A,B}\n@data\n" + format_csv(rows[1:])
    dump_svmlight_file(X, np.array(labels) == "A", libsvm := io.BytesIO(), zero_based=False)
    problem = {"points": X, "labels": labels, "model": MODEL}
    return {
        "Import CSV": ("import", format_csv(rows).encode()),
        "Import CSV, decimal commas": ("import", format_csv(rows, ";").replace(".", ",").encode("cp1252")),
        "Import CSV, 33 columns": ("import", format_csv(map(list.__add__, rows, extra_columns, strict=True)).encode()),
        "Import ARFF": ("import", arff.encode()),
        "Import LIBSVM": ("import", libsvm.getvalue()),
        "Import xlsx": ("import", build_workbook(rows)),
        "Export CSV, with its fit": ("export/csv", problem),
        "Export script, with its fit": ("export/python", problem),
        "Export HTML": ("export/html", {"data": [{"x": X[:, 0].tolist(), "y": X[:, 1].tolist()}]}),
    }


def measure_median_milliseconds(client, route, body):
    timings = [client.post(f"/api/{route}", body)[0] for _ in range(REPEATS)]
    return f"{1000 * np.median(timings):.0f}"


def main(sizes=(1000, 10_000)):
    requests_by_size = [build_requests(size) for size in sizes]
    with run_server(workers=1) as (url, _):
        client = TimedClient(url)
        rows = [
            [name, *(measure_median_milliseconds(client, *requests[name]) for requests in requests_by_size)]
            for name in requests_by_size[0]
        ]
    print_table(["Milliseconds", *(f"{size:,} points" for size in sizes)], rows)


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or (1000, 10_000))
