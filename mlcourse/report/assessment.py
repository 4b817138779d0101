"""What a table of predictions shows about the models that made them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup
from tqdm import tqdm

from mlcourse.data import read_table
from mlcourse.evaluation.inputs import class_order
from mlcourse.evaluation.metrics import Metric, auc, bind, look_up, positive_class
from mlcourse.report import breakdown, charts, predictions, probabilities, verdict
from mlcourse.report.document import Report, picture, render
from mlcourse.report.intervals import Scoring, risk_at

MAX_MODELS = 30  # every pair is compared, and the page lists them all


@dataclass(frozen=True, eq=False)
class Assessment:
    """The results of ``assess``. A table is empty if the file gives nothing to put in it.

    :ivar scores: A row per model: ``score``, ``low`` and ``high``.
    :ivar gains: A row per model and rival, the baseline among them. A gain above 0 favours the
        model, whichever way the metric runs. The intervals hold for all the rows at once.
    :ivar calibration: A row per model that gives probabilities: its calibration ``error``, and the
        range that luck alone would give.
    :ivar thresholds: The threshold that the costs imply, and the mean cost of a row.
    :ivar slices: Each slice's score, and its ``gap``: that score minus the other rows'.
    :ivar over_time: Each period's score.
    """

    scores: pd.DataFrame
    gains: pd.DataFrame
    calibration: pd.DataFrame
    thresholds: pd.DataFrame
    slices: pd.DataFrame
    over_time: pd.DataFrame
    baseline: str
    baseline_score: float
    about: verdict.About
    bins: dict[str, pd.DataFrame] = field(repr=False)

    @cached_property
    def page(self) -> Report:
        """The page. As a cell's last line, it shows a link to download it."""
        name = f"{Path(self.about.file or 'predictions').stem}-assessment.html"
        return render(
            "assessment.html", name, found=self, verdict=verdict, charts=charts, picture=picture
        )

    def save(self, path: str | Path | None = None) -> Path:
        """Write the page, under a numbered name if the path is taken, and say where."""
        return self.page.save(path)

    def __repr__(self) -> str:
        return "\n".join([*verdict.sentences(self), *self.about.reading])

    def _repr_html_(self) -> str:
        lines = Markup("<br>").join(repr(self).splitlines())
        return str(Markup('<p class="tex2jax_ignore mathjax_ignore">{}</p>').format(lines))


def assess(
    table: Any,
    observed: str,
    predicted: str | Sequence[str] | Mapping[str, Any],
    *,
    metric: str | Metric,
    group: str | Sequence[str] | None = None,
    time: str | None = None,
    slices: str | Sequence[str] = (),
    positive: Any = None,
    baseline: str | None = None,
    costs: Mapping[str, float] | None = None,
    level: float = 0.95,
) -> Assessment:
    """Score the predictions in a table or a file, with intervals that respect groups and time.

    :param observed: The column of true values.
    :param predicted: A column for each model, of labels, numbers, or probabilities of the positive
        class. Columns such as ``p_cat``, ``p_dog`` and ``p_owl``, one for each class, are one
        model. A dict names the models, and can say which column is for which class:
        ``{"old": "label", "net": {"cat": "p0", "dog": "p1", "owl": "p2"}}``.
    :param metric: Any metric of ``evaluate``. For a metric of labels, probabilities are taken to
        name the likeliest class.
    :param group: The column, or columns, that say which rows belong together.
    :param slices: Columns whose values are each scored apart. Numbers are cut into quarters.
    :param baseline: The column to beat. The default is the best rule that ignores the row.
    :param costs: Such as ``{"miss": 10, "false_alarm": 1}``, for the positive class.

    >>> table = pd.DataFrame({"truth": [0, 1] * 15, "net": [0, 1] * 15})
    >>> assess(table, "truth", "net", metric="accuracy")
    On 30 rows, the accuracy of 'net' is 1.00 (95% interval 0.884 to 1.00).
    The baseline, 'always 0', gets 0.500.
    'net' gains 0.500 on it (95% interval 0.249 to 0.691): clearly better.
    The intervals treat the rows as independent.
    """
    risk, (measure,), table = risk_at(level), look_up([metric]), _as_table(table)
    y = predictions.filled(table, observed)
    classes = predictions.classes_in(y, observed, measure)
    columns = predictions.models_in(table, predicted, classes)
    if baseline is not None and baseline not in columns:
        columns[baseline] = [baseline]
    if len(columns) > MAX_MODELS:
        raise ValueError(f"There are {len(columns)} models. The limit is {MAX_MODELS}.")
    if any(observed in each for each in columns.values()):
        raise ValueError(f"{observed!r} is named both as the truth and as a prediction.")
    if classes is not None:
        positive = positive_class(classes, positive)
        in_full = all(len(each) > 1 for each in columns.values())
        if positive is None and len(classes) == 2 and measure.function is auc and in_full:
            positive = classes.tolist()[1]  # either class gives the same score
        measure = bind(measure, classes, positive, order=class_order(table[observed]))
    said = {
        name: predictions.read(table, each, classes, positive) for name, each in columns.items()
    }
    scoring = Scoring(measure, y, positive, _groups(table, group), _times(table, time))
    models = {name: each.as_taken_by(measure, name) for name, each in said.items()}
    scores = _scores(scoring, models, risk)
    if baseline is None:
        baseline, blind = predictions.blind_rule(y, classes, positive, measure)
        rival = blind.as_taken_by(measure, baseline)
    else:
        rival = models[baseline]
    ways = list(scoring.ways.values())
    stated = {
        name: each.probabilities for name, each in said.items() if each.probabilities is not None
    }
    curves = {
        name: probabilities.reliability(*_claims(chances, y, classes, positive), ways, risk)
        for name, chances in stated.items()
    }
    acting = {}
    if costs is not None:
        costs = _checked(costs, classes, positive, stated)
        for name in stated:
            acting[name] = probabilities.costs_of_acting(
                *_claims(stated[name], y, classes, positive), costs, ways, risk
            )
    cuts = {name: predictions.named(table, name) for name in predictions.listed(slices)}
    notes = [each.note for each in said.values() if each.note]
    facts = (
        scoring,
        classes,
        level,
        observed,
        group,
        time,
        costs,
        notes,
        table.attrs.get("notes", []),
    )
    return Assessment(
        scores,
        _gains(scoring, {name: models[name] for name in scores.index}, baseline, rival, risk),
        _by_model({name: curve.row for name, curve in curves.items()}),
        _by_model(acting),
        breakdown.by_slice(scoring, models, cuts, risk) if cuts else pd.DataFrame(),
        breakdown.by_period(scoring, models, risk) if time is not None else pd.DataFrame(),
        baseline,
        float(measure.function(y, rival)),
        verdict.About(table.attrs.get("file", ""), *facts),
        {name: curve.bins for name, curve in curves.items()},
    )


