"""The exercises and quiz of the lesson on prediction intervals."""

import math
from typing import Any

import numpy as np
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GroupShuffleSplit, train_test_split
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor

from mlcourse.exercises import add_quiz, exercise, question, right, wrong

from .worlds import Schools

Array = np.ndarray


@exercise(
    cases=lambda: [(90,), (50,), (99,), (70,), (85,), (97,), (20,)],
    hints=[
        "The rank must be no more than n. The widest finite band uses the largest miss, and covers n / (n + 1).",
        "Solve n / (n + 1) ≥ percent / 100 for n, and round up. Or count upwards from 1 until the rank fits.",
    ],
    reasoning="With n misses, a new one is the largest of all once in n + 1 times. No finite band "
    "can promise more than that allows, so 99% takes 99 rows.",
)
def fewest_calibration_rows(percent: int) -> int:
    return math.ceil(percent / (100 - percent))


@fewest_calibration_rows.mistake("That is n + 1, which counts the new row too.")
def _with_the_new_row(percent: int) -> int:
    return math.ceil(100 / (100 - percent))


@fewest_calibration_rows.mistake("Round up. With one row fewer, the rank does not exist.")
def _rounded_down(percent: int) -> int:
    return percent // (100 - percent)


@fewest_calibration_rows.mistake(
    "Your idea is right, but in floating point 0.9 / (1 - 0.9) is a hair over 9. Work in whole percentages."
)
def _in_shares(percent: int) -> int:
    share = percent / 100
    return math.ceil(share / (1 - share))


def _grouped_misses() -> list[tuple[Array, Array, int]]:
    rng = np.random.default_rng(0)
    cases = []
    for names, counts, percent in [
        (np.array([1, 2, 3]), [19, 9, 32], 90),
        (np.array(["north", "south"]), [3, 26], 80),
        (np.array([4, 7]), [199, 10], 95),
        (np.array(["b", "c", "a", "d"]), [12, 40, 25, 7], 60),
    ]:
        groups = rng.permutation(np.repeat(names, counts))
        # Some misses are negative, as those of a quantile band are.
        cases.append((rng.exponential(10, len(groups)) - rng.uniform(0, 30), groups, percent))
    return cases


@exercise(
    cases=_grouped_misses,
    hints=[
        "Loop over `np.unique(groups)`. One group's misses are `misses[groups == group]`.",
        "Each group has its own n, and so its own rank. `conformal_cutoff` works that out for you.",
    ],
    reasoning="Each group now has the promise to itself. It pays with fewer calibration rows, so "
    "its coverage varies more, and a tiny group gets an endless band.",
)
def cutoffs_by_group(misses: Array, groups: Array, percent: int) -> dict[Any, float]:
    cutoffs = {}
    for group in np.unique(groups).tolist():
        own = np.sort(misses[groups == group])
        rank = math.ceil((len(own) + 1) * percent / 100)
        cutoffs[group] = own[rank - 1] if rank <= len(own) else np.inf
    return cutoffs


@cutoffs_by_group.mistake("A plain percentile is a little too small. Use the conformal rank.")
def _percentile(misses: Array, groups: Array, percent: int) -> dict[Any, float]:
    return {group: np.percentile(misses[groups == group], percent) for group in np.unique(groups)}


@cutoffs_by_group.mistake("Every group has the same cutoff. Give each only its own misses.")
def _pooled(misses: Array, groups: Array, percent: int) -> dict[Any, float]:
    (cutoff,) = cutoffs_by_group.solution(misses, np.zeros(len(misses)), percent).values()
    return dict.fromkeys(np.unique(groups), cutoff)


# Each survey is known by the number of its rows. A line gains nothing from having met a pupil's
# classmates, so no fixed padding of the misses suits all three.
SURVEYS = {
    15_000: (Schools(5), KNeighborsRegressor(2)),
    12_000: (Schools(4, scale=10), DecisionTreeRegressor(min_samples_leaf=2, random_state=0)),
    6_000: (Schools(3, scale=0.1), LinearRegression()),
}


def _surveys() -> list[tuple[Any, Array, Array, Array]]:
    """Rows in random order, from schools that are known by numbers, or in one survey by names."""
    rng, cases = np.random.default_rng(0), []
    for (n, (world, model)), named in zip(SURVEYS.items(), [False, True, False]):
        (X, y), order = world.sample(n), rng.permutation(n)
        school = rng.permutation(n)[world.groups(n)]
        school = np.char.add("school ", school.astype(str)) if named else school
        cases.append((model, X[order], y[order], school[order]))
    return cases


