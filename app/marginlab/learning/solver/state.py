"""What the active-set method keeps beside β during one solve, for each form of Gram matrix."""

import math
from abc import ABC, abstractmethod
from typing import Final, NamedTuple, cast

import numpy as np
from scipy.linalg import qr, solve_triangular

from marginlab.learning.arrays import EPS, Floats, Indices
from marginlab.learning.machine import Discriminant, estimate_rounding
from marginlab.learning.solver.certificate import MAX_GAP
from marginlab.learning.solver.feature_gram import FeatureGram, RotatedGram
from marginlab.learning.solver.gram import Gram
from marginlab.learning.solver.kernel_gram import KernelGram
from marginlab.learning.solver.linear_systems import solve_symmetric
from marginlab.learning.solver.problem import DualProblem

# The fraction by which the certificate may move a free multiplier of a RotatedGram.
MAX_CORRECTION = 1e-6


class Evaluation(NamedTuple):
    """g without its bias, its `values` at the points, and ‖w - Σβφ‖²."""

    discriminant: Discriminant
    values: Floats
    drift: float


class SolverState[Matrix: Gram](ABC):
    def __init__(self, gram: Matrix, problem: DualProblem) -> None:
        self.gram: Final = gram
        self.problem, self.step_count = problem, 0

    def reset(self, beta: Floats) -> Floats:
        """Make `beta` the current iterate, and return Kβ."""
        return self.gram.multiply(beta)

    @abstractmethod
    def compute_step(self, free: Indices, residual: Floats) -> tuple[Floats, Floats]:
        """Return the Newton step d on the multipliers `free`, which keeps the equalities, and Kd at every point.

        A ridge turns a singular system into a long step along its null vector, which a bound then blocks.
        """

    def advance(self, length: float) -> None:
        """Record that the iterate moved by `length` times the last step."""
        self.step_count += 1

    @abstractmethod
    def build_discriminant(self, beta: Floats) -> Evaluation:
        """Evaluate the solution anew, without the residual that the steps accumulated."""

    def build_feature_form(self, discriminant: Discriminant) -> Discriminant:
        """Return `discriminant`, now with its bias, as weights of the kernel's own features."""
        return discriminant


class KernelState(SolverState[KernelGram]):
    def __init__(self, gram: KernelGram, problem: DualProblem) -> None:
        super().__init__(gram, problem)
        self._equalities = problem.members.astype(np.float64)

    def compute_step(self, free: Indices, residual: Floats) -> tuple[Floats, Floats]:
        ridge = self.gram.compute_ridge(len(free))
        step, _ = self.gram.solve_block(free, ridge, self._equalities.take(free, axis=1), residual)
        return step, self.gram.multiply_columns(free, step)

    def build_discriminant(self, beta: Floats) -> Evaluation:
        gram, support = self.gram, beta.nonzero()[0]
        noise, values = gram.estimate_rounding(beta), gram.multiply(beta)
        gram.clear_factor()
        return Evaluation(Discriminant(*gram.build_terms(gram.X[support], beta[support]), 0.0, noise), values, 0.0)


