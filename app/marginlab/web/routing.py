"""What every route shares: the router, body parsing, the caller's language and the JSON response."""

from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, Protocol

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel

from marginlab.core.errors import FitFailure, OutOfTime
from marginlab.core.formula_tokens import Position
from marginlab.core.i18n import DEFAULT_LANGUAGE, LANGUAGES, Language
from marginlab.core.json import Json, serialise_json
from marginlab.services.validation import MalformedRequestError, parse_request
from marginlab.web.jobs import get_pool, run_job
from marginlab.workers.jobs import serialise_result

# Enough for 5,000 points, and parsed in a few milliseconds unless it has thousands of keys, each of them an error.
MAX_LIGHT_BYTES = 320 * 1024
MAX_LIGHT_KEYS = 1000

_LANGUAGES_BY_TAG = {language.lower(): language for language in LANGUAGES}


class ErrorDetail(BaseModel):
    """An invalid field, with pydantic's error type. An error in a formula has a `position`."""

    field: str
    type: str
    msg: str
    position: Position | None = None


class ErrorResponse(BaseModel):
    """The body of every error. A failed fit adds its `status`, a room its `reason`, and an import what it has read."""

    message: str
    detail: list[ErrorDetail] = []
    status: str | None = None
    reason: str | None = None
    columns: list[str] = []
    numeric: list[str] = []
    identifiers: list[str] = []
    chosen: dict[str, str | list[str] | None] = {}
    sheets: list[str] = []
    sheet: str | None = None
    task: str | None = None
    exported_task: str | None = None
    ambiguous: str | None = None


class JobRequest(Protocol):
    @property
    def is_light(self) -> bool: ...


class ApiRoute(APIRoute):
    """A route with a JSON body parses it without blocking, and may take only the request and path strings besides."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        dependant, endpoint = self.dependant, self.endpoint
        if not dependant.body_params:
            return super().get_route_handler()
        (body,) = dependant.body_params
        schema: Any = body.field_info.annotation
        if dependant.query_params or dependant.header_params or dependant.cookie_params or dependant.dependencies:
            raise TypeError(f"{self.path} takes a body, so its other parameters belong in it")

        async def handle_request(request: Request) -> Response:
            arguments = request.path_params | {body.name: await _read_body(request, schema)}
            if dependant.request_param_name:
                arguments[dependant.request_param_name] = request
            response: Response = await endpoint(**arguments)
            return response

        return handle_request


async def _read_body[Body: BaseModel](request: Request, schema: type[Body]) -> Body:
    content = await request.body()
    # A form on another site cannot send this type, so it cannot use its visitors to load the server.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise MalformedRequestError([{"type": "model_type", "loc": ("body",)}])
    if len(content) <= MAX_LIGHT_BYTES and content.count(b":") <= MAX_LIGHT_KEYS:
        with suppress(OutOfTime):
            return get_pool(request).run_light(parse_request, schema, content)
    return await run_job(request, parse_request, schema, content, is_light=False)


def create_api_router(route_class: type[ApiRoute] = ApiRoute) -> APIRouter:
    """Return a router for paths under /api."""
    errors = {413: "The body is too large", 422: "Malformed, or exceeds a limit", 503: "Overloaded: see Retry-After"}
    return APIRouter(
        prefix="/api",
        route_class=route_class,
        responses={code: {"model": ErrorResponse, "description": description} for code, description in errors.items()},
    )


def negotiate_language(request: Request) -> Language:
    """Return the available language with the highest weight in Accept-Language."""
    weights: dict[Language, float] = {}
    for entry in request.headers.get("accept-language", "")[:500].lower().replace(" ", "").split(","):
        tag, _, weight = entry.partition(";q=")
        language = _LANGUAGES_BY_TAG.get(tag) or _LANGUAGES_BY_TAG.get(tag.partition("-")[0])
        if language and (not weight or weight.replace(".", "", 1).isdecimal()):
            weights[language] = max(weights.get(language, 0), float(weight or 1))
    return max(weights, key=weights.__getitem__) if any(weights.values()) else DEFAULT_LANGUAGE


def create_json_response(value: object, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    """`value` may be bytes that are already serialised."""
    return Response(value if isinstance(value, bytes) else serialise_json(value), status, headers, "application/json")


async def run_service[Body: JobRequest](
    request: Request, service: Callable[[Body, Language], Json | bytes], body: Body
) -> bytes:
    """Return the serialised result of `service`, in the caller's language."""
    arguments = body, negotiate_language(request)
    return await run_job(request, serialise_result, service, arguments, is_light=body.is_light)


async def respond_with_service[Body: JobRequest](
    request: Request,
    service: Callable[[Body, Language], Json],
    body: Body,
    describe_failure: Callable[[FitFailure, Language], Json],
) -> Response:
    """Respond 200 with the result of `service`, or with `describe_failure` of a FitFailure."""
    try:
        return create_json_response(await run_service(request, service, body))
    except FitFailure as failure:
        return create_json_response(describe_failure(failure, negotiate_language(request)))
