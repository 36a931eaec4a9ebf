"""LaTeX for numbers, features and sums, and MathML from LaTeX.

LaTeX is built with decimal points; `localise_latex` and `render_mathml` localise it. Users' text never goes into it.
"""

import html
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache
from itertools import pairwise, product
from xml.etree.ElementTree import tostring

from marginlab.core.i18n import DEFAULT_LANGUAGE, Language, uses_decimal_comma
from marginlab.core.notation import apply_notation, get_margin_factor
from marginlab.learning.bases import Basis, BSplines, Gaussians, Monomials
from marginlab.learning.formula_basis import FormulaBasis
from marginlab.teaching.formula_latex import format_formula
from marginlab.teaching.surds import Value, list_terms, recover_exact

SIGNIFICANT_DIGITS = 4
# An exact value with a longer numerator, denominator or radicand is less readable than its decimal.
MAX_EXACT = 99_999
MAX_TERMS = 15
MAX_UNBROKEN = 16
COMMA = r",\;"

_DECIMAL_POINT = re.compile(r"(?<=\d)\.(?=\d)")
# With decimal commas, a comma in a list that has either of these would be ambiguous.
_NEEDS_SEMICOLONS = re.compile(r"\d\.\d|(?<![_^])\d,\\;-?\d")
_NUMBER = re.compile(r"(?<![\w^.])\d+(?:\.\d+|\d)")
_FIRST_SLOT = 70_000
_SLOT = re.compile(r"7\d{4}")
_TOKEN = re.compile(r",\\;|\\[a-zA-Z]+|\\.|[{}+=-]")
_BREAKS = {"+", "-", "=", r"\approx", r"\ge", r"\le", r"\Rightarrow", r"\qquad", COMMA}
_OPENINGS = ("(", "[", "<", ">", "^", "_", "=", r"\approx", r"\ge", r"\le", r"\quad")
_NESTING = {"{": 1, r"\left": 1, r"\begin": 1, "}": -1, r"\right": -1, r"\end": -1}


def _format_exact(value: Value) -> str | None:
    if isinstance(value, float):
        return None
    decimal = _format_terminating(value) if isinstance(value, Fraction | int) else None
    if isinstance(value, Fraction | int) and decimal and not 1 < value.denominator < 1000:
        return decimal
    latex = ""
    for radicand, coefficient in list_terms(value):
        numerator, denominator = abs(coefficient.numerator), coefficient.denominator
        if max(numerator, denominator, radicand) > MAX_EXACT:
            return decimal
        numerator_latex = (
            str(numerator) if radicand == 1 else rf"{numerator if numerator > 1 else ''}\sqrt{{{radicand}}}"
        )
        sign = "-" if coefficient < 0 else "+" * bool(latex)
        latex += sign + (numerator_latex if denominator == 1 else rf"\frac{{{numerator_latex}}}{{{denominator}}}")
    return latex


def _format_terminating(value: Fraction | int) -> str | None:
    if 10**8 % value.denominator or not -(10**9) < value < 10**9:
        return None
    decimal = Decimal(value.numerator) / value.denominator
    return f"{decimal:f}" if len(decimal.as_tuple().digits) <= (9 if value.denominator == 1 else 6) else None


def is_exact(value: Value) -> bool:
    """Whether `format_number` writes this value without rounding it."""
    return _format_exact(value) is not None


def format_number(value: Value) -> str:
    """Format a value: exactly if it is exact and short, and otherwise to four significant digits."""
    if exact := _format_exact(value):
        return exact
    rounded = float(value) + 0.0
    if not math.isfinite(rounded):
        return r"-\infty" if rounded < 0 else r"\infty"
    if 1000 <= abs(rounded) < 1e6:
        return f"{rounded:.0f}"
    digits, _, exponent = f"{rounded:.{SIGNIFICANT_DIGITS}g}".partition("e")
    return rf"{digits}\cdot 10^{{{int(exponent)}}}" if exponent else digits


def format_input(value: Value) -> str:
    """Format a number that a user gave, keeping a decimal as a decimal."""
    value = recover_exact(value) if isinstance(value, float) else value
    return (isinstance(value, Fraction) and _format_terminating(value)) or format_number(value)


def format_arguments(arguments: Mapping[str, float]) -> dict[str, str]:
    return {name: format_input(value) for name, value in arguments.items()}


def format_standalone(value: Value) -> str:
    """Format a value that stands alone, with ≈ if it is rounded."""
    return format_number(value) if is_exact(value) else rf"{{\approx}}\,{{{format_number(value)}}}"


def choose_relation(*values: Value) -> str:
    """Return the relation, = or ≈, to put before an expression that holds these values."""
    return "=" if all(map(is_exact, values)) else r"\approx"


