"""The resampling loop."""

import sys
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn import get_config
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping
from sklearn.utils.parallel import Parallel, delayed
from tqdm import tqdm

from mlcourse import resampling
from mlcourse.evaluation import bootstrap, inputs
from mlcourse.evaluation.fitting import Fold, one_by_one
from mlcourse.evaluation.metrics import (
    NEED_SEVERAL_ROWS,
    Metric,
    accuracy,
    auc,
    bind,
    error,
    look_up,
    positive_class,
)
from mlcourse.evaluation.results import Results
from mlcourse.evaluation.scoring import Outcome, Scorer
from mlcourse.evaluation.speed.plan import Job, plan
from mlcourse.evaluation.workflows import (
    global_seed,
    named,
    on_main_thread,
    seeded,
    seeded_splitter,
)
from mlcourse.resampling import nested


def evaluate(
    workflows: Any,
    X: Any,
    y: Any,
    *,
    cv: Any,
    metrics: str | Metric | Iterable[str | Metric],
    estimate: str = "mean",
    groups: Any = None,
    copies: Any = None,
    params: Mapping[str, Any] | None = None,
    positive: Any = None,
    random_state: int = 0,
    n_jobs: int = 1,
) -> Results:
    """Score every workflow on the same splits. A long run shows a progress bar.

    :param workflows: One workflow, or a dict of name to workflow such as :func:`grid` makes. A
        workflow is an estimator, or a function ``(X_train, y_train, X_test)`` that returns
        predictions.
    :param cv: A fold count (shuffled, stratified for classes, grouped if ``groups`` is given),
        a scikit-learn splitter, or a list of ``(train, test)`` row positions.
    :param metrics: Names (``mse rmse mae mape r2 r2_corr accuracy error kappa balanced_accuracy
        mcc sensitivity recall specificity precision f1 macro_f1 auc roc_auc macro_auc
        average_precision log_loss brier``) or :class:`Metric` objects.
    :param estimate: ``"mean"`` of the splits, or with bootstrap splits ``".632"`` or ``".632+"``.
    :param groups: A label per row. Rows with the same label stay on one side of every split.
    :param copies: A label per row, shared by copies of one row. A fold count, and the inner
        folds of a workflow, keep them together. A repeated index label on identical rows says
        the same, and the copies that a bootstrap makes are known already.
    :param params: More arguments for ``fit``, such as ``{"sample_weight": weights}``, as in
        ``cross_validate``. Those with a value per row are split with the rows.
    :param positive: The class that sensitivity and its relatives are about.
    :param random_state: Seeds the folds, and every step that has no seed of its own.
    :param n_jobs: How many splits run at once. The scores do not depend on it.

    >>> from sklearn.svm import SVC
    >>> from mlcourse import data, grid
    >>> X, y = data.load_iris()
    >>> results = evaluate(grid(SVC(), C=[0.01, 10]), X, y, cv=5, metrics="accuracy")
    >>> results.best("accuracy")
    'C=10'
    """
    workflows, chosen = named(workflows), look_up(metrics)
    if not isinstance(random_state, Integral) or isinstance(random_state, bool):
        raise TypeError(f"random_state must be a whole number, not {random_state!r}.")
    params = dict(params or {})
    groups = params.pop("groups", groups)
    X, target = inputs.table(X), inputs.target(y)
    inputs.check_aligned(
        X=X, y=y, groups=groups, copies=copies, sample_weight=params.get("sample_weight")
    )
    copies = resampling.declared_copies(X, y, copies)
    groups = None if groups is None else inputs.column(groups, "groups")
    classes = inputs.find_classes(y, target, workflows, chosen)
    _check_targets(target, chosen, estimate, params)
    scorer = _scorer(chosen, classes, positive, inputs.class_order(y))
    for name, workflow in workflows.items():
        scorer.check(name, workflow)
    ready = {name: seeded(workflow, random_state) for name, workflow in workflows.items()}
    with global_seed(seed := on_main_thread(random_state)):
        splits = resampling.draw(
            seeded_splitter(cv, random_state),
            X,
            target,
            copies if groups is None and isinstance(cv, Integral) else groups,
            stratify=classes is not None and target.ndim == 1,
            seed=random_state,
        )
        _check_design(cv, splits, len(target), chosen, estimate)
        if groups is not None:
            for name, workflow in ready.items():
                nested.check_groups_reach(name, workflow, max(len(train) for train, _ in splits))

        target = target.astype(float) if classes is None else target
        every_row = np.arange(len(target))
        experiment = _Experiment(
            workflows=ready,
            job=partial(one_by_one, ready) if params or target.ndim > 1 else plan(ready),
            scorer=scorer,
            X=X,
            y=target,
            y_given=y
            if isinstance(y, pd.Series | pd.DataFrame) and y.ndim == target.ndim
            else target,
            groups=groups,
            labels=every_row if copies is None else copies,
            params={name: for_fit(w, params, chosen) for name, w in ready.items() if params},
            weights=np.asarray(params["sample_weight"]) if "sample_weight" in params else None,
            seed=seed,
        )
        everything = [] if estimate == "mean" else [(every_row, every_row)]
        outcomes = experiment.run([*splits, *everything], n_jobs)
    index = pd.Index(next((part.index for part in (X, y) if hasattr(part, "iloc")), every_row))
    units = copies if groups is None else groups
    results = Results(workflows, chosen, splits, target, index, outcomes, estimate, units)
    if any(outcome.error is not None for split in outcomes for outcome in split.values()):
        _report_failures(results)
    return results


