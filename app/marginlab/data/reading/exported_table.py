"""The columns that MarginLab's own CSV has besides the data."""

import re

from marginlab.core.i18n import list_translations
from marginlab.data.export.spreadsheet import RESPONSE_NAME_KEYS, count_exported_data, unescape_cell
from marginlab.data.reading.cells import normalise_cell
from marginlab.data.reading.table import Column, Table
from marginlab.learning.learner import Task

_MACHINE_RESULT = re.compile(r"[gαξ]\*?(?: \(.*)?")
_KEYS = ("predicted", "set", "classNumber", "task", "scale", *RESPONSE_NAME_KEYS.values())


class ExportedColumns:
    """`data` and `generated` are empty, and `task` is None, for a table from any other source.

    `data` holds the features and then `response`: the class or the target, which a density lacks.
    """

    def __init__(self, table: Table) -> None:
        self.data = table.columns[: count_exported_data([column.title for column in table.columns]) or 0]
        self.generated: list[Column] = []
        self._row_count = len(table.lines)
        self._columns_by_key: dict[str, Column] = {}
        for column in table.columns[len(self.data) :] if self.data else ():
            key = next((key for key in _KEYS if column.title in list_translations(f"csv.{key}")), None)
            if key:
                self._columns_by_key[key] = column
            if key or _MACHINE_RESULT.fullmatch(column.title):
                self.generated.append(column)
            # The user's own columns follow, under any titles.
            if key == RESPONSE_NAME_KEYS.get(self._read_task(), "scale"):
                break
        self.task = self._read_task() if self.data else None
        self.response = self.data[-1] if self.task in RESPONSE_NAME_KEYS else None

    def _read_task(self) -> Task:
        if "task" not in self._columns_by_key:
            return "classification"
        return "regression" if "regression" in self.read_column("task") else "density"

    def read_column(self, key: str) -> list[str]:
        """Return the cells under the heading csv.`key`, which are empty if there is no such column."""
        column = self._columns_by_key.get(key)
        return list(map(normalise_cell, column.cells)) if column else [""] * self._row_count

    def list_test_rows(self) -> set[int]:
        names = list_translations("csv.test")
        return {row for row, name in enumerate(self.read_column("set")) if name in names}

    def get_title(self, column: Column) -> str:
        """Return the title that `column` had on the board."""
        if self.task is None:
            return column.title
        key = RESPONSE_NAME_KEYS.get(self.task, "")
        is_renamed = column is self.response and key in self._columns_by_key
        return unescape_cell(self.read_column(key)[0] if is_renamed else column.title)
