"""The explorers of the lesson on the bootstrap."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.model_selection import KFold, ShuffleSplit

from mlcourse import Bootstrap, plots, simulate
from mlcourse.evaluation.bootstrap import point632, point632_plus
from mlcourse.plots.misses import BIAS_AND_SPREAD, DOTS, miss_axes, miss_strips, signed, typical
from mlcourse.simulate.neighbours import NeighbourTrials
from mlcourse.widgets import Explorer, choice, slider

BAG_SIZES, MOST_SAMPLES = (2, 5, 10, 20, 50, 100), 100
METHODS = ["resubstitution", "70/30 holdout", "ten-fold", "e0", ".632", ".632+"]
WORLD = simulate.TwoClouds(features=10)
CONTESTS = {
    "LDA": (simulate.LdaTrials, WORLD),
    "one neighbour": (NeighbourTrials, WORLD),
    "one neighbour, on noise": (NeighbourTrials, simulate.TwoClouds(10, separation=0)),
}
SIZES, DATA_SETS, BOOTSTRAPS = (30, 50, 100, 200), 200, 40
Contest = tuple[np.ndarray, float]


def bootstrap_draws() -> Explorer:
    """Bootstrap samples one after another, and the share of the rows that each one holds."""

    def sample(seed: int) -> dict[int, np.ndarray]:
        """For each size of table, a line per sample with the times that each row was drawn."""
        rng, counts = np.random.default_rng(seed), {}
        for n in BAG_SIZES:
            samples = rng.integers(n, size=(MOST_SAMPLES, n))
            counts[n] = np.array([np.bincount(drawn, minlength=n) for drawn in samples])
        return counts

    def layout(figure: Figure) -> list[Axes]:
        bag, shares = figure.subplots(1, 2, width_ratios=[3, 2])
        bag.set(xlim=(0, 1), ylim=(-0.5, 8.5), xticks=[], yticks=range(9))
        bag.set(xlabel="the n rows", ylabel="times drawn", title="Some rows twice, some never")
        shares.set(xlim=(-2, MOST_SAMPLES + 2), ylim=(0.15, 1.05), xlabel="sample")
        shares.set(ylabel="share of rows drawn", title="The average settles")
        entries = {"in the sample": plots.dot(0), "out of bag": plots.dot(1)}
        curves = {"average so far": {"color": plots.GREEN}, "1 − (1 − 1/n)ⁿ": plots.TRUTH}
        plots.legend(figure, entries | curves)
        return [bag, shares]

    def draw(axes: list[Axes], counts: dict[int, np.ndarray], samples: int, n: int) -> str:
        times, across = counts[n][samples - 1], (np.arange(n) + 0.5) / n
        # A row drawn three times gets a stack of three dots.
        row, below = np.nonzero(np.arange(times.max()) < times[:, None])
        size = float(np.clip(220 / n, 4, 11))
        axes[0].plot(across[row], below + 1, markersize=size, **plots.dot(0))
        axes[0].plot(across[times == 0], times[times == 0], markersize=size, **plots.dot(1))
        numbers, shares = np.arange(samples) + 1, (counts[n][:samples] > 0).mean(axis=1)
        expected = 1 - (1 - 1 / n) ** n
        axes[1].plot(numbers, shares, markersize=4, alpha=0.5, **plots.dot(0))
        axes[1].axhline(expected, linewidth=1.2, **plots.TRUTH)
        axes[1].plot(numbers, shares.cumsum() / numbers, color=plots.GREEN)
        return (
            f"Sample {samples} holds {np.count_nonzero(times)} of the {n} rows. Average share so "
            f"far: {shares.mean():.3f}. The formula gives {expected:.3f}."
        )

    controls = {
        "samples": slider("sample number", range(1, MOST_SAMPLES + 1), 40),
        "n": slider("rows n", BAG_SIZES, 20),
    }
    alt = "A stack of copies for each row of a bootstrap sample, and the share of rows drawn."
    site_values = {"samples": [*range(1, 20), *range(20, MOST_SAMPLES + 1, 5)]}
    return Explorer(layout, draw, controls, sample=sample, alt=alt, site_values=site_values)


def all_estimates(trials: simulate.Trials, seed: int) -> np.ndarray:
    """A row for each of ``METHODS``, with a column per data set."""
    training, no_information = trials.resubstitution()
    holdout = trials.scores(ShuffleSplit(1, test_size=0.3, random_state=seed)).mean(axis=1)
    ten_fold = trials.scores(KFold(10)).mean(axis=1)  # simulated rows need no shuffling
    e0 = trials.scores(Bootstrap(BOOTSTRAPS, seed)).mean(axis=1)
    blends = point632(training, e0), point632_plus(training, e0, no_information)
    return np.array([training, holdout, ten_fold, e0, *blends])


def contest(seed: int, learner: str, n: int) -> Contest:
    """The misses of each of ``METHODS`` on each data set, and the mean true error."""
    kind, world = CONTESTS[learner]
    trials = kind(world, n, DATA_SETS, seed)
    return all_estimates(trials, seed) - trials.true_error, trials.true_error.mean()


def estimates_against_truth() -> Explorer:
    """Six ways to estimate an error rate, by learner and number of rows."""

    def sample(seed: int) -> Callable[[str, int], Contest]:
        # Each contest is run when it is first asked for.
        return cache(partial(contest, seed))

    def layout(figure: Figure) -> list[Axes]:
        strips, sizes = figure.subplots(1, 2, width_ratios=[5, 2])
        plots.bar_axes(sizes, [""] * len(METHODS), (0, 0.7))
        sizes.set(ylim=(len(METHODS) - 0.5, -0.5), xlabel="typical miss", title="Shorter is better")
        miss_axes(strips, METHODS, (-0.56, 0.6))
        strips.set_title("Left of the line flatters the model")
        entries = {"one data set": DOTS, "bias ± spread": BIAS_AND_SPREAD}
        plots.legend(figure, entries | {"estimate = truth": plots.TRUTH})
        return [strips, sizes]

    def draw(axes: list[Axes], found: Callable[[str, int], Contest], learner: str, n: int) -> str:
        misses, truth = found(learner, n)
        miss_strips(axes[0], misses)
        plots.bars(axes[1], list(typical(misses)), plots.GREEN, ".3f")
        biases = [f"{name} {signed(m.mean())}" for name, m in zip(METHODS, misses)]
        size, best = min(zip(typical(misses), METHODS))
        return (
            f"The true error averages {truth:.2f}. Bias: {', '.join(biases)}. "
            f"The smallest typical miss is {size:.3f}, by {best}."
        )

    controls = {"learner": choice("learner", CONTESTS), "n": slider("rows n", SIZES, 50)}
    alt = "The misses of six ways to estimate error on many data sets, and each one's typical miss."
    return Explorer(layout, draw, controls, sample=sample, alt=alt, size=(8, 3.8))
