from fractions import Fraction
from xml.etree.ElementTree import fromstring

import pytest

from marginlab.teaching import notation
from marginlab.teaching.blocks import Table, escape_latex
from marginlab.teaching.surds import compute_root


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (Fraction(-8, 3), r"v = -\frac{8}{3}"),
        (compute_root(Fraction(8, 9)), r"v = \frac{2\sqrt{2}}{3}"),
        (1 - compute_root(3), r"v = 1-\sqrt{3}"),
        (Fraction(10201, 10000), "v = 1.0201"),
        (Fraction(999999, 100), "v = 9999.99"),
        (Fraction(1234567, 7654321), r"v \approx 0.1613"),
        (0.5, r"v \approx 0.5"),
        (-0.0, r"v \approx 0"),
        (-3.05176e-5, r"v \approx -3.052\cdot 10^{-5}"),
    ],
)
def test_only_an_exact_value_gets_an_equals_sign(value, expected):
    assert notation.format_equation("v", value) == expected


def test_spanish_uses_decimal_commas_and_semicolon_separators():
    latex = notation.format_vector(["0.5", "12", "-70001.25"])
    assert notation.localise_latex(latex, "es") == r"(0{,}5;\;12;\;-70001{,}25)"
    assert "".join(fromstring(f"<p>{notation.render_mathml(latex, 'es')}</p>").itertext()) == "(0,5;12;−70001,25)"
    assert "".join(fromstring(f"<p>{notation.render_mathml(latex, 'en')}</p>").itertext()) == "(0.5,12,−70001.25)"


def test_spanish_separates_integers_with_a_semicolon():
    assert notation.localise_latex(notation.format_vector(["0", "1"]), "es") == r"(0;\;1)"
    assert notation.localise_latex(notation.format_vector(["x_1", "1"]), "es") == r"(x_1,\;1)"


def test_a_wide_table_wraps_and_keeps_every_cell():
    cells = [f"{n}.0001" for n in range(1000, 1012)]
    document = Table(["i", *"abcdefghjklm"], [["1", *cells]], [0]).render_document("en")
    assert document.count(r"\begin{array}") == document.count("\n1 & ") == 2
    assert all(document.count(cell) == 1 for cell in cells)


def test_text_is_escaped():
    tree = fromstring(notation.render_mathml(r"\text{<b>bold</b> &lt;i&gt;}"))
    assert [element.tag for element in tree.iter()] == ["math", "mrow", "mtext"]
    assert escape_latex("50% $a_b$ \\x") == r"50\% \$a\_b\$ \textbackslash{}x"
    assert escape_latex("Δ₁\0−") == r"\ensuremath{\Delta}\ensuremath{_1} \ensuremath{-}"
