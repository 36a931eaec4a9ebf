"""The application factory."""

import asyncio
import signal
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext
from functools import partial
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from threadpoolctl import threadpool_limits

from marginlab.classroom.service import open_classroom
from marginlab.core.settings import Settings
from marginlab.services.warm_up import warm_up_process
from marginlab.web import assets
from marginlab.web.errors import register_error_handlers
from marginlab.web.middleware import RequestLimitMiddleware
from marginlab.web.openapi import build_openapi
from marginlab.web.routes import data, exercises, experiments, fit, lessons, page, rooms, steps
from marginlab.workers.pool import WorkerPool


class _Application(FastAPI):
    def openapi(self) -> dict[str, Any]:
        return self.openapi_schema or build_openapi(self)


def create_app(settings: Settings | None = None) -> FastAPI:
    """Return an application with its own worker pool. By default, `settings` are read from the environment."""
    settings = settings or Settings()
    app = _Application(
        title="MarginLab",
        version=version("marginlab"),
        # FastAPI's own reference pages load from another origin, which an offline lab cannot reach.
        docs_url=None,
        redoc_url=None,
        # The redirect would leave a proxy's sub-path.
        redirect_slashes=False,
        # Its log records quote requests, and looking for its providers takes time in every request.
        telemetry={"tracing": False, "metrics": False, "logs": False},
        lifespan=_manage_lifespan,
    )
    app.state.settings = settings
    app.add_middleware(RequestLimitMiddleware, frame_ancestors=settings.frame_ancestors)
    register_error_handlers(app)
    # One flat list, with /api/fit first: routes are matched in order, and an included router costs more to match.
    for module in (fit, rooms, data, exercises, experiments, steps, lessons, page):
        app.router.routes += module.router.routes
    return app


@asynccontextmanager
async def _manage_lifespan(app: FastAPI) -> AsyncIterator[None]:
    settings = app.state.settings
    pool = app.state.pool = WorkerPool(settings)
    _register_shutdown_callback(pool.stop)
    try:
        with threadpool_limits(1):
            warm_up_process()
            threading.Thread(target=assets.PLOTLY_BUNDLE.compress, daemon=True).start()
            async with open_classroom(settings) if settings.rooms else nullcontext() as app.state.classroom:
                yield
    finally:
        await pool.close()


def _register_shutdown_callback(callback: Callable[[], None]) -> None:
    """Call `callback` on SIGINT or SIGTERM. The lifespan ends only later, after the last response."""
    loop = asyncio.get_running_loop()

    def handle_signal(next_handler: Callable[..., Any], *details: object) -> None:
        loop.call_soon_threadsafe(callback)
        next_handler(*details)

    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGINT, signal.SIGTERM):
            if callable(handler := signal.getsignal(number)):
                signal.signal(number, partial(handle_signal, handler))
