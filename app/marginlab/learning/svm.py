"""The support vector machine: minimise ½‖w‖² + CΣξ subject to y·g ≥ 1 - ξ, solved through its dual in β = yα."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np

from marginlab.learning.arrays import Floats, Indices
from marginlab.learning.components import REMEDY_REGULARISATION, Hyperparameter, Slider, Switch
from marginlab.learning.failures import NotSeparable
from marginlab.learning.features import PolynomialFeatures
from marginlab.learning.kernels import Kernel
from marginlab.learning.labels import format_label
from marginlab.learning.learner import KernelLearner
from marginlab.learning.machine import Machine
from marginlab.learning.separability import require_separable
from marginlab.learning.solver.initialization import WarmStart
from marginlab.learning.solver.problem import DualProblem
from marginlab.learning.solver.solution import solve_dual
from marginlab.learning.variables import build_machine, merge_duplicates

_COST = Hyperparameter(
    name="C",
    symbol="C",
    label="cost",
    slider=Slider(2e-5, 1e5),
    initial=100,
    switch=Switch("hard", null_when=True, initial=False),
    is_required=True,
    remedy_values=REMEDY_REGULARISATION,
)


@dataclass(frozen=True)
class SVM(KernelLearner, type_name="svm"):
    """A support vector machine on a kernel or on features. A null C is a hard margin.

    `class_weights` maps a label to the factor of C for that class's points, which is 1 by default.
    """

    C: Annotated[float | None, _COST] = None
    class_weights: Mapping[str, float] | None = field(default=None, hash=False)

    def __post_init__(self) -> None:
        pairs = (self.class_weights or {}).items()
        if not all(0 < factor < math.inf for _, factor in pairs):
            raise ValueError(f"class_weights must be positive and finite, not {self.class_weights}")
        weights = {
            str(label) if isinstance(label, str | bool | np.bool_) else format_label(label): factor
            for label, factor in pairs
        }
        object.__setattr__(self, "class_weights", weights or None)

    @property
    def weighted_labels(self) -> Sequence[str]:
        return list(self.class_weights or ())

    def compute_weights(self, classes: Sequence[str], targets: Indices) -> Floats | None:
        """Return the factor of C for each point, or None without class weights."""
        if not self.class_weights:
            return None
        return np.array([self.class_weights.get(label, 1.0) for label in classes], dtype=np.float64)[targets]

    def train_on_classes(
        self, X: Floats, y: Floats, classes: Sequence[str], targets: Indices, hint: Floats | None = None
    ) -> Machine:
        return self.train(X, y, self.compute_weights(classes, targets), hint=hint)

    def train(self, X: Floats, y: Floats, weights: Floats | None = None, *, hint: Floats | None = None) -> Machine:
        return SVMTrainer(self.kernel, X, y, weights).train(self.C, hint)


def build_svm_problem(y: Floats, capacity: Floats) -> DualProblem:
    """Return the dual for the labels y = ±1, with 0 ≤ α ≤ capacity and Σαy = 0."""
    lower, upper = np.where(y < 0, -capacity, 0.0), np.where(y > 0, capacity, 0.0)
    return DualProblem(y, lower, upper, np.ones((1, len(y)), dtype=bool), np.zeros(1))


class SVMTrainer:
    """Trains on fixed points for one C after another, reusing the Gram matrix and the last solution.

    `weights` multiplies each point's bound.
    """

    def __init__(self, kernel: Kernel, X: Floats, y: Floats, weights: Floats | None = None) -> None:
        self._kernel, self._y, self._weights = kernel, y, np.ones(len(y)) if weights is None else weights
        self._variables = merge_duplicates(X, y)
        self._gram = kernel.build_gram(X[self._variables.rows])
        self._warm_start: WarmStart | None = None

    def train(self, C: float | None, hint: Floats | None = None) -> Machine:
        """Return the certified machine, or raise a FitFailure."""
        variables, bounds = self._variables, self._weights * (C or math.inf)
        problem = build_svm_problem(self._y[variables.rows], variables.sum_rows(self._weights) * (C or math.inf))
        if C is None:
            self._require_separable()
        hint = variables.merge_hint(hint, self._y)
        result = solve_dual(self._gram, problem, variables.counts, self._warm_start, hint=hint)
        self._warm_start = result.warm_start
        return build_machine(self._kernel, self._y, variables, problem, result, C, bounds)

    def _require_separable(self) -> None:
        rows, conflicting_rows = self._variables.rows, self._variables.conflicting_rows
        dimension = self._gram.X.shape[1] if self._kernel.get_features() == PolynomialFeatures(1) else None
        if len(conflicting_rows):
            raise NotSeparable(sorted(conflicting_rows.ravel().tolist()), True, dimension)
        try:
            require_separable(self._gram, self._y[rows])
        except NotSeparable as failure:
            raise NotSeparable(sorted(rows[failure.witness].tolist()), False, dimension) from None
