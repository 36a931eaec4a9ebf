"""The response of /api/formula."""

from marginlab.core.formula_tokens import Position
from marginlab.web.response_schemas.common import ResponseSchema


class FormulaError(ResponseSchema):
    message: str
    position: Position


class FormulaPreview(ResponseSchema):
    """Either `latex` and `mathml`, or `error`."""

    latex: str | None = None
    mathml: str | None = None
    error: FormulaError | None = None


class FormulaParameter(ResponseSchema):
    name: str
    """Its key in a spec's `parameters`, such as sigma1."""
    symbol: str
    """As plain text, such as σ₁."""


class FormulaResponse(ResponseSchema):
    valid: bool
    """Whether no formula has an error."""
    formulas: list[FormulaPreview]
    parameters: list[FormulaParameter]
    """The free letters of the valid formulas, in order of first use."""
