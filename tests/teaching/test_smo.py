"""SMO on the dual problems of four estimators, against scikit-learn and cvxopt."""

import cvxopt
import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from marginlab.data.generators import generate
from marginlab.learning.solver.problem import DualProblem
from marginlab.learning.svm import build_svm_problem
from marginlab.teaching.steps.smo import TOLERANCE, compute_dual_value, compute_primal_bound, iterate_smo

X, LABELS = generate("moons", 40, 0.25, 3)
Y, K, ONES = np.where(np.array(LABELS) == "A", 1.0, -1.0), rbf_kernel(X, gamma=2), np.ones(40)
SVM_PROBLEM, TARGETS = build_svm_problem(Y, ONES), np.sin(X[:, 0])
PROBLEMS = {
    "soft margin": (K, build_svm_problem(Y, 5 * ONES)),
    "hard margin": (K + 0.05 * np.eye(40), build_svm_problem(Y, np.inf * ONES)),
    "nu": (
        K,
        DualProblem(0 * Y, SVM_PROBLEM.lower, SVM_PROBLEM.upper, np.array([Y > 0, Y < 0]), np.array([8.5, -8.5])),
    ),
    "one class": (K, DualProblem(0 * Y, 0 * ONES, ONES, SVM_PROBLEM.members, np.array([10.5]))),
    "regression": (
        np.tile(K, (2, 2)),
        DualProblem(
            np.concatenate([TARGETS - 0.1, TARGETS + 0.1]),
            np.repeat([0.0, -1], 40),
            np.repeat([1.0, 0], 40),
            np.ones((1, 80), dtype=bool),
            np.zeros(1),
        ),
    ),
}


def solve_with_cvxopt(gram, problem):
    bounds = np.concatenate([problem.upper, -problem.lower])
    rows = np.vstack([np.eye(len(problem)), -np.eye(len(problem))])[np.isfinite(bounds)]
    arrays = gram, -problem.linear_term, rows, bounds[np.isfinite(bounds)], 1.0 * problem.members, problem.totals
    options = {"show_progress": False, "abstol": 1e-9, "reltol": 1e-9}
    return -cvxopt.solvers.qp(*map(cvxopt.matrix, arrays), options=options)["primal objective"]


@pytest.mark.parametrize("name", PROBLEMS)
def test_every_iterate_is_feasible_and_brackets_the_optimum(name):
    gram, problem = PROBLEMS[name]
    iterates, optimum = list(iterate_smo(gram, problem)), solve_with_cvxopt(gram, problem)
    betas = np.array([iterate.beta for iterate in iterates])
    assert (betas == problem.clip(betas)).all()
    assert np.abs(betas @ problem.members.T - problem.totals).max() < 1e-10
    assert [set(np.flatnonzero(change)) for change in np.diff(betas, axis=0)] == [set(i.pair) for i in iterates[1:]]
    duals = [compute_dual_value(problem, iterate) for iterate in iterates]
    primals = [compute_primal_bound(problem, iterate) for iterate in iterates]
    assert duals == pytest.approx([problem.linear_term @ beta - beta @ gram @ beta / 2 for beta in betas])
    assert (np.diff(duals) > 0).all()
    assert duals[-1] - 1e-7 <= optimum <= min(primals) + 1e-7
    assert iterates[-1].violation <= TOLERANCE
    assert (duals[-1], primals[-1]) == (pytest.approx(optimum, rel=1e-4), pytest.approx(optimum, rel=1e-2))


def test_the_step_count_is_close_to_that_of_libsvm():
    expected = SVC(C=5, gamma=2, shrinking=False).fit(X, Y).n_iter_[0]
    assert len(list(iterate_smo(*PROBLEMS["soft margin"]))) == pytest.approx(expected, rel=0.5)


def test_an_unbounded_step_ends_the_run_unconverged():
    y = np.array([1.0, -1])
    (iterate,) = iterate_smo(np.array([[0.0, 1], [1, 0]]), build_svm_problem(y, np.full(2, np.inf)))
    assert iterate.violation == 2
