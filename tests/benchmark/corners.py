"""The slowest settings, in CPU time and in process: ten classes, tanh, and a random search over the sliders' ranges."""

import argparse
import itertools
import math
import time

import contourpy
import numpy as np
from pydantic import TypeAdapter
from sklearn.svm import SVC

from marginlab.geometry import plane
from marginlab.geometry.view import default_view
from marginlab.learning.classifier import fit
from marginlab.learning.failures import FitFailure
from marginlab.services.schemas.components import ModelSpec
from tests.benchmark.fit import KERNELS
from tests.benchmark.timing import print_table

SIZES = (30, 100, 300)
C_VALUES = (0.1, 10, 1000)
SEARCH_SIZE = 300
LIMIT_SECONDS = 0.25
# The offset and the unit of each input.
UNITS = {
    "standard": (0, 1),
    "board": (0.5, 0.4),
    "centimetres": ([5.8, 3], [0.8, 0.4]),
    "grams": ([44, 4200], [5, 800]),
}


def generate_clusters(size, class_count, rng):
    """Return standardised points from overlapping Gaussian clusters, and their labels."""
    cluster_count = max(class_count, 4)
    clusters = np.arange(size) % cluster_count
    X = rng.uniform(-2, 2, (cluster_count, 2))[clusters] + rng.normal(0, 0.4, (size, 2))
    return (X - X.mean(axis=0)) / X.std(axis=0), [str(index) for index in clusters % class_count]


def time_baseline(X, labels, C, options):
    start = time.process_time()
    model = SVC(C=C, **options).fit(X, labels)
    xs, ys = np.linspace(*default_view(X).T, 200).T
    nodes = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    if len(model.classes_) == 2:
        contourpy.contour_generator(xs, ys, model.decision_function(nodes).reshape(200, 200)).multi_lines([-1, 0, 1])
    else:
        predicted = model.classes_.searchsorted(model.predict(nodes)).reshape(200, 200)
        contourpy.contour_generator(xs, ys, predicted).multi_lines(np.arange(len(model.classes_) - 1) + 0.5)
    return time.process_time() - start


def time_fit(X, labels, model, scale="none"):
    """Return the seconds to train, and to trace the borders and regions, or both margins too for two classes."""
    learner = TypeAdapter(ModelSpec).validate_python(model)
    start = time.process_time()
    try:
        classifier = fit(learner, X, labels, scale=scale)
    except FitFailure:
        return time.process_time() - start, 0.0
    trained = time.process_time()
    plane.trace(classifier, default_view(X), fill=True, machines=())
    return trained - start, time.process_time() - trained


def compare_with_baseline(rng):
    rows = []
    for (class_count, kernel), size in itertools.product([(2, "tanh"), *((10, name) for name in KERNELS)], SIZES):
        spec, options = KERNELS[kernel]
        rows.append([class_count, kernel, size])
        for C in C_VALUES:
            X, labels = generate_clusters(size, class_count, rng)
            baseline = time_baseline(X, labels, C, options)
            training, tracing = time_fit(X, labels, {"type": "svm", "C": C, "kernel": spec})
            ratio = baseline / (training + tracing)
            rows[-1].append(f"{1e3 * baseline:.0f} / ({1e3 * training:.1f} + {1e3 * tracing:.1f}) = {ratio:.1f}×")
    print("Baseline ms / (training ms + tracing ms) = speed-up.\n")
    print_table(["Classes", "Kernel", "Points", *(f"C = {C}" for C in C_VALUES)], rows)


def draw_model(rng):
    """Return an SVM whose settings are uniform over the sliders' ranges."""

    def draw_logarithmic(low, high):
        return float(f"{math.exp(rng.uniform(math.log(low), math.log(high))):.2g}")

    def draw_integer(low, high):
        return int(rng.integers(low, high + 1))

    kernels = [
        {"type": "linear"},
        {"type": "polynomial", "p": draw_integer(2, 10)},
        {"type": "rbf", "lambda": draw_logarithmic(2e-5, 1e3)},
        {"type": "rbf", "lambda": draw_logarithmic(1, 1e3)},
        {"type": "tanh", "lambda": draw_logarithmic(1e-3, 100), "theta": draw_integer(-20, 20) / 4},
        {"type": "tanh", "lambda": draw_logarithmic(1, 100), "theta": draw_integer(-20, 20) / 4},
    ]
    features = [
        {"type": "spline", "knots": draw_integer(0, 6), "degree": draw_integer(1, 3)},
        {"type": "gaussian", "count": draw_integer(1, 10), "lambda": draw_logarithmic(0.01, 100)},
    ]
    choices = [{"kernel": kernel} for kernel in kernels] + [{"features": spec} for spec in features]
    return {"type": "svm", "C": draw_logarithmic(2e-5, 1e5)} | choices[rng.integers(len(choices))]


def search_settings(rng, trial_count):
    trials = []
    for _ in range(trial_count):
        class_count, units, model = int(rng.choice([2, 3, 10])), str(rng.choice(list(UNITS))), draw_model(rng)
        X, labels = generate_clusters(SEARCH_SIZE, class_count, rng)
        offset, unit = UNITS[units]
        trials.append((*time_fit(offset + X * unit, labels, model), class_count, units, model))
    seconds = np.array([trial[:2] for trial in trials])
    print(f"{trial_count} random settings at {SEARCH_SIZE} points, in ms.\n")
    print_table(
        ["Stage", "Median", "p95", "Maximum", f"Trials over {1e3 * LIMIT_SECONDS:.0f} ms"],
        [
            [name, *np.rint(1e3 * np.percentile(times, [50, 95, 100])).astype(int), (times > LIMIT_SECONDS).sum()]
            for name, times in zip(("Training", "Tracing", "Both"), (*seconds.T, seconds.sum(axis=1)), strict=True)
        ],
    )
    for column in seconds.T:
        slowest = [trials[index] for index in column.argsort()[:-9:-1]]
        rows = [[f"{1e3 * training:.0f}", f"{1e3 * tracing:.0f}", *setting] for training, tracing, *setting in slowest]
        print_table(["Training", "Tracing", "Classes", "Units", "Model"], rows)


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=("baseline", "search"), default=("baseline", "search"))
    parser.add_argument("--trials", type=int, default=300)
    parser.add_argument("--seed", type=int, default=int(time.time()) % 10**6)
    options = parser.parse_args(arguments)
    print(f"Seed {options.seed}.\n")
    if "baseline" in options.parts:
        compare_with_baseline(np.random.default_rng(options.seed))
    if "search" in options.parts:
        search_settings(np.random.default_rng(options.seed), options.trials)


if __name__ == "__main__":
    main()
