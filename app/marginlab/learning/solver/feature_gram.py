"""The Gram matrix of explicit features, K = ΦΦᵀ, which is never formed."""

from typing import cast

import numpy as np
from scipy.linalg import lapack

from marginlab.learning.arrays import EPS, Floats, Indices
from marginlab.learning.bases import Basis, Monomials
from marginlab.learning.machine import Discriminant
from marginlab.learning.rotation import build_rotation
from marginlab.learning.solver.gram import Gram
from marginlab.learning.solver.least_norm import build_invariants


class FeatureGram(Gram):
    """`features` holds φ at each point, and `Phi` the same less `origin`. `ridge` is negligible beside K."""

    def __init__(self, basis: Basis, X: Floats) -> None:
        self.basis, self.X, self.max_rank = basis, X, len(basis)
        self.features = basis(X)
        # Σβ is fixed, so moving the origin changes only the bias. Unlike the mean, a point subtracts exactly on round
        # data.
        self.origin = self.features[len(X) // 2]
        self.Phi: Floats = self.features - self.origin
        squared_norms = np.square(self.Phi).sum(axis=1)
        self.scale = float(np.sort(squared_norms)[len(X) // 2]) or 1.0
        self.ridge = 1e-6 * EPS * float(squared_norms.min(where=squared_norms > 0, initial=1.0))

    @property
    def magnitude(self) -> float:
        return float(np.square(self.features).sum(axis=1).max()) or 1.0

    def multiply(self, beta: Floats) -> Floats:
        return cast(Floats, self.Phi @ (beta @ self.Phi + beta.sum() * self.origin))

    def estimate_rounding(self, beta: Floats) -> float:
        magnitudes = np.abs(self.Phi)
        return 4 * EPS * float(np.abs(beta) @ magnitudes @ magnitudes.max(axis=0))

    def find_invariants(self, rows: Indices) -> Floats | None:
        if len(rows) <= self.max_rank + 1:
            # Nearly every fit returns here, because the differences of its points are clearly independent.
            differences = self.Phi[rows[1:]] - self.Phi[rows[0]]
            singular_values = lapack.dgesdd(differences, compute_uv=False)[1]
            if singular_values[-1] > 1e-9 * np.abs(self.features[rows]).max():
                return None
        return build_invariants(self.basis, self.X[rows])

    def estimate_rebuild_error(self, beta: Floats, feature_form: Discriminant) -> float:
        magnitudes = np.abs(self.features)
        weight_errors = np.abs(feature_form.weights - beta @ self.features) + EPS * (np.abs(beta) @ magnitudes)
        return float((magnitudes @ weight_errors).max())

    def build_fallback(self) -> Gram | None:
        return RotatedGram(self.basis, self.X) if isinstance(self.basis, Monomials) else None


class RotatedGram(FeatureGram):
    """Monomials in rotated coordinates, whose columns may differ by many orders of magnitude. It requires Σβ = 0."""

    def __init__(self, basis: Monomials, X: Floats) -> None:
        super().__init__(basis, X)
        self.rotation = build_rotation(basis, X)
        self.Phi = self.rotation.transform(X)
        self.max_rank = self.Phi.shape[1]
        self.origin = np.zeros(self.max_rank)
        self.ridge = 1e-6 * EPS * min(1.0, float(np.square(self.Phi).max(axis=0).min()))

    def build_fallback(self) -> None:
        return None
