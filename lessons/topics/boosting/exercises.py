"""The exercises and quiz of the lesson on boosting."""

from typing import Any

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor
from sklearn.linear_model import LogisticRegression

from mlcourse import simulate
from mlcourse.exercises import add_quiz, exercise, question, right, wrong

Array = np.ndarray


@exercise(
    cases=lambda: [
        (np.full(4, 0.25), np.array([True, False, False, False])),
        (np.array([0.1, 0.4, 0.05, 0.2, 0.25]), np.array([True, False, True, True, False])),
    ],
    hints=[
        "The weighted error is `weights[missed].sum()`.",
        "Multiply the missed rows' weights by `(1 - error) / error`, and leave the others alone.",
        "Finish by dividing all the weights by their sum.",
    ],
    reasoning="The missed rows always end up with exactly half of the weight. On the new weights the "
    "last stump is no better than a coin, so the next one has to find something new.",
)
def reweight_rows(weights: Array, missed: Array) -> Array:
    error = weights[missed].sum()
    raised = np.where(missed, weights * (1 - error) / error, weights)
    return raised / raised.sum()


@reweight_rows.mistake(
    "The proportions are right. Now divide by the sum, so that they add up to 1."
)
def _not_rescaled(weights: Array, missed: Array) -> Array:
    error = weights[missed].sum()
    return np.where(missed, weights * (1 - error) / error, weights)


@reweight_rows.mistake(
    "You used the share of rows missed. The error is the sum of the missed rows' weights."
)
def _unweighted(weights: Array, missed: Array) -> Array:
    raised = np.where(missed, weights * (1 - missed.mean()) / missed.mean(), weights)
    return raised / raised.sum()


@reweight_rows.mistake("You raised the rows that the stump got right. Raise those that it missed.")
def _wrong_rows(weights: Array, missed: Array) -> Array:
    error = weights[missed].sum()
    raised = np.where(missed, weights, weights * (1 - error) / error)
    return raised / raised.sum()


@reweight_rows.mistake(
    "The logarithm belongs to the stump's say. Multiply the weights by `(1 - e) / e` itself."
)
def _by_the_say(weights: Array, missed: Array) -> Array:
    error = weights[missed].sum()
    raised = np.where(missed, weights * np.log((1 - error) / error), weights)
    return raised / raised.sum()


def _models() -> list[tuple[Any, ...]]:
    X, y = simulate.Outliers().sample(60)
    boosted = GradientBoostingClassifier(n_estimators=20, max_depth=2, random_state=0).fit(X, y)
    wide = np.c_[X, np.random.default_rng(0).normal(y[:, None], size=(60, 2))]
    return [
        (boosted, X, 0, 0.5),
        (boosted, X[:30], 1, -1.0),
        (LogisticRegression().fit(X, y), X, 1, 0.3),
        (LogisticRegression().fit(wide, y), wide, 2, 1.5),
    ]


@exercise(
    cases=_models,
    hints=[
        "Work on `X.copy()`, and overwrite one column of it.",
        "`model.predict_proba(changed)[:, 1]` has each row's probability of class 1.",
    ],
    reasoning="Repeat this for a range of values and you have the whole curve. Some of the rows that "
    "you made up may be unlike any real one, and there the model is only guessing.",
)
def dependence_at(model: Any, X: Array, column: int, value: float) -> float:
    changed = X.copy()
    changed[:, column] = value
    return model.predict_proba(changed)[:, 1].mean()


@dependence_at.mistake("That is for class 0. Take column 1 of `predict_proba`.")
def _other_class(*arguments: Any) -> float:
    return 1 - dependence_at.solution(*arguments)


@dependence_at.mistake("You averaged predicted classes. Average the probabilities instead.")
def _classes(model: Any, X: Array, column: int, value: float) -> float:
    return model.predict(np.where(np.arange(X.shape[1]) == column, value, X)).mean()


@dependence_at.mistake(
    "That is the prediction for one average row. Predict for every row, and then average."
)
def _average_row(model: Any, X: Array, column: int, value: float) -> float:
    return dependence_at.solution(model, X.mean(axis=0, keepdims=True), column, value)


