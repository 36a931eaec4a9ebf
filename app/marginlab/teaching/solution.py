"""The numbers of a solved problem: exact where that can be proved, and otherwise the solver's own."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from marginlab.learning.arrays import Floats, Indices, Mask
from marginlab.learning.bases import Monomials
from marginlab.learning.linear import LeastSquares
from marginlab.learning.machine import G_TOLERANCE, Machine
from marginlab.learning.nu_svm import NuSVM
from marginlab.teaching.exact import list_bias_intervals, solve_exact_dual, solve_exact_least_squares
from marginlab.teaching.problem import Problem
from marginlab.teaching.surds import Value, Values, build_object_array, compute_root, is_rounded, recover_exact

# A term that moves g by less than this fraction of its largest term is rounding error.
NEGLIGIBLE_FRACTION = 1e-11


@dataclass(frozen=True, eq=False)
class Solution:
    """g = Σ coefficients[j]·plain_j + w0, where the problem has a feature map.

    `alpha` is |β|, or None if the model has no dual. For a ν-SVM, `problem` is the equivalent SVM.
    """

    problem: Problem
    machine: Machine
    coefficients: Values | None
    w0: Value
    alpha: Values | None = None

    @classmethod
    def create(cls, problem: Problem, machine: Machine) -> Solution:
        alpha, C = (machine.multipliers.alpha, machine.multipliers.C) if machine.multipliers else (None, None)
        solved = problem.convert_to_svm(C) if C and isinstance(problem.model, NuSVM) else problem
        rounded = cls(solved, machine, _extract_coefficients(problem, machine), _extract_bias(problem, machine), alpha)
        return (problem.exact and _solve_exactly(problem.exact, rounded)) or rounded

    @property
    def is_exact(self) -> bool:
        return self.problem.is_exact

    @cached_property
    def g(self) -> Values:
        if not self.is_exact:
            return self.machine.g
        assert self.coefficients is not None
        g: Values = self.problem.plain @ self.coefficients + self.w0
        return g

    @cached_property
    def yg(self) -> Values:
        yg: Values = self.problem.y * self.g
        return yg

    @cached_property
    def w(self) -> Values | None:
        factors = self.problem.factors
        if factors is None or self.coefficients is None:
            return None
        if not self.is_exact and self.machine.w is not None:
            return np.where((self.coefficients == 0) & (factors != 0), 0.0, self.machine.w)
        w: Values = self.coefficients / np.where(factors == 0, 1, factors)
        return w

    @cached_property
    def squared_norm(self) -> Value | None:
        """‖w‖², or None if the kernel breaks Mercer's condition."""
        if self.machine.norm is None:
            return None
        if not self.is_exact:
            return self.machine.norm**2
        assert self.problem.feature_map
        assert self.coefficients is not None
        squares = self.problem.feature_map.squares
        total: Value = (self.coefficients**2 / np.where(squares == 0, 1, squares)).sum()
        return total

    @cached_property
    def margin(self) -> Value | None:
        return compute_root(1 / self.squared_norm) if self.squared_norm else None

    @cached_property
    def signs(self) -> Values:
        """The sign of each β: the label, or in regression the side of g on which the target lies."""
        assert self.machine.multipliers
        return self.machine.multipliers.signs.astype(int).astype(self.problem.X.dtype)

    @cached_property
    def beta(self) -> Values:
        return np.asarray(self.alpha * self.signs)

    @cached_property
    def levels(self) -> Values:
        """The g that puts each point on its margin: its label, its target ∓ ε, or 0 for one class."""
        return self.problem.dual.linear_term[self.problem.select_variables(self.signs)]

    @cached_property
    def slack(self) -> Values:
        assert self.machine.multipliers
        return np.maximum(self.signs * (self.levels - self.g), 0) if self.is_exact else self.machine.multipliers.slack

    @cached_property
    def support(self) -> Indices:
        assert self.alpha is not None
        return np.flatnonzero(self.alpha != 0)

    @cached_property
    def is_bounded(self) -> Mask:
        assert self.machine.multipliers
        bounds = self.problem.bounds if self.is_exact else self.machine.multipliers.bounds
        return np.asarray(self.alpha == bounds, dtype=bool)

    @cached_property
    def free(self) -> Indices:
        return self.support[~self.is_bounded[self.support]]

    @cached_property
    def tolerance(self) -> float:
        """The error in g. Its unit is the margin, the range of the targets, or ρ."""
        if self.is_exact:
            return 0
        units = {"classification": 1.0, "regression": np.ptp(self.machine.y), "density": abs(self.machine.w0)}
        return G_TOLERANCE * float(units[self.problem.task] or 1.0)

    @cached_property
    def on_margin(self) -> Mask:
        is_near = np.asarray(np.abs(self.g - self.levels) <= self.tolerance, dtype=bool)
        is_near[self.free] = True
        return is_near

    @cached_property
    def w0_range(self) -> tuple[Value, Value] | None:
        """The interval of optimal w0, if it holds more than one. One end may be infinite."""
        if len(self.free):
            return None
        ((low, high),) = self._list_bias_intervals(self.problem)
        is_open = low == -math.inf or high == math.inf
        return (low, high) if is_open or np.ptp(build_object_array([low, high])) > self.tolerance else None

    def compute_rho_range(self, nu_problem: Problem) -> tuple[Value, Value] | None:
        """Return the interval of optimal ρ of the ν-SVM that this solves, if it holds more than one."""
        stated, C = nu_problem.exact if self.is_exact and nu_problem.exact else nu_problem, self.problem.C or 1
        # The biases are w0 - ρ and w0 + ρ. Where a whole class is at its bound, ρ has no upper limit.
        (positive_low, positive_high), (negative_low, negative_high) = self._list_bias_intervals(stated, C)
        ends = build_object_array([negative_low, positive_high, negative_high, positive_low])
        low = max((ends[0] - ends[1]) / 2, 0)
        if positive_low == -math.inf or negative_high == math.inf:
            return low, math.inf
        high = (ends[2] - ends[3]) / 2
        return (low, high) if (high - low) * C > 2 * self.tolerance else None

    def _list_bias_intervals(self, problem: Problem, unit: Value = 1) -> list[tuple[Value, Value]]:
        """β/unit must solve the dual of `problem`."""
        dual, variables = problem.dual, problem.select_variables(self.signs)
        beta = np.zeros(len(dual), dtype=problem.X.dtype)
        beta[variables] = np.where(self.is_bounded, self.signs * problem.bounds, self.beta / unit)
        return list_bias_intervals(dual, beta, ((self.g - self.w0) / unit)[problem.variable_rows])


