"""The geometry of a classifier of 1-D points: the graph of g, its level crossings, and the interval of each class."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from marginlab.geometry.partitions import UNDEFINED, Classes, Levels, Partition
from marginlab.geometry.poles import find_discontinuities, find_false_crossings
from marginlab.geometry.view import PIXELS
from marginlab.learning.arrays import Floats, Indices, Mask
from marginlab.learning.bases import Gaussians, Monomials
from marginlab.learning.classifier import Classifier
from marginlab.learning.machine import Machine
from marginlab.learning.scores import Scores, TailScores, build_scores

# A crossing is bracketed to a thousandth of a pixel, and then interpolated.
SUBDIVISION_ROUNDS = 2
# In pixels. A chord of one pixel misses the peak of a Gaussian this wide by under a thousandth of its height.
MIN_RESOLVED_WIDTH = 12
_FRACTIONS = np.linspace(0, 1, 33)
_BRACKET = np.array([0, 1])
_PIXEL_FRACTIONS = np.linspace(0, 1, PIXELS + 1)

# From positions to values, with one row per component.
Evaluate = Callable[[Floats], Floats]


@dataclass(frozen=True, slots=True)
class Graph:
    """`curve` holds the finite rows (x, g); `crossings` has `boundary` and, with margins, `plus` and `minus`.

    A g that is itself the estimate has no crossings.
    `breaks` holds the index of each row of `curve` that follows a pole, a jump or a gap in the domain of g.
    """

    curve: Floats
    crossings: dict[str, Floats]
    breaks: Indices

    @property
    def branches(self) -> list[Floats]:
        """The continuous parts of `curve`."""
        return np.split(self.curve, self.breaks) if len(self.curve) else []


@dataclass(frozen=True, slots=True)
class Interval:
    label: str
    start: float
    end: float


def trace_graph(classifier: Classifier, machine: Machine, view: Floats, *, margins: bool = True) -> Graph:
    """Return the graph of the machine's g. `margins=False` skips g = ±1."""
    g = machine.discriminant

    def evaluate(x: Floats) -> Floats:
        return g(classifier.scaling(x[:, None]))[None]

    # Each level is moved by the noise, so that a plateau at the level gives no spurious crossings.
    levels = {"boundary": -2 * g.noise}
    if margins and classifier.has_margins:
        levels |= {"plus": 1 - 2 * g.noise, "minus": 2 * g.noise - 1}
    with np.errstate(all="ignore"):
        xs = _list_samples(classifier, view, [machine])
        values = evaluate(xs)
        ascending = sorted(levels, key=levels.__getitem__)
        partition = Levels(np.array([levels[name] for name in ascending]))
        labels = partition.label_values(values)
        is_inside, is_defined = partition.contains(np.arange(len(levels))[:, None], labels), labels != UNDEFINED
        is_crossed = (is_inside[:, 1:] != is_inside[:, :-1]) & is_defined[1:] & is_defined[:-1]
        regions, before = (is_crossed & classifier.has_boundary).nonzero()
        pairs = before[:, None] + _BRACKET
        positions, is_drawn = _locate_changes(evaluate, partition, regions, xs[pairs], labels[pairs], not g.basis.width)
        crossings = {name: positions[is_drawn & (regions == ascending.index(name))] for name in levels}
        if isinstance(scores := build_scores([g]), TailScores):
            crossings["boundary"] = _find_class_changes(classifier, scores, xs)[0]
        curve, breaks = np.column_stack([xs, values[0]]), np.empty(0, dtype=np.intp)
        if g.basis.width and is_defined.all():
            return Graph(curve, crossings, breaks)
        gaps = np.concatenate([xs[~is_defined], find_discontinuities(lambda x: evaluate(x)[0], xs, values[0], g.noise)])
    curve = curve[is_defined]
    breaks = np.unique(curve[:, 0].searchsorted(gaps))
    return Graph(curve, crossings, breaks[(breaks > 0) & (breaks < len(curve))])


def find_intervals(classifier: Classifier, view: Floats) -> list[Interval]:
    """Return the intervals of each predicted class, in order. They leave out the parts in which g is undefined."""
    changes, _, labels = _partition_view(classifier, view)
    ends = [view.item(0), *changes.tolist(), view.item(1)]
    return [
        Interval(classifier.classes[label], ends[index], ends[index + 1])
        for index, label in enumerate(labels.tolist())
        if label != UNDEFINED
    ]