def choose_input_relation(*numbers: Value) -> str:
    """Return the relation, = or ≈, for an expression that holds `numbers` as `format_input` writes them."""
    return choose_relation(*(recover_exact(value) if isinstance(value, float) else value for value in numbers))


def scale_margin(margin: Value | None) -> Value | None:
    """Convert 1/‖w‖ to the margin of the current notation."""
    return None if margin is None else margin * get_margin_factor()


def format_equation(name: str, value: Value) -> str:
    return f"{name} {choose_relation(value)} {format_number(value)}"


def truncate_items(items: Sequence[str], max_count: int) -> list[str]:
    return list(items) if len(items) <= max_count else [*items[: max_count - 2], r"\cdots", items[-1]]


def format_vector(items: Sequence[str], max_count: int = MAX_TERMS) -> str:
    return parenthesise(COMMA.join(truncate_items(items, max_count)))


def parenthesise(latex: str) -> str:
    """Put parentheses of a fitting height around a formula. Unlike \\left and \\right, they let it break."""
    return rf"\Bigl({latex}\Bigr)" if r"\frac" in latex else f"({latex})"


def format_coordinate(value: Value) -> str:
    return format_number(value) if isinstance(value, float) else format_input(value)


def format_values(
    name: str, values: Sequence[Value], max_count: int = MAX_TERMS, format_item: Callable[[Value], str] = format_number
) -> str:
    """Format name = (…), or name = value for a single one."""
    kept = values if len(values) <= max_count else [*values[:max_count], values[-1]]
    items = [format_item(value) for value in kept]
    return f"{name} {choose_relation(*kept)} {items[0] if len(items) == 1 else format_vector(items, max_count)}"


def format_point(coordinates: Sequence[Value], max_count: int = MAX_TERMS) -> str:
    """Format a point that stands alone, with ≈ if it is rounded."""
    items = [format_coordinate(value) for value in coordinates]
    latex = format_vector(items, max_count) if len(items) > 1 else items[0]
    return latex if choose_relation(*coordinates) == "=" else rf"{{\approx}}\,{{{latex}}}"


def format_term(coefficient: Value, name: str) -> str:
    """Format coefficient·name, with no coefficient of 1. An empty name is the constant."""
    latex = format_number(coefficient)
    if not name:
        return latex
    if latex in ("1", "-1"):
        return latex[:-1] + name
    if not isinstance(coefficient, float) and len(list_terms(coefficient)) > 1 and is_exact(coefficient):
        latex = rf"\left({latex}\right)"
    if name[0].isdigit() or name.startswith((r"\frac", r"\sqrt")):
        return rf"{latex}\cdot {name}"
    if name[0] == "-":
        return rf"{latex}\,({name})"
    return latex + (" " if r"\sqrt" in latex else r"\,") + name


def format_sum(terms: Sequence[str], max_count: int = MAX_TERMS) -> str:
    """Join signed terms into a sum, leaving out the middle of a long one."""
    signed = (f"- {item[1:]}" if item.startswith("-") else f"+ {item}" for item in truncate_items(terms, max_count)[1:])
    return " ".join([terms[0], *signed]) if terms else "0"


def format_combination(coefficients: Iterable[Value], names: Iterable[str], max_count: int = MAX_TERMS) -> str:
    """Format Σ coefficient·name, without the terms that are zero."""
    return format_sum([format_term(c, name) for c, name in zip(coefficients, names, strict=True) if c != 0], max_count)


@cache
def _list_input_names(dimension: int) -> list[str]:
    return ["x"] if dimension == 1 else [f"x_{k}" if k < 10 else f"x_{{{k}}}" for k in range(1, dimension + 1)]


def format_monomial(powers: Sequence[int]) -> str:
    """Format x1²x2; the constant is the empty string."""
    names = _list_input_names(len(powers))
    return "".join(name + f"^{{{power}}}" * (power > 1) for name, power in zip(names, powers, strict=True) if power)


def format_basis(basis: Basis) -> list[str]:
    """Format each φ_j(x)."""
    if isinstance(basis, Monomials):
        factors = map(recover_exact, basis.factors.tolist())
        return [
            format_term(factor, format_monomial(powers))
            for factor, powers in zip(factors, basis.powers.tolist(), strict=True)
        ]
    if isinstance(basis, Gaussians):
        distances = (rf"\|x - {format_centre(centre)}\|^2" for centre in basis.centres.tolist())
        return [rf"\exp({format_term(-basis.lam, distance)})" for distance in distances]
    if isinstance(basis, FormulaBasis):
        return [format_formula(item, format_arguments(basis.arguments), is_factor=True) for item in basis.expressions]
    if not isinstance(basis, BSplines):
        raise TypeError(f"basis of type {type(basis).__name__} has no LaTeX form")
    letters = _list_input_names(len(basis.knots))
    axes = (
        [f"B_{{{j}}}({letter})" for j in range(1, len(knots) - basis.degree)]
        for letter, knots in zip(letters, basis.knots, strict=True)
    )
    return [r"\,".join(factors) for factors in product(*axes)]


