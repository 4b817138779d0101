"""Where we gain least: the share of scikit-learn's own fitting, and two cores."""

import shutil
import subprocess
import time
from collections.abc import Callable
from typing import Any
from unittest.mock import patch

from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestRegressor
from sklearn.model_selection import cross_validate
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeRegressor

from benchmarks.measure import header, row
from benchmarks.workloads import FOREST_SHAPE, lesson_workloads
from mlcourse import evaluate, learners

IN_R = """x <- MASS::Boston[names(MASS::Boston) != "black"]; library(randomForest)
grow <- function(k) { i <- sample(506, 354); predict(randomForest(medv ~ ., x[i, ]), x[-i, ]) }
cat(min(replicate(3, system.time(parallel::mclapply(1:3, grow, mc.cores = 2))[["elapsed"]])))"""


def clock(job: Callable[[], Any]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def share_inside(owner: Any, method: str, job: Callable[[], Any]) -> float:
    original, inside = getattr(owner, method), []

    def timed(*arguments: Any, **options: Any) -> Any:
        start = time.perf_counter()
        result = original(*arguments, **options)
        inside.append(time.perf_counter() - start)
        return result

    with patch.object(owner, method, timed):
        whole = clock(job)
    return sum(inside) / whole


def main() -> None:
    workloads = {workload.name: workload for workload in lesson_workloads()}
    header("Workload", "Inside", "Share of our time")
    for name, owner, method in [
        ("W5 boosting", HistGradientBoostingClassifier, "fit"),
        ("W6 forest", DecisionTreeRegressor, "fit"),
        ("W9 SVM", SVC, "fit"),
    ]:
        share = share_inside(owner, method, workloads[name].ours)
        row(name, f"`{owner.__name__}.{method}`", f"{share:.0%}")

    table, cv = workloads["W6 forest"].table, workloads["W6 forest"].splits
    bag = learners.Bagged(DecisionTreeRegressor(**FOREST_SHAPE), 500)
    forest = RandomForestRegressor(500, **FOREST_SHAPE)
    jobs = [
        lambda: evaluate(bag, *table, cv=cv, metrics="mse", n_jobs=2),
        lambda: cross_validate(forest, *table, cv=cv, n_jobs=2),
    ]
    ours, theirs = (min(clock(job) for _ in range(4)) for job in jobs)  # the first starts workers
    in_r = ""
    if shutil.which("Rscript"):
        printed = subprocess.run(["Rscript", "-e", IN_R], capture_output=True, text=True).stdout
        in_r = f"{float(printed) / ours:.1f}×"
    print()
    header("W6 on two cores (s)", "scikit-learn", "R")
    row(f"{ours:.2f}", f"{theirs / ours:.1f}×", in_r)
