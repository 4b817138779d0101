"""The exercises and quiz of the lesson on rare classes."""

from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from mlcourse.exercises import add_quiz, exercise, question, right, wrong

from .worlds import Factory

Array = np.ndarray


def _mornings() -> list[tuple[Array, Array, int]]:
    """A case to work by hand, then batches of every size, balance and skill."""
    rng = np.random.default_rng(0)
    cases = [(np.array([0, 1, 0, 1, 0, 1, 1]), np.array([0.1, 0.4, 0.3, 0.9, 0.2, 0.05, 0.15]), 3)]
    for parts, prevalence, separation, k in [
        (300, 0.05, 2, 25),
        (40, 0.7, 0.5, 31),
        (90, 0.3, -1, 40),
        (20, 0.5, 3, 1),
    ]:
        observed = rng.binomial(1, prevalence, parts)
        cases.append((observed, expit(rng.normal(separation * observed - 2)), k))
    return cases


@exercise(
    cases=_mornings,
    hints=[
        "`np.argsort(risk)` lists the rows from the lowest risk to the highest.",
        "Take the last `k` of those rows, and average `observed` over them.",
    ],
    reasoning="With a fixed budget, only the order of the rows matters, and only at the top. This "
    "is the one point on the precision-recall curve that you will ever use.",
)
def precision_in_top(observed: Array, risk: Array, k: int) -> float:
    riskiest = np.argsort(risk)[-k:]
    return observed[riskiest].mean()


@precision_in_top.mistake("Those are the k safest rows. `np.argsort` puts the lowest first.")
def _safest(observed: Array, risk: Array, k: int) -> float:
    return precision_in_top.solution(observed, -risk, k)


@precision_in_top.mistake("That is the recall. Divide by the rows inspected, not by the positives.")
def _recall(observed: Array, risk: Array, k: int) -> float:
    return precision_in_top.solution(observed, risk, k) * k / observed.sum()


# Each factory is known by the number of its sensors, and comes with the costs of its mistakes.
FACTORIES = {
    2: (Factory(2, prevalence=0.03), 10, 1),
    3: (Factory(3, prevalence=0.15), 6, 4),
    1: (Factory(1, separation=1.5, prevalence=0.4), 2, 8),
    4: (Factory(4, separation=1, prevalence=0.7), 0.5, 0.75),
}


def _batches() -> list[tuple[Array, Array, Array, float, float]]:
    return [
        (*world.sample(8000), world.sample(4000, seed=1)[0], miss_cost, alarm_cost)
        for world, miss_cost, alarm_cost in FACTORIES.values()
    ]


def _cost_facts(
    flagged: Any, X: Array, y: Array, X_new: Array, miss_cost: float, alarm_cost: float
) -> dict[str, str]:
    flagged, world = np.asarray(flagged), FACTORIES[X.shape[1]][0]
    if flagged.shape != (len(X_new),) or not np.isin(flagged, [0, 1]).all():
        raise ValueError("Return True or False for each row of X_new")
    ideal = world.risk(X_new) > alarm_cost / (alarm_cost + miss_cost)
    cost, least = (
        world.expected_cost(X_new, flags, miss_cost / alarm_cost) for flags in (flagged, ideal)
    )
    if cost <= 1.1 * least:
        verdict = "within a tenth of the least possible"
    elif flagged.sum() > ideal.sum():
        verdict = "too high, with more flags than the best rule raises"
    else:
        verdict = "too high, with no more flags than the best rule raises"
    return {"the cost": verdict}


@exercise(
    cases=_batches,
    observe=_cost_facts,
    hints=[
        "The formula for the threshold is right. What does it assume about `risk`?",
        "Compare `risk.mean()` with `y.mean()`. Which argument made them differ?",
    ],
    reasoning="The weights had already tilted the probabilities towards the rare class, and the "
    "threshold tilted the decision again. Put the costs in once: in the threshold, or as the weights.",
)
def parts_to_inspect(
    X: Array, y: Array, X_new: Array, miss_cost: float, alarm_cost: float
) -> Array:
    risk = LogisticRegression().fit(X, y).predict_proba(X_new)[:, 1]
    return risk > alarm_cost / (alarm_cost + miss_cost)


def _balanced_risk(X: Array, y: Array, X_new: Array) -> Array:
    return LogisticRegression(class_weight="balanced").fit(X, y).predict_proba(X_new)[:, 1]


