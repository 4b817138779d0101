"""``placebo(analysis, X, y)``, and the recording and judging that the command shares with it."""

import subprocess
import sys
from itertools import permutations

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.datasets import load_iris
from sklearn.metrics import accuracy_score
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    cross_val_predict,
    cross_val_score,
    train_test_split,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from support import ROOT

from mlcourse import confusion_report, data, evaluate, placebo, report
from mlcourse.placebo.judging import Trial
from mlcourse.placebo.measuring import Measure, agreement, singled_out

sys.path.append(str(ROOT))
from benchmarks import placebo as study

X = study.table("plain", 0).to_numpy()
X, y = X[:, :-1], X[:, -1].astype(int)
QUICK = "selection smote target_encoding filling_by_class copies groups groups_for_numbers "
QUICK += "selection_with_a_model_by_hand target_left_in search_then_test look_alike_rows"


def findings(analysis, **options):
    return placebo(analysis, X, y, **options).scores["finding"].tolist()


def tree():
    return DecisionTreeClassifier(random_state=0)


@pytest.mark.parametrize(
    ("leaky", "analysis", "kind"),
    [
        pytest.param(*rest, id=f"{n}-{rest[0]}")
        for n, *rest in study.analyses()
        if n in QUICK.split()
    ],
)
def test_a_leaky_analysis_is_caught_and_its_sound_twin_is_not(leaky, analysis, kind):
    score, verdict = study.judge(analysis, kind, seed=0)
    assert verdict.code == leaky
    assert verdict.scores["real"].iloc[-1] == pytest.approx(score)
    assert "sound" not in repr(verdict) and "shift" in repr(verdict)


def test_training_scores_are_told_from_held_out_ones_however_they_are_taken():
    def analysis(X, y):
        model = tree().fit(X[:200], y[:200])
        model.score(X[:200], y[:200])
        model.score(X, y)
        accuracy_score(model.predict_proba(X[:200])[:, 1] > 0.5, y[:200])
        accuracy_score(y, cross_val_predict(tree(), X, y, cv=3))
        gathered = np.empty(len(y))
        for train, test in KFold(3).split(X):
            gathered[test] = tree().fit(X[train], y[train]).predict(X[test])
        accuracy_score(y, gathered)
        return model.score(X[200:], y[200:])

    assert findings(analysis) == ["training score"] * 3 + ["at chance"] * 3


@pytest.mark.parametrize("held", [0.3, 0.5, 0.7])
def test_a_training_score_is_known_with_a_model_of_ones_own_and_recoded_labels(held):
    def analysis(X, y):
        train, test = train_test_split(pd.DataFrame({"y": y + 5}), test_size=held, random_state=0)
        accuracy_score(train["y"] == 6, (train["y"] == 6).to_numpy())
        return accuracy_score(test["y"] == 6, X[test.index, 4] > 0)

    assert findings(analysis) == ["training score", "at chance"]


def forecast(now, labels):
    now, labels = np.asarray(now, float)[: len(labels), None], np.asarray(labels)
    return GaussianNB().fit(now[:200], labels[:200]).score(now[200:], labels[200:])


def rises(values):
    return np.diff(values) > 0


def by_a_helper(X, y):
    return forecast(y, rises(y))


def by_slices(X, y):
    today, tomorrow = y[:-1].to_numpy(), y[1:].to_numpy()
    return forecast(y, tomorrow > today)


def by_a_loop(X, y):
    return forecast(y, [int(y[i + 1] > y[i]) for i in range(len(y) - 1)])


def by_a_change_of_state(X, y):
    return forecast(y, y.shift(-1) != y)


def with_a_look_ahead(X, y):
    return forecast(y.rolling(3, center=True, min_periods=1).mean(), y)


def with_the_change_as_a_feature(X, y):
    return forecast(y.diff().fillna(0), y)


def with_the_answer_cut_in_two(X, y):
    return forecast(y, y > y.median())


@pytest.mark.parametrize(
    ("analysis", "trials", "finding"),
    [
        (by_a_helper, 30, "of a series"),
        (by_slices, 30, "of a series"),
        (by_a_loop, 4, "of a series"),
        (by_a_change_of_state, 1, "of a series"),
        (with_a_look_ahead, 1, "leak"),
        (with_a_look_ahead, 4, "leak"),
        (with_the_change_as_a_feature, 4, "leak"),
        (with_the_answer_cut_in_two, 30, "leak"),
    ],
)
def test_labels_from_a_series_own_past_are_not_blamed_but_a_leak_is(analysis, trials, finding):
    counts = pd.Series(np.random.default_rng(0).binomial(trials, 0.3, 500))
    verdict = placebo(analysis, np.arange(500), counts)
    assert verdict.scores["finding"].tolist() == [finding]
    assert verdict.code == (1 if finding == "leak" else 2)


