"""What a sweep needs of its inputs, if it is to give the answers of plain fits."""

import sys
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from mlcourse.evaluation.fitting import Fold, Output


class StepAside(Exception):
    """This case needs plain fits."""


def require(condition: Any) -> None:
    if not condition:
        raise StepAside


def numeric(X: Any) -> np.ndarray:
    """X as a dense array of doubles or whole numbers, with no categories, gaps or extremes."""
    if isinstance(X, pd.DataFrame):
        require(X.columns.is_unique and X.columns.inferred_type in ("string", "integer"))
        require(all(isinstance(dtype, np.dtype) for dtype in set(X.dtypes)))
        X = X.to_numpy()
    elif type(X) is getattr(sys.modules.get("polars"), "DataFrame", None):
        require(all(dtype.is_float() or dtype.is_integer() for dtype in X.dtypes))
        X = X.to_numpy()
    require(type(X) is np.ndarray and X.ndim == 2 and X.size)
    require(X.dtype == float or X.dtype.kind in "iub")
    # Some learners round to single precision, each in its own way.
    limit = 1e30 if X.dtype == float else 2**24
    require(-limit < float(X.min()) and float(X.max()) < limit)
    return X


def counts(models: list[Any], parameter: str) -> list[int]:
    found = [getattr(model, parameter) for model in models]
    require(all(isinstance(count, Integral) and int(count) >= 1 for count in found))
    return found


def amounts(models: list[Any], parameter: str) -> list[float]:
    found = [getattr(model, parameter) for model in models]
    require(all(isinstance(amount, Real) and 0 <= float(amount) < np.inf for amount in found))
    return found


def distinct_rows(X: np.ndarray) -> Any:
    """Where each distinct row is first found, which of them each row is, and their counts."""
    table = np.ascontiguousarray(X)
    as_bytes = table.view(f"V{table.itemsize * table.shape[1]}")  # quicker to sort than rows
    return np.unique(as_bytes[:, 0], return_index=True, return_inverse=True, return_counts=True)[1:]


def plain_fit(model: Any, fold: Fold, wanted: tuple[str, ...]) -> Output:
    """For one candidate that is too close to call."""
    fitted = clone(model).fit(fold.X_train, fold.y_train)
    return {method: getattr(fitted, method)(fold.X_test) for method in wanted}


def as_output(model: Any, values: np.ndarray) -> Output:
    """From a regressor's predictions, or from a classifier's probabilities."""
    if not hasattr(model, "classes_"):
        return {"predict": values}
    return {"predict": model.classes_[values.argmax(axis=1)], "predict_proba": values}
