"""Measures of the columns and rows that could spoil a model. They look, and change nothing."""

import re
import unicodedata

import numpy as np
import pandas as pd
from pandas.api.types import is_string_dtype
from scipy import stats

ID_NAME = re.compile(
    r"(^|[\W_])(id|uuid)$|^id[\W_]|(?-i:[a-z]I[dD])$|^(subject|patient|participant|speaker)$"
    r"|(row|sample|case|record|serial)[\W_]?(number|no\.?)$"
    r"|^(unnamed\W+[01]|row[\W_]?(names)?|index)$",  # as R and pandas save their row labels
    re.IGNORECASE,
)
SUMMARY = re.compile(r"(grand )?(totals?|sum|mean|average):?", re.IGNORECASE)
GAP_CODES = (-9999, -999, -99, 999, 9999, 99999)
FEW = 20  # with fewer rows than this, any pattern may be chance
LUCK = 3  # standard errors; the likeness of n rows in a random order has one of 1 / √n
FAR = 3  # times the range of the other values
SHARED_LUCK = 0.12  # of the target's variance; below this, ignoring a group costs little
COMMON_ROWS = 5  # a few rows, such as one of all zeros, may recur often by nature
CLASS_SHIFT = 0.1  # a change in a class's share that would spoil the baseline and the score


def respellings(words: pd.Series) -> dict[str, str]:
    """Each rarer spelling of a word, such as "yes" or "YES.", mapped to its commonest."""
    usual: dict[str, str] = {}
    found = {}
    for word in words.value_counts().index:
        plain = " ".join(unicodedata.normalize("NFKC", word).split()).removesuffix(".")
        # In "hId", and in the genotype "Aa", capitals carry meaning.
        ordinary = plain in (plain.lower(), plain.upper(), plain.title(), plain.capitalize())
        doubled = len(plain) == 2 and plain[0].lower() == plain[1].lower()
        key = plain.casefold() if ordinary and not doubled else plain
        if usual.setdefault(key, word) != word:
            found[word] = usual[key]
    return found


def gap_code(column: pd.Series) -> int | None:
    """A number such as -999, if it lies further from the other values than they spread."""
    if column.dtype.kind not in "if":
        return None
    values, counts = np.unique(column.dropna(), return_counts=True)
    for end in (0, -1) if len(values) > 2 else ():
        code, rest = values[end], np.delete(values, end).astype(float)
        distance = np.abs(rest - code).min() / np.ptp(rest)
        # Any other number must be further out, and recur. 0 is too often a real amount.
        stands_out = distance > FAR and counts[end] >= 3 and code % 1 == 0 and code != 0
        if stands_out or (distance > 1 and code in GAP_CODES):
            return int(code)
    return None


def summary_rows(table: pd.DataFrame) -> list[int]:
    """Positions of rows near either end that hold the totals or the means of the others."""
    numbers = table.select_dtypes("number").to_numpy(float)
    if len(table) < FEW:
        return []
    ends = [0, *range(len(table) - 3, len(table))]
    found: list[int] = []
    for row, cells in zip(ends, table.iloc[ends].to_numpy(object)):
        others = np.delete(numbers[:row], found, axis=0) if row else numbers[1:]
        sums, filled = np.nansum(others, axis=0), np.isfinite(numbers[row])
        # A total exceeds every part, which rules out centred columns and lone ones among zeros.
        adds_up = np.isclose(numbers[row], sums, rtol=1e-4) & (sums > np.fmax.reduce(others))
        named = [i for i, c in enumerate(cells) if isinstance(c, str) and SUMMARY.fullmatch(c)]
        labelled = any((table.iloc[:, i] == cells[i]).sum() == 1 for i in named)
        if labelled or 2 * adds_up.sum() >= max(filled.sum(), 1):
            found.append(row)
    return found


def is_whole(column: pd.Series) -> bool:
    return column.dtype.kind in "if" and not (column % 1).any()


def counts_rows(column: pd.Series) -> bool:
    """Different whole numbers that all but fill their range."""
    values = column.dropna()
    if len(values) < FEW or not is_whole(values) or not values.is_unique:
        return False
    return bool(np.ptp(values.to_numpy(float)) <= 1.1 * len(values))


def pasted(table: pd.DataFrame) -> pd.Series:
    """Repeats of an earlier row, if an id or a fine measurement shows that they are no accident."""
    rows = pd.util.hash_pandas_object(table, index=False)
    again = rows.duplicated() & (table.shape[1] > 2)
    if rows[again].nunique() < COMMON_ROWS:
        again &= rows.map(rows.value_counts()) <= 3
    return again & (again.any() and table[~again].nunique().max() > 0.9 * (~again).sum())


def oversampled(features: pd.DataFrame, target: pd.Series) -> bool:
    """Do rows that repeat, far more than chance explains, change the shares of the classes?"""
    codes = features.apply(ranks)
    again = pd.concat([codes, target], axis=1).duplicated()
    shift = target.value_counts(normalize=True) - target[~again].value_counts(normalize=True)
    if shift.abs().max() < CLASS_SHIFT:
        return False
    shuffled = pd.DataFrame(np.random.default_rng(0).permuted(codes[~again], axis=0))
    return bool(shuffled.duplicated().mean() < 0.1)


