"""The exercises and quiz of the lesson on imperfect judges."""

from typing import Any

import numpy as np
import pandas as pd

from mlcourse.exercises import add_quiz, exercise, question, right, wrong

from .worlds import contest

Array = np.ndarray


@exercise(
    cases=lambda: [(0.67, 0.95, 0.25), (0.5, 0.8, 0.1), (0.9, 1.0, 0.0), (0.28, 0.9, 0.3)],
    hints=[
        "Write the reported score as `true * passes_right + (1 - true) * passes_wrong`.",
        "Collect the terms in `true`. It is multiplied by `passes_right - passes_wrong`.",
    ],
    reasoning="Dividing by the gap between the two rates magnifies any error in them, and can give "
    "a score below 0 or above 1. Both rates come from checked answers, so they do have errors.",
)
def score_behind(reported: float, passes_right: float, passes_wrong: float) -> float:
    return (reported - passes_wrong) / (passes_right - passes_wrong)


@score_behind.mistake("That runs the judge forwards again. Solve for the score that went in.")
def _forwards(reported: float, passes_right: float, passes_wrong: float) -> float:
    return reported * passes_right + (1 - reported) * passes_wrong


@score_behind.mistake("`passes_wrong` applies only to the wrong answers, not to all of them.")
def _wrong_share_of_all(reported: float, passes_right: float, passes_wrong: float) -> float:
    return (reported - passes_wrong) / passes_right


@score_behind.mistake("Some of the passes are wrong answers that fooled the judge. Allow for them.")
def _never_fooled(reported: float, passes_right: float, passes_wrong: float) -> float:
    return reported / passes_right


@exercise(
    cases=lambda: [
        (np.repeat([1, 0, -1], [3, 87, 10]), 0.03),
        (np.repeat([1, 0, -1], [2, 14, 4]), 0.11),
        (np.repeat([0, -1], [45, 5]), 0.05),
        (np.repeat([1, 0, -1], [1, 6, 1]), 0.098),
    ],
    hints=[
        "With n checks, the margin is `1.96 * np.sqrt(slips.var() / n)`. Solve for n.",
        "A fraction of a check is no use, so round up, with `np.ceil`.",
    ],
    reasoning="The cost is set by how much the slips vary. A judge that slips half as often needs "
    "about half as many checks, and half the margin needs four times as many.",
)
def checks_needed(slips: Array, margin: float) -> int:
    return int(np.ceil(slips.var() * (1.96 / margin) ** 2))


@checks_needed.mistake("Round up. With fewer checks, the margin is a little too wide.")
def _rounded_down(slips: Array, margin: float) -> int:
    return int(slips.var() * (1.96 / margin) ** 2)


@checks_needed.mistake("That makes one standard error equal to the margin. You need 1.96 of them.")
def _one_standard_error(slips: Array, margin: float) -> int:
    return int(np.ceil(slips.var() / margin**2))


_CONTESTS = [
    {"brisk": (0.7, 50), "florid": (0.45, 600)},
    {"first": (0.3, 500), "second": (0.5, 40), "third": (0.8, 150)},
    {"yew": (0.9, 10), "oak": (0.15, 120), "elm": (0.55, 350)},
]
_TRUTH = {model: accuracy for models in _CONTESTS for model, (accuracy, _) in models.items()}


def partly_checked(number: int, seed: int) -> pd.DataFrame:
    """Every answer in a contest has the judge's verdict, and some a checked one too."""
    table = contest(_CONTESTS[number], 12_000, seed)
    if number:  # the models need not be in order, nor have equally many answers
        table = table[3000 * number :].sample(frac=1, random_state=seed, ignore_index=True)
    checked = table["right"].sample(frac=0.2 + 0.1 * number, random_state=seed)
    return table[["model", "judge"]].assign(checked=checked)


