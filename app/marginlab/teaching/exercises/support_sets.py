"""Every set of support vectors that an exercise of each kind can have, enumerated in integer arithmetic.

Links and printed sheets depend on the content and order of these lists, so neither may ever change.

The free support vectors of a set are affinely independent in feature space, and every other point of an exercise is
strictly off the margin. Complementary slackness then fixes the other multipliers, and a nonsingular system fixes the
free ones and w0, so the optimum is unique.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray

from marginlab.teaching.exercises.exercise import Exercise, Kind

type Integers = NDArray[np.int64]

# Of all multipliers together. w and w0 are integer combinations of them, so it bounds their denominators too.
MAX_DENOMINATOR = 100
MAX_LINE_GAP = 8
# The width and height of the bounding box of a set in the plane.
MAX_EXTENT = 4
MAX_SLACK = 3
# A soft-margin set takes the first C that suits it.
C_VALUES = (Fraction(1, 2), Fraction(1), Fraction(2), Fraction(3))


@dataclass(frozen=True, slots=True)
class SupportSets:
    """m sets of n points, which share their labels `y` and their `C`. With a C, the last point has α = C."""

    X: Integers  # (m, n, dimension)
    y: tuple[int, ...]
    C: Fraction | None
    numerators: Integers  # (m, n), of α
    denominators: Integers  # (m,)

    def build_exercise(self, kind: Kind, row: int) -> Exercise:
        alpha = tuple(Fraction(value, int(self.denominators[row])) for value in self.numerators[row].tolist())
        return Exercise(kind, tuple(map(tuple, self.X[row].tolist())), self.y, alpha, self.C)


@cache
def list_support_sets(kind: Kind) -> list[tuple[SupportSets, int]]:
    """Return each set as its group and row. No two differ only by swapped classes or, if linear, by a shift."""
    groups = {
        "line": _enumerate_line,
        "hard_margin": _enumerate_hard_margin,
        "soft_margin": _enumerate_soft_margin,
        "polynomial_kernel": _enumerate_polynomial_kernel,
    }[kind]()
    return [(group, row) for group in groups for row in range(len(group.X))]


def _enumerate_line() -> list[SupportSets]:
    X = np.array([[[0], [gap]] for gap in range(1, MAX_LINE_GAP + 1)], dtype=np.int64)
    return [_select_optimal(X, X @ X.mT, (1, -1))[0]]


def _enumerate_hard_margin() -> list[SupportSets]:
    X = _list_triangles()
    return [_select_optimal(X, X @ X.mT, (1, -1, -1))[0]]


def _enumerate_soft_margin() -> list[SupportSets]:
    """Add a bounded point to each hard-margin set, so that setting that point aside leaves the same boundary."""
    triangles, grid = _enumerate_hard_margin()[0].X, _build_grid(MAX_EXTENT)
    low, high = triangles.min(axis=1)[:, None], triangles.max(axis=1)[:, None]
    is_compact = ((grid >= high - MAX_EXTENT) & (grid <= low + MAX_EXTENT)).all(axis=2)
    rows, nodes = np.nonzero(is_compact & (triangles[:, :, None] != grid).any(axis=3).all(axis=1))
    candidates = np.concatenate([triangles[rows], grid[nodes, None]], axis=1)
    # g is +1 at the first point and −1 at the next two, which fixes it whatever C is.
    height = _compute_orientation(candidates, 1, 2, 0)
    scaled_g = (2 * _compute_orientation(candidates, 1, 2, 3) - height) * np.sign(height)
    # The bounded point has y = +1: with y = −1, Σαy = 0 would take the first multiplier above C.
    scaled_slack = abs(height) - scaled_g
    # A slack of 1 would put the point on the boundary, in neither class.
    X = candidates[(scaled_slack > 0) & (scaled_slack <= MAX_SLACK * abs(height)) & (scaled_g != 0)]
    groups = []
    for C in C_VALUES:
        group, is_selected = _select_optimal(X, X @ X.mT, (1, -1, -1, 1), C)
        groups.append(group)
        X = X[~is_selected]
    return groups


def _enumerate_polynomial_kernel() -> list[SupportSets]:
    grid = _build_grid(MAX_EXTENT // 2)
    quadruples = grid[np.array(list(combinations(range(len(grid)), 4)))]
    X = quadruples[:, [[0, 1, 2, 3], [0, 2, 1, 3], [0, 3, 1, 2]]].reshape(-1, 4, 2)
    # The segment of one class crosses that of the other, as in XOR, so no line separates them.
    X = X[_compute_orientation(X, 0, 1, 2) * _compute_orientation(X, 0, 1, 3) < 0]
    X = X[_compute_orientation(X, 2, 3, 0) * _compute_orientation(X, 2, 3, 1) < 0]
    return [_select_optimal(X, (X @ X.mT + 1) ** 2, (1, 1, -1, -1))[0]]


def _build_grid(radius: int) -> Integers:
    return np.array(list(product(range(-radius, radius + 1), repeat=2)), dtype=np.int64)


def _list_triangles() -> Integers:
    """Return the origin with each pair of points whose line is oblique, since one along an axis is much easier."""
    grid = _build_grid(MAX_EXTENT)
    pairs = grid[np.array(list(combinations(range(len(grid)), 2)))]
    X = np.concatenate([np.zeros_like(pairs[:, :1]), pairs], axis=1)
    is_usable = ((np.ptp(X, axis=1) <= MAX_EXTENT) & (X[:, 1] != X[:, 2])).all(axis=1)
    triangles: Integers = X[is_usable & (_compute_orientation(X, 0, 1, 2) != 0)]
    return triangles


def _compute_orientation(X: Integers, i: int, j: int, k: int) -> Integers:
    """Return twice the signed area of the triangle (i, j, k) of each set."""
    return _compute_determinant(X[:, [j, k]] - X[:, [i]])


def _compute_determinant(matrices: Integers) -> Integers:
    """Expand along the first row, since LAPACK would round."""
    size = matrices.shape[-1]
    if size == 1:
        return matrices[:, 0, 0]
    minors = [_compute_determinant(np.delete(matrices[:, 1:], column, axis=2)) for column in range(size)]
    determinants: Integers = (matrices[:, 0] * np.stack(minors, axis=1)) @ (-1) ** np.arange(size)
    return determinants


def _select_optimal(
    X: Integers, gram: Integers, y: tuple[int, ...], C: Fraction | None = None
) -> tuple[SupportSets, NDArray[np.bool_]]:
    """Solve g = y at the free points by Cramer's rule. Return the sets with short, free multipliers, and their mask."""
    labels, unknown_count = np.array(y), len(y) - 1 - (C is not None)
    # With β = yα, Σβ = 0 eliminates the first β, and subtracting the first point's equation eliminates w0.
    centred = (gram - gram[:, :1] - gram[:, :, :1] + gram[:, :1, :1])[:, 1 : unknown_count + 1, 1:]
    bounded_beta, scale = (y[-1] * C.numerator, C.denominator) if C else (0, 1)
    matrices = centred[:, :, :unknown_count]
    right = scale * (labels[1 : unknown_count + 1] - y[0]) - bounded_beta * centred[:, :, -1]
    determinants = _compute_determinant(matrices)
    beta = [
        _compute_determinant(np.where(np.arange(unknown_count) == column, right[:, :, None], matrices))
        for column in range(unknown_count)
    ]
    beta += [bounded_beta * determinants] * (C is not None)
    numerators, denominators = np.stack([-np.sum(beta, axis=0), *beta], axis=1) * labels, scale * determinants
    is_selected = (determinants > 0) & (numerators > 0).all(axis=1)
    is_selected &= denominators <= MAX_DENOMINATOR * np.gcd(np.gcd.reduce(numerators, axis=1), denominators)
    if C:
        is_selected &= (numerators[:, :-1] < numerators[:, -1:]).all(axis=1)
    return SupportSets(X[is_selected], y, C, numerators[is_selected], denominators[is_selected]), is_selected
