"""The portable form of a classifier, which /api/fit returns and /api/trace takes back as untrusted input."""

import base64
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, GetPydanticSchema, model_validator
from pydantic_core import core_schema

from marginlab.core.errors import InputError
from marginlab.core.i18n import Message
from marginlab.core.json import Json
from marginlab.core.limits import MAX_CELLS, MAX_CLASSES, MAX_DEGREE, MAX_DIMENSION, MAX_FEATURES, MAX_POINTS
from marginlab.learning.arrays import Floats
from marginlab.learning.bases import Basis, BSplines, Gaussians, KernelSections, Monomials, Sigmoids
from marginlab.learning.classifier import Classifier
from marginlab.learning.features import Features
from marginlab.learning.formula_basis import FormulaBasis
from marginlab.learning.formulas import FormulaFeatures, find_formulas
from marginlab.learning.high_precision import DecimalSum
from marginlab.learning.kernels import Kernel
from marginlab.learning.learner import Task
from marginlab.learning.machine import Discriminant, Machine
from marginlab.learning.scaling import Scaling
from marginlab.services.levels import MAX_INTERVAL_COUNT, SAMPLE_POINT_COUNT, choose_levels, sample_points
from marginlab.services.schemas.components import FormulaFeaturesSpec, KernelSpec, dump_spec
from marginlab.services.schemas.fields import Label, Schema


def _encode_array(values: Any) -> str:
    return base64.b64encode(np.asarray(values, dtype="<f8").tobytes()).decode()


def _decode_array(text: str) -> Floats:
    values = np.frombuffer(base64.b64decode(text, validate=True), dtype="<f8")
    _require(len(values) <= MAX_CELLS and np.isfinite(values).all())
    return values


def _require(condition: bool | np.bool_) -> None:
    if not condition:
        raise InputError(Message("request.invalidFitted"))


# Little-endian doubles in base64 are exact, half as long as decimals, and many times faster to parse.
Array = Annotated[
    Floats,
    GetPydanticSchema(lambda *_: core_schema.no_info_after_validator_function(_decode_array, core_schema.str_schema())),
]
Finite = Annotated[float, Field(allow_inf_nan=False)]
Positive = Annotated[Finite, Field(gt=0)]
RowIndices = Annotated[list[Annotated[int, Field(ge=0, lt=MAX_POINTS)]], Field(max_length=MAX_POINTS, fail_fast=True)]


class MonomialBasis(Schema):
    """`powers` has one row per factor."""

    type: Literal["monomials"]
    powers: Array
    factors: Array
    origin: Array

    def build_basis(self, centres: Floats) -> Basis:
        powers = self.powers.reshape(len(self.factors), centres.shape[1])
        _require(0 < len(powers) <= MAX_FEATURES and len(self.origin) == centres.shape[1])
        _require(np.isin(powers, range(MAX_DEGREE + 1)).all() and powers.sum(axis=1).max() <= MAX_DEGREE)
        return Monomials(powers.astype(np.intp), self.factors, self.origin)


class SplineBasis(Schema):
    """`knots` has one row per feature."""

    type: Literal["splines"]
    knots: Array
    degree: int = Field(ge=1, le=MAX_DEGREE)

    def build_basis(self, centres: Floats) -> Basis:
        knots, degree = self.knots.reshape(centres.shape[1], -1), self.degree
        breaks = knots[:, degree:-degree]
        _require(breaks.shape[1] >= 2 and (knots.shape[1] - degree - 1) ** len(knots) <= MAX_FEATURES)
        _require((np.diff(breaks) > 0).all())
        return BSplines(tuple(np.pad(axis, degree, mode="edge") for axis in breaks), degree)


class _CentredBasis(Schema):
    rows: RowIndices

    def select_centres(self, centres: Floats) -> Floats:
        _require(len(self.rows) * centres.shape[1] <= MAX_CELLS and max(self.rows, default=-1) < len(centres))
        return centres[self.rows]


class GaussianBasis(_CentredBasis):
    """Gaussians at these `rows` of the centres."""

    type: Literal["gaussians"]
    lam: Positive

    def build_basis(self, centres: Floats) -> Basis:
        return Gaussians(self.select_centres(centres), self.lam)


class SigmoidBasis(_CentredBasis):
    """Sigmoids at these `rows` of the centres."""

    type: Literal["sigmoids"]
    lam: Positive
    theta: Finite

    def build_basis(self, centres: Floats) -> Basis:
        return Sigmoids(self.select_centres(centres), self.lam, self.theta)


class KernelBasis(_CentredBasis):
    """Any kernel at these `rows` of the centres."""

    type: Literal["kernel"]
    kernel: KernelSpec

    def build_basis(self, centres: Floats) -> Basis:
        for formula in find_formulas(self.kernel):
            formula.require_dimension(centres.shape[1])
        return KernelSections(self.kernel, self.select_centres(centres))


class TypedBasis(Schema):
    """One typed formula per feature."""

    type: Literal["formulas"]
    features: FormulaFeaturesSpec

    def build_basis(self, centres: Floats) -> Basis:
        formulas = self.features.parsed
        for formula in formulas:
            formula.require_dimension(centres.shape[1])
        return FormulaBasis(tuple(formula.expression for formula in formulas), self.features.get_arguments())


