"""The responses of /api/explain, /api/check and /api/lessons."""

from typing import Any, Literal

from marginlab.teaching.marking import Verdict
from marginlab.web.response_schemas.common import Lines, Note, Point, ResponseSchema, StatusFields


class Control(ResponseSchema):
    """A lesson's [[name=value|label]]."""

    name: str
    value: str | None
    label: str | None


class Run(ResponseSchema):
    """Either plain `text` or `mathml`. In a lesson, a `control` has its source as `text`."""

    control: Control | None = None

    text: str | None = None
    mathml: str | None = None
    point: int | None = None
    """The index of the point that it belongs to."""


class ProseBlock(ResponseSchema):
    kind: Literal["prose"]
    runs: list[Run]
    tone: str
    """Empty, or note, hint, good or warning."""
    point: int | None


class FormulaBlock(ResponseSchema):
    kind: Literal["formula"]
    runs: list[Run]


class TableBlock(ResponseSchema):
    kind: Literal["table"]
    head: list[Run]
    rows: list[list[Run]]
    points: list[int | None]
    """The point of each row."""
    columns: list[int | None]
    """In a Gram matrix, the point of each column."""


class RoutesBlock(ResponseSchema):
    """Two derivations of one result, side by side."""

    kind: Literal["routes"]
    sides: list[Section]


class Section(ResponseSchema):
    id: str
    title: str
    secret: bool
    """Whether it reveals the solution."""
    blocks: list[ProseBlock | FormulaBlock | TableBlock | RoutesBlock]


class Step(Section):
    latex: str
    """Its formulas, for maths mode."""
    document: str
    """The whole step, for the body of a LaTeX document."""


class ExplainResponse(StatusFields):
    """A worked solution."""

    notes: list[Note]
    exact: bool
    """Whether the values were proved in exact arithmetic."""
    steps: list[Step]


class Finding(ProseBlock):
    """A condition that fails, and the point at which it does."""

    condition: str


class CheckResponse(StatusFields):
    """The marking of a student's answer. With a verdict, `message` describes it."""

    features: list[str] | None = None
    """MathML for each feature that w needs, or null if the kernel has no finite φ."""
    verdict: Verdict | None = None
    findings: list[Finding] = []
    lines: Lines | None = None
    """2-D: the contours of the student's g."""
    curve: list[Point] = []
    """1-D: its graph."""


class LessonSummary(ResponseSchema):
    id: str
    title: str
    problem: str | None = None
    """Why its file cannot be used."""


class LessonListResponse(ResponseSchema):
    lessons: list[LessonSummary]


class LessonText(ResponseSchema):
    """A lesson's paragraphs."""

    text: list[ProseBlock]
    tasks: list[ProseBlock]
    answer: list[ProseBlock]
    notes: list[ProseBlock]
    """For the lecturer."""


class LessonResponse(LessonText):
    id: str
    link: str
    """The shortest id that opens it, which may be its number."""
    title: str
    live: bool
    """Whether its text includes values of the board."""
    state: dict[str, Any] | str
    """A saved state, or the fragment of a link."""
    controls: str
    """The part of the controls to show."""
    warnings: list[str]
