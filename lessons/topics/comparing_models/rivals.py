"""Thousands of studies at once, in which rival workflows are cross-validated on the same rows.

Each rival is scikit-learn's ``NearestCentroid`` on five features of its own, drawn from
``TwoClouds``. Rivals with the same separation are therefore exactly as good as each other.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mlcourse.simulate.worlds import TwoClouds

ROWS, FEATURES, FOLDS = 100, 5, 10
BATCH = 50  # studies at a time, to keep the arrays small


def rival_scores(
    separations: Sequence[float], studies: int = 1000, repeats: int = 10, seed: Any = 0
) -> np.ndarray:
    """Accuracies by rival, study and split. A study is repeated ten-fold on 100 new rows.

    >>> rival_scores([1, 1], studies=3, repeats=2).shape
    (2, 3, 20)
    """
    if studies < 1 or repeats < 1:
        raise ValueError(f"studies and repeats must be 1 or more, not {studies} and {repeats}.")
    rng = np.random.default_rng(seed)
    # Rows come in random order, so every study can use the same row positions as its folds.
    tests = np.concatenate([rng.permutation(ROWS).reshape(FOLDS, -1) for _ in range(repeats)])
    y = rng.integers(2, size=(studies, ROWS))
    scores = np.empty((len(separations), studies, len(tests)))
    for rival, separation in zip(scores, separations):
        centre = TwoClouds(FEATURES, separation).centre
        X = rng.normal(size=(studies, ROWS, FEATURES)) + (2 * y - 1)[..., None] * centre
        rival[:] = centroid_scores(X, y, tests)
    return scores


def centroid_scores(X: np.ndarray, y: np.ndarray, tests: np.ndarray) -> np.ndarray:
    """Accuracy by study and split, for stacks of X and y. ``tests`` has each split's test rows."""
    trains = np.ones((len(tests), y.shape[1]))
    np.put_along_axis(trains, tests, 0, axis=1)
    scores = np.empty((len(y), len(tests)))
    for start in range(0, len(y), BATCH):
        batch = slice(start, start + BATCH)
        rows, classes = X[batch], y[batch]
        members = [(classes == label)[..., None].astype(float) for label in (0, 1)]
        centre0, centre1 = (trains @ (rows * own) / (trains @ own) for own in members)
        # The boundary lies halfway between the centres, square to the segment that joins them.
        slopes = centre1 - centre0
        halfway = (slopes * (centre0 + centre1)).sum(axis=2, keepdims=True) / 2
        along = np.take_along_axis(slopes @ rows.swapaxes(1, 2), tests[None], axis=2)
        scores[batch] = ((along > halfway) == classes[:, tests]).mean(axis=2)
    return scores
