import pytest
from playwright.sync_api import expect

from tests.browser.lab import XOR, build_points
from tests.browser.test_solution import LINE, submit_answer
from tests.browser.typeset_text import wait_for_text

LINE_POINTS = build_points([[1], [2], [3], [4]], [0] * 4)
DENSITY = {"task": "density", "dimension": 1, "view": [[0, 5], [-5, 5]], "points": LINE_POINTS}
REGRESSION = DENSITY | {
    "task": "regression",
    "points": [point | {"target": target} for point, target in zip(LINE_POINTS, [0, 3, 2, 3], strict=True)],
}
NU_SVM = LINE | {"model": {"learner": "nu_svm", "kernel": "linear", "nu_svm": {"nu": 0.5}}}
FORMULA = {"formula": "(a + dot(x, y))^2", "parameters": {"a": 1}}
# Each state, and texts of its solution that are the same in every language.
CASES = {
    "svr": (
        REGRESSION | {"model": {"learner": "svr", "kernel": "linear", "svr": {"C": 1, "epsilon": 0.5}}},
        ["g(x) = x − 1/2", "2|1|0|3/2|"],
    ),
    "least_squares": (
        REGRESSION | {"model": {"learner": "least_squares", "bases": {"polynomial": {"degree": 1}}}},
        ["30w + 10w0 = 24", "g(x) = 4/5x"],
    ),
    "one_class": (
        DENSITY | {"model": {"learner": "one_class", "kernel": "linear", "one_class": {"nu": 0.375}}},
        ["1 ≤ νn = 1", "g(x) = 2x − 4"],
    ),
    "parzen": (DENSITY | {"model": {"learner": "parzen"}}, ["exp(−‖x − (4)‖2)"]),
    "nu_svm": (NU_SVM, ["2 ≤ ρ ≤ 6", "C = 1/ρ = 1/4"]),
    "class_weights": (
        LINE | {"model": {"kernel": "linear", "svm": {"C": 2, "weights": {"1": 3}}}},
        ["0 ≤ αi ≤ Ci", "3|3|6|"],
    ),
    "formula": (
        {"points": XOR, "model": {"kernel": "formula", "kernels": {"formula": FORMULA}, "svm": {"hard": True}}},
        ["a = 1", "4|2|1|"],
    ),
}


@pytest.mark.parametrize("options", [{}, {"language": "es", "phone": True}], ids=["desktop", "phone"])
@pytest.mark.parametrize("name", CASES)
def test_each_model_has_a_worked_solution(open_lab, name, options):
    state, expected = CASES[name]
    lab = open_lab(state, **options)
    panel = lab.open_panel("worked")
    wait_for_text(lab, panel, *expected)
    assert lab.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_an_answer_to_the_nu_svm_is_marked(open_lab):
    panel = open_lab(NU_SVM).open_panel("check")
    expect(panel).to_contain_text("divide the solution of the ν problem by ρ")
    expect(submit_answer(panel, a2="1/3", a3="1/3")).to_have_attribute("data-verdict", "optimal")
    expect(submit_answer(panel, a2="1", a3="1")).to_have_attribute("data-verdict", "infeasible")
