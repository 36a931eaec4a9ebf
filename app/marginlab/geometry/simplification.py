"""Polyline simplification. Lengths are in pixels."""

import numpy as np

from marginlab.learning.arrays import Floats, Indices

TOLERANCE = 0.15
# Below this many vertices, sending them all is faster than simplifying.
MIN_VERTICES = 300

# Within a block of 8 segments: the 7 chords that halving can give, and each vertex that one of them would replace.
_CHORDS = np.array([(start, start + size) for size in (8, 4, 2) for start in range(0, 8, size)])
_CHORD_INDICES, _INNER = np.array([(k, v) for k, (start, end) in enumerate(_CHORDS) for v in range(start + 1, end)]).T
_FIRST_INNER = _CHORD_INDICES.searchsorted(np.arange(len(_CHORDS)))


def simplify_polylines(points: Floats, offsets: Indices) -> tuple[Floats, Indices]:
    """Simplify the polylines points[offsets[k]:offsets[k + 1]], all at once, and return them in the same form.

    Every eighth vertex is kept, and chords that deviate from the vertices they replace are halved until none does.
    """
    if len(points) < MIN_VERTICES:
        return points, offsets
    indices = np.minimum(np.arange(9)[:, None] + np.arange(0, len(points), 8), len(points) - 1)
    blocks = points.view(np.complex128).take(indices)
    starts = blocks[_CHORDS[:, 0]]
    chords = blocks[_CHORDS[:, 1]] - starts + 1e-100
    lengths = np.abs(chords)
    # Each vertex in its chord's coordinates: the real part runs from 0 to the length, and the imaginary is the sag.
    local = (blocks[_INNER] - starts[_CHORD_INDICES]) * (chords.conj() / lengths)[_CHORD_INDICES]
    errors = np.maximum(np.abs(local.imag), np.maximum(-local.real, local.real - lengths[_CHORD_INDICES]))
    is_kept = np.zeros((indices.shape[1], 8), dtype=bool)
    is_kept.flat[offsets[:-1]] = is_kept.flat[offsets[1:] - 1] = True
    is_halved = np.logical_or.reduceat((errors > TOLERANCE) | is_kept.T[_INNER], _FIRST_INNER)
    is_halved[1:3] &= is_halved[0]
    is_halved[3:] &= is_halved[[1, 1, 2, 2]]
    is_kept[:, 0], is_kept[:, [4, 2, 6, 1, 3, 5, 7]] = True, is_halved.T
    (kept,) = is_kept.ravel()[: len(points)].nonzero()
    return points.take(kept, axis=0), kept.searchsorted(offsets)
