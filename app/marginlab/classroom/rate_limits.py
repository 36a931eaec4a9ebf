"""Rate limits. They are held in memory, so each server process counts on its own."""

import time
from collections import defaultdict
from collections.abc import Hashable

from marginlab.classroom.errors import RateLimitError
from marginlab.core.i18n import Message


class TokenBucket:
    """Allows each key `rate` events per second, after an initial `burst`."""

    def __init__(self, rate: float, burst: int) -> None:
        self._interval, self._burst_seconds = 1 / rate, burst / rate
        self._refill_times: dict[Hashable, float] = {}

    def consume(self, key: Hashable) -> None:
        """Count an event, or raise a RateLimitError."""
        now = time.monotonic()
        refill_time = max(self._refill_times.get(key, now), now) + self._interval
        if (retry_seconds := refill_time - now - self._burst_seconds) > 1e-6:
            raise RateLimitError(Message("rooms.tooManyWrites"), retry_seconds)
        self._refill_times[key] = refill_time

    def delete_full_buckets(self) -> None:
        now = time.monotonic()
        self._refill_times = {key: value for key, value in self._refill_times.items() if value > now}


class WrongCodeCounter:
    """The different wrong codes of each address. A class that repeats an ended room's code counts once."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._codes: defaultdict[int, set[int]] = defaultdict(set)

    def is_exhausted(self, address_key: int) -> bool:
        return len(self._codes.get(address_key, ())) >= self._limit

    def record_attempt(self, address_key: int, code: str) -> bool:
        """Return whether the attempt is within the limit."""
        if not self.is_exhausted(address_key):
            self._codes[address_key].add(hash(code))
        return hash(code) in self._codes[address_key]

    def reset_counts(self) -> None:
        self._codes.clear()
