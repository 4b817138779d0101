from itertools import product

import numpy as np
import pandas as pd
import pytest
from prose import Lesson
from scipy.special import expit, logit
from scipy.stats import binom, binomtest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_score, recall_score, roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mlcourse import exercises
from mlcourse.topics.subgroups import explorers, worlds
from mlcourse.topics.subgroups.exercises import branch_records

LESSON = Lesson("subgroups")
FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)


def test_the_model_fails_children_and_their_interval_usually_holds_the_truth():
    future, tests, runs = worlds.clinic(100_000, seed=1), ["test_1", "test_2"], []
    X_future, is_child = future[tests].to_numpy(), (future["age"] == "child").to_numpy()
    for seed in range(80):
        table = worlds.clinic(2000, seed)
        X, y = table[tests].to_numpy(), table["ill"].to_numpy()
        hits = (cross_val_predict(LogisticRegression(), X, y, cv=FOLDS) == y)[
            table["age"] == "child"
        ]
        right = LogisticRegression().fit(X, y).predict(X_future) == future["ill"].to_numpy()
        low, high = binomtest(hits.sum(), len(hits)).proportion_ci(method="wilson")
        truth = right[is_child].mean()
        runs.append(
            [hits.mean(), truth, low <= truth <= high, right[~is_child].mean() - right.mean()]
        )
    measured, truth, covered, cost = np.transpose(runs)
    LESSON.says("we measure {}, and the truth is {}", measured[0], truth[0])
    assert not covered[0] and covered.mean() >= 0.9
    assert cost.mean() < LESSON.figure("the overall score under {} points") / 100


def test_the_model_that_knows_the_ward_wins_overall_and_loses_on_each():
    for seed in range(20):
        both = worlds.wards(4000, seed)
        parts = [both, *(rows for _, rows in both.groupby("ward"))]
        leads = [roc_auc_score(p["ill"], p["A"]) - roc_auc_score(p["ill"], p["B"]) for p in parts]
        assert leads[0] > 0 > max(leads[1:])


@pytest.mark.parametrize("model", "CD")
def test_the_table_of_simpsons_paradox_adds_up(model):
    phrase = f"| Model {model} | {{}} of {{}} ({{}}) | {{}} of {{}} ({{}}) | {{}} |"
    a, m, easy, b, n, hard, overall = LESSON.figure(phrase)
    assert [easy, hard, overall] == pytest.approx([a / m, b / n, (a + b) / (m + n)])


def test_the_worst_of_equal_slices_misleads_and_the_other_half_does_not():
    error, slices, rows = LESSON.figure("true error is {} for everyone, and {} slices of {} rows")
    counts = np.arange(rows + 1)
    worst_exceeds = 1 - binom.cdf(counts, rows, error) ** slices
    LESSON.says("The worst slice shows about {}", worst_exceeds.sum() / rows)
    significant = counts[binom.sf(counts - 1, rows, error) < 0.05].min()
    assert 0.43 < worst_exceeds[int(significant) - 1] < LESSON.figure("in nearly {} of the studies")
    find, confirm = np.random.default_rng(1).binomial(25, error, size=(2, 20_000, 20))
    retrial = confirm[np.arange(20_000), find.argmax(axis=1)]
    LESSON.says("the suspect falls back to {}", retrial.mean() / 25)


@pytest.mark.parametrize("district", ["North", "South"])
def test_the_table_of_districts_adds_up(district):
    ill, found, alarms, *_ = LESSON.figure(f"| {district} | {{}} | {{}} | {{}} | {{}} | {{}} |")
    LESSON.says(
        f"| {district} | {{}} | {{}} | {{}} | {{}} | {{}} |",
        *[ill, 0.8 * ill, 0.1 * (1000 - ill), (found + alarms) / 1000, found / (found + alarms)],
    )


def test_the_explorers_rates_are_those_of_a_calibrated_model():
    rng = np.random.default_rng(0)
    y = rng.random(200_000) < 0.35
    reading = rng.normal(size=len(y)) + 2 * (y - 0.5)
    p = expit(logit(0.35) + 2 * reading)
    assert y[abs(p - 0.7) < 0.05].mean() == pytest.approx(0.7, abs=0.015)
    flag = p > 0.3
    measured = [flag.mean(), recall_score(y, flag), flag[~y].mean(), precision_score(y, flag)]
    assert list(worlds.district_rates(0.3, 0.35).values()) == pytest.approx(measured, abs=0.005)


def met(north, south, prevalence=0.5):
    rates = worlds.district_rates(north, 0.2), worlds.district_rates(south, prevalence)
    return explorers.criteria_met(*rates)


def test_thresholds_meet_one_criterion_at_most_unless_prevalences_agree():
    assert met(LESSON.figure("Lower **North's threshold** to {}"), 0.5) == ["error rates"]
    north, low, high = LESSON.figure(
        "North's to {}. With **South's threshold** at {} the precisions agree, and at {} the"
    )
    assert met(north, low) == ["precision"] and met(north, high) == ["selection rates"]
    thresholds = np.arange(1, 10) / 10
    assert max(len(met(*state)) for state in product(thresholds, thresholds, [0.35, 0.5])) == 1
    assert len(met(0.4, 0.4, prevalence=0.2)) == 3
    needed = exercises.EXERCISES["forced_false_alarms"].solution(0.5, 0.8, 2 / 3)
    LESSON.says("the South needs a false alarm rate of {}", needed)


def test_the_letter_reaches_the_young_far_more_often_than_the_old():
    workers, learner = worlds.load_workers(), make_pipeline(StandardScaler(), LogisticRegression())
    X, y = workers[["age", "education", "wage"]], workers["uninsured"]
    risk = pd.Series(cross_val_predict(learner, X, y, cv=FOLDS, method="predict_proba")[:, 1])
    band = pd.cut(workers["age"], [17, 29, 49, 80])
    young, _, old = (risk > 0.3)[y == 1].groupby(band).mean()
    LESSON.says("reaches {} of the youngest uninsured men, and only {} of the oldest", young, old)
    assert (risk - y).groupby(band).mean().abs().max() < 0.03


def alternate_rows(table, k):
    worst = table[::2].groupby("branch")["wrong"].mean().nlargest(k).index
    return list(worst), table[1::2].groupby("branch")["wrong"].mean()[worst].mean()


def shrunk_towards_the_mean(table, k):
    rates, overall = table.groupby("branch")["wrong"].mean(), table["wrong"].mean()
    luck = (rates * (1 - rates)).mean() / (len(table) / len(rates) - 1)
    worst = rates.nlargest(k)
    return worst.index, overall + (1 - luck / rates.var()) * (worst.mean() - overall)


def found_on_half_and_measured_on_all(table, k):
    worst, _ = alternate_rows(table, k)
    return worst, table.loc[table["branch"].isin(worst), "wrong"].mean()


def any_branches(table, k):
    return np.sort(table["branch"].unique())[:k], table["wrong"].mean()


@pytest.mark.parametrize(
    ("answer", "sound"),
    [
        (alternate_rows, True),
        (shrunk_towards_the_mean, True),
        (found_on_half_and_measured_on_all, False),
        (any_branches, False),
    ],
)
def test_only_sound_repairs_of_the_branch_report_pass(answer, sound):
    assert exercises.check("worst_branches", answer).passed == sound


def test_the_branch_report_is_judged_alike_on_other_tables():
    exercise = exercises.EXERCISES["worst_branches"]
    for seed, branches in product(range(10, 16), [1500, 1600, 1700]):
        table = branch_records(branches, seed)
        assert exercise.observe(alternate_rows(table, 250), table, 250) == exercise.expected[1]
