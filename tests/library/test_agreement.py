"""`evaluate` gives what `cross_validate` gives, and `Tuned` chooses as `GridSearchCV` does.

AGREEMENT_EXAMPLES sets how many cases are drawn.
"""

import os
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import ensemble, linear_model, neighbors, svm, tree
from sklearn import model_selection as selection
from sklearn.base import clone, is_classifier
from sklearn.decomposition import TruncatedSVD
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MaxAbsScaler, StandardScaler

from mlcourse import Bootstrap, Tuned, grid
from mlcourse.learners import ElasticNetLogistic, PrunedTreeRegressor

SIZES, ALPHAS = {"n_estimators": [1, 3]}, {"ccp_alpha": [0.0, 0.01, 0.05]}
SHAPE = {"max_depth": [1, 3], "min_samples_leaf": [4], "max_features": [1]}
WEIGHED = SHAPE | {"class_weight": ["balanced"], "criterion": ["entropy"]}
STOPPED = {"subsample": [0.6], "n_iter_no_change": [1], "learning_rate": [1.0]}
BINNED = {"min_samples_leaf": [3], "early_stopping": [True], "categorical_features": [None]}
NEAR = {"weights": ["distance"], "p": [1], "algorithm": ["brute"]}
KERNEL = {"max_iter": [15], "class_weight": ["balanced"], "kernel": ["sigmoid"], "tol": [0.5]}
# Each estimator, the values to search, and other settings that it may be given.
MODELS = [
    (linear_model.LinearRegression, {}, {"fit_intercept": [False], "tol": [0.1], "n_jobs": ["x"]}),
    (tree.DecisionTreeClassifier, ALPHAS, WEIGHED),
    (tree.DecisionTreeRegressor, ALPHAS, SHAPE | {"criterion": ["absolute_error"]}),
    (svm.SVC, {"C": [0.05, 1, 30], "gamma": ["scale", 0.1]}, KERNEL),
    (svm.SVC, {"C": [1, 300], "gamma": ["auto", 0.001, 10]}, {}),
    (neighbors.KNeighborsClassifier, {"n_neighbors": [1, 2, 12]}, NEAR),
    (neighbors.KNeighborsRegressor, {"n_neighbors": [1, 2, 12]}, NEAR),
    (ensemble.RandomForestClassifier, SIZES, WEIGHED | {"max_samples": [0.5]}),
    (ensemble.RandomForestRegressor, SIZES, SHAPE | {"bootstrap": [False]}),
    (ensemble.ExtraTreesClassifier, SIZES, WEIGHED),
    (ensemble.ExtraTreesRegressor, SIZES, SHAPE),
    (ensemble.GradientBoostingClassifier, SIZES, SHAPE | STOPPED),
    (ensemble.GradientBoostingRegressor, SIZES, STOPPED | {"loss": ["huber"]}),
    (ensemble.HistGradientBoostingClassifier, {"max_iter": [1, 3]}, BINNED),
    (ensemble.HistGradientBoostingRegressor, {"max_iter": [1, 3]}, BINNED),
    (ensemble.AdaBoostClassifier, SIZES, {"learning_rate": [0.3]}),
    (ElasticNetLogistic, {"alpha": [0.02, 0.2], "l1_ratio": [0, 1]}, {}),
    (PrunedTreeRegressor, {"se": [0, 1]}, {"cv": [3]}),
]
FORMS = {
    "array": np.asarray,
    "table": lambda X: pd.DataFrame(X, columns=list("abc")),
    "float32": np.float32,
    "whole": lambda X: X.round().astype(int),
    "sparse": sparse.csr_array,
    "nullable": lambda X: pd.DataFrame(X).astype("Float64"),
    "category": lambda X: pd.DataFrame(X).astype({0: int}).astype({0: "category"}),
}
EXAMPLES = int(os.environ.get("AGREEMENT_EXAMPLES", 80))
HARD_SEEDS = [466, 784, 1566]  # ties that the last bit of a score, a kernel or a mean decides
SCORERS = {"mse": "neg_mean_squared_error", "accuracy": "accuracy", "roc_auc": "roc_auc"}
SCORERS |= {"brier": "neg_brier_score"}


