from collections import Counter
from functools import cache

import matplotlib.pyplot as plt
import numpy as np
import pytest
from prose import Lesson
from scipy.optimize import minimize_scalar
from scipy.stats import sem
from sklearn import config_context
from sklearn.ensemble import (
    AdaBoostClassifier,
    BaggingClassifier,
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
)
from sklearn.metrics import log_loss
from sklearn.tree import DecisionTreeClassifier
from support import assert_in_band

from mlcourse import Bootstrap, plots, simulate, widgets
from mlcourse.learners import Bagged
from mlcourse.topics.boosting.stages import adaboost_weights, boosted_scores, log_losses

LESSON = Lesson("boosting")
WORLD = simulate.Outliers()
AS_IN_GBM = {"min_samples_leaf": 10, "subsample": 0.5, "random_state": 0}
WINNER = HistGradientBoostingClassifier(
    max_depth=1, max_iter=100, min_samples_leaf=20, max_features=0.5, random_state=0
)
LONG_RUNS = 6


@config_context(skip_parameter_validation=True)
def errors(model, runs):
    counts = []
    for seed in range(runs):
        X_test, y_test = WORLD.sample(2000, 1000 + seed)
        counts.append(np.sum(model.fit(*WORLD.sample(100, seed)).predict(X_test) != y_test))
    return np.array(counts)


@cache
def bag_errors():
    return errors(Bagged(DecisionTreeClassifier(), 25), 60)


def test_small_braked_trees_beat_the_bag_three_times_in_four_and_the_defaults_do_not():
    braked = errors(WINNER, 60)
    # The default model is the first 100 rounds of a longer run.
    runs = [long_run(seed, n_estimators=300 if seed < LONG_RUNS else 100) for seed in range(20)]
    defaults = np.array([2000 * rates[99] for _, rates in runs])
    LESSON.says("beat the bag about {} times in four", 4 * np.mean(braked < bag_errors()))
    saved = bag_errors()[:20] - defaults
    assert abs(saved.mean()) < 2 * sem(saved)


def test_the_histogram_booster_is_about_as_accurate_as_the_classic_one():
    classic = GradientBoostingClassifier(max_depth=1, n_estimators=100, **AS_IN_GBM)
    assert errors(WINNER, 20).mean() == pytest.approx(errors(classic, 20).mean(), rel=0.05)


def test_the_figures_quoted_for_the_first_training_set():
    (X, y), (X_test, y_test) = WORLD.sample(100, 0), WORLD.sample(2000, 1)
    one, twenty, bag, winner = (
        np.sum(model.fit(X, y).predict(X_test) != y_test)
        for model in (
            AdaBoostClassifier(n_estimators=1, random_state=0),
            AdaBoostClassifier(n_estimators=20, random_state=0),
            BaggingClassifier(DecisionTreeClassifier(), 25, random_state=0),
            WINNER,
        )
    )
    LESSON.says("One stump makes {} errors, and twenty make {}", one, twenty)
    LESSON.says("_bagged_trees.ipynb) made {}", bag)
    LESSON.says("makes {} test errors, against the bag's {}", winner, bag)

    model = GradientBoostingClassifier(n_estimators=300, random_state=0).fit(X, y)
    scores = boosted_scores(model, X_test)
    best, rates = log_losses(scores, y_test).argmin(), np.mean((scores > 0) != y_test, axis=1)
    LESSON.says("lowest after about {} rounds", best + 1, noise=2)
    LESSON.says("rising from about {} to {}", rates.min(), rates[-1])


def test_each_say_makes_the_loss_as_small_as_it_can_be():
    X, y = WORLD.sample(100)
    model, losses = AdaBoostClassifier(n_estimators=10, random_state=0).fit(X, y), np.ones(100)
    LESSON.says("first stump missed {} of the 100 rows", np.sum(model[0].predict(X) != y))
    LESSON.says("(0.84/0.16) = {}", model.estimator_weights_[0])
    for stump, say, weights in zip(model, model.estimator_weights_, adaboost_weights(model, X, y)):
        assert losses / losses.sum() == pytest.approx(weights)
        halves = np.where(stump.predict(X) == y, -0.5, 0.5)
        lowest = minimize_scalar(lambda a, p, h: p @ np.exp(a * h), args=(losses, halves))
        assert lowest.x == pytest.approx(say, abs=1e-5)
        losses = losses * np.exp(say * halves)
    assert (losses[model.predict(X) != y] >= 1).all()


def test_the_explorer_turns_where_the_lesson_says_and_keeps_its_curves_in_view():
    explorer = widgets.boosting_settings()
    run = explorer.sample.run
    assert run.cache_info().misses == 1
    slow, usual, fast, deep = (
        run(*settings).losses[1].argmin() + 1
        for settings in [(0.01, 1), (0.1, 1), (1.0, 1), (0.1, 3)]
    )
    LESSON.says("moves from round {} to round {}", usual, fast)
    LESSON.says("even {} rounds are too few", slow)
    assert deep < usual
    assert run(1.0, 3).losses[1].max() < explorer.canvas.axes[1].get_ylim()[1]


