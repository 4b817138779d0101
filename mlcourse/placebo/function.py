"""The placebo test of a function, inside a notebook."""

import ast
import copy
import inspect
import math
import os
import site
import sys
import sysconfig
import textwrap
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from io import StringIO
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from mlcourse.evaluation.inputs import check_aligned
from mlcourse.placebo import causes, series, shuffling
from mlcourse.placebo.judging import FEWEST_RUNS, MOST_RUNS, Run, Trial
from mlcourse.placebo.measuring import Place
from mlcourse.placebo.patching import Patches
from mlcourse.placebo.recording import Recorder
from mlcourse.placebo.verdict import Row, Verdict, cannot_tell, conclude, figure

INSTALLED = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
LIBRARIES = (*INSTALLED, os.path.join(Path(__file__).parents[1], ""), "<frozen")
BLIND_RUNS = 10  # for a score whose predictions were not seen


def placebo(
    analysis: Callable[[Any, Any], float],
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    chance: float | None = None,
    runs: int = MOST_RUNS,
    random_state: int = 0,
) -> Verdict:
    """Run ``analysis(X, y)`` as it is, and again with ``y`` shuffled. Does it still beat chance?

    The result prints its verdict. ``.code`` is 1 if a held-out score beats chance, 0 if none does
    and 2 if it cannot tell, and ``.scores`` is a table. The analysis runs here, with no isolation.

    :param groups: A label per row. ``y`` is then shuffled between groups.
    :param chance: What guessing scores. It is needed only if the analysis works out its score
        without scikit-learn or mlcourse.
    :param runs: The most shuffles to try. It stops as soon as the evidence is clear.

    >>> from sklearn.feature_selection import SelectKBest
    >>> from sklearn.model_selection import cross_val_score
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from mlcourse import data
    >>> def analysis(X, y):
    ...     chosen = SelectKBest(k=20).fit_transform(X, y)
    ...     return cross_val_score(GaussianNB(), chosen, y).mean()
    >>> placebo(analysis, *data.load_khan()).scores["finding"].tolist()
    ['leak']
    """
    if not callable(analysis):
        raise TypeError("Pass the function itself, as in placebo(analysis, X, y).")
    if np.ndim(y) == 0 or np.size(y) != len(y):
        raise ValueError("y must be one column, with a value for each row.")
    if runs < FEWEST_RUNS:
        raise ValueError(f"runs must be {FEWEST_RUNS} or more.")
    check_aligned(X=X, y=y, groups=groups)
    target = y if isinstance(y, pd.Series) else pd.Series(np.ravel(y))
    features = shuffling.as_table(X, len(target)).reset_index(drop=True)
    rows = shuffling.identities(pd.concat([features, target.reset_index(drop=True)], axis=1))
    table: dict[str, Any] = {
        "names": [],
        "rows": len(rows),
        "copies": len(rows) - len(np.unique(rows)),
        "groups": 0 if groups is None else pd.Series(np.asarray(groups)).nunique(),
        "clumping": shuffling.clumping(rows if groups is None else groups),
    }
    if table["groups"] == 1:
        raise ValueError("groups must hold more than one group.")
    recorder = Recorder(_places, lambda: len(rows))

    def run(labels: Any) -> Run:
        recorder.reset()
        with redirect_stdout(StringIO()):
            returned = _one_number(analysis(copy.deepcopy(X), copy.deepcopy(labels)))
        scores = recorder.scores(f"{abs(returned):.9f}", [target])
        return {"scores": scores, "returned": returned, "breaks": [], "table": table}

    def shuffle(number: int) -> Any:
        seed = random_state * runs + number
        return shuffling.like(y, shuffling.shuffled(target, rows, groups, seed))

    progress = tqdm(unit=" runs", delay=5, leave=False, file=sys.stdout)
    with Patches() as patches, progress:
        recorder.install(patches, [getattr(analysis, "__globals__", {})])
        real = run(y) | _read(analysis)
        values = [value for line in recorder.sites.values() for value in line.values()]
        seen = any(_is_form_of(real["returned"], value) for value in values)
        if not seen and chance is None:
            returned = [run(shuffle(n))["returned"] for n in range(min(runs, BLIND_RUNS))]
            return _without_chance(real["returned"], returned)

        def judged(each: Run) -> Run:
            return each if seen else _against(each, real["returned"], chance)

        trial = Trial(judged(real), runs)
        while not trial.is_settled:
            trial.add(judged(run(shuffle(len(trial.runs)))))
            progress.update()
    return conclude(trial)


