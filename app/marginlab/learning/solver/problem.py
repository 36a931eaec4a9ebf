"""The dual problem of a kernel machine, in signed multipliers β. It has no labels; each estimator builds its own.

    minimise ½βᵀKβ - linear_termᵀβ   subject to   lower ≤ β ≤ upper,   Σβ[members[k]] = totals[k].

Each equality has a Lagrange multiplier, its bias b. With the residual r = linear_term - Kβ, the KKT conditions are
r = b where β is free, r ≤ b where β can increase, and r ≥ b where it can decrease.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from marginlab.learning.arrays import Floats, Indices, Mask

# The distance within which a multiplier is on a bound, relative to the largest multiplier.
BOUND_TOLERANCE = 1e-10


@dataclass(frozen=True, eq=False)
class DualProblem:
    """One bound of each variable is 0. `members` is (equality_count, n), and puts each variable in one equality."""

    linear_term: Floats
    lower: Floats
    upper: Floats
    members: Mask
    totals: Floats

    def __len__(self) -> int:
        return len(self.linear_term)

    @cached_property
    def capacity(self) -> Floats:
        """The bound on each |β|, which may be inf."""
        return self.upper - self.lower

    @cached_property
    def min_capacity(self) -> float:
        return float(self.capacity.min())

    @cached_property
    def signs(self) -> Floats:
        """The sign of each variable's nonzero values."""
        return np.sign(self.lower + self.upper)

    @cached_property
    def is_zero_sum(self) -> bool:
        """Whether the only equality is Σβ = 0."""
        return len(self.totals) == 1 and not self.totals[0]

    def rescale(self, factor: float) -> DualProblem:
        """Return the problem whose optimal β and g are `factor` times these."""
        scaled = {name: factor * getattr(self, name) for name in ("linear_term", "lower", "upper", "totals")}
        return replace(self, **scaled)

    def clip(self, beta: Floats) -> Floats:
        return np.minimum(np.maximum(beta, self.lower), self.upper)

    def find_free(self, beta: Floats) -> Indices:
        """Return the indices of the multipliers that are strictly between their bounds."""
        return ((beta > self.lower) & (beta < self.upper)).nonzero()[0]

    def find_feasible_point(self) -> Floats:
        zeros = np.zeros(len(self))
        return self.restore_equalities(zeros, zeros) if not self.is_zero_sum else zeros

    def restore_equalities(self, beta: Floats, priority: Floats) -> Floats:
        """Return `beta` moved within its bounds until the equalities hold, in descending order of `priority`."""
        result = beta.copy()
        for is_member, total in zip(self.members, self.totals.tolist(), strict=True):
            indices = is_member.nonzero()[0]
            excess, keys = float(beta[indices].sum()) - total, -priority[indices]
            # The first variable is usually enough, which saves the sort.
            first = indices[keys.argmin()]
            if self.lower[first] < beta[first] - excess < self.upper[first]:
                result[first] -= excess
                continue
            order = indices[keys.argsort(kind="stable")]
            bound = (self.lower if excess > 0 else self.upper)[order]
            distance = np.minimum(np.abs(bound - beta[order]), 2 * abs(excess))
            change = (abs(excess) - (distance.cumsum() - distance)).clip(0, distance)
            result[order] = np.where(
                (change == distance) & (distance > 0), bound, beta[order] - np.sign(excess) * change
            )
        return result

    def snap_to_bounds(self, beta: Floats) -> Floats | None:
        """Return `beta` with the entries within BOUND_TOLERANCE of a bound set to it, or None if there are none."""
        distance = np.minimum(beta - self.lower, self.upper - beta)
        near = ((distance > 0) & (distance <= BOUND_TOLERANCE * np.abs(beta).max())).nonzero()[0]
        if not len(near):
            return None
        result = beta.copy()
        result[near] = np.where(beta - self.lower == distance, self.lower, self.upper)[near]
        distance[near] = 0
        for is_member, total in zip(self.members, self.totals, strict=True):
            index = (distance * is_member).argmax()
            if is_member[index] and distance[index] > abs(excess := result[is_member].sum() - total):
                result[index] -= excess
        return result

    def compute_biases(self, beta: Floats, residual: Floats) -> Floats:
        """Return each equality's bias: from its free variables, or else the midpoint of its range, as in LIBSVM."""
        biases, can_increase, can_decrease = np.empty(len(self.totals)), beta < self.upper, beta > self.lower
        for index, is_member in enumerate(self.members):
            if len(free := residual[is_member & can_increase & can_decrease]):
                biases[index] = free.sum() / len(free)
            else:
                below, above = residual[is_member & can_increase], residual[is_member & can_decrease]
                # The range is unbounded on one side if every variable is on the same bound.
                low, high = below.max(initial=-np.inf), above.min(initial=np.inf)
                biases[index] = (low + high) / 2 if len(below) and len(above) else low if len(below) else high
        return biases
