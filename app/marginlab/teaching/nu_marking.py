"""Marking an answer to a ν-SVM, as an answer to the SVM with C = 1/ρ."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from marginlab.learning.svm import SVM
from marginlab.teaching.marking import MarkingResult, mark_multipliers
from marginlab.teaching.problem import Problem
from marginlab.teaching.solution import Solution
from marginlab.teaching.student_answer import StudentAnswer

type Marker = Callable[[Problem, Solution, StudentAnswer, Sequence[int]], MarkingResult]


def mark_nu_answer(
    mark: Marker, problem: Problem, solution: Solution, answer: StudentAnswer, numbers: Sequence[int]
) -> MarkingResult:
    """Where ρ is not unique, the answer is also marked for the optimal ρ that is nearest to its own."""
    C, total = float(solution.problem.C or 0), float(problem.get_argument("nu")) * len(problem.y)
    has_multipliers = mark is mark_multipliers
    result = mark(problem.convert_to_svm(C), solution, answer, numbers)
    if result.verdict != "optimal" and (rho_range := solution.compute_rho_range(problem)):
        # Σα = νn/ρ, and w = u/ρ.
        size = answer.values.sum() if has_multipliers else np.linalg.norm(answer.values)
        unscaled_size = total if has_multipliers else math.sqrt(solution.squared_norm or 0) / C
        rho = min(max(float(unscaled_size / size), float(rho_range[0])), float(rho_range[1])) if size > 0 else 0.0
        if rho > 0:
            equivalent = problem.convert_to_svm(1 / rho)
            machine = SVM(problem.model.get_kernel(), 1 / rho).train(problem.X, problem.y)
            other = mark(equivalent, Solution.create(equivalent, machine), answer, numbers)
            result = other if other.verdict == "optimal" or result.verdict != "imprecise" else result
    is_unscaled = has_multipliers and abs(answer.values.sum() - total) <= answer.tolerance.sum() + 1e-9 * total
    if is_unscaled and result.verdict in ("infeasible", "not_optimal"):
        result.add_finding("unscaled")
    return result
