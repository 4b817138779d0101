"""From a table to rows that are safe to model. It acts on what is certain, and asks the rest."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from mlcourse.data import baselines, cleaning, history, questions, suspects
from mlcourse.data.planning import Plan, plan_splits
from mlcourse.data.questions import MIN_GROUPS, MIN_TIMES, Question, counted, some
from mlcourse.data.reading import as_list
from mlcourse.data.rows import Rows

MIN_ROWS = 20  # four to test, and five folds of three
MAX_SHOWN = 25  # rows of the table of columns; ``columns`` has them all
FILE_ORDER = "row of the file"
DROPPED = "as you asked"


@dataclass(frozen=True, eq=False)
class Audit:
    """What :func:`audit` did. ``rows`` and ``task`` are provisional while there are ``questions``.

    ``columns`` has the evidence on each column, and its use. ``left_out`` maps columns to reasons,
    and ``choices`` holds the keywords that the caller gave.
    """

    table: pd.DataFrame
    rows: Rows
    task: str
    columns: pd.DataFrame
    left_out: dict[str, str]
    findings: list[str]
    questions: list[Question]
    choices: dict[str, Any]

    def plan(self, seed: int = 0) -> Plan:
        """A test set and folds that suit these rows, or an error that says what is lacking."""
        return plan_splits(self.rows, seed)

    @property
    def heading(self) -> str:
        features = counted(self.rows.X.shape[1], "feature")
        return f"Using {len(self.rows):,} of {len(self.table):,} rows, and {features}."

    def __repr__(self) -> str:
        return "\n• ".join(map(str, [self.heading, *self.findings, *self.questions]))

    def _repr_html_(self) -> str:
        items = "".join(f"<li>{escape(str(item))}</li>" for item in self.findings + self.questions)
        table = self.columns[:MAX_SHOWN].to_html(border=0, float_format="{:.2f}".format, na_rep="")
        if (rest := len(self.columns) - MAX_SHOWN) > 0:
            table += f"<p><code>audit.columns</code> has {counted(rest, 'more column')}.</p>"
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><strong>{self.heading}</strong></p>'
            f'<ul style="white-space:pre-wrap">{items}</ul>{table}</div>'
        )


@dataclass(frozen=True)
class Said:
    """What the caller has said of the table. None means that nothing was said."""

    target: str
    group: Any = None
    time: Any = None
    task: str | None = None
    horizon: int | str | None = None
    repeats: str | None = None
    calendar: bool | None = None
    drop: list[str] = field(default_factory=list)
    keep: list[str] = field(default_factory=list)
    text: list[str] = field(default_factory=list)
    series: list[str] = field(default_factory=list)
    missing: list[float] = field(default_factory=list)

    @property
    def time_column(self) -> str | None:
        return FILE_ORDER if self.time is True else self.time or None

    @property
    def group_columns(self) -> list[str]:
        # Splits in time never divide one time, so as a group it would add nothing.
        names = as_list(self.group) if self.group else []
        return [] if names == [self.time] else names

    @property
    def roles(self) -> list[str]:
        names = [self.target, *self.group_columns, self.time_column]
        return [name for name in dict.fromkeys(names) if name is not None]


def audit(
    table: pd.DataFrame,
    target: str,
    *,
    group: str | list[str] | bool | None = None,
    time: str | bool | None = None,
    horizon: int | str | None = None,
    series: str | Iterable[str] = (),
    task: str | None = None,
    drop: str | Iterable[str] = (),
    keep: str | Iterable[str] = (),
    text: str | Iterable[str] = (),
    calendar: bool = False,
    missing: Iterable[float] = (),
    repeats: str | None = None,
) -> Audit:
    """Look for what would spoil a model of ``target``. The keywords answer the audit's questions.

    :param group: A column whose rows belong together, such as a patient's visits; a list of
        columns that do so jointly; False for none.
    :param time: A column of dates or numbers; True for the file's own order; False for none.
    :param horizon: How far ahead the prediction is needed: a number of the table's times, or for
        dates a length such as ``"7 days"``. It brings baselines and features made from the past.
    :param series: The columns that tell one series from another, if the audit has not found them.
    :param task: ``"classes"`` or ``"numbers"``.
    :param drop: Columns to leave out, such as those not known when the prediction is needed.
    :param keep: Columns to use as they are, with no questions asked.
    :param text: Columns of free text, to keep for their words.
    :param calendar: Add the month, weekday and hour of each column of dates as features.
    :param missing: Values of the target that mean "not known", such as ``[999]``.
    :param repeats: ``"drop"`` or ``"keep"`` the rows that repeat another's features and target.
    """
    lists: Any = [*map(as_list, (drop, keep, text, series)), list(missing)]
    said = Said(target, group, time, task, horizon, repeats, calendar or None, *lists)
    _check(table, said)
    usable, classes, findings = _usable_rows(table, said)
    unusable = _unusable_columns(usable, said)
    evidence = _evidence(usable, said, classes)
    late = _suspicious(evidence, usable, said, unusable)
    copies = [name for name in late if evidence.at[name, "tells"] > questions.COPY]
    left_out = unusable | dict.fromkeys(copies, "for now, because it all but states the target")
    for reason in dict.fromkeys(left_out.values()):
        names = [name for name, why in left_out.items() if why == reason]
        findings.append(f"Left out {some(names, 12)}: {reason}.")
    rows, more = _model_rows(usable, said, classes, left_out)
    asked = _questions(rows, said, evidence, late, left_out)
    if rows.X.empty and not asked:
        raise ValueError(f"Too little is left to predict from. {' '.join(findings[1:])}")
    given = {each.name: getattr(said, each.name) for each in fields(said)[1:]}
    return Audit(
        table,
        replace(rows, questions=asked),
        "classes" if classes else "numbers",
        _table_of_columns(usable, said, evidence, late, left_out),
        left_out,
        findings + more,
        asked,
        {key: value for key, value in given.items() if value not in (None, [])},
    )


def _require(holds: Any, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)


def _check(table: pd.DataFrame, said: Said) -> None:
    if not isinstance(table, pd.DataFrame):
        raise TypeError("audit takes a table. Read the file first, with data.read_table(path).")
    names, target = table.columns.astype(str), said.target
    _require(said.task in (None, "classes", "numbers"), "task must be 'classes' or 'numbers'.")
    _require(said.repeats in (None, "drop", "keep"), "repeats must be 'drop' or 'keep'.")
    _require(said.group is not True, "group must name a column, or be False.")
    _require(said.time or said.horizon is None, "A horizon needs a time. Say which column it is.")
    _require(names.is_unique, "Two columns have the same name. Rename one of them.")
    _require(
        len(names) > 1 or said.time is True,
        f"The table has only one column, {some(names)}. If it is a series, make the file's order "
        "the time. If its cells are separated by something unusual, save it with commas.",
    )
    by_lower = {name.lower(): name for name in names}
    for name in [*said.roles, *said.drop, *said.keep, *said.text, *said.series]:
        if name not in names and not (name == FILE_ORDER and said.time is True):
            close = get_close_matches(str(name).lower(), by_lower, 1)
            guess = f" Did you mean {by_lower[close[0]]!r}?" if close else ""
            raise ValueError(f"There is no column {name!r} in {some(names, 30)}.{guess}")
    _require(
        target not in [*said.group_columns, said.time, *said.series, *said.text],
        "The target must be a different column from the group, the time, the series and the text.",
    )
    _require(target not in said.drop, f"{target!r} is the target, so it cannot be dropped.")


def _usable_rows(table: pd.DataFrame, said: Said) -> tuple[pd.DataFrame, bool, list[str]]:
    """The rows that can teach or test, whether their target is classes, and the findings."""
    target, time = said.target, said.time_column
    usable, extra = cleaning.without_extra_rows(cleaning.plain(table))
    if said.time is True:
        usable = usable.assign(**{FILE_ORDER: usable.index + 1})
    usable, unknown = cleaning.without_unknown(
        usable, said.roles, {target: said.missing}, said.keep
    )
    usable, merged = cleaning.with_one_spelling(usable, {*said.keep, *said.drop, *said.text})
    findings = [*table.attrs.get("notes", []), *extra, *unknown, *merged]
    if said.repeats == "drop":
        labels = [name for name in _unusable_columns(usable, said) if name not in said.roles]
        again = usable.drop(columns=labels).duplicated()
        usable, found = cleaning.without(usable, again, "repeating an earlier row, as you asked")
        findings += found
    _require(
        len(usable) >= MIN_ROWS,
        f"Only {len(usable)} of the rows can be used. An honest test needs {MIN_ROWS}.",
    )
    if time:
        usable[time] = times = suspects.as_time(usable[time])
        _require(
            times is not None,
            f"The time {time!r} holds words. It needs dates or numbers, such as 2024-01-31 or 17.",
        )

    y = usable[target]
    words = y.dtype.kind not in "if"
    _require(y.dtype.kind != "M", f"{target!r} holds dates. Predict a number of days instead.")
    _require(y.nunique() > 1, f"{target!r} has only one value, so there is nothing to predict.")
    _require(not words or said.task != "numbers", f"{target!r} holds words, and not numbers.")
    if said.task == "numbers" or not (said.task or words or y.nunique() == 2):
        took = f"Took the target {target!r} for numbers, from {y.min():,.7g} to {y.max():,.7g}."
        return usable, False, [took, *findings]
    if not words:  # scikit-learn takes no fractions for classes
        usable[target] = y.astype("int64" if suspects.is_whole(y) else "str")
    usable, tiny = cleaning.without_tiny_classes(usable, target)
    sizes = [f"{label!r} ({size:,})" for label, size in usable[target].value_counts().items()]
    took = f"Took the target {target!r} for {len(sizes):,} classes: {some(sizes, 6, str)}."
    return usable, True, [took, *findings, *tiny]


def _unusable_columns(table: pd.DataFrame, said: Said) -> dict[str, str]:
    settled = {*said.roles, *said.keep, *said.drop, *said.text}
    reasons = {n: cleaning.why_unusable(n, table[n]) for n in table if n not in settled}
    return dict.fromkeys(said.drop, DROPPED) | {name: why for name, why in reasons.items() if why}


def _evidence(table: pd.DataFrame, said: Said, classes: bool) -> pd.DataFrame:
    """For each column, what it ``tells`` alone, and any sign that it is the ``group`` or ``time``.

    ``attrs`` lists the columns with each sign, likeliest first.
    """
    X, y = table.drop(columns=said.target), table[said.target]
    times = questions.time_clues(X, y)
    groups = questions.group_clues(X, y, in_time=bool(times or said.time))
    tells = questions.strengths(X, y, classes)
    found = pd.DataFrame({"tells": tells, "group": groups, "time": times}, tells.index)
    found.attrs = {"group": list(groups), "time": list(times)}
    return found


def _suspicious(
    evidence: pd.DataFrame, table: pd.DataFrame, said: Said, unusable: dict[str, str]
) -> list[str]:
    # A date tells a trend honestly, so the question of time comes first for it.
    dates = table.select_dtypes("datetime") if said.time is None else []
    settled = {*said.roles, *said.keep, *said.text, *unusable, *dates}
    telling = evidence.index[evidence["tells"] > questions.SUSPICIOUS]
    return [name for name in telling if name not in settled]


def _questions(
    rows: Rows, said: Said, evidence: pd.DataFrame, late: list[str], left_out: dict[str, str]
) -> list[Question]:
    settled, y = {*said.keep, *said.drop, *said.text, *said.series}, rows.y
    groups = [n for n in evidence.attrs["group"] if said.group is None and n not in settled]
    groups = [name for name in groups if name != said.time_column]
    times = [n for n in evidence.attrs["time"] if said.time is None and n not in settled]
    if said.time is None and not (times or said.group) and suspects.drifts(y, bool(rows.classes)):
        times = [said.target]
    features = evidence.drop([*left_out, *said.roles], errors="ignore")
    strongest = features.index[features["tells"] > 0].tolist()
    asked = [] if said.target in said.keep else questions.about_code(y)
    asked += questions.about_columns(late, groups, times, said.target, strongest)
    if said.task is None:
        asked += questions.about_task(y)
    if rows.classes and said.repeats is None and not said.group:
        asked += questions.about_repeats(rows.X, y)
    return asked


def _model_rows(
    table: pd.DataFrame, said: Said, classes: bool, left_out: dict[str, str]
) -> tuple[Rows, list[str]]:
    """The features and the target, with their groups and times, and the findings."""
    y, parts, time = table[said.target], said.group_columns, said.time_column
    # The parts of a joint group, such as the amounts in a recipe, also describe a new one.
    unused = {said.target, *left_out, *(parts if len(parts) == 1 else [])}
    features = table[[name for name in table if name not in unused]]
    text = [name for name in said.text if name in features]
    marked, findings = cleaning.with_codes_marked(features, [*said.roles, *said.keep, *text])
    X, found = cleaning.as_features(marked, text)
    findings += found
    timely = [time] if time and time in X else []
    for name, dates in features.select_dtypes("datetime").items() if said.calendar else []:
        if added := cleaning.calendar_features(dates):
            X, timely = X.assign(**added), timely + list(added) * (name == time)
            findings.append(f"Added the features {some(added)}.")

    groups = times = None
    if parts:
        groups = table[parts[0]] if len(parts) == 1 else table.groupby(parts).ngroup()
        groups = _with_enough_values(groups.rename(" and ".join(parts)), MIN_GROUPS)
        findings.append(f"Rows with the same {groups.name!r} must stay on one side of a split.")
    if time:
        times = _with_enough_values(table[time], MIN_TIMES)
        findings.append(f"Test rows must come after training rows in {time!r}.")
    if not (parts or time or X.empty) and (groups := suspects.look_alikes(X, y)) is not None:
        findings.append(
            "More rows look alike than chance explains. All are kept, and rows with the same "
            "features stay on one side of each split."
        )
    labels = tuple(np.unique(y).tolist()) if classes else ()
    rows = Rows(X, y, groups, times, labels, text=tuple(text), timely=tuple(timely))
    if times is None or said.horizon is None:
        return rows, findings

    clock = history.Clock.of(times, said.horizon)
    # A model for new groups has no series of its own to look back on.
    candidates = features.drop(columns=[time, *text], errors="ignore")
    series = said.series or ([] if parts else history.find_series(candidates, times))
    keys = table.groupby(series, dropna=False).ngroup() if series else 0 * clock.step
    past, rules = baselines.from_the_past(y, np.asarray(keys), clock, classes)
    cutoffs = pd.Series(clock.moments).reindex(clock.known).set_axis(y.index)
    rows = replace(rows, X=X.join(past), timely=(*timely, *past), rules=rules)
    rows = replace(rows, horizon=said.horizon, cutoffs=cutoffs)
    each = f", for each {' and '.join(map(repr, series))} apart" if series else ""
    findings.append(
        f"Made {len(rules)} rules of thumb from targets at least {rows.ahead} old{each}. "
        "Each is a baseline to beat, and also a feature."
    )
    return rows, findings


def _with_enough_values(column: pd.Series, least: int) -> pd.Series:
    _require(
        (count := column.nunique()) >= least,
        f"{column.name!r} has only {counted(count, 'different value')}. A test set and folds that "
        f"respect it need at least {least}. Find more, or treat it as an ordinary feature.",
    )
    return column


def _table_of_columns(
    table: pd.DataFrame, said: Said, evidence: pd.DataFrame, late: list[str], out: dict[str, str]
) -> pd.DataFrame:
    """The target first, and then the other columns by how much they tell of it."""
    uses = dict.fromkeys(said.text, "free text") | dict.fromkeys(out, "left out")
    uses |= dict.fromkeys(said.group_columns, "group") | {said.target: "target"}
    uses |= {said.time_column: "time"} if said.time_column else {}
    lines = {}
    for name in [said.target, *evidence.index]:
        column, (tells, *clues) = table[name], evidence.reindex([name]).iloc[0]
        kind = {"M": "date", "i": "number", "f": "number"}.get(column.dtype.kind, "word")
        gaps = f", {counted(column.isna().sum(), 'gap')}" if column.hasnans else ""
        signs = ["tells the target remarkably well"] * (name in late)
        signs += [clue for clue in clues if isinstance(clue, str)]
        signs += [out[name]] if out.get(name, DROPPED) != DROPPED and name not in late else []
        holds = counted(column.nunique(), f"different {kind}") + gaps
        lines[name] = holds, tells, "; ".join(signs), uses.get(name, "feature")
    return pd.DataFrame(lines.values(), list(lines), ["holds", "tells alone", "signs", "use"])
