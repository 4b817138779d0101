"""Checks on the rows and targets that callers hand in."""

from collections.abc import Iterable, Sized
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import is_classifier, is_regressor
from sklearn.utils import _safe_indexing  # documented, despite its name

from mlcourse.evaluation.metrics import Metric


def column(values: Any, name: str) -> np.ndarray:
    """One value per row, with no gaps, as a flat array."""
    # NumPy would turn the NaN in a list of words into the word "nan".
    array = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise ValueError(
            f"{name} should be a 1d array, one value per row, not shape {array.shape}."
        )
    if not len(array):
        raise ValueError(f"{name} has no rows (0 samples).")
    if gaps := int(pd.isna(array).sum()):
        raise ValueError(
            f"{name} has {gaps} missing (NaN) of {len(array)} values. Drop those rows."
        )
    if array.dtype == object:
        if len({isinstance(value, str) for value in array}) > 1:
            raise ValueError(f"{name} mixes words and numbers. Make it all one or the other.")
        array = np.array(array.tolist())
    if array.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {name} must hold real numbers or labels.")
    if array.dtype.kind == "f" and (endless := int(np.isinf(array).sum())):
        raise ValueError(f"{name} has {endless} infinite (inf) values. Drop those rows.")
    return array


def target(y: Any) -> np.ndarray:
    """The target as one column, or as several if it has several."""
    if np.ndim(y) == 2 and np.shape(y)[1] > 1:
        return column(np.ravel(y), "y").reshape(np.shape(y))
    return column(y, "y")


def class_order(y: Any) -> list[Any] | None:
    """The classes from low to high, if y is an ordered category of pandas or an Enum of polars."""
    dtype: Any = getattr(y, "dtype", None)
    ordered = getattr(dtype, "ordered", False) or type(dtype).__name__ == "Enum"
    return list(dtype.categories) if ordered else None


def check_aligned(**parts: Any) -> None:
    """Refuse parts whose rows cannot be matched by position."""
    given = {name: part for name, part in parts.items() if part is not None}
    lengths = {name: p.shape[0] if hasattr(p, "shape") else len(p) for name, p in given.items()}
    if len(set(lengths.values())) > 1:
        counts = ", ".join(f"{name} has {n} rows" for name, n in lengths.items())
        raise ValueError(f"Unequal lengths: {counts}.")
    indexed = [(n, p.index) for n, p in given.items() if isinstance(p, pd.Series | pd.DataFrame)]
    for name, index in indexed[1:]:
        first_name, first = indexed[0]
        if not index.equals(first) and index.isin(first).all():
            raise ValueError(
                f"{first_name} and {name} have the same index in another order, so their rows "
                f"do not match. Use {name}.loc[{first_name}.index]."
            )


def table(X: Any) -> Any:
    """X in a form whose rows can be taken by position. A table of any library stays as it is."""
    if sparse.issparse(X):
        return X.tocsr()
    if not isinstance(X, np.ndarray) and getattr(X, "shape", None):
        return X
    if isinstance(X, list | tuple) and len({len(row) for row in X if isinstance(row, Sized)}) > 1:
        return pd.Series(X, dtype=object).to_numpy()  # such as texts, or lists of words
    if (array := np.asarray(X)).ndim == 0:
        raise TypeError(f"X must be a table with a row per case, not {type(X).__name__}.")
    # NumPy would turn the numbers in a list of words and numbers into words.
    return np.asarray(X, dtype=object) if array.dtype.kind == "U" else array


def take(rows: Any, positions: np.ndarray, axis: int = 0) -> Any:
    """A copy of some rows, or with ``axis=1`` of some columns."""
    if isinstance(rows, np.ndarray) and not rows.flags.c_contiguous and not axis:
        return rows[positions]  # `take` would first copy the whole table
    if isinstance(rows, np.ndarray | pd.DataFrame | pd.Series):
        return rows.take(positions, axis=axis)
    return _safe_indexing(rows, positions, axis=axis)


def find_classes(
    y: Any, target: np.ndarray, workflows: dict[str, Any], metrics: Iterable[Metric]
) -> np.ndarray | None:
    """The sorted classes, or None if the target is a number. Refuses a mix of the two tasks."""
    needs = {metric.task: f"the metric {metric.name}" for metric in metrics if metric.task}
    for name, workflow in workflows.items():
        if hasattr(workflow, "__sklearn_tags__"):
            if is_classifier(workflow):
                needs["classes"] = f"the classifier {name}"
            elif is_regressor(workflow):
                needs["numbers"] = f"the regressor {name}"
    if target.dtype.kind not in "iuf" or isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
        needs["classes"] = (
            f"y, which holds class labels such as {target.ravel()[:1].tolist()[0]!r},"
        )
    elif (target % 1).any():
        needs["numbers"] = "y, which holds continuous values,"
    if len(needs) == 2:
        raise ValueError(
            f"Mismatch: {needs['classes']} is for classification, "
            f"but {needs['numbers']} is for regression. Change one of them."
        )
    if "numbers" in needs:
        return None
    classes = np.unique(target)
    if not needs and len(classes) != 2:
        return None
    if len(classes) < 2:
        raise ValueError(f"y has only one class, {classes.tolist()[0]!r}. It needs two or more.")
    return classes


def shared_classes(*columns: np.ndarray) -> np.ndarray:
    """The sorted classes of observed and predicted labels, which must be of one kind."""
    if len({values.dtype.kind in "US" for values in columns}) > 1:
        raise ValueError("Some labels are words and others numbers. Use the same labels in each.")
    classes = np.unique(np.concatenate(columns))
    if classes.dtype.kind == "f" and (classes % 1).any():
        raise ValueError("These are continuous values, such as probabilities. Pass class labels.")
    return classes
