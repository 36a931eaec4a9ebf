"""The middleware around every request: the limits on bodies, the security and timing headers, and the request log."""

import asyncio
import time

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from marginlab.core.limits import MAX_BODY_BYTES
from marginlab.web.jobs import SMALL_BODY_BYTES
from marginlab.web.logs import RequestLog
from marginlab.web.timing import get_timer
from marginlab.workers.pool import OverloadedError

# The bodies of all active requests, which take up to ten times as much once parsed. A small one is always accepted.
MAX_BUFFERED_BYTES = 2 * MAX_BODY_BYTES
UPLOAD_TIMEOUT_SECONDS = 60

# Plotly sets inline styles, and exports images through data: and blob: URLs.
_POLICY = (
    "default-src 'self'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors "
)


def limit_body_size(scope: Scope, max_bytes: int) -> None:
    """Lower the limit on this request's body, before it is read."""
    scope["marginlab.max_body_bytes"] = max_bytes


def get_body_limit(scope: Scope) -> int:
    max_bytes: int = scope.get("marginlab.max_body_bytes", MAX_BODY_BYTES)
    return max_bytes


class RequestLimitMiddleware:
    def __init__(self, app: ASGIApp, frame_ancestors: str) -> None:
        self.app = app
        self._headers = [
            (b"content-security-policy", (_POLICY + frame_ancestors).encode()),
            (b"x-content-type-options", b"nosniff"),
            (b"referrer-policy", b"no-referrer"),
        ]
        self._buffered_bytes = 0
        self._log = RequestLog()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        start, status, size, has_more = time.monotonic(), 500, 0, True
        timer = get_timer(scope)

        async def receive_within_limits() -> Message:
            nonlocal size, has_more
            if not has_more:
                return await receive()
            if not size and int(Headers(scope=scope).get("content-length", 0)) > get_body_limit(scope):
                raise HTTPException(413)
            try:
                async with asyncio.timeout(start + UPLOAD_TIMEOUT_SECONDS - time.monotonic()):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(408, headers={"Connection": "close"}) from None
            has_more, length = message.get("more_body", False), len(message.get("body", b""))
            timer.record_dispatch()
            size += length
            self._buffered_bytes += length
            if size > get_body_limit(scope):
                raise HTTPException(413)
            if size > SMALL_BODY_BYTES and self._buffered_bytes > MAX_BUFFERED_BYTES:
                raise OverloadedError
            return message

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], *self._headers, (b"server-timing", timer.format_header())]
            await send(message)

        try:
            await self.app(scope, receive_within_limits, send_with_headers)
        finally:
            self._buffered_bytes -= size
            self._log.record(scope, status, time.monotonic() - start)
