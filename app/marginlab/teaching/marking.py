"""Marking a student's α, or w and w0. It reports which condition fails at which point, and never the solution."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

import numpy as np

from marginlab.core.i18n import Message
from marginlab.learning.arrays import Floats, Mask
from marginlab.learning.bases import Monomials, split_rows
from marginlab.learning.machine import G_TOLERANCE, Discriminant
from marginlab.teaching import notation
from marginlab.teaching.blocks import Prose
from marginlab.teaching.common_errors import CommonError, list_common_errors
from marginlab.teaching.exact import list_bias_intervals
from marginlab.teaching.optimal_set import contains_optimal_alpha
from marginlab.teaching.problem import Problem
from marginlab.teaching.solution import Solution
from marginlab.teaching.student_answer import StudentAnswer

MAX_FINDINGS = 12
MAX_KKT_POINTS = 500
# An answer whose rounding is below this fraction of its largest number is not asked for more digits.
DECISIVE_FRACTION = 1e-5
Verdict = Literal["optimal", "imprecise", "infeasible", "not_optimal"]


@dataclass(frozen=True, slots=True)
class Finding:
    """`point` is the row at which `condition` fails, if it is about one."""

    condition: str
    point: int | None
    prose: Prose


@dataclass(slots=True)
class MarkingResult:
    """`g` is the student's own discriminant."""

    numbers: Sequence[int]
    g: Discriminant
    is_weighted: bool = False
    verdict: Verdict = "optimal"
    findings: list[Finding] = field(default_factory=list)

    def add_finding(self, condition: str, value: float = 0.0, point: int | None = None, count: int = 0) -> None:
        fraction = Fraction(value if math.isfinite(value) else 0).limit_denominator(1000)
        is_exact = math.isclose(fraction, value, rel_tol=1e-12, abs_tol=1e-13) and notation.is_exact(fraction)
        formatted = (
            f"= {notation.format_input(fraction)}" if is_exact else rf"\approx {notation.format_number(float(value))}"
        )
        name = count if point is None else self.numbers[point]
        text = Message(
            f"marking.findings.{condition}", i=name, value=formatted, C=f"C_{{{name}}}" if self.is_weighted else "C"
        )
        self.findings.append(Finding(condition, point, Prose(text, point=point)))

    def report_violations(self, values: Floats, **conditions: Mask) -> bool:
        """Report each condition at the points where its mask is true. Return whether there were any."""
        failures = sorted((row, name) for name, mask in conditions.items() for row in np.flatnonzero(mask).tolist())
        for row, name in failures[:MAX_FINDINGS]:
            self.add_finding(name, float(values[row]), row)
        if len(failures) > MAX_FINDINGS:
            self.add_finding("more", count=len(failures) - MAX_FINDINGS)
        return bool(failures)


def _is_bias_optimal(solution: Solution, answer: StudentAnswer) -> bool:
    low, high = map(float, solution.w0_range or (solution.w0, solution.w0))
    tolerance = answer.w0_tolerance + _get_accuracy(solution) * max(abs(low), abs(high), 1)
    return answer.w0 is None or low - tolerance <= answer.w0 <= high + tolerance


def _get_accuracy(solution: Solution) -> float:
    return 1e-10 if solution.is_exact else G_TOLERANCE


def _build_dual_discriminant(problem: Problem, beta: Floats, w0: float) -> Discriminant:
    kernel, used = problem.kernel, np.flatnonzero(beta)
    if problem.feature_map is None:
        assert kernel
        return Discriminant(*kernel.build_terms(problem.X[used], beta[used]), w0, 1e-14 * float(np.abs(beta).sum()))
    return _build_primal_discriminant(problem, beta @ problem.plain * problem.feature_map.squares, w0)


def _build_primal_discriminant(problem: Problem, coefficients: Floats, w0: float) -> Discriminant:
    assert problem.feature_map
    basis = problem.feature_map.plain
    if isinstance(basis, Monomials):
        is_constant = ~basis.powers.any(axis=1)
        coefficients, w0 = coefficients * ~is_constant, w0 + float(coefficients[is_constant].sum())
    return Discriminant(basis, coefficients, w0, 1e-15 * float((np.abs(problem.plain) @ np.abs(coefficients)).max()))


