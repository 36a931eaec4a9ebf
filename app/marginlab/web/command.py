"""The `marginlab` command."""

import argparse
import os
from importlib.metadata import version

import uvicorn
from pydantic import ValidationError

from marginlab.classroom.database import Database
from marginlab.classroom.errors import DatabaseSetupError
from marginlab.core.settings import Settings
from marginlab.web.logs import build_log_config
from marginlab.web.processors import count_processors

# A server process with its workers takes a few hundred MB, and eight already serve several lecture halls.
MAX_AUTOMATIC_WORKERS = 8


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="marginlab",
        description="Serve MarginLab.",
        epilog="Each option, like every other setting, is also an environment variable such as MARGINLAB_PORT.",
    )
    parser.add_argument("--host", help="0.0.0.0 serves the room (default: 127.0.0.1)")
    parser.add_argument("--port", help="default: 8000")
    parser.add_argument("--workers", help="a number, or auto for one per processor (default: 1)")
    parser.add_argument("--version", action="version", version=f"%(prog)s {version('marginlab')}")
    options = vars(parser.parse_args())
    # Options go through the environment, so that they are checked as settings are and reach every process.
    os.environ.update({f"MARGINLAB_{name.upper()}": value for name, value in options.items() if value is not None})
    # Set before numpy loads, so that no process starts BLAS threads that compete for the cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        settings = Settings()
    except ValidationError as error:
        parser.error("; ".join(f"{item['loc'][0]}: {item['msg']}" for item in error.errors()))
    if settings.rooms:
        # Here, since uvicorn would keep restarting server processes that fail to open it.
        try:
            Database(settings).close()
        except DatabaseSetupError as error:
            parser.error(
                f"cannot open the rooms' database: {error}. Set MARGINLAB_DATABASE_URL, or MARGINLAB_ROOMS=false."
            )
    uvicorn.run(
        "marginlab.web.application:create_app",
        factory=True,
        host=settings.host,
        port=settings.port,
        workers=min(count_processors(), MAX_AUTOMATIC_WORKERS) if settings.workers == "auto" else settings.workers,
        log_config=build_log_config(settings),
        log_level=settings.log_level,
        access_log=False,
        # Only the limits on rooms and wrong codes use the client's address.
        proxy_headers=bool(settings.trusted_proxies),
        forwarded_allow_ips=settings.trusted_proxies,
        server_header=False,
        http="marginlab.web.protocol:HeaderTimeoutProtocol",
        ws="none",
        # Longer than a user's usual pause, and than the time for which nginx keeps an idle connection.
        timeout_keep_alive=75,
        timeout_graceful_shutdown=2,
        # On a busy machine a process can take longer than the default of five seconds to respond to its supervisor.
        timeout_worker_healthcheck=30,
    )


if __name__ == "__main__":
    main()
