import numpy as np
import pandas as pd
import pytest
from prose import Lesson
from scipy.stats import norm
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GroupKFold, KFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mlcourse import exercises, simulate
from mlcourse.topics.shift import explorers, worlds

LESSON = Lesson("shift")
FOLDS = KFold(5, shuffle=True, random_state=0)
reweighted_error = exercises.EXERCISES["reweighted_error"].solution
at_new_prevalence = exercises.EXERCISES["at_new_prevalence"].solution


def weighted_studies(move):
    """The medians of the plain, weighted and true MSE, and of the effective rows."""
    runs = []
    for seed in range(0, 600, 3):
        line = LinearRegression().fit(*worlds.wave(500, seed=seed))
        (X, y), (X_new, y_new) = worlds.wave(500, seed=seed + 1), worlds.wave(500, move, seed + 2)
        teller = LogisticRegression().fit(np.vstack([X, X_new]), np.repeat([0, 1], 500))
        losses = (y - line.predict(X)) ** 2
        weighted, rows = reweighted_error(losses, teller.predict_proba(X)[:, 1])
        runs.append([losses.mean(), weighted, np.mean((y_new - line.predict(X_new)) ** 2), rows])
    return np.median(runs, axis=0)


def test_weights_follow_a_small_move_and_fall_short_of_a_large_one():
    plain, weighted, true, _ = weighted_studies(1)
    assert LESSON.figure("recover more than {} of the rise") < (weighted - plain) / (true - plain)
    plain, weighted, true, rows = weighted_studies(2)
    assert true > 5 * plain
    assert weighted / true < LESSON.figure("report under {} of the true error")
    assert rows < LESSON.figure("fewer than {} of the 500 rows")


def test_the_first_exercise_on_the_lessons_own_rows():
    line = LinearRegression().fit(*worlds.wave(500, seed=0))
    (X, y), (X_next, _) = worlds.wave(500, seed=1), worlds.wave(500, centre=2, seed=2)
    both, is_new = np.vstack([X, X_next]), np.repeat([0, 1], 500)
    teller = make_pipeline(StandardScaler(), LogisticRegression())
    p_new = cross_val_predict(teller, both, is_new, cv=FOLDS, method="predict_proba")[:500, 1]
    found = reweighted_error((y - line.predict(X)) ** 2, p_new)
    LESSON.says("you get {}, which is near the truth by luck: it rests on {} effective", *found)


def test_the_worked_examples_of_weights_and_odds():
    losses, weights = np.repeat([0.1, 0.4], [80, 20]), np.repeat([0.5, 3], [80, 20])
    LESSON.says("which therefore scored {}", losses.mean())
    LESSON.says("the same test set says {}", reweighted_error(losses, weights / (1 + weights))[0])
    rows = reweighted_error(np.ones(4), np.array([0.5, 0.5, 0.5, 0.9]))[1]
    assert rows < LESSON.figure("1, 1, 1, 9 make fewer than {}")
    LESSON.says("which is a probability of {}", at_new_prevalence(0.75, 0.5, 0.1))


def test_corrected_probabilities_are_those_of_bayes_rule():
    x = np.linspace(-3, 3, 13)

    def posterior(share):
        ill, well = share * norm.pdf(x, 1), (1 - share) * norm.pdf(x, -1)
        return ill / (ill + well)

    assert at_new_prevalence(posterior(0.3), 0.3, 0.04) == pytest.approx(posterior(0.04))


def test_correcting_the_odds_restores_the_mean_and_halves_the_error():
    X, y = simulate.TwoClouds(prevalence=0.1).sample(40_000, seed=99)
    runs = []
    for seed in range(30):
        model = LogisticRegression().fit(*simulate.TwoClouds().sample(2000, seed))
        stale = model.predict_proba(X)[:, 1]
        fresh = at_new_prevalence(stale, 0.5, 0.1)
        runs.append(
            [stale.mean(), fresh.mean(), np.mean((fresh > 0.5) != y) / np.mean((stale > 0.5) != y)]
        )
    stale_mean, mean, ratio = np.mean(runs, axis=0)
    LESSON.says("model's own mean, {}, is no", stale_mean, noise=0.005)
    LESSON.says("comes down to the true {}", mean)
    assert ratio < 0.5


