"""uvicorn's HTTP protocol with a timeout on request headers, which it lacks, and each request's arrival time."""

import asyncio
from typing import cast

from starlette.types import Scope
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from marginlab.web.timing import get_timer

HEADER_TIMEOUT_SECONDS = 20


class HeaderTimeoutProtocol(HttpToolsProtocol):
    """Closes a connection whose next request has not finished its headers HEADER_TIMEOUT_SECONDS after it began."""

    _header_timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._start_header_timer()

    def data_received(self, data: bytes | memoryview) -> None:
        # Any byte cancels uvicorn's keep-alive timer, even a blank line that starts no request.
        if self.cycle is not None and self.cycle.response_complete:
            self._start_header_timer()
        super().data_received(data)

    def on_headers_complete(self) -> None:
        self._cancel_header_timer()
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        get_timer(cast(Scope, self.scope)).record_arrival()
        super().on_message_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        self._cancel_header_timer()
        super().connection_lost(exc)

    def _start_header_timer(self) -> None:
        if self._header_timer is None:
            self._header_timer = self.loop.call_later(HEADER_TIMEOUT_SECONDS, self.transport.close)

    def _cancel_header_timer(self) -> None:
        if self._header_timer is not None:
            self._header_timer.cancel()
            self._header_timer = None
