"""The schema of a request's `model`, derived from the registered learners, kernels and features."""

import operator
from collections.abc import Mapping
from functools import cache, reduce
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, Field, GetPydanticSchema, create_model, model_validator

from marginlab.core.errors import InputError
from marginlab.core.formula_tokens import MAX_FORMULAS, MAX_PARAMETERS
from marginlab.core.i18n import Message
from marginlab.core.json import Json
from marginlab.core.limits import (
    MAX_CLASSES,
    MAX_DEGREE,
    MAX_DIMENSION,
    MAX_LABEL_LENGTH,
    MAX_MAGNITUDE,
    MAX_TERMS,
    MAX_WEIGHTS,
    MIN_POSITIVE,
)
from marginlab.learning import features
from marginlab.learning.components import Component, ComponentField
from marginlab.learning.features import Features
from marginlab.learning.formulas import FormulaFeatures
from marginlab.learning.kernels import Explicit, Kernel
from marginlab.learning.learner import Learner
from marginlab.services.schemas.fields import LargeReal, Real, RealRange, Schema

_NAME_SUFFIXES: dict[type[Component], str] = {Kernel: "Kernel", Features: "Features", Learner: "Model"}


class Term(Schema):
    """factor · x1^powers[0] · x2^powers[1] · …"""

    powers: list[Annotated[int, Field(ge=0, le=MAX_DEGREE)]] = Field(min_length=1, max_length=MAX_DIMENSION)
    factor: Real = 1.0

    @model_validator(mode="after")
    def _validate_degree(self) -> Self:
        if sum(self.powers) > MAX_DEGREE:
            raise InputError(Message("request.degreeTooHigh", limit=MAX_DEGREE))
        return self


def _build_terms(terms: list[Term]) -> tuple[features.Term, ...]:
    return tuple(features.Term(tuple(term.powers), term.factor) for term in terms)


_ClassWeights = Annotated[
    dict[Annotated[str, Field(max_length=MAX_LABEL_LENGTH)], Annotated[float, RealRange(MIN_POSITIVE, MAX_MAGNITUDE)]],
    Field(max_length=MAX_CLASSES),
]

# The schema of each field that is not a hyperparameter, by its annotation.
_STRUCTURED_TYPES: dict[Any, Any] = {
    float: LargeReal,
    # The parser limits a formula's length, so that the error has a position.
    str: str,
    tuple[str, ...]: Annotated[list[str], Field(min_length=1, max_length=MAX_FORMULAS), AfterValidator(tuple)],
    dict[str, float] | None: Annotated[dict[str, Real], Field(max_length=MAX_PARAMETERS)] | None,
    Mapping[str, float] | None: _ClassWeights | None,
    tuple[float, ...]: Annotated[list[LargeReal], Field(max_length=MAX_WEIGHTS), AfterValidator(tuple)],
    tuple[features.Term, ...]: Annotated[
        list[Term], Field(min_length=1, max_length=MAX_TERMS), AfterValidator(_build_terms)
    ],
}


@cache
def _build_union(family: type[Component]) -> Any:
    """Return the type that validates a spec of any class in `family`, and gives the instance."""
    choices = reduce(operator.or_, (_build_spec(item, _NAME_SUFFIXES[family]) for item in family.registry.values()))
    return Annotated[choices, Field(discriminator="type")]


@cache
def _build_spec(component_class: Any, name_suffix: str) -> Any:
    def build_component(spec: Schema) -> Any:
        arguments = {name: value for name, value in spec.__dict__.items() if name != "type"}
        if "kernel" in arguments:
            kernel, explicit = arguments["kernel"], arguments.pop("features")
            if (kernel is None) == (explicit is None):
                raise InputError(Message("request.kernelOrFeatures"))
            arguments["kernel"] = kernel or Explicit(explicit)
        return component_class(**arguments)

    return Annotated[_build_schema(component_class, name_suffix), AfterValidator(build_component)]


def _build_schema(component_class: type[Component], name_suffix: str) -> type[Schema]:
    definitions: dict[str, Any] = {"type": (Literal[component_class.type_name], ...)}
    for field in component_class.list_fields():
        definitions |= _define_field(field)
    name = component_class.__name__.removesuffix(name_suffix) + name_suffix
    return create_model(name, __base__=Schema, __doc__=component_class.__doc__, **definitions)


def _define_field(field: ComponentField) -> dict[str, Any]:
    if field.annotation is Kernel:
        return {"kernel": (_build_union(Kernel) | None, None), "features": (_build_union(Features) | None, None)}
    annotation: Any
    if field.hyperparameter:
        low, high = field.hyperparameter.bounds
        is_integer = field.annotation is int
        annotation = Annotated[int, Field(ge=low, le=high)] if is_integer else Annotated[float, RealRange(low, high)]
        if type(None) in get_args(field.annotation):
            annotation |= None
    elif field.annotation is Features:
        annotation = _build_union(Features)
    elif not (annotation := _STRUCTURED_TYPES.get(field.annotation)):
        raise TypeError(f"field {field.attribute!r} of type {field.annotation} needs a Hyperparameter annotation")
    return {field.attribute: (annotation, Field(... if field.is_required else field.default, alias=field.name))}


def dump_spec(component: Component) -> Json:
    """Return the spec that validates to `component`."""
    spec: Json = {"type": component.type_name}
    for field in component.list_fields():
        value = getattr(component, field.attribute)
        if isinstance(value, Explicit):
            spec |= {"kernel": None, "features": dump_spec(value.features)}
        elif isinstance(value, Kernel):
            spec |= {"kernel": dump_spec(value), "features": None}
        elif value is not None or field.hyperparameter:
            spec[field.name] = dump_spec(value) if isinstance(value, Component) else value
    return spec


# The registries are read when the first request schema is built. A class must be defined before then.
ModelSpec = Annotated[Learner, GetPydanticSchema(lambda _, handler: handler.generate_schema(_build_union(Learner)))]
KernelSpec = Annotated[Kernel, GetPydanticSchema(lambda _, handler: handler.generate_schema(_build_union(Kernel)))]
FormulaFeaturesSpec = Annotated[
    FormulaFeatures,
    GetPydanticSchema(
        lambda _, handler: handler.generate_schema(_build_spec(FormulaFeatures, _NAME_SUFFIXES[Features]))
    ),
]
