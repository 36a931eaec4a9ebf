"""Seeded random problems, and an independent reference implementation of the kernels."""

import numpy as np

from marginlab.learning.kernels import Linear, Polynomial, RadialBasis, Tanh

XOR = np.array([[0.0, 1], [1, 0], [0, 0], [1, 1]])
XOR_Y = np.array([1.0, 1, -1, -1])


def generate_random_points(seed, sizes=(3, 5, 9, 20, 60, 150)):
    """Return points with labels ±1: smooth classes, noise, or a coarse lattice with duplicates and ties."""
    rng = np.random.default_rng(seed)
    n = int(rng.choice(sizes))
    X = rng.integers(-2, 4, (n, 2)) / 2 if rng.random() < 0.3 else rng.uniform(-1.5, 1.5, (n, 2))
    signal = [X[:, 0] * X[:, 1], X[:, 0] + X[:, 1], 1 - (X**2).sum(axis=1), np.zeros(n)][rng.integers(4)]
    y = np.where(signal + rng.normal(0, 0.2, n) > 0, 1.0, -1.0)
    y[:2] = 1, -1
    return X, y


def choose_random_kernel(seed, mercer=False):
    rng = np.random.default_rng([seed, 1])
    kernels = [
        Linear(),
        Polynomial(int(rng.integers(1, 5)), float(rng.choice([0.5, 1])), float(rng.choice([0, 1, 2]))),
        RadialBasis(2.0 ** rng.integers(-4, 7)),
        Tanh(2.0 ** rng.integers(-2, 3), float(rng.choice([0, 1, 2]))),
    ]
    return kernels[rng.integers(3 if mercer else 4)]


def compute_kernel_matrix(kernel, X, Z):
    dot_products = X @ Z.T
    match kernel:
        case Linear():
            return dot_products
        case Polynomial():
            return (kernel.lam * dot_products + kernel.theta) ** kernel.p
        case RadialBasis():
            return np.exp(-kernel.lam * sum((X[:, None, axis] - Z[:, axis]) ** 2 for axis in range(X.shape[1])))
        case Tanh():
            return np.tanh(kernel.lam * dot_products - kernel.theta)


def convert_to_labels(y):
    return ["A" if sign > 0 else "B" for sign in y]
