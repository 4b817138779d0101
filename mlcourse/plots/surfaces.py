"""What a classifier says about every point of the plane."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba

from mlcourse.plots.measures import classes
from mlcourse.plots.style import BLUE, GREY, INK, ORANGE, axes_or_new, legend_beside, literal

Limits = tuple[float, float]
# For pictures in which blue and orange already stand for training and test.
GREY_CLASSES: dict[str, dict[str, Any]] = {
    "class 0": {"marker": "o", "color": INK, "mfc": "white", "mew": 0.7, "linestyle": "none"},
    "class 1": {"marker": "^", "color": INK, "mew": 0, "linestyle": "none"},
}


def mesh(xlim: Limits, ylim: Limits, steps: int = 80) -> np.ndarray:
    """A square grid of points that covers the limits, as rows for a model to predict."""
    across, up = np.meshgrid(np.linspace(*xlim, steps), np.linspace(*ylim, steps))
    return np.c_[across.ravel(), up.ravel()]


def wide_mesh(steps: int) -> np.ndarray:
    """A :func:`mesh` that covers :func:`wide_plane` evenly."""
    points = mesh((-3.3, 3.3), (-2.5, 2.5), steps)
    beyond_two = (np.abs(points[:, 0]) - 2).clip(min=0)
    points[:, 0] = points[:, 0].clip(-2, 2) * 7**beyond_two
    return points


def wide_plane(ax: Axes, title: str) -> None:
    """Axes for the world of outliers. Beyond ±2, the first feature is squeezed to fit them in."""
    ax.set_xscale("symlog", linthresh=2, linscale=1.5)
    ax.set_xticks([-10, -2, -1, 0, 1, 2, 10], ["−10", "−2", "−1", "0", "1", "2", "10"])
    ax.minorticks_off()
    ax.set(xlim=(-25, 25), ylim=(-2.5, 2.5), title=title)
    ax.set(xlabel="$x_1$ (squeezed beyond ±2)", ylabel="$x_2$")


def regions(
    points: np.ndarray,
    values: Any,
    cut: float = 0.5,
    ax: Axes | None = None,
    colours: tuple[str, str] = (BLUE, ORANGE),
) -> Axes:
    """Tint a :func:`mesh` in the second colour where ``values`` pass ``cut``, else the first."""
    ax, steps = axes_or_new(ax), round(len(points) ** 0.5)
    above = np.asarray(values, dtype=float).reshape(steps, steps) - cut
    across, up, reach = points[:steps, 0], points[::steps, 1], np.abs(above).max() + 1
    tints = [to_rgba(colour, 0.14) for colour in colours]
    ax.contourf(across, up, above, levels=[-reach, 0, reach], colors=tints, zorder=0)
    if above.min() <= 0 < above.max():
        ax.contour(across, up, above, levels=[0], colors=INK, linewidths=1, zorder=1)
    return ax


def grey_surface(points: np.ndarray, scores: Any, X: np.ndarray, y: np.ndarray, ax: Axes) -> None:
    """Rows of classes 0 and 1, over a mesh that is shaded where ``scores`` are above 0."""
    regions(points, scores, 0, ax, ("white", GREY))
    for label, look in enumerate(GREY_CLASSES.values()):
        ax.plot(*X[y == label].T, markersize=4.5, **look)


def surface(model: Any, X: Any, y: Any, ax: Axes | None = None, steps: int = 200) -> Axes:
    """The regions of a fitted two-class model of two features, under the rows of X.

    Limits already set on ``ax`` are kept. New axes get a legend.
    """
    new, ax = ax is None, classes(X, y, ax)
    points = mesh(ax.get_xlim(), ax.get_ylim(), steps)
    names = getattr(model, "feature_names_in_", None)
    rows = points if names is None else pd.DataFrame(points, columns=names)
    regions(points, model.predict(rows) == model.classes_[1], ax=ax)
    xlabel, ylabel = ("$x_1$", "$x_2$") if names is None else map(literal, names)
    ax.set(xlabel=xlabel, ylabel=ylabel)
    if new:
        legend_beside(ax, "class")
    return ax


def boundary_lines(slopes: Any, intercepts: Any, ax: Axes | None = None, **style: Any) -> Axes:
    """The lines ``x @ slope + intercept = 0`` across the axes, whose limits must be set first."""
    ax, slopes = axes_or_new(ax), np.reshape(slopes, (-1, 2))
    lengths = np.hypot(*slopes.T)[:, None]
    nearest = -np.reshape(intercepts, (-1, 1)) * slopes / lengths**2
    along = 2 * np.abs(ax.axis()).max() * slopes[:, ::-1] * (1, -1) / lengths
    ends: Any = np.stack([nearest - along, nearest + along], axis=1)
    look: dict[str, Any] = {"color": GREY, "linewidth": 0.8} | style
    ax.add_collection(LineCollection(ends, **look), autolim=False)
    return ax
