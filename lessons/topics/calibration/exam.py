"""Questions on this lesson for ``mlcourse exam``."""

import numpy as np
from matplotlib.axes import Axes
from numpy.random import Generator
from scipy.special import expit, logit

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


def read_a_reliability_diagram(rng: Generator) -> Choice:
    faults = {
        "They are too bold": (
            0.4,
            0.0,
            "High risks come true less often than stated, and low ones more often.",
        ),
        "They are too timid": (
            2.4,
            0.0,
            "High risks come true more often than stated, and low ones less often.",
        ),
        "They are all too high": (1.0, -1.1, "Every point is below the diagonal."),
        "They are all too low": (1.0, 1.1, "Every point is above the diagonal."),
    }
    slope, lift, _ = faults[right := pick(rng, faults)]
    stated = np.linspace(0.1, 0.9, 9)
    came_true = rng.binomial(1500, expit(slope * logit(stated) + lift)) / 1500

    def draw(ax: Axes) -> None:
        ax.plot([0, 1], [0, 1], **plots.TRUTH)
        ax.plot(stated, came_true, "o-", **plots.TEST)
        ax.set(xlabel="stated probability", ylabel="share that came true")

    return Choice(
        "Each point stands for 1,500 held-out rows. What is wrong with this model's probabilities?",
        signs(faults),
        right,
        Picture(
            f"A reliability diagram. The share that came true, at each stated probability, is {readings(stated, came_true)}.",
            draw,
        ),
    )


def luck_or_miscalibration(rng: Generator) -> Number:
    rows, risk = 50 * rng.integers(2, 9), pick(rng, [0.2, 0.3, 0.4, 0.7, 0.8])
    came_true = round(rows * risk) + pick(rng, [*range(-15, -2), *range(3, 16)])
    return number_from(
        exercises.standard_errors_off,
        (np.arange(rows) < came_true).astype(int),
        np.full(rows, risk),
        text=f"A model gives each of {rows} independent cases a risk of {risk}, and {came_true} come true. How many standard errors is that above the promised count? If it is below, give a negative number.",
        why=f"({came_true} − {rows * risk:g}) / √({rows} × {risk} × {1 - risk:.1f}).",
    )
