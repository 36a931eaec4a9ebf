"""The proximal method of multipliers (Rockafellar, 1976) on a dual problem with a Mercer kernel.

It suits a kernel whose rank is too high for an interior-point step to be cheap. With the linear term p, it replaces the
hinge by a loss with a quadratic zone:

    β = clip(centre + σ(p - g), lower, upper),   g = Kβ + bias,   members·β = totals.

Newton's method solves this, moving any number of points on or off their bounds in one step, with a system only as large
as the set of points in the zone. Then the centre moves to β, and a larger σ narrows the zone.
"""

import math

import numpy as np

from marginlab.core.deadline import check_deadline
from marginlab.learning.arrays import Floats, Mask
from marginlab.learning.failures import Unbounded
from marginlab.learning.solver.certificate import MAX_NOISE
from marginlab.learning.solver.kernel_gram import KernelGram
from marginlab.learning.solver.problem import DualProblem

MAX_STEPS = 400
SHORT_STEP_LENGTH = 0.2
# The active-set method quickly resolves a zone with fewer points than this.
SMALL_ZONE_POINTS = 40
# The zone spans C/σ in g. The first is wide, and narrower if g is approximately known.
COLD_SPAN, COLD_SIGMA = 0.5, 8.0
WARM_SPAN, APPROXIMATE_SIGMA = 0.25, 60.0
SIGMA_GROWTH = 4.0
MAX_SIGMA = 1e10
# An approximate kernel is too inaccurate beyond this C, which then substitutes for a larger one.
MAX_APPROXIMATE_C = 2.0**15
# A subproblem has converged when a full step moves at most this fraction of the zone's points in or out.
CONVERGED_FRACTION = 0.25


def solve_proximal(
    gram: KernelGram,
    problem: DualProblem,
    *,
    previous_beta: Floats | None = None,
    approximate_beta: Floats | None = None,
) -> Floats:
    """Return a feasible β near the optimum.

    `previous_beta` is the optimum for narrower bounds, and `approximate_beta` that for an approximation of K.
    """
    # The constants suit a kernel of scale 1. Multiplying K by a number is equivalent to multiplying β and σ by it.
    C = min(problem.min_capacity * gram.scale, MAX_SIGMA)
    if approximate_beta is not None:
        sigma = APPROXIMATE_SIGMA * math.sqrt(min(max(C, 1), MAX_APPROXIMATE_C))
        solver = _NewtonSolver(gram, problem, approximate_beta, sigma)
        solver.refit_free()
    elif previous_beta is not None:
        solver = _NewtonSolver(gram, problem, previous_beta, C / WARM_SPAN)
    else:
        solver = _NewtonSolver(gram, problem, np.zeros(len(problem)), min(C / COLD_SPAN, COLD_SIGMA))
    solver.iterate(min(C, 1e3) / gram.scale)
    return problem.restore_equalities(solver.target, -np.abs(problem.linear_term - solver.g))


