"""A kernel in one class. Importing this module registers it, so only the server under test does."""

from dataclasses import dataclass
from typing import Annotated

from marginlab.core.expression import DISTANCE, Parameter, exp
from marginlab.learning.components import Hyperparameter, Slider
from marginlab.learning.kernels import Kernel


@dataclass(frozen=True)
class Laplacian(Kernel, type_name="laplacian"):
    """exp(-λ‖x - y‖)."""

    lam: Annotated[float, Hyperparameter(name="lambda", symbol="λ", label="narrowness", slider=Slider(0.01, 100))] = 1.0

    expression = exp(-Parameter("lambda") * DISTANCE)
    is_positive_definite = True
