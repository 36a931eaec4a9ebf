"""The message catalogues agree with each other, and with the keys that the server's source uses."""

import json
import re
from pathlib import Path

import pytest

import marginlab
from marginlab.core.i18n import DEFAULT_LANGUAGE, LANGUAGES, LOCALE_DIRECTORY, load_catalogue

SOURCE = "".join(path.read_text(encoding="utf-8") for path in Path(marginlab.__file__).parent.rglob("*.py"))
SERVER_KEYS = {
    key.removesuffix("_standard")
    for key in load_catalogue(DEFAULT_LANGUAGE)
    if not key.startswith(("page.", "locale."))
}


def read_placeholders(tree):
    if isinstance(tree, str):
        return set(re.findall(r"\{\{(\w+)\}\}", tree))
    return {name: read_placeholders(node) for name, node in tree.items()}


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_a_translation_has_the_same_keys_and_placeholders(language):
    actual, expected = (
        read_placeholders(json.loads((LOCALE_DIRECTORY / f"{name}.json").read_bytes()))
        for name in (language, DEFAULT_LANGUAGE)
    )
    assert actual == expected


def test_every_key_in_the_source_exists():
    namespaces = "|".join({key.partition(".")[0] for key in SERVER_KEYS})
    used_keys = set(re.findall(rf'"((?:{namespaces})\.[\w.]+)"', SOURCE))
    assert len(used_keys) > 100
    assert used_keys - SERVER_KEYS == {"http.disconnect", "http.response.start"}  # ASGI message types.


def test_every_key_is_used():
    prefixes = tuple(re.findall(r'f"(\w[\w.]*\.)\{', SOURCE))
    assert [key for key in SERVER_KEYS if f'"{key}"' not in SOURCE and not key.startswith(prefixes)] == []
