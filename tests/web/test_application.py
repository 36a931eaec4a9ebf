"""The application factory, and the OpenAPI document that it serves."""

from fastapi.testclient import TestClient

from marginlab.core.settings import Settings
from marginlab.web.application import create_app


def test_each_application_has_its_own_settings(client):
    other_client = TestClient(create_app(Settings(frame_ancestors="https://course.example")))
    assert other_client.get("/").headers["content-security-policy"].endswith("frame-ancestors https://course.example")
    assert client.get("/").headers["content-security-policy"].endswith("frame-ancestors 'self'")


def test_every_json_response_has_a_schema(client):
    operations = [
        item for path, methods in client.app.openapi()["paths"].items() if "api" in path for item in methods.values()
    ]
    contents = [item for operation in operations for item in operation["responses"]["200"]["content"].items()]
    schemas = [content["schema"] for media_type, content in contents if "json" in media_type]
    assert len(schemas) > 15
    assert all("$ref" in schema for schema in schemas)


def test_the_worked_solution_has_the_values_of_the_board(client):
    points = [[0, 0], [1, 0.3], [3, 0], [4, 1.2], [1, 4], [2.1, 3]]
    model = {"type": "svm", "C": 3, "kernel": {"type": "rbf", "lambda": 0.4}}
    body = {"points": points, "labels": list("AABBCC"), "classes": list("CAB"), "model": model, "scale": "unit"}
    for machine in client.post("/api/fit", json=body).json()["machines"]:
        steps = client.post("/api/explain", json=body | {"positive": machine["positive"]}).json()["steps"]
        latex = {step["id"]: step["latex"] for step in steps}
        assert r",\;".join(f"{alpha:.4g}" for alpha in machine["alpha"]) in latex["multipliers"]
        assert rf"\approx {machine['w0']:.4g}" in latex["weights"]
