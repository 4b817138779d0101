import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk
from support import reference

from mlcourse import confusion_report
from mlcourse.evaluation import bootstrap, metrics
from mlcourse.evaluation.results import summarize

CARET_NAMES = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "precision": "Precision",
    "npv": "Neg Pred Value",
    "f1": "F1",
    "prevalence": "Prevalence",
    "detection_rate": "Detection Rate",
    "detection_prevalence": "Detection Prevalence",
    "balanced_accuracy": "Balanced Accuracy",
}


def close(value):
    return pytest.approx(np.nan if value is None else value, nan_ok=True, abs=1e-9)


@pytest.mark.parametrize("case", reference("regression")["cases"], ids=lambda c: c["name"])
def test_regression_metrics_agree_with_caret(case):
    pair = np.array(case["observed"], float), np.array(case["predicted"], float)
    assert metrics.rmse(*pair) == close(case["post_resample"]["RMSE"])
    assert metrics.mae(*pair) == close(case["post_resample"]["MAE"])
    assert metrics.r2_corr(*pair) == close(case["r2_corr"])
    assert metrics.r2(*pair) == close(case["r2_traditional"])


def test_constant_predictions_have_no_correlation():
    pair = np.array([1.0, 2, 3]), np.full(3, 2.0)
    assert np.isnan(metrics.r2_corr(*pair))
    assert metrics.r2(*pair) == 0


@pytest.mark.parametrize("case", reference("confusion")["cases"], ids=lambda c: c["name"])
def test_confusion_report_agrees_with_caret(case):
    report = confusion_report(observed=case["observed"], predicted=case["predicted"])
    overall, levels = case["overall"], case["levels"]
    assert report.table.loc[levels, levels].to_numpy().tolist() == case["table"]
    assert report.accuracy == close(overall["Accuracy"])
    assert report.accuracy_ci == close((overall["AccuracyLower"], overall["AccuracyUpper"]))
    assert report.no_information_rate == close(overall["AccuracyNull"])
    assert report.p_value == close(overall["AccuracyPValue"])
    assert report.kappa == close(overall["Kappa"])
    if overall["McnemarPValue"] is not None:
        assert report.mcnemar_p == close(overall["McnemarPValue"])
    for label, theirs in case["by_class"].items():
        for ours, name in CARET_NAMES.items():
            if theirs[name] is not None:
                assert report.by_class.loc[label, ours] == close(theirs[name])


def test_confusion_report_gives_limits_where_they_exist_and_nan_elsewhere():
    assert confusion_report(observed=[0, 1], predicted=[0, 1]).mcnemar_p == 1
    never_found = confusion_report(observed=[0, 1], predicted=[0, 0]).by_class.loc[1]
    assert never_found["f1"] == 0
    assert np.isnan(never_found["precision"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"observed": [0, 1], "predicted": [0.2, 0.9]}, "continuous"),
        ({"observed": ["0", "1"], "predicted": [0, 1]}, "words and others numbers"),
        ({"observed": [0, 1], "predicted": [0]}, "observed has 2 rows, predicted has 1"),
        ({"observed": ["a", np.nan], "predicted": ["a", "a"]}, "1 missing"),
        ({"observed": ["a"], "predicted": ["b"], "positive": "c"}, r"\['a', 'b'\]"),
        ({"observed": range(2000), "predicted": range(2000)}, "limit of 1,000"),
    ],
)
def test_confusion_report_refuses(arguments, message):
    with pytest.raises(ValueError, match=message):
        confusion_report(**arguments)


def test_labels_stay_text_in_html():
    report = confusion_report(observed=["<b>", "a"], predicted=["<b>", "a"], positive="<b>")
    assert "<b>" not in report._repr_html_()


@pytest.mark.parametrize("case", reference("summary")["summaries"], ids=lambda c: c["name"])
def test_summaries_agree_with_performance_estimation(case):
    ours = summarize(np.array([case["scores"]], float), 0.1).iloc[0]
    for name, value in case["summary"].items():
        assert ours[{"avg": "mean", "med": "median"}.get(name, name)] == close(value)


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 4)), min_size=1, max_size=30))
def test_class_metrics_agree_with_scikit_learn(rows):
    observed, scores = np.array([(0, 0), (1, 4), *rows]).T
    predicted = (scores > 2).astype(int)
    assert metrics.auc(observed, scores, 1) == close(sk.roc_auc_score(observed, scores))
    assert metrics.f1(observed, predicted, 1) == close(sk.f1_score(observed, predicted))
    kappa = sk.cohen_kappa_score(observed, predicted)
    assert metrics.kappa(observed, predicted, [0, 1]) == close(kappa)


@pytest.mark.parametrize(
    ("r", "e0", "gamma", "plain", "plus"),
    [
        (0, 0.5, 0.5, 0.316, 0.5),
        (0.1, 0.2, 0.5, 0.1632, 0.169604),
        (0.2, 0.1, 0.5, 0.1368, 0.1368),
        (0, 0.6, 0.5, 0.3792, 0.5632),
    ],
)
def test_point632_formulas(r, e0, gamma, plain, plus):
    assert bootstrap.point632(r, e0) == pytest.approx(plain)
    assert bootstrap.point632_plus(r, e0, gamma) == pytest.approx(plus, abs=1e-6)


@given(st.lists(st.tuples(st.integers(-3, 3), st.integers(-3, 3)), min_size=1, max_size=20))
def test_no_information_loss_is_the_mean_over_all_pairs(rows):
    observed, predicted = pd.DataFrame(rows).to_numpy(float).T
    gaps = observed[:, None] - predicted
    for name, losses in {"mse": gaps**2, "mae": abs(gaps), "error": gaps != 0}.items():
        assert bootstrap.no_information_loss(name, observed, predicted) == close(losses.mean())


def test_a_tiny_p_value_is_shown_without_an_exponent():
    report = confusion_report(observed=[0, 1] * 12, predicted=[0, 1] * 12)
    assert report.p_value == pytest.approx(0.5**24)
    assert "below 0.0001" in repr(report) and "e-08" not in repr(report)
