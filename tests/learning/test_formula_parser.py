"""Typed formulas: their syntax, their errors, and the agreement of the value, the LaTeX and the Python source."""

import math
import re
from contextlib import suppress
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from marginlab.core.errors import InputError
from marginlab.core.formula_parser import parse_formula
from marginlab.core.formula_tokens import FUNCTIONS, GREEK_NAMES
from marginlab.core.i18n import LANGUAGES
from marginlab.data.export.expression_source import format_feature_source, format_kernel_source
from marginlab.learning.formulas import FormulaFeatures, FormulaKernel
from marginlab.teaching.expression_latex import format_expression
from marginlab.teaching.formula_exact import expand_exactly
from marginlab.teaching.formula_latex import format_formula
from marginlab.teaching.notation import format_arguments, render_mathml
from marginlab.teaching.surds import compute_root

X, Z = np.random.default_rng(0).uniform(0.2, 1.5, (3, 2)), np.random.default_rng(1).uniform(0.2, 1.5, (2, 2))
PARAMETERS = {"a": 0.75, "sigma": -1.25}


def parse_kernel(text):
    return parse_formula(text, is_kernel=True).expression


def run_source(source, x=X, z=Z):
    with np.errstate(all="ignore"):
        return eval(source, {"np": np, "cdist": cdist, "x": x, "z": z})


@pytest.mark.parametrize(
    ("typed", "explicit"),
    [
        ("2x1x2 − 3×x₁²", "2*x1*x2 - 3*(x1^2)"),
        ("-x_1**2", "-(x1^2)"),
        ("2^-x1^2", "2^(-(x1^2))"),
        ("0,5x1 + .5", "0.5*x1 + 0.5"),
        ("max(0,1-x1)", "max(0, 1 - x1)"),
        ("min((0,5); X2)", "min(0.5, x2)"),
        ("(1 + x·y)²", "(1 + dot(x, y))^2"),
        ("x^T y + xᵀy + x'*y + <x, y>", "dot(x,y) + dot(x,y) + dot(x,y) + dot(x,y)"),
        ("exp(-λ||x-y||^2)", "exp((-lambda)*norm(x - y)^2)"),
        ("‖y - x‖/(2σ₁²)", "norm(x - y)/(2*sigma1^2)"),
        ("2a x·y - x·y", "2*a*dot(x, y) - dot(x, y)"),
        ("2|x1||x2|", "2*abs(x1)*abs(x2)"),
        ("√2x1 Sen(2πx1)", "sqrt(2)*x1*sin(2*pi*x1)"),
        ("ax1(x1+1)[x2-1]", "a*x1*(x1+1)*(x2-1)"),
        ("2e-1 + 2e-x1 + ln(x1)", "0.2 + 2*e - x1 + log(x1)"),
    ],
)
def test_common_spellings_give_the_same_tree(typed, explicit):
    assert parse_kernel(typed) == parse_kernel(explicit)


@pytest.mark.parametrize(
    ("text", "key", "marked"),
    [
        ("", "empty", ""),
        ("x1 +", "incomplete", "+"),
        ("2*(x1 + 1", "unclosed", "("),
        ("x1)", "unexpected", ")"),
        ("x1 $ 2", "unexpected", "$"),
        ("x1 2", "missingOperator", "2"),
        ("1 + sinc(x1)", "unknownName", "sinc"),
        ("erf(x1)", "unknownName", "erf"),
        ("sinx1", "needsBrackets", "sinx1"),
        ("sin x1", "needsBrackets", "sin"),
        ("1 + exp(x1, 2)", "argumentCount", "exp(x1, 2)"),
        ("max(0,5, x1)", "decimalComma", "max(0,5, x1)"),
        ("1/2x1", "ambiguousDivision", "x1"),
        ("dot(x, x1)", "needsVector", "dot(x, x1)"),
        ("x + 1", "vectorResult", "x + 1"),
        ("x1 + y1", "secondPoint", "y1"),
        ("x0", "coordinateRange", "x0"),
        ("x1 + x3", "beyondDimension", "x3"),
        ("2b x1", "missingParameter", "b"),
        ("9^9^9", "exponentTooLarge", "9^9^9"),
        ("1e999999999", "numberRange", "1e999999999"),
        ("(" * 200, "tooDeep", "("),
        ("1" + "+1" * 101, "tooManyOperations", "1" + "+1" * 101),
        ("1" * 502, "tooLong", "11"),
    ],
    ids=lambda value: value[:12],
)
def test_an_error_names_its_cause_and_position(text, key, marked):
    with pytest.raises(InputError) as caught:
        FormulaFeatures(("x1", text)).build_basis(X)
    position, message = caught.value.extra["position"], caught.value.message
    assert (message.key, position.formula, text[position.start : position.end]) == (f"formula.{key}", 1, marked)
    assert all(message.translate(language) for language in LANGUAGES)


FRAGMENTS = [*"xyae019.,;+-*/^()()|‖<>·'√²⁻_ πλ", "x1", "y2", "(x)", "(x,y)", "1e99", "^100", *FUNCTIONS]


@settings(max_examples=600)
@given(st.text(max_size=8) | st.lists(st.sampled_from(FRAGMENTS), max_size=9).map("".join))
def test_any_text_gives_a_formula_or_an_input_error(text):
    try:
        formula = parse_formula(text, is_kernel=True)
    except InputError as error:
        position = error.extra["position"]
    else:
        position = formula.position
        assert "\\" not in render_mathml(format_formula(formula.expression))
        with suppress(InputError):
            kernel = FormulaKernel(text, dict.fromkeys(formula.parameters, 0.0))
            formula.require_dimension(2)
            kernel.build_feature_basis(X)
            assert kernel(X, Z).shape == (3, 2)
    assert 0 <= position.start <= position.end <= len(text)


