"""The common result of every format's reader: rows of cells, within the limits."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from marginlab.core.deadline import check_deadline
from marginlab.core.errors import InputError
from marginlab.core.i18n import Message
from marginlab.core.limits import MAX_POINTS

# More than the points, since rows may be skipped.
MAX_ROWS = 2 * MAX_POINTS
MAX_COLUMNS = 1000
MAX_CELLS = 1_000_000

# Only a workbook has cells that are numbers already.
Cell = str | float
Mark = Literal[".", ","]


class Verbatim(str):
    """A cell that its format declares to be a value, even if it reads like a missing one, such as NA."""

    __slots__ = ()


class Row(NamedTuple):
    line: int
    cells: list[Cell]


@dataclass(frozen=True, slots=True)
class Grid:
    """The rows that are not blank, and whatever the format says about them.

    `delimiter` is " " for aligned columns, and None where cells cannot shift into another column. `notes` and
    `title_lines` account for what the reader left out. A sparse format has no trace of last columns that are all 0.
    """

    rows: list[Row]
    delimiter: str | None = None
    names: list[str] | None = None
    label: str | None = None
    notes: tuple[Message, ...] = ()
    title_lines: tuple[int, ...] = ()
    is_sparse: bool = False


def collect_rows(rows: Iterable[Row]) -> list[Row]:
    """Return the rows that are not blank, or raise an InputError as soon as a limit is exceeded."""
    kept: list[Row] = []
    width = 0
    for row in rows:
        check_deadline()
        if any(map(str.strip, map(str, row.cells))):
            kept.append(row)
            width = max(width, len(row.cells))
            if len(kept) > MAX_ROWS:
                raise InputError(Message("import.tooManyPoints"))
            if width > MAX_COLUMNS or width * len(kept) > MAX_CELLS:
                raise InputError(Message("import.tooWide"))
    return kept
