"""Real data sets that ship with the package. NOTICE.md has their sources and licence."""

from dataclasses import dataclass
from importlib.resources import files
from typing import Literal, get_args

from marginlab.core.i18n import DEFAULT_LANGUAGE, Language, translate

ExampleName = Literal["iris", "wine", "breast_cancer"]
EXAMPLES: tuple[ExampleName, ...] = get_args(ExampleName)


@dataclass(frozen=True, slots=True)
class Example:
    """Labelled points. `label_name` is the heading of the classes' column."""

    points: list[list[float]]
    labels: list[str]
    classes: list[str]
    feature_names: list[str]
    label_name: str
    credit: str


def load_example(name: ExampleName, language: Language = DEFAULT_LANGUAGE) -> Example:
    """Return the rows in scikit-learn's order, with the names and the credit in `language`."""
    # Each row holds the features, then the index of the class.
    rows = [line.split(",") for line in (files(__name__) / f"{name}.csv").read_text(encoding="utf-8").splitlines()]
    *feature_names, label_name = translate(f"examples.{name}.columns", language).split("; ")
    classes = translate(f"examples.{name}.classes", language).split("; ")
    return Example(
        [list(map(float, row[:-1])) for row in rows],
        [classes[int(row[-1])] for row in rows],
        classes,
        feature_names,
        label_name,
        translate(f"page.credits.{name}", language),
    )
