"""What the audit does alone. Each step takes a table, and gives a new one and its findings."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_string_dtype

from mlcourse.data import suspects
from mlcourse.data.questions import counted, some

MIN_CLASS = 7  # one or two rows for the test set, and one for each of five folds
MAX_RARE = 0.2  # of the rows; a target with more in tiny classes is not a set of classes
SENTENCE = 4  # words in a cell, on average, that tell free text from names
UNSPACED = "\u0e00-\u0eff\u3040-\u9fff"  # Thai, Lao, Japanese and Chinese have no spaces
INDIC = "\u0900-\u0963\u0966-\u0dff"  # Python does not count their vowel signs as letters
WORD = rf"(?:[^\W{UNSPACED}]+|[{INDIC}])+|\S"  # a run of letters, or any other one character
UNKNOWN = {"?", "n/a", "#n/a", "nan", "null", "-", ".", "na"}
Cleaned = tuple[pd.DataFrame, list[str]]


def plain(table: pd.DataFrame) -> pd.DataFrame:
    """With names that are text, and each column as words, plain numbers, truth values or dates."""
    columns = table.reset_index(drop=True).infer_objects().items()
    return pd.DataFrame({str(name): _plain(column) for name, column in columns})


def _plain(column: pd.Series) -> pd.Series:
    if column.dtype.kind == "M":
        return column.dt.tz_localize(None)
    if column.dtype.kind not in "iuf":
        return column if column.dtype == bool else column.astype("str")
    if column.dtype.kind != "f" and not column.hasnans:
        return column.astype("int64")
    return column.astype(float).replace([np.inf, -np.inf], np.nan)


def without(table: pd.DataFrame, rows: Any, which: str) -> Cleaned:
    count = np.count_nonzero(rows)
    return table[~np.asarray(rows)], [f"Left out {counted(count)} {which}."] if count else []


def without_extra_rows(table: pd.DataFrame) -> Cleaned:
    summaries = table.index.isin(suspects.summary_rows(table))
    table, totals = without(table, summaries, "holding totals or means of the others")
    exactly = "repeating an earlier row in every cell, too exactly for chance"
    table, copies = without(table, suspects.pasted(table), exactly)
    return table, totals + copies


def without_unknown(
    table: pd.DataFrame, names: Iterable[str], codes: dict[str, list[Any]], spared: Collection[str]
) -> Cleaned:
    """Without the rows that lack a value in one of these columns, or have one of its ``codes``."""
    findings = []
    for name in names:
        column, marks = table[name], codes.get(name, [])
        if is_string_dtype(column) and name not in spared:
            words = column.dropna().unique()
            # Among codes such as EU and APAC, NA is one more code.
            coded = all(word.isupper() and len(word) > 1 for word in words)
            marks = [w for w in words if w.lower() in UNKNOWN and not (coded and w == "NA")]
        which = f"with no {name!r}" + (f" (written {some(marks)})" if marks else "")
        table, found = without(table, column.isna() | column.isin(marks), which)
        findings += found
    return table, findings


def with_one_spelling(table: pd.DataFrame, spared: Collection[str]) -> Cleaned:
    table, findings = table.copy(), []
    for name in table.select_dtypes("str").columns.difference(list(spared), sort=False):
        if fixes := suspects.respellings(table[name]):
            table[name] = table[name].map(fixes).fillna(table[name]).astype("str")
            rare, usual = next(iter(fixes.items()))
            findings.append(f"Merged spellings in {name!r}, such as {rare!r} with {usual!r}.")
    return table, findings


def with_codes_marked(features: pd.DataFrame, spared: Collection[str]) -> Cleaned:
    findings = []
    for name, column in features.items():
        if name not in spared and (code := suspects.gap_code(column)):
            coded = column == code
            new = {name: column.mask(coded), f"{name} is {code}": coded.astype(int)}
            features = features.assign(**new)
            findings.append(
                f"{code} is far from every other value of {name!r}, so it became a gap there, and "
                "a new feature marks those rows. Whatever it means, nothing is lost."
            )
    return features, findings


def without_tiny_classes(table: pd.DataFrame, target: str) -> Cleaned:
    sizes = table[target].value_counts()
    tiny = sizes[sizes < MIN_CLASS]
    if len(sizes) - len(tiny) < 2 or tiny.sum() > MAX_RARE * len(table):
        raise ValueError(
            f"Each class of {target!r} needs {MIN_CLASS} rows, and these have fewer: "
            f"{some(tiny.index)}. Merge classes, find more rows, or choose another target."
        )
    which = (
        f"of classes with under {MIN_CLASS} rows, too few to train and test on: "
        f"{some(tiny.index)}. The model will never predict them. Check their spelling"
    )
    return without(table, table[target].isin(tiny.index), which)


def why_unusable(name: str, column: pd.Series) -> str:
    """The reason to leave a column out, or nothing if it can be a feature."""
    seldom_repeats = column.nunique() > max(10, column.count() / 2)
    if column.nunique(dropna=False) < 2:
        return "the same in every row"
    if seldom_repeats and is_string_dtype(column):
        spaced = column.dropna()[:1000].str.replace(f"[{UNSPACED}]{{3}}", "word ", regex=True)
        if spaced.str.split().str.len().mean() >= SENTENCE:
            return "free text, whose words can be features if you ask"
        return "words that seldom repeat, like names (if they are amounts, delete the units)"
    if suspects.counts_rows(column):
        return "a row number, which can betray how the file was sorted"
    if seldom_repeats and suspects.ID_NAME.search(name) and suspects.is_whole(column):
        return "an id, which says nothing about new cases"
    return ""


def as_features(table: pd.DataFrame, text: Iterable[str]) -> Cleaned:
    """Dates as a count of days, truth values as words, and free text with no gaps."""
    X = table.astype(dict.fromkeys([*table.select_dtypes(bool), *text], "str"))
    X, findings = X.fillna(dict.fromkeys(text, "(empty)")), []
    if (gaps := X.isna()).any(axis=None):
        rows, worst = counted(gaps.any(axis=1).sum()), gaps.sum().idxmax()
        findings.append(
            f"Kept {rows} with gaps, most often in {worst!r}. The pipeline must fill them."
        )
    for name in X.select_dtypes("datetime"):
        X[name] = (X[name] - pd.Timestamp(0)) / pd.Timedelta(days=1)
        findings.append(f"As a feature, {name!r} is counted in days.")
    return X, findings


def calendar_features(dates: pd.Series) -> dict[str, pd.Series]:
    """The month, weekday and hour as words, where they vary."""
    parts = {"month": dates.dt.month_name(), "weekday": dates.dt.day_name()}
    parts["hour"] = dates.dt.hour.astype("Int64").astype("str")
    if dates.dropna().drop_duplicates().sort_values().diff().median() > pd.Timedelta(weeks=1):
        del parts["weekday"]  # that of the first of each month means nothing
    return {
        f"{dates.name}: {k}": part.astype("str") for k, part in parts.items() if part.nunique() > 1
    }
