"""Linear learners on explicit features: transform with φ, then fit g = wᵀφ(x) + w0."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from marginlab.core.deadline import check_deadline
from marginlab.learning import high_precision
from marginlab.learning.arrays import EPS, Floats, round_to_power_of_two, sort_rows
from marginlab.learning.bases import Basis, Monomials
from marginlab.learning.components import REMEDY_REGULARISATION, Hyperparameter, Slider, Switch
from marginlab.learning.failures import IllConditioned
from marginlab.learning.features import Features, compute_conditioned_features
from marginlab.learning.kernels import Explicit
from marginlab.learning.learner import Learner
from marginlab.learning.machine import Discriminant, Machine, estimate_rounding
from marginlab.learning.regression import (
    MAX_ERROR,
    Counts,
    Design,
    build_design,
    has_usable_rounding,
    select_columns,
    solve_least_squares,
    solve_logistic,
)
from marginlab.learning.rotation import build_rotation

MAX_PERCEPTRON_UPDATES = 1500
SKLEARN_LOGISTIC_TOLERANCE = 1e-10

type Solver = Callable[[Design, Counts], tuple[Floats, tuple[str, ...]]]
# A discriminant, its feature form and the notes.
type Fit = tuple[Discriminant, Discriminant, tuple[str, ...]]


@dataclass(frozen=True, slots=True)
class SklearnEstimator:
    """The class of sklearn.linear_model that repeats a learner, its `arguments` as source, and its method for g."""

    class_name: str
    arguments: str
    method: str = "decision_function"


@dataclass(frozen=True)
class LinearLearner(Learner):
    features: Features

    def get_kernel(self) -> Explicit:
        return Explicit(self.features)

    def replace_features(self, features: Features) -> Self:
        return replace(self, features=features)

    @abstractmethod
    def format_training_latex(self) -> str | None:
        """Return the objective or the update rule, or None if nothing is trained."""

    @abstractmethod
    def describe_estimator(self) -> SklearnEstimator | None:
        """Return the equivalent in scikit-learn, or None if nothing is trained."""


def _describe_variance(has_prior: bool) -> Hyperparameter:
    return Hyperparameter(
        name="sigma2",
        symbol="σ²",
        label="variance",
        slider=Slider(1e-4, 1e8),
        initial=100,
        switch=Switch("prior", null_when=False, initial=has_prior),
        remedy_values=REMEDY_REGULARISATION,
    )


@dataclass(frozen=True)
class Regression(LinearLearner):
    """Minimises Σ loss + ‖w‖²/(penalty_divisor·σ²). `loss_latex` is the loss at point i."""

    loss_latex: ClassVar[str]
    penalty_divisor: ClassVar[int]

    sigma2: float | None = None

    @abstractmethod
    def compute_losses(self, yg: NDArray[Any]) -> NDArray[Any]:
        """Return the loss for each value of y·g, in exact arithmetic if `yg` and the loss allow it."""

    def format_training_latex(self) -> str:
        divisor = self.penalty_divisor if self.penalty_divisor != 1 else ""
        penalty = rf" + \frac{{\|w\|^2}}{{{divisor}\sigma^2}}" if self.sigma2 else ""
        return rf"\min\; \sum_i {self.loss_latex}{penalty}"


@dataclass(frozen=True)
class LeastSquares(Regression, type_name="least_squares"):
    """Minimises Σ(y - g)² + ‖w‖²/σ², with the least ‖w‖ among several minima. A null σ² is no penalty."""

    tasks = ("classification", "regression")
    loss_latex, penalty_divisor = r"(y_i - g(\mathbf{x}_i))^2", 1

    sigma2: Annotated[float | None, _describe_variance(has_prior=False)] = None

    def train(self, X: Floats, y: Floats) -> Machine:
        return train_least_squares(self.features.build_basis(X), self.sigma2, X, y)

    def compute_losses(self, yg: NDArray[Any]) -> NDArray[Any]:
        return (1 - yg) ** 2

    def describe_estimator(self) -> SklearnEstimator:
        if self.sigma2:
            return SklearnEstimator("Ridge", f'alpha=1 / {self.sigma2!r}, solver="svd"', "predict")
        return SklearnEstimator("LinearRegression", "tol=1e-13", "predict")


@dataclass(frozen=True)
class Perceptron(LinearLearner, type_name="perceptron"):
    """Rosenblatt's rule from w = 0: add y·(φ, 1) at each error. If it does not converge, keep the best weights."""

    has_objective = False

    def format_training_latex(self) -> str:
        return r"w \leftarrow w + y_i\,\varphi(\mathbf{x}_i), \quad w_0 \leftarrow w_0 + y_i"

    def describe_estimator(self) -> SklearnEstimator:
        return SklearnEstimator("Perceptron", f"shuffle=False, tol=None, max_iter={MAX_PERCEPTRON_UPDATES}")

    def train(self, X: Floats, y: Floats) -> Machine:
        basis = self.features.build_basis(X)
        _, weights, error_count = min(self.iterate_weights(basis, X, y), key=lambda iterate: iterate[2])
        return _build_machine(basis, X, y, weights[:-1], float(weights[-1]), ("not_converged",) if error_count else ())

    @staticmethod
    def iterate_weights(basis: Basis, X: Floats, y: Floats) -> Iterator[tuple[int | None, Floats, int]]:
        """Yield the row just corrected (None at first), the weights (w, w0) and the number of rows with y·g ≤ 0."""
        # Sorted points slow convergence. The shuffle is fixed, so that the input's row order does not matter.
        order = np.random.default_rng(0).permutation(sort_rows(X, y))
        signed_features = np.column_stack([basis(X[order]), np.ones(len(y))]) * y[order, None]
        row, weights, position = None, np.zeros(signed_features.shape[1]), 0
        for _ in range(MAX_PERCEPTRON_UPDATES):
            check_deadline()
            errors = (signed_features @ weights <= 0).nonzero()[0]
            yield row, weights, len(errors)
            if not len(errors):
                return
            position = int(errors[errors.searchsorted(position) % len(errors)]) + 1
            row, weights = int(order[position - 1]), weights + signed_features[position - 1]


