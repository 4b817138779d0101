"""One way to get an interval for any score, or for a gain, that respects groups and time.

Give the rows random weights, as the Bayesian bootstrap does. For the lower end, add one imagined
row that harms the score most; for the upper end, one that helps it most. For a share of rows this
is exactly Clopper and Pearson's interval. No weights are really drawn: the mean, spread and skew
of the result follow from the rows' influences. Rows that share a group or a stretch of time count
for less, by their design effect, as Korn and Graubard proposed for surveys.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special
from tqdm import tqdm

from mlcourse.data import Rows
from mlcourse.evaluation.metrics import Metric
from mlcourse.report.influence import STRETCH, Statistic, difference, mean, statistic

MIN_UNITS = 3  # two groups give one difference, from which no spread can be judged
TIME_BLOCKS = 5  # few, so that each is long beside a series' memory
FADING = 0.7  # each group that shows errors about halves the fear that errors come by the group
SKEWS = (-2, 3)  # beyond these, more skew would pull a gamma distribution's end back in
MAX_BUNDLES, RESAMPLES = 200, 400  # these bound the calls of a metric of the user's own


class Interval(NamedTuple):
    score: float
    low: float
    high: float


def digits(value: float) -> str:
    if 0.9995 <= value < 1:  # or a few errors would round to none
        return f"{min(value, 0.9999):.4f}"
    return f"{value:,.0f}" if abs(value) >= 999.5 else f"{value:#.3g}".rstrip(".")


def span(low: float, high: float, level: float = 0.95) -> str:
    if np.isnan(low):
        return "no interval"
    return f"{100 * level:g}% interval {digits(low)} to {digits(high)}"


def risk_at(level: float) -> float:
    """How often an interval at this level may miss."""
    if not 0.5 <= level < 1:
        meant = 1 - level if 0 < level < 0.5 else level / 100 if 50 <= level < 100 else 0.95
        raise ValueError(
            f"level is the share of intervals that hold the truth, from 0.5 to below 1, "
            f"and cannot be {level}. Did you mean {meant:g}?"
        )
    return 1 - level


def interval(of: Statistic, ways: Sequence[np.ndarray] = (), risk: float = 0.05) -> Interval:
    """A score and its ends. Each of ``ways`` numbers the rows' groups, or their stretches."""
    if of.square:  # a root is too curved for its influences to reach the ends, and a mean is not
        return Interval(*np.sqrt(interval(of.square, ways, risk)).tolist())
    score, influence = of.observed()
    bunching, effect = design_effect(of, influence, ways, risk)
    if not np.isfinite([score, effect]).all():
        return Interval(float(score), np.nan, np.nan)
    if of.tosses is not None:
        low, high = exact(score * of.tosses.sum() / effect, of.tosses.sum() / effect, risk)
    else:
        # The imagined row stands for one bunch of rows. For errors with no limit it stands for
        # more, since a few groups can hide a far worse one.
        if not of.stretch or of.graded or of.paired:
            of = replace(of, doubt=of.doubt * bunching / effect)
        of = replace(of, doubt=min(of.doubt, of.rows / effect / 3))  # it must never outweigh them
        end = partial(_open_end, bunch=round(bunching)) if of.stretch else _bounded_end
        low, high = (end(of, score, influence, effect, side, risk) for side in (-1, 1))
    low, high = np.clip([np.minimum(low, score), np.maximum(high, score)], *of.bounds)
    return Interval(float(score), float(low), float(high))


def exact(hits: float, tosses: float, risk: float) -> tuple[float, float]:
    """Clopper and Pearson's interval. The counts need not be whole."""
    misses = tosses - hits
    low = special.betaincinv(hits, misses + 1, risk / 2) if hits > 0 else 0
    return low, special.betaincinv(hits + 1, misses, 1 - risk / 2) if misses > 0 else 1


def design_effect(
    of: Statistic, influence: np.ndarray, ways: Sequence[np.ndarray], risk: float
) -> tuple[float, float]:
    """How many rows are worth one independent row: as measured, and allowing for few units.

    Both are NaN if the units are too few.
    """
    found = [(1.0, 1.0), *(_effect(of, influence, units, risk) for units in ways)]
    return tuple(np.max(found, axis=0))


