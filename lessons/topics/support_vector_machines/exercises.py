"""The exercises and quiz of the lesson on support vector machines."""

from typing import Any

import numpy as np
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from mlcourse import evaluate, simulate
from mlcourse.exercises import add_quiz, exercise, question, right, wrong

Array = np.ndarray


@exercise(
    cases=lambda: [
        (np.array([2.0, 0.5, -1.0]), np.array([1, 1, 1])),
        (np.array([-3.0, -0.25, 0.5, 1.0]), np.array([0, 0, 0, 1])),
        (np.array([-4.5, 6.0, 0.0, -1.25, 0.75]), np.array([1, 0, 1, 0, 0])),
    ],
    hints=[
        "Turn the classes into signs first: `2 * y - 1`.",
        "`np.maximum(0, values)` replaces each negative value with 0.",
    ],
    reasoning="A row pays for the distance, in units of score, by which it falls short of its own edge. Rows beyond the edge earn no credit.",
)
def total_hinge_loss(scores: Array, y: Array) -> float:
    return np.maximum(0, 1 - (2 * y - 1) * scores).sum()


@total_hinge_loss.mistake("The formula needs signs of −1 and +1, but `y` holds 0 and 1.")
def _no_signs(scores: Array, y: Array) -> float:
    return np.maximum(0, 1 - y * scores).sum()


@total_hinge_loss.mistake("Safe rows are earning credit. A row's loss never goes below 0.")
def _no_floor(scores: Array, y: Array) -> float:
    return (1 - (2 * y - 1) * scores).sum()


@total_hinge_loss.mistake("That is the mean. The cost C multiplies the sum.")
def _mean(scores: Array, y: Array) -> float:
    return total_hinge_loss.solution(scores, y) / len(y)


class SealedSVC(SVC):
    """A machine that will not do the exercise for the student."""

    def decision_function(self, X: Array) -> Array:
        raise RuntimeError("the task is to work out the score without `decision_function`")


def _machines() -> list[tuple[Any, ...]]:
    X, y = simulate.Ring().sample(40)
    wide = np.c_[X, np.random.default_rng(0).normal(size=(40, 2))]
    return [
        (SealedSVC(gamma=gamma).fit(rows, y), np.array(x))
        for gamma, rows, x in [(0.5, X, [1, 0]), (2, X, [0, -2]), (0.2, wide, [0.5, -1, 1.5, 0])]
    ]


@exercise(
    cases=_machines,
    hints=[
        "`((model.support_vectors_ - x) ** 2).sum(axis=1)` gives every squared distance.",
        "Turn those into bumps with `np.exp`, weight them by `model.dual_coef_[0]`, and add up.",
    ],
    reasoning="The support vectors, their weights, gamma and the intercept are the whole model. The other training rows could be thrown away.",
    observe=lambda score, *_: np.asarray(score, dtype=float).item(),
)
def score_from_bumps(model: Any, x: Array) -> float:
    bumps = np.exp(-model.gamma * ((model.support_vectors_ - x) ** 2).sum(axis=1))
    return model.dual_coef_[0] @ bumps + model.intercept_[0]


@score_from_bumps.mistake("Nearly there: add the intercept.")
def _no_intercept(model: Any, x: Array) -> float:
    return score_from_bumps.solution(model, x) - model.intercept_[0]


@score_from_bumps.mistake("The kernel takes the squared distance. Yours is not squared.")
def _not_squared(model: Any, x: Array) -> float:
    bumps = np.exp(-model.gamma * np.linalg.norm(model.support_vectors_ - x, axis=1))
    return model.dual_coef_[0] @ bumps + model.intercept_[0]


def _with_noise_columns() -> list[tuple[Any, ...]]:
    rng, folds = np.random.default_rng(0), KFold(5, shuffle=True, random_state=0)
    X, y = simulate.Ring().sample(100)
    return [
        (X, y, rng.normal(size=(100, 5)), folds),
        (*simulate.Ring().sample(150), rng.normal(0, 10, size=(150, 30)), KFold(3)),
        (X, y, y[:, None] + rng.normal(0, 0.1, size=(100, 1)), KFold(4)),  # this column helps
        (X, y, rng.standard_cauchy((100, 4)), KFold(2)),  # a few wild rows set each scale
    ]


