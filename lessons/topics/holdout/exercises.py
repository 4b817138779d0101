"""The exercises and quiz of the lesson on holdout."""

from typing import Any

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import ShuffleSplit
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from mlcourse import simulate
from mlcourse.exercises import add_quiz, exercise, question, right, wrong

Array = np.ndarray


@exercise(
    cases=lambda: [(0.04, 0.03), (0.2, 0.07), (0.1, 0.011), (0.5, 0.03), (0.5, 0.125)],
    hints=[
        "Set 2·√(e(1 − e)/m) equal to the margin, and square both sides.",
        "That gives m = 4·e·(1 − e) / margin². Round it up with `np.ceil`.",
    ],
    reasoning="The margin is squared, so halving it takes four times the rows. To pin an error of "
    "0.04 to within 0.01 takes over 1,500 test rows: ten times the whole iris table.",
)
def holdout_rows_needed(error: float, margin: float) -> int:
    rows = 4 * error * (1 - error) / margin**2
    # Floating point can turn 684 into 684.0000000000001, which would be rounded up.
    return int(np.ceil(round(rows, 6)))


@holdout_rows_needed.mistake("That makes one standard deviation fit the margin. Two must fit.")
def _one_deviation(error: float, margin: float) -> int:
    return holdout_rows_needed.solution(error, 2 * margin)


@holdout_rows_needed.mistake("When you square both sides, the 2 becomes a 4.")
def _two_not_squared(error: float, margin: float) -> int:
    return int(np.ceil(2 * error * (1 - error) / margin**2))


@holdout_rows_needed.mistake("Rounding down leaves you a row short. Round up.")
def _rounded_down(error: float, margin: float) -> int:
    return int(4 * error * (1 - error) / margin**2)


@holdout_rows_needed.mistake(
    "When the formula gives a whole number, that many rows will do. `np.ceil` leaves it alone."
)
def _one_added(error: float, margin: float) -> int:
    return int(4 * error * (1 - error) / margin**2) + 1


@holdout_rows_needed.mistake("Rows come whole. Round up with `np.ceil`.")
def _not_rounded(error: float, margin: float) -> float:
    return 4 * error * (1 - error) / margin**2


@exercise(
    cases=lambda: [([9.0, 11.0, 16.0],), ([0.1, 0.3],), ([4.0, 2.5, 3.0, 8.0, 2.5],)],
    hints=[
        "J is `len(scores)`. Return two numbers, with a comma between them.",
        "`np.std` divides by J unless you pass `ddof=1`.",
    ],
    reasoning="With few scores the divisor matters: for three, dividing by J makes s 18% too small.",
)
def mean_and_standard_error(scores: list[float]) -> tuple[Any, Any]:
    return np.mean(scores), np.std(scores, ddof=1) / np.sqrt(len(scores))


@mean_and_standard_error.mistake("Your s divides by J. Pass `ddof=1` to divide by J − 1.")
def _divided_by_j(scores: list[float]) -> tuple[Any, Any]:
    return np.mean(scores), np.std(scores) / np.sqrt(len(scores))


@mean_and_standard_error.mistake("That is s, which describes one score. Divide it by √J.")
def _deviation(scores: list[float]) -> tuple[Any, Any]:
    return np.mean(scores), np.std(scores, ddof=1)


@mean_and_standard_error.mistake("Divide s by the square root of J, not by J itself.")
def _no_root(scores: list[float]) -> tuple[Any, Any]:
    return np.mean(scores), np.std(scores, ddof=1) / len(scores)


def _races() -> list[tuple[Any, ...]]:
    lda, neighbours = LinearDiscriminantAnalysis(), KNeighborsClassifier(3)
    clouds, noise = simulate.TwoClouds(4), simulate.TwoClouds(4, separation=0)
    tens = ShuffleSplit(10, test_size=0.3, random_state=0)
    sevens = ShuffleSplit(7, test_size=0.5, random_state=1)
    return [
        (lda, neighbours, *clouds.sample(60, seed=0), tens),
        (neighbours, lda, *noise.sample(40, seed=1), sevens),
    ]


@exercise(
    cases=_races,
    hints=[
        "Loop with `for train, test in splitter.split(X)`, and fit both inside the loop.",
        "One count is `np.sum(first.fit(X[train], y[train]).predict(X[test]) != y[test])`.",
        "Keep a list of True and False, one per split. Its mean is the share.",
    ],
    reasoning="Both meet the same test rows, so the race is fair. Even so, a small test set often "
    "calls a draw, and sometimes crowns the workflow that loses on average.",
)
def share_of_splits_won(first: Any, second: Any, X: Array, y: Array, splitter: Any) -> float:
    wins = []
    for train, test in splitter.split(X):
        first_wrong = first.fit(X[train], y[train]).predict(X[test]) != y[test]
        second_wrong = second.fit(X[train], y[train]).predict(X[test]) != y[test]
        wins.append(first_wrong.sum() < second_wrong.sum())
    return np.mean(wins)


@share_of_splits_won.mistake("You counted draws as wins. Use `<`, not `<=`.")
def _with_draws(first: Any, second: Any, *rest: Any) -> float:
    return 1 - share_of_splits_won.solution(second, first, *rest)


@share_of_splits_won.mistake("Those are the wins of `second`. Fewer mistakes is better.")
def _swapped(first: Any, second: Any, *rest: Any) -> float:
    return share_of_splits_won.solution(second, first, *rest)