def _effect(
    of: Statistic, influence: np.ndarray, units: np.ndarray, risk: float
) -> tuple[float, float]:
    real = influence[: of.rows]
    sizes = np.bincount(units, of.tosses)
    held = sizes > 0
    if (count := held.sum()) < MIN_UNITS:
        return np.nan, np.nan
    shares = sizes[held] / sizes.sum()
    sums, squares = np.bincount(units, real)[held], np.bincount(units, real**2)[held]
    scarce = np.bincount(units, of.scarce)
    per_unit = scarce.sum() / max(np.count_nonzero(scarce), 1)
    if squares.sum() <= 1e-18 * np.square(influence).sum():
        return per_unit, per_unit  # with no error in sight, a whole group may be one toss
    measured = (sums**2 / (1 - shares)).sum() / squares.sum()
    # Uneven groups are as good as fewer even ones, and few groups call for Student's t.
    parts = shares * (1 + max(measured - 1, 0) * shares / (shares**2).sum())
    freedom = max(parts.sum() ** 2 / (parts**2).sum() - 1, MIN_UNITS - 1)
    widening = (special.stdtrit(freedom, risk / 2) / special.ndtri(risk / 2)) ** 2
    if not (of.stretch or of.paired):
        # Errors seen in only a few groups say little of how they bunch.
        showing = squares.sum() ** 2 / (squares**2).sum()
        measured = max(measured, per_unit * max(1 - showing / count, 0) ** (count * FADING))
    return measured, measured * widening


def _bounded_end(
    of: Statistic, score: float, influence: np.ndarray, effect: float, side: int, risk: float
) -> float:
    weights = np.r_[np.full(of.rows, 1 / effect), np.zeros(of.imagined)]
    pushes = side * influence[of.rows :]
    if not (np.isfinite(pushes).all() and pushes.any()):  # as for the mcc of a constant
        pushes = side * of.weigh(weights + 1e-6)[1][of.rows :]
    weights[of.rows + pushes.argmax()] = of.doubt
    return _quantile(*of.weigh(weights), weights, side, risk)


