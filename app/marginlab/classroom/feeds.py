"""A server process's copies of the rooms in use. One poller keeps them current, and wakes the long polls."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress

from marginlab.classroom.errors import DatabaseUnavailableError
from marginlab.classroom.records import HOST_ID, Room
from marginlab.classroom.snapshots import SnapshotCache

POLL_SECONDS = 0.025
RETRY_SECONDS = 1.0
# A room with no request for this long is no longer polled.
IDLE_SECONDS = 5.0
# Coalescing holds a room to about 200 snapshots a second, whatever its size.
COALESCE_SECONDS_PER_PARTICIPANT = 0.005
MAX_COALESCE_SECONDS = 1.0
# Answering a whole class at once would hold up the next tap and the host's fit.
MAX_COALESCED_WAKES_PER_POLL = 10

logger = logging.getLogger("marginlab")


class RoomFeed:
    """`snapshots` is None until the room is loaded, and once it has ended."""

    def __init__(self) -> None:
        self.snapshots: SnapshotCache | None = None
        self.requested_at = time.monotonic()
        # The caller's id and `after` of each long poll.
        self.waiters: dict[asyncio.Future[None], tuple[int, int]] = {}
        self._released_version = 0
        self._released_at = -MAX_COALESCE_SECONDS

    @property
    def room(self) -> Room | None:
        return self.snapshots.room if self.snapshots else None

    def has_update(self, caller_id: int, after: int) -> bool:
        """Whether a long poll must be answered, which includes that its room or its participant is gone."""
        return self._has_urgent_update(caller_id, after) or self._released_version > after

    def _has_urgent_update(self, caller_id: int, after: int) -> bool:
        if not (room := self.room):
            return True
        if caller_id == HOST_ID:
            return room.version > after
        participant = room.participants.get(caller_id)
        return not participant or max(participant.version, room.urgent_version) > after

    @contextmanager
    def subscribe(self, caller_id: int, after: int) -> Iterator[asyncio.Future[None]]:
        """Yield a future that is done once `has_update` becomes true."""
        future: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self.waiters[future] = caller_id, after
        try:
            yield future
        finally:
            del self.waiters[future]
            self.requested_at = time.monotonic()

    def release_shared_changes(self) -> None:
        """Let participants see the coalesced changes if their interval has passed."""
        if not (room := self.room) or room.shared_version == self._released_version:
            return
        interval = min(COALESCE_SECONDS_PER_PARTICIPANT * len(room.participants), MAX_COALESCE_SECONDS)
        if time.monotonic() - self._released_at >= interval:
            self._released_version, self._released_at = room.shared_version, time.monotonic()

    def wake_waiters(self) -> None:
        """Wake the host, then those with an urgent update, then a batch of the others, longest waiting first."""
        urgent, coalesced = [], []
        for future, (caller_id, after) in self.waiters.items():
            if future.done():
                continue
            if self._has_urgent_update(caller_id, after):
                urgent.append(future)
            elif self._released_version > after:
                coalesced.append(future)
        urgent.sort(key=lambda future: self.waiters[future][0] != HOST_ID)
        for future in urgent + coalesced[:MAX_COALESCED_WAKES_PER_POLL]:
            future.set_result(None)


class RoomPoller:
    def __init__(self, load_changed_rooms: Callable[[Mapping[str, int]], Awaitable[dict[str, Room | None]]]) -> None:
        self._load_changed_rooms = load_changed_rooms
        self._feeds: dict[str, RoomFeed] = {}
        self._is_requested = asyncio.Event()
        # Resolves to whether the next poll succeeded.
        self._next_poll: asyncio.Future[bool] = asyncio.get_running_loop().create_future()

    def get_cached_feed(self, code: str) -> RoomFeed | None:
        """Return the room's feed if it is being polled. It may be a poll behind the database."""
        if feed := self._feeds.get(code):
            feed.requested_at = time.monotonic()
        return feed

    async def load_feed(self, code: str) -> RoomFeed:
        """Return the room's feed, with every write that was committed before this call."""
        feed = self.get_cached_feed(code) or self._feeds.setdefault(code, RoomFeed())
        self.request_poll()
        if not await asyncio.shield(self._next_poll):
            raise DatabaseUnavailableError
        return feed

    def request_poll(self) -> None:
        self._is_requested.set()

    async def run_forever(self) -> None:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS if self._feeds else None):
                    await self._is_requested.wait()
            self._is_requested.clear()
            current_poll, self._next_poll = self._next_poll, asyncio.get_running_loop().create_future()
            start = time.monotonic()
            try:
                await self._poll_database()
            except Exception as error:
                if not isinstance(error, DatabaseUnavailableError):
                    logger.exception("Polling the rooms failed")
                current_poll.set_result(False)
                await asyncio.sleep(RETRY_SECONDS)
            else:
                current_poll.set_result(True)
                # Under a stream of writes, this batches them instead of reloading the room for each.
                await asyncio.sleep(min(time.monotonic() - start, POLL_SECONDS))
            self._delete_idle_feeds(start - IDLE_SECONDS)

    async def _poll_database(self) -> None:
        feeds = dict(self._feeds)
        versions = {code: feed.room.version if feed.room else 0 for code, feed in feeds.items()}
        changed_rooms = await self._load_changed_rooms(versions)
        for code, feed in feeds.items():
            if code in changed_rooms:
                room = changed_rooms[code]
                feed.snapshots = SnapshotCache(room) if room else None
                if room is None:
                    del self._feeds[code]
            feed.release_shared_changes()
            feed.wake_waiters()

    def _delete_idle_feeds(self, cutoff: float) -> None:
        self._feeds = {code: feed for code, feed in self._feeds.items() if feed.waiters or feed.requested_at > cutoff}
