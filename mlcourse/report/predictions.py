"""Reading models' labels, probabilities or numbers out of a table, beside the truth."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd

from mlcourse.evaluation.inputs import column
from mlcourse.evaluation.metrics import Metric

MAX_CLASSES = 1000
ROUNDING = 0.005  # in each probability; files often hold only two decimals


@dataclass(frozen=True)
class Said:
    """What one model said of each row, in every form that its columns allow."""

    predictions: np.ndarray | None = None
    scores: np.ndarray | None = None
    probabilities: np.ndarray | None = None
    note: str = ""

    def as_taken_by(self, metric: Metric, name: str) -> np.ndarray:
        if (values := getattr(self, metric.uses)) is not None:
            return values
        if self.predictions is not None:
            raise ValueError(
                f"{metric.name} needs {metric.uses}, but {name!r} holds labels. Name a column of "
                "probabilities, or use a metric of labels, such as accuracy or f1."
            )
        assert self.scores is not None
        raise ValueError(
            f"{name!r} runs from {self.scores.min():g} to {self.scores.max():g}, so it holds "
            f"neither labels nor probabilities, and {metric.name} cannot score it. Divide "
            "percentages by 100, or use auc, which needs only the order."
        )


def named(table: pd.DataFrame, name: Any) -> pd.Series:
    """A column, or an error that offers the nearest name."""
    if name not in list(table.columns):
        near = get_close_matches(str(name), map(str, table.columns), n=1)
        offer = f"Did you mean {near[0]!r}?" if near else f"Choose from {list(table)[:30]}."
        raise ValueError(f"There is no column {name!r}. {offer}")
    if isinstance(values := table[name], pd.DataFrame):
        raise ValueError(f"Two columns are called {name!r}. Rename one.")
    return values


def filled(table: pd.DataFrame, name: Any) -> np.ndarray:
    """A column with no gaps, as an array."""
    if (gaps := named(table, name).isna().to_numpy()).any():
        raise ValueError(
            f"{name!r} has no value in {gaps.sum():,} of {len(gaps):,} rows, first in row "
            f"{gaps.argmax() + 1:,} below the header. Fill them in, or drop those rows and say "
            "so: the cases that a model skips are often the hard ones."
        )
    return column(table[name], repr(name))


def classes_in(y: np.ndarray, name: Any, metric: Metric) -> np.ndarray | None:
    """The sorted classes of the truth, or None if it is a number."""
    words, fractions = y.dtype.kind not in "iufb", y.dtype.kind == "f" and (y % 1).any()
    if metric.task == "numbers" and words:
        raise ValueError(f"{metric.name} is for numbers, but {name!r} holds words: {str(y[0])!r}.")
    if metric.task == "classes" and fractions:
        raise ValueError(f"{metric.name} is for classes, but {name!r} holds fractions.")
    if metric.task == "numbers" or fractions:
        return None
    classes = np.sort(pd.unique(y)).astype(y.dtype)
    if metric.task is None and metric.uses == "predictions" and not words and len(classes) > 2:
        return None
    if len(classes) < 2:
        raise ValueError(f"{name!r} holds only {classes.tolist()[0]!r}. It needs two classes.")
    if len(classes) > MAX_CLASSES:
        raise ValueError(f"{name!r} has {len(classes):,} classes. The limit is {MAX_CLASSES:,}.")
    if words and (keys := pd.Index(classes).str.strip().str.casefold()).has_duplicates:
        twins = classes[keys.duplicated(keep=False)].tolist()
        raise ValueError(f"{name!r} spells a class in several ways: {twins}. Make them the same.")
    return classes


def models_in(
    table: pd.DataFrame, predicted: Any, classes: np.ndarray | None
) -> dict[str, list[Any]]:
    """Each model's columns. Columns such as ``p_cat`` and ``p_dog``, one a class, are one model."""
    labels = [] if classes is None else classes.tolist()
    if isinstance(predicted, Mapping):
        return {name: _in_order(columns, labels) for name, columns in predicted.items()}
    names, models = listed(predicted), {}
    if not names or len(set(names)) < len(names):
        raise ValueError(f"Name each column of predictions once, not {names}.")
    while names:
        stem, columns = _family(names, labels)
        name = stem.rstrip("_ .:-") or "model"
        if not any(_are_fractions(table, each) for each in columns):
            name, columns = str(names[0]), names[:1]
        models[name if name not in models else str(names[0])] = columns
        names = [each for each in names if each not in columns]
    return models


def _family(names: list[Any], labels: list[Any]) -> tuple[str, list[Any]]:
    """The first name and its like for the other classes, in their order, and what they share."""
    ends = [str(label).removesuffix(".0") for label in labels]
    first, found = str(names[0]), {str(name): name for name in names}
    for stem in (first.removesuffix(end) for end in ends if first.endswith(end)):
        if all(stem + end in found for end in ends):
            return stem, [found[stem + end] for end in ends]
    return "", []


def _in_order(columns: Any, labels: list[Any]) -> list[Any]:
    if isinstance(columns, Mapping) and set(columns) == set(labels):
        return [columns[label] for label in labels]
    if not isinstance(columns, Mapping):
        if len(names := listed(columns)) == 1:
            return names
        if len(family := _family(names, labels)[1]) == len(names):
            return family
    raise ValueError(
        f"Which of {columns} is for which class? End each name in its class, or give a dict "
        f"from each of {labels} to its column."
    )


