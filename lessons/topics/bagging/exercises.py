"""The exercises and quiz of the lesson on bagging."""

from typing import Any

import numpy as np
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor

from mlcourse import learners, simulate
from mlcourse.exercises import add_quiz, exercise, question, right, wrong

Array = np.ndarray


@exercise(
    cases=lambda: [
        (np.array([[1, 0, 1, 0], [1, 1, 0, 0], [0, 1, 0, 0]]),),
        (np.array([[1, 0, 1], [1, 1, 0], [0, 1, 0], [0, 1, 0]]),),
        (np.array([[0, 1]]),),
        (np.c_[np.arange(25) < 13, np.arange(25) < 12].astype(int),),  # won and lost by one vote
    ],
    hints=[
        "The mean of zeros and ones is the share of ones. Take it down each column.",
        "`votes.mean(axis=0)` has one share per column. Compare it with 0.5.",
    ],
    reasoning="Each column is one election. An odd number of members would make the rule for ties needless.",
)
def majority_vote(votes: Array) -> Array:
    return (votes.mean(axis=0) > 0.5).astype(int)


@majority_vote.mistake("That gives one answer per member. Average over the members, with `axis=0`.")
def _along_members(votes: Array) -> Array:
    return votes.mean(axis=1) > 0.5


@majority_vote.mistake("Only the ties are wrong. Class 1 needs more than half of the votes.")
def _ties_to_one(votes: Array) -> Array:
    return votes.mean(axis=0) >= 0.5


@majority_vote.mistake("Those are the shares of the vote. Turn each one into a class, 0 or 1.")
def _shares(votes: Array) -> Array:
    return votes.mean(axis=0)


def _bags() -> list[tuple[Any, ...]]:
    wave = simulate.Curve()
    samples, new = np.random.default_rng(0).integers(12, size=(5, 12)), np.c_[[-0.6, 0.1, 0.7]]
    return [
        (KNeighborsRegressor(2), *wave.sample(12, seed=0), samples, new),
        (LinearRegression(), *wave.sample(12, seed=1), samples[:4], new[:2]),
    ]


@exercise(
    cases=_bags,
    hints=[
        "Loop with `for rows in samples`, and fit on `X[rows], y[rows]`.",
        "Predict straight after each fit. The next call to `fit` overwrites the model.",
        "`np.mean(predictions, axis=0)` averages a list of arrays, position by position.",
    ],
    reasoning="It is the same loop as for classes, with a mean in place of the vote.",
)
def bagged_mean(model: Any, X: Array, y: Array, samples: Array, X_new: Array) -> Array:
    predictions = [model.fit(X[rows], y[rows]).predict(X_new) for rows in samples]
    return np.mean(predictions, axis=0)


@bagged_mean.mistake(
    "Those are the predictions from the last sample alone. Did you keep a list of fits? `fit` returns the same object each time, so predict inside the loop."
)
def _one_object(model: Any, X: Array, y: Array, samples: Array, X_new: Array) -> Array:
    return model.fit(X[samples[-1]], y[samples[-1]]).predict(X_new)


@bagged_mean.mistake(
    "Those are the predictions of one fit to all the rows. Fit each member on `X[rows], y[rows]`."
)
def _no_resampling(model: Any, X: Array, y: Array, samples: Array, X_new: Array) -> Array:
    return model.fit(X, y).predict(X_new)


@bagged_mean.mistake(
    "That is one mean for everything. Average over the members only, with `axis=0`."
)
def _one_number(*arguments: Any) -> float:
    return bagged_mean.solution(*arguments).mean()


def _contests() -> list[tuple[Any, ...]]:
    world = simulate.Outliers()
    training_sets = [world.sample(100, seed) for seed in range(12)]
    X, y = world.sample(300, seed=21)
    lopsided = (y == 0) | (np.arange(300) < 30)  # nine rows in ten are of class 0
    return [
        (learners.UnstableLDA(), training_sets[:6], X[lopsided], y[lopsided]),
        (learners.UnstableLDA(), training_sets[:5], *world.sample(500, seed=20)),
        (learners.UnstableLDA(0), training_sets[5:], *world.sample(200, seed=22)),
    ]


