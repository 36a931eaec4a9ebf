import json
import re
from xml.etree.ElementTree import fromstring

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from marginlab.data.generators import generate

XOR = {"points": [[0, 1], [1, 0], [0, 0], [1, 1]], "labels": list("AABB")}
SQRT_2 = "sqrt(2)"
PHI = [([2, 0], 1), ([0, 2], 1), ([1, 1], SQRT_2), ([1, 0], SQRT_2), ([0, 1], SQRT_2), ([0, 0], 1)]
EXPLICIT = {"type": "terms", "terms": [{"powers": powers, "factor": factor} for powers, factor in PHI]}
FEATURES = [
    {"type": "polynomial", "degree": 1},
    {"type": "polynomial", "degree": 2},
    {"type": "polynomial", "degree": 10},
    {"type": "gaussian"},
    {"type": "spline"},
]
KERNELS = [
    {"type": "linear"},
    {"type": "polynomial"},
    {"type": "polynomial", "p": 3, "lambda": "sqrt(2)", "theta": 0},
    {"type": "polynomial", "p": 10, "lambda": 0.7853981633974483},
    {"type": "polynomial", "theta": -1},
    {"type": "rbf"},
    {"type": "tanh"},
]

TEXT_COMMANDS = {r"\paragraph", r"\leavevmode"}
MATHS_COMMANDS = set(
    re.findall(
        r"\S+",
        r"""_ ^ \\ \, \; \| \allowbreak \alpha \approx \Bigl \Bigr \cdot \cdots \displaystyle \exp \frac \ge \hline
        \lambda \le \leftarrow \ln \mathbf \max \min \pm \quad \sigma \sim \sqrt \sum \tanh \text \top \varphi \vdots
        \xi \hat \lvert \rvert \ne \nu \pi \rho \varepsilon \sin \gamma \infty""",
    )
)


def build_svm_model(C=None, **kernel):
    return {"type": "svm", "C": C, "kernel": kernel}


def post_explain(client, body, language="en"):
    response = client.post("/api/explain", json=body, headers={"Accept-Language": language})
    assert response.status_code == 200, response.text
    return response.json()


def get_compact_latex(result, step, field="latex"):
    """Return the LaTeX of `step` without spacing or sizing commands."""
    return re.sub(r"\\[,;]|\\Big[lr]|\s", "", next(s[field] for s in result["steps"] if s["id"] == step))


def assert_is_plain_latex(latex):
    """Assert that `latex` has only LaTeX and amsmath commands, balanced groups, and no maths outside maths mode."""
    closers = {"{": "}", "$": "$", r"\[": r"\]", r"\left": r"\right"}
    expected_closers = []
    for token in re.findall(r"\\(?:begin|end){\w+}|\\[a-zA-Z]+|\\.|[{}$_^%#]", latex):
        if expected_closers and token == expected_closers[-1]:
            expected_closers.pop()
        elif token in closers or token.startswith(r"\begin"):
            expected_closers.append(closers.get(token) or token.replace("begin", "end"))
        elif token not in TEXT_COMMANDS:
            assert token in MATHS_COMMANDS, token
            assert {"$", r"\]"} & set(expected_closers), token
    assert not expected_closers


@pytest.mark.parametrize(
    "model", [build_svm_model(type="polynomial"), {"type": "svm", "C": None, "features": EXPLICIT}]
)
def test_xor_with_a_kernel_or_explicit_features(client, model):
    result = post_explain(client, XOR | {"model": model, "selected": 3})
    assert result["exact"]
    assert r"k(x,y)=(x^\topy+1)^{2}" in get_compact_latex(result, "gram")
    assert r"1&4&1&1&4\\[2pt]2&1&4&1&4\\[2pt]3&1&1&1&1\\[2pt]4&4&4&1&9" in get_compact_latex(result, "gram")
    assert r"\alpha=(\frac{8}{3},\frac{8}{3},\frac{10}{3},2)" in get_compact_latex(result, "multipliers")
    w = r"w=(\frac{2}{3},\frac{2}{3},-2\sqrt{2},\frac{2\sqrt{2}}{3},\frac{2\sqrt{2}}{3},0)"
    assert w in get_compact_latex(result, "weights")
    g = r"g(x)=\frac{2}{3}x_1^{2}+\frac{2}{3}x_2^{2}-4x_1x_2+\frac{4}{3}x_1+\frac{4}{3}x_2-1"
    assert g in get_compact_latex(result, "discriminant")
    assert "=-2(x_1+x_2+1)^{2}=-2x_1^{2}-2x_2^{2}-4x_1x_2-4x_1-4x_2-2" in get_compact_latex(result, "discriminant")


def test_a_rounded_value_is_marked(client):
    result = post_explain(client, XOR | {"model": build_svm_model(type="rbf")}, "es")
    assert not result["exact"]
    # By symmetry α = 1/(1 - 1/e)².
    assert r"\alpha\approx(2{,}503;2{,}503;2{,}503;2{,}503)" in get_compact_latex(result, "multipliers")


def test_a_given_number_that_is_shortened_is_marked(client):
    body = {"points": [[0.123456789, 1], [0.25, "1/3"]], "labels": list("AB")}
    result = post_explain(client, body | {"model": build_svm_model(type="polynomial", theta=3.14159265358979)})
    assert r"1&{\approx}{(0.1235,1)}&+1\\[2pt]2&(0.25,\frac{1}{3})&-1" in get_compact_latex(result, "points")
    assert r"\varphi(x)\approx" in get_compact_latex(result, "features")
    assert r"k(x,y)\approx(x^\topy+3.142)" in get_compact_latex(result, "gram")


