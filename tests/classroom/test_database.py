"""The schema's versions, expiry, the limits on rooms, and where the default database goes."""

import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import NullPool, create_engine, func, inspect, select, update

from marginlab.classroom import database, migrations, tables
from marginlab.classroom.activities import prepare_round
from marginlab.classroom.database import Database
from marginlab.classroom.errors import DatabaseSetupError, RateLimitError
from marginlab.classroom.schemas import RoomRequest
from marginlab.classroom.store import RoomStore
from marginlab.classroom.writes import apply_write
from marginlab.core.settings import Settings
from tests.classroom.conftest import run_application
from tests.classroom.rooms import Member, build_round, open_room
from tests.servers import COMMAND

FIXTURE_DIRECTORY = Path(__file__).parents[1] / "fixtures/rooms-version-1"
HOUR = 3600


def open_database(url):
    return closing(Database(Settings(database_url=url)))


def execute_statement(url, statement):
    with create_engine(url, poolclass=NullPool).begin() as connection:
        result = connection.execute(statement)
        return result.all() if result.returns_rows else None


def age_rooms(url, seconds):
    execute_statement(url, update(tables.rooms).values(last_used_at=tables.rooms.c.last_used_at - seconds))


def load_version_1(url):
    with create_engine(url, poolclass=NullPool).begin() as connection:
        for name in (f"schema.{connection.dialect.name}.sql", "rows.sql"):
            for statement in (FIXTURE_DIRECTORY / name).read_text(encoding="utf-8").split(";\n")[:-1]:
                connection.exec_driver_sql(statement)
        connection.execute(update(tables.rooms).values(last_used_at=time.time()))


def describe_schema(url):
    inspector = inspect(create_engine(url, poolclass=NullPool))
    readers = inspector.get_columns, inspector.get_pk_constraint, inspector.get_foreign_keys, inspector.get_indexes
    return {name: [repr(read(name)) for read in readers] for name in inspector.get_table_names()}


def test_a_version_1_database_opens_with_its_rooms_and_gets_the_current_schema(empty_database_url):
    load_version_1(empty_database_url)
    with run_application(database_url=empty_database_url) as client:
        participant = Member(client, "BBBBBBBB", "participant-token")
        participant.put_point("b", [3, 4], 1)
        assert [point["x"] for point in participant.get_snapshot()["points"]] == [[0.5, 2], [3, 4]]
        assert (
            '"1","1","Iñaki","1","0","2","1"'
            in Member(client, "BBBBBBBB", "host-token").send("GET", "/results.csv").text
        )
    upgraded_schema = describe_schema(empty_database_url)
    tables.metadata.drop_all(create_engine(empty_database_url, poolclass=NullPool))
    with open_database(empty_database_url):
        assert describe_schema(empty_database_url) == upgraded_schema


def test_simultaneous_starts_create_and_migrate_once_and_an_older_release_refuses(empty_database_url, monkeypatch):
    def start_servers():
        with ThreadPoolExecutor(6) as executor:
            list(executor.map(lambda _: Database(Settings(database_url=empty_database_url)).close(), range(6)))
        return execute_statement(empty_database_url, select(tables.schema_version))

    version = len(migrations.MIGRATIONS) + 1
    assert start_servers() == [(version,)]
    with monkeypatch.context() as patch:
        # This fails if it runs twice.
        added = [lambda connection: connection.exec_driver_sql("ALTER TABLE rooms ADD COLUMN title TEXT")]
        patch.setattr(migrations, "MIGRATIONS", migrations.MIGRATIONS + added)
        assert start_servers() == [(version + 1,)]
    with pytest.raises(DatabaseSetupError, match=f"version {version + 1}, and this release supports up to {version}"):
        start_servers()


@pytest.mark.parametrize("url", ["sqlite://", "other://user:secret@/rooms", "sqlite:///{}/missing/rooms"])
def test_the_command_stops_on_an_unusable_database(url, tmp_path):
    environment = os.environ | {"MARGINLAB_DATABASE_URL": url.format(tmp_path), "MARGINLAB_PORT": "0"}
    result = subprocess.run(COMMAND, env=environment, capture_output=True, text=True, timeout=60)
    assert result.returncode == 2
    assert "cannot open the rooms' database" in result.stderr
    assert "secret" not in result.stderr


def test_the_default_database_is_in_the_first_writable_directory(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    directories = [tmp_path / "file/marginlab", tmp_path / "marginlab-1"]
    monkeypatch.setattr(database, "list_default_directories", lambda: directories)
    with open_database(None):
        assert (tmp_path / "marginlab-1/marginlab.sqlite3").exists()
    directories.pop()
    with pytest.raises(DatabaseSetupError, match="writable"):
        open_database(None)


def test_a_room_survives_restarts_until_24_hours_after_its_last_use(empty_database_url):
    with run_application(database_url=empty_database_url) as client:
        used, unused = open_room(client), open_room(client)
        (participant := unused.add_participant()).put_point("a")
    rows = str([execute_statement(empty_database_url, select(table)) for table in tables.metadata.sorted_tables])
    assert used.code in rows
    assert not any(member.token in rows for member in (used, unused, participant))

    age_rooms(empty_database_url, 23.9 * HOUR)
    with run_application(database_url=empty_database_url) as used.client:
        assert used.get_snapshot()["role"] == "host"
    with run_application(database_url=empty_database_url) as used.client:
        age_rooms(empty_database_url, 0.2 * HOUR)
        unused.client = used.client
        unused.send("GET", status=404)
        used.send("GET")
    counts = [
        execute_statement(empty_database_url, select(func.count()).select_from(table))
        for table in (tables.rooms, tables.participants, tables.points)
    ]
    assert counts == [[(1,)], [(0,)], [(0,)]]


def test_one_address_cannot_take_every_room_and_only_abandoned_rooms_are_replaced(empty_database_url):
    setup = prepare_round(RoomRequest.model_validate(build_round()), "en")
    with open_database(empty_database_url) as opened:
        store = RoomStore(opened, max_rooms=8)

        def create_room(address_key):
            return store.create_room(setup, "hash", address_key)

        def list_codes():
            return {code for (code,) in execute_statement(empty_database_url, select(tables.rooms.c.code))}

        occupied, empty = create_room(0), create_room(0)
        apply_write(opened, occupied, lambda write: write.add_participant("hash", "", 1))
        with pytest.raises(RateLimitError):
            create_room(0)
        age_rooms(empty_database_url, HOUR)
        codes = {create_room(address_key) for address_key in range(1, 8)}
        assert list_codes() == codes | {occupied}
        assert empty not in codes
        with pytest.raises(RateLimitError):
            create_room(8)
        age_rooms(empty_database_url, 1.1 * HOUR)
        execute_statement(
            empty_database_url,
            update(tables.rooms).where(tables.rooms.c.code != occupied).values(last_used_at=time.time()),
        )
        assert {create_room(8)} | codes == list_codes()
