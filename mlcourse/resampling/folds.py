"""Fold counts, splitters and lists of splits, checked and kept whole by group."""

import warnings
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    StratifiedGroupKFold,
    StratifiedKFold,
)
from sklearn.utils import _safe_indexing  # documented, despite its name

Split = tuple[np.ndarray, np.ndarray]
MAX_BYTES = 500_000_000  # of row positions, which leaves a 2 GB machine room for the predictions
ROOMY_POSITIONS = 10_000_000  # up to here they keep NumPy's usual 8 bytes each


def draw(cv: Any, X: Any, y: np.ndarray, groups: Any, *, stratify: bool, seed: Any) -> list[Split]:
    """The splits meant by a fold count, a splitter or a list of (train, test) positions."""
    if isinstance(cv, Integral):
        cv = _k_fold(int(cv), y, groups, stratify, seed)
    if isinstance(cv, str) or not (hasattr(cv, "split") or np.iterable(cv)):
        raise TypeError(
            f"cv must be a fold count, a splitter or a list of (train, test) rows, not {cv!r}."
        )
    if hasattr(cv, "split"):
        with warnings.catch_warnings():
            # The splits themselves are checked for divided groups below.
            warnings.filterwarnings("ignore", "The groups parameter is ignored")
            kind = _position_type(cv.get_n_splits(X, y, groups), len(y))
            splits = [_checked(split, len(y), kind) for split in cv.split(X, y, groups)]
    else:
        splits = [_checked(split, len(y), None) for split in cv]
    if not splits:
        raise ValueError("cv gave no splits. A generator can be used only once: keep it in a list.")
    if groups is not None and divides(splits, np.asarray(groups)):
        raise ValueError(
            "These splits ignore groups: a group has rows on both sides. "
            "Pass a fold count as cv, or a splitter such as GroupKFold."
        )
    return splits


def _position_type(count: int, n: int) -> np.dtype:
    """A kind of whole number in which this many splits of n rows fit into memory."""
    if count * n <= ROOMY_POSITIONS:
        return np.dtype(int)
    kind = np.dtype(np.int16 if n <= np.iinfo(np.int16).max else np.int32)
    if count * n > (limit := MAX_BYTES // kind.itemsize):
        raise ValueError(
            f"{count:,} splits of {n:,} rows pass the limit of {limit:,} "
            "splits times rows. Use fewer splits, such as cv=10."
        )
    return kind


def _k_fold(k: int, y: np.ndarray, groups: Any, stratify: bool, seed: Any) -> Any:
    units, word = (len(y), "samples") if groups is None else (len(np.unique(groups)), "groups")
    if not 2 <= k <= units:
        raise ValueError(f"cv={k} will not do: it must be from 2 up to the {units} {word}.")
    if not stratify:
        return (KFold if groups is None else GroupKFold)(k, shuffle=True, random_state=seed)
    classes, sizes = np.unique(y, return_counts=True)
    if (size := int(sizes.min())) < k:
        rows = "1 row" if size == 1 else f"{size} rows"
        fewer = f"use cv={size}, " if size > 1 else ""
        raise ValueError(
            f"Class {classes.tolist()[sizes.argmin()]!r} has only {rows}, "
            f"too few for {k} folds: {fewer}find more such rows, or merge or drop the class."
        )
    splitter = StratifiedKFold if groups is None else StratifiedGroupKFold
    return splitter(k, shuffle=True, random_state=seed)


def _checked(split: Any, n: int, kind: np.dtype | None) -> Split:
    if not hasattr(split, "__len__") or len(split) != 2 or np.ndim(split[0]) != 1:
        raise TypeError("Each split must be a pair (train, test) of lists of row positions.")
    train, test = np.asarray(split[0]), np.asarray(split[1])
    for rows in (train, test):
        if not rows.size:
            raise ValueError("A split has no training rows or no test rows. Use fewer folds.")
        if rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() >= n:
            raise ValueError(f"Splits must hold row positions: whole numbers from 0 to {n - 1}.")
    if shared := _on_both_sides(train, test, n):
        raise ValueError(f"Training and test rows overlap: {shared} rows are on both sides.")
    return np.asarray(train, kind), np.asarray(test, kind)


def _on_both_sides(train: np.ndarray, test: np.ndarray, n: int) -> int:
    """How many entries of ``test`` are in ``train``. All are whole numbers below n."""
    return int(np.count_nonzero(np.bincount(train, minlength=n)[test]))


def divides(splits: list[Split], groups: np.ndarray) -> bool:
    """Does any split put one group on both sides?"""
    codes = pd.factorize(groups, use_na_sentinel=False)[0]
    return any(_on_both_sides(codes[train], codes[test], len(codes)) for train, test in splits)


def inner(
    cv: Any, X: Any, y: np.ndarray, groups: Any, copies: Any, *, stratify: bool, seed: Any
) -> list[Split]:
    """Splits for use inside ``fit``, where some rows may be known to be copies of others."""
    if groups is not None or copies is None or isinstance(cv, Integral):
        return draw(cv, X, y, copies if groups is None else groups, stratify=stratify, seed=seed)
    if not hasattr(cv, "split"):
        splits = draw(cv, X, y, None, stratify=stratify, seed=seed)
        if divides(splits, copies):
            raise ValueError("The given splits divide copies of a row. Pass a fold count as cv.")
        return splits
    # The splitter splits the distinct rows, in their original order, and each brings its copies.
    _, first, codes = np.unique(copies, return_index=True, return_inverse=True)
    rows = _safe_indexing(X, first)
    return [
        (_with_copies(train, codes), _with_copies(test, codes))
        for train, test in draw(cv, rows, y[first], None, stratify=stratify, seed=seed)
    ]


def _with_copies(chosen: np.ndarray, codes: np.ndarray) -> np.ndarray:
    times = np.bincount(chosen, minlength=codes.max() + 1)
    return np.repeat(np.arange(len(codes)), times[codes])