def listed(names: Any) -> list[Any]:
    several = isinstance(names, Sequence | pd.Index | np.ndarray) and not isinstance(names, str)
    return list(names) if several else [names]


def _are_fractions(table: pd.DataFrame, name: Any) -> bool:
    return named(table, name).dtype.kind == "f" and bool((table[name] % 1).any())


def read(
    table: pd.DataFrame, columns: list[Any], classes: np.ndarray | None, positive: Any
) -> Said:
    """One model's predictions, from its column, or its column for each class in sorted order."""
    name, values = columns[0], filled(table, columns[0])
    words = values.dtype.kind not in "iufb"
    if classes is None:
        if words or len(columns) > 1:
            raise ValueError(f"The truth is a number, so {name!r} must be one column of numbers.")
        return Said(values.astype(float))
    if len(columns) > 1:
        return _from_probabilities(_probabilities(table, columns, classes), classes, positive)
    if words and classes.dtype.kind not in "iufb":
        values = _spelt_like(classes, values)
    known = pd.Series(values).isin(classes).to_numpy()
    if known.all() and words == (classes.dtype.kind not in "iufb"):
        return Said(values)
    if words or not (values % 1).any() and (len(classes) > 2 or len(pd.unique(values)) <= 2):
        return _with_strangers(name, values, known, classes)
    if len(classes) > 2:
        raise ValueError(
            f"{name!r} holds fractions, but there are {len(classes)} classes. Give a column of "
            f"probabilities for each, named as in {[f'p_{c}' for c in classes.tolist()[:3]]}."
        )
    if positive is None:
        raise ValueError(
            f"Which class is {name!r} the probability of? "
            f"Pass positive= with one of {classes.tolist()}."
        )
    if values.min() < 0 or values.max() > 1:
        return Said(scores=values.astype(float))
    chances = np.where(classes == positive, values[:, None], 1 - values[:, None])
    return _from_probabilities(chances.astype(float), classes, positive)


def _spelt_like(classes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Labels in the truth's spelling, where they differ from it only in case or outer spaces."""
    spelling = {label.strip().casefold(): label for label in classes.tolist()}
    codes, found = pd.factorize(labels)
    return np.array([spelling.get(str(label).strip().casefold(), label) for label in found])[codes]


def _with_strangers(name: Any, labels: np.ndarray, known: np.ndarray, classes: np.ndarray) -> Said:
    """Labels that the truth never has count as wrong, unless they look like a slip of coding."""
    strangers = pd.unique(labels[~known]).tolist() or labels[:1].tolist()
    spellings = {str(label).strip().casefold() for label in classes.tolist()}
    misspelt = any(str(label).strip().casefold() in spellings for label in strangers)
    never_said = not set(classes.tolist()) <= set(pd.unique(labels).tolist())
    if misspelt or not known.any() or (never_said and labels.dtype.kind in "iuf"):
        raise ValueError(
            f"{name!r} has labels such as {strangers[:3]}, but the true classes are "
            f"{classes.tolist()[:10]}. Use the same labels in both."
        )
    note = f"In {(~known).sum():,} rows, {name!r} gives a label that is no class, such as "
    return Said(labels, note=f"{note}{strangers[0]!r}. It counts as wrong.")


def _probabilities(table: pd.DataFrame, columns: list[Any], classes: np.ndarray) -> np.ndarray:
    chances = np.column_stack([filled(table, name) for name in columns])
    if len(columns) != len(classes) or chances.dtype.kind not in "iuf":
        raise ValueError(f"{columns} must hold a probability for each of {classes.tolist()}.")
    sums = chances.sum(axis=1)
    odd = (abs(sums - 1) > min(ROUNDING * len(columns), 0.05) + 1e-9) | (chances < 0).any(axis=1)
    if odd.any():
        raise ValueError(
            f"The probabilities from {columns[0]!r} to {columns[-1]!r} must be positive and sum "
            f"to 1, but in row {odd.argmax() + 1:,} below the header they sum to "
            f"{sums[odd][0]:.3g}. Are they logits or percentages? Is there a class that the truth "
            "never holds? Then give the model's labels. If each column is a model of its own, "
            "give it a name that does not end in a class."
        )
    return chances / sums[:, None]


def _from_probabilities(chances: np.ndarray, classes: np.ndarray, positive: Any) -> Said:
    scores = None if positive is None else chances[:, classes == positive][:, 0]
    return Said(classes[chances.argmax(axis=1)], scores, chances)


def blind_rule(
    y: np.ndarray, classes: np.ndarray | None, positive: Any, metric: Metric
) -> tuple[str, Said]:
    """The best of the rules that say the same of every row, and its name."""
    if classes is None:
        rules = {"always the mean": y.mean(), "always the median": np.median(y)}
    else:
        counts = pd.Series(y).value_counts().reindex(classes)
        if metric.uses != "predictions":
            shares = np.tile(counts / len(y), (len(y), 1))
            return "always the same probability", _from_probabilities(shares, classes, positive)
        labels = [*counts.nlargest(2).index, *([] if positive is None else [positive])]
        rules = {f"always {label}": label for label in labels}
    sign = 1 if metric.greater_is_better else -1
    scores = [sign * metric.function(y, np.full(len(y), value)) for value in rules.values()]
    name = list(rules)[np.nan_to_num(scores, nan=-np.inf).argmax()]
    return name, Said(np.full(len(y), rules[name]))
