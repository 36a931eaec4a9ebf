"""The one fitted-model type: a scaling, then one machine, or one per class against the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from marginlab.learning.arrays import Floats, Indices
from marginlab.learning.failures import NeedPoints, NeedTwoClasses
from marginlab.learning.formula_failures import InvalidFormula
from marginlab.learning.labels import order_classes
from marginlab.learning.learner import Learner, Task
from marginlab.learning.machine import Machine
from marginlab.learning.scaling import Scale, Scaling
from marginlab.learning.scores import Scores, build_scores


@dataclass(frozen=True, eq=False)
class Classifier:
    """`points` are unscaled; the machines work on `scaling(points)`. machines[k] is positive for classes[k].

    A regression or a density has one machine and no classes. A regression's targets are that machine's `y`.
    """

    classes: tuple[str, ...]
    points: Floats
    targets: Indices
    scaling: Scaling
    machines: tuple[Machine, ...]
    task: Task = "classification"

    def __repr__(self) -> str:
        point_count, dimension = self.points.shape
        parts = [
            f"{len(self.classes)} classes" if self.classes else self.task,
            f"{point_count} points in {dimension}-D",
        ]
        if self.machines[0].multipliers:
            parts.append(f"{len(self.support)} support vectors")
        if self.classes:
            parts.append(f"training error {100 * self.training_error:.3g}%")
        elif self.task == "regression":
            parts.append(f"RMSE {self.rmse:.3g}")
        return f"<Classifier: {', '.join(parts)}>"

    @property
    def has_margins(self) -> bool:
        """Whether the levels g = ±1 are margins."""
        return self.task == "classification" and self.machines[0].has_margins

    @property
    def has_boundary(self) -> bool:
        """Whether g = 0 is a boundary, as for classes or a one-class SVM. Otherwise g itself is the estimate."""
        return self.task == "classification" or (self.task == "density" and self.machines[0].has_margins)

    @cached_property
    def scores(self) -> Scores:
        return build_scores([machine.discriminant for machine in self.machines])

    def g(self, points: ArrayLike) -> Floats:
        """Return g at each point, with one row per machine."""
        X = self._scale_points(points)
        return np.array([machine.discriminant(X) for machine in self.machines])

    def predict(self, points: ArrayLike) -> list[Any]:
        """Return for each point its class, whether it is in a one-class SVM's region, or else g.

        A tie goes to the earlier class, and the region includes its boundary.
        """
        if self.classes:
            return self.get_labels(self.predict_indices(points))
        g, machine = self.g(points)[0], self.machines[0]
        if not self.has_boundary:
            return list(g.tolist())
        # A support vector on the boundary has g = 0 only within the solver's error.
        error = -np.delete(machine.g, self.outliers).min(initial=0)
        return list((g >= -2 * (machine.discriminant.noise + error)).tolist())

    def predict_indices(self, points: ArrayLike) -> Indices:
        """Return the index of each point's class, or -1 where g is not finite, as a typed formula may not be."""
        with np.errstate(all="ignore"):
            return choose_classes(self.scores.evaluate_points(self._scale_points(points)))

    def get_labels(self, indices: Indices) -> list[str | None]:
        return [self.classes[index] if index >= 0 else None for index in indices.tolist()]

    @cached_property
    def predicted(self) -> Indices:
        """The index of the predicted class of each training point."""
        scores = self.scores.convert_values(np.array([machine.g for machine in self.machines]))
        return np.asarray(scores.argmax(axis=0))

    @property
    def support(self) -> Indices:
        """The indices of the points that are a support vector of any machine."""
        alphas = [machine.multipliers.alpha for machine in self.machines if machine.multipliers]
        return np.flatnonzero(np.any(alphas, axis=0))

    @property
    def training_error(self) -> float:
        return np.count_nonzero(self.predicted != self.targets) / max(len(self.targets), 1)

    @property
    def rmse(self) -> float:
        """A regression's root-mean-square error on its training points."""
        return float(np.sqrt(np.square(self.machines[0].g - self.machines[0].y).mean()))

    @property
    def outliers(self) -> Indices:
        """The indices of the points outside a one-class SVM's region or an SVR's tube."""
        multipliers = self.machines[0].multipliers
        return np.flatnonzero(multipliers.slack if multipliers else [])

    @property
    def notes(self) -> list[str]:
        return [code for code in list_notes(self.machines) if self.has_boundary or code != "no_boundary"]

    def _scale_points(self, points: ArrayLike) -> Floats:
        X, dimension = np.asarray(points, dtype=np.float64), self.points.shape[1]
        if X.ndim > 1 and X.shape[-1] != dimension:
            raise ValueError(f"points must have {dimension} columns, as in training, not shape {X.shape}")
        return self.scaling(X.reshape(-1, dimension))


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """The input of every machine. `targets` indexes `classes`.

    With no classes `targets` is all 0, and the task is a regression on `values`, or a density if that is None.
    """

    classes: tuple[str, ...]
    points: Floats
    targets: Indices
    scale: Scale
    values: Floats | None = None

    @property
    def task(self) -> Task:
        return "classification" if self.classes else "density" if self.values is None else "regression"

    @cached_property
    def scaling(self) -> Scaling:
        return Scaling.fit(self.points, self.scale)

    @cached_property
    def X(self) -> Floats:
        """The scaled points."""
        return self.scaling(self.points)

    @cached_property
    def binary_labels(self) -> list[Floats]:
        """The y of each machine: the labels ±1, a regression's values, or all ones for a density."""
        if self.values is not None:
            return [self.values]
        machine_count = len(self.classes) if len(self.classes) > 2 else 1
        return [np.where(self.targets == index, 1.0, -1.0) for index in range(machine_count)]

    def train_machine(self, learner: Learner, index: int, hint: Floats | None = None) -> Machine:
        if self.task not in learner.tasks:
            raise ValueError(f"{type(learner).__name__} supports {' and '.join(learner.tasks)}, not {self.task}")
        # Overflow needs no warning, because every learner checks its result.
        with np.errstate(all="ignore"):
            try:
                return learner.train_on_classes(self.X, self.binary_labels[index], self.classes, self.targets, hint)
            except InvalidFormula as failure:
                failure.locate_points(self.X)
                raise

    def train(self, learner: Learner, hints: Sequence[Floats | None] = ()) -> Classifier:
        """`hints` is ignored unless it has an entry for each machine."""
        hints = hints if len(hints) == len(self.binary_labels) else [None] * len(self.binary_labels)
        return self.build_classifier([self.train_machine(learner, index, hint) for index, hint in enumerate(hints)])

    def build_classifier(self, machines: Sequence[Machine]) -> Classifier:
        return Classifier(self.classes, self.points, self.targets, self.scaling, tuple(machines), self.task)


