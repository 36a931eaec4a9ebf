"""Running a service for an HTTP request: inline or in the worker pool, until the client disconnects."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import Any

import anyio
from fastapi import Request
from fastapi.responses import StreamingResponse
from starlette.requests import ClientDisconnect

from marginlab.core.json import Json, serialise_json
from marginlab.core.settings import Settings
from marginlab.learning.failures import FitFailure, OutOfTime, TooLarge
from marginlab.web.timing import get_timer
from marginlab.workers.jobs import measure_job
from marginlab.workers.pool import OverloadedError, ServerShutdownError, WorkerPool

# A larger body's job often exceeds the light deadline, and is long enough to make an idle worker's latency negligible.
SMALL_BODY_BYTES = 16 * 1024
# A stream's CPU time limit, as a multiple of a fit's.
STREAM_TIME_FACTOR = 30
RETRY_SECONDS = 0.5
MAX_ATTEMPTS = 240

NDJSON = "application/x-ndjson"
# For a route's decorator, so that the API reference shows it as a stream.
STREAM_OPTIONS: dict[str, Any] = {"response_class": StreamingResponse, "responses": {200: {"content": {NDJSON: {}}}}}


def get_pool(request: Request) -> WorkerPool:
    pool: WorkerPool = request.app.state.pool
    return pool


def get_settings(request: Request) -> Settings:
    settings: Settings = request.app.state.settings
    return settings


async def run_job[Result, *Arguments](
    request: Request, function: Callable[[*Arguments], Result], *arguments: *Arguments, is_light: bool
) -> Result:
    """Return function(*arguments), or raise what it raises, OutOfTime or OverloadedError.

    `function` must be importable, and its arguments and result picklable. Set `is_light` only for a job that should
    take a few milliseconds and whose loops call `check_deadline`: if it overruns, it restarts in a worker process.
    """
    pool = get_pool(request)
    if is_light and not (pool.has_idle_worker and int(request.headers.get("content-length", 0)) > SMALL_BODY_BYTES):
        with suppress(OutOfTime):
            return pool.run_light(function, *arguments)
    job = asyncio.create_task(pool.run_heavy(function, *arguments, on_start=get_timer(request.scope).record_wait))
    tasks = (job, asyncio.create_task(wait_for_disconnect(request)), asyncio.create_task(pool.shutdown_event.wait()))
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        if job.done():
            return job.result()
        raise ServerShutdownError if pool.shutdown_event.is_set() else ClientDisconnect
    finally:
        for task in tasks:
            task.cancel()


async def wait_for_disconnect(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


class JobStream:
    """A long computation as a series of short jobs, between which other requests are served.

    Only the jobs' CPU time counts against the stream's limit, and not their wait in the queue.
    """

    def __init__(self, request: Request) -> None:
        self._request, self._job_seconds = request, get_settings(request).fit_seconds
        self._remaining_seconds = STREAM_TIME_FACTOR * self._job_seconds

    async def run_step[Result, *Arguments](
        self, function: Callable[[*Arguments], Result], *arguments: *Arguments
    ) -> Result | FitFailure:
        """Return the result, or the failure. Once the stream's time is used, every job is OutOfTime."""
        if self._remaining_seconds <= 0:
            return OutOfTime()
        for _ in range(MAX_ATTEMPTS):
            try:
                result, seconds = await run_job(self._request, measure_job, function, arguments, is_light=False)
            except OutOfTime as failure:
                result, seconds = failure, self._job_seconds
            except MemoryError:
                result, seconds = TooLarge(), self._job_seconds
            except OverloadedError:
                await anyio.sleep(RETRY_SECONDS)
                continue
            self._remaining_seconds -= seconds
            return result
        # The stream ends unfinished, rather than report a failure that did not happen.
        raise ClientDisconnect

    async def create_response(self, lines: AsyncIterator[Json]) -> StreamingResponse:
        """Stream `lines`, then `{"finished": true}`; or raise OverloadedError while a 503 can still be sent."""
        await run_job(self._request, bool, is_light=False)

        async def encode_lines() -> AsyncIterator[bytes]:
            with suppress(ClientDisconnect, ServerShutdownError):
                async for line in lines:
                    yield serialise_json(line) + b"\n"
                yield b'{"finished":true}\n'

        # nginx would otherwise buffer the lines until the end.
        return StreamingResponse(encode_lines(), media_type=NDJSON, headers={"X-Accel-Buffering": "no"})
