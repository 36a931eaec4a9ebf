"""The interface of a learning algorithm."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Literal, Self

from marginlab.learning.arrays import Floats, Indices
from marginlab.learning.components import Component
from marginlab.learning.features import Features
from marginlab.learning.kernels import Explicit, Kernel
from marginlab.learning.machine import Machine

type Task = Literal["classification", "regression", "density"]
TASKS: tuple[Task, ...] = ("classification", "regression", "density")


@dataclass(frozen=True)
class Learner(Component, ABC):
    registry: ClassVar[dict[str, type[Learner]]] = {}
    tasks: ClassVar[tuple[Task, ...]] = ("classification",)
    # False if the weights are given, so that the points do not affect them.
    is_trainable: ClassVar[bool] = True
    # Whether the result is the optimum of an objective, which any other solver would also reach.
    has_objective: ClassVar[bool] = True

    @abstractmethod
    def train(self, X: Floats, y: Floats) -> Machine:
        """Train on (n, d) points, or raise a FitFailure. y is the labels ±1, the targets, or all ones for a density."""

    @property
    def weighted_labels(self) -> Sequence[str]:
        """The labels that have a class weight."""
        return ()

    def train_on_classes(
        self, X: Floats, y: Floats, classes: Sequence[str], targets: Indices, hint: Floats | None = None
    ) -> Machine:
        """Train one machine of a classifier, in which point i belongs to classes[targets[i]]."""
        return self.train(X, y)

    @abstractmethod
    def get_kernel(self) -> Kernel:
        """Return the kernel of the feature space in which g is linear."""

    @abstractmethod
    def replace_features(self, features: Features) -> Self:
        """Return the same learner on `features`."""


@dataclass(frozen=True)
class KernelLearner(Learner):
    """A learner that solves a dual problem, on a kernel or on features."""

    kernel: Kernel

    @abstractmethod
    def train(self, X: Floats, y: Floats, *, hint: Floats | None = None) -> Machine:
        """`hint` guesses each point's α, as solver/hints.py describes. Only the running time depends on it."""

    def train_on_classes(
        self, X: Floats, y: Floats, classes: Sequence[str], targets: Indices, hint: Floats | None = None
    ) -> Machine:
        return self.train(X, y, hint=hint)

    def get_kernel(self) -> Kernel:
        return self.kernel

    def replace_features(self, features: Features) -> Self:
        return replace(self, kernel=Explicit(features))
