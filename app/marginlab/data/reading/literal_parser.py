"""Points as they are written on paper, "(0, 1) A" or "ω1: (0, 1), (1, 0)", or in a program, "X = [[0, 1], …]"."""

import re
from collections.abc import Iterator

from marginlab.core.deadline import check_deadline
from marginlab.core.errors import InputError
from marginlab.core.i18n import Message
from marginlab.data.reading.grid import MAX_COLUMNS, Cell, Grid, Row, collect_rows

MAX_LENGTH = 2000

_COORDINATE = r"[^()\[\],;]{1,40}+"
# Above two coordinates every comma must be spaced alike, since in (0,5, 1) the first is a decimal mark.
_WITH_COMMAS = rf"{_COORDINATE}(?:(?:, {_COORDINATE})++|(?:,(?! ){_COORDINATE})++)"
_WITH_SEMICOLONS = r"[^()\[\];]{1,40}+(?:;[^()\[\];]{1,40}+)++"
_POINT = re.compile(rf"[(\[]({_WITH_SEMICOLONS}|{_WITH_COMMAS})[)\]]")
_LIST = rf"(?:(?:{_POINT.pattern})[\s,;]*)+"
_LABEL = r"(?P<label>[^()\[\],;\t]{1,100})"
_CLASS_FIRST = re.compile(rf"{_LABEL}[,;\t]? ?[{{\[]?? ?(?P<pairs>{_LIST})[}}\]]?\.?")
_CLASS_LAST = re.compile(rf"(?P<pairs>{_POINT.pattern})[\s,;:=]*(?:->|→|>)?{_LABEL}")

_TUPLE = re.compile(r"\s*+\((?:[^(),]*+,){2}[^()]*+\)[\s,]*+")
_BETWEEN_STATEMENTS = re.compile(r"(?:[\s;]+|(?:#|%|import |from ).*)*+")
_ARRAY_START = re.compile(r"(?:(?P<name>\w+) *= *)?(?:[\w.]*(?:array|tensor)\(\s*)?\[")
_ARRAY_END = re.compile(r"(?:, ?dtype=[^)]+)?\s*\)?(?P<transposed>'|\.T)?")
_ARRAY_TOKEN = re.compile(r"""'([^'\n]*)'|"([^"\n]*)"|#.*|([^\s,\[\]();'"]+)|[\[\]();\n]""")


def read_pairs(lines: list[str]) -> Grid | None:
    """Return None unless the text is in this form throughout: elsewhere, (1,5) is an accountant's -1.5."""
    matches: list[tuple[int, re.Match[str]]] = []
    for number, line in enumerate(lines, 1):
        check_deadline()
        text = re.sub(" +", " ", line.strip())
        match = len(text) <= MAX_LENGTH and (_CLASS_LAST.fullmatch(text) or _CLASS_FIRST.fullmatch(text))
        if match:
            matches.append((number, match))
        elif text and (matches or "(" in text or number > 3):
            return None
    if not matches:
        return None
    title_lines = tuple(number for number, line in enumerate(lines[: matches[0][0] - 1], 1) if line.strip())
    rows = collect_rows(_read_point_rows(matches))
    width = len(rows[0].cells)
    if uneven := next((row for row in rows if len(row.cells) != width), None):
        raise InputError(Message("import.splitBrackets", line=uneven.line))
    return Grid(rows, ",", [""] * width, str(width), title_lines=title_lines)


def _read_point_rows(matches: list[tuple[int, re.Match[str]]]) -> Iterator[Row]:
    for number, match in matches:
        # In "(0, 0), y1 = -1" the class is the value.
        label = match["label"].strip(" :={").rpartition("=")[2].strip()
        for point in _POINT.findall(match["pairs"]):
            yield Row(number, [*point.split(";" if ";" in point else ","), label])


def read_arrays(text: str) -> Grid | None:
    """Read arrays in brackets, as Python, numpy or MATLAB write them, or return None if the text starts otherwise.

    Several arrays stand side by side as columns, so X = … and y = … give each point its class.
    """
    if all(_TUPLE.fullmatch(line) for line in text.splitlines() if line.strip()):
        text = f"[{text}]"
    arrays: list[tuple[str, list[Row]]] = []
    position = _skip_gap(text, 0)
    while position < len(text):
        line = text.count("\n", 0, position) + 1
        start = _ARRAY_START.match(text, position)
        if not start or len(arrays) == MAX_COLUMNS:
            # Without a name, a bracket may as well start a header such as "[cm],[kg]".
            if any(name for name, _ in arrays):
                raise InputError(Message("import.notAnArray", line=line))
            return None
        reader = _ArrayReader(text, start.end(), line)
        rows = collect_rows(reader.read_rows())
        end = _ARRAY_END.match(text, reader.position)
        if not (end and rows and reader.is_closed) or (arrays and not start["name"]):
            if start["name"] or any(name for name, _ in arrays):
                raise InputError(Message("import.notAnArray", line=line))
            return None
        arrays.append((start["name"] or "", _transpose(rows) if end["transposed"] else rows))
        position = _skip_gap(text, end.end())
    return None if not arrays else Grid(arrays[0][1], ",") if len(arrays) == 1 else _join_arrays(arrays)


def _skip_gap(text: str, position: int) -> int:
    gap = _BETWEEN_STATEMENTS.match(text, position)
    return gap.end() if gap else position


class _ArrayReader:
    """Reads from just after an array's opening bracket to just after its closing one."""

    def __init__(self, text: str, position: int, line: int) -> None:
        self.text, self.position, self.line, self.is_closed = text, position, line, False

    def read_rows(self) -> Iterator[Row]:
        """A row ends at a closing bracket or a semicolon. A flat list also breaks at the end of a line."""
        cells: list[Cell] = []
        depth = 1
        for token in _ARRAY_TOKEN.finditer(self.text, self.position):
            check_deadline()
            symbol, self.position = token[0], token.end()
            depth += (symbol in "[(") - (symbol in ")]")
            if token.lastindex:
                cells.append(token[token.lastindex])
            elif cells and (symbol in ")];" or (symbol == "\n" and depth == 1)):
                yield Row(self.line, cells)
                cells = []
            self.line += symbol == "\n"
            if len(cells) > MAX_COLUMNS:
                raise InputError(Message("import.tooWide"))
            if not depth:
                self.is_closed = True
                return


def _transpose(rows: list[Row]) -> list[Row]:
    if len({len(row.cells) for row in rows}) > 1:
        raise InputError(Message("import.notAnArray", line=rows[0].line))
    return [Row(rows[0].line, list(cells)) for cells in zip(*(row.cells for row in rows), strict=True)]


def _join_arrays(arrays: list[tuple[str, list[Row]]]) -> Grid:
    """The first array is a matrix or a vector, and the others are vectors. The last holds the classes."""
    (first_name, rows), *others = arrays
    vectors = [[cell for row in other for cell in row.cells] for _, other in others]
    if len(rows) != len(vectors[0]) == sum(len(row.cells) for row in rows):
        rows = [Row(row.line, [cell]) for row in rows for cell in row.cells]
    for (_, other), vector in zip(others, vectors, strict=True):
        if len(vector) != len(rows):
            raise InputError(
                Message("import.arrayLengthMismatch", line=other[0].line, count=len(vector), expected=len(rows))
            )
    width = len(rows[0].cells)
    names = [first_name] if width == 1 else [""] * width
    names += [name for name, _ in others]
    joined = (Row(row.line, [*row.cells, *values]) for row, *values in zip(rows, *vectors, strict=True))
    return Grid(collect_rows(joined), " ", names, names[-1])
