"""A classifier compared with the Bayes classifier, for N((0, 0), I) and N((1, 1), I) with equal priors."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from scipy.special import chdtr, ndtr

from marginlab.learning.arrays import Floats
from marginlab.learning.bases import Monomials
from marginlab.learning.classifier import Classifier, choose_classes
from marginlab.teaching.experiments.validation import Sample

MEANS = np.array([[0.0, 0.0], [1.0, 1.0]])
# The means are √2 apart, and the boundary x1 + x2 = 1 lies half way.
BAYES_ERROR = NormalDist().cdf(-1 / math.sqrt(2))
# With fewer points per class, the test of the distribution has no power.
MIN_POINTS = 5
# The probability of rejecting a true sample.
SIGNIFICANCE = 1e-6
# The two axes differ, so that no diagonal boundary runs through the middle of every cell that it meets.
CELLS = (600, 641)
GRID_RADIUS = 5.5


@dataclass(frozen=True, slots=True)
class Comparison:
    """`compute_true_error` is over the distributions themselves. The test errors are None without held-out points."""

    true_error: float
    test_error: float | None
    bayes_test_error: float | None


def infer_class_means(sample: Sample) -> Floats | None:
    """Return the true mean of each class, or None if the points are clearly not drawn from the two Gaussians."""
    groups = [sample.points[sample.targets == k] for k in (0, 1)]
    if sample.points.shape[1] != 2 or sample.targets.max() != 1 or min(map(len, groups)) < MIN_POINTS:
        return None
    means = MEANS if groups[0].mean() <= groups[1].mean() else MEANS[::-1]
    for points, mean in zip(groups, means, strict=True):
        # Both sums of squares are χ² for a true sample.
        centre = points.mean(axis=0)
        offset = chdtr(2, len(points) * np.square(centre - mean).sum())
        spread = chdtr(2 * len(points) - 2, np.square(points - centre).sum())
        if max(offset, spread, 1 - spread) > 1 - SIGNIFICANCE:
            return None
    return means


def compare_with_bayes(classifier: Classifier, means: Floats, test: Sample) -> Comparison:
    error = compute_true_error(classifier, means)
    if not len(test.targets):
        return Comparison(error, None, None)
    nearest = np.square(test.points[:, None] - means).sum(axis=2).argmin(axis=1)
    return Comparison(error, test.count_errors(classifier) / len(nearest), float((nearest != test.targets).mean()))


def compute_true_error(classifier: Classifier, means: Floats) -> float:
    """Return the probability of an error: in closed form for a straight boundary, else summed over a fine grid."""
    g = classifier.machines[0].discriminant
    if isinstance(g.basis, Monomials) and g.basis.degree == 1:
        slope = math.hypot(*((g.weights * g.basis.factors) @ g.basis.powers * classifier.scaling.factor))
        first, second = classifier.g(means)[0].tolist()
        return float(ndtr(-first / slope) + ndtr(second / slope)) / 2 if slope else 0.5
    edges = [np.linspace(-GRID_RADIUS, 1 + GRID_RADIUS, count + 1) for count in CELLS]
    xs, ys = (classifier.scaling.transform_axis(axis, (ends[1:] + ends[:-1]) / 2) for axis, ends in enumerate(edges))
    with np.errstate(all="ignore"):
        predicted = choose_classes(classifier.scores.evaluate_grid(xs, ys))
    total = 0.0
    for k, mean in enumerate(means):
        x_masses, y_masses = (np.diff(ndtr(ends - centre)) for ends, centre in zip(edges, mean, strict=True))
        total += float(y_masses @ (predicted != k) @ x_masses) / 2
    return total
