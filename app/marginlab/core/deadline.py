"""A cooperative deadline, which long loops check. Outside `enforce_time_limit` there is none."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from marginlab.core.errors import OutOfTime


@dataclass(slots=True)
class Deadline:
    """`has_raised` records an OutOfTime, even one that the job caught."""

    clock: Callable[[], float]
    expiry: float
    has_raised: bool = False
    # The enclosing deadline, which still applies.
    outer: Deadline | None = None


_deadline: ContextVar[Deadline | None] = ContextVar("deadline", default=None)


@contextmanager
def enforce_time_limit(seconds: float, clock: Callable[[], float] = time.monotonic) -> Iterator[Deadline]:
    """Make `check_deadline` raise OutOfTime once `clock` has advanced by `seconds`."""
    deadline = Deadline(clock, clock() + seconds, outer=_deadline.get())
    with _deadline.set(deadline):
        yield deadline


def check_deadline() -> None:
    deadline = _deadline.get()
    while deadline is not None:
        if deadline.clock() > deadline.expiry:
            deadline.has_raised = True
            raise OutOfTime
        deadline = deadline.outer
