"""Sweeps of trees and their ensembles: grow the largest, and read the smaller ones off it."""

from collections.abc import Iterable
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from threadpoolctl import ThreadpoolController

from mlcourse.evaluation.fitting import Fold, Output
from mlcourse.evaluation.speed.conditions import amounts, as_output, counts, require
from mlcourse.learners.pruning import Prunable

WORTH_THREADS = 20_000  # cells; in a smaller table, a booster's threads mostly wait for each other


def tree_pruning(models: list[Any], fold: Fold, wanted: tuple[str, ...]) -> list[Output]:
    # With no penalty, scikit-learn keeps even the splits that gain nothing.
    alphas = [alpha or -1e300 for alpha in amounts(models, "ccp_alpha")]
    model = clone(models[0]).set_params(ccp_alpha=0.0)
    # The rows are checked already, except for the signs that Poisson's criterion needs.
    model.fit(
        fold.X_train.astype(np.float32), fold.y_train, check_input=model.criterion == "poisson"
    )
    tree, rounding = Prunable(model.tree_), 1e-12 * abs(model.tree_.impurity[0])
    # Where a branch sits exactly on a penalty, rounding decides whether it is cut.
    require(not np.isclose(tree.cut_at[:, None], alphas, 1e-9, rounding).any())
    values = model.tree_.value[:, 0] if is_classifier(model) else model.tree_.value[:, 0, 0]
    return [as_output(model, values[leaves]) for leaves in tree.leaves(fold.X_test, alphas)]


def se_rule(models: list[Any], fold: Fold, wanted: tuple[str, ...]) -> list[Output]:
    widths = amounts(models, "se")
    model = clone(models[0]).fit(fold.X_train, fold.y_train, fold.groups, fold.copies)
    leaves = model.grown_.leaves(fold.X_test, [model.penalty_within(se) for se in widths])
    return [{"predict": model.grown_.tree.value[nodes, 0, 0]} for nodes in leaves]


def _stages_at(stages: Iterable[np.ndarray], sizes: list[int]) -> list[np.ndarray]:
    """The stages asked for. A run that stopped early serves larger sizes with its last stage."""
    kept = {}
    for size, stage in enumerate(stages, start=1):
        if size in sizes:
            kept[size] = stage.copy()
    return [kept.get(size, stage) for size in sizes]


@cache
def _openmp() -> Any:
    return ThreadpoolController().select(user_api="openmp")  # finding them outlasts a small fit


def boosting(models: list[Any], fold: Fold, wanted: tuple[str, ...]) -> list[Output]:
    parameter = "max_iter" if hasattr(models[0], "max_iter") else "n_estimators"
    rounds = counts(models, parameter)
    model = clone(models[0]).set_params(**{parameter: max(rounds)})
    with _openmp().limit(limits=1 if fold.X_train.size < WORTH_THREADS else None):
        model.fit(fold.X_train, fold.y_train)
        stages = [_stages_at(getattr(model, f"staged_{m}")(fold.X_test), rounds) for m in wanted]
    return [dict(zip(wanted, stage)) for stage in zip(*stages)]


def forest_sizes(models: list[Any], fold: Fold, wanted: tuple[str, ...]) -> list[Output]:
    sizes = counts(models, "n_estimators")
    model = clone(models[0]).set_params(n_estimators=max(sizes)).fit(fold.X_train, fold.y_train)
    rows = fold.X_test.astype(np.float32)
    method = "predict_proba" if is_classifier(model) else "predict"
    votes = (getattr(tree, method)(rows, check_input=False) for tree in model.estimators_)
    totals = _stages_at(accumulate(votes), sizes)
    return [as_output(model, total / size) for total, size in zip(totals, sizes)]
