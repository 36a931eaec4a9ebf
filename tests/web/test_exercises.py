"""/api/exercises and its hints."""

import html
import json
import re
from fractions import Fraction

import pytest

from marginlab.core.limits import MAX_EXERCISE_INDEX, MAX_EXERCISES
from marginlab.teaching.exercises import KINDS, generate_exercise

each_kind = pytest.mark.parametrize("kind", KINDS)


def post_json(client, path, language="en", **body):
    response = client.post(f"/api/{path}", json=body, headers={"Accept-Language": language})
    assert response.status_code == 200, response.text
    return response.json()


def read_formula(block):
    """Return a formula's text, with (a/b) for a fraction and _ before a subscript."""
    mathml = "".join(run["mathml"] for run in block["runs"])
    mathml = re.sub(r"<mfrac><mrow>(.*?)</mrow><mrow>(.*?)</mrow></mfrac>", r"(\1/\2)", mathml)
    mathml = re.sub(r"<msub><mi>(.)</mi>", r"\1_", mathml)
    return re.sub(r"\s", "", html.unescape(re.sub(r"<.*?>", "", mathml))).replace("−", "-")


def evaluate_sum(text, values):
    terms = re.findall(r"([+-]?)(?=[^+-])\(?([\d/]*)\)?([αw](?:_\d)?)?", text)
    return sum(Fraction(sign + (factor or "1")) * (values[name] if name else 1) for sign, factor, name in terms)


@each_kind
def test_the_check_accepts_each_exact_answer_and_no_other(client, kind):
    for item in post_json(client, "exercises", kind=kind, count=15, seed=8)["exercises"]:
        exercise, problem = generate_exercise(kind, 8, item["index"]), item["problem"]
        alpha, w0 = [*map(str, exercise.alpha)], str(exercise.w0)
        answers = [{"alpha": alpha}, {"alpha": alpha, "w0": w0}]
        answers += [{"w": [*map(str, exercise.coefficients.values())], "w0": w0}] * exercise.is_linear
        for answer in answers:
            assert post_json(client, "check", **problem, answer=answer)["verdict"] == "optimal"
        doubled = {"alpha": [str(2 * value) for value in exercise.alpha]}
        assert post_json(client, "check", **problem, answer=doubled)["verdict"] in ("infeasible", "not_optimal")


@each_kind
def test_the_state_is_the_problem_with_every_point_in_view(client, kind):
    for item in post_json(client, "exercises", kind=kind, count=60, seed=1)["exercises"]:
        state, problem = item["state"], item["problem"]
        assert set(state) == {"version", "dimension", "points", "view", "model"}
        assert [point["x"] for point in state["points"]] == problem["points"]
        assert [problem["classes"][point["class"]] for point in state["points"]] == problem["labels"]
        model = state["model"]
        assert {"type": model["kernel"], **model.get("kernels", {}).get("polynomial", {})} == problem["model"]["kernel"]
        assert (None if model["svm"]["hard"] else model["svm"]["C"]) == problem["model"]["C"]
        for values, (low, high) in zip(zip(*problem["points"], strict=True), state["view"], strict=False):
            assert low < min(values) <= max(values) < high


def test_an_exercise_does_not_depend_on_the_request_that_lists_it(client):
    exercises = post_json(client, "exercises", kind="soft_margin", count=MAX_EXERCISES, seed=5)["exercises"]
    assert [item["index"] for item in exercises] == list(range(MAX_EXERCISES))
    assert (
        post_json(client, "exercises", kind="soft_margin", count=2, seed=5, start=77)["exercises"] == exercises[77:79]
    )


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ({"kind": "rbf"}, "kind"),
        ({"count": 0}, "count"),
        ({"count": MAX_EXERCISES + 1}, "500"),
        ({"seed": -1}, "seed"),
        ({"start": MAX_EXERCISE_INDEX, "count": 2}, "como máximo 4294967295"),
    ],
)
def test_a_request_past_a_limit_is_refused(client, body, expected):
    response = client.post("/api/exercises", json={"kind": "line"} | body, headers={"Accept-Language": "es"})
    assert response.status_code == 422
    assert expected in response.json()["message"]


@each_kind
def test_hints_come_one_at_a_time_and_end_with_the_worked_solution(client, kind):
    identity = {"kind": kind, "seed": 2, "index": MAX_EXERCISE_INDEX}
    response = post_json(client, "exercises/hints", **identity, count=99)
    hints = response["hints"]
    assert len(hints) == response["total"] == 8
    for count in range(len(hints)):
        assert post_json(client, "exercises/hints", **identity, count=count) == {"hints": hints[:count], "total": 8}
    assert [hint["secret"] for hint in hints[:2]] == [False, False]
    assert hints[0] == post_json(client, "exercises/hints", kind=kind, seed=3, count=1)["hints"][0]

    (item,) = post_json(client, "exercises", kind=kind, seed=2, start=MAX_EXERCISE_INDEX)["exercises"]
    steps = {step["id"]: step["blocks"] for step in post_json(client, "explain", **item["problem"])["steps"]}
    blocks = {hint["id"]: hint["blocks"] for hint in hints}
    assert (blocks["multipliers"], blocks["weights"]) == (steps["multipliers"], steps["weights"])
    assert hints[-1]["blocks"] == steps["discriminant"][:-1]


@each_kind
def test_the_answer_satisfies_each_equation_of_the_hints(client, kind):
    for index in range(12):
        exercise = generate_exercise(kind, 4, index)
        w = list(exercise.coefficients.values())
        values = {f"α_{row}": value for row, value in enumerate(exercise.alpha, 1)}
        values |= {"w": w[0], "w_1": w[0], "w_2": w[-1], "w_0": exercise.w0}
        hints = post_json(client, "exercises/hints", kind=kind, seed=4, index=index, count=99)["hints"]
        blocks = {hint["id"]: hint["blocks"] for hint in hints}
        equations = [read_formula(block) for block in blocks["equations"][1:] + blocks.get("stationarity", [])[2:]]
        support_count = sum(value > 0 for value in exercise.alpha)
        assert len(equations) == support_count + 1 + exercise.dimension * exercise.is_linear
        for equation in equations:
            left, right = re.sub(r"^\(\d\)", "", equation).split("=")
            assert evaluate_sum(left, values) == evaluate_sum(right, values), equation


@each_kind
def test_hints_follow_the_language_and_the_notation(client, kind):
    course, standard = (
        post_json(client, "exercises/hints", "es", kind=kind, count=99, notation=notation)["hints"]
        for notation in ("course", "standard")
    )
    assert course[0]["title"] == "Por dónde empezar"
    w0 = "<msub><mi>w</mi><mn>0</mn></msub>"
    assert w0 in json.dumps(course)
    assert w0 not in json.dumps(standard)
    assert "<mi>b</mi>" in json.dumps(standard)
