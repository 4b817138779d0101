"""Questions on this lesson for ``mlcourse exam``."""

from numpy.random import Generator

from mlcourse.classroom.exam import Choice, Number, by_situation, number_from, pick

from . import exercises


def corrected_margin(rng: Generator) -> Number:
    k, repeats, spread = (
        pick(rng, [4, 5, 10]),
        int(rng.integers(3, 11)),
        rng.integers(40, 95) / 1000,
    )
    scores = rng.normal(size=k * repeats)
    return number_from(
        exercises.corrected_interval,
        list(scores * spread / scores.std(ddof=1)),
        k,
        text=f"You run {k}-fold cross-validation {repeats} times. The scores have a sample standard deviation of {spread}. What is twice the corrected standard error of their mean?",
        why=f"Twice s√(1/J + 1/(k − 1)): 2 × {spread} × √(1/{k * repeats} + 1/{k - 1}).",
        digits=3,
        read=lambda ends: (ends[1] - ends[0]) / 2,
        reworded={"Pass `ddof=1` to `np.std`.": "Use the one that is given."},
    )


def which_remedy(rng: Generator) -> Choice:
    return by_situation(
        rng,
        "What is the cheapest step that would mend this?",
        {
            "Repeat with new shuffles": (
                "Repeats average away the luck of the shuffle, and nothing else.",
                [
                    "On 2,000 rows, your ten-fold error moves by half a point each time that you change the seed.",
                    "A colleague runs your ten folds on the same large table with another seed, and gets another winner.",
                ],
            ),
            "Collect more rows": (
                "Only new rows reduce the luck of the sample.",
                [
                    "After 50 repeats your estimate is steady, but its corrected interval is too wide to act on.",
                    "Ten repeats and a hundred give the same estimate, and you need it twice as precise.",
                ],
            ),
            "Use more folds": (
                "With more folds each fit has more rows, so the estimate is less gloomy.",
                [
                    "Your learner gains much from each extra row. With two folds, its estimate is steadily worse than the final model proves to be.",
                    "Each of your fits sees only half of a small table, though the final model will see all of it.",
                ],
            ),
            "Stratify the folds": (
                "Stratified folds each get their share of a rare class.",
                [
                    "Twelve of your 300 rows are positive, and some test folds hold none of them.",
                    "The sensitivity is undefined in two of your ten folds, though the table has 15 positive rows.",
                ],
            ),
        },
    )