def _open_end(
    of: Statistic,
    score: float,
    influence: np.ndarray,
    effect: float,
    side: int,
    risk: float,
    bunch: int,
) -> float:
    if not influence.any():
        return np.nan  # errors that never vary show nothing of their spread
    pushes, total = side * influence * of.rows, of.rows / effect + of.doubt
    count = min(bunch, of.rows // 2) or 1
    worst = np.partition(pushes[: of.rows], -count)[-count:].mean()
    near, far = of.bounds[::-side]
    stretch = 1 if np.isfinite(near) and np.isinf(far) else of.stretch  # only harm has no limit
    imagined = side * max([stretch * worst, *pushes[of.rows :]])
    weights = np.r_[np.full(of.rows, 1 / effect), of.doubt]
    shift = of.doubt * imagined / total
    influence = (np.r_[influence[: of.rows] * of.rows, imagined] - shift) / total
    return _quantile(score + shift, influence, weights, side, risk)


def _quantile(
    centre: float, influence: np.ndarray, weights: np.ndarray, side: int, risk: float
) -> float:
    """The end of a gamma distribution with the spread and skew that random weights would give."""
    weighted = weights * influence**2
    if not (variance := weighted.sum()) > 0:
        return centre
    skew = np.clip(side * 2 * (weighted @ influence) / variance**1.5, *SKEWS)
    reach = -special.ndtri(risk / 2)
    if abs(skew) > 1e-4:
        shape, tail = 4 / skew**2, 1 - risk / 2 if skew > 0 else risk / 2
        reach = (special.gammaincinv(shape, tail) - shape) * skew / 2
    return centre + side * reach * np.sqrt(variance)


@dataclass(frozen=True)
class Scoring:
    """A bound metric and the true values, with the groups and times that the rows come in."""

    metric: Metric
    y: np.ndarray
    positive: Any = None
    groups: np.ndarray | None = None
    times: np.ndarray | None = None

    def take(self, rows: np.ndarray) -> "Scoring":
        parts = {"y": self.y, "groups": self.groups, "times": self.times}
        return replace(self, **{name: p[rows] for name, p in parts.items() if p is not None})

    @cached_property
    def ways(self) -> dict[str, np.ndarray]:
        """Each row's group and its stretch of time, as numbers from 0."""
        found = {}
        if self.groups is not None:
            found["groups"] = pd.factorize(self.groups)[0]
        if self.times is not None:
            found["stretches"] = stretches(self.times, TIME_BLOCKS)
        return found

    def score(self, said: np.ndarray, risk: float = 0.05) -> Interval:
        if known := statistic(self.metric, self.y, said, self.positive):
            return interval(known, list(self.ways.values()), risk)
        return self._resampled(lambda rows: self.metric.function(self.y[rows], said[rows]), risk)

    def gain(self, said: np.ndarray, rival: np.ndarray, risk: float = 0.05) -> Interval:
        """How much better ``said`` is than ``rival``, whichever way the metric runs."""
        sign, function = 1 if self.metric.greater_is_better else -1, self.metric.function
        first = statistic(self.metric, self.y, said, self.positive)
        second = statistic(self.metric, self.y, rival, self.positive, rival=True)
        if first and second:
            return interval(difference(first, second, sign), list(self.ways.values()), risk)

        def gain(rows: Any) -> float:
            return sign * (function(self.y[rows], said[rows]) - function(self.y[rows], rival[rows]))

        return self._resampled(gain, risk)

    def _resampled(self, measure: Callable[[Any], float], risk: float) -> Interval:
        """For a metric of the user's own, the widest of the intervals for each way."""
        everything = np.arange(len(self.y))
        found = np.array(
            [_resample(measure, units, risk) for units in [everything, *self.ways.values()]]
        )
        return Interval(float(measure(everything)), found[:, 0].min(), found[:, 1].max())


def _resample(measure: Callable[[Any], float], units: np.ndarray, risk: float) -> Any:
    """Find the influences by leaving units out. That fails for medians, so resample as well."""
    if units.max() + 1 < MIN_UNITS:
        return np.nan, np.nan
    rng, rows = np.random.default_rng(0), np.arange(len(units))
    units = rng.permutation(units.max() + 1)[units] % MAX_BUNDLES
    count = units.max() + 1
    counts = [
        *(1 - np.eye(count, dtype=int)),
        *rng.multinomial(count, [1 / count] * count, RESAMPLES),
    ]
    bar = tqdm(counts, "Resampling", delay=3, leave=False)
    scores = np.array([measure(rows.repeat(each[units])) for each in bar], float)
    without, drawn = scores[:count], scores[count:][np.isfinite(scores[count:])]
    pulls = measure(rows) + (count - 1) * (without.mean() - without)
    _, low, high = interval(mean(pulls, stretch=STRETCH), [np.arange(count)], risk)
    low, high = (
        np.fmin(low, np.quantile(drawn, risk / 2)),
        np.fmax(high, np.quantile(drawn, 1 - risk / 2)),
    )
    return (low, high) if low < high else (np.nan, np.nan)


def stretches(times: Any, count: int) -> np.ndarray:
    """Number each row's stretch of time, from 0. Each holds as many moments as the others."""
    step, moments = pd.factorize(times, sort=True)
    return step * min(count, len(moments)) // len(moments)


def assumptions(scoring: Scoring) -> str:
    """What the intervals take for granted, in words."""
    kinds = {"groups": "the {:,} test groups", "stretches": "{} stretches of the test period"}
    names = [kinds[way].format(units.max() + 1) for way, units in scoring.ways.items()]
    words = f"The intervals treat {' and '.join(names) or 'the rows'} as independent."
    if scoring.metric.greater_is_better and scoring.metric.task != "numbers":
        return words
    if scoring.metric.name in ("error", "brier"):
        return words
    return f"{words} They assume that no error is far larger than the largest in these rows."


def intervals(
    metric: Metric, rows: Rows, y: np.ndarray, model: np.ndarray, blind: np.ndarray, positive: Any
) -> tuple[list[float], str]:
    """The score and its ends, the gain and its ends, the baseline's score; and the method."""
    if not np.isfinite(metric.function(y, model)):
        raise ValueError(f"{metric.name} is undefined on these test rows. Use another metric.")
    structure = [None if part is None else np.asarray(part) for part in (rows.groups, rows.times)]
    scoring = Scoring(metric, y, positive, *structure)
    score, gain = scoring.score(model), scoring.gain(model, blind)
    method = assumptions(scoring)
    if scoring.ways and np.isnan(score.low):
        alone = Scoring(metric, y, positive)
        if np.isfinite((plain := alone.score(model)).low):
            method = (
                "Too few groups or periods were tested to show how others would differ. Taking "
                f"their rows as independent describes these alone (score: {span(*plain[1:])}; "
                f"gain: {span(*alone.gain(model, blind)[1:])})."
            )
    return [*score, *gain, float(metric.function(y, blind))], method
