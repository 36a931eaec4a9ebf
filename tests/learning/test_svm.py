import numpy as np
import pytest
from scipy.optimize import linprog
from sklearn.svm import SVC

from marginlab.core.deadline import enforce_time_limit
from marginlab.learning.failures import IllConditioned, NotSeparable, OutOfTime
from marginlab.learning.features import PolynomialFeatures, SplineFeatures
from marginlab.learning.formulas import FormulaKernel
from marginlab.learning.kernels import Explicit, Linear, Polynomial, RadialBasis, Tanh
from marginlab.learning.solver.lattice import EXACT_DEPTH, Lattice
from marginlab.learning.svm import SVM, SVMTrainer
from tests.problems import XOR, XOR_Y, choose_random_kernel, compute_kernel_matrix, generate_random_points


def assert_certified(machine, kernel, X, y, C):
    """Assert the KKT conditions and the duality gap, computed from α and w0 alone."""
    alpha, K = machine.multipliers.alpha, compute_kernel_matrix(kernel, X, X)
    g = K @ (alpha * y) + machine.w0
    bound = C or np.inf
    assert ((alpha >= 0) & (alpha <= bound)).all()
    assert abs(alpha @ y) <= 1e-9 * alpha.sum()
    assert ((y * g)[alpha < bound] >= 1 - 1e-6).all()
    assert ((y * g)[alpha > 0] <= 1 + 1e-6).all()
    np.testing.assert_allclose(machine.g, g, atol=1e-6)
    np.testing.assert_allclose(machine.discriminant(X), g, atol=1e-6)
    np.testing.assert_allclose(machine.multipliers.slack, np.maximum(0, 1 - y * g), atol=1e-6)
    if C and "not_mercer" not in machine.notes:
        squared_norm = (alpha * y) @ K @ (alpha * y)
        primal = squared_norm / 2 + C * np.maximum(0, 1 - y * g).sum()
        assert primal - (alpha.sum() - squared_norm / 2) <= 1e-6 * primal


def test_xor_has_the_multipliers_of_the_syllabus():
    machine = SVM(Polynomial(2)).train(XOR, XOR_Y)
    np.testing.assert_allclose(machine.multipliers.alpha, [8 / 3, 8 / 3, 10 / 3, 2], atol=1e-12)
    assert machine.w0 == pytest.approx(-1, abs=1e-12)


@pytest.mark.parametrize("seed", range(200))
def test_every_solution_is_certified_and_independent_of_row_order(seed):
    (X, y), kernel, C = generate_random_points(seed), choose_random_kernel(seed), 2.0 ** (seed % 27 - 15)
    machine = SVM(kernel, C).train(X, y)
    assert_certified(machine, kernel, X, y, C)
    order = np.random.default_rng(seed).permutation(len(y))
    shuffled = SVM(kernel, C).train(X[order], y[order])
    np.testing.assert_array_equal(shuffled.g, machine.g[order])
    np.testing.assert_array_equal(shuffled.multipliers.alpha, machine.multipliers.alpha[order])


@pytest.mark.parametrize("seed", range(60))
def test_agrees_with_scikit_learn(seed):
    (X, y), kernel, C = generate_random_points(seed), choose_random_kernel(seed, mercer=True), [0.1, 1, 5][seed % 3]
    K = compute_kernel_matrix(kernel, X, X)
    expected = SVC(C=C, kernel="precomputed", tol=1e-5).fit(K, y).decision_function(K)
    # LIBSVM keeps the kernel in single precision.
    np.testing.assert_allclose(SVM(kernel, C).train(X, y).g, expected, atol=2e-3)


@pytest.mark.parametrize(
    "kernel", [Linear(), Polynomial(3), RadialBasis(1), RadialBasis(30), RadialBasis(3000), Tanh(0.5, 1)], ids=repr
)
@pytest.mark.parametrize("C", [0.1, 2.0**15])
def test_large_problems_are_certified(kernel, C):
    X, y = generate_random_points(5, sizes=[1400])
    assert_certified(SVM(kernel, C).train(X, y), kernel, X, y, C)


