"""The exercises and quiz of the lesson on overfitting."""

from typing import Any

import numpy as np
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_predict, cross_val_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

from mlcourse import simulate
from mlcourse.evaluation.metrics import rmse
from mlcourse.exercises import add_quiz, exercise, question, right, wrong

Array = np.ndarray


def _splits() -> list[tuple[Any, ...]]:
    noise, curve = simulate.Noise(20), simulate.Curve()
    return [
        (LinearRegression(), *noise.sample(40, seed=1), *noise.sample(30, seed=2)),
        (KNeighborsRegressor(2), *curve.sample(25, seed=1), *curve.sample(30, seed=2)),
        # These test rows are easier than the training rows, so the optimism is negative.
        (LinearRegression(), *simulate.Curve(1.0).sample(30), *curve.sample(20, seed=2)),
    ]


@exercise(
    cases=_splits,
    hints=[
        "Call `fit` once, on the training rows. Then call `predict` twice.",
        "One of the errors is `np.mean((y_test - model.predict(X_test)) ** 2)`.",
    ],
    reasoning="One fitted model is scored twice. The gap is how much its training score flatters it.",
)
def optimism(model: Any, X_train: Array, y_train: Array, X_test: Array, y_test: Array) -> float:
    model.fit(X_train, y_train)
    training_error = np.mean((y_train - model.predict(X_train)) ** 2)
    test_error = np.mean((y_test - model.predict(X_test)) ** 2)
    return test_error - training_error


@optimism.mistake("The sign is reversed. Subtract the training error from the test error.")
def _reversed(*arguments: Any) -> float:
    return -optimism.solution(*arguments)


@optimism.mistake("Keep the sign. With easy test rows, the optimism can be negative.")
def _unsigned(*arguments: Any) -> float:
    return abs(optimism.solution(*arguments))


@optimism.mistake("You fitted the model again on the test rows. Fit only on the training rows.")
def _refitted(model: Any, X_train: Array, y_train: Array, X_test: Array, y_test: Array) -> float:
    training_error = np.mean((y_train - model.fit(X_train, y_train).predict(X_train)) ** 2)
    return np.mean((y_test - model.fit(X_test, y_test).predict(X_test)) ** 2) - training_error


@optimism.mistake("`score` gives R², not an error. Work out the mean squared error.")
def _by_score(model: Any, X_train: Array, y_train: Array, X_test: Array, y_test: Array) -> float:
    return model.fit(X_train, y_train).score(X_test, y_test) - model.score(X_train, y_train)


@optimism.mistake("That is the gap in RMSE. Leave out the square roots.")
def _by_rmse(model: Any, X_train: Array, y_train: Array, X_test: Array, y_test: Array) -> float:
    model.fit(X_train, y_train)
    return rmse(y_test, model.predict(X_test)) - rmse(y_train, model.predict(X_train))


def _row_by_row(predicted: Any, *_: Any) -> dict[str, Any]:
    rows = {f"the prediction for row {row}": value for row, value in enumerate(predicted)}
    return {"the number of predictions": len(rows)} | rows


