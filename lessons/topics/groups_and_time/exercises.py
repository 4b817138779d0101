"""The exercises and quiz of the lesson on groups and time."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import TimeSeriesSplit, cross_val_score
from sklearn.neighbors import KNeighborsRegressor

from mlcourse.exercises import add_quiz, exercise, question, right, wrong

Array = np.ndarray


@exercise(
    cases=lambda: [
        (np.array([7, 7, 7, 2, 2, 5, 5, 9]), np.array([0, 3, 4, 7]), np.array([1, 2, 5, 6])),
        (np.array(list("abcabcdd")), np.array([0, 1, 3]), np.array([2, 4, 5, 6, 7])),
        (np.array([0, 0, 1, 1, 2, 2]), np.array([2, 3, 4, 5]), np.array([0, 1])),
        # Some rows are in neither part, as when a forward split leaves out the future.
        (np.array([4, 1, 8, 1, 4, 8, 3, 3, 1]), np.array([3, 6]), np.array([8, 0, 5, 2, 1])),
    ],
    hints=[
        "`groups[train]` holds the group of each training row.",
        "`np.isin(a, b)` says, for each item of `a`, whether it occurs in `b`. Take the mean.",
    ],
    reasoning="If the model is meant for new groups, this must be 0 in every split. It is worth checking whenever someone else made the folds.",
)
def share_familiar(groups: Array, train: Array, test: Array) -> float:
    return np.isin(groups[test], groups[train]).mean()


@share_familiar.mistake("That is the share of training rows. Ask the question of each test row.")
def _of_training_rows(groups: Array, train: Array, test: Array) -> float:
    return share_familiar.solution(groups, test, train)


@share_familiar.mistake(
    "You counted each group once. Count test rows, so that large groups weigh more."
)
def _of_groups(groups: Array, train: Array, test: Array) -> float:
    return np.isin(np.unique(groups[test]), groups[train]).mean()


@share_familiar.mistake(
    "Your share is always 0. Row positions never overlap, so compare the rows' groups: `groups[test]`."
)
def _of_positions(groups: Array, train: Array, test: Array) -> float:
    return np.isin(test, train).mean()


def _series() -> list[tuple[Any, ...]]:
    X = np.arange(40.0)[:, None]
    y = np.cumsum(np.random.default_rng(0).normal(0.5, 1, 40))
    return [
        (LinearRegression(), X, y, 10, 0),
        (KNeighborsRegressor(1), X, y, 5, 8),
        (LinearRegression(), X[:25], y[:25], 4, 3),
    ]


@exercise(
    cases=_series,
    hints=[
        "The test rows are the last `n_test`, whatever the gap is.",
        "Training stops at `end = len(y) - n_test - gap`. Fit on `X[:end], y[:end]`.",
    ],
    reasoning="The same weeks are tested each time, so only the age of the model changes. Here the neighbours' error grows by about 1 part per million in each of the first two years, and by about 1.5 a year over ten: it follows the rise that the model missed.",
)
def error_after_gap(model: Any, X: Array, y: Array, n_test: int, gap: int) -> float:
    end = len(y) - n_test - gap
    model.fit(X[:end], y[:end])
    return np.mean(np.abs(y[-n_test:] - model.predict(X[-n_test:])))


@error_after_gap.mistake(
    "The model was trained on the gap too. Stop `gap` rows before the test rows."
)
def _no_gap(model: Any, X: Array, y: Array, n_test: int, gap: int) -> float:
    return error_after_gap.solution(model, X, y, n_test, 0)


@error_after_gap.mistake("You scored the rows in the gap too. Score only the last `n_test` rows.")
def _gap_scored(model: Any, X: Array, y: Array, n_test: int, gap: int) -> float:
    return error_after_gap.solution(model, X, y, n_test + gap, 0)


@error_after_gap.mistake("That is the MSE. Average the absolute errors, not their squares.")
def _squared(model: Any, X: Array, y: Array, n_test: int, gap: int) -> float:
    model.fit(X[: -n_test - gap], y[: -n_test - gap])
    return np.mean((y[-n_test:] - model.predict(X[-n_test:])) ** 2)


def _rare_classes() -> list[tuple[Any, ...]]:
    rng = np.random.default_rng(0)
    return [
        (np.array([0, 1, 0, 0, 1, 0, 0, 0, 1, 0]), np.array([0, 1, 2, 3, 5, 6])),
        (np.array([1, 0, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0]), np.array([3, 4, 5, 6, 7, 8, 9, 10, 11])),
        # With so many rare rows, a fresh draw of them all is sure to leave some out.
        (rng.permutation(np.repeat([0, 1], [120, 80])), rng.permutation(200)[:150]),
    ]


def _makeup(rows: Any, y: Array, train: Array) -> dict[str, int]:
    rows = np.asarray(rows)
    return {
        "the number of rows from outside `train`": int(np.sum(~np.isin(rows, train))),
        "the number of training rows left out": len(np.setdiff1d(train, rows)),
        "the number of class 0 rows": int(np.sum(y[rows] == 0)),
        "the number of class 1 rows": int(np.sum(y[rows] == 1)),
    }


@exercise(
    cases=_rare_classes,
    observe=_makeup,
    hints=[
        "`train[y[train] == 1]` holds the positions of the rare training rows.",
        "`np.resize(rare, len(common))` repeats them until there are enough. Join the two with `np.concatenate`.",
    ],
    reasoning="Every copy comes from a training row, so the test rows stay unseen, and keep their natural mix of classes. Judged like this, oversampling does next to nothing for a fully grown tree, which already fits every rare row.",
)
def balanced_training_rows(y: Array, train: Array) -> Array:
    common, rare = train[y[train] == 0], train[y[train] == 1]
    return np.concatenate([common, np.resize(rare, len(common))])


@balanced_training_rows.mistake(
    "Some of your copies are of test rows. Copy only rows listed in `train`."
)
def _from_all_rows(y: Array, train: Array) -> Array:
    common = train[y[train] == 0]
    return np.concatenate([common, np.resize(np.flatnonzero(y == 1), len(common))])


@balanced_training_rows.mistake(
    "Those are positions within the training set. Turn them into positions in the table with `train[rows]`."
)
def _relative(y: Array, train: Array) -> Array:
    return balanced_training_rows.solution(y[train], np.arange(len(train)))


@balanced_training_rows.mistake("You dropped common rows. Keep them all, and repeat the rare ones.")
def _undersampled(y: Array, train: Array) -> Array:
    rare = train[y[train] == 1]
    return np.concatenate([train[y[train] == 0][: len(rare)], rare])


def _demands() -> list[tuple[pd.Series]]:
    """Each hour keeps a share of the last hour's excess, and adds a shock that none can foresee."""
    rng = np.random.default_rng(0)
    hours = 10_000
    ordinary = rng.normal(0, 10, hours)
    # Quiet first hours flatter any split that tests on the distant past.
    quiet_start = rng.normal(0, np.where(np.arange(hours) < 600, 4, 40))
    # With shocks of one size, the next hour is a better guide than the last, so peeking shows.
    one_size = rng.choice([-3, 3], hours)
    # Rare, large shocks set the RMSE far above the MAE.
    spiky = rng.choice([-1, 1], hours) * np.where(np.arange(hours) % 20, 5, 60)
    towns = [(0.8, ordinary), (0, quiet_start), (0.5, one_size), (0.5, spiky)]
    return [(pd.Series(500 + lfilter([1], [1, -share], shocks)),) for share, shocks in towns]


