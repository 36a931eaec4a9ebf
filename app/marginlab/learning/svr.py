"""ε-SVR: minimise ½‖w‖² + CΣ(ξ + ξ*) subject to -ε - ξ* ≤ t - g ≤ ε + ξ.

Each point has two variables in the dual: α for the upper edge of the tube, and -α* for the lower.
"""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from marginlab.core.limits import MAX_MAGNITUDE
from marginlab.learning.arrays import Floats, round_to_power_of_two
from marginlab.learning.components import REMEDY_REGULARISATION, Hyperparameter, Slider
from marginlab.learning.learner import KernelLearner
from marginlab.learning.machine import Machine
from marginlab.learning.solver.problem import DualProblem
from marginlab.learning.solver.solution import solve_dual
from marginlab.learning.svm import build_svm_problem
from marginlab.learning.variables import build_machine, merge_duplicates

TIGHT_TUBE = 1e-8
_COST = Hyperparameter(
    name="C", symbol="C", label="cost", slider=Slider(1e-3, 1e4), remedy_values=REMEDY_REGULARISATION
)
_EPSILON = Hyperparameter(
    name="epsilon", symbol="ε", label="tube", bounds=(0, MAX_MAGNITUDE), slider=Slider(0, 1, 0.01)
)


@dataclass(frozen=True)
class SVR(KernelLearner, type_name="svr"):
    """Support vector regression. Errors up to ε cost nothing.

    In its machine, `alpha` is |α - α*|, `signs` is the sign of α - α*, and `slack` is the distance beyond the tube.
    """

    tasks = ("regression",)

    C: Annotated[float, _COST] = 1.0
    epsilon: Annotated[float, _EPSILON] = 0.1

    def train(self, X: Floats, y: Floats, *, hint: Floats | None = None) -> Machine:
        variables = merge_duplicates(X, y)
        targets, capacity = y[variables.rows], self.C * variables.counts
        # The solver's tolerances are absolute, so it works on centred targets in units of their spread.
        centre = float(np.sort(targets)[len(targets) // 2])
        unit = round_to_power_of_two(float(np.abs(targets - centre).max()) or 1.0)
        # Where the tube only just holds every target, the optimal value is 0 and a relative gap is rounding error.
        epsilon = self.epsilon + 2 * TIGHT_TUBE * unit * (abs(np.ptp(targets) / 2 - self.epsilon) <= TIGHT_TUBE * unit)
        paired = build_svr_problem(targets - centre, capacity, epsilon).rescale(1 / unit)
        gram = self.kernel.build_gram(X[variables.rows].repeat(2, axis=0))
        # Clipping to the bounds leaves each hinted value to the variable of its own sign.
        hint = None if hint is None else variables.sum_rows(hint).repeat(2) / unit
        result = solve_dual(gram, paired, variables.counts.repeat(2), hint=hint)
        solution = result.solution.rescale(unit, centre)
        # At most one of a point's variables is needed, and the problem restricted to those has the same solution.
        beta, g = solution.beta[::2] + solution.beta[1::2], solution.g[::2]
        signs = np.where(np.where(beta, beta, targets - g) >= 0, 1.0, -1.0)
        problem = replace(build_svm_problem(signs, capacity), linear_term=targets - self.epsilon * signs)
        result = replace(result, solution=replace(solution, beta=beta, g=g))
        machine = build_machine(self.kernel, y, variables, problem, result, self.C, np.full(len(y), float(self.C)))
        return replace(machine, epsilon=self.epsilon)


def build_svr_problem(targets: Floats, capacity: Floats, epsilon: float) -> DualProblem:
    """Return the dual whose variables 2i and 2i + 1 are α and -α* of point i."""
    signs = np.tile([1.0, -1.0], len(targets))
    return replace(build_svm_problem(signs, capacity.repeat(2)), linear_term=targets.repeat(2) - epsilon * signs)
