"""One model trained and validated: the step that the sweeps over the degree and over σ² repeat."""

import math
from dataclasses import dataclass

import numpy as np

from marginlab.geometry import axis, plane
from marginlab.learning.arrays import Floats
from marginlab.learning.classifier import Classifier
from marginlab.learning.failures import FitFailure
from marginlab.learning.learner import Learner
from marginlab.teaching.experiments.validation import Validation

DEGREES = (1, 3, 5, 9)
VARIANCES = tuple(float(f"{digit}e{power}") for power in range(-3, 7) for digit in (1, 3))[:-1]


@dataclass(frozen=True, slots=True)
class Sketch:
    """The rings in which each class is predicted, and the lines between them.

    In 1-D they are strips of height 0 to 1.
    """

    regions: dict[str, list[Floats]]
    lines: list[Floats]


@dataclass(frozen=True, slots=True)
class Trial:
    """`norm` is that of every machine's weights together, without w0."""

    classifier: Classifier
    validation_error: float | FitFailure
    norm: float


def count_weights(inputs: int, degree: int) -> int:
    """Return the number of weights of a polynomial, w0 included."""
    return math.comb(inputs + degree, degree)


def run_trial(learner: Learner, validation: Validation) -> Trial:
    """Train on every training point, or raise a FitFailure."""
    classifier = validation.whole.training_set.train(learner)
    validation_error: float | FitFailure
    try:
        error_count = sum(fold.held_out.count_errors(fold.training_set.train(learner)) for fold in validation.folds)
        validation_error = (error_count + validation.whole.held_out.count_errors(classifier)) / validation.point_count
    except FitFailure as failure:
        validation_error = failure
    norm = math.hypot(*(machine.norm or 0.0 for machine in classifier.machines))
    return Trial(classifier, validation_error, norm)


def build_sketch(classifier: Classifier, view: Floats) -> Sketch:
    """Sketch a classifier of one or two inputs."""
    if len(view) == 2:
        contours = plane.trace(classifier, view, fill=True, machines=(), margins=False)
        lines = contours.borders if len(classifier.classes) > 2 else contours.machines[0].lines["boundary"]
        return Sketch(dict(zip(classifier.classes, contours.regions, strict=True)), lines)
    intervals = axis.find_intervals(classifier, view)
    regions: dict[str, list[Floats]] = {name: [] for name in classifier.classes}
    for part in intervals:
        regions[part.label].append(np.array([[part.start, 0], [part.end, 0], [part.end, 1], [part.start, 1]]))
    return Sketch(regions, [np.array([[x, 0], [x, 1]]) for x in axis.find_borders(classifier, view)])
