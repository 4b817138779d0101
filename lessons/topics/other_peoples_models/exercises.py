"""The exercises and quiz of the lesson on other people's models."""

from typing import Any

import numpy as np
import pandas as pd

from mlcourse.exercises import add_quiz, exercise, question, right, wrong


def _grouped_values(seed: int) -> tuple[pd.Series, pd.Series]:
    """Uneven groups in no order, named by numbers or by words, that share more or less luck."""
    rng = np.random.default_rng(seed)
    count, shared = [6, 25, 11, 40][seed], [2, 0.7, 0, 0.3][seed]
    group = rng.choice(count, 8 * count, p=rng.dirichlet(np.full(count, 2)))
    values = shared * rng.normal(size=count)[group] + rng.normal(size=len(group))
    values = [values > -0.5, np.sign(values.round()), 3 + values, values > 1][seed].astype(float)
    names = rng.permutation(1000)[group] if seed % 2 else [f"r{g}" for g in group]
    index = rng.permutation(len(group)) + 100 * seed
    return pd.Series(values, index), pd.Series(names, index)


@exercise(
    cases=lambda: [_grouped_values(seed) for seed in range(4)],
    hints=[
        "Start with `surplus = values - values.mean()`. `surplus.groupby(groups).sum()` gives a total for each group.",
        "The design effect is the sum of the squared totals over the sum of the squared surpluses. Divide the number of rows by it.",
    ],
    reasoning="If a group's rows are all high or all low, their surpluses pile up before they are squared, and the rows are worth few. If they are unrelated, the two sums are about equal.",
)
def rows_worth(values: pd.Series, groups: pd.Series) -> float:
    surplus = values - values.mean()
    effect = (surplus.groupby(groups).sum() ** 2).sum() / (surplus**2).sum()
    return len(values) / effect


@rows_worth.mistake("That is the design effect itself. Divide the number of rows by it.")
def _the_effect(values: pd.Series, groups: pd.Series) -> float:
    return len(values) / rows_worth.solution(values, groups)


@rows_worth.mistake("That is the number of groups, which is right only if their rows are copies.")
def _the_groups(values: pd.Series, groups: pd.Series) -> float:
    return groups.nunique()


@rows_worth.mistake("Subtract the overall mean before you total and square.")
def _uncentred(values: pd.Series, groups: pd.Series) -> float:
    return len(values) * (values**2).sum() / (values.groupby(groups).sum() ** 2).sum()


def _offers() -> list[tuple[float, float, float]]:
    """Every place that an interval can have beside 0 and the gain that pays, in no order."""
    rng = np.random.default_rng(0)
    places = [(1.1, 1.6), (0.3, 0.9), (0.8, 2.5), (-0.6, 0.7), (-0.4, 1.2), (-2, -0.5), (0.1, 1.1)]
    places += [(-0.2, 3), (2, 6), (1.02, 1.05), (0.95, 0.99)]
    worths = rng.choice([0.005, 0.02, 0.08, 0.3, 4], len(places))
    offers = [(low * worth, high * worth, worth) for (low, high), worth in zip(places, worths)]
    return [tuple(round(float(v), 6) for v in offers[i]) for i in rng.permutation(len(offers))]  # type: ignore[misc]


@exercise(
    cases=_offers,
    hints=[
        "The truth may lie anywhere from `low` to `high`. Would you act in the same way at both ends?",
        "Zero plays no part. Compare both ends with `worth`.",
    ],
    reasoning="A gain can be certain and too small to pay for, and an interval that holds 0 can still settle the matter. More rows are worth buying only while the two ends call for different decisions.",
)
def buy_or_not(low: float, high: float, worth: float) -> str:
    if low > worth:
        return "buy"
    if high < worth:
        return "decline"
    return "test more"


@buy_or_not.mistake("That asks whether there is any gain. The shop needs one above `worth`.")
def _against_zero(low: float, high: float, worth: float) -> str:
    return buy_or_not.solution(low, high, 0)


