"""Training step by step: the steps of a run, and the classifier at some of them."""

from dataclasses import replace
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, FiniteFloat, model_validator

from marginlab.core.errors import InputError
from marginlab.core.i18n import Language, Message
from marginlab.core.json import Json
from marginlab.learning.failures import IllConditioned
from marginlab.learning.learner import TASKS, Learner
from marginlab.learning.linear import Perceptron
from marginlab.learning.nu_svm import NuSVM
from marginlab.learning.one_class import OneClass
from marginlab.learning.svm import SVM
from marginlab.learning.svr import SVR
from marginlab.services.messages import describe_notes
from marginlab.services.schemas.fit_request import MachineRequest
from marginlab.services.trace import add_geometry, list_positive_classes
from marginlab.teaching.steps.runs import PerceptronRun, Run
from marginlab.teaching.steps.smo_runs import MAX_STEPPED_POINTS, NuSVMRun, OneClassRun, SVMRun, SVRRun

MAX_FRAMES = 16

_RUNS: dict[type[Learner], type[Run[Any]]] = {
    SVM: SVMRun,
    NuSVM: NuSVMRun,
    OneClass: OneClassRun,
    SVR: SVRRun,
    Perceptron: PerceptronRun,
}

Alpha = Annotated[list[FiniteFloat], Field(max_length=MAX_STEPPED_POINTS, fail_fast=True)]


class StepsRequest(MachineRequest):
    """A problem for a learner with a dual, or for the perceptron, of at most 1,000 points."""

    supported_tasks = TASKS

    def create_run(self) -> tuple[Run[Any], int]:
        """Return the run and the index of its machine, or raise an InputError if the model has no steps to show."""
        if type(self.model) not in _RUNS:
            raise InputError(Message("steps.needsLearner"))
        training_set = self.build_training_set()
        index = self.find_machine_index(training_set.classes)
        return _RUNS[type(self.model)](self.model, training_set, index), index

    @model_validator(mode="after")
    def _validate_size(self) -> Self:
        if len(self.points) > MAX_STEPPED_POINTS:
            raise InputError(Message("steps.tooManyPoints", count=len(self.points), limit=MAX_STEPPED_POINTS))
        return self


class FramesRequest(StepsRequest):
    """A problem, and the multipliers at the steps to trace."""

    alphas: list[Alpha] = Field(
        max_length=MAX_FRAMES, description="For each step, one α per point, or α - α* in a regression."
    )

    @model_validator(mode="after")
    def _validate_alphas(self) -> Self:
        if any(len(alpha) != len(self.points) for alpha in self.alphas):
            raise InputError(Message("request.rowLength", field="alphas", count=len(self.points)))
        if self.task != "regression" and any(min(alpha, default=0) < 0 for alpha in self.alphas):
            raise InputError(Message("steps.negativeAlpha"))
        return self


@np.errstate(all="ignore")
def list_steps(request: StepsRequest, _language: Language) -> Json:
    run, index = request.create_run()
    return {"status": "ok"} | run.describe_steps(run.training_set.train_machine(request.model, index))


@np.errstate(all="ignore")
def trace_frames(request: FramesRequest, language: Language) -> Json:
    run, index = request.create_run()
    training_set, classes = run.training_set, run.training_set.classes
    if len(classes) > 2:
        training_set = replace(training_set, classes=(classes[index], ""), targets=(run.y < 0).astype(np.intp))
    frames = []
    for alpha in map(np.array, request.alphas):
        machine = run.build_machine(alpha)
        if not np.isfinite(machine.g).all():
            raise IllConditioned
        classifier = training_set.build_classifier([machine])
        (positive,) = list_positive_classes(classifier)
        fields: Json = {"positive": positive, "g": machine.g} | run.describe_multipliers(alpha, machine)
        frame: Json = {
            "status": "ok",
            "task": classifier.task,
            "notes": describe_notes(classifier.notes, language),
            "machines": [fields],
            "predicted": classifier.get_labels(classifier.predicted) if classes else [],
        }
        if "slack" in fields:
            frame["outliers"] = np.flatnonzero(fields["slack"])
        add_geometry(frame, request, classifier)
        if len(classes) > 2:
            frame["machines"] = [fields if name == positive else {"positive": name} for name in classes]
        frames.append(frame | {"classes": classes})
    return {"status": "ok", "frames": frames}
