"""Questions on this lesson for ``mlcourse exam``."""

import numpy as np
from numpy.random import Generator

from mlcourse.classroom.exam import (
    Number,
    number_from,
    pick,
)

from . import exercises


def rows_for_a_margin(rng: Generator) -> Number:
    margin = pick(rng, [3, 4, 5])
    error = pick(rng, range(8, 35))
    return number_from(
        exercises.holdout_rows_needed,
        error / 100,
        margin / 100,
        text=f"You expect an error rate near {error}%. What is the fewest test rows for which two standard errors come to no more than {margin} percentage points?",
        why=f"Solve 2√(e(1 − e)/n) = m for n: 4 × {error / 100} × {1 - error / 100:.2f} / {margin / 100}², rounded up.",
        digits=0,
        reworded={" `np.ceil` leaves it alone.": "", " with `np.ceil`": ""},
    )


def standard_error_of_a_score(rng: Generator) -> Number:
    rows, training = 10 * rng.integers(6, 25), 100 * rng.integers(8, 20)
    right = round(int(rows) * rng.uniform(0.65, 0.9))
    variance = right / rows * (1 - right / rows)
    return Number(
        f"A model was fitted to {training} rows. It is right on {right} of {rows} test rows. What is the standard error of its accuracy?",
        np.sqrt(variance / rows),
        f"With a = {right}/{rows}, it is √(a(1 − a)/{rows}).",
        digits=3,
        mistakes={
            np.sqrt(variance / training): "Only the test rows measure the accuracy.",
            2 * np.sqrt(variance / rows): "That is two standard errors.",
        },
    )
