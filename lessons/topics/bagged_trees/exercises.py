"""The exercises and quiz of the lesson on bagged trees."""

from typing import Any

import numpy as np
from sklearn.ensemble import BaggingClassifier
from sklearn.tree import DecisionTreeClassifier

from mlcourse import simulate
from mlcourse.exercises import add_quiz, exercise, question, right, wrong

Array = np.ndarray


@exercise(
    cases=lambda: [
        (np.array([[0, 0, 2, 3], [1, 2, 2, 3], [1, 1, 1, 3]]), 0),
        (np.array([[0, 0, 2, 3], [1, 2, 2, 3], [1, 1, 1, 3]]), 3),
        (np.array([[4, 4, 0, 1, 2], [3, 3, 0, 0, 1], [2, 4, 1, 1, 0], [0, 1, 1, 2, 2]]), 4),
        (np.array([[2, 2, 0], [1, 0, 2], [2, 2, 0], [0, 2, 1], [0, 0, 0]]), 1),  # two are alike
    ],
    hints=[
        "`enumerate(samples)` gives each tree's position together with its rows.",
        "`row not in rows` is true when a tree never saw that row.",
    ],
    observe=lambda trees, *_: sorted(int(tree) for tree in np.ravel(list(trees))),
    reasoning="For these trees the row is as good as a test row. In a small bag there may be none, "
    "and then the row has no out-of-bag prediction.",
)
def out_of_bag_trees(samples: Array, row: int) -> list[int]:
    return [tree for tree, rows in enumerate(samples) if row not in rows]


@out_of_bag_trees.mistake("Those trees were trained on the row. You want all the others.")
def _in_bag(samples: Array, row: int) -> list[int]:
    return [tree for tree, rows in enumerate(samples) if row in rows]


@out_of_bag_trees.mistake(
    "That is True or False for every tree. `np.flatnonzero` turns it into positions."
)
def _mask(samples: Array, row: int) -> list[bool]:
    return [row not in rows for rows in samples]


@out_of_bag_trees.mistake("Each position is one too high. The first tree is at position 0.")
def _from_one(samples: Array, row: int) -> list[int]:
    return [tree + 1 for tree in out_of_bag_trees.solution(samples, row)]


@exercise(
    cases=lambda: [
        (np.array([[1.0, 4, 0], [3, 4, 2]]), np.array([2.0, 1, 3])),
        (np.random.default_rng(0).normal(size=(6, 4)), np.array([-1.0, 0, 0.5, 2])),
    ],
    hints=[
        "Start with the average model: `curves.mean(axis=0)`.",
        "Squared bias compares the average model with `signal`. Variance compares each model with the average model.",
        "Square first, then take the mean over the points.",
    ],
    reasoning="The two add up to `np.mean((curves - signal) ** 2)`. Only the bias needs the truth, "
    "which is why real data let you see variance far more easily.",
)
def bias_and_variance(curves: Array, signal: Array) -> tuple[float, float]:
    average = curves.mean(axis=0)
    return np.mean((average - signal) ** 2), np.mean((curves - average) ** 2)


@bias_and_variance.mistake(
    "Your first number is the whole error. Average the models first, and then compare with the signal."
)
def _whole_error(curves: Array, signal: Array) -> tuple[float, float]:
    return np.mean((curves - signal) ** 2), curves.var(axis=0).mean()


@bias_and_variance.mistake(
    "Misses above and below the signal have cancelled. Square each point's bias before you average."
)
def _cancelled(curves: Array, signal: Array) -> tuple[float, float]:
    return np.mean(curves - signal) ** 2, curves.var(axis=0).mean()


@bias_and_variance.mistake(
    "Your variance includes the rise and fall of the curve. Take it across models, with `axis=0`, and then average."
)
def _pooled(curves: Array, signal: Array) -> tuple[float, float]:
    return np.mean((curves.mean(axis=0) - signal) ** 2), curves.var()


@bias_and_variance.mistake(
    "Your variance divides by one less than the number of models, as pandas does. Use `ddof=0`."
)
def _sample_variance(curves: Array, signal: Array) -> tuple[float, float]:
    return np.mean((curves.mean(axis=0) - signal) ** 2), curves.var(axis=0, ddof=1).mean()


