"""The log. It names routes, statuses and times, and never an address, a URL, a body or an exception's message."""

import logging
import time
import traceback
from collections import Counter
from typing import Any

from starlette.types import Scope

from marginlab.core.settings import Settings

SLOW_SECONDS = 2
SUMMARY_SECONDS = 60
# The latency up to which a drag is interactive.
INTERACTIVE_MS = 100

logger = logging.getLogger("marginlab")


class RedactingFormatter(logging.Formatter):
    """Omits the message of an exception, which may quote a request."""

    def formatException(self, ei: Any) -> str:
        return _format_without_messages(ei[1])


def _format_without_messages(error: BaseException) -> str:
    lines = [*traceback.format_tb(error.__traceback__), *getattr(error, "__notes__", ()), type(error).__name__]
    cause = [_format_without_messages(error.__cause__), "which caused:"] if error.__cause__ else []
    return "\n".join(line.rstrip() for line in cause + lines)


def build_log_config(settings: Settings) -> dict[str, Any]:
    line = {
        "()": logging.Formatter if settings.log_level == "debug" else RedactingFormatter,
        "fmt": "%(asctime)s [%(process)d] %(levelname)s %(message)s",
        "datefmt": "%Y-%m-%d %H:%M:%S",
    }
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"line": line},
        "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "line"}},
        "root": {"handlers": ["console"], "level": "WARNING"},
        "loggers": {logger.name: {"level": settings.log_level.upper()}},
    }


def record_idle_time(scope: Scope, seconds: float) -> None:
    """Exclude a long poll's wait from the request's logged duration."""
    scope["marginlab.idle_seconds"] = seconds


class RequestLog:
    """A line for each request that failed or was slow, and a summary of each minute that had requests."""

    def __init__(self) -> None:
        self._statuses: Counter[int] = Counter()
        self._slow_count = 0
        self._interval_start = time.monotonic()

    def record(self, scope: Scope, status: int, seconds: float) -> None:
        seconds -= scope.get("marginlab.idle_seconds", 0)
        # The route's pattern is a constant, whereas the path is user input.
        route = getattr(scope.get("route"), "path", "-")
        level = logging.INFO if seconds > SLOW_SECONDS or (status >= 400 and status != 499) else logging.DEBUG
        logger.log(logging.WARNING if status >= 500 else level, "%s %d %.0f ms", route, status, 1000 * seconds)
        if route != "/healthz":
            self._statuses[status] += 1
            self._slow_count += 1000 * seconds > INTERACTIVE_MS
        if time.monotonic() - self._interval_start > SUMMARY_SECONDS:
            self._log_summary()

    def _log_summary(self) -> None:
        if self._statuses:
            counts = ", ".join(f"{count} × {status}" for status, count in sorted(self._statuses.items()))
            logger.info(
                "In %.0f s: %s; %d over %d ms",
                time.monotonic() - self._interval_start,
                counts,
                self._slow_count,
                INTERACTIVE_MS,
            )
        self._statuses, self._slow_count, self._interval_start = Counter(), 0, time.monotonic()
