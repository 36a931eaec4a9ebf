"""A classifier read as a network: inputs, one layer of units, and a g for each machine."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from marginlab.core.expression import Variable, walk_nodes
from marginlab.learning.arrays import Floats, Indices
from marginlab.learning.bases import Basis, Gaussians, Monomials
from marginlab.learning.classifier import Classifier
from marginlab.learning.formula_basis import FormulaBasis
from marginlab.learning.kernels import Kernel
from marginlab.learning.machine import Machine
from marginlab.teaching import notation
from marginlab.teaching.surds import recover_exact
from marginlab.teaching.worked.parzen import compute_height

# Enough for every term of a cubic.
MAX_UNITS = 10
MAX_ROWS = 100


@dataclass(frozen=True, slots=True)
class Network:
    """`units` indexes the features that are shown, or the support vectors among the points, out of `unit_count`.

    `weights` has one row per machine, and `values` one per point up to MAX_ROWS; both have one column per shown unit.
    `inputs` has one row per shown unit, which says whether it depends on each input.
    """

    unit_count: int
    units: Indices
    weights: Floats
    biases: list[float]
    values: Floats
    g: Floats
    inputs: list[list[bool]]


def build_network(classifier: Classifier, kernel: Kernel | None, machine_index: int = 0) -> Network:
    """With a kernel the units are k(x, xᵢ) for each support vector, or Parzen window, and their weights βᵢ.

    Of many units, those with the largest weights in machine `machine_index` are kept.
    """
    X, machines = classifier.scaling(classifier.points), classifier.machines
    weights = np.array([_compute_beta(m) if kernel else m.feature_form.weights for m in machines])
    candidates = np.flatnonzero(weights.any(axis=0)) if kernel else np.arange(weights.shape[1])
    largest = np.argsort(-np.abs(weights[machine_index, candidates]), kind="stable")[:MAX_UNITS]
    units = candidates[np.sort(largest)]
    values = kernel(X[:MAX_ROWS], X[units]) if kernel else machines[0].feature_form.basis(X[:MAX_ROWS])[:, units]
    g = np.column_stack([machine.g[:MAX_ROWS] for machine in machines])
    basis = None if kernel else machines[0].feature_form.basis
    inputs = [_find_inputs(basis, unit, X.shape[1]) for unit in units.tolist()]
    return Network(len(candidates), units, weights[:, units], [machine.w0 for machine in machines], values, g, inputs)


def _find_inputs(basis: Basis | None, unit: int, dimension: int) -> list[bool]:
    """Return whether feature `unit` depends on each input. A kernel, which has no `basis`, depends on all."""
    if isinstance(basis, Monomials):
        return [power > 0 for power in basis.powers[unit].tolist()]
    if isinstance(basis, FormulaBasis):
        nodes = set(walk_nodes(basis.expressions[unit]))
        return [Variable("x") in nodes or Variable("x", axis) in nodes for axis in range(dimension)]
    return [True] * dimension


def format_discriminant(machine: Machine, numbers: Sequence[int] | None, is_manual: bool) -> str:
    """Return g(x) as LaTeX. A polynomial is expanded, and any other kernel stays a sum over support vectors.

    `numbers` names the points if the machine has a kernel, and is None if it has features.
    """
    g = machine.feature_form
    if is_manual:
        return notation.format_expansion(g.basis, map(recover_exact, g.weights.tolist()), recover_exact(g.w0))
    if numbers is None:
        return notation.format_expansion(g.basis, g.weights.tolist(), g.w0)
    if isinstance(g.basis, Monomials):
        plain = Monomials(g.basis.powers, np.ones(len(g.basis)))
        return notation.format_expansion(plain, (g.weights * g.basis.factors).tolist(), g.w0)
    beta = _compute_beta(machine) * (not g.is_constant)
    support = np.flatnonzero(beta).tolist()
    names = [rf"k(x, \mathbf{{x}}_{{{numbers[index]}}})" for index in support]
    return r"g(x) \approx " + notation.format_combination([*beta[support].tolist(), g.w0], [*names, ""], MAX_UNITS + 1)


def _compute_beta(machine: Machine) -> Floats:
    """Return the weight of each point's k(x, xᵢ)."""
    if machine.multipliers:
        return machine.multipliers.alpha * machine.multipliers.signs
    windows = machine.feature_form.basis
    assert isinstance(windows, Gaussians)
    return machine.y * compute_height(windows.lam, windows.centres.shape[1], len(machine.y))
