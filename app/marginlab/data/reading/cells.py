"""Cell parsing: a number with either decimal mark, a missing value, or text."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress

from marginlab.core.errors import InputError
from marginlab.core.limits import MAX_NUMBER_LENGTH
from marginlab.core.numerals import parse_real
from marginlab.data.reading.grid import Cell, Mark, Verbatim
from marginlab.learning.labels import format_label

_MISSING = frozenset({"", "?", ".", "na", "n/a", "n/d", "nan", "null", "<na>", "<null>", "#n/a", "#n/d"})
_SPREADSHEET_ERROR = re.compile(r"#[¡¿]?[A-Z/0]+[!?]")
_SYMBOLS = str.maketrans("−–－．，\xa0\u202f\u2009'’", "---.,     ")
_DIGIT = re.compile(r"\d")
_CURRENCY = re.compile(r"\s?[$€£]\s?")
_SIGNED = re.compile(r"\((?P<bracketed>.+)\)|(?P<trailed>.+)-")
_EXPONENT = r"(?:[eE][+-]?\d+)?"
_FORMS = {
    ".": re.compile(rf"[+-]?(?:\d+\.?\d*|\.\d+|[1-9]\d{{0,2}}(?:[, ]\d{{3}})+(?:\.\d+)?){_EXPONENT}"),
    ",": re.compile(rf"[+-]?(?:\d+(?:,\d+)?|,\d+|[1-9]\d{{0,2}}(?:[. ]\d{{3}})+(?:,\d+)?){_EXPONENT}"),
}
_TO_PLAIN = {".": str.maketrans("", "", ", "), ",": str.maketrans(",", ".", ". ")}
# Most cells: numbers that no convention reads in another way.
_PLAIN = re.compile(r"[+-]?\d+(?:([.,])(?:\d{1,2}|\d{4,}))?")
_BARE_COLUMN = {mark: re.compile(rf"(?:-?[0-9]{{1,11}}(?:[{mark}][0-9]{{1,30}})?;)*+") for mark in ".,"}
# Two slashes or a leading zero make a date, not a fraction.
_EXPRESSION = re.compile(r"[+-]?\d+/[1-9]\d{0,2}|.*(?:sqrt|√|\^).*")
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff]")
MARKS: tuple[Mark, ...] = (".", ",")


def normalise_cell(cell: Cell) -> str:
    """Return the cell as it looks, so that cells which look alike are equal."""
    if not isinstance(cell, str):
        return format_label(cell)
    if cell.isascii() and cell.isprintable():
        return " ".join(cell.split())
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", cell)).split())


def is_missing(cell: Cell) -> bool:
    if isinstance(cell, Verbatim):
        return False
    return isinstance(cell, str) and (cell.strip().lower() in _MISSING or bool(_SPREADSHEET_ERROR.match(cell.strip())))


def parse_candidates(cell: Cell) -> dict[Mark, float]:
    """Return the cell's value under each decimal mark that can read it. They differ only for values such as 1,234."""
    if not isinstance(cell, str):
        return dict.fromkeys(MARKS, cell)
    text = cell.strip()
    if len(text) > MAX_NUMBER_LENGTH:
        return {}
    if plain := _PLAIN.fullmatch(text):
        value = float(text.replace(",", "."))
        return {".": value, ",": value} if not plain[1] else {".": value} if plain[1] == "." else {",": value}
    if not _DIGIT.search(text):
        return {}
    text = _CURRENCY.sub("", normalise_cell(text).translate(_SYMBOLS), count=1)
    divisor = 1
    if text.endswith("%"):
        text, divisor = text[:-1].rstrip(), 100
    if signed := _SIGNED.fullmatch(text):
        text = "-" + (signed["bracketed"] or signed["trailed"])
    candidates = {
        mark: float(text.translate(_TO_PLAIN[mark])) / divisor for mark in MARKS if _FORMS[mark].fullmatch(text)
    }
    if not candidates and _EXPRESSION.fullmatch(text):
        with suppress(InputError):
            return dict.fromkeys(MARKS, parse_real(text) / divisor)
    return candidates


def parse_plain_column(cells: Sequence[Cell], mark: Mark) -> list[float] | None:
    """Read a whole column at once, if it holds only plain numbers with this decimal mark."""
    text = ";".join(map(str, cells))
    if not _BARE_COLUMN[mark].fullmatch(text + ";") or text.count(";") >= len(cells):
        return None
    return list(map(float, text.replace(",", ".").split(";")))


def is_number(cell: Cell) -> bool:
    return bool(parse_candidates(cell))


def is_word(cell: Cell) -> bool:
    return not is_missing(cell) and not is_number(cell)


def infer_marks(values: Iterable[dict[Mark, float]]) -> set[Mark]:
    """Return the decimal marks of the numbers that can be read in one way only."""
    return {mark for value in values if len(value) == 1 for mark in value}


def parse_label(cell: Cell) -> str:
    """Return the class that a cell names: 1, +1, 1.0 and 1,0 are one class."""
    text = normalise_cell(cell)
    plain = text.translate(_SYMBOLS)
    # Longer digit strings are codes, which a float would round into each other.
    if re.fullmatch(r"[+-]?\d{1,15}(?:\.\d{0,20}|,\d{1,20})?(?:[eE][+-]\d\d)?", plain):
        return format_label(float(plain.replace(",", ".")))
    return text
