"""Naming, varying and seeding workflows: estimators, or functions that return predictions."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from functools import partial
from inspect import signature
from itertools import product
from threading import current_thread, main_thread
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags


def grid(workflow: Any, **values: Any) -> dict[str, Any]:
    """One copy of a workflow for each combination of values, under a readable name.

    >>> from sklearn.svm import SVC
    >>> list(grid(SVC(), C=[1, 10], gamma=[0.01, 0.001]))
    ['C=1, gamma=0.01', 'C=1, gamma=0.001', 'C=10, gamma=0.01', 'C=10, gamma=0.001']
    """
    return {
        name or name_of(workflow): with_params(workflow, params)
        for name, params in combinations(values).items()
    }


def labels_of(keys: Iterable[str]) -> dict[str, str]:
    """Each parameter without the name of its step, unless two would then read alike."""
    short = {key: key.rpartition("__")[2] for key in keys}
    return {key: s if list(short.values()).count(s) == 1 else key for key, s in short.items()}


def combinations(
    values: Mapping[str, Any], beside: Iterable[str] = ()
) -> dict[str, dict[str, Any]]:
    """Each combination of values, by name. ``beside`` lists the parameters of other grids."""
    labels = list(labels_of([*values, *beside]).values())
    axes = [_named_values(key, options) for key, options in values.items()]
    return {
        ", ".join(f"{label}={text}" for label, (text, _) in zip(labels, point)): {
            key: value for key, (_, value) in zip(values, point)
        }
        for point in product(*axes)
    }


def _named_values(key: str, options: Any) -> list[tuple[str, Any]]:
    if isinstance(options, str) or not np.iterable(options) or not (options := list(options)):
        raise ValueError(
            f"Give {key} a list of one or more values, such as {key}=[1, 10]. "
            "To draw from a distribution, use Tuned with n_iter."
        )
    for digits in (4, 8, 17):  # as few as tell the values apart
        texts = [f"{v:.{digits}g}" if isinstance(v, float) else str(v) for v in options]
        if len(set(texts)) == len(texts):
            return list(zip(texts, options))
    raise ValueError(f"{key} lists the same value twice: {options}.")


def with_params(workflow: Any, params: Mapping[str, Any]) -> Any:
    if is_estimator(workflow):
        return clone(workflow).set_params(**clone(dict(params), safe=False))
    try:
        signature(workflow).bind_partial(None, None, None, **params)
    except TypeError as error:
        raise TypeError(f"{name_of(workflow)} cannot take {list(params)}: {error}.") from None
    return partial(workflow, **params)


def is_estimator(workflow: Any) -> bool:
    """True for an estimator, False for a function, and an error for anything else."""
    if isinstance(workflow, type):
        raise TypeError(f"Pass {workflow.__name__}(), with brackets, rather than the class.")
    if hasattr(workflow, "fit") or callable(workflow):
        return hasattr(workflow, "fit")
    raise TypeError(
        "A workflow is an estimator or a function (X_train, y_train, X_test), not a "
        f"{type(workflow).__name__}. Pass several as a dict of name to workflow."
    )


def last_step(workflow: Any) -> Any:
    return last_step(workflow[-1]) if isinstance(workflow, Pipeline) else workflow


def takes_pairs(workflow: Any) -> bool:
    """Is its X a precomputed matrix of kernels or distances between rows?"""
    try:
        return get_tags(workflow).input_tags.pairwise
    except AttributeError:  # a function, or an estimator that does not build on scikit-learn's
        return False


def name_of(workflow: Any) -> str:
    last = last_step(workflow.func if isinstance(workflow, partial) else workflow)
    return getattr(last, "__name__", type(last).__name__)


def named(workflows: Any) -> dict[str, Any]:
    """One workflow or a dict of them, as a dict."""
    found = dict(workflows) if isinstance(workflows, Mapping) else {name_of(workflows): workflows}
    if not found:
        raise ValueError("There are no workflows to evaluate.")
    for workflow in found.values():
        is_estimator(workflow)
    return found


def seeded(workflow: Any, seed: int) -> Any:
    """A copy in which every step and inner splitter without a seed has this one."""
    if not is_estimator(workflow):
        return workflow
    copy = clone(workflow)
    settings: dict[str, Any] = getattr(copy, "get_params", dict)()
    unseeded = {}
    for key, value in settings.items():
        if (name := key.rpartition("__")[2]) == "random_state" and value is None:
            unseeded[key] = seed
        elif name == "cv" and settings.get(f"{key[:-2]}random_state") is None:
            unseeded[key] = seeded_splitter(value, seed)
    if unseeded:
        copy.set_params(**unseeded)
    return copy


def seeded_splitter(cv: Any, seed: int) -> Any:
    """A copy of a splitter, with this seed if it has none. Any other ``cv`` is left as it is."""
    if not hasattr(cv, "get_n_splits"):
        return cv
    cv = deepcopy(cv)
    if getattr(cv, "random_state", seed) is None:
        cv.random_state = seed
    return cv


def on_main_thread(seed: int) -> int | None:
    """The seed for NumPy's global generator, or None on a thread that must leave it alone.

    JupyterLab may run a widget's callback on another thread, while a cell is drawing numbers.
    """
    return seed if current_thread() is main_thread() else None


def reseed(seed: int | None) -> None:
    """Inside ``global_seed``, start again, so that a fit does not depend on those before it."""
    if seed is not None:
        np.random.seed(seed)  # noqa: NPY002


@contextmanager
def global_seed(seed: int | None) -> Iterator[None]:
    """Seed what draws on NumPy's global generator, and leave that generator as it was."""
    if seed is None:
        yield
        return
    state = np.random.get_state()  # noqa: NPY002
    reseed(seed)
    try:
        yield
    finally:
        np.random.set_state(state)  # noqa: NPY002
