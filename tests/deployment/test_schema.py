"""Schemathesis on the OpenAPI document. For a long run, set MARGINLAB_FUZZ_EXAMPLES to a few thousand."""

import json
import os
import re
from itertools import cycle, islice

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from marginlab.learning.learner import KernelLearner, Learner
from marginlab.web.application import create_app
from tests.servers import run_server

EXAMPLE_COUNT = int(os.environ.get("MARGINLAB_FUZZ_EXAMPLES", 10))
CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]

configuration = schemathesis.Config.from_dict({"seed": 1, "phases": {"coverage": {"enabled": EXAMPLE_COUNT > 100}}})
schema = schemathesis.openapi.from_dict(create_app().openapi(), config=configuration)


@pytest.fixture(scope="module")
def url():
    with run_server(fit_seconds=2) as (url, _):
        yield url


def make_body_consistent(body):
    """The schema cannot require one label per point, so without this few bodies would reach a solver."""

    def convert_to_numbers(rows):
        return [[x if isinstance(x, int | float) else len(str(x)) for x in (row * 3)[:dimension]] for row in rows]

    def build_labels(count):
        labels = body.get("labels") or []
        return list(islice(cycle([*labels[:2], "A", "B"][: 2 + len(labels) % 2]), count))

    def replace_strings(value):
        if isinstance(value, dict):
            return {key: item if key == "type" else replace_strings(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(replace_strings, value))
        return len(value) + 1 if isinstance(value, str) else value

    dimension = (2, 2, 3, 1)[len(body["points"]) % 4]
    points, probe = convert_to_numbers([*body["points"], [0, 1], [1, 0]]), convert_to_numbers(body.get("probe", []))
    dropped_keys = ("classes", "positive", "numbers", "selected", "probe", "targets", "slice")
    body = {key: value for key, value in body.items() if key not in dropped_keys} | {
        "points": points,
        "labels": build_labels(len(points)),
    }
    if "probe_labels" in body:
        body |= {"probe": probe, "probe_labels": list(islice(cycle(body["labels"]), len(probe)))}
    if body.get("view"):
        body["view"] = [sorted(axis) for axis in replace_strings(body["view"] * 2)[:2]]
    if model := replace_strings(body.get("model")):
        model.pop("class_weights", None)
        if model["type"] == "svr":
            del body["labels"]
            body["targets"] = [sum(row) % 7 for row in points]
        if issubclass(Learner.registry[model["type"]], KernelLearner):
            model["kernel"] = None if model.get("features") else model.get("kernel") or {"type": "rbf"}
        body["model"] = model
    return body


def reject_constant(constant):
    raise AssertionError(f"the response contains {constant}")


def send_and_validate(case, url):
    response = case.call(base_url=url, timeout=120)
    case.validate_response(response, checks=CHECKS)
    if "json" in response.headers["content-type"][0]:
        for line in response.content.splitlines():
            json.loads(line, parse_constant=reject_constant)
    # No formula, table or script may contain "nan" either. The exported page embeds Plotly, whose source does.
    if response.status_code == 200 and case.path != "/api/export/html" and "nan" not in str(case.body).lower():
        assert not re.search(r"\bnan\b", response.text)


@schema.parametrize()
@settings(max_examples=EXAMPLE_COUNT, suppress_health_check=list(HealthCheck), phases=[Phase.explicit, Phase.generate])
def test_no_request_gives_a_server_error_or_an_undocumented_response(case, url):
    send_and_validate(case, url)
    if case.meta.generation.mode.is_positive and isinstance(case.body, dict) and "points" in case.body:
        case.body = make_body_consistent(case.body)
        send_and_validate(case, url)
