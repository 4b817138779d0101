"""The exercises and quiz of the lesson on metrics."""

from typing import Any

import numpy as np

from mlcourse.exercises import add_quiz, exercise, question, right, wrong

Array = np.ndarray


@exercise(
    cases=lambda: [
        (np.array([1.0, 2, 3]), np.array([1.0, 2, 5])),
        (np.array([4.0, 8, 6, 2]), np.array([5.0, 7, 7, 3])),
        (np.array([1.0, 2, 6]), np.array([3.0, 3, 3])),
    ],
    hints=[
        "You need two sums of squares: one for the model's errors, one for the mean's errors.",
        "The second is `np.sum((observed - observed.mean()) ** 2)`.",
    ],
    reasoning="The fraction is the model's squared error as a share of the mean's. R² is the share removed.",
)
def r_squared(observed: Array, predicted: Array) -> float:
    left_over = np.sum((observed - predicted) ** 2)
    at_first = np.sum((observed - observed.mean()) ** 2)
    return 1 - left_over / at_first


@r_squared.mistake("That is the squared correlation, which forgives bias. Use the sums of squares.")
def _correlation(observed: Array, predicted: Array) -> float:
    return np.corrcoef(observed, predicted)[0, 1] ** 2


@r_squared.mistake("That is the share of the error that is left. Subtract it from 1.")
def _share_left(observed: Array, predicted: Array) -> float:
    return 1 - r_squared.solution(observed, predicted)


@r_squared.mistake(
    "The lower sum should use the observed values and their mean, not the predictions."
)
def _swapped(observed: Array, predicted: Array) -> float:
    return r_squared.solution(predicted, observed)


@r_squared.mistake("In the lower sum, subtract the mean of the observed values.")
def _mean_of_predictions(observed: Array, predicted: Array) -> float:
    return 1 - np.sum((observed - predicted) ** 2) / np.sum((observed - predicted.mean()) ** 2)


@exercise(
    cases=lambda: [(0.9, 0.9, 0.5), (0.9, 0.9, 0.01), (0.8, 0.95, 0.1)],
    hints=[
        "Picture 1,000 patients. How many are ill and flagged? How many are well and flagged?",
        "As shares, those are `sensitivity * prevalence` and `(1 - specificity) * (1 - prevalence)`.",
        "Precision is the first of the two, divided by their sum.",
    ],
    reasoning="False alarms come from the well. When nearly everyone is well they outnumber the "
    "true ones: at 90%, 90% and a prevalence of 1%, only one flag in twelve is right.",
)
def precision_of_test(sensitivity: float, specificity: float, prevalence: float) -> float:
    found = sensitivity * prevalence
    false_alarms = (1 - specificity) * (1 - prevalence)
    return found / (found + false_alarms)


@precision_of_test.mistake(
    "That holds only if half are ill. Weight each rate by its group's share."
)
def _no_prevalence(sensitivity: float, specificity: float, prevalence: float) -> float:
    return sensitivity / (sensitivity + 1 - specificity)


@precision_of_test.mistake(
    "Specificity is the share of the well who are cleared. The share flagged is `1 - specificity`."
)
def _cleared(sensitivity: float, specificity: float, prevalence: float) -> float:
    return precision_of_test.solution(sensitivity, 1 - specificity, prevalence)


@precision_of_test.mistake(
    "That is the accuracy. Precision looks only at the patients who are flagged."
)
def _accuracy(sensitivity: float, specificity: float, prevalence: float) -> float:
    return sensitivity * prevalence + specificity * (1 - prevalence)


def _screenings() -> list[tuple[Array, Array, float]]:
    rng, cases = np.random.default_rng(0), []
    for miss_cost in (10, 5, 3):
        risk = rng.beta(1, 4, size=200)
        cases.append(((rng.random(200) < risk).astype(int), risk, miss_cost))
    tied = np.array([2, 6, 4, 4, 1, 4]) / 7
    return [
        *cases,
        (np.array([0, 1, 0, 0, 0, 1]), tied, 1),  # the highest threshold is best
        (np.array([0, 1, 1, 0, 0, 0]), tied, 1),  # however the tied patients are listed
        (np.array([0, 1, 0, 0, 0, 1]), tied, 3),  # tied patients are flagged together
        (np.array([1, 0, 1, 0, 1, 1]), tied, 4),  # the lowest is best
    ]