def choose_classes(scores: Floats) -> Indices:
    """Return the index of the largest score along the first axis, or -1 where any score is not finite."""
    return np.where(np.isfinite(scores).all(axis=0), scores.argmax(axis=0), -1)


def list_notes(machines: Sequence[Machine]) -> list[str]:
    codes = [code for machine in machines for code in machine.notes]
    if all(machine.discriminant.is_constant for machine in machines):
        codes.append("no_boundary")
    return list(dict.fromkeys(codes))


def encode_labels(labels: Sequence[str], classes: Sequence[str]) -> Indices:
    """Return the index of each label in `classes`, or -1 for one that is absent."""
    indices = {name: index for index, name in enumerate(classes)}
    return np.array([indices.get(label, -1) for label in labels], dtype=np.intp)


def build_training_set(
    points: ArrayLike,
    labels: Sequence[str],
    classes: Sequence[str] | None = None,
    scale: Scale = "none",
    keeps_empty_classes: bool = False,
) -> TrainingSet:
    """Validate the input of `fit`, or raise NeedTwoClasses."""
    X = np.asarray(points, dtype=np.float64)
    names = tuple(classes) if keeps_empty_classes and classes else order_classes(labels, classes)
    if len(names) < 2:
        raise NeedTwoClasses
    if X.ndim != 2 or not X.shape[1] or len(X) != len(labels) or not np.isfinite(X).all():
        raise ValueError(f"points must be {len(labels)} rows of finite numbers, one per label; its shape is {X.shape}")
    targets = encode_labels(labels, names)
    if targets.min(initial=0) < 0:
        raise ValueError(f"labels has {labels[int(targets.argmin())]!r}, which is not in classes")
    return TrainingSet(names, X, targets, scale)


def build_unlabelled_set(points: ArrayLike, targets: ArrayLike | None = None, scale: Scale = "none") -> TrainingSet:
    """Return the input of a regression on `targets`, or of a density if that is None; or raise NeedPoints."""
    X = np.asarray(points, dtype=np.float64)
    values = None if targets is None else np.asarray(targets, dtype=np.float64)
    if X.ndim and not len(X):
        raise NeedPoints
    if X.ndim != 2 or not X.shape[1] or not np.isfinite(X).all():
        raise ValueError(f"points must be rows of finite numbers; its shape is {X.shape}")
    if values is not None and (values.shape != (len(X),) or not np.isfinite(values).all()):
        raise ValueError(f"targets must be {len(X)} finite numbers, one per point; its shape is {values.shape}")
    return TrainingSet((), X, np.zeros(len(X), dtype=np.intp), scale, values)


def fit(
    learner: Learner,
    points: ArrayLike,
    labels: Sequence[str] | None = None,
    classes: Sequence[str] | None = None,
    scale: Scale = "none",
    *,
    targets: ArrayLike | None = None,
) -> Classifier:
    """Train on (n, d) points, or raise a FitFailure. `targets` gives a regression, and no `labels` a density."""
    if labels is not None and targets is not None:
        raise ValueError("labels and targets are exclusive: give labels to classify, or targets to regress")
    if labels is None or learner.tasks == ("density",):
        return build_unlabelled_set(points, targets, scale).train(learner)
    if learner.tasks == ("regression",):
        raise ValueError(f"learner {type(learner).__name__} needs targets=, not labels")
    if learner.weighted_labels and (unknown := set(learner.weighted_labels).difference(labels, classes or ())):
        raise ValueError(f"class_weights has {min(unknown)!r}, which is in neither labels nor classes")
    # Given weights need no examples of their two classes.
    keeps_empty_classes = not learner.is_trainable and classes is not None and len(classes) == 2
    return build_training_set(points, labels, classes, scale, keeps_empty_classes).train(learner)