def _band_facts(result: Any, given: Any, X: Array, y: Array, school: Array) -> dict[str, str]:
    model, misses = result
    X_new, y_new = Schools(1, SURVEYS[len(y)][0].scale).sample(3000, seed=1)
    coverage = np.mean(np.abs(y_new - model.predict(X_new)) <= np.percentile(misses, 90))
    if 0.82 <= coverage <= 0.96:
        verdict = "about 90%"
    elif coverage > 0.9:
        verdict = "above 96%"
    else:
        verdict = "below 82%"
    return {
        "the kind of model": type(model).__name__,
        "the coverage of a 90% band at new schools": verdict,
        "whether every miss is 0 or more": str(np.min(misses) >= 0),
    }


@exercise(
    cases=_surveys,
    observe=_band_facts,
    hints=[
        "A calibration row must be as strange to the model as a future row. Has the model met its classmates?",
        "Hold out whole schools. `next(GroupShuffleSplit().split(X, y, school))` gives the two sets of rows.",
    ],
    reasoning="A pupil whose classmates were in the training rows is easy to predict, so those "
    "misses are too small for a new school. Calibrate on the kind of stranger that you will meet.",
)
def model_and_misses(model: Any, X: Array, y: Array, school: Array) -> tuple[Any, Array]:
    train, held_out = next(GroupShuffleSplit(random_state=0).split(X, y, school))
    model.fit(X[train], y[train])
    return model, np.abs(y[held_out] - model.predict(X[held_out]))


@model_and_misses.handed(
    "With our two flexible models, a 90% band from these misses covers under 82% at new schools."
)
def _pupils_shuffled(model: Any, X: Array, y: Array, school: Array) -> tuple[Any, Array]:
    X_train, X_held, y_train, y_held = train_test_split(X, y, random_state=0)
    model.fit(X_train, y_train)
    return model, np.abs(y_held - model.predict(X_held))


@model_and_misses.mistake(
    "A 90% band from these misses covers over 96% at new schools. Return the misses as they are."
)
def _padded(*arguments: Any) -> tuple[Any, Array]:
    model, misses = model_and_misses.solution(*arguments)
    return model, 3 * misses


add_quiz(
    "prediction_intervals",
    question(
        "You go from 1,000 calibration rows to a million. What happens to a 90% band?",
        wrong(
            "It shrinks to about a thirtieth of its width.",
            "An interval for a score would. A single case keeps all of its own noise.",
        ),
        right(
            "It hardly changes.",
            "The cutoff was already near the true 90th percentile of the misses. Only a better model narrows it.",
        ),
        wrong(
            "Its coverage climbs towards 100%.",
            "Its coverage settles ever closer to 90%.",
        ),
    ),
    question(
        "You wrap split conformal prediction around a model that always predicts zero. What do you get?",
        wrong(
            "A narrow band with poor coverage",
            "The calibration misses are large, so the cutoff is large.",
        ),
        right(
            "The promised coverage, from a wide band",
            "The argument never asked for a good model. That is why you must report the width too.",
        ),
        wrong(
            "An endless band, since no cutoff will do",
            "That comes from too few calibration rows, whatever the model.",
        ),
    ),
    question(
        "A 90% conformal band for recovery time was calibrated on all of a hospital's patients. What does it promise patients over 85?",
        right(
            "Nothing in particular",
            "Measure their coverage, or give them a cutoff of their own.",
        ),
        wrong(
            "That 90% of them will be covered",
            "The 90% is an average over all patients. The misses may gather in one group.",
        ),
        wrong(
            "More than 90%, since they are few",
            "A small group is the easiest to fail without spoiling the average.",
        ),
    ),
    question(
        "Prediction sets for a disease that 2% of patients have are built with one cutoff, and cover 95%. What share of the ill have the disease in their set?",
        right(
            "Perhaps none",
            "Sets that always say “well” would cover 98%. Give each class its own cutoff.",
        ),
        wrong("About 95%", "That is the share of all patients, and 98% of them are well."),
        wrong(
            "At least 90%, as the sets widen when in doubt",
            "A model that finds a disease unlikely for everyone is never in doubt.",
        ),
    ),
    question(
        "You try forty models, and keep the one with the smallest cutoff on the calibration rows. Does its promise hold?",
        wrong(
            "Yes, since none of them was fitted to those rows.",
            "Choosing is a kind of fitting. The winner was picked partly for its lucky misses.",
        ),
        wrong(
            "No, it will tend to cover more.",
            "The smallest of forty cutoffs is too small, if anything.",
        ),
        right(
            "No, it will tend to cover less.",
            "This is the winner's curse again. Choose first, and then calibrate on fresh rows.",
        ),
    ),
)
