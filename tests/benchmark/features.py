"""Training in 4 to 100 dimensions against LIBSVM, and tracing a slice: python -m tests.benchmark.features"""

import time

import numpy as np
from sklearn.datasets import load_breast_cancer, make_classification
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from marginlab.core.json import serialise_json
from marginlab.learning.kernels import Linear, Polynomial, RadialBasis
from marginlab.learning.svm import SVM
from marginlab.services.fit import fit_and_trace
from marginlab.services.schemas.fit_request import FitRequest
from marginlab.services.trace import TraceRequest, trace_fitted
from marginlab.services.validation import parse_request
from marginlab.services.warm_up import warm_up_process
from tests.benchmark.timing import compute_geometric_mean, print_table

REPETITIONS = {200: 9, 1000: 3, 5000: 1}


def generate_problem(size, dimension):
    """Overlapping clusters with redundant and useless features, and 5% of random labels."""
    informative, redundant = max(3, dimension // 3), dimension // 4
    X, y = make_classification(
        size, dimension, n_informative=informative, n_redundant=redundant, flip_y=0.05, random_state=0
    )
    return scale(X), 2.0 * y - 1


def measure_call(function, *arguments):
    """Return the CPU milliseconds and the result."""
    start = time.process_time()
    result = function(*arguments)
    return 1000 * (time.process_time() - start), result


def compare_training(model, X, y):
    """Return our milliseconds, SVC's, SVC's with g at the training points, and the number of support vectors."""
    peer, times = SVC(C=model.C, **model.kernel.get_svc_arguments()), []
    for _ in range(REPETITIONS[len(X)]):
        own_time, machine = measure_call(model.train, X, y)
        times.append((own_time, measure_call(peer.fit, X, y)[0]))
    own_time, fit_time = np.min(times, axis=0)
    # Evaluating g is linear in the number of points, so a sample gives its cost.
    g_time, g = measure_call(peer.decision_function, X[:200])
    np.testing.assert_allclose(machine.g[:200], g, atol=0.05, rtol=0.01)
    return own_time, fit_time, fit_time + g_time * len(X) / 200, len(machine.multipliers.support)


def benchmark_training():
    rows, ratios = [], []
    for size in REPETITIONS:
        for dimension in (4, 20, 100):
            X, y = generate_problem(size, dimension)
            models = {
                "RBF, C = 1": SVM(RadialBasis(1 / dimension), 1),
                "RBF, C = 30": SVM(RadialBasis(1 / dimension), 30),
                "cubic, C = 1": SVM(Polynomial(3, 1 / dimension), 1),
                "linear, C = 0.3": SVM(Linear(), 0.3),
            }
            for name, model in models.items():
                own_time, *peer_times, support_count = compare_training(model, X, y)
                ratios.append(np.divide(peer_times, own_time))
                times = (f"{value:.1f}" for value in (own_time, peer_times[0]))
                rows.append([size, dimension, name, support_count, *times, *(f"{r:.2f}×" for r in ratios[-1])])
    header = ["Points", "Features", "Model", "Support vectors", "ms", "SVC.fit, ms", "Speed-up", "With SVC's g"]
    print_table(header, rows)
    for name, column in zip(header[-2:], np.transpose(ratios), strict=True):
        mean, slower_count = compute_geometric_mean(column), np.count_nonzero(column < 1)
        print(
            f"{name}: geometric mean {mean:.2f}×, worst {column.min():.2f}×, slower in {slower_count} of {len(rows)}\n"
        )


def benchmark_slices():
    X, y = load_breast_cancer(return_X_y=True)
    plane = {"origin": [0, 0, *np.median(X, axis=0)[2:]], "axes": np.eye(30)[:2].tolist()}
    problem = {"points": X.tolist(), "labels": y.tolist(), "scale": "standard", "slice": plane, "portable": True}

    def trace_slice(body):
        return serialise_json(trace_fitted(parse_request(TraceRequest, body), "en"))

    rows = []
    for kernel in ("linear", "polynomial", "rbf", "tanh"):
        spec = {"type": kernel} | ({} if kernel == "linear" else {"lambda": 1 / 30})
        result = fit_and_trace(FitRequest(**problem, model={"type": "svm", "C": 1, "kernel": spec}), "en")
        body = serialise_json({"fitted": result["fitted"], "slice": plane, "view": result["view"], "fill": True})
        rows.append([kernel, len(body) // 1024, f"{min(measure_call(trace_slice, body)[0] for _ in range(9)):.1f}"])
    print_table(["A slice of 569 points × 30 features", "Request, KB", "ms"], rows)


if __name__ == "__main__":
    warm_up_process()
    benchmark_training()
    benchmark_slices()
