"""Telling whether the labels may have been worked out from several rows of the target.

A shuffle then leaves something to learn. After a high value in a shuffled series comes, most
likely, a fall, so a sound forecast of the next change beats chance with no leak.
"""

import ast
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

STEPS = {"shift", "diff", "ediff1d", "pct_change", "roll", "rolling", "ewm", "expanding"}
STEPS |= {"cumsum", "cumprod", "convolve"}


def steps(trees: Iterable[ast.AST], targets: Iterable[str]) -> dict[str, bool]:
    """Does the code look from one row to another? Does it ask when the target changes?"""
    nodes = [node for tree in trees for node in ast.walk(tree)]
    names = {name.strip().lower() for name in targets}
    starts = {_slice(node, "lower") for node in nodes} - {""}
    ends = {_slice(node, "upper") for node in nodes}
    return {
        "any": bool(starts & ends) or any(_called(n) in STEPS or _by_hand(n) for n in nodes),
        "changes": any(names.intersection(_words(node)) for node in nodes if _is_change(node)),
    }


def telling_step(labels: np.ndarray, target: pd.Index) -> str:
    """The kind of step that could have made these labels, or "" if they are the target's own."""
    if len(target) <= 2 or not pd.api.types.is_numeric_dtype(target.infer_objects()):
        return "changes"  # such a target is often recoded, so its values show nothing
    values = pd.Index(labels.ravel()).unique()
    return "any" if len(values) <= 2 or not values.isin(target).all() else ""


def _called(node: ast.AST) -> str:
    function = getattr(node, "func", None)
    return getattr(function, "attr", "") or getattr(function, "id", "")


def _slice(node: Any, end: str) -> str:
    """The same text for the lower end of ``x[k:]`` and the upper end of ``x[:-k]``."""
    if not isinstance(node, ast.Subscript) or not (bound := getattr(node.slice, end, None)):
        return ""
    return f"{ast.unparse(node.value)} {'-' * (end == 'lower')}{ast.unparse(bound)}"


def _by_hand(node: ast.AST) -> bool:
    """As in ``x[i + 1] > x[i]``."""
    return isinstance(node, ast.Compare | ast.BinOp) and any(
        isinstance(side, ast.Subscript) and isinstance(side.slice, ast.BinOp)
        for side in ast.iter_child_nodes(node)
    )


def _is_change(node: ast.AST) -> bool:
    """As in ``y.diff()`` or ``y.shift(-1) != y``, whose values may be just those of ``y``."""
    compares = isinstance(node, ast.Compare) or _called(node) in ("eq", "ne")
    return _called(node) == "diff" or compares and "shift" in map(_called, ast.walk(node))


def _words(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        for part in ("id", "attr", "value"):
            if isinstance(word := getattr(node, part, None), str):
                yield word.strip().lower()
