"""The solver's entry point: from a Gram matrix and a dual problem to a certified solution."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from marginlab.learning.arrays import EPS, Floats
from marginlab.learning.failures import IllConditioned, Unbounded
from marginlab.learning.machine import G_TOLERANCE, Certificate, Discriminant, SolverStatistics
from marginlab.learning.solver.active_set import TOLERANCE, solve_active_set
from marginlab.learning.solver.certificate import MAX_NOISE, certify_solution
from marginlab.learning.solver.gram import Gram
from marginlab.learning.solver.hints import solve_from_hint
from marginlab.learning.solver.initialization import InitialPoint, WarmStart, choose_initial_point
from marginlab.learning.solver.least_norm import MAX_MARGIN_POINTS, minimise_norm
from marginlab.learning.solver.problem import DualProblem
from marginlab.learning.solver.state import SolverState, create_state

# Each attempt recomputes the residual, which clears the rounding error of the one before.
MAX_ATTEMPTS = 3


@dataclass(frozen=True, slots=True, eq=False)
class DualSolution:
    """`g` is Kβ plus each variable's bias, and the discriminant's w0 is the mean of `biases`.

    `squared_norm` is ‖w‖², or None for an indefinite kernel. Machine and Multipliers describe the other fields.
    """

    beta: Floats
    biases: Floats
    g: Floats
    discriminant: Discriminant
    feature_form: Discriminant
    squared_norm: float | None
    certificate: Certificate
    rebuilds_g: bool

    def rescale(self, factor: float, shift: float = 0.0) -> DualSolution:
        """Return the solution whose g is factor·g + shift. The certificate stays in the solver's units."""
        return replace(
            self,
            beta=factor * self.beta,
            biases=factor * self.biases + shift,
            g=factor * self.g + shift,
            discriminant=self.discriminant.rescale(factor, shift),
            feature_form=self.feature_form.rescale(factor, shift),
            squared_norm=self.squared_norm and factor * factor * self.squared_norm,
        )


@dataclass(frozen=True, slots=True)
class SolverResult:
    """`warm_start` can initialise the same problem with wider bounds. `notes` are the Gram matrix's."""

    solution: DualSolution
    statistics: SolverStatistics
    warm_start: WarmStart | None
    notes: tuple[str, ...]


def solve_dual(
    gram: Gram,
    problem: DualProblem,
    counts: Floats | None = None,
    warm_start: WarmStart | None = None,
    initial_point: InitialPoint | None = None,
    hint: Floats | None = None,
) -> SolverResult:
    """Return the certified optimum of least Σβ²/counts, or raise a FitFailure.

    `counts` is the number of identical points that share each multiplier, by default 1.
    """
    counts = np.ones(len(problem)) if counts is None else counts
    if hinted := solve_from_hint(gram, problem, hint):
        with suppress(IllConditioned):
            return _solve_from(hinted, create_state(gram, problem), counts)
    try:
        initial_point = initial_point or choose_initial_point(gram, problem, warm_start)
        return _solve_from(initial_point, create_state(gram, problem), counts)
    except IllConditioned:
        with suppress(IllConditioned):
            if problem.is_zero_sum and (fallback := gram.build_fallback()):
                origin = InitialPoint("feasible_point", np.zeros(len(problem)))
                # The fallback's β is too imprecise to initialise another solve.
                return replace(_solve_from(origin, create_state(fallback, problem), counts), warm_start=warm_start)
        raise


def _solve_from(initial_point: InitialPoint, state: SolverState[Gram], counts: Floats) -> SolverResult:
    problem, beta = state.problem, initial_point.beta
    for _ in range(MAX_ATTEMPTS):
        beta = solve_active_set(state, beta)
        # Rounding can leave a multiplier just off its bound. If it belongs there, the solver frees it again.
        if (snapped := problem.snap_to_bounds(beta)) is not None:
            beta = solve_active_set(state, snapped)
        if solution := _verify_solution(state, beta):
            least_norm_beta = _find_least_norm(state, solution, counts)
            solution = (least_norm_beta is not None and _verify_solution(state, least_norm_beta)) or solution
            statistics = SolverStatistics(initial_point.method, state.step_count)
            return SolverResult(solution, statistics, WarmStart(problem, beta), state.gram.mercer_notes)
    raise Unbounded if math.isinf(problem.min_capacity) else IllConditioned


def _find_least_norm(state: SolverState[Gram], solution: DualSolution, counts: Floats) -> Floats | None:
    """Return the optimal β of least norm, or None if the optimum is unique or has too many points on the margin."""
    problem = state.problem
    rows = np.flatnonzero(np.abs(solution.g - problem.linear_term) <= 8 * TOLERANCE + 4 * solution.discriminant.noise)
    if not 1 < len(rows) <= MAX_MARGIN_POINTS or (invariants := state.gram.find_invariants(rows)) is None:
        return None
    # The invariants include Σβ, which with the later equalities implies the first.
    invariants = np.concatenate([invariants, problem.members[1:, rows]])
    values = minimise_norm(invariants, solution.beta[rows], problem.lower[rows], problem.upper[rows], counts[rows])
    if values is None:
        return None
    beta = solution.beta.copy()
    beta[rows] = values
    return beta


def _verify_solution(state: SolverState[Gram], beta: Floats) -> DualSolution | None:
    """Compute g from `beta`, and return the solution if it can be certified."""
    gram, problem = state.gram, state.problem
    discriminant, values, drift = state.build_discriminant(beta)
    free, total = problem.find_free(beta), float(problem.totals.sum())
    # The solver resolves g only to its tolerance, unless the bounds alone fix every multiplier.
    resolution = 8 * TOLERANCE if len(free) else max(EPS * math.sqrt(drift), gram.estimate_rounding(beta))
    # A constant Kβ, which only an indefinite kernel can make nonzero, becomes part of the bias.
    absorbed_value = 0.0
    if values.max() - values.min() <= max(discriminant.noise, resolution) and not total:
        absorbed_value = 0.0 if gram.is_mercer else abs(float(values[0]))
        discriminant, values = replace(discriminant, weights=0 * discriminant.weights), np.zeros(len(beta))
    residual = problem.linear_term - values
    biases = problem.compute_biases(beta, residual)
    excess = (residual - biases.dot(problem.members))[free].tolist() or [0.0]
    spread = max(excess) - min(excess)
    noise = discriminant.noise + 4 * EPS * max(map(abs, biases.tolist())) + spread
    biases[np.abs(biases) <= noise + EPS] = 0.0
    g = values + biases.dot(problem.members)
    # βᵀKβ. Subtracting a value first avoids cancellation.
    squared_norm = max(float(beta @ (values - values[0]) + total * values[0]), 0.0) if gram.is_mercer else None
    certificate = certify_solution(problem, beta, g, squared_norm, drift)
    if certificate is None or discriminant.noise > MAX_NOISE:
        return None
    discriminant = Discriminant(discriminant.basis, discriminant.weights, float(biases.sum()) / len(biases), noise)
    feature_form = state.build_feature_form(discriminant)
    rebuilds_g = gram.estimate_rebuild_error(beta, feature_form) + absorbed_value <= G_TOLERANCE
    return DualSolution(beta, biases, g, discriminant, feature_form, squared_norm, certificate, rebuilds_g)
