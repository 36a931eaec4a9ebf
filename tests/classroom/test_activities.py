"""Each activity through the API, on both databases."""

import csv
import io
import math

import numpy as np
import pytest
from sklearn.svm import SVC

from marginlab.teaching.exercises import KINDS, generate_exercise
from tests.classroom.rooms import LINEAR, POINTS, build_question, build_round, open_room


def test_participants_follow_the_published_board_and_get_no_hidden_fit(room_client):
    host = open_room(room_client, build_round("follow"))
    participant = host.add_participant()
    state = {"version": 1, "points": [{"x": ["1/3", 0], "class": 1}], "lesson": "dual", "axes": ["\0", "<b>"]}
    fit = room_client.post("/api/fit", json=build_question("margin")["problem"]).json()
    host.send("PUT", "/board", {"state": state, "fit": fit})
    snapshot = participant.get_snapshot()
    assert (snapshot["state"], snapshot["fit"]) == (state, fit)
    host.send("PUT", "/board", {"state": state | {"display": {"hidden": True}}, "fit": fit})
    assert (participant.get_snapshot()["fit"], host.get_snapshot()["fit"]) == (None, fit)


def test_a_room_stores_no_unused_column(room_client):
    state = {"version": 1, "dimension": 3, "points": [{"x": [1, 2, 3], "class": 0}], "slice": {"features": [2, 0]}}
    private = state | {"points": [state["points"][0] | {"cells": ["Ana"]}], "table": {"columns": [{"name": "name"}]}}
    host = open_room(room_client, {"activity": "follow", "state": private})
    participant = host.add_participant()
    assert participant.get_snapshot()["state"] == state
    host.send("PUT", "/board", {"state": private})
    assert participant.get_snapshot()["state"] == host.get_snapshot()["state"] == state


@pytest.mark.parametrize("activity", ["points", "margin", "support"])
def test_an_activity_on_the_board_refuses_a_slice(room_client, activity):
    host, body = open_room(room_client), build_question(activity, [[*x, 1] for x in POINTS])
    for path, request in (("/activity", body), ("/board", {"state": body["state"]})):
        assert "one or two features, and this one has 3" in host.send("PUT", path, request, 422).json()["message"]


def test_points_are_idempotent_limited_by_the_quota_and_private_to_their_owner(room_client):
    host = open_room(room_client, build_round(quota=2))
    first, second = host.add_participant(), host.add_participant()
    for point_id, x in [("a", [1, 1]), ("b", [2, 2]), ("b", [2, 2]), ("a", ["1/2", 3])]:
        first.put_point(point_id, x)
    assert first.put_point("c", status=409)["reason"] == "quota"
    second.put_point("a", [5, 5], 1)
    second.send("DELETE", "/points/b")
    assert host.get_snapshot()["points"] == [
        {"id": "a", "participant": first.id, "x": [0.5, 3], "class": 0},
        {"id": "b", "participant": first.id, "x": [2, 2], "class": 0},
        {"id": "a", "participant": second.id, "x": [5, 5], "class": 1},
    ]
    host.send("DELETE", f"/participants/{first.id}/points/a")
    first.put_point("c")
    host.send("DELETE", f"/participants/{second.id}")
    assert [point["id"] for point in first.get_snapshot()["points"]] == ["b", "c"]
    second.send("GET", status=401)
    second.put_point("d", status=401)


def test_a_pause_and_a_new_round_reject_late_writes(room_client):
    host = open_room(room_client)
    participant = host.add_participant()
    participant.put_point("a")
    for fields in ({"dimension": 1}, {"classes": [{"id": 1, "name": "a"}, {"id": 2, "name": "b"}]}):
        assert host.send("PUT", "/board", {"state": {"version": 1} | fields}, 409).json()["reason"] == "points_mismatch"
    host.send("PATCH", body={"paused": True})
    assert participant.put_point("b", status=409)["reason"] == "paused"
    assert host.send("PUT", "/activity", build_round() | {"round": 1}).json()["round"] == 2
    assert host.send("PUT", "/activity", build_round() | {"round": 1}, 409).json()["reason"] == "stale_round"
    assert participant.put_point("b", round=1, status=409)["reason"] == "stale_round"
    assert participant.submit(2, 409, indices=[])["reason"] == "wrong_activity"
    participant.put_point("c", round=2)
    assert [point["id"] for point in host.get_snapshot()["points"]] == ["c"]


def test_lines_are_ranked_by_geometric_margin_in_either_orientation(room_client):
    question = build_question("margin", model=LINEAR | {"C": 0.001})
    question["problem"]["scale"] = "unit"
    host = open_room(room_client, question)
    lines = {
        "splits the wrong way": ([0, 1], -1),
        "through a point": ([0.1, 0], -0.4),
        "large weights": ([1000, 0], -1000),
        "optimal": ([1, 0], -2),
        "optimal, reversed": ([-3e-200, 0], 6e-200),
        "oblique": ([4, 1], -7),
    }
    for name, (w, w0) in lines.items():
        host.add_participant(name=name).submit(w=w, w0=w0)
    results = host.get_snapshot()["results"]
    assert results["optimum"]["margin"] == pytest.approx(2)
    assert [(line["rank"], line["name"], line["margin"], line["error_count"]) for line in results["ranking"]] == [
        (1, "optimal", 2, 0),
        (1, "optimal, reversed", pytest.approx(2), 0),
        (3, "oblique", pytest.approx(7 / math.sqrt(17)), 0),
        (4, "large weights", 1, 0),
        (5, "through a point", None, 1),
        (6, "splits the wrong way", None, 2),
    ]


