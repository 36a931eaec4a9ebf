"""Table detection in a grid: after any titles, its header and its body."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from marginlab.core.deadline import check_deadline
from marginlab.core.errors import InputError
from marginlab.core.i18n import Message
from marginlab.core.limits import MAX_LABEL_LENGTH
from marginlab.data.export.spreadsheet import count_exported_data
from marginlab.data.reading.cells import is_missing, is_number, is_word, normalise_cell
from marginlab.data.reading.grid import Cell, Grid, Row

SAMPLE_ROWS = 100
# In a shorter table, a first row of 0, 1, 2 is likelier a point typed by hand than a header.
MIN_ROWS_UNDER_NUMBERS = 12
_UNIT = re.compile(r"[(\[<].*[)\]>]|[-:–—%°º€$]+\w?|[cdkmµn]?[gmls][²³23]?|units?|unidad(?:es)?|years|años|text|number")
# An exponent's e is no word.
_LETTERS = re.compile(r"(?<![\d.])[^\W\d]|[^\W\d]{2}")
_BRACKET = re.compile(r"[(\[{]")


class NoTable(InputError):
    """The grid holds no rows of numbers."""


@dataclass(frozen=True, eq=False)
class Column:
    """`title` is the header as written, maybe empty; `name` is unique. `sample` holds cells that are not missing."""

    name: str
    title: str
    cells: Sequence[Cell]
    sample: Sequence[Cell]
    is_numeric: bool


@dataclass(frozen=True, slots=True)
class Table:
    """`lines` holds each row's line in the file; `invalid_rows`, those whose cells do not match the columns.

    `title_lines` are the lines above the table that are neither its header nor its rows.
    """

    columns: list[Column]
    lines: list[int]
    invalid_rows: list[tuple[int, Message]]
    title_lines: list[int]


def find_table(grid: Grid, allows_one_column: bool = False) -> Table:
    if grid.names is not None:
        header, body = list[Cell](grid.names), grid.rows
    elif allows_one_column and _is_one_column(grid := _rejoin_decimal_commas(grid)):
        header, body = _split_column_header(grid.rows)
    else:
        header, body = _split_header(grid.rows)
    if not body:
        raise NoTable(Message("import.noTable"))
    width, header_cells = _find_modal_width(body), header
    if header and grid.names is None and width == len(header) + 1 and _has_row_names(body, width):
        header = ["", *header]
    elif grid.delimiter == " " and grid.names is None and len(header) != width and sum(map(is_word, body[0].cells)) < 2:
        # Words that do not match aligned columns are a title, unless it is the labels that have spaces.
        header = []
    width = len(header) or width
    above = [row for row in grid.rows[: len(grid.rows) - len(body)] if row.cells is not header_cells or not header]
    # Only words make a title. Numbers alone are a row that lacks some cells.
    wordless = [row for row in above if not any(map(_LETTERS.search, map(str, row.cells)))]
    incomplete = [row for row in wordless if any(map(is_number, row.cells))]
    for row in incomplete:
        if not all(is_number(cell) or is_missing(cell) for cell in row.cells):
            raise InputError(Message("import.strayNumber", line=row.line))
    for row in body if grid.delimiter and grid.names is None else ():
        if _splits_brackets(row):
            raise InputError(Message("import.splitBrackets", line=row.line))
    # A short row lacks its last cells, unless nothing marks an empty cell, or commas may be decimal marks.
    is_strict = grid.delimiter == " " or (grid.delimiter == "," and not header)
    min_width = (
        width - (not header and not any(normalise_cell(_get_cell(row, width - 1)) for row in body)) if is_strict else 0
    )
    rows, invalid_rows = [], []
    for row in body:
        if len(row.cells) < min_width or (len(row.cells) > width and any(map(normalise_cell, row.cells[width:]))):
            invalid_rows.append(row)
        else:
            rows.append(row)
    numeric = [row for row in invalid_rows if any(map(is_number, row.cells))]
    if not rows or len(numeric) > max(1, len(body) // 5):
        first = (numeric or invalid_rows)[0]
        raise InputError(Message("import.unevenRows", line=first.line, count=len(first.cells), width=width))
    return Table(
        _build_columns(header or [""] * width, rows),
        [row.line for row in rows],
        [(row.line, Message("import.wrongWidth", count=len(row.cells), width=width)) for row in invalid_rows]
        + [(row.line, Message("import.wrongWidth", count=_count_filled(row), width=width)) for row in incomplete],
        [*grid.title_lines, *(row.line for row in above if row not in incomplete)],
    )


def _splits_brackets(row: Row) -> bool:
    """Whether a bracket opens in one cell and closes in a later one, so that the delimiter cut through it."""
    if not _BRACKET.search("".join(map(str, row.cells))):
        return False
    balances = [sum(map(text.count, "([{")) - sum(map(text.count, ")]}")) for text in map(str, row.cells)]
    opening = next((index for index, balance in enumerate(balances) if balance > 0), len(balances))
    return any(balance < 0 for balance in balances[opening:])


def _rejoin_decimal_commas(grid: Grid) -> Grid:
    """Under a header of one cell, the comma of a row such as 1,5 is a decimal mark and not a delimiter."""
    if grid.delimiter != "," or not grid.rows or len(grid.rows[0].cells) > 1:
        return grid
    joined = Grid([Row(row.line, [",".join(map(str, row.cells))]) for row in grid.rows], ";")
    return joined if all(is_number(row.cells[0]) for row in _sample_evenly(joined.rows[1:])) else grid


def _is_one_column(grid: Grid) -> bool:
    """Whether most rows hold one number and nothing else."""
    sample = _sample_evenly(grid.rows)
    return 2 * sum(_count_filled(row) == 1 and is_number(row.cells[0]) for row in sample) > len(sample)


def _split_column_header(rows: list[Row]) -> tuple[list[Cell], list[Row]]:
    """Return the row above the first number as the header, if there is one, and the rows from that number on."""
    first = next(index for index, row in enumerate(rows) if is_number(_get_cell(row, 0)))
    return rows[first - 1].cells if first else [], rows[first:]


def _split_header(rows: list[Row]) -> tuple[list[Cell], list[Row]]:
    """Return the header, which may be empty, and the rows below it."""
    if rows and count_exported_data([normalise_cell(cell) for cell in rows[0].cells]):
        return rows[0].cells, rows[1:]
    sample = [row for row in _sample_evenly(rows) if _count_filled(row) > 1 and any(map(is_number, row.cells))]
    if not sample:
        raise NoTable(Message("import.noTable"))
    width = _find_modal_width(sample)
    numeric = [k for k in range(width) if _is_numeric([_get_cell(row, k) for row in sample])]

    def count_numbers(row: Row) -> int:
        check_deadline()
        return sum(is_number(_get_cell(row, k)) for k in numeric)

    median_count = sorted(map(count_numbers, sample))[len(sample) // 2]
    if not median_count:
        raise NoTable(Message("import.noTable"))
    first = next(
        index for index, row in enumerate(rows) if count_numbers(row) >= median_count and _count_filled(row) > 1
    )
    # Rows with gaps may come before the first whole one.
    while first and _count_filled(above := rows[first - 1]) > 1 and not _is_header(above, rows[first:], numeric):
        first -= 1
    named = [
        index
        for index in range(max(first - 3, 0), first)
        if _count_filled(rows[index]) > max(1, _count_filled(rows[first]) // 2)
        and _is_header(rows[index], rows[first:], numeric)
    ]
    if named:
        # Of a row of groups, one of names and one of units, the names are the most varied.
        index = max(named, key=lambda index: (_count_distinct_names(rows[index]), index))
        return rows[index].cells, rows[index + 1 :]
    if _is_numbered_header(rows[first], rows[first + 1 :]):
        return rows[first].cells, rows[first + 1 :]
    return [], rows[first:]


def _is_header(row: Row, below: list[Row], numeric: list[int]) -> bool:
    """Whether the row has words where numbers belong. If it has numbers too, no cell of it may recur below."""
    check_deadline()
    cells = [_get_cell(row, k) for k in numeric]
    return any(map(is_word, cells)) and not (any(map(is_number, cells)) and _recurs_below(row, below))


def _is_numbered_header(row: Row, below: list[Row]) -> bool:
    """pandas names columns 0, 1, 2, and people name them after years."""
    texts = [text for cell in row.cells if (text := normalise_cell(cell))]
    if len(below) < 2:
        return False
    count = [str(k) for k in range(len(texts))]
    # Joining the classes to the points starts the count again.
    if texts in (count, [*count[:-1], "0"]):
        last = len(row.cells) - 1
        others = {normalise_cell(_get_cell(other, last)) for other in below}
        has_index = not normalise_cell(row.cells[0]) and all(normalise_cell(other.cells[0]) for other in below)
        is_long = len(below) >= max(2 * len(others), MIN_ROWS_UNDER_NUMBERS)
        return has_index or (texts[-1] not in others and (is_long or not all(map(is_number, others))))
    is_named = any(re.fullmatch(r"class|clase|label|etiqueta|target|y", text, re.IGNORECASE) for text in texts)
    return is_named and not _recurs_below(row, below)


def _recurs_below(row: Row, below: list[Row]) -> bool:
    """Whether a word of the row, or its last cell, is also in its column below, as a class would be."""
    kept = [(k, cell) for k, cell in enumerate(row.cells) if is_word(cell) or k == len(row.cells) - 1]
    return any(_get_cell(other, k) == cell for other in below[:1000] for k, cell in kept[:10])


def _has_row_names(body: list[Row], width: int) -> bool:
    """R's write.table gives the column of row names no header."""
    names = [normalise_cell(row.cells[0]) for row in body if len(row.cells) == width]
    if all(name.isdecimal() and len(name) < 10 for name in names):
        is_count = names == [str(k + int(names[0])) for k in range(len(names))]
        has_points = any("." in str(cell) for row in body[:SAMPLE_ROWS] for cell in row.cells)
        return len(set(names)) == len(names) and (is_count or has_points)
    return len(set(names)) == len(names) and all(map(is_word, names))


