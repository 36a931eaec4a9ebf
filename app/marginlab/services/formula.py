"""The preview of a typed kernel or φ, which needs no points."""

from typing import Literal

from pydantic import ConfigDict, Field

from marginlab.core.errors import InputError
from marginlab.core.formula_parser import Formula, parse_formula, require_total_size
from marginlab.core.formula_tokens import GREEK_NAMES, MAX_COORDINATE, MAX_FORMULAS
from marginlab.core.i18n import Language
from marginlab.core.json import Json
from marginlab.services.schemas.fields import Schema
from marginlab.teaching.formula_latex import format_formula
from marginlab.teaching.notation import localise_latex, render_mathml

# Characters in all the formulas, up to which a preview takes milliseconds.
MAX_LIGHT_LENGTH = 1000

_GREEK_LETTERS = {name: letter for letter, name in GREEK_NAMES.items()}
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class FormulaRequest(Schema):
    """Formulas to parse, each on its own."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"kind": "kernel", "formulas": ["exp(-a*norm(x - y))"]}]})

    kind: Literal["kernel", "features"]
    formulas: list[str] = Field(min_length=1, max_length=MAX_FORMULAS)
    dimension: int | None = Field(
        None, ge=1, le=MAX_COORDINATE, description="If given, variables are checked against it."
    )

    @property
    def is_light(self) -> bool:
        return sum(map(len, self.formulas)) <= MAX_LIGHT_LENGTH


def preview_formulas(request: FormulaRequest, language: Language) -> Json:
    valid_formulas: list[Formula] = []
    previews: list[Json] = []
    for index, text in enumerate(request.formulas):
        try:
            formula = parse_formula(text, request.kind == "kernel", index)
            if request.dimension:
                formula.require_dimension(request.dimension)
            require_total_size([*valid_formulas, formula])
        except InputError as error:
            previews.append({"error": {"message": error.message.translate(language), **error.extra}})
            continue
        valid_formulas.append(formula)
        latex = format_formula(formula.expression)
        previews.append({"latex": localise_latex(latex, language), "mathml": render_mathml(latex, language)})
    names = dict.fromkeys(name for formula in valid_formulas for name in formula.parameters)
    return {
        "valid": len(valid_formulas) == len(previews),
        "formulas": previews,
        "parameters": [{"name": name, "symbol": _format_symbol(name)} for name in names],
    }


def _format_symbol(name: str) -> str:
    letter = name.rstrip("0123456789")
    return _GREEK_LETTERS.get(letter, letter) + name.removeprefix(letter).translate(_SUBSCRIPTS)
