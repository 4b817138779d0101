"""The exercises and quiz of the lesson on random forests."""

from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression

from mlcourse import simulate
from mlcourse.exercises import add_quiz, exercise, question, right, wrong

Array = np.ndarray


@exercise(
    # The last two land exactly on the limit, in numbers that floats hold without rounding.
    cases=lambda: [(0.3, 0.1), (0.07, 0.05), (0.6, 0.02), (0.9, 0.5), (0.5, 0.25), (0.25, 0.5)],
    hints=[
        "The floor is e·ρ, and the part above it is e·(1 − ρ)/B. Their ratio has no e in it.",
        "Solve (1 − ρ) / (ρ·B) ≤ slack for B, and round up.",
    ],
    reasoning="The less alike the trees, the lower the floor, and the more trees it takes to get near it.",
)
def trees_needed(rho: float, slack: float) -> int:
    return int(np.ceil((1 - rho) / (rho * slack)))


@trees_needed.mistake("Round up: with one tree fewer, the error is still too high.")
def _rounded_down(rho: float, slack: float) -> int:
    return int((1 - rho) / (rho * slack))


@trees_needed.mistake("The nearest whole number can be one tree short. Always round up.")
def _nearest(rho: float, slack: float) -> int:
    return round((1 - rho) / (rho * slack))


@trees_needed.mistake("When the formula gives a whole number, that many trees are already enough.")
def _always_one_more(rho: float, slack: float) -> int:
    return int((1 - rho) / (rho * slack)) + 1


@trees_needed.mistake("Trees come whole. Round up to the next whole number.")
def _not_rounded(rho: float, slack: float) -> float:
    return (1 - rho) / (rho * slack)


@trees_needed.mistake("The slack is a share of the floor, e·ρ. You took a share of e.")
def _share_of_one_tree(rho: float, slack: float) -> int:
    return int(np.ceil((1 - rho) / slack))


def _shuffles() -> list[tuple[Any, ...]]:
    world, rng = simulate.Gauges(features=4), np.random.default_rng(0)
    forest = RandomForestRegressor(10, random_state=0).fit(*world.sample(60))
    X, y = world.sample(40, seed=3)
    misled = LinearRegression().fit(X, -y)  # shuffling helps this one, so the rise is negative
    return [
        (forest, *world.sample(40, seed=1), [0], rng.permutation(40)),
        (forest, *world.sample(40, seed=2), [1, 2, 3], rng.permutation(40)),
        (misled, X, y, [0, 2], rng.permutation(40)),
    ]


@exercise(
    cases=_shuffles,
    hints=[
        "Work on `X.copy()`, so that you can still score the rows as they were.",
        "`shuffled[:, columns] = X[order][:, columns]` moves those columns and leaves the rest.",
    ],
    reasoning="Columns that can stand in for each other may each look idle. Shuffled together, they leave the model with no stand-in.",
)
def joint_importance(model: Any, X: Array, y: Array, columns: list[int], order: Array) -> float:
    shuffled = X.copy()
    shuffled[:, columns] = X[order][:, columns]
    return np.mean((model.predict(shuffled) - y) ** 2) - np.mean((model.predict(X) - y) ** 2)


@joint_importance.mistake("That is the error after shuffling. Subtract the error before it.")
def _no_baseline(model: Any, X: Array, y: Array, columns: list[int], order: Array) -> float:
    before = np.mean((model.predict(X) - y) ** 2)
    return joint_importance.solution(model, X, y, columns, order) + before


@joint_importance.mistake(
    "Your rise is always 0. Do both errors come from the same table? Shuffle a copy of `X`."
)
def _no_copy(model: Any, X: Array, y: Array, columns: list[int], order: Array) -> float:
    return 0.0


@joint_importance.mistake("Keep the sign. If the shuffle happens to help, the rise is below zero.")
def _unsigned(model: Any, X: Array, y: Array, columns: list[int], order: Array) -> float:
    return abs(joint_importance.solution(model, X, y, columns, order))


@joint_importance.mistake("Your shuffle runs backwards. Row `i` takes from row `order[i]`.")
def _backwards(model: Any, X: Array, y: Array, columns: list[int], order: Array) -> float:
    return joint_importance.solution(model, X, y, columns, np.argsort(order))


@joint_importance.mistake(
    "That is the sum of each column's own rise. Shuffle them all in the same copy."
)
def _one_at_a_time(model: Any, X: Array, y: Array, columns: list[int], order: Array) -> float:
    return sum(joint_importance.solution(model, X, y, [column], order) for column in columns)


@joint_importance.mistake("You shuffled every column. Move only those in `columns`.")
def _all_columns(model: Any, X: Array, y: Array, columns: list[int], order: Array) -> float:
    return joint_importance.solution(model, X, y, list(range(X.shape[1])), order)