def _build_columns(header: list[Cell], rows: list[Row]) -> list[Column]:
    columns: list[Column] = []
    used_names: set[str] = set()
    for heading, *cells in zip_longest(header, *(row.cells[: len(header)] for row in rows), fillvalue=""):
        check_deadline()
        title = normalise_cell(heading)[: MAX_LABEL_LENGTH - 10]
        if title or any(map(normalise_cell, cells)):
            name = title or str(len(columns) + 1)
            while name in used_names:
                name += f" ({len(columns) + 1})"
            used_names.add(name)
            sample = [cell for cell in _sample_evenly(cells) if not is_missing(cell)]
            columns.append(Column(name, title, cells, sample, _is_numeric(sample)))
    return columns


def _is_numeric(cells: Sequence[Cell]) -> bool:
    check_deadline()
    present = [cell for cell in cells if not is_missing(cell)]
    return bool(present) and 2 * sum(map(is_number, present)) >= len(present)


def _sample_evenly[Item](items: list[Item]) -> list[Item]:
    return items[:: len(items) // SAMPLE_ROWS + 1]


def _find_modal_width(rows: list[Row]) -> int:
    return Counter(len(row.cells) for row in rows).most_common(1)[0][0]


def _get_cell(row: Row, index: int) -> Cell:
    return row.cells[index] if index < len(row.cells) else ""


def _count_filled(row: Row) -> int:
    return sum(bool(normalise_cell(cell)) for cell in row.cells)


def _count_distinct_names(row: Row) -> int:
    return len({text for cell in row.cells if (text := normalise_cell(cell).lower()) and not _UNIT.fullmatch(text)})