def combine(template, python_template, *strategies):
    """Return a strategy of pairs: a formula, and Python for its value at one pair of points."""
    return st.tuples(*strategies).map(
        lambda parts: (template.format(*(p[0] for p in parts)), python_template.format(*(p[1] for p in parts)))
    )


def extend_scalars(scalars):
    vectors = st.sampled_from([("x", "x"), ("y", "y"), ("x - y", "(x - y)"), ("min(x, y)", "np.minimum(x, y)")])
    vectors |= combine("({})*({})", "({} * {})", scalars, vectors)
    return st.one_of(
        *(
            combine(f"({{}}){symbol}({{}})", f"({{}} {symbol or '*'} {{}})", scalars, scalars)
            for symbol in [*"+-*/", ""]
        ),
        *(combine(f"{name}({{}})", f"math.{name}({{}})", scalars) for name in ("exp", "log", "sqrt", "sin", "atan")),
        combine("-({})", "(-{})", scalars),
        combine("({})^3", "({} ** 3)", scalars),
        combine("abs({})", "abs({})", scalars),
        combine("max({}, {})", "max({}, {})", scalars, scalars),
        combine("dot({}, {})", "math.sumprod({}, {})", vectors, vectors),
        combine("norm({})", "math.hypot(*{})", vectors),
        combine("prod({})", "math.prod({})", vectors),
    )


LEAVES = [
    ("x1", "x[0]"),
    ("y2", "y[1]"),
    ("2", "2"),
    ("0.3", "0.3"),
    ("pi", "math.pi"),
    ("a", "0.75"),
    ("σ", "(-1.25)"),
]


def convert_latex_to_text(latex):
    latex = re.sub(r"\\mathrm\{(\w+)\}", r"\1", latex)
    latex = re.sub(r"\\left|\\right|\\;", "", latex).replace(r"^\top", "'").replace(r"\cdot", "*")
    latex = re.sub(r"_\{(\d+)\}", r"\1", latex.replace(r"\,", "*"))
    latex = latex.replace(r"\|", "‖").replace(r"\frac", "1*").replace("}{", ")/(")
    return latex.replace("{", "(").replace("}", ")").replace("\\", "")


@settings(max_examples=250)
@given(st.recursive(st.sampled_from(LEAVES), extend_scalars, max_leaves=6))
def test_the_value_the_source_and_the_latex_equal_an_independent_evaluation(pair):
    text, python = pair
    try:
        with np.errstate(all="raise"):
            expected = [[eval(python, {"math": math, "np": np, "x": x, "y": y}) for y in Z] for x in X]
    except ArithmeticError, ValueError:
        assume(False)
    assume(np.abs(expected).max() < 1e6)
    kernel = FormulaKernel(text, PARAMETERS)
    results = [kernel(X, Z), run_source(format_kernel_source(kernel, lambda _, name: name))]
    for values in (None, format_arguments(PARAMETERS)):
        latex = format_formula(kernel.expression, values)
        results.append(FormulaKernel(convert_latex_to_text(latex), PARAMETERS)(X, Z))
    for result in results:
        np.testing.assert_allclose(result, expected, rtol=1e-7, atol=1e-7)


@pytest.mark.parametrize(
    ("text", "dimension", "compute_expected"),
    [
        ("sin(2x) + x^2", 1, lambda x: np.sin(2 * x[:, 0]) + x[:, 0] ** 2),
        ("norm(x*x2 - 1)", 2, lambda x: np.hypot(x[:, 0] * x[:, 1] - 1, x[:, 1] ** 2 - 1)),
        ("pi/2", 2, lambda x: np.full(len(x), np.pi / 2)),
    ],
)
def test_a_feature_and_its_source_agree(text, dimension, compute_expected):
    features, points = FormulaFeatures((text,)), X[:, :dimension]
    source = format_feature_source(features.parsed[0].expression, {}, lambda _, name: name)
    np.testing.assert_allclose(features.build_basis(points)(points)[:, 0], compute_expected(points))
    np.testing.assert_allclose(run_source(source, points), compute_expected(points), strict=True)


def test_every_name_has_mathml():
    texts = [f"{name}(x, y)" if name in ("dot", "min", "max") else f"{name}(x)" for name in FUNCTIONS]
    for text in [*texts, *GREEK_NAMES, "λ2^2"]:
        assert "\\" not in render_mathml(format_formula(parse_kernel(text))), text


def test_the_worked_solution_formats_new_nodes():
    assert (
        format_expression(parse_kernel("2a*sin(x1/y1)"), {"a": 2.0}) == r"4\cdot \sin\left(\frac{x_{1}}{y_{1}}\right)"
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(x1/3 - 0.1)^2", {(2, 0): Fraction(1, 9), (1, 0): Fraction(-1, 15), (0, 0): Fraction(1, 100)}),
        ("sqrt(8)x1x2/2", {(1, 1): compute_root(Fraction(2))}),
        ("a norm(x)^2 - x2^2/3", {(2, 0): Fraction(1, 3)}),
        *((text, None) for text in ("sin(x1)", "1/x1", "x1/0", "x1^11", "pi*x1", "((9^99)^99)^99*x1", "norm(x)")),
    ],
)
def test_a_polynomial_expands_exactly(text, expected):
    assert expand_exactly(parse_formula(text, is_kernel=False).expression, {"a": 1 / 3}, 2) == expected
