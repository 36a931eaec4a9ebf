"""The points that a model is chosen on: a validation set, or each fold of a cross-validation in turn."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from marginlab.core.errors import InputError
from marginlab.core.i18n import Message
from marginlab.learning.arrays import Floats, Indices
from marginlab.learning.classifier import Classifier, TrainingSet
from marginlab.learning.learner import Learner


@dataclass(frozen=True, slots=True, eq=False)
class Sample:
    """(n, d) points, and the index of each one's class, which is -1 for a class that is not trained."""

    points: Floats
    targets: Indices

    def count_errors(self, classifier: Classifier) -> int:
        """A point where g is undefined has no class, and is an error."""
        predicted = classifier.predict_indices(self.points)
        return int(np.count_nonzero((predicted != self.targets) | (predicted < 0)))


@dataclass(frozen=True, slots=True, eq=False)
class Split:
    """`training_set` has every class. The scaling is fitted to it alone."""

    training_set: TrainingSet
    held_out: Sample

    def drop_held_out(self) -> Split:
        return replace(self, held_out=Sample(self.held_out.points[:0], self.held_out.targets[:0]))

    def compute_error_rate(self, learner: Learner) -> float:
        """Train `learner`, and return its error on the held-out points; or raise a FitFailure."""
        return self.held_out.count_errors(self.training_set.train(learner)) / len(self.held_out.targets)


@dataclass(frozen=True, slots=True, eq=False)
class Validation:
    """`whole` trains on every training point. `folds` is empty if there are held-out points to validate it on."""

    whole: Split
    folds: tuple[Split, ...]

    @classmethod
    def create(cls, whole: Split, fold_count: int, seed: int) -> Validation:
        if len(whole.held_out.targets):
            return cls(whole, ())
        training_set = whole.training_set
        X, targets = training_set.points, training_set.targets
        target, count = min(Counter(targets.tolist()).items(), key=lambda item: item[1])
        if count < 2:
            raise InputError(Message("experiments.classTooSmall", label=training_set.classes[target]))
        folds = assign_folds(X, targets, fold_count, seed)
        splits = (
            Split(
                replace(training_set, points=X[~is_held_out], targets=targets[~is_held_out]),
                Sample(X[is_held_out], targets[is_held_out]),
            )
            for is_held_out in (folds == index for index in range(folds.max() + 1))
        )
        return cls(whole, tuple(splits))

    @property
    def splits(self) -> Sequence[Split]:
        return self.folds or (self.whole,)

    @property
    def point_count(self) -> int:
        """The denominator of an error rate."""
        return sum(len(split.held_out.targets) for split in self.splits)


def assign_folds(X: Floats, targets: Indices, fold_count: int, seed: int) -> Indices:
    """Shuffle each class and assign its points to the folds in rotation. The row order does not matter."""
    shuffled = np.random.default_rng(seed).permutation(np.lexsort((*X.T, targets)))
    order = shuffled[np.argsort(targets[shuffled], kind="stable")]
    return cast(Indices, np.argsort(order) % fold_count)
