"""The request of /api/fit, and the extensions of it that other requests build on."""

import itertools
from collections.abc import Callable
from functools import cached_property, wraps
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import ConfigDict, Field, model_validator

from marginlab.core.errors import InputError
from marginlab.core.i18n import Language, Message
from marginlab.core.limits import MAX_CELLS, MAX_CLASSES, MAX_DIMENSION, MAX_POINTS
from marginlab.core.notation import Notation, use_notation
from marginlab.geometry.slices import Slice
from marginlab.geometry.view import default_view
from marginlab.learning.arrays import Floats
from marginlab.learning.classifier import Classifier, TrainingSet, build_training_set, build_unlabelled_set, fit
from marginlab.learning.failures import FitFailure, OutOfTime, TooManyFeatures
from marginlab.learning.features import Terms
from marginlab.learning.formulas import find_formulas
from marginlab.learning.learner import TASKS, Task
from marginlab.learning.linear import Manual
from marginlab.learning.scaling import Scale, Scaling
from marginlab.services.messages import build_failure_message
from marginlab.services.schemas.components import ModelSpec
from marginlab.services.schemas.fields import Label, LargeReal, Real, Schema
from marginlab.services.schemas.hint import MachineHint

# Points times machines, up to which a fit is expected to take milliseconds.
MAX_LIGHT_SIZE = 1200
# With this many features, a point counts twice.
DOUBLE_COST_DIMENSION = 12
# A baseline solves a dense system, which no deadline interrupts.
MAX_LIGHT_BASELINE_POINTS = 300

Row = Annotated[list[Real], Field(min_length=1, max_length=MAX_DIMENSION, fail_fast=True)]
Rows = Annotated[list[Row], Field(max_length=MAX_POINTS, fail_fast=True)]
Labels = Annotated[list[Label], Field(max_length=MAX_POINTS, fail_fast=True)]
Targets = Annotated[list[Real], Field(max_length=MAX_POINTS, fail_fast=True)]
Vector = Annotated[list[LargeReal], Field(min_length=1, max_length=MAX_DIMENSION, fail_fast=True)]
View = Annotated[list[tuple[LargeReal, LargeReal]], Field(min_length=1, max_length=2)]

EXAMPLE: dict[str, Any] = {
    "points": [[0, 1], [1, 0], [0, 0], [1, 1]],
    "labels": ["A", "A", "B", "B"],
    "model": {"type": "svm", "C": None, "kernel": {"type": "polynomial", "p": 2, "lambda": 1, "theta": 1}},
}


def convert_rows(rows: list[list[float]], dimension: int, field: str) -> Floats:
    """Return the (n, dimension) array, or raise an InputError that names `field`."""
    if set(map(len, rows)) - {dimension}:
        raise InputError(Message("request.rowLength", field=field, count=dimension))
    if len(rows) * dimension > MAX_CELLS:
        raise InputError(
            Message("request.tooManyCells", field=field, rows=len(rows), columns=dimension, limit=MAX_CELLS)
        )
    return np.fromiter(itertools.chain.from_iterable(rows), np.float64).reshape(-1, dimension)


def validate_view(view: View, axis_count: int) -> None:
    axes = view[:axis_count]
    if len(axes) < axis_count or any(high - low <= 1e-12 * abs(high) + 1e-100 for low, high in axes):
        raise InputError(Message("request.emptyView"))


class SliceSpec(Schema):
    """The plane x = origin + u·axes[0] + v·axes[1], in the units of the points."""

    origin: Vector
    axes: list[Vector] = Field(min_length=2, max_length=2)

    @property
    def plane(self) -> Slice:
        return Slice(np.array(self.origin), np.array(self.axes))

    def validate_plane(self, scaling: Scaling) -> None:
        convert_rows([self.origin, *self.axes], len(scaling.factor), "slice")
        self.plane.scale_axes(scaling)


class Shown(Schema):
    """Which geometry of three or more classes to trace, in 2-D or on a slice."""

    machines: list[Label] | None = Field(
        None, max_length=MAX_CLASSES, description="The classes whose own machines to trace; all by default."
    )
    borders: bool = Field(True, description="Trace the borders and the regions of the classes.")


