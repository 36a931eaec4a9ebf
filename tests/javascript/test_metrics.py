"""The page's precision, recall and ROC, against scikit-learn."""

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support, roc_auc_score, roc_curve


def compute_roc_curve(call_module, scores, is_positive):
    function = "({computeRocCurve}, input) => computeRocCurve(...input)"
    return call_module("experiments/metrics.js", function, [scores, is_positive])


@pytest.mark.parametrize("decimals", [-2, 0, 1, 9])
def test_the_roc_curve_matches_scikit_learn_with_tied_scores(call_module, decimals):
    rng = np.random.default_rng(1)
    is_positive = rng.random(200) < 0.3
    scores = np.round(rng.normal(size=200) + is_positive, decimals)
    curve = compute_roc_curve(call_module, scores.tolist(), is_positive.tolist())
    false_positive_rates, true_positive_rates, _ = roc_curve(is_positive, scores, drop_intermediate=False)
    assert curve["falsePositiveRates"] == pytest.approx(false_positive_rates)
    assert curve["truePositiveRates"] == pytest.approx(true_positive_rates)
    assert curve["area"] == pytest.approx(roc_auc_score(is_positive, scores))


def test_rounding_error_does_not_break_a_tie(call_module):
    assert compute_roc_curve(call_module, [0.1 + 0.2, 0.3], [True, False])["area"] == 0.5


@pytest.mark.parametrize("is_positive", [[], [True, True], [False, False]])
def test_the_roc_curve_is_undefined_without_both_kinds_of_point(call_module, is_positive):
    assert compute_roc_curve(call_module, [1, 2][: len(is_positive)], is_positive) is None


def test_precision_and_recall_match_scikit_learn_and_are_null_where_undefined(call_module):
    rng, labels = np.random.default_rng(2), range(5)
    expected, predicted = rng.choice([0, 1, 2], 60), rng.choice([0, 1, 3], 60)
    counts = confusion_matrix(expected, predicted, labels=labels).tolist()
    shares = call_module(
        "experiments/metrics.js", "(module, counts) => module.computePrecisionAndRecall(counts)", counts
    )
    reference = precision_recall_fscore_support(expected, predicted, labels=labels, average=None, zero_division=np.nan)
    for name, values in zip(("precision", "recall"), reference, strict=False):
        assert [share[name] for share in shares] == [None if np.isnan(value) else value for value in values]
