"""How often each stated rate of ``mlcourse.report`` holds, in worlds that are hard for it.

python -m benchmarks.luck [RUNS] [the starts of names]
"""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr

from benchmarks.measure import chosen, header, row
from mlcourse import Metric, data, report

COST = Metric("cost", lambda y, said: np.mean(10 * (y > said) + (y < said)), False)
MEDIAN = Metric("median error", lambda y, said: np.median(abs(y - said)), False)


def tested(truth: float, y: Any, said: Any, metric: Any, groups: Any = None) -> bool:
    groups = None if groups is None else pd.Series(groups)
    rows = data.Rows(pd.DataFrame(), pd.Series(y), groups)
    found = report.final_test(rows, said, baseline=said[::-1], metric=metric)
    return found.low <= truth <= found.high


def all_or_nothing(rng: Any, size: int) -> bool:
    groups, y = np.arange(10 * size) // size, np.resize([0, 1], 10 * size)
    right = rng.random(len(y)) < rng.beta(0.9, 0.1, 10)[groups]
    return tested(0.9, y, np.where(right, y, 1 - y), "accuracy", groups)


def rare_class(rng: Any, metric: Any) -> bool:
    y = np.zeros(rng.integers(100, 201), int)
    while not y.any():
        y = (rng.random(len(y)) < 0.05).astype(int)
    scores = 1.5 * y + rng.normal(size=len(y))
    if metric == "auc":
        return tested(ndtr(1.5 / 2**0.5), y, scores, metric)
    hits, alarms = 0.05 * 0.5, 0.95 * ndtr(-1.5)
    called = hits + alarms
    mcc = (hits - 0.05 * called) / np.sqrt(0.05 * 0.95 * called * (1 - called))
    return tested(mcc if metric == "mcc" else 10 * hits + alarms, y, 1 * (scores > 1.5), metric)


def outliers(rng: Any, metric: str, n: int, least: float = 0) -> bool:
    """``least`` keeps only the samples whose largest error is above it."""
    y = said = 3 * rng.normal(size=n)
    while abs(y - said).max() <= least:
        y = said + rng.normal(size=n) * np.where(rng.random(n) < 0.02, 10, 1)
    mse = 0.98 + 0.02 * 100
    return tested(mse**0.5 if metric == "rmse" else 1 - mse / (9 + mse), y, said, metric)


def median_error(rng: Any) -> bool:
    return tested(0.6745, rng.normal(size=50), np.zeros(50), MEDIAN)


def ranks(rng: Any, models: int, n: int, best: float, size: int = 1) -> bool:
    """Do all the ranges of ranks hold? Passages differ in difficulty, and suit some models."""
    truth, passage = np.linspace(best, best - 0.02, models), np.arange(n) // size
    shared = rng.normal(size=(n, 1)) + rng.normal(size=(n, models))[passage]
    marks = pd.DataFrame(ndtr((shared + rng.normal(size=(n, models))) / 3**0.5) < truth)
    board = report.leaderboard(marks.assign(passage=passage), group="passage").sort_index()
    place = np.arange(1, models + 1)
    return ((board["best_rank"] <= place) & (place <= board["worst_rank"])).all()


def judged(rng: Any, n: int, checks: int, fooled: float, score: float = 0.6, size: int = 1) -> bool:
    group = np.arange(n) // size
    right = ndtr((rng.normal(size=n)[group] + rng.normal(size=n)) / 2**0.5) < score
    judge = rng.random(n) < np.where(right, 1 - fooled / 5, fooled)
    truth = np.where(rng.permutation(n) < checks, right, np.nan)
    _, low, high = report.judged_score(judge, truth, group=group if size > 1 else None)
    return low <= score <= high


def unshifted(rng: Any, n: int, size: int, part: str) -> bool:
    group = np.arange(2 * n) // size
    table = pd.DataFrame(rng.normal(size=(2 * n, 3)) + rng.normal(size=(2 * n, 3))[group])
    table["word"] = rng.choice(["a", "b", "c", None], 2 * n, p=[0.6, 0.3, 0.02, 0.08])
    options = {"group": "group"} if size > 1 else {}
    table = table.assign(group=group) if size > 1 else table
    found = report.shift(table[:n], table[n:], **options)
    return found.auc <= found.luck[1] if part == "auc" else not found.columns["differs"].any()


