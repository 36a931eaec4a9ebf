"""Bodies that exceed a size, nesting or work limit, sent to every route of a memory-limited server."""

import asyncio
import http.client
import json
import select
import sys
from contextlib import ExitStack, closing
from urllib.parse import urlsplit

import psutil
import pytest
from starlette.exceptions import HTTPException

from marginlab.core.limits import MAX_BODY_BYTES, MAX_POINTS
from marginlab.core.room_limits import MAX_HOST_BODY_BYTES, MAX_PARTICIPANT_BODY_BYTES
from marginlab.web import middleware
from marginlab.web.application import create_app
from tests.deployment.workloads import XOR, send_request
from tests.servers import run_server, wait_until

MEMORY_LIMIT_MEGABYTES = 768
PATHS = [path.replace("{name}", "1") for path, methods in create_app().openapi()["paths"].items() if "post" in methods]


def build_repeated_body(prefix, item, suffix, size):
    return prefix + (item + b",") * ((size - 100) // (len(item) + 1)) + item + suffix


def generate_pathological_bodies(size):
    yield b"[" * size
    yield b'{"a":' * (size // 5)
    yield b'{"data":[{"x":' + b"[" * 5000 + b"]" * 5000 + b"}]}"
    yield build_repeated_body(b'{"points":[', b"[]", b"]}", size)
    yield build_repeated_body(b'{"points":[[', b"0", b"]]}", size)
    yield build_repeated_body(b'{"labels":[', b"{}", b"]}", size)
    yield b"{" + b",".join(b'"%x":0' % key for key in range(min(size // 11, 50_000))) + b"}"
    yield b'{"points":[[' + b"9" * (size - 20) + b"]]}"
    yield b'{"points":[["' + b"(" * (size - 20) + b'"]]}'
    yield b"\xff" * size


@pytest.fixture(scope="module")
def url():
    with run_server(heavy_megabytes=MEMORY_LIMIT_MEGABYTES) as (url, server):
        if sys.platform == "linux":
            psutil.Process(server.pid).rlimit(psutil.RLIMIT_DATA, (MEMORY_LIMIT_MEGABYTES * 2**20,) * 2)
        yield url


@pytest.fixture(scope="module")
def short_timeout_url():
    script = "from marginlab.web import command, protocol; protocol.HEADER_TIMEOUT_SECONDS = 0.5; command.main()"
    with run_server([sys.executable, "-c", script]) as (url, _):
        yield url


def get_error_message(url, body, path="/api/fit", status=422):
    response, content = send_request(url, body, path)
    assert response.status == status, content[:300]
    assert len(content) < 10_000
    return json.loads(content)["message"]


@pytest.mark.parametrize("path", PATHS)
def test_every_route_rejects_pathological_bodies_and_names_the_size_limit(url, path):
    limit, limit_text = {
        "/api/rooms": (MAX_HOST_BODY_BYTES, "2 MB"),
        "/api/rooms/{code}/participants": (MAX_PARTICIPANT_BODY_BYTES, "16 KB"),
    }.get(path, (MAX_BODY_BYTES, "24 MB"))
    assert limit_text in get_error_message(url, b" " * (limit + 1), path, 413)
    # A file is not JSON, and has its own tests.
    for size in (min(300_000, limit), limit) * (path != "/api/import"):
        for body in generate_pathological_bodies(size):
            message = get_error_message(url, body, path)
            assert message
            assert "memory" not in message


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        ({"points": [[0.123456789012345] * 2] * (MAX_POINTS + 1)}, "points: has more than the limit of 10000"),
        ({"probe": [[0, 0]] * (MAX_POINTS + 1)}, "probe: has more than the limit of 10000"),
        ({"probe": [[]] * 700_000}, "limit of 1200000 values"),
        ({"labels": ["A" * 101] * 4}, "labels.0: is longer than the limit of 100"),
    ],
)
def test_the_error_message_names_the_limit(url, overrides, expected):
    assert expected in get_error_message(url, XOR | overrides)


@pytest.mark.parametrize("number", [b"NaN", b"Infinity", b"-1e999"])
def test_a_non_finite_number_is_rejected(url, number):
    assert get_error_message(url, json.dumps(XOR).encode().replace(b"[0, 1]", b"[0, %s]" % number))


def test_a_chunked_body_has_the_same_limit(url):
    def post_chunks(chunks):
        with closing(http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)) as connection:
            connection.request("POST", "/api/fit", iter(chunks), {"Content-Type": "application/json"})
            return connection.getresponse().status

    assert post_chunks([json.dumps(XOR).encode(), b" " * 2**20]) == 200
    assert post_chunks([json.dumps(XOR).encode(), *[b" " * 2**20] * (MAX_BODY_BYTES // 2**20)]) == 413


def test_a_cross_site_form_content_type_is_rejected(client):
    response = client.post("/api/fit", content=json.dumps(XOR), headers={"Content-Type": "text/plain"})
    assert response.status_code == 422
    assert "application/json" in response.json()["message"]


def test_buffered_large_bodies_are_bounded_and_small_ones_are_still_accepted(url):
    size, uploads = 4 * 2**20, {}
    with ExitStack() as connections:
        for _ in range(middleware.MAX_BUFFERED_BYTES // size + 1):
            upload = connections.enter_context(closing(http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)))
            # Each upload is one byte short of its Content-Length, so the server keeps it buffered.
            upload.request("POST", "/api/fit", b" " * size, {"Content-Length": str(size + 1)})
            uploads[upload.sock] = upload
        readable_sockets = select.select(list(uploads), [], [], 50)[0]
        with uploads[readable_sockets[0]].getresponse() as response:
            assert (response.status, response.getheader("Retry-After")) == (503, "1")
        assert send_request(url, XOR)[0].status == 200
    wait_until(lambda: send_request(url, json.dumps(XOR).encode().ljust(MAX_BODY_BYTES))[0].status == 200)


def test_a_stalled_upload_times_out(monkeypatch):
    async def read_body(_scope, receive, _send):
        await receive()

    monkeypatch.setattr(middleware, "UPLOAD_TIMEOUT_SECONDS", 0.01)
    with pytest.raises(HTTPException, match="408"):
        asyncio.run(
            middleware.RequestLimitMiddleware(read_body, "'self'")(
                {"type": "http", "headers": []}, asyncio.Future, None
            )
        )


@pytest.mark.parametrize("is_second_request", [False, True])
@pytest.mark.parametrize("prefix", [b"GET /healthz HTTP/1.1\r\nHost: a", b"\r\n"])
def test_a_connection_with_unfinished_headers_is_closed(short_timeout_url, prefix, is_second_request):
    with closing(http.client.HTTPConnection(urlsplit(short_timeout_url).netloc, timeout=20)) as connection:
        connection.connect()
        if is_second_request:
            connection.request("GET", "/healthz")
            assert connection.getresponse().read()
        connection.sock.sendall(prefix)
        assert connection.sock.recv(1) == b""
