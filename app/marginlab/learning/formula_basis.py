"""The basis of typed features."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from marginlab.core.deadline import check_deadline
from marginlab.core.expression import Expression, Variable, evaluate_expression
from marginlab.learning.arrays import Floats
from marginlab.learning.bases import Basis, split_rows


def select_coordinates(points: Floats, variable: Variable) -> Floats:
    """Return the value of `variable`. The last axis holds the coordinates, and has length 1 for a scalar."""
    return points if variable.index is None else points[..., variable.index, None]


@dataclass(frozen=True, eq=False)
class FormulaBasis(Basis):
    """φ_j(x) = expressions[j], which is NaN or infinite where it is undefined."""

    expressions: tuple[Expression, ...]
    arguments: Mapping[str, float]

    def __len__(self) -> int:
        return len(self.expressions)

    def __call__(self, X: Floats) -> Floats:
        values = np.empty((len(X), len(self)))
        for column, expression in enumerate(self.expressions):
            values[:, column, None] = self._evaluate(expression, lambda variable: select_coordinates(X, variable))
        return values

    @np.errstate(all="ignore")
    def evaluate_grid(self, weights: Floats, xs: Floats, ys: Floats) -> Floats:
        def evaluate_rows(rows: slice) -> None:
            # By broadcasting, a part that depends on one coordinate is computed once per row or column.
            axes = xs[None, :, None], ys[rows, None, None]

            def get_variable(variable: Variable) -> Floats:
                return (
                    np.concatenate(np.broadcast_arrays(*axes), -1) if variable.index is None else axes[variable.index]
                )

            for weight, expression in zip(weights, self.expressions, strict=True):
                total[rows, :, None] += weight * self._evaluate(expression, get_variable)

        total = np.zeros((len(ys), len(xs)))
        for rows in split_rows(len(ys), len(xs)):
            evaluate_rows(rows)
        return total

    @property
    def width(self) -> float:
        return 0.0

    @np.errstate(all="ignore")
    def _evaluate(self, expression: Expression, get_variable: Callable[[Variable], Floats]) -> Floats:
        check_deadline()
        return np.asarray(evaluate_expression(expression, self.arguments, get_variable=get_variable))
