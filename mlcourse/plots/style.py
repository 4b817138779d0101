"""The look of the course. Its colours are Okabe and Ito's, which colour-blind readers can tell."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.font_manager import get_font_names
from matplotlib.lines import Line2D

STYLE = dict(
    mpl.rc_params_from_file(Path(__file__).with_name("course.mplstyle"), use_default_template=False)
)
# Fonts of Windows, macOS and Linux, for the letters in a user's labels that matplotlib's own lacks.
SPARE_FONTS = {
    "Microsoft YaHei",
    "Malgun Gothic",
    "Nirmala UI",
    "Leelawadee UI",
    "Arial Unicode MS",
}
SPARE_FONTS |= {"Noto Sans CJK JP", "Noto Sans Devanagari", "Noto Sans Thai"}
SPARE_FONTS |= {"WenQuanYi Micro Hei", "Droid Sans Fallback"}
STYLE["font.family"] = ["sans-serif", *sorted(SPARE_FONTS.intersection(get_font_names()))]
logging.getLogger("matplotlib.font_manager").addFilter(  # some have no bold, which does no harm
    lambda record: not any(name in record.getMessage() for name in SPARE_FONTS)
)
COLOURS: list[str] = STYLE["axes.prop_cycle"].by_key()["color"]
BLUE, ORANGE, GREEN, PURPLE, GOLD, SKY, GREY = COLOURS
INK = "#222222"
MARKERS = ["o", "^", "s", "D", "v", "P", "X"]

# Line styles with one meaning in every lesson: ax.plot(x, y, **TRUTH).
TRAIN: dict[str, Any] = {"color": BLUE}
TEST: dict[str, Any] = {"color": ORANGE}
TRUTH: dict[str, Any] = {"color": INK, "linestyle": "--"}


def use_style() -> None:
    """Give all later matplotlib figures the course's look."""
    plt.switch_backend(plt.get_backend())  # a notebook's backend sets its own sizes on loading
    mpl.rcParams.update(STYLE)


def legend(
    figure: Figure | SubFigure, entries: Mapping[str, Mapping[str, Any]], columns: int = 0
) -> None:
    """A legend under the figure, clear of the data. ``entries`` maps labels to line styles."""
    handles = [Line2D([], [], label=label, **style) for label, style in entries.items()]
    figure.legend(handles=handles, loc="outside lower center", ncols=columns or len(handles))


def axes_or_new(ax: Axes | None, **figure_options: Any) -> Axes:
    """The axes given, or those of a new figure."""
    return ax if ax is not None else plt.subplots(**figure_options)[1]


def literal(label: Any) -> str:
    """A label that matplotlib will show as it is, even with dollar signs in it."""
    return str(label).replace("$", r"\$")


def legend_beside(ax: Axes, title: str | None = None) -> None:
    """A legend of the labelled artists, to the right of the axes."""
    ax.legend(title=title, loc="center left", bbox_to_anchor=(1, 0.5))


def dot(index: int) -> dict[str, Any]:
    """The look of a class's points, for a legend or for ``ax.plot``."""
    colour, marker = COLOURS[index % len(COLOURS)], MARKERS[index % len(MARKERS)]
    return {"color": colour, "marker": marker, "linestyle": "none", "markeredgewidth": 0}