@pytest.mark.parametrize("seed", range(8))
def test_the_alarm_and_the_damage_come_apart(seed):
    deployed = explorers.Deployed(seed)
    auc = {kind: deployed.alarm(deployed.new_rows(kind, 2)[0]) for kind in worlds.KINDS}
    harm = {kind: deployed.true_error(kind, 2) - deployed.old_error for kind in worlds.KINDS}
    assert auc["an idle feature"] == pytest.approx(auc["a useful feature"], abs=0.03)
    assert auc["the rule"] < 0.56 < auc["class shares"] < 0.8 < auc["a useful feature"]
    assert abs(harm.pop("an idle feature")) < 0.015 and min(harm.values()) > 0.1
    assert len(deployed.new_rows("class shares", 3)[1]) == explorers.ROWS


def test_class_one_is_rare_before_the_shift():
    _, y = worlds.shifted_classes(60_000, worlds.KINDS[0], 0, seed=0)
    LESSON.says("about {} of its training rows were of class 1", y.mean(), noise=0.01)


@pytest.mark.parametrize("kind", worlds.KINDS)
def test_the_drawn_boundary_is_where_the_classes_are_even(kind):
    X, y = worlds.shifted_classes(60_000, kind, 2, seed=0)
    near = abs(X[:, 1] - worlds.frontier(X[:, 0], kind, 2)) < 0.1
    assert y[near].mean() == pytest.approx(0.5, abs=0.04)


def test_the_shortcut_wins_at_home_and_is_a_coin_away():
    harbour = worlds.hospitals({"Harbour": 20_000}, seed=99)
    for seed in range(15):
        city, scores = worlds.hospitals({"City": 2000}, seed), []
        for columns in (["shadow", "portable"], ["shadow"]):
            lda = LinearDiscriminantAnalysis().fit(city[columns], city["ill"])
            scores.append([lda.score(site[columns], site["ill"]) for site in (city, harbour)])
        assert np.array(scores) == pytest.approx(np.array([[0.95, 0.5], [0.73, 0.73]]), abs=0.035)


def test_weights_miss_the_change_in_cars_and_ten_labels_find_it():
    cars, features = worlds.load_cars(), ["weight", "horsepower", "displacement"]
    old, new = cars[cars["year"] <= 1976], cars[cars["year"] >= 1980]
    misses = abs(
        old["mpg"] - cross_val_predict(LinearRegression(), old[features], old["mpg"], cv=FOLDS)
    )
    both, teller = pd.concat([old, new]), make_pipeline(StandardScaler(), LogisticRegression())
    p = cross_val_predict(
        teller, both[features], both["year"] > 1976, cv=FOLDS, method="predict_proba"
    )
    promised, _ = reweighted_error(misses, p[: len(old), 1])
    model = LinearRegression().fit(old[features], old["mpg"])
    later = abs(new["mpg"] - model.predict(new[features]))
    LESSON.says("The weights promised {}, and the answer is {}", promised, later.mean())
    rng, labels = np.random.default_rng(0), int(LESSON.figure("labels of just {} new cars"))
    seen = np.array([rng.choice(later, labels, replace=False).mean() for _ in range(1000)])
    assert np.mean(seen > LESSON.figure("at least {} the promised one") * promised) > 0.97


def grouped_folds(table, sensors):
    model, y, folds = LogisticRegression(), table["faulty"], GroupKFold(4)
    scores = {
        s: cross_val_score(model, table[[s]], y, groups=table["site"], cv=folds).mean()
        for s in sensors
    }
    return max(scores, key=scores.get), max(scores.values())


def train_on_the_largest_site(table, sensors):
    home, away = table[table["site"] == "A"], table[table["site"] != "A"]
    scores = {
        s: LogisticRegression().fit(home[[s]], home["faulty"]).score(away[[s]], away["faulty"])
        for s in sensors
    }
    return max(scores, key=scores.get), max(scores.values())


def right_sensor_and_old_promise(table, sensors):
    best = max(((table[s] > 0) == table["faulty"]).mean() for s in sensors)
    return train_on_the_largest_site(table, sensors)[0], best


def right_sensor_and_fixed_promise(table, sensors):
    return train_on_the_largest_site(table, sensors)[0], 0.7


@pytest.mark.parametrize(
    ("answer", "sound"),
    [
        (grouped_folds, True),
        (train_on_the_largest_site, True),
        (right_sensor_and_old_promise, False),
        (right_sensor_and_fixed_promise, False),
    ],
)
def test_only_sound_repairs_of_the_choice_of_sensor_pass(answer, sound):
    assert exercises.check("sensor_for_new_site", answer).passed == sound
