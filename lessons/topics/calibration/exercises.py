"""The exercises and quiz of the lesson on calibration."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from mlcourse.exercises import add_quiz, exercise, question, right, wrong

from .worlds import Echoes

Array = np.ndarray
Loss = Callable[[int, Any], Any]
REPORTS = np.arange(1, 100) / 100


def _miss_to_the(power: float) -> Loss:
    return lambda outcome, report: abs(outcome - report) ** power


def _log_loss(outcome: int, report: Any) -> Any:
    return -np.log(1 - abs(outcome - report))


@exercise(
    cases=lambda: [
        (0.7, _miss_to_the(2), REPORTS),
        (0.7, _miss_to_the(1), REPORTS),
        (0.2, _miss_to_the(3), REPORTS),
        (0.35, _log_loss, REPORTS),
        (0.9, _miss_to_the(2), np.array([0.25, 0.5, 0.75])),
    ],
    hints=[
        "The outcome is 1 with probability `chance`, and 0 otherwise. Weight the two losses by those.",
        "`chance * loss(1, reports) + (1 - chance) * loss(0, reports)` has the average loss of each report. `np.argmin` finds the place of the least.",
    ],
    reasoning="A proper score hands back the chance itself. The absolute miss rewards bluster, "
    "and the cubed miss rewards hedging towards a half.",
)
def best_report(chance: float, loss: Loss, reports: Array) -> float:
    average_loss = chance * loss(1, reports) + (1 - chance) * loss(0, reports)
    return reports[np.argmin(average_loss)]


@best_report.mistake("That is the honest report, but not every loss rewards it. Try them all.")
def _always_honest(chance: float, loss: Loss, reports: Array) -> float:
    return chance


@best_report.mistake("Your weights are swapped. `chance` goes with the outcome 1.")
def _swapped(chance: float, loss: Loss, reports: Array) -> float:
    return best_report.solution(1 - chance, loss, reports)


@best_report.mistake("That is the place of the best report. Return the report itself.")
def _place(chance: float, loss: Loss, reports: Array) -> int:
    return list(reports).index(best_report.solution(chance, loss, reports))


@exercise(
    cases=lambda: [
        (np.array([1, 0, 1, 1, 0]), np.array([0.9, 0.8, 0.95, 0.7, 0.85])),
        (np.array([1, 1, 0, 1]), np.array([0.1, 0.4, 0.2, 0.3])),
        (np.repeat([1, 0], [7, 3]), np.full(10, 0.9)),
    ],
    hints=[
        "The promised count is the sum of the probabilities. Variances of independent rows add up.",
        "Divide `observed.sum() - probability.sum()` by the root of `np.sum(probability * (1 - probability))`.",
    ],
    reasoning="Beyond about two either way, luck is a poor excuse. Even our logistic regression, "
    "at 2.5, is a shade too timid. A value near zero clears only the total: "
    "too many positives in one bin can cancel too few in another.",
)
def standard_errors_off(observed: Array, probability: Array) -> float:
    variance = np.sum(probability * (1 - probability))
    return (observed.sum() - probability.sum()) / np.sqrt(variance)


@standard_errors_off.mistake("Keep the sign: more positives than promised should be above zero.")
def _unsigned(observed: Array, probability: Array) -> float:
    return abs(standard_errors_off.solution(observed, probability))


@standard_errors_off.mistake("The sign is reversed. Take the promised count from the observed one.")
def _reversed(observed: Array, probability: Array) -> float:
    return -standard_errors_off.solution(observed, probability)


@standard_errors_off.mistake("You divided by the variance. A standard error is its square root.")
def _no_root(observed: Array, probability: Array) -> float:
    return np.sum(observed - probability) / np.sum(probability * (1 - probability))


# A world for each number of new rows. No one way of softening a model's risks suits them all.
_WORLDS = {
    1000: Echoes(copies=2, separation=1.5),
    1100: Echoes(copies=2, separation=4.5, prevalence=0.3),
    1200: Echoes(copies=2, separation=2, prevalence=0.8),
    1300: Echoes(copies=2, separation=1.5, prevalence=0.25),
}


@cache
def _study(new_rows: int) -> tuple[Array, Array, Array, Array]:
    """Training rows and their classes, then new rows and their true risks."""
    world, rng = _WORLDS[new_rows], np.random.default_rng(new_rows)
    X, y = world.draw(2000 + new_rows, rng)
    truth = world.probability(X[2000:])
    # These make the given model matter: a fold ruins a straight line, and loud noise neighbours.
    if new_rows == 1000:
        X = (X + 8) * rng.choice([-1, 1], (len(X), 1))
    if new_rows == 1200:
        X = np.column_stack([X, rng.normal(0, 10_000, len(X))])
    order = np.argsort(y[:2000], kind="stable") if new_rows == 1300 else np.arange(2000)
    return X[order], y[order], X[2000:], truth


def _studies() -> list[tuple[Any, Array, Array, Array]]:
    neighbours = KNeighborsClassifier(3, weights="distance")
    tree = DecisionTreeClassifier(max_features=2, random_state=0)
    models = [neighbours, tree, tree, neighbours]
    return [(model, *_study(new_rows)[:3]) for model, new_rows in zip(models, _WORLDS)]


def _risk_facts(risks: Any, model: Any, X: Array, y: Array, X_new: Array) -> dict[str, Any]:
    risks, truth = np.asarray(risks, dtype=float), _study(len(X_new))[3]
    if risks.shape != truth.shape:
        raise ValueError("Return one probability, that of class 1, for each row of X_new")
    bins = np.array_split(np.argsort(risks, kind="stable"), 5)
    said, real = (np.array([each[rows].mean() for rows in bins]) for each in (risks, truth))
    if np.mean(abs(said - real)) < 0.07:
        calibration = "good"
    elif abs(np.mean(said - real)) > 0.07:
        calibration = "too high" if np.mean(said - real) > 0 else "too low"
    else:
        calibration = "too bold" if said.std() > real.std() else "too timid"
    return {
        "the calibration on new rows": calibration,
        "whether higher risks go to riskier rows": bool(real[-1] - real[0] > 0.2),
    }


@exercise(
    cases=_studies,
    observe=_risk_facts,
    hints=[
        "What does a fully grown tree say about its own training rows? What would a calibrator learn from that?",
        "The calibrator needs rows that the model has not seen. Hold some back, or hand `CalibratedClassifierCV` the unfitted model and let it make folds.",
    ],
    reasoning="On its own training rows a flexible model is sure and right, so a calibrator fitted "
    "there learns to trust it. Only held-out rows show how often it is sure and wrong.",
)
def risks_to_quote(model: Any, X: Array, y: Array, X_new: Array) -> Array:
    calibrated = CalibratedClassifierCV(model).fit(X, y)
    return calibrated.predict_proba(X_new)[:, 1]


@risks_to_quote.handed("On new rows, these risks can be far bolder than what really happens.")
def _calibrated_on_training_rows(model: Any, X: Array, y: Array, X_new: Array) -> Array:
    model.fit(X, y)
    calibrated = CalibratedClassifierCV(FrozenEstimator(model)).fit(X, y)
    return calibrated.predict_proba(X_new)[:, 1]


@risks_to_quote.mistake("Your risks are calibrated, but say nothing about which rows are riskier.")
def _prevalence(model: Any, X: Array, y: Array, X_new: Array) -> Array:
    return np.full(len(X_new), y.mean())


add_quiz(
    "calibration",
    question(
        "It rains on 30% of days, and a forecaster says 30% every day. What is true of these forecasts?",
        wrong(
            "They are miscalibrated, since no day has 30% of a shower.",
            "Calibration is about the long run, and it rains on 30% of those days.",
        ),
        wrong(
            "No forecasts could have a better Brier score.",
            "No constant could. Anyone who looks at the clouds can do better.",
        ),
        right(
            "They are calibrated, and their AUC is 0.5.",
            "Calibration is not skill. A proper score would prefer a forecaster who can also tell the days apart.",
        ),
    ),
    question(
        "You square every probability that a calibrated model gives. Which stays the same?",
        right("The AUC", "Squaring keeps the rows in order, and AUC sees nothing else."),
        wrong("The accuracy", "A row at 0.6 falls to 0.36, and so changes its predicted class."),
        wrong("The log loss", "It is a proper score, so it gets worse."),
    ),
    question(
        "Two models give risks that range widely, around a half. A has a calibration error of 0.09 on 100 rows, and B has 0.04 on 10,000. Which is shown to be miscalibrated?",
        wrong(
            "A only",
            "Perfect probabilities of this kind score about as much on 100 rows. For a rare illness they would score far less.",
        ),
        wrong("Both of them", "A may be, but its figure is no evidence of it."),
        right("B only", "Luck explains about 0.01 on so many rows, and B has four times that."),
    ),
    question(
        "You fit a calibrator to one frozen model, and its AUC stays at 0.62. Your colleague hoped for 0.80. What went wrong?",
        wrong(
            "The isotonic method was needed, since it is more flexible.",
            "It too can only relabel the scores in their existing order.",
        ),
        right(
            "Only the hope",
            "A calibrator changes what the scores are called. A better order needs better features or a better learner, such as an average of several models.",
        ),
        wrong(
            "Too few rows were held out for the calibrator.",
            "With endless rows, the order would still be the same.",
        ),
    ),
    question(
        "In a new country, a network's probabilities are too low all along the diagram. Which repair can mend that?",
        wrong(
            "A higher temperature",
            "It pulls every probability towards a half, so those above a half get lower still.",
        ),
        right(
            "Platt scaling, on new labels",
            "It has a lean as well as a temperature, and learns both from the rows that matter.",
        ),
        wrong(
            "The calibrator that was fitted at home",
            "It learnt the faults that the network has at home.",
        ),
    ),
)
