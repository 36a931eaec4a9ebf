"""The input of every step: the problem, its solution if there is one, and the points that fit on the page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from marginlab.teaching import notation
from marginlab.teaching.blocks import Cell, Formula, Table
from marginlab.teaching.feature_map import FeatureMap
from marginlab.teaching.formula_exact import Polynomials
from marginlab.teaching.problem import Problem
from marginlab.teaching.solution import NEGLIGIBLE_FRACTION, Solution
from marginlab.teaching.surds import Value, build_object_array, is_rounded, recover_exact

MAX_ROWS = 12
MAX_MATRIX = 8


def format_plain_features(feature_map: FeatureMap) -> list[str]:
    """Write each feature without its factor; a constant is the empty string."""
    if isinstance(plain := feature_map.plain, Polynomials):
        names = [notation.format_monomial(row) for row in plain.powers]
        sums = (notation.format_combination(column, names) for column in plain.coefficients.T)
        return ["" if latex == "1" else latex if latex in names else notation.parenthesise(latex) for latex in sums]
    return (
        [notation.format_monomial(row) for row in feature_map.powers]
        if feature_map.powers
        else notation.format_basis(feature_map.plain)
    )


def format_features(feature_map: FeatureMap) -> list[str]:
    assert feature_map.factors is not None
    pairs = zip(feature_map.factors.tolist(), format_plain_features(feature_map), strict=True)
    return [notation.format_term(recover_exact(f) if isinstance(f, float) else f, name) for f, name in pairs]


def format_polynomial(feature_map: FeatureMap, coefficients: Sequence[Value], w0: Value = 0) -> str:
    """Format "= Σ coefficient·feature + w0", with like terms collected."""
    names, values = format_plain_features(feature_map), build_object_array(coefficients)
    if expansion := feature_map.expansion:
        names = [notation.format_monomial(row) for row in expansion.powers]
        if is_rounded(coefficients):
            terms = expansion.rounded_coefficients * values.astype(float)
            sums = terms.sum(axis=1)
            values = np.where(np.abs(sums) > NEGLIGIBLE_FRACTION * np.abs(terms).sum(axis=1), sums, 0.0)
        else:
            values = expansion.coefficients @ values
    collected: dict[str, Value] = {}
    for name, value in zip([*names, ""], build_object_array([*values.tolist(), w0]), strict=True):
        collected[name] = collected.pop(name) + value if name in collected else value
    kept = {name: value for name, value in collected.items() if value != 0}
    return f"{notation.choose_relation(*kept.values())} {notation.format_combination(kept.values(), kept)}"


def join_terms(left: str, relation: str, terms: Sequence[tuple[str, int | None]]) -> Formula:
    """Format left = Σ terms, where each signed term may belong to a point."""
    (first, first_row), *others = terms or [("0", None)]
    signed = [(f"{{}} - {{{t[1:]}}}" if t[0] == "-" else f"{{}} + {{{t}}}", row) for t, row in others]
    return Formula([*[(left, None)] * bool(left), (f"{{}} {relation} {{{first}}}", first_row), *signed])


@dataclass(frozen=True, eq=False)
class SolutionContext:
    """`numbers` are the points' displayed numbers. `selected` is a row that is always shown.

    Unless `prefers_support`, the rows that are shown reveal nothing about the solution, which may be hidden.
    """

    float_problem: Problem
    solution: Solution | None
    numbers: Sequence[int]
    selected: int | None = None
    prefers_support: bool = False

    @property
    def problem(self) -> Problem:
        """The problem as it is stated: exact if it can be, even where its solution is not."""
        return self.float_problem.exact or self.float_problem

    @property
    def size(self) -> int:
        return len(self.numbers)

    @property
    def max_weight_count(self) -> int:
        """The length up to which w is written in full. It always is with one weight per input."""
        return max(notation.MAX_TERMS, self.float_problem.points.shape[1])

    @cached_property
    def _rows_by_priority(self) -> list[int]:
        """The two classes alternate. Preferred support vectors go first, and among them the free ones."""
        y, solution = self.float_problem.y * (self.float_problem.task == "classification"), self.solution
        rank = np.zeros(self.size)
        if self.prefers_support and solution and solution.alpha is not None:
            rank[solution.support] = -1
            rank[solution.free] = -2
        position = np.zeros(self.size)
        for group in np.unique(3 * rank + y):
            position[3 * rank + y == group] = np.arange(np.count_nonzero(3 * rank + y == group))
        order: list[int] = np.lexsort((position, rank))[:MAX_ROWS].tolist()
        return order

    def select_rows(self, max_count: int = MAX_ROWS) -> list[int]:
        """Return the points to show, in order."""
        rows = self._rows_by_priority[:max_count]
        return sorted(rows if self.selected is None or self.selected in rows else [*rows[:-1], self.selected])

    def select_matrix_rows(self, abridged_count: int) -> list[int]:
        """Return all the points if a matrix of them fits, and otherwise `abridged_count` of them."""
        return self.select_rows(MAX_MATRIX if self.size <= MAX_MATRIX else abridged_count)

    def format_symbol(self, letter: str, row: int) -> str:
        return f"{letter}_{{{self.numbers[row]}}}"

    def format_x(self, row: int) -> str:
        return self.format_symbol(r"\mathbf{x}", row)

    def build_table(
        self, header: Sequence[Cell], build_cells: Callable[[int], Sequence[Cell]], max_count: int = MAX_ROWS
    ) -> Table:
        """Return a table with one row per point, and a last row of dots if some are omitted."""
        rows = self.select_rows(max_count)
        body: list[Sequence[Cell]] = [[str(self.numbers[row]), *build_cells(row)] for row in rows]
        is_truncated = self.size > len(rows)
        return Table(
            ["i", *header], body + [[r"\vdots"] * (len(header) + 1)] * is_truncated, rows + [None] * is_truncated
        )