def _as_table(table: Any) -> pd.DataFrame:
    if isinstance(table, str | Path):
        return read_table(table)
    if isinstance(table, pd.DataFrame):
        return table
    if isinstance(table, Mapping) or hasattr(table, "columns"):
        return pd.DataFrame({name: table[name] for name in getattr(table, "columns", table)})
    raise TypeError(f"table must be a DataFrame or a file's path, not {type(table).__name__}.")


def _groups(table: pd.DataFrame, group: Any) -> np.ndarray | None:
    if group is None:
        return None
    for name in (names := predictions.listed(group)):
        if gaps := predictions.named(table, name).isna().sum():
            raise ValueError(f"{name!r} has {gaps:,} gaps. Give every row a group.")
    return table.groupby(names, sort=False).ngroup().to_numpy()


def _times(table: pd.DataFrame, time: Any) -> np.ndarray | None:
    if time is None:
        return None
    values = predictions.named(table, time)
    if gaps := values.isna().sum():
        raise ValueError(f"{time!r} has {gaps:,} gaps. Give every row a time.")
    if values.dtype.kind in "iuf":
        return values.to_numpy()
    try:
        values = values.dt.to_timestamp() if isinstance(values.dtype, pd.PeriodDtype) else values
        return pd.to_datetime(values, format="ISO8601", utc=True).dt.tz_localize(None).to_numpy()
    except ValueError:
        raise ValueError(
            f"{time!r} holds words such as {values.iloc[0]!r}, whose order is unknown. "
            "Make them dates or numbers."
        ) from None


def _scores(scoring: Scoring, models: dict[str, np.ndarray], risk: float) -> pd.DataFrame:
    for name, said in models.items():
        if not np.isfinite(scoring.metric.function(scoring.y, said)):
            raise ValueError(
                f"{scoring.metric.name} is undefined for {name!r} on these rows, since it would "
                "divide by zero. Use another metric."
            )
    scores = _by_model({name: scoring.score(said, risk)._asdict() for name, said in models.items()})
    return scores.sort_values(
        "score", ascending=not scoring.metric.greater_is_better, kind="stable"
    )


def _gains(
    scoring: Scoring, models: dict[str, np.ndarray], baseline: str, rival: np.ndarray, risk: float
) -> pd.DataFrame:
    others, every = [name for name in models if name != baseline], models | {baseline: rival}
    pairs = [*((name, baseline) for name in others), *combinations(others, 2)]
    rows = [
        scoring.gain(every[first], every[second], risk / len(pairs))
        for first, second in tqdm(pairs, "Gains", delay=3, leave=False)
    ]
    index = pd.MultiIndex.from_tuples(pairs, names=["model", "over"])
    return pd.DataFrame([list(row) for row in rows], index, ["gain", "low", "high"])


def _claims(chances: np.ndarray, y: np.ndarray, classes: Any, positive: Any) -> tuple[Any, Any]:
    """The probability of the positive class, or else of the likeliest, and whether it came true."""
    if positive is not None:
        return chances[:, classes == positive][:, 0], y == positive
    return chances.max(axis=1), y == classes[chances.argmax(axis=1)]


def _checked(costs: Any, classes: Any, positive: Any, stated: dict[str, Any]) -> dict[str, float]:
    if not isinstance(costs, Mapping) or set(costs) != {"miss", "false_alarm"}:
        raise ValueError("Write the costs as {'miss': 10, 'false_alarm': 1}.")
    if not all(isinstance(cost, Real) and 0 < float(cost) < np.inf for cost in costs.values()):
        raise ValueError(f"Both costs must be numbers above 0, not {dict(costs)}.")
    if not stated:
        raise ValueError("Costs set a threshold on probabilities, and no model gives any.")
    if positive is None:
        raise ValueError(f"A miss of which class? Pass positive= with one of {classes.tolist()}.")
    return dict(costs)


def _by_model(rows: dict[str, dict[str, float]]) -> pd.DataFrame:
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("model")
