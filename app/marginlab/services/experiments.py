"""The experiments. A stream's first line gives the `total` number of jobs, and each later one how many are `done`."""

from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from marginlab.core.errors import InputError
from marginlab.core.i18n import Language, Message
from marginlab.core.json import Json
from marginlab.geometry.slices import Slice, slice_classifier
from marginlab.learning.arrays import Floats
from marginlab.learning.classifier import encode_labels
from marginlab.learning.failures import FitFailure, OutOfTime, TooManyFeatures
from marginlab.learning.features import PolynomialFeatures
from marginlab.learning.kernels import RadialBasis
from marginlab.learning.learner import Learner
from marginlab.learning.linear import Regression
from marginlab.learning.parzen import Parzen
from marginlab.learning.svm import SVM
from marginlab.services.messages import describe_failure, describe_notes
from marginlab.services.schemas.experiment_schemas import CoverRequest, SearchRequest, SweepRequest
from marginlab.services.schemas.fit_request import FitRequest, HeldOutRequest
from marginlab.services.schemas.fitted import dump_fitted
from marginlab.teaching.experiments import bayes, cover, search, trials
from marginlab.teaching.experiments.validation import Sample, Split, Validation


class JobRunner(Protocol):
    async def __call__[Result, *Arguments](
        self, function: Callable[[*Arguments], Result], /, *arguments: *Arguments
    ) -> Result | FitFailure:
        """Return function(*arguments), or the failure that it raises."""


@dataclass(frozen=True, slots=True, eq=False)
class _Geometry:
    """What a trial returns of its classifier: a sketch if there is a `view`, and `fitted` if `is_portable`."""

    view: Floats | None = None
    plane: Slice | None = None
    is_portable: bool = False


def stream_search(request: SearchRequest, language: Language, run_job: JobRunner) -> AsyncIterator[Json]:
    """Like each stream, this raises an error in the request at once, before any line."""
    grid, whole = _build_grid(request), _build_split(request)
    has_test_set = request.probe_role == "test" and bool(request.probe)
    validation = Validation.create(whole.drop_held_out() if has_test_set else whole, request.folds, request.seed)
    parameter = grid.field.name if grid.field else None

    async def generate_lines() -> AsyncIterator[Json]:
        yield _build_header(validation, len(grid.row_models) * len(validation.splits)) | {
            "C": grid.C,
            "parameter": parameter,
            "values": grid.values,
            "lambda": grid.values if parameter == "lambda" else (),
        }
        done_count, scored_cells, is_complete = 0, [], True
        for row, model in enumerate(grid.row_models):
            folds: list[Sequence[search.Outcome]] = []
            for split in validation.splits:
                result = await run_job(search.count_errors_per_C, model, split, grid.C)
                folds.append([result] * len(grid.C) if isinstance(result, FitFailure) else result)
                done_count += 1
                yield {"done": done_count}
            cells = [search.pool_outcomes(outcomes) for outcomes in zip(*folds, strict=True)]
            scored_cells += [(cell, column, row) for column, cell in enumerate(cells) if isinstance(cell, int)]
            is_complete &= not any(isinstance(cell, OutOfTime) for cell in cells)
            rates = (cell / validation.point_count if isinstance(cell, int) else cell for cell in cells)
            yield {"done": done_count, "row": row, "cells": [_describe_error_rate(rate, language) for rate in rates]}
        if scored_cells and is_complete:
            # A tie goes to the smallest C, then the smallest λ or p, which give the smoothest boundary.
            _, column, row = min(scored_cells)
            line: Json = {"done": done_count, "best": {"row": row, "column": column}}
            if has_test_set:
                rate = await run_job(whole.compute_error_rate, grid.build_learner(row, column))
                line["test"] = _describe_error_rate(rate, language)
            yield line

    return generate_lines()


def _build_grid(request: SearchRequest) -> search.Grid:
    model = request.model
    if not isinstance(model, SVM):
        raise InputError(Message("experiments.needsSvm"))
    fields, name = search.list_searchable_fields(model.kernel), request.parameter
    if name is None and isinstance(model.kernel, RadialBasis):
        name = "lambda"
    if name is not None and name not in fields:
        raise InputError(Message("experiments.unknownParameter", name=name))
    field = None if name is None else fields[name]
    if not request.refine:
        return search.build_coarse_grid(model, field)
    if model.C is None:
        raise InputError(Message("experiments.needsSoftMargin"))
    return search.build_fine_grid(model, field)


def stream_degrees(request: SweepRequest, language: Language, run_job: JobRunner) -> AsyncIterator[Json]:
    if not request.model.is_trainable:
        raise InputError(Message("experiments.needsTraining"))
    if isinstance(request.model, Parzen):
        raise InputError(Message("experiments.needsFeatures"))
    variants = [
        (
            {"degree": degree, "weights": trials.count_weights(request.dimension, degree)},
            request.model.replace_features(PolynomialFeatures(degree)),
        )
        for degree in trials.DEGREES
    ]
    geometry = _Geometry(
        request.resolved_view if request.slice or request.dimension <= 2 else None,
        request.slice.plane if request.slice else None,
        request.portable and request.dimension > 2,
    )
    return _stream_trials(_build_validation(request), variants, geometry, language, run_job)


