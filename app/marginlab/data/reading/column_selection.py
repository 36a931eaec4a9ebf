"""The selection of the feature columns, and of the column of classes or targets."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from marginlab.core.deadline import check_deadline
from marginlab.core.errors import InputError
from marginlab.core.i18n import Message
from marginlab.core.limits import MAX_CLASSES, MAX_DIMENSION
from marginlab.data.reading.cells import is_missing, normalise_cell, parse_candidates, parse_label
from marginlab.data.reading.exported_table import ExportedColumns
from marginlab.data.reading.table import Column, Table
from marginlab.learning.learner import Task

ALL_FEATURES = "all"
# In a shorter table, a feature is as likely as a row number to count up from 0 or 1.
MIN_NUMBERED_ROWS = 4
# The field of /api/import that names the column which each task predicts.
RESPONSE_FIELDS = {"classification": "label", "regression": "target"}

_LABEL = r"class(?:es)?|clases?|labels?|etiquetas?"
# These name the classes only if the values could be classes.
_LIKELY_LABEL = re.compile(r"target|objetivo|outcome|category|categor[ií]a|species|especie")
_TARGET = re.compile(r"target|objetivo|response|respuesta|outcome|output|salida")
_IDENTIFIER = re.compile(
    r"(?:.* )?id|id .*|(?:user|row|sample|customer)id|index|[ií]ndice|idx|row ?(?:names?|number)?|fila"
    r"|unnamed: [\d ]+|level 0|\.\. \d+|#|n\.?[º°]|no\.|date|fecha"
)
_REMARKS = re.compile(r"notes?|notas|comments?|comentarios?|remarks?|observaciones|split|set|fold|conjunto")
_TOO_FEW_COLUMNS = {
    "classification": Message("import.tooFewColumns"),
    "regression": Message("import.noTargetColumn"),
    "density": Message("import.noFeatureColumn"),
}


@dataclass(frozen=True, slots=True)
class ColumnSelection:
    """`axes` holds the features. Unless `lists_features`, they are one or two. A density has no `response`."""

    task: Task
    axes: list[Column]
    response: Column | None
    lists_features: bool = False

    @property
    def names(self) -> dict[str, object]:
        features = [column.name for column in self.axes]
        x1, x2, *_ = *features, None
        response = {RESPONSE_FIELDS[self.task]: self.response.name} if self.response else {}
        return {"x1": x1, "x2": x2} | response | ({"features": features} if self.lists_features else {})


def select_columns(
    table: Table, task: Task, x1: str | None, x2: str | None, response: str | None, features: Sequence[str] = ()
) -> ColumnSelection:
    """Complete the user's choice. An empty `x2` asks for one dimension, and `features` for any number."""
    if features and (x1, x2) != (None, None):
        raise InputError(Message("import.featuresWithAxes"))
    if len(features) > MAX_DIMENSION:
        raise InputError(Message("import.tooManyFeatures", count=len(features), limit=MAX_DIMENSION))
    columns, exported = table.columns, ExportedColumns(table)
    takes_all = list(features) == [ALL_FEATURES]
    if features and not takes_all:
        slots: list[Column | None] = [_find_feature(columns, name) for name in features]
    else:
        slots = [_find_column(columns, name) if name else None for name in ([x1] if x2 == "" else [x1, x2])]
    chosen = _find_column(columns, response) if response else None
    requested = [*slots, chosen]
    for column in filter(None, requested):
        if requested.count(column) > 1:
            raise InputError(Message("import.duplicateColumn", name=column.name))
    available = [column for column in exported.data or columns if column not in requested]
    if not exported.data:
        data = [column for column in available if not _is_identifier(column, columns)]
        # A last column such as cluster_id, whose values repeat, may be all there is to name the classes.
        is_short = task == "classification" and not chosen and len(data) + sum(map(bool, requested)) < 3
        is_needed = is_short and available and not _is_unique(available[-1])
        available = (
            [*data, available[-1]] if is_needed and available[-1] not in data and available[-1].is_numeric else data
        )
    if not chosen and exported.task == task and exported.response in available:
        chosen = exported.response
    if task == "classification" and not chosen:
        chosen = _find_label_column(available)
        if not exported.data:
            _require_plain_classes(chosen, columns)
    numeric = [column for column in available if column.is_numeric and column is not chosen]
    if task != "classification" and exported.task != task:
        numeric = [column for column in numeric if not re.fullmatch(_LABEL, _normalise_title(column))]
    if task == "regression":
        chosen = _require_numeric_target(chosen or _find_target_column(numeric, columns))
        numeric = [column for column in numeric if column is not chosen]
    has_row_numbers = not exported.data and not (takes_all and len(table.lines) < MIN_NUMBERED_ROWS)
    # Each round trip through R or pandas adds a column of row numbers at the left.
    while has_row_numbers and len(numeric) > slots.count(None) and _is_row_index(numeric[0], columns):
        del numeric[0]
    if not exported.data and [_normalise_title(column) for column in numeric[:2]] == ["x2", "x1"]:
        numeric[:2] = numeric[1::-1]
    remaining = iter(numeric)
    axes = numeric if takes_all else [axis for slot in slots if (axis := slot or next(remaining, None))]
    if not axes:
        raise InputError(_TOO_FEW_COLUMNS[task])
    if len(axes) > MAX_DIMENSION:
        message = Message("import.tooManyFeatures", count=len(axes), limit=MAX_DIMENSION)
        raise InputError(message, {"chosen": ColumnSelection(task, axes, chosen, lists_features=True).names})
    return ColumnSelection(task, axes, chosen, bool(features))


