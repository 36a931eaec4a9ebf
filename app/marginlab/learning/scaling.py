"""Scaling of each input to [-1, 1], to [0, 1] or to mean 0 and deviation 1, fitted to the training points."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from marginlab.learning.arrays import EPS, Floats

Scale = Literal["none", "symmetric", "unit", "standard"]
SCALES: tuple[Scale, ...] = get_args(Scale)


@dataclass(frozen=True, slots=True, eq=False)
class Scaling:
    """scaled = (x - centre) · factor + shift, axis by axis."""

    centre: Floats
    factor: Floats
    shift: float

    @classmethod
    def fit(cls, X: Floats, scale: Scale) -> Scaling:
        if scale == "none" or not len(X):
            return cls(np.zeros(X.shape[1]), np.ones(X.shape[1]), 0.0)
        if scale == "standard":
            mean, deviation = X.mean(axis=0), X.std(axis=0)
            # As in scikit-learn, a feature that varies by the rounding of its mean is constant, and keeps its unit.
            return cls(mean, 1 / np.where(deviation > len(X) * EPS * np.abs(mean) + 1e-100, deviation, 1.0), 0.0)
        low, high = X.min(axis=0), X.max(axis=0)
        length, middle = (2.0, 0.0) if scale == "symmetric" else (1.0, 0.5)
        # A constant feature maps to the midpoint, and keeps its unit.
        return cls((low + high) / 2, length / np.where(high - low > 1e-100, high - low, length), middle)

    def __call__(self, X: Floats) -> Floats:
        return (X - self.centre) * self.factor + self.shift

    def inverse_transform(self, scaled: Floats) -> Floats:
        return (scaled - self.shift) / self.factor + self.centre

    def transform_axis(self, axis: int, values: Floats) -> Floats:
        return (values - float(self.centre[axis])) * float(self.factor[axis]) + self.shift
