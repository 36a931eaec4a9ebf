"""A low-priority process that runs one job at a time for a server process, and both ends of their protocol.

The server writes pickles to the worker's input: a job as bytes, or None to cancel that job. The worker writes None when
it is ready, then one (result, error) for each job. It exits as soon as its input closes, so it is never orphaned.
"""

import asyncio
import gc
import math
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any, cast

from marginlab.core.deadline import enforce_time_limit
from marginlab.core.errors import OutOfTime
from marginlab.services.warm_up import warm_up_process

# A job's limit is on CPU time, so that a busy machine does not fail it. Its wall-time limit is this multiple.
WALL_TIME_FACTOR = 1.4
# Against a busy server process this gets a quarter of a core. At 19 it would get a seventieth, and starve.
NICENESS = 5

Outcome = tuple[Any, BaseException | None]


class WorkerLostError(Exception):
    """The process ended without a result."""


class WorkerProcess:
    """The server's end. Its pipes are served by a thread, as not every event loop on Windows can do it."""

    def __init__(self, memory_megabytes: int) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(memory_megabytes)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
            # Ctrl+C is for the server, which then ends its workers.
            process_group=0,
        )
        if sys.platform != "win32":
            # Set here, so that the worker's imports already yield to the requests of a server that has just started.
            os.setpriority(os.PRIO_PROCESS, self._process.pid, os.getpriority(os.PRIO_PROCESS, 0) + NICENESS)
        self._input, self._output = cast(IO[bytes], self._process.stdin), cast(IO[bytes], self._process.stdout)
        self._threads = ThreadPoolExecutor(2)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def wait_until_ready(self) -> asyncio.Future[Any]:
        return asyncio.wrap_future(self._threads.submit(self._exchange_messages))

    def run(self, seconds: float, function: Callable[..., Any], arguments: tuple[Any, ...]) -> asyncio.Future[Outcome]:
        return asyncio.wrap_future(
            self._threads.submit(self._exchange_messages, pickle.dumps((seconds, function, arguments)))
        )

    async def interrupt(self) -> None:
        """Make the job's next `check_time` raise OutOfTime."""
        with suppress(OSError):
            await asyncio.wrap_future(self._threads.submit(_write_message, self._input, None))

    def kill(self) -> None:
        self._process.kill()

    async def close(self) -> None:
        self.kill()
        await asyncio.to_thread(self._reap_process)

    def _reap_process(self) -> None:
        self._threads.shutdown()
        with suppress(OSError), self._process:
            pass
        self._process.wait()

    def _exchange_messages(self, *jobs: bytes) -> Any:
        try:
            for job in jobs:
                _write_message(self._input, job)
            return pickle.load(self._output)
        except OSError, EOFError, pickle.UnpicklingError:
            self.kill()
            # Compiled code aborts where Python would raise.
            raise (MemoryError if self._process.wait() == -signal.SIGABRT else WorkerLostError) from None


def _write_message(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _serve_jobs(memory_megabytes: int) -> None:
    # Private copies, so that no library's reading or printing corrupts the protocol.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for descriptor in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    jobs: SimpleQueue[bytes] = SimpleQueue()
    cancellation = threading.Event()
    threading.Thread(target=_read_jobs, args=(incoming, jobs, cancellation), daemon=True).start()
    warm_up_process()
    _limit_memory(memory_megabytes)
    with suppress(OSError):
        _write_message(outgoing, None)
        while True:
            _write_message(outgoing, _run_job(jobs.get(), cancellation))
            # The collector counts objects, not bytes: a small cycle could keep a job's matrices for many jobs more.
            gc.collect()


def _limit_memory(memory_megabytes: int) -> None:
    if sys.platform == "linux":
        import resource

        # A lower limit that was inherited stays.
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_DATA, (memory_megabytes * 2**20,) * 2)


def _read_jobs(incoming: IO[bytes], jobs: SimpleQueue[bytes], cancellation: threading.Event) -> None:
    try:
        while True:
            if job := pickle.load(incoming):
                cancellation.clear()
                jobs.put(job)
            else:
                cancellation.set()
    finally:
        os._exit(0)


def _run_job(job: bytes, cancellation: threading.Event) -> Outcome:
    cpu_start, wall_start = time.process_time(), time.monotonic()

    def measure_elapsed() -> float:
        if cancellation.is_set():
            return math.inf
        return max(time.process_time() - cpu_start, (time.monotonic() - wall_start) / WALL_TIME_FACTOR)

    try:
        seconds, function, arguments = pickle.loads(job)
        with enforce_time_limit(seconds, measure_elapsed):
            if cancellation.is_set():
                raise OutOfTime
            return function(*arguments), None
    except Exception as error:
        # A traceback does not survive pickling.
        error.add_note("In a worker process:\n" + "".join(traceback.format_tb(error.__traceback__)).rstrip())
        return None, error


if __name__ == "__main__":
    _serve_jobs(int(sys.argv[1]))
