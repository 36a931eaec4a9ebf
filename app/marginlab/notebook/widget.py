"""The widget: the board's document as a synchronised trait, and its requests as custom messages."""

import time
from collections.abc import Mapping, Sequence

import anywidget
import numpy as np
import traitlets
from numpy.typing import NDArray

from marginlab.core.errors import FitFailure
from marginlab.core.i18n import DEFAULT_LANGUAGE, LANGUAGES
from marginlab.core.json import Json
from marginlab.core.server_timing import format_server_timing
from marginlab.core.settings import Settings
from marginlab.learning.arrays import Floats
from marginlab.learning.classifier import Classifier
from marginlab.learning.learner import Learner, Task
from marginlab.learning.scaling import Scale
from marginlab.notebook.bundle import compute_bundle_version
from marginlab.notebook.inputs import parse_problem
from marginlab.notebook.routes import handle_request
from marginlab.services.messages import describe_failure
from marginlab.services.page_files import STATIC_DIRECTORY
from marginlab.services.schemas.fit_request import FitRequest


def _parse_document(document: Json) -> FitRequest:
    return parse_problem(document["problem"], document["dimension"])


class Board(anywidget.AnyWidget):
    """The live board. Its properties are read-only, and give what the board shows now."""

    _esm = (STATIC_DIRECTORY / "notebook/widget.js").read_text(encoding="utf-8")
    _bundle_version = traitlets.Unicode().tag(sync=True)
    # BoardDocument in static/notebook/widget.js. It is one trait so that its parts always change together.
    _document = traitlets.Dict().tag(sync=True)

    def __init__(self, document: Json, label_values: Mapping[str, object]) -> None:
        """`document` has no state yet, and `label_values` has the caller's own value for each of its labels."""
        super().__init__(_document=document | {"state": None}, _bundle_version=compute_bundle_version())
        self._label_values = label_values
        self._timeout_seconds = Settings().fit_seconds
        self._last_fit: tuple[Json, Classifier] | None = None
        self.on_msg(self._answer_request)

    def __repr__(self) -> str:
        detail = f"{len(self.classes)} classes" if self.task == "classification" else self.task
        return f"<Board: {len(self.X)} points, {detail}>"

    @property
    def task(self) -> Task:
        return _parse_document(self._document).task

    @property
    def X(self) -> Floats:
        """The points, with one column per feature that the model trains on."""
        return _parse_document(self._document).X

    @property
    def y(self) -> NDArray[np.generic]:
        """The labels as the values given to `show`, or all as text if any class is new or renamed.

        For a regression it is the targets, and for a density it is empty.
        """
        if (targets := self._document["problem"].get("targets")) is not None:
            return np.array(targets, dtype=np.float64)
        labels = self.labels
        if not set(labels) <= self._label_values.keys():
            return np.array(labels)
        return np.array([self._label_values[label] for label in labels])

    @property
    def labels(self) -> list[str]:
        """The labels as text, as `classifier.predict` returns them."""
        return list(self._document["problem"].get("labels", ()))

    @property
    def classes(self) -> list[str]:
        """The names of the classes, ω1 first."""
        return list(self._document["problem"].get("classes", ()))

    @property
    def axes(self) -> list[str]:
        """The names of the features, at least two, which are empty by default."""
        return list(self._document["axes"])

    @property
    def model(self) -> Learner:
        return _parse_document(self._document).model

    @property
    def scale(self) -> Scale:
        return _parse_document(self._document).scale

    @property
    def classifier(self) -> Classifier:
        """The model fitted to the points. Raises a FitFailure where the board shows no boundary."""
        document = self._document
        if self._last_fit is None or self._last_fit[0] != document["problem"]:
            try:
                self._last_fit = document["problem"], _parse_document(document).fit_classifier()
            except FitFailure as failure:
                failure.add_note(describe_failure(failure, DEFAULT_LANGUAGE)["message"])
                raise
        return self._last_fit[1]

    def _answer_request(self, _widget: object, message: Json, buffers: Sequence[memoryview]) -> None:
        language = message["language"] if message["language"] in LANGUAGES else DEFAULT_LANGUAGE
        start = time.perf_counter()
        status, content = handle_request(message["path"], b"".join(buffers), language, self._timeout_seconds)
        headers = {"Server-Timing": format_server_timing(0, time.perf_counter() - start)}
        self.send({"id": message["id"], "status": status, "headers": headers}, [content])
