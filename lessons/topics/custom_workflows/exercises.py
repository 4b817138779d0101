"""The exercises and quiz of the lesson on custom workflows."""

from typing import Any

import numpy as np
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from mlcourse import data, evaluate, grid, simulate
from mlcourse.exercises import add_quiz, exercise, question, right, wrong

from .worlds import Houses

Array = np.ndarray


@exercise(
    cases=lambda: [
        (np.c_[[1.0, 2, 3, 4]], np.array([2.0, 1, 6, 5]), np.c_[[-3.0, 2, 9]]),
        (np.c_[[0.0, 1, 2, 3, 4]], np.array([8.0, 9, 4, 1, 3]), np.c_[[1.0, 12]]),
    ],
    hints=[
        "Fit `LinearRegression()` on the training rows, and predict `X_test`.",
        "`np.clip(values, low, high)` does the limiting. Both limits come from `y_train`.",
    ],
    reasoning="The limits are learned, just as the slopes are, so they too come from the training "
    "rows. Each split gets its own.",
)
def clipped_line(X_train: Array, y_train: Array, X_test: Array) -> Array:
    predicted = LinearRegression().fit(X_train, y_train).predict(X_test)
    return np.clip(predicted, y_train.min(), y_train.max())


@clipped_line.mistake("Those are the line's own predictions. Some lie outside the training range.")
def _unclipped(X_train: Array, y_train: Array, X_test: Array) -> Array:
    return LinearRegression().fit(X_train, y_train).predict(X_test)


@clipped_line.mistake("Zero is not the limit here. Use the least and the greatest of `y_train`.")
def _never_negative(X_train: Array, y_train: Array, X_test: Array) -> Array:
    return np.maximum(_unclipped(X_train, y_train, X_test), 0)


@clipped_line.mistake("You predicted the training rows. Return a value for each row of `X_test`.")
def _training_rows(X_train: Array, y_train: Array, X_test: Array) -> Array:
    return clipped_line.solution(X_train, y_train, X_train)


@clipped_line.mistake("You limited the features. Limit the predictions, to the range of `y_train`.")
def _clipped_features(X_train: Array, y_train: Array, X_test: Array) -> Array:
    return _unclipped(X_train, y_train, np.clip(X_test, X_train.min(), X_train.max()))


def _contests() -> list[tuple[Any, ...]]:
    splitters = [KFold(3, shuffle=True, random_state=seed) for seed in range(6)]
    return [
        (
            grid(KNeighborsRegressor(), n_neighbors=neighbours) | {"mean": DummyRegressor()},
            *simulate.Curve(0.5).sample(40, seed),
            splitters[:count],
        )
        for neighbours, seed, count in [([3, 4, 5], 0, 6), ([2, 4, 6], 1, 4)]
    ]


@exercise(
    cases=_contests,
    observe=lambda wins, workflows, *_: {
        f"the count for {name}": wins.get(name, 0) for name in workflows
    },
    hints=[
        "Start every count at zero with `dict.fromkeys(workflows, 0)`.",
        '`evaluate(workflows, X, y, cv=folds, metrics="mse").best("mse")` names one winner.',
    ],
    reasoning="A workflow that wins under most shuffles does not owe its place to the folds. It "
    "may still owe it to these rows, which every shuffle shares.",
)
def count_wins(workflows: dict[str, Any], X: Any, y: Any, splitters: list[Any]) -> dict[str, Any]:
    wins = dict.fromkeys(workflows, 0)
    for folds in splitters:
        wins[evaluate(workflows, X, y, cv=folds, metrics="mse").best("mse")] += 1
    return wins


@count_wins.mistake("Those are shares. Return how many times each workflow won.")
def _shares(workflows: dict[str, Any], X: Any, y: Any, splitters: list[Any]) -> dict[str, Any]:
    wins = count_wins.solution(workflows, X, y, splitters)
    return {name: count / len(splitters) for name, count in wins.items()}


@count_wins.mistake("Every round used the same folds. Pass each splitter in turn as `cv`.")
def _same_folds(workflows: dict[str, Any], X: Any, y: Any, splitters: list[Any]) -> dict[str, Any]:
    return count_wins.solution(workflows, X, y, splitters[:1] * len(splitters))


