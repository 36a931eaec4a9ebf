"""The tuned peer of the fit benchmark: FastAPI, orjson, SVC, a 200×200 grid evaluated by axis, and contourpy.

It has no certificate, validates nothing and shares no code with MarginLab. It also serves oneDAL's SVC if
scikit-learn-intelex is installed.
"""

import gc
import math
import os
from importlib import import_module
from importlib.util import find_spec

import contourpy
import numpy as np
import orjson
import sklearn
import uvicorn
from fastapi import FastAPI, Request, Response
from numpy.polynomial.polynomial import polyvander
from threadpoolctl import threadpool_limits

GRID_SIZE, LEVELS, PADDING = 200, (-1, 0, 1), 0.15
SOLVERS = {"LIBSVM": "sklearn.svm"} | ({"oneDAL": "sklearnex.svm"} if find_spec("sklearnex") else {})

app = FastAPI()


def build_axes(X):
    padding = PADDING * np.ptp(X, axis=0)
    return np.linspace(X.min(axis=0) - padding, X.max(axis=0) + padding, GRID_SIZE).T


def evaluate_grid(model, xs, ys):
    """Return the decision function of a fitted SVC, with one row per value of `ys`."""
    beta, (u, v), w0, gamma = model.dual_coef_[0], model.support_vectors_.T, model.intercept_[0], model.gamma
    if model.kernel == "linear":
        return np.add.outer((beta @ v) * ys + w0, (beta @ u) * xs)
    if model.kernel == "poly":
        p = model.degree
        weights = (polyvander(gamma * v, p).T * beta) @ polyvander(gamma * u, p)
        for i, j in np.ndindex(weights.shape):
            weights[i, j] *= math.comb(p, i) * math.comb(p - i, j) * model.coef0 ** max(p - i - j, 0)
        return polyvander(ys, p) @ weights @ polyvander(xs, p).T + w0
    if model.kernel == "rbf":
        # The floor avoids subnormal numbers, which are slow.
        x_table, y_table = (
            np.exp(np.maximum(-gamma * np.subtract.outer(axis, centres) ** 2, -340))
            for axis, centres in ((xs, u), (ys, v))
        )
        return (y_table * beta) @ x_table.T + w0
    # tanh does not factorise, but tanh(a + b) = 1 - 2exp(-2b) / (exp(2a) + exp(-2b)) needs only one table per axis.
    x_table, y_table = np.exp(2 * gamma * np.outer(xs, u)), np.exp(-2 * (gamma * np.outer(ys, v) + model.coef0))
    return np.array([np.reciprocal(x_table + row) @ (-2 * beta * row) for row in y_table]) + (beta.sum() + w0)


@app.get("/healthz")
async def get_health():
    return Response()


@app.post("/fit/{solver}")
async def fit_and_trace(solver: str, request: Request):
    body = orjson.loads(await request.body())
    X = np.array(body["points"])
    model = import_module(SOLVERS[solver]).SVC(**body["options"]).fit(X, np.array(body["labels"]))
    xs, ys = build_axes(X)
    generator = contourpy.contour_generator(xs, ys, evaluate_grid(model, xs, ys))
    result = {
        "lines": [[line.round(4) for line in lines] for lines in generator.multi_lines(LEVELS)],
        "support": model.support_,
        "beta": np.ascontiguousarray(model.dual_coef_[0]),
        "w0": model.intercept_[0],
    }
    return Response(orjson.dumps(result, option=orjson.OPT_SERIALIZE_NUMPY), media_type="application/json")


if __name__ == "__main__":
    for module in SOLVERS.values():
        import_module(module)
    sklearn.set_config(assume_finite=True, skip_parameter_validation=True)
    threadpool_limits(1)
    # The same allocator and garbage collector settings as MarginLab's server.
    np.empty(30 * 2**20, dtype=np.uint8)
    gc.freeze()
    gc.set_threshold(10_000)
    uvicorn.run(app, host="127.0.0.1", port=int(os.environ["MARGINLAB_PORT"]), log_level="warning")
