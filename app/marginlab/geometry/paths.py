"""The order of linked segments along their paths."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import depth_first_order

from marginlab.learning.arrays import Indices, Mask


def order_segments(successors: Indices) -> tuple[Indices, Mask]:
    """Return the segments path by path, and which of those are the first of a path. A successor of -1 ends a path."""
    count = len(successors)
    indices = np.arange(count)
    predecessors = np.full(count + 1, -1)
    predecessors[successors] = indices
    # An open path starts at its head, and a closed one at the first of its local minima.
    heads = np.flatnonzero(predecessors[:-1] < 0)
    starts = np.concatenate([heads, np.flatnonzero(np.minimum(predecessors[:-1], successors) > indices)])
    if not len(starts):
        return indices, np.zeros(0, dtype=bool)
    # One depth-first search visits every path, from a chain of extra nodes that each lead to a start.
    size = count + len(starts)
    chain = np.column_stack([starts, np.arange(count + 1, size + 1).clip(max=size - 1)])
    targets = np.concatenate([np.where(successors < 0, indices, successors), chain.ravel()], dtype=np.int32)
    offsets = np.concatenate([indices, np.arange(count, len(targets) + 1, 2)], dtype=np.int32)
    graph = csr_array((np.ones(len(targets)), targets, offsets), shape=(size, size))
    visited, parents = depth_first_order(graph, count)
    order = visited[visited < count].astype(np.intp)
    return order, parents[order] >= count
