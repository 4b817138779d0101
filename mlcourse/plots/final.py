"""The picture of a final test, for any target."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from mlcourse.plots.measures import confusion, predicted_observed
from mlcourse.plots.style import axes_or_new, literal

MAX_CLASSES, MAX_POINTS = 12, 3000


def final_predictions(final: Any, ax: Axes | None = None) -> Axes:
    """A ``report.final_test`` as a confusion table, as scores by class, or against the diagonal."""
    ax = axes_or_new(ax, figsize=(5.6, 3.9))
    observed, predicted = final.rows.y.to_numpy(), final.predicted
    if predicted.ndim == 2:
        predicted = np.unique(final.rows.classes or observed)[predicted.argmax(axis=1)]
    elif final.uses == "scores":
        real = observed == final.positive
        names = [literal(clipped(final.positive)), "the rest"]
        ax.boxplot([predicted[real], predicted[~real]], orientation="horizontal", tick_labels=names)
        ax.set(xlabel="score", title="Good scores set the positive class apart")
        return ax
    elif final.uses == "numbers":
        step = -(-len(observed) // MAX_POINTS)
        predicted_observed(observed[::step], predicted[::step], ax=ax)
        ax.set_title("Good predictions lie near the diagonal")
        return ax
    labels = pd.Series(np.r_[observed, predicted]).value_counts().index
    shown = labels[:MAX_CLASSES].sort_values()
    table = pd.crosstab(predicted, observed).reindex(index=shown, columns=shown, fill_value=0)
    confusion(table.set_axis([clipped(label) for label in shown], axis=1), ax)
    part = f"\n(the {len(shown)} commonest classes)" if len(labels) > len(shown) else ""
    ax.set_title(f"Right answers lie on the diagonal{part}")
    return ax


def clipped(label: object, width: int = 18) -> str:
    """A label from a student's file, on one short line."""
    text = " ".join(str(label).split())
    return text if len(text) <= width else f"{text[: width - 1]}…"
