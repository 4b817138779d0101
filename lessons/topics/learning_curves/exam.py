"""Questions on this lesson for ``mlcourse exam``."""

import numpy as np
from matplotlib.axes import Axes
from numpy.random import Generator

from mlcourse import plots
from mlcourse.classroom.exam import (
    Choice,
    Number,
    Picture,
    number_from,
    pick,
    readings,
    signs,
)

from . import exercises


def read_a_learning_curve(rng: Generator) -> Choice:
    steps = {
        "Collect more rows": (
            0.05,
            9.0,
            "The curves are far apart, and the held-out one is still falling.",
        ),
        "Use a more flexible learner": (
            1.6,
            0.8,
            "The curves have met, far above the noise floor.",
        ),
        "Measure new features, to lower the floor": (
            0.05,
            0.8,
            "The curves have met at the floor, which only new information can lower.",
        ),
    }
    bias, variance, _ = steps[right := pick(rng, steps)]
    rows, floor = np.linspace(50, 1000, 20), rng.uniform(1, 2)
    gap = variance * (rows / 10) ** (-0.45 if variance > 1 else -0.6)
    training, held_out = (floor + bias) * np.exp(-gap / 2), floor + bias + gap

    def draw(ax: Axes) -> None:
        ax.plot(rows, training, "o-", label="training rows", **plots.TRAIN)
        ax.plot(rows, held_out, "s-", label="held-out rows", **plots.TEST)
        ax.axhline(floor, label="noise floor", **plots.TRUTH)
        ax.set(xlabel="training rows", ylabel="mean squared error", ylim=(0, 7))
        ax.legend()

    options = signs(steps)
    at = [0, 4, 9, 14, 19]
    picture = Picture(
        f"Mean squared error by the number of training rows. On training rows it is {readings(rows[at], training[at])}. On held-out rows it is {readings(rows[at], held_out[at])}. The noise floor is {floor:.2f}.",
        draw,
    )
    return Choice(
        "You have 1,000 rows, and want a much lower error. Which step do the curves point to?",
        options,
        right,
        picture,
    )


def rows_to_tell_two_apart(rng: Generator) -> Number:
    gap, differ = pick(rng, [3, 7]), pick(rng, [10, 11, 13, 16, 17, 19, 20, 22])
    return number_from(
        exercises.rows_to_tell_apart,
        gap / 100,
        differ / 100,
        2.0,
        text=f"One model is {gap} points more accurate than another. On {differ}% of rows just one of them is right. What is the fewest test rows for which that gap is 2 standard errors of the paired difference? Use the exact variance of one row's difference.",
        why=f"One row's difference has variance {differ / 100} − {gap / 100}². Multiply by (2 / {gap / 100})², and round up.",
        digits=0,
    )
