"""The interface of a Gram matrix K. It holds no solver state and chooses no algorithm."""

from abc import ABC, abstractmethod

from marginlab.learning.arrays import Floats, Indices
from marginlab.learning.machine import Discriminant


class Gram(ABC):
    """The Gram matrix of the (n, d) points X, which are sorted by their first coordinate."""

    X: Floats
    # An upper bound on the rank of K.
    max_rank: int
    # The median of the diagonal of K.
    scale: float
    # The codes of the notes that qualify `is_mercer` where it is True.
    mercer_notes: tuple[str, ...] = ()

    @property
    def is_mercer(self) -> bool:
        """Whether K is positive semidefinite."""
        return True

    @property
    @abstractmethod
    def magnitude(self) -> float:
        """An estimate of the largest entry of K."""

    @abstractmethod
    def multiply(self, beta: Floats) -> Floats:
        """Return Kβ, up to an additive constant, which a bias absorbs."""

    @abstractmethod
    def estimate_rounding(self, beta: Floats) -> float:
        """Bound the rounding error of `multiply`."""

    def find_invariants(self, rows: Indices) -> Floats | None:
        """Return `build_invariants` for the points `rows`, or None if their multipliers are known to be unique."""
        return None

    def estimate_rebuild_error(self, beta: Floats, feature_form: Discriminant) -> float:
        """Bound the distance between g and Σβk + w0 summed in floats, beyond the rounding error of g itself."""
        return 0.0

    def build_fallback(self) -> Gram | None:
        """Return the same matrix in a slower and better-conditioned form, if there is one."""
        return None
