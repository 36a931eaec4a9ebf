"""The ways in which sampled values divide the plane into regions. Values have one row per component of a field."""

import itertools
import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import cast

import numpy as np

from marginlab.learning.arrays import Floats, Indices, Mask

# The label of a position at which a value is not finite.
UNDEFINED = -1


class Partition(ABC):
    """Gives each position a label. A region is a set of labels, without UNDEFINED."""

    @abstractmethod
    def __len__(self) -> int:
        """Return the number of regions."""

    def label_values(self, values: Floats) -> Indices:
        """Return the label of each column of `values`."""
        labels = self._label_finite(values)
        if not math.isfinite(values.sum()):
            labels[~np.isfinite(values).all(axis=0)] = UNDEFINED
        return labels

    @abstractmethod
    def _label_finite(self, values: Floats) -> Indices: ...

    @abstractmethod
    def measure_gaps(self, values: Floats) -> Floats:
        """Return, for each column of `values`, the least change in its entries that alters its label."""

    @abstractmethod
    def contains(self, regions: Indices, labels: Indices) -> Mask: ...

    @abstractmethod
    def select_rivals(self, values: Floats, corners: Indices, labels: Indices) -> Indices:
        """Return rows of the levels or classes that may end the label of each cell, a column of `corners`."""

    @abstractmethod
    def subtract_rivals(self, values: Floats, corners: Indices, labels: Indices, rivals: Indices) -> Floats:
        """Return the function that is 0 where each rival ends the label, indexed by rival, corner and cell."""

    @abstractmethod
    def subtract_bends(self, bends: Floats, corners: Indices, labels: Indices, rivals: Indices) -> Floats:
        """Return the second differences of those functions, from those of the components."""

    @abstractmethod
    def compute_heights(self, values: Floats, nodes: Indices, regions: Indices, rivals: Indices) -> Floats:
        """Return, at `nodes`, the function that is 0 between each of `regions` and the label in `rivals`."""

    @abstractmethod
    def choose_splits(self, is_near: Mask, is_accurate: Mask, labels: Indices, rivals: Indices) -> Mask:
        """Return which cells to split, from tests on each function of `subtract_rivals` and the corners' `labels`."""

    @abstractmethod
    def is_drawn(self, regions: Indices, rivals: Indices) -> Mask:
        """Return whether the line between each region and the label in `rivals` belongs to that region."""


@dataclass(frozen=True, eq=False)
class Levels(Partition):
    """Region k is where the only component exceeds levels[k], in ascending order. A label counts those regions."""

    levels: Floats

    def __len__(self) -> int:
        return len(self.levels)

    def _label_finite(self, values: Floats) -> Indices:
        return np.asarray(self.levels.searchsorted(values[0]))

    def measure_gaps(self, values: Floats) -> Floats:
        return np.abs(values - self.levels[:, None]).min(axis=0)

    def contains(self, regions: Indices, labels: Indices) -> Mask:
        return labels > regions

    def select_rivals(self, values: Floats, corners: Indices, labels: Indices) -> Indices:
        return np.arange(len(self))[:, None]

    def subtract_rivals(self, values: Floats, corners: Indices, labels: Indices, rivals: Indices) -> Floats:
        return values.take(corners) - self.levels[rivals, None]

    def subtract_bends(self, bends: Floats, corners: Indices, labels: Indices, rivals: Indices) -> Floats:
        return bends.take(corners, axis=1)

    def compute_heights(self, values: Floats, nodes: Indices, regions: Indices, rivals: Indices) -> Floats:
        return np.asarray(values[0, nodes] - self.levels[regions])

    def choose_splits(self, is_near: Mask, is_accurate: Mask, labels: Indices, rivals: Indices) -> Mask:
        return (is_near & ~is_accurate).any(axis=0)

    def is_drawn(self, regions: Indices, rivals: Indices) -> Mask:
        return rivals != UNDEFINED


@dataclass(frozen=True, eq=False)
class Classes(Partition):
    """Region k is where component k is the largest. The difference of two scores has no kink on their border."""

    class_count: int

    def __len__(self) -> int:
        return self.class_count

    def _label_finite(self, values: Floats) -> Indices:
        return cast(Indices, values.argmax(axis=0))

    def measure_gaps(self, values: Floats) -> Floats:
        best, second = values[0].copy(), np.full(values.shape[1], -np.inf)
        for score in values[1:]:
            np.maximum(second, np.minimum(best, score), out=second)
            np.maximum(best, score, out=best)
        return cast(Floats, (best - second) / 2)

    def contains(self, regions: Indices, labels: Indices) -> Mask:
        return np.equal(labels, regions)

    def select_rivals(self, values: Floats, corners: Indices, labels: Indices) -> Indices:
        cells = np.arange(len(labels))
        leads = np.full((len(labels), len(self)), -np.inf)
        for corner in corners:
            scores = values.take(corner, axis=1)
            scores -= scores[labels, cells]
            np.maximum(leads, scores.T, out=leads)
        # Two are enough to tell a border from a junction.
        rivals = [labels]
        for _ in range(min(len(self) - 1, 2)):
            leads[cells, rivals[-1]] = -np.inf
            rivals.append(leads.argmax(axis=1))
        return np.array(rivals[1:])

    def subtract_rivals(self, values: Floats, corners: Indices, labels: Indices, rivals: Indices) -> Floats:
        own, *others = values.take(np.array([labels % len(self), *rivals])[:, None] * values.shape[1] + corners)
        # The difference between two rivals follows, since lines meet only where that is 0 too.
        return np.array([first - second for first, second in itertools.combinations([own, *others], 2)])

    def subtract_bends(self, bends: Floats, corners: Indices, labels: Indices, rivals: Indices) -> Floats:
        return self.subtract_rivals(bends, corners, labels, rivals)

    def compute_heights(self, values: Floats, nodes: Indices, regions: Indices, rivals: Indices) -> Floats:
        return values[regions, nodes] - values[rivals, nodes]

    def choose_splits(self, is_near: Mask, is_accurate: Mask, labels: Indices, rivals: Indices) -> Mask:
        is_junction = is_near.all(axis=0) & (len(rivals) > 1) | ((labels != labels[0]) & (labels != rivals[0])).any(
            axis=0
        )
        return cast(Mask, (is_near & ~is_accurate)[: len(rivals)].any(axis=0) | is_junction)

    def is_drawn(self, regions: Indices, rivals: Indices) -> Mask:
        return rivals > regions
