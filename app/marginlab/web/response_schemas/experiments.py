"""The responses of /api/experiments/… A line of a stream has only the fields that apply to it."""

from typing import Any

from pydantic import Field

from marginlab.web.response_schemas.common import Note, Number, Point, Polylines, ResponseSchema, Status, StatusFields


class StreamLine(ResponseSchema):
    total: int | None = None
    """First line: the number of jobs."""
    done: int | None = None
    """Later lines: how many are complete."""
    finished: bool = False
    """Last line, unless the stream was interrupted."""


class ValidationLine(StreamLine):
    folds: int | None = None
    """First line: the number of folds, or 0 with a validation set."""
    tested: int | None = None
    """First line: the denominator of each error."""


class ErrorRate(StatusFields):
    error: float | None = None
    """A fraction between 0 and 1."""


class Cell(ResponseSchema):
    row: int
    column: int


class SearchLine(ValidationLine):
    C: list[float] = []
    """First line: the value of each column."""
    parameter: str | None = None
    """First line: the kernel's parameter that varies by row, or null if there is one row."""
    values: list[float] = []
    """First line: that parameter's value in each row."""
    lam: list[float] = Field([], alias="lambda")
    """First line: `values`, if the parameter is lambda."""
    row: int | None = None
    cells: list[ErrorRate] = []
    best: Cell | None = None
    test: ErrorRate | None = None
    """With `best`, if the probes are a test set: the error on them of that model, trained on every training point."""


class Sketch(ResponseSchema):
    """The rings of each class, and the lines between them."""

    regions: dict[str, Polylines]
    lines: Polylines


class TrialLine(ValidationLine):
    view: list[Point] | None = None
    """First line: the view of the sketches."""
    degree: int | None = None
    weights: int | None = None
    """The number of weights at this degree, with w0."""
    sigma2: float | None = None
    status: Status | None = None
    message: str = ""
    training_error: float | None = None
    validation: ErrorRate | None = None
    norm: Number = None
    notes: list[Note] = []
    sketch: Sketch | None = None
    """Above two features, only with a `slice`."""
    fitted: dict[str, Any] | None = None
    """With `portable`, above two features: the classifier, for /api/trace."""


class CoverCurve(ResponseSchema):
    d: int
    shares: list[float]
    """The separable fraction for n = 1, 2, …"""


class CoverLine(StreamLine):
    d: int | None = None
    curves: list[CoverCurve] = []
    n: int | None = None
    separable: int | None = None
    """How many of the trials with n points were separable."""
    status: Status | None = None
    message: str = ""


class MachineSeparability(ResponseSchema):
    positive: str
    separable: bool | None
    """Null where rounding allows a proof of neither."""
    witness: list[int]


class SeparabilityResponse(ResponseSchema):
    status: Status | None = None
    """Only if φ has too many features, when `message` is the only other field."""
    message: str = ""
    n: int | None = None
    has_feature_space: bool | None = None
    """False for a kernel that can violate Mercer's condition, when no other field follows."""
    d: int | None = None
    """The number of independent features, or null if it is infinite."""
    share: float | None = None
    """The fraction of all labellings that Cover's theorem finds separable."""
    machines: list[MachineSeparability] = []


class BayesErrors(ResponseSchema):
    true_error: float
    test_error: float | None
    bayes_test_error: float | None


class BayesResponse(ResponseSchema):
    bayes_error: float
    is_sample: bool
    """Whether the points could come from the two Gaussians. If not, no other field follows."""
    means: list[Point] = []
    tested: int = 0
    status: Status | None = None
    failure: str = ""
    """Unless the status is ok: the cause."""
    errors: BayesErrors | None = None
