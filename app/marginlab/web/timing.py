"""How long a request waited, for the event loop and for worker processes, and how long its work took."""

import time

from starlette.types import Scope

from marginlab.core.server_timing import format_server_timing


class RequestTimer:
    """Starts when the request's last byte has been read, so that a slow upload counts as the network's delay."""

    def __init__(self) -> None:
        self._arrival_time = time.perf_counter()
        self._queue_seconds = 0.0

    def record_arrival(self) -> None:
        self._arrival_time = time.perf_counter()

    def record_dispatch(self) -> None:
        """Count the time since the arrival as a wait for the event loop."""
        self._queue_seconds = time.perf_counter() - self._arrival_time

    def record_wait(self, seconds: float) -> None:
        self._queue_seconds += seconds

    def format_header(self) -> bytes:
        work_seconds = time.perf_counter() - self._arrival_time - self._queue_seconds
        return format_server_timing(self._queue_seconds, work_seconds).encode()


def get_timer(scope: Scope) -> RequestTimer:
    """Return the request's timer, which is created on first use."""
    if "marginlab.timer" not in scope:
        scope["marginlab.timer"] = RequestTimer()
    timer: RequestTimer = scope["marginlab.timer"]
    return timer
