"""A parser for typed numbers: 0,5 and -1/3, 2^-5, sqrt(2), (2√2)/3 and 2+2/3."""

import math
import re

from marginlab.core.deadline import check_deadline
from marginlab.core.errors import InputError
from marginlab.core.i18n import Message
from marginlab.core.limits import MAX_NUMBER_LENGTH

_DECIMAL = r"(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:e[+-]?[0-9]+)?"
_TOKEN = re.compile(rf"{_DECIMAL}|sqrt|\S")
_SYMBOLS = str.maketrans("−–·×", "--**")


def parse_real(text: str) -> float:
    """Return the finite value of an expression of decimals, + - * /, brackets, whole powers and square roots."""
    check_deadline()
    try:
        value = _Parser(text).read_all() if len(text) <= MAX_NUMBER_LENGTH else math.nan
    except ArithmeticError, ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(Message("numbers.notANumber", text=text[:MAX_NUMBER_LENGTH]))
    return value


class _Parser:
    """Recursive descent. static/core/numbers.js has the same grammar. A syntax error is a ValueError."""

    def __init__(self, text: str) -> None:
        # Reversed, so that the next token is the last. The empty one marks the end.
        self._tokens = ["", *reversed(_TOKEN.findall(text.translate(_SYMBOLS).lower()))]

    def read_all(self) -> float:
        value = self._read_sum()
        self._expect("")
        return value

    def _accept(self, token: str) -> bool:
        if is_next := self._tokens[-1:] == [token]:
            self._tokens.pop()
        return is_next

    def _expect(self, token: str) -> None:
        if not self._accept(token):
            raise ValueError(f"expected {token!r}")

    def _read_sign(self) -> int:
        """Return -1 or 1, or 0 if the next token is not a sign."""
        return -1 if self._accept("-") else int(self._accept("+"))

    def _read_sum(self) -> float:
        value = (self._read_sign() or 1) * self._read_product()
        while sign := self._read_sign():
            value += sign * self._read_product()
        return _require_finite(value)

    def _read_product(self) -> float:
        value, is_after_division = self._read_factor(), False
        while True:
            # A root or a bracket may follow without a sign, but not after a division: 1/2√2 is ambiguous.
            is_implicit = self._tokens[-1] in ("sqrt", "√", "(") and not is_after_division
            if is_after_division := self._accept("/"):
                value /= self._read_factor()
            elif self._accept("*") or is_implicit:
                value *= self._read_factor()
            else:
                return value

    def _read_factor(self) -> float:
        if self._accept("√"):
            return math.sqrt(self._read_atom())
        if self._accept("sqrt"):
            return math.sqrt(self._read_bracket())
        base = self._read_atom()
        if not self._accept("^"):
            return base
        is_enclosed = self._accept("(")
        exponent = (self._read_sign() or 1) * int(self._read_token("[0-9]+"))
        if is_enclosed:
            self._expect(")")
        return _require_finite(base**exponent)

    def _read_atom(self) -> float:
        if self._tokens[-1] == "(":
            return self._read_bracket()
        return _require_finite(float(self._read_token(_DECIMAL).replace(",", ".")))

    def _read_bracket(self) -> float:
        self._expect("(")
        value = self._read_sum()
        self._expect(")")
        return value

    def _read_token(self, pattern: str) -> str:
        if not re.fullmatch(pattern, self._tokens[-1]):
            raise ValueError(f"expected {pattern}")
        return self._tokens.pop()


def _require_finite(value: float) -> float:
    if not math.isfinite(value):
        raise OverflowError
    return value
