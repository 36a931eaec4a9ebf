import os
import uuid
from contextlib import contextmanager

import pytest
from fastapi.testclient import TestClient
from sqlalchemy import NullPool, create_engine, make_url

from marginlab.core.settings import Settings
from marginlab.web.application import create_app
from tests.programs import find_postgres
from tests.response_validation import validate_response
from tests.servers import run_postgres


@pytest.fixture(scope="session")
def postgres_url():
    if not (program := os.environ.get("MARGINLAB_POSTGRES") or find_postgres()):
        pytest.skip("PostgreSQL is not installed")
    with run_postgres(program) as url:
        yield make_url(url)


def create_database(request, tmp_path_factory):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path_factory.mktemp('rooms')}/rooms.sqlite3"
    url, name = request.getfixturevalue("postgres_url"), f"test_{uuid.uuid4().hex}"
    with create_engine(
        url.set(database="postgres"), isolation_level="AUTOCOMMIT", poolclass=NullPool
    ).connect() as admin:
        admin.exec_driver_sql(f"CREATE DATABASE {name}")
    return str(url.set(database=name))


@pytest.fixture(params=["sqlite", "postgresql"])
def empty_database_url(request, tmp_path_factory):
    return create_database(request, tmp_path_factory)


@pytest.fixture(scope="session", params=["sqlite", "postgresql"])
def database_url(request, tmp_path_factory):
    return create_database(request, tmp_path_factory)


@contextmanager
def run_application(**settings):
    with TestClient(create_app(Settings(**settings))) as client:
        client.event_hooks = {"response": [validate_response]}
        yield client


@pytest.fixture(scope="session")
def room_client(database_url):
    with run_application(database_url=database_url) as client:
        yield client