def assessed(rng: Any, size: int, part: str) -> bool:
    """Calibrated probabilities, and slices that mean nothing."""
    group = np.arange(600) // size
    chance, luck = expit(rng.normal(0, 2, 600)), rng.normal(size=600)[group] + rng.normal(size=600)
    table = pd.DataFrame({"y": 1 * (ndtr(luck / 2**0.5) < chance), "p": chance, "group": group})
    table["a"], table["b"] = rng.integers(6, size=600), rng.integers(2, size=600)[group]
    slices = ["a", "b"] * (part == "gaps")
    found = report.assess(table, "y", "p", metric="brier", group="group", slices=slices)
    if part == "gaps":
        return not (found.slices["gap_low"] * found.slices["gap_high"] > 0).any()
    return found.calibration.eval("error <= luck_high").all()


TRIALS: dict[str, Callable[[Any], bool]] = {
    "accuracy, 10 groups of 20, each Beta(0.9, 0.1)": partial(all_or_nothing, size=20),
    "accuracy, 10 groups of 100, each Beta(0.9, 0.1)": partial(all_or_nothing, size=100),
    "auc, a class of 5% in 100 to 200 rows": partial(rare_class, metric="auc"),
    "mcc, a class of 5% in 100 to 200 rows": partial(rare_class, metric="mcc"),
    "rmse, 2% of 100 errors ten times larger": partial(outliers, metric="rmse", n=100),
    "r2, 2% of 100 errors ten times larger": partial(outliers, metric="r2", n=100),
    "rmse, the same, with an error above 4": partial(outliers, metric="rmse", n=100, least=4),
    "r2, the same, with an error above 4": partial(outliers, metric="r2", n=100, least=4),
    "rmse, 2% of 500 errors ten times larger": partial(outliers, metric="rmse", n=500),
    "r2, 2% of 500 errors ten times larger": partial(outliers, metric="r2", n=500),
    "own metric: a cost, a class of 5%": partial(rare_class, metric=COST),
    "own metric: the median of 50 errors": median_error,
    "ranks, 20 models within two points": partial(ranks, models=20, n=500, best=0.7),
    "ranks, 3 models near 0.95, 30 questions": partial(ranks, models=3, n=30, best=0.96),
    "ranks, 2 models, 12 passages": partial(ranks, models=2, n=120, best=0.7, size=10),
    "judged, 100 checks of 164": partial(judged, n=164, checks=100, fooled=0.25),
    "judged, 20 checks of a fine judge": partial(judged, n=5000, checks=20, fooled=0.05),
    "judged, 60 checks of a fine judge": partial(judged, n=5000, checks=60, fooled=0.1),
    "judged, 30 checks of a poor judge": partial(judged, n=1000, checks=30, fooled=0.75),
    "judged, a score of 0.95": partial(judged, n=1000, checks=50, fooled=0.25, score=0.95),
    "judged, 20 groups": partial(judged, n=400, checks=100, fooled=0.25, size=20),
    "shift's auc, 60 rows a table": partial(unshifted, n=60, size=1, part="auc"),
    "shift's auc, 15 groups a table": partial(unshifted, n=300, size=20, part="auc"),
    "shift's columns, 300 rows a table": partial(unshifted, n=300, size=1, part="columns"),
    "shift's columns, 15 groups a table": partial(unshifted, n=300, size=20, part="columns"),
    "calibration, 600 rows": partial(assessed, size=1, part="calibration"),
    "calibration, 20 groups": partial(assessed, size=30, part="calibration"),
    "gaps, 8 slices": partial(assessed, size=1, part="gaps"),
    "gaps, 8 slices of 20 groups": partial(assessed, size=30, part="gaps"),
}


def rate(name: str, runs: int) -> float:
    rng = np.random.default_rng(0)
    return float(np.mean([TRIALS[name](rng) for _ in range(runs)]))


def main(runs: str = "400", *only: str) -> None:
    header("What should hold 95% of the time", "It holds")
    for name in TRIALS:
        if chosen(name, only):
            row(name, f"{rate(name, int(runs)):.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
