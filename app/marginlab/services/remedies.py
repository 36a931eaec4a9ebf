"""The smallest change that gives a fit, to a request that is ill conditioned or has an unsuitable φ or ν."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from marginlab.core.i18n import Language, Message
from marginlab.core.json import Json
from marginlab.core.limits import MAX_MAGNITUDE, MIN_POSITIVE
from marginlab.learning.components import Component
from marginlab.learning.failures import FitFailure, IllConditioned, InfeasibleNu, NoMargin, OutOfTime, TooManyFeatures
from marginlab.learning.features import Features, GaussianFeatures, PolynomialFeatures
from marginlab.learning.kernels import Kernel, Polynomial, RadialBasis
from marginlab.learning.learner import KernelLearner, Learner
from marginlab.learning.nu_svm import NuSVM
from marginlab.learning.one_class import OneClass
from marginlab.learning.scaling import Scale
from marginlab.learning.svm import SVM
from marginlab.learning.svr import SVR
from marginlab.services.fit import fit_and_trace
from marginlab.services.schemas.components import dump_spec
from marginlab.services.schemas.fit_request import FitRequest

REMEDIABLE_STATUSES = (IllConditioned.status, TooManyFeatures.status, InfeasibleNu.status, NoMargin.status)
LARGER_NU_VALUES = (0.3, 0.5, 0.7, 0.9)


def find_remedy(request: FitRequest, language: Language) -> Json | None:
    """Return the `label`, `scale` and `model` of the first candidate that is fitted and traced without failure.

    The kernel that replaces too large a φ is not fitted, so that the refusal is immediate.
    """
    if features := request.model.get_kernel().get_features():
        try:
            features.count_features(request.X)
        except TooManyFeatures:
            label, model = _replace_with_kernel(request, features)
            return _describe_remedy(label, request.scale, model, language)
    for label, scale, model in (*_list_nu_candidates(request), *_list_candidates(request.model, request.scale)):
        try:
            fit_and_trace(request.model_copy(update={"scale": scale, "model": model, "baseline": False}), language)
        except OutOfTime:
            raise
        except FitFailure:
            continue
        return _describe_remedy(label, scale, model, language)
    return None


def _describe_remedy(label: Message, scale: Scale, model: Learner, language: Language) -> Json:
    return {"label": label.translate(language), "scale": scale, "model": dump_spec(model)}


def _replace_with_kernel(request: FitRequest, features: Features) -> tuple[Message, Learner]:
    """Return a learner whose kernel spans the same monomials as `features`, or else is local as they are."""
    kernel: Kernel
    if isinstance(features, PolynomialFeatures):
        label, kernel = Message("remedies.polynomialKernel", degree=features.degree), Polynomial(features.degree)
    else:
        given_lam = features.lam if isinstance(features, GaussianFeatures) else None
        label, kernel = Message("remedies.radialKernel"), RadialBasis(given_lam or _estimate_lambda(request))
    if isinstance(request.model, KernelLearner):
        return label, replace(request.model, kernel=kernel)
    return label, SVR(kernel) if request.task == "regression" else SVM(kernel, 1.0)


def _estimate_lambda(request: FitRequest) -> float:
    """Return the reciprocal of the total variance, to two digits."""
    lam = 1 / np.clip(request.scaling(request.X).var(axis=0).sum(), MIN_POSITIVE, MAX_MAGNITUDE)
    return float(f"{lam:.2g}")


def _list_nu_candidates(request: FitRequest) -> Iterator[tuple[Message, Scale, Learner]]:
    """Yield a feasible ν, or larger values that may have a margin; and the kernel that separates any points."""
    model, scale = request.model, request.scale
    if not isinstance(model, NuSVM | OneClass):
        return
    radial = replace(model, kernel=RadialBasis(_estimate_lambda(request)))
    if isinstance(model, OneClass):
        yield Message("remedies.radialKernel"), scale, radial
        return
    limit = InfeasibleNu(Fraction(2 * min(Counter(request.labels).values()), len(request.labels))).feasible_nu
    for nu in [*(nu for nu in LARGER_NU_VALUES if model.nu < nu < limit), limit]:
        yield Message("remedies.set", name="ν", value=nu), scale, replace(model, nu=nu)
    yield Message("remedies.radialKernel"), scale, radial


def _list_candidates(model: Learner, scale: Scale) -> Iterator[tuple[Message, Scale, Learner]]:
    # Given weights would define another g on scaled inputs.
    if not model.is_trainable:
        return
    if isinstance(model, SVM) and model.C is None:
        yield Message("remedies.set", name="C", value=100), scale, replace(model, C=100)
    elif scale == "none":
        yield Message("remedies.scale"), "symmetric", model
    for name, value, changed in _list_changes(model):
        if scale == "none":
            yield Message("remedies.scaleAndSet", name=name, value=value), "symmetric", changed
        else:
            yield Message("remedies.set", name=name, value=value), scale, changed


def _list_changes[Changed: Component](component: Changed) -> Iterator[tuple[str | Message, float, Changed]]:
    """Yield a parameter's name, its new value and the result. Regularisation precedes the degree of a nested part."""
    for field in sorted(component.list_fields(), key=lambda field: field.hyperparameter is None):
        current = getattr(component, field.attribute)
        if parameter := field.hyperparameter:
            name = Message("remedies.degree") if field.annotation is int else parameter.symbol
            for value in parameter.remedy_values:
                if current is None or current > value:
                    yield name, value, replace(component, **{field.attribute: value})
        elif isinstance(current, Component):
            for name, value, part in _list_changes(current):
                yield name, value, replace(component, **{field.attribute: part})
