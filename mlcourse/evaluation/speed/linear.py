"""Sweeps of linear models."""

from typing import Any

import numpy as np
from scipy import linalg
from scipy.special import expit

from mlcourse.evaluation.fitting import Fold, Output
from mlcourse.evaluation.speed.conditions import StepAside, distinct_rows, plain_fit, require
from mlcourse.learners.elastic_net import logistic_path
from mlcourse.learners.linear import two_classes

NEAR_TIE = 1e-7  # where the solver started can decide which of two scores this close is higher


def least_squares(models: list[Any], fold: Fold, wanted: tuple[str, ...]) -> list[Output]:
    """Solve the normal equations, which is quicker than scikit-learn's SVD."""
    X, y = fold.X_train, fold.y_train
    require(len(X) > X.shape[1])
    centre = X.mean(axis=0)
    centred = X - centre
    gram = centred.T @ centred
    factor, failed = linalg.lapack.dpotrf(gram)
    # These equations square the condition number, so nearly collinear columns need the SVD.
    require(not failed and linalg.lapack.dpocon(factor, np.abs(gram).sum(axis=0).max())[0] > 1e-9)
    slopes = linalg.cho_solve((factor, False), centred.T @ (y - y.mean()), check_finite=False)
    return [{"predict": (fold.X_test - centre) @ slopes + y.mean()}] * len(models)


def elastic_net(models: list[Any], fold: Fold, wanted: tuple[str, ...]) -> list[Output]:
    """Start each penalty's solution from the one before. A near tie is fitted plainly."""
    classes, second = two_classes(fold.y_train)
    penalties = [(model.alpha, model.l1_ratio) for model in models]
    try:
        intercepts, slopes = logistic_path(fold.X_train, second, penalties)
    except ValueError as error:  # a penalty that is invalid, or that did not converge from here
        raise StepAside from error
    scores = slopes @ fold.X_test.T + intercepts[:, None]
    close = np.abs(scores).min(axis=1) < NEAR_TIE
    if wanted != ("predict",):  # the order of the rows may count too
        asked, which, _ = distinct_rows(fold.X_test)
        gaps = np.diff(np.sort(scores[:, asked]))
        close |= (gaps < NEAR_TIE).any(axis=1) & slopes.any(axis=1)
        scores = scores[:, asked[which]]  # so that identical rows tie exactly
    chances = expit(np.stack([-scores, scores], axis=-1))
    return [
        plain_fit(model, fold, wanted)
        if unsure
        else {"predict": classes[(s > 0).astype(int)], "decision_function": s, "predict_proba": p}
        for model, unsure, s, p in zip(models, close, scores, chances)
    ]
