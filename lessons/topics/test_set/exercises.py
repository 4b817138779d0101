"""The exercises and quiz of the lesson on the test set."""

from typing import Any

import numpy as np
from sklearn.model_selection import KFold, cross_val_score
from sklearn.neighbors import KNeighborsRegressor

from mlcourse import simulate
from mlcourse.exercises import add_quiz, exercise, question, right, wrong

from . import worlds

Array = np.ndarray


@exercise(
    cases=lambda: [
        (np.array([0.70, 0.85, 0.75]), np.array([0.74, 0.71, 0.69])),
        (np.array([0.90, 0.60, 0.80, 0.65]), np.array([0.78, 0.70, 0.82, 0.66])),
        (np.array([0.55, 0.60]), np.array([0.58, 0.64])),
    ],
    hints=[
        "`np.argmax(scores)` is the position of the winner.",
        "Look up that one position in both arrays, and subtract.",
    ],
    reasoning="The score picks the winner, so it is the winner's truth that counts, even when "
    "another candidate is really better. One contest can give a negative gap. The average cannot.",
)
def winners_gap(scores: Array, truths: Array) -> float:
    winner = np.argmax(scores)
    return scores[winner] - truths[winner]


@winners_gap.mistake("The highest truth may belong to another candidate. Use the winner's own.")
def _best_truth(scores: Array, truths: Array) -> float:
    return scores.max() - truths.max()


@winners_gap.mistake("In practice the truth is hidden. Pick the winner by its score.")
def _picked_by_truth(scores: Array, truths: Array) -> float:
    return (scores - truths)[truths.argmax()]


@winners_gap.mistake("Keep the sign: a winner can also have been unlucky.")
def _unsigned(scores: Array, truths: Array) -> float:
    return abs(winners_gap.solution(scores, truths))


@exercise(
    cases=lambda: [
        (24, 0.5, 0.375, 0.417),
        (200, 0.1, 0.04, 0.065),
        (171, 0.374, 0.351, 0.404),
        (30, 0.4, 0.367, 0.433),
    ],
    tolerance=0.2,  # the rates are rounded, and an answer need not round the counts
    hints=[
        "All three lines are shares of the `n` rows. Which rows does each one count?",
        "`n * detection_rate` rows were found. The other positive rows were missed, and the other rows called positive were false alarms.",
    ],
    reasoning="The finds belong both to the rows that are positive and to those called positive. "
    "What is left of each is one kind of mistake. With `n`, these lines give the whole table, and "
    "so every other line of the report.",
)
def mistakes_from_report(
    n: int, prevalence: float, detection_rate: float, detection_prevalence: float
) -> tuple[int, int]:
    misses = n * (prevalence - detection_rate)
    false_alarms = n * (detection_prevalence - detection_rate)
    return round(misses), round(false_alarms)


@mistakes_from_report.mistake("The two are swapped. A miss is a positive row that was not found.")
def _swapped(n: int, *rates: float) -> tuple[int, int]:
    return mistakes_from_report.solution(n, *rates)[::-1]


@mistakes_from_report.mistake("Those are shares of the rows. Multiply by `n` to count them.")
def _shares(n: int, positive: float, found: float, called: float) -> tuple[float, float]:
    return positive - found, called - found


@mistakes_from_report.mistake(
    "The detection rate is not the sensitivity. It is a share of all rows, not of the positive ones."
)
def _as_sensitivity(n: int, positive: float, found: float, called: float) -> tuple[int, int]:
    return mistakes_from_report.solution(n, positive, positive * found, called)


@mistakes_from_report.mistake("`int` rounds down, so 3.93 rows become 3. Use `round`.")
def _rounded_down(n: int, positive: float, found: float, called: float) -> tuple[int, int]:
    return int(n * (positive - found)), int(n * (called - found))


