"""One score per class; the largest is the prediction. Predictions and drawn regions both come from here, so they agree.

The scores order the classes as the machines' g do, except that rounding never decides: a tie goes to the earlier class.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import cast

import numpy as np

from marginlab.learning.arrays import EPS, Floats, Indices
from marginlab.learning.bases import Gaussians
from marginlab.learning.machine import Discriminant
from marginlab.learning.shared_sums import SharedSums

# Sums of Gaussians are accurate down to here, well above the floor on their exponent.
SMALLEST_SUM = 1e-130


class Scores:
    def __init__(self, discriminants: Sequence[Discriminant]) -> None:
        self.discriminants = discriminants
        self.noise = 2 * max(discriminant.noise for discriminant in discriminants)

    def convert_values(self, g: Floats) -> Floats:
        """Return one row per class, from one row of g per machine. With one machine, the second class scores 0."""
        scores = g if len(g) > 1 else np.array([g[0], np.zeros_like(g[0])])
        return (scores.T - self.noise * np.arange(len(scores))).T

    def evaluate_points(self, X: Floats) -> Floats:
        return self._combine(np.array([term(X) for term in self._terms]), lambda: X)

    def evaluate_grid(self, xs: Floats, ys: Floats) -> Floats:
        values = np.array([term.evaluate_grid(xs, ys) for term in self._terms])
        return self._combine(values, lambda: np.stack(np.meshgrid(xs, ys), axis=-1))

    def evaluate_nodes(self, xs: Floats, ys: Floats, columns: Indices, rows: Indices) -> Floats:
        """Return the scores at (xs[columns], ys[rows])."""
        values = self._shared_terms.evaluate_nodes(xs, ys, columns, rows)
        return self._combine(values, lambda: np.column_stack([xs[columns], ys[rows]]))

    @cached_property
    def _terms(self) -> Sequence[Discriminant]:
        """The functions whose values `_combine` takes."""
        return self.discriminants

    @cached_property
    def _shared_terms(self) -> SharedSums:
        return SharedSums(self._terms)

    def _combine(self, values: Floats, get_positions: Callable[[], Floats]) -> Floats:
        return self.convert_values(values)


class TailScores(Scores):
    """For Gaussians whose biases tie. Far from the centres, tails below the rounding error decide the class."""

    @cached_property
    def _signed(self) -> Sequence[Discriminant]:
        """One discriminant per class, whose positive terms are its mass."""
        if len(self.discriminants) == 1:
            (g,) = self.discriminants
            weights = g.weights / np.abs(g.weights).max()
            return [replace(g, weights=weights), replace(g, weights=-weights)]
        max_bias = max(discriminant.w0 for discriminant in self.discriminants)
        return [replace(d, w0=0.0 if max_bias - d.w0 <= self.noise else d.w0 - max_bias) for d in self.discriminants]

    @cached_property
    def _is_decided_by_mass(self) -> bool:
        """Whether each g is its class's mass less all the others, as for one machine or for Parzen windows."""
        first, *others = self.discriminants
        if not others:
            return True
        centres = cast(Gaussians, first.basis).centres
        if any(g.w0 or not np.array_equal(cast(Gaussians, g.basis).centres, centres) for g in self.discriminants):
            return False
        weights = np.array([g.weights for g in self.discriminants])
        masses = np.maximum(weights, 0)
        return np.array_equal(weights, 2 * masses - masses.sum(axis=0))

    @cached_property
    def _terms(self) -> Sequence[Discriminant]:
        """The mass of each class and then, unless that decides, its g."""
        masses = [_select_positive_terms(discriminant) for discriminant in self._signed]
        return masses if self._is_decided_by_mass else [*masses, *self._signed]

    def _combine(self, values: Floats, get_positions: Callable[[], Floats]) -> Floats:
        count = len(self._signed)
        log_masses = np.log(np.maximum(values[:count], SMALLEST_SUM))
        has_underflow = values[:count] < SMALLEST_SUM
        positions = get_positions() if has_underflow.any() else None
        for mass, signed, log_mass, is_small in zip(self._terms, self._signed, log_masses, has_underflow, strict=False):
            if positions is not None and is_small.any():
                log_mass[is_small] = _estimate_log_mass(mass, positions[is_small])
            log_mass += np.log(signed.weights.max())
        if self._is_decided_by_mass:
            for index, log_mass in enumerate(log_masses[1:], 1):
                log_mass -= 8 * EPS * index * (1 + np.abs(log_mass))
            return log_masses
        # The tie-break is scaled to matter only where the values of g are within rounding of each other.
        tie_break = self.noise * (log_masses - log_masses.max(axis=0)) / (1 + np.abs(log_masses).max(axis=0))
        scores: Floats = values[count:] + tie_break
        return scores


def build_scores(discriminants: Sequence[Discriminant]) -> Scores:
    plain = Scores(discriminants)
    if not all(
        isinstance(d.basis, Gaussians) and d.weights.max(initial=0) > 0 > d.weights.min(initial=0)
        for d in discriminants
    ):
        return plain
    biases = sorted(d.w0 for d in discriminants)
    is_tied = biases == [0] if len(biases) == 1 else biases[-1] - biases[-2] <= plain.noise
    return TailScores(discriminants) if is_tied else plain


def _select_positive_terms(discriminant: Discriminant) -> Discriminant:
    """Return the sum of the positive terms, scaled so that the largest weight is 1."""
    assert isinstance(discriminant.basis, Gaussians)
    is_positive = discriminant.weights > 0
    basis = discriminant.basis.select(is_positive)
    weights = discriminant.weights[is_positive]
    return Discriminant(basis, weights / weights.max(), 0.0, 0.0)


def _estimate_log_mass(mass: Discriminant, X: Floats) -> Floats:
    """Return the logarithm of a sum that underflows at X, where the nearest term dominates."""
    basis = mass.basis
    assert isinstance(basis, Gaussians)
    distances, nearest = basis.find_nearest(X)
    log_mass: Floats = np.log(mass.weights)[nearest] - basis.lam * np.square(distances)
    return log_mass
