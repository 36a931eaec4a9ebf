"""Expression trees in each of their forms, and components that are not fully described."""

from dataclasses import dataclass

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from marginlab.core.expression import DISTANCE, DOT_PRODUCT, SQUARED_DISTANCE, Constant, Parameter, exp
from marginlab.data.export.expression_source import format_kernel_source
from marginlab.learning.bases import KernelSections
from marginlab.learning.kernels import Kernel, Linear, Polynomial, RadialBasis, Tanh
from marginlab.teaching.expression_latex import format_expression
from marginlab.teaching.notation import format_basis
from tests.problems import compute_kernel_matrix

X = np.random.default_rng(0).normal(size=(5, 3))


@pytest.mark.parametrize("kernel", [Linear(), Polynomial(3, 0.5, -2.0), RadialBasis(0.3), Tanh(2.0, -1.5)], ids=repr)
def test_the_expression_and_its_source_equal_the_kernel(kernel):
    expected = compute_kernel_matrix(kernel, X, X[:2])
    source = format_kernel_source(kernel, lambda _, name: name)
    np.testing.assert_allclose(Kernel.__call__(kernel, X, X[:2]), expected)
    np.testing.assert_allclose(eval(source, {"np": np, "cdist": cdist, "x": X, "z": X[:2]}), expected)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (exp(-Parameter("a") * DISTANCE), r"\exp(-2\,\|x - y\|)"),
        (Parameter("a") * (DOT_PRODUCT + 1), r"2\cdot (x^\top y + 1)"),
        (Constant(1) - (DOT_PRODUCT - Parameter("a")), r"1 - (x^\top y - 2)"),
        ((DOT_PRODUCT + 1) * exp(-DISTANCE), r"(x^\top y + 1)\cdot \exp(-\|x - y\|)"),
        ((SQUARED_DISTANCE + 1) ** -Parameter("a"), r"(\|x - y\|^2 + 1)^{-2}"),
        (DOT_PRODUCT * -Parameter("a"), r"x^\top y\cdot (-2)"),
    ],
)
def test_latex_has_the_parentheses_that_it_needs(expression, expected):
    assert format_expression(expression, {"a": 2.0}) == expected


def test_an_undescribed_type_raises_instead_of_defaulting_to_linear():
    @dataclass(frozen=True)
    class Undescribed(Kernel):
        pass

    with pytest.raises(AttributeError, match="expression"):
        format_kernel_source(Undescribed(), lambda _, name: name)
    with pytest.raises(TypeError, match="KernelSections"):
        format_basis(KernelSections(Linear(), X))


def test_a_type_name_cannot_be_registered_twice():
    with pytest.raises(ValueError, match="RadialBasis"):

        class Duplicate(Kernel, type_name="rbf"):
            pass