@dataclass(frozen=True)
class _Experiment:
    workflows: dict[str, Any]
    job: Job
    scorer: Scorer
    X: Any
    y: np.ndarray
    y_given: Any
    groups: np.ndarray | None
    labels: np.ndarray  # the same for copies of a row
    params: dict[str, dict[str, Any]]
    weights: np.ndarray | None
    seed: int | None

    def run(self, splits: list[resampling.Split], n_jobs: int) -> list[dict[str, Outcome]]:
        parallel = Parallel(n_jobs=n_jobs, return_as="generator")
        running = parallel(delayed(self.on_split)(train, test) for train, test in splits)
        # A notebook paints standard error red, as if something had gone wrong.
        stream = sys.stdout if "ipykernel" in sys.modules else sys.stderr
        return list(
            tqdm(running, total=len(splits), unit="split", delay=2, leave=False, file=stream)
        )

    def on_split(self, train: np.ndarray, test: np.ndarray) -> dict[str, Outcome]:
        groups, copies = self._labels_of(train)
        fold = Fold(
            X_train=inputs.take(self.X, train),
            y_train=self.y[train],
            X_test=inputs.take(self.X, test),
            y_given=inputs.take(self.y_given, train),
            rows=train,
            groups=groups,
            copies=copies,
            params={name: self._of_rows(each, train) for name, each in self.params.items()},
            metrics=self.scorer.metrics,
            seed=self.seed,
            shared=len(self.workflows) > 1,
        )
        observed = self.y[test]
        observed.flags.writeable = False
        by_class = any(metric.uses != "predictions" for metric in self.scorer.metrics)
        seen = np.unique(fold.y_train) if by_class else None
        weights = None if self.weights is None else self.weights[test]
        with global_seed(self.seed):
            outputs = self.job(fold)
        return {name: self.scorer(out, observed, seen, weights) for name, out in outputs.items()}

    def _labels_of(self, train: np.ndarray) -> tuple[np.ndarray | None, np.ndarray | None]:
        """The groups and the copies of these rows, if there are any and a workflow has a use."""
        groups = None if self.groups is None else self.groups[train]
        labels = self.labels[train]
        copies = None if pd.Index(labels, copy=False).is_unique else labels
        has_any = groups is not None or copies is not None
        return (groups, copies) if has_any and self._wants_labels else (None, None)

    @cached_property
    def _wants_labels(self) -> bool:
        return any(nested.wants_labels(each, self.groups) for each in self.workflows.values())

    def _of_rows(self, params: dict[str, Any], rows: np.ndarray) -> dict[str, Any]:
        def per_row(value: Any) -> bool:
            length = (
                (len(value),) if isinstance(value, list | tuple) else getattr(value, "shape", ())
            )
            return length[:1] == (len(self.y),)

        return {
            key: inputs.take(inputs.table(value), rows) if per_row(value) else value
            for key, value in params.items()
        }