def stream_priors(request: SweepRequest, language: Language, run_job: JobRunner) -> AsyncIterator[Json]:
    if not isinstance(request.model, Regression):
        raise InputError(Message("experiments.needsPrior"))
    variants = [({"sigma2": sigma2}, replace(request.model, sigma2=sigma2)) for sigma2 in trials.VARIANCES]
    return _stream_trials(_build_validation(request), variants, _Geometry(), language, run_job)


async def stream_cover(request: CoverRequest, language: Language, run_job: JobRunner) -> AsyncIterator[Json]:
    sizes = cover.list_sample_sizes(request.d) if request.trials else []
    curves = [{"d": d, "shares": cover.compute_curve(d)} for d in sorted({*request.curves, request.d})]
    yield {"total": len(sizes), "d": request.d, "curves": curves}
    for done_count, n in enumerate(sizes, 1):
        result = await run_job(cover.count_separable, n, request.d, request.trials, request.seed)
        fields = describe_failure(result, language) if isinstance(result, FitFailure) else {"separable": result}
        yield {"done": done_count, "n": n} | fields


def decide_separability(request: FitRequest, language: Language) -> Json:
    request.require_task("classification")
    training_set = request.build_training_set()
    X = training_set.X
    try:
        space = cover.find_feature_space(request.model.get_kernel(), X)
    except TooManyFeatures as failure:
        return describe_failure(failure, language)
    if space is None:
        return {"n": len(X), "has_feature_space": False}
    results = [cover.decide_separability(space.kernel, space.basis, X, y) for y in training_set.binary_labels]
    return {
        "n": len(X),
        "has_feature_space": True,
        "d": space.size,
        "share": 1.0 if space.size is None else cover.compute_separable_fraction(len(X), space.size),
        "machines": [
            {"positive": name, "separable": result.separable, "witness": result.witness}
            for name, result in zip(training_set.classes, results, strict=False)
        ],
    }


def compare_with_bayes(request: HeldOutRequest, language: Language) -> Json:
    response: Json = {"bayes_error": bayes.BAYES_ERROR, "is_sample": False}
    if len(set(request.labels)) != 2:
        return response
    split = _build_split(request)
    if (means := bayes.infer_class_means(Sample(split.training_set.points, split.training_set.targets))) is None:
        return response
    response |= {"is_sample": True, "means": means, "tested": len(request.probe)}
    try:
        errors = bayes.compare_with_bayes(request.fit_classifier(), means, split.held_out)
    except FitFailure as failure:
        return response | {"status": failure.status, "failure": describe_failure(failure, language)["message"]}
    return response | {"status": "ok", "errors": errors}


def _build_split(request: HeldOutRequest) -> Split:
    training_set = request.build_training_set()
    return Split(training_set, Sample(request.probe_points, encode_labels(request.probe_labels, training_set.classes)))


def _build_validation(request: SweepRequest) -> Validation:
    return Validation.create(_build_split(request), request.folds, request.seed)


def _build_header(validation: Validation, job_count: int) -> Json:
    return {"total": job_count, "folds": len(validation.folds), "tested": validation.point_count}


def _describe_error_rate(rate: float | FitFailure, language: Language) -> Json:
    return describe_failure(rate, language) if isinstance(rate, FitFailure) else {"status": "ok", "error": rate}


def _run_trial(learner: Learner, validation: Validation, geometry: _Geometry, language: Language) -> Json:
    """Return the fields of one trial's line, or raise a FitFailure."""
    trial = trials.run_trial(learner, validation)
    classifier, error_rate = trial.classifier, _describe_error_rate(trial.validation_error, language)
    fields: Json = {
        "status": "ok",
        "training_error": classifier.training_error,
        "validation": error_rate,
        "norm": trial.norm,
        "notes": describe_notes(classifier.notes, language),
        "sketch": None,
    }
    if geometry.view is not None:
        drawn = slice_classifier(classifier, geometry.plane) if geometry.plane else classifier
        fields["sketch"] = trials.build_sketch(drawn, geometry.view)
    return fields | ({"fitted": dump_fitted(classifier)} if geometry.is_portable else {})


async def _stream_trials(
    validation: Validation,
    variants: Sequence[tuple[Json, Learner]],
    geometry: _Geometry,
    language: Language,
    run_job: JobRunner,
) -> AsyncIterator[Json]:
    yield _build_header(validation, len(variants)) | {"view": geometry.view}
    for done_count, (fields, learner) in enumerate(variants, 1):
        result = await run_job(_run_trial, learner, validation, geometry, language)
        outcome = describe_failure(result, language) if isinstance(result, FitFailure) else result
        yield {"done": done_count} | fields | outcome