def format_centre(coordinates: Sequence[float]) -> str:
    return format_vector([format_input(value) for value in coordinates])


def format_expansion(basis: Basis, weights: Iterable[Value], w0: Value, max_count: int = MAX_TERMS) -> str:
    """Format g(x) = Σ w_j φ_j(x) + w0 with its numbers."""
    coefficients = [*weights, w0]
    sign = choose_relation(*(c for c in coefficients if c != 0))
    return f"g(x) {sign} {format_combination(coefficients, [*format_basis(basis), ''], max_count)}"


def localise_latex(latex: str, language: Language) -> str:
    """Apply the notation, and the decimal commas of `language`, with semicolons between the numbers of a list."""
    latex = apply_notation(latex)
    if not uses_decimal_comma(language) or not _NEEDS_SEMICOLONS.search(latex):
        return latex
    return _DECIMAL_POINT.sub("{,}", latex.replace(COMMA, r";\;"))


def render_mathml(latex: str, language: Language = DEFAULT_LANGUAGE) -> str:
    """Return the formula as a run of <math> elements, since browsers break a line only between them."""
    has_commas = uses_decimal_comma(language) and bool(_NEEDS_SEMICOLONS.search(latex))
    return "".join(_render_piece(piece, has_commas) for piece in _split_formula(apply_notation(latex)))


def _split_formula(latex: str) -> Iterator[str]:
    """Cut before each outermost operator, so that a sign stays with its term, and after each comma of a list."""
    depth = start = 0
    for token in _TOKEN.finditer(latex if len(latex) > MAX_UNBROKEN else ""):
        depth += _NESTING.get(token[0], 0)
        before = latex[start : token.start()].strip()
        if depth or token[0] not in _BREAKS or before in ("", "{}") or before.endswith(_OPENINGS):
            continue
        end = token.end() if token[0] == COMMA else token.start()
        yield _slice_formula(latex, start, end)
        start = end
    if latex[start:].strip():
        yield _slice_formula(latex, start, len(latex))


def _slice_formula(latex: str, start: int, end: int) -> str:
    """An empty group before an operator keeps it spaced as a binary one."""
    return "{}" * (start > 0 and not latex.endswith(COMMA, 0, start)) + latex[start:end]


def _render_piece(piece: str, has_commas: bool) -> str:
    """Convert the piece's template, which is cached, and restore its numbers: a drag changes only the numbers."""
    numbers: list[str] = []

    def replace_number(match: re.Match[str]) -> str:
        numbers.append(match[0].replace(".", ",") if has_commas else match[0])
        return str(_FIRST_SLOT + len(numbers) - 1)

    template = _convert_latex(_NUMBER.sub(replace_number, piece.replace(COMMA, r";\;") if has_commas else piece))
    return _SLOT.sub(lambda match: numbers[int(match[0]) - _FIRST_SLOT], template) if numbers else template


@lru_cache(maxsize=4096)
def _convert_latex(latex: str) -> str:
    # Imported here because it reads a large table of symbols.
    from latex2mathml.converter import convert_to_element

    formula = convert_to_element(latex)
    formula.attrib.clear()
    for element in formula.iter():
        # The library's own serialiser would let "<" in \text{} through as markup.
        element.text = html.unescape(element.text or "")
        element.attrib.pop("href", None)
        if element.text in ("‖", "|", "⊤", "/"):
            element.attrib.update(lspace="0", rspace="0", stretchy="false")
        if element.text in ("~", ";"):
            element.tag, element.text = "mo", element.text.replace("~", "∼")
        if element.text in tuple("ΓΔΘΛΞΠΣΦΨΩ"):
            element.set("mathvariant", "normal")
    for row in formula.iter("mrow"):
        # As in TeX, an operator alone in braces has no space around it.
        if len(row) == 1 and row[0].tag == "mo":
            row[0].attrib.update(lspace="0", rspace="0")
        for before, element in pairwise(child for child in row if child.tag != "mspace"):
            if element.text in ("−", "+") and before.tag == "mo" and before.text in tuple("([=≈<>≥≤,;"):
                element.set("form", "prefix")
    return tostring(formula, encoding="unicode", short_empty_elements=False)
