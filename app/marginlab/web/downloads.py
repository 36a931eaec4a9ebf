"""Responses that a browser saves as files."""

from typing import Any

from fastapi import Response


def describe_download(*media_types: str) -> dict[str, Any]:
    """Return the options of a route's decorator that show its response as a file in the API reference."""
    content = {media_type: {"schema": {"type": "string"}} for media_type in media_types}
    return {"response_class": Response, "responses": {200: {"content": content}}}


def create_attachment(content: bytes, media_type: str, extension: str, stem: str = "marginlab") -> Response:
    """`stem` goes into a header unescaped, so it must hold no user's text."""
    headers = {"Content-Disposition": f'attachment; filename="{stem}.{extension}"'}
    return Response(content, media_type=media_type, headers=headers)
