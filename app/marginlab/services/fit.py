"""Train a model and trace its contours."""

import time
from contextlib import suppress
from dataclasses import replace

import numpy as np

from marginlab.core.deadline import enforce_time_limit
from marginlab.core.i18n import Language
from marginlab.core.json import Json
from marginlab.learning.baseline import fit_baseline
from marginlab.learning.bases import Gaussians, Monomials
from marginlab.learning.classifier import Classifier
from marginlab.learning.failures import FitFailure, InfeasibleNu, NotSeparable
from marginlab.learning.features import GaussianFeatures
from marginlab.learning.formula_failures import InvalidFormula
from marginlab.learning.learner import Learner
from marginlab.learning.machine import Machine
from marginlab.learning.nu_svm import NuSVM
from marginlab.learning.svr import SVR
from marginlab.services.levels import choose_levels
from marginlab.services.messages import describe_failure, describe_notes
from marginlab.services.schemas.fit_request import FitRequest
from marginlab.services.schemas.fitted import dump_fitted
from marginlab.services.trace import MAX_BASELINE_SECONDS, add_geometry, list_positive_classes


def describe_fit_failure(failure: FitFailure, language: Language) -> Json:
    response: Json = describe_failure(failure, language) | {"notes": [], "machines": []}
    if isinstance(failure, NotSeparable | InvalidFormula):
        response["witness"] = failure.witness
    if isinstance(failure, InfeasibleNu):
        response["max_nu"] = failure.feasible_nu
    return response | {"classes": [], "predicted": [], "probe_predicted": [], "training_error": None}


def fit_and_trace(request: FitRequest, language: Language) -> Json:
    """Return the response of /api/fit, or raise a FitFailure."""
    classifier, model = request.fit_classifier(), request.model
    pairs = zip(list_positive_classes(classifier), classifier.machines, strict=True)
    response = {
        "status": "ok",
        "notes": describe_notes(classifier.notes, language),
        "classes": classifier.classes,
        "task": classifier.task,
        "machines": [_describe_machine(positive, machine, model) for positive, machine in pairs],
        "scaling": classifier.scaling,
    } | _describe_errors(classifier)
    if isinstance(features := model.get_kernel().get_features(), GaussianFeatures):
        basis = classifier.machines[0].feature_form.basis
        assert isinstance(basis, Gaussians)
        response["centres"] = classifier.scaling.inverse_transform(basis.centres)
    add_geometry(response, request, classifier)
    baseline = None
    if request.baseline and isinstance(model, SVR):
        response["baseline"] = None
        with suppress(FitFailure), enforce_time_limit(MAX_BASELINE_SECONDS, time.thread_time):
            baseline, response["baseline"] = _fit_and_trace_baseline(request, model, classifier)
    if request.portable:
        response["fitted"] = dump_fitted(classifier, features, baseline)
    return response


def _describe_errors(classifier: Classifier) -> Json:
    if classifier.classes:
        return {"predicted": classifier.get_labels(classifier.predicted), "training_error": classifier.training_error}
    fields: Json = {"predicted": [], "training_error": None}
    if classifier.task == "regression":
        fields["rmse"] = classifier.rmse
    if classifier.machines[0].multipliers:
        fields["outliers"] = classifier.outliers
    return fields


def _fit_and_trace_baseline(request: FitRequest, model: SVR, classifier: Classifier) -> tuple[Machine, Json]:
    """Return least squares on the SVR's φ, and its fields, traced at the SVR's levels; or raise a FitFailure."""
    machine, is_regularised = fit_baseline(model, classifier.scaling(classifier.points), classifier.machines[0].y)
    baseline = replace(classifier, machines=(machine,))
    fields: Json = {"g": machine.g, "rmse": baseline.rmse, "is_regularised": is_regularised}
    add_geometry(
        {"machines": [fields]}, request.model_copy(update={"fill": False}), baseline, choose_levels(classifier)
    )
    return machine, fields


def _describe_machine(positive: str | None, machine: Machine, model: Learner) -> Json:
    has_classes = positive is not None
    fields: Json = {
        "positive": positive,
        "g": machine.g,
        "w0": machine.w0,
        "w": machine.w,
        "norm": machine.norm,
        "closest": float((machine.y * machine.g).min()) if has_classes and len(machine.y) else None,
    }
    if isinstance((g := machine.discriminant).basis, Monomials):
        fields["expansion"] = {
            "origin": np.zeros(g.basis.powers.shape[1]) if g.basis.origin is None else g.basis.origin,
            "powers": g.basis.powers,
            "coefficients": g.weights * g.basis.factors,
            "constant": g.w0,
        }
    if svm := machine.multipliers:
        regulariser = None if machine.norm is None else machine.norm**2 / 2
        penalty = float(svm.bounds @ svm.slack) if svm.C else 0.0
        fields |= {
            "alpha": svm.alpha,
            "slack": svm.slack,
            "support": svm.support,
            "bounded": svm.bounded,
            "alpha_rebuilds_g": svm.rebuilds_g,
            "margin": machine.margin if has_classes else None,
            "objective": {"regulariser": regulariser, "penalty": penalty},
            "certificate": svm.certificate,
        }
        if has_classes:
            fields["on_margin"] = machine.on_margin
        if isinstance(model, NuSVM):
            fields["C"] = svm.C
        elif isinstance(model, SVR):
            fields["signs"] = svm.signs
    return fields