@parts_to_inspect.handed(
    "Where cracks are rare, this flags too many parts, and the bill is over a tenth above the least possible."
)
def _tilted_twice(X: Array, y: Array, X_new: Array, miss_cost: float, alarm_cost: float) -> Array:
    return _balanced_risk(X, y, X_new) > alarm_cost / (alarm_cost + miss_cost)


@parts_to_inspect.mistake(
    "Your bill is too high in the same factories as with balanced weights alone. Those follow the prevalence. Do your flags follow the costs?"
)
def _weights_alone(X: Array, y: Array, X_new: Array, miss_cost: float, alarm_cost: float) -> Array:
    return _balanced_risk(X, y, X_new) > 0.5


@parts_to_inspect.mistake(
    "Your bill is too high in the same factories as with a threshold of 0.5. Does yours follow the costs?"
)
def _half(X: Array, y: Array, X_new: Array, miss_cost: float, alarm_cost: float) -> Array:
    return LogisticRegression().fit(X, y).predict(X_new)


def _confusions() -> list[tuple[Array]]:
    """A case to work by hand, then tables whose large and well-found classes fall anywhere."""
    rng = np.random.default_rng(0)
    cases = [(np.array([[950, 20], [21, 9]]),)]
    for classes in (2, 3, 4, 6):
        rows = rng.permutation(np.geomspace(12, 600, classes).astype(int))
        cases.append((rng.multinomial(rows, rng.dirichlet(np.ones(classes), classes)),))
    return cases


@exercise(
    cases=_confusions,
    hints=[
        "`np.diag(table)` counts each class's rows that were found. `table.sum(axis=1)` counts all its rows.",
        "For the macro average, divide and then take the mean. For the micro average, add up and then divide.",
    ],
    reasoning="The micro average is plain accuracy, and the macro average is balanced accuracy. "
    "When the first is much the higher, some small class is being missed.",
)
def macro_and_micro(table: Array) -> tuple[float, float]:
    found, rows = np.diag(table), table.sum(axis=1)
    return np.mean(found / rows), found.sum() / rows.sum()


@macro_and_micro.mistake("Your macro average is of precisions. Each observed class is a row.")
def _by_column(table: Array) -> tuple[float, float]:
    return macro_and_micro.solution(table.T)


@macro_and_micro.mistake("Those are the right numbers in the wrong order. Macro comes first.")
def _micro_first(table: Array) -> tuple[float, float]:
    return macro_and_micro.solution(table)[::-1]


add_quiz(
    "rare_classes",
    question(
        "A missed fraud costs £190, and a needless check costs £10. A calibrated model gives a payment a risk of 0.08. What do you do?",
        wrong(
            "Let it through, as it is very probably honest.",
            "It is, but letting it through costs £15.20 on average, and checking it £9.20.",
        ),
        right("Check it.", "The threshold is 10 / (10 + 190) = 0.05."),
        wrong(
            "First find out how rare fraud is.",
            "A calibrated risk has already taken that into account.",
        ),
    ),
    question(
        "One model has an average precision of 0.26 on a table where 1% of rows are positive. Another has 0.92 on a table where half are. Which is the better model?",
        right(
            "These figures cannot say.",
            "Our factory's one model earns about 0.26 at the first prevalence, and 0.92 at the second. Score both on the same rows.",
        ),
        wrong(
            "The first, which scores 26 times as much as guessing",
            "That ratio depends on the table too. Where half are positive, even a perfect model scores only twice as much as guessing.",
        ),
        wrong(
            "The second, which is much nearer to a perfect score",
            "Any model's average precision rises as positives become commoner.",
        ),
    ),
    question(
        "Adding rows by SMOTE until the classes are equal lifts recall from 0.2 to 0.8. What has been shown?",
        wrong(
            "The model has learnt more about the rare class.",
            "Recall alone cannot show that. See whether the ranking improved.",
        ),
        right(
            "Little, until you try a lower threshold.",
            "The first model can usually reach that recall too. Compare their precisions there.",
        ),
        wrong(
            "The model's decisions will now cost less.",
            "That depends on the false alarms, and on what each kind of mistake costs.",
        ),
    ),
    question(
        "A model's net benefit is above zero at your threshold, but below that of flagging everybody. Should you use it?",
        wrong(
            "Yes, because its benefit is positive.",
            "That shows only that it beats flagging nobody.",
        ),
        wrong(
            "Yes, at the threshold where its net benefit is highest.",
            "The threshold states your costs. Moving it answers somebody else's question.",
        ),
        right(
            "No. Flag everybody.",
            "At your prices, the positives that it misses cost more than the false alarms that it saves.",
        ),
    ),
)
