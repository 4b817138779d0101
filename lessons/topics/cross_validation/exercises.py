"""The exercises and quiz of the lesson on cross-validation."""

from typing import Any

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import (
    KFold,
    RepeatedKFold,
    StratifiedKFold,
    cross_val_predict,
    cross_val_score,
)
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from mlcourse import simulate
from mlcourse.exercises import add_quiz, exercise, question, right, wrong

Array = np.ndarray


def _fold_facts(tests: Any, n: int, k: int) -> dict[str, int]:
    rows, sizes = [row for test in tests for row in test], [len(test) for test in tests]
    return {
        "the number of test sets": len(sizes),
        "the number of rows never tested": len(set(range(n)) - set(rows)),
        "the number of tests in all": len(rows),
        "the gap between the largest and smallest size": max(sizes) - min(sizes),
    }


@exercise(
    cases=lambda: [(12, 3), (506, 10), (11, 4), (5, 5)],
    observe=_fold_facts,
    hints=[
        "Deal the rows like cards: one to each fold, then round again until none is left.",
        "Fold 0 gets rows 0, k, 2k and so on, which is `np.arange(0, n, k)`. And fold 1?",
    ],
    reasoning="The rows left over go to different folds, one each. So 506 rows make six folds of 51 "
    "and four of 50, as they do in `KFold`.",
)
def deal_into_folds(n: int, k: int) -> list[Array]:
    return [np.arange(fold, n, k) for fold in range(k)]


@deal_into_folds.mistake("When k does not divide n, your last few rows are never tested.")
def _remainder_dropped(n: int, k: int) -> list[Array]:
    return deal_into_folds.solution(n - n % k, k)


