from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.svm import SVC

from marginlab.data.generators import generate


def build_body(points, labels, C=None, **kernel):
    return {"points": points, "labels": list(labels), "model": {"type": "svm", "C": C, "kernel": kernel}}


CORNERS = [[0, 1], [1, 0], [0, 0], [1, 1]]
XOR = build_body(CORNERS, "AABB", type="polynomial")
LINE = build_body([[-1], [0], [2], [5]], "AABB", type="linear")
SOFT = build_body([[0], [1]], "AB", 0.1, type="linear")
# The top edge against the bottom one: α = (t, 2 - t, t, 2 - t) for any t from 0 to 2.
SQUARE = build_body(CORNERS, "ABBA", type="linear")
DIAGONAL = build_body([[1, 1], [2, 2]], "AB", type="linear")
NEAREST_PAIR = build_body([[0, 7], [5, 1], [2, 6], [7, 5], [2, 5]], "ABAAA", type="linear")
DUPLICATE_POINTS = build_body([[0], [0], [1]], "AAB", type="rbf")


def post_check(client, body, **answer):
    response = client.post("/api/check", json=body | {"answer": answer})
    assert response.status_code == 200, response.text
    return response.json()


@pytest.mark.parametrize(
    ("body", "answer"),
    [
        (XOR, {"alpha": ["8/3", "8/3", "10/3", "2"]}),
        (XOR, {"alpha": ["2,67", "2.7", "3.333", "2"], "w0": "-1"}),
        (XOR, {"alpha": [2.67, 2.67, 3.33, 2]}),
        (XOR, {"w": ["2/3", "2/3", "-2√2", "2√2/3", "0.94", "0"], "w0": "-1"}),
        (XOR, {"alpha": ["(8/3)", "2+2/3", "(3.33)", "2"]}),
        (XOR, {"w": ["2/3", "1 - 1/3", "-(2√2)", "(2√2)/3", "(2/3)√2", "0"], "w0": "(-1)"}),
        (LINE, {"w": ["-1"], "w0": "1"}),
        (LINE, {"alpha": ["0", "0.5", "0.5", "0.0"]}),
        (SQUARE, {"alpha": ["2", "0", "2", "0"]}),
        (SQUARE, {"alpha": ["0.33", "1.67", "1/3", "1.7"]}),
        (SOFT, {"w": ["-1/10"], "w0": "-9/10"}),
        (SOFT, {"alpha": ["0.1", "0.1"], "w0": "1"}),
        (DUPLICATE_POINTS, {"alpha": ["1.582", "0", "1.582"]}),
        # α = 200/9.
        (build_body([[0], [0.3]], "AB", type="linear"), {"alpha": ["22", "22"]}),
    ],
)
def test_any_optimum_is_accepted(client, body, answer):
    result = post_check(client, body, **answer)
    assert (result["verdict"], result["findings"]) == ("optimal", [])


@pytest.mark.parametrize(
    ("body", "answer", "verdict", "finding"),
    [
        (LINE, {"alpha": ["0", "1", "1", "0"]}, "not_optimal", ("slackness", 2)),
        (LINE, {"alpha": ["2/9", "0", "2/9", "0"]}, "not_optimal", ("short", 1)),
        (LINE, {"alpha": ["0", "1/2", "1/3", "0"]}, "infeasible", ("balance", None)),
        (LINE, {"alpha": ["-1", "1", "0", "0"]}, "infeasible", ("negative", 0)),
        (LINE, {"alpha": ["0", "0", "0", "0"]}, "not_optimal", ("short", 0)),
        (LINE, {"alpha": ["0", "1/2", "1/2", "0"], "w0": "2"}, "not_optimal", ("only_bias", None)),
        (LINE, {"w": ["-1"], "w0": "3/2"}, "infeasible", ("constraint", 2)),
        (LINE, {"w": ["-2"], "w0": "3"}, "not_optimal", ("primal_value", None)),
        (LINE, {"w": ["-2"], "w0": "2"}, "not_optimal", ("scale", None)),
        (DIAGONAL, {"w": ["-0.707", "-0.707"], "w0": "2.12"}, "infeasible", ("scale", None)),
        (NEAREST_PAIR, {"alpha": ["0", "0.1", "0", "0.1", "0"]}, "not_optimal", ("short", 4)),
        (NEAREST_PAIR, {"alpha": ["0", "0.1", "0", "0", "0"]}, "infeasible", ("balance", None)),
        (SOFT, {"alpha": ["2", "2"]}, "infeasible", ("above_C", 0)),
        (SOFT, {"alpha": ["1/20", "1/20"]}, "not_optimal", ("slackness_C", 1)),
        (SOFT, {"w": ["-1/10"], "w0": "1.2"}, "not_optimal", ("only_bias", None)),
        (
            build_body([[0], [1]], "AB", 0.01, type="linear"),
            {"w": ["0.0"], "w0": "0"},
            "not_optimal",
            ("primal_value", None),
        ),
        (SQUARE, {"alpha": ["2", "2", "0", "0"]}, "not_optimal", ("slackness", 1)),
        (XOR, {"alpha": ["2.66", "2.66", "3.33", "2"]}, "not_optimal", ("digits", None)),
        (XOR, {"w": ["2/3", "2/3", "-2√2", "√2/3", "√2/3", "0"], "w0": "-1"}, "infeasible", ("constraint", 0)),
    ],
)
def test_the_failing_condition_and_point_are_named(client, body, answer, verdict, finding):
    result = post_check(client, body, **answer)
    assert result["verdict"] == verdict
    assert finding in [(item["condition"], item["point"]) for item in result["findings"]]


