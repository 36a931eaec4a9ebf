"""The sections of a lesson's file that put points on the board."""

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from marginlab.core.i18n import Language
from marginlab.core.json import Json
from marginlab.core.limits import MAX_POINTS, MAX_SEED
from marginlab.data.examples import ExampleName, load_example
from marginlab.data.generators import MAX_NOISE, AnyShape, generate_fields
from marginlab.learning.classifier import encode_labels


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Sample(Section):
    """Points drawn from one of the page's examples. `test` more are held out."""

    shape: AnyShape
    size: int = Field(100, ge=1, le=MAX_POINTS // 2)
    test: int = Field(0, ge=0, le=MAX_POINTS // 2)
    noise: float = Field(0.1, ge=0, le=MAX_NOISE)
    seed: int = Field(1, ge=0, le=MAX_SEED)

    def build_state_fields(self, _language: Language) -> Json:
        """Return the part of a state that puts these points on the board."""
        sample: Json = generate_fields(self.shape, self.size + self.test, self.noise, self.seed)
        labels = sample.get("labels", ["A"] * len(sample["points"]))
        names = sorted({"A", "B", *labels})
        rows = enumerate(zip(sample["points"].tolist(), labels, strict=True))
        points = [{"x": x, "class": names.index(label), "test": row >= self.size} for row, (x, label) in rows]
        for point, target in zip(points, sample.get("targets", ()), strict=False):
            point["target"] = float(target)
        return {
            "dimension": sample["points"].shape[1],
            "classes": [{"id": index, "name": f"ω{index + 1}"} for index in range(len(names))],
            "points": points,
            "generator": self.model_dump(exclude={"test"}),
        }


class Example(Section):
    """A real data set. The share `test` of each class is held out."""

    name: ExampleName
    test: float = Field(0, ge=0, le=0.9)
    seed: int = Field(1, ge=0, le=MAX_SEED)

    def build_state_fields(self, language: Language) -> Json:
        """Return the part of a state that puts the data set on the board, with its names in `language`."""
        example, rng = load_example(self.name, language), np.random.default_rng(self.seed)
        targets, dimension = encode_labels(example.labels, example.classes), len(example.feature_names)
        is_held_out = np.zeros(len(targets), dtype=bool)
        for target in range(len(example.classes)):
            rows = rng.permutation(np.flatnonzero(targets == target))
            is_held_out[rows[: round(self.test * len(rows))]] = True
        points = zip(example.points, targets.tolist(), is_held_out.tolist(), strict=True)
        columns = [*({"name": name} for name in example.feature_names), {"name": example.label_name, "numeric": False}]
        return {
            "dimension": dimension,
            "axes": example.feature_names,
            "classes": [{"id": index, "name": name} for index, name in enumerate(example.classes)],
            "points": [{"x": x, "class": target, "test": is_test} for x, target, is_test in points],
            "table": {"columns": columns, "features": [*range(dimension)], "label": dimension, "example": self.name},
        }
