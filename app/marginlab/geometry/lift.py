"""A machine in three dimensions: its points lifted into feature space, or the surface of g over the plane."""

from dataclasses import dataclass

import numpy as np

from marginlab.geometry import axis, plane
from marginlab.geometry.polygons import clip_plane, list_corners
from marginlab.geometry.section import Section
from marginlab.geometry.view import PADDING, default_view
from marginlab.learning.arrays import Floats, Indices
from marginlab.learning.bases import Monomials
from marginlab.learning.classifier import Classifier
from marginlab.learning.machine import Machine

LEVELS = {"boundary": 0.0, "plus": 1.0, "minus": -1.0}
SHEET_LINES = 11
# A straight line on the board is curved once lifted, so it is cut into this many steps across the view.
STEPS = 32
SURFACE_SAMPLES = 81
# The fraction of the range of g that is added above and below its surface.
HEIGHT_PADDING = 0.05


@dataclass(frozen=True, slots=True)
class Axis:
    """What an axis shows: an input, or φ_j. With neither it is empty."""

    input: int | None = None
    feature: int | None = None


@dataclass(frozen=True, slots=True)
class Transition:
    """The same (n, 3) positions on the flat board and in feature space."""

    flat: Floats
    lifted: Floats


@dataclass(frozen=True, slots=True)
class Lift:
    """`sheet` is the board's grid. Each plane is normal·position + offset = its level, cut to `box`.

    `box` surrounds the lifted points, and `flat_box` the flat ones. The sheet and the boundary may leave both.
    """

    axes: list[Axis]
    box: Floats
    flat_box: Floats
    points: Transition
    sheet: list[Transition]
    boundary: list[Transition]
    normal: Floats
    offset: float
    planes: dict[str, Floats]


@dataclass(frozen=True, slots=True)
class Surface:
    """g[j, i] is the height over (xs[i], ys[j]). `cuts` holds the lines in which it meets each of the `planes`."""

    box: Floats
    xs: Floats
    ys: Floats
    g: Floats
    points: Floats
    cuts: dict[str, list[Floats]]
    planes: dict[str, Floats]


def find_lifted_features(machine: Machine) -> Indices | None:
    """Return the features that vary, if there are few enough to be the axes of a plot."""
    basis = machine.feature_form.basis
    if isinstance(basis, Monomials):
        varying = np.flatnonzero((basis.factors != 0) & basis.powers.any(axis=1))
    elif machine.w is not None:
        varying = np.arange(len(basis))
    else:
        return None
    # Without Mercer's condition the monomials are a way to write g, not a feature space.
    return varying if len(varying) <= 3 and "not_mercer" not in machine.notes else None


@np.errstate(all="ignore")
def build_lift(classifier: Classifier, section: Section, index: int, features: Indices) -> Lift:
    """Return machine `index` in the space of `features`. Coordinates are scaled, except flat ones on a slice."""
    machine, board = classifier.machines[index], section.classifier
    g, view = machine.feature_form, default_view(board.points)
    axes, sources = _assign_axes(machine, features, classifier.points.shape[1])

    def transform_points(positions: Floats, points: Floats | None = None) -> Transition:
        """`points` are those drawn at the board's `positions`, if they are off its slice."""
        X = classifier.scaling(section.locate_positions(positions) if points is None else points)
        flat, columns = positions if section.plane else X, np.column_stack([np.zeros(len(X)), X, g.basis(X)])
        return Transition(np.pad(flat, ((0, 0), (0, 3 - len(view)))), columns[:, sources])

    normal = np.array([0.0 if item.feature is None else g.weights[item.feature] for item in axes])
    # The remainder of g is w0 and any constant feature.
    origin = classifier.scaling(classifier.points[:1])
    offset = g.w0 + float(np.delete(g.basis(origin)[0] * g.weights, features).sum())
    sheet = [transform_points(line) for line in _build_grid_lines(view)]
    points = transform_points(board.points, classifier.points)
    box, flat_box = _compute_lift_boxes(points, len(view), has_height=axes[2] != Axis())
    boundary = [transform_points(line) for line in _trace_boundary(board, index, view)]
    planes = {name: clip_plane(normal, level - offset, box) for name, level in _get_levels(classifier).items()}
    return Lift(axes, box, flat_box, points, sheet, boundary, normal, offset, planes)


def build_surface(classifier: Classifier, index: int) -> Surface:
    """Return the surface of machine `index` of a classifier of two inputs."""
    machine, view = classifier.machines[index], default_view(classifier.points)
    xs, ys = np.linspace(view[:, 0], view[:, 1], SURFACE_SAMPLES).T
    with np.errstate(all="ignore"):
        heights = machine.discriminant.evaluate_grid(
            classifier.scaling.transform_axis(0, xs), classifier.scaling.transform_axis(1, ys)
        )
    # A polynomial grows large in the corners, which would flatten everything near the points.
    levels = _get_levels(classifier)
    required = np.concatenate([machine.g, [-1.0, 1.0] if classifier.classes else list(levels.values())])
    centre = 0.0 if levels else float(required.min() + required.max()) / 2
    limit = 2 * float(np.abs(required - centre).max())
    visible_heights = np.concatenate([heights[np.isfinite(heights)].clip(centre - limit, centre + limit), required])
    box = np.vstack([view, _compute_padded_box(visible_heights[:, None], HEIGHT_PADDING)])
    lines = _trace_lines(classifier, index, view, margins=True) if levels else {}
    cuts = {name: [np.insert(line, 2, LEVELS[name], axis=1) for line in lines[name]] for name in lines}
    planes = {name: np.insert(list_corners(view), 2, level, axis=1) for name, level in levels.items()}
    return Surface(box, xs, ys, heights, np.column_stack([classifier.points, machine.g]), cuts, planes)