@settings(max_examples=60)
@given(
    st.integers(0, 1000),
    st.integers(4, 40),
    st.sampled_from(["linear", "polynomial", "rbf", "tanh"]),
    st.sampled_from([0.3, 10]),
    st.integers(2, 6),
)
def test_the_rounded_optimum_passes_and_a_changed_one_fails(client, seed, size, kernel, C, decimal_places):
    points, labels = generate("moons", size, 0.2, seed)
    body = build_body(points.tolist(), labels, C, type=kernel)
    machine = client.post("/api/fit", json=body).json()["machines"][0]
    for field in ["alpha", *["w"] * (kernel == "linear")]:
        rounded = {
            field: [f"{value:.{decimal_places}f}" for value in machine[field]],
            "w0": f"{machine['w0']:.{decimal_places}f}",
        }
        assert post_check(client, body, **rounded)["verdict"] in ("optimal", "imprecise")
        precise = {field: [f"{value:.{decimal_places + 4}g}" for value in machine[field]], "w0": f"{machine['w0']:.6g}"}
        assert post_check(client, body, **precise)["verdict"] == "optimal"
    assert (
        post_check(client, body, alpha=[f"{0.8 * alpha:.6f}" for alpha in machine["alpha"]])["verdict"] == "not_optimal"
    )


def generate_exercise(seed):
    """Return five integer points that a line separates, their labels ±1, and the optimum by scikit-learn."""
    rng = np.random.default_rng(seed)
    while True:
        X = rng.integers(0, 8, (5, 2))
        y = np.sign((X - X.mean(axis=0)) @ rng.normal(size=2))
        if len(np.unique(X, axis=0)) == 5 and set(y) == {1, -1}:
            svc = SVC(C=1e6, kernel="linear", tol=1e-9).fit(X, y)
            alpha = np.zeros(5)
            alpha[svc.support_] = np.abs(svc.dual_coef_[0])
            return X, y, {"alpha": alpha * (alpha > 1e-6), "w": svc.coef_[0].round(7), "w0": svc.intercept_[0].round(6)}


def solve_nearest_pair(X, y):
    pairs = product(np.flatnonzero(y > 0), np.flatnonzero(y < 0))
    i, j = min(pairs, key=lambda pair: np.square(X[pair[0]] - X[pair[1]]).sum())
    alpha = np.zeros(len(y))
    alpha[[i, j]] = 2 / np.square(X[i] - X[j]).sum()
    w = (alpha * y) @ X
    return {"alpha": alpha, "w": w, "w0": 1 - w @ X[i]}


def list_typed_answers(solution, number_format):
    def format_value(value):
        return format(value, number_format) if abs(value) > 1e-9 else "0"

    return [
        {"alpha": list(map(format_value, solution["alpha"]))},
        {"w": list(map(format_value, solution["w"])), "w0": format_value(solution["w0"])},
    ]


def test_typical_wrong_answers_never_pass_and_rounded_right_ones_do(client):
    wrong_count = 0
    for seed in range(60):
        X, y, optimum = generate_exercise(seed)
        body = build_body(X.tolist(), y.tolist(), type="linear")
        for answer in list_typed_answers(optimum, "#.3g"):
            assert post_check(client, body, **answer)["verdict"] == "optimal", (seed, answer)
        wrong_solutions = [{name: factor * value for name, value in optimum.items()} for factor in (0.5, 2)]
        if not np.allclose((pair := solve_nearest_pair(X, y))["w"], optimum["w"], atol=1e-5):
            wrong_solutions.append(pair)
        for wrong_solution, number_format in product(wrong_solutions, (".1f", ".2f")):
            for answer in list_typed_answers(wrong_solution, number_format):
                # A wrong solution that rounds to the exact optimum is indistinguishable from it.
                field = next(iter(answer))
                if not np.allclose(np.array(answer[field], dtype=float), optimum[field], atol=1e-5):
                    wrong_count += 1
                    assert post_check(client, body, **answer)["verdict"] != "optimal", (seed, answer)
    assert wrong_count > 500


