"""The round trip of a cold /api/fit against the tuned peer's (peer.py), interleaved, on new data for every request."""

import argparse
import itertools
import sys
import time

import contourpy
import numpy as np
from sklearn.datasets import make_classification, make_gaussian_quantiles
from sklearn.svm import SVC

from marginlab.data.generators import generate
from tests.benchmark import peer
from tests.benchmark.timing import TimedClient, compute_geometric_mean, print_table
from tests.servers import run_server

SIZES = (24, 200, 1000, 5000)
C_VALUES = (1, 10, 100)
KERNELS = {
    "linear": ({"type": "linear"}, {"kernel": "linear"}),
    "cubic": ({"type": "polynomial", "p": 3}, {"kernel": "poly", "degree": 3, "gamma": 1, "coef0": 1}),
    "RBF λ=1": ({"type": "rbf", "lambda": 1}, {"gamma": 1}),
    "RBF λ=8": ({"type": "rbf", "lambda": 8}, {"gamma": 8}),
    "RBF λ=50": ({"type": "rbf", "lambda": 50}, {"gamma": 50}),
    "tanh": ({"type": "tanh", "lambda": 0.5, "theta": 1}, {"kernel": "sigmoid", "gamma": 0.5, "coef0": -1}),
}
# The solver's constants were chosen on the first set only.
SHAPES = {"tuning": ("moons", "spirals", "gaussians"), "confirming": ("clusters", "quantiles", "wave")}
NOISE = 0.2
# Up to this size, each shape is sampled SMALL_SAMPLE_COUNT times, and otherwise once.
MAX_SMALL_SIZE, SMALL_SAMPLE_COUNT = 200, 5
# The naive baseline takes seconds on larger problems, so it runs on a subset of the cells.
MAX_NAIVE_SIZE, NAIVE_C = 1000, 10


def generate_sample(shape, size, seed):
    rng = np.random.default_rng(seed)
    if shape == "clusters":
        return make_classification(size, 2, n_redundant=0, random_state=seed)
    if shape == "quantiles":
        X, labels = make_gaussian_quantiles(n_samples=size, n_classes=2, random_state=seed)
    elif shape == "wave":
        X = rng.uniform(-2, 2, (size, 2))
        labels = X[:, 1] > np.sin(2.5 * X[:, 0])
    else:
        return generate(shape, size, NOISE, seed)
    return X + rng.normal(0, NOISE, X.shape), labels


def generate_standardised_sample(shape, size, seed):
    """Return standardised points, as LIBSVM's guide recommends, so that λ is comparable across shapes."""
    X, labels = generate_sample(shape, size, seed)
    return ((X - X.mean(axis=0)) / X.std(axis=0)).round(5), np.where(np.array(labels) == labels[0], 1.0, -1.0)


def time_naive_baseline(X, y, options):
    """Return the seconds of SVC, its decision_function on the peer's grid and contourpy, without HTTP."""
    start = time.perf_counter()
    model, (xs, ys) = SVC(**options).fit(X, y), peer.build_axes(X)
    g = model.decision_function(np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2))
    contourpy.contour_generator(xs, ys, g.reshape(len(ys), len(xs))).multi_lines(peer.LEVELS)
    return time.perf_counter() - start


def measure_cell(client, peer_client, size, kernel, C, shapes, seeds):
    """Return geometric means in seconds: MarginLab, the peer with its faster solver, and the naive baseline or NaN."""
    spec, options = KERNELS[kernel][0], KERNELS[kernel][1] | {"C": C}
    requests = [(client, "/api/fit", {"model": {"type": "svm", "C": C, "kernel": spec}})]
    requests += [(peer_client, f"/fit/{solver}", {"options": options}) for solver in peer.SOLVERS]
    samples = [
        generate_standardised_sample(shape, size, next(seeds))
        for shape in shapes * (SMALL_SAMPLE_COUNT if size <= MAX_SMALL_SIZE else 1)
    ]
    seconds = np.empty((len(requests), len(samples)))
    for column, (X, y) in enumerate(samples):
        # The order rotates, so that no server always follows the same work.
        for row in np.roll(np.arange(len(requests)), column):
            target, path, body = requests[row]
            seconds[row, column], result = target.post(path, {"points": X, "labels": y} | body)
            assert result.get("status", "ok") == "ok", (size, kernel, C, result["status"])
    own_seconds, *peer_seconds = map(compute_geometric_mean, seconds)
    naive_seconds = np.nan
    if size <= MAX_NAIVE_SIZE and C == NAIVE_C:
        naive_seconds = compute_geometric_mean([time_naive_baseline(*pair, options) for pair in samples[: len(shapes)]])
    return own_seconds, min(peer_seconds), naive_seconds


def print_results(cells, sizes):
    def format_cell(cell):
        own_seconds, peer_seconds, _ = cells[cell]
        return f"{1e3 * peer_seconds:.1f} / {1e3 * own_seconds:.1f} = {peer_seconds / own_seconds:.2f}×"

    def format_mean(baseline_index, size, kernel="all"):
        selected = [times for (n, name, _), times in cells.items() if size in (n, "all") and kernel in (name, "all")]
        ratios = [times[baseline_index] / times[0] for times in selected if np.isfinite(times[baseline_index])]
        return f"{compute_geometric_mean(ratios):.1f}×" if ratios else "not run"

    columns = (*sizes, "all")
    print(f"Speed-up over the tuned peer: geometric means over C = {', '.join(map(str, C_VALUES))}.\n")
    rows = [[kernel, *(format_mean(1, size, kernel) for size in columns)] for kernel in (*KERNELS, "all")]
    rows.append([f"all, over the naive baseline at C = {NAIVE_C}", *(format_mean(2, size) for size in columns)])
    print_table(["Kernel", *(f"{size} points" for size in sizes), "all"], rows)
    slower_cells = {cell for cell, times in cells.items() if times[0] > times[1]}
    print(f"Slower than the peer in {len(slower_cells)} of {len(cells)} cells (peer ms / MarginLab ms).\n")
    rows = [
        [size, kernel, *(format_cell((size, kernel, C)) if (size, kernel, C) in slower_cells else "" for C in C_VALUES)]
        for size, kernel in itertools.product(sizes, KERNELS)
    ]
    print_table(["Points", "Kernel", *(f"C = {C}" for C in C_VALUES)], [row for row in rows if any(row[2:])])


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", choices=SHAPES, default="confirming")
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    parser.add_argument("--seed", type=int, default=int(time.time()) % 10**6)
    options = parser.parse_args(arguments)
    shapes, seeds = SHAPES[options.shapes], itertools.count(options.seed)
    with run_server() as (url, _), run_server([sys.executable, "-m", peer.__name__]) as (peer_url, _):
        clients = TimedClient(url), TimedClient(peer_url)
        # These requests start the worker processes and load lazy imports.
        for size, kernel in itertools.product((24, 1300), KERNELS):
            measure_cell(*clients, size, kernel, 0.1, shapes[:1], seeds)
        cells = {
            cell: measure_cell(*clients, *cell, shapes, seeds)
            for cell in itertools.product(options.sizes, KERNELS, C_VALUES)
        }
    print(f"Shapes {', '.join(shapes)}; seed {options.seed}; the peer's solvers: {', '.join(peer.SOLVERS)}.\n")
    print_results(cells, options.sizes)


if __name__ == "__main__":
    main()
