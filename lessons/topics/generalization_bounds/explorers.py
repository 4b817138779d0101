"""The explorers of the lesson on generalisation bounds."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mlcourse import plots
from mlcourse.theory.bounds import lookup_table_gaps, union_gap, vc_gap, vc_sample_size
from mlcourse.widgets import Explorer, slider

DELTAS = [0.001, 0.01, 0.05, 0.2, 0.5]
REPEATS = 200  # training sets
BOUND: dict[str, Any] = {"color": plots.GREEN}
WINNER: dict[str, Any] = {"color": plots.PURPLE, "marker": "*", "ms": 14, "linestyle": "none"}
BROKEN: dict[str, Any] = {"color": plots.INK, "marker": "x", "mew": 1.5, "linestyle": "none"}
Simulation = Callable[[int], np.ndarray]  # runs when a slider first asks for it


def union_bound() -> Explorer:
    """The promise for k models, against their real gaps in many training sets."""
    rows, models = [100, 200, 500, 1000, 2000], [1, 3, 10, 30, 100, 300, 1000]

    def sample(seed: int) -> tuple[np.ndarray, Simulation]:
        true = np.random.default_rng(seed).uniform(0.3, 0.5, models[-1])

        @cache
        def training_errors(n: int) -> np.ndarray:
            rng = np.random.RandomState([seed, n])  # its binomial draws are the same in every NumPy
            # Independent models make binomial numbers of errors, so no rows need to be drawn.
            return rng.binomial(n, true[:, None], (len(true), REPEATS)) / n

        return true, training_errors

    def layout(figure: Figure) -> list[Axes]:
        one, many = figure.subplots(1, 2)
        one.axline((0.4, 0.4), slope=1, linewidth=1, **plots.TRUTH)
        one.set(xlim=(0.29, 0.51), ylim=(0, 0.8), xlabel="true error", ylabel="training error")
        one.set(title="The band must hold every model", xticks=[0.3, 0.4, 0.5])
        many.set(xlim=(-4, REPEATS + 4), ylim=(0, 0.3), xlabel="training set", ylabel="worst gap")
        many.set_title("The promise is rarely broken")
        key = {"lowest training error": WINNER, "no gap": plots.TRUTH}
        plots.legend(figure, key | {"promised gap": BOUND, "promise broken": BROKEN})
        return [one, many]

    def draw(
        axes: list[Axes], world: tuple[np.ndarray, Simulation], k: int, n: int, delta: float
    ) -> str:
        one, many = axes
        all_true, training_errors = world
        true, training = all_true[:k], training_errors(n)[:k]  # by model and training set
        gap = union_gap(n, k, delta)

        seen, span = training[:, 0], np.array([0.29, 0.51])
        best = seen.argmin()
        one.plot(true, seen, alpha=0.9 if k < 100 else 0.4, **plots.dot(0))
        one.plot(true[best], seen[best], **WINNER)
        one.plot(span, span[:, None] + [-gap, gap], **BOUND)

        worst, number = np.abs(training - true[:, None]).max(axis=0), np.arange(1, REPEATS + 1)
        broken = worst > gap
        many.plot(number[~broken], worst[~broken], markersize=3, **plots.dot(0))
        many.plot(number[broken], worst[broken], **BROKEN)
        many.axhline(gap, **BOUND)
        return (
            f"Promised: no gap above {gap:.3f}. Broken in {broken.sum()} of {REPEATS} "
            f"training sets, where δ allows {delta * REPEATS:g} on average. On the left, the "
            f"winner has training error {seen[best]:.3f} and true error {true[best]:.3f}."
        )

    controls = {
        "k": slider("models k", models, 10),
        "n": slider("rows n", rows, 200),
        "delta": slider("chance of failure δ", DELTAS, 0.05),
    }
    alt = "Training against true error for k models, inside a band; and each set's worst gap."
    return Explorer(layout, draw, controls, sample=sample, alt=alt)


def vc_bound() -> Explorer:
    """The VC bound, against the real worst gap of a family with the same dimension."""
    rows = [lead * 10**power for power in range(1, 7) for lead in (1, 3)] + [10**7]
    dimensions = [1, 2, 3, 5, 10, 20, 50, 100]
    real_style: dict[str, Any] = plots.TRUTH | {"marker": "o", "markersize": 4}

    def sample(seed: int) -> Simulation:
        @cache
        def worst_gaps(d: int) -> np.ndarray:
            return np.array([lookup_table_gaps(n, d, REPEATS, [seed, d, n]) for n in rows])

        return worst_gaps

    def layout(figure: Figure) -> Axes:
        ax = figure.subplots()
        ax.set(xscale="log", yscale="log", xlim=(8, 1.3e7), ylim=(5e-5, 12), xlabel="rows n")
        ax.set(ylabel="worst gap", title="The bound falls with the real gap, but far above it")
        ax.set_yticks([0.001, 0.01, 0.1, 1], ["0.001", "0.01", "0.1", "1"])
        ax.minorticks_off()
        ax.axhspan(1, 12, color=plots.GREY, alpha=0.15, linewidth=0)
        ax.text(1e7, 3.3, "above 1, a bound says nothing", ha="right", va="center")
        plots.legend(figure, {"VC bound": BOUND, "real, for lookup tables": real_style})
        return ax

    def draw(ax: Axes, worst_gaps: Simulation, d: int, n: int, delta: float) -> str:
        bound = [vc_gap(size, d, delta) for size in rows]
        real, at = np.quantile(worst_gaps(d), 1 - delta, axis=1), rows.index(n)
        ax.plot(rows, bound, **BOUND)
        ax.plot(rows, real, **real_style)
        ax.vlines(n, real[at], bound[at], color=plots.GREY, alpha=0.4, linewidth=6, zorder=1)
        two_digits = np.format_float_positional(real[at], 2, unique=False, fractional=False)
        needed = vc_sample_size(0.05, d, delta)
        return (
            f"With {n:,} rows the bound is {bound[at]:.3f}. In {1 - delta:.0%} of training sets "
            f"the real worst gap is at most {two_digits}. The bound is "
            f"{bound[at] / real[at]:.0f} times that. To promise 0.05, it needs {needed:,} rows."
        )

    controls = {
        "d": slider("VC dimension d", dimensions, 3),
        "n": slider("rows n", rows, 1000),
        "delta": slider("chance of failure δ", DELTAS[1:], 0.05),
    }
    alt = "The VC bound and the real worst gap, falling side by side as the rows increase."
    on_site = {"d": [1, 3, 10, 100]}
    return Explorer(layout, draw, controls, sample=sample, alt=alt, site_values=on_site)
