"""The exercises and quiz of the lesson on VC dimension."""

from itertools import product
from typing import Any

import numpy as np

from mlcourse.exercises import add_quiz, exercise, question, right, wrong

Array = np.ndarray


@exercise(
    cases=lambda: [
        (np.array([(0, 0), (1, 1), (2, 2)]), 1, 1, -2),
        (np.array([(3, 0), (0, 3), (-1, -1), (1, 2)]), 2, -1, 0),
        (np.array([(0.5, 4), (-2, 1)]), -1, 0.5, -1.75),
        (np.array([(1, 5), (1, -5), (-4, 0.5), (0, 0)]), 0.5, 3, -0.25),
        (np.array([(1, 2), (2, 1), (-30, 40)]), 0.002, -0.003, 0),  # tiny scores have signs too
    ],
    hints=[
        "The two features are `points[:, 0]` and `points[:, 1]`. Work out every point's score first.",
        "`np.where(condition, 1, -1)` turns True and False into labels.",
    ],
    reasoning="Each choice of a, b and c gives one labelling. Many choices give the same one, which is why we can count them.",
)
def line_labels(points: Array, a: float, b: float, c: float) -> Array:
    scores = a * points[:, 0] + b * points[:, 1] + c
    return np.where(scores >= 0, 1, -1)


@line_labels.mistake("`np.sign` gives 0 for a point on the line. Our rule gives it +1.")
def _numpy_sign(points: Array, a: float, b: float, c: float) -> Array:
    return np.sign(points @ (a, b) + c)


@line_labels.mistake("A point on the line counts as positive, so compare with `>=`.")
def _strict(points: Array, a: float, b: float, c: float) -> Array:
    return np.where(points @ (a, b) + c > 0, 1, -1)


@line_labels.mistake("The sides are right, but the labels must be −1 and +1.")
def _booleans(points: Array, a: float, b: float, c: float) -> Array:
    return points @ (a, b) + c >= 0


def _labelled_numbers() -> list[tuple[Any, ...]]:
    sets = [[1.0, 2.0, 3.0], [5.0, -1.0, 8.5, 2.0], [0.3, -2.5, 70.0, -0.4, 0.35]]
    return [(np.array(x), np.array(y)) for x in sets for y in product([1, -1], repeat=len(x))]


@exercise(
    cases=_labelled_numbers,
    hints=[
        "If any interval works, the tightest one around the positive points does.",
        "That interval runs from `x[labels == 1].min()` to `x[labels == 1].max()`. Does it hold a negative point?",
        "With no positive points, there is no minimum to take. An interval far from all the points then works.",
    ],
    reasoning="Any two different numbers are shattered. Of three, the outer two cannot be positive without the middle one. So intervals have VC dimension 2.",
)
def interval_fits(x: Array, labels: Array) -> bool:
    positive, negative = x[labels == 1], x[labels == -1]
    if len(positive) == 0:
        return True
    return not np.any((negative >= positive.min()) & (negative <= positive.max()))


@interval_fits.mistake(
    "All labels negative is possible too: put the interval where there are no points."
)
def _needs_a_positive(x: Array, labels: Array) -> bool:
    return bool((labels == 1).any()) and interval_fits.solution(x, labels)


@interval_fits.mistake("The numbers in `x` need not be in order. Go by their values.")
def _by_position(x: Array, labels: Array) -> bool:
    return interval_fits.solution(np.arange(len(x)), labels)


@interval_fits.mistake("The inside of the interval is always +1. The labels cannot be swapped.")
def _either_way(x: Array, labels: Array) -> bool:
    return interval_fits.solution(x, labels) or interval_fits.solution(x, -labels)


