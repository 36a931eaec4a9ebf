"""The Gram matrix of a kernel of which nothing is known, so that it is checked on the training points."""

import math
from functools import lru_cache

import numpy as np
from scipy.linalg import lapack

from marginlab.learning.arrays import EPS, Floats
from marginlab.learning.bases import split_rows
from marginlab.learning.formula_failures import InvalidFormula
from marginlab.learning.solver.kernel_gram import KernelFunction, KernelGram, TermBuilder

# Mercer's condition is checked on this many points at most: a matrix of 32 MB, and 2.7e9 operations.
MAX_MERCER_POINTS = 2000
# k(x, y) and k(y, x) may differ by this fraction of the largest entry, through rounding.
SYMMETRY_TOLERANCE = 1e-12


class CheckedGram(KernelGram):
    """Raises InvalidFormula unless K is finite and symmetric. `kernel` must be hashable."""

    def __init__(self, kernel: KernelFunction, build_terms: TermBuilder, X: Floats, is_symmetric: bool) -> None:
        self.magnitude, self.is_mercer = _check_kernel(kernel, X.tobytes(), X.shape[1], is_symmetric)
        super().__init__(kernel, build_terms, X, is_positive_definite=False, is_semidefinite=self.is_mercer)
        self.mercer_notes = ("mercer_on_points" if len(X) <= MAX_MERCER_POINTS else "mercer_on_sample",)


# The machines of several classes share one check.
@lru_cache(maxsize=1)
@np.errstate(all="ignore")
def _check_kernel(kernel: KernelFunction, content: bytes, dimension: int, is_symmetric: bool) -> tuple[float, bool]:
    """Return the largest entry of K, and whether K is positive semidefinite on the sample."""
    X = np.frombuffer(content).reshape(-1, dimension)
    is_whole = len(X) <= MAX_MERCER_POINTS
    if is_whole:
        matrix = np.zeros((len(X), len(X)))
    else:
        sample = X[np.linspace(0, len(X) - 1, MAX_MERCER_POINTS, dtype=np.intp)]
        matrix = _evaluate_finite(kernel, sample, sample)
    magnitude = max_difference = 0.0
    asymmetric_pair = X[:2]
    for rows in split_rows(len(X), len(X)):
        left, right = X[rows], X[rows.start :]
        block = _evaluate_finite(kernel, left, right)
        magnitude = max(magnitude, float(np.abs(block).max()))
        if is_whole:
            matrix[rows, rows.start :] = block
        if not is_symmetric:
            differences = np.abs(block - _evaluate_finite(kernel, right, left).T)
            row, column = np.unravel_index(differences.argmax(), differences.shape)
            if differences[row, column] > max_difference:
                max_difference, asymmetric_pair = differences[row, column], np.array([left[row], right[column]])
    if max_difference > SYMMETRY_TOLERANCE * magnitude:
        values = kernel(asymmetric_pair, asymmetric_pair)
        digits = 6 + max(0, math.floor(math.log10(magnitude) - math.log10(max_difference))) if magnitude else 6
        texts: dict[str, object] = {"forward": f"{values[0, 1]:.{digits}g}", "backward": f"{values[1, 0]:.{digits}g}"}
        raise InvalidFormula("asymmetric_kernel", asymmetric_pair, texts)
    magnitude = magnitude or 1.0
    matrix.ravel()[:: len(matrix) + 1] += 4 * EPS * len(matrix) * magnitude
    return magnitude, not lapack.dpotrf(matrix.T, lower=True, overwrite_a=True, clean=False)[1]


def _evaluate_finite(kernel: KernelFunction, X: Floats, Z: Floats) -> Floats:
    values = kernel(X, Z)
    if not (is_finite := np.isfinite(values)).all():
        row, column = np.unravel_index(is_finite.argmin(), values.shape)
        raise InvalidFormula("kernel_not_finite", np.array([X[row], Z[column]]))
    return values
