"""ARFF, with the tokens of Weka's own reader, and its relative KEEL.

scipy.io.arff reads neither KEEL, nor text attributes, nor accents, and reports no line numbers.
"""

import re
from collections.abc import Iterator

from marginlab.core.deadline import check_deadline
from marginlab.core.errors import InputError
from marginlab.core.i18n import Message
from marginlab.data.reading.grid import MAX_COLUMNS, Cell, Grid, Row, Verbatim, collect_rows

ARFF_START = re.compile(r"\s*@(?:relation|attribute)\s", re.IGNORECASE)
# Commas separate tokens as spaces do. The last alternative is a quotation mark that is never closed.
_TOKEN = re.compile(r"""%.*|[{}]|'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[^\s,{}%'"][^\s,{}%]*|['"]""")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


def read_arff(lines: list[str]) -> Grid:
    """The class is the last attribute, unless KEEL's @outputs names another."""
    records = _tokenise(lines)
    names: list[str] = []
    # The value that a sparse row leaves out: 0, or the first of a nominal attribute's.
    defaults: list[Cell] = []
    output, has_weights = None, False
    for number, (keyword, *tokens) in records:
        match keyword.lower(), tokens:
            case "@data", _:
                break
            case "@attribute", [name, kind, *values]:
                names.append(_unquote(name))
                defaults.append(_read_cell(values[0]) if kind == "{" and values else "0")
            case "@output" | "@outputs", [name, *_]:
                output = _unquote(name)
            case "@relation" | "@input" | "@inputs", _:
                pass
            case _:
                raise InputError(Message("import.malformedLine", line=number, format="ARFF"))
        if len(names) > MAX_COLUMNS:
            raise InputError(Message("import.tooWide"))

    def read_row(number: int, tokens: list[str]) -> Row:
        nonlocal has_weights
        if len(tokens) > 3 and tokens[-3::2] == ["{", "}"]:
            has_weights |= tokens[-2] not in ("1", "1.0")
            tokens = tokens[:-3]
        if "{" not in tokens and "}" not in tokens:
            return Row(number, list(map(_read_cell, tokens)))
        cells, indices, values = list(defaults), tokens[1:-1:2], tokens[2:-1:2]
        is_sparse = (tokens[0], tokens[-1]) == ("{", "}") and len(indices) == len(values)
        if not (is_sparse and all(re.fullmatch("[0-9]{1,4}", index) and int(index) < len(cells) for index in indices)):
            raise InputError(Message("import.malformedLine", line=number, format="ARFF"))
        for index, value in zip(indices, values, strict=True):
            cells[int(index)] = _read_cell(value)
        return Row(number, cells)

    rows = collect_rows(read_row(*record) for record in records)
    return Grid(
        rows, " ", names, output or next(reversed(names), None), (Message("import.rowWeightsIgnored"),) * has_weights
    )


def _tokenise(lines: list[str]) -> Iterator[tuple[int, list[str]]]:
    """Yield the number and the tokens of each line that has any outside a comment."""
    for number, line in enumerate(lines, 1):
        check_deadline()
        tokens = [token for token in _TOKEN.findall(line) if not token.startswith("%")]
        if "'" in tokens or '"' in tokens:
            raise InputError(Message("import.malformedLine", line=number, format="ARFF"))
        if tokens:
            yield number, tokens


def _unquote(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])


def _read_cell(token: str) -> Cell:
    """Only a bare ? is a missing value, or <null> in KEEL."""
    return "" if token in ("?", "<null>") else Verbatim(_unquote(token))
