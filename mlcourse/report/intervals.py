"""Intervals for any metric, from how it moves when a group, a period or some rows are left out."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from mlcourse.data import Rows
from mlcourse.evaluation.metrics import METRICS, Metric

SHARES = {"accuracy", "error", "balanced_accuracy"}
SHARES |= {"sensitivity", "recall", "specificity", "precision"}
MIN_UNITS, MAX_UNITS, TIME_BLOCKS = 3, 200, 5


def digits(value: float) -> str:
    if 0.9995 <= value < 1:  # or a few errors would round to none
        return f"{min(value, 0.9999):.4f}"
    return f"{value:,.0f}" if abs(value) >= 999.5 else f"{value:#.3g}".rstrip(".")


def span(low: float, high: float) -> str:
    return "no interval" if np.isnan(low) else f"95% interval {digits(low)} to {digits(high)}"


def intervals(
    metric: Metric, rows: Rows, y: np.ndarray, model: np.ndarray, blind: np.ndarray, positive: Any
) -> tuple[list[float], str]:
    """The score and its ends, the gain and its ends, the baseline's score; and the method."""
    sign = 1 if metric.greater_is_better else -1

    def measure(used: Any) -> list[float]:
        score, against = (float(metric.function(y[used], each[used])) for each in (model, blind))
        return [score, against, sign * (score - against) + 0.0]

    if not np.isfinite((scores := measure(slice(None)))[0]):
        raise ValueError(f"{metric.name} is undefined on these test rows. Use another metric.")
    ways, names = [np.arange(len(y))], []
    if rows.groups is not None:
        ways.append(pd.factorize(rows.groups)[0])
        names.append(f"the {ways[-1].max() + 1:,} test groups")
    if rows.times is not None:
        step, moments = pd.factorize(rows.times, sort=True)
        ways.append(step * min(TIME_BLOCKS, len(moments)) // len(moments))
        names.append(f"{ways[-1].max() + 1} stretches of the test period")
    found = [_ends(metric, measure, scores, units) for units in ways]
    if metric.name in SHARES:
        found[0][0] = _exact(metric.name, y, model, positive)
    if metric.name == "balanced_accuracy" and (blind == blind[0]).all():
        found[0][1] = found[0][0] - scores[1]  # such a baseline's score is the same on any rows
    if metric.name in METRICS and metric.greater_is_better:
        for each in found:
            each[0] = each[0].clip(0 if metric.name in {*SHARES, "auc", "f1"} else -np.inf, 1)
    ends = np.c_[np.fmin.reduce(found)[:, 0], np.fmax.reduce(found)[:, 1]]  # the widest
    method = f"The intervals treat {' and '.join(names) or 'the rows'} as independent."
    count = min(units.max() + 1 for units in ways)
    useless = not metric.greater_is_better and ends[0, 1] > 20 * ends[0, 0] > 0
    if names and (count < MIN_UNITS or (useless and count < 5)):
        method = (
            "Too few groups or periods were tested to show how others would differ. Taking their "
            "rows as independent describes these alone "
            f"(score: {span(*found[0][0])}; gain: {span(*found[0][1])})."
        )
        ends[:] = np.nan
    elif useless and metric.name not in SHARES:
        method += " A few rows hold nearly all the error, so they say little. Look at those rows."
    elif metric.name not in SHARES and not metric.greater_is_better:
        method += " If rare cases have huge errors, they cover the truth less often than 95%."
    return [scores[0], *ends[0], scores[2], *ends[1], scores[1]], method


def _ends(
    metric: Metric, measure: Callable[[Any], list[float]], scores: list[float], units: np.ndarray
) -> np.ndarray:
    """The ends for the score and for the gain, if these units are independent."""
    rng = np.random.default_rng(0)
    ends = np.full((2, 2), np.nan)
    if units.max() + 1 < MIN_UNITS:
        return ends
    if metric.name in SHARES and scores[0] in (0, 1):  # as for so many tosses that all agree
        ends[0] = np.sort([scores[0], abs(1 - scores[0] - 0.025 ** (1 / (units.max() + 1)))])
    units = rng.permutation(units.max() + 1)[units] % MAX_UNITS  # bundled, to bound the work
    count, centre = units.max() + 1, np.array(scores)[::2]
    without = np.array([measure(units != unit) for unit in range(count)])[:, ::2]
    for i in range(2):
        shifts = (count - 1) * (without[:, i].mean() - without[:, i])
        error = shifts.std(ddof=1) / np.sqrt(count)  # the jackknife's standard error
        reach = stats.t.ppf([0.025, 0.975], count - 1)
        if not error > 1e-12 * abs(centre[i]):
            continue  # a score that never moves, or is undefined, shows nothing of its spread
        if count >= 10 and metric.name not in SHARES:
            # A studentised bootstrap stretches the side on which rare, large errors lie.
            drawn = rng.choice(shifts, (1000, count))
            errors = drawn.std(axis=1, ddof=1) / np.sqrt(count)
            t = drawn.mean(axis=1)[errors > error / 1e6] / errors[errors > error / 1e6]
            reach = np.sort([*reach, *-np.quantile(t, [0.025, 0.975])])[[0, -1]]
        ends[i] = centre[i] + reach * error
        if i == 0 and not metric.greater_is_better and without[:, 0].min() > 0:
            # A loss cannot fall below zero, and is more likely to be far above.
            factor = np.exp(stats.t.ppf(0.975, count - 1) * error / centre[0])
            ends[0] = centre[0] / factor, max(centre[0] * factor, ends[0, 1])
    if metric.name not in METRICS:  # the jackknife fails for medians, so resample as well
        picks = rng.multinomial(count, np.full(count, 1 / count), size=400)
        drawn = np.array([measure(np.arange(len(units)).repeat(pick[units])) for pick in picks])
        low, high = np.quantile(drawn[:, ::2], [0.025, 0.975], axis=0)
        ends = np.c_[np.fmin(ends[:, 0], low), np.fmax(ends[:, 1], high)]
        ends[ends[:, 0] == ends[:, 1]] = np.nan
    return ends


def _exact(name: str, y: np.ndarray, model: np.ndarray, positive: Any) -> np.ndarray:
    """An exact binomial interval for a share of rows, or several combined for a mean of shares."""
    hits = (y != model) if name == "error" else (y == model)
    among = {"sensitivity": y == positive, "recall": y == positive, "precision": model == positive}
    parts = [hits[among.get(name, slice(None))]]
    if name == "specificity":
        parts = [model[y != positive] != positive]
    if name == "balanced_accuracy":
        parts = [hits[y == label] for label in np.unique(y)]
    shares = np.array([[part.mean()] for part in parts])
    ends = [stats.binomtest(int(part.sum()), len(part)).proportion_ci() for part in parts]
    return shares.mean() + np.linalg.norm(ends - shares, axis=0) * [-1, 1] / len(parts)