def draw_case(seed):
    rng = np.random.default_rng(seed)

    def pick(*options):
        return options[rng.integers(len(options))]

    kind, values, settings = MODELS[seed % len(MODELS)]
    model = kind(
        **{key: pick(*options) for key, options in settings.items() if rng.random() < 0.25}
    )
    model.set_params(**{key: 0 for key in model.get_params() if key == "random_state"})
    X = np.c_[rng.integers(6, size=60), rng.normal(size=(60, 2)).round(pick(0, 9))]
    y, metric = np.sin(2 * X[:, 0]) + X[:, 1] + rng.normal(size=60), "mse"
    if is_classifier(model):
        classes = 2 if kind is ElasticNetLogistic else pick(2, 2, 3)
        y = pd.qcut(y, classes, labels=False)
        metric = pick("accuracy", "accuracy", "roc_auc", "brier") if classes == 2 else "accuracy"
        metric = "accuracy" if metric == "brier" and kind is svm.SVC else metric
    X[:, 1:] = X[:, 1:] * pick(1, 1, 1, 1e-8, 1e4) + [0, pick(0, 0, 0, 1.7e9)]
    X = FORMS[pick("array", "table", *FORMS)](X * pick(1, 1, 1, 1, 1e-8))
    steps = pick([], [], [StandardScaler()], [MaxAbsScaler(), TruncatedSVD(2, random_state=0)])
    workflow = Pipeline([*((f"step{i}", step) for i, step in enumerate(steps)), ("model", model)])
    splitters = [selection.KFold(2), selection.ShuffleSplit(2, test_size=20, random_state=seed)]
    splitters += [selection.TimeSeriesSplit(2, test_size=15)]
    # Told which rows are copies, a model with inner folds rightly does better than when not told.
    splitters += [] if kind is PrunedTreeRegressor else [Bootstrap(2, seed)]
    values = {f"model__{key}": options for key, options in values.items()}
    return workflow, values, X, y, pick(*splitters), metric


@pytest.mark.parametrize("seed", sorted({*range(EXAMPLES), *HARD_SEEDS}))
def test_drawn_cases(seed):
    workflow, values, X, y, cv, metric = draw_case(seed)
    candidates, sign = grid(workflow, **values), -1 if SCORERS[metric].startswith("neg") else 1
    with warnings.catch_warnings(action="ignore"):
        try:
            plain = [
                selection.cross_validate(
                    m, X, y, cv=cv, scoring=SCORERS[metric], error_score="raise"
                )
                for m in candidates.values()
            ]
            clone(workflow).set_params(**{k: v[0] for k, v in values.items()}).fit(X, y)
        except (ValueError, TypeError):
            with pytest.raises((ValueError, TypeError, UserWarning)):
                warnings.filterwarnings("error", "(?s).* failed in ")
                Tuned(workflow, values, cv=cv, metric=metric).fit(X, y)
            return
        expected = sign * np.array([each["test_score"] for each in plain])
        tuned = Tuned(workflow, values, cv=cv, metric=metric).fit(X, y)  # which calls evaluate
    ours = tuned.results_.scores[metric].to_numpy().reshape(expected.shape)
    assert ours == pytest.approx(expected, rel=1e-5, abs=1e-7, nan_ok=True)
    means = dict(zip(candidates, sign * expected.mean(axis=1)))
    assert means[tuned.best_name_] == pytest.approx(max(means.values()), rel=1e-5, nan_ok=True)
    if seed % 3 == 0:
        with warnings.catch_warnings(action="ignore"):
            search = selection.GridSearchCV(workflow, values, cv=cv, scoring=SCORERS[metric])
            search.fit(X, y)
        close = [mean for mean in set(means.values()) if np.isclose(mean, search.best_score_, 1e-5)]
        assert tuned.best_params_ == search.best_params_ or len(close) > 1
