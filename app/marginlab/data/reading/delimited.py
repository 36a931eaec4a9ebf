"""Text with a delimiter between cells, or in aligned columns."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from statistics import median_low

from marginlab.core.deadline import check_deadline
from marginlab.core.errors import InputError
from marginlab.core.i18n import Message
from marginlab.data.reading.cells import is_number
from marginlab.data.reading.grid import MAX_COLUMNS, Cell, Grid, Row, collect_rows

# In order of preference: a comma or a space also occurs inside cells.
DELIMITERS = "\t;|, "
SAMPLE_ROWS = 50
SAMPLE_COLUMNS = 30
_DECLARED = re.compile(r'"?sep=([\t;|,])"?\s*', re.IGNORECASE)
_TWO_NUMBERS = re.compile(r"\s*[-+.,\d]+(?:[\s;|]+[-+.,\d]+)+\s*")
_ALIGNED_PAIR = re.compile(r"^\s*[-+.,\d]+ {2,}\S|\S {2,}[-+.,\d]+\s*$")
_RULE = re.compile(r"[\s|+:]*[-=]{3}[-=\s|+:]*")
_SINGLE_QUOTED = re.compile(r"(?:^|[,;\s])'[^']+'(?:[,;\s]|$)")


def read_delimited(lines: list[str]) -> Grid:
    declared = _DECLARED.fullmatch(lines[0])
    # csv.Sniffer takes the decimal comma for the delimiter, and fails on a title row.
    delimiter = declared[1] if declared else max(DELIMITERS, key=lambda candidate: _score_delimiter(lines, candidate))
    return Grid(collect_rows(_read_rows(["", *lines[1:]] if declared else lines, delimiter)), delimiter)


def split_single_column(grid: Grid) -> Grid:
    """Split rows that are each in one cell, as when a spreadsheet has opened a CSV of another locale."""
    cells = [[cell for cell in row.cells if cell != ""] for row in grid.rows[:SAMPLE_ROWS]]
    if not cells or any(len(row) > 1 for row in cells):
        return grid
    lines = [" ".join(map(str, row.cells)).strip().replace("\n", " ").replace("\r", " ") for row in grid.rows]
    inner = read_delimited(lines)
    return Grid([Row(grid.rows[line - 1].line, cells) for line, cells in inner.rows], inner.delimiter)


def _read_rows(lines: list[str], delimiter: str) -> Iterator[Row]:
    is_aligned = delimiter == " "
    source = (line.replace("\t", " ").strip() for line in lines) if is_aligned else lines
    # Weka puts names with spaces in single quotes.
    sample = "".join(line[:1000] for line in lines[:SAMPLE_ROWS])
    quote = "'" if '"' not in sample and _SINGLE_QUOTED.search(sample) else '"'
    reader = csv.reader(source, delimiter=delimiter, quotechar=quote, skipinitialspace=True)
    start = 0
    try:
        for record in reader:
            end = reader.line_num
            if end > start + 1 and sum(line.count(quote) for line in lines[start:end]) % 2:
                raise InputError(Message("import.unclosedQuote", line=start + 1))
            if any(record) and not _RULE.fullmatch(lines[start]):
                cells = list[Cell](record)
                yield Row(start + 1, _strip_comment(cells, is_aligned) if record[0].startswith("#") else cells)
            start = end
    except csv.Error:
        raise InputError(Message("import.unclosedQuote", line=start + 1)) from None


def _strip_comment(cells: list[Cell], is_aligned: bool) -> list[Cell]:
    """numpy.savetxt writes its header as a comment. Octave's comments, such as "# rows: 30", are not a header."""
    first = str(cells[0])
    if first == "#" and is_aligned and any(str(cell).endswith(":") for cell in cells):
        return []
    if first == "#" and is_aligned and not any(map(is_number, cells[:MAX_COLUMNS])):
        return cells[1:]
    return [first[2:], *cells[1:]] if first.startswith("# ") and not is_number(first[2:]) else cells


def _score_delimiter(lines: list[str], delimiter: str) -> tuple[int, int, int]:
    """Rank a delimiter by the numbers that it separates in a typical row, up to two, then by how even the rows are.

    Among equals, one that leaves a number in a cell with the next aligned column ranks lower.
    """
    number_counts: list[int] = []
    widths: Counter[int] = Counter()
    joined_count = 0
    with suppress(InputError):
        for _, cells in itertools.islice(_read_rows(lines, delimiter), SAMPLE_ROWS):
            check_deadline()
            head = cells[:SAMPLE_COLUMNS]
            if len(cells) > 1 and (numbers := sum(map(is_number, head))):
                unsplit_count = sum(
                    bool(_TWO_NUMBERS.fullmatch(str(cell)[:100])) and not is_number(cell) for cell in head
                )
                number_counts.append(min(numbers - unsplit_count, 2))
                widths[len(cells)] += 1
                joined_count += any(_ALIGNED_PAIR.search(str(cell)[:100]) for cell in head)
    return (
        (median_low(number_counts), max(widths.values()), -joined_count) if number_counts else (-SAMPLE_COLUMNS, 0, 0)
    )
