"""The exercises and quiz of the lesson on a student's own data."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_score
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from mlcourse import data
from mlcourse.exercises import add_quiz, exercise, question, right, wrong


def _shop_tables() -> list[tuple[Any, ...]]:
    rng, cases = np.random.default_rng(0), []
    for shops, days, horizon in [("ba", 4, 1), ("xyz", 12, 3), ("qp", 20, 7), ("mkln", 9, 2)]:
        table = pd.MultiIndex.from_product([list(shops), range(days)], names=["shop", "day"])
        steps = rng.integers(-9, 10, (len(shops), days)).cumsum(axis=1)
        sales = steps + rng.integers(50, 200, (len(shops), 1))
        rows = table.to_frame(index=False).assign(sales=sales.ravel())
        cases.append((rows.sample(frac=1, random_state=days, ignore_index=True), horizon))
    return cases


@exercise(
    cases=_shop_tables,
    hints=[
        "Put the rows in order first, with `table.sort_values('day')`.",
        "`groupby('shop')['sales'].shift(horizon)` gives each row an earlier value of its own shop.",
        "The first days have no forecast. The `mean` of a Series skips their gaps.",
    ],
    reasoning="The rule needs no model, and uses only what was known `horizon` days before. A model that cannot beat it has added nothing.",
)
def last_value_error(table: pd.DataFrame, horizon: int) -> float:
    table = table.sort_values("day")
    forecast = table.groupby("shop")["sales"].shift(horizon)
    return (table["sales"] - forecast).abs().mean()


@last_value_error.mistake(
    "That looks back up the file, which is not in order of time. Sort by `day`."
)
def _unsorted(table: pd.DataFrame, horizon: int) -> float:
    return table.groupby("shop")["sales"].diff(horizon).abs().mean()


@last_value_error.mistake("Some of your forecasts come from another shop. Shift within each shop.")
def _across_shops(table: pd.DataFrame, horizon: int) -> float:
    return table.sort_values(["shop", "day"])["sales"].diff(horizon).abs().mean()


@last_value_error.mistake(
    "That uses the day before, which may not be known yet. Go back `horizon` days."
)
def _yesterday(table: pd.DataFrame, horizon: int) -> float:
    return last_value_error.solution(table, 1)


@last_value_error.mistake("That looks back up the file. Sort by `day`, and shift within each shop.")
def _up_the_file(table: pd.DataFrame, horizon: int) -> float:
    return table["sales"].diff(horizon).abs().mean()


def _class_columns() -> list[tuple[Any, ...]]:
    """The commonest class takes each place in the alphabet, and differs between the two sides."""
    rng, cases = np.random.default_rng(0), [(pd.Series(list("abbba")), pd.Series(list("aaabb")))]
    for labels in ["xyz", "yzx", "zxy", "ab", "qsrp", "nm"]:
        sizes = np.sort(rng.choice(np.arange(4, 16), len(labels), replace=False))
        sides = [np.repeat(list(labels), each) for each in (sizes[::-1], sizes + 1)]
        cases.append((pd.Series(rng.permutation(sides[0])), pd.Series(rng.permutation(sides[1]))))
    return cases


@exercise(
    cases=_class_columns,
    hints=[
        "`y_train.mode()[0]` is the commonest class among the training rows.",
        "Compare `y_test` with that one class, and take the mean of the result.",
    ],
    reasoning="Even a baseline is a model. It learns from the training rows and is scored on the test rows.",
)
def blind_accuracy(y_train: pd.Series, y_test: pd.Series) -> float:
    return (y_test == y_train.mode()[0]).mean()


@blind_accuracy.mistake("You chose the class by looking at the test rows. Take it from `y_train`.")
def _chosen_on_test(y_train: pd.Series, y_test: pd.Series) -> float:
    return blind_accuracy.solution(y_test, y_test)


@blind_accuracy.mistake("That is its accuracy on the training rows. Score it on `y_test`.")
def _scored_on_training(y_train: pd.Series, y_test: pd.Series) -> float:
    return blind_accuracy.solution(y_train, y_train)


def _columns_with_gaps() -> list[tuple[Any, ...]]:
    rng = np.random.default_rng(0)
    cases = [(pd.Series([9, 1, np.nan, 2]), pd.Series([np.nan, 20, 30]))]
    for rows, tested in [(12, 5), (15, 8), (6, 9)]:
        values = pd.Series(rng.lognormal(2, 1, rows + tested).round(1) - 5)
        values[[rng.integers(rows), *rows + rng.choice(tested, 2, replace=False)]] = np.nan
        cases.append((values[:rows], values[rows:]))
    return cases


@exercise(
    cases=_columns_with_gaps,
    hints=[
        "A Series has the methods `median`, which skips gaps, and `fillna`.",
        "The median comes from one of the two columns, and goes into the other.",
    ],
    reasoning="The value that fills a gap is learned, like a slope, so only training rows may supply it.",
)
def fill_test_gaps(train_column: pd.Series, test_column: pd.Series) -> pd.Series:
    return test_column.fillna(train_column.median())


@fill_test_gaps.mistake("That is the test rows' own median. A lone new row would not have one.")
def _own_median(train_column: pd.Series, test_column: pd.Series) -> pd.Series:
    return test_column.fillna(test_column.median())


@fill_test_gaps.mistake("Your median includes the test rows. Use the training rows alone.")
def _pooled_median(train_column: pd.Series, test_column: pd.Series) -> pd.Series:
    return test_column.fillna(pd.concat([train_column, test_column]).median())


@fill_test_gaps.mistake("That is the mean. The median is less swayed by one wild value.")
def _mean(train_column: pd.Series, test_column: pd.Series) -> pd.Series:
    return test_column.fillna(train_column.mean())


def _leaky_tables() -> list[tuple[Any, ...]]:
    rng, folds = np.random.default_rng(0), KFold(5, shuffle=True, random_state=0)
    X, y = data.load_iris()
    X = X.iloc[:, :2].assign(
        shelf=pd.factorize(y)[0] + (rng.random(150) < 0.1), weight=rng.random(150)
    )
    value = pd.Series(rng.normal(size=60))
    # "note" is exact, but for the rows that one fold tests. No fold uses the last 30 rows.
    homes = pd.DataFrame({"note": value, "bill": value + rng.normal(0, 0.3, 60)})
    homes.insert(0, "age", rng.normal(size=60))
    homes.loc[20:24, "note"] += 0.6
    homes.loc[30:, "bill"] = rng.normal(size=30)
    given = [(np.arange(10), np.arange(start, start + 5)) for start in (10, 15, 20)]
    # A tree does best with the column that bends, and a line with the one that does not.
    bend = pd.Series(rng.uniform(-1, 1, 80))
    curved = pd.DataFrame({"dose": bend, "pulse": bend**2 + rng.normal(0, 0.2, 80)})
    curved = curved.assign(code=rng.random(80), room=rng.normal(0, 9, 80))
    return [
        (DecisionTreeClassifier(random_state=0), X, y, folds),
        (LinearRegression(), homes, value, given),
        (DecisionTreeRegressor(random_state=0), curved, bend**2, folds),
        (LinearRegression(), curved.iloc[:, [3, 2, 0, 1]], bend**2, folds),
    ]


@exercise(
    cases=_leaky_tables,
    hints=[
        "`X[[name]]`, with two pairs of brackets, is a table of one column.",
        "`cross_val_score(model, X[[name]], y, cv=folds).mean()` scores it, and higher is better.",
        "Keep the scores in a dict, and return the name with the highest.",
    ],
    reasoning="A column that does nearly as well alone as the whole table deserves a question: "
    "when, and by whom, was it filled in?",
)
def prime_suspect(model: Any, X: pd.DataFrame, y: pd.Series, folds: Any) -> str:
    scores = {name: cross_val_score(model, X[[name]], y, cv=folds).mean() for name in X}
    return max(scores, key=lambda name: scores[name])


@prime_suspect.mistake(
    "That is the best column on the rows that the model was fitted to, where a tree can memorise any column of distinct numbers. Cross-validate."
)
def _by_training_score(model: Any, X: pd.DataFrame, y: pd.Series, folds: Any) -> str:
    return max(X, key=lambda name: model.fit(X[[name]], y).score(X[[name]], y))


@prime_suspect.mistake("That is the weakest column. With `cross_val_score`, higher is better.")
def _weakest(model: Any, X: pd.DataFrame, y: pd.Series, folds: Any) -> str:
    return min(X, key=lambda name: cross_val_score(model, X[[name]], y, cv=folds).mean())


@prime_suspect.mistake("That is the best column's score. Return its name.")
def _the_score(model: Any, X: pd.DataFrame, y: pd.Series, folds: Any) -> float:
    return max(cross_val_score(model, X[[name]], y, cv=folds).mean() for name in X)


@prime_suspect.mistake("Those are scikit-learn's default folds. Pass `cv=folds`.")
def _default_folds(model: Any, X: pd.DataFrame, y: pd.Series, folds: Any) -> str:
    return prime_suspect.solution(model, X, y, None)


add_quiz(
    "your_own_data",
    question(
        "You want to predict, on admission, which patients will need surgery. The audit passes the column `days in hospital`. What now?",
        right(
            "Drop it, whatever it does to the score.",
            "Nobody knows it on admission, so the model could never be given it.",
        ),
        wrong(
            "Keep it, since it is no copy of the target.",
            "The audit sees only values. It cannot know when a column was filled in.",
        ),
        wrong(
            "Keep it if it raises the cross-validated score.",
            "It probably will, and that is the danger: every fold has the same leak.",
        ),
    ),
    question(
        "The test score disappoints you. You try six more seeds, and report the best. What have you reported?",
        wrong(
            "An honest score, as no fit saw its test rows",
            "No fit saw them, but you did, and you chose by what you saw.",
        ),
        wrong(
            "The score of a better model",
            "The workflow has not changed. Only the rows that it was tested on have.",
        ),
        right(
            "A score that is probably too good",
            "Each split has its own luck, and you have picked the luckiest of seven.",
        ),
    ),
    question(
        "Your model is right on 94% of the test rows, and the baseline on 95%. What is the likeliest reason?",
        wrong(
            "The baseline has overfitted.",
            "It learns one thing only, the commonest class. There is hardly anything to overfit.",
        ),
        wrong(
            "The test rows leaked into the training set.",
            "A leak would flatter the model, and do nothing for the baseline.",
        ),
        right(
            "One class fills nearly all the rows.",
            "Its share is the baseline's accuracy. AUC would show whether the model can pick out the rare class.",
        ),
    ),
    question(
        "A table has 50 rows for each of 40 patients. With the patient as the group, the interval is far wider. Why?",
        right(
            "The test is of just eight people.",
            "Where rows of one patient share their luck, 400 of them are much less than 400 separate trials.",
        ),
        wrong(
            "The test set now has far fewer rows in it.",
            "It still has about 400. What has changed is how much they tell you.",
        ),
        wrong(
            "The model has lost the patient column.",
            "That may change the score, but it is not what widens the interval.",
        ),
    ),
    question(
        "A shop orders stock a week ahead. Your model of daily sales has half the error of the mean. What should you set it against next?",
        wrong(
            "The sales of the day before each forecast day",
            "That may be a strong rule, but the shop does not have that figure when it orders.",
        ),
        wrong(
            "Nothing, since halving the error is proof enough",
            "Where there is a trend or a season, a rule of thumb can beat the mean by more than that.",
        ),
        right(
            "The same weekday's sales a week before",
            "It is known in time, costs nothing, and follows both the level and the weekly cycle.",
        ),
    ),
)
