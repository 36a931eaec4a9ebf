"""The parts that several responses share."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

# Null where the value overflows.
Number = float | None
Point = Annotated[list[Number], Field(min_length=2, max_length=2)]
Polylines = list[list[Point]]
Status = Literal[
    "ok",
    "need_two_classes",
    "need_points",
    "not_separable",
    "infeasible_nu",
    "no_margin",
    "invalid_formula",
    "ill_conditioned",
    "out_of_time",
    "too_many_features",
]


class ResponseSchema(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, defer_build=True)


class StatusFields(ResponseSchema):
    status: Status
    message: str = ""
    """Unless the status is ok: the cause, and what to try."""


class Note(ResponseSchema):
    """A remark on a result. Codes never change; messages follow Accept-Language."""

    code: str
    """Such as not_mercer, no_finite_optimum, not_converged or no_boundary."""
    message: str


class Lines(ResponseSchema):
    """Level sets of g, each a list of polylines of [x1, x2], or of [u, v] on a slice."""

    boundary: Polylines
    """g = 0."""
    plus: Polylines = []
    """SVM: g = +1."""
    minus: Polylines = []
    """SVM: g = −1."""


class Scaling(ResponseSchema):
    """scaled = (x − centre)·factor + shift, per axis."""

    centre: list[float]
    factor: list[float]
    shift: float


class ClassifierFields(StatusFields):
    """The fields of /api/fit that a view also returns if there is no classifier."""

    classes: list[str]
    """The classes fitted, in order."""
    witness: list[int] = []
    """With not_separable: the indices of the points that prove it. With invalid_formula: those that fail."""
    max_nu: float | None = None
    """With infeasible_nu: the largest ν that every machine allows, rounded down to four digits."""
    notes: list[Note] = []
    predicted: list[str] = []
    """One label per point. A tie goes to the earlier class."""
    probe_predicted: list[str | None] = []
    """Null where a typed formula is undefined."""
    training_error: float | None = None
    """A fraction between 0 and 1."""
