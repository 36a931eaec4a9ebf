"""A light job runs inline, under a short deadline. A heavy one queues for a worker process."""

import asyncio
import logging
import math
import time
from collections.abc import Callable, Coroutine
from typing import Any

from marginlab.core.deadline import enforce_time_limit
from marginlab.core.errors import OutOfTime
from marginlab.core.settings import Settings
from marginlab.workers.worker_process import WALL_TIME_FACTOR, Outcome, WorkerLostError, WorkerProcess

# A light job blocks every other request of its server process, so it gets only this much CPU time.
LIGHT_SECONDS = 0.04
# Just after an overrun it gets less if a worker is idle, so that only a small fraction of a drag's work is done twice.
MIN_LIGHT_SECONDS = 0.006
REPEATED_WORK_FRACTION = 0.1
# The longest wait for a worker, as a fraction of a fit's time limit. Both end before the page's timeout of 20 s.
QUEUE_TIMEOUT_FRACTION = 0.4
# A worker that does not stop when cancelled, or at its deadline, is killed this much later.
GRACE_SECONDS = 1.5

logger = logging.getLogger(__name__)


class OverloadedError(Exception):
    """The queue of heavy jobs is full, or the wait in it timed out."""


class ServerShutdownError(Exception):
    """The server is shutting down."""


class WorkerPool:
    """The jobs of one server process. One worker starts at once, and the others when they are first needed."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._workers: set[WorkerProcess] = set()
        self._idle: asyncio.LifoQueue[WorkerProcess] = asyncio.LifoQueue()
        self._starting_count = self._admitted_count = 0
        self._tasks: set[asyncio.Task[None]] = set()
        self._last_overrun = -math.inf
        self.shutdown_event = asyncio.Event()
        self._add_worker()

    @property
    def has_idle_worker(self) -> bool:
        return self._admitted_count < self._idle.qsize()

    def run_light[Result, *Arguments](self, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        """Run inline, or raise OutOfTime."""
        allowance = (
            REPEATED_WORK_FRACTION * (time.monotonic() - self._last_overrun) if self.has_idle_worker else math.inf
        )
        try:
            with enforce_time_limit(min(MIN_LIGHT_SECONDS + allowance, LIGHT_SECONDS), time.thread_time) as deadline:
                result = function(*arguments)
            # A job that reports the timeout in its result must also restart with the full time limit.
            if deadline.has_raised:
                raise OutOfTime
            return result
        except OutOfTime:
            self._last_overrun = time.monotonic()
            raise

    async def run_heavy[Result, *Arguments](
        self,
        function: Callable[[*Arguments], Result],
        *arguments: *Arguments,
        on_start: Callable[[float], None] = lambda _: None,
    ) -> Result:
        """Run in a worker. Cancelling this stops the job at its next `check_deadline`, and keeps the process.

        `on_start` receives the seconds that the job waited for a worker.
        """
        if self.shutdown_event.is_set():
            raise ServerShutdownError
        if self._admitted_count >= self._settings.heavy_processes + self._settings.heavy_queue:
            raise OverloadedError
        future: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._admitted_count += 1
        try:
            admission_time = time.perf_counter()
            self._start_task(self._supervise_job(await self._acquire_worker(), future, function, arguments))
            on_start(time.perf_counter() - admission_time)
            return await future
        finally:
            self._admitted_count -= 1

    def stop(self) -> None:
        self.shutdown_event.set()
        for worker in self._workers:
            worker.kill()

    async def close(self) -> None:
        self.stop()
        while self._tasks:
            await asyncio.wait(self._tasks)
        await asyncio.gather(*(worker.close() for worker in self._workers))

    def _start_task(self, coroutine: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(coroutine)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def _add_worker(self) -> None:
        if len(self._workers) < self._settings.heavy_processes and not self.shutdown_event.is_set():
            worker = WorkerProcess(self._settings.heavy_megabytes)
            self._workers.add(worker)
            self._starting_count += 1
            self._start_task(self._wait_for_start(worker))

    async def _wait_for_start(self, worker: WorkerProcess) -> None:
        try:
            await worker.wait_until_ready()
            self._idle.put_nowait(worker)
        except WorkerLostError, MemoryError:
            if not self.shutdown_event.is_set():
                logger.error("A worker process could not start")
            self._workers.discard(worker)
            await worker.close()
        finally:
            self._starting_count -= 1

    async def _acquire_worker(self) -> WorkerProcess:
        while True:
            # A start costs seconds of CPU time, so a job that a starting worker will take does not cause another.
            if self._idle.empty() and self._admitted_count > self._starting_count:
                self._add_worker()
            try:
                async with asyncio.timeout(QUEUE_TIMEOUT_FRACTION * self._settings.fit_seconds):
                    worker = await self._idle.get()
            except TimeoutError:
                # Waiting for a process to start is not overload.
                if self._starting_count or not self._idle.empty():
                    continue
                raise OverloadedError from None
            if worker.is_alive:
                return worker
            self._replace_worker(worker)

    def _replace_worker(self, worker: WorkerProcess) -> None:
        self._workers.discard(worker)
        self._start_task(worker.close())
        self._add_worker()

    async def _supervise_job(
        self,
        worker: WorkerProcess,
        future: asyncio.Future[Any],
        function: Callable[..., Any],
        arguments: tuple[Any, ...],
    ) -> None:
        """Wait for a job to end, even if `future` is cancelled, then release or replace the worker."""
        try:
            result, error = await _wait_for_outcome(worker, future, function, arguments, self._settings.fit_seconds)
        except Exception as process_error:
            result, error = None, self._translate_error(process_error)
            self._replace_worker(worker)
        else:
            self._idle.put_nowait(worker)
        if future.cancelled():
            return
        if error is None:
            future.set_result(result)
        else:
            future.set_exception(error)

    def _translate_error(self, process_error: Exception) -> Exception:
        if self.shutdown_event.is_set():
            return ServerShutdownError()
        logger.warning("A worker process is being replaced (%s)", type(process_error).__name__)
        if isinstance(process_error, TimeoutError):
            return OutOfTime()
        return OverloadedError() if isinstance(process_error, WorkerLostError) else process_error


async def _wait_for_outcome(
    worker: WorkerProcess,
    future: asyncio.Future[Any],
    function: Callable[..., Any],
    arguments: tuple[Any, ...],
    cpu_seconds: float,
) -> Outcome:
    outcome = worker.run(cpu_seconds, function, arguments)
    timeout = WALL_TIME_FACTOR * cpu_seconds
    await asyncio.wait((outcome, future), timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
    if outcome.done():
        return outcome.result()
    # Both are awaited, so that a late interruption cannot affect the worker's next job.
    return (await asyncio.wait_for(asyncio.gather(outcome, worker.interrupt()), GRACE_SECONDS))[0]
