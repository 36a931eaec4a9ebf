"""Time the experiments through the API, and the 110-cell search against scikit-learn's on the same folds.

python -m tests.benchmark.search [POINTSxFEATURES ...]

With sizes, such as 5000x100, it times only those searches. scikit-learn takes many minutes on that one.
"""

import sys
import time

import numpy as np
import orjson
from sklearn.datasets import make_classification
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from marginlab.data.generators import generate
from marginlab.teaching.experiments.search import GRID_C, GRID_LAMBDA
from marginlab.teaching.experiments.validation import assign_folds
from tests.benchmark.timing import TimedClient, print_table
from tests.servers import run_server

NOISE = {"moons": 0.25, "gaussians": 0, "spirals": 0.1, "three_blobs": 0.3}
# scikit-learn takes minutes on a thousand points that overlap as the Gaussians do.
SEARCHES = [*((shape, 200) for shape in NOISE), ("moons", 1000)]
# Points and features.
MANY_FEATURES = [(200, 4), (200, 20), (200, 100), (600, 20)]
SIZES = (200, 2000)
LINEAR = {"type": "svm", "C": 1, "kernel": {"type": "linear"}}
RADIAL = {"type": "svm", "C": 1, "kernel": {"type": "rbf"}}
LOGISTIC = {"type": "logistic", "sigma2": 100, "features": {"type": "polynomial", "degree": 9}}
LIFTED = {"type": "svm", "C": 1, "kernel": {"type": "polynomial", "theta": 0}}
OTHER_REQUESTS = {
    "Linear sweep over C": ("experiments/search", LINEAR),
    "Four degrees, logistic": ("experiments/degrees", LOGISTIC),
    "Four degrees, SVM": ("experiments/degrees", LINEAR),
    "Sweep over σ², degree 9": ("experiments/prior", LOGISTIC),
    "Separability, degree 9": ("experiments/separability", LOGISTIC),
    "Against Bayes": ("experiments/bayes", LINEAR),
    "Network, radial": ("views/network", RADIAL),
    "Lifted points": ("views/space", LIFTED),
    "Surface of g, radial": ("views/space", RADIAL),
    "Widest margin": ("views/weights", LINEAR),
}


def generate_classes(point_count, dimension):
    """Return two overlapping classes in [-1, 1], which differ in up to ten features."""
    options = {"n_informative": min(dimension, 10), "n_redundant": 0, "flip_y": 0.03, "random_state": 0}
    X, targets = make_classification(point_count, dimension, **options)
    return np.ascontiguousarray(MinMaxScaler((-1, 1)).fit_transform(X)), ["AB"[target] for target in targets]


def compare_search(client, name, X, labels):
    request_seconds, response_body = client.post("/api/experiments/search", {"points": X, "labels": labels})
    rows = [line["cells"] for line in map(orjson.loads, response_body.splitlines()) if "cells" in line]
    errors = np.array([[cell.get("error", np.nan) for cell in row] for row in rows])

    targets = np.unique(labels, return_inverse=True)[1]
    folds = PredefinedSplit(assign_folds(X, targets, 5, seed=0))
    # SVC alone uses one-vs-one for several classes, which is a different model.
    model, prefix = (OneVsRestClassifier(SVC()), "estimator__") if targets.max() > 1 else (SVC(), "")
    start = time.perf_counter()
    search = GridSearchCV(model, {f"{prefix}C": GRID_C, f"{prefix}gamma": GRID_LAMBDA}, cv=folds, refit=False).fit(
        X, targets
    )
    baseline_seconds = time.perf_counter() - start
    return [
        name,
        *X.shape,
        f"{request_seconds:.2f}",
        f"{baseline_seconds:.2f}",
        f"{baseline_seconds / request_seconds:.1f}×",
        f"{np.nanmin(errors):.4f} / {1 - search.best_score_:.4f}",
        int(np.isnan(errors).sum()),
    ]


def time_request(client, path, model, size):
    """Return the median milliseconds over three new samples."""
    shape = "gaussians" if path.endswith("bayes") else "moons"
    samples = (generate(shape, size, 0.25, seed) for seed in range(3))
    seconds = [client.post(f"/api/{path}", {"points": X, "labels": y, "model": model})[0] for X, y in samples]
    return f"{1000 * np.median(seconds):.0f}"


def main():
    sizes = [tuple(map(int, argument.split("x"))) for argument in sys.argv[1:]]
    datasets = [(shape, *generate(shape, size, NOISE[shape], seed=size)) for shape, size in ([] if sizes else SEARCHES)]
    datasets += [("make_classification", *generate_classes(*size)) for size in sizes or MANY_FEATURES]
    with run_server(workers=1) as (url, _):
        client = TimedClient(url)
        # The first heavy request starts a process.
        client.post("/api/experiments/cover", {})
        header = [
            "Data",
            "Points",
            "Features",
            "MarginLab, s",
            "scikit-learn, s",
            "Ratio",
            "Minimum error, MarginLab / scikit-learn",
            "Failed cells",
        ]
        print_table(header, [compare_search(client, *dataset) for dataset in datasets])
        if sizes:
            return
        rows = [
            [name, *(time_request(client, *OTHER_REQUESTS[name], size) for size in SIZES)] for name in OTHER_REQUESTS
        ]
        print_table(["Milliseconds", *(f"{size} points" for size in SIZES)], rows)
        cover_rows = [[d, f"{client.post('/api/experiments/cover', {'d': d})[0]:.2f}"] for d in (2, 20, 50)]
        print_table(["Cover's experiment, d", "Seconds"], cover_rows)


if __name__ == "__main__":
    main()
