"""The values of a column, as numbers or as classes, with the reason for each cell that has none."""

from collections.abc import Sequence

from marginlab.core.deadline import check_deadline
from marginlab.core.errors import InputError
from marginlab.core.i18n import Message
from marginlab.core.limits import MAX_LABEL_LENGTH, MAX_MAGNITUDE
from marginlab.data.export.spreadsheet import unescape_cell
from marginlab.data.reading.cells import (
    infer_marks,
    is_missing,
    normalise_cell,
    parse_candidates,
    parse_label,
    parse_plain_column,
)
from marginlab.data.reading.grid import Cell, Mark
from marginlab.data.reading.table import Column, Table


def read_labels(column: Column, is_exported: bool) -> list[str | Message]:
    """Return each cell's class, or the reason why it has none."""
    labels_by_cell = {cell: _read_label(cell, column.name, is_exported) for cell in set(column.cells)}
    names = {name for name in labels_by_cell.values() if isinstance(name, str)}
    # An accountant's format writes the class -1 as (1) or 1-. Among other classes, those may be names.
    if not is_exported and len(names) == 2 and "1" in names:
        labels_by_cell |= {cell: "-1" for cell in labels_by_cell if -1 in parse_candidates(cell).values()}
    return [labels_by_cell[cell] for cell in column.cells]


def _read_label(cell: Cell, name: str, is_exported: bool) -> str | Message:
    """Return the class, or the reason why there is none.

    In an exported table even “NA” or “1.0” is a class's literal name.
    """
    check_deadline()
    label = (
        unescape_cell(cell) if is_exported and isinstance(cell, str) else "" if is_missing(cell) else parse_label(cell)
    )
    if not label.strip():
        return Message("import.missingValue", name=name)
    return Message("import.labelTooLong", name=name) if len(label) > MAX_LABEL_LENGTH else label


def read_numbers(
    column: Column, table: Table, decimal: Mark | None, default_mark: Mark | None
) -> Sequence[float | Message]:
    """Return each cell's value, or the reason why it has none."""
    for candidate_mark in infer_marks(map(parse_candidates, column.sample)):
        if decimal in (None, candidate_mark) and (plain_values := parse_plain_column(column.cells, candidate_mark)):
            return plain_values
    found = []
    for cell in column.cells:
        check_deadline()
        found.append(parse_candidates(cell))
    inferred_marks = infer_marks(found) or infer_marks(
        parse_candidates(cell) for other in table.columns[:50] if other.is_numeric for cell in other.sample
    )
    mark = decimal or (inferred_marks.pop() if len(inferred_marks) == 1 else None)
    values: list[float | Message] = []
    for line, cell, options in zip(table.lines, column.cells, found, strict=True):
        if not options:
            values.append(
                Message(
                    "import.missingValue" if is_missing(cell) else "import.notANumber",
                    name=column.name,
                    cell=_truncate_cell(cell),
                )
            )
            continue
        value, *others = set(options.values())
        if others:
            resolved_mark = mark or (
                default_mark if not inferred_marks and default_mark and default_mark in str(cell) else None
            )
            if resolved_mark is None:
                raise InputError(
                    Message("import.ambiguousDecimal", line=line, cell=_truncate_cell(cell)), {"ambiguous": "decimal"}
                )
            value = options[resolved_mark]
        values.append(
            value
            if abs(value) <= MAX_MAGNITUDE
            else Message("import.numberTooLarge", name=column.name, cell=_truncate_cell(cell))
        )
    return values


def _truncate_cell(cell: Cell) -> str:
    return normalise_cell(cell)[:40]
