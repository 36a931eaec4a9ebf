import math
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from marginlab.core.errors import InputError
from marginlab.core.numerals import parse_real

SQRT_2 = math.sqrt(2)


@pytest.mark.parametrize(
    ("text", "expected"),
    {
        "-1/3": -1 / 3, "−1 / 3": -1 / 3, "0,5": 0.5, " .5 ": 0.5, "1E-3": 0.001, "2^-5": 1 / 32, "2^(-5)": 1 / 32,
        "sqrt(2)": SQRT_2, "√2": SQRT_2, "-2√2/3": -2 * SQRT_2 / 3, "2*SQRT(2)/3": 2 * SQRT_2 / 3, "1/√2": 1 / SQRT_2,
        "sqrt(1/2)": 1 / SQRT_2, "(3/8)": 0.375, "(2√2)/3": 2 * SQRT_2 / 3, "2+2/3": 8 / 3, "-(1 − √2)": SQRT_2 - 1,
        "(1/2)√2": SQRT_2 / 2, "2(1+√2)": 2 + 2 * SQRT_2, "1/(2√2)": 0.5 / SQRT_2, "(1/2)^2": 0.25, "1e+2+1": 101,
    }.items(),
)  # fmt: skip
def test_valid_expressions_are_parsed(text, expected):
    assert parse_real(text) == pytest.approx(expected, rel=1e-15)


@pytest.mark.parametrize(
    "text", ["", "-", "1/0", "nan", "inf", "1e999", "9^999", "1 2", "1,000.5", "1/2√2", "sqrt(-1)", "/2", "1/", "0^-1"]
)
def test_invalid_numbers_are_rejected(text):
    with pytest.raises(InputError):
        parse_real(text)


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_every_float_round_trips(value):
    assert parse_real(repr(value)) == value


@given(st.lists(st.sampled_from([*"0159.,e-+*/^()√ ²٣", "sqrt", "999"])).map("".join))
def test_any_text_parses_to_a_finite_number_or_raises_input_error(text):
    with suppress(InputError):
        assert math.isfinite(parse_real(text))


@pytest.mark.parametrize("text", ["(1", "1)", "()", "1+", "1+-2", "(2)3", "2 2/3", "1/2(3)", "2^(1/2)", "2/1e999"])
def test_malformed_or_ambiguous_expressions_are_rejected(text):
    with pytest.raises(InputError):
        parse_real(text)