def _find_target_column(numeric: list[Column], columns: list[Column]) -> Column:
    """Return the column of `numeric` whose title marks it as the target, or else the last."""
    if not numeric:
        raise InputError(_TOO_FEW_COLUMNS["regression"])
    named = [column for column in numeric if _TARGET.fullmatch(_normalise_title(column))]
    return next(column for column in (*named, *_list_response_y(columns), numeric[-1]) if column in numeric)


def _require_numeric_target(column: Column) -> Column:
    if not column.is_numeric:
        raise InputError(Message("import.textTarget", name=column.name))
    return column


def _list_response_y(columns: list[Column]) -> list[Column]:
    """Return the columns named y, except right after x, where y is a coordinate."""
    pairs = itertools.pairwise([columns[-1], *columns])
    return [column for before, column in pairs if column.title == "y" and before.title != "x"]


def _find_feature(columns: list[Column], name: str) -> Column:
    if not (column := _find_column(columns, name)).is_numeric:
        raise InputError(Message("import.textColumn", name=column.name))
    return column


def _find_column(columns: list[Column], name: str) -> Column:
    matches = [column for column in columns if column.name.casefold() == normalise_cell(name).casefold()]
    if not matches:
        raise InputError(Message("import.unknownColumn", name=name))
    return next((column for column in matches if column.name == name), matches[0])


