"""Whether new rows differ from old ones by more than luck, and where."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats
from sklearn.ensemble import HistGradientBoostingClassifier

from mlcourse.evaluation.metrics import auc

MIN_ROWS, MIN_GROUPS = 20, 6  # of each table; every fold needs a few
MAX_ROWS = 20_000  # of each table; more would find only differences too small to matter
MAX_WORDS = 30  # of a column; rarer ones are pooled
FOLDS, RISK = 3, 0.05
CUTS = [0.1, 0.3, 0.5, 0.7, 0.9]


@dataclass(frozen=True, eq=False)
class Shift:
    """``auc`` says how well a classifier tells the tables apart. ``luck`` is its range if they
    do not differ.

    ``columns`` has a row per column, the most changed first: the kind of row whose share changed
    most, its share of the ``old`` and the ``new`` table, and whether that ``differs`` by more than
    luck. ``p`` allows for every comparison made.
    """

    auc: float
    luck: tuple[float, float]
    columns: pd.DataFrame

    @property
    def differs(self) -> bool:
        return bool(self.auc > self.luck[1] or self.columns["differs"].any())

    def __repr__(self) -> str:
        changed = self.columns[self.columns["differs"]]
        lines = [
            f"A classifier tells the tables apart with an AUC of {self.auc:.2f}. "
            f"Luck alone gives {self.luck[0]:.2f} to {self.luck[1]:.2f}."
        ]
        lines += [
            f"{name!r} is {row.rows} in {row.old:.0%} of old rows and {row.new:.0%} of new ones."
            for name, row in changed.head(5).iterrows()
        ]
        if len(changed) > 5:
            lines.append(f"{len(changed) - 5} more columns differ. See .columns.")
        return "\n".join(lines + ["No single column differs by more than luck."] * changed.empty)


def shift(old: Any, new: Any, *, group: str | None = None) -> Shift:
    """Compare two tables by column name. They may hold numbers, words, dates and gaps.

    :param group: The column that says which rows belong together. Without it, a table of other
        patients or shops counts as shifted, because the classifier learns to recognise them.
    """
    old, new = _matched(pd.DataFrame(old).copy(), pd.DataFrame(new).copy(), group)
    both, is_new = pd.concat([old, new], ignore_index=True), np.repeat([0, 1], [len(old), len(new)])
    units = None if group is None else pd.factorize(both.pop(group))[0]
    coded, found = {}, {}
    for place, name in enumerate(both):
        coded[place], kinds = _coded(both[name])
        found[name] = _most_changed(kinds, is_new, units)
    columns = pd.DataFrame(found.values(), list(found), ["rows", "old", "new", "p"])
    columns["p"] = (columns["p"] * len(columns)).clip(upper=1)
    columns["differs"] = columns["p"] < RISK
    change = (columns["new"] - columns["old"]).abs()
    columns = columns.iloc[np.lexsort([-change, ~columns["differs"]])]
    return Shift(*_told_apart(pd.DataFrame(coded), is_new, units), columns)


def _matched(old: pd.DataFrame, new: pd.DataFrame, group: str | None) -> list[pd.DataFrame]:
    for name, table, other in [("old", old, new), ("new", new, old)]:
        if table.columns.has_duplicates:
            raise ValueError(f"The {name} table has two columns of one name.")
        if alone := [column for column in table if column not in other]:
            raise ValueError(f"Only the {name} table has the columns {alone}. Drop or rename them.")
        if len(table) < MIN_ROWS:
            raise ValueError(f"The {name} table has {len(table)} rows, and needs {MIN_ROWS}.")
        if group is not None and group not in table:
            raise ValueError(f"There is no column {group!r}. Choose from {list(table)}.")
        if group is not None and (table[group].isna().any() or table[group].nunique() < MIN_GROUPS):
            raise ValueError(
                f"{group!r} needs {MIN_GROUPS} values in the {name} table, and no gap."
            )
    if not (names := [name for name in old if name != group]):
        raise ValueError("The tables have no column to compare.")
    for name in names:
        kinds = [_kind(table[name]) for table in (old, new) if table[name].notna().any()]
        if len(set(kinds)) > 1:
            raise ValueError(
                f"{name!r} holds {kinds[0]} in the old table, and {kinds[1]} in the new."
            )
        # So that True, 1 and 1.0 are alike.
        if "numbers" in kinds and not old[name].dtype == new[name].dtype == float:
            old[name], new[name] = (t[name].astype("Float64").astype(float) for t in (old, new))
    return [
        table.sample(MAX_ROWS, random_state=0) if len(table) > MAX_ROWS else table
        for table in (old, new[old.columns])
    ]


def _kind(column: pd.Series) -> str:
    values = pd.Series(np.asarray(column.dropna())).infer_objects()
    if pd.api.types.is_datetime64_any_dtype(values):
        return "dates"
    return "numbers" if pd.api.types.is_numeric_dtype(values) else "words"


def _coded(column: pd.Series) -> tuple[pd.Series, dict[str, Any]]:
    """The column as the classifier takes it, and the kinds of row whose shares are compared."""
    kinds, kind = {"missing": column.isna().to_numpy()}, _kind(column)
    if kind == "words" or column.nunique() <= 2:
        # As text, since a cell may hold a list. Each distinct value is then named only once.
        codes = pd.factorize(column.astype(str).mask(kinds["missing"]))[0]
        counts = pd.Series(codes[codes >= 0]).value_counts()
        common = counts.index[counts > 1][:MAX_WORDS]
        for code in common:
            value = column.iloc[(rows := codes == code).argmax()]
            kinds[repr(str(value)) if isinstance(value, str) else _plain(value)] = rows
        kinds["a rare value"] = ~np.isin(codes, common) & (codes >= 0)
        return pd.Series(np.where(kinds["a rare value"], -2, codes), dtype="category"), kinds
    values = pd.to_datetime(column) if kind == "dates" else column
    for cut in values.quantile(CUTS, interpolation="lower").unique():
        kinds[f"above {_plain(cut)}"] = values > cut
    return values.rank(), kinds


def _plain(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.10g}" if value % 1 == 0 else f"{value:.6g}"
    return str(value).removesuffix(" 00:00:00")


def _most_changed(kinds: dict[str, Any], is_new: np.ndarray, units: Any) -> tuple[Any, ...]:
    """Fisher's exact test of each kind's two shares, with Bonferroni's allowance."""
    every = {name: np.asarray(rows, bool) for name, rows in kinds.items()}
    if not (kinds := {name: rows for name, rows in every.items() if rows.any() != rows.all()}):
        return "the same", 1.0, 1.0, 1.0
    sizes, effect = np.bincount(is_new)[:, None], np.ones(len(kinds))
    counts = np.transpose([np.bincount(is_new[rows], minlength=2) for rows in kinds.values()])
    if units is not None:
        sides = is_new - is_new.mean()
        effect[:] = [_bunching((rows - rows.mean()) * sides, units) for rows in kinds.values()]
    (hits, other), (n, m) = np.round(counts / effect), np.ceil(sizes / effect)
    luck, (old, new) = (n + m, hits + other, n), counts / sizes
    tail = np.minimum(stats.hypergeom.cdf(hits, *luck), stats.hypergeom.sf(hits - 1, *luck))
    p = 2 * np.nan_to_num(tail, nan=1)
    most = np.lexsort([-abs(new - old), p])[0]
    return list(kinds)[most], old[most], new[most], p[most] * len(kinds)


