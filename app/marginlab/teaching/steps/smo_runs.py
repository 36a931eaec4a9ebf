"""SMO's run on the dual problem of each kernel learner."""

import math
from abc import abstractmethod
from functools import cached_property
from itertools import islice

import numpy as np

from marginlab.core.json import Json
from marginlab.learning.arrays import EPS, Floats
from marginlab.learning.learner import KernelLearner
from marginlab.learning.machine import Machine, Multipliers
from marginlab.learning.nu_svm import NuSVM, build_nu_problem
from marginlab.learning.one_class import OneClass, build_one_class_problem
from marginlab.learning.solver.problem import DualProblem
from marginlab.learning.svm import SVM, build_svm_problem
from marginlab.learning.svr import SVR, build_svr_problem
from marginlab.teaching.steps import smo
from marginlab.teaching.steps.runs import Run

# SMO stores the dense Gram matrix.
MAX_STEPPED_POINTS = 1000
MAX_SMO_STEPS = 2000


class SMORun[Model: KernelLearner](Run[Model]):
    """The problem's variables are those of point 0, then those of point 1, and so on."""

    variables_per_point = 1

    @abstractmethod
    def build_problem(self) -> DualProblem: ...

    @cached_property
    def problem(self) -> DualProblem:
        return self.build_problem()

    def expand_beta(self, beta: Floats) -> Floats:
        """Return the variables that sum to each point's `beta`."""
        return self.problem.clip(beta.repeat(self.variables_per_point))

    def compute_biases(self, beta: Floats, values: Floats) -> Floats:
        residual = self.problem.linear_term - values.repeat(self.variables_per_point)
        return self.problem.compute_biases(self.expand_beta(beta), residual)

    def compute_offsets(self, beta: Floats, values: Floats) -> tuple[float, float]:
        return self.compute_biases(beta, values).item(), 1.0

    def compute_optimum(self, multipliers: Multipliers, norm: float) -> float:
        """Return the problem's optimal value, from the machine that the learner trains."""
        return float(self.problem.linear_term @ self.expand_beta(multipliers.alpha * multipliers.signs)) - norm**2 / 2

    def describe_multipliers(self, alpha: Floats, machine: Machine) -> Json:
        is_bounded = np.abs(alpha) == self.problem.capacity[:: self.variables_per_point]
        return {"alpha": np.abs(alpha), "support": alpha.nonzero()[0], "bounded": is_bounded.nonzero()[0]}

    def describe_steps(self, result: Machine) -> Json:
        problem, K, count = self.problem, self._build_gram_matrix(), self.variables_per_point
        optimum = None
        # The learner tests Mercer's condition on a sample of many points, and a bound needs it on all of them.
        if result.multipliers and result.norm is not None and self._is_semidefinite(K):
            optimum = self.compute_optimum(result.multipliers, result.norm)
        steps: list[Json] = []
        primal = math.inf
        for iterate in islice(smo.iterate_smo(K.repeat(count, 0).repeat(count, 1), problem), MAX_SMO_STEPS + 1):
            if optimum is not None:
                primal = min(primal, smo.compute_primal_bound(problem, iterate))
            alpha = iterate.beta.reshape(-1, count).sum(axis=1) * self.signs + 0.0
            points = [index // count for index in iterate.pair] if steps else alpha.nonzero()[0].tolist()
            steps.append(
                {
                    "points": points,
                    "alpha": alpha[points],
                    "dual": smo.compute_dual_value(problem, iterate),
                    "primal": primal,
                    "violation": iterate.violation,
                }
            )
        outcome = "step_limit" if len(steps) > MAX_SMO_STEPS else "rounding"
        return {
            "algorithm": "smo",
            "steps": steps,
            "outcome": "converged" if steps[-1]["violation"] <= smo.TOLERANCE else outcome,
            "optimum": optimum,
            "tolerance": smo.TOLERANCE,
        }

    def _build_gram_matrix(self) -> Floats:
        if self.basis is None or self.problem.totals.sum():
            return self.kernel(self.X, self.X)
        # Σβ = 0, so moving the origin changes only the bias, and it avoids cancellation far from the origin.
        features = self.basis(self.X)
        features = features - features[0]
        K: Floats = features @ features.T
        return K

    def _is_semidefinite(self, K: Floats) -> bool:
        if self.basis is not None or self.kernel.is_positive_definite:
            return True
        return bool(np.linalg.eigvalsh(K)[0] >= -4 * EPS * len(K) * np.abs(K).max())


class SVMRun(SMORun[SVM]):
    def build_problem(self) -> DualProblem:
        weights = self.model.compute_weights(self.training_set.classes, self.training_set.targets)
        capacity = (self.model.C or math.inf) * (np.ones(len(self.y)) if weights is None else weights)
        return build_svm_problem(self.y, capacity)


class NuSVMRun(SMORun[NuSVM]):
    """The steps have 0 ≤ α ≤ 1, while the fitted machine has the α of the equivalent C."""

    def build_problem(self) -> DualProblem:
        return build_nu_problem(self.y, np.ones(len(self.y)), self.model.nu)

    def compute_offsets(self, beta: Floats, values: Floats) -> tuple[float, float]:
        # The biases are w0 - ρ and w0 + ρ. In early steps ρ may be negative.
        positive, negative = self.compute_biases(beta, values).tolist()
        rho = (negative - positive) / 2
        return (positive + negative) / 2, rho if rho > 16 * EPS * np.abs(values).max() else 0.0

    def compute_optimum(self, multipliers: Multipliers, norm: float) -> float:
        assert multipliers.C
        return -((norm / multipliers.C) ** 2) / 2


class OneClassRun(SMORun[OneClass]):
    def build_problem(self) -> DualProblem:
        return build_one_class_problem(np.ones(len(self.y)), self.model.nu)

    def describe_multipliers(self, alpha: Floats, machine: Machine) -> Json:
        return super().describe_multipliers(alpha, machine) | _describe_slacks(-machine.g)


class SVRRun(SMORun[SVR]):
    """SMO lowers one of a point's α and α* to 0 before it raises the other, so their difference determines both."""

    variables_per_point = 2

    def build_problem(self) -> DualProblem:
        return build_svr_problem(self.y, np.full(len(self.y), float(self.model.C)), self.model.epsilon)

    def describe_multipliers(self, alpha: Floats, machine: Machine) -> Json:
        residual = self.y - machine.g
        signs = {"signs": np.where(np.where(alpha, alpha, residual) >= 0, 1.0, -1.0)}
        return (
            super().describe_multipliers(alpha, machine) | signs | _describe_slacks(abs(residual) - self.model.epsilon)
        )


def _describe_slacks(excess: Floats) -> Json:
    """A point that is within SMO's tolerance of its constraint has no slack."""
    return {"slack": np.where(excess > smo.TOLERANCE, excess, 0.0)}