def _normalise_title(column: Column) -> str:
    """Return the title with UserID, user_id and User.Id all as "user id"."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-](?=\w)", " ", column.title).lower()


def _is_identifier(column: Column, columns: list[Column]) -> bool:
    if re.search(rf"\b(?:{_LABEL})\b", _normalise_title(column)):
        return False
    # pandas leaves only its index without a title.
    is_sole_untitled = not column.title and len(columns) > 1 and columns[1].title and columns[-1].title
    is_index = column is columns[0] and is_sole_untitled and _is_unique(column)
    return bool(is_index or _IDENTIFIER.fullmatch(_normalise_title(column)))


def list_identifiers(columns: list[Column]) -> list[Column]:
    """Return the numeric columns that number or name the rows, and so are no features unless they are asked for."""
    has_row_numbers = len(columns[0].cells) >= MIN_NUMBERED_ROWS
    return [
        column
        for column in columns
        if column.is_numeric
        and (_is_identifier(column, columns) or (has_row_numbers and _is_row_index(column, columns)))
    ]


def _is_unique(column: Column) -> bool:
    return len(set(column.sample)) == len(column.sample)


def _is_row_index(column: Column, columns: list[Column]) -> bool:
    before = columns[: columns.index(column)]
    return _is_counter(column) and all(_is_identifier(other, columns) or _is_counter(other) for other in before)


def _is_counter(column: Column) -> bool:
    values = [parse_candidates(cell).get(".") for cell in column.cells[:50] if not is_missing(cell)]
    counted = [value for value in values if value is not None]
    is_axis = _normalise_title(column) in ("x1", "x 1", "x₁") or column.title == "x"
    return not is_axis and len(counted) > 1 and any(counted == list(range(k, k + len(counted))) for k in (0, 1))


def _find_label_column(columns: list[Column]) -> Column:
    named = [column for column in columns if re.fullmatch(_LABEL, _normalise_title(column))] or [
        column
        for column in columns
        if re.search(rf"\b(?:{_LABEL})\b", _normalise_title(column)) and _can_be_classes(column)
    ]
    named += [
        column for column in columns if _LIKELY_LABEL.fullmatch(_normalise_title(column)) and _can_be_classes(column)
    ]
    if named:
        return named[0]
    columns = [column for column in columns if column.sample]
    if not columns:
        raise InputError(Message("import.tooFewColumns"))
    first, last = columns[0], columns[-1]
    texts = [column for column in (last, first) if not column.is_numeric]
    # Names, remarks and measurements are not classes, in any position.
    inner = [column for column in reversed(columns) if not column.is_numeric]
    repeating = [column for column in (*inner, first, *reversed(columns)) if not _is_unique(column)]
    # With two other columns of numbers, a 0/1 column that is last or is named y takes precedence over text such as a
    # person's sex.
    has_coordinates = sum(column.is_numeric and not _is_binary(column) for column in columns) >= 2
    binary = [column for column in (last, *_list_response_y(columns)) if has_coordinates and _is_binary(column)]
    label = next(filter(_can_be_classes, [*binary, *texts, last, *repeating]), [*texts, last][0])
    if _is_few_measurements(label):
        raise InputError(Message("import.noClassColumn", name=label.name))
    return label


def _is_binary(column: Column) -> bool:
    return set(map(parse_label, column.sample)) in ({"0", "1"}, {"-1", "1"})


def _require_plain_classes(label: Column, columns: list[Column]) -> None:
    """Raise an InputError if the column that was picked as the classes is only part of another layout."""
    row_count, number_count = len(label.cells), sum(column.is_numeric for column in columns)
    has_variable_names = any(re.fullmatch(r"x_?[12₁₂]", normalise_cell(cell).lower()) for cell in label.cells[:2])
    is_row_names = label is columns[0] and not label.is_numeric and row_count > 1 and _is_unique(label)
    if is_row_names and (row_count < number_count or (has_variable_names and row_count <= 3)):
        raise InputError(Message("import.transposed", name=normalise_cell(label.cells[0])[:40]))
    for is_binary, run in itertools.groupby(columns, _is_binary):
        group = list(run)
        if is_binary and label in group:
            ones = np.array([[parse_label(cell) == "1" for cell in column.cells[:100]] for column in group])
            totals, index = np.vstack([0 * ones[:1], ones.cumsum(axis=0)]), group.index(label)
            for start, end in itertools.product(range(index + 1), range(index + 1, len(group) + 1)):
                check_deadline()
                if 2 < end - start < len(columns) and (totals[end] - totals[start] == 1).all():
                    raise InputError(Message("import.oneHot", first=group[start].name, last=group[end - 1].name))


def _is_few_measurements(column: Column) -> bool:
    """Whether the column would pass as one class per row, only because there are so few rows."""
    is_few = column.is_numeric and 2 < len(column.sample) <= MAX_CLASSES and _is_unique(column)
    return is_few and not all(re.fullmatch(r"-?\d0?", parse_label(cell)) for cell in column.sample)


def _can_be_classes(column: Column) -> bool:
    labels = set(map(parse_label, column.sample))
    if _REMARKS.fullmatch(_normalise_title(column)) or len(labels) > max(MAX_CLASSES, len(column.sample) / 2):
        return False
    if column.is_numeric and any("." in label for label in labels):
        return len(labels) <= min(MAX_CLASSES, len(column.sample) / 3)
    return not _is_few_measurements(column)
