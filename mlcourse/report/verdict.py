"""An assessment in plain words."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from mlcourse.report.intervals import MIN_UNITS, Scoring, assumptions, digits, span

if TYPE_CHECKING:
    from mlcourse.report.assessment import Assessment

MAX_NAMED = 3
ONE_SIDED = ("sensitivity", "recall", "specificity")
FEW = 10  # rows of a class, or groups: below this the reader is told
SLIGHT = 0.1  # of the rarer outcome's share: the most error in a probability that is called slight
SERIOUS = "Do not take them at their word"


class About(NamedTuple):
    """What was assessed, and how."""

    file: str
    scoring: Scoring
    classes: Any
    level: float
    observed: str
    group: Any
    time: str | None
    costs: Any
    notes: list[str]
    reading: list[str]


def sentences(found: "Assessment") -> list[str]:
    """The verdict, a paragraph to each finding."""
    parts = _scores(found), _rivals(found), _probabilities(found), _slices(found)
    return [*(line for part in parts for line in part), *found.about.notes, _method(found)]


def _scores(found: "Assessment") -> Iterator[str]:
    about, baseline = found.about, found.baseline
    name, best = found.scores.index[0], found.scores.iloc[0]
    lead = f"the best of {len(found.scores)} models, " if len(found.scores) > 1 else ""
    yield (
        f"On {len(about.scoring.y):,} rows, the {about.scoring.metric.name} of {lead}{name!r}"
        f"{',' * bool(lead)} is {digits(best.score)} ({span(best.low, best.high, about.level)})."
    )
    others = [model for model in found.scores.index if model != baseline]
    if others and not np.isnan(found.baseline_score):
        gain = found.gains.loc[others[0], baseline]
        ends = span(gain.low, gain.high, about.level)
        yield f"The baseline, {baseline!r}, gets {digits(found.baseline_score)}."
        yield f"{others[0]!r} gains {digits(gain.gain)} on it ({ends}): {reading(gain)}."
        if about.scoring.metric.name in ONE_SIDED and baseline not in found.scores.index:
            yield f"A blind rule can always be perfect by {about.scoring.metric.name} alone."


def reading(gain: pd.Series) -> str:
    if gain.low > 0 or gain.high < 0:
        return "clearly better" if gain.gain > 0 else "clearly worse"
    return "these rows do not show which is better"


def _rivals(found: "Assessment") -> Iterator[str]:
    others = [model for model in found.scores.index if model != found.baseline]
    if len(others) == 2:
        gain = found.gains.loc[others[0], others[1]]
        ends = span(gain.low, gain.high, found.about.level)
        yield f"{others[0]!r} gains {digits(gain.gain)} on {others[1]!r} ({ends}): {reading(gain)}."
        return
    ahead = {other: found.gains.loc[others[0], other].low > 0 for other in others[1:]}
    if beaten := [name for name in ahead if ahead[name]]:
        yield f"{others[0]!r} is clearly better than {_list(beaten)}."
    if level := [name for name in ahead if not ahead[name]]:
        yield f"These rows do not show that {others[0]!r} is better than {_list(level, 'or')}."


def _probabilities(found: "Assessment") -> Iterator[str]:
    for name, row in found.calibration.head(MAX_NAMED).iterrows():
        if not np.isnan(row.luck_high):
            yield (
                f"The probabilities of {name!r} are out by {digits(row.error)} on average, where "
                f"luck alone gives up to {digits(row.luck_high)}. {_fault(row)}."
            )
    for name, row in found.thresholds.head(MAX_NAMED).iterrows():
        yield (
            f"The costs imply acting above {digits(row.threshold)}. There {name!r} costs "
            f"{digits(row.cost)} a row ({span(row.low, row.high, found.about.level)}), against "
            f"{digits(row.cost_with_no_model)} with no model."
        )
        if _fault(found.calibration.loc[name]) == SERIOUS:
            yield "As its probabilities are out, another threshold may well cost less."


def _fault(calibration: pd.Series) -> str:
    """Only the error beyond luck is sure to be real, and it matters more if an outcome is rare."""
    excess, share = calibration.error - calibration.luck_high, calibration.observed
    if excess > SLIGHT * min(share, 1 - share):
        return SERIOUS
    return "That is more than luck, but the fault may be slight" if excess > 0 else "No fault shows"


def _slices(found: "Assessment") -> Iterator[str]:
    if found.slices.empty:
        return
    sign = 1 if found.about.scoring.metric.greater_is_better else -1
    clear = found.slices.query("gap_low > 0 or gap_high < 0").sort_values("gap", ascending=sign > 0)
    # A weak slice matters more than a strong one, and is often the same finding.
    columns, weak = clear.index.droplevel("slice"), sign * clear["gap"] < 0
    clear = clear[weak | ~columns.isin(columns[weak])]
    for (model, column, value), row in clear.head(MAX_NAMED).iterrows():
        yield (
            f"{model!r} does clearly {'worse' if sign * row.gap < 0 else 'better'} where "
            f"{column!r} is {value}: {digits(row.score)}, against {digits(row.score - row.gap)} "
            "elsewhere."
        )
    if len(clear) > MAX_NAMED:
        yield f"The table of slices has {len(clear) - MAX_NAMED} more such gaps."
    if found.slices["gap_low"].isna().all():
        yield "The slices are too small, or hold too few groups, to be compared."
    elif clear.empty:
        yield "No slice clearly differs from the rest, which does not prove them equal."


def _method(found: "Assessment") -> str:
    scoring = found.about.scoring
    if any(units.max() + 1 < MIN_UNITS for units in scoring.ways.values()):
        return "There are too few groups or periods to show how others would differ."
    return assumptions(scoring)


def cautions(found: "Assessment") -> Iterator[str]:
    """What this file in particular leaves in doubt."""
    about = found.about
    if about.group is None:
        yield (
            "No group was named. If rows share a person, a document or a site, every interval "
            "here is too narrow."
        )
    elif (count := about.scoring.ways["groups"].max() + 1) < FEW:
        yield f"There are only {count} groups. A kind of group that is not among them cannot show."
    if about.time is None:
        yield "No time was named, so a score that is falling would not show."
    elif found.baseline not in found.scores.index:
        yield (
            "The baseline ignores time. A forecast should also beat the last known value and the "
            "last season's. Add those as columns to find out."
        )
    if about.classes is not None:
        counts = pd.Series(about.scoring.y).value_counts()
        if counts.min() < FEW:
            yield f"Only {counts.min()} rows are of the class “{counts.idxmin()}”."
    if len(found.scores) > 1:
        yield "The best of several scores tends to flatter. The gains allow for that choice."


def _list(names: list[str], last: str = "and") -> str:
    *rest, final = map(repr, names)
    return f"{', '.join(rest)} {last} {final}" if rest else final
