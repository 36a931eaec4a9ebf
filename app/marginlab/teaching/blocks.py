"""The blocks of a worked solution, and their two forms: MathML for the page and LaTeX to copy.

Prose marks its mathematics as $…$. A `point` is a row of the request, which the page highlights when it is selected.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from marginlab.core.i18n import Language, Message
from marginlab.core.json import Json
from marginlab.core.notation import apply_notation
from marginlab.teaching.notation import localise_latex, render_mathml

MATH_PATTERN = re.compile(r"(?<!\\)\$(.+?)(?<!\\)\$", re.DOTALL)
_ESCAPES = {ord(sign): f"\\{sign}" for sign in "&%$#_{}"} | {
    ord("\\"): r"\textbackslash{}",
    ord("~"): r"\textasciitilde{}",
    ord("^"): r"\textasciicircum{}",
    ord("<"): r"\textless{}",
    ord(">"): r"\textgreater{}",
    ord("|"): r"\textbar{}",
}
# The symbols that class names are likely to contain and that pdfLaTeX cannot read as text.
_SIGNS = {letter: "\\" + unicodedata.name(letter).split()[-1].lower() for letter in "αβγδεζηθικμνξπρστυχψω"}
_SIGNS |= {letter: "\\" + unicodedata.name(letter).split()[-1].title() for letter in "ΓΔΘΞΠΣΦΨΩ"}
_SIGNS |= {"λ": r"\lambda", "Λ": r"\Lambda", "φ": r"\varphi", "−": "-", "≤": r"\le", "≥": r"\ge"}
_SIGNS |= {digit: f"_{value}" for value, digit in enumerate("₀₁₂₃₄₅₆₇₈₉")}
_ESCAPES |= {ord(sign): rf"\ensuremath{{{latex}}}" for sign, latex in _SIGNS.items()}
_ESCAPES |= dict.fromkeys([*range(32), *range(127, 160)], " ")
# About as many characters of a table as fit across an article's page.
TABLE_WIDTH = 70


def escape_latex(text: str) -> str:
    """Return LaTeX that prints this text as it is."""
    return " ".join(text.split()).translate(_ESCAPES)


def render_runs(text: str, language: Language) -> list[Json]:
    """Split prose into runs of text and of MathML."""
    runs = enumerate(MATH_PATTERN.split(text))
    return [
        {"mathml": render_mathml(run, language)} if k % 2 else {"text": run.replace(r"\$", "$")}
        for k, run in runs
        if run
    ]


class Block(Protocol):
    def render_json(self, language: Language) -> Json: ...

    def list_formulas(self, language: Language) -> list[str]:
        """Return the block's formulas, for LaTeX's maths mode."""

    def render_document(self, language: Language) -> str:
        """Return the whole block, for the body of a LaTeX document."""


@dataclass(frozen=True, slots=True)
class Prose:
    """`tone` is "note", "good" or "warning" for an emphasised remark. `name` is user text that follows it."""

    text: Message | str
    tone: str = ""
    point: int | None = None
    name: str = ""

    def render_json(self, language: Language) -> Json:
        runs = render_runs(self._translate(language), language) + [{"text": f" {self.name}"}] * bool(self.name)
        return {"kind": "prose", "runs": runs, "tone": self.tone, "point": self.point}

    def list_formulas(self, language: Language) -> list[str]:
        return []

    def render_document(self, language: Language) -> str:
        runs = enumerate(MATH_PATTERN.split(self._translate(language)))
        prose = "".join(f"${localise_latex(run, language)}$" if k % 2 else run.translate(_ESCAPES) for k, run in runs)
        return f"{prose} {escape_latex(self.name)}".rstrip()

    def _translate(self, language: Language) -> str:
        return apply_notation(self.text) if isinstance(self.text, str) else self.text.translate(language)


@dataclass(frozen=True, slots=True)
class Formula:
    """One formula, in parts that may each belong to a point."""

    parts: Sequence[tuple[str, int | None]]

    @classmethod
    def create(cls, latex: str, point: int | None = None) -> Formula:
        return cls([(latex, point)])

    def render_json(self, language: Language) -> Json:
        runs = [{"mathml": render_mathml(latex, language), "point": point} for latex, point in self.parts]
        return {"kind": "formula", "runs": runs}

    def list_formulas(self, language: Language) -> list[str]:
        return [localise_latex(" ".join(latex for latex, _ in self.parts), language)]

    def render_document(self, language: Language) -> str:
        # Unlike a display, a formula in the line of text can be broken.
        latex = re.sub(r"[,;]\\;", r"\g<0>\\allowbreak ", self.list_formulas(language)[0]).replace(
            r"\cdot 10^", r"{\cdot}10^"
        )
        return rf"\begin{{center}}$\displaystyle {latex}$\end{{center}}"


Cell = str | Message


@dataclass(frozen=True, slots=True)
class Table:
    """A cell is LaTeX or a Text. Rows, and the columns of a Gram matrix, belong to points; None marks omitted ones."""

    header: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]
    points: Sequence[int | None]
    columns: Sequence[int | None] = ()

    def render_json(self, language: Language) -> Json:
        header, *rows = (
            [
                {"mathml": render_mathml(cell, language)}
                if isinstance(cell, str)
                else {"text": cell.translate(language)}
                for cell in row
            ]
            for row in (self.header, *self.rows)
        )
        return {"kind": "table", "head": header, "rows": rows, "points": self.points, "columns": self.columns}

    def list_formulas(self, language: Language) -> list[str]:
        return [_format_array(self._format_columns(language))]

    def render_document(self, language: Language) -> str:
        """A table that is wider than the page continues in another below it."""
        first, *others = self._format_columns(language)
        parts = [[first]]
        for column in others:
            if len(parts[-1]) > 1 and sum(map(_estimate_width, [*parts[-1], column])) > TABLE_WIDTH:
                parts.append([first])
            parts[-1].append(column)
        return "\n".join(f"\\[{_format_array(part)}\\]" for part in parts)

    def _format_columns(self, language: Language) -> list[list[str]]:
        return [
            [
                localise_latex(c, language)
                if isinstance(c, str)
                else rf"\text{{{escape_latex(c.translate(language))}}}"
                for c in column
            ]
            for column in zip(self.header, *self.rows, strict=True)
        ]


def _estimate_width(column: Sequence[str]) -> int:
    return 2 + max(len(re.sub(r"[{}^_ ]", "", re.sub(r"\\([a-z]+|.)", "x", cell))) for cell in column)


def _format_array(columns: Sequence[Sequence[str]]) -> str:
    header, *rows = map(" & ".join, zip(*columns, strict=True))
    body = " \\\\[2pt]\n".join(rows)
    return f"\\begin{{array}}{{c|{'c' * (len(columns) - 1)}}}\n{header} \\\\ \\hline\n{body}\n\\end{{array}}"


@dataclass(frozen=True, slots=True)
class Step:
    """`id` names the step for scripts and lessons. One that reveals the solution `is_secret`."""

    id: str
    title: Message
    blocks: Sequence[Block] = field(default_factory=list)
    is_secret: bool = False

    def render_json(self, language: Language) -> Json:
        blocks = [block.render_json(language) for block in self.blocks]
        return {"id": self.id, "title": self.title.translate(language), "secret": self.is_secret, "blocks": blocks}

    def list_formulas(self, language: Language) -> list[str]:
        return [formula for block in self.blocks for formula in block.list_formulas(language)]

    def render_latex(self, language: Language) -> str:
        return "\\begin{gathered}\n" + " \\\\\n".join(self.list_formulas(language)) + "\n\\end{gathered}"

    def render_document(self, language: Language) -> str:
        heading = rf"\paragraph{{{escape_latex(self.title.translate(language))}.}}\leavevmode"
        return "\n\n".join([heading, *(block.render_document(language) for block in self.blocks)])


@dataclass(frozen=True, slots=True)
class Comparison:
    """Two derivations of the same result, side by side."""

    sides: Sequence[Step]

    def render_json(self, language: Language) -> Json:
        return {"kind": "routes", "sides": [side.render_json(language) for side in self.sides]}

    def list_formulas(self, language: Language) -> list[str]:
        return [formula for side in self.sides for formula in side.list_formulas(language)]

    def render_document(self, language: Language) -> str:
        return "\n\n".join(side.render_document(language) for side in self.sides)