def test_polars_tables_pass_through():
    def analysis(X, y):
        X_train, X_test, y_train, y_test = train_test_split(X, pl.Series(y), random_state=0)
        return tree().fit(X_train, y_train).score(X_test, y_test)

    assert placebo(analysis, pl.DataFrame(X), y).code == 0


def test_with_only_a_training_score_it_cannot_tell():
    verdict = placebo(lambda X, y: tree().fit(X, y).score(X, y), X, y)
    assert verdict.code == 2 and "None is held out" in verdict.headline


def test_a_model_fitted_on_the_test_rows_is_a_leak_and_is_named_so():
    def analysis(X, y):
        _, X_test, _, y_test = train_test_split(X, y, random_state=0)
        return tree().fit(X, y).score(X_test, y_test)

    verdict = placebo(analysis, X, y)
    assert verdict.code == 1 and "fitted on the rows that had been set aside" in verdict.notes[0]


@pytest.mark.parametrize(("keep", "code"), [(max, 1), (lambda scores: scores[0], 0)])
def test_many_tries_matter_only_if_the_best_is_kept(keep, code):
    def analysis(X, y):
        guesses = np.random.default_rng(0).integers(2, size=(30, 40))
        return keep([accuracy_score(y[:40], guess) for guess in guesses])

    verdict = placebo(analysis, X, y)
    best = verdict.scores.iloc[-1]
    assert verdict.code == code and best["finding"] == "best of many"
    # The largest of 30 normal draws is about 2.04 standard deviations.
    assert best["placebo"] - best["chance"] == pytest.approx(2.04 * 0.5 / 40**0.5, abs=0.04)


def test_a_search_on_sorted_rows_is_no_leak():
    def analysis(X, y):
        grid = {"kernel": ["linear", "rbf"], "C": [1, 3]}
        return GridSearchCV(SVC(), grid).fit(X, y).cv_results_["mean_test_score"].mean()

    assert "leak" not in set(placebo(analysis, *load_iris(return_X_y=True)).scores["finding"])


def test_one_leaky_try_among_a_few_is_named():
    def analysis(X, y):
        tables = [X, X[:, :2], np.c_[X, y], X[:, 2:]]
        return [cross_val_score(GaussianNB(), table, y, cv=2).mean() for table in tables][0]

    assert [finding == "leak" for finding in findings(analysis)[:4]] == [False, False, True, False]


def test_every_kind_of_score_is_recorded_with_its_own_value():
    names, seen = np.array(["no", "yes"]), []

    def analysis(X, y):
        X = np.c_[X, y + X[:, 3]]
        model, truth = GaussianNB().fit(X[:200], names[y[:200]]), names[y[200:]]
        said, chances = model.predict(X[200:]), model.predict_proba(X[200:])
        own = metrics.make_scorer(lambda a, b: np.mean(a != b), greater_is_better=False)
        rows, blind = data.Rows(pd.DataFrame(X[200:]), pd.Series(truth)), ["no"] * 100
        table = pd.DataFrame({"truth": truth, "said": said, "half": X[200:, 0] > 0})
        metrics.classification_report(truth, said)
        metrics.roc_curve(truth, chances[:, 0], pos_label="no")
        values = [
            metrics.f1_score(y_pred=said, y_true=truth, pos_label="no"),
            metrics.log_loss(truth, chances),
            metrics.cohen_kappa_score(truth, said),
            -cross_val_score(model, X, y, scoring=own, cv=2, n_jobs=2).mean(),
            evaluate(model, X, y, cv=2, metrics="brier").scores["brier"].mean(),
            confusion_report(observed=truth, predicted=said).accuracy,
            report.final_test(rows, said, baseline=blind, metric="kappa").score,
            report.assess(table, "truth", "said", metric="error", slices="half")
            .scores["score"]
            .iloc[0],
        ]
        seen.append(
            [
                np.mean(truth == said),
                stats.mannwhitneyu(*(chances[truth == c, 0] for c in names)).statistic
                / np.prod(np.bincount(y[200:])),
                *values,
            ]
        )
        return values[0]

    scores = placebo(analysis, X, y).scores
    assert scores["real"].tolist() == pytest.approx(seen[0])
    assert set(scores["finding"]) == {"leak"}
    assert scores["chance"][:2].tolist() == pytest.approx([0.5, 0.5], abs=0.03)


