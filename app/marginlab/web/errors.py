"""Every error as JSON, with a message in the caller's language that names the field or the limit."""

from collections.abc import Mapping

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from marginlab.classroom.errors import RoomError
from marginlab.core.errors import FitFailure, InputError
from marginlab.core.i18n import Message, has_message
from marginlab.services.messages import describe_failure
from marginlab.services.validation import MalformedRequestError, describe_validation_errors
from marginlab.web.jobs import get_settings
from marginlab.web.middleware import get_body_limit
from marginlab.web.room_access import handle_room_error
from marginlab.web.routing import create_json_response, negotiate_language
from marginlab.workers.pool import OverloadedError, ServerShutdownError


def _create_error_response(
    request: Request, status: int, message: Message | str, headers: Mapping[str, str] | None = None
) -> Response:
    text = message if isinstance(message, str) else message.translate(negotiate_language(request))
    return create_json_response({"message": text, "detail": []}, status, dict(headers or {}))


def register_error_handlers(app: FastAPI) -> None:
    app.add_exception_handler(RoomError, handle_room_error)

    @app.exception_handler(MalformedRequestError)
    @app.exception_handler(RequestValidationError)
    async def handle_malformed(request: Request, error: MalformedRequestError | RequestValidationError) -> Response:
        errors = error.errors if isinstance(error, MalformedRequestError) else error.errors()
        return create_json_response(describe_validation_errors(errors, negotiate_language(request)), 422)

    @app.exception_handler(InputError)
    async def handle_input_error(request: Request, error: InputError) -> Response:
        message = error.message.translate(negotiate_language(request))
        return create_json_response({"message": message, "detail": [], **error.extra}, 422)

    @app.exception_handler(FitFailure)
    async def handle_fit_failure(request: Request, error: FitFailure) -> Response:
        """For routes whose response has no `status` of its own."""
        return create_json_response(describe_failure(error, negotiate_language(request)) | {"detail": []}, 422)

    @app.exception_handler(OverloadedError)
    @app.exception_handler(ServerShutdownError)
    async def handle_overload(request: Request, _: Exception) -> Response:
        return _create_error_response(request, 503, Message("http.busy"), {"Retry-After": "1"})

    @app.exception_handler(MemoryError)
    async def handle_memory_error(request: Request, _: MemoryError) -> Response:
        message = Message("http.outOfMemory", size=get_settings(request).heavy_megabytes)
        return _create_error_response(request, 422, message)

    @app.exception_handler(Exception)
    async def handle_internal_error(request: Request, _: Exception) -> Response:
        return _create_error_response(request, 500, Message("http.internalError"))

    @app.exception_handler(ClientDisconnect)
    async def handle_disconnect(_request: Request, _: ClientDisconnect) -> Response:
        return Response(status_code=499)

    @app.exception_handler(HTTPException)
    async def handle_http_error(request: Request, error: HTTPException) -> Response:
        key, max_bytes = f"http.status.{error.status_code}", get_body_limit(request.scope)
        message = Message(key, size=max_bytes // 2**20) if has_message(key) else error.detail
        if error.status_code == 413 and max_bytes < 2**20:
            message = Message("http.tooManyKilobytes", size=max_bytes // 2**10)
        return _create_error_response(request, error.status_code, message, error.headers)
