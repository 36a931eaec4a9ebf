"""Parsing a request's JSON, and describing its validation errors in the caller's language."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, ValidationError

from marginlab.core.errors import InputError
from marginlab.core.i18n import Language, Message, has_message, translate
from marginlab.core.json import Json
from marginlab.core.limits import MAX_CELLS

# A value of two bytes can take a hundred once parsed. The largest problem has points, probes and their labels.
MAX_VALUES = 2 * MAX_CELLS + 200_000
MAX_ERRORS = 40
MAX_DETAILS = 10


class MalformedRequestError(Exception):
    """`errors` are pydantic's, with "body" at the start of each `loc`."""

    def __init__(self, errors: Sequence[Mapping[str, Any]]) -> None:
        super().__init__(errors)
        self.errors = errors


def parse_request[Body: BaseModel](schema: type[Body], content: bytes) -> Body:
    if len(content) > MAX_VALUES and sum(map(content.count, (b",", b"[", b"{"))) > MAX_VALUES:
        raise InputError(Message("request.tooManyValues", limit=MAX_VALUES))
    try:
        return schema.model_validate_json(content)
    except ValidationError as error:
        # The input may be huge, so only whether it was text is kept.
        errors = [
            {**item, "loc": ("body", *item["loc"]), "input": "" if isinstance(item["input"], str) else None}
            for item in error.errors(include_url=False)[:MAX_ERRORS]
        ]
    raise MalformedRequestError(errors)


def describe_validation_errors(errors: Sequence[Mapping[str, Any]], language: Language) -> Json:
    """Return an error response with one `detail` per field. It omits the input, which may be huge or NaN."""
    details_by_field: dict[str, Json] = {}
    for item in errors[:MAX_ERRORS]:
        # Pydantic reports each branch of a number-or-text union; only the branch of the input's own type is relevant.
        if ("<number>" if isinstance(item.get("input"), str) else "<text>") in item["loc"]:
            continue
        path = [str(step)[:60] for step in item["loc"][1:] if step not in ("<number>", "<text>")]
        field = "" if item["type"] == "json_invalid" else ".".join(path)
        if not field and item["type"] != "value_error":
            field = "body"
        extra = cause.extra if isinstance(cause := item.get("ctx", {}).get("error"), InputError) else {}
        details_by_field.setdefault(
            field, {"field": field, "type": item["type"], "msg": _describe_error(item, language), **extra}
        )
    details = list(details_by_field.values())[:MAX_DETAILS]
    return {"message": "; ".join(_summarise_detail(item, language) for item in details[:3]), "detail": details}


def _summarise_detail(detail: Json, language: Language) -> str:
    """Prefix the message with its field, or with the number of its typed formula, which the page shows."""
    name = detail["field"]
    if position := detail.get("position"):
        name = translate("formula.name", language, number=position.formula + 1)
    return f"{name}: {detail['msg']}" if name else str(detail["msg"])


def _describe_error(item: Mapping[str, Any], language: Language) -> str:
    context, key = item.get("ctx", {}), f"validation.{item['type']}"
    if isinstance(cause := context.get("error"), InputError):
        return cause.message.translate(language)
    return translate(key if has_message(key) else "validation.invalid", language, **context)
