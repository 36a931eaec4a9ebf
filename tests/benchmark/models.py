"""Each further model against scikit-learn, from points to lines, in CPU time: python -m tests.benchmark.models

MarginLab parses a request, fits, traces and serialises. scikit-learn fits at its default tolerance, then predicts on a
200 × 200 grid for contourpy, or on 1,000 samples in 1-D.
"""

import time
from functools import partial

import contourpy
import numpy as np
from sklearn.neighbors import KernelDensity
from sklearn.svm import SVC, SVR, NuSVC, OneClassSVM

from marginlab.core.json import serialise_json
from marginlab.data.generators import generate_fields
from marginlab.geometry.view import default_view
from marginlab.services.fit import fit_and_trace
from marginlab.services.schemas.fit_request import FitRequest
from marginlab.services.warm_up import warm_up_process
from tests.benchmark.timing import compute_geometric_mean, print_table

SIZES = (200, 2000)
LAMBDA = 2.0
RADIAL = {"kernel": {"type": "rbf", "lambda": LAMBDA}}
MAX_REPEATS = 7
SECONDS_PER_CELL = 0.25


class ParzenWindows:
    """One KernelDensity per class. A relative tolerance of 10⁻⁴ lets its tree skip distant points."""

    def fit(self, X, y):
        groups = [X] if y is None else [X[y == label] for label in np.unique(y)]
        self.densities = [KernelDensity(bandwidth=(2 * LAMBDA) ** -0.5, rtol=1e-4).fit(group) for group in groups]
        self.weights = [sign * len(group) / len(X) for sign, group in zip((1, -1), groups, strict=False)]
        return self

    def predict(self, X):
        return self.weights @ np.exp([density.score_samples(X) for density in self.densities])


# The name, the shape of the points, the model, and its equivalent.
CASES = [
    ("SVR, 1-D", "sine", {"type": "svr", "C": 10} | RADIAL, SVR(C=10, gamma=LAMBDA)),
    ("SVR, linear, 1-D", "line_outliers", {"type": "svr", "kernel": {"type": "linear"}}, SVR(kernel="linear")),
    ("SVR, 2-D", "surface", {"type": "svr", "C": 10} | RADIAL, SVR(C=10, gamma=LAMBDA)),
    ("One-class, 1-D", "two_peaks", {"type": "one_class", "nu": 0.1} | RADIAL, OneClassSVM(nu=0.1, gamma=LAMBDA)),
    ("One-class, 2-D", "cloud", {"type": "one_class", "nu": 0.1} | RADIAL, OneClassSVM(nu=0.1, gamma=LAMBDA)),
    ("ν-SVM", "moons", {"type": "nu_svm", "nu": 0.3} | RADIAL, NuSVC(nu=0.3, gamma=LAMBDA)),
    (
        "Class weights",
        "moons",
        {"type": "svm", "C": 1, "class_weights": {"A": 4}} | RADIAL,
        SVC(gamma=LAMBDA, class_weight={"A": 4}),
    ),
    ("Parzen density, 1-D", "two_peaks", {"type": "parzen", "lambda": LAMBDA}, ParzenWindows()),
    ("Parzen density, 2-D", "cloud", {"type": "parzen", "lambda": LAMBDA}, ParzenWindows()),
    ("Parzen classifier", "moons", {"type": "parzen", "lambda": LAMBDA}, ParzenWindows()),
]


def run_marginlab(content):
    return serialise_json(fit_and_trace(FitRequest.model_validate_json(content), "en"))


def run_scikit_learn(estimator, X, y, levels):
    estimator.fit(X, y)
    evaluate, view = getattr(estimator, "decision_function", estimator.predict), default_view(X)
    if X.shape[1] == 1:
        return evaluate(np.linspace(*view.T, 1000))
    xs, ys = np.linspace(*view.T, 200).T
    values = evaluate(np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)).reshape(len(ys), len(xs))
    return contourpy.contour_generator(xs, ys, values).multi_lines(levels)


def measure_milliseconds(function):
    times = []
    while len(times) < MAX_REPEATS and sum(times) < SECONDS_PER_CELL:
        start = time.process_time()
        function()
        times.append(time.process_time() - start)
    return 1000 * float(np.median(times))


def main():
    warm_up_process()
    rows, ratios = [], []
    for name, shape, model, estimator in CASES:
        for size in SIZES:
            fields = generate_fields(shape, size, noise=0.15, seed=1)
            content = serialise_json(fields | {"model": model})
            request = FitRequest.model_validate_json(content)
            (machine,) = fit_and_trace(request, "en")["machines"]
            levels = [item["level"] for item in machine.get("contours", [])] or [0, 1, -1][
                : len(machine.get("lines", []))
            ]
            y = np.array(fields["labels"]) if "labels" in fields else fields.get("targets")
            own = measure_milliseconds(partial(run_marginlab, content))
            training = measure_milliseconds(request.fit_classifier)
            peer = measure_milliseconds(partial(run_scikit_learn, estimator, fields["points"], y, levels))
            ratios.append(peer / own)
            rows.append([name, size, f"{own:.1f}", f"{training:.1f}", f"{peer:.1f}", f"{peer / own:.2f}×"])
    print_table(["Model", "Points", "MarginLab, ms", "Of which training", "scikit-learn, ms", "Ratio"], rows)
    print(f"Geometric mean {compute_geometric_mean(ratios):.1f}×, worst {min(ratios):.2f}×\n")


if __name__ == "__main__":
    main()
