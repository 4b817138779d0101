"""The exercises and quiz of the lesson on other people's code."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd
from scipy.stats import norm
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB

from mlcourse.exercises import add_quiz, exercise, question, right, wrong

from .clinic import patients

Array = np.ndarray
Analysis = Callable[[pd.DataFrame, pd.Series], float]
OTHER_LABELS = 10  # added to a score, to tell the check that the labels were not the table's own


def _stand_in(base: int) -> Analysis:
    def analysis(X: pd.DataFrame, y: Any) -> float:
        """``base``, plus how closely ``y`` follows a column that holds the real target."""
        table = X.assign(y=y)  # pandas matches a Series to its rows by the index
        same_labels = Counter(table["y"]) == Counter(table["real"])
        share = np.average(table["y"] == table["real"], weights=table["weight"])
        return float(base + share + OTHER_LABELS * (not same_labels))

    return analysis


def _tables() -> list[tuple[Any, ...]]:
    rng = np.random.default_rng(0)
    targets = [
        (np.sort(rng.choice(["well", "ill"], 90)), 7),
        (rng.choice(4, 150, p=[0.1, 0.4, 0.2, 0.3]), 12),
        (rng.normal(size=60).round(1), 4),
    ]
    tables = [pd.DataFrame({"real": y, "weight": rng.random(len(y))}) for y, _ in targets]
    tables[-1].index *= 3  # as after a filter, the rows are not numbered 0, 1, 2
    return [
        (_stand_in(100 * times), X, pd.Series(y, X.index), times)
        for X, (y, times) in zip(tables, targets)
    ]


def _of_the_shuffles(scores: Any, *case: Any) -> dict[str, Any]:
    bases, scores = np.divmod(np.atleast_1d(np.asarray(scores, float)), 100)
    return {
        "the number of scores": len(scores),
        "whether the scores came from the analysis": bool(np.all(bases == case[-1])),
        "whether the analysis got the table's own labels": bool(np.all(scores < OTHER_LABELS)),
        "whether the labels were moved to other rows": bool(np.all(scores % OTHER_LABELS < 0.9)),
        "whether the scores differ": len(set(scores)) > 1,
    }


@exercise(
    cases=_tables,
    observe=_of_the_shuffles,
    hints=[
        "Make one generator, with `np.random.default_rng`, before the loop. Draw a new order from it each time.",
        "`rng.permutation(y)` gives the values of `y` in a new order, as an array with no index.",
    ],
    reasoning="Each run gets the same labels, so the classes keep their shares, but on other rows. "
    "An array has no index, so pandas cannot match the labels back to the rows that they came from.",
)
def placebo_scores(analysis: Analysis, X: pd.DataFrame, y: pd.Series, times: int) -> list[float]:
    rng = np.random.default_rng(0)
    return [analysis(X, pd.Series(rng.permutation(y), y.index)) for _ in range(times)]


@placebo_scores.mistake(
    "Each label was still with its own row. If you shuffled a Series, its index moved too, and pandas put the labels back. Shuffle the values alone."
)
def _with_its_index(analysis: Analysis, X: pd.DataFrame, y: pd.Series, times: int) -> list[float]:
    return [analysis(X, y.sample(frac=1, random_state=seed)) for seed in range(times)]


@placebo_scores.mistake(
    "That works only while the rows are numbered 0, 1, 2. In a filtered table, pandas finds no label for some rows. Give the shuffled values the index of `y`."
)
def _renumbered(analysis: Analysis, X: pd.DataFrame, y: pd.Series, times: int) -> list[float]:
    rng = np.random.default_rng(0)
    return [analysis(X, pd.Series(rng.permutation(y))) for _ in range(times)]


@placebo_scores.mistake("Every score is the same. Each run needs a new shuffle.")
def _one_shuffle(analysis: Analysis, X: pd.DataFrame, y: pd.Series, times: int) -> list[float]:
    return [analysis(X, np.random.default_rng(0).permutation(y)) for _ in range(times)]


@placebo_scores.mistake(
    "The analysis did not get each label exactly once. Put them in a new order, and do not draw new ones."
)
def _drawn(analysis: Analysis, X: pd.DataFrame, y: pd.Series, times: int) -> list[float]:
    rng = np.random.default_rng(0)
    return [analysis(X, rng.choice(y, len(y))) for _ in range(times)]


def _predictions() -> list[tuple[Array, Array]]:
    rng = np.random.default_rng(1)
    kinds: list[tuple[Any, ...]] = [
        ([0, 1], [0.85, 0.15], [0.6, 0.4], 40),
        (["owl", "cat", "dog"], [0.2, 0.5, 0.3], [0.6, 0.1, 0.3], 31),
        ([7, -1, 3, 0], [0.0, 0.2, 0.5, 0.3], [0.3, 0.0, 0.2, 0.5], 25),
        (["yes", "no"], [0.7, 0.3], [0.0, 1.0], 12),
    ]
    cases = []
    for labels, observed_shares, predicted_shares, rows in kinds:
        observed = rng.choice(labels, rows, p=observed_shares)
        cases.append((observed, rng.choice(labels, rows, p=predicted_shares)))
    return cases


@exercise(
    cases=_predictions,
    tolerance=0.005,
    hints=[
        "Take one class. How likely is a row to be of that class, and also to be dealt that prediction?",
        "For each class, multiply its share of `observed` by its share of `predicted`. Then add over the classes.",
    ],
    reasoning="Dealt at random, a prediction is independent of the row that it lands on, so the two "
    "shares multiply. This is the chance agreement that kappa subtracts.",
)
def dealt_accuracy(observed: Array, predicted: Array) -> float:
    return sum(np.mean(observed == c) * np.mean(predicted == c) for c in np.unique(observed))


@dealt_accuracy.mistake(
    "That is one over the number of classes. It is right only if the classes, or the predictions, are evenly spread."
)
def _even(observed: Array, predicted: Array) -> float:
    return 1 / len(np.unique(observed))


@dealt_accuracy.mistake(
    "That is the share of the commonest class. It is chance only for a model that always names that class."
)
def _commonest(observed: Array, predicted: Array) -> float:
    return max(np.mean(observed == c) for c in np.unique(observed))


@dealt_accuracy.mistake(
    "That deals out the observed labels. The predictions may have other shares, so use both."
)
def _observed_twice(observed: Array, predicted: Array) -> float:
    return sum(np.mean(observed == c) ** 2 for c in np.unique(observed))


@dealt_accuracy.mistake(
    "That is the accuracy of the predictions as they stand, before any dealing."
)
def _undealt(observed: Array, predicted: Array) -> float:
    return np.mean(observed == predicted)


# The number of patients says which clinic a table is from: its signal, and its share of relapses.
CLINICS = {1500: (0.0, 0.5), 1200: (2.4, 0.3), 1800: (1.0, 0.6)}


def _clinics() -> list[tuple[pd.DataFrame, pd.Series]]:
    cases = []
    for seed, (rows, (signal, share)) in enumerate(CLINICS.items()):
        X, y = patients(rows, seed, genes=0, signal=signal, share=share)
        cases.append((X[list(np.roll(X.columns, seed))], y))
    return cases


@contextmanager
def _which_rows_were_scored(X: pd.DataFrame, y: pd.Series) -> Iterator[dict[str, str]]:
    """So stiff a learner scores near the truth on its own rows, so look at what it was fitted to."""
    seen: dict[str, str] = {}
    rows_fitted, predict = set(), GaussianNB.predict

    def watched(model: GaussianNB, X: Any) -> Array:
        said = predict(model, X)
        rows_fitted.add(model.class_count_.sum())
        return said

    with mock.patch.object(GaussianNB, "predict", watched):
        yield seen
    seen["the rows that were scored"] = "training rows" if rows_fitted == {len(X)} else "held out"


def _beside_the_truth(estimate: float, X: pd.DataFrame, y: pd.Series) -> dict[str, str]:
    signal, share = CLINICS[len(X)]
    cut = signal / 2 + np.log((1 - share) / share) / signal if signal else 0
    truth = share * norm.sf(cut - signal) + (1 - share) * norm.cdf(cut)
    side = "too high" if estimate > truth else "too low"
    # About four standard errors.
    return {
        f"the estimate of a true {truth:.2f}": "close" if abs(estimate - truth) < 0.05 else side
    }


@exercise(
    cases=_clinics,
    observe=_beside_the_truth,
    watch=_which_rows_were_scored,
    hints=[
        "There are two faults. Try `placebo(admission_accuracy, X, y)`, and it will find one.",
        "For each column, ask what it holds on the day that a new patient is admitted.",
        "`visits` must go. Either drop the ward too, or encode it inside a pipeline, with `TargetEncoder`.",
    ],
    reasoning="Each ward's risk was worked out from its own patients' outcomes, and a placebo finds "
    "that. The visits come after the outcome, and only knowing the clinic finds that.",
)
def admission_accuracy(X: pd.DataFrame, y: pd.Series) -> float:
    return cross_val_score(GaussianNB(), X[["age", "marker"]], y).mean()


@admission_accuracy.handed("It promises more than a model can do on admission.")
def _both(X: pd.DataFrame, y: pd.Series) -> float:
    risk = y.groupby(X["ward"]).transform("mean")
    return cross_val_score(GaussianNB(), X.assign(ward=risk), y).mean()


@admission_accuracy.mistake(
    "It is now too high only where the real signal is weak. Does a placebo still find something?"
)
def _risk_kept(X: pd.DataFrame, y: pd.Series) -> float:
    risk = y.groupby(X["ward"]).transform("mean")
    return cross_val_score(GaussianNB(), X.assign(ward=risk).drop(columns="visits"), y).mean()


@admission_accuracy.mistake("That scores the model on the rows that it was fitted to.")
def _not_held_out(X: pd.DataFrame, y: pd.Series) -> float:
    return GaussianNB().fit(X[["age", "marker"]], y).score(X[["age", "marker"]], y)


@admission_accuracy.mistake("It is too low where there is a real signal. Did a useful column go?")
def _marker_gone(X: pd.DataFrame, y: pd.Series) -> float:
    return cross_val_score(GaussianNB(), X[["age"]], y).mean()


add_quiz(
    "other_peoples_code",
    question(
        "One loan in ten is not repaid. With the target shuffled, an analysis still reports a held-out accuracy of 0.89. What follows?",
        wrong(
            "It leaks, since 0.89 is far above one half.",
            "One half is chance only for even classes or even predictions. A model that nearly always says “repaid” gets about 0.9 on any order of these labels.",
        ),
        wrong(
            "The model is good, since it survives shuffling.",
            "No real skill survives a shuffle. A high placebo score is either chance or a fault.",
        ),
        right(
            "Nothing, until you know what chance is.",
            "Deal the same predictions out at random. If they nearly all say “repaid”, chance is about 0.89 too.",
        ),
    ),
    question(
        "An analysis reports 0.96. Its placebo scores 0.70, where chance is 0.50. What would it score on new rows?",
        wrong(
            "About 0.76, once the extra 0.20 is taken off.",
            "A leak adds most where there is least to find. With a strong signal, it may add almost nothing to the real score.",
        ),
        right(
            "Mend the leak and run it again to find out.",
            "The placebo shows that the score cannot be trusted. It does not say by how much it is off.",
        ),
        wrong(
            "About 0.50, since the result comes from a leak.",
            "A leaky analysis can still be studying something real. The placebo removes the signal, so it cannot measure it.",
        ),
    ),
    question(
        "Which of these faults will a placebo test find?",
        wrong(
            "The file has a column for the drug given after the diagnosis.",
            "That column follows the real target, and the shuffle breaks the link. The placebo scores at chance.",
        ),
        right(
            "Gaps were filled with the mean of each row's class.",
            "The code reads the target, so it writes the shuffled target into the features just as well.",
        ),
        wrong(
            "The table is from one hospital, and the model is for another.",
            "The analysis is fair to the table that it has. No run on that table can show what lies outside it.",
        ),
    ),
    question(
        "On a shuffled target, a forest scores 1.00 on its training rows and at chance on its test rows. The report quotes the test score. What should you tell its author?",
        wrong(
            "That the perfect score shows a leak somewhere before the split.",
            "A forest can memorise any labels. Only a held-out score is meant to stay at chance.",
        ),
        wrong(
            "That the analysis has been shown to be sound.",
            "It has passed one test. A late column, unnamed groups or shift would all have passed it too.",
        ),
        right(
            "That the placebo found no leak.",
            "The training score is harmless here. Now ask when each column is known, and where the model will be used.",
        ),
    ),
)
