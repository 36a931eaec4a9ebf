"""The optimum of least Σα², where α is not unique.

All optima share one w. They differ only at the points on the margin, by a change that keeps Σβφ and Σβ.
"""

import numpy as np
from scipy.linalg import null_space

from marginlab.learning.arrays import Floats
from marginlab.learning.bases import Basis, Monomials
from marginlab.learning.features import compute_conditioned_features
from marginlab.learning.solver.problem import BOUND_TOLERANCE

MAX_MARGIN_POINTS = 200
# A singular value this far below the largest counts as zero.
DEPENDENCE_TOLERANCE = 1e-11
# The bounds are widened by this fraction of the largest multiplier, so that rounding cannot make them infeasible.
BOUND_SLACK = 1e-13


def build_invariants(basis: Basis, X: Floats) -> Floats:
    """Return a matrix whose null space holds the changes of β that keep Σβφ and Σβ, one column per point of X."""
    if isinstance(basis, Monomials):
        basis = Monomials(basis.powers, (basis.factors != 0).astype(float))
    Phi = compute_conditioned_features(basis, X)
    sizes = np.abs(Phi).max(axis=0)
    return np.vstack([(Phi / np.where(sizes > 0, sizes, 1)).T, np.ones(len(X))])


def minimise_norm(
    invariants: Floats, beta: Floats, lower_bounds: Floats, upper_bounds: Floats, counts: Floats
) -> Floats | None:
    """Return the β within the bounds of least Σβ²/counts with the same invariants·β, or None if no other has them.

    `counts` is the number of identical points that share each multiplier.
    """
    roots, unit = np.sqrt(counts), float(np.abs(beta).max())
    matrix = invariants * roots
    null_basis = null_space(matrix, DEPENDENCE_TOLERANCE)
    if not (null_basis.shape[1] and unit):
        return None
    # Imported here because it adds a tenth to the start-up time and few fits need it.
    from scipy.optimize import nnls

    start, lower, upper = (values / (roots * unit) for values in (beta, lower_bounds, upper_bounds))
    centre = start - null_basis @ (start @ null_basis)
    # The least ‖t‖ with rows·t ≥ limits, through its dual (Lawson and Hanson, Solving Least Squares Problems, 23.4).
    rows, limits = np.vstack([null_basis, -null_basis]), np.concatenate([lower - centre, centre - upper]) - BOUND_SLACK
    system = np.column_stack([rows, limits])[limits > -2 * len(beta)].T
    try:
        multipliers, _ = nnls(system, np.eye(len(system))[-1], maxiter=100 * system.shape[1])
    except RuntimeError:
        return None
    direction = system @ multipliers
    estimate = centre + null_basis @ direction[:-1] / (1 - direction[-1])
    # The estimate only says which multipliers are on a bound; the others are solved for again.
    at_lower, at_upper = estimate - lower <= BOUND_TOLERANCE, upper - estimate <= BOUND_TOLERANCE
    result = np.select([at_lower, at_upper], [lower_bounds, upper_bounds], 0.0)
    is_free = ~(at_lower | at_upper)
    coefficients = np.linalg.lstsq(matrix[:, is_free], invariants @ (beta - result), DEPENDENCE_TOLERANCE)[0]
    result[is_free] = coefficients * roots[is_free]
    return result
