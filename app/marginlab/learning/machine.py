"""A trained two-class machine: its discriminant g and the results of training."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from marginlab.learning.arrays import EPS, Floats, Indices
from marginlab.learning.bases import Basis, compute_weighted_sum

# How far y·g may be from the value that the optimality conditions require.
G_TOLERANCE = 1e-6


@dataclass(frozen=True, slots=True, eq=False)
class Discriminant:
    """g(x) = Σ weights[j]·φ_j(x) + w0. Near the data, values of g within `noise` are indistinguishable."""

    basis: Basis
    weights: Floats
    w0: float
    noise: float

    def __call__(self, X: Floats) -> Floats:
        return compute_weighted_sum(self.basis, self.weights, X) + self.w0

    def evaluate_grid(self, xs: Floats, ys: Floats) -> Floats:
        values = self.basis.evaluate_grid(self.weights, xs, ys)
        values += self.w0
        return values

    def evaluate_nodes(self, xs: Floats, ys: Floats, columns: Indices, rows: Indices) -> Floats:
        values: Floats = self.basis.evaluate_nodes(self.weights[None], xs, ys, columns, rows)[0]
        return values + self.w0

    def rescale(self, factor: float, shift: float = 0.0) -> Discriminant:
        """Return factor·g + shift."""
        noise = factor * self.noise + EPS * abs(shift)
        return Discriminant(self.basis, factor * self.weights, factor * self.w0 + shift, noise)

    @property
    def is_constant(self) -> bool:
        return not self.weights.any()


def estimate_rounding(Phi: Floats, w: Floats, w0: float) -> Floats:
    """Bound the rounding error in each entry of Φw + w0."""
    bounds: Floats = 4 * EPS * (np.abs(Phi) @ np.abs(w) + abs(w0))
    return bounds


@dataclass(frozen=True, slots=True)
class Certificate:
    """The worst KKT violation in y·g, |Σαy|/Σα, and the relative duality gap where there is one."""

    kkt: float
    balance: float
    gap: float | None


type Initialization = Literal["feasible_point", "warm_start", "hint", "interior_point", "lattice", "admm", "proximal"]


@dataclass(frozen=True, slots=True)
class SolverStatistics:
    """The method that gave the active-set solver its initial point, and the steps that it then needed."""

    initialization: Initialization
    step_count: int


@dataclass(frozen=True, slots=True, eq=False)
class Multipliers:
    """An SVM's dual solution. The arrays have one value per point, and β = signs·alpha. C is None for a hard margin.

    `rebuilds_g` is False where Σαyk + w0, summed in floats, may differ from g by more than G_TOLERANCE.
    """

    C: float | None
    alpha: Floats
    signs: Floats
    bounds: Floats
    slack: Floats
    certificate: Certificate
    rebuilds_g: bool
    statistics: SolverStatistics

    @property
    def support(self) -> Indices:
        return np.flatnonzero(self.alpha)

    @property
    def bounded(self) -> Indices:
        return np.flatnonzero(self.alpha == self.bounds)


@dataclass(frozen=True, eq=False)
class Machine:
    """`y` and `g` have one value per training point. `w` is None if the features are implicit.

    `discriminant` evaluates g. `feature_form` is the same function as weights of the model's own features; it is
    another object where those weights cancel too much to be evaluated. `shows_margins` marks an SVM that is known
    without its multipliers, and `known_slack_sides` is then y at each point with slack and 0 at the others.
    """

    discriminant: Discriminant
    feature_form: Discriminant
    y: Floats
    g: Floats
    w: Floats | None
    norm: float | None
    notes: tuple[str, ...] = ()
    multipliers: Multipliers | None = None
    shows_margins: bool = False
    known_slack_sides: Floats | None = None
    # The half-width of an SVR's tube.
    epsilon: float = 0.0

    def __repr__(self) -> str:
        parts = [f"{len(self.y)} points", f"w0 = {self.w0:.4g}"]
        if self.margin is not None:
            parts.append(f"margin = {self.margin:.4g}")
        if self.multipliers:
            parts.append(f"{len(self.multipliers.support)} support vectors")
        return f"<Machine: {', '.join(parts)}>"

    @property
    def w0(self) -> float:
        return self.feature_form.w0

    @property
    def has_margins(self) -> bool:
        """Whether it is a support vector machine, so that in a classifier the levels g = ±1 are margins."""
        return self.shows_margins or self.multipliers is not None

    @property
    def on_margin(self) -> Indices:
        """The indices of the points with y·g = 1, within the certificate's tolerance."""
        return np.flatnonzero(np.abs(self.g - self.y) <= G_TOLERANCE)

    def find_slack_rows(self, side: int) -> Indices:
        """Return the indices of the points with slack and y = `side`."""
        if self.multipliers:
            return np.flatnonzero((self.multipliers.slack > 0) & (self.y == side))
        return np.flatnonzero([] if self.known_slack_sides is None else self.known_slack_sides == side)

    @cached_property
    def margin(self) -> float | None:
        """1/‖w‖ for an SVM, where that is a finite number."""
        return 1 / self.norm if self.multipliers and self.norm else None
