"""Parzen windows: every point is the centre of a Gaussian, and nothing is optimised."""

import math
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np

from marginlab.learning.arrays import EPS, Floats, sort_rows
from marginlab.learning.bases import Gaussians, split_rows
from marginlab.learning.components import Hyperparameter, Slider
from marginlab.learning.failures import IllConditioned
from marginlab.learning.features import Features
from marginlab.learning.kernels import RadialBasis
from marginlab.learning.learner import Learner
from marginlab.learning.machine import Discriminant, Machine

# The logarithm of a window's height must leave its sums and their ratios within the range of a float.
MAX_LOG_HEIGHT = 300


@dataclass(frozen=True)
class Parzen(Learner, type_name="parzen"):
    """g = (1/n) Σ y (λ/π)^(d/2) exp(-λ‖x - xᵢ‖²). With y = 1 it is a density."""

    tasks = ("classification", "density")
    has_objective = False

    lam: Annotated[float, Hyperparameter(name="lambda", symbol="λ", label="narrowness", slider=Slider(0.01, 1e3))] = 1.0

    def train(self, X: Floats, y: Floats) -> Machine:
        log_height = X.shape[1] / 2 * math.log(self.lam / math.pi)
        if abs(log_height) > MAX_LOG_HEIGHT:
            raise IllConditioned
        # The order ignores y, so that the machines of several classes have the same centres.
        order, height = sort_rows(X, np.zeros(len(y))), math.exp(log_height)
        basis, weights, g = Gaussians(X[order], self.lam), height / len(y) * y[order], np.empty(len(y))
        g[order] = _sum_at_centres(basis, weights)
        discriminant = Discriminant(basis, weights, 0.0, 8 * EPS * height)
        return Machine(discriminant, discriminant, y, g, None, None)

    def get_kernel(self) -> RadialBasis:
        return RadialBasis(self.lam)

    def replace_features(self, features: Features) -> Self:
        raise TypeError(f"Parzen windows take no features, not {features!r}")


def _sum_at_centres(basis: Gaussians, weights: Floats) -> Floats:
    """Return Σ w_j φ_j at each centre, from the upper half of the symmetric matrix."""
    total = np.zeros(len(basis))
    for rows in split_rows(len(basis), len(basis)):
        block = Gaussians(basis.centres[rows.start :], basis.lam)(basis.centres[rows])
        total[rows] += block @ weights[rows.start :]
        total[rows.stop :] += weights[rows] @ block[:, len(block) :]
    return total
