"""The wrong answers that students commonly give. An answer must have enough digits to differ from these."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Literal

import numpy as np
from scipy.spatial.distance import cdist

from marginlab.learning.arrays import Floats, Indices
from marginlab.learning.failures import IllConditioned, NeedTwoClasses, NotSeparable
from marginlab.learning.svm import SVM
from marginlab.teaching.problem import Problem
from marginlab.teaching.solution import Solution

# Larger problems are not solved on paper.
MAX_POINTS = 30

# α or w, and w0.
type CommonError = tuple[Floats, float]


def list_common_errors(problem: Problem, solution: Solution, field: Literal["alpha", "w"]) -> Iterator[CommonError]:
    """Yield the optima of the nearest pair alone, of the points less one support vector, and of a hard margin."""
    if len(problem.y) > MAX_POINTS:
        return
    assert isinstance(problem.model, SVM)
    all_rows, positive, negative = (np.flatnonzero(problem.y * sign >= 0) for sign in (0, 1, -1))
    distances = cdist(problem.X[positive], problem.X[negative])
    pairs = np.argwhere(distances <= distances.min() * (1 + 1e-9))
    subsets = [np.array([positive[i], negative[j]]) for i, j in pairs]
    subsets += [np.delete(all_rows, row) for row in solution.support]
    variants = [(problem.model, rows) for rows in subsets]
    if problem.C is not None:
        variants += [(replace(problem.model, C=None), rows) for rows in (all_rows, *subsets[: len(pairs)])]
    for model, rows in variants:
        with suppress(IllConditioned, NeedTwoClasses, NotSeparable):
            yield _solve_subset(problem, model, rows, field)


def _solve_subset(problem: Problem, model: SVM, rows: Indices, field: Literal["alpha", "w"]) -> CommonError:
    X, y = problem.X[rows], problem.y[rows]
    if len(set(y)) < 2:
        raise NeedTwoClasses
    machine = model.train(X, y, problem.weights[rows])
    assert machine.multipliers
    alpha = np.zeros(len(problem.y))
    alpha[rows] = machine.multipliers.alpha
    return (alpha if field == "alpha" else (alpha * problem.y) @ problem.compute_features(slice(None))), machine.w0
