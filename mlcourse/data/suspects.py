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
    values = np.unique(column.dropna()) if column.dtype.kind in "if" else np.array([])
    for end, rest in ((values[:1], values[1:]), (values[-1:], values[:-1])):
        if len(rest) > 1 and end[0] in GAP_CODES and np.abs(rest - end).min() > np.ptp(rest):
            return int(end[0])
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
    again = rows.duplicated() & (rows.map(rows.value_counts()) <= 3) & (table.shape[1] > 2)
    return again & (again.any() and table[~again].nunique().max() > 0.9 * (~again).sum())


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


def shared_luck(codes: np.ndarray, values: np.ndarray) -> float:
    """The share of the variance of ``values`` that rows with one code have in common.

    Only jumps from one code to the next count, so a smooth effect, as of age, gives about 0.
    So does a share that chance could explain.
    """
    sizes = np.bincount(codes)
    means = np.bincount(codes, values) / sizes
    within = np.sum((values - means[codes]) ** 2) / (len(codes) - len(sizes))
    weights = 1 / (1 / sizes[1:] + 1 / sizes[:-1])
    between = np.mean(weights * np.diff(means) ** 2)
    # Successive jumps overlap, which costs a third of their degrees of freedom.
    chance = stats.f.isf(0.0005, (len(sizes) - 1) * 2 / 3, len(codes) - len(sizes))
    if not np.ptp(values) or between <= chance * within:
        return 0.0
    return min(1.0, float((between - within) / (2 * weights.mean()) / values.var()))


def gives_away(column: pd.Series, target: np.ndarray, classes: bool) -> float:
    """From 0 to 1, how well one column tells the target. The rows must be in a random order."""
    codes = ranks(column)
    order = np.argsort(codes, kind="stable")
    known = order[codes[order] >= 0]
    strength = likeness(target[order], classes)
    if len(known) >= 2 * FEW:
        strength = max(strength, likeness(target[known], classes))
        if not classes and len(known) - np.bincount(codes[known]).max() >= FEW:
            # Bands of the target, such as grades, tell it only roughly, but it tells them exactly.
            present = np.flatnonzero(codes >= 0)
            told = likeness(codes[present][np.argsort(target[present], kind="stable")], True)
            strength = max(strength, told if told > 0.9 else 0)
    return strength


def leaning(marked: np.ndarray, classes: np.ndarray) -> tuple[float, int]:
    """The class that is most in surplus among the marked rows, after the chance of that surplus."""
    sizes = np.bincount(classes)
    found = np.bincount(classes[marked], minlength=len(sizes))
    chances = stats.hypergeom.sf(found - 1, len(classes), sizes, marked.sum())
    return float(chances.min() * len(sizes)), int(chances.argmin())


def formula(features: pd.DataFrame, target: pd.Series, classes: bool) -> list[str]:
    """A few columns whose weighted sum all but equals the target, or cuts it into two classes."""
    usable = features.loc[:, features.notna().mean() > 0.7].dropna()
    X, y = usable.to_numpy(), target[usable.index].to_numpy(float)
    if len(X) < 2 * FEW or not np.ptp(y) or (varies := np.ptp(X, axis=0) > 0).sum() < 2:
        return []
    X, y, names = X[:, varies], stats.zscore(y), usable.columns[varies]
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    likeliest = np.argsort(-np.abs(X.T @ y), kind="stable")[: min(60, len(X) // 4)]
    X, names, used = X[:, likeliest], names[likeliest], np.arange(len(likeliest))
    products, reach = X.T @ X / len(X), X.T @ y / len(X)
    found, exact = [], False
    while len(used):  # each turn drops the column that adds least
        inverse = np.linalg.inv(products[np.ix_(used, used)] + 1e-9 * np.eye(len(used)))
        weights = inverse @ reach[used]
        unexplained = 1 - weights @ reach[used]
        exact = exact or unexplained < 1e-4
        if classes and len(used) <= 3:
            order = np.argsort(X[:, used] @ weights)
            unexplained = (1 - likeness((y[order] > 0).astype(int), True)) / 20
        if unexplained < 0.005 and (exact or len(used) <= 3):
            found = list(names[used])
        used = np.delete(used, np.argmin(weights**2 / np.diag(inverse)))
    return found


def as_time(column: pd.Series) -> pd.Series | None:
    """Dates and numbers as they are, and labels such as 2024-Q3 as 202403. Other words are None."""
    if not is_string_dtype(column):
        return column
    if not pd.Series(column.dropna().unique()).str.fullmatch(r"(19|20)\d\d\D{1,2}\d\d?").all():
        return None
    return column.str[:4].astype(float) * 100 + column.str.extract(r"(\d+)$")[0].astype(float)
