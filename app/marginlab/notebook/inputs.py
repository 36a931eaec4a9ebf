"""From lists, arrays and data frames to a validated body of /api/fit. pandas is recognised without importing it."""

import math
from collections.abc import Sequence
from numbers import Integral, Real

import numpy as np
import orjson
from numpy.typing import ArrayLike

from marginlab.core.i18n import DEFAULT_LANGUAGE
from marginlab.core.json import Json, serialise_json
from marginlab.core.limits import MAX_DIMENSION, MAX_LABEL_LENGTH, MAX_MAGNITUDE, MAX_POINTS
from marginlab.learning.arrays import Floats
from marginlab.learning.labels import format_label, order_classes
from marginlab.learning.learner import TASKS, Learner, Task
from marginlab.learning.scaling import Scale
from marginlab.services.schemas.components import dump_spec
from marginlab.services.schemas.fit_request import FitRequest
from marginlab.services.validation import MalformedRequestError, describe_validation_errors, parse_request

# Of two Boolean labels True is ω1, as 1 is of 1 and 0.
_BOOLEAN_ORDER = ("True", "False")


def read_points(X: ArrayLike, parameter: str = "X") -> Floats:
    """Return `X` as an (n, d) array. A flat sequence is one column, and an empty one is an empty plane."""
    try:
        array = np.asarray(X)
        # numpy would convert dates to counts, and discard imaginary parts.
        if array.dtype.kind in "cmM":
            raise TypeError(f"its dtype is {array.dtype}")
        points = array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{parameter} must be rows of real numbers, all of one length: {error}") from None
    if points.ndim == 1:
        points = points[:, None] if len(points) else np.empty((0, 2))
    if points.ndim != 2 or not 1 <= points.shape[1] <= MAX_DIMENSION:
        raise ValueError(f"{parameter} must have 1 to {MAX_DIMENSION} columns, but its shape is {points.shape}")
    if len(points) > MAX_POINTS:
        raise ValueError(f"{parameter} has {len(points)} rows, more than the limit of {MAX_POINTS}")
    if len(invalid := np.argwhere(~(np.abs(points) <= MAX_MAGNITUDE))):
        row, column = invalid[0]
        raise ValueError(
            f"{parameter} has {points[row, column]} at row {row}, column {column}: "
            f"values must be finite and within ±{MAX_MAGNITUDE:g}"
        )
    return points


def read_axis_names(X: ArrayLike, dimension: int) -> list[str]:
    """Return max(2, dimension) names, from a data frame's columns or a series' name. One that is not text is empty."""
    columns = [getattr(X, "name", None)] if np.ndim(X) == 1 else getattr(X, "columns", ())
    names = [name[:MAX_LABEL_LENGTH] if isinstance(name, str) else "" for name in columns]
    return names + [""] * (max(2, dimension) - len(names))


def read_slice(
    pair: Sequence[int | str] | None, at: ArrayLike | None, names: Sequence[str], dimension: int
) -> tuple[list[int], Floats | None]:
    """Return the indices of the two features that a slice runs along, and the point that it passes through, if any."""
    if dimension <= 2 and not (pair is None and at is None):
        raise ValueError(f"pair and at choose a slice, which needs more than 2 features, not {dimension}")
    items = [0, 1] if pair is None else list(pair)
    indices = [names.index(item) if isinstance(item, str) and item and item in names else item for item in items]
    valid = [int(index) for index in indices if isinstance(index, Integral) and 0 <= int(index) < max(2, dimension)]
    if not len(indices) == len(set(valid)) == 2:
        raise ValueError(f"pair must be two different column names or indices below {dimension}, not {pair!r}")
    if at is None:
        return valid, None
    anchor = np.asarray(at, dtype=np.float64).ravel()
    if len(anchor) != dimension or not (np.abs(anchor) <= MAX_MAGNITUDE).all():
        raise ValueError(f"at must be {dimension} finite numbers within ±{MAX_MAGNITUDE:g}, not {anchor.tolist()}")
    return valid, anchor


def read_labels(values: ArrayLike, parameter: str) -> tuple[list[str], dict[str, object]]:
    """Return each value as the API's label, and the value of each label. Errors name `parameter`."""
    array = np.asarray(values, dtype=object)
    if array.ndim == 0 or array.shape[1:] not in ((), (1,)):
        raise ValueError(f"{parameter} must be one column of labels, but its shape is {array.shape}")
    items = array.ravel().tolist()
    labels = [_format_value(item) for item in items]
    for index, label in enumerate(labels):
        if not label.strip():
            raise ValueError(
                f"{parameter} has {items[index]!r} at index {index}: a label must be non-blank text or a finite number"
            )
    return labels, dict(zip(labels, items, strict=True))


def _format_value(value: object) -> str:
    """Return the label for `value`, which is empty if it is missing or of an unsupported type."""
    if isinstance(value, str | bool | np.bool_):
        return str(value)
    return format_label(float(value)) if isinstance(value, Real) and math.isfinite(value) else ""


def read_targets(values: ArrayLike) -> Floats:
    """Return a regression's `y` as one column of numbers."""
    targets = read_points(values, "y") if np.size(values) else np.empty((0, 1))
    if targets.shape[1] != 1:
        raise ValueError(f"y must be one column of targets, but its shape is {targets.shape}")
    return targets[:, 0].copy()


def choose_task(task: Task | None, model: Learner | None, has_y: bool) -> Task:
    """Return `task` or, by default, the first task of `model` that suits the presence of y."""
    if not isinstance(model, Learner | None):
        raise TypeError(f"model must be a MarginLab learner, such as SVM(Linear(), C=1), not {type(model).__name__}")
    tasks = model.tasks if model else TASKS
    task = task or ("density" if "density" in tasks and not has_y else tasks[0])
    if task not in tasks:
        raise ValueError(f"task must be {' or '.join(tasks)} for this model, not {task!r}")
    if not has_y and task != "density":
        raise ValueError(f"y is required for {task}")
    return task


def build_problem(points: Floats, outputs: Json, model: Learner, scale: Scale) -> Json:
    """Return the body of /api/fit, in plain JSON types. `outputs` has `labels` and `classes`, `targets`, or nothing."""
    for name in outputs.keys() & {"labels", "targets"}:
        if len(outputs[name]) != len(points):
            raise ValueError(f"X has {len(points)} rows, but y has {len(outputs[name])} {name}")
    problem = {"points": points, **outputs, "model": dump_spec(model), "scale": scale}
    # JSON has no NaN or infinity, and null would mean a hard margin or no prior.
    if any(value is not None and not math.isfinite(value) for value in model.get_arguments().values()):
        raise ValueError(f"model must have finite parameters or None, not {model.get_arguments()}")
    parse_problem(problem, points.shape[1])
    if (labels := outputs.get("labels")) is not None and outputs["classes"] is None:
        problem["classes"] = order_classes(labels, _BOOLEAN_ORDER if set(labels) <= set(_BOOLEAN_ORDER) else None)
    return dict(orjson.loads(serialise_json(problem)))


def parse_problem(problem: Json, dimension: int) -> FitRequest:
    """Parse a body of /api/fit, or raise ValueError with the API's message."""
    # A request with no points takes its dimension from the probe.
    content = serialise_json(problem | {"probe": [[0] * dimension]})
    try:
        return parse_request(FitRequest, content)
    except MalformedRequestError as error:
        raise ValueError(describe_validation_errors(error.errors, DEFAULT_LANGUAGE)["message"]) from None
