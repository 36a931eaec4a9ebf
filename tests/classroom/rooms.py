"""A client for one room, and the boards that the tests use."""

from dataclasses import dataclass

import httpx2

LINEAR = {"type": "svm", "C": None, "kernel": {"type": "linear"}}
# The optimum is x1 = 2, with margin 2 and the support vectors 0 and 2.
POINTS = [[0, 0], [-1, 3], [4, 0], [6, -2], [5, 3]]
CLASS_IDS = [0, 0, 1, 1, 1]


def build_question(activity, points=POINTS, class_ids=CLASS_IDS, model=LINEAR):
    state = {
        "version": 1,
        "dimension": len(points[0]),
        "points": [{"x": x, "class": class_id} for x, class_id in zip(points, class_ids, strict=True)],
    }
    problem = {"points": points, "labels": [f"ω{class_id + 1}" for class_id in class_ids], "model": model}
    return {"activity": activity, "state": state, "problem": problem}


def build_round(activity="points", **options):
    return {"activity": activity, "state": {"version": 1}, "options": options}


@dataclass
class Member:
    """The host or a participant."""

    client: httpx2.Client
    code: str
    token: str
    id: int = 0

    def send(self, method, path="", body=None, status=200, **options):
        headers = {"Authorization": f"Bearer {self.token}"} | options.pop("headers", {})
        response = self.client.request(method, f"/api/rooms/{self.code}{path}", json=body, headers=headers, **options)
        assert response.status_code == status, response.text
        return response

    def get_snapshot(self, **parameters):
        return self.send("GET", params=parameters).json()

    def put_point(self, point_id, x=(0, 0), class_id=0, status=200, **fields):
        return self.send("PUT", f"/points/{point_id}", {"x": list(x), "class": class_id} | fields, status).json()

    def submit(self, round=1, status=200, **fields):
        return self.send("PUT", "/submission", {"round": round} | fields, status).json()

    def add_participant(self, **body):
        return Member(self.client, **self.send("POST", "/participants", body, headers={"Authorization": ""}).json())


def open_room(client, body=None):
    response = client.post("/api/rooms", json=body or build_round())
    assert response.status_code == 200, response.text
    return Member(client, **response.json())
