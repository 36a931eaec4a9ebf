"""The routes of seeded exercises."""

from fastapi import Request, Response

from marginlab.services.exercise_exports import export_exercises
from marginlab.services.exercises import list_exercises, list_hints
from marginlab.services.schemas.exercise_schemas import ExercisesRequest, ExportRequest, HintsRequest
from marginlab.web.downloads import create_attachment, describe_download
from marginlab.web.routing import create_api_router, create_json_response, run_service

# The media type and extension of each format.
_FILE_TYPES = {
    "sheets": ("text/html", "html"),
    "key": ("text/html", "html"),
    "moodle": ("application/xml", "xml"),
    "links": ("text/csv", "csv"),
}

router = create_api_router()


@router.post("/exercises")
async def post_exercises(body: ExercisesRequest, request: Request) -> Response:
    """Generate problems that can be solved on paper. The same request always gives the same problems."""
    return create_json_response(await run_service(request, list_exercises, body))


@router.post("/exercises/hints")
async def post_exercise_hints(body: HintsRequest, request: Request) -> Response:
    """Return an exercise's first hints. Each reveals one more step, and the last gives g."""
    return create_json_response(await run_service(request, list_hints, body))


@router.post("/exercises/export", **describe_download(*(media_type for media_type, _ in _FILE_TYPES.values())))
async def post_exercise_export(body: ExportRequest, request: Request) -> Response:
    """Write one exercise per student as links, printable sheets, an answer key or a Moodle question bank."""
    content = await run_service(request, export_exercises, body)
    return create_attachment(content, *_FILE_TYPES[body.format], f"marginlab-{body.kind}-{body.seed}-{body.format}")
