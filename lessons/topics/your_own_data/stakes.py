"""How much an answer about groups or time would change a score."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.model_selection import KFold

from mlcourse import data, evaluate, resampling

from .choices import merged

MAX_ROWS, MIN_ROWS, SEED = 1500, 30, 0


def splits(rows: data.Rows, k: int, stratify: bool) -> list[resampling.Split]:
    """The splits of the lesson's ``five_splits``."""
    if rows.times is not None:
        return data.forward_splits(rows.times, k, rows.groups)
    k = k if rows.groups is None else min(k, rows.groups.nunique())
    groups = None if rows.groups is None else rows.groups.to_numpy()
    return resampling.draw(k, rows.X, rows.y.to_numpy(), groups, stratify=stratify, seed=SEED)


def answered(audit: data.Audit, answer: dict[str, Any]) -> data.Audit:
    return data.audit(audit.table, str(audit.rows.y.name), **merged(audit.choices, answer))


def safe_rows(audit: data.Audit) -> pd.Index:
    """The rows that stay out of the test set, however the questions on splits are answered."""
    safe = audit.rows.y.index
    waiting, tried = [audit], []
    while waiting:
        current = waiting.pop()
        question = next((asked for asked in current.questions if asked.kind != "leak"), None)
        if question is None:
            with suppress(ValueError):  # such answers lead to no test set at all
                _, test = splits(current.rows, 5, current.task == "classes")[-1]
                safe = safe.difference(current.rows.y.index[test])
            continue
        for answer in question.answers.values():
            choices = merged(current.choices, answer)
            if "drop" not in answer and choices not in tried:
                tried.append(choices)
                with suppress(ValueError):
                    waiting.append(answered(current, answer))
    return safe


def at_stake(audit: data.Audit, answer: dict[str, Any]) -> str:
    """A small forest's score with shuffled folds, and with folds that respect this answer."""
    rows = answered(audit, answer).rows
    safe = np.flatnonzero(rows.y.index.isin(safe_rows(audit)))
    if len(safe) < MIN_ROWS:
        return "Too few rows are sure to stay out of the test set to measure what is at stake."
    if rows.groups is not None:  # a long table gives up whole groups
        safe = safe[np.argsort(pd.factorize(rows.groups)[0][safe], kind="stable")]
    rows = rows.take(safe[:MAX_ROWS])
    X = rows.X.apply(lambda column: column.rank(method="dense")).fillna(0)
    if audit.task == "classes":
        forest, metric = RandomForestClassifier(30), "error"
    else:
        forest, metric = RandomForestRegressor(30, max_features="sqrt"), "rmse"
    shuffled, careful = (
        evaluate(forest, X, rows.y, cv=cv, metrics=metric).scores[metric].mean()
        for cv in (KFold(3, shuffle=True, random_state=SEED), splits(rows, 3, stratify=False))
    )
    ((role, name),) = answer.items()
    name = "the file's order" if name is True else repr(name)
    return (
        f"A small forest's {metric} is {_short(shuffled)} with shuffled folds, and "
        f"{_short(careful)} with {name} as the {role}. This used {len(rows):,} rows that no answer "
        "here puts in the test set. Answer by how the model will be used, not by the better score."
    )


def _short(value: float) -> str:
    return np.format_float_positional(value, 3, fractional=False, trim="-")
