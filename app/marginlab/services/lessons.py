"""Lessons. The files are read on each call, so that a lecturer's edit shows without a restart."""

from pathlib import Path

import numpy as np
from pydantic import Field

from marginlab.core.errors import InputError
from marginlab.core.i18n import Language, Message
from marginlab.core.json import Json
from marginlab.core.notation import use_notation
from marginlab.learning.failures import NeedPoints, NeedTwoClasses
from marginlab.learning.learner import TASKS
from marginlab.services.schemas.fit_request import HeldOutRequest, MachineRequest
from marginlab.teaching.lesson import BUILT_IN_DIRECTORY, Lesson, list_lesson_paths, read_lesson, sanitise_file_name
from marginlab.teaching.placeholders import LessonContext
from marginlab.teaching.problem import Problem


class BoardRequest(MachineRequest, HeldOutRequest):
    """The board whose values a lesson includes. Its test points go in `probe`."""

    supported_tasks = TASKS

    hidden: bool = Field(False, description="Put a question mark for every value that reveals the solution.")


def list_lessons(custom_directory: Path | None, language: Language) -> Json:
    lessons: list[Json] = []
    for name, path in list_lesson_paths(custom_directory).items():
        try:
            lessons.append({"id": name, "title": read_lesson(path).get_translation(language).title})
        except InputError as error:
            lessons.append({"id": name, "title": name, "problem": error.message.translate(language)})
    return {"lessons": lessons}


def _find_path(name: str, custom_directory: Path | None) -> Path | None:
    """A `name` that is a number finds the lesson whose id starts with it."""
    paths = list_lesson_paths(custom_directory)
    numbered = (path for key, path in paths.items() if name.isdecimal() and key.startswith(f"{name.zfill(2)}-"))
    return paths.get(name) or next(numbered, None)


def find_lesson(name: str, custom_directory: Path | None) -> Lesson:
    if path := _find_path(name, custom_directory):
        return read_lesson(path)
    raise InputError(Message("request.unknownLesson", name=name[:100]))


def _find_shortest_id(lesson: Lesson) -> str:
    name = sanitise_file_name(lesson.path.stem)
    number = name.partition("-")[0].lstrip("0")
    # The built-in lessons come first, so the lesson's own directory is the only other that could have this number.
    custom_directory = None if lesson.path.parent == BUILT_IN_DIRECTORY else lesson.path.parent
    return number if _find_path(number, custom_directory) == lesson.path else name


def describe_lesson(lesson: Lesson, language: Language) -> Json:
    return {
        "id": sanitise_file_name(lesson.path.stem),
        "link": _find_shortest_id(lesson),
        "title": lesson.get_translation(language).title,
        "live": lesson.is_live(language),
        "state": lesson.build_state(language),
        "controls": lesson.file.controls,
        "warnings": lesson.list_warnings(language),
    } | lesson.render_text(language, None)


@np.errstate(all="ignore")
def render_lesson_text(lesson: Lesson, request: BoardRequest, language: Language) -> Json:
    with use_notation(request.notation):
        return lesson.render_text(language, _build_context(request))


def _build_context(request: BoardRequest) -> LessonContext | None:
    try:
        training_set = request.build_training_set()
    except NeedTwoClasses, NeedPoints:
        return None
    index = request.find_machine_index(training_set.classes)
    classifier = None if request.hidden else request.try_fit_classifier()
    predicted = classifier.predict(request.probe_points) if classifier and classifier.classes and request.probe else []
    error_count = sum(label != expected for label, expected in zip(predicted, request.probe_labels, strict=False))
    problem = Problem.create(request.model, training_set, index)
    return LessonContext(
        request.task, problem, classifier, index, (error_count, len(predicted)), request.dimension, len(request.probe)
    )