@config_context(skip_parameter_validation=True)
def tuned_errors(seed):
    """Tune the depth and the rounds. A fit of 150 rounds holds the shorter fits inside it."""
    (X, y), (X_test, y_test) = WORLD.sample(100, seed), WORLD.sample(2000, 1000 + seed)
    accuracy = Counter()
    # Two bootstrap samples in place of the reference's 25 leave time for more training sets.
    for train, test in Bootstrap(2).split(X, y):
        for depth in (1, 2, 3):
            model = GradientBoostingClassifier(max_depth=depth, n_estimators=150, **AS_IN_GBM)
            scores = boosted_scores(model.fit(X[train], y[train]), X[test])
            for rounds in (50, 100, 150):
                accuracy[depth, rounds] += np.mean((scores[rounds - 1] > 0) == y[test])
    depth, rounds = max(accuracy, key=accuracy.get)
    model = GradientBoostingClassifier(max_depth=depth, n_estimators=rounds, **AS_IN_GBM)
    return np.sum(model.fit(X, y).predict(X_test) != y_test)


def test_tuned_boosting_makes_the_reference_errors():
    assert_in_band([tuned_errors(seed) for seed in range(6)], "trees_errors_of_2000", "gbm")


def test_boosted_stumps_beat_bagged_stumps_and_match_deep_trees():
    boosted = errors(AdaBoostClassifier(n_estimators=20, random_state=0), 25)
    assert np.mean(boosted < errors(Bagged(DecisionTreeClassifier(max_depth=1), 25), 25)) > 0.8
    assert boosted.mean() == pytest.approx(bag_errors()[:25].mean(), rel=0.1)


@cache
@config_context(skip_parameter_validation=True)
def long_run(seed, **settings):
    model = GradientBoostingClassifier(random_state=0, **settings).fit(*WORLD.sample(100, seed))
    X_test, y_test = WORLD.sample(2000, 1000 + seed)
    scores = boosted_scores(model, X_test)
    return log_losses(scores, y_test), np.mean((scores > 0) != y_test, axis=1)


def test_a_long_run_overfits_in_loss_far_more_than_in_error():
    runs = [long_run(seed, n_estimators=300) for seed in range(LONG_RUNS)]
    losses, rates = np.swapaxes(runs, 0, 1)
    assert (losses[:, -1] > 1.5 * losses.min(axis=1)).all()
    assert 15 < np.median(losses.argmin(axis=1)) < 40
    assert 1 < rates[:, -1].mean() / rates[:, 24].mean() < 1.4


def test_a_tenth_of_the_rate_needs_about_ten_times_the_rounds():
    def best_round(seed, **settings):
        return long_run(seed, **settings)[0].argmin() + 1

    ratios = [
        best_round(seed, learning_rate=0.01, n_estimators=500) / best_round(seed, n_estimators=300)
        for seed in range(3)
    ]
    assert np.median(ratios) == pytest.approx(10, rel=0.2)


def test_the_explorers_weights_are_those_that_adaboost_used():
    X, y = WORLD.sample(100)
    model = AdaBoostClassifier(n_estimators=50, random_state=0).fit(X, y)
    weights = adaboost_weights(model, X, y)
    missed = np.array([stump.predict(X) != y for stump in model])
    assert (weights * missed).sum(axis=1) == pytest.approx(model.estimator_errors_)
    assert (weights[1:] * missed[:-1]).sum(axis=1) == pytest.approx(0.5)


def test_the_explorers_losses_are_scikit_learns():
    X, y = WORLD.sample(100)
    model = GradientBoostingClassifier(n_estimators=20, random_state=0).fit(X, y)
    expected = [log_loss(y, chances) for chances in model.staged_predict_proba(X)]
    assert log_losses(boosted_scores(model, X), y) == pytest.approx(expected, rel=1e-5)


def test_partial_dependence_is_the_mean_probability_with_one_feature_fixed():
    X, y = WORLD.sample(100)
    model = GradientBoostingClassifier(n_estimators=20, random_state=0).fit(X, y)
    axes = plots.partial_dependence(model, X)
    plt.close(axes[0].figure)
    for column in (0, 1):
        for value, drawn in axes[column].lines[0].get_xydata()[::10]:
            changed = np.where(np.arange(2) == column, value, X)
            assert drawn == pytest.approx(model.predict_proba(changed)[:, 1].mean())
    with pytest.raises(ValueError, match="two features"):
        plots.partial_dependence(model, np.c_[X, X])
