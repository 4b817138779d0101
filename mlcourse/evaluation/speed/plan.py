"""Arranging the candidates once, so that each split does no work twice.

Pipelines that start with the same step share it, and estimators that differ only in parameters
that one fit can serve share a sweep.
"""

import pickle
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from sklearn import config_context, get_config
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from mlcourse.evaluation.fitting import Fold, Outputs, methods_needed, one_by_one, spare
from mlcourse.evaluation.speed.conditions import StepAside, numeric, require
from mlcourse.evaluation.speed.sweeps import Sweep, sweep_for
from mlcourse.evaluation.workflows import reseed, takes_pairs
from mlcourse.resampling import nested

Job = Callable[[Fold], Outputs]


def plan(workflows: dict[str, Any]) -> Job:
    """A function that does what ``one_by_one`` does with a fold, only sooner."""
    jobs: list[Job] = []
    same_start: dict[Hashable, dict[str, list[Any]]] = defaultdict(dict)
    same_fit: dict[tuple[Sweep, Hashable], dict[str, Any]] = defaultdict(dict)
    for name, workflow in workflows.items():
        first, *rest = [workflow] if takes_pairs(workflow) else _steps(workflow)
        if rest:
            same_start[_fingerprint(first)][name] = [first, *rest]
        elif sweep := sweep_for(first):
            fixed = [
                v for k, v in first.get_params(deep=False).items() if k not in sweep.parameters
            ]
            same_fit[sweep, (type(first), *map(_fingerprint, fixed))][name] = first
        else:
            jobs.append(partial(one_by_one, {name: first}))
    for start, members in same_start.items():
        step = next(iter(members.values()))[0]
        after = plan({name: steps[1:] for name, steps in members.items()})
        share = _shared_scaler if start == _fingerprint(StandardScaler()) else _shared_step
        jobs.append(partial(share, step, list(members), after))
    for (sweep, _), models in same_fit.items():
        pays = len(models) >= sweep.pays_from
        jobs.append(_Swept(sweep, models) if pays else partial(one_by_one, models))
    return partial(_all_jobs, jobs)


def _steps(workflow: Any) -> list[Any]:
    if type(workflow) is Pipeline and workflow.transform_input == Pipeline([]).transform_input:
        steps = [step for _, step in workflow.steps if step not in (None, "passthrough")]
        return steps[:-1] + _steps(steps[-1])
    return workflow if isinstance(workflow, list) else [workflow]


def _fingerprint(value: Any) -> Hashable:
    """Equal only for values that surely behave alike; when in doubt, the object's identity."""
    try:
        return pickle.dumps(value)
    except (pickle.PicklingError, AttributeError, TypeError):
        return id(value)


def _all_jobs(jobs: list[Job], fold: Fold) -> Outputs:
    return {name: output for job in jobs for name, output in job(fold).items()}


def _shared_scaler(step: Any, names: list[str], after: Job, fold: Fold) -> Outputs:
    """A default ``StandardScaler`` has no use for names or seeds, and checks outlast its work."""
    try:
        require(get_config()["transform_output"] == "default")
        X, new = numeric(fold.X_train), numeric(fold.X_test)
    except StepAside:
        return _shared_step(step, names, after, fold)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        scaler = StandardScaler().fit(X)
        scaled = replace(fold, X_train=scaler.transform(X), X_test=scaler.transform(new))
    return after(scaled)


def _shared_step(step: Any, names: list[str], after: Job, fold: Fold) -> Outputs:
    try:
        reseed(fold.seed)
        step, X, y = clone(step), fold.own_X_train(), spare(fold.y_given)
        if hasattr(step, "fit_transform"):
            X_train = nested.call(step, "fit_transform", X, y, fold.groups, fold.copies)
        else:
            X_train = nested.fit(step, X, y, fold.groups, fold.copies).transform(X)
        X_test = step.transform(spare(fold.X_test))
    except Exception as error:
        return dict.fromkeys(names, error)
    return after(replace(fold, X_train=X_train, X_test=X_test))


@dataclass
class _Swept:
    sweep: Sweep
    models: dict[str, Any]
    has_run: bool = False  # once it has, the settings are known to be valid

    def __call__(self, fold: Fold) -> Outputs:
        models = list(self.models.values())
        try:
            wanted = methods_needed("", models[0], fold.metrics)
            plain = replace(fold, X_train=numeric(fold.X_train), X_test=numeric(fold.X_test))
            with config_context(assume_finite=True, skip_parameter_validation=self.has_run):
                outputs = self.sweep.run(models, plain, wanted)
        except StepAside:
            return one_by_one(self.models, fold)
        except Exception:
            # Plain fits show who is at fault. If none of them fails, the sweep has a bug.
            tried = one_by_one(self.models, fold)
            if not any(isinstance(output, Exception) for output in tried.values()):
                raise
            return tried
        self.has_run = True
        return dict(zip(self.models, outputs, strict=True))
