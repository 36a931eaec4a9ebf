"""The geometry of a classifier of 2-D points: lines, regions, margin bands and slack segments."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
from scipy.spatial import KDTree

from marginlab.geometry.gaussian_grid import build_gaussian_grid
from marginlab.geometry.grid import Grid, build_refined_grid
from marginlab.geometry.marching import trace_outlines
from marginlab.geometry.outlines import (
    WHOLE_VIEW,
    Contour,
    Outline,
    Polylines,
    convert_outlines,
    outline_half_plane,
    subtract_rings,
)
from marginlab.geometry.partitions import Classes, Levels, Partition
from marginlab.geometry.quadtree import Field, Quadtree
from marginlab.geometry.view import PIXELS, convert_from_pixels, convert_to_pixels
from marginlab.learning.arrays import EPS, Floats, Indices
from marginlab.learning.bases import Basis, Gaussians, KernelSections, Monomials, Sigmoids
from marginlab.learning.classifier import Classifier
from marginlab.learning.failures import IllConditioned
from marginlab.learning.machine import Discriminant, Machine
from marginlab.learning.scores import Scores, TailScores, build_scores

# With more Gaussians than this per pixel of their width, a refined grid is slower than an upsampled one.
MAX_REFINED_TERMS_PER_PIXEL = 4


@dataclass(slots=True)
class MachineContours:
    """`lines` has `boundary` and, with margins, `plus` and `minus`. Rings are closed, and fill by the even-odd rule."""

    lines: dict[str, Polylines]
    region: Polylines = field(default_factory=list)
    band: Polylines = field(default_factory=list)


@dataclass(slots=True)
class Contours:
    """`regions` holds the rings of each class. `borders` is filled only for more than two classes."""

    machines: list[MachineContours]
    regions: list[Polylines]
    borders: Polylines


def trace(
    classifier: Classifier,
    view: Floats,
    fill: bool = False,
    *,
    machines: Collection[int] | None = None,
    borders: bool = True,
    margins: bool = True,
) -> Contours:
    """Trace every level to within a pixel of a 1000-pixel board. Regions and bands are found only with `fill`.

    With more than two classes, a machine whose index is not in `machines` has no keys in `lines`, and `borders=False`
    leaves the borders and the class regions empty. `margins=False` skips g = ±1 and the band.
    """
    with np.errstate(all="ignore"):
        tracer = _Tracer(classifier, view, fill)
        if len(classifier.machines) == 1:
            result, domain = tracer.trace_machine(classifier.machines[0], margins)
            return Contours([result], [result.region, subtract_rings(domain, result.region)] if fill else [], [])
        results = [
            tracer.trace_machine(machine, margins)[0] if machines is None or index in machines else MachineContours({})
            for index, machine in enumerate(classifier.machines)
        ]
        classes = tracer.trace_classes() if borders else [Contour([], []) for _ in results]
        return Contours(results, [part.rings for part in classes], [line for part in classes for line in part.lines])


def trace_levels(
    classifier: Classifier, g: Discriminant, view: Floats, levels: Sequence[float], fill: bool = False
) -> list[Contour]:
    """Return, for each of `levels`, the lines g = level and, with `fill`, the rings of g ≥ level.

    `classifier` gives the scaling of g's input, and the points around which g has its detail.
    """
    with np.errstate(all="ignore"):
        tracer = _Tracer(classifier, view, fill)
        return convert_outlines(tracer.outline_levels(g, [level - 2 * g.noise for level in levels]), view, fill)


def find_slack_segments(classifier: Classifier, machine: Machine, result: MachineContours, view: Floats) -> Polylines:
    """Return a segment from each point with slack to the nearest position in view on its own margin."""
    segments: Polylines = []
    # Distances are in scaled coordinates, as they are for the machine.
    metric = classifier.scaling.factor
    for side, name in ((1, "plus"), (-1, "minus")):
        points = classifier.points[machine.find_slack_rows(side)]
        if not (result.lines.get(name) and len(points)):
            continue
        starts = np.concatenate([line[:-1] for line in result.lines[name]])
        chords = np.concatenate([line[1:] for line in result.lines[name]]) - starts
        _, near = KDTree((starts + chords / 2) * metric).query(points * metric, k=range(1, min(8, len(starts)) + 1))
        offsets, directions = (points[:, None] - starts[near]) * metric, chords[near] * metric
        fraction = ((offsets * directions).sum(axis=2) / (np.square(directions).sum(axis=2) + 1e-300)).clip(0, 1)[
            ..., None
        ]
        best = np.square(offsets - fraction * directions).sum(axis=2).argmin(axis=1)
        projections = (starts[near] + fraction * chords[near])[np.arange(len(points)), best]
        # A projection on the edge of the view is only where the line leaves it.
        is_inside_view = (np.abs(convert_to_pixels(view, projections) - PIXELS / 2) < PIXELS / 2 - 0.1).all(axis=1)
        segments.extend(np.stack([points, projections], axis=1)[is_inside_view])
    return segments


class _Tracer:
    """Works in pixels of the view, and converts at both ends."""

    def __init__(self, classifier: Classifier, view: Floats, fill: bool) -> None:
        if classifier.points.shape[1] != 2:
            raise ValueError(f"classifier must have 2 inputs to be traced, not {classifier.points.shape[1]}")
        self.classifier, self.view, self.fill = classifier, view, fill
        corners = classifier.scaling(view.T)
        self.origin, self.pixel = corners[0], (corners[1] - corners[0]) / PIXELS

    def trace_machine(self, machine: Machine, margins: bool) -> tuple[MachineContours, Polylines]:
        """Return the machine's contours, and the rings of the region in which its g is defined."""
        g, has_margins = machine.discriminant, margins and self.classifier.has_margins
        if g.is_constant:
            names = ("boundary", "plus", "minus") if has_margins else ("boundary",)
            whole = [convert_from_pixels(self.view, WHOLE_VIEW)] if self.fill else []
            return MachineContours({name: [] for name in names}, whole if g.w0 >= 0 else []), whole
        # Each level is moved by the noise, so that a plateau at the level gives no spurious contours.
        levels = {"plus": 1 - 2 * g.noise, "minus": 2 * g.noise - 1} if has_margins else {}
        outlines = {"domain": Outline([], 0.0, True)}
        if isinstance(scores := build_scores([g]), TailScores):
            outlines["boundary"] = self._outline_scores(scores, Classes(2), 4 * EPS)[0]
        else:
            levels["boundary"] = -2 * g.noise
        if self.fill and not g.basis.width:
            levels["domain"] = -np.inf
        outlines |= zip(levels, self.outline_levels(g, list(levels.values())), strict=True)
        contours = dict(zip(outlines, convert_outlines(list(outlines.values()), self.view, self.fill), strict=True))
        domain = contours.pop("domain").rings
        has_band = has_margins and levels["minus"] < levels["plus"]
        band = subtract_rings(contours["minus"].rings, contours["plus"].rings) if has_band else []
        lines = {name: contour.lines for name, contour in contours.items()}
        return MachineContours(lines, contours["boundary"].rings, band), domain

    def trace_classes(self) -> list[Contour]:
        """Return the region in which each class is predicted. A border is among the lines of its earlier class."""
        scores = self.classifier.scores
        noise = 0.0 if isinstance(scores, TailScores) else scores.noise
        outlines = self._outline_scores(scores, Classes(len(scores.discriminants)), noise)
        return convert_outlines(outlines, self.view, self.fill)

    def outline_levels(self, g: Discriminant, levels: Sequence[float]) -> list[Outline]:
        """Return the outline of g > level for each of `levels`."""
        if not levels:
            return []
        basis = g.basis
        if isinstance(basis, Monomials) and basis.degree == 1:
            return self._outline_linear(basis, g, levels)
        if basis.is_smooth and (grid := self._build_grid(g, levels)):
            return grid.trace_outlines(levels)
        ascending, ranks = np.unique(levels, return_inverse=True)
        outlines = self._outline_partition(
            lambda *nodes: g.evaluate_nodes(*nodes)[None], lambda X: g(X)[None], [basis], Levels(ascending), g.noise
        )
        return [outlines[rank] for rank in ranks]

    def _build_grid(self, g: Discriminant, levels: Sequence[float]) -> Grid | None:
        """Return a grid that resolves `levels`, by the method that is likely to be faster, or None if neither does."""
        width = self._measure_width(g.basis)

        def evaluate_grid(xs: Floats, ys: Floats) -> Floats:
            return g.evaluate_grid(*self._scale_lines(xs, ys))

        refine = partial(build_refined_grid, evaluate_grid, width, levels, g.noise, g.basis.grid_speedup > 0)
        upsample = partial(build_gaussian_grid, g, self.origin, self.pixel, levels)
        if len(g.basis) > MAX_REFINED_TERMS_PER_PIXEL * width:
            return upsample() or refine()
        return refine() or upsample()

    def _outline_linear(self, basis: Monomials, g: Discriminant, levels: Sequence[float]) -> list[Outline]:
        x, y = (self.origin if basis.origin is None else self.origin - basis.origin).tolist()
        width, height = (self.pixel * PIXELS).tolist()
        terms = list(zip((g.weights * basis.factors).tolist(), basis.powers.tolist(), strict=True))
        corners = (x, y), (x + width, y), (x + width, y + height), (x, y + height)
        values = [sum([weight * u**i * v**j for weight, (i, j) in terms]) + g.w0 for u, v in corners]
        if not math.isfinite(sum(values)):
            raise IllConditioned
        return [outline_half_plane([value - level for value in values]) for level in levels]

    def _outline_scores(self, scores: Scores, partition: Partition, noise: float) -> list[Outline]:
        bases = [g.basis for g in scores.discriminants]
        return self._outline_partition(scores.evaluate_nodes, scores.evaluate_points, bases, partition, noise)

    def _outline_partition(
        self,
        evaluate_nodes: Callable[[Floats, Floats, Indices, Indices], Floats],
        evaluate_points: Callable[[Floats], Floats],
        bases: Sequence[Basis],
        partition: Partition,
        noise: float,
    ) -> list[Outline]:
        """Trace a function of scaled coordinates that is made from `bases`."""
        sampled = Field(
            lambda xs, ys, columns, rows: evaluate_nodes(*self._scale_lines(xs, ys), columns, rows),
            lambda pixels: evaluate_points(self.origin + self.pixel * pixels),
            noise,
            min(map(self._measure_width, bases)),
            self._list_seeds(bases),
            has_kinks=not all(basis.is_smooth for basis in bases),
        )
        return trace_outlines(Quadtree(sampled, partition))

    def _scale_lines(self, xs: Floats, ys: Floats) -> tuple[Floats, Floats]:
        return self.origin[0] + self.pixel[0] * xs, self.origin[1] + self.pixel[1] * ys

    def _measure_width(self, basis: Basis) -> float:
        """Return the width in pixels of the narrowest detail, or 0 if it is unknown."""
        width: float = basis.width / max(self.pixel.tolist())
        # In a wide view, all the detail lies among the points.
        return width if isinstance(basis, Gaussians | Sigmoids) else min(width, self._point_span / 4 or width)

    @cached_property
    def _point_span(self) -> float:
        """The longer side in pixels of the box around the training points."""
        points = self.classifier.points
        spans = np.ptp(points, axis=0) / (self.view[:, 1] - self.view[:, 0]) if len(points) else np.zeros(1)
        return float(spans.max()) * PIXELS

    def _list_seeds(self, bases: Sequence[Basis]) -> Floats:
        """Return, in pixels, the training points and a position on each peak or step."""
        positions = [self.classifier.scaling(self.classifier.points)]
        for basis in bases:
            if isinstance(basis, Gaussians | KernelSections):
                positions.append(basis.centres[:, :2])
            elif isinstance(basis, Sigmoids):
                positions.append(basis.locate_steps(self.origin + self.pixel * PIXELS / 2, self.pixel))
        distinct = np.unique(np.concatenate(positions).view(np.complex128))
        seeds: Floats = (distinct.view(np.float64).reshape(-1, 2) - self.origin) / self.pixel
        return seeds