@exercise(
    cases=lambda: [
        (*simulate.Gauges(broken=broken).sample(80, seed=broken), options)
        for broken, options in [(0, [2, 12]), (11, [1, 9]), (11, [3, 9, 1])]
    ],
    hints=[
        "Pass `oob_score=True`. After `fit`, read `oob_prediction_`.",
        "Keep each option's mean squared miss in a dict, and return the key with the smallest, and its value.",
    ],
    reasoning="One fit per candidate is enough, with no folds. The winner's out-of-bag error is flattered by the choice, like any winner's, so it still needs a test.",
)
def best_by_out_of_bag(X: Array, y: Array, options: list[int]) -> tuple[int, float]:
    errors = {}
    for m in options:
        forest = RandomForestRegressor(50, max_features=m, oob_score=True, random_state=0)
        errors[m] = np.mean((forest.fit(X, y).oob_prediction_ - y) ** 2)
    best = min(errors, key=lambda m: errors[m])
    return best, errors[best]


def _forests(X: Array, y: Array, options: list[int]) -> dict[int, Any]:
    return {
        m: RandomForestRegressor(50, max_features=m, oob_score=True, random_state=0).fit(X, y)
        for m in options
    }


@best_by_out_of_bag.mistake(
    "That is the training error: `predict` asks the trees that saw the row too. Use `oob_prediction_`."
)
def _training_error(X: Array, y: Array, options: list[int]) -> tuple[int, float]:
    errors = {m: np.mean((f.predict(X) - y) ** 2) for m, f in _forests(X, y, options).items()}
    return min(errors.items(), key=lambda pair: pair[1])


@best_by_out_of_bag.mistake(
    "`oob_score_` is an R², not an error. Work out the MSE from `oob_prediction_`."
)
def _lowest_r2(X: Array, y: Array, options: list[int]) -> tuple[int, float]:
    scores = {m: forest.oob_score_ for m, forest in _forests(X, y, options).items()}
    return min(scores.items(), key=lambda pair: pair[1])


@best_by_out_of_bag.mistake("The value is right. Return its out-of-bag MSE too, as a pair.")
def _value_only(X: Array, y: Array, options: list[int]) -> int:
    return best_by_out_of_bag.solution(X, y, options)[0]


@best_by_out_of_bag.mistake("That is a position in `options`. Return the value at that position.")
def _position(X: Array, y: Array, options: list[int]) -> tuple[int, float]:
    best, error = best_by_out_of_bag.solution(X, y, options)
    return options.index(best), error


add_quiz(
    "random_forests",
    question(
        "Each of 500 trees has an MSE of 0.4, and the correlation between them is 0.25. What MSE should you expect of 5,000 such trees?",
        right(
            "About 0.1, the same as with 500",
            "The floor is 0.4 × 0.25, and 500 trees are already within 1% of it.",
        ),
        wrong(
            "More than 0.4, as the forest starts to overfit",
            "More rounds of boosting can overfit. A forest's extra trees only steady an average.",
        ),
        wrong(
            "Almost 0, as their misses cancel",
            "Only the part that the trees do not share cancels.",
        ),
    ),
    question(
        "Three of 300 features carry all the signal. How will a forest do with one feature per split?",
        right(
            "Badly, as most splits are made on noise.",
            "A split is offered a useful feature once in a hundred times. Offer it many more.",
        ),
        wrong(
            "Well, as its trees have the least in common.",
            "Trees that all miss the signal share that miss, and averaging cannot remove it.",
        ),
        wrong(
            "Badly, as each tree sees only one feature.",
            "The draw is made afresh at every split, so one tree uses many features.",
        ),
    ),
    question(
        "A patient's random id number ranks third by impurity importance. What is the likeliest reason?",
        wrong(
            "The forest has too few trees to rank features.",
            "This is a bias. More trees only measure it more precisely.",
        ),
        wrong(
            "It must be related to the target in a curved way.",
            "Random numbers are unrelated to it in every way. Impurity importance rewards fitting noise as well.",
        ),
        right(
            "It offers many places to cut the training rows.",
            "Some of those cuts help by luck. Shuffle the column in held-out rows, and the error should barely move.",
        ),
    ),
    question(
        "Shuffling a column in the held-out rows leaves the error unchanged. What have you learned?",
        wrong(
            "The column says nothing about the target.",
            "It may say a lot that the model gets from other columns instead.",
        ),
        wrong(
            "Changing it in real life would have no effect.",
            "That is a claim about causes, which no score of a predictor can settle.",
        ),
        right(
            "This model gains nothing from the column.",
            "Importance describes one fitted model. Another model might lean on that column heavily.",
        ),
    ),
)