def mark_multipliers(
    problem: Problem, solution: Solution, answer: StudentAnswer, numbers: Sequence[int]
) -> MarkingResult:
    """`problem` is in floats. A condition is reported only if no rounding of the digits typed can account for it."""
    assert solution.alpha is not None
    alpha, y, C = answer.values, problem.y, problem.bounds
    accuracy = _get_accuracy(solution) * float(solution.alpha.max())
    tolerance = answer.tolerance + accuracy
    is_support, is_below_C = alpha > 0, alpha + tolerance < C
    free = np.flatnonzero(is_support & is_below_C)
    anchor = int(free[alpha[free].argmax()]) if answer.w0 is None and len(free) else None
    sums, g_tolerance = _compute_kernel_sums(problem, alpha * y, tolerance, anchor)
    if anchor is not None:
        w0 = float(y[anchor] - sums[anchor])
    elif answer.w0 is not None:
        w0, g_tolerance = answer.w0, g_tolerance + answer.w0_tolerance
    else:
        w0, g_tolerance = (
            _compute_bias_midpoint(problem, np.where(is_support, C, 0.0), sums),
            g_tolerance + g_tolerance.max(),
        )
    result = MarkingResult(numbers, _build_dual_discriminant(problem, alpha * y, w0), problem.is_weighted)

    def has_optimal_alpha(typed: StudentAnswer) -> bool:
        low, high = typed.values - typed.tolerance - accuracy, typed.values + typed.tolerance + accuracy
        return bool(alpha.any()) and contains_optimal_alpha(solution, low, high)

    def is_match(typed: StudentAnswer) -> bool:
        if has_optimal_alpha(typed) and _is_bias_optimal(solution, typed):
            return True
        # An indefinite kernel can have several KKT points, and the solver's is only one of them.
        return solution.squared_norm is None and _contains_kkt_point(problem, typed, accuracy)

    if verdict := _judge_digits(answer, is_match, list_common_errors(problem, solution, "alpha")):
        result.verdict = verdict
        return result

    is_optimal = has_optimal_alpha(answer.drop_coarse_rounding())
    result.report_violations(alpha, negative=alpha < 0, above_C=alpha - tolerance > C)
    if abs(alpha @ y) > tolerance[alpha != 0].sum():
        result.add_finding("balance", float(alpha @ y))
    if result.findings:
        result.verdict = "infeasible"
        return result
    if is_optimal:
        result.add_finding("only_bias")
    if anchor is not None:
        result.add_finding("derived_bias", w0, anchor)
    yg = y * (sums + w0)
    is_short, is_beyond = yg < 1 - g_tolerance - G_TOLERANCE, yg > 1 + g_tolerance + G_TOLERANCE
    short = {"short" if problem.C is None else "slackness_C": is_short & is_below_C}
    if result.report_violations(yg, slackness=is_beyond & is_support, **short):
        result.verdict = "not_optimal"
        if solution.squared_norm is not None and not is_optimal:
            result.add_finding("dual_value", float(alpha.sum() - (alpha * y) @ sums / 2))
    else:
        result.verdict = "not_optimal"
        result.add_finding("digits")
    return result


def _judge_digits(
    answer: StudentAnswer, is_match: Callable[[StudentAnswer], bool], common_errors: Iterator[CommonError]
) -> Verdict | None:
    """Return None unless some optimum rounds to the answer. `is_match` says whether one does."""
    if is_match(answer.make_exact()):
        return "optimal"
    if not is_match(answer):
        return None
    strict = answer.drop_coarse_rounding()
    if not is_match(strict):
        return "imprecise"
    is_decisive = max(strict.tolerance.max(), strict.w0_tolerance) <= DECISIVE_FRACTION * strict.magnitude
    is_ambiguous = not is_decisive and any(
        strict.may_round(values, w0)
        and not is_match(StudentAnswer(values, 1e-9 * np.abs(values), None if strict.w0 is None else w0, 1e-9))
        for values, w0 in common_errors
    )
    return "imprecise" if is_ambiguous else "optimal"


def _contains_kkt_point(problem: Problem, answer: StudentAnswer, accuracy: float) -> bool:
    """Whether the KKT point with the answer's zero, free and bounded multipliers exists and rounds to it."""
    y, C, tolerance = problem.y, problem.bounds, answer.tolerance + accuracy
    alpha = np.where(np.abs(answer.values - C) <= tolerance, C, answer.values)
    used, free = np.flatnonzero(alpha), np.flatnonzero((alpha != 0) & (alpha != C))
    if not 0 < len(used) <= MAX_KKT_POINTS or len(set(y[used])) < 2:
        return False
    gram = problem.compute_gram(slice(None), used)
    if len(free):
        system = np.pad(problem.compute_gram(free, free), (0, 1), constant_values=1)
        system[-1, -1] = 0
        residual = np.append(y[free] - gram[free] @ (alpha * y)[used], -alpha @ y)
        alpha[free] += y[free] * np.linalg.lstsq(system, residual)[0][:-1]
    if not (((alpha >= 0) & (alpha <= C)).all() and abs(alpha @ y) < 1e-9 * alpha.sum()):
        return False
    low, high = map(float, list_bias_intervals(problem.dual, alpha * y, gram @ (alpha * y)[used])[0])
    w0_tolerance = answer.w0_tolerance + G_TOLERANCE
    has_bias = low <= high + G_TOLERANCE and (
        answer.w0 is None or low - w0_tolerance <= answer.w0 <= high + w0_tolerance
    )
    return bool(has_bias and (np.abs(alpha - answer.values) <= tolerance).all())


