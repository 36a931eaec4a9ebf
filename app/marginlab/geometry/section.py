"""A classifier as the board shows it: whole up to two inputs, and otherwise on a slice, with its points projected."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from marginlab.geometry.slices import Slice, slice_classifier
from marginlab.learning.arrays import Floats
from marginlab.learning.classifier import Classifier
from marginlab.learning.scaling import Scaling


@dataclass(frozen=True, slots=True, eq=False)
class Section:
    """`classifier` has the board's coordinates as its inputs. Its values per point are those of the full model."""

    classifier: Classifier
    plane: Slice | None

    def locate_positions(self, positions: Floats) -> Floats:
        """Return all the coordinates of the board's (n, 2) `positions`."""
        return positions if self.plane is None else self.plane.origin + positions @ self.plane.axes


def build_section(classifier: Classifier, plane: Slice | None = None) -> Section:
    """Above two inputs, `plane` defaults to the first two, with the others at their medians."""
    points = classifier.points
    if plane is None and points.shape[1] <= 2:
        return Section(classifier, None)
    plane = plane or build_feature_slice(points)
    sliced = slice_classifier(classifier, plane)
    return Section(replace(sliced, points=(points - plane.origin) @ compute_projectors(plane, points).T), plane)


def build_feature_slice(points: Floats, pair: Sequence[int] = (0, 1), anchor: Floats | None = None) -> Slice:
    """Return the plane along the features `pair`. The others are at `anchor`, or at the medians of `points`."""
    axes = np.eye(points.shape[1])[list(pair)]
    if anchor is None:
        anchor = np.median(points, axis=0) if len(points) else np.zeros(points.shape[1])
    return Slice(np.where(axes.any(axis=0), 0.0, anchor), axes)


def compute_projectors(plane: Slice, points: Floats) -> Floats:
    """Return the (2, d) matrix P such that a point x is drawn at P·(x - origin).

    As on the page, the projection is orthogonal once the training `points` are standardised.
    """
    factor = Scaling.fit(points, "standard").factor
    axes = plane.axes * factor
    lengths = np.array([[math.hypot(*axis)] for axis in axes])
    projectors: Floats = np.linalg.pinv(axes / lengths).T * factor / lengths
    return projectors
