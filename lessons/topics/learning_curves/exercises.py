"""The exercises and quiz of the lesson on learning curves."""

from functools import cache
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, ShuffleSplit, learning_curve
from sklearn.tree import DecisionTreeRegressor

from mlcourse.exercises import add_quiz, exercise, question, right, wrong

from .worlds import FadingFeatures

Array = np.ndarray

# Each study is known by the number of its features: its world, its learner and its sizes.
STUDIES = {
    20: (FadingFeatures(20, noise=1), LinearRegression(), [60, 150, 500]),
    2: (FadingFeatures(2, noise=1.5), DecisionTreeRegressor(random_state=0), [200, 400]),
    5: (FadingFeatures(5, noise=0.2), LinearRegression(), [100, 300]),
}


def _tables() -> list[tuple[Any, Array, Array, list[int]]]:
    """Tables sorted up the target, down it, and not at all, so that no fixed discount suits."""
    cases = []
    for (world, model, sizes), direction in zip(STUDIES.values(), [1, -1, 0]):
        X, y = world.sample(3 * sizes[-1])
        order = np.argsort(direction * y, kind="stable")
        cases.append((model, X[order], y[order], sizes))
    return cases


@cache
def _true_curve(features: int) -> Array:
    world, model, sizes = STUDIES[features]
    errors = [
        [world.true_error(clone(model).fit(*world.sample(n, seed)), 2000) for n in sizes]
        for seed in range(1, 7)
    ]
    return np.mean(errors, axis=0)


def _curve_facts(errors: Any, model: Any, X: Array, y: Array, sizes: list[int]) -> dict[str, Any]:
    errors = np.asarray(errors, dtype=float)
    facts: dict[str, Any] = {"the number of errors": len(errors)}
    for size, error, truth in zip(sizes, errors, _true_curve(X.shape[1])):
        if truth / 1.5 <= error <= truth * 1.5:
            verdict = "near the true MSE"
        elif error > truth:
            verdict = "far too high"
        else:
            verdict = "far too low"
        facts[f"the error at {size} rows"] = verdict
    facts["whether the error changes with the size"] = bool(errors[0] != errors[-1])
    return facts


@exercise(
    cases=_tables,
    observe=_curve_facts,
    hints=[
        "Nothing promises that a table's rows come in random order. Which rows make up the smallest training set?",
        "`learning_curve` takes the *first* rows of each training set. `KFold` lists them in the table's order, even with `shuffle=True`. `ShuffleSplit` does not.",
        "`learning_curve` has its own `shuffle=True`, but with `cv=5` each fold still holds out one block of the table. The held-out rows must be a random sample too.",
    ],
    reasoning="Two of our tables are sorted by the target, so their first rows all come from one end. Each "
    "size must be a random sample. Otherwise the curve shows the cure of a lopsided sample, and "
    "credits it to the number of rows.",
)
def error_by_size(model: Any, X: Array, y: Array, sizes: list[int]) -> Array:
    splits = ShuffleSplit(random_state=0)
    _, _, scores = learning_curve(
        model, X, y, train_sizes=sizes, cv=splits, scoring="neg_mean_squared_error"
    )
    return -scores.mean(axis=1)


def _curve(model: Any, X: Array, y: Array, sizes: list[int], cv: Any) -> tuple[Array, Array]:
    """The training and the held-out MSE at each size."""
    _, train, test = learning_curve(
        model, X, y, train_sizes=sizes, cv=cv, scoring="neg_mean_squared_error"
    )
    return -train.mean(axis=1), -test.mean(axis=1)


@error_by_size.handed(
    "On two of our three tables, this curve has errors far above those that so many rows really give."
)
def _in_table_order(model: Any, X: Array, y: Array, sizes: list[int]) -> Array:
    return _curve(model, X, y, sizes, cv=5)[1]


@error_by_size.mistake(
    "On two of our three tables, the error at the smallest size is still far too high. Which rows does that size get?"
)
def _only_the_folds_shuffled(model: Any, X: Array, y: Array, sizes: list[int]) -> Array:
    return _curve(model, X, y, sizes, KFold(5, shuffle=True, random_state=0))[1]


@error_by_size.mistake("All your errors are far too low. Return the MSE itself, not its negative.")
def _negated(*arguments: Any) -> Array:
    return -error_by_size.solution(*arguments)


@exercise(
    cases=lambda: [
        (np.array([50, 100, 200]), np.array([0.42, 0.29, 0.21]), 0.15, 1400),
        (np.array([20, 40, 80, 160]), np.array([9.0, 6.5, 4.0, 3.4]), 2.5, 500),
        (np.array([100, 400]), np.array([0.2, 0.1]), 0.0, 1600),
        (np.array([900, 30, 250, 70]), np.array([12.4, 31.0, 14.9, 26.5]), 11.0, 120),
    ],
    hints=[
        "Take the floor off the errors before the logarithm, and put it back at the end.",
        "Fit `np.polyfit(np.log(sizes), np.log(errors - floor), 1)`. Read the line at `np.log(rows)`, and undo the logarithm with `np.exp`.",
    ],
    reasoning="Only the part above the floor can shrink. A few early points fit many floors about "
    "equally well, so give the forecasts of several as a range.",
)
def extend_curve(sizes: Array, errors: Array, floor: float, rows: int) -> float:
    line = np.polyfit(np.log(sizes), np.log(errors - floor), 1)
    return floor + float(np.exp(np.polyval(line, np.log(rows))))