@share_of_splits_won.mistake("That is the number of wins. Divide it by the number of splits.")
def _counted(first: Any, second: Any, X: Array, y: Array, splitter: Any) -> float:
    return share_of_splits_won.solution(first, second, X, y, splitter) * splitter.get_n_splits()


# Each table has its own number of rows, by which the check finds the world that it came from.
WORLDS = {
    200: simulate.Noise(5),
    240: simulate.Curve(0.3),
    # In small tables one split is seldom near the truth, even if it is chosen fairly.
    80: simulate.Curve(0.2),
    90: simulate.Curve(0.5),
    100: simulate.Curve(0.1),
    # In a large one every split is, so no fixed allowance for luck suits them all.
    5000: simulate.Curve(0.4),
}


def _tables() -> list[tuple[Any, ...]]:
    models = {240: KNeighborsRegressor(2)}
    return [(models.get(n, LinearRegression()), *WORLDS[n].sample(n)) for n in WORLDS]


def _against_the_truth(result: Any, model: Any, X: Array, y: Array) -> dict[str, str]:
    fitted, reported = result
    ratio = float(reported) / WORLDS[len(y)].true_error(fitted, n=3000)
    if 0.72 < ratio < 1.35:
        verdict = "near the true error"
    else:
        verdict = "too low" if ratio < 1 else "too high"
    return {"the model": repr(fitted), "the reported error": verdict}


@exercise(
    cases=_tables,
    observe=_against_the_truth,
    hints=[
        "Try it on `simulate.Noise(5).sample(200)`, where no model can have a true MSE much under 1.",
        "The final model never trained on its test rows. But how were those rows chosen?",
        "A single split is noisy, however it is chosen. Use all thirty scores for the estimate, and all the rows for the model.",
    ],
    reasoning="The thirty models are nearly alike. The split with the lowest error is the one with "
    "the easiest test rows, so keeping it is choosing the seed by the score. The mean has no such luck in it.",
)
def model_and_error(model: Any, X: Array, y: Array) -> tuple[Any, float]:
    squared_misses = []
    for train, test in ShuffleSplit(30, test_size=0.3, random_state=0).split(X):
        model.fit(X[train], y[train])
        squared_misses.append((y[test] - model.predict(X[test])) ** 2)
    return model.fit(X, y), np.mean(squared_misses)


def _keep_one_split(model: Any, X: Array, y: Array, choose: Any) -> tuple[Any, float]:
    splits = list(ShuffleSplit(30, test_size=0.1, random_state=0).split(X))
    errors = [
        np.mean((y[test] - model.fit(X[train], y[train]).predict(X[test])) ** 2)
        for train, test in splits
    ]
    kept = choose(errors)
    train, _ = splits[kept]
    return model.fit(X[train], y[train]), errors[kept]


@model_and_error.handed("On small tables, it reports far less error than new rows then bring.")
def _kindest_split(model: Any, X: Array, y: Array) -> tuple[Any, float]:
    return _keep_one_split(model, X, y, np.argmin)


@model_and_error.mistake(
    "On small tables, the report is now too gloomy. Does it rest on all the splits? The worst is "
    "as much a matter of luck as the best."
)
def _harshest_split(model: Any, X: Array, y: Array) -> tuple[Any, float]:
    return _keep_one_split(model, X, y, np.argmax)


add_quiz(
    "holdout",
    question(
        "A model makes no mistakes on 20 test rows. Could its true error be 0.1?",
        right(
            "Yes, without any unusual luck.",
            "It gets all 20 right with chance 0.9²⁰ = 0.12, or about one time in eight.",
        ),
        wrong(
            "No: it would then have made two mistakes.",
            "Two is the average over many test sets. Any one of them may hold more or fewer.",
        ),
        wrong(
            "Only if test rows leaked into the training set.",
            "A leak would do it, but so would ordinary luck with so few rows.",
        ),
    ),
    question(
        "You test on half of 60 rows, then refit on all 60. As a guide to that final model, the score tends to be…",
        wrong(
            "too rosy, as the test rows end up in its training set.",
            "The score came from an earlier model, which never saw them. Refitting does not change it.",
        ),
        wrong(
            "right on average, as the split was made at random.",
            "It is right on average for the model fitted to 30 rows, which is not the one you keep.",
        ),
        right(
            "too gloomy, as the tested model had less to learn from.",
            "Most learners do better with 60 rows than with 30, so the estimate of error is biased upward.",
        ),
    ),
    question(
        "You average 10,000 random splits of one small table. Which luck is left in the result?",
        right(
            "The luck of which rows are in the table",
            "If the table happens to hold easy rows, every split of it inherits them.",
        ),
        wrong(
            "The luck of which rows fell into each test set",
            "That is the part that averaging removes.",
        ),
        wrong(
            "None to speak of, since s/√J is almost zero",
            "That formula is for independent scores. These all reuse the same rows.",
        ),
    ),
    question(
        "Which holdout measures an error rate near 0.2 most precisely?",
        wrong("50% of 400 rows", "That is 200 test rows, for a standard deviation of 0.028."),
        wrong("30% of 1,000 rows", "That is 300 test rows, for a standard deviation of 0.023."),
        right(
            "5% of 40,000 rows",
            "The number of test rows counts, not their share. These 2,000 give 0.009.",
        ),
    ),
)