def _bunching(pulls: np.ndarray, units: Any) -> float:
    """How many rows are worth one independent row, supposing that the tables do not differ."""
    if units is None or not pulls.any():
        return 1
    return max(np.square(np.bincount(units, pulls)).sum() / np.square(pulls).sum(), 1)


def _told_apart(
    X: pd.DataFrame, is_new: np.ndarray, units: Any
) -> tuple[float, tuple[float, float]]:
    """The mean held-out AUC of a domain classifier, and the range that luck alone gives."""
    folds, scores, variance = _folds(X, is_new, units), [], 0.0
    for fold in range(FOLDS):
        held, teller = folds == fold, HistGradientBoostingClassifier(**_settings(len(X)))
        known = X.loc[:, X[~held].notna().any()]
        said = np.zeros(held.sum())
        if known.shape[1]:
            said = teller.fit(known[~held], is_new[~held]).decision_function(known[held])
        y = is_new[held]
        scores.append(auc(y, said, 1))
        places = stats.rankdata(said) - (len(y) + 1) / 2
        pulls = places * (y - y.mean())
        sizes = np.bincount(y, minlength=2)
        # Mann and Whitney's variance, which allows for ties.
        spread = places.var(ddof=1) / (len(y) * sizes.prod())
        variance += spread * _bunching(pulls, None if units is None else units[held])
    # Each pair of folds meets twice, once in each role, which can double the variance.
    reach = -special.ndtri(RISK / 2) * np.sqrt(2 * variance) / FOLDS
    return float(np.mean(scores)), (float(max(0.5 - reach, 0)), float(min(0.5 + reach, 1)))


def _settings(rows: int) -> dict[str, Any]:
    leaf = int(np.clip(rows // 20, 3, 50))
    return {"max_iter": 40, "max_depth": 3, "min_samples_leaf": leaf, "early_stopping": False}


def _folds(X: pd.DataFrame, is_new: np.ndarray, units: Any) -> np.ndarray:
    """Deal out whole groups. A row that is in both tables stays in one fold with its copy."""
    if units is None:
        keys = pd.util.hash_pandas_object(X, index=False)
        copy = keys.groupby([keys, is_new]).cumcount()
        units = keys.groupby([keys, copy]).ngroup().to_numpy()
    side = np.sign(np.bincount(units, is_new)) - np.sign(np.bincount(units, 1 - is_new))
    order = np.lexsort([np.random.default_rng(0).permutation(len(side)), abs(side) * 3 + side])
    return order.argsort()[units] % FOLDS
