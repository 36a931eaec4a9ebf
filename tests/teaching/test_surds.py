import math
from decimal import Decimal, localcontext
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from marginlab.core.numerals import parse_real
from marginlab.teaching.surds import compute_root, list_terms, recover_exact

fractions = st.fractions(-20, 20, max_denominator=12)
surds = st.tuples(fractions, fractions, fractions, fractions).map(
    lambda c: c[0] + c[1] * compute_root(2) + c[2] * compute_root(3) + c[3] * compute_root(6)
)


def convert_to_decimal(value):
    with localcontext(prec=60):
        return sum(Decimal(c.numerator) / c.denominator * Decimal(r).sqrt() for r, c in list_terms(value))


@given(surds, surds)
def test_arithmetic_and_order_agree_with_sixty_digits(a, b):
    assert float(a * b - b) == pytest.approx(
        float(convert_to_decimal(a) * convert_to_decimal(b) - convert_to_decimal(b)), rel=1e-13, abs=1e-20
    )
    assert (a < b, a >= b) == (
        convert_to_decimal(a) < convert_to_decimal(b),
        convert_to_decimal(a) >= convert_to_decimal(b),
    )
    if b != 0:
        assert a / b * b == a


@given(st.fractions(0, 10_000, max_denominator=1000))
def test_squaring_a_root_gives_the_radicand(value):
    result = compute_root(value)
    assert result * result == (pytest.approx(value) if isinstance(result, float) else value)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.1", Fraction(1, 10)),
        ("-1/3", Fraction(-1, 3)),
        ("2^-15", Fraction(1, 32768)),
        ("1e-12", Fraction(1, 10**12)),
        ("sqrt(2)", compute_root(2)),
        ("-2√2/3", compute_root(2) * Fraction(-2, 3)),
        ("1/sqrt(3)", compute_root(3) / 3),
        ("1.41421356", Fraction("1.41421356")),
    ],
)
def test_the_exact_value_is_recovered_from_a_parsed_float(text, expected):
    assert recover_exact(parse_real(text)) == expected


@pytest.mark.parametrize("number", [math.pi, math.e, 1 / 3 + 1e-13, 1e-300])
def test_other_floats_stay_rounded(number):
    assert type(recover_exact(number)) is float
