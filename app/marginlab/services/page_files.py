"""The files that make up the page, for the server and for the notebook widget."""

from collections.abc import Callable
from functools import partial
from importlib.metadata import distribution
from pathlib import Path

from jinja2 import Environment, FileSystemLoader

from marginlab.core.i18n import translate
from marginlab.core.json import serialise_json
from marginlab.services.manifest import build_manifest

_PACKAGE = Path(__file__).resolve().parents[1]
# A checkout has static/ and templates/ at its top level; a wheel has them inside the package.
_ROOT = _PACKAGE if (_PACKAGE / "static").is_dir() else _PACKAGE.parents[1]
STATIC_DIRECTORY = _ROOT / "static"

_templates = Environment(loader=FileSystemLoader(_ROOT / "templates"), autoescape=True)
_plotly = distribution("plotly")
PLOTLY_VERSION = _plotly.version


def read_plotly_bundle() -> bytes:
    return Path(str(_plotly.locate_file("plotly/package_data/plotly.min.js"))).read_bytes()


def _render_manifest(has_rooms: bool) -> bytes:
    return b"globalThis.marginlabManifest = " + serialise_json(build_manifest(has_rooms)) + b";\n"


def list_static_files(has_rooms: bool = False) -> dict[str, Callable[[], bytes]]:
    """Return the function that reads each file, by its path in static/. manifest.js is generated."""
    paths = (path for path in sorted(STATIC_DIRECTORY.rglob("*")) if path.is_file())
    readers = {path.relative_to(STATIC_DIRECTORY).as_posix(): path.read_bytes for path in paths}
    return {**readers, "manifest.js": partial(_render_manifest, has_rooms)}


def render_template(name: str, **context: object) -> str:
    return _templates.get_template(name).render(translate=translate, **context)
