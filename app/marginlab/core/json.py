"""JSON types and serialisation."""

from typing import Any

import orjson

type Json = dict[str, Any]


def serialise_json(value: object) -> bytes:
    """Serialise dicts, dataclasses and numpy arrays. A number that is not finite becomes null."""
    return orjson.dumps(value, default=lambda array: array.tolist(), option=orjson.OPT_SERIALIZE_NUMPY)
