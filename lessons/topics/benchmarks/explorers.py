"""The explorer of the lesson on benchmarks."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.markers import MarkerStyle
from scipy import stats

from mlcourse import plots
from mlcourse.widgets import Explorer, slider

from .worlds import ReadingTest

WORLD, EDITIONS = ReadingTest(), 12
MODELS = list(WORLD.skills)
BEST_LOOK: dict[str, Any] = {"color": plots.GREEN, "linewidth": 3}
OTHERS_LOOK: dict[str, Any] = {"color": plots.GREY, "linewidth": 1, "alpha": 0.4}
LETTER_LOOK: dict[str, Any] = {
    "color": plots.INK,
    "linestyle": "none",
    "markersize": 8,
    "markeredgewidth": 0,
}


class Editions:
    """Several editions of the reading test, each with passages of its own."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self._right: dict[int, np.ndarray] = {}

    def right_answers(self, passages: int) -> np.ndarray:
        """How many questions were answered rightly, by edition, passage and model."""
        if passages not in self._right:
            rng = np.random.default_rng([self.seed, passages])
            chances = WORLD.chances(EDITIONS * passages, rng)
            right = (rng.random(chances.shape) < chances).sum(axis=1)
            self._right[passages] = right.reshape(EDITIONS, passages, len(MODELS))
        return self._right[passages]


def redrawn_leaderboard() -> Explorer:
    """The same six models on twelve editions of one benchmark."""
    places, editions = np.arange(1, len(MODELS) + 1), np.arange(1, EDITIONS + 1)
    letters = [MarkerStyle(rf"$\mathrm{{{name}}}$") for name in MODELS]

    def layout(figure: Figure) -> list[Axes]:
        board, history = figure.subplots(1, 2, width_ratios=[2, 3])
        board.set(xlim=(0.1, 1.1), ylim=(6.5, 0.5), xlabel="score", ylabel="model")
        board.set(xticks=[0.2, 0.4, 0.6, 0.8, 1], title="This edition's scores")
        board.set_yticks(places, MODELS)
        history.set(xlim=(0.4, EDITIONS + 0.6), ylim=(6.5, 0.5), xticks=editions, yticks=places)
        history.set(xlabel="edition", ylabel="rank", title="Same models, new questions")
        scores = {"score and 95% interval": plots.TEST | {"marker": "o"}, "truth": plots.TRUTH}
        plots.legend(figure, scores | {"A, the best model": BEST_LOOK})
        return [board, history]

    def draw(axes: list[Axes], sample: Editions, passages: int, edition: int) -> str:
        board, history = axes
        right = sample.right_answers(passages)
        by_passage = right[edition - 1] / WORLD.questions
        score = by_passage.mean(axis=0)
        margin = stats.t.ppf(0.975, passages - 1) * by_passage.std(axis=0, ddof=1) / passages**0.5
        board.hlines(places, score - margin, score + margin, **plots.TEST)
        board.plot(score, places, "o", **plots.TEST)
        board.vlines(WORLD.truth, places - 0.4, places + 0.4, linewidth=1.2, **plots.TRUTH)

        # Tied models share the mean of their places, and are drawn side by side.
        totals = right.sum(axis=1)
        ranks = stats.rankdata(-totals, axis=1)
        nudge = 0.3 * (stats.rankdata(-totals, axis=1, method="ordinal") - ranks)
        history.axvspan(edition - 0.45, edition + 0.45, color=plots.GREY, alpha=0.15, linewidth=0)
        across = editions[:, None] + nudge
        history.plot(across[:, 1:], ranks[:, 1:], **OTHERS_LOOK)
        history.plot(across[:, 0], ranks[:, 0], **BEST_LOOK)
        history.plot(across.ravel(), ranks.ravel(), "o", color="white", markersize=12)
        for model, letter in enumerate(letters):
            history.plot(across[:, model], ranks[:, model], marker=letter, **LETTER_LOOK)

        top = totals[edition - 1] == totals[edition - 1].max()
        return (
            f"Top of this edition: {', '.join(np.array(MODELS)[top])}. With "
            f"{passages * WORLD.questions:,} questions, A wins {np.sum(ranks[:, 0] == 1)} of the "
            f"{EDITIONS} editions outright."
        )

    controls = {
        "passages": slider("passages", [10, 20, 50, 100, 200, 500, 1000], 50),
        "edition": slider("edition", editions),
    }
    alt = "Six models' scores beside the truth, and their ranks on twelve sets of questions."
    return Explorer(layout, draw, controls, sample=Editions, alt=alt, size=(8, 3.6))