@count_wins.mistake("You counted the highest MSE. The winner has the lowest.")
def _losers(workflows: dict[str, Any], X: Any, y: Any, splitters: list[Any]) -> dict[str, Any]:
    return {"mean": len(splitters)}


def _boston_predictions(pipeline: Any, k: int) -> dict[str, Any]:
    X, y = data.load_boston()
    try:
        with np.errstate(invalid="ignore", divide="ignore"):
            outcome = pipeline.fit(X[::2], y[::2]).predict(X[1::64])
    except (TypeError, ValueError) as error:  # how it fails tells the usual slips apart
        outcome = f"an error: {str(error).splitlines()[0]}"
    return {"the predictions for some Boston rows": outcome}


@exercise(
    cases=lambda: [(1,), (7,)],
    observe=_boston_predictions,
    hints=[
        "`make_pipeline` takes the three steps in the order in which they act.",
        "The steps are `FunctionTransformer(np.log1p)`, `StandardScaler()` and `KNeighborsRegressor(k)`.",
    ],
    reasoning="Logarithms come first, since scaling makes values negative. The scaler then learns "
    "its means and deviations from whichever rows the pipeline is fitted on.",
)
def logged_neighbours(k: int) -> Any:
    return make_pipeline(FunctionTransformer(np.log1p), StandardScaler(), KNeighborsRegressor(k))


@logged_neighbours.mistake("The scaling is missing, so the widest features decide who is near.")
def _unscaled(k: int) -> Any:
    return make_pipeline(FunctionTransformer(np.log1p), KNeighborsRegressor(k))


@logged_neighbours.mistake("The logarithms are missing. Make them the first step.")
def _unlogged(k: int) -> Any:
    return make_pipeline(StandardScaler(), KNeighborsRegressor(k))


@logged_neighbours.mistake(
    "Scaling first makes values negative, and some then have no logarithm. Swap the two steps."
)
def _scaled_first(k: int) -> Any:
    return make_pipeline(StandardScaler(), FunctionTransformer(np.log1p), KNeighborsRegressor(k))


@logged_neighbours.mistake("A bare function is not a step. Wrap it in `FunctionTransformer`.")
def _bare_function(k: int) -> Any:
    return make_pipeline(np.log1p, StandardScaler(), KNeighborsRegressor(k))


@logged_neighbours.mistake("That always uses five neighbours. Pass `k` on to the learner.")
def _default_k(k: int) -> Any:
    return logged_neighbours.solution(5)


def _streets() -> list[tuple[Array, Array, Array]]:
    world = Houses()
    new = world.sample(200, seed=9)[0]
    large = new[new[:, 0] > 180]
    # Nothing is asked of the last row, a typing slip, except that it leaves the others alone.
    with_a_slip = np.vstack([new[:60], [100, 2500]])
    return [
        (*world.sample(n, seed), X_test)
        for n, seed, X_test in [(300, 0, new), (320, 1, large), (340, 2, with_a_slip)]
    ]


def _beside_the_true_prices(predicted: Any, *arguments: Array) -> dict[str, str]:
    X_test = arguments[-1]
    misses = np.reshape(predicted, len(X_test)) - Houses.signal(X_test)
    misses = misses[X_test[:, 1] <= 3]
    if np.sqrt(np.mean(misses**2)) < 10:
        return {"the pricing": "close to the truth"}
    if abs(misses.mean()) < 20:
        return {"the pricing": "about right on average, but not house by house"}
    return {"the pricing": "far too low" if misses.mean() < 0 else "far too high"}


@exercise(
    cases=_streets,
    observe=_beside_the_true_prices,
    hints=[
        "Call it on Boston twice: for the first ten districts together, and for the first alone. Compare.",
        "A row's prediction should not depend on which other rows come with it. What is learned from `X_test`?",
        "Fit the scaler once, on the training rows. The test rows need only its `transform`.",
    ],
    reasoning="The scaler was fitted again on the test rows, so a street of large houses was scaled "
    "to look average. Shuffled folds hide this fault, because their test rows resemble the training "
    "rows. To catch it, predict one row alone and in company: the answers must agree.",
)
def line_and_neighbours(X_train: Array, y_train: Array, X_test: Array) -> Array:
    scaler = StandardScaler()
    known = scaler.fit_transform(X_train)
    new = scaler.transform(X_test)
    line = LinearRegression().fit(known, y_train)
    neighbours = KNeighborsRegressor().fit(known, y_train - line.predict(known))
    return line.predict(new) + neighbours.predict(new)


