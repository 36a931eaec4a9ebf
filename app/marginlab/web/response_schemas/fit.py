"""The responses of /api/fit and /api/trace."""

from typing import Any

from marginlab.learning.learner import Task
from marginlab.learning.scaling import Scale
from marginlab.web.response_schemas.common import (
    ClassifierFields,
    Lines,
    Number,
    Point,
    Polylines,
    ResponseSchema,
    Scaling,
    StatusFields,
)


class Expansion(ResponseSchema):
    """g(x) = constant + Σ coefficients[j]·Π (x − origin)^powers[j], where x is the scaled input."""

    origin: list[float]
    powers: list[list[int]]
    coefficients: list[float]
    constant: float


class Objective(ResponseSchema):
    """The two terms of the primal objective."""

    regulariser: Number
    """½‖w‖², or null for an indefinite kernel."""
    penalty: float
    """CΣξ, with each ξ multiplied by its class weight. For a one-class SVM, Σξ."""


class Certificate(ResponseSchema):
    """How closely the optimality conditions hold."""

    kkt: float
    """The largest KKT violation, in y·g."""
    balance: float
    """|Σαy|/Σα."""
    gap: Number
    """The relative duality gap, or null for an indefinite kernel."""


class Crossings(ResponseSchema):
    """The x at which g is 0 and, for an SVM, ±1."""

    boundary: list[float]
    plus: list[float] = []
    minus: list[float] = []


class LevelContour(ResponseSchema):
    """The lines g = level, which may be empty."""

    level: float
    lines: Polylines
    region: Polylines = []
    """With `fill`: the rings around g ≥ level."""


class TracedBaseline(ResponseSchema):
    """The geometry of least squares on the φ of an SVR."""

    probe_g: list[Number]
    curve: list[Point] = []
    breaks: list[int] = []
    contours: list[LevelContour] = []
    """At the levels of the SVR."""


class Baseline(TracedBaseline):
    """Least squares on the φ of an SVR."""

    is_regularised: bool
    """False if it minimises Σ(t − g)²; true if φ is too large for that, and it minimises ½‖w‖² + CΣ(t − g)²."""
    g: list[float]
    rmse: float


class TracedMachine(ResponseSchema):
    """The geometry of one discriminant g."""

    positive: str | None
    """The class on its g > 0 side, or null for a regression or a density."""
    probe_g: list[Number]
    """Null where a typed formula is undefined."""
    lines: Lines | None = None
    """For a classifier or a one-class SVM, unless `shown` omits the machine."""
    contours: list[LevelContour] = []
    """For a regression or a Parzen density, at ascending round levels."""
    region: Polylines = []
    """With `fill`: the rings around g ≥ 0."""
    band: Polylines = []
    """With `fill`: the rings around |g| ≤ 1."""
    slack_segments: Polylines = []
    """2-D, with `slacks` and no `slice`: from each point with ξ > 0 to its margin."""
    curve: list[Point] = []
    """For 1-D points: the graph of g, as rows [x, g]."""
    breaks: list[int] = []
    """The index of each row of `curve` that follows a pole, a jump or a gap, and must not join the row before it."""
    crossings: Crossings | None = None
    """For 1-D points, of a classifier or a one-class SVM."""


class Machine(TracedMachine):
    """One discriminant g. Weights, multipliers and the margin belong to the scaled problem."""

    g: list[float]
    """At each point, in input order."""
    w0: float
    w: list[float] | None
    """In the order of the features, where they are explicit."""
    norm: Number
    """‖w‖ in feature space."""
    closest: Number
    """For a classifier: the least y·g."""
    expansion: Expansion | None = None
    """For a polynomial g: terms that rebuild it in floating point, which w or α may not."""
    alpha: list[float] = []
    """SVM: one multiplier per point, exactly 0 off the support."""
    slack: list[float] = []
    """SVM: ξ at each point."""
    support: list[int] = []
    """SVM: the ascending indices with α > 0."""
    bounded: list[int] = []
    """SVM: the ascending indices whose α is at its upper bound."""
    signs: list[float] = []
    """SVR: the sign of α − α* at each point. `alpha` is |α − α*|."""
    C: float | None = None
    """ν-SVM: the C at which the SVM has the same solution."""
    on_margin: list[int] = []
    """SVM: the ascending indices with y·g = 1 to within 10⁻⁶, whatever their α."""
    alpha_rebuilds_g: bool = True
    """SVM: false where Σαyk + w0, summed in floating point, may differ from g by more than 10⁻⁶."""
    margin: Number = None
    """SVM: 1/‖w‖, or null where that is not a finite number."""
    objective: Objective | None = None
    certificate: Certificate | None = None


class Region(ResponseSchema):
    """Where a class is predicted. Rings are closed, and fill by the even-odd rule."""

    label: str
    rings: Polylines


class Interval(ResponseSchema):
    """Where a class is predicted, in 1-D."""

    label: str
    start: float
    end: float


class Remedy(ResponseSchema):
    """A change to the request: one that was fitted and gives a classifier, or the kernel for too large a φ."""

    label: str
    """A short description."""
    scale: Scale
    model: dict[str, Any]
    """With `scale`, replaces the field of the request."""


class TracedFields(ResponseSchema):
    view: list[Point] = []
    """The [min, max] of each axis that lines were traced in."""
    regions: list[Region] = []
    """2-D or on a slice, with `fill`."""
    borders: Polylines = []
    """2-D or on a slice, three or more classes: each border once."""
    intervals: list[Interval] = []
    """For 1-D points."""


class TraceResponse(StatusFields, TracedFields):
    """The geometry of a model in another view."""

    machines: list[TracedMachine] = []
    baseline: TracedBaseline | None = None
    """If the fit had one. Null if it cannot be traced within a second."""
    probe_predicted: list[str | None] = []


class FitResponse(ClassifierFields, TracedFields):
    """A classifier, or the reason why there is none."""

    machines: list[Machine]
    """One per class against the rest for three or more classes, and otherwise one."""
    task: Task | None = None
    rmse: float | None = None
    """For a regression: the root-mean-square error on the points."""
    outliers: list[int] = []
    """The ascending indices outside an SVR's tube or a one-class SVM's region."""
    baseline: Baseline | None = None
    """For an SVR, with `baseline`. Null if it cannot be computed accurately or within a second."""
    remedy: Remedy | None = None
    """With ill_conditioned, too_many_features, infeasible_nu or no_margin."""
    scaling: Scaling | None = None
    centres: list[list[float]] = []
    """Gaussian features: their centres, in the order of w and in unscaled coordinates."""
    fitted: dict[str, Any] | None = None
    """With `portable`: the trained functions, to send unchanged to /api/trace. Null if doubles cannot hold them."""
