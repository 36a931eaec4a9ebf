"""The rooms of one server process: authentication, rate limits, and database calls off the event loop."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass

from marginlab.classroom import identifiers
from marginlab.classroom.activities import RoundSetup
from marginlab.classroom.database import Database
from marginlab.classroom.errors import DatabaseUnavailableError, RateLimitError, RoomNotFoundError, UnknownTokenError
from marginlab.classroom.feeds import RoomFeed, RoomPoller
from marginlab.classroom.rate_limits import TokenBucket, WrongCodeCounter
from marginlab.classroom.records import HOST_ID, Room
from marginlab.classroom.results import export_marks
from marginlab.classroom.schemas import JoinRequest
from marginlab.classroom.store import RoomStore
from marginlab.classroom.writes import RoomWrite, apply_write
from marginlab.core.i18n import Language, Message
from marginlab.core.json import Json
from marginlab.core.settings import Settings

MAINTENANCE_SECONDS = 60
MAX_WRONG_CODES = 30
THROTTLE_SECONDS = 1.0
# Writes per second, and the burst.
PARTICIPANT_WRITE_LIMIT = 5, 30
HOST_WRITE_LIMIT = 60, 300

logger = logging.getLogger("marginlab")


@dataclass(frozen=True, slots=True)
class Caller:
    """The holder of a valid token. `id` is a participant's, or HOST_ID."""

    code: str
    id: int
    feed: RoomFeed

    @property
    def is_host(self) -> bool:
        return self.id == HOST_ID

    def serialise_snapshot(self, language: Language) -> bytes:
        """The room may have ended, or the participant been removed, since the token was checked."""
        if not (snapshots := self.feed.snapshots):
            raise RoomNotFoundError
        if not self.is_host and self.id not in snapshots.room.participants:
            raise UnknownTokenError
        return snapshots.serialise_snapshot(self.id, language)


@asynccontextmanager
async def open_classroom(settings: Settings) -> AsyncIterator[Classroom]:
    with (
        closing(Database(settings)) as database,
        ThreadPoolExecutor(database.writer_count) as write_executor,
        # A read has a thread of its own, so that it never queues behind writes.
        ThreadPoolExecutor(1) as read_executor,
    ):
        logger.info("Rooms are stored in %s", database.url.set(query={}))
        classroom = Classroom(settings, database, write_executor, read_executor)
        tasks = [asyncio.create_task(task) for task in (classroom.poller.run_forever(), classroom.run_maintenance())]
        try:
            yield classroom
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
            with suppress(DatabaseUnavailableError):
                await classroom.delete_expired_rooms()


class Classroom:
    def __init__(
        self,
        settings: Settings,
        database: Database,
        write_executor: ThreadPoolExecutor,
        read_executor: ThreadPoolExecutor,
    ) -> None:
        self._settings, self._database, self._store = settings, database, RoomStore(database, settings.max_rooms)
        self._write_executor = write_executor
        self._loop = asyncio.get_running_loop()
        self.poller = RoomPoller(
            lambda versions: self._loop.run_in_executor(read_executor, self._store.load_changed_rooms, versions)
        )
        self._host_writes = TokenBucket(*HOST_WRITE_LIMIT)
        self._participant_writes = TokenBucket(*PARTICIPANT_WRITE_LIMIT)
        self._wrong_codes = WrongCodeCounter(MAX_WRONG_CODES)
        # Reads are recorded in batches, so that a poll is not a write.
        self._used_codes: set[str] = set()

    async def run_maintenance(self) -> None:
        while True:
            with suppress(DatabaseUnavailableError):
                await self.delete_expired_rooms()
            await asyncio.sleep(MAINTENANCE_SECONDS)
            self._wrong_codes.reset_counts()
            self._host_writes.delete_full_buckets()
            self._participant_writes.delete_full_buckets()

    async def delete_expired_rooms(self) -> None:
        codes, self._used_codes = self._used_codes, set()
        await self._loop.run_in_executor(self._write_executor, self._store.delete_expired_rooms, codes)

    async def create_room(self, setup: RoundSetup, address: str) -> Json:
        token = identifiers.generate_token()
        arguments = setup, identifiers.hash_token(token), identifiers.hash_address(address)
        code = await self._loop.run_in_executor(self._write_executor, self._store.create_room, *arguments)
        return {"code": code, "token": token}

    async def join_room(self, typed_code: str, request: JoinRequest, address: str) -> Json:
        code = identifiers.parse_code(typed_code)
        feed = await self.poller.load_feed(code) if code else None
        code = (await self._check_code(code or typed_code, feed, address)).code
        token = identifiers.derive_token(code, request.key) if request.key else identifiers.generate_token()
        arguments = identifiers.hash_token(token), request.name or "", self._settings.max_participants
        return await self.write(code, lambda write: write.add_participant(*arguments)) | {"code": code, "token": token}

    async def authenticate(self, typed_code: str, token: str, address: str) -> Caller:
        code, token_hash, feed = identifiers.parse_code(typed_code), identifiers.hash_token(token), None
        if code:
            feed = self.poller.get_cached_feed(code)
            if not (feed and feed.room and token_hash in feed.room.ids_by_token_hash):
                feed = await self.poller.load_feed(code)
            if feed.room and (caller_id := feed.room.ids_by_token_hash.get(token_hash)) is not None:
                self._used_codes.add(code)
                return Caller(code, caller_id, feed)
        await self._check_code(code or typed_code, feed, address)
        raise UnknownTokenError

    async def _check_code(self, code: str, feed: RoomFeed | None, address: str) -> Room:
        """Return the room for a request with no valid token, or count a wrong code."""
        address_key, room = identifiers.hash_address(address), feed.room if feed else None
        # A right code waits too. Otherwise a guesser would take any slow response for a wrong code, and not wait.
        if self._wrong_codes.is_exhausted(address_key):
            await asyncio.sleep(THROTTLE_SECONDS)
        if room:
            return room
        if self._wrong_codes.record_attempt(address_key, code):
            raise RoomNotFoundError
        raise RateLimitError(Message("rooms.tooManyWrongCodes"), MAINTENANCE_SECONDS)

    def count_write(self, caller: Caller) -> None:
        (self._host_writes if caller.is_host else self._participant_writes).consume((caller.code, caller.id))

    async def write(self, code: str, operation: Callable[[RoomWrite], Json | None]) -> Json:
        result = await self._loop.run_in_executor(self._write_executor, apply_write, self._database, code, operation)
        self.poller.request_poll()
        return result

    async def delete_room(self, code: str) -> None:
        await self._loop.run_in_executor(self._write_executor, self._store.delete_room, code)
        self.poller.request_poll()

    async def refresh_caller(self, caller: Caller) -> Caller:
        """Return `caller` with a feed that has every committed write."""
        return Caller(caller.code, caller.id, await self.poller.load_feed(caller.code))

    async def export_marks(self, code: str, language: Language) -> bytes:
        return await asyncio.to_thread(lambda: export_marks(*self._store.load_marks(code), language))
