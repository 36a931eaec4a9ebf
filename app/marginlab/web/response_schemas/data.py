"""The responses of /api/generate, /api/example and /api/import."""

from marginlab.learning.learner import Task
from marginlab.learning.scaling import Scale
from marginlab.web.response_schemas.common import ResponseSchema


class GenerateResponse(ResponseSchema):
    """Points as /api/fit takes them: with labels, with targets or, for a density, with neither."""

    points: list[list[float]]
    labels: list[str] = []
    targets: list[float] = []


class ExampleResponse(GenerateResponse):
    """A real data set."""

    classes: list[str]
    feature_names: list[str]
    label_name: str
    credit: str
    """The authors, the source and the licence."""


class TableColumn(ResponseSchema):
    name: str
    """The header, which may be empty."""
    numeric: bool
    identifier: bool
    classes: list[str]
    """The values in the order of classes, or none if they are too many."""


class WholeTable(ResponseSchema):
    """Every column, and every row but totals and those of the wrong width."""

    columns: list[TableColumn]
    rows: list[list[float | str | None]]
    """Null is a missing value."""
    lines: list[int]
    """Each row's line in the file."""
    features: list[int]
    label: int | None
    """The column of classes or of targets, or null for a density."""
    test: list[int]
    """The indices in `rows` of an exported table's test set."""
    sparse: bool
    """Whether a column that the file lacks is 0, as in LIBSVM's format."""


class SkippedRow(ResponseSchema):
    row: int
    """The file's line, counted from 1."""
    reason: str


class ChosenColumns(ResponseSchema):
    """The names of the columns that were read. `x2` is null for 1-D points."""

    x1: str
    x2: str | None
    label: str | None = None
    target: str | None = None
    features: list[str] | None = None
    """Present if the query has `features`."""


class ImportResponse(GenerateResponse):
    """The points of a file. Only classification has `labels` and `classes`, and only regression has `targets`."""

    task: Task
    exported_task: Task | None
    """The task of the board that the file was exported from, or null for any other file."""
    classes: list[str]
    columns: list[str]
    """The names of all the file's columns."""
    chosen: ChosenColumns
    axes: list[str]
    """The header of each coordinate, which may be empty."""
    skipped: list[SkippedRow]
    notes: list[str]
    """What else in the file was not used, such as a title."""
    held_out: list[int]
    """The indices of an exported table's test points."""
    scale: Scale
    """The recommended scaling."""
    sheets: list[str]
    """A workbook's visible sheets."""
    sheet: str | None
    """The one that was read."""
    numeric: list[str] | None = None
    """With `table` in the query: the names of the numeric columns."""
    identifiers: list[str] | None = None
    """Those among them that number or name the rows."""
    table: WholeTable | None = None
