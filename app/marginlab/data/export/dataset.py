"""The input of every export."""

from collections.abc import Sequence
from dataclasses import dataclass

from marginlab.core.i18n import DEFAULT_LANGUAGE, Language
from marginlab.learning.arrays import Floats
from marginlab.learning.learner import Task
from marginlab.learning.scaling import Scale


@dataclass(frozen=True, slots=True, eq=False)
class Dataset:
    """The training points, the held-out ones, and the axes' names, of which any may be empty.

    Only classification has labels and classes, and only regression has targets.
    """

    points: Floats
    labels: Sequence[str]
    test_points: Floats
    test_labels: Sequence[str]
    classes: Sequence[str]
    scale: Scale
    axes: Sequence[str] = ()
    language: Language = DEFAULT_LANGUAGE
    task: Task = "classification"
    targets: Sequence[float] = ()
    test_targets: Sequence[float] = ()

    @property
    def dimension(self) -> int:
        return int(self.points.shape[1])

    def get_axis_names(self) -> list[str]:
        names = [*self.axes, *[""] * self.dimension][: self.dimension]
        return [name.strip() or f"x{number}" for number, name in enumerate(names, 1)]
