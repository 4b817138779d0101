"""The placebo test of one notebook or script."""

import ast
import tokenize
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import count
from pathlib import Path
from time import monotonic
from typing import Any

from joblib import cpu_count
from tqdm import tqdm

from mlcourse.course.files import CourseError, read
from mlcourse.placebo.judging import MOST_RUNS, Run, Trial
from mlcourse.placebo.verdict import Verdict, broken, cannot_tell, conclude
from mlcourse.running import Outcome, Runner

JOB = "mlcourse.placebo.job:run"
KINDS = (".ipynb", ".py")
MOST_WORKERS = 4  # most verdicts need no more runs, and each worker loads the libraries anew
ALONE = 3  # seconds. A test that is over so soon is not worth a second worker's start.
# Imported once, and not in each run, if the code names them. Others may not survive a fork.
SLOW_TO_IMPORT = ("sklearn", "scipy", "matplotlib", "seaborn", "statsmodels", "imblearn", "xgboost")


@dataclass(frozen=True)
class Options:
    targets: list[str]
    group: str | None = None
    runs: int = MOST_RUNS
    seconds: int = 600
    megabytes: int = 4000
    accept_risk: bool = False


def cells_of(path: Path) -> list[tuple[str, str]]:
    """Each piece of code with its label. Cells are counted from the top, text cells too."""
    if path.suffix.lower() == ".ipynb":
        cells = enumerate(read(path)["cells"], start=1)
        return [(f"cell {n}", cell["source"]) for n, cell in cells if cell["cell_type"] == "code"]
    if path.suffix.lower() != ".py":
        raise CourseError(f"{path.name} is not a notebook (.ipynb) or a script (.py).")
    with tokenize.open(path) as file:
        return [("", file.read())]


def _libraries(cells: list[tuple[str, str]]) -> Iterator[str]:
    for line in (line.strip() for _, source in cells for line in source.splitlines()):
        if line.startswith(("import ", "from ")):
            with suppress(SyntaxError):
                (node,) = ast.parse(line).body[:1]
                names = [alias.name for alias in getattr(node, "names", [])]
                modules = [node.module or ""] if isinstance(node, ast.ImportFrom) else names
                yield from (name for name in modules if name.split(".")[0] in SLOW_TO_IMPORT)


def examine(path: Path, folder: Path, options: Options, quiet: bool = False) -> Verdict:
    """Run the file as it is, and then on a shuffled target, each time in a copy of ``folder``."""
    cells, inside = cells_of(path), path.relative_to(folder)
    with Runner(
        JOB,
        folder=folder,
        start=str(inside.parent),
        preload=list(dict.fromkeys(_libraries(cells))),
        seconds=options.seconds,
        megabytes=options.megabytes,
        workers=min(cpu_count(), MOST_WORKERS),
        accept_risk=options.accept_risk,
    ) as runner:
        return judge(runner, inside, cells, options, quiet)


def judge(
    runner: Runner, file: Path, cells: list[tuple[str, str]], options: Options, quiet: bool = False
) -> Verdict:
    """The runs are weighed in order, so the verdict does not depend on the number of cores."""
    order = {"name": file.name, "depth": len(file.parts) - 1, "cells": cells}
    order |= {"targets": options.targets, "group": options.group}

    def start(seed: int | None, pools: dict[str, Any]) -> Future[Outcome]:
        return runner.submit(order | {"seed": seed, "pools": pools})

    def at_once() -> int:
        return runner.workers if monotonic() >= alone_until else 1

    alone_until = monotonic() + ALONE
    hidden = quiet or None  # None shows the count only in a terminal, and keeps it out of logs
    with tqdm(desc=file.name, unit=" runs", leave=False, disable=hidden) as counter:
        first = start(None, {})
        wait([first], ALONE)
        waiting = deque(start(seed, {}) for seed in range(at_once() - 1))
        real = _value(first.result())
        counter.update()
        if why := _nothing_to_shuffle(real["table"], options):
            return cannot_tell(why, broken([real]))
        if pools := real["table"]["pools"]:  # the early runs did not know of the other files
            waiting.clear()
        trial, seeds = Trial(real, options.runs), count(len(waiting))
        while not trial.is_settled:
            while len(waiting) < at_once():
                waiting.append(start(next(seeds), pools))
            trial.add(_value(waiting.popleft().result()))
            counter.update()
    verdict = conclude(trial)
    if verdict.at:
        label, line = verdict.at
        text = "".join(dict(cells)[label].split("\n")[line - 1 : line])
        verdict.notes.insert(0, f"The line is: {text.strip()[:200]}")
    for asked, found in real["table"]["moved"].items():
        verdict.notes.append(f"There is no {asked} here, so the project's {found} was read.")
    return verdict


def _value(outcome: Outcome) -> Run:
    if outcome.problem:
        raise CourseError(f"The run did not finish. {outcome.problem}")
    return outcome.value


def _nothing_to_shuffle(table: dict[str, Any], options: Options) -> str:
    if not table["rows"]:
        wanted, why = (
            options.targets[0],
            f"The target {' or '.join(map(repr, options.targets))} was never loaded.",
        )
    elif options.group is not None and not table["groups"]:
        wanted, why = options.group, f"The table with the target has no column {options.group!r}."
    elif options.group in table["names"] or table["groups"] == 1:
        return f"{options.group!r} must hold several groups, and cannot be the target itself."
    else:
        return ""
    if not table["columns"]:
        return f"{why} No table came from pandas, scikit-learn or mlcourse."
    plain = {name.strip().lower(): name for name in table["columns"]}
    if near := get_close_matches(wanted.lower(), plain, n=1, cutoff=0.8):
        return f"{why} Did you mean {plain[near[0]]!r}?"
    names = list(map(repr, table["columns"]))
    listed = names if len(names) <= 12 else [*names[:6], "...", *names[-6:]]
    return f"{why} Use its name as it is loaded: {', '.join(listed)}."
