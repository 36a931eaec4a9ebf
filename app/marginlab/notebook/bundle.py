"""The page as data, which static/notebook/widget.js turns into blob URLs."""

import gzip
import hashlib
import posixpath
import re
from functools import cache

from marginlab.core.i18n import DEFAULT_LANGUAGE
from marginlab.core.json import serialise_json
from marginlab.services.page_files import PLOTLY_VERSION, list_static_files, read_plotly_bundle, render_template

# A blob URL is no base for a relative one, so files refer to each other by this prefix, through an import map.
SPECIFIER_PREFIX = "marginlab/"
_TEXT_SUFFIXES = (".js", ".css", ".svg")
_RELATIVE_IMPORT = re.compile(r'\b(from |import |import\()"(\.\.?/[^"]+)"')
_RELATIVE_URL = re.compile(r'new URL\("([^"]+)", import\.meta\.url\)')


def rewrite_specifiers(name: str, source: str) -> str:
    """Replace the relative references in the module `name` by specifiers of the import map."""

    def resolve_path(path: str) -> str:
        return SPECIFIER_PREFIX + posixpath.normpath(posixpath.join(posixpath.dirname(name), path))

    source = _RELATIVE_IMPORT.sub(lambda match: f'{match[1]}"{resolve_path(match[2])}"', source)
    return _RELATIVE_URL.sub(lambda match: f'new URL(import.meta.resolve("{resolve_path(match[1])}"))', source)


@cache
def build_page_bundle() -> bytes:
    """Return gzipped JSON: the page's `html`, and its `files` by specifier."""
    sources = {name: read().decode() for name, read in list_static_files().items() if name.endswith(_TEXT_SUFFIXES)}
    # The template's entry point becomes the widget's.
    sources["main.js"] = 'import "./notebook/main.js";'
    files = {
        SPECIFIER_PREFIX + name: rewrite_specifiers(name, source) if name.endswith(".js") else source
        for name, source in sources.items()
    }
    html = render_template("index.html", static_url=SPECIFIER_PREFIX, language=DEFAULT_LANGUAGE)
    return _compress(serialise_json({"html": html, "files": files}))


@cache
def build_plotly_bundle() -> bytes:
    return _compress(read_plotly_bundle())


@cache
def compute_bundle_version() -> str:
    """Return the key under which the boards of one browser tab share both bundles."""
    return hashlib.sha256(build_page_bundle() + PLOTLY_VERSION.encode()).hexdigest()[:12]


def _compress(content: bytes) -> bytes:
    # The user is waiting, so speed matters more than size.
    return gzip.compress(content, compresslevel=2, mtime=0)