@buy_or_not.mistake("That decides by the middle of the interval. The truth may be at either end.")
def _by_the_middle(low: float, high: float, worth: float) -> str:
    return "buy" if (low + high) / 2 > worth else "decline"


@buy_or_not.mistake("If even `high` would not pay, there is no need to test more.")
def _declines_only_losses(low: float, high: float, worth: float) -> str:
    return "buy" if low > worth else "decline" if high < 0 else "test more"


def _two_halves(seed: int) -> tuple[pd.DataFrame, pd.DataFrame, list[float], float]:
    """Two tables from a model that is too sure or too timid, for a rare or a common class."""
    rng = np.random.default_rng(seed)
    lean, boldness, false_alarm = [(0.5, 3, 9), (-1.5, 0.6, 0.25), (0, 2, 2.7), (1.5, 4, 4)][seed]
    tables = []
    for n in rng.integers(50, 140, 2):
        odds = rng.normal(lean, 1.5, n)
        positive = (rng.logistic(size=n) < odds).astype(int)
        network = 1 / (1 + np.exp(-boldness * odds))
        tables.append(pd.DataFrame({"positive": positive, "network": network}))
    spread = np.linspace(-1.5, 2.5, 5 + seed) * boldness + rng.normal(0, 0.3, 5 + seed)
    thresholds = rng.permutation(1 / (1 + np.exp(-spread))).round(5).tolist()
    return tables[0], tables[1], thresholds, false_alarm


def _cost(table: pd.DataFrame, threshold: float, false_alarm: float) -> float:
    flagged, positive = table["network"] > threshold, table["positive"] == 1
    return (false_alarm * (flagged & ~positive) + (~flagged & positive)).mean()


@exercise(
    cases=lambda: [_two_halves(seed) for seed in range(4)],
    hints=[
        "Start with the mean cost of one table at one threshold, as the lesson's `cost` does.",
        "Find the threshold that is cheapest on `first`. Then work out that threshold's cost on `second`.",
    ],
    reasoning="A threshold is a setting like any other, so the rows that chose it flatter it. Reviews that had no say in the choice price it fairly.",
)
def price_of_best_threshold(
    first: pd.DataFrame, second: pd.DataFrame, thresholds: list[float], false_alarm: float
) -> float:
    costs = np.zeros((2, len(thresholds)))
    for i, table in enumerate([first, second]):
        for j, threshold in enumerate(thresholds):
            quoted, happy = table["network"] > threshold, table["positive"] == 1
            costs[i, j] = (false_alarm * (quoted & ~happy) + (~quoted & happy)).mean()
    return costs[1, costs[0].argmin()]


@price_of_best_threshold.mistake("That is the cost on `first`, which chose the threshold.")
def _on_first(first: Any, second: Any, thresholds: list[float], false_alarm: float) -> float:
    return price_of_best_threshold.solution(first, first, thresholds, false_alarm)


@price_of_best_threshold.mistake("That lets `second` choose the threshold as well as price it.")
def _on_second(first: Any, second: Any, thresholds: list[float], false_alarm: float) -> float:
    return price_of_best_threshold.solution(second, second, thresholds, false_alarm)


@price_of_best_threshold.mistake("That is the threshold from the formula. Choose one on `first`.")
def _by_formula(first: Any, second: Any, thresholds: list[float], false_alarm: float) -> float:
    return _cost(second, false_alarm / (false_alarm + 1), false_alarm)


