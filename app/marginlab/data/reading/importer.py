"""Points, with their classes or targets, from a file of any supported format."""

import io
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial

import numpy as np

from marginlab.core.deadline import check_deadline
from marginlab.core.errors import InputError
from marginlab.core.i18n import Message
from marginlab.core.limits import MAX_CLASSES, MAX_POINTS
from marginlab.data.reading.arff import ARFF_START, read_arff
from marginlab.data.reading.cells import normalise_cell
from marginlab.data.reading.column_selection import RESPONSE_FIELDS, ColumnSelection, list_identifiers, select_columns
from marginlab.data.reading.column_values import read_labels, read_numbers
from marginlab.data.reading.delimited import read_delimited, split_single_column
from marginlab.data.reading.exported_table import ExportedColumns
from marginlab.data.reading.grid import Grid, Mark
from marginlab.data.reading.libsvm import LIBSVM_START, read_libsvm
from marginlab.data.reading.literal_parser import read_arrays, read_pairs
from marginlab.data.reading.table import Column, NoTable, Table, find_table
from marginlab.data.reading.whole_table import WholeTable, read_whole_table
from marginlab.data.reading.workbook import Workbook, is_workbook
from marginlab.learning.labels import order_classes
from marginlab.learning.learner import Task
from marginlab.learning.scaling import SCALES, Scale

