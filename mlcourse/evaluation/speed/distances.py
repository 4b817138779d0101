"""Sweeps of models that work from the distances between rows: find those only once."""

from numbers import Real
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier

from mlcourse.evaluation.fitting import Fold, Output
from mlcourse.evaluation.speed.conditions import (
    amounts,
    as_output,
    counts,
    distinct_rows,
    plain_fit,
    require,
)

MAX_KERNEL_ROWS = 2000  # beyond this, libsvm gains by computing only the columns it needs
TIE = 1e-9  # rounding decides the sign of a score this near 0
CLOSE_CALL = 0.005  # five times libsvm's tolerance: a score this near 0 could have either sign
KERNEL_ERROR = 1e-11  # our kernel is within this share of libsvm's, with room to spare
REACH = 1e3  # KERNEL_ERROR holds up to this gamma * |row|²
WORTH_MERGING = 0.55  # with a larger share of distinct rows, close calls cost more than it saves


def rbf_kernel(models: list[Any], fold: Fold, wanted: tuple[str, ...]) -> list[Output]:
    """One kernel serves all the costs of a gamma. A candidate too close to call is fitted plainly.

    For labels of two classes, repeated rows become weights.
    """
    X, y, new = fold.X_train.astype(float), fold.y_train, fold.X_test.astype(float)
    require(len(X) + len(new) <= MAX_KERNEL_ROWS and X.var() > 0)
    named = {"scale": 1 / (X.shape[1] * X.var()), "auto": 1 / X.shape[1]}
    gammas = [named.get(model.gamma, model.gamma) for model in models]
    require(all(isinstance(gamma, Real) for gamma in gammas) and min(amounts(models, "C")) > 0)
    classes, codes = np.unique(y, return_inverse=True)
    ranked = "decision_function" in wanted
    require(len(classes) == 2 or not ranked)
    kept, _, weights = distinct_rows(np.c_[X, codes])
    if ranked or len(classes) > 2 or len(kept) > WORTH_MERGING * len(X):
        kept, weights = np.arange(len(X)), None
    asked, which, _ = distinct_rows(new)  # so that identical rows tie exactly
    distances, longest = _squared_distances(X[kept], new[asked])
    # The seed matters only for probabilities, and a generator saves making one for each fit.
    solver = clone(models[0]).set_params(
        kernel=_as_given, random_state=np.random.RandomState(0), decision_function_shape="ovo"
    )
    outputs: list[Output] = [{} for _ in models]
    kernel, spread = np.empty_like(distances), X.var(axis=0).sum()
    # Rows all close together, or far from 0, leave libsvm's own kernel to rounding error.
    for gamma in {gamma for gamma in gammas if gamma * spread > 1e-4}:
        far = gamma * longest > REACH
        if far and ranked:
            continue
        np.multiply(-gamma, distances, out=kernel)
        if far:
            kernel.clip(-200, 0, out=kernel)  # e⁻²⁰⁰ is as good as 0, and underflow is slow
        np.exp(kernel, out=kernel)
        square, asking = kernel[: len(kept)], kernel[len(kept) :]
        if far and gamma * longest * square.mean() > REACH:  # entries near 0 carry no error
            continue
        # Either may take the solver down another path, to an answer within its tolerance.
        astray = far or weights is not None
        for i in np.flatnonzero(np.equal(gammas, gamma)):
            solver.C = models[i].C
            solver.fit(square, codes[kept], weights)
            if len(classes) > 2:
                chosen = _sure_votes(solver, asking, astray)
                outputs[i] = {} if chosen is None else {"predict": classes[chosen[which]]}
            elif (sure := _sure_scores(solver, asking, astray, weights, ranked)) is not None:
                scores = sure[which]
                outputs[i] = {"predict": classes[(scores > 0) * 1], "decision_function": scores}
    return [output or plain_fit(model, fold, wanted) for model, output in zip(models, outputs)]


def _as_given(kernel: np.ndarray, _: np.ndarray) -> np.ndarray:
    """What ``kernel="precomputed"`` does, without checking the matrix again for every fit."""
    return kernel


def _squared_distances(X: np.ndarray, new: np.ndarray) -> tuple[np.ndarray, float]:
    """From each row of X and then of ``new`` to each row of X, and the largest squared length."""
    rows = np.r_[X, new]
    squares, ones = np.square(rows).sum(axis=1), np.ones(len(rows))
    # |a - b|² = |a|² + |b|² - 2ab, in one matrix product.
    distances = np.c_[squares, ones, -2 * rows] @ np.c_[ones, squares, rows][: len(X)].T
    np.fill_diagonal(distances, 0)
    return distances, squares.max()


def _sure_votes(solver: Any, kernel: np.ndarray, astray: bool) -> np.ndarray | None:
    """The class that wins most pairs, or None if a plain fit might decide otherwise."""
    scores, one_hot = solver.decision_function(kernel), np.eye(len(solver.classes_))
    first, second = np.triu_indices(len(one_hot), 1)
    votes = (scores > 0) @ one_hot[first] + (scores <= 0) @ one_hot[second]
    return votes.argmax(axis=1) if np.abs(scores).min() > (CLOSE_CALL if astray else TIE) else None


def _sure_scores(
    solver: Any, kernel: np.ndarray, astray: bool, weights: Any, ranked: bool
) -> np.ndarray | None:
    """Each new row's score, or None if a plain fit might give other signs or another order."""
    duals, intercept = np.zeros(kernel.shape[1]), solver.intercept_[0]
    duals[solver.support_] = solver.dual_coef_[0]
    scores = kernel @ duals + intercept
    if np.abs(scores).min() <= (CLOSE_CALL if astray else TIE):
        return None
    if astray:
        # Unless some row's weight is clear of its limits, nothing pins the intercept down.
        sizes, limits = np.abs(duals), solver.C * (1 if weights is None else weights)
        return scores if ((sizes > 0.01 * sizes.max()) & (sizes < 0.99 * limits)).any() else None
    if ranked:
        order = scores.argsort()
        sizes = (kernel @ np.abs(duals))[order]
        error = KERNEL_ERROR * sizes + 4 * np.spacing(abs(intercept))
        return scores if (np.diff(scores[order]) > error[1:] + error[:-1]).all() else None
    return scores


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