@extend_curve.mistake("That is the part above the floor. Add the floor back.")
def _floor_not_restored(sizes: Array, errors: Array, floor: float, rows: int) -> float:
    return extend_curve.solution(sizes, errors, floor, rows) - floor


@extend_curve.mistake("Your curve heads for zero, whatever the floor. Subtract the floor first.")
def _no_floor(sizes: Array, errors: Array, floor: float, rows: int) -> float:
    return extend_curve.solution(sizes, errors, 0, rows)


@extend_curve.mistake("You add the floor at the end, but never took it off the errors.")
def _floor_only_added(sizes: Array, errors: Array, floor: float, rows: int) -> float:
    return floor + extend_curve.solution(sizes, errors, 0, rows)


@exercise(
    cases=lambda: [(0.02, 0.1, 2.8), (0.011, 0.07, 2.8), (0.07, 0.2, 2), (0.25, 0.3125, 2)],
    hints=[
        "You need gap ≥ z · √(variance / n). Square both sides, and solve for n.",
        "n is `(z / gap) ** 2 * (disagreement - gap**2)`, rounded up.",
    ],
    reasoning="The gap is squared, so half the gap takes about four times the rows. Models that "
    "seldom disagree are cheaper to tell apart, because rows on which they agree add no noise.",
)
def rows_to_tell_apart(gap: float, disagreement: float, z: float) -> int:
    variance = disagreement - gap**2
    return np.ceil(variance * (z / gap) ** 2)


@rows_to_tell_apart.mistake("Round up. With one row fewer, the gap falls just short.")
def _rounded_down(gap: float, disagreement: float, z: float) -> int:
    return int((disagreement - gap**2) * (z / gap) ** 2)


@rows_to_tell_apart.mistake("Close. The variance is the disagreement less the gap squared.")
def _rough_variance(gap: float, disagreement: float, z: float) -> int:
    return np.ceil(disagreement * (z / gap) ** 2)


add_quiz(
    "learning_curves",
    question(
        "For least squares, the training error is 0.30, the held-out error is 0.31, and both curves are flat. You need 0.20. What is worth trying?",
        wrong(
            "Ten times the rows, for the same learner",
            "This learner's flexibility is fixed, and its curves have all but met. More rows can win only about 0.01.",
        ),
        right(
            "Better features, or a more flexible learner",
            "What remains is bias or noise. Flexibility attacks the first, and new features can explain what looked like the second.",
        ),
        wrong(
            "A stronger penalty",
            "A penalty lowers variance, and there is hardly any left to lower.",
        ),
    ),
    question(
        "A forest has a training error near 0 and a held-out error of 0.20. Where will more rows take it?",
        wrong(
            "To about 0.10, half-way between the two",
            "That is roughly true of least squares. A forest's training error stays near 0 whatever the noise.",
        ),
        wrong(
            "To nearly 0, given enough of them",
            "No number of rows takes a learner below the noise floor.",
        ),
        right(
            "The gap cannot say. Look at the slope.",
            "A forest memorises its rows at every size, so its two curves need never meet. See whether the held-out curve is still falling.",
        ),
    ),
    question(
        "Least squares with 200 features gets worse as your table grows from 120 rows to 190. What is the likeliest cause?",
        right(
            "The rows now nearly equal the features.",
            "The fit is forced through every row with little freedom to spare. Tune a penalty.",
        ),
        wrong(
            "The new rows were badly measured.",
            "They could be, but rows no noisier than the old ones would do the same. Only a target with no noise at all is spared.",
        ),
        wrong(
            "The learner has started to underfit.",
            "Its training error is still zero. The trouble is variance.",
        ),
    ),
    question(
        "You have 100 scans from each of 20 patients, and the model is for new patients. With half of each patient's scans, it does just as well. What does that show?",
        wrong(
            "More data of any kind would be wasted.",
            "Both training sets held the same 20 people. You have not tried fewer people.",
        ),
        wrong(
            "The model has reached the noise floor.",
            "A flat curve can also come from bias, or from rows that repeat one another.",
        ),
        right(
            "More scans of them would add little.",
            "To learn what more patients would add, train on 5, 10 and 15 of them.",
        ),
    ),
    question(
        "You chose a tree's depth on 300 rows, and now have 30,000. What about the depth?",
        wrong(
            "Keep it, since the world has not changed.",
            "The best setting depends on the number of rows as well as on the world.",
        ),
        right(
            "Tune it again, and expect a deeper tree.",
            "More rows make variance cheaper, so you can afford to remove more bias.",
        ),
        wrong(
            "Lower it, since there are more rows to overfit.",
            "More rows make a tree of a given depth overfit less.",
        ),
    ),
)
