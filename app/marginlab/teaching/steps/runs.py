"""A learner's whole run for one machine, and the discriminant at any of its steps.

Both algorithms keep g = Σ αᵢyᵢk(x, xᵢ) + w0, so a step lists the α that it changes. The perceptron's α counts the
updates that a point caused. A regression's α stands for α - α*, and its y for 1.
"""

from abc import ABC, abstractmethod
from dataclasses import replace

import numpy as np

from marginlab.core.json import Json
from marginlab.learning.arrays import EPS, Floats
from marginlab.learning.classifier import TrainingSet
from marginlab.learning.learner import Learner
from marginlab.learning.linear import Perceptron
from marginlab.learning.machine import Discriminant, Machine

MAX_LISTED_WEIGHTS = 5


class Run[Model: Learner](ABC):
    def __init__(self, model: Model, training_set: TrainingSet, machine_index: int) -> None:
        self.model, self.training_set, self.kernel = model, training_set, model.get_kernel()
        self.X, self.y = training_set.X, training_set.binary_labels[machine_index]
        self.signs = self.y if training_set.classes else np.ones(len(self.y))
        self.basis = self.kernel.build_feature_basis(self.X)

    @abstractmethod
    def describe_steps(self, result: Machine) -> Json:
        """Return the response's fields. `result` is the machine that the learner itself trains."""

    @abstractmethod
    def compute_offsets(self, beta: Floats, values: Floats) -> tuple[float, float]:
        """Return w0, and the margins' distance from it in g, which is 0 if there are none. `values` is g - w0."""

    def build_machine(self, alpha: Floats) -> Machine:
        """Return the machine at a step. Any margins are at g = ±1."""
        # A basis needs one term at least, even where every α is 0.
        beta, support = alpha * self.signs, np.union1d(alpha.nonzero(), alpha.argmax())
        if self.basis is None:
            basis, weights = self.kernel.build_terms(self.X[support], beta[support])
        else:
            basis, weights = self.basis, beta[support] @ self.basis(self.X[support])
        unbiased = Discriminant(basis, weights, 0.0, 0.0)
        values = unbiased(self.X)
        w0, margin = self.compute_offsets(beta, values)
        g = replace(unbiased, w0=w0, noise=16 * EPS * (float(np.abs(values).max()) + abs(w0))).rescale(
            1 / (margin or 1)
        )
        return Machine(g, g, self.y, g(self.X), None, None, shows_margins=margin > 0)

    def describe_multipliers(self, alpha: Floats, machine: Machine) -> Json:
        """Return the fields of /api/fit that a dual gives the `machine` of a step."""
        return {}


class PerceptronRun(Run[Perceptron]):
    def compute_offsets(self, beta: Floats, values: Floats) -> tuple[float, float]:
        return float(beta.sum()), 0.0

    def describe_steps(self, result: Machine) -> Json:
        basis = result.feature_form.basis
        signed_features = np.column_stack([basis(self.X), np.ones(len(self.y))]) * self.y[:, None]
        listed = [*range(min(len(basis), MAX_LISTED_WEIGHTS)), -1]
        steps: list[Json] = []
        counts, previous = [0] * len(self.y), np.zeros(len(basis) + 1)
        for row, weights, error_count in self.model.iterate_weights(basis, self.X, self.y):
            step = {"points": [], "alpha": [], "weights": weights[listed], "error_count": error_count}
            if row is not None:
                counts[row] += 1
                update = signed_features[row]
                step |= {"points": [row], "alpha": [counts[row]], "update": update[listed], "yg": update @ previous}
            steps.append(step)
            previous = weights
        return {
            "algorithm": "perceptron",
            "steps": steps,
            "outcome": "step_limit" if steps[-1]["error_count"] else "converged",
            "weight_count": len(basis),
        }
