"""LIBSVM's text format."""

import re

from marginlab.core.deadline import check_deadline
from marginlab.core.errors import InputError
from marginlab.core.i18n import Message
from marginlab.data.reading.grid import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, Grid, Row, collect_rows

LIBSVM_START = re.compile(r"\s*[^\s:,;]+(?:\s+qid:\d+)?\s+\d+:[-+.\d][^\s:]*(?:\s+\d+:|\s*$|\s*#)")
_PAIR = re.compile(r"(\d{1,9}):(\S+)")


def read_libsvm(lines: list[str]) -> Grid:
    """Read rows of `label index:value …`, where a feature that is left out is 0."""
    records: list[tuple[int, str, dict[int, str]]] = []
    indices: set[int] = set()
    for number, line in enumerate(lines, 1):
        check_deadline()
        if not (tokens := line.partition("#")[0].split()):
            continue
        label, *items = tokens
        pairs = [_PAIR.fullmatch(item) for item in items if not item.startswith("qid:")]
        values = {int(pair[1]): pair[2] for pair in pairs if pair}
        if len(values) < len(pairs) or ":" in label:
            raise InputError(Message("import.malformedLine", line=number, format="LIBSVM"))
        records.append((number, label, values))
        indices.update(values)
        if len(records) > MAX_ROWS:
            raise InputError(Message("import.tooManyPoints"))
        if max(indices, default=0) >= MAX_COLUMNS or len(indices) * len(records) > MAX_CELLS:
            raise InputError(Message("import.tooWide"))
    # scikit-learn counts features from 0.
    features = range(min(indices | {1}), max(indices, default=1) + 1)
    rows = (Row(number, [label, *(values.get(i, "0") for i in features)]) for number, label, values in records)
    return Grid(collect_rows(rows), ",", ["label", *map(str, features)], "label", is_sparse=True)