def _depths() -> list[tuple[Any, ...]]:
    world = simulate.Outliers()
    noise = simulate.TwoClouds(separation=0)  # close votes, which one more tree would tip
    X, y = world.sample(100, 1)
    three_classes = np.where(X[:, 0] > np.quantile(X[:, 0], 0.8), 2, y)
    return [(*noise.sample(300, 2), [4, 2]), (X, three_classes, [None])]


def _bag(depth: int | None, X: Array, y: Array) -> Any:
    tree = DecisionTreeClassifier(max_depth=depth)
    return BaggingClassifier(tree, 25, oob_score=True, random_state=0).fit(X, y)


@exercise(
    cases=_depths,
    hints=[
        "Put `DecisionTreeClassifier(max_depth=depth)` in the bag, and ask for `oob_score=True`.",
        "After `fit`, `oob_score_` is an accuracy. The error is one minus that.",
    ],
    reasoning="One fit per depth gives an honest estimate for each. But they rest on the same few rows, "
    "so small differences are luck, and the lowest of them flatters its depth.",
)
def out_of_bag_by_depth(X: Array, y: Array, depths: list[int | None]) -> list[float]:
    errors = []
    for depth in depths:
        tree = DecisionTreeClassifier(max_depth=depth)
        bag = BaggingClassifier(tree, n_estimators=25, oob_score=True, random_state=0)
        errors.append(1 - bag.fit(X, y).oob_score_)
    return errors


@out_of_bag_by_depth.mistake("Those are accuracies. Subtract each one from 1.")
def _accuracies(X: Array, y: Array, depths: list[int | None]) -> list[float]:
    return [_bag(depth, X, y).oob_score_ for depth in depths]


@out_of_bag_by_depth.mistake(
    "Those are training errors: `score(X, y)` lets every tree vote on rows that it has seen. Use `oob_score_`."
)
def _training(X: Array, y: Array, depths: list[int | None]) -> list[float]:
    return [1 - _bag(depth, X, y).score(X, y) for depth in depths]


@out_of_bag_by_depth.mistake(
    "That is right for two classes, but not for three. `oob_score_` serves for any number."
)
def _two_classes(X: Array, y: Array, depths: list[int | None]) -> list[float]:
    votes = [_bag(depth, X, y).oob_decision_function_[:, 1] for depth in depths]
    return [np.mean((share > 0.5) != y) for share in votes]


add_quiz(
    "bagged_trees",
    question(
        "A bag of 100 deep trees has no training errors. You raise it to 10,000 trees. What happens to its true error?",
        wrong(
            "It rises, as the model is now far more complex.",
            "The trees do not build on each other. More of them only measure the same vote more exactly.",
        ),
        right(
            "It stays about where it is.",
            "The vote has all but settled. You pay 100 times the computing for a sliver of variance.",
        ),
        wrong(
            "It falls until only the noise is left.",
            "All the trees come from one training set. Their bias, and the luck of that set, remain.",
        ),
    ),
    question(
        "Which learner stands to gain most from bagging?",
        wrong(
            "Squared bias 0.40, variance 0.02",
            "It has the largest error, but the members would share nearly all of it.",
        ),
        right(
            "Squared bias 0.01, variance 0.20",
            "Averaging works on variance, and this error is nearly all variance.",
        ),
        wrong(
            "Squared bias 0.05, variance 0.05",
            "It would gain a little. Even removing all of its variance would save only 0.05.",
        ),
    ),
    question(
        "With only five trees, the out-of-bag error tends to be higher than the bag's true error. Why?",
        wrong(
            "The rows left out are the hardest ones to predict.",
            "Rows are left out at random, whether they are hard or easy.",
        ),
        wrong(
            "The trees have been trained on the rows that they judge.",
            "They have not, and if they had, the estimate would be too low.",
        ),
        right(
            "Each row is judged by about two trees.",
            "Only 37% of the trees may vote on a row, so the estimate describes a smaller, weaker bag.",
        ),
    ),
    question(
        "You choose features using all the rows and their targets, and then bag trees. Is the out-of-bag error honest?",
        right(
            "No: every row helped to choose the features.",
            "This is the leak of lesson 6. Out-of-bag error protects only the steps inside the bag.",
        ),
        wrong(
            "Yes: no tree votes on a row that it was fitted to.",
            "The trees never saw that row, but the step that chose their features did.",
        ),
        wrong(
            "No, unless the bag has a great many trees.",
            "All the trees get the same leaked features, so adding trees cannot help.",
        ),
    ),
)