@dataclass(frozen=True)
class Logistic(Regression, type_name="logistic"):
    """Minimises Σ log(1 + exp(-y·g)) + ‖w‖²/(2σ²): the MAP estimate under w ~ N(0, σ²I). A null σ² is no prior."""

    loss_latex, penalty_divisor = r"\ln(1 + e^{-y_i g(\mathbf{x}_i)})", 2

    sigma2: Annotated[float | None, _describe_variance(has_prior=True)] = None

    def train(self, X: Floats, y: Floats) -> Machine:
        return _train_regression(solve_logistic, self.features.build_basis(X), self.sigma2, X, y)

    def compute_losses(self, yg: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(np.logaddexp(0, -yg))

    def describe_estimator(self) -> SklearnEstimator:
        alpha = f"1 / {self.sigma2!r}" if self.sigma2 else "0"
        arguments = f'alpha={alpha}, solver="newton-cholesky", tol={SKLEARN_LOGISTIC_TOLERANCE}'
        return SklearnEstimator("LogisticRegression", arguments)


@dataclass(frozen=True)
class Manual(LinearLearner, type_name="manual"):
    """Weights set by hand, for two classes."""

    is_trainable = has_objective = False

    w: tuple[float, ...]
    w0: float

    def format_training_latex(self) -> None:
        return None

    def describe_estimator(self) -> None:
        return None

    def train(self, X: Floats, y: Floats) -> Machine:
        return _build_machine(self.features.build_basis(X), X, y, np.array(self.w, dtype=np.float64), self.w0)


def _build_machine(basis: Basis, X: Floats, y: Floats, w: Floats, w0: float, notes: tuple[str, ...] = ()) -> Machine:
    Phi = basis(X)
    g, norm = Phi @ w + w0, math.hypot(*w)
    if not (np.isfinite(g).all() and math.isfinite(norm)):
        raise IllConditioned
    discriminant = Discriminant(basis, w, w0, float(estimate_rounding(Phi, w, w0).max(initial=0)))
    return Machine(discriminant, discriminant, y, g, w, norm, notes)


def train_least_squares(basis: Basis, sigma2: float | None, X: Floats, y: Floats) -> Machine:
    """Fit labels or targets. The solver's tolerances suit y = ±1, so other targets are centred and scaled to that."""
    centre, unit = float(y.min() + y.max()) / 2, round_to_power_of_two(float(np.ptp(y)) / 2 or 1.0)
    machine = _train_regression(solve_least_squares, basis, sigma2, X, (y - centre) / unit)
    if (centre, unit) == (0, 1):
        return machine
    g, feature_form = machine.discriminant.rescale(unit, centre), machine.feature_form.rescale(unit, centre)
    return Machine(g, feature_form, y, g(X), feature_form.weights, math.hypot(*feature_form.weights), machine.notes)


def _train_regression(solve: Solver, basis: Basis, sigma2: float | None, X: Floats, y: Floats) -> Machine:
    """Return the first result that passes its check: in `basis`, in other coordinates, or in decimal arithmetic."""
    order = sort_rows(X, y)
    is_first = np.concatenate([[True], (X[order[1:]] != X[order[:-1]]).any(axis=1)])
    groups, distinct = is_first.cumsum() - 1, X[order[is_first]]
    counts = Counts(np.bincount(groups).astype(np.float64), np.bincount(groups, y[order]))

    is_unregularised_logistic = sigma2 is None and solve is solve_logistic

    def fit_features(is_retry: bool) -> Fit:
        rotation = build_rotation(basis, distinct) if is_retry and isinstance(basis, Monomials) else None
        Phi = rotation.transform(distinct) if rotation else basis(distinct)
        design = build_design(Phi, sigma2, lambda: compute_conditioned_features(basis, distinct))
        if is_retry and is_unregularised_logistic:
            design = select_columns(Phi, len(design.prior))
        z, notes = solve(design, counts)
        fitted = design.matrix @ z
        # For labels ±1, a variation this small is rounding error.
        v = design.to_weights @ z * (np.ptp(fitted) > 1e-13)
        if not has_usable_rounding(Phi, v, fitted):
            raise IllConditioned
        if not rotation:
            discriminant = _verify_weights(basis, v, distinct, fitted)
            return discriminant, discriminant, notes
        discriminant = _verify_weights(rotation.centred, rotation.A @ v, distinct, fitted)
        return discriminant, rotation.build_feature_form(v, discriminant), notes

    methods: list[Callable[[], Fit]] = [lambda: fit_features(False)]
    if isinstance(basis, Monomials) or is_unregularised_logistic:
        methods.append(lambda: fit_features(True))
    if solve is solve_least_squares:
        methods.append(lambda: (*high_precision.fit_least_squares(basis, sigma2, distinct, counts), ()))
    for method in methods:
        with suppress(IllConditioned):
            discriminant, feature_form, notes = method()
            if math.isfinite(norm := math.hypot(*feature_form.weights)):
                return Machine(discriminant, feature_form, y, discriminant(X), feature_form.weights, norm, notes)
    raise IllConditioned


def _verify_weights(basis: Basis, w: Floats, X: Floats, fitted: Floats) -> Discriminant:
    """Return the discriminant with weights w, or raise IllConditioned unless it gives the `fitted` g at X."""
    Phi, scale = basis(X), np.maximum(1, np.abs(fitted))
    sums = Phi @ w
    # A large g determines the bias only weakly.
    w0 = float(np.average(fitted - sums, weights=np.square(scale.min() / scale)))
    if abs(w0) <= 64 * EPS:
        w0 = 0.0
    if not (np.abs(sums + w0 - fitted) <= MAX_ERROR * scale).all():
        raise IllConditioned
    return Discriminant(basis, w, w0, float((estimate_rounding(Phi, w, w0) / scale).max()))
