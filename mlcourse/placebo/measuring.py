"""From the scores of one run to evidence: how closely did the predictions follow the labels?

Every metric is judged on one scale, the ``agreement``: the correlation of labels and predictions.
For given predictions, accuracy, precision, recall, F1, AUC and squared error all rise and fall
with it, and its spread over all orders of the labels is known without trying them.
"""

import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from inspect import signature
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from mlcourse.placebo.roles import mark
from mlcourse.placebo.series import telling_step

Place = tuple[str, int]  # a cell, script or function, and a line of it
FEW = 10  # tries that are judged one by one. Later ones may have been steered by the earlier.
SMALL_FOLD = 5  # rows. Smaller folds say nothing alone, and are pooled.
DEALT = 5000  # rows dealt at random to find chance, which puts it within about 0.01
NUMBER = re.compile(r"(?<![\w.])\d+\.(\d+)(?![\d.]*e)|(?<![\w.])\d\d(?= ?%)")


@dataclass(frozen=True)
class Measure:
    name: str
    function: Callable[..., Any]
    greater_is_better: bool
    reads: str  # "numbers", "labels", "scores", or "" if only the values can say
    positive: Any = None

    @classmethod
    def of(cls, function: Any, settings: dict[str, Any], sign: int) -> Self:
        name, home = getattr(function, "__name__", "score"), getattr(function, "__module__", "")
        reads = ""
        if home.startswith("sklearn."):
            labels = list(signature(function).parameters)[1] in ("y_pred", "y2")
            reads = "numbers" if home.endswith("_regression") else "labels" if labels else "scores"
        greater = sign > 0 if sign else not name.endswith(("_error", "_loss", "_deviance"))
        if settings.get("average") not in (None, "binary"):
            name = f"{name.removesuffix('_score')} ({settings['average']})"
        kept = {key: value for key, value in settings.items() if key != "sample_weight"}
        positive = settings.get("pos_label")
        return cls(name.removesuffix("_score"), partial(function, **kept), greater, reads, positive)


class Call:
    """One call of a metric. Only a sample of its rows is kept, since a search makes thousands."""

    def __init__(self, measure: Measure, observed: Any, predicted: Any, value: Any) -> None:
        observed, predicted = (_vector(side) for side in (observed, predicted))
        self.measure, self.rows = measure, len(observed)
        self.crossed = self.fitted_on = False
        self.marks = mark(observed), mark(predicted)
        self.value = float(
            np.mean(measure.function(observed, predicted) if value is None else value)
        )
        self.agreement, self.skew = agreement(measure, observed, predicted)
        kept = np.linspace(0, self.rows - 1, min(self.rows, DEALT)).astype(int)
        self.observed, self.predicted = observed[kept], predicted[kept]


def _vector(values: Any) -> np.ndarray:
    array = np.asarray(values)
    return array[:, 0] if array.ndim == 2 and array.shape[1] == 1 else array


def _reads(observed: np.ndarray, predicted: np.ndarray) -> str:
    if predicted.ndim > observed.ndim:
        return "scores"
    whole = predicted.dtype.kind != "f" or (predicted.ndim == 1 and not np.any(predicted % 1))
    return "labels" if whole else "numbers" if len(set(observed.flat)) > 2 else "scores"


def _columns(
    reads: str, positive: Any, observed: np.ndarray, predicted: np.ndarray
) -> list[np.ndarray]:
    """Both sides as numbers, with a column for each class or output."""
    if reads != "numbers" and observed.ndim == 1:
        classes = np.sort(pd.unique(observed))
        if predicted.ndim == 1 and reads == "labels" and predicted.dtype.kind not in "biuf":
            return [side[:, None] == classes for side in (observed, predicted)]
        if predicted.ndim == 1:
            named = reads == "scores" and positive is not None
            observed = observed == (positive if named else classes[-1])
        elif predicted.shape[1] == len(classes):
            observed = observed[:, None] == classes
        else:  # a class is absent, so nothing says which column is whose
            return [np.zeros(len(observed))] * 2
    if reads == "scores":
        predicted = rankdata(predicted.astype(float), axis=0)
    return [observed, predicted]


