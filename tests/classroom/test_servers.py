"""Rooms on real servers: long polls across processes, concurrent writes, failures and the proxy."""

import asyncio
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from http.client import HTTPConnection

import httpx2
import orjson
import pytest

from marginlab.classroom import feeds
from marginlab.classroom.errors import DatabaseUnavailableError
from marginlab.classroom.store import RoomStore
from marginlab.web.routes import rooms
from tests.classroom.conftest import run_application
from tests.classroom.rooms import build_question, build_round, open_room
from tests.classroom.simulation import kill_busiest_process, kill_server, simulate_class
from tests.deployment.test_proxy import NGINX, run_proxy
from tests.deployment.workloads import build_noise_problem, find_workers
from tests.servers import run_server, wait_until


def open_client(url):
    return httpx2.Client(base_url=url, trust_env=False, timeout=60)


def start_poll(member, version):
    """Send a long poll, and return its connection once the server is holding it."""
    url = member.client.base_url
    connection = HTTPConnection(url.host, url.port, timeout=20)
    headers = {"Authorization": f"Bearer {member.token}"}
    connection.request("GET", f"{url.path}api/rooms/{member.code}?after={version}", headers=headers)
    member.get_snapshot()
    return connection


def finish_poll(connection):
    """The connection's timeout is below the server's, so this returns only a response that something caused."""
    with closing(connection):
        response = connection.getresponse()
        return response.status, orjson.loads(response.read())


@pytest.fixture(scope="module")
def replicas(database_url):
    settings = {"database_url": database_url, "heavy_processes": 1, "heavy_queue": 0}
    with run_server(**settings) as (first, _), run_server(**settings) as (second, _):
        yield first, second


@pytest.fixture
def clients(replicas):
    with open_client(replicas[0]) as first, open_client(replicas[1]) as second:
        yield first, second


def test_a_write_on_one_replica_answers_long_polls_on_another(clients):
    host = open_room(clients[0])
    participant, removed = (replace(host.add_participant(), client=clients[1]) for _ in range(2))
    poll = start_poll(host, host.get_snapshot()["version"])
    version = participant.put_point("a")["version"]
    assert finish_poll(poll)[1]["points"][0]["id"] == "a"

    poll = start_poll(removed, version)
    # The only slot for heavy work is still free.
    assert clients[1].post("/api/fit", json=build_noise_problem(1300, 2, {"type": "linear"}, 1)).status_code == 200
    version = host.send("DELETE", f"/participants/{removed.id}").json()["version"]
    assert finish_poll(poll)[0] == 401
    poll = start_poll(participant, version)
    host.send("DELETE")
    assert finish_poll(poll)[0] == 404


def test_concurrent_writes_keep_to_the_quota_and_add_nothing_twice(clients):
    host = open_room(clients[0], build_round(quota=3))

    def add_point(index):
        participant = replace(host, client=clients[index % 2]).add_participant(key="k" * 16)
        headers = {"Authorization": f"Bearer {participant.token}"}
        path = f"/api/rooms/{host.code}/points/{index // 2}"
        return participant.client.put(path, json={"x": [0, 0], "class": 0}, headers=headers).status_code

    with ThreadPoolExecutor(20) as executor:
        assert sorted(executor.map(add_point, range(20))) == [200] * 6 + [409] * 14
    snapshot = host.get_snapshot()
    assert (snapshot["participant_count"], len(snapshot["points"])) == (1, 3)


@pytest.mark.skipif(not NGINX, reason="nginx is not installed")
def test_a_class_works_through_nginx_under_a_sub_path(replicas):
    with run_proxy(*replicas) as url:
        report = asyncio.run(simulate_class(url, 20, 2, 0.5))
    assert (len(report.stored_points), report.lost_count, report.retry_count) == (40, 0, 0)


def test_nothing_is_lost_or_doubled_when_a_server_process_is_killed(database_url):
    with run_server(database_url=database_url, workers=2) as (url, server):
        wait_until(lambda: len(find_workers(server)) == 2)
        report = asyncio.run(simulate_class(url, 40, 3, 1, lambda: kill_busiest_process(server)))
        kill_server(server)
    assert report.retry_count > 0
    assert (report.participant_count, len(report.stored_points)) == (40, 120)
    assert (report.lost_count, report.duplicate_count) == (0, 0)
    assert report.fit_count <= 120


def test_shutdown_answers_long_polls_and_the_log_has_no_token_code_or_name():
    options = {"stderr": subprocess.PIPE, "text": True}
    with run_server(process_options=options, log_level="debug") as (url, server), open_client(url) as client:
        host = open_room(client)
        participant = host.add_participant(name="Iñaki")
        poll = start_poll(host, 2)
        server.terminate()
        status, snapshot = finish_poll(poll)
        log = server.communicate()[1]
    assert (status, snapshot["version"]) == (200, 2)
    assert "/api/rooms/{code} 200" in log
    assert not any(text in log for text in (host.token, participant.token, host.code, "Iñaki", "ERROR"))


@pytest.mark.parametrize(("trusted_proxies", "expected_status"), [("", 429), ("127.0.0.1", 200)])
def test_only_a_trusted_proxy_names_the_address(tmp_path, trusted_proxies, expected_status):
    settings = {"database_url": f"sqlite:///{tmp_path}/rooms", "max_rooms": 4, "trusted_proxies": trusted_proxies}
    with run_server(**settings) as (url, _), open_client(url) as client:
        statuses = [
            client.post("/api/rooms", json=build_round(), headers={"X-Forwarded-For": address}).status_code
            for address in ("192.0.2.1", "192.0.2.2")
        ]
    assert statuses == [200, expected_status]


def test_only_other_participants_changes_are_coalesced(client, monkeypatch):
    monkeypatch.setattr(rooms, "LONG_POLL_SECONDS", 0.01)
    host = open_room(client, build_question("support"))
    first, second = host.add_participant(), host.add_participant()

    def list_updated(version):
        host.get_snapshot()
        feed = client.app.state.classroom.poller.get_cached_feed(host.code)
        return [member for member in (host, first, second) if feed.has_update(member.id, version - 1)]

    assert list_updated(first.submit(indices=[0])["version"]) == [host, first]
    for name in ("COALESCE_SECONDS_PER_PARTICIPANT", "MAX_COALESCE_SECONDS"):
        monkeypatch.setattr(feeds, name, 3600)
    assert list_updated(host.send("PUT", "/activity", build_round()).json()["version"]) == [host, first, second]
    version = first.put_point("a")["version"]
    assert list_updated(version) == [host, first]
    assert host.get_snapshot(after=version)["version"] == version
    monkeypatch.setattr(feeds, "MAX_COALESCE_SECONDS", 0)
    assert list_updated(version) == [host, first, second]


def test_a_database_failure_is_a_503_and_not_the_end_of_the_room(tmp_path, monkeypatch):
    failures, load_changed_rooms = [], RoomStore.load_changed_rooms

    def load_or_fail(*arguments):
        if failures:
            raise failures[0]
        return load_changed_rooms(*arguments)

    monkeypatch.setattr(RoomStore, "load_changed_rooms", load_or_fail)
    monkeypatch.setattr(feeds, "RETRY_SECONDS", 0.01)
    with run_application(database_url=f"sqlite:///{tmp_path}/rooms") as client:
        host = open_room(client)
        failures.append(DatabaseUnavailableError())
        assert host.send("GET", status=503).headers["Retry-After"] == "1"
        failures.clear()
        wait_until(lambda: client.get(f"/api/rooms/{host.code}").status_code == 401)
        assert host.get_snapshot()["version"] == 1
