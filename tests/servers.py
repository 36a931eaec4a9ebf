"""Start a real server for a test or a benchmark."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))
COMMAND = [sys.executable, "-m", "marginlab.web.command"]


def find_free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, timeout_seconds=30):
    deadline = time.monotonic() + timeout_seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"condition was still false after {timeout_seconds} s"
        time.sleep(0.02)
    return value


def is_healthy(url):
    with suppress(OSError), OPENER.open(f"{url}/healthz", timeout=5):
        return True
    return False


@contextmanager
def run_server(command=COMMAND, process_options=None, **settings):
    """Yield (url, process). Further keyword arguments are settings, such as workers=2."""
    settings = {"log_level": "warning", "host": "127.0.0.1", "port": find_free_port()} | settings
    environment = os.environ | {f"MARGINLAB_{name.upper()}": str(value) for name, value in settings.items()}
    with subprocess.Popen(command, env=environment, **process_options or {}) as process:
        try:
            url = f"http://127.0.0.1:{settings['port']}"
            wait_until(lambda: is_healthy(url) or process.poll() is not None)
            assert process.poll() is None, "the server did not start"
            yield url, process
        finally:
            process.terminate()


@contextmanager
def run_postgres(program):
    """Yield the URL of a new PostgreSQL cluster, without a database name. It listens only on a private socket."""
    binary_directory = Path(program).resolve().parent
    with tempfile.TemporaryDirectory() as directory:
        options = {"cwd": directory, "stdout": subprocess.DEVNULL}
        # PostgreSQL refuses to run as root.
        if os.geteuid() == 0:
            shutil.chown(directory, "nobody")
            options["user"] = "nobody"
        arguments = ["--no-sync", "--auth=trust", "--username=marginlab", "--encoding=UTF8", "--locale=C"]
        subprocess.run([binary_directory / "initdb", *arguments, "data"], check=True, **options)
        arguments = ["-D", "data", "-k", directory, "-h", "", "-F", "--log_min_messages=fatal"]
        with subprocess.Popen([program, *arguments], **options) as process:
            try:
                probe = [binary_directory / "pg_isready", "-q", "-h", directory, "-U", "marginlab", "-d", "postgres"]
                wait_until(lambda: subprocess.run(probe).returncode == 0)
                yield f"postgresql://marginlab@/?host={directory}"
            finally:
                process.send_signal(signal.SIGINT)
