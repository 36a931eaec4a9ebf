"""The points with g, α and ξ, as CSV. The importer recognises the catalogue's csv.* names, so they are fixed."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest

import numpy as np

from marginlab.core.deadline import check_deadline
from marginlab.core.i18n import list_translations, translate
from marginlab.data.export.dataset import Dataset
from marginlab.learning.classifier import Classifier

# What a spreadsheet would run as a formula, or turn into a date or a number, such as 1-5 or 007.
_UNSAFE = re.compile(r"[\s=+\-@#'＝＋－＠]|[\d.,][\d.,/:%eE -]*\Z")
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,14}")
# A spreadsheet that splits at another delimiter than the file's ignores the quotes, so a cell can start after any.
_BEFORE_INNER_FORMULA = r"""(?<=[,;\t\r\n]){prefix}(?=[\s"]*[=+\-@'＝＋－＠])"""
_ADD_INNER_ESCAPE, _REMOVE_INNER_ESCAPE = (
    re.compile(_BEFORE_INNER_FORMULA.format(prefix=prefix)) for prefix in ("", "'")
)

# The keys of the column that holds the user's own heading for the classes or the targets.
RESPONSE_NAME_KEYS = {"classification": "labelName", "regression": "targetName"}

# None is a missing value.
Value = float | str | None
NamedColumn = tuple[str, Sequence[Value]]


@dataclass(frozen=True, slots=True)
class OmittedRow:
    """A row that lacks a feature or its `label`, the class or target. `values` has the features, then the rest."""

    values: Sequence[Value]
    label: Value
    test: bool


@dataclass(frozen=True, slots=True)
class UnusedData:
    """The rest of a board's table. `rows` has each point's values in `columns`, test points last."""

    label_name: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Value]]
    omitted: Sequence[OmittedRow]


