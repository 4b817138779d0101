"""What ``evaluate`` returns: tidy tables of scores and predictions, and their summaries."""

from functools import cached_property
from html import escape
from itertools import compress
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd

from mlcourse.evaluation import bootstrap, significance
from mlcourse.evaluation.metrics import Metric
from mlcourse.evaluation.scoring import Outcome
from mlcourse.resampling import Split, overlap


def as_loss(scores: pd.Series, metric: Metric) -> pd.Series:
    """The scores with lower meaning better, and equal where only rounding error parts them."""
    sign = -1 if metric.greater_is_better else 1
    return scores.map(lambda score: float(f"{sign * score:.12g}"))


def _as_cells(columns: dict[str, np.ndarray]) -> dict[str, Any]:
    """With several targets, each cell holds an array of them."""
    return {name: values if values.ndim == 1 else list(values) for name, values in columns.items()}


class Results:
    """The scores of several workflows on the same splits.

    ``workflows`` maps each name to its workflow, ``metrics`` each name to its :class:`Metric`,
    and ``splits`` lists the ``(train, test)`` row positions.

    >>> from sklearn.dummy import DummyRegressor
    >>> from sklearn.linear_model import LinearRegression
    >>> from mlcourse import data, evaluate
    >>> models = {"mean": DummyRegressor(), "line": LinearRegression()}
    >>> results = evaluate(models, *data.load_boston(), cv=10, metrics="rmse")
    >>> results.rank("rmse")["estimate"].round(1).to_dict()
    {'line': 4.8, 'mean': 9.1}
    """

    def __init__(
        self,
        workflows: dict[str, Any],
        metrics: list[Metric],
        splits: list[Split],
        observed: np.ndarray,
        index: pd.Index,
        outcomes: list[dict[str, Outcome]],
        estimate: str,
        groups: np.ndarray | None = None,
    ) -> None:
        self.workflows, self.splits, self.estimate = workflows, splits, estimate
        self.metrics = {metric.name: metric for metric in metrics}
        self._observed, self._index, self._groups = observed, index, groups
        self._outcomes = outcomes  # one per split; for .632, the fit on all rows comes last
        held_out = outcomes[: len(splits)]
        self._cube = np.array([[each[name].scores for each in held_out] for name in workflows])

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row per workflow and split, with a column per metric."""
        index = pd.MultiIndex.from_product(
            [list(self.workflows), range(len(self.splits))], names=["workflow", "split"]
        )
        return pd.DataFrame(
            self._cube.reshape(len(index), -1), index, list(self.metrics)
        ).reset_index()

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """A row per workflow, split and held-out row, with ``observed`` and ``predicted``.

        ``row`` is its position and ``index`` its label in your table. Where a metric called for
        them, there is also a ``score`` for the positive class, or a ``probability_<class>`` for
        each class.
        """
        tables = [
            pd.DataFrame(
                {"workflow": name, "split": split, "row": test}
                | _as_cells(
                    {"observed": self._observed[test]} | self._outcomes[split][name].columns
                )
            )
            for name in self.workflows
            for split, (_, test) in enumerate(self.splits)
            if self._outcomes[split][name].error is None
        ]
        table = pd.concat(tables, ignore_index=True)
        return table.assign(index=self._index.to_flat_index()[table["row"]])

    @cached_property
    def errors(self) -> pd.DataFrame:
        """A row per failed fit, with the exception that it raised."""
        failed = [
            (name, split, outcomes[name].error)
            for name in self.workflows
            for split, outcomes in enumerate(self._outcomes)
            if outcomes[name].error is not None
        ]
        return pd.DataFrame(failed, columns=["workflow", "split", "error"])

    @property
    def all_failed(self) -> bool:
        return len(self.errors) == len(self._outcomes) * len(self.workflows)

    def describe_failures(self) -> str:
        """A line for each workflow that failed anywhere, with its first error."""
        return "\n".join(
            f"{name} failed in {len(errors)} of {len(self._outcomes)} fits: "
            f"{type(errors.iloc[0]).__name__}: {errors.iloc[0]}"
            for name, errors in self.errors.groupby("workflow", sort=False)["error"]
        )

    def summary(self) -> pd.DataFrame:
        """Statistics of the scores, by workflow and metric.

        ``se`` is ``std * sqrt(1 / J + n_test / n_train)`` for J splits, which allows for the
        overlap of training sets (Nadeau and Bengio). ``n_train`` counts distinct rows. Failed or
        undefined scores are left out and counted in ``invalid``.
        """
        return self._summary.copy()

    @cached_property
    def _summary(self) -> pd.DataFrame:
        index = pd.MultiIndex.from_product(
            [list(self.workflows), list(self.metrics)], names=["workflow", "metric"]
        )
        ratio = overlap.overlap_ratio(self.splits, self._groups)
        ratio = ratio if np.isfinite(ratio) else np.nan  # one test set shows nothing of its luck
        table = summarize(self._cube.swapaxes(1, 2).reshape(len(index), -1), ratio)
        table.index = index
        table.insert(
            0, "estimate", [self._blend(name, m, mean) for (name, m), mean in table["mean"].items()]
        )
        return table

    def _blend(self, name: str, metric: str, mean: float) -> float:
        if self.estimate == "mean":
            return mean
        full_fit = self._outcomes[-1][name]
        resubstitution = full_fit.scores[list(self.metrics).index(metric)]
        if self.estimate == ".632" or full_fit.error is not None:
            return bootstrap.point632(resubstitution, mean)
        return bootstrap.blend_plus(
            metric, resubstitution, mean, self._observed, full_fit.columns["predicted"]
        )

    def metric(self, metric: str | Metric | None = None) -> Metric:
        """A metric of these results by name; the first one if none is named."""
        name = metric.name if isinstance(metric, Metric) else metric or next(iter(self.metrics))
        if name not in self.metrics:
            raise ValueError(f"{name!r} was not measured. Choose from {list(self.metrics)}.")
        return self.metrics[name]

    def rank(self, metric: str | Metric, top: int | None = None) -> pd.DataFrame:
        """The workflows, best first. One with missing scores ranks below those that have them."""
        chosen = self.metric(metric)
        if top is not None and top < 1:
            raise ValueError(f"top must be 1 or more, not {top}.")
        table = self._summary.xs(chosen.name, level="metric")[["estimate", "se", "invalid"]]
        if table["estimate"].isna().all():
            raise ValueError(
                f"{chosen.name} is undefined for every workflow, so none is best. "
                "Use another metric, or score the pooled predictions."
            )
        loss = as_loss(table["estimate"], chosen)
        failed = [
            any(each[name].error is not None for each in self._outcomes) for name in self.workflows
        ]
        # A tie goes to the workflow listed first.
        order = np.lexsort([loss, table["invalid"], failed, loss.isna()])
        return table.iloc[order[:top]]

    def best(self, metric: str | Metric) -> str:
        """The name of the workflow that ranks first."""
        return self.rank(metric).index[0]

    def compare(self, metric: str | Metric, baseline: str | None = None) -> pd.DataFrame:
        """Corrected paired t-tests of each workflow against ``baseline`` (default: the best).

        ``difference`` is the workflow's estimate minus the baseline's; ``low`` and ``high``
        bound its 95% interval. ``p`` is two-sided. Judge by ``p_adjusted``, which allows for the
        number of comparisons by Holm's method. A workflow that lacks a score on a split where
        the baseline has one gets NaN throughout.

        With no baseline named, the best was found by looking at all k(k-1)/2 pairs of workflows.
        ``p_adjusted`` and the intervals then allow for that many, by Bonferroni's method, so
        naming the baseline before you look gives a more sensitive test.
        """
        chosen, names = self.metric(metric), list(self.workflows)
        pairs = len(names) * (len(names) - 1) // 2 if baseline is None else 1
        baseline = self.best(chosen) if baseline is None else baseline
        if baseline not in names:
            raise ValueError(f"The baseline {baseline!r} is not one of the workflows {names}.")
        scores = self._cube[:, :, list(self.metrics).index(chosen.name)]
        scored = ~np.isnan(scores).all(axis=0)  # a fold with no positives may have no score
        scores, splits = scores[:, scored], list(compress(self.splits, scored))
        if len(names) < 2 or len(splits) < 2:
            raise ValueError("A comparison needs at least two workflows and two scored splits.")
        if np.isinf(ratio := overlap.overlap_ratio(splits, self._groups)):
            raise ValueError(
                "Every split tests the same rows or group, so they cannot show the luck of the "
                "test rows. Use several folds, or mcnemar for one test set."
            )
        if self.estimate != "mean":  # the estimates' own gaps, with the out-of-bag scores' spread
            table = self._summary.xs(chosen.name, level="metric")
            scores = scores + (table["estimate"] - table["mean"]).to_numpy()[:, None]
        reference = scores[names.index(baseline)]
        if np.isnan(reference).any():
            raise ValueError(f"The baseline {baseline!r} has invalid scores. Choose another.")
        gaps = np.where(significance.tied(scores, reference), 0, scores - reference)
        freedom, std = overlap.degrees_of_freedom(splits, self._groups), None
        if chosen.task == "classes" and chosen.uses != "probabilities":
            std = significance.spread_of_counts(gaps, fmean(len(test) for _, test in splits))
        table = significance.corrected_t(gaps, ratio, 0.05 / pairs, freedom=freedom, std=std)
        table = table.set_axis(pd.Index(names, name="workflow")).drop(index=[baseline])
        p = table["p"].to_numpy()
        table.insert(
            4, "p_adjusted", significance.holm(p) if pairs == 1 else (p * pairs).clip(max=1)
        )
        table.attrs = {"baseline": baseline, "metric": chosen.name}
        return table

    def _overview(self) -> tuple[str, pd.DataFrame, str]:
        splits = "1 split" if len(self.splits) == 1 else f"{len(self.splits)} splits"
        how = "Mean" if self.estimate == "mean" else f"{self.estimate} estimate"
        heading = f"{how} over {splits} of {len(self._observed):,} rows"
        cells = [
            f"{row.estimate:#.3g}".rstrip(".")
            if abs(row.estimate) < 999.5
            else f"{row.estimate:,.0f}"
            for row in self._summary.itertuples()
        ]
        notes = [f" ({n} invalid)" if n else "" for n in self._summary["invalid"]]
        texts = np.reshape([a + b for a, b in zip(cells, notes)], (len(self.workflows), -1))
        table = pd.DataFrame(texts, list(self.workflows), list(self.metrics))
        return heading, table, self.describe_failures()

    def __repr__(self) -> str:
        heading, table, failures = self._overview()
        return f"{heading}\n{table.to_string()}\n{failures}".rstrip()

    def _repr_html_(self) -> str:
        heading, table, failures = self._overview()
        notes = "".join(f"<p>{escape(line)}</p>" for line in failures.splitlines())
        return f"<p>{heading}</p>{table.to_html(border=0)}{notes}"


def summarize(scores: np.ndarray, test_to_train: float) -> pd.DataFrame:
    """Statistics of each row of scores, leaving out NaN."""
    count = np.count_nonzero(~np.isnan(scores), axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):  # too few scores give NaN
        mean = np.nansum(scores, axis=1) / count
        squares = np.nansum(np.square(scores - mean[:, None]), axis=1)
        std = np.sqrt(squares / (count - 1).clip(min=0))
        se = significance.corrected_se(std, count, test_to_train)
    quartiles = pd.DataFrame(scores.T).quantile([0, 0.25, 0.5, 0.75, 1])
    low, lower, median, upper, high = quartiles.to_numpy()
    return pd.DataFrame(
        {
            "mean": mean,
            "std": std,
            "se": se,
            "median": median,
            "iqr": upper - lower,
            "min": low,
            "max": high,
            "invalid": scores.shape[1] - count,
        }
    )
