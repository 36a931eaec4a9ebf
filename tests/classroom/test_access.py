"""Tokens, invalid input and limits."""

import time
from dataclasses import replace
from pathlib import Path

import orjson
import pytest

from marginlab.classroom import rate_limits, service
from marginlab.classroom.errors import RateLimitError
from marginlab.classroom.identifiers import hash_address
from marginlab.core.i18n import DEFAULT_LANGUAGE, load_catalogue
from tests.classroom.conftest import run_application
from tests.classroom.rooms import LINEAR, POINTS, build_question, build_round, open_room

HOST_ROUTES = [
    ("PUT", "/activity"),
    ("PUT", "/board"),
    ("PATCH", ""),
    ("DELETE", ""),
    ("DELETE", "/participants/1"),
    ("DELETE", "/participants/1/points/a"),
    ("DELETE", "/participants/1/submission"),
    ("GET", "/results.csv"),
]
PARTICIPANT_ROUTES = [("PUT", "/points/a"), ("DELETE", "/points/a"), ("PUT", "/submission")]


def test_each_route_needs_a_token_of_its_role_and_room(room_client):
    host, other_host = open_room(room_client), open_room(room_client)
    participant = host.add_participant()
    for routes, wrong_role in ((HOST_ROUTES, participant), (PARTICIPANT_ROUTES, host), ([("GET", "")], None)):
        for method, path in routes:
            for token in ("", other_host.token):
                replace(host, token=token).send(method, path, {}, 401)
            if wrong_role:
                wrong_role.send(method, path, {}, 403)
    assert replace(host, code=f"{host.code[:4]}-{host.code[4:]}".lower()).get_snapshot()["code"] == host.code
    host.send("DELETE")
    participant.send("POST", "/participants", {}, 404)
    participant.send("GET", status=404)
    replace(host, code="%00").send("GET", status=404)


def test_a_repeated_join_adds_nobody_even_to_a_locked_room(room_client):
    host = open_room(room_client)
    participant = host.add_participant(name="  <b>Ana\tM</b> ", key="k" * 16)
    host.send("PATCH", body={"locked": True})
    assert host.add_participant(key="k" * 16) == participant
    assert host.send("POST", "/participants", {}, 409).json()["reason"] == "locked"
    assert host.get_snapshot()["participants"] == [{"id": 1, "name": "<b>Ana M</b>"}]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (build_round() | {"state": {"version": 2}}, "state.version"),
        (build_round() | {"state": []}, "state"),
        (build_round() | {"state": {"version": 1, "points": [{"x": [1], "class": 0}]}}, "one number per axis"),
        (build_round() | {"state": {"version": 1, "points": [{"x": [1, 1], "class": 5}]}}, "no class with the id 5"),
        (build_round() | {"state": {"version": 1, "view": 10**30}}, "64 bits"),
        (build_round(quota=21), "at most 20"),
        (build_round("margin"), "needs the field problem"),
        (build_question("margin") | {"state": {"version": 1}}, "same order"),
        (build_question("margin") | {"state": build_question("margin", POINTS[::-1])["state"]}, "same order"),
        (build_question("margin", [[0], [1], [2]], [0, 1, 0]), "straight line separates"),
        (build_question("margin", [[0], [1]], [0, 0]), "straight line separates"),
        (build_question("support", [[0], [1], [2]], [0, 1, 0], LINEAR), "separa"),
        (build_question("support", model={"type": "logistic", "features": {"type": "polynomial", "degree": 1}}), "SVM"),
        (build_question("support", [[0]] * 1001, [0] * 1001), "at most 1000"),
    ],
)
def test_an_invalid_round_is_rejected_with_its_cause(client, body, expected):
    response = client.post("/api/rooms", json=body)
    assert response.status_code == 422
    assert expected in response.json()["message"]


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parents[1].glob("fixtures/version-1/*.json")), ids=lambda p: p.stem
)
def test_a_saved_file_is_returned_unchanged(client, path):
    state = orjson.loads(path.read_bytes())
    assert open_room(client, {"state": state, "activity": "points"}).add_participant().get_snapshot()["state"] == state


