"""A program that turns a workbook on standard input into lines of JSON: the sheets' names, then each one's rows.

A merged cell's value fills its first column downwards.

calamine allocates the whole rectangle around a sheet's cells, gigabytes for one stray cell, and aborts if it cannot.
So it runs here, in a process of its own with capped memory. Arguments: bytes of memory, seconds, cells in all sheets.
"""

import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

UNREADABLE = 3
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def main(memory: int, seconds: int, max_cells: int) -> None:
    if sys.platform != "win32":
        import resource

        for limit, value in ((resource.RLIMIT_AS, memory), (resource.RLIMIT_CPU, seconds), (resource.RLIMIT_CORE, 0)):
            # A cap that is lower already cannot be raised, and need not be.
            with suppress(ValueError):
                resource.setrlimit(limit, (value, value))
    data = sys.stdin.buffer.read()
    book = CalamineWorkbook.from_filelike(BytesIO(data))
    is_ods = data.startswith(b"PK") and "content.xml" in ZipFile(BytesIO(data)).namelist()
    usable = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
    names = [sheet.name for sheet in book.sheets_metadata if (sheet.typ, sheet.visible) == usable]
    print(json.dumps(names), flush=True)
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=not is_ods)
        max_cells -= sheet.height * sheet.width
        if max_cells < 0:
            raise MemoryError
        rows = [
            [float(cell) if type(cell) in (int, float) else str(cell)[:200] for cell in row]  # type: ignore[arg-type]
            for row in sheet.to_python()
        ]
        top, left = sheet.start or (0, 0)
        for (first_row, column), (last_row, _) in find_ods_merges(data, name) if is_ods else sheet.merged_cell_ranges:
            if first_row >= top and 0 <= column - left < sheet.width:
                for row in rows[first_row - top + 1 : last_row - top + 1]:
                    row[column - left] = rows[first_row - top][column - left]
        print(json.dumps([top + 1, rows]), flush=True)


def find_ods_merges(data: bytes, sheet_name: str) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """Yield the first and last (row, column) of each vertical merge. calamine has these for Excel's formats only."""
    with ZipFile(BytesIO(data)) as archive:
        content = archive.read("content.xml")
    if b"number-rows-spanned" not in content:
        return
    for table in ElementTree.fromstring(content).iter(f"{_TABLE}table"):
        row_index = 0
        for row in table.iter(f"{_TABLE}table-row") if table.get(f"{_TABLE}name") == sheet_name else ():
            column_index = 0
            for cell in row:
                if (span := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
                    yield (row_index, column_index), (row_index + span - 1, column_index)
                column_index += int(cell.get(f"{_TABLE}number-columns-repeated", 1))
            row_index += int(row.get(f"{_TABLE}number-rows-repeated", 1))


if __name__ == "__main__":
    try:
        main(*map(int, sys.argv[1:]))
    except CalamineError as error:
        sys.exit(1 if "limit" in str(error).lower() else UNREADABLE)
    except BadZipFile, ElementTree.ParseError, ValueError:
        sys.exit(UNREADABLE)
