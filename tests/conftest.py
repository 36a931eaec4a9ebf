import os
import tempfile

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# A long time limit, so that CPU contention causes no fit to time out.
os.environ.setdefault("MARGINLAB_FIT_SECONDS", "60")
# Never the user's own database. Each test process has one, which its servers share.
_DATABASE_DIRECTORY = tempfile.TemporaryDirectory()
os.environ["MARGINLAB_DATABASE_URL"] = f"sqlite:///{_DATABASE_DIRECTORY.name}/rooms.sqlite3"
os.environ["MARGINLAB_MAX_ROOMS"] = "10000"

import pytest
from fastapi.testclient import TestClient
from hypothesis import settings

from marginlab.web.application import create_app
from tests.response_validation import validate_response
from tests.servers import run_server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def client():
    with TestClient(create_app()) as client:
        client.event_hooks = {"response": [validate_response]}
        yield client


@pytest.fixture(scope="session")
def server():
    """The base URL of a real server."""
    with run_server() as (url, _):
        yield url


def pytest_unconfigure():
    _DATABASE_DIRECTORY.cleanup()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("MARGINLAB_NO_SKIPS") and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"MARGINLAB_NO_SKIPS is set. {report.longrepr[2]}"
    return report
