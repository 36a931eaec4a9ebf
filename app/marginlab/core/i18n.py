"""Translation. Each language is one catalogue in locales/, in i18next's JSON format (version 4)."""

import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from marginlab.core.notation import apply_notation, get_notation

# The name of a catalogue, such as "es".
type Language = str

DEFAULT_LANGUAGE = "en"
LOCALE_DIRECTORY = Path(__file__).resolve().parents[1] / "locales"
LANGUAGES = (DEFAULT_LANGUAGE, *sorted({path.stem for path in LOCALE_DIRECTORY.glob("*.json")} - {DEFAULT_LANGUAGE}))

_PLACEHOLDER = re.compile(r"\{\{(\w+)\}\}")


@cache
def load_catalogue(language: Language) -> dict[str, str]:
    """Return the templates by dotted key. A key that `language` lacks has the default language's template."""
    tree = json.loads((LOCALE_DIRECTORY / f"{language}.json").read_bytes())
    fallback = {} if language == DEFAULT_LANGUAGE else load_catalogue(DEFAULT_LANGUAGE)
    return fallback | dict(_flatten_tree(tree, ""))


def _flatten_tree(tree: dict[str, Any], prefix: str) -> Iterator[tuple[str, str]]:
    for name, node in tree.items():
        if isinstance(node, dict):
            yield from _flatten_tree(node, f"{prefix}{name}.")
        else:
            yield prefix + name, node


def has_message(key: str) -> bool:
    return key in load_catalogue(DEFAULT_LANGUAGE)


def uses_decimal_comma(language: Language) -> bool:
    return load_catalogue(language)["locale.decimalSeparator"] == ","


def translate(key: str, language: Language, /, **values: object) -> str:
    """Return the message `key` with its {{placeholders}} replaced. A value may itself be a Message.

    The current notation is the i18next context, so `key_standard` takes precedence in the standard notation.
    """

    def format_value(match: re.Match[str]) -> str:
        value = values[match[1]]
        if isinstance(value, Message):
            return value.translate(language)
        return f"{value:g}" if isinstance(value, float) else str(value)

    catalogue = load_catalogue(language)
    return _PLACEHOLDER.sub(format_value, apply_notation(catalogue.get(f"{key}_{get_notation()}") or catalogue[key]))


def list_translations(key: str) -> list[str]:
    """Return the message `key` in every language."""
    return [translate(key, language) for language in LANGUAGES]


class Message:
    """A catalogue key with the values of its placeholders, to translate once the reader's language is known."""

    __slots__ = ("key", "values")

    def __init__(self, key: str, /, **values: object) -> None:
        self.key, self.values = key, values

    def translate(self, language: Language) -> str:
        return translate(self.key, language, **self.values)

    def __repr__(self) -> str:
        return f"Message({self.key!r}, {self.values!r})"
