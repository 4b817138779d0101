"""What a table cannot settle, put as questions with the evidence for asking."""

import re
import tomllib
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_string_dtype

from mlcourse.data import suspects

MIN_GROUPS, MIN_TIMES, MAX_OFFERED, MAX_LEAKS, MAX_ROWS = 5, 4, 4, 12, 20_000
WORDING = tomllib.loads(Path(__file__).with_name("wording.toml").read_text(encoding="utf-8"))
DRIFT = "is alike in neighbouring rows"
TIME_NAME = re.compile(r"(?i)(^|[\W_])(date|year|yr|quarter|month|week|day|time(stamp)?|wave)$")
FOLLOW_UP = re.compile(
    r"follow|surv|duration|time.?to|(^|[\W_])([a-z]{0,2}time|days|weeks|months|stay|los)([\W_]|$)",
    re.IGNORECASE,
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


def say(key: str, **values: Any) -> str:
    return WORDING[key].format(**values)


def some(items: Iterable[Any], most: int = 5, show: Callable[[Any], str] = repr) -> str:
    listed = [show(item) for item in items]
    rest = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest


def group_clues(table: pd.DataFrame, target: pd.Series) -> dict[str, str]:
    """The columns that may label groups, likeliest first, each with the reason to think so."""
    witnesses = pd.concat([target, table.iloc[:, :15]], axis=1)
    kinds, witnesses = witnesses.nunique(), witnesses.rank().fillna(0)
    found = []
    for name, column in table.items():
        known = column.notna().to_numpy()
        own = suspects.ranks(column)[known]
        sizes, named = np.bincount(own), bool(suspects.ID_NAME.search(name))
        if not MIN_GROUPS <= len(sizes) < len(own) or known.mean() < 0.5:
            continue
        # Measurements repeat by rounding, so only the target can show that one marks out groups.
        label = is_string_dtype(column) or suspects.is_whole(column) or column.dtype.kind == "M"
        repeats = len(sizes) <= (0.85 if label else 0.5) * len(own)
        clue = "is named like an id, and repeats" if named else ""
        if repeats and suspects.comes_in_runs(own):
            clue = "comes in runs of rows"
        elif repeats and len(sizes) >= 8 and sizes.max() <= len(own) / 4:
            for other, values in (witnesses if label else witnesses[[target.name]]).items():
                is_target = other == target.name
                share = suspects.shared_luck(own, values.to_numpy()[known])
                # A column with just as many values is this one again, or a recoding of it.
                if (is_target and share > 0.12) or (share > 0.7 and kinds[other] != len(sizes)):
                    clue = f"marks out rows that are alike in {other!r}"
                    break
        if clue:
            found.append((named, label, len(sizes), name, f"{clue} ({len(sizes):,} values)"))
    return {name: clue for *_, name, clue in sorted(found, reverse=True)[:MAX_OFFERED]}


def time_clues(table: pd.DataFrame, target: pd.Series) -> dict[str, str]:
    """The columns that may be the time, likeliest first, each with the reason to think so."""
    found = []
    for name in table:
        column = suspects.as_time(table[name])
        if column is None or suspects.ID_NAME.search(name) or column.nunique() < MIN_TIMES:
            continue
        codes = suspects.ranks(known := column.dropna())
        dated = column.dtype.kind == "M" or (
            suspects.is_whole(column)
            and any(low <= column.min() and column.max() <= high for low, high in CALENDARS)
        )
        named, ordered = bool(TIME_NAME.search(name)), suspects.runs_in_order(codes)
        once = known.is_monotonic_increasing or known.is_monotonic_decreasing
        order = "runs in order down the file" + ("" if once else ", and starts again")
        clues = {"looks like dates": dated, order: ordered}
        clues["is named like a time"] = named
        if suspects.counts_rows(column):
            along = suspects.ranks(target)[column.notna()][np.argsort(codes)]
            drift = np.corrcoef(along, np.arange(len(along)))[0, 1] if np.ptp(along) else 0
            strength = max(abs(drift), suspects.likeness(along, False))
            clues["numbers the rows, and the target follows it"] = strength > 3 / len(along) ** 0.5
        if clue := next((words for words, holds in clues.items() if holds), None):
            found.append((dated + named + ordered, codes.max(), name, clue))
    return {name: clue for *_, name, clue in sorted(found, reverse=True)[:MAX_OFFERED]}


def giveaways(features: pd.DataFrame, target: pd.Series, classes: bool) -> dict[str, float]:
    """The columns that tell the target implausibly well, alone or together, and how well alone."""
    rows = target.sample(min(len(target), MAX_ROWS), random_state=0).index
    features, target = features.loc[rows], target[rows]
    y = suspects.ranks(target) if classes else target.rank().to_numpy()
    alone = {name: suspects.gives_away(column, y, classes) for name, column in features.items()}
    found = [name for name in alone if alone[name] > (0.85 if classes else 0.9)]
    numbers = features.select_dtypes("number").astype(float)
    if not classes:
        found += suspects.formula(numbers, target, classes)
        if (target > 0).all():  # products and ratios are sums of logarithms
            logs = np.log(numbers.loc[:, numbers.min() > 0])
            found += suspects.formula(logs, np.log(target), classes)
    elif not found and y.max() == 1:
        found += suspects.formula(numbers, pd.Series(y, rows), classes)
    return {name: alone[name] for name in sorted(found, key=lambda name: -alone[name])}


def late_clues(features: pd.DataFrame, target: pd.Series, classes: bool) -> dict[str, str]:
    """The columns that look as if they were filled in after the event, each with the evidence."""
    y, labels = pd.factorize(target if classes else target > target.median(), sort=True)
    names = [repr(label) for label in labels.tolist()] if classes else ["low", "high"]
    # Amounts that are mostly nil, such as claims, also say whether an event happened.
    events = classes or target.median() == target.min()
    sparse = features.columns[features.notna().mean() <= 0.25]
    found = {}
    for name, column in features.items():
        filled, usual = column.notna(), column.isin(column.mode()[:1])
        # Each sign: its rows, the chance that rules out luck, and how many must have one outcome.
        signs = [("is filled in", filled, 0.01 / len(sparse), 0.0)] if name in sparse else []
        if events:
            signs += [("is filled in", filled, 1e-6, 0.9), ("is empty", ~filled, 1e-6, 0.9)]
            signs += [("is 0", usual & column.isin([0]), 1e-6, 0.99)]
        if events and usual.mean() >= 0.75:
            signs += [("differs from its usual value", filled & ~usual, 1e-6, 0.9)]
        if classes and FOLLOW_UP.search(name) and column.dtype.kind in "if":
            short = column <= column.quantile(0.25)
            signs += [("is named like a length of follow-up. It is short", short, 0.001, 0.0)]
        for sign, marked, luck, purity in signs:
            if not 5 <= marked.sum() < len(y):
                continue
            chance, code = suspects.leaning(marked.to_numpy(), y)
            share, rest = np.mean(y[marked] == code), np.mean(y[~marked] == code)
            if chance < luck and share > purity and rest < (0.7 if purity else 1):
                facts = {"rows": marked.sum(), "share": share, "rest": rest, "what": names[code]}
                found[name] = say("late", name=name, sign=sign, target=target.name, **facts)
                break
    return found


def about_leaks(telling: list[str], late: dict[str, str], target: str) -> Question:
    names = list(dict.fromkeys([*telling, *late]))
    text = [say("telling", target=target, names=some(telling, MAX_LEAKS))] if telling else []
    text += [late[name] for name in names if name not in telling]
    answers = {f"{name!r} comes too late": {"drop": [name]} for name in names[:MAX_LEAKS]}
    if len(names) > 1:
        answers = {"They all come too late": {"drop": names}} | answers
    answers["Nothing comes too late"] = {"keep": names}
    return Question("leak", names, " ".join([*text, say("ask_leak")]), answers)


def about_role(role: str, clues: dict[str, str], unused: Container[str]) -> Question:
    """Is one of these columns the group, or the time?"""
    columns = [name for name in clues if clues[name] != DRIFT]
    answers: dict[str, Any] = {f"{name!r} is the {role}": {role: name} for name in columns}
    if role == "time":
        answers["The file's own order is the time"] = {"time": True}
        answers |= {f"{n!r} is a measurement": {"keep": [n]} for n in columns if n in unused}
    answers[f"There is no {role}"] = {role: False}
    text = [f"{name!r} {clue}." for name, clue in clues.items()]
    return Question(role, list(clues), " ".join([*text, say(f"ask_{role}")]), answers)


def about_code(target: str, code: int) -> Question:
    answers: Any = {"Not known": {"missing": [code]}, "A real value": {"keep": [target]}}
    return Question("code", [target], say("ask_code", target=target, code=code), answers)


def about_task(target: str, count: int) -> Question:
    answers = {"Amounts or counts": {"task": "numbers"}, "Classes": {"task": "classes"}}
    return Question("task", [target], say("ask_task", target=target, count=count), answers)


def together(doubts: list[Question]) -> Question:
    """Several doubts as one question, so that an ordinary table needs only one answer.

    A doubt's last answer says that nothing is amiss, as do both answers on the task. Those are
    joined. Any other answer settles its own doubt, and leaves the rest to be asked again.
    """
    answers: dict[str, dict[str, Any]] = {}
    harmless = []
    for doubt in doubts:
        offered = list(doubt.answers.items())
        harmless.append(offered if doubt.kind == "task" else offered[-1:])
        answers |= {label: given for label, given in offered if (label, given) not in harmless[-1]}
    for parts in product(*harmless):
        label = ". ".join(label for label, _ in parts)
        answers[label] = {key: value for _, given in parts for key, value in given.items()}
    kind = " or ".join(doubt.kind for doubt in doubts)
    columns = list(dict.fromkeys(name for doubt in doubts for name in doubt.columns))
    return Question(kind, columns, "\n".join(doubt.text for doubt in doubts), answers)