def _honesty(estimate: Any, demand: pd.Series) -> dict[str, str]:
    """No forecast can beat the shocks, and one that uses recent hours comes fairly near them."""
    excess = demand - demand.mean()
    shocks = excess - demand.autocorr() * excess.shift(1)
    ratio = estimate / shocks.tail(len(demand) // 2).abs().mean()
    if ratio < 0.97:
        return {"the MAE": "lower than any real forecast could reach"}
    if ratio < 1.5:
        return {"the MAE": "what a forecast from recent hours would get"}
    return {"the MAE": "higher than a forecast from recent hours would get"}


@exercise(
    cases=_demands,
    observe=_honesty,
    hints=[
        "The split is sound. Print the first few rows of `table` beside `demand`, and work out one `level` by hand.",
        "Which hours go into a row's `level`? Which of them are known when its forecast is made?",
        "`demand.shift(1)` gives each hour the demand of the hour before. Average that, with no centring.",
    ],
    reasoning="The centred mean held the next hour's demand and the very one to be forecast. Without centring it still holds the second, so it must be shifted too. No splitter can catch a leak that sits inside a row.",
)
def forecast_error(demand: pd.Series) -> float:
    level = demand.shift(1).rolling(3).mean()
    table = pd.DataFrame({"level": level, "demand": demand}).dropna()
    scores = cross_val_score(
        LinearRegression(),
        table[["level"]],
        table["demand"],
        cv=TimeSeriesSplit(),
        scoring="neg_mean_absolute_error",
    )
    return -scores.mean()


def _forward_error(level: pd.Series, demand: pd.Series) -> float:
    table = pd.DataFrame({"level": level, "demand": demand}).dropna()
    X, y, scoring = table[["level"]], table["demand"], "neg_mean_absolute_error"
    return -cross_val_score(LinearRegression(), X, y, cv=TimeSeriesSplit(), scoring=scoring).mean()


@forecast_error.handed(
    "In a simulated town, this reports a smaller error than any real forecast could reach."
)
def _centred(demand: pd.Series) -> float:
    return _forward_error(demand.rolling(3, center=True).mean(), demand)


@forecast_error.mistake(
    "In a town with rare, large shocks, your figure is well above the MAE of a forecast from recent hours. Is it still a mean absolute error?"
)
def _root_mean_square(demand: pd.Series) -> float:
    excess = demand - demand.mean()
    return (excess - demand.autocorr() * excess.shift(1)).tail(len(demand) // 2).std()


add_quiz(
    "groups_and_time",
    question(
        "A model will read X-rays in hospitals that have never used it. You have several images of each patient, from eight hospitals. What should a fold hold out?",
        wrong(
            "Single images, with the classes kept in balance",
            "The same patient and the same machine would then be on both sides.",
        ),
        right(
            "Whole hospitals, with all of their patients",
            "Hospitals are what will be new. As long as no patient attends two, this keeps patients together as well.",
        ),
        wrong(
            "Whole patients, drawn from all the hospitals",
            "That tests new patients in familiar hospitals. The model could still lean on each hospital's machines and habits.",
        ),
    ),
    question(
        "You remove the patient number from the features. Is it now safe to split by row?",
        right(
            "No: the other features can give the patient away.",
            "The vowel model never saw the speaker column, and it found slices of the same recording all the same.",
        ),
        wrong(
            "Yes: the model can no longer tell who is who.",
            "It needs no number for that. It is enough that one patient's rows resemble each other.",
        ),
        wrong(
            "Yes, as long as no two rows are exact copies.",
            "Near copies leak too. The explorer shows a wide gap well before likeness reaches 1.",
        ),
    ),
    question(
        "A sensor drops a reading now and then. Your model will fill these single gaps in last year's record. Which test fits?",
        right(
            "Hold out scattered readings, chosen at random.",
            "In use, the readings on both sides will be known. If gaps strike at random, shuffling copies the job well.",
        ),
        wrong(
            "Train on early months and test on later ones.",
            "That measures forecasting, a harder job than this model will have.",
        ),
        wrong(
            "Hold out one whole month at a time, in turn.",
            "That would suit a sensor that fails for a month. For single gaps it is too gloomy.",
        ),
    ),
    question(
        "A colleague splits first, and then oversamples the training set and the test set separately. What goes wrong?",
        wrong(
            "Copies of one row land on both sides.",
            "Splitting first has prevented that. The fault lies in the test set's mix of classes.",
        ),
        right(
            "Precision comes out far too high.",
            "Each rare case that is found now counts many times, and each false alarm only once. Leave test rows as they are.",
        ),
        wrong(
            "Nothing, since the split was made first.",
            "Nothing leaks, but the test set no longer looks like the rows that the model will meet.",
        ),
    ),
)
