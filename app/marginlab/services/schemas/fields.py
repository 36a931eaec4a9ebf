"""The base class and the scalar types of request schemas."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, GetCoreSchemaHandler, GetJsonSchemaHandler
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import core_schema

from marginlab.core.limits import MAX_LABEL_LENGTH, MAX_MAGNITUDE, MAX_SEED
from marginlab.core.numerals import parse_real
from marginlab.learning.labels import format_label


class Schema(BaseModel):
    """A request body, or part of one. An unknown field is an error, since it is usually a misspelt one."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class RealRange:
    """Marks a float that may also be written as text, such as "1/3". Plain numbers never reach Python code."""

    def __init__(self, low: float, high: float) -> None:
        self.low, self.high = low, high

    def __get_pydantic_core_schema__(self, _source: Any, _handler: GetCoreSchemaHandler) -> core_schema.CoreSchema:
        number = core_schema.float_schema(ge=self.low, le=self.high, allow_inf_nan=False, strict=True)
        parsed = core_schema.no_info_after_validator_function(parse_real, core_schema.str_schema(strict=True))
        return core_schema.union_schema(
            [(number, "<number>"), (core_schema.chain_schema([parsed, number]), "<text>")],
            mode="left_to_right",
            serialization=core_schema.simple_ser_schema("float"),
        )

    def __get_pydantic_json_schema__(self, _schema: Any, _handler: GetJsonSchemaHandler) -> JsonSchemaValue:
        number = {"type": "number", "minimum": self.low, "maximum": self.high}
        return {"anyOf": [number, {"type": "string", "examples": ["1/3", "sqrt(2)"]}]}


class _TextOrNumber:
    def __get_pydantic_core_schema__(self, _source: Any, _handler: GetCoreSchemaHandler) -> core_schema.CoreSchema:
        number = core_schema.float_schema(allow_inf_nan=False, strict=True)
        return core_schema.union_schema(
            [
                (core_schema.str_schema(max_length=MAX_LABEL_LENGTH, strict=True), "<text>"),
                (core_schema.no_info_after_validator_function(format_label, number), "<number>"),
            ],
            mode="left_to_right",
        )


Real = Annotated[float, RealRange(-MAX_MAGNITUDE, MAX_MAGNITUDE)]
# Weights and views follow from the coordinates, and can be far larger than they are.
LargeReal = Annotated[float, RealRange(-(MAX_MAGNITUDE**2), MAX_MAGNITUDE**2)]
Seed = Annotated[int, Field(ge=0, le=MAX_SEED)]
Label = Annotated[str, _TextOrNumber()]