@exercise(
    cases=lambda: [
        (np.array([(0, 0), (1, 1), (2, 2)]),),
        (np.array([(0, 1), (1, 0), (0, -1), (-1, 0)]),),
        (np.array([(0, 0), (1, 0), (0, 1), (1, 1)]),),
        (np.array([(0, 3), (4, 1), (1, -3), (-3, -1), (2, 2)]),),
        (np.array([(0.2, 150), (0.7, -40), (0.4, 90), (0.25, 95), (0.6, 150)]),),
    ],
    hints=[
        "Loop over `product([-1, 1], repeat=len(points))`, and test each labelling as you did for intervals.",
        "The tightest rectangle has the corners `positive.min(axis=0)` and `positive.max(axis=0)`.",
        "A point is inside if both its features are in range: use `.all(axis=1)`.",
    ],
    reasoning="Four points in a diamond reach all 16. Of any five, pick a leftmost, a rightmost, a highest and a lowest. A rectangle that holds those holds the rest too, so the VC dimension is 4.",
)
def rectangle_labelings(points: Array) -> int:
    count = 1  # all negative: put the rectangle somewhere else
    for labels in map(np.array, product([-1, 1], repeat=len(points))):
        positive, negative = points[labels == 1], points[labels == -1]
        if len(positive) > 0:
            inside = (negative >= positive.min(axis=0)) & (negative <= positive.max(axis=0))
            count += not inside.all(axis=1).any()
    return count


@rectangle_labelings.mistake("You are one short. An empty rectangle labels every point −1.")
def _no_empty_rectangle(points: Array) -> int:
    return rectangle_labelings.solution(points) - 1


@rectangle_labelings.mistake("A point on the edge is inside, so compare with `<=` and `>=`.")
def _open_edges(points: Array) -> int:
    choices = [np.array(chosen) for chosen in product([False, True], repeat=len(points))][1:]
    return 1 + sum(
        not ((points[~c] > points[c].min(0)) & (points[~c] < points[c].max(0))).all(1).any()
        for c in choices
    )


add_quiz(
    "vc_dimension",
    question(
        "You find five points that a family cannot shatter. What follows about its VC dimension?",
        wrong("It is at most 4.", "That needs every set of five to fail. You have tried one."),
        right(
            "Nothing yet.",
            "Other points might do better. Lines fail on three points in a row, and still have dimension 3.",
        ),
        wrong(
            "It is exactly 4.",
            "You have neither shattered four points nor ruled out all sets of five.",
        ),
    ),
    question(
        "A linear classifier with 200 features makes no errors on its 150 training rows. What does that show?",
        wrong(
            "The true boundary must be close to linear.",
            "The fit would have been perfect whatever the true boundary, or with none at all.",
        ),
        right(
            "Very little: coin-toss labels would fit too.",
            "Such rules shatter up to 201 rows in general position, so a perfect fit was there for any labels.",
        ),
        wrong(
            "Its error on new rows is bound to be near 50%.",
            "It may be a good model. The training score just cannot tell you; held-out rows can.",
        ),
    ),
    question(
        "Lines have VC dimension 3. Can a line label 1,000 points without error?",
        right(
            "Yes, but few labellings allow it.",
            "At most 999,002 of the 2¹⁰⁰⁰. That rarity is what makes such a fit convincing.",
        ),
        wrong(
            "No, three points is its limit.",
            "Three is the limit for producing every labelling, not for producing one.",
        ),
        wrong(
            "Yes, always, if no three points are in a row.",
            "Any four of the points already have a labelling that defeats every line.",
        ),
    ),
    question(
        "You restrict a family by forbidding some of its rules. What can happen to its VC dimension?",
        right(
            "It can fall or stay, but never rise.",
            "Whatever the smaller family shatters, the larger one shatters with the same rules.",
        ),
        wrong(
            "It stays the same unless a number is removed.",
            "Demanding a, b > 0 keeps all three numbers, yet lowers the dimension from 3 to 2.",
        ),
        wrong(
            "It always falls by at least one.",
            "Forbid just the vertical lines, and three points can still be shattered.",
        ),
    ),
)
