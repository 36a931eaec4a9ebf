"""The page's slices, against scikit-learn and numpy."""

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from marginlab.learning.features import list_monomial_powers

DESCRIBE_SLICE = """(module, state) => ({
  positions: state.points.map((point) => module.getBoardPosition(state, point)),
  spec: module.buildSliceSpec(state),
  titles: module.getBoardAxisNames(state),
})"""


def build_state(X, test_count=0, **fields):
    points = [{"x": row, "class": 0, "test": index < test_count} for index, row in enumerate(X.tolist())]
    slice_ = {"features": [0, 1], "components": False, "anchor": "medians", "values": []} | fields
    return {"dimension": X.shape[1], "points": points, "axes": ["", ""], "slice": slice_}


@pytest.mark.parametrize(
    "X",
    [
        load_wine().data,
        load_breast_cancer().data,
        np.random.default_rng(0).normal(size=(60, 100)) * np.logspace(-6, 6, 100),
        np.column_stack([load_wine().data[:, :3], np.full(178, 0.1)]),
    ],
    ids=["wine", "breast_cancer", "wide", "constant_feature"],
)
def test_components_are_those_of_the_standardised_training_points(call_module, X):
    result = call_module("core/slice.js", DESCRIBE_SLICE, build_state(X, test_count=20, components=True))
    scaler = StandardScaler().fit(X[20:])
    pca = PCA(2, svd_solver="full").fit(scaler.transform(X[20:]))
    expected = pca.transform(scaler.transform(X))
    assert np.allclose(result["positions"], expected, atol=1e-8)
    on_plane = result["spec"]["origin"] + expected @ result["spec"]["axes"]
    assert np.allclose(scaler.transform(on_plane), pca.inverse_transform(expected), atol=1e-8)
    for title, fraction in zip(result["titles"], pca.explained_variance_ratio_, strict=True):
        assert f"{100 * fraction:.3g}%" in title


@pytest.mark.parametrize("point_count", [0, 1, 2])
def test_too_few_points_still_give_a_plane(call_module, point_count):
    state = build_state(load_wine().data[:point_count], components=True)
    assert np.linalg.matrix_rank(call_module("core/slice.js", DESCRIBE_SLICE, state)["spec"]["axes"]) == 2


@pytest.mark.parametrize("components", [False, True])
def test_a_slice_through_a_point_contains_it(call_module, components):
    X = load_wine().data
    state = build_state(X, features=[9, 2], components=components, anchor="point", values=X[70].tolist())
    result = call_module("core/slice.js", DESCRIBE_SLICE, state)
    assert np.allclose(result["spec"]["origin"] + np.array(result["positions"][70]) @ result["spec"]["axes"], X[70])


def test_the_other_features_sit_at_the_medians_of_the_training_points(call_module):
    X = load_wine().data
    result = call_module("core/slice.js", DESCRIBE_SLICE, build_state(X, test_count=40, features=[9, 2]))
    assert np.array_equal(result["positions"], X[:, [9, 2]])
    assert np.allclose(np.delete(result["spec"]["origin"], [9, 2]), np.delete(np.median(X[40:], axis=0), [9, 2]))


@pytest.mark.parametrize(("degree", "dimension"), [(10, 1), (10, 2), (4, 5), (2, 30), (1, 100)])
def test_monomials_are_in_the_order_of_the_server(call_module, degree, dimension):
    function = "(module, size) => [module.listMonomials(...size), module.countMonomials(...size)]"
    expected = list_monomial_powers(dimension, degree).tolist()
    assert call_module("core/monomials.js", function, [degree, dimension]) == [expected, len(expected)]


@pytest.mark.parametrize("fields", [{"features": [1, 1]}, {"features": [0, 13]}, {"values": [1, 2]}])
def test_a_slice_that_does_not_fit_the_features_is_refused(call_module, fields):
    function = "({parseState}, json) => { try { parseState(json); } catch (error) { return error.message; } }"
    state = {"version": 1} | build_state(load_wine().data[:3], **fields)
    assert "slice" in call_module("core/state.js", function, state)


def test_a_hidden_solution_does_not_keep_the_point_that_was_sliced_through(call_module):
    X = load_wine().data[:3]
    partial = {"version": 1, "display": {"hidden": True}} | build_state(X, anchor="point", values=X[1].tolist())
    state = call_module("core/state.js", "({parseState}, json) => parseState(json)", partial)
    shared = call_module("core/redaction.js", "({redactForLink}, state) => redactForLink(state)", state)
    assert shared["slice"] == state["slice"] | {"anchor": "medians", "values": []}
