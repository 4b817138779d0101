"""Questions on this lesson for ``mlcourse exam``."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from mlcourse.classroom.exam import (
    Choice,
    Number,
    choice_from,
)

from . import exercises


def weights_in_a_network(rng: Generator) -> Number:
    features, units = map(int, rng.integers([3, 4], [30, 25]))
    hidden = (features + 1) * units
    return Number(
        f"A network has {features} features, one hidden layer of {units} units, and a single output. How many weights does it learn, counting the intercepts?",
        hidden + units + 1,
        f"Each hidden unit has {features + 1}, and the output has {units + 1}.",
        digits=0,
        mistakes={
            features * units: "That is only the slopes of the hidden units.",
            hidden: "That leaves out either the intercepts or the output.",
            hidden + units: "The output has an intercept of its own.",
        },
    )


def early_stopping(rng: Generator) -> Choice:
    best, patience = int(rng.integers(2, 6)), int(rng.integers(2, 4))
    losses = [90 - 7 * epoch + int(rng.integers(3)) for epoch in range(best + 1)]
    losses += [losses[best] + int(rise) for rise in rng.integers(1, 6, patience)]
    losses += [losses[best] + int(step) for step in rng.integers(-8, 6, 10 - len(losses))]
    return choice_from(
        exercises.epoch_to_keep,
        [loss / 100 for loss in losses],
        patience,
        text=f"Training stops once {patience} epochs in a row bring no new lowest validation loss, and goes back to its best weights. The table shows what the losses would be if it went on. Which epoch's weights are kept?",
        why=f"It is the lowest when training stops, after epoch {best + patience}.",
        among=sorted({best, *rng.choice(np.setdiff1d(np.arange(1, 10), best), 3, replace=False)}),
        shown=pd.DataFrame([np.array(losses) / 100], ["loss"]).rename_axis(columns="epoch"),
        reworded={"Return the best position": "It goes back to the best epoch"},
    )