@pytest.mark.parametrize(
    ("body", "answer"),
    [
        # α = 1/8, and then 2/9.
        (build_body([[0], [4]], "AB", type="linear"), {"alpha": ["0.1", "0.1"]}),
        (build_body([[0], [3]], "AB", type="linear"), {"alpha": ["0.2", "0.2"]}),
        # α = 1/200.
        (build_body([[0], [20], [40]], "ABB", type="linear"), {"alpha": ["0.01", "0.00", "0"]}),
        (build_body([[0], [3]], "AB", type="linear"), {"w": ["-0.7"], "w0": "1"}),
    ],
)
def test_an_answer_with_too_few_digits_is_imprecise(client, body, answer):
    result = post_check(client, body, **answer)
    assert (result["verdict"], result["findings"]) == ("imprecise", [])
    assert "more digits" in result["message"]


def test_an_indefinite_kernel_accepts_a_kkt_point_and_not_its_neighbours(client):
    body = build_body(CORNERS, "AABB", 100, type="tanh")
    alpha = np.array(client.post("/api/fit", json=body).json()["machines"][0]["alpha"])
    assert post_check(client, body, alpha=[f"{value:.3g}" for value in alpha])["verdict"] == "optimal"
    assert post_check(client, body, alpha=[f"{1.05 * value:.3g}" for value in alpha])["verdict"] != "optimal"


def is_optimal_by_definition(K, y, alpha, C):
    """Return whether a feasible `alpha` has zero duality gap. The optimal w0 puts some point on its margin."""
    sums = K @ (alpha * y)
    squared_norm = (alpha * y) @ sums
    slacks = [np.maximum(1 - y * (sums + w0), 0).sum() for w0 in y - sums]
    return squared_norm + (C or 0) * min(slacks) == alpha.sum() and bool(C or min(slacks) == 0)


@pytest.mark.parametrize("C", [None, Fraction(1, 2), 1])
@pytest.mark.parametrize("points", [CORNERS, [[0, 0], [2, 0], [2, 2], [0, 2]], [[0, 0], [2, 0], [3, 2], [0, 0]]])
def test_every_answer_on_a_grid_gets_the_verdict_of_the_definition(client, points, C):
    X, y, seen_verdicts = np.array(points), np.array([1, -1, -1, 1]), set()
    body = build_body(points, "ABBA", C and float(C), type="linear")
    for a, b, c in product([Fraction(k, 4) for k in (0, 1, 2, 4, 8)], repeat=3):
        alpha = np.array([a, b, c, b + c - a])
        is_feasible = alpha.min() >= 0 and alpha.max() <= (C or 100)
        is_optimal = is_feasible and is_optimal_by_definition(X @ X.T, y, alpha, C)
        expected = "optimal" if is_optimal else "not_optimal" if is_feasible else "infeasible"
        result = post_check(client, body, alpha=[f"{value.numerator}/{value.denominator}" for value in alpha])
        assert result["verdict"] == expected, alpha
        assert "digits" not in [finding["condition"] for finding in result["findings"]]
        seen_verdicts.add(expected)
    assert seen_verdicts == {"infeasible", "not_optimal", "optimal"}


def test_a_value_that_is_no_short_fraction_is_reported_as_a_decimal(client):
    result = post_check(client, XOR, alpha=["2.67", "8/3", "3", "7/3"])
    assert "<mo>≈</mo><mn>4.889</mn>" in result["findings"][-1]["runs"][1]["mathml"]


def test_the_lines_of_the_submitted_answer_are_traced(client):
    lines = post_check(client, SQUARE, w=["1", "2"], w0="-1")["lines"]
    for name, level in (("boundary", 0), ("plus", 1)):
        assert np.concatenate(lines[name]) @ [1, 2] - 1 == pytest.approx(level, abs=0.01)
    x, g = np.transpose(post_check(client, LINE, alpha=["0", "1", "1", "0"], w0="3")["curve"])
    assert g == pytest.approx(3 - 2 * x)


@pytest.mark.parametrize(
    ("body", "answer", "cause"),
    [
        (LINE, {"alpha": ["1"]}, "4 numbers"),
        (LINE, {"w": ["one"], "w0": "0"}, "not a number"),
        (LINE, {"w": ["1e300"], "w0": "0"}, "too large"),
        (LINE, {"w": ["1"]}, "w with w0"),
        (DUPLICATE_POINTS, {"w": ["1"], "w0": "0"}, "give alpha"),
    ],
)
def test_invalid_answers_are_rejected_with_their_cause(client, body, answer, cause):
    response = client.post("/api/check", json=body | {"answer": answer})
    assert response.status_code == 422
    assert cause in response.json()["message"]


@settings(max_examples=80)
@given(
    st.sampled_from(["linear", "polynomial", "rbf", "tanh"]),
    st.sampled_from([None, 1]),
    st.lists(st.sampled_from(["0", "1", "-1", "1e24", "1e-300", "0e999", "0.5"]), min_size=4, max_size=4),
)
def test_extreme_answers_get_a_verdict(client, kernel, C, alpha):
    result = post_check(client, build_body(CORNERS, "ABBA", C, type=kernel), alpha=alpha)
    assert result["status"] != "ok" or result["verdict"] in ("optimal", "imprecise") or result["findings"]
