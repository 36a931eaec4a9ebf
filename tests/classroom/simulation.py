"""A simulated class that adds points over HTTP, with the page's retries, for the tests and the benchmark."""

import asyncio
import re
import secrets
import time
from collections import Counter
from contextlib import AsyncExitStack, closing, suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import numpy as np
import orjson
import psutil

from marginlab.data.generators import generate

MODEL = {"type": "svm", "C": 10, "kernel": {"type": "rbf", "lambda": 1}}
VIEW = [[-3, 3], [-3, 3]]
RETRY_SECONDS = 0.1


@dataclass
class Report:
    """Taps are keyed by (participant, point id), and times are those of `time.perf_counter`."""

    taps: dict = field(default_factory=dict)
    tap_times: dict = field(default_factory=dict)
    shown_times: dict = field(default_factory=dict)
    stored_points: list = field(default_factory=list)
    participant_count: int = 0
    fit_count: int = 0
    retry_count: int = 0

    @property
    def latencies_ms(self):
        return [1000 * (self.shown_times[key] - start) for key, start in self.tap_times.items()]

    @property
    def lost_count(self):
        stored = {(point["participant"], point["id"]): point["x"] for point in self.stored_points}
        return sum(stored.get(key) != x for key, x in self.taps.items())

    @property
    def duplicate_count(self):
        """The stored points beyond those tapped. Two taps may have the same coordinates."""
        stored = Counter(tuple(point["x"]) for point in self.stored_points)
        return (stored - Counter(map(tuple, self.taps.values()))).total()


class Connection:
    """One keep-alive connection. A general HTTP client would use more CPU time than the server under test."""

    def __init__(self, url, report, token=""):
        self.url, self.report, self.token, self.writer = urlsplit(url), report, token, None

    def close(self):
        if self.writer:
            self.writer.close()
        self.writer = None

    async def send(self, method, path, body=None):
        """Return the body of the response. The request is repeated after a lost connection or a 503."""
        content = b"" if body is None else orjson.dumps(body)
        head = f"{method} {self.url.path}{path} HTTP/1.1\r\nHost: lab\r\nAuthorization: Bearer {self.token}\r\n"
        head += f"Content-Type: application/json\r\nContent-Length: {len(content)}\r\n\r\n"
        while True:
            try:
                status, response = await self._exchange(head.encode() + content)
                if status != 503:
                    assert status == 200, (status, response)
                    return response
            except OSError, asyncio.IncompleteReadError:
                self.close()
            self.report.retry_count += 1
            await asyncio.sleep(RETRY_SECONDS)

    async def _exchange(self, request):
        if not self.writer:
            self.reader, self.writer = await asyncio.open_connection(self.url.hostname, self.url.port, limit=2**24)
        self.writer.write(request)
        head = await self.reader.readuntil(b"\r\n\r\n")
        return int(head[9:12]), await self.reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))


def kill_busiest_process(server):
    """Send SIGKILL to the child of `server` that has the most connections."""
    max(psutil.Process(server.pid).children(), key=lambda child: len(child.net_connections())).kill()


def kill_server(server):
    """If a process dies during uvicorn's health check of it, the supervisor ignores SIGTERM until that times out."""
    supervisor = psutil.Process(server.pid)
    supervisor.suspend()
    for process in [*supervisor.children(), supervisor]:
        with suppress(psutil.NoSuchProcess):
            process.kill()


async def poll_snapshots(connection, path, on_snapshot):
    version = 0
    while True:
        content = await connection.send("GET", f"{path}?after={version}")
        version = int(re.search(rb'"version":(\d+)', content)[1])
        on_snapshot(content)


async def run_host(open_connection, path, report):
    """Fit the newest points and publish the newest fit, each with one request in flight."""
    points, board, has_points, has_board = [], None, asyncio.Event(), asyncio.Event()

    def read_points(content):
        nonlocal points
        if (received := orjson.loads(content)["points"]) != points:
            points = received
            has_points.set()

    async def fit_points(connection):
        nonlocal board
        while await has_points.wait():
            has_points.clear()
            fitted = points
            problem = {"points": [point["x"] for point in fitted], "labels": [point["class"] for point in fitted]}
            fit = await connection.send("POST", "/api/fit", problem | {"model": MODEL, "view": VIEW, "fill": True})
            assert orjson.loads(fit)["status"] in ("ok", "need_two_classes")
            report.fit_count += 1
            now = time.perf_counter()
            for point in fitted:
                report.shown_times.setdefault((point["participant"], point["id"]), now)
            state = {"version": 1, "points": [{"x": point["x"], "class": point["class"]} for point in fitted]}
            board = {"state": state, "fit": orjson.Fragment(fit)}
            has_board.set()

    async def publish_boards(connection):
        while await has_board.wait():
            has_board.clear()
            await connection.send("PUT", f"{path}/board", board)

    await asyncio.gather(
        poll_snapshots(open_connection(), path, read_points),
        fit_points(open_connection()),
        publish_boards(open_connection()),
    )


async def simulate_class(url, participant_count, quota, seconds, on_halfway=lambda: None):
    """Let each participant add `quota` points at random times within `seconds`, until every screen has them all."""
    report, tap_count = Report(), participant_count * quota
    X, labels = generate("moons", tap_count, 0.15, 1)
    rng = np.random.default_rng(1)
    order = rng.permutation(tap_count).reshape(-1, quota)
    delays = np.sort(rng.uniform(0, seconds, order.shape))
    snapshots = {}

    async with AsyncExitStack() as stack, asyncio.timeout(seconds + 90), asyncio.TaskGroup() as group:

        def open_connection(token=""):
            return stack.enter_context(closing(Connection(url, report, token)))

        body = {"state": {"version": 1}, "activity": "points", "options": {"quota": quota}}
        room = orjson.loads(await open_connection().send("POST", "/api/rooms", body))
        path = f"/api/rooms/{room['code']}"
        pollers = [group.create_task(run_host(lambda: open_connection(room["token"]), path, report))]

        async def join_room():
            connection = open_connection()
            credentials = orjson.loads(
                await connection.send("POST", f"{path}/participants", {"key": secrets.token_hex(16)})
            )
            connection.token = credentials["token"]
            poll = poll_snapshots(
                open_connection(credentials["token"]), path, lambda text: snapshots.update({credentials["id"]: text})
            )
            pollers.append(group.create_task(poll))
            return credentials["id"], connection

        async def add_points(participant_id, connection, indices, times):
            for index, tap_time in zip(indices, times, strict=True):
                await asyncio.sleep(tap_time - time.perf_counter())
                key, x = (participant_id, f"p{index}"), X[index].tolist()
                report.taps[key], report.tap_times[key] = x, tap_time
                if len(report.taps) == tap_count // 2:
                    asyncio.get_running_loop().call_soon(on_halfway)
                await connection.send(
                    "PUT", f"{path}/points/p{index}", {"x": x, "class": int(labels[index] == labels[0])}
                )

        members = await asyncio.gather(*(join_room() for _ in range(participant_count)))
        start = time.perf_counter() + 0.5
        await asyncio.gather(*(add_points(*item, order[k], start + delays[k]) for k, item in enumerate(members)))
        final = orjson.loads(await open_connection(room["token"]).send("GET", path))
        report.stored_points, report.participant_count = final["points"], final["participant_count"]
        while len(report.shown_times) < len(report.stored_points):
            await asyncio.sleep(0.02)
        for participant_id, _ in members:
            while orjson.loads(snapshots.get(participant_id, "{}")).get("points") != report.stored_points:
                await asyncio.sleep(0.02)
        for task in pollers:
            task.cancel()
    return report
