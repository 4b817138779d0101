"""Does the histogram booster, tuned on W5's grid, score as well as the classic one?

Run ``python -m benchmarks.boosters``.
"""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.stats import sem
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.model_selection import train_test_split

from benchmarks.measure import header, row
from benchmarks.workloads import BOOSTER, STAGES
from mlcourse import Bootstrap, Tuned, data, simulate

CLASSIC = GradientBoostingClassifier(min_samples_leaf=10, subsample=0.5, random_state=0)
ROUNDS = {"max_depth": STAGES["max_depth"], "n_estimators": STAGES["max_iter"]}
FIRST_SEED = 200  # the booster's settings were chosen on other seeds


def drawn(world: Any, rows: int, times: int) -> Iterator[Any]:
    for seed in range(FIRST_SEED, FIRST_SEED + times):
        (X, y), (X_test, y_test) = world.sample(rows, seed), world.sample(2000, seed + 999)
        yield X, X_test, y, y_test


def split(X: Any, y: Any, rows: int) -> Iterator[Any]:
    X, y = np.asarray(X, float), np.asarray(y)
    for seed in range(FIRST_SEED, FIRST_SEED + 10):
        yield train_test_split(X, y, train_size=rows, random_state=seed, stratify=y)


def tune(model: Any, values: Any, parts: Any, seed: int) -> tuple[float, float]:
    """The tuned model's test accuracy, and the CPU seconds that it took."""
    (X, X_test, y, y_test), start = parts, time.process_time()
    tuned = Tuned(model, values, cv=Bootstrap(5, seed), metric="accuracy").fit(X, y)
    return tuned.score(X_test, y_test), time.process_time() - start


def main() -> None:
    (cells, diagnosis), (homes, price) = data.load_biopsy(), data.load_boston()
    tables = {
        "Lesson 12's clouds": drawn(simulate.Outliers(), 100, 40),
        "Other clouds": drawn(simulate.TwoClouds(9, 4), 300, 10),
        "Biopsies": split(cells.fillna(1), diagnosis, 200),
        "Boston, above the median": split(homes, price > price.median(), 250),
        "Breast cancer": split(*load_breast_cancer(return_X_y=True), 150),
    }
    header("Table", "Training sets", "Classic", "Histogram", "Gap (standard error)", "As quick")
    for name, sets in tables.items():
        runs = [
            [*tune(CLASSIC, ROUNDS, parts, seed), *tune(BOOSTER, STAGES, parts, seed)]
            for seed, parts in enumerate(sets, FIRST_SEED)
        ]
        classic, slow, binned, quick = np.transpose(runs)
        gap = f"{np.mean(binned - classic):+.4f} ({sem(binned - classic):.4f})"
        means = f"{classic.mean():.3f}", f"{binned.mean():.3f}"
        row(name, len(runs), *means, gap, f"{slow.sum() / quick.sum():.1f}×")


if __name__ == "__main__":
    main()
