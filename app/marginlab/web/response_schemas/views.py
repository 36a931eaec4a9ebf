"""The responses of /api/views/…"""

from typing import Literal

from marginlab.web.response_schemas.common import ClassifierFields, Number, Point, ResponseSchema, Scaling

Vector = list[Number]
Matrix = list[Vector]


class ViewFields(ClassifierFields):
    machines: list[None] = []
    """Empty, and present only if there is no classifier."""


class Network(ResponseSchema):
    unit_count: int
    units: list[int]
    """The indices of the features, or of the support vectors, that are shown."""
    weights: Matrix
    """One row per machine, and one column per shown unit."""
    biases: Vector
    values: Matrix
    """One row for each of the first 100 points, and one column per shown unit."""
    g: Matrix
    """The same rows, with one column per machine."""
    inputs: list[list[bool]]
    """For each shown unit, whether it depends on each input."""


class NetworkResponse(ViewFields):
    latex: str = ""
    """g as a formula."""
    mathml: str = ""
    shown: int = 0
    """The index of the machine."""
    alpha_rebuilds_g: bool = True
    network: Network | None = None


class Axis(ResponseSchema):
    """The index of the input or of the feature that an axis shows. With neither, it is empty."""

    input: int | None
    feature: int | None


class Transition(ResponseSchema):
    """The same 3-D positions on the board and in feature space."""

    flat: Matrix
    lifted: Matrix


class Lift(ResponseSchema):
    axes: list[Axis]
    box: list[Point]
    """[min, max] per axis, around the lifted points."""
    flat_box: list[Point]
    """The same around the flat points."""
    points: Transition
    sheet: list[Transition]
    """The board's grid lines."""
    boundary: list[Transition]
    normal: Vector
    offset: Number
    planes: dict[str, Matrix]
    """For each level of g, the polygon normal·position + offset = level."""


class Surface(ResponseSchema):
    box: list[Point]
    xs: Vector
    ys: Vector
    g: Matrix
    """g[j][i] is the height over (xs[i], ys[j])."""
    points: Matrix
    cuts: dict[str, list[Matrix]]
    """The polylines in which the surface meets each of the planes."""
    planes: dict[str, Matrix]


class Monomial(ResponseSchema):
    powers: list[int]
    factor: float


class SpaceResponse(ViewFields):
    shown: int = 0
    """The index of the machine."""
    kinds: list[Literal["lift", "surface"]] = []
    """The plots that exist."""
    support: list[int] = []
    lift: Lift | None = None
    features: list[Monomial] | None = None
    """With `lift`: the features, if they are monomials."""
    surface: Surface | None = None


class Optimum(ResponseSchema):
    w: Vector
    w0: float
    margin: Number


class WeightRegions(ResponseSchema):
    """Convex polygons in the (w, w0) plane, clipped to `window`."""

    window: list[Point]
    separating: list[Point]
    """Where every y·g > 0."""
    feasible: list[Point]
    """Where every y·g ≥ 1."""


class WeightsResponse(ViewFields):
    scaling: Scaling | None = None
    optimum: Optimum | None = None
    """Null if no line separates the classes."""
    regions: WeightRegions | None = None
    """For 1-D points."""