def test_an_infeasible_problem_still_has_its_formulation_steps(client):
    result = post_explain(client, XOR | {"model": build_svm_model(type="linear")})
    assert result["status"] == "not_separable"
    assert [step["id"] for step in result["steps"]] == ["points", "gram", "primal", "dual"]
    assert (
        post_explain(client, {"points": [], "labels": [], "model": build_svm_model(type="linear")})["status"]
        == "need_two_classes"
    )


def test_non_unique_values_are_reported(client):
    square = XOR | {"labels": list("ABBA")}
    assert "notunique" in get_compact_latex(
        post_explain(client, square | {"model": build_svm_model(type="linear")}), "multipliers", "document"
    )
    assert "notunique" in get_compact_latex(
        post_explain(client, square | {"model": build_svm_model(0.1, type="linear")}), "weights", "document"
    )
    assert "not unique" not in json.dumps(post_explain(client, XOR | {"model": build_svm_model(type="polynomial")}))


def test_a_violated_mercer_condition_is_reported(client):
    assert r"\lambda_{\min}(K)\approx-" in get_compact_latex(
        post_explain(client, XOR | {"model": build_svm_model(1, type="tanh")}), "gram"
    )


def test_labels_are_escaped(client):
    label = r"<b>$x_1$</b> \input{a} 5%"
    result = post_explain(
        client, XOR | {"labels": [label, label, "z", "z"], "model": build_svm_model(type="polynomial")}
    )
    points = result["steps"][0]
    assert points["blocks"][0]["runs"][-1] == {"text": f" {label}"}
    assert r"\$x\_1\$" in points["document"]
    assert r"\input" not in points["document"] + points["latex"]


def test_a_large_problem_is_abridged_around_the_selected_point(client):
    points, labels = generate("three_blobs", 900)
    body = {
        "points": points.tolist(),
        "labels": labels,
        "model": build_svm_model(1, type="rbf"),
        "positive": "C",
        "selected": 777,
    }
    result = post_explain(client, body)
    tables = [block for step in result["steps"] for block in step["blocks"] if block["kind"] == "table"]
    assert len(tables) == 3
    assert all(777 in table["points"] and len(table["rows"]) <= 13 for table in tables)
    support = client.post("/api/fit", json={k: body[k] for k in ("points", "labels", "model")}).json()["machines"][2]
    assert f"${len(support['support'])}$of$900$" in get_compact_latex(result, "multipliers", "document")


def test_non_secret_steps_do_not_reveal_the_support_vectors(client):
    body = {
        "points": [[x] for x in range(40)],
        "labels": ["A"] * 20 + ["B"] * 20,
        "model": build_svm_model(type="linear"),
    }
    result = post_explain(client, body)
    assert r"\alpha_{1}+\alpha_{2}+\alpha_{21}+\cdots" in get_compact_latex(result, "dual")
    for step in result["steps"]:
        for table in (block for block in step["blocks"] if block["kind"] == "table"):
            assert (19 in table["points"]) == step["secret"]


@pytest.mark.parametrize("extra", [{"selected": 4}, {"numbers": [1]}, {"positive": "Z"}])
def test_validation_errors_name_the_field(client, extra):
    response = client.post("/api/explain", json=XOR | {"model": build_svm_model(type="linear")} | extra)
    assert response.status_code == 422
    assert next(iter(extra)) in response.json()["message"]


regularisation_values = st.sampled_from([None, 1e-12, "1/3", 100, 1e12])
models = st.one_of(
    st.builds(lambda C, kernel: build_svm_model(C, **kernel), regularisation_values, st.sampled_from(KERNELS)),
    st.builds(lambda C, f: {"type": "svm", "C": C, "features": f}, regularisation_values, st.sampled_from(FEATURES)),
    st.builds(lambda f: {"type": "perceptron", "features": f}, st.sampled_from(FEATURES)),
    st.builds(
        lambda kind, f, sigma2: {"type": kind, "features": f, "sigma2": sigma2},
        st.sampled_from(["logistic", "least_squares"]),
        st.sampled_from(FEATURES),
        regularisation_values,
    ),
)
coordinates = st.sampled_from([0, 1, -1, 2, "1/3", 0.1, "sqrt(3)/2", SQRT_2, 0.123456789012345, 1e12, 1e-200])
point_sets = st.integers(1, 2).flatmap(lambda d: st.lists(st.tuples(*[coordinates] * d), min_size=2, max_size=10))


@settings(max_examples=150)
@given(point_sets, models, st.sampled_from(["none", "unit"]), st.sampled_from(["en", "es"]))
def test_any_problem_is_typeset(client, points, model, scale, language):
    body = {"points": points, "labels": [i % 2 for i in range(len(points))], "model": model, "scale": scale}
    result = post_explain(client, body | {"selected": 1}, language)
    assert result["status"] == client.post("/api/fit", json=body).json()["status"]
    for step in result["steps"]:
        assert_is_plain_latex(step["document"].replace(r"\ensuremath{\varphi}", "phi"))
        assert_is_plain_latex(f"${step['latex']}$")
        assert not re.search(r"\bnan\b|infty|None|<\w+>", step["document"])
    for mathml in re.findall(r'"mathml": (".*?(?<!\\)")', json.dumps(result)):
        assert not re.search(r"[\\&]", "".join(fromstring(f"<p>{json.loads(mathml)}</p>").itertext()))
