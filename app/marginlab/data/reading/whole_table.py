"""Every column and row of a file, parsed, so that the page can choose other columns without the file."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from marginlab.core.deadline import check_deadline
from marginlab.core.i18n import Message
from marginlab.core.limits import MAX_CLASSES, MAX_LABEL_LENGTH
from marginlab.data.export.spreadsheet import Value, unescape_cell
from marginlab.data.reading.cells import is_missing, normalise_cell
from marginlab.data.reading.column_selection import ColumnSelection, list_identifiers
from marginlab.data.reading.column_values import read_labels
from marginlab.data.reading.exported_table import ExportedColumns
from marginlab.data.reading.grid import Cell
from marginlab.data.reading.table import Column, Table
from marginlab.learning.labels import format_label, order_classes


@dataclass(frozen=True, slots=True)
class TableColumn:
    """`name` is the header, which may be empty. `classes` orders the values, if they are few enough to be classes."""

    name: str
    numeric: bool
    identifier: bool
    classes: Sequence[str]


@dataclass(frozen=True, slots=True)
class WholeTable:
    """`features` and `label` index `columns`; `test` indexes `rows`.

    `label` holds the classes or the targets, and is None for a density. A sparse file omits columns that are all 0.
    """

    columns: list[TableColumn]
    rows: Sequence[Sequence[Value]]
    lines: list[int]
    features: list[int]
    label: int | None
    test: list[int]
    sparse: bool


def read_whole_table(
    table: Table,
    selection: ColumnSelection,
    rows: Sequence[int],
    read_numbers: Callable[[Column], Sequence[float | Message]],
    is_sparse: bool,
) -> WholeTable:
    """Return `rows` of `table`, without an exported table's results, which would reveal a hidden solution."""
    exported = ExportedColumns(table)
    used = [*selection.axes, selection.response]
    columns = [column for column in table.columns if column in used or column not in exported.generated]

    def read_text(cell: Cell) -> str | None:
        if exported.data and isinstance(cell, str):
            return unescape_cell(cell) or None
        return None if is_missing(cell) else normalise_cell(cell) or None

    def read_values(column: Column) -> list[Value]:
        check_deadline()
        parsed: Sequence[Value | Message] = [None] * len(column.cells)
        if column is selection.response and selection.task == "classification":
            parsed = read_labels(column, column is exported.response)
        elif column.is_numeric or column in used:
            parsed = read_numbers(column)
        return [
            value if isinstance(value := parsed[row], float | str) else read_text(column.cells[row]) for row in rows
        ]

    values = list(map(read_values, columns))
    identifiers = list_identifiers(table.columns)
    test_rows = exported.list_test_rows()
    return WholeTable(
        [
            TableColumn(
                exported.get_title(column)[:MAX_LABEL_LENGTH],
                column.is_numeric,
                column in identifiers,
                _list_classes(cells),
            )
            for column, cells in zip(columns, values, strict=True)
        ],
        list(zip(*values, strict=True)),
        [table.lines[row] for row in rows],
        list(map(columns.index, selection.axes)),
        columns.index(selection.response) if selection.response else None,
        [index for index, row in enumerate(rows) if row in test_rows],
        is_sparse,
    )


def _list_classes(values: list[Value]) -> Sequence[str]:
    distinct = {value for value in values if value is not None}
    if len(distinct) > MAX_CLASSES:
        return ()
    labels = (value if isinstance(value, str) else format_label(value) for value in distinct)
    return order_classes(label for label in labels if len(label) <= MAX_LABEL_LENGTH)