class FeatureState[Matrix: FeatureGram](SolverState[Matrix]):
    """Keeps w beside β. Σβφ cancels badly when C is large, and a w that is updated at each step does not."""

    def __init__(self, gram: Matrix, problem: DualProblem) -> None:
        super().__init__(gram, problem)
        self._w = self._w_step = np.zeros(gram.max_rank)
        # Each point's features and equalities, which multiply w and the biases.
        self._rows = np.concatenate([gram.Phi, problem.members.T], axis=1)
        # The part of Σβφ that the shifted origin of Phi omits.
        self._w_offset = float(problem.totals.sum()) * gram.origin

    def reset(self, beta: Floats) -> Floats:
        self._w = beta @ self.gram.Phi + self._w_offset
        return cast(Floats, self.gram.Phi @ self._w)

    def compute_step(self, free: Indices, residual: Floats) -> tuple[Floats, Floats]:
        """Solve for the steps in w, the biases and β together: eliminating w would square the condition number."""
        w_end, beta_start = self.gram.max_rank, self._rows.shape[1]
        size = beta_start + len(free)
        system, right = np.zeros((size, size)), np.zeros(size)
        system[beta_start:, :beta_start] = rows = self._rows.take(free, axis=0)
        system[:beta_start, beta_start:] = rows.T
        diagonal = system.ravel()[:: size + 1]
        diagonal[:w_end], diagonal[beta_start:], right[beta_start:] = -1, self.gram.ridge, residual
        solution = solve_symmetric(system, right)
        self._w_step = solution[:w_end]
        return solution[beta_start:], self.gram.Phi.dot(self._w_step)

    def advance(self, length: float) -> None:
        self.step_count += 1
        self._w = self._w + length * self._w_step

    def build_discriminant(self, beta: Floats) -> Evaluation:
        gram = self.gram
        magnitudes = np.abs(gram.Phi if self.problem.is_zero_sum else gram.features).max(axis=0) * np.abs(self._w)
        w = np.where(magnitudes > 8 * EPS * magnitudes.max(), self._w, 0.0)
        drift, noise = w - beta @ gram.Phi - self._w_offset, float(estimate_rounding(gram.features, w, 0.0).max())
        return Evaluation(Discriminant(gram.basis, w, 0.0, noise), gram.features @ w, float(drift @ drift))


class RotatedState(FeatureState[RotatedGram]):
    """Rounding β to floats moves Σβφ by more than the tolerance on g, so w is never rebuilt from β."""

    def reset(self, beta: Floats) -> Floats:
        return cast(Floats, self.gram.Phi @ self._w)

    def build_discriminant(self, beta: Floats) -> Evaluation:
        discriminant = self.gram.rotation.build_discriminant(self._w, self.gram.X)
        return Evaluation(discriminant, discriminant(self.gram.X), self._bound_drift(beta))

    def build_feature_form(self, discriminant: Discriminant) -> Discriminant:
        return self.gram.rotation.build_feature_form(self._w * (not discriminant.is_constant), discriminant)

    def _bound_drift(self, beta: Floats) -> float:
        """Bound ‖w - Σ(β + δ)φ‖², where δ is a small feasible correction below the precision of β."""
        Phi, problem, free = self.gram.Phi, self.problem, self.problem.find_free(beta)
        distances = np.minimum(beta - problem.lower, problem.upper - beta)
        max_changes = np.minimum(distances, MAX_CORRECTION * np.abs(beta))[free]
        # Σδ = 0, through a multiple of the bias's column that dominates the others.
        columns = np.vstack([Phi[free].T, np.full(len(free), np.abs(Phi).max(initial=1.0))])
        # The drift as computed, and one column for the rounding error in each of its entries.
        errors = np.diag(np.append(EPS * np.abs(beta) @ np.abs(Phi), 0.0))
        errors[:-1, -1] = self._w - beta @ Phi
        # Ridge regression for δ/max_changes. The largest δ costs a negligible fraction of the allowed gap.
        penalty = math.sqrt(MAX_GAP * float(np.abs(beta).sum())) / 100
        rows = np.vstack([columns * max_changes, penalty * np.eye(len(free))])
        right = np.vstack([errors, np.zeros((len(free), len(errors)))])
        order = np.argsort(-np.abs(rows).max(axis=1, initial=0), kind="stable")
        Q, R, _ = qr(rows[order], pivoting=True)
        projected = Q.T @ right[order]
        fractions = solve_triangular(R[: len(free)], projected[: len(free)])
        if np.abs(fractions).sum(axis=1).max(initial=0) > 1:
            return math.inf
        return float(np.linalg.norm(projected[len(free) :], axis=0).sum() ** 2)


def create_state(gram: Gram, problem: DualProblem) -> SolverState[Gram]:
    match gram:
        case RotatedGram():
            return RotatedState(gram, problem)
        case FeatureGram():
            return FeatureState(gram, problem)
        case KernelGram():
            return KernelState(gram, problem)
    raise TypeError(f"gram of type {type(gram).__name__} has no solver state")