class FittedMachine(Schema):
    """g = Σ weights[j]·basis[j] + w0. `slack_rows` are the points with slack and y = 1, and those with y = -1."""

    basis: MonomialBasis | SplineBasis | GaussianBasis | SigmoidBasis | KernelBasis | TypedBasis = Field(
        discriminator="type"
    )
    weights: Array
    w0: Finite
    noise: Annotated[Finite, Field(ge=0)]
    has_margins: bool
    slack_rows: tuple[RowIndices, RowIndices] = ([], [])

    def build_machine(self, centres: Floats, point_count: int) -> Machine:
        g = Discriminant(self.basis.build_basis(centres), self.weights, self.w0, self.noise)
        _require(len(g.basis) == len(g.weights))
        sides, empty = np.zeros(point_count), np.empty(0)
        for side, rows in zip((1, -1), self.slack_rows, strict=True):
            _require(max(rows, default=-1) < point_count)
            sides[rows] = side
        return Machine(g, g, empty, empty, None, None, shows_margins=self.has_margins, known_slack_sides=sides)


class Fitted(Schema):
    """The trained functions. Send it back unchanged: its fields may differ in another release."""

    task: Task = "classification"
    classes: list[Label] = Field(max_length=MAX_CLASSES)
    levels: list[Finite] | None = Field(None, max_length=MAX_INTERVAL_COUNT + 3)
    centre: Array
    factor: Array
    shift: Finite
    points: Array
    centres: Array
    machines: list[FittedMachine] = Field(max_length=MAX_CLASSES)
    baseline: FittedMachine | None = None

    @property
    def scaling(self) -> Scaling:
        return Scaling(self.centre, self.factor, self.shift)

    def build_classifier(self) -> Classifier:
        """Return a classifier that can be evaluated and traced. It has no results of training."""
        dimension = len(self.centre)
        _require(1 <= dimension <= MAX_DIMENSION and len(self.factor) == dimension and self.factor.min() > 0)
        _require(len(self.machines) == (len(self.classes) if len(self.classes) > 2 else 1))
        _require(len(self.classes) >= 2 if self.task == "classification" else not self.classes)
        _require((self.levels is not None) == (self.task == "regression"))
        _require(len({machine.basis.type for machine in self.machines}) == 1)
        points, centres = self.points.reshape(-1, dimension), self.centres.reshape(-1, dimension)
        _require(len(points) <= (2 * SAMPLE_POINT_COUNT if dimension > 2 else MAX_POINTS))
        machines = tuple(machine.build_machine(centres, len(points)) for machine in self.machines)
        return Classifier(tuple(self.classes), points, np.empty(0, dtype=np.intp), self.scaling, machines, self.task)

    def build_baseline(self) -> Classifier | None:
        if self.baseline is None:
            return None
        _require(self.task == "regression")
        return self.model_copy(update={"machines": [self.baseline]}).build_classifier()

    @model_validator(mode="after")
    def _validate_shapes(self) -> Self:
        try:
            self.build_classifier()
            self.build_baseline()
        except ValueError:
            raise InputError(Message("request.invalidFitted")) from None
        return self


def dump_fitted(
    classifier: Classifier, features: Features | None = None, baseline: Machine | None = None
) -> Json | None:
    """Return the JSON of `Fitted`, or None if a g needs more than double precision.

    Typed `features` must be given, since their basis does not keep their text.
    """
    if any(
        machine and isinstance(machine.discriminant.basis, DecimalSum) for machine in (*classifier.machines, baseline)
    ):
        return None
    # Without a slice, slack segments start at the points, and a graph is sampled at them.
    has_points = classifier.points.shape[1] <= 2
    # A centre that several machines share is stored once.
    centre_rows: dict[bytes, int] = {}

    def index_centres(centres: Floats) -> list[int]:
        return [centre_rows.setdefault(centre.tobytes(), len(centre_rows)) for centre in centres]

    def dump_basis(basis: Basis) -> Json:
        match basis:
            case Monomials(powers, factors, origin):
                arrays = {"powers": powers, "factors": factors, "origin": 0 * powers[0] if origin is None else origin}
                return {"type": "monomials"} | {name: _encode_array(values) for name, values in arrays.items()}
            case BSplines(knots, degree):
                return {"type": "splines", "knots": _encode_array(knots), "degree": degree}
            case Gaussians(centres, lam):
                return {"type": "gaussians", "rows": index_centres(centres), "lam": lam}
            case Sigmoids(centres, lam, theta):
                return {"type": "sigmoids", "rows": index_centres(centres), "lam": lam, "theta": theta}
            case KernelSections(Kernel() as kernel, centres):
                return {"type": "kernel", "rows": index_centres(centres), "kernel": dump_spec(kernel)}
            case FormulaBasis() if isinstance(features, FormulaFeatures):
                return {"type": "formulas", "features": dump_spec(features)}
        raise TypeError(f"basis of type {type(basis).__name__} has no portable form")

    def dump_machine(machine: Machine) -> Json:
        return {
            "basis": dump_basis(machine.discriminant.basis),
            "weights": _encode_array(machine.discriminant.weights),
            "w0": machine.discriminant.w0,
            "noise": machine.discriminant.noise,
            "has_margins": machine.has_margins,
            "slack_rows": [machine.find_slack_rows(side).tolist() if has_points else [] for side in (1, -1)],
        }

    functions = {
        "machines": list(map(dump_machine, classifier.machines)),
        "baseline": baseline and dump_machine(baseline),
    }
    return functions | {
        "task": classifier.task,
        "classes": classifier.classes,
        "levels": choose_levels(classifier) if classifier.task == "regression" else None,
        "centre": _encode_array(classifier.scaling.centre),
        "factor": _encode_array(classifier.scaling.factor),
        "shift": classifier.scaling.shift,
        "points": _encode_array(classifier.points if has_points else sample_points(classifier.points)),
        "centres": _encode_array(np.frombuffer(b"".join(centre_rows))),
    }
