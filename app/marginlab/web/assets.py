"""The page's files, under URLs that change with their content, so that browsers can cache them indefinitely."""

import gzip
import hashlib
import mimetypes
import threading
from collections.abc import Callable
from functools import cache, cached_property

from fastapi import Request, Response

from marginlab.services.page_files import list_static_files, read_plotly_bundle

# The Windows registry can map .js to text/plain, which browsers reject as a module.
mimetypes.add_type("text/javascript", ".js")
mimetypes.add_type("font/woff2", ".woff2")


class Asset:
    def __init__(self, name: str, read_content: Callable[[], bytes]) -> None:
        self._name, self._read_content = name, read_content
        self._compressed: bytes | None = None
        self._lock = threading.Lock()

    @cached_property
    def content(self) -> bytes:
        return self._read_content()

    def compress(self) -> bytes:
        # Concurrent requests wait for one compression, instead of starting one each.
        with self._lock:
            self._compressed = self._compressed or gzip.compress(self._read_content(), compresslevel=6, mtime=0)
            return self._compressed

    def create_response(self, request: Request, *, is_current: bool) -> Response:
        """A page of another release still gets the current file, but must not cache it."""
        caching = "public, max-age=31536000, immutable" if is_current else "no-store"
        headers = {"Cache-Control": caching, "Vary": "Accept-Encoding"}
        media_type = mimetypes.guess_file_type(self._name)[0]
        if "gzip" in request.headers.get("accept-encoding", ""):
            return Response(self.compress(), headers=headers | {"Content-Encoding": "gzip"}, media_type=media_type)
        return Response(self.content, headers=headers, media_type=media_type)


PLOTLY_BUNDLE = Asset("plotly.min.js", read_plotly_bundle)


@cache
def load_static_assets(has_rooms: bool) -> dict[str, Asset]:
    return {name: Asset(name, read_content) for name, read_content in list_static_files(has_rooms).items()}


@cache
def compute_static_version(has_rooms: bool) -> str:
    digest = hashlib.sha256()
    for name, asset in load_static_assets(has_rooms).items():
        digest.update(name.encode() + asset.content)
    return digest.hexdigest()[:12]
