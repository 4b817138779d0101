"""Each metric as a function of the weights of the rows, so that one engine gives every interval.

A row's influence is how fast the score moves as that row's weight grows. A sample says nothing of
the kinds of row that it happens to lack, so each statistic also lists a few imagined rows, such
as a missed case of each class. They follow the real rows, and weigh nothing until asked to.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import rankdata

from mlcourse.evaluation.metrics import METRICS, Metric

# From the weights of the real and imagined rows to the score and each row's influence.
Weigh = Callable[[np.ndarray], tuple[float, np.ndarray]]
ANY = (-np.inf, np.inf)
STRETCH = 1.6  # where errors have no limit, imagine one this many times as large as the worst


@dataclass(frozen=True)
class Statistic:
    weigh: Weigh
    rows: int
    imagined: int = 0
    bounds: tuple[float, float] = ANY
    stretch: float = 0  # if a row could be worse than any seen, by how many times
    tosses: np.ndarray | None = None  # for a plain share, the rows that it is a share of
    scarce: np.ndarray | None = None  # the rows of the rarest class, if it counts as much as any
    graded: bool = False  # the predictions are scores or probabilities, not labels
    paired: bool = False
    doubt: float = 1.0  # the weight of an imagined row
    square: "Statistic | None" = None  # if the score is a root, what it is the root of

    def observed(self) -> tuple[float, np.ndarray]:
        """The score of the real rows, and the influence of every row."""
        return self.weigh(np.r_[np.ones(self.rows), np.zeros(self.imagined)])


def mean(values: np.ndarray, imagined: Any = (), **facts: Any) -> Statistic:
    """The mean of these values. ``imagined`` holds others that a row could have had."""
    every = np.r_[values, imagined]

    def weigh(weights: np.ndarray) -> tuple[float, np.ndarray]:
        value = weights @ every / weights.sum()
        return value, (every - value) / weights.sum()

    return Statistic(weigh, len(values), len(imagined), **facts)


def share(hits: np.ndarray, among: np.ndarray | None = None, rival: bool = False) -> Statistic:
    """The share of hits among some rows. A rival's imagined rows go the other way."""
    among = np.ones(len(hits), bool) if among is None else among
    counted = np.r_[among, 1, 1]
    terms = np.c_[np.r_[hits, rival, not rival] * counted, counted]
    weigh = of_totals(terms.astype(float), lambda total: total[0] / total[1])
    return Statistic(weigh, len(hits), 2, (0, 1), tosses=among, scarce=among)


def of_totals(terms: Any, formula: Callable[[np.ndarray], Any]) -> Weigh:
    """A formula of the weighted totals of the columns of ``terms``."""

    def weigh(weights: np.ndarray) -> tuple[float, np.ndarray]:
        totals, step = weights @ terms, 1e-100
        # A tiny imaginary step gives a slope with no error from rounding, at any scale.
        with np.errstate(all="ignore"):
            slopes = [formula(totals + 1j * step * way).imag / step for way in np.eye(len(totals))]
            return formula(totals), terms @ np.array(slopes)

    return weigh


def difference(first: Statistic, second: Statistic, sign: int = 1) -> Statistic:
    """``sign`` times the first score minus the second, on the same rows.

    Two labels can differ wholly on any row. Two scores that keep close together on every row
    seen are imagined to part only so far.
    """
    parting = _parting(first, second) if first.graded and first.imagined else 1

    def weigh(weights: np.ndarray) -> tuple[float, np.ndarray]:
        (a, on_a), (b, on_b) = first.weigh(weights), second.weigh(weights)
        influence = sign * (on_a - on_b)
        influence[first.rows :] *= parting
        return sign * (a - b) + 0.0, influence

    reach = first.bounds[1] - first.bounds[0]
    both = replace(
        first, weigh=weigh, bounds=(-reach, reach), tosses=None, square=None, paired=True
    )
    if first.stretch or first.graded:
        return replace(both, stretch=max(first.stretch, STRETCH), doubt=first.doubt / 2)
    return both