@exercise(
    cases=lambda: [
        (LinearRegression(), *simulate.Noise(3).sample(12), np.arange(12) % 3),
        (KNeighborsRegressor(1), *simulate.Curve().sample(8), np.array([1, 0, 3, 2, 0, 1, 2, 3])),
        # A target of whole numbers, and folds of unequal size.
        (LinearRegression(), np.c_[:7], np.array([3, 1, 4, 9, 5, 8, 12]), np.arange(7) // 3),
    ],
    observe=_row_by_row,
    hints=[
        "Start with `np.zeros(len(y))`, and loop over `np.unique(fold)`.",
        "`held = fold == k` marks the rows of fold k, and `~held` marks all the others.",
        "Fit on `X[~held], y[~held]`, and store the predictions in `predicted[held]`.",
    ],
    reasoning="Each prediction comes from a model that never saw that row, and lands in that row's place.",
)
def held_out_predictions(model: Any, X: Array, y: Array, fold: Array) -> Array:
    predicted = np.zeros(len(y))
    for k in np.unique(fold):
        held = fold == k
        predicted[held] = model.fit(X[~held], y[~held]).predict(X[held])
    return predicted


@held_out_predictions.mistake(
    "The model saw the rows that it predicts. Leave each fold out of the fit."
)
def _fitted_on_all(model: Any, X: Array, y: Array, fold: Array) -> Array:
    return model.fit(X, y).predict(X)


@held_out_predictions.mistake(
    "The values are right, but listed fold by fold. Put each one in its own row's place."
)
def _by_fold(model: Any, X: Array, y: Array, fold: Array) -> Array:
    return held_out_predictions.solution(model, X, y, fold)[np.argsort(fold, kind="stable")]


@held_out_predictions.mistake(
    "When `y` holds whole numbers, your predictions lose their decimals. Store them in an array "
    "of floats, such as `np.zeros(len(y))`."
)
def _in_the_targets_type(model: Any, X: Array, y: Array, fold: Array) -> Array:
    return held_out_predictions.solution(model, X, y, fold).astype(y.dtype)


def _curves() -> list[tuple[Array, Array, Any]]:
    thirds, halves = KFold(3, shuffle=True, random_state=0), KFold(2, shuffle=True, random_state=1)
    x = np.linspace(-1, 1, 100)
    return [
        # Other folds or another metric would choose other degrees for the first two.
        (*simulate.Curve().sample(30, seed=20), thirds),
        (*simulate.Curve().sample(30, seed=34), KFold(2)),
        # The last two need the ends of the range: a flat world, and a very wavy one.
        (*simulate.Noise(1).sample(20), halves),
        (x[:, None], np.sin(7 * x + 1), halves),
    ]


@exercise(
    cases=_curves,
    hints=[
        "For each degree, `cross_val_predict(model, X, y, cv=folds)` gives held-out predictions.",
        "Keep each degree's mean squared error in a dict, and return the key with the smallest.",
    ],
    reasoning="Held-out error rises again once a curve starts to follow the noise, so it has a "
    "lowest point worth finding. More rows, or less noise, tend to move that point to a higher degree.",
)
def best_degree(X: Array, y: Array, folds: Any) -> int:
    errors = {}
    for degree in range(1, 11):
        model = make_pipeline(PolynomialFeatures(degree), LinearRegression())
        errors[degree] = np.mean((y - cross_val_predict(model, X, y, cv=folds)) ** 2)
    return min(errors, key=lambda degree: errors[degree])


@best_degree.mistake("Training error always picks the highest degree. Score held-out predictions.")
def _by_training_error(X: Array, y: Array, folds: Any) -> int:
    return 10


@best_degree.mistake("That is the best degree by R², the default score. Use the squared error.")
def _by_r_squared(X: Array, y: Array, folds: Any) -> int:
    models = [make_pipeline(PolynomialFeatures(d), LinearRegression()) for d in range(1, 11)]
    return 1 + int(np.argmax([cross_val_score(model, X, y, cv=folds).mean() for model in models]))


@best_degree.mistake("That is the best degree by absolute error. Square the misses.")
def _by_absolute_error(X: Array, y: Array, folds: Any) -> int:
    models = [make_pipeline(PolynomialFeatures(d), LinearRegression()) for d in range(1, 11)]
    errors = [np.mean(np.abs(y - cross_val_predict(model, X, y, cv=folds))) for model in models]
    return 1 + int(np.argmin(errors))


@best_degree.mistake("That is one too low. Position 0 in your list holds degree 1.")
def _position(X: Array, y: Array, folds: Any) -> int:
    return best_degree.solution(X, y, folds) - 1


@best_degree.mistake("You never try degree 10. `range(1, 10)` stops at 9.")
def _stops_early(X: Array, y: Array, folds: Any) -> int:
    return min(best_degree.solution(X, y, folds), 9)


# Each table has its own number of rows, by which the check finds the world that it came from.
WORLDS = {
    600: simulate.Noise(180),
    500: simulate.Curve(0.2),
    400: simulate.Curve(0.3),
    450: simulate.Curve(0.5),
}


def _pairs_of_learners() -> list[tuple[Any, ...]]:
    return [
        (LinearRegression(), KNeighborsRegressor(20), *WORLDS[600].sample(600)),
        (LinearRegression(), KNeighborsRegressor(1), *WORLDS[500].sample(500)),
        (KNeighborsRegressor(3), LinearRegression(), *WORLDS[400].sample(400)),
        # The leak runs from nothing, above, to everything: this first learner leaves nothing over.
        (KNeighborsRegressor(1), KNeighborsRegressor(1), *WORLDS[450].sample(450)),
    ]


def _against_the_truth(estimate: Any, first: Any, second: Any, X: Array, y: Array) -> Any:
    first.fit(X, y)
    second.fit(X, y - first.predict(X))
    X_new, y_new = WORLDS[len(y)].sample(2000, seed=1)
    truth = np.mean((y_new - first.predict(X_new) - second.predict(X_new)) ** 2)
    ratio = float(estimate) / truth
    # Folds train on fewer rows than the final model, so there is more room above than below.
    if 0.68 < ratio < 1.75:
        return {"the estimate": "near the true error"}
    return {"the estimate": "too low" if ratio < 1 else "too high"}


@exercise(
    cases=_pairs_of_learners,
    observe=_against_the_truth,
    hints=[
        "Try it on `simulate.Noise(100).sample(300)`, where no model can have a true MSE much under 1.",
        "Pick one held-out row. Which of the two learners has already seen its target?",
        "Write the loop over the folds yourself. Fit both learners inside it, on the training rows, and add up their predictions for the test rows.",
    ],
    reasoning="Only the second learner was cross-validated. The first had been fitted to every row, "
    "so what it left over was its training error. Every step that learns belongs inside the loop.",
)
def two_step_error(first: Any, second: Any, X: Array, y: Array) -> float:
    predicted = np.zeros(len(y))
    for train, test in KFold(5, shuffle=True, random_state=0).split(X):
        first.fit(X[train], y[train])
        left_over = y[train] - first.predict(X[train])
        second.fit(X[train], left_over)
        predicted[test] = first.predict(X[test]) + second.predict(X[test])
    return np.mean((y - predicted) ** 2)


@two_step_error.handed("On pure noise it promises far less error than new rows then bring.")
def _second_step_only(first: Any, second: Any, X: Array, y: Array) -> float:
    left_over = y - first.fit(X, y).predict(X)
    folds = KFold(5, shuffle=True, random_state=0)
    predicted = cross_val_predict(second, X, left_over, cv=folds)
    return np.mean((left_over - predicted) ** 2)


@two_step_error.mistake(
    "It is too high where a line comes first, and the second learner follows the curve that the "
    "line missed. Do your predictions include the second one's correction?"
)
def _first_alone(first: Any, second: Any, X: Array, y: Array) -> float:
    return np.mean((y - cross_val_predict(first, X, y)) ** 2)


add_quiz(
    "overfitting",
    question(
        "Least squares with 25 features fits 100 rows with a training correlation of 0.5. What has it found?",
        wrong(
            "A moderate link between features and target",
            "There may be one, but this number is no evidence of it.",
        ),
        wrong(
            "That about half of the features matter",
            "A correlation does not count features, and 25 useless ones would give the same value.",
        ),
        right(
            "No more than it would find in noise",
            "Noise alone gives about √(25/100) = 0.5. Look at held-out rows before you believe anything.",
        ),
    ),
    question(
        "You add a column of random numbers and fit least squares again. What happens to the training error?",
        right(
            "It falls, or at worst stays the same.",
            "The old fit is still available, with a zero slope for the new column. Any change is a gain on these rows.",
        ),
        wrong(
            "It rises, since the column only adds noise.",
            "That is what tends to happen to the error on new rows.",
        ),
        wrong(
            "It is as likely to rise as it is to fall.",
            "Least squares picks the lowest training error, and now has more fits to pick from.",
        ),
    ),
    question(
        "In five-fold cross-validation, how many of the five models are trained on row 17?",
        right(
            "Four",
            "It is held out once, with the rest of its fold, and used for training the other four times.",
        ),
        wrong("One", "One model is tested on it. That is the only one that is not trained on it."),
        wrong("All five", "Then no model could give it an honest prediction."),
    ),
    question(
        "Over its 1,000 held-out predictions, a model's R² is −1.7. What should you conclude?",
        right(
            "Predicting the mean would do far better.",
            "The model's squared error is 2.7 times that of the mean. (An average over folds of a few rows each would prove no such thing.)",
        ),
        wrong(
            "There is a bug, as a square cannot be negative.",
            "Despite its name, this R² is one minus a ratio, and the ratio can exceed 1.",
        ),
        wrong(
            "Flipping the sign of its predictions would fix it.",
            "That would help only with a strong negative correlation. Predictions that are merely wild stay wild.",
        ),
    ),
)
