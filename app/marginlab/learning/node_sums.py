"""Weighted sums at scattered nodes of a grid, from one table per axis. Each tile of nodes skips the distant terms.

A table has one row per grid line and one column per term. `weights` and the result have one row per sum.
"""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from marginlab.core.deadline import check_deadline
from marginlab.learning.arrays import Floats, Indices

NODES_PER_TILE = 700
MAX_TILES_PER_AXIS = 16
# Terms are gathered this many at a time, which suits the cache.
CHUNK_ENTRIES = 2**15
# A term that is this fraction of another does not change their sum.
NEGLIGIBLE_RATIO = 1e-20
# Beyond this argument, tanh rounds to ±1.
TANH_SATURATION = 19.1
# exp(2a) is a normal number up to here.
MAX_TANH_ARGUMENT = 340.0


def sum_products(
    weights: Floats, x_table: Floats, y_table: Floats, columns: Indices, rows: Indices, floor: float
) -> Floats:
    """Return Σ w_j·x_table[columns, j]·y_table[rows, j], for positive tables. Terms up to `floor` count as 0."""
    total = np.empty((len(rows), len(weights)))
    for nodes, x_part, y_part, tile_columns, tile_rows in _split_tiles(x_table, y_table, columns, rows):
        threshold = NEGLIGIBLE_RATIO * (x_part.min(axis=0) * y_part.min(axis=0)).max()
        (active,) = (x_part.max(axis=0) * y_part.max(axis=0) > max(threshold, floor)).nonzero()
        u, v, active_weights = x_part.take(active, axis=1), y_part.take(active, axis=1), weights.T[active]
        for chunk in _split_chunks(len(nodes), len(active)):
            terms = u.take(tile_columns[chunk], axis=0)
            terms *= v.take(tile_rows[chunk], axis=0)
            total[nodes[chunk]] = terms @ active_weights
    return total.T


def sum_tanh(weights: Floats, x_table: Floats, y_table: Floats, columns: Indices, rows: Indices) -> Floats:
    """Return Σ w_j·tanh(x_table[columns, j] + y_table[rows, j]), for tables whose columns are monotonic."""
    total = np.empty((len(rows), len(weights)))
    is_steep = (np.abs(x_table[0] - x_table[-1]) + np.abs(y_table[0] - y_table[-1])).max() > 6 * TANH_SATURATION
    for nodes, x_part, y_part, tile_columns, tile_rows in _split_tiles(x_table, y_table, columns, rows, is_steep):
        x_middle = (x_part[0] + x_part[-1]) / 2
        middle = x_middle + (y_part[0] + y_part[-1]) / 2
        radius = (np.abs(x_part[0] - x_part[-1]) + np.abs(y_part[0] - y_part[-1])) / 2
        is_saturated = np.abs(middle) - radius > TANH_SATURATION
        constant, (active,) = weights @ (np.sign(middle) * is_saturated), (~is_saturated).nonzero()
        a, b = x_part.take(active, axis=1) - x_middle[active], y_part.take(active, axis=1) + x_middle[active]
        active_weights = weights.T[active]
        if tables := factor_tanh(a, b) if len(a) + len(b) < 2 * len(nodes) else None:
            (a, b), constant, active_weights = tables, constant + active_weights.sum(axis=0), -2 * active_weights
        for chunk in _split_chunks(len(nodes), len(active)):
            terms, y_terms = a.take(tile_columns[chunk], axis=0), b.take(tile_rows[chunk], axis=0)
            terms += y_terms
            terms = np.divide(y_terms, terms, out=terms) if tables else np.tanh(terms, out=terms)
            total[nodes[chunk]] = terms @ active_weights + constant
    return total.T


def factor_tanh(a: Floats, b: Floats) -> tuple[Floats, Floats] | None:
    """Return u and v such that tanh(a + b) = 1 - 2v / (u + v), or None on overflow. That costs a tenth of a tanh."""
    if not max(np.abs(a).max(initial=0), np.abs(b).max(initial=0)) <= MAX_TANH_ARGUMENT:
        return None
    return np.exp(2 * a), np.exp(-2 * b)


def _split_tiles(
    x_table: Floats, y_table: Floats, columns: Indices, rows: Indices, is_local: bool = True
) -> Iterator[tuple[Indices, Floats, Floats, Indices, Indices]]:
    """Yield the nodes of each tile, the rows of both tables that they span, and their indices into those."""
    count = min(math.isqrt(len(rows) // NODES_PER_TILE) + 1, MAX_TILES_PER_AXIS) if is_local else 1
    tiles = (rows * count // len(y_table) * count + columns * count // len(x_table)).astype(np.uint8)
    order = tiles.argsort(kind="stable")
    for start, end in itertools.pairwise([0, *np.bincount(tiles).cumsum().tolist()]):
        if start < end:
            nodes = order[start:end]
            tile_columns, tile_rows = columns[nodes], rows[nodes]
            left, bottom = tile_columns.min(), tile_rows.min()
            x_part, y_part = x_table[left : tile_columns.max() + 1], y_table[bottom : tile_rows.max() + 1]
            yield nodes, x_part, y_part, tile_columns - left, tile_rows - bottom


def _split_chunks(node_count: int, term_count: int) -> Iterator[slice]:
    check_deadline()
    step = CHUNK_ENTRIES // (term_count + 1) + 1
    return (slice(start, start + step) for start in range(0, node_count, step))