def _parting(first: Statistic, second: Statistic) -> float:
    """From 0, if the same rows help and harm both scores, to 1 if they are unrelated."""
    some = slice(0, first.rows, first.rows // 5000 + 1)
    ranks = [rankdata(each.observed()[1][some]) for each in (first, second)]
    if not (np.ptp(ranks, axis=1) > 0).all():
        return 1
    return np.sqrt(np.clip(1 - np.corrcoef(ranks)[0, 1], 0, 1))


def statistic(
    metric: Metric, y: np.ndarray, said: np.ndarray, positive: Any, rival: bool = False
) -> Statistic | None:
    """A named metric of these predictions, or None for a metric of the user's own.

    A ``rival`` is imagined right where the model is imagined wrong, unless it never varies.
    """
    name, function = metric.name, getattr(metric.function, "func", metric.function)
    if name not in METRICS or function is not METRICS[name].function:
        return None
    name = function.__name__
    if metric.task == "numbers":
        return _of_numbers(name, y.astype(float), said.astype(float))
    classes = getattr(metric.function, "keywords", {}).get("classes")
    if name in ("brier", "log_loss"):
        return _of_probabilities(name, y[:, None] == classes, said, rival)
    if name == "macro_auc":
        return _of_order(_auc, y[:, None] == classes, said, rival)
    if metric.uses == "scores":
        pairs = _auc if name == "auc" else _average_precision
        return _of_order(pairs, (y == positive)[:, None], said[:, None], rival)
    if name in ("accuracy", "error"):
        return share((y == said) == (name == "accuracy"), rival=rival)
    if name in ("sensitivity", "specificity", "precision", "f1"):
        real, called = y == positive, said == positive
        among = {"sensitivity": real, "specificity": ~real, "precision": called}
        if name in among:
            return share(real == called, among[name], rival)
        y, said, classes = real, called, np.array([False, True])
    return _of_labels(name, y, said, classes, rival)


def _of_numbers(name: str, y: np.ndarray, said: np.ndarray) -> Statistic:
    errors, ones = said - y, np.ones(len(y))
    if name in ("mse", "mae", "mape"):
        sizes = errors**2 if name == "mse" else abs(errors / y if name == "mape" else errors)
        return mean(sizes, bounds=(0, np.inf), stretch=STRETCH ** (2 if name == "mse" else 1))
    square = _of_numbers("mse", y, said) if name == "rmse" else None
    y, said = y - y.mean(), said - said.mean()
    bounds: tuple[float, float]
    if name == "rmse":
        terms, formula, bounds = [errors**2, ones], lambda t: np.sqrt(t[0] / t[1]), (0, np.inf)
    elif name == "r2":
        terms, formula, bounds = [errors**2, y, y**2, ones], _r2, (-np.inf, 1)
    else:
        terms, formula, bounds = [y, said, y**2, said**2, y * said, ones], _r2_corr, (0, 1)
    weigh = of_totals(np.transpose(terms), formula)
    return Statistic(weigh, len(y), 0, bounds, STRETCH**2, square=square)


def _r2(totals: np.ndarray) -> Any:
    errors, y, squares, rows = totals
    return 1 - errors / (squares - y**2 / rows)


def _r2_corr(totals: np.ndarray) -> Any:
    y, said, y_squared, said_squared, both, _ = totals / totals[-1]
    return (both - y * said) ** 2 / ((y_squared - y**2) * (said_squared - said**2))


def _of_probabilities(name: str, real: np.ndarray, said: np.ndarray, rival: bool) -> Statistic:
    """Imagine a row of each class that is missed with half the usual confidence, and one hit."""
    count = real.shape[1]
    usual = [np.median(said[~of if not of.all() else of, c]) for c, of in enumerate(real.T)]
    missed, hit = np.sqrt(usual), np.ones(count)
    imagined = np.r_[hit, missed] if rival else np.r_[missed, hit]
    if rival and not np.ptp(said, axis=0).any():
        imagined = np.tile(said[0], 2)
    if name == "log_loss":
        most, tiny = np.inf, np.finfo(float).eps
        losses, unseen = -np.log(said[real].clip(tiny)), -np.log(imagined.clip(tiny))
    else:
        most = 1 if count == 2 else 2
        losses, unseen = np.square(said - real).sum(axis=1) * most / 2, most * (1 - imagined) ** 2
    return mean(losses, unseen, bounds=(0, most), stretch=STRETCH, graded=True)


def _of_labels(name: str, y: np.ndarray, said: np.ndarray, classes: Any, rival: bool) -> Statistic:
    """These need only each class's hits, rows and calls. Imagine a hit and a miss of each."""
    known, n, count = pd.Index(classes), len(y), len(classes) + 1
    real, called = (known.get_indexer(each) % count for each in (y, said))  # the last is "other"
    sizes = np.bincount(real, minlength=count)
    each = np.arange(2) if name == "f1" else np.flatnonzero(sizes)
    commonest = np.argsort(-sizes, kind="stable")
    wrongly = np.where(each == commonest[0], commonest[1], commonest[0])
    imagined = np.r_[each, wrongly] if rival else np.r_[wrongly, each]
    if rival and not np.ptp(called):
        imagined[:] = called[0]
    real, called = np.r_[real, each, each], np.r_[called, imagined]
    entries = np.c_[real == called, np.ones((len(real), 2))].ravel()
    columns = np.c_[real, count + real, 2 * count + called].ravel()
    starts = 3 * np.arange(len(real) + 1)
    terms = sparse.csr_array((entries, columns, starts), (len(real), 3 * count))
    weigh = of_totals(terms, lambda totals: _label_score(name, *totals.reshape(3, -1)))
    bounds = (-1 if name in ("kappa", "mcc") else 0, 1)
    rarest = 1 if name == "f1" else each[sizes[each].argmin()]
    return Statistic(weigh, n, len(imagined), bounds, scarce=real[:n] == rarest)


def _label_score(name: str, hits: np.ndarray, real: np.ndarray, called: np.ndarray) -> Any:
    if name == "f1":
        return 2 * hits[1] / (real[1] + called[1])
    if name == "balanced_accuracy":
        return np.mean((hits / real)[real.real > 0])
    if name == "macro_f1":
        return np.mean((2 * hits / (real + called))[:-1][(real + called)[:-1].real > 0])
    accuracy, real, called = hits.sum() / real.sum(), real / real.sum(), called / called.sum()
    gain = accuracy - real @ called
    if name == "kappa":
        return gain / (1 - real @ called)
    spread = (1 - real @ real) * (1 - called @ called)
    return gain / np.sqrt(spread) if spread.real > 1e-15 else 0.0


def _of_order(
    pairs: Callable[..., Any], real: np.ndarray, said: np.ndarray, rival: bool
) -> Statistic:
    """The mean over columns of a metric of order. Imagine each class placed last, and first."""
    n, count = real.shape
    each = np.eye(count, dtype=bool) if count > 1 else np.array([[True], [False]])
    rightly = np.where(each, np.inf, -np.inf)
    imagined = np.r_[rightly, -rightly] if rival else np.r_[-rightly, rightly]
    if rival and not np.ptp(said, axis=0).any():
        imagined[:] = said[0]
    kinds = real if count > 1 else np.c_[real, ~real]
    real = np.r_[real, each, each]
    levels = [np.unique(scores, return_inverse=True)[1] for scores in np.r_[said, imagined].T]

    def weigh(weights: np.ndarray) -> tuple[float, np.ndarray]:
        value, influence = 0.0, np.zeros(len(weights))
        for of, level in zip(real.T, levels):
            at_level = np.bincount(level, weights * of), np.bincount(level, weights * ~of)
            with np.errstate(all="ignore"):
                score, on_positive, on_negative = pairs(*at_level)
            value += score / count
            influence += np.where(of, on_positive[level], on_negative[level]) / count
        return value, influence

    scarce = kinds[:, kinds.sum(axis=0).argmin()]
    return Statistic(weigh, n, len(imagined), (0, 1), scarce=scarce, doubt=0.5, graded=True)


def _auc(positives: np.ndarray, negatives: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """From each class's weight at each score, lowest first. The influences are DeLong's."""
    beats = (negatives.cumsum() - negatives / 2) / negatives.sum()
    beaten = 1 - (positives.cumsum() - positives / 2) / positives.sum()
    score = positives @ beats / positives.sum()
    return score, (beats - score) / positives.sum(), (beaten - score) / negatives.sum()


def _average_precision(
    positives: np.ndarray, negatives: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    found, flagged = (w[::-1].cumsum()[::-1] for w in (positives, positives + negatives))
    precision = np.where(flagged > 0, found / flagged, 1)
    score = positives @ precision / positives.sum()
    # A row also moves the precision at every positive row that scores no higher.
    pull = np.nan_to_num(positives / flagged)
    on_positive = precision - score + (pull * (1 - precision)).cumsum()
    return score, on_positive / positives.sum(), -(pull * precision).cumsum() / positives.sum()
