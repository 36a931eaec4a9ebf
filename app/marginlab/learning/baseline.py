"""Least squares on the φ of an SVR, to compare the two losses."""

import math

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from marginlab.core.deadline import check_deadline
from marginlab.core.limits import MAX_FEATURES
from marginlab.learning.arrays import EPS, Floats
from marginlab.learning.bases import Basis, Monomials, split_rows
from marginlab.learning.failures import IllConditioned, TooLarge
from marginlab.learning.kernels import Kernel, Polynomial
from marginlab.learning.linear import train_least_squares
from marginlab.learning.machine import Discriminant, Machine
from marginlab.learning.regression import MAX_ERROR
from marginlab.learning.svr import SVR

# One factorisation of this size takes a few tenths of a second.
MAX_DENSE_POINTS = 2500
MIN_LOW_RANK_POINTS = 400
MAX_RANK = 600


@np.errstate(all="ignore")
def fit_baseline(model: SVR, X: Floats, targets: Floats) -> tuple[Machine, bool]:
    """Return the machine and whether it is regularised, or raise a FitFailure.

    If the points determine the weights of φ, it minimises Σ(t - g)². Otherwise it minimises ½‖w‖² + CΣ(t - g)².
    """
    basis, sigma2 = _build_finite_basis(model.kernel, X), 2 * model.C
    if basis is None:
        return _train_kernel_ridge(model.kernel, sigma2, X, targets), True
    is_regularised = len(basis) >= len(np.unique(X, axis=0))
    return train_least_squares(basis, sigma2 if is_regularised else None, X, targets), is_regularised


def _build_finite_basis(kernel: Kernel, X: Floats) -> Basis | None:
    """A polynomial kernel has a φ even where the dual solver prefers not to expand it."""
    dimension = X.shape[1]
    if (
        isinstance(kernel, Polynomial)
        and kernel.theta >= 0
        and math.comb(dimension + kernel.p, kernel.p) <= MAX_FEATURES
    ):
        expansion = kernel.expand_monomials(dimension)
        is_present = expansion.factors > 0
        return Monomials(expansion.powers[is_present], np.sqrt(expansion.factors[is_present]))
    return kernel.build_feature_basis(X)


def _train_kernel_ridge(kernel: Kernel, sigma2: float, X: Floats, targets: Floats) -> Machine:
    """Solve Kβ + β/σ² + w0 = t with Σβ = 0. An indefinite kernel may have no minimum, and then fails."""
    factor = _factorise_gram(kernel, X) if kernel.is_positive_semidefinite else None
    # Centring the features, or both sides of K, eliminates w0 and the equality.
    centred = targets - targets.mean()
    if factor is None:
        beta = _solve_ridge(_build_centred_gram(kernel, X), sigma2, centred)
    else:
        factor -= factor.mean(axis=1, keepdims=True)
        beta = sigma2 * (centred - _solve_ridge(factor @ factor.T, sigma2, factor @ centred) @ factor)
    beta -= beta.mean()
    basis, weights = kernel.build_terms(X, beta)
    sums, g = Discriminant(basis, weights, 0.0, 0.0)(X), targets - beta / sigma2
    w0 = float((g - sums).mean())
    error = float(np.abs(sums + w0 - g).max()) + 4 * EPS * abs(w0)
    if not error <= MAX_ERROR * float(np.ptp(targets)) + 64 * EPS * abs(w0):
        raise IllConditioned
    discriminant = Discriminant(basis, weights, w0, error)
    return Machine(discriminant, discriminant, targets, sums + w0, None, None)


def _factorise_gram(kernel: Kernel, X: Floats) -> Floats | None:
    """Return F with K = FᵀF to rounding, by pivoted Cholesky; or None if it has too many rows to save time."""
    if len(X) < MIN_LOW_RANK_POINTS:
        return None
    blocks = np.array_split(X, len(X) // 32)
    residuals = np.concatenate([kernel(block, block).diagonal() for block in blocks])
    factor, tolerance = np.empty((min(len(X) // 4, MAX_RANK), len(X))), 64 * EPS * residuals.max()
    for rank, row in enumerate(factor):
        check_deadline()
        pivot = int(residuals.argmax())
        if residuals[pivot] <= tolerance:
            return factor[:rank] if rank else None
        row[:] = (kernel(X[pivot, None], X)[0] - factor[:rank, pivot] @ factor[:rank]) / np.sqrt(residuals[pivot])
        residuals -= np.square(row)
    return None


def _build_centred_gram(kernel: Kernel, X: Floats) -> Floats:
    if len(X) > MAX_DENSE_POINTS:
        raise TooLarge
    K = np.empty((len(X), len(X)))
    for rows in split_rows(len(X), len(X)):
        K[rows] = kernel(X[rows], X)
    K -= K.mean(axis=0)
    K -= K.mean(axis=1, keepdims=True)
    return K


def _solve_ridge(matrix: Floats, sigma2: float, right_side: Floats) -> Floats:
    """Solve (matrix + I/σ²)x = right_side, overwriting the symmetric `matrix`."""
    check_deadline()
    matrix.ravel()[:: len(matrix) + 1] += 1 / sigma2
    try:
        return np.asarray(cho_solve(cho_factor(matrix.T, overwrite_a=True), right_side))
    except LinAlgError, ValueError:
        raise IllConditioned from None
