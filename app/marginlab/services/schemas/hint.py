"""The multipliers of an earlier fit, from which /api/fit may start."""

import numpy as np
from pydantic import Field

from marginlab.learning.arrays import Floats
from marginlab.services.schemas.fields import Schema


class MachineHint(Schema):
    """The support vectors of one machine, as indices of this request's points. A wrong hint only costs time."""

    bounded: list[int] = Field(default_factory=list, fail_fast=True, description="The points whose α is at its bound.")
    free: list[int] = Field(default_factory=list, fail_fast=True, description="The other support vectors.")
    alpha: list[float] = Field(
        default_factory=list, fail_fast=True, description="α of each of `free`; for nu_svm, α/C."
    )
    negative: list[int] = Field(default_factory=list, fail_fast=True, description="For svr: those whose sign is -1.")

    def build_multipliers(self, point_count: int) -> Floats | None:
        """Return one signed α per point, which is infinite at its bound; or None if the hint does not fit."""
        row_lists = self.bounded, self.free, self.negative
        if len(self.alpha) != len(self.free) or any(
            rows and not (len(rows) <= point_count and min(rows) >= 0 and max(rows) < point_count) for rows in row_lists
        ):
            return None
        multipliers = np.zeros(point_count)
        multipliers[self.free], multipliers[self.bounded] = self.alpha, np.inf
        multipliers[self.negative] *= -1
        return multipliers