def _contests() -> list[tuple[Any, ...]]:
    # Regressors, because tied accuracies would let two right answers choose different winners.
    return [
        (
            [KNeighborsRegressor(k) for k in neighbours],
            *simulate.Curve(noise).sample(n, seed=1),
            KFold(outer, shuffle=True, random_state=0),
            KFold(inner, shuffle=True, random_state=0),
        )
        for neighbours, noise, n, outer, inner in [
            ([1, 3, 8], 0.3, 36, 3, 2),
            ([2, 5, 10], 0.7, 48, 2, 4),
            ([1, 20, 4], 0.3, 44, 3, 5),
        ]
    ]


@exercise(
    cases=_contests,
    hints=[
        "Loop with `for train, test in outer.split(X, y)`. Everything else goes inside that loop.",
        "A candidate's inner score is `cross_val_score(c, X[train], y[train], cv=inner).mean()`.",
        "Fit the best one on `X[train], y[train]`, and keep its `score(X[test], y[test])`.",
    ],
    reasoning="The test rows of each outer split take no part in the choice or in the fit. The "
    "winner may change from split to split, since it is the way of choosing that is on trial.",
)
def nested_by_hand(candidates: list[Any], X: Array, y: Array, outer: Any, inner: Any) -> float:
    scores = []
    for train, test in outer.split(X, y):
        means = [cross_val_score(c, X[train], y[train], cv=inner).mean() for c in candidates]
        winner = candidates[np.argmax(means)].fit(X[train], y[train])
        scores.append(winner.score(X[test], y[test]))
    return float(np.mean(scores))


@nested_by_hand.mistake(
    "That is the mean of the winning inner scores, which carry the curse. Score each winner on its outer test rows."
)
def _inner_scores(candidates: list[Any], X: Array, y: Array, outer: Any, inner: Any) -> Any:
    return np.mean(
        [
            max(cross_val_score(c, X[train], y[train], cv=inner).mean() for c in candidates)
            for train, _ in outer.split(X, y)
        ]
    )


@nested_by_hand.mistake(
    "The test rows helped to choose your winner. In each outer split, choose with the training rows alone."
)
def _chosen_on_all(candidates: list[Any], X: Array, y: Array, outer: Any, inner: Any) -> Any:
    winner = max(candidates, key=lambda c: cross_val_score(c, X, y, cv=inner).mean())
    return cross_val_score(winner, X, y, cv=outer).mean()


@nested_by_hand.mistake(
    "You kept the best test score of each split. Let the inner folds choose, and test only their winner."
)
def _chosen_on_test(candidates: list[Any], X: Array, y: Array, outer: Any, inner: Any) -> Any:
    return np.max([cross_val_score(c, X, y, cv=outer) for c in candidates], axis=0).mean()


def _beside_the_truth(report: Any, studies: Array) -> dict[str, Any]:
    winners, claims = (np.asarray(part) for part in report)
    truths = worlds.studies(*studies.shape)[1]
    earned = truths[np.arange(len(truths)), winners]
    excess = np.mean(claims - earned)
    # A winner chosen on more rows than its estimate allowed for is a little better than claimed.
    if excess < -0.04:
        verdict = "too low"
    elif excess > 0.02:
        verdict = "too high"
    else:
        verdict = "close"
    chosen_well = earned.mean() > truths.mean() + 0.05
    follows = np.std(claims) > 0 and np.corrcoef(claims, earned)[0, 1] > 0.3
    return {
        "the average claim, beside the winners' true accuracy,": verdict,
        "the average winner": "better than most models" if chosen_well else "no better than most",
        "the claim": "higher for better winners" if follows else "unrelated to the winner",
    }


