"""`marginlab.plot`: a fitted model as a Plotly figure, in the page's colours."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike
from plotly.colors import sample_colorscale

from marginlab.core.json import Json
from marginlab.data.export.figure import escape_plotly_text
from marginlab.geometry import axis, plane
from marginlab.geometry.section import build_feature_slice, build_section
from marginlab.geometry.view import default_view
from marginlab.learning.arrays import Floats
from marginlab.learning.classifier import Classifier
from marginlab.learning.features import compute_bounding_box
from marginlab.notebook.inputs import read_slice
from marginlab.services.levels import choose_levels
from marginlab.services.page_files import STATIC_DIRECTORY

_SYMBOLS = (
    "circle",
    "x",
    "triangle-up",
    "square",
    "diamond",
    "cross",
    "triangle-down",
    "star",
    "pentagon",
    "hourglass",
)
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_REGION_STYLE = {"opacity": 0.12, "layer": "below", "line": {"width": 0}}
_COLOUR_SCALE = "Viridis"
# The range of g that a 1-D figure shows.
_GRAPH_RANGE = (-4, 4)


def plot(
    classifier: Classifier,
    *,
    axes: Sequence[str] = (),
    view: ArrayLike | None = None,
    pair: Sequence[int | str] | None = None,
    at: ArrayLike | None = None,
) -> go.Figure:
    """Return a figure of the points, regions, boundary, margins and support vectors; in 1-D, with the graph of g.

    A regression or a Parzen density is drawn as its graph or its contours, and a 1-D SVR with its tube.

    `axes` names the inputs. `view` is [min, max] per axis, and by default the points' padded bounding box.
    Above two inputs the figure is a slice along `pair`, two indices or names, with the other inputs at their medians
    or at the values of the point `at`.
    """
    if not isinstance(classifier, Classifier):
        raise TypeError(f"classifier must be the result of fit or board.classifier, not {type(classifier).__name__}")
    input_count, axes = classifier.points.shape[1], list(axes)
    indices, anchor = read_slice(pair, at, axes, input_count)
    is_slice, dimension = input_count > 2, min(input_count, 2)
    if is_slice:
        classifier = build_section(classifier, build_feature_slice(classifier.points, indices, anchor)).classifier
    ranges = default_view(classifier.points) if view is None else _read_view(view, dimension)
    if classifier.classes:
        traces, shapes = (_draw_plane if dimension == 2 else _draw_line)(classifier, ranges)
    else:
        traces, shapes = (_draw_contours if dimension == 2 else _draw_graph)(classifier, ranges)
    names = dict(enumerate(axes))
    titles = [names.get(index) or f"x{index + 1}".translate(_SUBSCRIPTS) for index in indices]
    if dimension == 1:
        titles = [names.get(0) or "x", "g(x)"]
    layout: Json = {"template": "plotly_white", "shapes": shapes, "margin": {"l": 60, "r": 20, "t": 20, "b": 50}}
    graph_range = _GRAPH_RANGE if classifier.classes else _frame_values(classifier)
    for key, title, limits in zip(("xaxis", "yaxis"), titles, [*ranges.tolist(), graph_range], strict=False):
        layout[key] = {"title": {"text": escape_plotly_text(title)}, "range": limits, "constrain": "domain"}
    # Margins look equal on both sides only at equal scale, which suits inputs of similar extent.
    if dimension == 2 and (spans := np.ptp(ranges, axis=1)).max() <= 5 * spans.min():
        layout["yaxis"]["scaleanchor"] = "x"
    traces += _draw_points(classifier)
    if is_slice:
        where = "their medians" if anchor is None else "the given point"
        layout["title"] = {"text": f"A slice of {input_count} features, with the others at {where}", "font_size": 14}
        layout["margin"]["t"] = 50
        if classifier.classes or classifier.machines[0].multipliers:
            traces.append(_draw_errors(classifier))
    return go.Figure(traces, layout)


def _read_view(view: ArrayLike, dimension: int) -> Floats:
    ranges = np.atleast_2d(np.asarray(view, dtype=np.float64))
    if ranges.shape != (dimension, 2) or not np.isfinite(ranges).all() or (ranges[:, 0] >= ranges[:, 1]).any():
        raise ValueError(f"view must be {dimension} finite [min, max] with min < max, not {ranges.tolist()}")
    return ranges


def _draw_plane(classifier: Classifier, view: Floats) -> tuple[list[go.Scatter], list[Json]]:
    contours = plane.trace(classifier, view, fill=True)
    is_binary = len(classifier.machines) == 1
    traces = [_draw_lines("boundary", contours.machines[0].lines["boundary"] if is_binary else contours.borders)]
    for index, machine in enumerate(contours.machines):
        if "plus" in machine.lines:
            margins = machine.lines["plus"] + machine.lines["minus"]
            traces.append(_draw_margins(classifier, index, margins))
    return traces, _draw_regions(contours.regions)


def _draw_regions(regions: Sequence[Sequence[Floats]]) -> list[Json]:
    return [
        {"type": "path", "path": _format_path(rings), "fillrule": "evenodd", "fillcolor": _get_class_colour(index)}
        | _REGION_STYLE
        for index, rings in enumerate(regions)
        if rings
    ]


def _draw_contours(classifier: Classifier, view: Floats) -> tuple[list[go.Scatter], list[Json]]:
    """Draw a regression or a density of two inputs."""
    if classifier.has_boundary:
        (machine,) = plane.trace(classifier, view, fill=True).machines
        return [_draw_lines("boundary", machine.lines["boundary"])], _draw_regions([machine.region])
    levels = choose_levels(classifier)
    contours = plane.trace_levels(classifier, classifier.machines[0].discriminant, view, levels)
    low, high = _get_colour_range(classifier)
    return [
        _draw_lines(f"g = {level:.12g}", contour.lines, color=_get_value_colour((level - low) / (high - low)))
        for level, contour in zip(levels, contours, strict=True)
        if contour.lines
    ], []


def _draw_graph(classifier: Classifier, view: Floats) -> tuple[list[go.Scatter], list[Json]]:
    """Draw a regression or a density of one input."""
    machine = classifier.machines[0]
    graph = axis.trace_graph(classifier, machine, view)
    traces = [_draw_lines("g", graph.branches, color=_load_colours()["graph"])]
    if classifier.has_boundary:
        traces.append(_draw_lines("boundary", _build_verticals(graph.crossings["boundary"], _frame_values(classifier))))
    elif machine.epsilon:
        edges = [np.add(branch, [0, side * machine.epsilon]) for side in (1, -1) for branch in graph.branches]
        traces.append(_draw_lines("tube", edges, dash="dash", width=1.25))
    return traces, []


def _frame_values(classifier: Classifier) -> list[float]:
    """Return the vertical range of the graph of a regression or a density."""
    machine = classifier.machines[0]
    anchors = machine.y if classifier.task == "regression" else [0.0]
    values = np.concatenate([machine.g - machine.epsilon, machine.g + machine.epsilon, anchors])
    return list(default_view(values[:, None])[0].tolist())


def _build_verticals(xs: Iterable[float], extent: Sequence[float] = _GRAPH_RANGE) -> list[Floats]:
    return [np.column_stack([(x, x), extent]) for x in xs]


def _get_colour_range(classifier: Classifier) -> tuple[float, float]:
    """Return the values at the ends of the colour scale, which contours and targets share."""
    targets = classifier.machines[0].y if classifier.task == "regression" else np.empty(0)
    low, high = compute_bounding_box(np.concatenate([targets, choose_levels(classifier)])[:, None])
    return low.item(), high.item()


def _get_value_colour(fraction: float) -> str:
    return str(sample_colorscale(_COLOUR_SCALE, [fraction])[0])


def _draw_line(classifier: Classifier, view: Floats) -> tuple[list[go.Scatter], list[Json]]:
    intervals = axis.find_intervals(classifier, view)
    traces = [_draw_lines("boundary", _build_verticals(axis.find_borders(classifier, view)))]
    for index, machine in enumerate(classifier.machines):
        graph = axis.trace_graph(classifier, machine, view)
        colour = _load_colours()["graph"] if len(classifier.machines) == 1 else _get_class_colour(index)
        traces.append(_draw_lines(_name_machine_trace("g", classifier, index), graph.branches, color=colour))
        if "plus" in graph.crossings:
            margins = _build_verticals([*graph.crossings["plus"], *graph.crossings["minus"]])
            traces.append(_draw_margins(classifier, index, margins))
    shapes = [
        {"type": "rect", "x0": interval.start, "x1": interval.end, "yref": "paper", "y0": 0, "y1": 1}
        | {"fillcolor": _get_class_colour(classifier.classes.index(interval.label)), **_REGION_STYLE}
        for interval in intervals
    ]
    return traces, shapes


def _draw_margins(classifier: Classifier, index: int, polylines: Sequence[Floats]) -> go.Scatter:
    """Of several machines, each one's margins are hidden until its legend entry is clicked."""
    name = _name_machine_trace("margins", classifier, index)
    if len(classifier.machines) == 1:
        return _draw_lines(name, polylines, dash="dash", width=1.25)
    trace = _draw_lines(name, polylines, dash="dash", width=1.25, color=_get_class_colour(index))
    return trace.update(visible="legendonly")