@line_and_neighbours.handed(
    "On a random batch of houses, it is about right on average. Asked about a street of large ones, it prices them far too low."
)
def _scaled_twice(X_train: Array, y_train: Array, X_test: Array) -> Array:
    scaler = StandardScaler()
    known = scaler.fit_transform(X_train)
    new = scaler.fit_transform(X_test)
    line = LinearRegression().fit(known, y_train)
    neighbours = KNeighborsRegressor().fit(known, y_train - line.predict(known))
    return line.predict(new) + neighbours.predict(new)


@line_and_neighbours.mistake(
    "One mistyped test row spoils the predictions for the others, so something is still learned from `X_test`."
)
def _scaled_together(X_train: Array, y_train: Array, X_test: Array) -> Array:
    scaler = StandardScaler().fit(np.vstack([X_train, X_test]))
    known, new = scaler.transform(X_train), scaler.transform(X_test)
    line = LinearRegression().fit(known, y_train)
    neighbours = KNeighborsRegressor().fit(known, y_train - line.predict(known))
    return line.predict(new) + neighbours.predict(new)


@line_and_neighbours.mistake(
    "The prices are about right on average, but house by house they are far from the truth. Keep "
    "the whole recipe: does it still have its neighbours, and the scaling that they need?"
)
def _not_scaled(X_train: Array, y_train: Array, X_test: Array) -> Array:
    line = LinearRegression().fit(X_train, y_train)
    neighbours = KNeighborsRegressor().fit(X_train, y_train - line.predict(X_train))
    return line.predict(X_test) + neighbours.predict(X_test)


add_quiz(
    "custom_workflows",
    question(
        "Which of these lines, inside a function workflow, leaks?",
        wrong(
            "`alpha = 0.01 * np.var(y_train)`",
            "It reads only the targets that this split has handed over for training.",
        ),
        right(
            "`alpha = 0.01 * np.var(y)`",
            "`y` is the notebook's whole target, test rows included. Python lets a function read it without a word.",
        ),
        wrong(
            "`centre = X_train.mean(axis=0)`",
            "The means come from the training rows. Subtracting them from the training and the test rows alike is just right.",
        ),
    ),
    question(
        "Tree A beats tree B in each of 100 reshuffles of the folds. What have you learned?",
        right(
            "A's lead on these rows is no accident of the folds.",
            "That is all that reshuffling can show, however often you do it.",
        ),
        wrong(
            "A will also beat B on any new sample of districts.",
            "All 100 shuffles used the same rows. A new sample may favour B.",
        ),
        wrong(
            "A's mean score is free of the winner's curse.",
            "Averaging removes the luck of the deal. The luck of the rows is still in the score.",
        ),
    ),
    question(
        "Your estimator's `__init__` builds its tree from `depth` at once. `fit` only trains that tree. What does `GridSearchCV` over `depth` do?",
        wrong(
            "It works, and saves building the tree in each fit.",
            "The tree was built with the old depth, before the search set the new one.",
        ),
        wrong(
            "It stops with an error about the depth.",
            "That would be kinder. It runs, and every candidate gets the same score.",
        ),
        right(
            "It scores the same tree every time.",
            "It changes `self.depth` after `__init__` has run, and the tree never hears of it. Build the tree in `fit`. (`grid` and `Tuned` make a further copy, which hides the fault.)",
        ),
    ),
    question(
        "You compare workflows on house prices in dollars and on heights in metres. Why not average each one's two MSEs?",
        wrong(
            "The two data sets may have different numbers of rows.",
            "MSE is already a mean per row. The trouble is its units.",
        ),
        right(
            "The prices would decide the result alone.",
            "Squared dollars dwarf squared metres. Compare within each data set, by rank or by R².",
        ),
        wrong(
            "MSE is biased upwards on the smaller targets.",
            "Each MSE is fine for its own data set. They just cannot be added.",
        ),
    ),
)
