"""The mathematics: kernels, feature maps, the dual solver, linear learners, and one class against the rest."""

# Importing a learner registers it. The page lists them in this order.
from marginlab.learning import svm, nu_svm, linear, svr, one_class, parzen, formulas  # noqa: I001

__all__ = ["formulas", "linear", "nu_svm", "one_class", "parzen", "svm", "svr"]
