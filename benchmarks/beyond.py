"""Other data, other grids, DataFrames, ten times the rows, and estimators that have no sweep."""

from collections.abc import Iterator

import numpy as np
from sklearn import ensemble
from sklearn.datasets import load_breast_cancer, load_diabetes, load_digits, make_friedman1
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import KFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeRegressor

from benchmarks.measure import chosen, header, peak_megabytes, row
from benchmarks.resampling import race
from benchmarks.workloads import CLASSES, NUMBERS, Workload, search
from mlcourse import Bootstrap, data, simulate


def workloads() -> Iterator[Workload]:
    cv, vowels = KFold(5, shuffle=True, random_state=1), data.load_vowels()[:2]
    diabetes, digits = load_diabetes(return_X_y=True, as_frame=True), load_digits(return_X_y=True)
    costs, ks = {"C": [0.3, 3, 30], "gamma": [0.03, 0.3]}, {"n_neighbors": range(1, 30, 2)}
    forest, tree = (
        ensemble.RandomForestRegressor(random_state=0),
        DecisionTreeRegressor(random_state=0),
    )
    logistic = make_pipeline(StandardScaler(), LogisticRegression(max_iter=500))

    yield search(
        "No sweep: ridge, DataFrame", Ridge(), {"alpha": [0.01, 0.1, 1]}, diabetes, cv, NUMBERS
    )
    yield search("No sweep: one naive Bayes", GaussianNB(), {}, digits, cv, CLASSES)
    yield search(
        "No sweep: logistic pipeline",
        logistic,
        {"logisticregression__C": [0.1, 1]},
        vowels,
        cv,
        CLASSES,
    )
    yield search("No sweep: one forest", forest, {"n_estimators": [40]}, diabetes, cv, NUMBERS)
    yield search("SVM, vowels DataFrame", SVC(), costs, vowels, cv, CLASSES)
    yield search("SVM, digits, two costs", SVC(), {"C": [1, 10]}, digits, cv, CLASSES)
    yield search("Neighbours, vowels DataFrame", KNeighborsClassifier(), ks, vowels, cv, CLASSES)
    yield search("Neighbours, digits (many ties)", KNeighborsClassifier(), ks, digits, cv, CLASSES)
    yield search(
        "Forest sizes, DataFrame", forest, {"n_estimators": [10, 20, 30, 40]}, diabetes, cv, NUMBERS
    )
    for n in (500, 5000):
        curved, clouds = (
            make_friedman1(n, noise=1, random_state=0),
            simulate.TwoClouds(9, 4).sample(n),
        )
        yield search(
            f"Least squares, {2 * n:,} × 500",
            LinearRegression(),
            {},
            simulate.Noise(500).sample(2 * n),
            cv,
            NUMBERS,
        )
        yield search(
            f"Pruning, {n:,} rows",
            tree,
            {"ccp_alpha": np.geomspace(0.011, 1.1, 5)},
            curved,
            cv,
            NUMBERS,
        )
        yield search(f"Neighbours, {n:,} rows", KNeighborsRegressor(), ks, curved, cv, NUMBERS)
        yield search(f"SVM, {n:,} rows", SVC(), costs, clouds, cv, CLASSES)
    clouds = simulate.TwoClouds(9, 4).sample(500)
    yield search("SVM, 500 rows, AUC", SVC(), costs, clouds, cv, ["auc"])
    yield search("SVM, 500 rows, bootstrap", SVC(), costs, clouds, Bootstrap(5), CLASSES)
    X, y = load_breast_cancer(return_X_y=True)
    wide = {"C": [0.1, 1, 10, 100], "gamma": [0.001, 0.01, 0.1, 1, 10]}
    yield search("SVM, 569 rows, 20 candidates", SVC(), wide, (scale(X), y), cv, CLASSES)
    yield search(
        "SVM, 2,400 rows", SVC(), costs, simulate.TwoClouds(9, 4).sample(2400), cv, CLASSES
    )


def main(*only: str) -> None:
    header("Workload", "mlcourse (s)", "GridSearchCV", "Scores", "Peak MB: ours, theirs")
    for workload in (w for w in workloads() if chosen(w.name, only)):
        ours, theirs, _, agreement = race(workload)
        memory = ", ".join(f"{peak_megabytes(job):.1f}" for job in (workload.ours, workload.theirs))
        row(workload.name, f"{ours:.3f}", f"{theirs / ours:.2f}×", agreement, memory)
