"""/api/rooms. `room_access` has checked the caller's token and role before a route runs."""

import asyncio
import re
import time
from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Request, Response

from marginlab.classroom import schemas
from marginlab.classroom.activities import RoundSetup, mark_submission, prepare_round
from marginlab.classroom.errors import ConflictError, RoomNotFoundError
from marginlab.classroom.service import Caller
from marginlab.classroom.writes import RoomWrite
from marginlab.core.errors import InputError
from marginlab.core.i18n import Message
from marginlab.web.downloads import create_attachment, describe_download
from marginlab.web.jobs import get_pool, run_job, wait_for_disconnect
from marginlab.web.logs import record_idle_time
from marginlab.web.room_access import NO_STORE, create_room_router, get_address, get_caller, get_classroom
from marginlab.web.routing import create_json_response, negotiate_language

# Below the 60 s for which nginx waits for a response by default, and the 30 s of some load balancers.
LONG_POLL_SECONDS = 25

ParticipantId = Annotated[int, Path(ge=1, lt=2**31)]
PointId = Annotated[str, Path(pattern=schemas.ID_PATTERN)]

creator_router, visitor_router = create_room_router("creator"), create_room_router("visitor")
member_router = create_room_router("member")
host_router, participant_router = create_room_router("host"), create_room_router("participant")


async def _respond_with_write(request: Request, operation: Callable[[RoomWrite], None]) -> Response:
    return create_json_response(await get_classroom(request).write(get_caller(request).code, operation))


async def _prepare_round(request: Request, body: schemas.RoomRequest) -> RoundSetup:
    return await run_job(request, prepare_round, body, negotiate_language(request), is_light=body.is_light)


@creator_router.post("/rooms")
async def post_room(body: schemas.RoomRequest, request: Request) -> Response:
    """Open a room, and return its code and the host's token."""
    content = await get_classroom(request).create_room(await _prepare_round(request, body), get_address(request))
    return create_json_response(content, headers=NO_STORE)


@visitor_router.post("/rooms/{code}/participants")
async def post_participant(code: str, body: schemas.JoinRequest, request: Request) -> Response:
    """Join a room, and return the participant's token."""
    content = await get_classroom(request).join_room(code, body, get_address(request))
    return create_json_response(content, headers=NO_STORE)


@member_router.get("/rooms/{code}")
async def get_room(code: str, request: Request, after: Annotated[int | None, Query(ge=0)] = None) -> Response:
    """With any token: return the caller's view of the room. With `after`, wait until it is newer than that version."""
    classroom, caller = get_classroom(request), get_caller(request)
    # The client's last snapshot may be from a server process that polled the database later than this one.
    if not after or not caller.feed.room or caller.feed.room.version < after:
        caller = await classroom.refresh_caller(caller)
    if after and not caller.feed.has_update(caller.id, after):
        await _wait_for_update(request, caller, after)
    return create_json_response(caller.serialise_snapshot(negotiate_language(request)), headers=NO_STORE)


async def _wait_for_update(request: Request, caller: Caller, after: int) -> None:
    start = time.monotonic()
    interruptions = wait_for_disconnect(request), get_pool(request).shutdown_event.wait()
    tasks: list[asyncio.Future[Any]] = [asyncio.create_task(item) for item in interruptions]
    try:
        with caller.feed.subscribe(caller.id, after) as update:
            await asyncio.wait([update, *tasks], timeout=LONG_POLL_SECONDS, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        record_idle_time(request.scope, time.monotonic() - start)


@host_router.put("/rooms/{code}/activity")
async def put_activity(code: str, body: schemas.ActivityRequest, request: Request) -> Response:
    """With the host's token: start a new round."""
    setup = await _prepare_round(request, body)
    return await _respond_with_write(request, lambda write: write.start_round(setup, body.round))


@host_router.put("/rooms/{code}/board")
async def put_board(code: str, body: schemas.PublishRequest, request: Request) -> Response:
    """With the host's token: publish the board and its fit."""
    return await _respond_with_write(request, lambda write: write.publish_board(body))


@host_router.patch("/rooms/{code}")
async def patch_room(code: str, body: schemas.FlagsRequest, request: Request) -> Response:
    """With the host's token: pause the round, reveal its answer, or lock the room."""
    return await _respond_with_write(request, lambda write: write.set_flags(body))


@host_router.delete("/rooms/{code}")
async def delete_room(code: str, request: Request) -> Response:
    """With the host's token: end the room and delete its data."""
    await get_classroom(request).delete_room(get_caller(request).code)
    return create_json_response({})


@host_router.delete("/rooms/{code}/participants/{participant_id}")
async def delete_participant(code: str, participant_id: ParticipantId, request: Request) -> Response:
    """With the host's token: remove a participant and their work."""
    return await _respond_with_write(request, lambda write: write.remove_participant(participant_id))


@host_router.delete("/rooms/{code}/participants/{participant_id}/points/{point_id}")
async def delete_participant_point(
    code: str, participant_id: ParticipantId, point_id: PointId, request: Request
) -> Response:
    """With the host's token: remove a participant's point."""
    return await _respond_with_write(request, lambda write: write.remove_point(participant_id, point_id))


@host_router.delete("/rooms/{code}/participants/{participant_id}/submission")
async def delete_submission(code: str, participant_id: ParticipantId, request: Request) -> Response:
    """With the host's token: remove a participant's submission to this round."""
    return await _respond_with_write(request, lambda write: write.remove_submission(participant_id))


@host_router.get("/rooms/{code}/results.csv", **describe_download("text/csv"))
async def get_results(code: str, request: Request) -> Response:
    """With the host's token: return the marks of the solve rounds."""
    content = await get_classroom(request).export_marks(get_caller(request).code, negotiate_language(request))
    response = create_attachment(content, "text/csv", "csv")
    response.headers.update(NO_STORE)
    return response


@participant_router.put("/rooms/{code}/points/{point_id}")
async def put_point(code: str, point_id: PointId, body: schemas.PointRequest, request: Request) -> Response:
    """With a participant's token: add or move one of their points."""
    # A route with a body gets its path parameters unvalidated.
    if not re.fullmatch(schemas.ID_PATTERN, point_id):
        raise InputError(Message("rooms.invalidPointId"))
    caller = get_caller(request)
    return await _respond_with_write(request, lambda write: write.put_point(caller.id, point_id, body))


@participant_router.delete("/rooms/{code}/points/{point_id}")
async def delete_point(code: str, point_id: PointId, request: Request) -> Response:
    """With a participant's token: delete one of their points."""
    caller = get_caller(request)
    return await _respond_with_write(request, lambda write: write.delete_point(caller.id, point_id))


@participant_router.put("/rooms/{code}/submission")
async def put_submission(code: str, body: schemas.SubmissionRequest, request: Request) -> Response:
    """With a participant's token: answer the round's question."""
    caller = get_caller(request)
    if not caller.feed.room or caller.feed.room.round != body.round:
        caller = await get_classroom(request).refresh_caller(caller)
    if not (room := caller.feed.room):
        raise RoomNotFoundError
    if room.round != body.round or room.activity in schemas.BOARD_ACTIVITIES:
        raise ConflictError("stale_round" if room.round != body.round else "wrong_activity")
    result = await run_job(request, mark_submission, room.activity, room.question, caller.id, body, is_light=True)
    return await _respond_with_write(
        request, lambda write: write.put_submission(caller.id, room.activity, body.round, *result)
    )


router = APIRouter()
for _router in (creator_router, visitor_router, member_router, participant_router, host_router):
    router.routes += _router.routes