@exercise(
    cases=_with_noise_columns,
    hints=[
        "`np.c_[X, noise]` puts the columns side by side.",
        '`evaluate(svm, X, y, cv=folds, metrics="error").scores["error"].mean()` is one of the two errors.',
    ],
    reasoning="The kernel adds every column into the distance, useful or not. With enough noise columns, all rows look about equally far apart. Scaling cannot cure that.",
)
def harm_of_noise_columns(X: Array, y: Array, noise: Array, folds: Any) -> float:
    svm = make_pipeline(StandardScaler(), SVC())
    before = evaluate(svm, X, y, cv=folds, metrics="error")
    after = evaluate(svm, np.c_[X, noise], y, cv=folds, metrics="error")
    return after.scores["error"].mean() - before.scores["error"].mean()


@harm_of_noise_columns.mistake(
    "The sign is reversed. Use the error rate, and subtract the one without noise from the one with it."
)
def _reversed(*arguments: Any) -> float:
    return -harm_of_noise_columns.solution(*arguments)


@harm_of_noise_columns.mistake("Keep the sign. If the added columns help, the rise is negative.")
def _unsigned(*arguments: Any) -> float:
    return abs(harm_of_noise_columns.solution(*arguments))


@harm_of_noise_columns.mistake(
    "That is the rise with no scaler. Put `StandardScaler()` before the `SVC()`."
)
def _unscaled(X: Array, y: Array, noise: Array, folds: Any) -> float:
    before, after = (
        evaluate(SVC(), table, y, cv=folds, metrics="error").scores["error"].mean()
        for table in (X, np.c_[X, noise])
    )
    return after - before


@harm_of_noise_columns.mistake(
    "That is what scaling all the rows at once gives, which lets test rows set the scale. Put the scaler in a pipeline."
)
def _scaled_first(X: Array, y: Array, noise: Array, folds: Any) -> float:
    X, noise = (StandardScaler().fit_transform(table) for table in (X, noise))
    return _unscaled(X, y, noise, folds)


add_quiz(
    "support_vector_machines",
    question(
        "You delete a training row that is not a support vector, and refit with the same C and gamma. What happens to the boundary?",
        wrong(
            "It shifts a little towards that row's class.",
            "A logistic regression would shift, since every row has some loss. This row had none.",
        ),
        wrong(
            "It stays, but its margin grows.",
            "The margin is held in place by the support vectors, and they are all still there.",
        ),
        right(
            "It stays exactly where it was.",
            "The row paid no hinge loss and held up no edge, so the best street is the same without it.",
        ),
    ),
    question(
        "An RBF machine makes no training errors, has nearly every row as a support vector, and cross-validates badly. What would you try first?",
        right(
            "A lower gamma",
            "Each row has an island to itself. Wider bumps let neighbours share the work.",
        ),
        wrong(
            "A higher cost",
            "A higher cost presses harder on training errors, and there are none left.",
        ),
        wrong(
            "A higher gamma",
            "That narrows the bumps further, so each row speaks for even less of the plane.",
        ),
    ),
    question(
        "The columns have similar spreads, until one changes from metres to millimetres. There is no scaler. What does an RBF machine do?",
        wrong(
            "It makes the same predictions as it did before.",
            "A tree would, as it uses only the order of values. A kernel uses distances.",
        ),
        right(
            "It attends to that column and little else.",
            "That column's share of each squared distance has grown a million times.",
        ),
        wrong(
            "It shrinks that column's weight to make up for it.",
            "The weights belong to rows. One gamma serves all the columns.",
        ),
    ),
    question(
        "A training row is classified correctly, with a score of 0.4. Is it a support vector?",
        right(
            "Yes, as it has a fee to pay.",
            "The edges are at −1 and 1, so it stands in the street and pays a hinge loss of 0.6.",
        ),
        wrong(
            "No, as only misclassified rows are.",
            "They are, but so is every row that is in the street.",
        ),
        wrong(
            "No, as it is not exactly on an edge.",
            "That holds only when the street is empty. Rows inside it push on the boundary too.",
        ),
    ),
)
