"""Other views of a classifier: its network, its feature space and its weight space."""

from contextlib import suppress
from typing import Literal

import numpy as np
from pydantic import Field

from marginlab.core.errors import InputError
from marginlab.core.i18n import Language, Message
from marginlab.core.json import Json
from marginlab.geometry import lift
from marginlab.geometry.section import build_section
from marginlab.learning.bases import Monomials
from marginlab.learning.failures import NeedTwoClasses, NotSeparable
from marginlab.learning.kernels import Explicit, Linear
from marginlab.learning.learner import TASKS
from marginlab.learning.machine import Machine
from marginlab.learning.svm import SVM
from marginlab.services.schemas.components import ModelSpec
from marginlab.services.schemas.fields import LargeReal
from marginlab.services.schemas.fit_request import FitRequest, MachineRequest, render_in_notation
from marginlab.teaching import network, notation, weight_space


class NetworkRequest(MachineRequest):
    """A problem of any task."""

    supported_tasks = TASKS


class SpaceRequest(NetworkRequest):
    """A problem, and which plot of it to compute."""

    kind: Literal["lift", "surface"] = Field("lift", description="The plot to compute where both exist.")


class WeightsRequest(FitRequest):
    """Points of two classes. The model is not used: the optimum is always that of the linear hard margin."""

    supported_tasks = ("classification",)

    model: ModelSpec = Field(default_factory=lambda: SVM(Linear()))
    include: tuple[LargeReal, LargeReal] | None = Field(
        None, description="1-D: a (w, w0) that the window must contain."
    )


@render_in_notation
@np.errstate(all="ignore")
def build_network_view(request: NetworkRequest, language: Language) -> Json:
    classifier, model = request.fit_classifier(), request.model
    kernel = None if isinstance(model.get_kernel(), Explicit) else model.get_kernel()
    index = request.find_machine_index(classifier.classes)
    numbers = request.point_numbers if kernel else None
    formula = network.format_discriminant(classifier.machines[index], numbers, not model.is_trainable)
    return {
        "status": "ok",
        "classes": classifier.classes,
        "latex": notation.localise_latex(formula, language),
        "mathml": notation.render_mathml(formula, language),
        "shown": index,
        "alpha_rebuilds_g": all(m.multipliers.rebuilds_g for m in classifier.machines if kernel and m.multipliers),
        "network": network.build_network(classifier, kernel, index),
    }


@np.errstate(all="ignore")
def build_space_view(request: SpaceRequest, _language: Language) -> Json:
    classifier = request.fit_classifier()
    if not len(classifier.points):
        raise NeedTwoClasses
    index = request.find_machine_index(classifier.classes)
    machine = classifier.machines[index]
    features = lift.find_lifted_features(machine) if classifier.classes else None
    kinds = ["lift"] * (features is not None) + ["surface"] * (request.dimension > 1)
    response: Json = {"status": "ok", "classes": classifier.classes, "shown": index, "kinds": kinds}
    response["support"] = machine.multipliers.support if machine.multipliers else []
    section = build_section(classifier, request.slice.plane if request.slice else None)
    if features is not None and (request.kind == "lift" or request.dimension == 1):
        lifted = lift.build_lift(classifier, section, index, features)
        return response | {"lift": lifted, "features": _list_terms(machine)}
    return response | ({"surface": lift.build_surface(section.classifier, index)} if kinds else {})


def _list_terms(machine: Machine) -> list[Json] | None:
    """Return the monomials as /api/fit takes them, since those of a kernel are not in the request."""
    basis = machine.feature_form.basis
    if not isinstance(basis, Monomials):
        return None
    return [{"powers": powers, "factor": factor} for powers, factor in zip(basis.powers, basis.factors, strict=True)]


@np.errstate(all="ignore")
def build_weights_view(request: WeightsRequest, _language: Language) -> Json:
    training_set = request.build_training_set()
    if len(training_set.classes) > 2:
        raise InputError(Message("request.needsTwoClasses"))
    response: Json = {"status": "ok", "classes": training_set.classes, "scaling": training_set.scaling, "optimum": None}
    weights = None
    with suppress(NotSeparable):
        optimum = training_set.train_machine(SVM(Linear()), 0)
        assert optimum.w is not None
        response["optimum"] = {"w": optimum.w, "w0": optimum.w0, "margin": optimum.margin}
        weights = np.append(optimum.w, optimum.w0)
    if request.dimension == 1:
        x, y = training_set.X[:, 0], training_set.binary_labels[0]
        included = None if request.include is None else np.array(request.include)
        response["regions"] = weight_space.compute_regions(x, y, weights, included)
    return response
