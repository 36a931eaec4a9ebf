"""Several discriminants evaluated together, so that a kernel term that they share is computed once."""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np

from marginlab.learning.arrays import Floats, Indices
from marginlab.learning.bases import Basis, Gaussians, KernelSections, Monomials, Sigmoids
from marginlab.learning.machine import Discriminant


class SharedSums:
    def __init__(self, discriminants: Sequence[Discriminant]) -> None:
        self._biases = np.array([[g.w0] for g in discriminants])
        self._groups: list[tuple[Basis, Floats, list[int]]] = []
        members: dict[object, list[int]] = {}
        for index, g in enumerate(discriminants):
            if not g.is_constant:
                members.setdefault(_identify_family(g.basis), []).append(index)
        for indices in members.values():
            self._groups.append((*_merge_terms([discriminants[index] for index in indices]), indices))

    def evaluate_nodes(self, xs: Floats, ys: Floats, columns: Indices, rows: Indices) -> Floats:
        """Return one row per discriminant, of its values at (xs[columns], ys[rows])."""
        values = self._biases.repeat(len(rows), axis=1)
        for basis, weights, indices in self._groups:
            for index, sums in zip(indices, basis.evaluate_nodes(weights, xs, ys, columns, rows), strict=True):
                values[index] += sums
        return values


def _identify_family(basis: Basis) -> object:
    """Return a key that two bases share only if they are equal, or differ only in arrays with a row per term."""
    if isinstance(basis, Gaussians | Sigmoids | KernelSections):
        values = (getattr(basis, field.name) for field in fields(basis))
        return type(basis), *(value.shape[1:] if isinstance(value, np.ndarray) else value for value in values)
    if isinstance(basis, Monomials):
        return tuple(None if part is None else part.tobytes() for part in (basis.powers, basis.factors, basis.origin))
    return id(basis)


def _merge_terms(family: Sequence[Discriminant]) -> tuple[Basis, Floats]:
    """Return one basis for the whole family, and a row of its weights per discriminant."""
    bases = [g.basis for g in family if isinstance(g.basis, Gaussians | Sigmoids | KernelSections)]
    if len(bases) < 2:
        return family[0].basis, np.array([g.weights for g in family])
    # On a slice a term has a height or a threshold as well as a centre.
    names = [field.name for field in fields(bases[0]) if isinstance(getattr(bases[0], field.name), np.ndarray)]
    arrays: dict[str, Any] = {name: np.concatenate([getattr(basis, name) for basis in bases]) for name in names}
    _, kept, columns = np.unique(np.column_stack([*arrays.values()]), axis=0, return_index=True, return_inverse=True)
    weights = np.zeros((len(family), len(kept)))
    rows = np.arange(len(family)).repeat([len(basis) for basis in bases])
    np.add.at(weights, (rows, columns), np.concatenate([g.weights for g in family]))
    return replace(bases[0], **{name: values[kept] for name, values in arrays.items()}), weights
