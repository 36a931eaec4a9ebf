"""The editor's defaults and examples, fitted by the server."""

import numpy as np
import pytest

LIST_DEFAULTS = """({parseState}) => {
    const {kernels, bases} = parseState({version: 1}).model;
    return [kernels.formula, bases.formula];
}"""
LIST_EXAMPLES = "(module, dimension) => [module.listKernelExamples(), module.listFeatureExamples(dimension)]"


@pytest.mark.parametrize("dimension", [1, 2, 5])
def test_each_example_fits_and_meets_mercers_condition(call_module, client, dimension):
    default_kernel, default_features = call_module("core/state.js", LIST_DEFAULTS)
    kernels, feature_maps = call_module("formulas/examples.js", LIST_EXAMPLES, dimension)
    mappings = [("kernel", default_kernel), ("features", default_features)]
    mappings += [("kernel", {"formula": item["formulas"][0], "parameters": item.get("parameters")}) for item in kernels]
    mappings += [
        ("features", {"formulas": item["formulas"], "parameters": item.get("parameters")}) for item in feature_maps
    ]
    X = np.random.default_rng(0).normal(size=(12, dimension))
    body = {"points": X.tolist(), "labels": ["A" if row[0] > 0 else "B" for row in X]}
    for field, spec in mappings:
        model = {"type": "svm", "C": 1, field: {"type": "formula", **spec}}
        result = client.post("/api/fit", json=body | {"model": model}).raise_for_status().json()
        assert result["status"] == "ok"
        assert "not_mercer" not in [note["code"] for note in result["notes"]]
