"""The input of every section of an exported script, and the imports that the sections need."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from marginlab.core.i18n import translate
from marginlab.core.notation import apply_notation
from marginlab.data.export.dataset import Dataset
from marginlab.data.export.python_source import format_comment
from marginlab.learning.arrays import Floats
from marginlab.learning.classifier import Classifier
from marginlab.learning.features import Features
from marginlab.learning.kernels import Explicit
from marginlab.learning.learner import Learner


@dataclass(frozen=True, eq=False)
class ScriptContext:
    dataset: Dataset
    learner: Learner
    classifier: Classifier
    imports: set[str] = field(default_factory=set)

    def translate(self, key: str) -> str:
        return translate(f"script.{key}", self.dataset.language)

    def write_comment(self, key: str, indent: str = "") -> list[str]:
        return format_comment(self.translate(key), indent)

    def add_import(self, module: str, name: str) -> str:
        self.imports.add(f"from {module} import {name}")
        return name

    def include_source(self, function: Callable[..., Any]) -> list[str]:
        self.add_import("typing", "Any")
        return apply_notation(inspect.getsource(function)).splitlines()

    @property
    def is_two_class(self) -> bool:
        return len(self.classifier.classes) == 2

    @property
    def outputs(self) -> str:
        """The source of a list with each machine's y: its labels ±1, the targets, or ones."""
        if self.classifier.classes:
            return f"[np.where(labels == name, 1, -1) for name in classes{'[:1]' * self.is_two_class}]"
        return "[targets]" if self.classifier.task == "regression" else "[np.ones(len(X))]"

    @cached_property
    def X(self) -> Floats:
        return self.classifier.scaling(self.dataset.points)

    @property
    def features(self) -> Features | None:
        """The features that the user chose in place of a kernel."""
        kernel = self.learner.get_kernel()
        return kernel.features if isinstance(kernel, Explicit) else None

    @cached_property
    def _feature_matrix(self) -> Floats:
        return self.features.build_basis(self.X)(self.X) if self.features else self.X

    @cached_property
    def needs_centring(self) -> bool:
        """Only a model that is linear in its inputs, and does not measure from the origin, survives a shift."""
        if self.learner.get_kernel().get_features() is None or self.classifier.task == "density":
            return False
        Phi = self._feature_matrix
        return bool(np.abs(Phi.mean(axis=0)).max() > 2 * Phi.std(axis=0).max())

    @cached_property
    def estimator_inputs(self) -> Floats:
        Phi = self._feature_matrix
        return Phi - Phi.mean(axis=0) if self.needs_centring else Phi