def find_borders(classifier: Classifier, view: Floats) -> Floats:
    """Return the positions at which the predicted class changes, other than at a pole or a gap in the domain."""
    changes, is_drawn, _ = _partition_view(classifier, view)
    return changes[is_drawn]


def _partition_view(classifier: Classifier, view: Floats) -> tuple[Floats, Mask, Indices]:
    with np.errstate(all="ignore"):
        return _find_class_changes(classifier, classifier.scores, _list_samples(classifier, view, classifier.machines))


def _list_samples(classifier: Classifier, view: Floats, machines: Sequence[Machine]) -> Floats:
    """Return one sample per pixel, and the points themselves, around which a narrow kernel has its peaks."""
    low, high = view[0].tolist()
    bases = [machine.discriminant.basis for machine in machines]
    if len(bases) == 1 and isinstance(bases[0], Monomials) and bases[0].degree == 1:
        return np.array([low, high])
    xs: Floats = low + (high - low) * _PIXEL_FRACTIONS
    xs[-1] = high
    pixel = (high - low) / PIXELS * classifier.scaling.factor.item()
    if all(isinstance(basis, Gaussians) and basis.width > MIN_RESOLVED_WIDTH * pixel for basis in bases):
        return xs
    return np.union1d(xs, classifier.points[:, 0].clip(low, high))


def _find_class_changes(classifier: Classifier, scores: Scores, xs: Floats) -> tuple[Floats, Mask, Indices]:
    """Return where the label changes, which of those are borders, and the labels before, between and after them."""

    def evaluate(x: Floats) -> Floats:
        return scores.evaluate_points(classifier.scaling(x[:, None]))

    values = evaluate(xs)
    partition = Classes(len(values))
    labels = partition.label_values(values)
    (before,) = (labels[1:] != labels[:-1]).nonzero()
    may_have_poles = not scores.discriminants[0].basis.width
    pairs = before[:, None] + _BRACKET
    changes, is_drawn = _locate_changes(evaluate, partition, labels[before], xs[pairs], labels[pairs], may_have_poles)
    return changes, is_drawn, np.concatenate([labels[before], labels[-1:]])


def _locate_changes(
    evaluate: Evaluate,
    partition: Partition,
    regions: Indices,
    ends: Floats,
    end_labels: Indices,
    may_have_poles: bool,
) -> tuple[Floats, Mask]:
    """Return where each of `regions` starts or ends within a row of `ends`, and whether a line is drawn there."""
    if not len(regions):
        return np.empty(0), np.empty(0, dtype=bool)
    low, width = ends[:, :1], ends[:, 1:] - ends[:, :1]
    for _ in range(SUBDIVISION_ROUNDS):
        positions = low + width * _FRACTIONS
        values = evaluate(positions.ravel())
        labels = partition.label_values(values).reshape(positions.shape)
        # The ends keep their labels, so that rounding cannot lose a change.
        labels[:, :: len(_FRACTIONS) - 1] = end_labels
        is_inside = partition.contains(regions[:, None], labels)
        steps = (is_inside[:, 1:] != is_inside[:, :1]).argmax(axis=1) + np.arange(0, labels.size, len(_FRACTIONS))
        nodes = steps[:, None] + _BRACKET
        low, width, end_labels = positions.take(nodes[:, :1]), width * _FRACTIONS[1], labels.take(nodes)
    rivals, is_drawn = end_labels[:, 1], end_labels.min(axis=1) != UNDEFINED
    first, last = partition.compute_heights(values, nodes.T, regions, rivals)
    low, width = low[:, 0], width[:, 0]
    if may_have_poles:

        def evaluate_heights(indices: Indices, fractions: Floats) -> Floats:
            inner = evaluate(low[indices] + fractions * width[indices])
            return partition.compute_heights(inner, np.arange(len(indices)), regions[indices], rivals[indices])

        is_drawn &= ~find_false_crossings(evaluate_heights, first, last)
    # fmin and fmax ignore the NaN of an undefined end.
    return low + width * np.fmin(np.fmax(first / (first - last), 0), 1), is_drawn
