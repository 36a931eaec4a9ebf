"""The tokens of a typed formula, its limits, and the errors that point into its text."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from marginlab.core.errors import InputError
from marginlab.core.expression import ELEMENTWISE_FUNCTIONS, REDUCTIONS, Operator
from marginlab.core.i18n import Message

MAX_FORMULA_LENGTH = 500
MAX_NESTING = 20
# In one formula, and in all those of a φ. The first also bounds the depth of the tree.
MAX_OPERATIONS, MAX_TOTAL_OPERATIONS = 100, 1000
# Of a power whose exponent is constant, and of a number's power of ten.
MAX_EXPONENT = 100
MAX_FORMULAS = 100
MAX_PARAMETERS = 20
MAX_COORDINATE = 100

BINARY_FUNCTIONS = ("dot", "min", "max")
# The operator of each name that can be typed.
FUNCTIONS: dict[str, Operator] = {
    **{name: name for name in (*ELEMENTWISE_FUNCTIONS, *REDUCTIONS, *BINARY_FUNCTIONS)},
    "ln": "log",
    "sen": "sin",
    "asin": "arcsin",
    "acos": "arccos",
    "atan": "arctan",
}
# By letter. Omicron is omitted, since it has no LaTeX command.
GREEK_NAMES = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}

# Each replacement is one character, so that offsets are kept.
_SYMBOLS = str.maketrans("−–—×∗⋅•∙÷[]{}∥’′ᵀµϕϵ₀₁₂₃₄₅₆₇₈₉XY", "---**···/()()‖'''μφε0123456789xy")
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")
_LETTER = f"[A-Za-z{''.join(GREEK_NAMES)}]"
_NUMBER = r"(?:[0-9]+(?:{}[0-9]+|\.)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_POINT_NUMBER, _COMMA_NUMBER = re.compile(_NUMBER.format(r"\.")), re.compile(_NUMBER.format("[.,]"))
_OPERATOR = re.compile(r"\*\*|\^T(?![0-9])|[-+*/^·(),;|‖'√<>⟨⟩]")
_SUPERSCRIPT = re.compile("[⁻⁺]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_WORD = re.compile(rf"(?:{_LETTER}+(?:_?[0-9]+)?)+")
_FUNCTION_NAMES = "|".join(sorted(FUNCTIONS, key=len, reverse=True))
# A function ends its word. "xi" is x·i, and "pi" takes no subscript.
_GREEK_WORDS = "|".join(name for name in GREEK_NAMES.values() if name not in ("xi", "pi"))
_NAME = re.compile(rf"(?P<function>(?i:{_FUNCTION_NAMES}))$|(?i:pi)|π|(?:{_GREEK_WORDS}|{_LETTER})(?:_?[0-9]+)?")
_FUNCTION_PREFIX = re.compile(rf"(?i:{_FUNCTION_NAMES})")
_ALIASES = {"**": "^", "^T": "'", ";": ",", "⟨": "<", "⟩": ">"}


@dataclass(frozen=True, slots=True)
class Position:
    """The characters from `start` up to `end` of the formula with the index `formula`. All count from 0."""

    formula: int
    start: int
    end: int

    def build_error(self, key: str, /, **values: object) -> InputError:
        return InputError(Message(key, **values), {"position": self})


class Token(NamedTuple):
    """`text` is normalised: a function's operator, a Greek letter's name, a number with a decimal point."""

    kind: Literal["number", "superscript", "function", "constant", "variable", "parameter", "symbol", "end"]
    text: str
    start: int
    end: int


def normalise_name(name: str) -> str:
    """Return a parameter's name in the API: sigma1 for σ₁ or sigma_1."""
    return "".join(GREEK_NAMES.get(letter, letter) for letter in name.translate(_SYMBOLS).replace("_", ""))


def tokenise(text: str, formula_index: int) -> list[Token]:
    """Return the tokens, of which the last has the kind "end", or raise an InputError."""
    if len(text) > MAX_FORMULA_LENGTH:
        position = Position(formula_index, MAX_FORMULA_LENGTH, len(text))
        raise position.build_error("formula.tooLong", limit=MAX_FORMULA_LENGTH)
    plain, tokens, offset = text.translate(_SYMBOLS), list[Token](), 0
    # For each open bracket, whether a comma in it separates arguments. Anywhere else, 0,5 is a decimal.
    has_arguments = [False]
    while offset < len(plain):
        if plain[offset].isspace():
            offset += 1
            continue
        if match := (_POINT_NUMBER if has_arguments[-1] else _COMMA_NUMBER).match(plain, offset):
            tokens.append(Token("number", match[0].replace(",", "."), *match.span()))
        elif match := _SUPERSCRIPT.match(plain, offset):
            tokens.append(Token("superscript", match[0].translate(_SUPERSCRIPTS), *match.span()))
        elif match := _WORD.match(plain, offset):
            tokens += _split_word(match, formula_index)
        elif match := _OPERATOR.match(plain, offset):
            if match[0] == "(":
                has_arguments.append(bool(tokens) and tokens[-1].text in BINARY_FUNCTIONS)
            elif match[0] == ")" and len(has_arguments) > 1:
                has_arguments.pop()
            tokens.append(Token("symbol", _ALIASES.get(match[0], match[0]), *match.span()))
        else:
            character = text[offset] if text[offset].isprintable() else f"U+{ord(text[offset]):04X}"
            raise Position(formula_index, offset, offset + 1).build_error("formula.unexpected", text=character)
        offset = match.end()
    return [*tokens, Token("end", "", len(text), len(text))]


def _split_word(word: re.Match[str], formula_index: int) -> list[Token]:
    """Split a product such as ax1x2. A word with two free letters is more likely a misspelt or unknown function."""
    position, tokens = Position(formula_index, *word.span()), list(_read_names(word))
    for token in tokens:
        if token.kind != "function" and (function := _FUNCTION_PREFIX.match(word.string, token.start, word.end())):
            if word.string[function.end()] in "xy0123456789":
                raise position.build_error("formula.needsBrackets", name=function[0])
            raise position.build_error("formula.unknownName", name=word[0])
    if sum(token.kind == "parameter" and word.string[token.start].isascii() for token in tokens) > 1:
        raise position.build_error("formula.unknownName", name=word[0])
    return tokens


def _read_names(word: re.Match[str]) -> Iterator[Token]:
    offset = word.start()
    while match := _NAME.match(word.string, offset, word.end()):
        name, offset = normalise_name(match[0]), match.end()
        if match["function"]:
            yield Token("function", FUNCTIONS[name.lower()], *match.span())
        elif name == "e" or name.lower() == "pi":
            yield Token("constant", name.lower(), *match.span())
        else:
            yield Token("variable" if re.fullmatch("[xy][0-9]*", name) else "parameter", name, *match.span())
    if offset < word.end():
        # Digits after π, which the parser reports as a missing operator.
        yield Token("number", "0", offset, word.end())
