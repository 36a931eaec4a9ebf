"""The responses of /api/steps and /api/steps/frames."""

from typing import Literal

from marginlab.learning.learner import Task
from marginlab.web.response_schemas.common import Lines, Note, Number, Point, Polylines, ResponseSchema, StatusFields
from marginlab.web.response_schemas.fit import Crossings, Interval, LevelContour, Region


class Step(ResponseSchema):
    """The state after a step. Step 0 is the initial state, which lists every α that is not 0."""

    points: list[int]
    """The indices of the points whose α changed: SMO's pair, or the perceptron's mistake."""
    alpha: list[float]
    """Their new α: α − α* in a regression, and for the perceptron the number of updates that the point has caused."""
    dual: Number = None
    """SMO: the dual's objective, which is Σα − ½‖w‖² for an SVM."""
    primal: Number = None
    """SMO: the least value of a feasible primal point so far, or null if there is none."""
    violation: Number = None
    """SMO: the largest KKT violation of a pair."""
    weights: list[Number] = []
    """Perceptron: the first five weights, then w0."""
    update: list[Number] = []
    """Perceptron: what this step added to `weights`."""
    yg: Number = None
    """Perceptron: y·g at the mistake, before the update."""
    error_count: int = 0
    """Perceptron: the number of points with y·g ≤ 0."""


class StepsResponse(StatusFields):
    algorithm: Literal["smo", "perceptron"] | None = None
    outcome: Literal["converged", "step_limit", "rounding"] | None = None
    steps: list[Step] = []
    optimum: Number = None
    """SMO: the certified optimum, or null for an indefinite kernel."""
    tolerance: Number = None
    """SMO: the violation at which it stops."""
    weight_count: int = 0
    """Perceptron: the number of weights, without w0."""


class FrameMachine(ResponseSchema):
    """The fields mean the same as in /api/fit. A machine that is not stepped has only `positive`."""

    positive: str | None
    g: list[Number] = []
    probe_g: list[Number] = []
    alpha: list[float] = []
    support: list[int] = []
    bounded: list[int] = []
    signs: list[float] = []
    slack: list[float] = []
    contours: list[LevelContour] = []
    lines: Lines | None = None
    region: Polylines = []
    band: Polylines = []
    slack_segments: Polylines = []
    curve: list[Point] = []
    breaks: list[int] = []
    crossings: Crossings | None = None


class Frame(StatusFields):
    """The classifier at one step, in the form of /api/fit. Among three or more classes, the rest has the label ""."""

    task: Task
    notes: list[Note]
    classes: list[str]
    machines: list[FrameMachine]
    predicted: list[str]
    outliers: list[int] = []
    probe_predicted: list[str] = []
    view: list[Point] = []
    regions: list[Region] = []
    intervals: list[Interval] = []


class FramesResponse(StatusFields):
    frames: list[Frame] = []
    """One per row of `alphas`."""
