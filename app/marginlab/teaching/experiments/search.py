"""Model selection for the SVM: the validation error over a grid of C and one parameter of the kernel."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import cast

import numpy as np

from marginlab.core.deadline import check_deadline
from marginlab.core.limits import MAX_MAGNITUDE, MIN_POSITIVE
from marginlab.learning.components import ComponentField
from marginlab.learning.failures import FitFailure
from marginlab.learning.kernels import Kernel
from marginlab.learning.machine import Machine
from marginlab.learning.svm import SVM, SVMTrainer
from marginlab.teaching.experiments.validation import Split

GRID_C = tuple(2.0**power for power in range(-5, 16, 2))
GRID_LAMBDA = tuple(2.0**power for power in range(-15, 4, 2))
GRID_DEGREE = (1, 2, 3, 4, 5)
SWEEP_C = tuple(2.0**power for power in range(-15, 16, 2))
# A fine grid reaches the neighbouring cells of the coarse one, in a quarter of its step.
FINE_FACTORS = tuple(2.0 ** (step / 2) for step in range(-4, 5))

# An error count, or the failure that prevented one.
Outcome = int | FitFailure


@dataclass(frozen=True, slots=True)
class Grid:
    """One column per value of C, and one row per value of the kernel's `field`. Without a field there is one row.

    Every cell has the other parameters of `model`, and its class weights.
    """

    model: SVM
    field: ComponentField | None
    C: Sequence[float]
    values: Sequence[float]

    @property
    def row_models(self) -> list[SVM]:
        if self.field is None:
            return [self.model]
        kernels = (replace(self.model.kernel, **{self.field.attribute: value}) for value in self.values)
        return [replace(self.model, kernel=kernel) for kernel in kernels]

    def build_learner(self, row: int, column: int) -> SVM:
        return replace(self.row_models[row], C=self.C[column])


def list_searchable_fields(kernel: Kernel) -> dict[str, ComponentField]:
    """Return the kernel's positive hyperparameters, by their name in the API."""
    fields = kernel.list_fields()
    return {field.name: field for field in fields if field.hyperparameter and field.hyperparameter.bounds[0] > 0}


def build_coarse_grid(model: SVM, field: ComponentField | None) -> Grid:
    if field is None:
        return Grid(model, None, SWEEP_C, ())
    return Grid(model, field, GRID_C, _filter_values(GRID_DEGREE if field.annotation is int else GRID_LAMBDA, field))


def build_fine_grid(centre: SVM, field: ComponentField | None) -> Grid:
    """Return a grid around the parameters of `centre`, which must have a soft margin."""
    assert centre.C is not None
    C = [value for factor in FINE_FACTORS if MIN_POSITIVE <= (value := centre.C * factor) <= MAX_MAGNITUDE]
    if field is None:
        return Grid(centre, None, C, ())
    value = getattr(centre.kernel, field.attribute)
    values = [value - 1, value, value + 1] if field.annotation is int else [value * factor for factor in FINE_FACTORS]
    return Grid(centre, field, C, _filter_values(values, field))


def _filter_values(values: Sequence[float], field: ComponentField) -> list[float]:
    assert field.hyperparameter
    low, high = field.hyperparameter.bounds
    return [value for value in values if low <= value <= high]


@np.errstate(all="ignore")
def count_errors_per_C(model: SVM, split: Split, values: Sequence[float]) -> list[Outcome]:
    """Return the held-out errors at each C. `values` must ascend: each solution is a warm start for the next."""
    training_set = split.training_set
    weights = model.compute_weights(training_set.classes, training_set.targets)
    # One machine at a time, since the cached Gram matrices of several would not fit in memory.
    trainers = (SVMTrainer(model.kernel, training_set.X, y, weights) for y in training_set.binary_labels)
    sweeps = [_train_per_C(trainer, values) for trainer in trainers]

    @cache
    def count_errors(*results: Machine | FitFailure) -> Outcome:
        if failures := [result for result in results if isinstance(result, FitFailure)]:
            return failures[0]
        try:
            return split.held_out.count_errors(training_set.build_classifier(cast(Sequence[Machine], results)))
        except FitFailure as failure:
            return failure.with_traceback(None)

    return [count_errors(*results) for results in zip(*sweeps, strict=True)]


def _train_per_C(trainer: SVMTrainer, values: Sequence[float]) -> list[Machine | FitFailure]:
    results: list[Machine | FitFailure] = []
    for C in values:
        if results and _is_final_optimum(results[-1]):
            results.append(results[-1])
            continue
        try:
            check_deadline()
            results.append(trainer.train(C))
        except FitFailure as failure:
            results.append(failure.with_traceback(None))
    return results


def _is_final_optimum(result: Machine | FitFailure) -> bool:
    """Whether `result` is the optimum at every larger C too: the dual is convex, and no α is at its bound."""
    if isinstance(result, FitFailure) or result.multipliers is None or result.norm is None:
        return False
    return not len(result.multipliers.bounded)


def pool_outcomes(outcomes: Sequence[Outcome]) -> Outcome:
    """Sum the folds of one cell. If any failed so does the cell, since the others alone would bias its error."""
    total = 0
    for outcome in outcomes:
        if isinstance(outcome, FitFailure):
            return outcome
        total += outcome
    return total
