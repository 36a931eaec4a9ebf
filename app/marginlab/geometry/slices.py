"""A classifier of any number of features, seen on a plane through its input space."""

import math
from dataclasses import dataclass, replace

import numpy as np

from marginlab.core.errors import InputError
from marginlab.core.i18n import Message
from marginlab.geometry.restriction import Frame, restrict_discriminant
from marginlab.learning.arrays import Floats
from marginlab.learning.classifier import Classifier
from marginlab.learning.scaling import Scaling

# Of the angle between the axes. Below it, a point's coordinates on the plane would be mostly rounding error.
MIN_SINE = 1e-6
MIN_AXIS_LENGTH = 1e-100


@dataclass(frozen=True, slots=True, eq=False)
class Slice:
    """The plane x = origin + u·axes[0] + v·axes[1], in unscaled coordinates."""

    origin: Floats
    axes: Floats

    def scale_axes(self, scaling: Scaling) -> tuple[Floats, Floats]:
        """Return the direction and the length of each scaled axis, or raise an InputError if they span no plane."""
        axes = self.axes * scaling.factor
        lengths = np.array([math.hypot(*axis) for axis in axes])
        if not lengths.min() > MIN_AXIS_LENGTH or 1 - (axes[0] / lengths[0] @ axes[1] / lengths[1]) ** 2 < MIN_SINE**2:
            raise InputError(Message("request.degenerateSlice"))
        return axes / lengths[:, None], lengths

    def project(self, points: Floats, scaling: Scaling) -> Floats:
        """Return the (u, v) of the position on the plane that is nearest to each point, in scaled coordinates."""
        directions, lengths = self.scale_axes(scaling)
        return Frame(scaling(self.origin), directions).project(scaling(points)) / lengths


def slice_classifier(classifier: Classifier, plane: Slice) -> Classifier:
    """Return a classifier of (u, v) whose g is exactly that of `classifier` on `plane`.

    Its `points` are the orthogonal projections in scaled coordinates. They are off the plane, so every value per
    point, such as `predicted` or a machine's `g`, stays that of the full model.
    """
    with np.errstate(all="ignore"):
        directions, lengths = plane.scale_axes(classifier.scaling)
        points = plane.project(classifier.points, classifier.scaling)
        median = np.sort(points, axis=0)[len(points) // 2] if len(points) else np.zeros(2)
        frame = Frame(classifier.scaling(plane.origin), directions, median * lengths)
        machines = tuple(
            replace(machine, discriminant=restrict_discriminant(machine.discriminant, frame))
            for machine in classifier.machines
        )
    return replace(classifier, points=points, scaling=Scaling(np.zeros(2), lengths, 0.0), machines=machines)
