"""Time typed kernels from points to lines, against SVC with the same kernel as a callable, a grid and contourpy.

Both run in this process, on one thread. Run `python -m tests.benchmark.formulas`.
"""

import time
from functools import partial

import contourpy
import numpy as np
from scipy.spatial.distance import cdist
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from marginlab.data.generators import generate
from marginlab.services.fit import fit_and_trace
from marginlab.services.schemas.fit_request import FitRequest
from tests.benchmark.peer import LEVELS, build_axes

REPEAT_COUNTS = {200: 7, 2000: 2}


def compute_fourier_kernel(X, Z):
    first, second = (1 + np.cos(offsets := X[:, axis, None] - Z[:, axis]) + np.cos(2 * offsets) for axis in (0, 1))
    return first * second


KERNELS = {
    "(1 + dot(x, y))^2 * exp(-norm(x - y))": lambda X, Z: (1 + X @ Z.T) ** 2 * np.exp(-cdist(X, Z)),
    "1/(1 + norm(x - y)^2)": lambda X, Z: 1 / (1 + cdist(X, Z, "sqeuclidean")),
    "prod(1 + cos(x - y) + cos(2(x - y)))": compute_fourier_kernel,
}


def fit_typed(formula, X, labels):
    model = {"type": "svm", "C": 1, "kernel": {"type": "formula", "formula": formula}}
    fit_and_trace(FitRequest.model_validate({"points": X.tolist(), "labels": list(labels), "model": model}), "en")


def fit_peer(kernel, X, labels):
    model, (xs, ys) = SVC(kernel=kernel, C=1).fit(X, labels), build_axes(X)
    # `decision_function` would evaluate the kernel at every training point, not only at the support vectors.
    support, beta = X[model.support_], model.dual_coef_[0]
    g = np.array([kernel(np.column_stack([xs, np.full_like(xs, y)]), support) @ beta for y in ys])
    contourpy.contour_generator(xs, ys, g + model.intercept_[0]).multi_lines(LEVELS)


def measure_cpu_ms(fit, X, labels):
    durations = []
    for repeat in range(REPEAT_COUNTS[len(X)]):
        start = time.process_time()
        # Other points each time, since the last Mercer check is cached.
        fit(X + 1e-6 * repeat, labels)
        durations.append(time.process_time() - start)
    return 1000 * min(durations)


def main():
    threadpool_limits(1)
    # The same allocator setting as the server's.
    np.empty(30 * 2**20, dtype=np.uint8)
    print("| Kernel | Points | MarginLab, ms | scikit-learn, ms |\n|---|---|---|---|")
    for formula, kernel in KERNELS.items():
        for size in REPEAT_COUNTS:
            X, labels = generate("moons", size, 0.25, 1)
            typed, peer = (
                measure_cpu_ms(fit, X, labels) for fit in (partial(fit_typed, formula), partial(fit_peer, kernel))
            )
            print(f"| `{formula}` | {size:,} | {typed:.0f} | {peer:.0f} |", flush=True)


if __name__ == "__main__":
    main()
