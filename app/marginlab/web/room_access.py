"""What the room routes share: authentication before the body is read, and the status of each room error."""

from collections.abc import Callable, Coroutine
from typing import Any, Literal

from fastapi import APIRouter, Request, Response

from marginlab.classroom import errors
from marginlab.classroom.service import Caller, Classroom
from marginlab.core.i18n import Message
from marginlab.core.room_limits import MAX_HOST_BODY_BYTES, MAX_PARTICIPANT_BODY_BYTES
from marginlab.web.middleware import limit_body_size
from marginlab.web.routing import ApiRoute, ErrorResponse, create_api_router, create_json_response, negotiate_language

# "creator" and "visitor" have no token yet, and "member" is the host or a participant.
type Access = Literal["creator", "visitor", "member", "host", "participant"]

NO_STORE = {"Cache-Control": "no-store"}

_STATUSES: dict[type[errors.RoomError], tuple[int, str]] = {
    errors.UnknownTokenError: (401, "The token is missing or unknown"),
    errors.WrongRoleError: (403, "The token's role may not do this"),
    errors.RoomNotFoundError: (404, "The code is unknown or has expired, or rooms are off"),
    errors.ConflictError: (409, "The room's state forbids this: see `reason`"),
    errors.RateLimitError: (429, "A limit was reached: see Retry-After"),
    errors.DatabaseUnavailableError: (503, "Overloaded, or the database is unavailable: see Retry-After"),
}


def get_classroom(request: Request) -> Classroom:
    classroom: Classroom | None = request.app.state.classroom
    if classroom is None:
        raise errors.RoomNotFoundError(Message("rooms.disabled"))
    return classroom


def get_caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


def get_address(request: Request) -> str:
    return request.client.host if request.client else ""


def create_room_router(access: Access) -> APIRouter:
    """Return a router whose routes admit only callers with `access`."""

    class RoomRoute(ApiRoute):
        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            handle_request = super().get_route_handler()

            async def handle_authorised_request(request: Request) -> Response:
                await _authorise_request(request, access)
                return await handle_request(request)

            return handle_authorised_request

    router = create_api_router(RoomRoute)
    router.responses |= {status: {"model": ErrorResponse, "description": text} for status, text in _STATUSES.values()}
    return router


async def _authorise_request(request: Request, access: Access) -> None:
    classroom = get_classroom(request)
    limit_body_size(request.scope, MAX_HOST_BODY_BYTES if access in ("creator", "host") else MAX_PARTICIPANT_BODY_BYTES)
    if access in ("creator", "visitor"):
        return
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    token = token.strip() if scheme.lower() == "bearer" else ""
    caller = request.state.caller = await classroom.authenticate(
        request.path_params["code"], token, get_address(request)
    )
    if access != "member" and caller.is_host != (access == "host"):
        raise errors.WrongRoleError(Message("rooms.participantOnly" if caller.is_host else "rooms.hostOnly"))
    if access != "member":
        classroom.count_write(caller)


async def handle_room_error(request: Request, error: Exception) -> Response:
    assert isinstance(error, errors.RoomError)
    content, headers = {"message": error.message.translate(negotiate_language(request)), "detail": []}, dict(NO_STORE)
    match error:
        case errors.ConflictError():
            content["reason"] = error.reason
        case errors.UnknownTokenError():
            headers["WWW-Authenticate"] = "Bearer"
        case errors.RateLimitError():
            headers["Retry-After"] = str(error.retry_seconds)
        case errors.DatabaseUnavailableError():
            headers["Retry-After"] = "1"
    return create_json_response(content, _STATUSES[type(error)][0], headers)
