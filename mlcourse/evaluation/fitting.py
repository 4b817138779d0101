"""Plain fits: what each workflow predicts on one split."""

from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from mlcourse.evaluation.inputs import take
from mlcourse.evaluation.metrics import Metric
from mlcourse.evaluation.workflows import reseed, takes_pairs
from mlcourse.resampling import nested

Output = dict[str, Any]  # what each method returned, and "classes" if the model has them
Outputs = dict[str, Output | Exception]
METHODS = {"scores": ["decision_function", "predict_proba"], "probabilities": ["predict_proba"]}


@dataclass(frozen=True)
class Fold:
    """The data of one split, and the metrics that it will be scored by."""

    X_train: Any
    y_train: np.ndarray
    X_test: Any
    y_given: Any  # y_train in the form that the caller used
    rows: np.ndarray  # the positions of the training rows
    groups: np.ndarray | None
    copies: np.ndarray | None
    params: dict[str, dict[str, Any]]  # more arguments of fit, by workflow
    metrics: list[Metric]
    seed: int | None  # for NumPy's global generator
    shared: bool  # do several workflows get these rows?

    def own_X_train(self) -> Any:
        """The training rows, for a workflow that may change them."""
        return spare(self.X_train) if self.shared else self.X_train


def methods_needed(name: str, model: Any, metrics: list[Metric]) -> tuple[str, ...]:
    """Which of a workflow's methods the metrics call for."""
    if hasattr(model, "fit") and not hasattr(model, "predict"):
        raise TypeError(f"{name} has no predict method. End the pipeline with a model.")
    needed = ["predict"]
    for metric in (metric for metric in metrics if metric.uses != "predictions"):
        offered = [method for method in METHODS[metric.uses] if hasattr(model, method)]
        if not offered:
            raise ValueError(
                f"{metric.name} needs {metric.uses}, and {name} has no "
                f"{' or '.join(METHODS[metric.uses])}. Use another model, or a metric of "
                "labels, such as accuracy, kappa, sensitivity or f1."
            )
        needed.append(offered[0])
    return tuple(dict.fromkeys(needed))


def spare(rows: Any) -> Any:
    """A copy, so that a workflow that changes its input spoils nothing for the next one."""
    # An array's own copy() would change its order in memory, and with that the rounding of sums.
    return rows.copy() if hasattr(rows, "copy") and not isinstance(rows, np.ndarray) else copy(rows)


def one_by_one(workflows: dict[str, Any], fold: Fold) -> Outputs:
    """What each workflow returns for the test rows, or its error."""
    outputs: Outputs = {}
    for name, workflow in workflows.items():
        try:
            reseed(fold.seed)
            outputs[name] = _fit_and_predict(name, workflow, fold)
        except Exception as error:
            outputs[name] = error
    return outputs


def _fit_and_predict(name: str, workflow: Any, fold: Fold) -> Output:
    y, new, params = spare(fold.y_given), fold.X_test, fold.params.get(name, {})
    if not hasattr(workflow, "fit"):
        return {"predict": workflow(fold.own_X_train(), y, spare(new), **params)}
    if takes_pairs(workflow):  # a precomputed matrix has a column for each row too
        X, new = (take(part, fold.rows, axis=1) for part in (fold.X_train, new))
    else:
        X = fold.own_X_train()
    model = nested.fit(clone(workflow), X, y, fold.groups, fold.copies, params)
    output = {m: getattr(model, m)(spare(new)) for m in methods_needed(name, model, fold.metrics)}
    return output | {"classes": getattr(model, "classes_", None)}
