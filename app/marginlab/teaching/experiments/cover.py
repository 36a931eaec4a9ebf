"""Cover's theorem (IEEE Trans. Electronic Computers, 1965): how many labellings a hyperplane separates."""

import math
from dataclasses import dataclass

import numpy as np

from marginlab.core.deadline import check_deadline
from marginlab.core.limits import MAX_FEATURES
from marginlab.learning.arrays import EPS, Floats
from marginlab.learning.bases import Basis, BSplines, Monomials
from marginlab.learning.failures import IllConditioned, NotSeparable
from marginlab.learning.features import Term, Terms, compute_conditioned_features
from marginlab.learning.kernels import Explicit, Kernel, Polynomial
from marginlab.learning.svm import SVM

# Curves run up to this many points for each weight, twice the capacity.
POINTS_PER_WEIGHT = 4
SAMPLED_SIZES = 16


@dataclass(frozen=True, slots=True)
class Separability:
    """`separable` is None where rounding allows a proof of neither. `witness` proves that they are not separable."""

    separable: bool | None
    witness: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class FeatureSpace:
    """`size` is Cover's d, or None if it is infinite. `basis` is None if it is too large to list."""

    kernel: Kernel
    basis: Basis | None
    size: int | None


def find_feature_space(kernel: Kernel, X: Floats) -> FeatureSpace | None:
    """Return the space in which `kernel` separates X, or None if it can violate Mercer's condition."""
    if (basis := kernel.build_feature_basis(X)) is not None:
        return FeatureSpace(kernel, basis, count_independent_features(basis))
    if kernel.is_positive_definite:
        return FeatureSpace(kernel, None, None)
    if not isinstance(kernel, Polynomial) or kernel.theta < 0:
        return None
    # With θ = 0, only the monomials of degree p remain.
    dimension, p = X.shape[1], kernel.p
    size = math.comb(dimension + p, p) - 1 if kernel.theta else math.comb(dimension + p - 1, p)
    if size > MAX_FEATURES:
        return FeatureSpace(kernel, None, size)
    # Only explicit features give a witness, and their factors do not change what is separable.
    monomials = kernel.expand_monomials(dimension)
    terms = tuple(Term(tuple(powers)) for powers in monomials.powers[monomials.factors != 0].tolist())
    return find_feature_space(Explicit(Terms(terms)), X)


def compute_separable_fraction(n: int, d: int) -> float:
    """Return the fraction of the labellings of n points in general position in d dimensions that wᵀx + w0 separates."""
    if d >= n - 1:
        return 1.0
    fraction: float = sum(math.comb(n - 1, k) for k in range(d + 1)) / 2 ** (n - 1)
    return fraction


def compute_curve(d: int) -> list[float]:
    """Return the separable fraction for n = 1, 2, …"""
    return [compute_separable_fraction(n, d) for n in range(1, POINTS_PER_WEIGHT * (d + 1) + 1)]


def list_sample_sizes(d: int) -> list[int]:
    """Return evenly spread numbers of points, 2(d + 1) among them."""
    last = POINTS_PER_WEIGHT * (d + 1)
    return sorted({math.ceil(last * step / SAMPLED_SIZES) for step in range(1, SAMPLED_SIZES + 1)})


def count_separable(n: int, d: int, trials: int, seed: int) -> int:
    """Draw n Gaussian points with random labels, `trials` times; count the separable draws."""
    rng = np.random.default_rng([seed, d, n])
    count = 0
    for _ in range(trials):
        check_deadline()
        count += has_separating_plane(rng.normal(size=(n, d)), rng.choice([-1.0, 1.0], n))
    return count


def has_separating_plane(Phi: Floats, y: Floats) -> bool:
    """Look for weights with y·g > 0 at every point, and check them.

    If the convex combination of the rows y·(φ, 1) that is nearest to 0 is not 0, it is such weights (Gordan's theorem).
    """
    # Imported here because it slows the server's start.
    from scipy.optimize import nnls

    signed = np.column_stack([Phi, np.ones(len(y))]) * y[:, None]
    system = np.vstack([signed.T, np.ones(len(y))])
    try:
        coefficients, _ = nnls(system, np.eye(len(system))[-1], maxiter=100 * len(system))
    except RuntimeError:
        return False
    weights = coefficients @ signed
    return bool((signed @ weights > 64 * EPS * (np.abs(signed) @ np.abs(weights))).all())


def decide_separability(kernel: Kernel, basis: Basis | None, X: Floats, y: Floats) -> Separability:
    """Decide whether a hyperplane separates the points in the features of `kernel`, which `basis` may list."""
    if kernel.is_positive_definite:
        # A positive definite kernel separates any distinct points.
        positive = {tuple(row): index for index, row in enumerate(X.tolist()) if y[index] > 0}
        for index in np.flatnonzero(y < 0).tolist():
            if (duplicate := positive.get(tuple(X[index].tolist()))) is not None:
                return Separability(False, tuple(sorted((duplicate, index))))
        return Separability(True)
    with np.errstate(all="ignore"):
        try:
            SVM(kernel).train(X, y)
        except NotSeparable as failure:
            return Separability(False, tuple(failure.witness))
        except IllConditioned:
            # The maximum margin cannot be certified, but any separating plane is a proof.
            is_proved = basis is not None and has_separating_plane(compute_conditioned_features(basis, X), y)
            return Separability(is_proved or None)
    return Separability(True)


def count_independent_features(basis: Basis) -> int:
    """Return Cover's d: the number of features that are independent of the bias and of each other."""
    if isinstance(basis, Monomials):
        return len({tuple(powers) for powers in basis.powers[basis.factors != 0].tolist() if any(powers)})
    # B-splines add up to 1.
    return len(basis) - isinstance(basis, BSplines)
