"""Which initialisation runs, and how many active-set steps it saves. A defect in one affects only the run time."""

import numpy as np
import pytest
from sklearn.svm import SVR as ReferenceSVR
from sklearn.svm import NuSVC, OneClassSVM

from marginlab.data.generators import generate
from marginlab.learning.kernels import Linear, Polynomial, RadialBasis, Tanh
from marginlab.learning.nu_svm import NuSVM
from marginlab.learning.one_class import OneClass
from marginlab.learning.solver import solution
from marginlab.learning.solver.admm_steps import BandedMatrix, DenseMatrix, FactoredMatrix
from marginlab.learning.solver.approximations import approximate_gram
from marginlab.learning.solver.initialization import InitialPoint
from marginlab.learning.svm import SVM, SVMTrainer
from marginlab.learning.svr import SVR


def generate_moons(size, extra_columns=0):
    points, labels = generate("moons", size, noise=0.3, seed=3)
    extra = np.random.default_rng(0).normal(0, 0.1, (size, extra_columns))
    return np.hstack([points, extra]), np.where(np.array(labels) == "A", 1.0, -1.0)


@pytest.mark.parametrize(
    ("kernel", "C", "size", "extra_columns", "expected"),
    [
        (Linear(), 10, 400, 0, "admm"),
        (Linear(), 10, 2100, 0, "interior_point"),
        (Polynomial(3), 10, 400, 0, "admm"),
        (Polynomial(3), 1e4, 400, 0, "interior_point"),
        (Linear(), 10, 400, 3, "admm"),
        (Polynomial(3), 10, 400, 10, "admm"),
        (RadialBasis(1), 10, 40, 0, "admm"),
        (RadialBasis(1), 10, 1500, 0, "admm"),
        (RadialBasis(100), 10, 600, 0, "admm"),
        (RadialBasis(1), 1e3, 200, 0, "proximal"),
        (RadialBasis(1), 1e3, 1500, 0, "lattice"),
        (RadialBasis(1), 10, 1500, 1, "admm"),
    ],
)
def test_an_initialisation_saves_most_steps(kernel, C, size, extra_columns, expected, monkeypatch):
    X, y = generate_moons(size, extra_columns)
    machine = SVM(kernel, C).train(X, y)
    origin = InitialPoint("feasible_point", np.zeros(len(np.unique(np.column_stack([X, y]), axis=0))))
    monkeypatch.setattr(solution, "choose_initial_point", lambda *_: origin)
    uninitialised = SVM(kernel, C).train(X, y)
    assert machine.multipliers.statistics.initialization == expected
    assert machine.multipliers.statistics.step_count < uninitialised.multipliers.statistics.step_count / 5
    np.testing.assert_allclose(machine.g, uninitialised.g, atol=1e-6)


@pytest.mark.parametrize(("kernel", "size"), [(Linear(), 8), (RadialBasis(1), 6), (Tanh(1, 2), 200)])
def test_small_or_indefinite_problems_start_from_a_feasible_point(kernel, size):
    assert SVM(kernel, 1).train(*generate_moons(size)).multipliers.statistics.initialization == "feasible_point"


@pytest.mark.parametrize(("kernel", "expected"), [(Linear(), "warm_start"), (Tanh(1, 2), "feasible_point")])
def test_a_sweep_warm_starts_unless_the_kernel_is_indefinite(kernel, expected):
    trainer = SVMTrainer(kernel, *generate_moons(20))
    trainer.train(64)
    assert trainer.train(128).multipliers.statistics.initialization == expected
    assert trainer.train(1).multipliers.statistics.initialization != "warm_start"


def test_a_sweep_does_not_scale_a_solution_with_few_bounded_multipliers():
    X = np.random.default_rng(0).uniform(-1, 1, (300, 20))
    trainer = SVMTrainer(RadialBasis(0.5), X, np.sign(X[:, 0] * X[:, 1]))
    assert 0 < len(trainer.train(1.3).multipliers.bounded) <= 10
    statistics = trainer.train(5).multipliers.statistics
    assert statistics.initialization == "warm_start"
    assert statistics.step_count <= 5


@pytest.mark.parametrize("equality_count", [1, 2])
@pytest.mark.parametrize(
    ("lam", "size", "expected"),
    [(1, 80, DenseMatrix), (8, 300, DenseMatrix), (0.5, 500, FactoredMatrix), (100, 500, BandedMatrix)],
)
def test_each_form_of_the_gram_matrix_solves_the_admm_step(lam, size, expected, equality_count):
    X, y = generate_moons(size)
    X, kernel, rho = X[X[:, 0].argsort()], RadialBasis(lam), 0.5
    members = np.array([y > 0, y < 0] if equality_count == 2 else [y != 0])
    right, beta = np.sin(np.arange(size, dtype=np.float32)), np.zeros(size, np.float32)
    # The offset would swamp the points in single precision.
    matrix = approximate_gram(kernel.build_gram(X + 1e6), rho)
    matrix.build_minimiser(rho, members)(right, beta)
    system = np.block([[kernel(X, X) + rho * np.eye(size), members.T], [members, np.zeros((equality_count,) * 2)]])
    assert isinstance(matrix, expected)
    assert np.abs(beta - np.linalg.solve(system, [*right, *[0] * equality_count])[:size]).mean() < 5e-3
    np.testing.assert_allclose(members @ beta, 0, atol=1e-3)


@pytest.mark.parametrize("extra_columns", [0, 4])
@pytest.mark.parametrize(
    ("learner", "reference"),
    [
        (NuSVM(RadialBasis(2), 0.5), NuSVC(nu=0.5, gamma=2, tol=1e-8)),
        (OneClass(RadialBasis(2), 0.2), OneClassSVM(nu=0.2, gamma=2, tol=1e-8)),
        (SVR(RadialBasis(2), 1, 0.1), ReferenceSVR(gamma=2, tol=1e-8)),
    ],
)
def test_admm_initialises_every_dual_problem(learner, reference, extra_columns):
    X, y = generate_moons(500, extra_columns)
    y = np.ones(len(y)) if isinstance(learner, OneClass) else y
    machine, reference = learner.train(X, y), reference.fit(X, y)
    assert machine.multipliers.statistics.initialization == "admm"
    np.testing.assert_allclose(machine.g, getattr(reference, "decision_function", reference.predict)(X), atol=1e-4)


def test_many_points_with_few_support_vectors_use_the_lattice():
    points, labels = generate("ten_blobs", 5000, noise=0.2, seed=1)
    machine = SVM(RadialBasis(1), 10).train(points, np.where(np.array(labels) == "B", 1.0, -1.0))
    assert machine.multipliers.statistics.initialization == "lattice"
