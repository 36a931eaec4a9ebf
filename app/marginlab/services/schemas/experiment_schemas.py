"""The requests of /api/experiments/…"""

from typing import Annotated, Literal

from pydantic import Field

from marginlab.learning.kernels import RadialBasis
from marginlab.learning.svm import SVM
from marginlab.services.schemas.components import ModelSpec
from marginlab.services.schemas.fields import Schema, Seed
from marginlab.services.schemas.fit_request import HeldOutRequest

MAX_CURVE_DIMENSION = 100
MAX_SAMPLED_DIMENSION = 50
MAX_TRIALS = 1000


class SweepRequest(HeldOutRequest):
    """A model to vary. Errors come from stratified cross-validation or, if there are probes, from those."""

    folds: int = Field(5, ge=2, le=10, description="For cross-validation; fewer if there are fewer points.")
    seed: Seed = Field(0, description="Determines the folds.")


class SearchRequest(SweepRequest):
    """An SVM whose C is varied, and with it one parameter of its kernel."""

    model: ModelSpec = Field(default_factory=lambda: SVM(RadialBasis(), 1), description="By default, the radial basis.")
    parameter: str | None = Field(
        None, max_length=40, description="The kernel's parameter to vary, such as p. For the radial basis, lambda."
    )
    refine: bool = Field(False, description="Search a fine grid around the values in `model`.")
    probe_role: Literal["validation", "test"] = Field(
        "validation", description="With test, the search cross-validates, and only its best model sees the probes."
    )


class CoverRequest(Schema):
    """The curves to compute, and the random experiment to compare with them."""

    curves: list[Annotated[int, Field(ge=1, le=MAX_CURVE_DIMENSION)]] = Field(
        [1, 2, 5, 20], max_length=8, description="The dimensions to compute curves for, besides `d`."
    )
    d: int = Field(2, ge=1, le=MAX_SAMPLED_DIMENSION, description="The dimension of the random points.")
    trials: int = Field(200, ge=0, le=MAX_TRIALS, description="Random draws for each number of points.")
    seed: Seed = 0
