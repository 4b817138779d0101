"""The lessons' heavy jobs, each through mlcourse and through plain scikit-learn."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Self

import numpy as np
from sklearn import ensemble
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import cohen_kappa_score, make_scorer, recall_score
from sklearn.model_selection import GridSearchCV, KFold, RepeatedKFold, ShuffleSplit
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from mlcourse import Bootstrap, data, evaluate, grid, learners, simulate

SCORERS = {
    "mse": "neg_mean_squared_error",
    "mae": "neg_mean_absolute_error",
    "accuracy": "accuracy",
    "auc": "roc_auc",
    "kappa": make_scorer(cohen_kappa_score),
    "sensitivity": make_scorer(recall_score),
}
NUMBERS, CLASSES = ["mse", "mae"], ["accuracy", "kappa"]
# R's nodesize of 5 leaves a node of five rows or fewer unsplit. Its leaves can be smaller.
FOREST_SHAPE = {"max_features": 1 / 3, "min_samples_split": 6}
# Lesson 12's booster. R's gbm has leaves of 10 among half of the rows, which is 20 among all.
BOOSTER = ensemble.HistGradientBoostingClassifier(
    min_samples_leaf=20, max_features=0.5, early_stopping=False, random_state=0
)
STAGES = {"max_depth": [1, 2, 3], "max_iter": [50, 100, 150]}
Grid = dict[str, Any]


@dataclass(frozen=True)
class Workload:
    """Both jobs return each candidate's mean score, which must agree within ``tolerance``."""

    name: str
    ours: Callable[[], Any]
    theirs: Callable[[], Any]
    table: tuple[Any, Any]
    splits: list[Any]
    tolerance: float = 1e-9
    theirs_share: float = 1.0  # of the work, where all of it would take minutes


def search(
    name: str,
    model: Any,
    values: Grid,
    table: tuple[Any, Any],
    cv: Any,
    metrics: list[str],
    peer: tuple[Any, Grid] | None = None,
    tolerance: float = 1e-9,
) -> Workload:
    peer_model, peer_values = peer or (model, values)
    cv = list(cv.split(*table)) if hasattr(cv, "split") else cv
    points = [{k: [v] for k, v in zip(peer_values, p)} for p in product(*peer_values.values())]

    def ours() -> np.ndarray:
        summary = evaluate(grid(model, **values), *table, cv=cv, metrics=metrics).summary()
        return summary.xs(metrics[0], level="metric")["mean"].to_numpy()

    def theirs() -> np.ndarray:
        scoring = {metric: SCORERS[metric] for metric in metrics}
        found = GridSearchCV(peer_model, points, cv=cv, scoring=scoring, refit=False).fit(*table)
        return np.abs(found.cv_results_[f"mean_test_{metrics[0]}"])

    return Workload(name, ours, theirs, table, cv, tolerance)


