"""The solver that an exported script includes, as source, where LIBSVM misses the optimum. It needs only numpy."""

from typing import Any

import numpy as np


def solve_dual(
    y: Any, C: Any, Phi: Any = None, K: Any = None, start: Any = None, levels: Any = None, end: int = 0
) -> tuple[Any, Any, float]:
    """Solve the SVM's dual by an active-set method, from features Phi or a Gram matrix K. Return α·y, w and w0.

    With K, w is α·y itself. With Phi, w is kept beside α, because the sum of α·y·φ cancels.
    `levels` is the g of each free multiplier, y by default. The sum of α·y stays that of `start`.
    Where w0 is not unique, `end` chooses its least value (-1), the middle (0) or its greatest (1).
    """
    levels = y if levels is None else levels
    lower, upper = np.where(y < 0, -C, 0.0), np.where(y > 0, C, 0.0)
    beta = np.zeros(len(y)) if start is None else np.array(start)
    w, sums = (beta @ Phi, Phi @ (beta @ Phi)) if K is None else (beta, K @ beta)
    m, ridge = (len(w), 1e-22 * min(1, np.abs(Phi).max() ** 2)) if K is None else (0, 1e-14 * np.abs(K).max())
    free, is_stationary, refinement_count = np.flatnonzero((lower < beta) & (beta < upper)), True, 0
    for _ in range(200 + 30 * len(y)):
        residual = levels - sums
        if not (beta < upper).any():
            break
        if not len(free):
            free = np.where(beta < upper, residual, -np.inf).argmax(keepdims=True)
        excess = residual - residual[free[0]]
        if is_stationary or len(free) < 2:
            violation = np.maximum(excess * (beta < upper), -excess * (beta > lower))
            # If only free multipliers are ever the worst, what is left is rounding.
            refinement_count = refinement_count + 1 if violation.argmax() in free else 0
            if violation.max() < 1e-9 * min(1, np.abs(levels).max() or np.abs(sums).max()) or refinement_count > 12:
                break
            free = np.append(free, violation.argmax()) if not refinement_count else free
        # Newton's step for w, w0 and the free multipliers.
        system = np.diag([-1.0] * m + [0.0] + [ridge] * len(free))
        system[m + 1 :, m] = system[m, m + 1 :] = 1
        if K is None:
            system[m + 1 :, :m], system[:m, m + 1 :] = Phi[free], Phi[free].T
        else:
            system[1:, 1:] += K[np.ix_(free, free)]
        try:
            solution = np.linalg.solve(system, np.append(np.zeros(m + 1), excess[free]))
        except np.linalg.LinAlgError:
            ridge *= 1e3
            continue
        solution *= np.sign(excess[free] @ solution[m + 1 :])
        step = solution[m + 1 :]
        product = Phi @ solution[:m] if K is None else step @ K[free]
        optimal_length = excess[free] @ step / (product[free] @ step) if product[free] @ step > 0 else np.inf
        bounds = np.where(step > 0, upper[free], lower[free])
        max_lengths = np.divide(bounds - beta[free], step, out=np.full(len(free), np.inf), where=step != 0)
        length = min(optimal_length, max_lengths.min()) if step.any() else 0.0
        is_blocked = max_lengths <= length * (1 + 1e-12)
        beta[free] = np.where(is_blocked, bounds, beta[free] + length * step)
        w = w + length * solution[:m] if K is None else beta
        sums = Phi @ w if K is None else sums + length * product
        free, is_stationary = free[~is_blocked], not is_blocked.any()
    else:
        raise RuntimeError("solve_dual reached its iteration limit")
    # The w0 that the optimality conditions allow. One free multiplier narrows them to a point.
    tolerance = 1e-10 * np.abs(beta).max()
    low = (levels - sums)[beta < upper - tolerance].max(initial=-np.inf)
    high = (levels - sums)[beta > lower + tolerance].min(initial=np.inf)
    return beta, w, float(low if end < 0 else high if end > 0 else (low + high) / 2)
