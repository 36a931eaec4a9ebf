"""Marking a student's answer."""

from dataclasses import replace
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from marginlab.core.errors import InputError
from marginlab.core.i18n import Language, Message, translate
from marginlab.core.json import Json
from marginlab.core.limits import MAX_NUMBER_LENGTH, MAX_POINTS, MAX_WEIGHTS
from marginlab.geometry import axis, plane
from marginlab.geometry.lift import LEVELS
from marginlab.geometry.section import build_section
from marginlab.learning.arrays import Floats
from marginlab.learning.classifier import Classifier, TrainingSet
from marginlab.learning.machine import Discriminant, Machine
from marginlab.learning.nu_svm import NuSVM
from marginlab.learning.svm import SVM
from marginlab.services.schemas.fields import Schema
from marginlab.services.schemas.fit_request import MachineRequest, render_in_notation
from marginlab.teaching.marking import mark_multipliers, mark_weights
from marginlab.teaching.notation import render_mathml
from marginlab.teaching.nu_marking import mark_nu_answer
from marginlab.teaching.problem import Problem
from marginlab.teaching.solution import Solution
from marginlab.teaching.student_answer import StudentAnswer
from marginlab.teaching.worked.context import format_features

NumberText = Annotated[str, Field(max_length=MAX_NUMBER_LENGTH, coerce_numbers_to_str=True, examples=["8/3", "2.67"])]


class TypedAnswer(Schema):
    """α with or without w0, or w with w0. Send numbers as they were typed: "2.70" is more precise than 2.7."""

    alpha: list[NumberText] | None = Field(None, max_length=MAX_POINTS, fail_fast=True, description="One per point.")
    w: list[NumberText] | None = Field(None, max_length=MAX_WEIGHTS, description="One per feature, in the order of φ.")
    w0: NumberText | None = None

    @model_validator(mode="after")
    def _validate_kind(self) -> Self:
        if (self.alpha is None) == (self.w is None) or (self.w is not None and self.w0 is None):
            raise InputError(Message("request.alphaOrWeights"))
        return self


class CheckRequest(MachineRequest):
    """A problem for an SVM or a ν-SVM, and an answer to it."""

    answer: TypedAnswer | None = Field(None, description="Without one, only the features that w needs are returned.")

    @model_validator(mode="after")
    def _validate_learner(self) -> Self:
        if not isinstance(self.model, SVM | NuSVM):
            raise InputError(Message("request.uncheckedModel", model=self.model.type_name))
        return self


@render_in_notation
@np.errstate(all="ignore")
def check_answer(request: CheckRequest, language: Language) -> Json:
    training_set, typed = request.build_training_set(), request.answer
    index = request.find_machine_index(training_set.classes)
    problem = Problem.create(request.model, training_set, index)
    feature_map = (problem.exact or problem).feature_map
    names = format_features(feature_map) if feature_map and feature_map.factors is not None else None
    response: Json = {"status": "ok", "features": names and [render_mathml(name, language) for name in names]}
    if typed is None:
        return response
    if typed.alpha is None and names is None:
        raise InputError(Message("request.noWeights"))
    field, count = ("w", len(names or ())) if typed.alpha is None else ("alpha", len(request.points))
    answer = StudentAnswer.parse(typed.alpha or typed.w or [], typed.w0)
    if len(answer.values) != count:
        raise InputError(Message("request.answerLength", field=field, count=count))
    solution = Solution.create(problem, training_set.train_machine(request.model, index))
    mark, inputs = mark_weights if typed.alpha is None else mark_multipliers, (solution, answer, request.point_numbers)
    result = mark_nu_answer(mark, problem, *inputs) if isinstance(request.model, NuSVM) else mark(problem, *inputs)
    response |= {"verdict": result.verdict, "message": translate(f"marking.verdicts.{result.verdict}", language)}
    response["findings"] = [
        {"condition": item.condition} | item.prose.render_json(language) for item in result.findings
    ]
    return response | _trace_discriminant(result.g, training_set, problem.y, request)


def _trace_discriminant(g: Discriminant, training_set: TrainingSet, y: Floats, request: CheckRequest) -> Json:
    """Trace g = 0 and, by shifting g, g = ±1. In 1-D, return the graph of g. Above 2-D, a slice is needed."""
    if (request.dimension > 2 and not request.slice) or not np.isfinite(g(training_set.X)).all():
        return {}
    view, slice_plane = request.resolved_view, request.slice.plane if request.slice else None
    binary_set = replace(training_set, classes=("+", "-"), targets=(y < 0).astype(np.intp))

    def shift_level(level: float) -> Classifier:
        shifted = replace(g, w0=g.w0 - level)
        machine = Machine(shifted, shifted, y, shifted(training_set.X), None, None)
        return build_section(binary_set.build_classifier([machine]), slice_plane).classifier

    if len(view) == 1:
        classifier = shift_level(0)
        return {"curve": axis.trace_graph(classifier, classifier.machines[0], view).curve}
    contours = {name: plane.trace(shift_level(level), view) for name, level in LEVELS.items()}
    return {"lines": {name: traced.machines[0].lines["boundary"] for name, traced in contours.items()}}