class _NewtonSolver:
    """`beta` may violate its bounds. `unclipped` is centre + σ(p - g) for it, and `target` is that, clipped."""

    unclipped: Floats
    target: Floats

    def __init__(self, gram: KernelGram, problem: DualProblem, initial_beta: Floats, sigma: float) -> None:
        self.gram, self.problem, self.sigma = gram, problem, sigma / gram.scale
        self.beta = self.centre = initial_beta
        self.g = gram.multiply(initial_beta)
        for is_member in problem.members & (initial_beta != 0):
            if is_member.any():
                # The smallest nonzero multiplier is the likeliest to be free, and so on its margin.
                index = np.where(is_member, np.abs(initial_beta), np.inf).argmin()
                self.g += (problem.linear_term[index] - self.g[index]) * (problem.members[:, index] @ problem.members)
        self._update_target()

    def refit_free(self) -> None:
        """Put the free points back on their margins, with the others fixed."""
        is_free = (self.beta > self.problem.lower) & (self.beta < self.problem.upper)
        self.target = np.where(is_free, self.unclipped, self.beta)
        self._take_step(is_free, uses_line_search=False)
        self._update_target()

    def iterate(self, min_sigma: float) -> None:
        """Narrow the zone until, at `min_sigma` or more, that moves no point in or out."""
        is_new_subproblem, last_change, length, first_sigma = False, 0.0, 1.0, self.sigma
        zone = self.target == self.unclipped
        for _ in range(MAX_STEPS):
            check_deadline()
            was_inside = self.target == self.unclipped
            # After a short step, points that have just left keep their curvature, or the next would overshoot as well.
            zone = was_inside | zone if length < SHORT_STEP_LENGTH else was_inside
            length = self._take_step(zone)
            is_full_step = length == 1 and np.array_equal(zone, was_inside)
            self._update_target()
            is_inside, inside_count = self.target == self.unclipped, np.count_nonzero(was_inside)
            crossing_count = np.count_nonzero(is_inside != was_inside)
            has_converged = is_full_step and bool(crossing_count <= CONVERGED_FRACTION * inside_count)
            if has_converged:
                if math.isinf(self.problem.min_capacity):
                    self._require_bounded()
                change = float(np.abs(self.target - self.centre).max())
                # Where K is nearly singular on the zone, β moves ever faster towards bounds that it has yet to reach.
                is_slowing = change <= last_change or inside_count < SMALL_ZONE_POINTS
                is_done = is_new_subproblem and not crossing_count and is_slowing and self.sigma >= min_sigma
                if is_done or self.sigma * self.gram.scale * SIGMA_GROWTH > MAX_SIGMA:
                    return
                # The first change only corrects the initial point.
                last_change = change if self.sigma > first_sigma else 0.0
                self.centre, self.sigma = self.target, self.sigma * SIGMA_GROWTH
                self.unclipped = self.centre + self.sigma * (self.problem.linear_term - self.g)
                # The first step keeps the old zone's points, most of which clipping would now exclude.
                self.target = np.where(is_inside, self.unclipped, self.target)
            is_new_subproblem = has_converged

    def _require_bounded(self) -> None:
        """Under a hard margin, any feasible β shows that the optimal Σα is at least (Σα)²/βᵀKβ."""
        beta = self.problem.restore_equalities(self.target, np.abs(self.target))
        rounding = self.gram.estimate_rounding(beta) * float(np.abs(beta).sum())
        if rounding > MAX_NOISE * (float(beta @ self.gram.multiply(beta)) + rounding):
            raise Unbounded

    def _update_target(self) -> None:
        self.unclipped = self.centre + self.sigma * (self.problem.linear_term - self.g)
        self.target = self.problem.clip(self.unclipped)

    def _take_step(self, is_inside: Mask, uses_line_search: bool = True) -> float:
        """Take a Newton step, and return its length, which is 1 for a full step."""
        zone, members = is_inside.nonzero()[0], self.problem.members
        # At least one point must determine each bias.
        for is_member in members[~members[:, zone].any(axis=1)]:
            zone = np.append(zone, np.where(is_member, np.abs(self.target - self.unclipped), np.inf).argmin())
        step = self.target - self.beta
        right = step[zone] / self.sigma
        step[zone] = 0
        changed = step.nonzero()[0]
        right -= self.gram.multiply_block(zone, changed, step[changed])
        deficits, border = self.problem.totals - members.dot(self.beta + step), 1.0 * members[:, zone]
        step[zone], bias_steps = self.gram.solve_block(zone, 1 / self.sigma, border, right, deficits)
        g_step = self.gram.multiply(step) + bias_steps.dot(members)
        length = self._search_line(step, g_step) if uses_line_search else 1.0
        self.beta = self.beta + length * step
        if length == 1:
            self.beta[changed] = self.target[changed]
        self.g += length * g_step
        return length

    def _search_line(self, step: Floats, g_step: Floats) -> float:
        """Return a length in (0, 1] near the minimum of the smoothed primal, whose derivative is piecewise linear."""
        target_step, curvature = self.sigma * g_step, float(step @ g_step)

        def compute_slope(t: float) -> float:
            return t * curvature + float((self.beta - self.problem.clip(self.unclipped - t * target_step)) @ g_step)

        low, low_slope, high, high_slope = 0.0, compute_slope(0), 1.0, compute_slope(1)
        tolerance = -0.1 * low_slope
        if high_slope <= tolerance or not low_slope < 0:
            return 1.0
        for _ in range(12):
            t = low + (high - low) * min(max(low_slope / (low_slope - high_slope), 0.2), 0.8)
            slope = compute_slope(t)
            if abs(slope) <= tolerance:
                break
            if slope < 0:
                low, low_slope = t, slope
            else:
                high, high_slope = t, slope
        return t
