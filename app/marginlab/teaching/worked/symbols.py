"""The symbols in which each task's dual and its g are written."""

from typing import NamedTuple

from marginlab.learning.learner import Task


class DualSymbols(NamedTuple):
    """`beta` is the coefficient of point <i> in g, `product` that of K_ij in ‖w‖², and `bias` the last term of g."""

    beta: str
    product: str
    bias: str

    def format_beta(self, index: str) -> str:
        return self.beta.replace("<i>", index)

    @property
    def squared_norm(self) -> str:
        return rf"\sum_{{i,j}} {self.product} K_{{ij}}"


SYMBOLS: dict[Task, DualSymbols] = {
    "classification": DualSymbols(r"\alpha_<i> y_<i>", r"\alpha_i \alpha_j y_i y_j", "+ w_0"),
    "regression": DualSymbols(
        r"{(\alpha_<i> - \alpha_<i>^*)}", r"{(\alpha_i - \alpha_i^*)}{(\alpha_j - \alpha_j^*)}", "+ w_0"
    ),
    "density": DualSymbols(r"\alpha_<i>", r"\alpha_i \alpha_j", r"- \rho"),
}