def test_a_threshold_is_ranked_on_a_one_dimensional_board(room_client):
    host = open_room(room_client, build_question("margin", [[0], [1], [5]], [1, 1, 0]))
    host.add_participant().submit(w=[-2], w0=4)
    results = host.get_snapshot()["results"]
    assert (results["optimum"]["margin"], results["ranking"][0]["margin"]) == pytest.approx((2, 1))


def test_taps_are_counted_against_the_support_vectors_of_scikit_learn(room_client):
    X, class_ids = np.random.default_rng(3).normal(size=(12, 2)) + np.repeat([[0], [2]], 6, 0), [0] * 6 + [1] * 6
    support = sorted(SVC(C=10, kernel="linear", tol=1e-9).fit(X, class_ids).support_.tolist())
    host = open_room(room_client, build_question("support", X.tolist(), class_ids, LINEAR | {"C": 10}))
    host.add_participant().submit(indices=support[::-1] * 2)
    host.add_participant().submit(indices=support[:1])
    (removed := host.add_participant()).submit(indices=list(range(12)))
    host.send("DELETE", f"/participants/{removed.id}/submission")
    counts = [(index in support) + (index == support[0]) for index in range(12)]
    expected = {"support": support, "counts": counts, "submission_count": 2, "correct_count": 1}
    assert host.get_snapshot()["results"] == expected


@pytest.mark.parametrize(("activity", "fields"), [("margin", {"w": [1, 0], "w0": -1}), ("support", {"indices": [1]})])
def test_a_participant_gets_no_answer_before_the_reveal(room_client, activity, fields):
    secret = {"w": ["SECRET"]}
    state_fields = {"pinned": secret, "panels": {"check": secret}, "model": {"manual": secret}, "comparison": [secret]}
    host = open_room(room_client, build_round("follow"))
    participant, other = host.add_participant(), host.add_participant(name="SECRET")
    host.send("PUT", "/board", {"state": {"version": 1}, "fit": secret})
    host.send("PATCH", body={"revealed": True})
    question = build_question(activity)
    host.send("PUT", "/activity", question | {"state": question["state"] | state_fields})
    host.send("PUT", "/board", {"state": {"version": 1}, "fit": secret}, 409)
    other.submit(2, **fields)
    assert participant.submit(2, **fields).keys() == {"version", "round"}

    response = participant.send("GET")
    snapshot = response.json()
    assert "SECRET" not in response.text
    assert (snapshot["fit"], snapshot["results"], snapshot["submission"]) == (None, None, fields)
    assert snapshot["state"]["display"] == {"hidden": True}
    assert [point["x"] for point in snapshot["state"]["points"]] == POINTS

    host.send("PATCH", body={"revealed": True})
    snapshot = participant.get_snapshot()
    assert snapshot["fit"]["machines"][0]["support"] == [0, 2]
    assert snapshot["results"] == host.get_snapshot()["results"]
    assert participant.submit(2, 409, **fields)["reason"] == "revealed"


def compute_exact_alpha(host, participant):
    """Reveal the round for a moment, to read the exercise's seed."""
    host.send("PATCH", body={"revealed": True})
    exercise = participant.get_snapshot()["exercise"]
    host.send("PATCH", body={"revealed": False})
    return list(map(str, generate_exercise(exercise["kind"], exercise["seed"], exercise["index"]).alpha))


@pytest.mark.parametrize("kind", KINDS)
def test_each_participant_is_marked_against_their_own_exercise(room_client, kind):
    host = open_room(room_client, build_round("solve", kind=kind))
    participants = [host.add_participant() for _ in range(3)]
    snapshots = [participant.get_snapshot() for participant in participants]
    assert len({str(snapshot["exercise"]["problem"]) for snapshot in snapshots}) == 3
    assert [snapshots[0]["state"], snapshots[0]["exercise"]["seed"], snapshots[0]["exercise"]["index"]] == [None] * 3
    for participant in participants[:2]:
        participant.submit(answer={"alpha": compute_exact_alpha(host, participant)})
    answer = {"alpha": ["-1"] + ["0"] * (len(snapshots[2]["exercise"]["problem"]["points"]) - 1)}
    participants[2].submit(answer=answer)
    assert participants[2].get_snapshot()["submission"] == {"answer": answer}
    results = host.get_snapshot()["results"]
    assert (results["submission_count"], results["correct_count"]) == (3, 2)
    assert {item["condition"]: item["count"] for item in results["conditions"]} == {"negative": 1, "balance": 1}


def test_the_csv_keeps_earlier_rounds_and_has_no_formula(room_client):
    host = open_room(room_client, build_round("solve"))
    solver, guesser = host.add_participant(name='=HYPERLINK("x")'), host.add_participant(name="Ñu;@SUM(1)")
    solver.submit(answer={"alpha": compute_exact_alpha(host, solver)})
    point_count = len(guesser.get_snapshot()["exercise"]["problem"]["points"])
    for first in ("1", "2", "2"):
        guesser.submit(answer={"alpha": [first] + ["0"] * (point_count - 1)})
    host.send("PUT", "/activity", build_round("follow"))
    host.send("PUT", "/activity", build_round("solve"))
    text = host.send("GET", "/results.csv", headers={"Accept-Language": "es"}).content.decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(text), delimiter=";")) == [
        ["Ronda", "Participante", "Nombre", "Ha respondido", "Correcta", "Intentos", "Σαy no es 0"],
        ["1", "1", '\'=HYPERLINK("x")', "1", "1", "1", "0"],
        ["1", "2", "Ñu;'@SUM(1)", "1", "0", "2", "1"],
        ["1", "", "Total", "2", "1", "3", "1"],
        ["3", "1", '\'=HYPERLINK("x")', "0", "0", "0", "0"],
        ["3", "2", "Ñu;'@SUM(1)", "0", "0", "0", "0"],
        ["3", "", "Total", "0", "0", "0", "0"],
    ]
