"""Sweeps of models that work from the distances between rows: find those only once."""

from numbers import Real
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.metrics import euclidean_distances

from mlcourse.evaluation.fitting import Fold, Output
from mlcourse.evaluation.speed.conditions import amounts, as_output, counts, require

MAX_KERNEL_ROWS = 2000  # beyond this, libsvm gains by computing only the columns it needs
TIE = 1e-9  # rounding decides the sign of a score this near 0
CLOSE_CALL = 0.005  # five times libsvm's tolerance: a score this near 0 could have either sign


def rbf_kernel(models: list[Any], fold: Fold, wanted: tuple[str, ...]) -> list[Output]:
    """Labels from one kernel per gamma. With two classes, repeated rows become weights.

    Scores would differ from libsvm's in the last digits, which can reorder them, so this
    serves only labels.
    """
    X, y, new = fold.X_train.astype(float), fold.y_train, fold.X_test.astype(float)
    require(wanted == ("predict",) and len(X) + len(new) <= MAX_KERNEL_ROWS and X.var() > 0)
    named = {"scale": 1 / (X.shape[1] * X.var()), "auto": 1 / X.shape[1]}
    gammas = [named.get(model.gamma, model.gamma) for model in models]
    require(all(isinstance(gamma, Real) for gamma in gammas) and min(amounts(models, "C")) > 0)
    # Rows far from 0, or all close together, leave libsvm's own kernel to rounding error.
    require(max(gammas) * np.square(np.r_[X, new]).sum(axis=1).max() < 1e3)
    require(min(gammas) * X.var(axis=0).sum() > 1e-4)
    classes, codes = np.unique(y, return_inverse=True)
    kept, weights = _distinct_rows(X, codes)
    if not (merged := len(classes) == 2 and len(kept) < len(X)):
        kept, weights = np.arange(len(X)), np.ones(len(X))
    distances = euclidean_distances(np.r_[X[kept], new], X[kept], squared=True)
    # The seed matters only for probabilities, and a generator saves making one for each fit.
    solver = clone(models[0]).set_params(
        kernel="precomputed", random_state=np.random.RandomState(0)
    )
    outputs: list[Output] = [{} for _ in models]
    kernel = np.empty_like(distances)
    for gamma in set(gammas):
        np.exp(np.multiply(-gamma, distances, out=kernel), out=kernel)
        for i in np.flatnonzero(np.equal(gammas, gamma)):
            solver.C = models[i].C
            solver.fit(kernel[: len(kept)], codes[kept], weights)
            chosen = _sure_classes(solver, kernel[len(kept) :], weights, merged)
            if chosen is None:
                outputs[i] = {"predict": clone(models[i]).fit(X, y).predict(new)}
            else:
                outputs[i] = {"predict": classes[chosen]}
    return outputs


def _distinct_rows(X: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each distinct row is first found, and how often it comes."""
    table = np.ascontiguousarray(np.c_[X, codes])
    as_bytes = table.view(f"V{table.itemsize * table.shape[1]}")  # quicker to sort than rows
    return np.unique(as_bytes, return_index=True, return_counts=True)[1:]


def _sure_classes(solver: Any, kernel: np.ndarray, weights: np.ndarray, merged: bool) -> Any:
    """The class of each new row, or None if a plain fit might decide otherwise."""
    if len(solver.classes_) > 2:
        solver.decision_function_shape = "ovo"  # a score for each pair of classes
        return (
            solver.predict(kernel) if np.abs(solver.decision_function(kernel)).min() > TIE else None
        )
    duals = solver.dual_coef_[0]
    scores = kernel[:, solver.support_] @ duals + solver.intercept_[0]
    # Merged rows take the solver down another path, to an answer within its tolerance, provided
    # that some row's weight is clear of its limits. Otherwise nothing pins the intercept down.
    shares = np.abs(duals) / (solver.C * weights[solver.support_])
    if merged and not ((shares > 0.01) & (shares < 0.99)).any():
        return None
    return (
        (scores > 0).astype(int) if np.abs(scores).min() > (CLOSE_CALL if merged else TIE) else None
    )


def neighbours(models: list[Any], fold: Fold, wanted: tuple[str, ...]) -> list[Output]:
    """Find the most neighbours that any candidate needs, and count the first k of them."""
    X, y, new = fold.X_train, fold.y_train, fold.X_test
    ks = counts(models, "n_neighbors")
    require(max(ks) < len(X))
    model = clone(models[0]).set_params(n_neighbors=max(ks)).fit(X, y)
    distances, rows = model.kneighbors(new, min(max(ks) + 8, len(X)))
    targets, voting = y[rows], is_classifier(model)
    rounding = 1e-7 * np.linalg.norm(np.r_[X, new], axis=1).max()
    unsafe = _ties_that_matter(distances, targets, rounding)
    sums = np.cumsum(targets[..., None] == model.classes_ if voting else targets, axis=1)
    outputs = []
    for candidate, k in zip(models, ks):
        values = sums[:, k - 1] / k
        if unsafe[:, k - 1].any():  # how a tie is broken can depend on the other rows asked about
            plain = clone(candidate).fit(X, y)
            values = plain.predict_proba(new) if voting else plain.predict(new)
        outputs.append(as_output(model, values))
    return outputs


def _ties_that_matter(distances: np.ndarray, targets: np.ndarray, rounding: float) -> np.ndarray:
    """For each row and k: do the k-th and next neighbours lie in a tie of unlike targets?"""
    tied = np.diff(distances, axis=1) <= rounding
    # Number the runs of tied neighbours, right through the table.
    starts_a_run = np.c_[np.ones(len(tied), dtype=bool), ~tied]
    run = np.cumsum(starts_a_run).reshape(distances.shape)
    disagree = tied & (targets[:, 1:] != targets[:, :-1])
    is_mixed = np.zeros(run.max() + 1, dtype=bool)
    is_mixed[run[:, 1:][disagree]] = True
    is_mixed[run[:, -1]] = True  # this run may go on past the neighbours that we looked at
    return tied & is_mixed[run[:, :-1]]
