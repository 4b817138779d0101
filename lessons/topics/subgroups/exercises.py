"""The exercises and quiz of the lesson on subgroups."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mlcourse.exercises import add_quiz, exercise, question, right, wrong

Array = np.ndarray


def _mixes() -> list[tuple[Array, Array, dict[Any, float]]]:
    """A case to work by hand, then slices of any size, with names or numbers in any order."""
    rng = np.random.default_rng(0)
    cases = [(np.array([1, 0, 0, 0, 1, 1]), np.array(list("aaaabb")), {"a": 0.25, "b": 0.75})]
    for names in (np.array(["hard", "easy"]), np.array([30, 4, 12]), np.array(list("dbeac"))):
        which = rng.permutation(np.repeat(range(len(names)), rng.integers(5, 80, len(names))))
        shares = rng.multinomial(100, rng.dirichlet(np.ones(len(names)))) / 100
        mix = dict(zip(names.tolist(), shares.tolist()))
        cases.append((rng.binomial(1, rng.random(len(names))[which]), names[which], mix))
    return cases


@exercise(
    cases=_mixes,
    hints=[
        "The error rate of one slice is `wrong[slices == name].mean()`.",
        "Multiply each slice's error rate by its share in `mix`, and add them up.",
    ],
    reasoning="Scored at one mix, a model that is better in every slice must be better overall. "
    "The same sum predicts the error at a clinic whose mix differs from yours.",
)
def error_at_mix(wrong: Array, slices: Array, mix: dict[str, float]) -> float:
    return sum(share * wrong[slices == name].mean() for name, share in mix.items())


@error_at_mix.mistake("That is the error at the table's own mix. Weight the slices by `mix`.")
def _own_mix(wrong: Array, slices: Array, mix: dict[str, float]) -> float:
    return wrong.mean()


@error_at_mix.mistake("You gave every slice the same weight. Use the shares in `mix`.")
def _equal_mix(wrong: Array, slices: Array, mix: dict[str, float]) -> float:
    return error_at_mix.solution(wrong, slices, dict.fromkeys(mix, 1 / len(mix)))


@error_at_mix.mistake("You weighted the rows, so big slices still count for more. Average first.")
def _weighted_rows(wrong: Array, slices: Array, mix: dict[str, float]) -> float:
    return float(np.average(wrong, weights=[mix[name] for name in slices]))


class _Bank(NamedTuple):
    errors: tuple[float, float]  # the least and the greatest true error rate among its branches
    rows: tuple[int, int]  # the fewest and the most rows that a branch has
    listed: int
    by_name: bool = False
    in_order: bool = False


# Each bank is known by the number of its branches. In the last, luck plays almost no part, so no
# fixed discount on the forecast suits them all.
_BANKS = {
    1500: _Bank((0.2, 0.2), (16, 32), 200),
    1600: _Bank((0.05, 0.4), (16, 32), 250, by_name=True),
    1700: _Bank((0.01, 0.2), (20, 28), 300, in_order=True),
    300: _Bank((0.05, 0.7), (100, 200), 50),
}


@cache
def _true_errors(branches: int) -> pd.Series:
    rng, bank = np.random.default_rng(branches), _BANKS[branches]
    numbers = rng.choice(np.arange(1000, 10_000), branches, replace=False)
    names = [f"B{number}" for number in numbers] if bank.by_name else numbers
    return pd.Series(rng.uniform(*bank.errors, size=branches), index=names)


def branch_records(branches: int, seed: int) -> pd.DataFrame:
    """A row per prediction: the branch, and whether the model was wrong."""
    rng, bank, truth = np.random.default_rng(seed), _BANKS[branches], _true_errors(branches)
    rows = truth.repeat(rng.integers(*bank.rows, size=branches, endpoint=True))
    rows = rows.sort_index() if bank.in_order else rows.sample(frac=1, random_state=rng)
    return pd.DataFrame({"branch": rows.index, "wrong": rng.binomial(1, rows)})


def _next_month(result: Any, table: pd.DataFrame, k: int) -> dict[str, Any]:
    named, forecast = result
    if np.isnan(forecast):
        raise ValueError("The forecast is not a number. Did any rows go into it?")
    truth = _true_errors(table["branch"].nunique())
    chosen = truth.loc[list(named)]
    if abs(forecast - chosen.mean()) < 0.04:
        verdict = "near their true error"
    else:
        verdict = "too high" if forecast > chosen.mean() else "too low"
    stand_out = chosen.mean() > truth.mean() + 0.3 * truth.std() - 1e-9
    return {
        "the number of different branches named": chosen.index.nunique(),
        "the named branches": "among the worse ones"
        if stand_out
        else "little or no worse than the rest",
        "the forecast": verdict,
    }


@exercise(
    cases=lambda: [
        (branch_records(branches, seed), bank.listed)
        for seed, (branches, bank) in enumerate(_BANKS.items())
    ],
    observe=_next_month,
    hints=[
        "Suppose that all the branches were alike. What would this function forecast for the worst?",
        "The rows that chose the branches also measure them. Give those two jobs to different rows.",
    ],
    reasoning="A branch reaches the list partly by bad luck, and luck does not return next month. "
    "Rows that played no part in the choice measure it fairly. The price is a less exact list.",
)
def worst_branches(table: pd.DataFrame, k: int) -> tuple[Any, float]:
    find = table.sample(frac=0.5, random_state=0)
    confirm = table.drop(find.index)
    worst = find.groupby("branch")["wrong"].mean().nlargest(k).index
    return worst, confirm.loc[confirm["branch"].isin(worst), "wrong"].mean()


@worst_branches.handed(
    "At most of our banks, the branches on your list do better next month than you forecast."
)
def _chosen_and_measured_together(table: pd.DataFrame, k: int) -> tuple[Any, float]:
    worst = table.groupby("branch")["wrong"].mean().nlargest(k)
    return worst.index, worst.mean()


@worst_branches.mistake(
    "Where branches really differ, your forecast is too low. The worst of them are worse than average."
)
def _overall_error(table: pd.DataFrame, k: int) -> tuple[Any, float]:
    return _chosen_and_measured_together(table, k)[0], table["wrong"].mean()


@exercise(
    cases=lambda: [
        (0.2, 0.8, 2 / 3),
        (0.5, 0.8, 2 / 3),
        (0.05, 0.6, 0.3),
        (0.4, 0.9, 1.0),
        (0.7, 0.3, 0.85),
    ],
    hints=[
        "Picture one person in all. The ill who are flagged number `prevalence * sensitivity`.",
        "Divide that by the precision to get all who are flagged. The rest of them are well. What "
        "share of the well are they?",
    ],
    reasoning="Three of the four numbers fix the last. To match the North's sensitivity and "
    "precision, the South needs a false alarm rate of 0.4, against the North's 0.1.",
)
def forced_false_alarms(prevalence: float, sensitivity: float, precision: float) -> float:
    ill_and_flagged = prevalence * sensitivity
    well_and_flagged = ill_and_flagged / precision - ill_and_flagged
    return well_and_flagged / (1 - prevalence)


@forced_false_alarms.mistake("That is a share of everyone. The rate is a share of the well.")
def _share_of_everyone(prevalence: float, sensitivity: float, precision: float) -> float:
    return forced_false_alarms.solution(prevalence, sensitivity, precision) * (1 - prevalence)


@forced_false_alarms.mistake("That is a share of the flagged. The rate is a share of the well.")
def _share_of_flagged(prevalence: float, sensitivity: float, precision: float) -> float:
    return 1 - precision


add_quiz(
    "subgroups",
    question(
        "Two models are scored on the same rows. A beats B among the men, and among the women, and there is nobody else. By which metric could B still win overall?",
        right(
            "AUC",
            "It also counts pairs of one man and one woman, which neither slice holds.",
        ),
        wrong(
            "Accuracy",
            "Overall accuracy averages the slices with the same weights for both models.",
        ),
        wrong(
            "Mean squared error",
            "It is a mean over rows, so a model that wins in each slice wins overall.",
        ),
    ),
    question(
        "The 95% intervals for two slices' accuracies overlap a little. What follows?",
        right(
            "Little. Find the gap's own interval.",
            "It shows both whether there is a gap, and how large it could be.",
        ),
        wrong(
            "The model treats them alike.",
            "No interval can show that, and a wide one allows a large gap.",
        ),
        wrong(
            "The gap is not significant at the 5% level.",
            "Two margins combine to less than their sum, so the gap may still be clear of zero.",
        ),
    ),
    question(
        "A slice holds 600 scans of 12 patients, and each patient's scans are all read rightly or all wrongly. How many independent rows is it worth?",
        right(
            "About 12",
            "After a patient's first scan, the other 49 tell you nothing new. The design effect is about 50.",
        ),
        wrong("About 50", "That is the design effect. Divide the rows by it."),
        wrong(
            "All 600, if none was trained on",
            "Holding them out keeps the score fair. It does not make them independent.",
        ),
    ),
    question(
        "You search 60 small slices and find one with twice the overall error. What comes next?",
        wrong(
            "Report it, with the interval from its own rows.",
            "That interval does not know that you looked at 59 others and kept the worst.",
        ),
        wrong(
            "Dismiss it, since one slice had to come last.",
            "It may be luck, but it may be a real failure. You do not know yet.",
        ),
        right(
            "Measure it on rows that you did not search.",
            "A real fault shows again, and bad luck usually does not.",
        ),
    ),
    question(
        "Two districts differ in prevalence. A test has a sensitivity of 0.9 and a false alarm rate of 0.05 in both. Where is its precision higher?",
        wrong(
            "Where the illness is rarer",
            "There the few true cases are swamped by false alarms from the many who are well.",
        ),
        right(
            "Where the illness is commoner",
            "There are more ill people to flag rightly, and fewer well ones to flag wrongly.",
        ),
        wrong(
            "Nowhere, since it is the same test",
            "Precision depends on who is tested as well as on the test.",
        ),
    ),
    question(
        "A model is never told anyone's age. What does that guarantee about the young and the old?",
        right(
            "Nothing",
            "Keep the column for the evaluation, even if you keep it from the model.",
        ),
        wrong(
            "Equal selection rates",
            "Other features, such as wages, differ with age and carry it in.",
        ),
        wrong(
            "Equal sensitivity",
            "Our clinic's model never saw age, and was far less accurate for children.",
        ),
    ),
)
