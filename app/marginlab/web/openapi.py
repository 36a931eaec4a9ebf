"""The OpenAPI document, and the tables that the reference page derives from it."""

import json
from dataclasses import dataclass

from fastapi import FastAPI
from pydantic.json_schema import models_json_schema

from marginlab.core.json import Json
from marginlab.services.schemas.fit_request import EXAMPLE
from marginlab.web.response_schemas import RESPONSE_SCHEMAS

_BOUNDS = {
    "minimum": "≥ {:g}",
    "exclusiveMinimum": "> {:g}",
    "maximum": "≤ {:g}",
    "exclusiveMaximum": "< {:g}",
    "maxLength": "at most {:,} characters",
}


@dataclass(frozen=True, slots=True)
class Link:
    """The name of a schema, within the description of a type."""

    schema: str


def build_openapi(app: FastAPI) -> Json:
    """Return FastAPI's document, with the responses that routes serialise themselves."""
    document = FastAPI.openapi(app)
    links, schemas = models_json_schema(
        [(model, "validation") for model in RESPONSE_SCHEMAS.values()], ref_template="#/components/schemas/{model}"
    )
    document["components"]["schemas"] |= schemas["$defs"]
    for (method, path), model in RESPONSE_SCHEMAS.items():
        (media_type,) = document["paths"][path][method]["responses"]["200"]["content"].values()
        # The schema of a stream is that of each line.
        media_type["schema"] = links[model, "validation"]
    # FastAPI drops every null from the document, even the C that makes the example a hard margin.
    for schema in document["components"]["schemas"].values():
        if "examples" in schema:
            schema["examples"] = [EXAMPLE]
    # Relative, so that it holds under any sub-path.
    document["servers"] = [{"url": "."}]
    return document


def describe_type(schema: Json) -> list[str | Link]:
    """Return a schema's type in words."""
    if "$ref" in schema:
        return [Link(schema["$ref"].rpartition("/")[2])]
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return _join_types(choices, " or ")
    if "const" in schema or "enum" in schema:
        return [" or ".join(map(json.dumps, schema.get("enum") or [schema["const"]]))]
    if "prefixItems" in schema:
        return ["[", *_join_types(schema["prefixItems"], ", "), "]"]
    if "items" in schema:
        inner = describe_type(schema["items"])
        return ["list of ", *(["(", *inner, ")"] if " or " in inner else inner)]
    return [schema.get("type", "any")]


def describe_limits(schema: Json) -> str:
    limits = [template.format(schema[key]) for key, template in _BOUNDS.items() if key in schema]
    limits += map(describe_limits, schema.get("anyOf", ()))
    if "items" in schema:
        low, high, item_limits = schema.get("minItems"), schema.get("maxItems"), describe_limits(schema["items"])
        if high:
            limits.append(f"{low} to {high:,} items" if low else f"at most {high:,} items")
        if item_limits:
            limits.append(f"each {item_limits}")
    return ", ".join(filter(None, limits))


def _join_types(schemas: list[Json], separator: str) -> list[str | Link]:
    return [part for schema in schemas for part in (separator, *describe_type(schema))][1:]
