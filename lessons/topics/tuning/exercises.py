"""The exercises and quiz of the lesson on tuning."""

from functools import cache
from typing import Any

import numpy as np
from sklearn import linear_model
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from mlcourse import Bootstrap, data, evaluate, grid, simulate
from mlcourse.exercises import add_quiz, exercise, question, right, wrong
from mlcourse.learners import ElasticNetLogistic

from .worlds import Slopes

Array = np.ndarray


@exercise(
    cases=lambda: [
        (*data.load_noisy_iris(30, seed=1), 0.02, 1.0),
        (*data.load_noisy_iris(30, seed=1), 0.3, 1.0),
        (*data.load_noisy_iris(20, seed=2), 0.5, 0.0),
        (*simulate.TwoClouds(25).sample(60), 0.1, 0.25),
    ],
    hints=[
        "Fit `ElasticNetLogistic(alpha, l1_ratio)` to `StandardScaler().fit_transform(X)`.",
        "The fitted model's coefficients are in `coef_`, and `np.count_nonzero` counts them.",
    ],
    reasoning="Ridge keeps every feature, however strong the penalty. Only the lasso part sets coefficients to exactly zero.",
)
def count_survivors(X: Any, y: Any, alpha: float, l1_ratio: float) -> Any:
    model = ElasticNetLogistic(alpha, l1_ratio).fit(StandardScaler().fit_transform(X), y)
    return np.count_nonzero(model.coef_)


@count_survivors.mistake("Scale the features first, or the penalty depends on their units.")
def _unscaled(X: Any, y: Any, alpha: float, l1_ratio: float) -> Any:
    return np.count_nonzero(ElasticNetLogistic(alpha, l1_ratio).fit(X, y).coef_)


@count_survivors.mistake("A negative coefficient has survived too. Count all that are not zero.")
def _positive_only(X: Any, y: Any, alpha: float, l1_ratio: float) -> Any:
    model = ElasticNetLogistic(alpha, l1_ratio).fit(StandardScaler().fit_transform(X), y)
    return np.count_nonzero(model.coef_ > 0)


@count_survivors.mistake("You counted the features that were dropped. Count the others.")
def _dropped(X: Any, y: Any, alpha: float, l1_ratio: float) -> Any:
    return X.shape[1] - count_survivors.solution(X, y, alpha, l1_ratio)


@exercise(
    cases=lambda: [
        tuple(np.array(column) for column in case)
        for case in [
            ([0.01, 0.1, 1, 10], [0.89, 0.9, 0.885, 0.8], [0.02, 0.02, 0.02, 0.02]),
            ([5, 0.5, 0.05, 0.005], [0.7, 0.81, 0.82, 0.84], [0.15, 0.01, 0.01, 0.04]),
            ([0.2, 0.8, 0.1, 0.4], [0.95, 0.9, 0.93, 0.92], [0.01, 0.06, 0.03, 0.02]),
            # One candidate is exactly on the band's edge, and the next is within two errors.
            ([1, 2, 4, 8], [0.875, 0.8125, 0.78125, 0.5], [0.0625] * 4),
            # The simplest in the band is not its least accurate.
            ([0.1, 0.3, 0.9, 2.7], [0.86, 0.9, 0.89, 0.7], [0.05] * 4),
        ]
    ],
    hints=[
        "`best = np.argmax(accuracy)` is the winner's position. The band ends at its accuracy minus its standard error.",
        "`strengths[accuracy >= floor]` holds the candidates in the band. Which of them is simplest?",
    ],
    reasoning="There is one band, set by the winner's standard error. Within it the scores no longer count, and the strongest penalty is taken.",
)
def one_se_strength(strengths: Array, accuracy: Array, se: Array) -> float:
    best = np.argmax(accuracy)
    return strengths[accuracy >= accuracy[best] - se[best]].max()


@one_se_strength.mistake("That is the plain winner. Look for a stronger penalty in its band.")
def _winner(strengths: Array, accuracy: Array, se: Array) -> float:
    return strengths[np.argmax(accuracy)]


@one_se_strength.mistake(
    "You used each candidate's own standard error, which rewards erratic ones. Use the winner's for all."
)
def _own_errors(strengths: Array, accuracy: Array, se: Array) -> float:
    return strengths[accuracy >= accuracy.max() - se].max()


