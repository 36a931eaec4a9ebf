"""The notation preset in responses and exports."""

import re

import numpy as np
import pytest

POINTS = {"points": [[0, 1], [1, 0], [0, 0], [1, 1], [2, 2]], "labels": list("AABBB")}
LINE = {"points": [[-1], [0], [3], [5]], "labels": list("AABB")}
HARD_MARGIN_MODEL = {"type": "svm", "C": None, "kernel": {"type": "linear"}}
MODELS = [
    *({"type": "svm", "C": 2, "kernel": {"type": kernel}} for kernel in ("linear", "polynomial", "rbf", "tanh")),
    {"type": "least_squares", "features": {"type": "polynomial", "degree": 2}},
    {"type": "logistic", "features": {"type": "gaussian", "count": 2}},
    {"type": "perceptron", "features": {"type": "polynomial", "degree": 2}},
]
COURSE_SYMBOLS = re.compile(r"λ(?!</mi><mrow>|_min)|\\lambda(?!_\{\\min)|w_0|w₀|omega|\\frac\{1\}\{\\\|w")


def list_latex(value):
    """Return the text and the LaTeX in a response, without the MathML that is made from it."""
    if isinstance(value, dict):
        return [text for key, item in value.items() if key != "mathml" for text in list_latex(item)]
    if isinstance(value, list):
        return [text for item in value for text in list_latex(item)]
    return [value] if isinstance(value, str) and "<math" not in value else []


@pytest.mark.parametrize("language", ["en", "es"])
@pytest.mark.parametrize("model", MODELS, ids=str)
def test_the_worked_solution_has_no_symbol_of_the_course(client, model, language):
    def list_symbols(notation):
        body = POINTS | {"model": model, "notation": notation}
        response = client.post("/api/explain", json=body, headers={"Accept-Language": language})
        assert response.status_code == 200, response.text
        return [text for text in list_latex(response.json()) if COURSE_SYMBOLS.search(text)]

    assert list_symbols("standard") == []
    assert list_symbols("course")


def test_the_margin_is_doubled_in_text_only(client):
    body = LINE | {"model": HARD_MARGIN_MODEL}
    texts = {
        notation: " ".join(list_latex(client.post("/api/explain", json=body | {"notation": notation}).json()))
        for notation in ("course", "standard")
    }
    assert re.search(r"\\frac\{1\}\{\\\|w\\\|\} = \\frac\{3\}\{2\}", texts["course"])
    assert re.search(r"\\frac\{2\}\{\\\|w\\\|\} = 3", texts["standard"])
    assert client.post("/api/fit", json=body).json()["machines"][0]["margin"] == pytest.approx(1.5)


@pytest.mark.parametrize("model", [*MODELS, HARD_MARGIN_MODEL | {"kernel": {"type": "polynomial"}}], ids=str)
def test_the_script_computes_the_same_function(client, model):
    def run_script(notation):
        script = client.post("/api/export/python", json=POINTS | {"model": model, "notation": notation}).text
        namespace = {"__name__": "script"}
        exec(script, namespace)
        return script, namespace["g"](np.array([[0.3, 0.7], [2.0, -1.0]]))

    script, values = run_script("standard")
    assert not re.search(r"\bw0\b|λ", script)
    assert values == pytest.approx(run_script("course")[1])