def _compute_bias_midpoint(problem: Problem, alpha: Floats, sums: Floats) -> float:
    """Return the middle of the w0 that α allows, or 0 if α leaves a whole side open."""
    has_both = len(set(problem.y[alpha > 0])) == 2 or not alpha.any()
    return sum(map(float, list_bias_intervals(problem.dual, alpha * problem.y, sums)[0])) / 2 if has_both else 0.0


def _compute_kernel_sums(
    problem: Problem, beta: Floats, tolerance: Floats, anchor: int | None
) -> tuple[Floats, Floats]:
    """Return Σβk at each point, and how far the tolerance in α can move it, relative to the point `anchor` if given."""
    used = np.flatnonzero(beta)
    sums, sum_tolerances = np.zeros(len(beta)), np.zeros(len(beta))
    origin = 0.0 if anchor is None else problem.compute_gram([anchor], used)
    for rows in split_rows(len(beta), len(used)):
        gram = problem.compute_gram(rows, used)
        sums[rows], sum_tolerances[rows] = gram @ beta[used], np.abs(gram - origin) @ tolerance[used]
    return sums, sum_tolerances


def mark_weights(problem: Problem, solution: Solution, answer: StudentAnswer, numbers: Sequence[int]) -> MarkingResult:
    """`problem` is in floats, and has a φ."""
    assert solution.w is not None
    assert problem.factors is not None
    w, w0, optimal_w, Phi = (
        answer.values,
        answer.w0 or 0.0,
        solution.w.astype(float),
        problem.compute_features(slice(None)),
    )
    result = MarkingResult(numbers, _build_primal_discriminant(problem, w * problem.factors, w0))
    # Each weight is judged at the size at which it moves g, so that a large one cannot mask an error in a small one.
    feature_magnitudes = np.abs(Phi).max(axis=0)
    solver_tolerance = _get_accuracy(solution) * np.minimum(
        np.abs(optimal_w).max(), max(feature_magnitudes @ np.abs(optimal_w), 1) / np.maximum(feature_magnitudes, 1e-300)
    )

    def has_optimal_w(typed: StudentAnswer) -> bool:
        # Zeros give no boundary at all, however small the optimal weights are.
        is_near = np.abs(typed.values - optimal_w) <= typed.tolerance + solver_tolerance + 1e-13 * np.abs(optimal_w)
        return bool(is_near.all() and (w.any() or solution.machine.discriminant.is_constant))

    def is_match(typed: StudentAnswer) -> bool:
        return has_optimal_w(typed) and _is_bias_optimal(solution, typed)

    if verdict := _judge_digits(answer, is_match, list_common_errors(problem, solution, "w")):
        result.verdict = verdict
        return result

    if has_optimal_w(answer.drop_coarse_rounding()):
        result.add_finding("only_bias")
    elif _is_multiple(answer, np.append(optimal_w, float(solution.w0))):
        result.add_finding("scale")
    yg, tolerance = problem.y * (Phi @ w + w0), np.abs(Phi) @ answer.tolerance + answer.w0_tolerance + 1e-9
    if problem.C is None and result.report_violations(yg, constraint=yg < 1 - tolerance):
        result.verdict = "infeasible"
        return result
    result.verdict = "not_optimal"
    if (yg > 1 + tolerance).all():
        result.add_finding("loose", float(yg.min()), int(yg.argmin()))
    costs = problem.weights * float(problem.C or 0)
    value = float(w @ w / 2 + costs @ np.maximum(1 - yg, 0))
    if value > float(optimal_w @ optimal_w / 2 + costs @ solution.slack.astype(float)) and (
        problem.C or yg.min() >= 1 - 1e-9
    ):
        result.add_finding("primal_value", value)
    else:
        result.add_finding("digits")
    return result


def _is_multiple(answer: StudentAnswer, optimal_w: Floats) -> bool:
    """Whether a positive multiple of `optimal_w`, which ends with w0, rounds to the answer."""
    strict = answer.drop_coarse_rounding()
    typed = np.append(strict.values, strict.w0 or 0.0)
    tolerance = np.append(strict.tolerance, strict.w0_tolerance) + 1e-6 * np.abs(typed).max()
    is_used = np.abs(optimal_w) > 1e-9 * np.abs(optimal_w).max()
    ratios, widths = typed[is_used] / optimal_w[is_used], tolerance[is_used] / np.abs(optimal_w[is_used])
    low, high = (ratios - widths).max(initial=0), (ratios + widths).min(initial=math.inf)
    return bool(0 < low <= high and (low > 1.01 or high < 0.99) and (np.abs(typed) <= tolerance)[~is_used].all())