def _extract_bias(problem: Problem, machine: Machine) -> float:
    """With an indefinite kernel Σβk can be a constant other than 0, which the solver adds to w0."""
    if not (machine.multipliers and machine.norm is None and machine.discriminant.is_constant):
        return float(machine.w0)
    beta, support = machine.multipliers.alpha * machine.multipliers.signs, machine.multipliers.support
    return float(machine.g[0] - problem.compute_gram([0], support)[0] @ beta[support])


def _extract_coefficients(problem: Problem, machine: Machine) -> Floats | None:
    if problem.feature_map is None:
        return None
    basis, weights = machine.feature_form.basis, machine.feature_form.weights
    coefficients = weights * basis.factors if isinstance(basis, Monomials) else weights
    if isinstance(basis, Monomials) and machine.w is None and problem.feature_map.powers:
        # The solver orders a kernel's monomials in its own way, and leaves out the constant.
        by_powers = dict(zip(map(tuple, basis.powers.tolist()), coefficients, strict=True))
        coefficients = np.array([by_powers.get(powers, 0.0) for powers in problem.feature_map.powers])
    elif machine.w is None and machine.multipliers:
        beta = machine.multipliers.alpha * machine.multipliers.signs
        coefficients = beta @ problem.plain * problem.feature_map.squares
    if not problem.model.is_trainable:
        return coefficients
    sizes = np.abs(coefficients) * np.abs(problem.plain).max(axis=0)
    return np.where(sizes > NEGLIGIBLE_FRACTION * min(sizes.max(), 1.0), coefficients, 0.0)


def _solve_dual_exactly(problem: Problem, rounded: Solution) -> Solution | None:
    is_nu_svm = isinstance(problem.model, NuSVM)
    variables, estimate = problem.select_variables(rounded.signs), np.zeros(len(problem.dual))
    estimate[variables] = rounded.beta / (rounded.problem.C if is_nu_svm else 1)
    if (result := solve_exact_dual(problem, estimate)) is None:
        return None
    beta, biases, coefficients = result
    alpha = np.abs(beta[variables])
    if not is_nu_svm:
        return Solution(problem, rounded.machine, coefficients, biases[0], alpha)
    # The biases are w0 - ρ and w0 + ρ. Where they are not unique, they must be those of the board's machine.
    rho = (biases[1] - biases[0]) / 2
    if not math.isclose(float(rho) * float(rounded.problem.C or 0), 1, rel_tol=G_TOLERANCE):
        return None
    return Solution(
        problem.convert_to_svm(1 / rho), rounded.machine, coefficients / rho, biases.sum() / 2 / rho, alpha / rho
    )


def _solve_exactly(problem: Problem, rounded: Solution) -> Solution | None:
    machine, model = rounded.machine, problem.model
    if rounded.alpha is not None:
        return _solve_dual_exactly(problem, rounded)
    assert rounded.coefficients is not None
    assert machine.w is not None
    if isinstance(model, LeastSquares):
        sigma2 = model.sigma2 and recover_exact(model.sigma2)
        weights = solve_exact_least_squares(problem, sigma2, np.append(rounded.coefficients, machine.w0))
        return None if weights is None else Solution(problem, machine, weights[:-1], weights[-1])
    if model.has_objective:
        return None
    # These weights need no proof of optimality: they were typed, or are sums of the points' features.
    weights = build_object_array(map(recover_exact, [*machine.w.tolist(), machine.w0]))
    return None if is_rounded(weights) else Solution(problem, machine, weights[:-1] * problem.factors, weights[-1])
