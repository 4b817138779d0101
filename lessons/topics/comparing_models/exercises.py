"""The exercises and quiz of the lesson on comparing models."""

from typing import Any

import numpy as np
from scipy import stats

from mlcourse.evaluation.significance import corrected_t
from mlcourse.exercises import add_quiz, exercise, question, right, wrong

Array = np.ndarray
Interval = tuple[float, float]


@exercise(
    cases=lambda: [
        (np.array([0.02, 0.04, 0, 0.03, 0.01]), 80, 20),
        (np.array([-1.5, 0.5, -2, -3, 1, -0.5, -2.5, -1]), 70, 30),
    ],
    hints=[
        "J is `len(differences)`, and s is `differences.std(ddof=1)`.",
        "Multiply the corrected standard error by `stats.t.ppf(0.975, J - 1)`. Go that far to each side of the mean.",
    ],
    reasoning="The interval leaves out zero exactly when p is under 0.05. It also says how large the difference might be, which p does not.",
)
def difference_interval(differences: Array, n_train: int, n_test: int) -> Interval:
    J = len(differences)
    se = differences.std(ddof=1) * np.sqrt(1 / J + n_test / n_train)
    reach = stats.t.ppf(0.975, J - 1) * se
    return differences.mean() - reach, differences.mean() + reach


def _scaled(factor: float, differences: Array, n_train: int, n_test: int) -> Array:
    ends = np.array(difference_interval.solution(differences, n_train, n_test))
    return ends.mean() + factor * (ends - ends.mean())


@difference_interval.mistake("That is the naive interval. Add `n_test / n_train` under the root.")
def _naive(differences: Array, n_train: int, n_test: int) -> Interval:
    return difference_interval.solution(differences, n_train, 0)


@difference_interval.mistake("The ratio is test rows to training rows, not to all rows.")
def _share_of_all_rows(differences: Array, n_train: int, n_test: int) -> Interval:
    return difference_interval.solution(differences, n_train + n_test, n_test)


@difference_interval.mistake("NumPy's `std` divides by J. Pass `ddof=1` for the sample deviation.")
def _population_deviation(differences: Array, n_train: int, n_test: int) -> Array:
    return _scaled(np.sqrt(1 - 1 / len(differences)), differences, n_train, n_test)


@difference_interval.mistake("A 95% interval leaves 2.5% in each tail, so ask `ppf` for 0.975.")
def _one_tail(differences: Array, n_train: int, n_test: int) -> Array:
    one, two = stats.t.ppf([0.95, 0.975], len(differences) - 1)
    return _scaled(one / two, differences, n_train, n_test)


@difference_interval.mistake("There are J − 1 degrees of freedom, not J.")
def _too_free(differences: Array, n_train: int, n_test: int) -> Array:
    used, due = stats.t.ppf(0.975, [len(differences), len(differences) - 1])
    return _scaled(used / due, differences, n_train, n_test)


@difference_interval.mistake(
    "1.96 suits a great many differences. For J of them, ask `stats.t.ppf`."
)
def _normal(differences: Array, n_train: int, n_test: int) -> Array:
    due = stats.t.ppf(0.975, len(differences) - 1)
    return _scaled(1.96 / due, differences, n_train, n_test)


@difference_interval.mistake("The ends are right, but the lower one should come first.")
def _reversed(differences: Array, n_train: int, n_test: int) -> Array:
    return _scaled(-1, differences, n_train, n_test)


@exercise(
    cases=lambda: [
        (np.array([0.04, 0.001, 0.3, 0.015]),),
        (np.array([0.03, 0.04, 0.02]),),
        (np.array([0.045, 0.02, 0.004]),),
        (np.array([0.011, 0.6, 0.002, 0.024, 0.02]),),
        (np.array([0.04, 0.025]),),
        (np.array([0.05, 0.001]),),
        (np.array([0.01, 0.2, 0.01, 0.01]),),
    ],
    hints=[
        "Loop over `sorted(p_values)`, and keep count of those that have passed.",
        "When `passed` have gone through, the next must be under `0.05 / (len(p_values) - passed)`.",
        "Leave the loop with `break` at the first failure.",
    ],
    reasoning="Once a difference is accepted as real, there is one fewer chance of a false alarm, so the next hurdle can be easier.",
)
def holm_survivors(p_values: Array) -> int:
    passed = 0
    for p in sorted(p_values):
        if p >= 0.05 / (len(p_values) - passed):
            break
        passed += 1
    return passed


