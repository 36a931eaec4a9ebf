"""Proofs that no hard margin exists, such as a point that lies in the convex hulls of both classes."""

import math

import numpy as np

from marginlab.core.limits import MAX_FEATURES
from marginlab.learning.arrays import EPS, Floats, Indices
from marginlab.learning.bases import Basis, Monomials, split_rows
from marginlab.learning.failures import NotSeparable, Unbounded
from marginlab.learning.features import compute_bounding_box, compute_conditioned_features
from marginlab.learning.kernels import Polynomial
from marginlab.learning.solver.feature_gram import FeatureGram
from marginlab.learning.solver.gram import Gram
from marginlab.learning.solver.kernel_gram import KernelGram


def require_separable(gram: Gram, y: Floats) -> None:
    """Raise a FitFailure if the hard-margin dual of these distinct points is known to have no maximum."""
    if (basis := _find_spanning_basis(gram)) is not None and (witness := find_overlap_witness(basis, gram.X, y)):
        raise NotSeparable(witness)
    if isinstance(gram, KernelGram) and not gram.is_semidefinite and _has_negative_distance(gram, y):
        raise Unbounded


def _find_spanning_basis(gram: Gram) -> Basis | None:
    """Return features that span the same functions as the kernel, if there are few enough."""
    if isinstance(gram, FeatureGram):
        return gram.basis
    if isinstance(gram, KernelGram) and isinstance(kernel := gram.kernel, Polynomial) and gram.is_semidefinite:
        dimension = gram.X.shape[1]
        if math.comb(dimension + kernel.p, kernel.p) - 1 <= MAX_FEATURES:
            monomials = kernel.expand_monomials(dimension)
            return Monomials(monomials.powers, np.sign(monomials.factors))
    return None


def _has_negative_distance(gram: KernelGram, y: Floats) -> bool:
    """Whether two opposite points have a negative squared distance in feature space, which makes the dual unbounded."""
    kernel, X, positive, negative = gram.kernel, gram.X, np.flatnonzero(y > 0), np.flatnonzero(y < 0)
    diagonal = np.concatenate([kernel(X[part], X[part]).diagonal() for part in split_rows(len(y), 1024)])
    for part in split_rows(len(positive), len(negative)):
        between = kernel(X[positive[part]], X[negative])
        if (diagonal[positive[part], None] + diagonal[negative] - 2 * between).min() < -8 * EPS * gram.magnitude:
            return True
    return False


def find_overlap_witness(basis: Basis, X: Floats, y: Floats) -> list[int]:
    """Return points whose classes' hulls intersect in feature space, to the rounding of the inputs; or [] if none."""
    witness, _ = _find_nearest_combination(compute_conditioned_features(basis, X), y)
    if len(witness) < 2:
        return []
    # Check the witness in its own coordinates, where distant points cannot hide a small gap.
    points, Phi = X[witness], compute_conditioned_features(basis, X[witness])
    subset, coefficients = _find_nearest_combination(Phi, y[witness])
    rounding = np.abs(Phi).max(axis=0)
    if isinstance(basis, Monomials) and basis.is_complete:
        if len(np.unique(points[subset], axis=0)) == len(subset) <= basis.degree + 1:
            # A polynomial takes any values at so few distinct points.
            return []
        low, high = compute_bounding_box(points)
        rounding += basis.degree * float((np.maximum(-low, high) / (high - low)).max())
    signed = coefficients * y[witness[subset]]
    is_intersecting = abs(signed.sum()) <= 32 * EPS and (np.abs(signed @ Phi[subset]) <= 32 * EPS * rounding).all()
    return witness[subset].tolist() if is_intersecting and len(subset) else []


def _find_nearest_combination(Phi: Floats, y: Floats) -> tuple[Indices, Floats]:
    """Return the points and coefficients d > 0, with Σd = 1, that bring Σ d·y·(φ, 1) nearest to 0."""
    # Imported here because it adds a tenth to the start-up time and only a hard margin needs it.
    from scipy.optimize import nnls

    sizes = np.abs(Phi).max(axis=0)
    system = np.vstack([Phi.T / np.where(sizes > 0, sizes, 1)[:, None] * y, y, np.ones(len(y))])
    target = np.zeros(len(system))
    target[-1] = 1
    try:
        coefficients, _ = nnls(system, target, maxiter=100 * len(system))
    except RuntimeError:
        coefficients = np.zeros(len(y))
    used = np.flatnonzero(coefficients > 8 * EPS)
    return used, coefficients[used] / (coefficients[used].sum() or 1)
