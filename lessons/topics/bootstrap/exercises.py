"""The exercises and quiz of the lesson on the bootstrap."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import KNeighborsClassifier

from mlcourse import Bootstrap, data, simulate
from mlcourse.evaluation.bootstrap import point632
from mlcourse.exercises import add_quiz, exercise, question, right, wrong

Array = np.ndarray


def _in_order(rows: Any, *_: Any) -> list[Any]:
    return sorted(rows)


@exercise(
    cases=lambda: [
        (np.array(drawn),) for drawn in ([3, 0, 3, 5, 1, 0], [1, 1, 2, 1, 2], [2, 0, 1], [3] * 4)
    ],
    observe=_in_order,
    hints=[
        "A bootstrap sample is as long as its table, so the table has `len(drawn)` rows.",
        "Go through `range(len(drawn))`, and keep each row that is `not in drawn`.",
    ],
    reasoning="Each extra copy of one row pushes another row out of the bag. In a tiny table there "
    "may be no copies and nothing to test on; `Bootstrap` then draws again.",
)
def out_of_bag_rows(drawn: Array) -> Array:
    return np.setdiff1d(np.arange(len(drawn)), drawn)


@out_of_bag_rows.mistake("Those are the rows that were drawn. Return the others.")
def _in_the_bag(drawn: Array) -> Array:
    return np.unique(drawn)


@out_of_bag_rows.mistake("The last rows may be out of bag too. Count the rows with `len(drawn)`.")
def _up_to_the_largest(drawn: Array) -> Array:
    return np.setdiff1d(np.arange(drawn.max()), drawn)


@out_of_bag_rows.mistake("That is True or False for each row. `np.flatnonzero` gives positions.")
def _mask(drawn: Array) -> Array:
    return ~np.isin(np.arange(len(drawn)), drawn)


def _bootstrapped() -> list[tuple[Any, ...]]:
    X, y = simulate.TwoClouds(features=4, separation=1).sample(40)
    flowers, species = (part.to_numpy()[::4] for part in data.load_iris())
    tables = [(LinearDiscriminantAnalysis(), X, y), (KNeighborsClassifier(5), flowers, species)]
    return [(*table, list(Bootstrap(6).split(table[1]))) for table in tables]


@exercise(
    cases=_bootstrapped,
    tolerance=1e-4,  # the weight may be 0.632, or 1 - 1/e in full
    hints=[
        "For e0, fit on `X[train], y[train]` and score `X[test]` for each split. Then average.",
        "For r, fit once more, on all of `X` and `y`, and score those same rows.",
        "The out-of-bag error gets the larger weight.",
    ],
    reasoning="It takes B + 1 fits: one for each sample, and one on the whole table for r.",
)
def error_632(model: Any, X: Array, y: Array, splits: list[Any]) -> float:
    out_of_bag = [
        np.mean(model.fit(X[train], y[train]).predict(X[test]) != y[test]) for train, test in splits
    ]
    r = np.mean(model.fit(X, y).predict(X) != y)
    return 0.368 * r + 0.632 * np.mean(out_of_bag)


def _mean_error(model: Any, X: Array, y: Array, splits: list[Any]) -> float:
    return np.mean([1 - model.fit(X[fit], y[fit]).score(X[test], y[test]) for fit, test in splits])


@error_632.mistake("The weights are swapped. The out-of-bag error gets 0.632.")
def _swapped(model: Any, X: Array, y: Array, splits: list[Any]) -> float:
    return point632(_mean_error(model, X, y, splits), 1 - model.fit(X, y).score(X, y))


@error_632.mistake("Your r comes from the last bootstrap model. Refit on all the rows first.")
def _not_refitted(model: Any, X: Array, y: Array, splits: list[Any]) -> float:
    e0 = _mean_error(model, X, y, splits)
    return point632(1 - model.score(X, y), e0)


@error_632.mistake("Your r comes from the bootstrap samples. Use one fit on the whole table.")
def _r_from_samples(model: Any, X: Array, y: Array, splits: list[Any]) -> float:
    own_rows = [(train, train) for train, _ in splits]
    return point632(_mean_error(model, X, y, own_rows), _mean_error(model, X, y, splits))


@error_632.mistake("That is e0 alone. Blend it with the resubstitution error.")
def _e0_alone(*arguments: Any) -> float:
    return _mean_error(*arguments)


@error_632.mistake("That is the accuracy. The error rate is one minus it.")
def _accuracy(*arguments: Any) -> float:
    return 1 - error_632.solution(*arguments)


def _prediction_tables() -> list[tuple[pd.DataFrame]]:
    def table(observed: dict[int, str], guesses: list[str]) -> pd.DataFrame:
        """Each row has its class, and a string in which each letter is one prediction."""
        lines = []
        for (row, label), letters in zip(observed.items(), guesses):
            lines += [(row, label, guess) for guess in letters]
        tidy = pd.DataFrame(lines, columns=["row", "observed", "predicted"])
        return tidy.sample(frac=1, random_state=0, ignore_index=True)

    return [
        (table({2: "a", 5: "a", 7: "b", 8: "b", 11: "b"}, ["aaa", "bba", "ab", "a", "babba"]),),
        (table({0: "b", 3: "a", 4: "a", 9: "c"}, ["aaaa", "aab", "aabb", "abacc"]),),
        (table({1: "a", 6: "b"}, ["aab", "bb"]),),
    ]


@exercise(
    cases=_prediction_tables,
    observe=_in_order,
    hints=[
        "`predictions['observed'] != predictions['predicted']` marks the mistakes.",
        "Group those marks by `predictions['row']`. Each group's mean is that row's share wrong.",
        "The rows are the `index` of the shares that pass 0.5.",
    ],
    reasoning="Rows are out of bag different numbers of times, so shares are fairer than counts. "
    "When a few rows cause most mistakes, the estimate hangs on how many such rows were collected.",
)
def stubborn_rows(predictions: pd.DataFrame) -> list[int]:
    mistaken = predictions["observed"] != predictions["predicted"]
    share = mistaken.groupby(predictions["row"]).mean()
    return list(share.index[share > 0.5])


@stubborn_rows.mistake("A row that is wrong exactly half of the time does not count. Use `>`.")
def _half_included(predictions: pd.DataFrame) -> list[int]:
    share = predictions.eval("observed != predicted").groupby(predictions["row"]).mean()
    return list(share.index[share >= 0.5])


@stubborn_rows.mistake("Those rows were wrong at least once. Compare each row's share with 0.5.")
def _ever_wrong(predictions: pd.DataFrame) -> list[int]:
    return list(predictions.query("observed != predicted")["row"].unique())


@stubborn_rows.mistake("Those are the shares of the right rows. Return their `.index`.")
def _shares(predictions: pd.DataFrame) -> list[float]:
    share = predictions.eval("observed != predicted").groupby(predictions["row"]).mean()
    return list(share[share > 0.5])


# Each table has its own number of rows, by which the check finds the world that it came from.
WORLDS = {
    300: simulate.TwoClouds(features=30, separation=3),  # one neighbour would do far worse here
    600: simulate.TwoClouds(features=4, separation=1),
    400: simulate.TwoClouds(features=4, separation=0),
    500: simulate.TwoClouds(features=4, separation=0, prevalence=0.25),
}


def _table(n: int) -> tuple[Any, Array, Array]:
    model = LinearDiscriminantAnalysis() if WORLDS[n].separation else KNeighborsClassifier(1)
    return model, *WORLDS[n].sample(n)


@cache
def _true_error(n: int) -> float:
    model, X, y = _table(n)
    return WORLDS[n].true_error(model.fit(X, y), n=4000)


@cache
def _unmended(n: int) -> float:
    return _sample_cut_in_two(*_table(n))


def _against_the_truth(estimate: Any, model: Any, X: Array, y: Array) -> dict[str, str]:
    miss = float(estimate) - _true_error(len(y))
    if abs(miss) < 0.08:
        return {"the estimate": "near the true error"}
    if np.isclose(float(estimate), _unmended(len(y))):
        return {"the estimate": "too low, as it was before"}
    return {"the estimate": "too low" if miss < 0 else "too high"}


@exercise(
    cases=lambda: [_table(n) for n in WORLDS],
    observe=_against_the_truth,
    hints=[
        "Try it with `neighbour` on `noise.sample(400)`, where the true error is 0.5.",
        "Print `np.isin(test, train).mean()` inside the loop. What should it be?",
        "Train on all of `drawn`, and test on the rows that are not in it. If you then blend in the training error, use .632+: plain .632 is fooled by the same learners.",
    ],
    reasoning="A bootstrap sample holds copies, so cutting it in two put nearly half of the test "
    "rows in the training set as well. Only the out-of-bag rows are unseen.",
)
def bootstrap_error(model: Any, X: Array, y: Array) -> float:
    errors = []
    for train, test in Bootstrap(10).split(X):
        model.fit(X[train], y[train])
        errors.append(model.predict(X[test]) != y[test])
    return np.mean(np.concatenate(errors))


@bootstrap_error.handed(
    "It is about right for LDA. But with one neighbour, it reports skill on pure noise."
)
def _sample_cut_in_two(model: Any, X: Array, y: Array) -> float:
    rng, cut = np.random.default_rng(0), round(0.632 * len(y))
    samples = [rng.integers(len(y), size=len(y)) for _ in range(20)]
    return _mean_error(model, X, y, [(drawn[:cut], drawn[cut:]) for drawn in samples])


@bootstrap_error.mistake(
    "The estimate has changed, but one neighbour still seems to have skill on pure noise. Do rows "
    "that the model was fitted to still count, as test rows or through the training error?"
)
def _plain_632(model: Any, X: Array, y: Array) -> float:
    return error_632.solution(model, X, y, list(Bootstrap(10).split(X)))


add_quiz(
    "bootstrap",
    question(
        "You draw 100 bootstrap samples from 1,000 rows. About how often is row 17 tested?",
        wrong("Once", "That is true of k-fold. The bootstrap draws each test set afresh."),
        right("37 times", "It is out of bag with chance 0.368 each time."),
        wrong("63 times", "That is how often it is in the training set."),
    ),
    question(
        "A bootstrap sample is as long as the table. Why does e0 still tend to be too high?",
        right(
            "Each model sees fewer different rows.",
            "About a third of the sample is copies, so it is worth less than the whole table.",
        ),
        wrong(
            "The rows left out are the hard ones.",
            "The draws know nothing about the rows. Easy ones are left out just as often.",
        ),
        wrong(
            "Its test sets are too small to be reliable.",
            "Small test sets add spread. They do not push the mean either way.",
        ),
    ),
    question(
        "With two equal classes, a deep tree has r = 0 and e0 = 0.48. Its .632 error is 0.30. What should you report?",
        wrong(
            "It is right about seven times in ten.",
            "A tree that memorises has r = 0 even on noise, so r deserves almost no weight.",
        ),
        right(
            "It is hardly better than guessing.",
            "With γ = 0.5, R is 0.96 and .632+ gives 0.47. The 0.30 is a reward for memorising.",
        ),
        wrong(
            "It does well, and e0 is just being gloomy.",
            "e0 is a little gloomy, but these numbers are just what pure noise would give.",
        ),
    ),
    question(
        "A friend enlarges a small table by drawing from it with replacement, then runs ten folds on the result. The error will be…",
        right(
            "too low, as test rows have copies in training.",
            "The model is tested on rows that it has seen. Out-of-bag testing avoids exactly this.",
        ),
        wrong(
            "more precise, as there are more rows to test.",
            "The new rows are copies, and carry no new information.",
        ),
        wrong(
            "too high, as some of the rows were never drawn.",
            "A few may be lost, but the leak between the folds matters much more.",
        ),
    ),
)
