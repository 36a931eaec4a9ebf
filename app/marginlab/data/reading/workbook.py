"""Workbooks: xlsx, ods and xls."""

import json
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from io import BytesIO

from marginlab.core.errors import InputError
from marginlab.core.i18n import Message
from marginlab.data.reading.grid import MAX_CELLS, Grid, Row, collect_rows

MAX_UNPACKED_MB = 50
MAX_MEMORY_MB = 400
MAX_SECONDS = 8
_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLE))


class Workbook:
    """The visible sheets, as far as they could be read within the limits."""

    def __init__(self, data: bytes) -> None:
        from marginlab.data.reading import workbook_process

        if data.startswith(_ZIP):
            _check_unpacked_size(data)
        limits = map(str, (MAX_MEMORY_MB * 2**20, MAX_SECONDS, MAX_CELLS))
        command = [sys.executable, "-P", workbook_process.__file__, *limits]
        try:
            process = subprocess.run(command, input=data, capture_output=True, timeout=MAX_SECONDS, check=False)
        except subprocess.TimeoutExpired:
            raise InputError(Message("import.tooManyCells")) from None
        is_damaged = process.returncode == workbook_process.UNREADABLE or b"Panic" in process.stderr
        self._failure = Message("import.unreadableWorkbook") if is_damaged else Message("import.tooManyCells")
        lines = process.stdout.split(b"\n")[:-1]
        if not lines:
            raise InputError(self._failure)
        self.names: list[str] = json.loads(lines[0])
        self._sheets = dict(zip(self.names, lines[1:], strict=False))

    def read_grid(self, name: str) -> Grid:
        if name not in self._sheets:
            raise InputError(self._failure)
        return Grid(collect_rows(self._read_rows(name)))

    def _read_rows(self, name: str) -> Iterator[Row]:
        first, rows = json.loads(self._sheets[name])
        return (Row(line, cells) for line, cells in enumerate(rows, first))


def _check_unpacked_size(data: bytes) -> None:
    try:
        with zipfile.ZipFile(BytesIO(data)) as archive:
            size = sum(member.file_size for member in archive.infolist())
    except zipfile.BadZipFile, NotImplementedError, ValueError:
        raise InputError(Message("import.unreadableWorkbook")) from None
    if size > MAX_UNPACKED_MB * 2**20:
        raise InputError(Message("import.workbookTooLarge", size=MAX_UNPACKED_MB))