def _draw_lines(name: str, polylines: Sequence[Floats], **style: object) -> go.Scatter:
    gap = np.full((1, 2), np.nan)
    x, y = np.concatenate([gap, *(part for polyline in polylines for part in (polyline, gap))])[1:-1].T
    line = {"color": _load_colours()["ink"], "width": 2} | style
    return go.Scatter(x=x, y=y, name=name, mode="lines", line=line, hoverinfo="skip")


def _draw_points(classifier: Classifier) -> Iterator[go.Scatter]:
    # A 1-D point lies at its target, or on the line g = 0.
    heights = classifier.machines[0].y if classifier.task == "regression" else np.zeros(len(classifier.points))
    positions = np.column_stack([classifier.points, heights])[:, :2]
    size = 9 if len(positions) <= 300 else 5
    if not classifier.classes:
        marker: Json = {"color": _get_class_colour(0), "size": size}
        if classifier.task == "regression" and classifier.points.shape[1] == 2:
            low, high = _get_colour_range(classifier)
            marker |= {"color": heights, "colorscale": _COLOUR_SCALE, "cmin": low, "cmax": high}
        yield go.Scatter(x=positions[:, 0], y=positions[:, 1], name="points", mode="markers", marker=marker)
    for index, label in enumerate(classifier.classes):
        x, y = positions[classifier.targets == index].T
        marker = {"color": _get_class_colour(index), "symbol": _SYMBOLS[index % len(_SYMBOLS)], "size": size}
        yield go.Scatter(x=x, y=y, name=escape_plotly_text(label), mode="markers", marker=marker)
    if len(support := classifier.support):
        x, y = positions[support].T
        marker = {"color": _load_colours()["ink"], "symbol": "circle-open", "size": 2 * size}
        yield go.Scatter(x=x, y=y, name="support vectors", mode="markers", marker=marker, hoverinfo="skip")


