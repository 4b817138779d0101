"""The pictures of an assessment."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import ConciseDateFormatter

from mlcourse.plots.final import clipped
from mlcourse.plots.style import GREY, TEST, TRUTH, dot, literal


def ranges(rows: pd.DataFrame, mark: float, label: str, title: str, ax: Axes) -> None:
    """A dot and a bar for each row of a value and its two ends, and a dashed line at ``mark``."""
    value, low, high = rows.to_numpy(float).T
    names = [
        ": ".join(map(clipped, key)) if isinstance(key, tuple) else _tail(key) for key in rows.index
    ]
    ax.hlines(range(len(rows)), low, high, **TEST)
    ax.plot(value, range(len(rows)), "o", **TEST)
    ax.axvline(mark, **TRUTH)
    ax.set_yticks(range(len(rows)), [literal(name) for name in names])
    ax.set(ylim=(len(rows) - 0.5, -0.5), xlabel=literal(label), title=literal(title))


def _tail(name: Any) -> str:
    """Long names of models mostly differ at the end."""
    return clipped(str(name)[::-1], 30)[::-1]


def reliability(bins: pd.DataFrame, name: str, what: str, ax: Axes) -> None:
    ax.axline((0.5, 0.5), slope=1, **TRUTH)
    luck: dict[str, Any] = {"color": GREY, "linewidth": 6, "alpha": 0.5}
    ax.vlines(bins["stated"], bins["luck_low"], bins["luck_high"], label="range of luck", **luck)
    ax.plot(bins["stated"], bins["observed"], "o-", label="observed", **TEST)
    ax.set(xlabel=literal(f"stated probability of {what}"), ylabel="share that came true")
    ax.set_title(literal(f"{clipped(name, 24)}: honest points lie in the grey bars"))
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))


def over_time(periods: pd.DataFrame, metric: str, time: str, ax: Axes) -> None:
    for i, (name, part) in enumerate(periods.reset_index().groupby("model", sort=False)):
        middle = (part["from"] + (part["to"] - part["from"]) / 2).to_numpy()
        look: dict[str, Any] = dot(i) | {"linestyle": "-"}
        ax.plot(middle, part["score"], label=literal(f" {clipped(name)}"), **look)
        ax.fill_between(middle, part["low"], part["high"], color=look["color"], alpha=0.15, lw=0)
    if np.issubdtype(middle.dtype, np.datetime64):
        ax.xaxis.set_major_formatter(ConciseDateFormatter(ax.xaxis.get_major_locator()))
    ax.set(xlabel=literal(clipped(time, 40)), ylabel=literal(metric), title="The score over time")
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