@holm_survivors.mistake(
    "You divide by m every time, which is Bonferroni's stricter method. Holm's divisor falls by one at each step."
)
def _bonferroni(p_values: Array) -> int:
    return int(np.sum(p_values < 0.05 / len(p_values)))


@holm_survivors.mistake("Stop at the first failure. No larger p-value may pass after it.")
def _never_stops(p_values: Array) -> int:
    return int(np.sum(np.sort(p_values) < 0.05 / np.arange(len(p_values), 0, -1)))


@holm_survivors.mistake("A p-value must be under its hurdle. One that equals it fails.")
def _ties_pass(p_values: Array) -> int:
    return int(np.cumprod(np.sort(p_values) <= 0.05 / np.arange(len(p_values), 0, -1)).sum())


@holm_survivors.mistake("Sort the p-values first: the smallest meets the strictest hurdle.")
def _unsorted(p_values: Array) -> int:
    return int(np.cumprod(p_values < 0.05 / np.arange(len(p_values), 0, -1)).sum())


@exercise(
    # Rules of thumb from the normal curve miss at 14 or at 17.
    cases=lambda: [(6,), (10,), (14,), (17,), (25,), (100,)],
    hints=[
        "Try each number of wins in turn, from `disagreements // 2` up to and including `disagreements`.",
        "The p-value is `stats.binomtest(wins, disagreements).pvalue`. Return at the first one under 0.05.",
    ],
    reasoning="It takes 9 wins of 10, 61 of 100 and 532 of 1,000. Wins must exceed losses by about twice the square root of the number of disagreements.",
)
def wins_needed(disagreements: int) -> int:
    return next(
        wins
        for wins in range(disagreements // 2, disagreements + 1)
        if stats.binomtest(wins, disagreements).pvalue < 0.05
    )


@wins_needed.mistake(
    "Your answer is always 0. Winning no rows gives a small p too, but for the other model. Start your search from half."
)
def _from_zero(disagreements: int) -> int:
    return 0


@wins_needed.mistake("That is a one-sided test. Either model might have won, so count both tails.")
def _one_sided(disagreements: int) -> int:
    return int(stats.binom.isf(0.05, disagreements, 0.5)) + 1


STUDIES = 500


def _contests() -> list[tuple[Array, Array, float]]:
    """Studies in which the corrected standard error is exact. Leads are in units of it."""
    designs: list[tuple[list[float], int, float]] = [
        ([0] * 25, 30, 1 / 9),
        ([0] * 5, 50, 1 / 4),
        ([0], 30, 1 / 2),
        ([2.8], 100, 1 / 9),
        ([0, 0, 5, 0, -5, 0], 30, 1 / 9),
        ([-5, -5], 30, 1 / 4),
    ]
    rng, contests = np.random.default_rng(0), []
    for leads, splits, test_to_train in designs:
        shape = (1 + len(leads), STUDIES, splits)
        difficulty = rng.normal(size=shape[1:])  # of each split, for all the workflows
        luck_of_rows = rng.normal(size=(*shape[:2], 1)) * np.sqrt(test_to_train)
        se = np.sqrt(2 * (1 / splits + test_to_train))
        true = se * np.reshape([0, *leads], (-1, 1, 1))
        scores = 0.7 + 0.03 * (true + difficulty + luck_of_rows + rng.normal(size=shape))
        contests.append((scores[0], scores[1:], test_to_train))
    return contests


def _long_run(announced: Any, baseline: Array, challengers: Array, _: float) -> dict[str, str]:
    share = np.reshape(np.asarray(announced), STUDIES).astype(bool).mean()
    # Over so many studies, the mean scores show whether any challenger is truly better.
    if challengers.mean(axis=(1, 2)).max() - baseline.mean() < 0.02:
        rate = "about 5% at most" if share < 0.07 else "well over 5%"
        return {"the share of studies with a false announcement": rate}
    found = "most of them" if share > 0.7 else "too few"
    return {"the studies that announce a truly better challenger": found}


@exercise(
    cases=_contests,
    observe=_long_run,
    hints=[
        "The test is the right one for a single challenger. How was this one chosen?",
        "Every challenger had a chance to be lucky, although only one is tested. Count the chances.",
        "The first of Holm's hurdles is 0.05 divided by `len(challengers)`.",
    ],
    reasoning="Only one test was run, but picking the best challenger was a look at all of them. The hurdle must allow for every comparison that could have been announced. A fixed stricter hurdle will not do: it is too easy for many challengers, or too hard for one.",
)
def new_champions(baseline: Array, challengers: Array, test_to_train: float) -> Any:
    best = challengers.mean(axis=2).argmax(axis=0)
    differences = challengers[best, np.arange(len(best))] - baseline
    test = corrected_t(differences, test_to_train)
    return (test["difference"] > 0) & (test["p"] < 0.05 / len(challengers))


@new_champions.handed(
    "In some contests where no challenger is better, far more than 5% of studies announce one."
)
def _as_if_alone(baseline: Array, challengers: Array, test_to_train: float) -> Any:
    best = challengers[challengers.mean(axis=2).argmax(axis=0), np.arange(len(baseline))]
    return new_champions.solution(baseline, best[None], test_to_train)


@new_champions.mistake(
    "False announcements are rare enough now. But in each contest with a truly better challenger, too few studies announce one."
)
def _never(baseline: Array, challengers: Array, test_to_train: float) -> Any:
    return np.zeros(len(baseline), dtype=bool)


@new_champions.mistake(
    "False announcements are rare enough now. But when there is one challenger, and it is truly better, too few studies announce it."
)
def _fixed_hurdle(baseline: Array, challengers: Array, test_to_train: float) -> Any:
    best = challengers[challengers.mean(axis=2).argmax(axis=0), np.arange(len(baseline))]
    test = corrected_t(best - baseline, test_to_train)
    return (test["difference"] > 0) & (test["p"] < 0.002)


add_quiz(
    "comparing_models",
    question(
        "Ten-fold cross-validation gives a naive p of 0.30. After 50 repeats on the same rows it is 0.0001. What was learned?",
        wrong(
            "The difference is real, and one repeat was too few to show it.",
            "Two equally good workflows behave in just this way. The naive test counts the same rows again and again.",
        ),
        wrong(
            "The difference grew as the repeats were added.",
            "The mean difference only settles down. It is the naive standard error that shrinks.",
        ),
        right(
            "One workflow suits these particular rows better.",
            "Repeats remove the luck of the shuffle. The luck of which rows were collected is untouched.",
        ),
    ),
    question(
        "A new workflow gains 3 points of accuracy, with a corrected interval from −6 to +12. What should the report say?",
        right(
            "These rows cannot tell which is better.",
            "Give the interval, so that readers can see that a large gain and a fair loss both remain possible.",
        ),
        wrong(
            "The two workflows are equally good.",
            "A gain of 10 points fits these data as well as a loss of 4. Failing to find a difference does not show that there is none.",
        ),
        wrong(
            "The new workflow is slightly better.",
            "It may be, but the interval also allows a loss of 6 points.",
        ),
    ),
    question(
        "On 1,000 test rows, A is right on 910 and B on 900. Is McNemar's p under 0.05?",
        wrong(
            "No: one point is within the noise of either score.",
            "That ignores the pairing. If B never gets a row that A misses, ten wins to none is strong evidence.",
        ),
        wrong(
            "Yes: 1,000 rows are plenty for one point.",
            "Only the rows where they disagree count, and 55 wins to 45 is ordinary coin tossing.",
        ),
        right(
            "It depends on how often they disagree.",
            "Ten wins and no losses give p = 0.002. With 55 wins and 45 losses the lead is the same, but p is 0.37.",
        ),
    ),
    question(
        "In a critical-difference diagram, one bar joins A and B, and another joins B and C. No bar joins A and C. What follows?",
        wrong(
            "All three are equal, since A equals B and B equals C.",
            "A bar does not mean equal. Two gaps that are each too small to detect can add up to one that is not.",
        ),
        right(
            "A and C differ, and B's place is unsettled.",
            "B may be as good as A, as poor as C, or between them. More data sets would be needed to say.",
        ),
        wrong(
            "A beat C on every one of the data sets.",
            "The diagram shows mean ranks. A can lose here and there and still be well ahead on average.",
        ),
    ),
)
