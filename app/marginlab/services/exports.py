"""Exports: a table, a script, a figure and a QR code. Each returns the file's content."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from marginlab.core.errors import InputError
from marginlab.core.i18n import Language, Message, uses_decimal_comma
from marginlab.core.json import serialise_json
from marginlab.core.limits import MAX_DIMENSION, MAX_LABEL_LENGTH
from marginlab.data import qr
from marginlab.data.export import figure, script, spreadsheet
from marginlab.data.export.dataset import Dataset
from marginlab.data.export.plot_source import SlicePlot
from marginlab.geometry.section import compute_projectors
from marginlab.learning.labels import order_classes
from marginlab.learning.learner import TASKS
from marginlab.services.datasets import UnusedData
from marginlab.services.schemas.fields import Schema
from marginlab.services.schemas.fit_request import HeldOutRequest, render_in_notation

MAX_TRACES = 200
# Up to this length, a QR code is rendered in milliseconds.
MAX_LIGHT_QR_BYTES = 250

Name = Annotated[str, Field(max_length=MAX_LABEL_LENGTH)]


class TableRequest(HeldOutRequest):
    """The body of /api/fit, with how to write the table. The probes are the test points."""

    supported_tasks = TASKS

    axes: list[Name] = Field(
        default_factory=list, max_length=MAX_DIMENSION, description="The names of the coordinates."
    )
    decimal: Literal["point", "comma"] | None = Field(
        None, description="With a comma, semicolons separate the cells. By default it follows Accept-Language."
    )
    hidden: bool = Field(False, description="Omit the solution: the predictions, g, α and ξ.")
    table: UnusedData | None = Field(None, description="Further columns and rows to write.")


class ScriptRequest(HeldOutRequest):
    """The body of /api/fit, with the names to write. The probes are the test points, and a `slice` is plotted."""

    supported_tasks = TASKS

    axes: list[Name] = Field(default_factory=list, max_length=MAX_DIMENSION, description="The names of the features.")
    slice_axes: tuple[Name, Name] = Field(("u", "v"), description="The titles of the plot's axes.")


class FigureRequest(Schema):
    """A Plotly figure."""

    data: list[dict[str, Any]] = Field(max_length=MAX_TRACES, description="Its traces.")
    layout: dict[str, Any] = Field(default_factory=dict, description="Its layout. The size is that of the window.")
    title: str = Field("MarginLab", max_length=300, description="The page's title.")

    @property
    def is_light(self) -> bool:
        return False


class QrRequest(Schema):
    """The content of a QR code. It is neither stored nor logged."""

    text: str = Field(min_length=1, max_length=qr.MAX_QR_BYTES, description="Usually a link.")

    @property
    def is_light(self) -> bool:
        return len(self.text.encode()) <= MAX_LIGHT_QR_BYTES


def export_table(request: TableRequest, language: Language) -> bytes:
    unused = request.table.convert(len(request.points) + len(request.probe)) if request.table else None
    classifier = None if request.hidden else request.try_fit_classifier()
    decimal_comma = request.decimal == "comma" if request.decimal else uses_decimal_comma(language)
    return spreadsheet.export_csv(_build_dataset(request, language, request.axes), classifier, decimal_comma, unused)


@render_in_notation
def export_script(request: ScriptRequest, language: Language) -> bytes:
    classifier, plot = request.fit_classifier(), None
    dataset = _build_dataset(request, language, request.axes)
    if plane := request.slice.plane if request.slice else None:
        projectors = compute_projectors(plane, request.X)
        plot = SlicePlot(plane.origin, plane.axes, projectors, request.resolved_view, request.slice_axes)
    elif not classifier.classes and request.dimension <= 2:
        axes = np.eye(request.dimension)
        plot = SlicePlot(np.zeros(request.dimension), axes, axes, request.resolved_view, dataset.get_axis_names())
    return script.export_script(dataset, request.model, classifier, plot).encode()


def export_figure(request: FigureRequest, language: Language) -> bytes:
    with suppress(TypeError):
        serialise_json([request.data, request.layout])
        return figure.export_html(request.data, request.layout, request.title, language)
    raise InputError(Message("request.notAFigure"))


def export_qr_code(request: QrRequest, _language: Language) -> bytes:
    return qr.render_qr_code(request.text)


def _build_dataset(request: HeldOutRequest, language: Language, axes: Sequence[str] = ()) -> Dataset:
    labels, test_labels = (request.labels, request.probe_labels) if request.task == "classification" else ([], [])
    classes = list(dict.fromkeys([*(request.classes or order_classes(labels)), *test_labels]))
    test_targets = request.probe_targets if request.task == "regression" else []
    return Dataset(
        request.X,
        labels,
        request.probe_points,
        test_labels,
        classes,
        request.scale,
        axes,
        language,
        request.task,
        request.targets or [],
        test_targets,
    )
