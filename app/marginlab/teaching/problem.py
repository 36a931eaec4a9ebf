"""One machine's problem as a student would state it on paper: in exact numbers if it is small, or else in floats."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from marginlab.learning.arrays import Floats, Indices
from marginlab.learning.classifier import TrainingSet
from marginlab.learning.kernels import Explicit, Kernel, Polynomial
from marginlab.learning.learner import KernelLearner, Learner, Task
from marginlab.learning.nu_svm import NuSVM
from marginlab.learning.one_class import OneClass
from marginlab.learning.scaling import Scale, Scaling
from marginlab.learning.solver.problem import DualProblem
from marginlab.learning.svm import SVM
from marginlab.learning.svr import SVR
from marginlab.teaching.feature_map import FeatureMap, build_feature_map
from marginlab.teaching.surds import Surd, Value, Values, build_object_array, compute_root, is_rounded, recover_exact

# Exact arithmetic is slow, and these bounds let it keep up with a drag. Roots cost ten times what fractions do.
MAX_EXACT_POINTS = 24
MAX_EXACT_ENTRIES = 320
MAX_ENTRIES_WITH_ROOTS = 40


@dataclass(frozen=True, eq=False)
class Problem:
    """`points` are unscaled and `X` the scaled ones. `exact` is the same problem in exact numbers, if any.

    `y` has the labels ±1, the targets, or ones for a density. `weights` has each point's class weight.
    """

    model: Learner
    task: Task
    points: Floats
    scale: Scale
    X: Values
    y: Values
    weights: Values
    C: Value | None
    feature_map: FeatureMap | None
    exact: Problem | None = None

    @classmethod
    def create(cls, model: Learner, training_set: TrainingSet, machine_index: int) -> Problem:
        points, scale, X = training_set.points, training_set.scale, training_set.X
        y = training_set.binary_labels[machine_index]
        weights = model.compute_weights(training_set.classes, training_set.targets) if isinstance(model, SVM) else None
        weights = np.ones(len(y)) if weights is None else weights
        feature_map, C = build_feature_map(model.get_kernel(), X), model.get_arguments().get("C")
        problem = cls(model, training_set.task, points, scale, X, y, weights, C, feature_map)
        return replace(problem, feature_map=feature_map and feature_map.convert_to_floats(), exact=problem._recover())

    def _recover(self) -> Problem | None:
        feature_map, arguments = self.feature_map, self.model.get_arguments() if self.kernel else {}
        numbers = [recover_exact(value) for value in arguments.values() if value is not None]
        if not (feature_map and feature_map.is_polynomial) or is_rounded([*feature_map.squares, *numbers]):
            return None
        if (X := _recover_points(self.points, self.scale, feature_map)) is None:
            return None
        y, weights = _recover_coordinates(np.array([self.y, self.weights]))
        if not all(isinstance(value, Fraction) for value in (*y, *weights)):
            return None
        return replace(self, X=X, y=y, weights=weights, C=None if self.C is None else recover_exact(self.C))

    @property
    def is_exact(self) -> bool:
        return bool(self.X.dtype == object)

    @property
    def kernel(self) -> Kernel | None:
        """The kernel of a model that has a dual."""
        return self.model.kernel if isinstance(self.model, KernelLearner) else None

    @property
    def is_weighted(self) -> bool:
        return self.C is not None and bool((self.weights != 1).any())

    def get_argument(self, name: str) -> Value:
        """Return a hyperparameter of the model, by its name in the API. It is exact if the problem is."""
        value: float = self.model.get_arguments()[name]
        return recover_exact(value) if self.is_exact else value

    @cached_property
    def bounds(self) -> Values:
        """The upper bound on each point's α, which is inf under a hard margin."""
        if isinstance(self.model, NuSVM | OneClass):
            return self.weights
        return np.full(len(self.y), math.inf) if self.C is None else np.asarray(self.weights * self.C)

    @cached_property
    def dual(self) -> DualProblem:
        """The dual, with one variable per point even among duplicates. An SVR has α and -α* of each point in turn."""
        y, bounds, signs, linear_term = self.y, self.bounds, np.where(self.y > 0, 1, -1), self.y
        members: Values | None = None
        totals = [0 * y[0]]
        match self.model:
            case SVR():
                signs, bounds = np.tile([1, -1], len(y)), bounds.repeat(2)
                linear_term = y.repeat(2) - signs.astype(y.dtype) * self.get_argument("epsilon")
            case OneClass():
                linear_term, totals = 0 * y, [bounds.sum() * self.get_argument("nu")]
            case NuSVM():
                total = bounds.sum() * self.get_argument("nu") / 2
                linear_term, members, totals = 0 * y, np.array([y > 0, y < 0]), [total, -total]
        lower, upper = np.where(signs < 0, -bounds, 0), np.where(signs > 0, bounds, 0)
        members = np.ones((1, len(signs)), dtype=bool) if members is None else members
        return DualProblem(linear_term, lower, upper, members, np.array(totals, dtype=y.dtype))

    @cached_property
    def variable_rows(self) -> Indices:
        """The point of each variable of the dual."""
        return np.arange(len(self.y)).repeat(len(self.dual) // len(self.y))

    def select_variables(self, signs: Values) -> Indices:
        """Return for each point the variable of the dual that has its sign in `signs`."""
        return np.flatnonzero((self.dual.upper > 0) == (signs[self.variable_rows] > 0))

    def convert_to_svm(self, C: Value) -> Problem:
        """Return the SVM with the cost C on the same points and kernel."""
        return replace(self, model=SVM(self.model.get_kernel(), float(C)), C=C, exact=None)

    @property
    def factors(self) -> Values | None:
        """The factors of φ, or None if the model has no real φ that is short enough to list."""
        return self.feature_map.factors if self.feature_map else None

    @cached_property
    def plain(self) -> Values:
        """The features of each point, without their factors."""
        assert self.feature_map
        return self.feature_map.evaluate_exactly(self.X) if self.is_exact else self.feature_map.plain(self.X)

    def compute_moments(self) -> tuple[Values, Values]:
        """Return the mean and the divisor of each input under standard scaling, exact if the problem is."""
        if self.is_exact:
            return _compute_exact_moments(_recover_coordinates(self.points))
        scaling = Scaling.fit(self.points, "standard")
        return scaling.centre, 1 / scaling.factor

    def compute_features(self, rows: Indices | Sequence[int] | slice) -> Values:
        assert self.factors is not None
        return np.asarray(self.plain[rows] * self.factors)

    def compute_gram(self, rows: Indices | Sequence[int] | slice, columns: Indices | Sequence[int]) -> Values:
        kernel, X = self.kernel, self.X
        gram: Values
        if isinstance(kernel, Polynomial) and self.is_exact:
            gram = (X[rows] @ X[columns].T * recover_exact(kernel.lam) + recover_exact(kernel.theta)) ** kernel.p
        elif kernel and not isinstance(kernel, Explicit) and not self.is_exact:
            gram = kernel(X[rows], X[columns])
        else:
            assert self.feature_map
            gram = self.plain[rows] @ (self.plain[columns] * self.feature_map.squares).T
        return gram


def _recover_coordinates(points: Floats) -> Values:
    return build_object_array([[recover_exact(value) for value in row] for row in points.tolist()])


def _recover_points(points: Floats, scale: Scale, feature_map: FeatureMap) -> Values | None:
    """Return the scaled points in exact numbers, or None if they are rounded or would be slow to work with."""
    expansion = feature_map.expansion
    entries = len(points) * max(len(feature_map.squares), len(expansion.powers) if expansion else 0)
    constants = [*feature_map.squares, *(expansion.coefficients.flat if expansion else ())]
    if len(points) > MAX_EXACT_POINTS or entries > MAX_EXACT_ENTRIES:
        return None

    def is_tractable(X: Values) -> bool:
        radicands = {value.terms[-1][0] for value in (*X.flat, *constants) if isinstance(value, Surd)}
        return not (is_rounded(X.flat) or len(radicands) > 2 or (radicands and entries > MAX_ENTRIES_WITH_ROOTS))

    X = _recover_coordinates(points)
    if not is_tractable(X):
        return None
    if scale == "none":
        return X
    if scale == "standard":
        mean, deviation = _compute_exact_moments(X)
        if is_rounded(deviation):
            return None
        standardised: Values = (X - mean) / deviation
        return standardised if is_tractable(standardised) else None
    length, middle = (2, Fraction(0)) if scale == "symmetric" else (1, Fraction(1, 2))
    low, high = X.min(axis=0), X.max(axis=0)
    scaled: Values = (X - (low + high) / 2) * length / np.where(high == low, 1, high - low) + middle
    return scaled


def _compute_exact_moments(X: Values) -> tuple[Values, Values]:
    """Return each column's mean and population standard deviation, which is taken as 1 for a constant column."""
    mean = X.sum(axis=0) / len(X)
    variances = ((X - mean) ** 2).sum(axis=0) / len(X)
    return mean, build_object_array(compute_root(variance or 1) for variance in variances)
