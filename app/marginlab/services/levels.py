"""The round levels at which the g of a regression or a Parzen density is contoured."""

import math

import numpy as np

from marginlab.learning.arrays import Floats
from marginlab.learning.classifier import Classifier

MAX_INTERVAL_COUNT = 10
# The tracer needs only enough training points to find where the detail of g lies.
SAMPLE_POINT_COUNT = 64


def sample_points(points: Floats) -> Floats:
    """Return fewer than 2·SAMPLE_POINT_COUNT rows. The sample of a sample is itself."""
    return points[:: max(1, len(points) // SAMPLE_POINT_COUNT)]


def choose_levels(classifier: Classifier) -> list[float]:
    """Return levels that span g at the points, so that they do not change with the view.

    A regression keeps its levels on every slice. A density can be far lower on a slice than at the points, so it is
    measured at their projections.
    """
    machine = classifier.machines[0]
    if classifier.task == "regression":
        return list_round_levels(float(machine.g.min()), float(machine.g.max()), machine.discriminant.noise)
    peak = float(classifier.g(sample_points(classifier.points)).max(initial=0))
    return [level for level in list_round_levels(0.0, peak, machine.discriminant.noise) if level > 0]


def list_round_levels(low: float, high: float, noise: float) -> list[float]:
    """Return the multiples of 1, 2 or 5 times a power of ten that span [low, high], unless that is within `noise`."""
    min_step = (high - low) / MAX_INTERVAL_COUNT
    if not 8 * max(noise, math.ulp(high), math.ulp(low), 1e-300) < min_step < np.inf:
        return []
    exponent = math.floor(math.log10(min_step))
    factor = next(factor for factor in (1, 2, 5, 10) if factor * 10.0**exponent >= min_step * (1 - 1e-9))
    step = factor * 10.0**exponent
    return [
        float(f"{index * factor}e{exponent}") for index in range(math.floor(low / step), math.ceil(high / step) + 1)
    ]
