from functools import cache

import numpy as np
import pandas as pd
import pytest
from prose import Lesson
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import BaggingClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from support import assert_in_band

from mlcourse import Bootstrap, evaluate, simulate, widgets
from mlcourse.learners import Bagged
from mlcourse.topics.bagged_trees.votes import out_of_bag_errors, running_votes

LESSON = Lesson("bagged_trees")
WORLD = simulate.Outliers()
LARGE_BAGS = 20


@cache
def curves(depth, trees, seed):
    """One bag's test and out-of-bag error after each of its trees."""
    (X, y), (X_test, y_test) = WORLD.sample(100, seed), WORLD.sample(2000, 1000 + seed)
    bag = Bagged(DecisionTreeClassifier(max_depth=depth), trees, seed).fit(X, y)
    return (running_votes(bag, X_test) != y_test).mean(axis=1), out_of_bag_errors(bag, X, y)


@cache
def contests():
    runs = []
    for seed in range(100):
        (X, y), (X_test, y_test) = WORLD.sample(100, seed), WORLD.sample(2000, 1000 + seed)
        lda, tree = LinearDiscriminantAnalysis(), DecisionTreeClassifier(random_state=0)
        test, out_of_bag = curves(None, 99 if seed < LARGE_BAGS else 25, seed)
        runs.append(
            {
                "lda": np.sum(lda.fit(X, y).predict(X_test) != y_test),
                "tree": np.sum(tree.fit(X, y).predict(X_test) != y_test),
                "treebag": round(2000 * test[24]),
                "out_of_bag": out_of_bag[24],
                "lean": out_of_bag[24] - test[24],
                "lean_of_five": out_of_bag[4] - test[4],
            }
        )
    return pd.DataFrame(runs)


def test_the_bag_beats_one_tree_nine_times_in_ten_and_lda_three_in_four():
    runs = contests()
    for figure in ("lda", "tree", "treebag"):
        assert_in_band(runs[figure], "trees_errors_of_2000", figure)
    LESSON.says(
        "beats one tree about {} times in ten, and LDA about {} times in four",
        10 * np.mean(runs.treebag < runs.tree),
        4 * np.mean(runs.treebag < runs.lda),
    )


def test_the_figures_quoted_for_the_first_training_set():
    (X, y), (X_test, y_test) = WORLD.sample(100, 0), WORLD.sample(2000, 1)
    tree = DecisionTreeClassifier(random_state=0).fit(X, y)
    bag = BaggingClassifier(DecisionTreeClassifier(), 25, oob_score=True, random_state=0).fit(X, y)
    errors = [np.sum(model.predict(X_test) != y_test) for model in (bag, tree)]
    LESSON.says("the bag makes {} errors where the single tree made {}", *errors)
    LESSON.says("Here it is {} too high", 1 - bag.oob_score_ - WORLD.true_error(bag))
    unseen = [100 - len(set(rows)) for rows in bag.estimators_samples_]
    LESSON.says("each row has about {} of the 25 trees", np.sum(unseen) / 100)


def test_out_of_bag_error_leans_a_little_high_and_is_noisy():
    runs = contests()
    assert 0 < runs.lean.mean() < runs.out_of_bag.std() / 2
    LESSON.says("Its standard deviation is about {}", runs.out_of_bag.std(), noise=0.003)


def test_the_bootstrap_accuracy_of_the_bag():
    # Ten bootstrap samples have the same expected score as the reference's 25.
    bag = Bagged(DecisionTreeClassifier(), 25)
    runs = [
        evaluate(bag, *WORLD.sample(100, seed), cv=Bootstrap(10), metrics="accuracy")
        for seed in range(6)
    ]
    found = [run.scores["accuracy"].mean() for run in runs]
    assert_in_band(found, "treebag_bootstrap", "treebag_boot_acc")


def by_size(depth):
    """Mean test and out-of-bag error after each of 99 trees."""
    return np.mean([curves(depth, 99, seed) for seed in range(LARGE_BAGS)], axis=0)


def test_more_trees_do_not_overfit_and_cannot_make_up_for_depth_one():
    deep, stumps = by_size(None)[0], by_size(1)[0]
    assert deep[0] > deep[4] > deep[24] > deep[98] > deep[24] - 0.005
    assert deep[0] - deep[8] > 2 * (deep[8] - deep[98])
    assert stumps[98] > deep[4]
    assert by_size(2)[0][98] == pytest.approx(deep[98], abs=0.01)


def test_the_out_of_bag_error_of_five_trees_is_too_high():
    assert contests().lean_of_five.mean() > 0.005


def test_out_of_bag_errors_rule_out_stumps_but_cannot_order_the_other_depths():
    stumps, two, deep = (by_size(depth)[1][24] for depth in (1, 2, None))
    assert stumps > max(two, deep) + 0.02
    assert abs(two - deep) < contests().out_of_bag.std() / 2


def parts(model):
    wave, x = simulate.Curve(), np.linspace(-1, 1, 200)
    fits = np.array([model.fit(*wave.sample(50, s)).predict(x[:, None]) for s in range(100, 160)])
    return np.mean((fits.mean(axis=0) - wave.signal(x)) ** 2), fits.var(axis=0).mean()


@pytest.mark.parametrize(("depth", "mostly_variance"), [(None, True), (1, False)])
def test_bagging_halves_variance_and_leaves_bias(depth, mostly_variance):
    tree = DecisionTreeRegressor(max_depth=depth)
    (bias, variance), (bagged_bias, bagged_variance) = parts(tree), parts(Bagged(tree, 25))
    assert bagged_variance / variance == pytest.approx(0.5, abs=0.1)
    assert bagged_bias == pytest.approx(bias, abs=0.005)
    assert (variance > bias) == mostly_variance


def test_the_explorers_curves_are_those_of_the_bag():
    X, y = WORLD.sample(100)
    bag = Bagged(DecisionTreeClassifier(max_depth=3), 12).fit(X, y)
    votes = np.array(list(bag.member_predictions(X)))
    assert (running_votes(bag, X) == list(bag.staged_predict(X))).all()
    for size, error in enumerate(out_of_bag_errors(bag, X, y), start=1):
        ballots = [
            [votes[b, i] for b in range(size) if i not in bag.samples_[b]] for i in range(100)
        ]
        wrong = [(np.mean(cast) > 0.5) != label for cast, label in zip(ballots, y) if cast]
        assert error == pytest.approx(np.mean(wrong))


def test_the_explorer_grows_one_depth_at_a_time_and_shows_every_row():
    explorer = widgets.voting_trees()
    assert explorer.sample.grow.cache_info().misses == 1
    left, right = explorer.canvas.axes[0].get_xlim()
    first = np.array([WORLD.sample(100, seed)[0][:, 0] for seed in range(200)])
    assert left < first.min() and first.max() < right
