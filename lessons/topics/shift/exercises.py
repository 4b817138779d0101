"""The exercises and quiz of the lesson on shift."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import KFold, LeaveOneGroupOut, cross_val_score

from mlcourse.exercises import add_quiz, exercise, question, right, wrong

Array = np.ndarray


@exercise(
    cases=lambda: [
        (np.array([1.0, 2, 6]), np.array([0.5, 0.5, 0.5])),
        (np.array([0.1, 0.4, 0.2, 0.9]), np.array([0.2, 0.5, 0.1, 0.9])),
        (np.array([3.0, 1]), np.array([0.75, 0.0])),
    ],
    hints=[
        "A row's weight is its odds of being new: `p_new / (1 - p_new)`.",
        "`np.average` takes `weights=`. The effective rows are the square of the weights' sum, "
        "divided by the sum of their squares.",
    ],
    reasoning="Multiplying every weight by one number changes neither answer. That is why it does "
    "not matter whether the alarm saw as many new rows as old ones. On `line` you get 1.35, "
    "which is near the truth by luck: it rests on 13 effective rows.",
)
def reweighted_error(losses: Array, p_new: Array) -> tuple[float, float]:
    weights = p_new / (1 - p_new)
    return np.average(losses, weights=weights), weights.sum() ** 2 / np.sum(weights**2)


@reweighted_error.mistake("You weighted by the probability. The weight is the odds, p / (1 − p).")
def _probabilities(losses: Array, p_new: Array) -> tuple[float, float]:
    return reweighted_error.solution(losses, p_new / (1 + p_new))


@reweighted_error.mistake("Divide the weighted sum by the sum of the weights, not by the rows.")
def _not_normalised(losses: Array, p_new: Array) -> tuple[float, float]:
    return np.mean(losses * p_new / (1 - p_new)), reweighted_error.solution(losses, p_new)[1]


@exercise(
    cases=lambda: [
        (np.array([0.5, 0.2, 0.9]), 0.5, 0.1),
        (np.array([0.1, 0.0, 1.0, 0.4]), 0.1, 0.3),
        (np.array([0.3, 0.6]), 0.25, 0.25),
    ],
    hints=[
        "Scale the chance of illness, `p`, by `new / old`. What should scale `1 - p`?",
        "The two scaled chances no longer add up to 1. Divide the first by their sum.",
    ],
    reasoning="The order of the rows is unchanged, and so is the AUC. Only the probabilities move, "
    "and with them every decision that rests on a threshold.",
)
def at_new_prevalence(p: Array, old: float, new: float) -> Array:
    ill = p * new / old
    well = (1 - p) * (1 - new) / (1 - old)
    return ill / (ill + well)


@at_new_prevalence.mistake("You scaled the chance of illness alone. The well have changed too.")
def _ill_alone(p: Array, old: float, new: float) -> Array:
    return p * new / old


@at_new_prevalence.mistake("The odds change by the ratio of the two odds, not of the two shares.")
def _ratio_of_shares(p: Array, old: float, new: float) -> Array:
    return p * new / (p * new + (1 - p) * old)


@at_new_prevalence.mistake("Your correction runs backwards: `old` and `new` have changed places.")
def _backwards(p: Array, old: float, new: float) -> Array:
    return at_new_prevalence.solution(p, new, old)


# For each set of columns: how far apart each puts the classes at the largest site, and elsewhere.
_SEPARATIONS = {
    ("heat", "noise", "shake"): [(4.0, -0.3), (1.2, 1.2), (0.4, 0.4)],
    ("colour", "size", "weight"): [(0.9, 0.9), (0.0, 0.0), (3.5, -0.3)],
    ("current", "speed"): [(0.7, 0.7), (2.2, 2.2)],
}


def factory_records(columns: tuple[str, ...], seed: int) -> tuple[pd.DataFrame, list[str]]:
    """Parts from one large factory and three small ones, and the names of the sensors."""
    rng = np.random.default_rng(seed)
    largest, *others = rng.permutation(list("ABCD"))
    site = np.repeat([largest, *others], [3600, 400, 400, 400])
    table = pd.DataFrame({"site": site, "faulty": rng.integers(2, size=len(site))})
    for column, (at_largest, elsewhere) in zip(columns, _SEPARATIONS[columns]):
        separation = np.where(site == largest, at_largest, elsewhere)
        table[column] = rng.normal(size=len(site)) + separation * (table["faulty"] - 0.5)
    # In some tables the sites are mixed, so that no plain split holds one out by accident.
    order = rng.permutation(len(site)) if seed % 2 == 0 else np.argsort(site, kind="stable")
    return table.iloc[order].reset_index(drop=True), list(columns)


def _at_a_new_factory(result: Any, table: pd.DataFrame, sensors: list[str]) -> dict[str, str]:
    sensor, promise = result
    separations = dict(zip(sensors, _SEPARATIONS[tuple(sensors)]))
    accuracy = ndtr(separations[sensor][1] / 2)
    if abs(promise - accuracy) < 0.04:
        verdict = "near the truth"
    else:
        verdict = "too high" if promise > accuracy else "too low"
    return {"the sensor to install": sensor, "the promised accuracy": verdict}


@exercise(
    cases=lambda: [factory_records(columns, seed) for seed, columns in enumerate(_SEPARATIONS)],
    observe=_at_a_new_factory,
    hints=[
        "`table['site'].value_counts()` would show that one factory made most of the parts. Which "
        "factory do shuffled folds speak for?",
        "Test on a factory that the model has not seen: `LeaveOneGroupOut`, with `groups=`.",
    ],
    reasoning="One sensor was superb at the largest factory and useless at the others. Holding out "
    "each factory in turn rehearses the move, and gives each an equal say.",
)
def sensor_for_new_site(table: pd.DataFrame, sensors: list[str]) -> tuple[str, float]:
    model, y = LinearDiscriminantAnalysis(), table["faulty"]
    folds = list(LeaveOneGroupOut().split(table, groups=table["site"]))
    scores = pd.Series({s: cross_val_score(model, table[[s]], y, cv=folds).mean() for s in sensors})
    return scores.idxmax(), scores.max()


@sensor_for_new_site.handed(
    "At the new factory, the sensor that you chose can do worse than a coin."
)
def _shuffled(table: pd.DataFrame, sensors: list[str]) -> tuple[str, float]:
    model, y = LinearDiscriminantAnalysis(), table["faulty"]
    folds = KFold(4, shuffle=True, random_state=0)
    scores = pd.Series({s: cross_val_score(model, table[[s]], y, cv=folds).mean() for s in sensors})
    return scores.idxmax(), scores.max()


add_quiz(
    "shift",
    question(
        "Your alarm's AUC has stayed near 0.5 all year. What may you conclude?",
        right(
            "The alarm found no change in the features.",
            "That is all that it looks at. Only fresh labels can vouch for the score.",
        ),
        wrong(
            "The model is as accurate as it ever was.",
            "The rule may have changed under features that look the same.",
        ),
        wrong(
            "The alarm is broken.",
            "An AUC of 0.5 is what a sound alarm gives when old and new rows are alike.",
        ),
    ),
    question(
        "The alarm's AUC is 1.00, and one of its columns is the date. What should you do first?",
        wrong(
            "Withdraw the model.",
            "A loud alarm shows that something differs, and not that harm was done.",
        ),
        right(
            "Run it again without the date.",
            "New rows always have new dates. If the model uses the date, it is extrapolating too.",
        ),
        wrong(
            "Reweight the old rows by their odds of being new.",
            "No old row looks at all new, so there is nothing to reweight.",
        ),
    ),
    question(
        "A disease becomes three times as common, and looks as it always did. Which of a fixed classifier's scores changes?",
        wrong("Sensitivity", "It is measured among the ill alone, and they are as before."),
        wrong("AUC", "It compares an ill row with a well one, however many there are of each."),
        right("Precision", "More of those who are flagged are now ill."),
    ),
    question(
        "Importance weights on 2,000 test rows leave 12 effective rows. What does the weighted error tell you?",
        wrong(
            "Next year's error, as precisely as 2,000 rows can",
            "Nearly all of the weight sits on about a dozen of them.",
        ),
        wrong(
            "That the rule has changed",
            "Weights come from the features alone, so they know nothing of the rule.",
        ),
        right(
            "Little: it may be far out, either way",
            "The new rows lie where you have hardly tested. Get labels from there.",
        ),
    ),
    question(
        "Every day you run a test that rings by luck one time in twenty. This month it rang once. What do you make of it?",
        wrong(
            "Something changed, with 95% certainty.",
            "The one in twenty is for a single day, and you looked on thirty.",
        ),
        right(
            "It is about what luck would give.",
            "Thirty quiet days bring 1.5 false alarms on average. Set the limit for the whole period that you will watch.",
        ),
        wrong(
            "Nothing changed.",
            "A small, lasting change can hide in every single day. A running total would show it.",
        ),
    ),
)