def _sums_of_columns(a: np.ndarray, b: np.ndarray) -> tuple[float, float, float]:
    """The sum of the centred products; its variance, times n - 1; and its third moment's core."""
    if a.shape[1] == 2 and (a.sum(axis=1) == 1).all():  # two classes: one column says it all
        a, b = a[:, 1:], b[:, 1:]
    if not (np.ptp(a, axis=0).any() and np.ptp(b, axis=0).any()):
        return 0, 0, 0
    a, b = a - a.mean(axis=0), b - b.mean(axis=0)
    cubes = [np.einsum("ij,ij,ij->j", side, side, side) for side in (a, b)]
    return np.sum(a * b), np.sum((a.T @ a) * (b.T @ b)), cubes[0] @ cubes[1]


def _sums_of_labels(observed: np.ndarray, predicted: np.ndarray) -> tuple[Any, Any, Any]:
    """The same for a column of 0 and 1 to each class, from counts alone, as classes may be many."""
    real, classes = pd.factorize(observed)
    said, n = pd.Index(classes).get_indexer(predicted), len(real)
    p, q = (np.bincount(side[side >= 0], minlength=len(classes)) / n for side in (real, said))
    if not np.ptp(said):
        return 0, 0, 0
    squares = (p * q) @ (1 - p - q) + (p @ q) ** 2
    cubes = (p * (1 - p) * (1 - 2 * p)) @ (q * (1 - q) * (1 - 2 * q))
    return np.sum(real == said) - n * (p @ q), n**2 * squares, n**2 * cubes


def agreement(measure: Measure, observed: np.ndarray, predicted: np.ndarray) -> tuple[float, float]:
    """The correlation, and the skewness that it would have over all orders of the labels."""
    n, reads = len(observed), measure.reads or _reads(observed, predicted)
    if reads == "labels" and observed.ndim == predicted.ndim == 1 and len(pd.unique(observed)) > 2:
        products, squares, cubes = _sums_of_labels(observed, predicted)
    else:
        sides = _columns(reads, measure.positive, observed, predicted)
        products, squares, cubes = _sums_of_columns(
            *(s.astype(float).reshape(n, -1) for s in sides)
        )
    if not squares > 0:
        return 0.0, 0.0
    spread, third = np.sqrt(squares), cubes * n / max((n - 1) * (n - 2), 1)
    return float(products / spread), float(third / (spread / np.sqrt(n - 1)) ** 3)


