"""The exercises and quiz of the lesson on generalisation bounds."""

from typing import Any

import numpy as np

from mlcourse import theory
from mlcourse.exercises import add_quiz, exercise, question, right, wrong

Array = np.ndarray


@exercise(
    cases=lambda: [
        (0.05, 1, 0.05),
        (0.05, 100, 0.05),
        (0.02, 30, 0.01),
        (0.1, 10**6, 0.1),
        (0.25, 1000, 2000 * np.exp(-12)),  # exactly 96 rows, with nothing to round
    ],
    hints=[
        "Square both sides of the formula for γ, and move n to the left.",
        "n = ln(2k/δ) / (2γ²). `np.log` is the natural logarithm, and `np.ceil` rounds up.",
    ],
    reasoning="Within 0.05, one model needs 738 rows and a hundred need 1,659. Models are cheap, as k sits inside the logarithm. Precision is dear: half the gap takes four times the rows.",
    tolerance=0,
)
def rows_for_promise(gap: float, k: int, delta: float) -> int:
    return int(np.ceil(np.log(2 * k / delta) / (2 * gap**2)))


@rows_for_promise.mistake("Rows come whole. Round up to the next whole number.")
def _unrounded(gap: float, k: int, delta: float) -> float:
    return np.log(2 * k / delta) / (2 * gap**2)


@rows_for_promise.mistake("Rounding down leaves you just short of the promise. Round up.")
def _rounded_down(gap: float, k: int, delta: float) -> int:
    return int(_unrounded(gap, k, delta))


@rows_for_promise.mistake("The nearest whole number can be one row short. Always round up.")
def _nearest(gap: float, k: int, delta: float) -> int:
    return round(_unrounded(gap, k, delta))


@rows_for_promise.mistake("If the formula gives a whole number, that is enough. Use `np.ceil`.")
def _always_one_more(gap: float, k: int, delta: float) -> int:
    return int(_unrounded(gap, k, delta)) + 1


@rows_for_promise.mistake("A gap can go either way, so the logarithm holds 2k, not k.")
def _one_sided(gap: float, k: int, delta: float) -> int:
    return rows_for_promise.solution(gap, k / 2, delta)


@rows_for_promise.mistake("Use the natural logarithm, `np.log`.")
def _base_ten(gap: float, k: int, delta: float) -> int:
    return int(np.ceil(np.log10(2 * k / delta) / (2 * gap**2)))


def _experiments() -> list[tuple[Any, ...]]:
    rng = np.random.default_rng(0)
    truths = [rng.uniform(0.2, 0.5, k) for k in (4, 10, 25)]
    drawn = [(rng.binomial(100, true, (40, len(true))) / 100, true, 0.09) for true in truths]
    # The worst gaps are 0.125, 0.25 and 0, all of which a float holds exactly.
    on_the_limit = np.array([(0.375, 0.25), (0.5, 0.5), (0.5, 0.25)])
    return [*drawn, (on_the_limit, np.array([0.5, 0.25]), 0.125)]


@exercise(
    cases=_experiments,
    hints=[
        "`np.abs(training - true)` holds the gap of every model in every training set.",
        "One model is enough to break the promise. Take the largest gap in each row, with `axis=1`.",
    ],
    reasoning="The promise is about all the models at once, so each training set is judged by its worst gap. That is what lets you pick a model after looking.",
)
def share_broken(training: Array, true: Array, gap: float) -> float:
    worst = np.abs(training - true).max(axis=1)
    return np.mean(worst > gap)


@share_broken.mistake(
    "That is the share of single models that miss. A training set fails if any of its models does."
)
def _each_model(training: Array, true: Array, gap: float) -> float:
    return np.mean(np.abs(training - true) > gap)


@share_broken.mistake("A gap that equals `gap` does not exceed it. Compare with `>`.")
def _limit_counts(training: Array, true: Array, gap: float) -> float:
    return np.mean(np.abs(training - true).max(axis=1) >= gap)


@share_broken.mistake("Gaps count in both directions. Take the absolute value.")
def _flattered_only(training: Array, true: Array, gap: float) -> float:
    return np.mean((true - training).max(axis=1) > gap)