@one_se_strength.mistake("That is the weakest penalty in the band. The strongest is the simplest.")
def _weakest(strengths: Array, accuracy: Array, se: Array) -> float:
    return strengths[accuracy >= accuracy.max() - se[np.argmax(accuracy)]].min()


@one_se_strength.mistake("A candidate exactly on the edge is in the band. Use `>=`.")
def _edge_left_out(strengths: Array, accuracy: Array, se: Array) -> float:
    return strengths[accuracy > accuracy.max() - se[np.argmax(accuracy)]].max()


@one_se_strength.mistake("Your band is two standard errors deep. The rule allows one.")
def _two_errors(strengths: Array, accuracy: Array, se: Array) -> float:
    return one_se_strength.solution(strengths, accuracy, 2 * se)


@one_se_strength.mistake("That is the least accurate in the band. Take the strongest penalty.")
def _least_accurate(strengths: Array, accuracy: Array, se: Array) -> float:
    in_band = accuracy >= accuracy.max() - se[np.argmax(accuracy)]
    return strengths[in_band][np.argmin(accuracy[in_band])]


@one_se_strength.mistake("The strengths may come in any order. Take the largest, not the last.")
def _last(strengths: Array, accuracy: Array, se: Array) -> float:
    return strengths[accuracy >= accuracy.max() - se[np.argmax(accuracy)]][-1]


def _rematches() -> list[tuple[Any, ...]]:
    candidates = grid(KNeighborsClassifier(), n_neighbors=[1, 3, 5, 9, 15])
    splitters = [
        (Bootstrap(3, random_state=0), Bootstrap(3, random_state=1)),
        (KFold(3, shuffle=True, random_state=0), KFold(4, shuffle=True, random_state=1)),
        (Bootstrap(2, random_state=2), KFold(3)),
    ]
    world = simulate.TwoClouds(5, 1.5)
    others = grid(KNeighborsClassifier(), n_neighbors=[2, 7, 25])
    return [
        *((candidates, *world.sample(60, seed), *pair) for seed, pair in enumerate(splitters)),
        (others, *world.sample(50, 3), KFold(2), Bootstrap(3, random_state=3)),
        (others, *world.sample(50, 4), Bootstrap(1, random_state=4), KFold(3)),
    ]


@exercise(
    cases=_rematches,
    hints=[
        'Call `evaluate` twice, with `cv=first` and `cv=second`. `.best("accuracy")` names a winner.',
        '`.rank("accuracy")["estimate"]` is a Series of accuracies, which you can index by that name.',
    ],
    reasoning="If the first winner loses the rematch by only a little, then the luck of the splits cost you little. "
    "Both contests use the same rows, though, so neither shows how the winner does on new ones.",
)
def rematch_shortfall(candidates: Any, X: Any, y: Any, first: Any, second: Any) -> float:
    winner = evaluate(candidates, X, y, cv=first, metrics="accuracy").best("accuracy")
    rematch = evaluate(candidates, X, y, cv=second, metrics="accuracy").rank("accuracy")["estimate"]
    return rematch.max() - rematch[winner]


@rematch_shortfall.mistake("The sign is reversed. A shortfall is never below zero.")
def _reversed(*arguments: Any) -> float:
    return -rematch_shortfall.solution(*arguments)


@rematch_shortfall.mistake("The splitters are swapped. `first` chooses, and `second` judges.")
def _swapped(candidates: Any, X: Any, y: Any, first: Any, second: Any) -> float:
    return rematch_shortfall.solution(candidates, X, y, second, first)


@rematch_shortfall.mistake(
    "You always get zero. Choose the winner under `first`, and look up its score under `second`."
)
def _same_splits(*arguments: Any) -> float:
    return 0.0


@rematch_shortfall.mistake(
    "You compared scores from different splits. Both accuracies should come from `second`."
)
def _two_tops(candidates: Any, X: Any, y: Any, first: Any, second: Any) -> float:
    runs = [evaluate(candidates, X, y, cv=cv, metrics="accuracy") for cv in (first, second)]
    before, after = (run.summary()["estimate"].max() for run in runs)
    return after - before


TABLES = {
    world.features: world
    for world in [Slopes(90, slope=0.03), Slopes(80, slope=0.2), Slopes(50, slope=5)]
}


