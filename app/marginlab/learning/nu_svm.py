"""The ν-SVM (Schölkopf et al., 2000): the share of margin errors ≤ ν ≤ the share of support vectors.

Its dual fixes Σα = νn/2 in each class, with 0 ≤ α ≤ 1, and has the margins g = ±ρ. Divided by ρ, that solution is the
SVM's for C = 1/ρ, which is the form that is certified and reported.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Annotated

import numpy as np

from marginlab.core.limits import MIN_POSITIVE
from marginlab.learning.arrays import EPS, Floats, Indices
from marginlab.learning.components import Hyperparameter, Slider
from marginlab.learning.failures import IllConditioned, InfeasibleNu, NoMargin
from marginlab.learning.learner import KernelLearner
from marginlab.learning.machine import G_TOLERANCE, Machine
from marginlab.learning.solver.gram import Gram
from marginlab.learning.solver.homogeneous import find_scaled_optimum
from marginlab.learning.solver.initialization import InitialPoint
from marginlab.learning.solver.problem import DualProblem
from marginlab.learning.solver.solution import solve_dual
from marginlab.learning.svm import build_svm_problem
from marginlab.learning.variables import build_machine, merge_duplicates

NU = Hyperparameter(name="nu", symbol="ν", label="nu", bounds=(MIN_POSITIVE, 1), slider=Slider(0.01, 1, 0.01))


@dataclass(frozen=True)
class NuSVM(KernelLearner, type_name="nu_svm"):
    """A support vector machine with ν in place of C. g is scaled so that the margins are ±1."""

    nu: Annotated[float, NU] = 0.5

    def train_on_classes(
        self, X: Floats, y: Floats, classes: Sequence[str], targets: Indices, hint: Floats | None = None
    ) -> Machine:
        # The machine of the smallest class has the lowest limit on ν.
        require_feasible(self.nu, int(np.bincount(targets, minlength=len(classes)).min()), len(y))
        return self.train(X, y, hint=hint)

    def train(self, X: Floats, y: Floats, *, hint: Floats | None = None) -> Machine:
        require_feasible(self.nu, int(min((y > 0).sum(), (y < 0).sum())), len(y))
        variables = merge_duplicates(X, y)
        gram, signs = self.kernel.build_gram(X[variables.rows]), y[variables.rows]
        C, initial_point, w0 = _find_equivalent_cost(
            gram, signs, variables.counts, self.nu, variables.merge_hint(hint, y)
        )
        problem = build_svm_problem(signs, C * variables.counts)
        result = solve_dual(gram, problem, variables.counts, initial_point=initial_point)
        if abs(np.abs(result.solution.beta).sum() / (C * len(y) * self.nu) - 1) > G_TOLERANCE:
            raise IllConditioned
        if not len(problem.find_free(result.solution.beta)):
            # Any w0 in a range is then optimal. LIBSVM's choice is the ν problem's.
            result = replace(result, solution=result.solution.rescale(1.0, w0 - result.solution.discriminant.w0))
        return build_machine(self.kernel, y, variables, problem, result, C, np.full(len(y), C))


def require_feasible(nu: float, min_class_size: int, point_count: int) -> None:
    if nu > (max_nu := Fraction(2 * min_class_size, point_count)) * (1 + 4 * EPS):
        raise InfeasibleNu(max_nu)


def build_nu_problem(y: Floats, capacity: Floats, nu: float) -> DualProblem:
    """Return the dual for the labels y = ±1, with 0 ≤ α ≤ capacity and Σα = ν·Σcapacity/2 in each class."""
    bounded, members = build_svm_problem(y, capacity), np.array([y > 0, y < 0])
    total = min(nu * float(capacity.sum()) / 2, *members.dot(capacity))
    return replace(bounded, linear_term=np.zeros(len(y)), members=members, totals=np.array([total, -total]))


def _find_equivalent_cost(
    gram: Gram, y: Floats, counts: Floats, nu: float, hint: Floats | None
) -> tuple[float, InitialPoint, float]:
    """Return C = 1/ρ, and the optimal β and w0 for that C."""
    problem = build_nu_problem(y, counts, nu)
    optimum = find_scaled_optimum(gram, problem, hint)
    if not optimum or optimum.rho < 0:
        raise NoMargin
    C = optimum.factor / optimum.rho
    # Through the unscaled problem, a bounded multiplier stays exactly on its bound.
    point = optimum.point._replace(beta=C * (optimum.point.beta / optimum.factor))
    return C, point, float(optimum.biases.mean()) / optimum.rho