def _cost(threshold: float, observed: Array, risk: Array, miss_cost: float) -> dict[str, Any]:
    if float(threshold) not in risk:
        return {"the threshold": "not a value in risk", "the total cost at the threshold": 0}
    flagged = risk >= threshold
    total = miss_cost * np.sum(observed[~flagged] == 1) + np.sum(observed[flagged] == 0)
    return {"the threshold": "a value in risk", "the total cost at the threshold": int(total)}


@exercise(
    cases=_screenings,
    observe=_cost,
    hints=[
        "Try each value of `np.unique(risk)` as the threshold, and work out its total cost.",
        "With `flagged = risk >= threshold`, the misses are `np.sum(~flagged & (observed == 1))`.",
        "Keep the costs in a list. `np.argmin` gives the position of the smallest.",
    ],
    reasoning="The dearer a miss, the lower the best threshold. If the risks are true "
    "probabilities, it lies near `1 / (1 + miss_cost)`, so 0.5 suits only equal costs.",
)
def cheapest_threshold(observed: Array, risk: Array, miss_cost: float) -> float:
    thresholds, costs = np.unique(risk), []
    for threshold in thresholds:
        flagged = risk >= threshold
        misses = np.sum(~flagged & (observed == 1))
        false_alarms = np.sum(flagged & (observed == 0))
        costs.append(miss_cost * misses + false_alarms)
    return thresholds[np.argmin(costs)]


@cheapest_threshold.mistake(
    "That threshold makes the fewest errors. Multiply the misses by `miss_cost`."
)
def _equal_costs(observed: Array, risk: Array, miss_cost: float) -> float:
    return cheapest_threshold.solution(observed, risk, 1)


@cheapest_threshold.mistake("The costs are swapped. A miss is an ill patient who is not flagged.")
def _costs_swapped(observed: Array, risk: Array, miss_cost: float) -> float:
    return cheapest_threshold.solution(observed, risk, 1 / miss_cost)


@cheapest_threshold.mistake("That is one step too low. Flag with `>=`, not `>`.")
def _strictly_above(observed: Array, risk: Array, miss_cost: float) -> float:
    def cost(threshold: float) -> float:
        flagged = risk > threshold
        return miss_cost * np.sum(observed[~flagged] == 1) + np.sum(observed[flagged] == 0)

    return min(np.unique(risk), key=cost)


@cheapest_threshold.mistake(
    "Return one of the values in `risk`, unrounded: not its cost, its position or a point on a grid of your own."
)
def _position(observed: Array, risk: Array, miss_cost: float) -> float:
    return 7


add_quiz(
    "metrics",
    question(
        "A model's RMSE is 9 and its MAE is 2. What do its errors look like?",
        right(
            "Most are small and a few are huge.",
            "Squaring lets a few large errors lift RMSE far above MAE.",
        ),
        wrong(
            "Nearly all of them are about the same size.",
            "Errors of equal size make RMSE equal to MAE.",
        ),
        wrong(
            "They are too high more often than too low.",
            "Neither metric sees the sign of an error.",
        ),
    ),
    question(
        "A thermometer always reads exactly 5 degrees too high. Which metric calls it perfect?",
        wrong(
            "R² from sums of squares",
            "Every reading adds 25 to the squared error, so this R² falls below 1.",
        ),
        wrong("Mean absolute error", "MAE is 5 degrees: it reports the fault exactly."),
        right(
            "Squared correlation",
            "Its readings lie on a straight line against the truth, and correlation asks for no more.",
        ),
    ),
    question(
        "One payment in 200 is a fraud. A detector has 99% accuracy. What follows?",
        wrong(
            "It catches about 99% of the frauds.",
            "That would be sensitivity. Accuracy is ruled by the 199 honest payments.",
        ),
        wrong(
            "About 99% of its alarms are real frauds.",
            "That would be precision. It errs on 2 payments in 200, so at least two of its alarms in three are false.",
        ),
        right(
            "Flagging nothing would be more accurate.",
            "That scores 99.5%. The detector may still be useful, but accuracy cannot show it.",
        ),
    ),
    question(
        "You lower a classifier's threshold, so that it flags more rows. Which of these cannot fall?",
        wrong("Precision", "It usually falls, since the extra flags are the less certain ones."),
        wrong("Specificity", "It falls with each negative row that is now flagged."),
        right("Sensitivity", "Every positive row that was flagged before is still flagged."),
    ),
)
