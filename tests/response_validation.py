"""Check each response of the `client` fixture against its documented schema, which must list every field."""

import re

from marginlab.web.response_schemas import RESPONSE_SCHEMAS
from marginlab.web.routing import ErrorResponse


def find_schema(request):
    return next(
        schema
        for (method, path), schema in RESPONSE_SCHEMAS.items()
        if method == request.method.lower() and re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", path), request.url.path)
    )


def validate_response(response):
    if "json" not in response.headers.get("content-type", "") or not response.url.path.startswith("/api/"):
        return
    schema = find_schema(response.request) if response.status_code == 200 else ErrorResponse
    for line in response.read().splitlines():
        schema.model_validate_json(line, extra="forbid", strict=True)