MAX_LINE_LENGTH = 100_000
MAX_LINES = 200_000
# The decimal mark that a delimiter implies for 1.234 or 1,234, if no other number decides it.
_DEFAULT_MARKS: dict[str | None, Mark] = {",": ".", " ": ".", ";": ","}
_TOTAL = re.compile(r"(?:grand |sub)?total(?:s|es| general)?:?|suma?|average|mean|promedio", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class ImportResult:
    """`skipped` pairs a line of the file with the reason, and `notes` account for whatever else was not read.

    Only an exported table has test points, which `held_out` indexes. It also fixes `classes` and `scale`.
    """

    points: list[list[float]]
    labels: list[str]
    classes: Sequence[str]
    scale: Scale
    columns: list[str]
    chosen: dict[str, object]
    axes: list[str]
    skipped: list[tuple[int, Message]]
    held_out: list[int]
    task: Task
    targets: list[float]
    exported_task: Task | None
    notes: list[Message] = field(default_factory=list)
    sheets: list[str] = field(default_factory=list)
    sheet: str | None = None
    column_kinds: dict[str, list[str]] = field(default_factory=dict)
    table: WholeTable | None = None


def _recommend_scale(points: list[list[float]]) -> Scale:
    """Recommend scaling where one axis would dominate, or both are far from the sizes that kernels expect."""
    X = np.array(points)
    extents = [extent for extent in np.ptp(X, axis=0).tolist() if extent] or [1.0]
    needs_scaling = max(extents) > 10 * min(extents) or np.abs(X).max() > 50 or max(extents) < 0.05
    return "symmetric" if needs_scaling else "none"


def import_points(
    data: bytes,
    x1: str | None = None,
    x2: str | None = None,
    label: str | None = None,
    *,
    target: str | None = None,
    task: Task | None = None,
    features: Sequence[str] = (),
    includes_table: bool = False,
    decimal: Mark | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> ImportResult:
    """Read a file, or raise an InputError that names the cause, with the columns if they are known.

    `features` replaces `x1` and `x2` with any number of column names, or with ["all"]. Without `task`, it follows
    from `label` or `target`, then from an exported table, and is otherwise classification.
    """
    error_fields: dict[str, object] = {}
    task = task or ("regression" if target else "classification" if label else None)
    for field_name, value in (("label", label), ("target", target)):
        if value and task and RESPONSE_FIELDS.get(task) != field_name:
            raise InputError(Message("import.unusedField", field=field_name, task=task))
    find = partial(find_table, allows_one_column=task == "density")
    try:
        if is_workbook(data):
            workbook = Workbook(data)
            error_fields["sheets"] = sheets = workbook.names
            sheet, grid, table = _find_first_table(workbook, sheet, find)
            error_fields["sheet"] = sheet
        else:
            sheets, sheet, grid = [], None, _read_text(_decode(data, encoding))
            table = find(grid)
        error_fields["columns"] = names = [column.name for column in table.columns]
        column_kinds = _list_column_kinds(table) if includes_table else {}
        error_fields |= column_kinds
        exported = ExportedColumns(table)
        task = task or exported.task or "classification"
        error_fields |= {"task": task, "exported_task": exported.task} if includes_table else {}
        is_declared = task != "density" and grid.label in names and grid.label not in (x1, x2, *features)
        response = label or target or (grid.label if is_declared else None)
        selection = select_columns(table, task, x1, x2, response, features)
        error_fields["chosen"] = selection.names
        default_mark = _DEFAULT_MARKS.get(grid.delimiter)
        read_column = cache(partial(read_numbers, table=table, decimal=decimal, default_mark=default_mark))
        totals = set() if exported.data else _find_total_rows(table)
        rows = [row for row in range(len(table.lines)) if row not in totals]
        imported = _extract_points(table, selection, rows, read_column)
        whole = read_whole_table(table, selection, rows, read_column, grid.is_sparse) if includes_table else None
        titles = ", ".join([*map(str, table.title_lines[:10]), *["…"] * (len(table.title_lines) > 10)])
        notes = [*grid.notes, *[Message("import.titleIgnored", lines=titles)] * bool(titles)]
        return replace(imported, notes=notes, sheets=sheets, sheet=sheet, column_kinds=column_kinds, table=whole)
    except InputError as error:
        raise InputError(error.message, error_fields | error.extra) from None


def _list_column_kinds(table: Table) -> dict[str, list[str]]:
    """Return the names of the columns that can be features, and of those among them that identify a row."""
    generated = ExportedColumns(table).generated
    return {
        "numeric": [column.name for column in table.columns if column.is_numeric and column not in generated],
        "identifiers": [column.name for column in list_identifiers(table.columns)],
    }


def _find_first_table(workbook: Workbook, sheet: str | None, find: Callable[[Grid], Table]) -> tuple[str, Grid, Table]:
    if sheet and sheet not in workbook.names:
        raise InputError(Message("import.unknownSheet", name=sheet))
    found = []
    for name in [sheet] if sheet else workbook.names:
        with suppress(NoTable):
            grid = split_single_column(workbook.read_grid(name))
            found.append((name, grid, table := find(grid)))
            # A cover sheet may hold a number or two.
            if len(table.lines) > 2 and len(table.columns) > 2:
                return found[-1]
    if not found:
        raise InputError(Message("import.noTable"))
    return max(found, key=lambda entry: len(entry[2].lines))


def _decode(data: bytes, encoding: str | None) -> str:
    if encoding:
        try:
            # Encoding again rejects the lone surrogates that a few codecs can produce.
            return data.decode(encoding).encode().decode("utf-8-sig")
        except LookupError, ValueError:
            raise InputError(Message("import.wrongEncoding", name=encoding)) from None
    from charset_normalizer import from_bytes

    # The library judges encodings by how much a sample looks like prose, which a table never does: it takes Spanish
    # for Central European, and UTF-8 for Windows-1252. With a minimal sample, it takes the first that decodes.
    encodings = ["utf_8", "utf_16", "cp1252"]
    decoded = from_bytes(
        data, steps=1, chunk_size=1, threshold=10, cp_isolation=encodings, preemptive_behaviour=False
    ).best()
    if decoded is None:
        raise InputError(Message("import.notText"))
    return str(decoded)


def _read_text(text: str) -> Grid:
    if not (text := text.rstrip()):
        raise InputError(Message("import.empty"))
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise InputError(Message("import.tooManyPoints"))
    if arrays := read_arrays(text):
        return arrays
    lines = io.StringIO(text, newline="").readlines()
    if len(longest := max(lines, key=len)) > MAX_LINE_LENGTH:
        raise InputError(Message("import.lineTooLong", line=lines.index(longest) + 1))
    sample = [line for line in lines[:1000] if line.strip() and line[0] not in "%#"][:20]
    if sample and ARFF_START.match(sample[0]):
        return read_arff(lines)
    if 2 * sum(bool(LIBSVM_START.match(line)) for line in sample) >= max(len(sample), 1):
        return read_libsvm(lines)
    return read_pairs(lines) or split_single_column(read_delimited(lines))


def _extract_points(
    table: Table,
    selection: ColumnSelection,
    rows: list[int],
    read_column: Callable[[Column], Sequence[float | Message]],
) -> ImportResult:
    """`rows` are those that are not totals."""
    exported, response, task = ExportedColumns(table), selection.response, selection.task
    coordinates = list(map(read_column, selection.axes))
    responses: Sequence[float | str | Message | None] = [None] * len(table.lines)
    if response:
        is_exported = response is exported.response
        responses = read_column(response) if task == "regression" else read_labels(response, is_exported)
    row_values = list(zip(*coordinates, responses, strict=True))
    total_rows = set(range(len(table.lines))).difference(rows)
    skipped = [*table.invalid_rows, *((table.lines[row], Message("import.totalsRow")) for row in total_rows)]
    points, kept = [], []
    for row in rows:
        check_deadline()
        if reason := next((value for value in row_values[row] if isinstance(value, Message)), None):
            skipped.append((table.lines[row], reason))
        else:
            points.append(list(row_values[row][:-1]))
            kept.append(row)
    skipped.sort(key=lambda entry: entry[0])
    if not points:
        raise InputError(Message("import.noUsableRows", line=skipped[0][0], reason=skipped[0][1]))
    if len(points) > MAX_POINTS:
        raise InputError(Message("import.tooManyPoints"))
    labels = {row: label for row in kept if isinstance(label := responses[row], str)}
    targets = [target for row in kept if isinstance(target := responses[row], float)]
    classes = _order_classes(labels, response, exported) if response and labels else []
    test_rows = exported.list_test_rows()
    held_out = [index for index, row in enumerate(kept) if row in test_rows]
    saved_scale = exported.read_column("scale")[kept[0]]
    scale = next((name for name in SCALES if name == saved_scale), None) or _recommend_scale(points)
    axes = list(map(exported.get_title, selection.axes))
    column_names = [column.name for column in table.columns]
    return ImportResult(
        points,
        [*labels.values()],
        classes,
        scale,
        column_names,
        selection.names,
        axes,
        skipped,
        held_out,
        task,
        targets,
        exported.task,
    )


def _order_classes(labels: dict[int, str], column: Column, exported: ExportedColumns) -> list[str]:
    """Return the classes among each row's label, or raise an InputError if they are too many."""
    if (count := len(set(labels.values()))) > MAX_CLASSES:
        raise InputError(Message("import.tooManyClasses", name=column.name, count=count, limit=MAX_CLASSES))
    # A class that the user has added to the file since has no number, and goes last.
    cells = exported.read_column("classNumber")
    numbers = {label: cells[row] if column is exported.response else "" for row, label in reversed(labels.items())}
    return sorted(
        order_classes(labels.values()), key=lambda name: (not numbers[name], len(numbers[name]), numbers[name])
    )


def _find_total_rows(table: Table) -> set[int]:
    """Return the last rows, if a word that is nowhere else in its column marks them as totals."""
    return {
        row
        for row in range(max(len(table.lines) - 3, 2), len(table.lines))
        for column in table.columns[:3]
        if _TOTAL.fullmatch(normalise_cell(column.cells[row])) and column.cells.count(column.cells[row]) == 1
    }
