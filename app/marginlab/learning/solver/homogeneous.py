"""Dual problems with no linear term, whose solution has a scale ρ that is unknown until they are solved."""

from typing import NamedTuple

from marginlab.learning.arrays import Floats, round_to_power_of_two
from marginlab.learning.solver.active_set import solve_active_set
from marginlab.learning.solver.certificate import MAX_NOISE
from marginlab.learning.solver.gram import Gram
from marginlab.learning.solver.hints import solve_from_hint
from marginlab.learning.solver.initialization import InitialPoint, choose_initial_point
from marginlab.learning.solver.problem import DualProblem
from marginlab.learning.solver.state import create_state

# The solver's tolerances are absolute, so a problem with a smaller |ρ| is rescaled and solved again.
MIN_RHO = 1e-3
MAX_RESCALINGS = 4


class ScaledOptimum(NamedTuple):
    """The uncertified optimum of `problem.rescale(factor)`, where `factor` is a power of two."""

    factor: float
    point: InitialPoint
    biases: Floats
    rho: float


def find_scaled_optimum(gram: Gram, problem: DualProblem, hint: Floats | None = None) -> ScaledOptimum | None:
    """Return the optimum at a scale where |ρ| ≥ MIN_RHO, or None if ρ is lost in rounding error.

    ρ is the value of ±Kβ at the free variables, averaged over the equalities.
    """
    factor = 1 / round_to_power_of_two(gram.magnitude * min(abs(problem.totals[0]), 1.0))
    scaled, scaled_hint = problem.rescale(factor), None if hint is None else factor * hint
    method, beta = solve_from_hint(gram, scaled, scaled_hint) or choose_initial_point(gram, scaled)
    for _ in range(MAX_RESCALINGS):
        scaled = problem.rescale(factor)
        state = create_state(gram, scaled)
        beta = solve_active_set(state, beta)
        if (snapped := scaled.snap_to_bounds(beta)) is not None:
            beta = solve_active_set(state, snapped)
        biases = scaled.compute_biases(beta, -state.build_discriminant(beta).values)
        rho = -float(biases @ problem.totals) / float(abs(problem.totals).sum())
        if not abs(rho) * MAX_NOISE > gram.estimate_rounding(beta):
            break
        if abs(rho) >= MIN_RHO:
            return ScaledOptimum(factor, InitialPoint(method, beta), biases, rho)
        unit = round_to_power_of_two(abs(rho))
        factor, beta = factor / unit, beta / unit
    return None
