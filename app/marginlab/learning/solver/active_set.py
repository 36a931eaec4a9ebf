"""An active-set method for the dual problem (Nocedal and Wright, Numerical Optimization, chapter 16).

It solves for the free multipliers with the others fixed, stops at the first blocking bound, and frees the worst KKT
violator when no bound blocks. Every step lowers the objective, so it also finds a KKT point of an indefinite kernel,
and it leaves multipliers exactly on their bounds.
"""

import math

import numpy as np

from marginlab.core.deadline import check_deadline
from marginlab.learning.arrays import Floats, Indices, Mask
from marginlab.learning.failures import Unbounded
from marginlab.learning.solver.gram import Gram
from marginlab.learning.solver.state import SolverState

TOLERANCE = 1e-10
# An initial point whose free residuals agree this closely needs no first step.
STATIONARY_SPREAD = 1e-11
# Consecutive steps that only refine the free multipliers. What remains after these is rounding error.
MAX_REFINEMENT_STEPS = 12


def solve_active_set(state: SolverState[Gram], initial_beta: Floats, max_steps: int | None = None) -> Floats:
    """Return the optimal β, or the iterate after `max_steps`, from a feasible `initial_beta`. The caller checks it."""
    problem, equality_count = state.problem, len(state.problem.totals)
    beta, lower, upper = initial_beta.copy(), problem.lower, problem.upper
    residual = problem.linear_term - state.reset(beta)
    # The KKT violation is the larger of excess·can_increase and excess·can_decrease.
    can_increase, can_decrease = 1.0 * (beta < upper), -1.0 * (beta > lower)
    free = problem.find_free(beta)[: state.gram.max_rank + equality_count + 1]
    is_stationary = len(free) < 2 or float(np.ptp(residual[free])) <= STATIONARY_SPREAD
    refinement_count = 0
    for _ in range(max_steps or 200 + 30 * len(beta)):
        check_deadline()
        entering = -1
        if equality_count > 1 or not len(free):
            free, biases = _estimate_biases(residual, free, problem.members, can_increase)
            excess = residual - biases
        else:
            excess = residual - residual[free[0]]
        if is_stationary:
            violation = np.maximum(excess * can_increase, excess * can_decrease)
            worst = int(violation.argmax())
            if violation[worst] <= TOLERANCE or refinement_count > MAX_REFINEMENT_STEPS:
                break
            refinement_count += 1
            if worst not in (indices := free.tolist()):
                entering, free = worst, np.array([*indices, worst])

        free_excess = excess[free]
        step, product = state.compute_step(free, free_excess)
        if equality_count > 1:
            # An equality fixes its only free variable, whose step is rounding error and must not block.
            border = problem.members[:, free]
            step *= (border.sum(axis=1) > 1) @ border
        slope, curvature = float(free_excess.dot(step)), float(product[free].dot(step))
        # Under negative curvature the Newton step ascends, so it is reversed.
        sign = 1.0 if slope >= 0 else -1.0
        optimal_length = abs(slope) / curvature if curvature > 0 else math.inf
        # There are few free variables, and on so few a list is faster than an array.
        moves = [
            (index, beta.item(index), rate, (upper if rate > 0 else lower).item(index))
            for index, rate in zip(free.tolist(), (step if sign > 0 else -step).tolist(), strict=True)
        ]
        max_lengths = [(bound - value) / rate if rate else math.inf for _, value, rate, bound in moves]
        blocking_length = min(max_lengths)
        length = min(optimal_length, blocking_length)
        if not math.isfinite(length):
            if not step.any():
                is_stationary = True
                continue
            raise Unbounded
        state.advance(sign * length)
        residual -= (sign * length) * product
        beta[free] += (sign * length) * step
        if entering >= 0 and length > 0:
            can_increase[entering], can_decrease[entering], refinement_count = 1, -1, 0
        if blocking_length <= optimal_length * (1 + 1e-12):
            remaining = []
            for (index, _, rate, bound), max_length in zip(moves, max_lengths, strict=True):
                if max_length <= blocking_length * (1 + 1e-12):
                    beta[index], can_increase[index], can_decrease[index] = bound, rate < 0, -(rate > 0)
                else:
                    remaining.append(index)
            free = np.array(remaining, dtype=np.intp)
            is_stationary = len(free) < 2 or (is_stationary and entering >= 0 and entering not in remaining)
        else:
            is_stationary = True
    return beta


def _estimate_biases(residual: Floats, free: Indices, members: Mask, can_increase: Floats) -> tuple[Indices, Floats]:
    """Return `free` with a variable of every equality, and for each variable the residual at the first of these."""
    anchors = []
    for is_member in members:
        if not len(own := free[is_member[free]]):
            # The variable that limits the bias from below or, failing that, from above.
            own = np.where(is_member * can_increase, residual, -np.inf).argmax(keepdims=True)
            if not (is_member[own[0]] and can_increase[own[0]]):
                own = np.where(is_member, residual, np.inf).argmin(keepdims=True)
            free = np.concatenate([free, own])
        anchors.append(own[0])
    return free, residual[anchors].dot(members)
