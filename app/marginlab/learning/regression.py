"""Least squares and logistic regression on a matrix of features, with an optional prior w ~ N(0, σ²I)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

import numpy as np
from scipy.linalg import lapack, qr, qr_multiply, solve_triangular
from scipy.special import expit

from marginlab.core.deadline import check_deadline
from marginlab.learning.arrays import EPS, Floats
from marginlab.learning.failures import IllConditioned
from marginlab.learning.machine import estimate_rounding

# How far g, computed from the weights, may be from the g that was fitted; relative where |g| > 1.
MAX_ERROR = 1e-5
# Nearly separable points can need hundreds of steps. Large problems get fewer, so that they fail inside the time limit.
MIN_STEP_LIMIT, MAX_STEP_LIMIT = 200, 1000
# Steps times points times features squared.
MAX_NEWTON_WORK = 1_200_000_000
MAX_HALVINGS = 60
# Above these condition numbers, QR replaces the normal equations. Newton's method corrects its own inexact steps.
MAX_LEAST_SQUARES_CONDITION, MAX_NEWTON_CONDITION = 1e8, 1e13
# Newton's method stops when it expects to lower the loss by no more than this fraction.
LOSS_TOLERANCE = 1e-13


@dataclass(frozen=True, slots=True, eq=False)
class Design:
    """Coordinates z with g = matrix·z, w = to_weights·z and ‖w‖²/σ² = ‖prior·z‖².

    `prior` is the diagonal of a matrix, and is zero without a prior.
    """

    matrix: Floats
    prior: Floats
    to_weights: Floats


@dataclass(frozen=True, slots=True, eq=False)
class Counts:
    """The number of points at each distinct position, and the sum of their y.

    Rounding would make repeated rows of a matrix differ, and weak regularisation would then fit that difference.
    """

    total: Floats
    sums: Floats


def build_design(Phi: Floats, sigma2: float | None, get_reference: Callable[[], Floats]) -> Design:
    """Return coordinates for the (n, m) features Phi, or raise IllConditioned.

    `get_reference` returns features with the same span that are better conditioned.
    """
    (n, m), centred = Phi.shape, _centre_columns(Phi)
    if not np.isfinite(centred).all():
        raise IllConditioned
    if sigma2 is not None:
        sizes = np.maximum(np.abs(centred).max(axis=0), 1 / math.sqrt(sigma2))
        prior = np.append(1 / (math.sqrt(sigma2) * sizes), 0.0)
        return Design(np.column_stack([centred / sizes, np.ones(n)]), prior, np.eye(m, m + 1) / sizes[:, None])
    U, singular, directions, sizes = _decompose(centred)
    rank = len(singular)
    if rank == m:
        to_weights = (directions / sizes).T / singular
    elif rank < n - 1 and len(_decompose(_centre_columns(get_reference()))[1]) > rank:
        # Features that are independent exactly but not in floating point would give a plausible wrong result.
        raise IllConditioned
    else:
        # The least ‖w‖ lies in the row space. Large rows first keep a graded QR accurate.
        order = np.argsort(-sizes, kind="stable")
        Q, R = np.linalg.qr((directions * sizes).T[order])
        to_weights = (np.linalg.solve(R, Q.T).T / singular)[np.argsort(order)]
    matrix = np.column_stack([U, np.full(n, 1 / math.sqrt(n))])
    return Design(matrix, np.zeros(rank + 1), np.column_stack([to_weights, np.zeros(m)]))


def select_columns(Phi: Floats, rank: int) -> Design:
    """Return `rank` independent columns of [Phi, 1] as coordinates, without a prior.

    Orthonormal coordinates mix the columns, so that a huge g at one point spoils g at all the others. These do not.
    """
    sizes = np.append(np.abs(Phi).max(axis=0).clip(1e-140), 1.0)
    matrix = np.column_stack([Phi, np.ones(len(Phi))]) / sizes
    # The bias is the last choice: splines already sum to 1.
    preference = np.append(np.ones(Phi.shape[1]), 1e-6)
    columns = qr(matrix * preference, mode="r", pivoting=True)[1][:rank]
    return Design(matrix[:, columns], np.zeros(rank), np.diag(1 / sizes)[:-1, columns])


def solve_least_squares(design: Design, counts: Counts) -> tuple[Floats, tuple[str, ...]]:
    """Minimise Σ(y - g)² + ‖prior·z‖². Return z, and no notes."""
    z, total = np.zeros(len(design.prior)), counts.total
    # The second step refines the first.
    for _ in range(2):
        residual = counts.sums - total * (design.matrix @ z)
        z = z + _solve_newton_step(design, total, residual, z, MAX_LEAST_SQUARES_CONDITION)
    return z, ()


def solve_logistic(design: Design, counts: Counts) -> tuple[Floats, tuple[str, ...]]:
    """Minimise Σ log(1 + exp(-y·g)) + ½‖prior·z‖². Return z, and a note if the minimum is not attained."""
    has_prior, total = bool(design.prior.any()), counts.total
    positive, negative = (total + counts.sums) / 2, (total - counts.sums) / 2
    # y, or 0 where both classes coincide.
    sides = np.sign(positive) - np.sign(negative)

    def compute_loss(z: Floats, g: Floats) -> float:
        tails = total @ np.log1p(np.exp(-np.abs(g))) + np.where(g < 0, positive, negative) @ np.abs(g)
        return float(tails + np.square(design.prior * z).sum() / 2)

    z, g = np.zeros(len(design.prior)), np.zeros(len(total))
    loss = compute_loss(z, g)
    step_limit = min(max(MAX_NEWTON_WORK // (len(g) * len(z) ** 2), MIN_STEP_LIMIT), MAX_STEP_LIMIT)
    for step_index in range(step_limit):
        check_deadline()
        negative_probability, positive_probability = expit(-g), expit(g)
        residual = positive * negative_probability - negative * positive_probability
        # The floor bounds the step that a point far on the wrong side causes.
        curvature = np.maximum(total * negative_probability * positive_probability, 1e-6 * np.abs(residual) + 1e-300)
        step = _solve_newton_step(design, curvature, residual, z, MAX_NEWTON_CONDITION)
        change = design.matrix @ step
        decrement = float(curvature @ np.square(change) + np.square(design.prior * step).sum())
        if decrement <= LOSS_TOLERANCE * loss:
            # A step that still moves g, though the loss has stopped falling, diverges.
            gains = np.where(sides, sides * change, -np.abs(change))
            if not has_prior and gains.max() > 0.1 and gains.min() > -1e-4 * gains.max():
                return z, ("no_finite_optimum",)
            is_descent = compute_loss(z + step, g + change) <= loss * (1 + LOSS_TOLERANCE)
            return z + step * is_descent, ()
        for halvings in range(MAX_HALVINGS):
            length = 0.5**halvings
            trial_loss = compute_loss(z + length * step, g + length * change)
            if trial_loss <= loss * (1 + 64 * EPS) - 1e-4 * length * decrement:
                break
        z, g, loss = z + length * step, g + length * change, trial_loss
        if step_index % 16 == 15 and not has_usable_rounding(design.matrix, z, g):
            break
        if not has_prior and (sides * g).min() >= 1:
            return z, ("no_finite_optimum",)
    raise IllConditioned


def has_usable_rounding(Phi: Floats, w: Floats, g: Floats) -> bool:
    """Return whether the rounding in g = Φw stays within MAX_ERROR."""
    # The bound is a worst case, about ten times the usual rounding.
    return bool((estimate_rounding(Phi, w, 0.0) <= 10 * MAX_ERROR * np.maximum(1, np.abs(g))).all())


def _solve_newton_step(design: Design, curvature: Floats, residual: Floats, z: Floats, max_condition: float) -> Floats:
    """Solve (Mᵀ·diag(curvature)·M + prior²)·step = Mᵀ·residual - prior²·z, where M is the design's matrix."""
    roots, prior = np.sqrt(curvature), design.prior
    weighted = design.matrix * roots[:, None]
    hessian = weighted.T @ weighted
    hessian.ravel()[:: len(z) + 1] += np.square(prior)
    scale = 1 / np.sqrt(hessian.diagonal())
    hessian *= np.outer(scale, scale)
    factor, step, error_code = lapack.dposv(hessian, scale * (residual @ design.matrix - np.square(prior) * z))
    if not error_code and lapack.dpocon(factor, lapack.dlange("1", hessian))[0] * max_condition > 1:
        return cast(Floats, scale * step)
    # With sorted rows and pivoted columns, QR is accurate however much the rows differ in size (Cox and Higham, 1998).
    rows, right = np.vstack([weighted, np.diag(prior)]), np.concatenate([residual / roots, -prior * z])
    order = np.argsort(-np.abs(rows).max(axis=1), kind="stable")
    try:
        projected, R, pivots = qr_multiply(rows[order], right[order], pivoting=True)
        step[pivots] = solve_triangular(R, projected)
    except ValueError:
        raise IllConditioned from None
    return cast(Floats, step)


def _centre_columns(Phi: Floats) -> Floats:
    # Subtracting a row first makes a constant feature exactly 0.
    shifted: Floats = Phi - Phi[len(Phi) // 2]
    centred: Floats = shifted - shifted.sum(axis=0) / len(Phi)
    return centred


def _decompose(A: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Return U, s, Vᵀ and sizes with A = U·diag(s)·Vᵀ·diag(sizes), to A's numerical rank."""
    sizes = np.abs(A).max(axis=0)
    sizes[sizes < 1e-140] = np.inf
    U, singular, directions = np.linalg.svd(A / sizes, full_matrices=False)
    rank = int((singular > 64 * EPS * singular[0]).sum())
    sizes[np.isinf(sizes)] = 1e-140
    return U[:, :rank], singular[:rank], directions[:rank], sizes