def test_invalid_contributions_are_rejected(room_client):
    host = open_room(room_client)
    participant = host.add_participant()
    for name in ("a" * 41, "a\0", "\u202eabc"):
        host.send("POST", "/participants", {"name": name}, 422)
    for arguments in (("a", [1]), ("a", [1, 1e13]), ("a", [1, 1], 2), ("a" * 65,), ("a%00",)):
        participant.put_point(*arguments, status=422)
    assert "16 KB" in participant.put_point("a", status=413, padding="a" * 2**14)["message"]
    assert "2 MB" in host.send("PUT", "/board", {"state": {"version": 1, "a": "a" * 2**21}}, 413).json()["message"]
    for body, submissions in [
        (build_question("margin"), [{"w": [0, 0], "w0": 0}, {"w": [1], "w0": 0}, {"w": [1, 1]}, {"indices": [0]}]),
        (build_question("support"), [{"indices": [5]}, {"indices": [-1]}, {}]),
        (build_round("solve"), [{"answer": {"alpha": ["1"]}}, {"answer": {"w": ["x", "1"], "w0": "1"}}]),
    ]:
        round_number = host.send("PUT", "/activity", body).json()["round"]
        for fields in submissions:
            participant.submit(round_number, 422, **fields)
        assert host.get_snapshot()["submissions"] == []


def test_every_finding_of_the_marker_has_a_label_or_is_a_remark():
    def list_names(prefix):
        keys = load_catalogue(DEFAULT_LANGUAGE)
        return {key.removeprefix(prefix).removesuffix("_standard") for key in keys if key.startswith(prefix)}

    remarks = {"derived_bias", "dual_value", "more", "unscaled"}
    assert list_names("marking.findings.") - list_names("rooms.conditions.") == remarks


def test_the_limits_leave_a_class_on_one_address_working(tmp_path, monkeypatch):
    monkeypatch.setattr(service, "PARTICIPANT_WRITE_LIMIT", (0.001, 3))
    monkeypatch.setattr(service, "THROTTLE_SECONDS", 0)
    with run_application(database_url=f"sqlite:///{tmp_path}/rooms", max_participants=40) as client:
        host = open_room(client)
        participants = [host.add_participant() for _ in range(39)]
        for _ in range(40):
            replace(host, code="ENDED").send("GET", status=404)
        statuses = [client.post(f"/api/rooms/BBBBBB{index}/participants", json={}).status_code for index in range(40)]
        assert statuses == [404] * 29 + [429] * 11
        replace(host, code="BBBBBBBB").send("GET", status=429)

        late_participant = host.add_participant()
        assert host.send("POST", "/participants", {}, 409).json()["reason"] == "full"
        for status in (200, 200, 200, 429):
            late_participant.put_point("a", status=status)
        for participant in participants:
            participant.put_point("a")
        assert len(host.get_snapshot()["points"]) == 40


def test_a_token_bucket_refills_at_its_rate(monkeypatch):
    now = time.monotonic()
    monkeypatch.setattr(rate_limits, "time", type("Clock", (), {"monotonic": staticmethod(lambda: now)}))
    bucket = rate_limits.TokenBucket(5, 30)
    for allowed_count in (30, 10):
        for _ in range(allowed_count):
            bucket.consume("key")
        with pytest.raises(RateLimitError):
            bucket.consume("key")
        bucket.delete_full_buckets()
        now += 2


def test_an_ipv6_network_counts_as_one_address():
    assert hash_address("2001:db8::1") == hash_address("2001:db8::2") != hash_address("2001:db8:0:1::1")
    assert hash_address("::ffff:192.0.2.1") == hash_address("192.0.2.1") != hash_address("192.0.2.2")


def test_a_setting_turns_rooms_off(tmp_path, client):
    with run_application(rooms=False, database_url=f"sqlite:///{tmp_path}/rooms") as disabled_client:
        response = disabled_client.post("/api/rooms", json=build_round())
        assert (response.status_code, response.json()["message"]) == (404, "Rooms are turned off on this server.")
        assert '"rooms":{"enabled":false' in disabled_client.get("/static/0/manifest.js").text
    assert '"rooms":{"enabled":true' in client.get("/static/0/manifest.js").text
    assert list(tmp_path.iterdir()) == []
