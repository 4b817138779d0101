"""The tools for other people's models and code, on tables of many shapes: time and memory.

python -m benchmarks.shapes [the starts of names]

Each job has a process of its own. A function's seconds leave out the imports and the making of its
input, and its peak holds both. A command's figures are those of the whole command.
"""

import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, softmax
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB

from benchmarks.measure import chosen, header, row
from mlcourse import data, placebo, report

LOGS = Path(__file__).parents[1] / "tests" / "reference" / "harness_logs" / "lm_eval"
Job = Callable[[], Any] | list[str]  # a call, or the words of a command
rng = np.random.default_rng(0)


def two_classes(n: int, models: int) -> pd.DataFrame:
    y = rng.integers(2, size=n)
    table = pd.DataFrame(expit(y[:, None] + rng.normal(size=(n, models)))).add_suffix("m")
    return table.assign(y=y, group=rng.integers(n // 4, size=n), slice=rng.integers(10, size=n))


def models(n: int, count: int, **options: Any) -> Job:
    table = two_classes(n, count)
    return lambda: report.assess(table, "y", list(table)[:count], metric="auc", **options).page


def labels(n: int, classes: int) -> Job:
    y, *guesses = rng.integers(classes, size=(3, n))
    a, b = np.where(rng.random((2, n)) < 0.7, y, guesses)
    return lambda: report.assess({"y": y, "a": a, "b": b}, "y", ["a", "b"], metric="macro_f1").page


def chances(n: int, classes: int) -> Job:
    table = pd.DataFrame(softmax(rng.normal(size=(n, classes)), axis=1)).add_prefix("p_")
    names, table = list(table), table.assign(y=np.arange(n) % classes)
    return lambda: report.assess(table, "y", names, metric="macro_auc").page


def command(n: int, columns: int) -> Job:
    for start in range(0, n, 5000):  # in parts, since a child inherits its parent's peak
        two_classes(min(n, 5000), columns).to_csv("a.csv", mode="a", header=not start, index=False)
    return "assess a.csv --observed y --predicted 0m 1m --metric auc --group group".split()  # noqa: SIM905


def logs(count: int, tasks: int, questions: int) -> Job:
    line = json.loads(next(LOGS.glob("*/samples_capitals*")).read_text().splitlines()[0])
    for model, task in np.ndindex(count, tasks):
        log = Path(f"m{model}", f"samples_t{task}_2027-01-01T00-00-00.jsonl")
        log.parent.mkdir(exist_ok=True)
        marks = enumerate((rng.random(questions) < 0.6).tolist())
        log.write_text("\n".join(json.dumps(line | {"doc_id": i, "acc": hit}) for i, hit in marks))
    return lambda: report.leaderboard(data.read_results("."))


def board(n: int, count: int) -> Job:
    marks = pd.DataFrame(rng.random((n, count)) < rng.uniform(0.5, 0.8, count))
    return partial(report.leaderboard, marks)


def judged(n: int) -> Job:
    judge = rng.random(n)
    truth = np.where(np.arange(n) % 20, np.nan, rng.random(n) < judge)
    return partial(report.judged_score, judge, truth, group=np.arange(n) // 4)


def shift(n: int, columns: int, words: bool = False) -> Job:
    names, size = np.array(list("abcdefghijklmnopqrst"), object), (2, n, columns)
    tables = rng.choice(names, size) if words else rng.normal(size=size)
    return partial(report.shift, *map(pd.DataFrame, tables))


def shuffled(n: int, columns: int, classes: int) -> Job:
    def analysis(X: Any, y: Any) -> float:
        return cross_val_score(GaussianNB(), X, y).mean()

    return partial(placebo, analysis, rng.normal(size=(n, columns)), rng.integers(classes, size=n))


JOBS: dict[str, Callable[[], Job]] = {
    "assess, 500 rows, 10 classes": partial(labels, 500, 10),
    "assess, 50,000 rows, 1,000 classes": partial(labels, 50_000, 1000),
    "assess, 10,000 rows, probabilities of 100 classes": partial(chances, 10_000, 100),
    "assess, 20,000 rows, 30 models": partial(models, 20_000, 30),
    "assess, 100,000 rows, 25,000 groups, 10 slices": partial(
        models, 100_000, 3, group="group", slices="slice"
    ),
    "mlcourse assess, 500 rows": partial(command, 500, 2),
    "mlcourse assess, 500,000 rows": partial(command, 500_000, 2),
    "mlcourse assess, 10,000 rows, 300 columns": partial(command, 10_000, 300),
    "logs, 2 models, 200 questions": partial(logs, 2, 1, 200),
    "logs, 6 models, 57 tasks of 250 questions": partial(logs, 6, 57, 250),
    "leaderboard, 100 models, 14,000 questions": partial(board, 14_000, 100),
    "judged_score, 1,000 answers": partial(judged, 1000),
    "judged_score, a million answers": partial(judged, 10**6),
    "shift, 500 rows, 10 columns": partial(shift, 500, 10),
    "shift, 2,000 rows, 1,000 columns": partial(shift, 2000, 1000),
    "shift, 20,000 rows, 100 columns of words": partial(shift, 20_000, 100, words=True),
    "placebo, 200 rows, 10,000 columns": partial(shuffled, 200, 10_000, 2),
    "placebo, 20,000 rows, 200 classes": partial(shuffled, 20_000, 10, 200),
}


def measure(name: str, folder: str) -> None:
    os.chdir(folder)
    if callable(job := JOBS[name]()):
        start = time.process_time()
        job()
        seconds, used = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF)
    else:
        subprocess.run([sys.executable, "-m", "mlcourse", *job], check=True, capture_output=True)
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = used.ru_utime + used.ru_stime
    row(name, f"{seconds:.2g}", used.ru_maxrss // 1024)


def main(*only: str) -> None:
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", TQDM_DISABLE="1")
    header("Job", "CPU seconds", "Peak MB")
    for name in (name for name in JOBS if chosen(name, only)):
        with TemporaryDirectory() as folder:
            (process := get_context("spawn").Process(target=measure, args=(name, folder))).start()
            process.join()


if __name__ == "__main__":
    main(*sys.argv[1:])
