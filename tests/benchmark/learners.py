"""Each learner over HTTP with regions filled, as the page requests, for two classes and for ten."""

import itertools

import numpy as np

from marginlab.data.generators import generate
from tests.benchmark.timing import TimedClient, print_table
from tests.servers import run_server

CUBIC, NINTH = ({"type": "polynomial", "degree": degree} for degree in (3, 9))
MODELS = {
    "Least squares, degree 3": {"type": "least_squares", "features": CUBIC},
    "Perceptron, degree 3": {"type": "perceptron", "features": CUBIC},
    "Logistic, degree 3": {"type": "logistic", "features": CUBIC, "sigma2": 10},
    "Logistic, degree 9, no prior": {"type": "logistic", "features": NINTH},
    "Logistic, Gaussians": {"type": "logistic", "features": {"type": "gaussian"}, "sigma2": 10},
    "SVM, splines": {"type": "svm", "C": 10, "features": {"type": "spline"}},
    "SVM, degree 9": {"type": "svm", "C": 10, "features": NINTH},
    "SVM, linear": {"type": "svm", "C": 10, "kernel": {"type": "linear"}},
    "SVM, RBF λ=4": {"type": "svm", "C": 10, "kernel": {"type": "rbf", "lambda": 4}},
}
COLUMNS = list(itertools.product(("moons", "ten_blobs"), (200, 2000)))
REPEATS = 5


def measure_median_milliseconds(client, model, shape, size):
    times = []
    for seed in range(REPEATS):
        points, labels = generate(shape, size, 0.2, seed)
        seconds, result = client.post("/api/fit", {"points": points, "labels": labels, "model": model, "fill": True})
        if result["status"] != "ok":
            return result["status"]
        times.append(seconds)
    return f"{1e3 * np.median(times):.1f}"


def main():
    with run_server() as (url, _):
        client = TimedClient(url)
        rows = [
            [name, *(measure_median_milliseconds(client, MODELS[name], *cell) for cell in COLUMNS)] for name in MODELS
        ]
    header = [f"{size:,} points, {10 if shape == 'ten_blobs' else 2} classes" for shape, size in COLUMNS]
    print_table(["Median ms", *header], rows)


if __name__ == "__main__":
    main()
