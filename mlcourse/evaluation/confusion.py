"""The confusion table of one set of predictions, and all that can be read from it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from mlcourse.evaluation import metrics
from mlcourse.evaluation.inputs import check_aligned, column, shared_classes

MAX_CLASSES = 1000


def _p_in_words(p: float) -> str:
    return "below 0.0001" if p < 0.0001 else f"{p:.2g}"


@dataclass(frozen=True, eq=False)
class ConfusionReport:
    """``table`` has a row per predicted class and a column per observed class.

    ``accuracy_ci`` is the exact 95% interval. ``no_information_rate`` is the accuracy of always
    naming the commonest class, and ``p_value`` tests whether the model beats that. ``mcnemar_p``
    tests whether the errors lean one way. ``by_class`` takes each class in turn as positive.
    """

    table: pd.DataFrame
    accuracy: float
    accuracy_ci: tuple[float, float]
    no_information_rate: float
    p_value: float
    kappa: float
    mcnemar_p: float
    by_class: pd.DataFrame
    positive: Any

    def _parts(self) -> list[pd.DataFrame]:
        overall = {
            "accuracy": f"{self.accuracy:.3f}",
            "95% interval": "{:.3f} to {:.3f}".format(*self.accuracy_ci),
            "no-information rate": f"{self.no_information_rate:.3f}",
            "p (accuracy beats that rate)": _p_in_words(self.p_value),
            "kappa": f"{self.kappa:.3f}",
            "p (errors lean one way)": _p_in_words(self.mcnemar_p),
        }
        shown = self.by_class if self.positive is None else self.by_class.loc[[self.positive]]
        by_class = shown.rename_axis("positive class").T.map("{:.3f}".format)
        return [self.table, pd.DataFrame({"all classes": overall}), by_class]

    def __repr__(self) -> str:
        return "\n\n".join(part.to_string() for part in self._parts())

    def _repr_html_(self) -> str:
        style = "display:inline-block;vertical-align:top;margin-right:2em"
        return "".join(f'<div style="{style}">{p.to_html(border=0)}</div>' for p in self._parts())


def confusion_report(*, observed: Any, predicted: Any, positive: Any = None) -> ConfusionReport:
    """Count right and wrong predictions by class, and report what follows from the counts.

    >>> report = confusion_report(observed=list("aaabb"), predicted=list("aabbb"), positive="a")
    >>> report.accuracy, float(report.by_class.loc["a", "precision"])
    (0.8, 1.0)
    """
    truth, guess = column(observed, "observed"), column(predicted, "predicted")
    check_aligned(observed=observed, predicted=predicted)
    classes = shared_classes(truth, guess)
    if (k := len(classes)) > MAX_CLASSES:
        raise ValueError(f"{k:,} classes pass the limit of {MAX_CLASSES:,}. Are these numbers?")
    positive = metrics.positive_class(classes, positive)
    truth, guess = np.searchsorted(classes, truth), np.searchsorted(classes, guess)
    counts = np.bincount(guess * k + truth, minlength=k * k).reshape(k, k)
    right, n = int(counts.trace()), len(truth)
    commonest = float(counts.sum(axis=0).max() / n)
    interval = stats.binomtest(right, n).proportion_ci()
    return ConfusionReport(
        table=pd.DataFrame(
            counts, pd.Index(classes, name="predicted"), pd.Index(classes, name="observed")
        ),
        accuracy=right / n,
        accuracy_ci=(float(interval.low), float(interval.high)),
        no_information_rate=commonest,
        p_value=float(stats.binom.sf(right - 1, n, commonest)),
        kappa=metrics.kappa(truth, guess, range(k)),
        mcnemar_p=_symmetry_p(counts),
        by_class=pd.DataFrame([_one_class(truth, guess, c) for c in range(k)], classes),
        positive=positive,
    )


def _one_class(truth: np.ndarray, guess: np.ndarray, positive: int) -> dict[str, float]:
    rates = (metrics.sensitivity, metrics.specificity, metrics.precision, metrics.npv, metrics.f1)
    row = {rate.__name__: rate(truth, guess, positive) for rate in rates}
    real, called = truth == positive, guess == positive
    return row | {
        "prevalence": real.mean(),
        "detection_rate": (real & called).mean(),
        "detection_prevalence": called.mean(),
        "balanced_accuracy": (row["sensitivity"] + row["specificity"]) / 2,
    }


def _symmetry_p(counts: np.ndarray) -> float:
    """McNemar's test with continuity correction, or Bowker's for more than two classes."""
    upper = np.triu_indices(len(counts), 1)
    total, gap = (counts + counts.T)[upper], np.abs(counts - counts.T)[upper]
    if not total.any():
        return 1.0
    if len(counts) == 2:
        gap = np.maximum(gap - 1, 0)
    confused = total > 0  # a pair of classes that is never confused says nothing
    return float(stats.chi2.sf(np.sum(gap[confused] ** 2 / total[confused]), confused.sum()))
