import numpy as np
import pandas as pd
import pytest
from prose import Lesson
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from mlcourse import confusion_report, data, exercises, simulate, widgets
from mlcourse.evaluation import metrics

LESSON = Lesson("metrics")
SEEDS = range(30)


def test_a_full_tree_has_no_training_error_but_much_test_error():
    world = simulate.Curve()
    for seed in SEEDS:
        X, y = world.sample(50, seed)
        tree = DecisionTreeRegressor().fit(X, y)
        assert tree.predict(X) == pytest.approx(y)
        assert world.true_error(tree, 1000) > 0.12


def test_the_two_r2_agree_only_on_the_training_rows_of_least_squares():
    for seed in SEEDS:
        X, y = simulate.Noise(5).sample(40, seed)
        fitted = LinearRegression().fit(X[:20], y[:20]).predict(X)
        assert metrics.r2(y[:20], fitted[:20]) == pytest.approx(
            metrics.r2_corr(y[:20], fitted[:20])
        )
        assert metrics.r2(y[20:], fitted[20:]) < metrics.r2_corr(y[20:], fitted[20:])


def test_accuracy_hides_that_most_of_the_ill_are_missed():
    clinic, rows = simulate.TwoClouds(prevalence=LESSON.figure("illness that {} of patients")), []
    for seed in range(100, 160):
        X, y = clinic.sample(3000, seed)
        risk = LogisticRegression().fit(X[:1000], y[:1000]).predict_proba(X[1000:])[:, 1]
        report = confusion_report(observed=y[1000:], predicted=(risk > 0.5).astype(int))
        assert report.accuracy - report.no_information_rate < 0.025
        assert report.kappa > 0.1
        assert (
            metrics.sensitivity(y[1000:], risk > LESSON.figure("At a threshold of {},"), 1) > 0.65
        )
        rows.append(report.by_class.loc[1, "sensitivity"])
    assert np.mean(np.less(rows, 0.5)) > 0.9
    LESSON.says("finds about {} in ten of the ill", 10 * np.mean(rows))


def test_the_cheapest_threshold_is_near_one_over_one_plus_the_cost():
    cheapest = exercises.EXERCISES["cheapest_threshold"].solution
    rng = np.random.default_rng(0)
    for cost in (1, 5, 20):
        risks = rng.random((20, 2000)).round(2)
        found = [cheapest(rng.random(2000) < risk, risk, cost) for risk in risks]
        assert np.mean(found) == pytest.approx(1 / (1 + cost), abs=0.03)


def test_the_counts_quoted_from_the_confusion_table():
    clinic = simulate.TwoClouds(prevalence=0.05)
    X, y = clinic.sample(2000, seed=2)
    flagged = LogisticRegression().fit(*clinic.sample(1000, seed=1)).predict(X)
    LESSON.says("raises {} **false alarms**", np.sum(flagged > y))
    LESSON.says("misses {} of the ill", np.sum(flagged < y))
    LESSON.says("only about a {} of the ill", flagged[y == 1].mean())


def test_a_full_tree_is_certain_of_its_training_rows():
    for seed in SEEDS:
        X, y = simulate.TwoClouds(prevalence=0.05).sample(300, seed)
        assert (DecisionTreeClassifier().fit(X, y).predict_proba(X)[:, 1] == y).all()


def test_a_flag_for_a_rare_illness_is_seldom_right():
    precision = exercises.EXERCISES["precision_of_test"].solution
    *rates, flags = LESSON.figure("at {}, {} and a prevalence of {}, only one flag in {} is")
    assert 1 / precision(*rates) == pytest.approx(flags, abs=0.5)


def test_flagging_nobody_is_accurate_when_the_illness_is_rare():
    explorer = widgets.threshold()
    explorer.controls["prevalence"].value = LESSON.figure("Lower **prevalence** to {}.")
    explorer.controls["threshold"].value = LESSON.figure("push **threshold** to {}.")
    assert f"finds 0 of the {LESSON.figure('rests on {} patients'):.0f} who" in explorer.caption
    assert f"Accuracy {LESSON.figure('Accuracy reaches {} with')}," in explorer.caption
    assert "precision undefined" in explorer.caption


def cheapest_among(thresholds, observed, risk, miss_cost):
    def cost(threshold):
        return sum(
            miss_cost * (r < threshold) if o else r >= threshold for o, r in zip(observed, risk)
        )

    return min(thresholds, key=cost)


def test_a_threshold_may_be_any_of_the_cheapest_risks_but_not_from_a_grid():
    def highest_first(observed, risk, miss_cost):
        return cheapest_among(sorted(risk, reverse=True), observed, risk, miss_cost)

    def from_a_grid(*arguments):
        return cheapest_among(np.linspace(0, 1, 101), *arguments)

    assert exercises.check("cheapest_threshold", highest_first).passed
    assert "grid of your own" in exercises.check("cheapest_threshold", from_a_grid).message


@pytest.mark.parametrize("direction", [1, -1])
def test_a_threshold_cannot_part_patients_whose_risks_tie(direction):
    def one_patient_at_a_time(observed, risk, miss_cost):
        order = sorted(range(len(risk))[::direction], key=lambda row: -risk[row])
        costs = np.cumsum(np.where(observed[order] == 1, -miss_cost, 1))
        return risk[order][costs.argmin()]

    assert not exercises.check("cheapest_threshold", one_patient_at_a_time).passed


def test_a_real_model_can_be_less_accurate_than_doing_nothing_and_far_cheaper():
    opinions = data.load_opinions().query("clear")
    complaints, praise = (rows for _, rows in opinions.groupby("positive"))
    for seed in range(5):
        rare = pd.concat([complaints.sample(250, random_state=seed), praise.iloc[seed::2]])
        observed, flagged = rare["positive"] == 0, rare["distilbert"] < 0.5
        assert np.mean(flagged == observed) < np.mean(~observed)
        assert confusion_report(observed=observed, predicted=flagged, positive=True).kappa > 0.1
        miss_cost = 20
        cost = miss_cost * np.sum(observed & ~flagged) + np.sum(flagged & ~observed)
        assert cost < miss_cost * observed.sum() / 2
