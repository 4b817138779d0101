"""What a table cannot settle: the evidence on each column, and the questions that it raises."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_string_dtype

from mlcourse.data import suspects

MIN_GROUPS = 5  # one for each turn of a test
MIN_TIMES = 4  # one to test on, and three for two folds
MAX_OFFERED = 3  # columns named for each role; the table of columns has the rest
MAX_ROWS = 20_000  # enough to measure what a column tells to two digits
SUSPICIOUS = 0.85  # few honest columns tell this much of a target alone
COPY = 0.995  # the target under another name, but for a few slips
TIME_NAME = re.compile(r"(?i)(^|[\W_])(date|year|yr|quarter|month|week|day|time(stamp)?|wave)$")
SOURCE_NAME = re.compile(
    r"(?i)(^|[\W_])(clinic|hospital|site|cent(re|er)|school|store|shop|firm|farm|batch|household)$"
)
CALENDARS = [(1800, 2100), (190001, 210012), (19000101, 21001231), (1e9, 2e9), (1e12, 2e12)]


@dataclass(frozen=True)
class Question:
    """``answers`` maps each answer in words to the keywords of ``audit`` that give it."""

    kind: str
    columns: list[str]
    text: str
    answers: dict[str, dict[str, Any]]

    @property
    def column(self) -> str:
        return self.columns[0]

    def __repr__(self) -> str:
        lines = [f"Question: {self.text}"]
        for label, keywords in self.answers.items():
            lines.append(f"  {label}: " + ", ".join(f"{k}={v!r}" for k, v in keywords.items()))
        return "\n".join(lines)


def some(items: Iterable[Any], most: int = 5, show: Callable[[Any], str] = repr) -> str:
    listed = [show(item) for item in items]
    rest = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest


def counted(count: Any, thing: str = "row") -> str:
    return f"1 {thing}" if count == 1 else f"{count:,} {thing}s"


def strengths(table: pd.DataFrame, target: pd.Series, classes: bool) -> pd.Series:
    """How well each column alone tells the target, from 0 to 1, strongest first."""
    target = target.sample(min(len(target), MAX_ROWS), random_state=0)
    y, rows = suspects.ranks(target) if classes else target.rank().to_numpy(), target.index
    found = {name: suspects.tells(column, y, classes) for name, column in table.loc[rows].items()}
    return pd.Series(found, dtype=float).sort_values(ascending=False, kind="stable")


def group_clues(table: pd.DataFrame, target: pd.Series, in_time: bool) -> dict[str, str]:
    """The columns that may label groups, likeliest first, each with the reason to think so."""
    y, found = target.rank().to_numpy(), []
    for name, column in table.select_dtypes(exclude="datetime").items():
        known = column.notna().to_numpy()
        codes = suspects.ranks(column)[known]
        sizes = np.bincount(codes)
        if not MIN_GROUPS <= len(sizes) < len(codes) or known.mean() < 0.5:
            continue
        if TIME_NAME.search(name):
            continue
        named = bool(suspects.ID_NAME.search(name)) or bool(
            SOURCE_NAME.search(name) and suspects.differs_by_label(codes, y[known])
        )
        label = is_string_dtype(column) or suspects.is_whole(column)
        # Measurements repeat too, by rounding, so they must repeat more.
        repeats = len(sizes) <= (0.85 if label else 0.5) * len(codes)
        many = repeats and len(sizes) >= 8 and sizes.max() <= len(codes) / 4
        # Clinics are numbered 1, 2, 3 with none missed out, which few measurements are.
        coded = is_string_dtype(column) or (
            label and column.min() == 1 and column.max() == len(sizes)
        )
        if named:
            clue = "repeats, and is named like a source of rows"
        elif repeats and suspects.comes_in_runs(codes):
            clue = "comes in runs of rows"
        elif many and suspects.shares_luck(codes, y[known]):
            clue = "marks out rows with a like target"
        elif many and in_time and coded and suspects.differs_by_label(codes, y[known]):
            clue = "recurs over time, and the target differs with it"
        else:
            continue
        found.append((named, label, len(sizes), name, clue))
    return {name: clue for *_, name, clue in sorted(found, reverse=True)}


def time_clues(table: pd.DataFrame, target: pd.Series) -> dict[str, str]:
    """The columns that may be the time, likeliest first, each with the reason to think so."""
    found = []
    for name in table:
        column = suspects.as_time(table[name])
        if (
            column is None
            and table[name].nunique() >= MIN_TIMES
            and suspects.may_be_dates(table[name])
        ):
            found.append((False, 1, 0, name, "may hold dates, in a form that was not read"))
        if column is None or suspects.ID_NAME.search(name) or column.nunique() < MIN_TIMES:
            continue
        codes, dated = suspects.ranks(column.dropna()), column.dtype.kind == "M"
        in_calendar = not dated and any(column.dropna().between(*c).all() for c in CALENDARS)
        clues = {
            "holds dates": dated,
            "looks like years or dates": in_calendar and suspects.is_whole(column),
            "is named like a time": bool(TIME_NAME.search(name)),
            "runs in order down the file": suspects.runs_in_order(codes),
        }
        if suspects.counts_rows(column):
            along = suspects.ranks(target)[column.notna()][np.argsort(codes)]
            follows = suspects.likeness(along, False) * np.sqrt(len(along)) > suspects.LUCK
            clues["numbers the rows, and the target follows it"] = follows
        if held := [clue for clue, holds in clues.items() if holds]:
            found.append((dated, len(held), codes.max(), name, held[0]))
    return {name: clue for *_, name, clue in sorted(found, reverse=True)}


def about_columns(
    late: list[str], groups: list[str], times: list[str], target: str, strongest: list[str]
) -> list[Question]:
    """The one question on columns, if any is in doubt. Among ``times``, the target itself stands
    for the file's order. The last answer says that nothing is amiss."""
    groups, times = groups[:MAX_OFFERED], times[:MAX_OFFERED]
    dated = [name for name in times if name != target]
    text = ["Which column is the group, which is the time, and which come too late?"]
    answers: dict[str, Any] = {}
    harmless: dict[str, Any] = {}
    if late:
        text.append(f"{target!r} can be told remarkably well from {some(late, MAX_OFFERED)}.")
        answers |= {f"{name!r} comes too late": {"drop": [name]} for name in late[:MAX_OFFERED]}
        harmless["Nothing comes too late"] = {"keep": late}
    if groups:
        text.append(f"The group may be {' or '.join(map(repr, groups))}.")
        answers |= {f"{name!r} is the group": {"group": name} for name in groups}
        harmless["There is no group"] = {"group": False}
    if times:
        order = "the file's own order, since neighbouring rows have a like target"
        text.append(f"The time may be {' or '.join(map(repr, dated)) or order}.")
        answers |= {f"{name!r} is the time": {"time": name} for name in dated}
        answers["The file's own order is the time"] = {"time": True}
        harmless["There is no time"] = {"time": False}
    if not harmless:
        return []
    if others := [name for name in strongest if name not in late][:MAX_OFFERED]:
        text.append(f"Check too when you would know {some(others)}.")
    answers[". ".join(harmless)] = {k: v for each in harmless.values() for k, v in each.items()}
    doubts = {"leak": late, "group": groups, "time": times}
    kind = " or ".join(kind for kind, names in doubts.items() if names)
    return [Question(kind, list(dict.fromkeys([*late, *groups, *times])), " ".join(text), answers)]


