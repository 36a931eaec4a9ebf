"""/api/lessons."""

from functools import partial

from fastapi import Request, Response

from marginlab.services import lessons
from marginlab.web.jobs import get_settings
from marginlab.web.routing import create_api_router, create_json_response, negotiate_language, respond_with_service

_NO_CACHE = {"Cache-Control": "no-cache", "Vary": "Accept-Language"}

router = create_api_router()


@router.get("/lessons")
def get_lessons(request: Request) -> Response:
    """List the lessons in order. One whose file is invalid has a `problem` that gives the cause."""
    content = lessons.list_lessons(get_settings(request).lessons, negotiate_language(request))
    return create_json_response(content, headers=_NO_CACHE)


@router.get("/lessons/{name}")
def get_lesson(name: str, request: Request) -> Response:
    """Return a lesson's state and text. If it is `live`, its values are question marks until a board is posted."""
    lesson = lessons.find_lesson(name, get_settings(request).lessons)
    return create_json_response(lessons.describe_lesson(lesson, negotiate_language(request)), headers=_NO_CACHE)


@router.post("/lessons/{name}")
async def post_lesson(name: str, body: lessons.BoardRequest, request: Request) -> Response:
    """Return a lesson's text with the values of this board in it."""
    lesson = lessons.find_lesson(name, get_settings(request).lessons)
    service = partial(lessons.render_lesson_text, lesson)
    return await respond_with_service(request, service, body, lambda _, language: lesson.render_text(language, None))