def for_fit(workflow: Any, params: dict[str, Any], metrics: list[Metric]) -> dict[str, Any]:
    """All of ``params``, or with metadata routing on, those that the workflow asks for."""
    if not (hasattr(workflow, "fit") and get_config()["enable_metadata_routing"]):
        return params
    to_fit = MethodMapping().add(caller="fit", callee="fit")
    router = MetadataRouter(owner="evaluate").add(workflow=workflow, method_mapping=to_fit)
    scored = {"sample_weight"} if any(metric.weighted for metric in metrics) else set()
    router.validate_metadata(method="fit", params=dict.fromkeys(params.keys() - scored))
    return dict(router.route_params(caller="fit", params=params).workflow.fit)


def _check_targets(
    target: np.ndarray, metrics: list[Metric], estimate: str, params: dict[str, Any]
) -> None:
    for metric in metrics:
        if metric.weighted and "sample_weight" not in params:
            raise ValueError(f"{metric.name} is weighted. Pass params={{'sample_weight': ...}}.")
        one_column = metric.task == "classes" and metric.function not in (accuracy, error)
        if target.ndim > 1 and (one_column or metric.uses != "predictions" or estimate == ".632+"):
            raise ValueError(
                f"y has {target.shape[1]} columns, and the {estimate} estimate of {metric.name} is "
                "for one. Score each column in turn, or use the mean of accuracy or mse."
            )


def _scorer(metrics: list[Metric], classes: np.ndarray | None, positive: Any, order: Any) -> Scorer:
    if classes is None:
        if positive is not None:
            raise ValueError("positive= names a class, but y is being treated as numbers.")
        return Scorer([replace(metric, uses="predictions") for metric in metrics], None, None)
    positive = positive_class(classes, positive)
    # With two classes, the AUC is the same whichever one is called positive.
    ranked = classes[1] if positive is None and len(classes) == 2 else positive
    bound = [bind(m, classes, ranked if m.function is auc else positive, order) for m in metrics]
    return Scorer(bound, classes, ranked)


def _check_design(
    cv: Any, splits: list[resampling.Split], n: int, metrics: list[Metric], estimate: str
) -> None:
    if estimate not in ("mean", ".632", ".632+"):
        raise ValueError(f"estimate must be 'mean', '.632' or '.632+', not {estimate!r}.")
    if estimate != "mean" and not (
        isinstance(cv, resampling.Bootstrap) or resampling.is_bootstrap(splits, n)
    ):
        raise ValueError(f"The {estimate} estimate needs bootstrap samples: use cv=Bootstrap().")
    for metric in metrics:
        if estimate == ".632+" and metric not in look_up(bootstrap.MEAN_LOSSES):
            raise ValueError(
                f".632+ is defined for {', '.join(bootstrap.MEAN_LOSSES)}, not for {metric.name}. "
                "Use one of those, or estimate='.632'."
            )
        if metric.function in NEED_SEVERAL_ROWS and all(len(test) == 1 for _, test in splits):
            raise ValueError(
                f"{metric.name} means nothing on one test row. Use another metric, such as mse or "
                f"accuracy, and compute {metric.name} from the pooled results.predictions."
            )


def _report_failures(results: Results) -> None:
    failures = results.describe_failures()
    if results.all_failed:
        cause = results.errors["error"].iloc[0]
        kind = TypeError if isinstance(cause, TypeError) else ValueError
        raise kind(f"Every fit failed.\n{failures}") from cause
    warnings.warn(failures, stacklevel=3)
