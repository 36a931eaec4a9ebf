"""Points, from a generator, an example or a file."""

from dataclasses import asdict
from typing import Annotated, Literal

from pydantic import Field, FiniteFloat

from marginlab.core.errors import InputError
from marginlab.core.i18n import Language, Message
from marginlab.core.json import Json
from marginlab.core.limits import MAX_DIMENSION, MAX_LABEL_LENGTH, MAX_POINTS
from marginlab.data import generators
from marginlab.data.examples import ExampleName, load_example
from marginlab.data.export import spreadsheet
from marginlab.data.reading.grid import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, Mark
from marginlab.data.reading.importer import import_points
from marginlab.data.reading.workbook import is_workbook
from marginlab.learning.learner import Task
from marginlab.services.schemas.fields import Schema, Seed

# Text up to this size is read in milliseconds.
MAX_LIGHT_BYTES = 32 * 1024

_DECIMAL_MARKS: dict[str | None, Mark] = {"point": ".", "comma": ","}


class GenerateRequest(Schema):
    """An example dataset."""

    shape: generators.AnyShape
    size: int = Field(100, ge=1, le=MAX_POINTS, description="The number of points; xor always has four.")
    noise: float = Field(0.1, ge=0, le=generators.MAX_NOISE, description="The jitter's standard deviation.")
    seed: Seed = 0


class ExampleRequest(Schema):
    """A real data set that ships with MarginLab."""

    name: ExampleName


class ImportOptions(Schema):
    """An option that is omitted is inferred from the file."""

    x1: str | None = Field(None, max_length=200, description="The column of the first coordinate.")
    x2: str | None = Field(None, max_length=200, description="That of the second. Empty selects 1-D points.")
    features: list[Annotated[str, Field(max_length=200)]] = Field(
        default_factory=list,
        max_length=MAX_COLUMNS,
        description=f"In place of x1 and x2: up to {MAX_DIMENSION} columns, or `all` for every numeric feature.",
    )
    label: str | None = Field(None, max_length=200, description="The column of classes.")
    target: str | None = Field(None, max_length=200, description="The column of numbers to predict, for regression.")
    task: Task | None = Field(
        None, description="By default that of `target` or of an exported table, or classification."
    )
    table: bool = Field(False, description="Also return every column and row, parsed.")
    decimal: Literal["point", "comma"] | None = Field(None, description="The decimal mark, for values such as 1,234.")
    sheet: str | None = Field(None, max_length=200, description="A workbook's sheet.")
    encoding: str | None = Field(None, max_length=40, description="A text file's encoding, as a Python codec name.")


_Name = Annotated[str, Field(max_length=MAX_LABEL_LENGTH)]
_Row = Annotated[list[FiniteFloat | str | None], Field(max_length=2 * MAX_COLUMNS)]


class OmittedRow(Schema):
    """A row that lacks a feature, or its class or target."""

    values: _Row = Field(description="The features, then the unused columns. Null is a missing value.")
    label: FiniteFloat | str | None = Field(None, description="Its class, or its target.")
    test: bool = False


class UnusedData(Schema):
    """The part of a table that the model does not use."""

    label_name: _Name = Field("", description="The heading of the column of classes or targets.")
    columns: list[_Name] = Field(default_factory=list, max_length=2 * MAX_COLUMNS, description="The other headings.")
    rows: list[_Row] = Field(
        default_factory=list, max_length=MAX_ROWS, description="The values in `columns` of each point, then each probe."
    )
    omitted: list[OmittedRow] = Field(default_factory=list, max_length=2 * MAX_ROWS)

    def convert(self, point_count: int) -> spreadsheet.UnusedData:
        """Return this data with one row for each of `point_count` points, or raise an InputError."""
        if len(self.rows) not in (0, point_count):
            raise InputError(Message("export.rowCount", count=len(self.rows), expected=point_count))
        if (point_count + len(self.omitted)) * len(self.columns) > 2 * MAX_CELLS:
            raise InputError(Message("import.tooWide"))
        omitted = [spreadsheet.OmittedRow(row.values, row.label, row.test) for row in self.omitted]
        return spreadsheet.UnusedData(self.label_name, self.columns, self.rows or [[]] * point_count, omitted)


def generate_dataset(request: GenerateRequest) -> Json:
    return generators.generate_fields(request.shape, request.size, request.noise, request.seed)


def describe_example(request: ExampleRequest, language: Language) -> Json:
    return asdict(load_example(request.name, language))


def is_light_import(content: bytes, options: ImportOptions) -> bool:
    return len(content) <= MAX_LIGHT_BYTES and not is_workbook(content) and not options.encoding


def import_dataset(content: bytes, options: ImportOptions, language: Language) -> Json:
    result = import_points(
        content,
        options.x1,
        options.x2,
        options.label,
        target=options.target,
        task=options.task,
        features=options.features,
        includes_table=options.table,
        decimal=_DECIMAL_MARKS.get(options.decimal),
        sheet=options.sheet,
        encoding=options.encoding,
    )
    table_fields = {**result.column_kinds, "table": result.table} if options.table else {}
    return {
        "points": result.points,
        "labels": result.labels,
        "targets": result.targets,
        "task": result.task,
        "exported_task": result.exported_task,
        "classes": result.classes,
        "columns": result.columns,
        "chosen": result.chosen,
        "axes": result.axes,
        "skipped": [{"row": line, "reason": reason.translate(language)} for line, reason in result.skipped],
        "notes": [note.translate(language) for note in result.notes],
        "held_out": result.held_out,
        "scale": result.scale,
        "sheets": result.sheets,
        "sheet": result.sheet,
        **table_fields,
    }