def _against_the_truth(scores: Any, table: pd.DataFrame) -> dict[str, str]:
    facts = {}
    for model in table["model"].unique():
        miss = scores[model] - _TRUTH[model]
        if abs(miss) < 0.035:
            facts[f"the score of {model!r}"] = "near the truth"
        else:
            facts[f"the score of {model!r}"] = (
                f"{abs(miss):.2f} too {'high' if miss > 0 else 'low'}"
            )
    return facts


@exercise(
    cases=lambda: [(partly_checked(number, seed=number),) for number in range(len(_CONTESTS))],
    observe=_against_the_truth,
    hints=[
        "Subtracting one number from every score cannot change their order. What does it assume?",
        "Group the slips by model, as the verdicts are grouped.",
    ],
    reasoning="A judge's bias belongs to the judge and the model together. A correction that was "
    "measured on one model's answers, or on a mixture, does not carry over to another's.",
)
def fair_scores(table: pd.DataFrame) -> pd.Series:
    slips = table["checked"] - table["judge"]
    return table.groupby("model")["judge"].mean() + slips.groupby(table["model"]).mean()


@fair_scores.handed(
    "The scores are right on average, yet the judge's favourite is still flattered."
)
def _one_correction(table: pd.DataFrame) -> pd.Series:
    slips = table["checked"] - table["judge"]
    return table.groupby("model")["judge"].mean() + slips.mean()


@fair_scores.mistake(
    "Those are still nearly the judge's own scores. Let the checks correct them all."
)
def _only_the_checked_replaced(table: pd.DataFrame) -> pd.Series:
    return table["checked"].fillna(table["judge"]).groupby(table["model"]).mean()


add_quiz(
    "imperfect_judges",
    question(
        "About 6% of a benchmark's labels are wrong. A new model scores 0.98. What is the best reading?",
        wrong(
            "Its true accuracy must be even higher.",
            "A model that is always right would score only 0.94.",
        ),
        wrong(
            "Its true accuracy is 0.98, give or take the usual interval.",
            "The interval is for agreement with the key, which is not the truth.",
        ),
        right(
            "It repeats many of the key's mistakes.",
            "It must agree with at least two thirds of the wrong labels. Ask how it learnt them.",
        ),
    ),
    question(
        "An automatic judge marks 5,000 answers. You have it mark 500,000 instead. What happens?",
        wrong(
            "The judge's mistakes average out.",
            "Only if it happens to pass just as many wrong answers as it fails right ones.",
        ),
        right("The interval narrows around the same bias.", "More verdicts shrink only the luck."),
        wrong(
            "The interval becomes more likely to hold the truth.",
            "It becomes less likely, since it closes in on the wrong value.",
        ),
    ),
    question(
        "You can check 100 answers, to correct a judge by its mean slip. Which do you pick?",
        right("Any 100, at random", "Then their mean slip stands for all of the answers."),
        wrong(
            "Those on which the judge was least sure",
            "They hold more than their share of slips, so their plain mean misleads.",
        ),
        wrong(
            "Those that the judge failed",
            "You would find its harshness and none of its leniency.",
        ),
    ),
    question(
        "Two automatic judges have a kappa of 0.95 with each other. What has been shown?",
        wrong(
            "Both are nearly always right.",
            "Two copies of one bad judge would have a kappa of 1.",
        ),
        right(
            "One can mostly stand in for the other.",
            "Whether either can stand in for the truth takes checked answers to find out.",
        ),
        wrong(
            "They agree on exactly 95% of the answers.",
            "Kappa counts only the agreement beyond chance, so they agree on more than that.",
        ),
    ),
    question(
        "A judge is no better than a coin. You correct it by its mean slip on 100 checks, at full weight. What do you get?",
        wrong("A biased score", "The mean slip removes the bias of any judge, however poor."),
        wrong(
            "Just what the checks alone give",
            "That takes a weight of 0, which tuning would come close to.",
        ),
        right(
            "An honest but needlessly wide interval",
            "The coin's noise is added to that of the checks.",
        ),
    ),
)