def _boosters() -> list[tuple[Any, ...]]:
    world = simulate.Curve(noise=0.5)
    models = [
        GradientBoostingRegressor(learning_rate=rate, n_estimators=60, random_state=0)
        for rate in (0.1, 0.5, 0.01)
    ]
    cases = [
        (model.fit(*world.sample(50, 0)), *world.sample(200, seed))
        for seed, model in enumerate(models, start=1)
    ]
    model, X, y = cases[0]
    # Rows whose misses lean one way, and rows on which every round does harm.
    return [*cases, (model, X[y > 0.5], y[y > 0.5]), (model, X, -y)]


@exercise(
    cases=_boosters,
    hints=[
        "`for predicted in model.staged_predict(X_held)` visits the rounds in order.",
        "Make a list of the mean squared errors. `np.argmin` gives the position of the lowest.",
        "Position 0 holds round 1.",
    ],
    reasoning="One fit holds every shorter model inside it, so this search is almost free. "
    "If the answer is the last round, boost for longer before you trust it. "
    "The held-out rows have now helped to tune the model, so a final score needs other rows.",
)
def best_round(model: Any, X_held: Array, y_held: Array) -> int:
    errors = [np.mean((y_held - predicted) ** 2) for predicted in model.staged_predict(X_held)]
    return int(np.argmin(errors)) + 1


@best_round.mistake("That is one too low. Position 0 in your list holds round 1.")
def _position(model: Any, X_held: Array, y_held: Array) -> int:
    return best_round.solution(model, X_held, y_held) - 1


@best_round.mistake("That is the lowest error. Return the round in which it occurs.")
def _lowest_error(model: Any, X_held: Array, y_held: Array) -> float:
    return min(np.mean((y_held - predicted) ** 2) for predicted in model.staged_predict(X_held))


@best_round.mistake(
    "That is always the last round, which training error would pick. Score each stage on the held-out rows."
)
def _last(model: Any, X_held: Array, y_held: Array) -> int:
    return model.n_estimators


add_quiz(
    "boosting",
    question(
        "One training row, deep among class 0, is wrongly labelled as class 1. What does AdaBoost do with it?",
        wrong(
            "It soon ignores it, since the neighbours outvote it.",
            "Rows do not vote. A row that keeps being missed keeps gaining weight.",
        ),
        wrong(
            "It leaves it out of about a third of the rounds.",
            "That is bagging. AdaBoost uses every row in every round.",
        ),
        right(
            "It raises its weight until stumps bend to fit it.",
            "AdaBoost cannot tell a hard row from a wrong one, so bad labels can take up much of its effort.",
        ),
    ),
    question(
        "At a learning rate of 0.1, held-out loss is lowest near round 50. Where do you expect the lowest point at 0.01?",
        right(
            "Near round 500",
            "Each step is a tenth of the size, so the same journey takes about ten times as many.",
        ),
        wrong("Near round 5", "Smaller steps cover less ground, so you need more of them."),
        wrong("Near round 50", "After 50 such small steps the model has barely left its start."),
    ),
    question(
        "Over many further rounds, test log loss doubles while the test error rate hardly moves. What is going on?",
        wrong(
            "There is a bug, as the two measure the same thing.",
            "One scores probabilities. The other asks only which side of 0.5 they fall on.",
        ),
        right(
            "The model is growing surer of its mistakes.",
            "Much the same rows are wrong, but their probabilities move towards 0 or 1. Log loss punishes that, and a count cannot see it.",
        ),
        wrong(
            "The model underfits, and needs still more rounds.",
            "Then test loss would still be falling.",
        ),
    ),
    question(
        "You keep only the last 50 of 100 trees. Which ensemble still predicts about as well as before?",
        right(
            "The bagged one: its trees are interchangeable.",
            "Each was fitted to the whole problem without regard to the others, so any 50 make a bag.",
        ),
        wrong(
            "The boosted one: its later trees are the better ones.",
            "Later trees are small corrections to the earlier ones, and mean little without them.",
        ),
        wrong(
            "Both: fifty trees are enough for either of them.",
            "The first 50 would serve for either. The last 50 boosted trees were fitted only to what those left over.",
        ),
    ),
)