class FitRequest(Schema):
    """Points, with their labels or targets if they have any, and the model to train on them."""

    # A request of any other task is refused.
    supported_tasks: ClassVar[tuple[Task, ...]] = TASKS

    model_config = ConfigDict(json_schema_extra={"examples": [EXAMPLE]})

    points: Rows = Field(description="Rows of equal length, from 1 to 100 numbers.")
    labels: Labels = Field(default_factory=list, description="One per point, to classify. A density needs none.")
    targets: Targets | None = Field(None, description="In place of `labels`: one number per point, to regress on.")
    model: ModelSpec
    classes: list[Label] | None = Field(None, max_length=MAX_CLASSES, description="Their order; the first is ω1.")
    scale: Scale = "none"
    view: View | None = Field(None, description="[min, max] per axis, to trace lines in.")
    slice: SliceSpec | None = Field(None, description="The plane to trace on; `view` and lines are then in (u, v).")
    probe: Rows = Field(default_factory=list, description="Further points at which to evaluate g.")
    fill: bool = Field(False, description="Also return regions and margin bands.")
    slacks: bool = Field(False, description="Also return slack segments, unless there is a `slice`.")
    portable: bool = Field(False, description="Also return `fitted`, for /api/trace.")
    shown: Shown = Shown()
    hint: list[MachineHint] = Field(
        default_factory=list, fail_fast=True, description="One per machine, from an earlier fit. It only saves time."
    )
    baseline: bool = Field(False, description="For svr: also return least squares on the same φ.")

    @cached_property
    def task(self) -> Task:
        if self.targets is not None:
            return "regression"
        tasks = self.model.tasks
        is_density = tasks == ("density",) or ("density" in tasks and "labels" not in self.model_fields_set)
        return "density" if is_density else "classification"

    @cached_property
    def dimension(self) -> int:
        if rows := self.points or self.probe:
            return len(rows[0])
        return len(self.slice.origin if self.slice else self.view or (0, 0))

    @cached_property
    def scaling(self) -> Scaling:
        return Scaling.fit(self.X, self.scale)

    @cached_property
    def X(self) -> Floats:
        return convert_rows(self.points, self.dimension, "points")

    @cached_property
    def probe_points(self) -> Floats:
        return convert_rows(self.probe, self.dimension, "probe")

    @cached_property
    def resolved_view(self) -> Floats:
        """`view` or its default, with one row (min, max) per axis of the slice, or else of the points."""
        if self.view:
            return np.array(self.view[: self.dimension])
        return default_view(self.slice.plane.project(self.X, self.scaling) if self.slice else self.X)

    @cached_property
    def is_light(self) -> bool:
        if self.baseline and len(self.points) > MAX_LIGHT_BASELINE_POINTS:
            return False
        class_count = len(set(self.labels))
        size = (len(self.points) + len(self.probe) // 4) * (class_count if class_count > 2 else 1)
        return size * (1 + (self.dimension > 2) * self.dimension / DOUBLE_COST_DIMENSION) <= MAX_LIGHT_SIZE

    def build_training_set(self) -> TrainingSet:
        """Return the input of every machine, or raise NeedTwoClasses or NeedPoints."""
        if self.task != "classification":
            return build_unlabelled_set(self.X, self.targets, self.scale)
        return build_training_set(self.X, self.labels, self.classes, self.scale)

    def fit_classifier(self) -> Classifier:
        """Train the model, or raise a FitFailure."""
        if self.task != "classification" or self.model.is_trainable:
            hints = [hint.build_multipliers(len(self.X)) for hint in self.hint[: MAX_CLASSES + 1]]
            return self.build_training_set().train(self.model, hints)
        return fit(self.model, self.X, self.labels, self.classes, self.scale)

    def try_fit_classifier(self) -> Classifier | None:
        """Return None if the problem has no classifier. OutOfTime is raised, since a longer deadline may give one."""
        try:
            return self.fit_classifier()
        except OutOfTime:
            raise
        except FitFailure:
            return None

    def require_task(self, *tasks: Task) -> None:
        if self.task not in tasks:
            raise InputError(Message("request.unsupportedTask", task=Message(f"request.tasks.{self.task}")))

    @model_validator(mode="after")
    def _validate_problem(self) -> Self:
        _ = self.X, self.probe_points
        self._validate_task()
        if self.task == "classification":
            self._validate_classes()
        self._validate_view()
        self._validate_formulas()
        self._validate_features()
        return self

    def _validate_task(self) -> None:
        self.require_task(*self.supported_tasks)
        if self.task not in self.model.tasks:
            key = "request.needsTargets" if self.targets is None else "request.takesNoTargets"
            raise InputError(Message(key, model=self.model.type_name))
        if self.targets is not None:
            if self.labels:
                raise InputError(Message("request.labelsAndTargets"))
            if len(self.targets) != len(self.points):
                raise InputError(Message("request.targetCount", targets=len(self.targets), points=len(self.points)))

    def _validate_classes(self) -> None:
        if len(self.labels) != len(self.points):
            raise InputError(Message("request.labelCount", labels=len(self.labels), points=len(self.points)))
        present, limit = set(self.labels), MAX_CLASSES if self.model.is_trainable else 2
        if len(present) > limit:
            raise InputError(Message("request.tooManyClasses", count=len(present), limit=limit))
        if self.classes is not None:
            if len(set(self.classes)) < len(self.classes):
                raise InputError(Message("request.duplicateClass"))
            if unknown := present.difference(self.classes):
                raise InputError(Message("request.unknownLabel", label=min(unknown)))
        if unknown := set(self.model.weighted_labels).difference(present, self.classes or ()):
            raise InputError(Message("request.unknownWeightedLabel", label=min(unknown)))

    def _validate_view(self) -> None:
        if self.slice:
            self.slice.validate_plane(self.scaling)
        if self.view:
            validate_view(self.view, min(self.dimension, 2))

    def _validate_formulas(self) -> None:
        if self.points or not self.model.is_trainable:
            for formula in find_formulas(self.model.get_kernel()):
                formula.require_dimension(self.dimension)

    def _validate_features(self) -> None:
        model, features = self.model, self.model.get_kernel().get_features()
        # With no points the status is need_two_classes whatever the terms, unless the weights are given.
        terms = features.terms if isinstance(features, Terms) and (self.points or not model.is_trainable) else ()
        if any(len(term.powers) != self.dimension for term in terms):
            raise InputError(Message("request.rowLength", field="model.features.terms.powers", count=self.dimension))
        if not isinstance(model, Manual):
            return
        try:
            count = model.features.count_features(self.X)
        except TooManyFeatures as failure:
            raise InputError(build_failure_message(failure)) from None
        if len(model.w) != count:
            raise InputError(Message("request.weightCount", count=count))


class TextRequest(FitRequest):
    """A problem whose response is text to read."""

    supported_tasks: ClassVar[tuple[Task, ...]] = ("classification",)

    notation: Notation = Field(
        "course",
        description="standard writes b, γ and 2/‖w‖ for w0, λ and 1/‖w‖. Fields and their values do not change.",
    )


def render_in_notation[Request: TextRequest, Result](
    service: Callable[[Request, Language], Result],
) -> Callable[[Request, Language], Result]:
    """Decorate `service` so that its text follows the request's `notation`."""

    @wraps(service)
    def run_service(request: Request, language: Language) -> Result:
        with use_notation(request.notation):
            return service(request, language)

    return run_service


class MachineRequest(TextRequest):
    """The body of /api/fit, and which of its machines is meant."""

    positive: Label | None = Field(None, description="Of three or more classes, the one set against the rest.")
    numbers: list[Annotated[int, Field(ge=0, le=MAX_POINTS)]] | None = Field(
        None, max_length=MAX_POINTS, description="The number to display for each point; 1, 2, … by default."
    )

    @property
    def point_numbers(self) -> list[int]:
        return self.numbers or list(range(1, len(self.points) + 1))

    def find_machine_index(self, classes: tuple[str, ...]) -> int:
        return classes.index(self.positive) if self.positive is not None and len(classes) > 2 else 0

    @model_validator(mode="after")
    def _validate_machine(self) -> Self:
        if self.numbers is not None and len(self.numbers) != len(self.points):
            raise InputError(Message("request.numberCount"))
        if self.positive is not None and self.positive not in self.labels:
            raise InputError(Message("request.unknownPositive"))
        return self


class HeldOutRequest(TextRequest):
    """A problem whose `probe` points are a test set."""

    probe_labels: Labels = Field(default_factory=list, description="The true class of each probe.")
    probe_targets: Targets = Field(default_factory=list, description="For a regression: the target of each probe.")

    @model_validator(mode="after")
    def _validate_probe_labels(self) -> Self:
        if self.task == "regression" and len(self.probe_targets) != len(self.probe):
            raise InputError(Message("request.probeTargetCount", count=len(self.probe_targets), points=len(self.probe)))
        if self.task == "classification" and len(self.probe_labels) != len(self.probe):
            raise InputError(Message("request.probeLabelCount", labels=len(self.probe_labels), points=len(self.probe)))
        return self