@exercise(
    # The curse differs in size, so that no fixed deduction cures it.
    cases=lambda: [
        (worlds.studies(*shape)[0],) for shape in [(400, 60, 30), (500, 40, 20), (100, 600, 12)]
    ],
    observe=_beside_the_truth,
    hints=[
        "Try it on `np.random.default_rng(0).random((400, 60, 30)) < 0.7`, where every model's true accuracy is 0.7.",
        "Which rows decide who wins? Which rows give the figure that is reported?",
        "The final round is a contest too, with ten entrants and a lucky winner.",
        "Let the first half name one winner. The second half then has nothing to decide.",
    ],
    reasoning="The second half was called a test set, but it chose among ten finalists, and so it "
    "was a validation set. Even a final between two leaves a bias. Rows give an honest score only "
    "to a model that was settled before they were opened.",
)
def winners_and_claims(studies: Array) -> tuple[list[Any], list[Any]]:
    winners, claims = [], []
    for correct in studies:
        validation, test = np.array_split(correct, 2)
        winner = validation.mean(axis=0).argmax()
        winners.append(winner)
        claims.append(test[:, winner].mean())
    return winners, claims


@winners_and_claims.handed(
    "Over hundreds of studies, the accuracy that it claims is higher than its winners' true accuracy."
)
def _final_round(studies: Array) -> tuple[list[Any], list[Any]]:
    winners, claims = [], []
    for correct in studies:
        validation, test = np.array_split(correct, 2)
        finalists = np.argsort(validation.mean(axis=0))[-10:]
        test_scores = test[:, finalists].mean(axis=0)
        winners.append(finalists[test_scores.argmax()])
        claims.append(test_scores.max())
    return winners, claims


@winners_and_claims.mistake(
    "The claims are honest now, but the winners are no better than the other models. Some rows must still choose."
)
def _no_choice(studies: Array) -> tuple[Any, Any]:
    return np.zeros(len(studies), dtype=int), studies[:, :, 0].mean(axis=1)


add_quiz(
    "test_set",
    question(
        "Each of 200 candidates has an unbiased validation score. Why is the winner's score still too high, on average?",
        wrong(
            "The winner was fitted to the validation rows.",
            "It was fitted to the training rows only. The choosing did the harm.",
        ),
        right(
            "Lucky candidates are more likely to win.",
            "Luck averages out over all the candidates, but not over those picked for a high score.",
        ),
        wrong(
            "The most flexible candidate always wins.",
            "The curse is there even when all the candidates are equally flexible and equally good.",
        ),
    ),
    question(
        "Your test score disappoints. You try five more learners on the same test rows, and one does better. What is its score now?",
        wrong(
            "A fair test score, as none was trained on those rows",
            "Choosing is a kind of training. The best of six has had six chances to be lucky.",
        ),
        right(
            "A validation score, probably too high",
            "Those rows have been used to choose. An honest figure needs new rows; failing that, report all six tries.",
        ),
        wrong(
            "A fair test score, if the split was stratified",
            "Stratifying balances the classes. It does nothing about picking the best of six.",
        ),
    ),
    question(
        "A report gives accuracy 0.94, a no-information rate of 0.95 and balanced accuracy 0.52. What is the model like?",
        wrong(
            "Good on both classes, but tested on too few rows",
            "Balanced accuracy is the mean of the two classes' rates. Both cannot be good if it is 0.52.",
        ),
        right(
            "It nearly always names the common class",
            "Doing only that would score 0.95 and 0.5. The model misses most of the rare class.",
        ),
        wrong(
            "Good on the rare class and poor on the common one",
            "The common class is 95% of the rows, so an accuracy of 0.94 needs nearly all of it right.",
        ),
    ),
    question(
        "The five outer splits of a nested run choose three different strengths. Which model do you put to use?",
        wrong(
            "The one with the best outer test score",
            "That picks a winner by its test rows, and it has seen only four fifths of the data.",
        ),
        wrong(
            "None, until the five splits agree",
            "Close candidates often swap places. The nested estimate already allows for that.",
        ),
        right(
            "A new one, tuned on all of the rows",
            "The nested run judged the workflow, tuning included. Run that workflow once more, on everything.",
        ),
    ),
)