@dataclass
class Try:
    """The folds on which one model, with one set of settings, was scored."""

    folds: list[Call]

    @cached_property
    def value(self) -> float:
        return _mean([fold.value for fold in self.folds])

    @property
    def is_pooled(self) -> bool:
        """Folds of a few rows, or of one class each, show agreement only when put together."""
        mute = [f.rows < SMALL_FOLD or (f.observed == f.observed[0]).all() for f in self.folds]
        return len(mute) > 1 and np.mean(mute) > 0.5

    def _pooled(self) -> tuple[np.ndarray, np.ndarray]:
        observed, predicted = zip(*((fold.observed, fold.predicted) for fold in self.folds))
        return np.concatenate(observed), np.concatenate(predicted)

    def evidence(self) -> tuple[float, float]:
        if self.is_pooled:
            return agreement(self.folds[0].measure, *self._pooled())
        skew = _mean([fold.skew for fold in self.folds]) / np.sqrt(len(self.folds))
        return _mean([fold.agreement for fold in self.folds]), skew

    def chance(self) -> float:
        """The metric of the same predictions, dealt out to the rows at random."""
        observed, predicted = self._pooled()
        rng, turns = np.random.default_rng(0), -(-DEALT // len(observed))
        rows = np.tile(np.arange(len(observed)), turns)
        with warnings.catch_warnings(action="ignore"), suppress(Exception):  # anybody's function
            score = self.folds[0].measure.function(observed[rng.permutation(rows)], predicted[rows])
            return float(np.mean(score))
        return np.nan


def _mean(values: list[float]) -> float:
    known = [value for value in values if np.isfinite(value)]
    return float(np.mean(known)) if known else np.nan


@dataclass
class Site:
    """A line that calls one metric, perhaps many times."""

    places: list[Place]
    held_out: bool
    is_search: bool
    signature: str  # the same in two runs only if the shuffle did not touch what is scored
    labels: set[str] = field(default_factory=set)
    _tries: dict[tuple[int, int], list[Call]] = field(default_factory=lambda: defaultdict(list))
    _visits: Counter[tuple[int, str]] = field(default_factory=Counter)

    def add(self, call: Call, labels: str, fold: str, batch: int) -> None:
        """To come back to the same rows is to try again, and to go on to others is another fold."""
        self.labels.add(labels)
        visit = batch, fold
        self._visits[visit] += batch > 0 or call.rows >= SMALL_FOLD
        self._tries[batch, self._visits[visit]].append(call)

    def values(self) -> list[float]:
        """What an analysis might return: a fold's score, a try's, or the mean of all the tries."""
        tries = [Try(folds).value for folds in self._tries.values()]
        return [_mean(tries), *tries, *(f.value for folds in self._tries.values() for f in folds)]

    def scores(self, printed: str, table: int, target: pd.Index) -> list[dict[str, Any]]:
        tries = [Try(folds) for folds in self._tries.values()]
        parts = {"": tries}
        if len(tries) > 1 and self.held_out:
            parts = {"mean": tries if self.is_search else tries[:FEW]}
            if len(tries) <= FEW and not self.is_search:
                parts = {f"try {number}": [each] for number, each in enumerate(tries, start=1)}
        scores = [self._score(part, some, table, len(tries)) for part, some in parts.items()]
        by_hand = len(tries) == 1 and (0, 1) in self._tries and len(tries[0].folds) > FEW
        rivals = [Try([fold]) for fold in tries[0].folds] if by_hand else tries  # as with seeds
        rivals = [each for each in rivals if np.isfinite(each.value)]
        if len(rivals) > 1 and self.held_out:
            sign = 1 if tries[0].folds[0].measure.greater_is_better else -1
            rivals.sort(key=lambda each: -sign * each.value)
            shown = singled_out([each.value for each in rivals], printed)
            best = self._score("best", rivals[:1], table, len(rivals))
            scores.append(best | {"shown": shown, "only_if_shown": by_hand})
        step = telling_step(np.concatenate([f.observed for f in tries[0].folds]), target)
        return [score | {"step": step} for score in scores]

    def _score(self, part: str, tries: list[Try], table: int, of: int) -> dict[str, Any]:
        folds = tries[0].folds
        agreements, skews = zip(*(each.evidence() for each in tries))
        rows = min(sum(fold.rows for fold in folds), max(table, folds[0].rows))
        return {
            "places": self.places,
            "metric": folds[0].measure.name,
            "part": part,
            "tries": of,
            "held_out": self.held_out,
            "is_search": self.is_search,
            "fitted_on": folds[0].fitted_on,
            "labels": sorted(self.labels),
            "signature": self.signature,
            "value": _mean([each.value for each in tries]),
            "chance": _mean([each.chance() for each in tries[:: -(-len(tries) // FEW)]]),
            "agreement": _mean(list(agreements)),
            "skew": _mean(list(skews)),
            # Folds train on each other's rows, which can double the variance of their mean.
            "rows": rows / (2 if len(folds) > 1 or folds[0].crossed else 1),
        }


def singled_out(values: list[float], printed: str) -> bool:
    """Whether the output shows the first of these scores more often than it shows the last."""
    sizes = np.abs(values)
    forms, shown = np.array([sizes, 100 * sizes, np.sqrt(sizes)]), np.zeros(len(values))
    for (text, decimals), times in Counter(
        (m[0], m[1] or "") for m in NUMBER.finditer(printed)
    ).items():
        matches = (np.abs(forms - float(text)) <= 0.51 * 10.0 ** -min(len(decimals), 9)).any(axis=0)
        if len(text) > 3 or not decimals or matches.sum() == 1:  # 0.6 could be anything
            shown += times * matches / max(matches.sum(), 1)
    return bool(shown[0] > shown[-1] + 1e-9)