def _draw_errors(classifier: Classifier) -> go.Scatter:
    """On a slice a point's region does not say whether the full model misclassifies it."""
    indices = np.flatnonzero(classifier.predicted != classifier.targets) if classifier.classes else classifier.outliers
    x, y = classifier.points[indices].T
    marker = {"color": _load_colours()["danger"], "symbol": "square-open", "size": 15}
    name = "misclassified" if classifier.classes else "outliers"
    return go.Scatter(x=x, y=y, name=name, mode="markers", marker=marker, hoverinfo="skip")


def _name_machine_trace(name: str, classifier: Classifier, index: int) -> str:
    return name if len(classifier.machines) == 1 else f"{name} of {escape_plotly_text(classifier.classes[index])}"


def _format_path(rings: Sequence[Floats]) -> str:
    return "".join("M" + "L".join(f"{x!r},{y!r}" for x, y in ring.tolist()) + "Z" for ring in rings)


def _get_class_colour(index: int) -> str:
    return _load_colours()[f"class-{index % len(_SYMBOLS)}"]


@cache
def _load_colours() -> dict[str, str]:
    """Return the light theme's colours, which are the first definition of each token."""
    source = (STATIC_DIRECTORY / "styles/tokens.css").read_text(encoding="utf-8")
    return dict(reversed(re.findall(r"--([\w-]+): (#[0-9a-f]{6});", source)))
