"""The failures of a typed formula that parses, but cannot be used on the training points."""

from marginlab.core.errors import FitFailure
from marginlab.learning.arrays import Floats

MAX_SHOWN_COORDINATES = 4


class InvalidFormula(FitFailure):
    """`points` has the point, or the pair (x, y), at which the formula fails, as the formula received it.

    Learners reorder their points, so `witness` is empty until `locate_points` fills it.
    """

    status = "invalid_formula"

    def __init__(self, cause: str, points: Floats, values: dict[str, object] | None = None) -> None:
        super().__init__(cause, points, values)
        self._cause, self.points, self._values = cause, points, values or {}
        self.witness: list[int] = []

    @property
    def cause(self) -> str:
        return self._cause

    @property
    def message_values(self) -> dict[str, object]:
        return self._values | {"x": _format_point(self.points[0]), "y": _format_point(self.points[-1])}

    def locate_points(self, X: Floats) -> None:
        """Set `witness` to the first row of X that equals each of `points`."""
        self.witness = sorted({int((point == X).all(axis=1).argmax()) for point in self.points})


def _format_point(point: Floats) -> str:
    items = [f"{value:g}" for value in point[:MAX_SHOWN_COORDINATES]] + ["…"] * (len(point) > MAX_SHOWN_COORDINATES)
    return f"({', '.join(items)})" if len(items) > 1 else items[0]