def _delivery(seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """What was sent and what came back, with few or many rows skipped, in another order."""
    rng = np.random.default_rng(seed)
    n, skipped, accuracy = [(40, 0.3, 0.9), (25, 0, 0.7), (90, 0.1, 0.55), (60, 0.5, 0.8)][seed]
    ids = rng.permutation(500)[:n] if seed % 2 else [f"s{i}" for i in rng.permutation(n)]
    labels = np.array([[0, 1], ["bad", "good"], [0, 1, 2], ["no", "yes"]][seed])
    truth = rng.choice(len(labels), n, p=rng.dirichlet(np.full(len(labels), 4)))
    said = (truth + (rng.random(n) > accuracy)) % len(labels)
    sent = pd.DataFrame({"id": ids, "truth": labels[truth]})
    returned = pd.DataFrame({"id": ids, "said": labels[said]})[rng.random(n) >= skipped]
    return sent, returned.sample(frac=1, random_state=seed, ignore_index=True)


@exercise(
    cases=lambda: [_delivery(seed) for seed in range(4)],
    hints=[
        "Compare `len(both)` with `len(sent)`. Where have the other rows gone?",
        "At worst every skipped row is wrong, and at best every one is right. Both are shares of all the rows sent.",
    ],
    reasoning="A merge drops unmatched rows without a word, and the vendor chose which they are. The range is as wide as the share skipped, and more rows will not narrow it.",
)
def accuracy_range(sent: pd.DataFrame, returned: pd.DataFrame) -> tuple[float, float]:
    both = sent.merge(returned, on="id")
    hits, skipped = (both["truth"] == both["said"]).sum(), len(sent) - len(both)
    return hits / len(sent), (hits + skipped) / len(sent)


@accuracy_range.handed("A vendor can raise both of your figures by answering fewer rows.")
def _only_the_answered(sent: pd.DataFrame, returned: pd.DataFrame) -> tuple[float, float]:
    both = sent.merge(returned, on="id")
    accuracy = (both["truth"] == both["said"]).mean()
    return accuracy, accuracy


@accuracy_range.mistake("The lowest is right. For the highest, count every skipped row as right.")
def _half_mended(sent: pd.DataFrame, returned: pd.DataFrame) -> tuple[float, float]:
    return accuracy_range.solution(sent, returned)[0], _only_the_answered(sent, returned)[1]


add_quiz(
    "other_peoples_models",
    question(
        "A file has 5,000 scans of 100 patients. The design effect of a model's accuracy is 1.2. What is it for the model's gain on a rival?",
        right(
            "It must be measured afresh",
            "It depends on how alike a patient's rows are in the very thing that is averaged.",
        ),
        wrong(
            "1.2, since the patients are the same",
            "In our reviews it was several times as large for one gain as for the accuracy.",
        ),
        wrong(
            "50, the number of scans a patient",
            "That would need all of a patient's scans to give the same result.",
        ),
    ),
    question(
        "A model's gain on your present system has the interval −0.01 to 0.02. Changing over pays only above 0.05. What now?",
        right(
            "Keep the present system.",
            "Even the hopeful end would not pay, so the sign of the gain does not matter.",
        ),
        wrong(
            "Test more rows, until 0 is outside the interval.",
            "That might settle which is better. It is unlikely to change what you do.",
        ),
        wrong(
            "Change, since the new model is probably a little better.",
            "It may be, but not by enough.",
        ),
    ),
    question(
        "A vendor's file shows 0.97, with a narrow interval, good calibration and no weak slice. What does that say about whether the model was trained on these rows?",
        wrong(
            "It was not, or its calibration would be poor.",
            "A model that remembers the answers can be both sure and right.",
        ),
        wrong(
            "It was, since 0.97 is too good to be true.",
            "Some tasks are easy. A high score is a reason to ask, and no proof.",
        ),
        right(
            "Nothing certain",
            "The file would look the same if the model were simply good. Test it on rows that the vendor cannot have seen.",
        ),
    ),
    question(
        "A vendor answers 800 of your 1,000 rows, and is right on 720. You need an answer to every row. Which accuracy do you report?",
        wrong(
            "0.90, with an interval for 800 rows",
            "That holds for the rows that the vendor chose, which may be the easy ones.",
        ),
        wrong(
            "0.90, with a wider interval to allow for the rest",
            "The doubt is not a matter of luck, and it does not lie evenly about 0.90.",
        ),
        right(
            "From 0.72 to 0.92, until it answers the rest",
            "Those are the worst and the best that the 200 could turn out, before any allowance for luck.",
        ),
    ),
)
