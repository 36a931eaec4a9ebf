"""`marginlab.show`, which is importable without the notebook extra."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from marginlab.core.json import Json
from marginlab.learning.kernels import Polynomial, RadialBasis
from marginlab.learning.learner import Learner, Task
from marginlab.learning.one_class import OneClass
from marginlab.learning.scaling import Scale
from marginlab.learning.svm import SVM
from marginlab.learning.svr import SVR
from marginlab.notebook.inputs import (
    build_problem,
    choose_task,
    read_axis_names,
    read_labels,
    read_points,
    read_slice,
    read_targets,
)

if TYPE_CHECKING:
    from marginlab.notebook.widget import Board

DEFAULT_MODELS: dict[Task, Learner] = {
    "classification": SVM(Polynomial(p=2, lam=1, theta=1), C=100),
    "regression": SVR(RadialBasis()),
    "density": OneClass(RadialBasis()),
}


def show(
    X: ArrayLike,
    y: ArrayLike | None = None,
    *,
    model: Learner | None = None,
    task: Task | None = None,
    scale: Scale = "none",
    classes: ArrayLike | None = None,
    pair: Sequence[int | str] | None = None,
    at: ArrayLike | None = None,
) -> Board:
    """Return the live board as a widget. Its attributes `X`, `y`, `model` and `classifier` follow the edits.

    `X` has 1 to 100 columns, whose names label the axes. `y` has one label per row, as text or a number.
    For a regression it has one target per row, and a density has none. `task` follows from `model` and `y`; give
    "regression" for least squares on targets, or for the default SVR.
    `scale` is "none", "symmetric", "unit" or "standard". `classes` orders the labels, with ω1 (g > 0) first.
    Above two columns the board opens on a slice along `pair`, two indices or names, with the other columns at their
    medians or at the values of the point `at`.
    """
    try:
        from marginlab.notebook.widget import Board
    except ModuleNotFoundError as error:
        message = f"marginlab.show needs the module {error.name!r}: install the extra marginlab[notebook]"
        raise ModuleNotFoundError(message, name=error.name) from error
    task = choose_task(task, model, has_y=y is not None)
    outputs: Json = {}
    label_values: dict[str, object] = {}
    if y is not None and task == "classification":
        labels, values = read_labels(y, "y")
        order, class_values = (None, {}) if classes is None else read_labels(classes, "classes")
        outputs, label_values = {"labels": labels, "classes": order}, class_values | values
    elif y is not None and task == "regression":
        outputs = {"targets": read_targets(y)}
    points = read_points(X)
    problem = build_problem(points, outputs, model or DEFAULT_MODELS[task], scale)
    dimension = points.shape[1]
    names = read_axis_names(X, dimension)
    indices, anchor = read_slice(pair, at, names, dimension)
    slice_state = {"features": indices} | ({} if anchor is None else {"anchor": "sliders", "values": anchor.tolist()})
    return Board({"problem": problem, "dimension": dimension, "axes": names, "slice": slice_state}, label_values)