def look_alikes(features: pd.DataFrame, target: pd.Series) -> pd.Series | None:
    """A label shared by rows with equal features, if far more rows match than chance explains."""
    codes = pd.concat([features, target], axis=1).apply(ranks)
    shuffled = pd.DataFrame(np.random.default_rng(0).permuted(codes, axis=0))
    seen, by_chance = (each.duplicated(keep=False).sum() for each in (codes, shuffled))
    labels = codes.groupby(list(features)).ngroup().rename("look-alikes")
    sizes = np.bincount(labels)
    # With a few coarse features, new cases will look like old ones too.
    fine = len(sizes) >= max(FEW, len(labels) / 20) and sizes.max() <= len(labels) / 5
    return labels if fine and seen > by_chance + 4 * np.sqrt(by_chance) + len(labels) / 20 else None


def ranks(column: pd.Series) -> np.ndarray:
    """Each row's place among the column's sorted values, with -1 for a gap."""
    return pd.factorize(column, sort=True)[0]


def likeness(values: np.ndarray, classes: bool) -> float:
    """How alike neighbouring values are: about 0 in a random order, and near 1 when sorted."""
    if len(values) < FEW or not np.ptp(values):
        return 0.0
    if classes:
        differ_by_chance = 1 - np.sum((np.bincount(values) / len(values)) ** 2)
        return float(1 - np.mean(values[1:] != values[:-1]) / differ_by_chance)
    return float(1 - np.mean(np.diff(values) ** 2) / (2 * values.var()))


def drifts(target: pd.Series, classes: bool) -> bool:
    """Is the target alike in neighbouring rows, and not just because the file is sorted by it?"""
    y = ranks(target)
    commonest = np.flatnonzero(y == np.bincount(y).argmax())
    in_one_block = len(commonest) > max(float(np.ptp(commonest)), len(y) / 10)
    is_sorted = in_one_block or target.is_monotonic_increasing or target.is_monotonic_decreasing
    return not is_sorted and likeness(y, classes) > max(0.2, 3.5 / np.sqrt(len(y)))


def comes_in_runs(codes: np.ndarray) -> bool:
    """Are equal values far more often next to each other than in a shuffled file?"""
    sizes = np.bincount(codes)
    by_chance, most = np.sum(sizes * (sizes - 1)) / len(codes), np.sum(sizes - 1)
    excess = np.sum(codes[1:] == codes[:-1]) - by_chance
    return bool(excess > max(0.6 * (most - by_chance), 3 * np.sqrt(by_chance) + 3))


def runs_in_order(codes: np.ndarray) -> bool:
    """Values that climb or fall down the file, though they may start again, as in a panel."""
    steps = np.sign(np.diff(codes))
    moves, lead = np.count_nonzero(steps), abs(steps.sum())
    # A column that starts again but seldom moves is only a second key by which the file is sorted.
    restarts = moves > len(steps) / 4 and lead >= max(0.45 * moves, 3 * np.sqrt(moves))
    return bool(lead == moves or restarts)


def differs_by_label(codes: np.ndarray, values: np.ndarray) -> bool:
    """Do ``values`` differ between the codes by more than chance, in a one-way analysis?"""
    sizes = np.bincount(codes)
    means = np.bincount(codes, values) / sizes
    between = np.sum(sizes * (means - values.mean()) ** 2) / (len(sizes) - 1)
    chance = stats.f.isf(0.01, len(sizes) - 1, len(codes) - len(sizes))
    return bool(between > chance * _spread_within(codes, values) and np.ptp(values))


def shares_luck(codes: np.ndarray, values: np.ndarray) -> bool:
    """Do ``values`` jump from one code to the next? A smooth effect, as of age, does not."""
    sizes = np.bincount(codes)
    weights = 1 / (1 / sizes[1:] + 1 / sizes[:-1])
    between = np.mean(weights * np.diff(np.bincount(codes, values) / sizes) ** 2)
    # Successive jumps overlap, which costs a third of their degrees of freedom.
    chance = stats.f.isf(0.0005, (len(sizes) - 1) * 2 / 3, len(codes) - len(sizes))
    within = _spread_within(codes, values)
    shared = (between - within) / (2 * weights.mean())
    return bool(between > chance * within and shared > SHARED_LUCK * values.var() > 0)


def _spread_within(codes: np.ndarray, values: np.ndarray) -> float:
    means = np.bincount(codes, values) / np.bincount(codes)
    return np.sum((values - means[codes]) ** 2) / (len(codes) - len(means))


def tells(column: pd.Series, target: np.ndarray, classes: bool) -> float:
    """From 0 to 1, how well one column tells the target. The rows must be in a random order.

    It is how alike the target is in rows that are neighbours once sorted by the column, which
    needs no model, and suits words, numbers and curves alike. What luck could give counts as 0.
    """
    codes = ranks(column)
    order = np.argsort(codes, kind="stable")
    choices = [order, order[codes[order] >= 0]]  # gaps may tell, or may hide what the rest tells
    found = [(likeness(target[rows], classes), len(rows)) for rows in choices]
    return max((alike for alike, n in found if alike * np.sqrt(n) > LUCK), default=0.0)


def as_time(column: pd.Series) -> pd.Series | None:
    """Dates and numbers as they are, and labels such as 2024-Q3 as 202403. Other words are None."""
    if not is_string_dtype(column):
        return column
    if not pd.Series(column.dropna().unique()).str.fullmatch(r"(19|20)\d\d\D{1,2}\d\d?").all():
        return None
    return column.str[:4].astype(float) * 100 + column.str.extract(r"(\d+)$")[0].astype(float)


def may_be_dates(words: pd.Series) -> bool:
    """Short texts that nearly all hold a year, and another number that could be a day or month."""
    texts = pd.Series(words.dropna().unique()[:1000])
    year, day = (texts.str.contains(rf"(?<!\d){n}(?!\d)") for n in (r"(?:19|20)\d\d", r"\d\d?"))
    return bool((year & day & (texts.str.len() < 50)).mean() > 0.9)