def about_code(y: pd.Series) -> list[Question]:
    if (code := suspects.gap_code(y)) is None:
        return []
    text = f"{code} is far from every other value of {y.name!r}. Does it mean 'not known'?"
    answers: Any = {"Not known": {"missing": [code]}, "A real value": {"keep": [y.name]}}
    return [Question("code", [str(y.name)], text, answers)]


def about_task(y: pd.Series) -> list[Question]:
    """A few whole numbers may be amounts or codes. A longer table has room for more classes."""
    if not suspects.is_whole(y):
        return []
    most = 10 if y.between(*CALENDARS[0]).all() else np.clip(len(y) / 10, 10, 30)
    if not 2 < (count := y.nunique()) <= most:
        return []
    text = f"{y.name!r} holds {count} different whole numbers. Are they amounts, or classes?"
    answers = {"Amounts or counts": {"task": "numbers"}, "Classes": {"task": "classes"}}
    return [Question("task", [str(y.name)], text, answers)]


def about_repeats(X: pd.DataFrame, y: pd.Series) -> list[Question]:
    if X.empty or not suspects.oversampled(X, y):
        return []
    text = (
        f"Many rows repeat others, and that changes the shares of the classes of {y.name!r}. "
        "Were they copied in, as when someone tops up a rare class?"
    )
    answers = {"They are copies": {"repeats": "drop"}, "They are real cases": {"repeats": "keep"}}
    return [Question("repeats", [str(y.name)], text, answers)]