@deal_into_folds.mistake("One fold takes all the leftover rows. Give them to different folds.")
def _remainder_in_one(n: int, k: int) -> list[Array]:
    return np.split(np.arange(n), np.arange(1, k) * (n // k))


@exercise(
    cases=lambda: [
        ([0.2, 0.4, 0.1, 0.3, 0.25], 5),
        ([18.0, 25.0, 14.0, 21.0, 30.0, 12.0], 3),
        ([3.0, 5.0, 4.5, 3.5, 2.0, 6.0, 4.0, 4.0], 2),
        ([-1.4, -0.2, 0.3, -0.9], 4),  # scores such as R² can be negative
    ],
    hints=[
        "J is `len(scores)`. It equals `k` only when there is one repeat.",
        "The standard error is `np.std(scores, ddof=1) * np.sqrt(1 / J + 1 / (k - 1))`.",
    ],
    reasoning="Repeats shrink the term 1/J and leave 1/(k − 1) alone, so the interval stops "
    "narrowing once the rows have told you all that they can.",
)
def corrected_interval(scores: list[float], k: int) -> tuple[float, float]:
    se = np.std(scores, ddof=1) * np.sqrt(1 / len(scores) + 1 / (k - 1))
    return np.mean(scores) - 2 * se, np.mean(scores) + 2 * se


def _interval(scores: list[float], under_root: float, ddof: int = 1) -> Array:
    return np.mean(scores) + np.array([-2, 2]) * np.std(scores, ddof=ddof) * np.sqrt(under_root)


@corrected_interval.mistake("That is the naive interval. Add 1/(k − 1) under the root.")
def _naive(scores: list[float], k: int) -> Array:
    return _interval(scores, 1 / len(scores))


@corrected_interval.mistake("One fold tests and k − 1 train, so the ratio is 1/(k − 1), not 1/k.")
def _share_for_ratio(scores: list[float], k: int) -> Array:
    return _interval(scores, 1 / len(scores) + 1 / k)


@corrected_interval.mistake("J counts all the scores. With repeats, that is more than k.")
def _k_for_j(scores: list[float], k: int) -> Array:
    return _interval(scores, 1 / k + 1 / (k - 1))


@corrected_interval.mistake("That is one standard error each way. The interval takes two.")
def _one_each_way(scores: list[float], k: int) -> Array:
    return _interval(scores, (1 / len(scores) + 1 / (k - 1)) / 4)


@corrected_interval.mistake("Your s divides by J. Pass `ddof=1` to `np.std`.")
def _divided_by_j(scores: list[float], k: int) -> Array:
    return _interval(scores, 1 / len(scores) + 1 / (k - 1), ddof=0)


@exercise(
    cases=lambda: [
        (model, *world.sample(31), RepeatedKFold(n_splits=k, n_repeats=repeats, random_state=0), k)
        for model, world, k, repeats in [
            (LinearRegression(), simulate.Noise(3), 4, 3),
            (KNeighborsRegressor(3), simulate.Curve(), 2, 5),
        ]
    ],
    hints=[
        "`evaluate(model, X, y, cv=splitter, metrics='mse').scores['mse']` has the scores in order.",
        "Make them an array. Then `reshape(-1, k)` puts each repeat on a line of its own.",
    ],
    reasoning="These estimates differ only by the shuffle, since all use the same rows. Their "
    "agreement says nothing about what another table would give, so report the corrected `se`.",
)
def estimate_per_repeat(model: Any, X: Array, y: Array, splitter: Any, k: int) -> Array:
    # scikit-learn negates losses, so that higher is always better.
    mse = -cross_val_score(model, X, y, cv=splitter, scoring="neg_mean_squared_error")
    return mse.reshape(-1, k).mean(axis=1)


@estimate_per_repeat.mistake("scikit-learn returns the negative of the MSE. Flip the sign.")
def _negated(*arguments: Any) -> Array:
    return -estimate_per_repeat.solution(*arguments)


@estimate_per_repeat.mistake("Those are R² scores, scikit-learn's default. Ask for the MSE.")
def _r_squared(model: Any, X: Array, y: Array, splitter: Any, k: int) -> Array:
    return cross_val_score(model, X, y, cv=splitter).reshape(-1, k).mean(axis=1)


@estimate_per_repeat.mistake("Your means mix the repeats. Each repeat is k scores in a row.")
def _mixed(model: Any, X: Array, y: Array, splitter: Any, k: int) -> Array:
    return estimate_per_repeat.solution(model, X, y, splitter, 1).reshape(k, -1).mean(axis=0)


# Each table has its own number of rows, by which the check finds the world that it came from.
CLINICS = {
    300: simulate.TwoClouds(separation=3, prevalence=0.04),
    400: simulate.TwoClouds(separation=2, prevalence=0.1),
    500: simulate.TwoClouds(separation=2.5, prevalence=0.05),
    350: simulate.TwoClouds(separation=0, prevalence=0.03),  # hardly any of the ill are found
}


def _clinic_tables() -> list[tuple[Any, ...]]:
    # A few ill rows can mislead any method. These tables are ordinary ones, in which they do not.
    X, y = CLINICS[400].sample(400, seed=0)
    ill_last = np.argsort(y, kind="stable")
    return [
        (LinearDiscriminantAnalysis(priors=[0.5, 0.5]), *CLINICS[300].sample(300, seed=0)),
        (KNeighborsClassifier(1), X[ill_last], y[ill_last]),
        (LinearDiscriminantAnalysis(), *CLINICS[500].sample(500, seed=0)),
        (LinearDiscriminantAnalysis(), *CLINICS[350].sample(350, seed=0)),
    ]


def _against_the_truth(estimate: Any, model: Any, X: Array, y: Array) -> dict[str, str]:
    X_new, y_new = CLINICS[len(y)].sample(40_000, seed=100)
    truth = np.mean(model.fit(X, y).predict(X_new[y_new == 1]))
    miss = float(estimate) - truth
    if abs(miss) < 0.13:
        return {"the estimate": "near the true sensitivity"}
    return {"the estimate": "too low" if miss < 0 else "too high"}


@exercise(
    cases=_clinic_tables,
    observe=_against_the_truth,
    hints=[
        "Try it on `simulate.TwoClouds(separation=6, prevalence=0.04).sample(300)`, where the ill are very easy to find. Print the twenty scores.",
        "What does a fold with no ill patient add to the mean? What should it add?",
        "Collect a held-out prediction for every row, and work out one sensitivity from them all. Or use few enough stratified folds that each holds an ill patient.",
    ],
    reasoning="A fold with no ill patient has no sensitivity, and `zero_division=0` scored it as "
    "if all had been missed. Pooling the held-out predictions counts each ill patient once, "
    "however the folds fall.",
)
def expected_sensitivity(model: Any, X: Array, y: Array) -> float:
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    predicted = cross_val_predict(model, X, y, cv=folds)
    return np.mean(predicted[y == 1] == 1)


def _mean_over_folds(model: Any, X: Array, y: Array, folds: Any, if_none: int = 0) -> float:
    scores = []
    for train, test in folds.split(X, y):
        predicted = model.fit(X[train], y[train]).predict(X[test])
        found = predicted[y[test] == 1]
        scores.append(found.mean() if len(found) else if_none)
    return np.mean(scores)


@expected_sensitivity.handed(
    "Where few patients are ill, the model finds far more of them in use than this predicts."
)
def _empty_folds_score_zero(model: Any, X: Array, y: Array) -> float:
    return _mean_over_folds(model, X, y, KFold(20, shuffle=True, random_state=0))


@expected_sensitivity.mistake(
    "It is too low in one clinic, which has fewer than twenty ill patients. If you average over "
    "folds, can every fold have one?"
)
def _more_folds_than_ill(model: Any, X: Array, y: Array) -> float:
    return _mean_over_folds(model, X, y, StratifiedKFold(20, shuffle=True, random_state=0))


@expected_sensitivity.mistake(
    "It is too high in a clinic where the model finds hardly any of the ill. What does a fold "
    "with no ill patient add to your estimate?"
)
def _empty_folds_score_one(model: Any, X: Array, y: Array) -> float:
    return _mean_over_folds(model, X, y, StratifiedKFold(20, shuffle=True, random_state=0), 1)


@expected_sensitivity.mistake(
    "It is too high for a learner that memorises. Are you scoring held-out predictions?"
)
def _on_training_rows(model: Any, X: Array, y: Array) -> float:
    return np.mean(model.fit(X, y).predict(X[y == 1]))


add_quiz(
    "cross_validation",
    question(
        "A table has 200 rows, and 10 of them are ill. You want a sensitivity from every fold. Which splits will do?",
        right("Five stratified folds", "Each fold gets exactly two of the ill rows."),
        wrong(
            "Ten folds, well shuffled",
            "Shuffling almost never puts one ill row in each. A fold with none has no sensitivity.",
        ),
        wrong(
            "Twenty stratified folds",
            "Ten ill rows cannot reach twenty folds, however they are dealt.",
        ),
    ),
    question(
        "You go from 4 repeats of ten folds to 400. What happens to the corrected standard error?",
        wrong(
            "It falls to a tenth of its size.",
            "That is what s/√J does, and why it cannot be trusted.",
        ),
        right(
            "It falls by about a tenth.",
            "The root goes from √(1/40 + 1/9) = 0.37 to √(1/4000 + 1/9) = 0.33.",
        ),
        wrong(
            "It grows, as the overlap piles up.",
            "The overlap term is 1/9 however many repeats you run.",
        ),
    ),
    question(
        "Ten-fold cross-validation has fitted ten models. Which do you put to use?",
        wrong(
            "The one with the best score on its fold",
            "It probably met the easiest fold. That does not make it the best model.",
        ),
        wrong(
            "The one whose score is nearest the mean",
            "It is as good as the other nine, but it has missed a tenth of the rows for no gain.",
        ),
        right(
            "A new one, fitted to all the rows",
            "The folds judged the workflow. Now let it learn from everything that you have.",
        ),
    ),
    question(
        "Leave-one-out gives exactly the same estimate every time you run it. What follows?",
        wrong(
            "Its estimate has no spread around the truth.",
            "With 50 rows its spread was about 0.07, much the same as that of ten folds.",
        ),
        wrong(
            "Its estimate is the true error of the model.",
            "It usually has little bias, but it still rests on only n tests.",
        ),
        right(
            "Repeating it is a waste of time.",
            "There is no shuffle to average over. The luck of which rows you collected remains.",
        ),
    ),
)
