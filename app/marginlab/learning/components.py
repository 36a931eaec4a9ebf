"""Self-describing kernels, feature maps and learners.

A subclass with a `type_name` registers itself. The request schema, the page's state and sliders, and the remedies for
an ill-conditioned fit all derive from the Hyperparameter annotations of its dataclass fields.
"""

from dataclasses import MISSING, dataclass, fields
from functools import cache
from typing import Any, ClassVar, get_args, get_type_hints

from marginlab.core.limits import MAX_DEGREE, MAX_MAGNITUDE, MIN_POSITIVE


@dataclass(frozen=True, slots=True)
class Slider:
    """The range of a slider, which is logarithmic if it has no `step`. A typed value may lie outside it."""

    minimum: float
    maximum: float
    step: float | None = None


@dataclass(frozen=True, slots=True)
class Switch:
    """A checkbox that sets a hyperparameter to None while its value is `null_when`."""

    name: str
    null_when: bool
    initial: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Hyperparameter:
    """Describes a numeric field, as `Annotated[float, Hyperparameter(…)]`. By default the value must be positive."""

    # In the API and in saved states.
    name: str
    # A key under page.parameters in the catalogue.
    label: str
    symbol: str = ""
    bounds: tuple[float, float] = (MIN_POSITIVE, MAX_MAGNITUDE)
    # By default, every integer within the bounds.
    slider: Slider | None = None
    # The page's default, where it is not the field's. Saved states omit it, so it must never change.
    initial: float | None = None
    switch: Switch | None = None
    # Whether a request must give a value even though the field has a default.
    is_required: bool = False
    # Whether the page shows its slider only on demand, while it has its default value.
    is_advanced: bool = False
    # Smaller values to try, in order, when a fit is ill conditioned.
    remedy_values: tuple[float, ...] = ()


DEGREE_BOUNDS = (1, MAX_DEGREE)
SIGNED_BOUNDS = (-MAX_MAGNITUDE, MAX_MAGNITUDE)
REMEDY_DEGREES = (5, 3, 2, 1)
REMEDY_REGULARISATION = (100, 1, 0.01)


@dataclass(frozen=True, slots=True)
class ComponentField:
    """A dataclass field. `default` is dataclasses.MISSING if it has none."""

    attribute: str
    annotation: Any
    default: Any
    hyperparameter: Hyperparameter | None

    @property
    def name(self) -> str:
        return self.hyperparameter.name if self.hyperparameter else self.attribute

    @property
    def is_required(self) -> bool:
        return self.default is MISSING or bool(self.hyperparameter and self.hyperparameter.is_required)


@dataclass(frozen=True)
class Component:
    """The base of Kernel, Features and Learner, each of which has its own `registry` of subclasses by type name."""

    type_name: ClassVar[str]
    registry: ClassVar[dict[str, Any]]

    def __init_subclass__(cls, type_name: str | None = None) -> None:
        super().__init_subclass__()
        if type_name is None:
            return
        if type_name in cls.registry:
            raise ValueError(f"type_name {type_name!r} is already registered, by {cls.registry[type_name].__name__}")
        cls.type_name = type_name
        cls.registry[type_name] = cls

    def get_arguments(self) -> dict[str, Any]:
        """Return the value of each hyperparameter, by its name in the API."""
        return {item.name: getattr(self, item.attribute) for item in self.list_fields() if item.hyperparameter}

    @classmethod
    @cache
    def list_fields(cls) -> tuple[ComponentField, ...]:
        plain, annotated = get_type_hints(cls), get_type_hints(cls, include_extras=True)

        def find_hyperparameter(name: str) -> Hyperparameter | None:
            return next((item for item in get_args(annotated[name]) if isinstance(item, Hyperparameter)), None)

        return tuple(
            ComponentField(field.name, plain[field.name], field.default, find_hyperparameter(field.name))
            for field in fields(cls)
        )
