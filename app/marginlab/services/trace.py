"""The geometry fields of a response, for a classifier that was just trained or that a request carries."""

import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from marginlab.core.deadline import enforce_time_limit
from marginlab.core.errors import InputError
from marginlab.core.i18n import Language, Message
from marginlab.core.json import Json
from marginlab.geometry import axis, plane
from marginlab.geometry.slices import slice_classifier
from marginlab.learning.arrays import Floats
from marginlab.learning.classifier import Classifier
from marginlab.learning.failures import FitFailure, IllConditioned
from marginlab.services.levels import choose_levels
from marginlab.services.schemas.fields import Schema
from marginlab.services.schemas.fit_request import FitRequest, Rows, Shown, SliceSpec, View, convert_rows, validate_view
from marginlab.services.schemas.fitted import Fitted

# Terms of all the machines, up to which tracing is expected to take milliseconds.
MAX_LIGHT_TERMS = 1200
MAX_BASELINE_SECONDS = 1.0


class TraceRequest(Schema):
    """A trained classifier, and the view in which to trace it."""

    fitted: Fitted = Field(description="From /api/fit with `portable`.")
    slice: SliceSpec | None = Field(None, description="The plane to trace on, which more than two features need.")
    view: View = Field(description="[min, max] per axis, or of u and of v.")
    fill: bool = Field(False, description="Also return regions and margin bands.")
    slacks: bool = Field(False, description="Also return slack segments, unless there is a `slice`.")
    probe: Rows = Field(default_factory=list, description="Points of all the features at which to evaluate g.")
    shown: Shown = Shown()

    @property
    def dimension(self) -> int:
        return len(self.fitted.centre)

    @property
    def resolved_view(self) -> Floats:
        return np.array(self.view[: 2 if self.slice else self.dimension])

    @cached_property
    def probe_points(self) -> Floats:
        return convert_rows(self.probe, self.dimension, "probe")

    @property
    def is_light(self) -> bool:
        term_count = sum(len(machine.weights) for machine in (*self.fitted.machines, self.fitted.baseline) if machine)
        return term_count + len(self.probe) // 4 <= MAX_LIGHT_TERMS

    @model_validator(mode="after")
    def _validate_geometry(self) -> Self:
        if self.slice:
            self.slice.validate_plane(self.fitted.scaling)
        elif self.dimension > 2:
            raise InputError(Message("request.sliceRequired"))
        validate_view(self.view, 2 if self.slice else self.dimension)
        _ = self.probe_points
        return self


def trace_fitted(request: TraceRequest, _language: Language) -> Json:
    """Return the response of /api/trace, or raise a FitFailure."""
    classifier = request.fitted.build_classifier()
    response: Json = {"status": "ok", "machines": [{"positive": name} for name in list_positive_classes(classifier)]}
    add_geometry(response, request, classifier, request.fitted.levels)
    if baseline := request.fitted.build_baseline():
        response["baseline"] = None
        fields: Json = {}
        with suppress(FitFailure), enforce_time_limit(MAX_BASELINE_SECONDS, time.thread_time):
            unfilled = request.model_copy(update={"fill": False})
            add_geometry({"machines": [fields]}, unfilled, baseline, request.fitted.levels)
            response["baseline"] = fields
    return response


def add_geometry(
    response: Json, request: FitRequest | TraceRequest, classifier: Classifier, levels: list[float] | None = None
) -> None:
    """Add to `response` and to its `machines` the lines and regions in the view of `request`."""
    add_probes(response, classifier, request.probe_points)
    fill, shown = request.fill, request.shown
    if request.slice:
        # The points are off the plane, so a segment from one to a margin on it would mean nothing.
        sliced = slice_classifier(classifier, request.slice.plane)
        add_contours(response, sliced, request.resolved_view, fill, shown, levels=levels)
    elif request.dimension == 2:
        add_contours(response, classifier, request.resolved_view, fill, shown, slacks=request.slacks, levels=levels)
    elif request.dimension == 1:
        add_graphs(response, classifier, request.resolved_view)


def list_positive_classes(classifier: Classifier) -> Sequence[str | None]:
    """Return the class on the side g > 0 of each machine, which is None for a regression or a density."""
    return classifier.classes[: len(classifier.machines)] or [None]


def add_probes(response: Json, classifier: Classifier, points: Floats) -> None:
    """Add the predictions at `points` to `response`, and g there to its `machines`."""
    with np.errstate(all="ignore"):
        g = classifier.g(points) if len(points) else np.empty((len(classifier.machines), 0))
        # Only a basis of unknown width may be undefined. In any other, the value has overflowed.
        if not np.isfinite(g).all() and classifier.machines[0].discriminant.basis.width:
            raise IllConditioned
    response["probe_predicted"] = classifier.predict(points) if len(points) and classifier.classes else []
    for fields, values in zip(response["machines"], g, strict=True):
        fields["probe_g"] = values


def add_contours(
    response: Json,
    classifier: Classifier,
    view: Floats,
    fill: bool,
    shown: Shown,
    *,
    slacks: bool = False,
    levels: Sequence[float] | None = None,
) -> None:
    """Add the geometry of a model of two inputs to `response` and to its `machines`.

    A g with no boundary is traced at `levels`, by default those that suit it.
    """
    response["view"] = view
    if not classifier.has_boundary:
        levels = choose_levels(classifier) if levels is None else levels
        response["machines"][0]["contours"] = trace_level_contours(classifier, view, levels, fill)
        return
    classes = classifier.classes
    indices = None if shown.machines is None else [classes.index(name) for name in shown.machines if name in classes]
    contours = plane.trace(classifier, view, fill, machines=indices, borders=shown.borders)
    for fields, machine, machine_contours in zip(
        response["machines"], classifier.machines, contours.machines, strict=True
    ):
        if not machine_contours.lines:
            continue
        fields["lines"] = machine_contours.lines
        if fill:
            fields |= {"region": machine_contours.region, "band": machine_contours.band}
        if slacks:
            fields["slack_segments"] = plane.find_slack_segments(classifier, machine, machine_contours, view)
    if len(classes) > 2:
        if not shown.borders:
            return
        response["borders"] = contours.borders
    if fill:
        pairs = zip(classes, contours.regions, strict=False)
        response["regions"] = [{"label": label, "rings": rings} for label, rings in pairs]


def trace_level_contours(classifier: Classifier, view: Floats, levels: Sequence[float], fill: bool) -> list[Json]:
    """Return the `contours` field of a model with one machine."""
    contours = plane.trace_levels(classifier, classifier.machines[0].discriminant, view, levels, fill)
    return [
        {"level": level, "lines": contour.lines} | ({"region": contour.rings} if fill else {})
        for level, contour in zip(levels, contours, strict=True)
    ]


def add_graphs(response: Json, classifier: Classifier, view: Floats) -> None:
    """Add the geometry of a model of one input to `response` and to its `machines`."""
    for fields, machine in zip(response["machines"], classifier.machines, strict=True):
        graph = axis.trace_graph(classifier, machine, view)
        fields |= {"curve": graph.curve, "breaks": graph.breaks}
        if classifier.has_boundary:
            fields["crossings"] = graph.crossings
    response["view"] = view
    if classifier.classes:
        response["intervals"] = axis.find_intervals(classifier, view)