def escape_cell(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would not keep as it is. Classes such as -1 are safe."""
    prefix = "'" if _UNSAFE.match(text) and not _INTEGER.fullmatch(text) else ""
    return prefix + _ADD_INNER_ESCAPE.sub("'", text)


def unescape_cell(text: str) -> str:
    text = _REMOVE_INNER_ESCAPE.sub("", text)
    return text[1:] if text.startswith("'") and _UNSAFE.match(text, 1) else text


def count_exported_data(titles: list[str]) -> int | None:
    """Return the number of columns before the results, if `titles` is an exported table's header.

    They are the features, and then the class or the target if the task has one.
    """

    def find_pairs(first: str, second: str) -> list[int]:
        pairs = set(zip(list_translations(f"csv.{first}"), list_translations(f"csv.{second}"), strict=True))
        return [index for index, pair in enumerate(pairwise(titles)) if index and pair in pairs]

    number_titles = list_translations("csv.classNumber")
    # Other programs write a class and a prediction too, so after three features or more the class number must follow.
    end = next((index for index, title in enumerate(titles) if index > 2 and title in number_titles), 3)
    if labels := [index for index in find_pairs("class", "predicted") if index < end]:
        return labels[-1] + 1
    task_index = min(find_pairs("task", "scale"), default=0)
    return next((index for index in range(task_index - 1, 0, -1) if titles[index] == "g"), None)


def export_csv(
    dataset: Dataset, classifier: Classifier | None, decimal_comma: bool = False, unused: UnusedData | None = None
) -> bytes:
    """Return one row per point: training, held-out, then omitted. With decimal commas, semicolons separate cells."""
    omitted, task = unused.omitted if unused else [], dataset.task
    points = np.concatenate([dataset.points, dataset.test_points]).tolist()
    is_test = [False] * len(dataset.points) + [True] * len(dataset.test_points) + [row.test for row in omitted]
    responses: list[Value] = [*dataset.labels, *dataset.test_labels, *dataset.targets, *dataset.test_targets]
    responses += [row.label for row in omitted]

    def get_heading(key: str) -> str:
        return translate(f"csv.{key}", dataset.language)

    def list_columns(names: Sequence[str], rows: Sequence[Sequence[Value]]) -> list[NamedColumn]:
        return [(name, [row[k] if k < len(row) else None for row in rows]) for k, name in enumerate(names)]

    columns = list_columns(dataset.get_axis_names(), [*points, *(row.values for row in omitted)])
    results = _list_results(dataset, classifier) if classifier else []
    if task == "classification":
        predicted = _list_predictions(dataset, classifier) if classifier else []
        columns += [(get_heading("class"), responses), (get_heading("predicted"), predicted), *results]
    else:
        if task == "regression":
            columns.append((get_heading("target"), responses))
        # The importer finds the end of the data by this heading.
        columns += results or [("g", [])]
    if any(is_test):
        set_names = get_heading("training"), get_heading("test")
        columns.append((get_heading("set"), [set_names[flag] for flag in is_test]))
    # With these, the table imports back to the same board.
    if task == "classification":
        class_numbers: dict[Value, int] = {name: number for number, name in enumerate(dataset.classes, 1)}
        columns.append((get_heading("classNumber"), list(map(class_numbers.get, responses))))
    else:
        columns.append((get_heading("task"), [task] * len(is_test)))
    columns.append((get_heading("scale"), [dataset.scale] * len(is_test)))
    if unused:
        if task in RESPONSE_NAME_KEYS:
            columns.append((get_heading(RESPONSE_NAME_KEYS[task]), [unused.label_name] * len(is_test)))
        rows = [*unused.rows, *(row.values[dataset.dimension :] for row in omitted)]
        columns += list_columns(unused.columns, rows)
    header, values = zip(*columns, strict=True)
    cells = zip_longest(*(_format_values(column, decimal_comma) for column in values), fillvalue="")
    return _encode_lines([_quote_texts(header), *cells], decimal_comma)


def _list_predictions(dataset: Dataset, classifier: Classifier) -> Sequence[Value]:
    held_out = classifier.predict(dataset.test_points) if len(dataset.test_points) else []
    return classifier.get_labels(classifier.predicted) + held_out


def _list_results(dataset: Dataset, classifier: Classifier) -> list[NamedColumn]:
    """Return each machine's g at every point, and its multipliers and slacks at the training points."""
    columns: list[NamedColumn] = []
    for index, (machine, test_g) in enumerate(zip(classifier.machines, classifier.g(dataset.test_points), strict=True)):
        suffix = f" ({classifier.classes[index]})" if len(classifier.machines) > 1 else ""
        columns.append((f"g{suffix}", machine.g.tolist() + test_g.tolist()))
        if not (dual := machine.multipliers):
            continue
        if dataset.task == "regression":
            columns += [(name, (dual.alpha * (dual.signs == sign)).tolist()) for name, sign in (("α", 1), ("α*", -1))]
        else:
            columns.append((f"α{suffix}", dual.alpha.tolist()))
        columns.append((f"ξ{suffix}", dual.slack.tolist()))
    return columns


def _format_values(values: Sequence[Value], decimal_comma: bool) -> list[str]:
    check_deadline()
    texts = iter(_quote_texts([value for value in values if isinstance(value, str)]))
    mark = "," if decimal_comma else "."

    def format_number(value: float | None) -> str:
        return "" if value is None else repr(value + 0.0).removesuffix(".0").replace(".", mark)

    return [next(texts) if isinstance(value, str) else format_number(value) for value in values]


def encode_csv(rows: Iterable[Sequence[str]], decimal_comma: bool) -> bytes:
    """Return rows of text as a file whose cells no spreadsheet runs as formulas."""
    return _encode_lines(map(_quote_texts, rows), decimal_comma)


def _encode_lines(rows: Iterable[Sequence[str]], decimal_comma: bool) -> bytes:
    lines = map((";" if decimal_comma else ",").join, rows)
    # Excel takes a file with no byte-order mark for Windows-1252.
    return ("\r\n".join(lines) + "\r\n").encode("utf-8-sig")


def _quote_texts(texts: Sequence[str]) -> list[str]:
    """Quote all text, so that no delimiter in it starts a new cell. The csv module would quote 1,5 too."""
    quoted = {text: '"{}"'.format(escape_cell(text).replace('"', '""')) if text else "" for text in set(texts)}
    return [quoted[text] for text in texts]