@share_broken.mistake(
    "You took each model's worst training set. Take each training set's worst model."
)
def _wrong_axis(training: Array, true: Array, gap: float) -> float:
    return np.mean(np.abs(training - true).max(axis=0) > gap)


@exercise(
    cases=lambda: (
        [
            ({1: 0.4, 3: 0.3, 11: 0.12, 51: 0.02, 201: 0.0}, n, delta)
            for n, delta in [(500, 0.05), (20_000, 0.05), (10**7, 0.01)]
        ]
        + [({2: 0.3, 20: 0.1}, 5000, 0.05), ({20: 0.1, 2: 0.3}, 2000, 0.2)]
    ),
    hints=[
        "For each d, the ceiling is its training error plus `theory.vc_gap(n, d, ...)`.",
        "You rely on one promise for each family, so give each the chance `delta / len(errors)`.",
        "Keep the ceilings in a dict, and return the key with the smallest, together with that ceiling.",
    ],
    reasoning="This is structural risk minimisation. More rows pay for a richer family. The bound is so cautious, though, that it can hold on to a simple family long after held-out rows would have preferred a richer one.",
)
def safest_family(errors: dict[int, float], n: int, delta: float) -> tuple[int, float]:
    each = delta / len(errors)
    ceilings = {d: error + theory.vc_gap(n, d, each) for d, error in errors.items()}
    best = min(ceilings, key=lambda d: ceilings[d])
    return best, ceilings[best]


@safest_family.mistake("All the promises must hold at once. Share `delta` among the families.")
def _whole_delta(errors: dict[int, float], n: int, delta: float) -> tuple[int, float]:
    return safest_family.solution(errors, n, delta * len(errors))


@safest_family.mistake("The dimension is right. Return its ceiling too, as a pair.")
def _dimension_only(errors: dict[int, float], n: int, delta: float) -> int:
    return safest_family.solution(errors, n, delta)[0]


add_quiz(
    "generalization_bounds",
    question(
        "You try 10,000 lines, keep the one with the lowest training error, and apply Hoeffding's inequality with k = 1. What is wrong?",
        wrong(
            "Nothing, since only one line is kept.",
            "All 10,000 had the chance to be lucky, and you kept a lucky one.",
        ),
        wrong(
            "The lines' errors are not independent.",
            "The union bound never needs that. It is the rows that must be independent.",
        ),
        right(
            "The rows helped to choose the line.",
            "The inequality is for a model fixed in advance. Use k = 10,000, or score the winner on fresh rows.",
        ),
    ),
    question(
        "With 1,000 rows and 100 models, the promised gap is 0.064. Which change brings it to about 0.032?",
        right(
            "Using 4,000 rows in all", "The gap shrinks as 1/√n: four times the rows, half the gap."
        ),
        wrong("Comparing only 50 models", "k is inside a logarithm, so this gives 0.062."),
        wrong("Using 2,000 rows in all", "n is under a square root, so this gives 0.046."),
    ),
    question(
        "For your model, the VC bound on the gap comes to 1.7. What have you learned?",
        right(
            "Nothing about this model's gap.",
            "No gap can exceed 1 anyway. The model may be fine or dreadful, and a test set will say which.",
        ),
        wrong(
            "The model is overfitting badly.",
            "A bound is a ceiling. A high ceiling does not make the gap large.",
        ),
        wrong(
            "The rows cannot be independent.",
            "The formula uses only n, d and δ. It never looks at the rows.",
        ),
    ),
    question(
        "A million rows promise a gap below 0.02 for every line. Will the best line be a good classifier?",
        wrong(
            "Yes, its true error is below 0.02.",
            "It is the difference between two errors that is below 0.02.",
        ),
        wrong(
            "Yes, no classifier can do much better.",
            "No line can do much better. A curve or a tree might.",
        ),
        right(
            "It will if its training error is low.",
            "The bound says that training error can be believed. If no line suits the problem, both errors are high.",
        ),
    ),
)