def _get_levels(classifier: Classifier) -> dict[str, float]:
    return LEVELS if classifier.has_margins else {"boundary": 0.0} if classifier.has_boundary else {}


def _trace_lines(classifier: Classifier, index: int, view: Floats, *, margins: bool) -> dict[str, list[Floats]]:
    return plane.trace(classifier, view, machines=[index], borders=False, margins=margins).machines[index].lines


def _assign_axes(machine: Machine, features: Indices, dimension: int) -> tuple[list[Axis], list[int]]:
    """Return the axes, and each one's column in (0, x, φ). A feature that is an input keeps that input's axis."""
    basis = machine.feature_form.basis
    slots: list[Axis | None] = [None] * 3
    unassigned = []
    for j in features.tolist():
        is_input = isinstance(basis, Monomials) and basis.powers[j].sum() == 1
        input_index = int(basis.powers[j].argmax()) if isinstance(basis, Monomials) and is_input else None
        if input_index is not None and input_index < len(slots) and slots[input_index] is None:
            slots[input_index] = Axis(feature=j)
        else:
            unassigned.append(j)
    free = [slot for slot in range(3) if slots[slot] is None]
    # Two features of two inputs, such as x1² and x2², are best seen as a plane of their own.
    chosen = free[:2] if dimension == len(unassigned) == 2 and len(free) == 3 else free[len(free) - len(unassigned) :]
    for slot, j in zip(chosen, unassigned, strict=True):
        slots[slot] = Axis(feature=j)
    # An input that is not a feature has a weight of 0, so the plane stays correct with it as an axis.
    axes = [item or Axis(input=slot if slot < dimension else None) for slot, item in enumerate(slots)]
    sources = [
        1 + dimension + item.feature if item.feature is not None else 0 if item.input is None else 1 + item.input
        for item in axes
    ]
    return axes, sources


def _build_grid_lines(view: Floats) -> list[Floats]:
    if len(view) == 1:
        return [np.linspace(view[:, 0], view[:, 1], 4 * STEPS + 1)]
    (left, right), (bottom, top) = view
    ends = [((x, bottom), (x, top)) for x in np.linspace(left, right, SHEET_LINES)]
    ends += [((left, y), (right, y)) for y in np.linspace(bottom, top, SHEET_LINES)]
    return [np.linspace(start, end, STEPS + 1) for start, end in ends]


def _trace_boundary(classifier: Classifier, index: int, view: Floats) -> list[Floats]:
    """Return polylines, or in 1-D single points."""
    if len(view) == 1:
        return list(
            axis.trace_graph(classifier, classifier.machines[index], view).crossings["boundary"].reshape(-1, 1, 1)
        )
    lines = []
    for line in _trace_lines(classifier, index, view, margins=False)["boundary"]:
        arc_lengths = np.concatenate([[0], np.hypot(*(np.diff(line, axis=0) / np.ptp(view, axis=1)).T).cumsum()])
        arc_samples = np.union1d(arc_lengths, np.arange(0, arc_lengths[-1], 1 / STEPS))
        lines.append(np.column_stack([np.interp(arc_samples, arc_lengths, coordinate) for coordinate in line.T]))
    return lines


def _compute_lift_boxes(points: Transition, dimension: int, *, has_height: bool) -> tuple[Floats, Floats]:
    """Return the boxes of the lifted and of the flat points."""
    heights = points.lifted[:, 2]
    # The floor at height 0 is included, unless it is so far away that the points would be squeezed together.
    is_floor_near = np.abs(heights).min() <= np.ptp(heights)
    shadows = points.lifted * [1, 1, 0 if is_floor_near else 1]
    box = _compute_padded_box(np.concatenate([points.lifted, shadows]), PADDING)
    if not has_height:
        # The planes are then walls that stand on the floor.
        box[2, 0] = 0
    flat_box = _compute_padded_box(points.flat, PADDING)
    # An axis that the board lacks keeps its lifted range, moved just enough to include 0.
    flat_box[dimension:] = (box - np.clip(0, box[:, :1], box[:, 1:]))[dimension:]
    return box, flat_box


def _compute_padded_box(positions: Floats, fraction: float) -> Floats:
    low, high = positions.min(axis=0), positions.max(axis=0)
    padding = np.where(high > low, fraction * (high - low), 1.0)
    return np.column_stack([low - padding, high + padding])
