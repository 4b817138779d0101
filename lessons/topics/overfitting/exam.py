"""Questions on this lesson for ``mlcourse exam``."""

import numpy as np
from matplotlib.axes import Axes
from numpy.random import Generator

from mlcourse import plots
from mlcourse.classroom.exam import (
    Choice,
    Picture,
    pick,
    readings,
    signs,
)


def read_errors_by_degree(rng: Generator) -> Choice:
    degrees, best = np.arange(1, 13), int(rng.integers(2, 10))
    training = 1 + 4 * np.exp(-degrees / 2.5) - degrees / 30
    steps = degrees - best
    held_out = training[best - 1] + 0.5 + np.where(steps < 0, -0.7 * steps, 0.3 * steps)

    def draw(ax: Axes) -> None:
        ax.plot(degrees, training, "o-", label="training rows", **plots.TRAIN)
        ax.plot(degrees, held_out, "s-", label="held-out rows", **plots.TEST)
        ax.set(xlabel="degree of the polynomial", ylabel="mean squared error", xticks=degrees)
        ax.legend()

    offered = {best, *rng.choice(np.setdiff1d(np.arange(2, 10), best), 3, replace=False)}
    options = {f"Degree {d}": "Its error on held-out rows is higher." for d in sorted(offered)}
    options[f"Degree {best}"] = "The held-out error is lowest there. The training error only falls."
    picture = Picture(
        f"Mean squared error by degree. On training rows it is {readings(degrees, training)}. On held-out rows it is {readings(degrees, held_out)}.",
        draw,
    )
    return Choice("Which degree would you use on new rows?", options, f"Degree {best}", picture)


def diagnose_a_fit(rng: Generator) -> Choice:
    floor = rng.integers(8, 20)
    verdicts = {
        "It overfits": (0.2, 2.2, "The training error is far below the held-out error."),
        "It underfits": (2.4, 2.5, "Both errors are alike, and far above the noise."),
        "It fits about as well as any can": (1.0, 1.07, "Both errors are near the noise."),
        "The held-out rows have leaked": (0.25, 0.3, "The held-out error is far below the noise."),
    }
    training, held_out, _ = verdicts[right := pick(rng, verdicts)]
    jitter = rng.uniform(0.96, 1.04)
    return Choice(
        f"In a simulated world, noise alone gives a mean squared error of {floor}. A model has {floor * training * jitter:.1f} on its training rows, and {floor * held_out * jitter:.1f} on thousands of held-out rows. What is the likeliest story?",
        signs(verdicts),
        right,
    )
