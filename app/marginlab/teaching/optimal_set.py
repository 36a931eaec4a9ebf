"""The set of all optimal α. They share one w, so they differ only at points on the margin, and only by a change that
keeps Σαyφ and Σαy."""

import numpy as np

from marginlab.learning.arrays import EPS, Floats, Indices
from marginlab.learning.bases import Monomials
from marginlab.learning.formulas import FormulaKernel
from marginlab.learning.kernels import Polynomial
from marginlab.learning.solver.least_norm import DEPENDENCE_TOLERANCE, build_invariants
from marginlab.teaching.solution import Solution

# The Gram matrix of more points is too slow to factorise. A typed kernel with so many is taken to be of full rank.
MAX_TYPED_MARGIN_POINTS = 500


def _has_finite_features(solution: Solution) -> bool:
    """A typed kernel may have them, so its Gram matrix decides."""
    problem, kernel = solution.problem, solution.problem.kernel
    is_polynomial = isinstance(kernel, Polynomial) and kernel.theta >= 0
    is_testable = isinstance(kernel, FormulaKernel) and int(solution.on_margin.sum()) <= MAX_TYPED_MARGIN_POINTS
    return problem.feature_map is not None or is_polynomial or is_testable


def _factorise_gram(gram: Floats) -> Floats:
    """Return orthonormal rows that span the range of `gram`."""
    sizes = np.sqrt(np.where(gram.diagonal() > 0, gram.diagonal(), np.abs(gram).max())).clip(1e-150)
    eigenvalues, vectors = np.linalg.eigh(gram / np.outer(sizes, sizes))
    span = vectors[:, np.abs(eigenvalues) > 16 * len(gram) * EPS * np.abs(eigenvalues).max()] * sizes[:, None]
    return np.linalg.qr(span).Q.T


def _build_constraint_matrix(solution: Solution) -> Floats:
    """Return sign·(φ, 1) for each point on the margin, in features that are well conditioned."""
    problem, rows = solution.problem, solution.on_margin
    if problem.feature_map is None:
        # φ is too long to list, but Σβφ = 0 exactly where Kβ = 0.
        indices = np.flatnonzero(rows)
        span = _factorise_gram(problem.compute_gram(indices, indices))
        return np.asarray(np.vstack([span, np.ones(len(indices))]) * solution.signs[rows])
    basis = problem.feature_map.plain
    if isinstance(basis, Monomials):
        basis = Monomials(basis.powers, problem.feature_map.squares.astype(float))
    columns: Floats = build_invariants(basis, problem.X[rows].astype(float)) * solution.signs[rows].astype(float)
    return columns


def _group_coincident(solution: Solution) -> Indices:
    """Return a group index for each point on the margin. Without a finite φ, only coincident points can exchange α."""
    return np.unique(solution.problem.X[solution.on_margin], axis=0, return_inverse=True)[1].ravel()


def has_other_alpha(solution: Solution) -> bool:
    """Whether more than one α is optimal."""
    assert solution.alpha is not None
    rows = solution.on_margin
    can_increase, can_decrease = ~solution.is_bounded[rows], solution.alpha[rows] != 0
    if rows.sum() < 2:
        return False
    if not _has_finite_features(solution):
        groups = _group_coincident(solution)
        # Duplicates share α equally, so they can exchange it only if it is free.
        return bool((np.bincount(groups, can_increase & can_decrease) > 1).any())
    columns, is_free = _build_constraint_matrix(solution), can_increase & can_decrease
    if is_free.sum() > len(columns):
        return True
    span, sizes, _ = np.linalg.svd(columns[:, is_free], full_matrices=False)
    if (sizes <= DEPENDENCE_TOLERANCE * sizes.max(initial=0)).any():
        return True
    if is_free.all():
        return False
    # Imported here because it is slow to load and few problems need it.
    from scipy.optimize import nnls

    # A multiplier on a bound can move in one direction only. Look for a combination of these that the free ones cancel.
    directions = (columns * np.where(can_increase, 1, -1))[:, ~is_free]
    system = np.vstack([directions - span @ (span.T @ directions), np.ones(directions.shape[1])])
    try:
        return bool(nnls(system, np.eye(len(system))[-1], maxiter=100 * len(system))[1] <= 100 * DEPENDENCE_TOLERANCE)
    except RuntimeError:
        return False


def contains_optimal_alpha(solution: Solution, low: Floats, high: Floats) -> bool:
    """Whether some optimal α lies between `low` and `high`."""
    assert solution.alpha is not None
    alpha, rows = solution.alpha.astype(float), solution.on_margin
    is_within = (low <= alpha) & (alpha <= high)
    if is_within.all() or not is_within[~rows].all() or not has_other_alpha(solution):
        return bool(is_within.all())
    bounds = solution.problem.bounds.astype(float)
    alpha, low, high = alpha[rows], low[rows].clip(min=0), np.minimum(high, bounds)[rows]
    if (low > high).any():
        return False
    if not _has_finite_features(solution):
        minimum, total, maximum = (np.bincount(_group_coincident(solution), values) for values in (low, alpha, high))
        return bool(((minimum <= total) & (total <= maximum)).all())
    from scipy.optimize import linprog

    columns, unit = _build_constraint_matrix(solution), alpha.max() or 1.0
    limits = np.column_stack([low - alpha, high - alpha]) / unit
    change = linprog(
        0 * alpha, A_eq=columns, b_eq=np.zeros(len(columns)), bounds=limits.tolist(), options={"time_limit": 2}
    ).x
    return change is not None and bool(np.abs(columns @ np.clip(change, limits[:, 0], limits[:, 1])).max() <= 1e-6)
