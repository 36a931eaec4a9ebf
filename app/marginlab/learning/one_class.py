"""The one-class SVM (Schölkopf et al., 2001): separate the points from the origin of feature space.

Its dual has 0 ≤ α ≤ 1 and Σα = νn, and g = Σαk - ρ is negative at no more than a share ν of the points.
"""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from marginlab.learning.arrays import Floats
from marginlab.learning.bases import KernelSections
from marginlab.learning.failures import NoRegion
from marginlab.learning.learner import KernelLearner
from marginlab.learning.machine import Discriminant, Machine
from marginlab.learning.nu_svm import NU
from marginlab.learning.solver.homogeneous import find_scaled_optimum
from marginlab.learning.solver.problem import DualProblem
from marginlab.learning.solver.solution import DualSolution, solve_dual
from marginlab.learning.variables import build_machine, merge_duplicates


@dataclass(frozen=True)
class OneClass(KernelLearner, type_name="one_class"):
    """The region g ≥ 0 that holds all but a share ν of the points."""

    tasks = ("density",)

    nu: Annotated[float, NU] = 0.1

    def train(self, X: Floats, y: Floats, *, hint: Floats | None = None) -> Machine:
        variables = merge_duplicates(X, y)
        gram = self.kernel.build_gram(X[variables.rows])
        problem = build_one_class_problem(variables.counts, self.nu)
        if not (optimum := find_scaled_optimum(gram, problem, variables.merge_hint(hint))):
            raise NoRegion
        result = solve_dual(gram, problem.rescale(optimum.factor), variables.counts, initial_point=optimum.point)
        solution = result.solution.rescale(1 / optimum.factor)
        if not self.kernel.get_features():
            solution = self._restore_constant(solution, gram.X)
        return build_machine(
            self.kernel, y, variables, problem, replace(result, solution=solution), 1.0, np.ones(len(y))
        )

    def _restore_constant(self, solution: DualSolution, X: Floats) -> DualSolution:
        """A kernel's fast paths may omit a constant. It cancels in g, but not in ρ or ‖w‖, since Σα is not 0."""
        support, g = solution.beta.nonzero()[0], solution.discriminant
        basis, alpha, sample = KernelSections(self.kernel, X[support]), solution.beta[support], X[support[:1]]
        value = float(solution.g[support[0]])
        rho = (basis(sample) @ alpha).item() - value
        return replace(
            solution,
            discriminant=g.rescale(1.0, value - g(sample).item()),
            feature_form=Discriminant(basis, alpha, -rho, g.noise),
            squared_norm=solution.squared_norm and max(float(solution.beta @ (solution.g + rho)), 0.0),
        )


def build_one_class_problem(capacity: Floats, nu: float) -> DualProblem:
    """Return the dual with 0 ≤ α ≤ capacity and Σα = ν·Σcapacity."""
    zeros = np.zeros(len(capacity))
    return DualProblem(zeros, zeros, capacity, np.ones((1, len(zeros)), dtype=bool), nu * capacity.sum(keepdims=True))
