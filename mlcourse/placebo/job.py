"""One run of a notebook or script, real or placebo. This runs inside the isolation."""

import ast
import inspect
import random
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import redirect_stdout, suppress
from io import StringIO
from pathlib import Path
from typing import Any

import numpy as np

from mlcourse.placebo import causes, series
from mlcourse.placebo.loading import Loader
from mlcourse.placebo.patching import Patches
from mlcourse.placebo.recording import Recorder
from mlcourse.running.session import Session

FINISHED = ("", "SystemExit: ", "SystemExit: 0", "SystemExit: None")
MOST_OUTPUT = 10**6  # characters, from the end, in which to look for the best of many tries


def run(session: Session, order: dict[str, Any]) -> dict[str, Any]:
    folder = Path(order["name"]).resolve().parents[order["depth"]]
    loader = Loader(order["targets"], order["group"], order["seed"], order["pools"], folder)
    recorder, patches = Recorder(session.places, lambda: loader.size), Patches()
    loader.install(patches)
    recorder.install(patches, [])
    # Then a split with no seed of its own is the same in every run, and so is the verdict.
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    variables, printed = session.shell.user_ns, StringIO()
    sys.argv = [order["name"]]
    if order["name"].lower().endswith(".py"):
        variables["__file__"] = str(Path(order["name"]).resolve())
    breaks, clues, trees, scorers = list[Any](), list[Any](), list[ast.Module](), set[str]()
    for label, source in order["cells"]:
        session.shell.last_execution_result = None
        with redirect_stdout(printed):
            problem = session.run(_keeping_lines(source), label)
            result = session.shell.last_execution_result
            with suppress(Exception):  # anybody's repr
                print(result and result.result)
        trees.append(tree := _tree(session, source))
        clues += causes.clues(label, tree)
        scorers = causes.scoring_functions(tree, scorers)
        if problem not in FINISHED:
            lines = _lines_of(result and (result.error_before_exec or result.error_in_exec))
            undone = causes.left_undone(tree, lines)
            unreadable = not tree.body and any(word in source for word in causes.SCORING)
            breaks.append(
                {
                    "place": (label, lines[-1]),
                    "problem": problem,
                    "scores": unreadable or causes.takes_a_score(undone, scorers),
                    "data": causes.changes_data(undone, variables),
                    "after": len(recorder.sites),
                }
            )
    for each in breaks:  # a table that no later score reads may stay as it was
        each["data"] &= each["after"] < len(recorder.sites)
    scores = recorder.scores(printed.getvalue()[-MOST_OUTPUT:], loader.originals)
    code = {"breaks": breaks, "clues": clues, "labels": [label for label, _ in order["cells"]]}
    steps = series.steps([*trees, *_own_modules(folder)], order["targets"])
    return {"scores": scores, "steps": steps, "table": loader.summary(), **code}


def _own_modules(folder: Path) -> Iterator[ast.Module]:
    """The code of the project's other files that the run has imported."""
    for module in list(sys.modules.values()):
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(str(folder)):
            with suppress(OSError, TypeError, SyntaxError):
                yield ast.parse(inspect.getsource(module))


def _keeping_lines(source: str) -> str:
    """IPython drops blank lines at the top, which would shift every line's number."""
    return re.sub(r"\A\s*\n(?=[^\s%])", lambda blank: "#\n" * blank[0].count("\n"), source)


def _tree(session: Session, source: str) -> ast.Module:
    """The cell's code, line for line, or nothing if it is not Python."""
    blank = source[: len(source) - len(source.lstrip())].count("\n")
    try:
        return ast.parse("\n" * blank + session.shell.transform_cell(source))
    except (SyntaxError, ValueError):
        return ast.Module([], [])


def _lines_of(error: Any) -> list[int]:
    """The lines of the cell itself that were running when it stopped, the outermost first."""
    frames = traceback.extract_tb(getattr(error, "__traceback__", None))
    cells = [frame for frame in frames if frame.filename.startswith("<ipython-input")]
    return [frame.lineno or 1 for frame in cells if frame.filename == cells[0].filename] or [1]