def _one_number(returned: Any) -> float:
    if isinstance(returned, np.ndarray | pd.Series | list) and np.ndim(returned) <= 1:
        returned = np.mean(returned)  # the folds' scores
    if not isinstance(returned, Real) or not math.isfinite(returned):
        raise ValueError(f"The analysis must return its score as a number, not {returned!r:.80}.")
    return float(returned)


def _is_form_of(returned: float, score: float) -> bool:
    """As it is, negated, as an error rate, in percent or as a root, and perhaps rounded."""
    forms = np.abs([score, 1 - score, 100 * score, np.sqrt(abs(score))])
    decimals = len(repr(returned).partition(".")[2])
    return bool(np.any(np.abs(forms - abs(returned)) <= 0.51 * 10.0 ** -np.clip(decimals, 2, 9)))


def _against(run: Run, real: float, chance: Any) -> Run:
    """The returned number as the only score. Its agreement is its share of the way to perfect.

    Nothing bounds its spread, so its ``rows`` are 0, and the runs' own spread must serve.
    """
    perfect = 0 if real < chance or chance > 100 else 1 if real <= 1 else 100
    gain = (run["returned"] - chance) / ((perfect - chance) or -1)
    score = {"places": [], "metric": "score", "part": "", "held_out": True, "labels": []}
    score |= {"is_search": False, "fitted_on": False, "signature": object(), "rows": 0, "skew": 0}
    score |= {"value": run["returned"], "chance": chance, "agreement": gain}
    return run | {"scores": [score]}


def _without_chance(real: float, returned: list[float]) -> Verdict:
    verdict = cannot_tell(
        f"The analysis returns {figure(real)}, and {figure(float(np.mean(returned)))} with the "
        "target shuffled. That score did not come from scikit-learn or mlcourse, so chance is "
        "unknown. Say what guessing would score, as in chance=0.5."
    )
    row = Row("returned", "score", real, float(np.mean(returned)), np.nan, "undecided")
    verdict.rows, verdict.runs = [row], len(returned)
    return verdict


def _places() -> list[Place]:
    """The analysis's own functions in the call stack, with lines counted from each ``def``."""
    found = []
    for frame, line in traceback.walk_stack(sys._getframe()):
        if (code := frame.f_code) is placebo.__code__:
            break
        if not code.co_filename.startswith(LIBRARIES):
            found.append((code.co_name, line - code.co_firstlineno + 1))
    return found


def _read(analysis: Any) -> dict[str, Any]:
    name, trees = getattr(analysis, "__name__", ""), {analysis: _tree(analysis)}
    waiting = [analysis]
    while waiting:  # the functions of one's own that it calls by name
        known = getattr(function := waiting.pop(), "__globals__", {})
        for each in [known.get(getattr(node, "id", "")) for node in ast.walk(trees[function])]:
            own = inspect.isfunction(each) and not inspect.getfile(inspect.unwrap(each)).startswith(
                LIBRARIES
            )
            if own and each not in trees:
                trees[each] = _tree(each)
                waiting.append(each)
    targets = getattr(getattr(analysis, "__code__", None), "co_varnames", ())[1:2]
    clues = list(causes.clues(name, trees[analysis]))
    return {"labels": [name], "clues": clues, "steps": series.steps(trees.values(), targets)}


def _tree(function: Any) -> ast.Module:
    with suppress(OSError, TypeError, SyntaxError):  # not every function has a source to read
        return ast.parse(textwrap.dedent(inspect.getsource(function)))
    return ast.Module([], [])