class HeavyEndsLDA(ClassifierMixin, BaseEstimator):
    """The unstable learner, on scikit-learn's LDA."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        rows = [*range(len(y)), *[X[:, 0].argmin(), X[:, 0].argmax()] * 10]
        self.model_ = LinearDiscriminantAnalysis().fit(X[rows], y[rows])
        self.classes_ = self.model_.classes_
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.model_.predict(X)


class SearchedTree(RegressorMixin, BaseEstimator):
    """The se rule as one would write it in scikit-learn, over 20 penalties."""

    def __init__(self, se: float = 1) -> None:
        self.se = se

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        def simplest(found: dict[str, Any]) -> int:
            means, best = found["mean_test_score"], found["mean_test_score"].argmax()
            return np.argmax(means >= means[best] - self.se * found["std_test_score"][best] / 3)

        self.search_ = GridSearchCV(
            DecisionTreeRegressor(min_samples_split=6, min_samples_leaf=2, random_state=0),
            {"ccp_alpha": np.geomspace(0.1, 1e-4, 20) * y.var()},
            cv=KFold(10, shuffle=True, random_state=0),
            scoring=SCORERS["mse"],
            refit=simplest,
        ).fit(X, y)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.search_.predict(X)


def repeated(times: int) -> RepeatedKFold:
    return RepeatedKFold(n_splits=10, n_repeats=times, random_state=0)


def lesson_workloads() -> Iterator[Workload]:
    """Where the two sides draw different random numbers, the tolerance covers that noise."""
    boston = tuple(part.to_numpy(float) for part in data.load_boston())
    clouds, new = simulate.Outliers().sample(100), simulate.Outliers().sample(2000, seed=1)

    noise, five = simulate.Noise(500).sample(1000), KFold(5, shuffle=True, random_state=0)
    yield search("W1 least squares", LinearRegression(), {}, noise, five, NUMBERS)

    X, y = data.load_noisy_iris()
    iris = scale(X), (y == "virginica").to_numpy(int)
    strengths, mixes = np.array([0.01, 0.05, 0.1, 0.25, 0.5, 0.75]), [0.1, 0.25, 0.5, 0.75, 1]
    saga = LogisticRegression(solver="saga", max_iter=5000, random_state=0)
    yield search(
        "W2 elastic net",
        learners.ElasticNetLogistic(),
        {"alpha": strengths, "l1_ratio": mixes},
        iris,
        Bootstrap(25),
        CLASSES,
        peer=(saga, {"C": 1 / (100 * strengths), "l1_ratio": mixes}),
        tolerance=0.1,  # saga's intercept is wrong when every slope is zero
    )

    def bag_score(bag: Any) -> Callable[[], float]:
        return lambda: bag.fit(*clouds).score(*new)

    ours = learners.Bagged(learners.UnstableLDA(), 400)
    theirs = ensemble.BaggingClassifier(HeavyEndsLDA(), 400, random_state=0)
    yield Workload("W3 bagged LDA", bag_score(ours), bag_score(theirs), clouds, [], 0.03)

    bag, peer = (
        learners.Bagged(DecisionTreeClassifier(), 25),
        ensemble.BaggingClassifier(None, 25, random_state=0),
    )
    yield search("W4 bagged trees", bag, {}, clouds, Bootstrap(25), CLASSES, (peer, {}), 0.03)

    yield search("W5 boosting", BOOSTER, STAGES, clouds, Bootstrap(25), CLASSES)

    bag = learners.Bagged(DecisionTreeRegressor(**FOREST_SHAPE), 500)
    forest, thrice = (
        ensemble.RandomForestRegressor(500, random_state=0, **FOREST_SHAPE),
        ShuffleSplit(3, test_size=0.3, random_state=0),
    )
    yield search("W6 forest", bag, {}, boston, thrice, NUMBERS, (forest, {}), 0.1)

    widths, splits = {"se": [0, 0.25, 0.5, 1, 2]}, list(repeated(8).split(boston[0]))
    pruned = search(
        "W7 se-rule trees", learners.PrunedTreeRegressor(), widths, boston, splits, NUMBERS
    )
    slow = search("", SearchedTree(), widths, boston, splits[:4], NUMBERS)
    yield replace(pruned, theirs=slow.theirs, theirs_share=4 / 80, tolerance=np.inf)

    tree = DecisionTreeRegressor(min_samples_split=20, min_samples_leaf=7, random_state=0)
    sizes = {
        "max_depth": [2, 5, 8],
        "ccp_alpha": np.array([0.01, 0.005, 0.002, 0.001]) * boston[1].var(),
    }
    yield search("W8 trees", tree, sizes, boston, repeated(1), NUMBERS)

    X, y = data.load_biopsy()
    biopsy = X.fillna(X.median()).to_numpy(), (y == "malignant").to_numpy(int)
    svm, costs = (
        make_pipeline(StandardScaler(), SVC()),
        {"svc__C": [1, 5, 10], "svc__gamma": [0.01, 0.001]},
    )
    yield search("W9 SVM", svm, costs, biopsy, Bootstrap(100), ["accuracy", "sensitivity"])

    knn, ks = (
        make_pipeline(StandardScaler(), KNeighborsRegressor()),
        {"kneighborsregressor__n_neighbors": range(1, 51)},
    )
    yield search("W10 neighbours", knn, ks, boston, repeated(5), NUMBERS)
