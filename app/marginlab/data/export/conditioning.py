"""Whether scikit-learn, with its precision and its stopping rules, will reach the fit that is on the board."""

import numpy as np
from scipy.special import expit

from marginlab.learning.arrays import EPS, Floats
from marginlab.learning.bases import split_rows
from marginlab.learning.classifier import Classifier
from marginlab.learning.kernels import Kernel
from marginlab.learning.linear import SKLEARN_LOGISTIC_TOLERANCE, LeastSquares, Logistic, Regression
from marginlab.learning.machine import Machine

# How far scikit-learn's g may be expected to lie from the board's.
MAX_DIFFERENCE = 1e-4
SINGLE_PRECISION = float(np.finfo(np.float32).eps) / 2


def measure_kernel(kernel: Kernel, X: Floats) -> float:
    """Return the largest k(x, x), which bounds every entry of a Mercer kernel's Gram matrix."""
    return max(float(kernel(X[rows], X[rows]).diagonal().max()) for rows in split_rows(len(X), 512))


def measure_unit(classifier: Classifier) -> float:
    """Return the scale of g, up to 1: the margin, the range of the targets, or ρ."""
    machine = classifier.machines[0]
    units = {"classification": 1.0, "regression": float(np.ptp(machine.y)), "density": abs(machine.w0)}
    return min(units[classifier.task] or 1.0, 1.0)


def is_svc_accurate(machine: Machine, kernel_size: float, unit: float) -> bool:
    """LIBSVM keeps its kernel in single precision. Its iterations grow with the same product of α and k."""
    assert machine.multipliers
    # However small α is, a feature far below the largest is lost to the kernel's rounding.
    error = SINGLE_PRECISION * kernel_size * max(float(np.linalg.norm(machine.multipliers.alpha)), unit)
    # Where w = 0, SVC converges only slowly.
    is_regular = "not_mercer" not in machine.notes and not machine.discriminant.is_constant
    return is_regular and error <= 4 * MAX_DIFFERENCE * unit


def is_linear_model_accurate(learner: Regression, machine: Machine, Phi: Floats) -> bool:
    """`Phi` holds the features as the script passes them."""
    if machine.discriminant is not machine.feature_form or machine.notes:
        return False
    prior = np.eye(Phi.shape[1]) / np.sqrt(learner.sigma2 or np.inf)
    if isinstance(learner, LeastSquares):
        rows = np.vstack([Phi - Phi.mean(axis=0), prior])
        singular, scaled = (
            np.linalg.svd(rows / size, compute_uv=False) for size in (1, np.abs(rows).max(axis=0).clip(1e-140))
        )
        # Columns that are dependent at any scale are dropped alike by both.
        rank = int((scaled > 64 * EPS * scaled[0]).sum())
        return bool(rank and singular[rank - 1] > 1e-10 * singular[0])
    if not isinstance(learner, Logistic):
        raise TypeError(f"learner of type {type(learner).__name__} has no accuracy estimate")
    design = np.column_stack([Phi, np.ones(len(Phi))]) * np.sqrt(expit(machine.g) * expit(-machine.g))[:, None]
    singular = np.linalg.svd(np.vstack([design, np.pad(prior, ((0, 1), (0, 1)))]), compute_uv=False)
    size = max(float(np.abs(Phi).max()), 1.0)
    # Its Cholesky factorisation warns near singularity, and it stops on the size of the mean gradient.
    is_regular = singular[-1] > 1e-6 * singular[0] and size < 1e4
    return bool(is_regular and SKLEARN_LOGISTIC_TOLERANCE * len(Phi) * size < 100 * MAX_DIFFERENCE * singular[-1] ** 2)
