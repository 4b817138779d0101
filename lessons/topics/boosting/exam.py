"""Questions on this lesson for ``mlcourse exam``."""

import numpy as np
from matplotlib.axes import Axes
from numpy.random import Generator

from mlcourse import plots
from mlcourse.classroom.exam import (
    Choice,
    Number,
    Picture,
    pick,
    readings,
    signs,
)


def one_more_round(rng: Generator) -> Number:
    start, rate, trees = (
        rng.integers(10, 40),
        pick(rng, [0.1, 0.2, 0.5]),
        rng.integers([6, 3, -4], [15, 9, 0]),
    )
    return Number(
        f"A gradient booster starts from the mean, {start}, and has a learning rate of {rate}. For one row, its three trees, each fitted to the residuals, give {', '.join(map(str, trees))}. What does it predict for that row?",
        start + rate * trees.sum(),
        f"Each tree adds a share of its output: {start} + {rate} × {trees.sum()}.",
        digits=1,
        mistakes={
            start + trees.sum(): "That leaves out the learning rate.",
            start + rate * trees.mean(): "Boosted trees are added, not averaged.",
        },
    )


def read_loss_by_round(rng: Generator) -> Choice:
    actions = {
        "Running more rounds": (4.0, 0.0, "The held-out loss is still falling at the last round."),
        "Stopping at an earlier round": (0.5, 0.3, "The held-out loss has turned upward."),
        "Neither: it would hardly change": (0.3, 0.0, "The held-out loss has long been level."),
    }
    slowness, rise, _ = actions[right := pick(rng, actions)]
    rounds = np.linspace(0, 1, 101)
    learning = rng.uniform(0.3, 0.45) * np.exp(-4 * rounds / slowness)
    held_out = 0.3 + learning + rise * rounds**2

    def draw(ax: Axes) -> None:
        ax.plot(
            500 * rounds, 0.25 + learning - 0.15 * rounds, ":", label="training rows", **plots.TRAIN
        )
        ax.plot(500 * rounds, held_out, label="held-out rows", **plots.TEST)
        ax.set(xlabel="round", ylabel="log loss", ylim=(0, 0.8))
        ax.legend()

    options = signs(actions)
    picture = Picture(
        f"Log loss by round. On training rows it falls throughout. On held-out rows it is {readings(500 * rounds[::20], held_out[::20])}.",
        draw,
    )
    return Choice(
        "This booster ran for 500 rounds. What would clearly lower its loss on new rows?",
        options,
        right,
        picture,
    )
