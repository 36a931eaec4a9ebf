"""The exercise of a kind, seed and index. Links and printed sheets name only these, so the result may never change.

An exercise is a set of support vectors in one of its variants: a sign for the classes and, with the linear kernel, a
shift and further points beyond the margin. Each round of indices takes every set once, in a variant that no earlier
round took. The optimum is unique and identifies the set, so exercises differ until a set runs out of variants.
"""

import math
from dataclasses import replace
from fractions import Fraction
from hashlib import sha256
from itertools import combinations, product

from marginlab.teaching.exercises.exercise import Exercise, Kind, Point
from marginlab.teaching.exercises.support_sets import list_support_sets

# By dimension: the largest coordinate, how far from the support vectors' box a further point lies, and how many
# further points each class has.
_MAX_COORDINATE = {1: 10, 2: 5}
_PADDING = {1: 4, 2: 1}
_FURTHER_POINT_COUNT = {1: 2, 2: 1}
_FEISTEL_ROUNDS = 4


def generate_exercise(kind: Kind, seed: int, index: int) -> Exercise:
    """Return the exercise, in a time that does not depend on `index`."""
    support_sets, key = list_support_sets(kind), f"{kind}.{seed}"
    round_index, position = divmod(index, len(support_sets))
    set_index = permute_index(position, len(support_sets), f"{key}.round.{round_index}")
    group, row = support_sets[set_index]
    support = group.build_exercise(kind, row)
    shifts, positives, negatives = list_variant_options(support)
    variant_count = 2 * len(shifts) * len(positives) * len(negatives)
    variant = permute_index(round_index % variant_count, variant_count, f"{key}.set.{set_index}")
    variant, is_swapped = divmod(variant, 2)
    variant, shift_index = divmod(variant, len(shifts))
    positive_index, negative_index = divmod(variant, len(negatives))

    rows = list(zip(support.points, support.y, support.alpha, strict=True))
    rows += [(x, 1, Fraction()) for x in positives[positive_index]]
    rows += [(x, -1, Fraction()) for x in negatives[negative_index]]
    rows = [
        (tuple(map(sum, zip(x, shifts[shift_index], strict=True))), -y if is_swapped else y, alpha)
        for x, y, alpha in rows
    ]
    # ω1 is listed first. Within a class, a point's number says nothing about its multiplier.
    rows.sort(key=lambda row: (-row[1], _compute_hash(f"{key}.{index}.{row[0]}")))
    points, y, alpha = zip(*rows, strict=True)
    return replace(support, points=points, y=y, alpha=alpha)


def list_variant_options(support: Exercise) -> tuple[list[Point], list[tuple[Point, ...]], list[tuple[Point, ...]]]:
    """Return the shifts of `support`, and the choices of further points with y = +1 and with y = −1."""
    if not support.is_linear:
        return [(0, 0)], [()], [()]
    limit, padding = _MAX_COORDINATE[support.dimension], _PADDING[support.dimension]
    box = [(min(values) - padding, max(values) + padding) for values in zip(*support.points, strict=True)]
    shifts = list(product(*(range(-limit - low, limit - high + 1) for low, high in box)))
    nodes = [x for x in product(*(range(low, high + 1) for low, high in box)) if x not in support.points]
    # In integers, which are ten times as fast as fractions.
    scale = math.lcm(*(value.denominator for value in support.alpha))
    *w, w0 = (int(value * scale) for value in (*support.coefficients.values(), support.w0))
    positives, negatives = (
        combinations([x for x in nodes if y * (math.sumprod(w, x) + w0) > scale], _FURTHER_POINT_COUNT[len(box)])
        for y in (1, -1)
    )
    return shifts, list(positives), list(negatives)


def permute_index(index: int, size: int, key: str) -> int:
    """Return the image of `index` under the permutation of range(size) that `key` selects.

    This is a Feistel network with cycle walking. Unlike the random module's shuffle, it is the same in every Python.
    """
    side = math.isqrt(size - 1) + 1
    while True:
        left, right = divmod(index, side)
        for step in range(_FEISTEL_ROUNDS):
            left, right = right, (left + _compute_hash(f"{key}.{step}.{right}")) % side
        index = left * side + right
        if index < size:
            return index


def _compute_hash(text: str) -> int:
    return int.from_bytes(sha256(text.encode()).digest()[:8])