def test_a_score_worked_out_by_hand_needs_its_chance():
    def by_hand(X, y, leaky=True):
        X = np.c_[X, y + X[:, 3]] if leaky else X
        return np.mean(GaussianNB().fit(X[:200], y[:200]).predict(X[200:]) == y[200:])

    assert placebo(by_hand, X, y).code == 2
    assert placebo(by_hand, X, y, chance=0.5).code == 1
    assert placebo(lambda X, y: 1 - by_hand(X, y), X, y, chance=0.5).code == 1
    assert placebo(lambda X, y: by_hand(X, y, False), X, y, chance=0.5).code == 0


def test_the_libraries_and_the_callers_table_are_left_as_they_were():
    def state():
        return accuracy_score, metrics.r2_score, GaussianNB.fit, table.to_csv()

    def analysis(X, y):
        X["x"] = y
        return 1 / 0

    table = pd.DataFrame(X)
    before = state()
    with pytest.raises(ZeroDivisionError):
        placebo(analysis, table, y)
    assert state() == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((0.8, X, y), "function itself"),
        ((lambda X, y: None, X, y), "return its score"),
        ((lambda X, y: 1, X, y[:9]), "rows"),
        ((lambda X, y: 1, X, "y"), "one column"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        placebo(*arguments)


def test_the_function_is_not_hidden_by_its_folder():
    script = (
        "import mlcourse.placebo.command; from mlcourse import placebo; print(placebo.__name__)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "placebo\n"


@pytest.mark.parametrize(
    ("reads", "observed", "predicted"),
    [("numbers", [1, 2, 3, 5, 9, 30], [0, 1, 4, 2, 2, 11]), ("labels", "aabbcc", "abbccd")],
)
def test_agreement_has_the_stated_spread_over_all_orders(reads, observed, predicted):
    measure, said = Measure("", max, True, reads), np.array(list(predicted))
    every = [agreement(measure, np.array(order), said)[0] for order in permutations(observed)]
    assert (np.mean(every), np.var(every)) == pytest.approx((0, 1 / 5), abs=1e-9)
    if reads == "numbers":
        r, skew = agreement(measure, np.array(observed), said)
        assert r == pytest.approx(stats.pearsonr(observed, predicted).statistic)
        assert skew == pytest.approx(stats.skew(every))


def test_the_agreement_of_many_labels_is_that_of_a_column_for_each_class():
    rng = np.random.default_rng(0)
    observed = rng.geometric(0.3, 200)
    predicted = np.where(rng.random(200) < 0.5, observed, rng.integers(0, 9, 200))
    columns = [side[:, None] == np.unique(observed) for side in (observed, predicted)]
    expected = agreement(Measure("", print, True, "numbers"), *columns)
    for kind in (int, float, str, object):
        sides = observed.astype(kind), predicted.astype(kind)
        assert agreement(Measure("", print, True, "labels"), *sides) == pytest.approx(expected)


def test_under_one_in_a_hundred_analyses_of_twenty_independent_scores_is_blamed():
    rng, blamed = np.random.default_rng(0), 0
    same = {"metric": "", "part": "", "held_out": True, "labels": [], "skew": 0, "rows": 300}

    def run():
        scores = [
            same | {"places": [("", line)], "value": r, "agreement": r, "signature": r}
            for line, r in enumerate(rng.normal(size=20) / 299**0.5)
        ]
        return {"scores": scores, "table": {"clumping": 1}}

    for _ in range(150):
        trial = Trial(run())
        while not trial.is_settled:
            trial.add(run())
        blamed += bool(trial.alarms)
    assert blamed <= 1


@pytest.mark.parametrize(
    ("printed", "expected"),
    [("best: 0.71", True), ("71.2%", True), ("0.712 0.55 0.401", False), ("mean 0.55", False)],
)
def test_the_best_is_singled_out_only_if_it_is_printed_apart(printed, expected):
    assert singled_out([0.7123, 0.55, 0.401], printed) is expected