@pytest.mark.parametrize("seed", range(10))
def test_the_lattice_gives_the_radial_kernel_to_rounding(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(0, 1, (900, 1 + seed % 2)) + rng.choice([0, 0, 0, 7, 1e9], (900, 1))
    X, beta, lam = X[X[:, 0].argsort()], rng.normal(0, 1, 900), 4.0 ** (seed % 5 - 2)
    expected = compute_kernel_matrix(RadialBasis(lam), X, X) @ beta
    np.testing.assert_allclose(Lattice(X, lam, EXACT_DEPTH).multiply(beta), expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize("dimension", [1, 2])
@pytest.mark.parametrize("C", [2.0**-15, 50, 2.0**15, None])
def test_large_radial_problems_with_an_outlier_and_duplicates_are_certified(dimension, C):
    X = np.random.default_rng(dimension).uniform(-2, 2, (2000, dimension)).round(4)
    X = np.vstack([X, X[:20], np.full(dimension, 1e6)])
    signal = np.sin(2 * X).sum(axis=1)
    X, y = X[np.abs(signal) > 0.1], np.sign(signal[np.abs(signal) > 0.1])
    assert_certified(SVM(RadialBasis(4), C).train(X, y), RadialBasis(4), X, y, C)


@pytest.mark.parametrize(("positive_fraction", "unit", "lam"), [(0.1, 1, 1), (0.1, 1, 8), (0.5, 1e-9, 1)])
def test_large_radial_problems_with_a_flat_g_are_certified(positive_fraction, unit, lam):
    X, y = (
        unit * np.random.default_rng(0).uniform(-1, 1, (1500, 2)),
        np.where(np.arange(1500) < 1500 * positive_fraction, 1.0, -1),
    )
    assert_certified(SVM(RadialBasis(lam), 10).train(X, y), RadialBasis(lam), X, y, 10)


@pytest.mark.parametrize("seed", range(12))
def test_a_sweep_over_c_matches_separate_fits(seed):
    (X, y), kernel = generate_random_points(seed), choose_random_kernel(seed)
    trainer = SVMTrainer(kernel, X, y)
    for C in 2.0 ** np.arange(-5, 12, 2):
        np.testing.assert_allclose(trainer.train(C).g, SVM(kernel, C).train(X, y).g, atol=1e-6)


@pytest.mark.parametrize("seed", range(80))
def test_hard_margin_exists_exactly_when_a_linear_program_finds_one(seed):
    (X, y), degree = generate_random_points(seed, sizes=(4, 7, 12, 25)), 1 + seed % 3

    def is_separable(rows):
        Phi = np.column_stack([PolynomialFeatures(degree).build_basis(X)(X[rows]), np.ones(len(y[rows]))])
        return linprog(np.zeros(Phi.shape[1]), -y[rows, None] * Phi, -np.ones(len(Phi)), bounds=(None, None)).success

    if is_separable(slice(None)):
        assert_certified(SVM(Polynomial(degree)).train(X, y), Polynomial(degree), X, y, None)
    else:
        with pytest.raises(NotSeparable) as exception_info:
            SVM(Polynomial(degree)).train(X, y)
        assert not is_separable(exception_info.value.witness)


def test_points_collinear_only_in_decimal_are_not_separable():
    X = np.array([[1000.1, 0.3], [1000.2, 0.6], [1000.3, 0.9]])
    with pytest.raises(NotSeparable):
        SVM(Linear()).train(X, np.array([1.0, -1, 1]))


def test_a_tiny_gap_is_separable():
    X = np.array([[0, 0], [1e-9, 0], [-5, 1], [5, 1]])
    assert SVM(Linear()).train(X, np.array([1.0, -1, 1, -1])).margin == pytest.approx(5e-10)


def test_redundant_features_still_raise_not_separable():
    X, y = generate_random_points(3, sizes=[400])
    with pytest.raises(NotSeparable):
        SVM(Explicit(SplineFeatures(2, 2))).train(X, np.random.default_rng(0).permutation(y))


@pytest.mark.parametrize("unit", [1e-9, 1e-3, 1e3, 1e9])
def test_support_does_not_depend_on_the_unit(unit):
    X, y = np.array([[0, 0], [-1, 0.5], [2, 0], [3, 0.5]]), np.array([-1.0, -1, 1, 1])
    machine = SVM(Linear()).train(X * unit, y)
    assert machine.multipliers.support.tolist() == [0, 2]
    assert machine.margin == pytest.approx(unit, rel=1e-12)


def test_identical_points_share_alpha():
    X, y = np.array([[0.0], [2], [0], [0]]), np.array([1.0, -1, 1, 1])
    np.testing.assert_allclose(SVM(Linear()).train(X, y).multipliers.alpha, [1 / 6, 1 / 2, 1 / 6, 1 / 6])


def test_a_class_inside_a_larger_one_gives_zero_weights():
    angles = np.arange(300) * 2 * np.pi / 300
    ring = np.column_stack([np.cos(angles), np.sin(angles)])
    machine = SVM(Linear(), 10).train(np.vstack([ring, 0.3 * ring[::3]]), np.repeat([-1.0, 1], [300, 100]))
    assert machine.w.tolist() == [0, 0]
    assert (machine.w0, machine.margin) == (-1, None)


def test_a_tiny_weight_is_not_rounded_to_zero():
    machine = SVM(Linear(), 2.0**-15).train(np.array([[0.0], [1e-3]]), np.array([-1.0, 1]))
    assert machine.w[0] == pytest.approx(2.0**-15 * 1e-3)


def test_an_unbounded_indefinite_dual_raises_ill_conditioned():
    with pytest.raises(IllConditioned) as exception_info:
        SVM(Tanh(1, 0)).train(np.array([[1.0], [3]]), np.array([1.0, -1]))
    assert exception_info.value.cause == "unbounded"


def test_an_uncertifiable_hard_margin_raises_ill_conditioned():
    rng = np.random.default_rng(0)
    with pytest.raises(IllConditioned) as exception_info:
        SVM(RadialBasis(1)).train(rng.normal(0, 1, (1500, 2)), rng.choice([-1.0, 1], 1500))
    assert exception_info.value.cause == "unbounded"


def test_the_time_limit_stops_the_solver():
    with pytest.raises(OutOfTime), enforce_time_limit(-1):
        SVM(Linear(), 1).train(XOR, XOR_Y)


@pytest.mark.parametrize("seed", range(150))
def test_ties_leave_no_multiplier_within_rounding_error_of_its_bound(seed):
    rng = np.random.default_rng(seed)
    X, y, C = rng.integers(0, 3, (8, 2)).astype(float), np.repeat([1.0, -1], 4), 2.0 ** rng.integers(-6, 7)
    alpha = SVM(choose_random_kernel(seed, mercer=True), C).train(X, y).multipliers.alpha
    distance_to_bound = np.minimum(alpha, C - alpha)
    assert not ((distance_to_bound > 0) & (distance_to_bound < 1e-11 * alpha.max())).any()


def test_symmetric_points_have_symmetric_multipliers():
    X, y = np.array([[0.0, 1], [1, 1], [0, 0], [1, 0]]), XOR_Y
    np.testing.assert_allclose(SVM(Linear()).train(X, y).multipliers.alpha, 1, atol=1e-12)


def test_a_point_on_the_margin_is_listed_even_with_a_zero_multiplier():
    X, y = np.array([[0.0, 1], [0, -1], [3, 1], [0, 4]]), np.array([1.0, -1, 1, 1])
    machine = SVM(Linear()).train(X, y)
    assert (machine.multipliers.support.tolist(), machine.on_margin.tolist()) == ([0, 1], [0, 1, 2])


@pytest.mark.parametrize("seed", range(120))
def test_no_optimum_has_a_smaller_norm(seed):
    """α is the least-norm optimum exactly when it minimises αᵀa over all optima a, which is a linear program."""
    rng = np.random.default_rng(seed)
    n, degree, C = [6, 12, 40, 200][seed % 4], 1 + seed % 2 * (seed % 3), [0.25, 1, 30][seed // 4 % 3]
    X = rng.integers(-2, 3, (n, 1 + (seed % 7 > 0))).astype(float)
    y = np.where(X[:, 0] + rng.normal(0, [0.1, 3][seed % 5 < 2], n) > 0.5, 1.0, -1)
    y[:2] = 1, -1
    machine = SVM(Polynomial(degree), C).train(X, y)
    assert_certified(machine, Polynomial(degree), X, y, C)
    alpha, Phi = machine.multipliers.alpha, PolynomialFeatures(degree).build_basis(X)(X)
    invariants = np.vstack([Phi.T * y, y, np.ones(n)])
    best = linprog(alpha, A_eq=invariants, b_eq=invariants @ alpha, bounds=(0, C))
    assert best.fun >= alpha @ alpha * (1 - 1e-7)


def test_alpha_does_not_rebuild_a_constant_g_of_an_indefinite_kernel():
    X, y, kernel = np.array([[0.0, 0], [1, 0], [3, 1]]), np.array([1.0, 1, -1]), FormulaKernel("x1 + y1")
    machine = SVM(kernel, 1).train(X, y)
    assert machine.discriminant.is_constant
    assert np.abs(kernel(X, X) @ (y * machine.multipliers.alpha) + machine.w0 - machine.g).min() > 0.1
    assert not machine.multipliers.rebuilds_g