@exercise(
    cases=_contests,
    hints=[
        "Loop with `for X, y in training_sets`, and fit both models inside the loop.",
        "`np.sum(fitted.predict(X_test) != y_test)` counts one model's errors.",
        "Collect `bagged < single` for each training set. The mean of that list is the share.",
    ],
    reasoning="Both models get the same training rows and the same test rows, so each contest is fair. "
    "With a steady learner and no outliers to escape, the bag has nothing to gain, and often ties or loses.",
)
def share_helped(model: Any, training_sets: list[Any], X_test: Array, y_test: Array) -> float:
    wins = []
    for X, y in training_sets:
        single = np.sum(model.fit(X, y).predict(X_test) != y_test)
        bagged = np.sum(learners.Bagged(model, 25).fit(X, y).predict(X_test) != y_test)
        wins.append(bagged < single)
    return np.mean(wins)


@share_helped.mistake("You counted ties as wins. The bag must make strictly fewer errors.")
def _with_ties(model: Any, training_sets: list[Any], X_test: Array, y_test: Array) -> float:
    bag = learners.Bagged(model, 25)
    scores = [[m.fit(*rows).score(X_test, y_test) for m in (bag, model)] for rows in training_sets]
    return np.mean([bagged >= single for bagged, single in scores])


@share_helped.mistake("You counted the bag's defeats. It wins when it makes fewer errors.")
def _defeats(*arguments: Any) -> float:
    return 1 - _with_ties(*arguments)


@share_helped.mistake("That is the number of wins. Divide it by the number of training sets.")
def _count(model: Any, training_sets: list[Any], X_test: Array, y_test: Array) -> float:
    return share_helped.solution(model, training_sets, X_test, y_test) * len(training_sets)


add_quiz(
    "bagging",
    question(
        "You fit LDA 400 times to the same 100 rows, with no resampling, and take the vote. What do you get?",
        wrong(
            "A steadier model, as 400 errors average out",
            "Errors cancel only where they differ, and these 400 models make the very same ones.",
        ),
        wrong(
            "An overfitted model, as it saw each row 400 times",
            "Each fit starts afresh and sees each row once. Nothing builds up.",
        ),
        right(
            "Exactly the predictions of one fit",
            "All members are the same line. The bootstrap is there to make them differ.",
        ),
    ),
    question(
        "One of 100 training rows is wildly wrong. About how many of 400 members are fitted without it?",
        wrong("4", "A single draw picks that row once in 100 times, but a sample has 100 draws."),
        right(
            "150",
            "A sample misses a given row about 37% of the time. That is a minority, so the vote weakens the row's pull and does not remove it.",
        ),
        wrong("250", "That is about how many do see it: 63% of them."),
    ),
    question(
        "A straight line underfits a wave badly. What will the mean of 400 bagged lines do?",
        wrong(
            "Bend to follow the wave",
            "Add straight lines together and you still have a straight line.",
        ),
        right(
            "Underfit just as badly",
            "The mean of straight lines is a straight line. A fault that all members share survives averaging.",
        ),
        wrong(
            "Overfit, having 400 slopes",
            "The 400 slopes collapse into one, their mean, which lies close to the slope of a single fit.",
        ),
    ),
    question(
        "Bagging cuts a colleague's test errors from 320 to 300, and does so reliably. What has been shown?",
        right(
            "The learner was somewhat unstable.",
            "Had every sample given the same model, the vote could have changed nothing. Whether another learner would do better is still open.",
        ),
        wrong(
            "The bag is now the best model for these data.",
            "It beat one rival. In this lesson, plain LDA usually beat both.",
        ),
        wrong(
            "Ten times the members would cut the errors to 280.",
            "The vote settles after a few dozen members. More of them only remove the luck of the resampling.",
        ),
    ),
)
