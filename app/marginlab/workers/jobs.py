"""Wrappers that run around a job, in its own process."""

import time
from collections.abc import Callable
from typing import Any

from marginlab.core.errors import FitFailure
from marginlab.core.json import serialise_json


def serialise_result(function: Callable[..., object], arguments: tuple[Any, ...]) -> bytes:
    """Return the result as JSON unless it is bytes already. That is cheaper to send to the server than a pickle."""
    result = function(*arguments)
    return result if isinstance(result, bytes) else serialise_json(result)


def measure_job[Result](
    function: Callable[..., Result], arguments: tuple[Any, ...]
) -> tuple[Result | FitFailure, float]:
    """Return the result or the failure, and the CPU seconds that it took."""
    start = time.process_time()
    try:
        return function(*arguments), time.process_time() - start
    except FitFailure as failure:
        return failure, time.process_time() - start
