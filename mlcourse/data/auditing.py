"""From a table to rows that are safe to model. It acts on what is certain, and asks the rest."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from html import escape
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_string_dtype

from mlcourse.data import questions, suspects
from mlcourse.data.questions import MIN_GROUPS, MIN_TIMES, Question, say, some
from mlcourse.data.reading import as_list
from mlcourse.data.rows import Rows

MIN_ROWS = 20
MIN_CLASS = 7  # one or two rows for the test set, and one for each of five folds
UNKNOWN = {"?", "n/a", "#n/a", "nan", "null", "-", ".", "na"}


@dataclass(frozen=True, eq=False)
class Audit:
    """What :func:`audit` did. ``rows`` and ``task`` are provisional while there are ``questions``.

    ``left_out`` maps columns to reasons, and ``choices`` holds the keywords that the caller gave.
    """

    table: pd.DataFrame
    rows: Rows
    task: str
    left_out: dict[str, str]
    findings: list[str]
    questions: list[Question]
    choices: dict[str, Any]

    @property
    def heading(self) -> str:
        features = _count(self.rows.X.shape[1], "feature")
        return f"Using {len(self.rows):,} of {len(self.table):,} rows, and {features}."

    def __repr__(self) -> str:
        return "\n• ".join(map(str, [self.heading, *self.findings, *self.questions]))

    def _repr_html_(self) -> str:
        items = "".join(f"<li>{escape(str(item))}</li>" for item in self.findings + self.questions)
        style = 'class="tex2jax_ignore mathjax_ignore" style="white-space:pre-wrap"'
        return f"<div {style}><p><strong>{self.heading}</strong></p><ul>{items}</ul></div>"


def audit(
    table: pd.DataFrame,
    target: str,
    *,
    group: str | bool | None = None,
    time: str | bool | None = None,
    task: str | None = None,
    drop: str | Iterable[str] = (),
    keep: str | Iterable[str] = (),
    missing: Iterable[float] = (),
) -> Audit:
    """Look for what would spoil a model of ``target``. The keywords answer the audit's questions.

    :param group: A column whose rows belong together, such as a patient's visits; False for none.
    :param time: A column of dates or numbers; True for the file's own order; False for none.
    :param task: ``"classes"`` or ``"numbers"``.
    :param drop: Columns to leave out, such as those not known when the prediction is needed.
    :param keep: Columns to use as they are, with no questions asked.
    :param missing: Values of the target that mean "not known", such as ``[999]``.
    """
    if not isinstance(table, pd.DataFrame):
        raise TypeError(say("not_a_table"))
    _require(task in (None, "classes", "numbers"), "bad_task", task=task)
    _require(table.columns.astype(str).is_unique, "name_twice")
    lists: Any = {"drop": as_list(drop), "keep": as_list(keep), "missing": list(missing)}
    work = _Work(table, target, group, time, **lists)
    work.remove_unusable_rows()
    work.mend_cells()
    classes = work.settle_task(task)
    work.leave_out_labels()
    work.ask_about_columns(classes)
    rows, kind = work.finish(classes), "classes" if classes else "numbers"
    given = {"group": group, "time": time, "task": task, **lists}
    choices = {key: value for key, value in given.items() if value not in (None, [])}
    return Audit(table, rows, kind, work.left_out, work.findings, work.asked, choices)


def _require(holds: Any, otherwise: str, **values: Any) -> None:
    if not holds:
        raise ValueError(say(otherwise, **values))


def _count(count: Any, thing: str = "row") -> str:
    return f"1 {thing}" if count == 1 else f"{count:,} {thing}s"


def _plain(column: pd.Series) -> pd.Series:
    """A column as words, plain numbers, truth values or dates."""
    if column.dtype.kind == "M":
        return column.dt.tz_localize(None)
    if column.dtype.kind not in "iuf":
        return column if column.dtype == bool else column.astype("str")
    if column.dtype.kind != "f" and not column.hasnans:
        return column.astype("int64")
    return column.astype(float).replace([np.inf, -np.inf], np.nan)


class _Work:
    def __init__(self, table: pd.DataFrame, target: str, group: Any, time: Any, **lists: Any):
        self.findings: list[Any] = list(table.attrs.get("notes", []))
        columns = table.reset_index(drop=True).infer_objects().items()
        self.table = pd.DataFrame({str(name): _plain(column) for name, column in columns})
        self.target, self.group, self.time = target, group, time
        self.drop, self.keep, self.missing = lists["drop"], lists["keep"], lists["missing"]
        self.left_out = dict.fromkeys(self.drop, say("dropped"))
        self.asked: list[Question] = []
        self.task_doubt: list[Question] = []
        self.markers: list[str] = []
        self.roles = [target, *(name for name in (group, time) if name and name is not True)]
        names = {name.lower(): name for name in self.table}
        _require(len(names) > 1 or time is True, "one_column", names=some(self.table))
        for name in [*self.roles, *self.drop, *self.keep]:
            close = get_close_matches(str(name).lower(), names, 1)
            guess = f" Did you mean {names[close[0]]!r}?" if close else ""
            _require(
                name in self.table, "no_column", name=name, names=some(self.table, 30), guess=guess
            )
        _require(len(set(self.roles)) == len(self.roles) and group is not True, "same_roles")
        _require(target not in self.drop, "target_dropped", target=target)
        _require(self.table[target].dtype.kind != "M", "target_dates", target=target)

    def other_than(self, *settled: str) -> list[str]:
        return self.table.columns.difference([*self.roles, *settled], sort=False).tolist()

    def note(self, key: str, **values: Any) -> None:
        self.findings.append(say(key, **values))

    def remove(self, rows: Any, key: str, **values: Any) -> None:
        if count := np.count_nonzero(rows):
            self.table = self.table[~np.asarray(rows)]
            self.note(key, rows=_count(count), **values)

    def remove_unusable_rows(self) -> None:
        self.remove(self.table.index.isin(suspects.summary_rows(self.table)), "totals")
        self.remove(suspects.pasted(self.table), "pasted")
        if self.time is True:
            self.time = "row of the file"
            self.table[self.time], self.roles = self.table.index + 1, [*self.roles, self.time]
        for name in self.roles:
            column, marks = self.table[name], self.missing if name == self.target else []
            if is_string_dtype(column) and name not in self.keep:
                words = column.dropna().unique()
                # Among codes such as EU and APAC, NA is one more code.
                coded = all(word.isupper() and len(word) > 1 for word in words)
                marks = [w for w in words if w.lower() in UNKNOWN and not (coded and w == "NA")]
            written = f" (written {some(marks)})" if marks else ""
            self.remove(column.isna() | column.isin(marks), "unknown", name=name, written=written)
        _require(len(self.table) >= MIN_ROWS, "few_rows", count=len(self.table), least=MIN_ROWS)

    def mend_cells(self) -> None:
        for name, column in list(self.table.items()):
            if name == self.time:
                _require((times := suspects.as_time(column)) is not None, "time_words", name=name)
                self.table[name] = times
            elif name in self.keep or name in self.drop:
                continue
            elif is_string_dtype(column) and (fixes := suspects.respellings(column)):
                self.table[name] = column.map(fixes).fillna(column).astype("str")
                self.note("spellings", name=name, pair=next(iter(fixes.items())))
            elif (code := suspects.gap_code(column)) and name == self.target:
                self.asked.append(questions.about_code(name, code))
            elif code and name != self.group:
                marker = {f"{name} is {code}": (column == code).astype(int)}
                self.table = self.table.assign(**{name: column.mask(column == code)}, **marker)
                self.markers += marker
                self.note("marked", name=name, code=code)

    def settle_task(self, task: str | None) -> bool:
        """Is the target a set of classes?"""
        y, target = self.table[self.target], self.target
        sizes, words, whole = y.value_counts(), y.dtype.kind not in "if", suspects.is_whole(y)
        _require(len(sizes) > 1, "target_constant", target=target)
        _require(not words or task != "numbers", "target_words", target=target)
        years = whole and y.between(*questions.CALENDARS[0]).all()
        most = 10 if years else np.clip(len(y) / 10, 10, 30)
        if task is None and whole and 2 < len(sizes) <= most:
            self.task_doubt = [questions.about_task(target, len(sizes))]
        if task == "numbers" or not (task or words or len(sizes) == 2):
            self.findings.insert(0, say("numbers", target=target, low=y.min(), high=y.max()))
            return False
        if not words:  # scikit-learn takes no fractions for classes
            self.table[target] = y.astype("int64" if whole else "str")
        rare, usual = sizes[sizes < MIN_CLASS], sizes[sizes >= MIN_CLASS]
        facts = {"target": target, "least": MIN_CLASS, "names": some(rare.index)}
        _require(len(usual) > 1 and rare.sum() <= len(y) / 5, "small_classes", **facts)
        self.remove(y.isin(rare.index), "rare", **facts)
        listed = some((f"{label!r} ({size:,})" for label, size in usual.items()), 6, str)
        self.findings.insert(0, say("classes", target=target, count=len(usual), sizes=listed))
        return True

    def leave_out_labels(self) -> None:
        for name in self.other_than(*self.keep, *self.drop):
            column = self.table[name]
            seldom_repeats = column.nunique() > max(10, column.count() / 2)
            reasons = {
                "constant": column.nunique(dropna=False) < 2,
                "names": seldom_repeats and is_string_dtype(column),
                "counter": suspects.counts_rows(column),
                "id": seldom_repeats
                and suspects.ID_NAME.search(name)
                and suspects.is_whole(column),
            }
            if any(reasons.values()):
                self.left_out[name] = say(next(key for key in reasons if reasons[key]))

    def ask_about_columns(self, classes: bool) -> None:
        X, y = self.table[self.other_than(*self.keep, *self.drop)], self.table[self.target]
        groups = questions.group_clues(X, y) if self.group is None else {}
        times = questions.time_clues(X, y) if self.time is None else {}
        if self.time is None and not (times or self.group) and suspects.drifts(y, classes):
            times = {self.target: questions.DRIFT}
        # A date tells a trend honestly, so the question of time comes first for it.
        dated = self.table.select_dtypes("datetime")
        dates = [name for name in times if name in dated or questions.TIME_NAME.search(name)]
        doubts = self.doubts_on_leaks(classes, dates)
        for role, clues in [("group", groups), ("time", times)]:
            if clues:
                doubts.append(questions.about_role(role, clues, self.left_out))
        if doubts := doubts + self.task_doubt:
            self.asked.append(questions.together(doubts))

    def doubts_on_leaks(self, classes: bool, dates: list[str]) -> list[Question]:
        X = self.features(self.other_than(*self.left_out, *self.markers))
        y = self.table[self.target]
        telling: list[str] = []
        late: dict[str, str] = {}
        # Until the task is known, look both ways, so that its answer brings no new question.
        for as_classes in [True, False] if self.task_doubt else [classes]:
            strengths = questions.giveaways(X, y, as_classes)
            telling += [name for name in strengths if name not in [*self.keep, *dates, *telling]]
            late |= questions.late_clues(X, y, as_classes)
        perfect = 0.97 if classes else 0.999
        self.left_out |= {name: say("copy") for name in telling if strengths.get(name, 0) > perfect}
        late = {name: clue for name, clue in late.items() if name not in self.keep}
        return [questions.about_leaks(telling, late, self.target)] if telling or late else []

    def features(self, names: list[str]) -> pd.DataFrame:
        X = self.table[names].copy()
        for name in X.select_dtypes("datetime"):
            X[name] = (X[name] - pd.Timestamp(0)) / pd.Timedelta(days=1)
        return X.astype(dict.fromkeys(X.select_dtypes(bool), "str"))

    def finish(self, classes: bool) -> Rows:
        for reason in dict.fromkeys(self.left_out.values()):
            names = [name for name, why in self.left_out.items() if why == reason]
            key = "left_out" if reason in (say("dropped"), say("constant")) else "overrule"
            self.note(key, names=some(names, 30), reason=reason, first=names[:1])
        table, unused = self.table, {self.target, self.group, *self.left_out}
        X, y = self.features([name for name in table if name not in unused]), table[self.target]
        _require(not X.empty or self.asked, "nothing_left", findings=" ".join(self.findings[1:]))
        if (gaps := X.isna()).any(axis=None):
            self.note("gaps", rows=_count(gaps.any(axis=1).sum()), name=gaps.sum().idxmax())
        for name in table[X.columns].select_dtypes("datetime"):
            self.note("days", name=name)
        for role, name, least in (
            ("group", self.group, MIN_GROUPS),
            ("time", self.time, MIN_TIMES),
        ):
            if name:
                count = table[name].nunique()
                _require(count >= least, "few_values", name=name, count=count, least=least)
                self.note(role, name=name)
        groups, times = (table[name] if name else None for name in (self.group, self.time))
        if not (self.group or self.time or X.empty):
            groups = suspects.look_alikes(X, y)
            self.findings += [] if groups is None else [say("alike")]
        return Rows(
            X, y, groups, times, tuple(np.unique(y).tolist()) if classes else (), self.asked
        )