@cache
def _best_error(world: Slopes) -> float:
    return world.true_error(Ridge(alpha=1 / world.slope**2).fit(*world.sample(100)), n=2000)


def _beside_the_best_ridge(model: Any, X: Array, y: Array) -> dict[str, str]:
    world = TABLES[X.shape[1]]
    ratio = world.true_error(model, n=2000) / _best_error(world)
    verdict = "close" if ratio <= 1.25 else "far higher"
    return {"the model's true error, beside that of the best strength,": verdict}


@exercise(
    cases=lambda: [world.sample(100) for world in TABLES.values()],
    observe=_beside_the_best_ridge,
    hints=[
        "Run it on `simulate.Noise(90).sample(100)`, and look at the search's `best_params_`.",
        "Does the profile fall on both sides of the winner?",
        "Other tables need a weak penalty, so widen the grid rather than move it. `np.logspace` takes steps of equal ratio.",
    ],
    reasoning="The old grid spanned only a factor of three, and its winner sat "
    "on the edge. The right strength varies a thousandfold and more between tables, so a first "
    "grid should step by ratios, and reach well past the winner on both sides.",
)
def tuned_ridge(X: Array, y: Array) -> Any:
    from sklearn.linear_model import RidgeCV  # the lesson has not imported it

    # The wide grid is the cure. GridSearchCV would do too, but RidgeCV searches it sooner.
    return RidgeCV(alphas=np.logspace(-2, 4, 7)).fit(X, y)


@tuned_ridge.handed(
    "Where the signal is faint, its true error is far above that of a well-tuned ridge."
)
def _narrow_grid(X: Array, y: Array) -> Any:
    strengths = {"alpha": [0.5, 1.0, 1.5]}
    search = GridSearchCV(Ridge(), strengths, scoring="neg_mean_squared_error")
    return search.fit(X, y)


@tuned_ridge.mistake(
    "It does well where the signal is faint, but badly where it is clear. Does the search try weak penalties too?"
)
def _strong_only(X: Array, y: Array) -> Any:
    return linear_model.RidgeCV(alphas=[30, 1000]).fit(X, y)


add_quiz(
    "tuning",
    question(
        "Why not let `fit` choose the strength too, by making the training loss as small as it can?",
        wrong(
            "It would work, but resampling is quicker.",
            "Resampling is far slower. We pay for it because the training loss gives the wrong answer.",
        ),
        wrong(
            "It would always shrink every coefficient to zero.",
            "That makes the penalty small, but the training loss large.",
        ),
        right(
            "It would always take the weakest penalty.",
            "A penalty can only hold the model back from its training rows. The benefit shows on other rows.",
        ),
    ),
    question(
        "You try strengths of 0.001, 0.01 and 0.1. Accuracy is 0.71, 0.78 and 0.85. What next?",
        wrong(
            "Take 0.1, since it is clearly the best.",
            "It is the best that you tried, but the scores were still climbing when the grid ended.",
        ),
        wrong(
            "Try many more values from 0.01 to 0.1.",
            "A finer grid helps once you have values on both sides of the peak.",
        ),
        right(
            "Add some strengths above 0.1.",
            "A winner at the edge of the grid suggests that the peak may lie beyond it.",
        ),
    ),
    question(
        "A friend repeats your search with other bootstrap samples. Her winner differs from yours, and both score about 0.92. What is the likeliest reason?",
        right(
            "Several candidates are about equally good.",
            "On a plateau, chance decides the order. Either choice will serve.",
        ),
        wrong(
            "One of the two searches has a leak in it.",
            "Honest searches disagree like this all the time.",
        ),
        wrong(
            "The settings make no difference to this learner.",
            "A tie at the top says nothing of the rest. Our worst candidates were no better than guessing.",
        ),
    ),
    question(
        "A lasso gives one feature a coefficient of exactly zero. What have you learned?",
        wrong(
            "The feature has no relation to the target.",
            "Sepal length differs between our species, yet the lasso drops it. The petals already say the same thing.",
        ),
        right(
            "Beside the others, it was not worth its penalty.",
            "That is all. With other companions, or a weaker penalty, it might have been kept.",
        ),
        wrong(
            "The feature would be dropped at any strength.",
            "Follow its path towards weaker penalties, and it may well come back.",
        ),
    ),
)
