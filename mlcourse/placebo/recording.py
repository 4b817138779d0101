"""Watching an analysis run, and noting every score with the predictions behind it."""

import copy
import inspect
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from joblib import parallel_config
from sklearn import metrics, model_selection
from sklearn.base import BaseEstimator
from sklearn.metrics._scorer import _Scorer
from sklearn.model_selection._search import BaseSearchCV
from sklearn.model_selection._validation import _fit_and_score

from mlcourse.evaluation.confusion import confusion_report
from mlcourse.evaluation.run import _Experiment
from mlcourse.evaluation.tuning import Tuned
from mlcourse.placebo.measuring import Call, Measure, Place, Site
from mlcourse.placebo.patching import Patches, through
from mlcourse.placebo.roles import Fit, History, count, glimpse, mark, row_names
from mlcourse.report import breakdown, final_test
from mlcourse.report.final import bound_metric
from mlcourse.report.intervals import Scoring

# Those of clusters and of rankings have other homes, and do not score a prediction of the target.
HOMES = ("_classification", "_regression", "_ranking")
SCORES = [
    function
    for function in map(vars(metrics).get, metrics.__all__)
    if inspect.isfunction(function)
    and function.__module__.endswith(HOMES)
    and function.__name__.endswith(("_score", "_error", "_loss", "_corrcoef", "_deviance"))
]
# Each of these gives several figures, and is judged by the one that sums them up.
SUMMED_UP = {
    metrics.classification_report: metrics.accuracy_score,
    metrics.confusion_matrix: metrics.accuracy_score,
    metrics.precision_recall_fscore_support: metrics.accuracy_score,
    metrics.roc_curve: metrics.roc_auc_score,
    metrics.precision_recall_curve: metrics.average_precision_score,
}
COLUMNS = {"predictions": "predicted", "scores": "score", "probabilities": "probability_"}
PREDICTS = ["predict", "predict_proba", "decision_function"]


class Recorder:
    """``places`` says where the analysis is, and ``size`` how many rows it has loaded."""

    def __init__(self, places: Callable[[], list[Place]], size: Callable[[], int]) -> None:
        self._places, self._size = places, size
        self._inside = 0  # calls of a library's own, whose scores the analysis never sees
        self._fold: dict[str, Any] | None = None
        self._batch, self._searching = 0, False
        self.reset()

    def reset(self) -> None:
        self.sites: dict[tuple[Any, ...], Site] = {}
        self._history, self._fits = History(), dict[int, Fit]()

    def install(self, patches: Patches, also: list[dict[str, Any]]) -> None:
        # Work sent to other processes would go unseen.
        patches.enter_context(parallel_config(backend="sequential"))
        hooks: dict[Any, Any] = dict.fromkeys([*SCORES, *SUMMED_UP], self._metric)
        hooks |= {
            model_selection.train_test_split: self._split,
            model_selection.cross_validate: self._cross_validate,
            model_selection.cross_val_predict: self._cross_val_predict,
            model_selection.permutation_test_score: self._unseen,
            model_selection.learning_curve: self._unseen,
            _fit_and_score: self._one_fold,
            confusion_report: self._confusion_report,
            final_test: self._final_test,
            breakdown.by_slice: self._unseen,
            breakdown.by_period: self._unseen,
        }
        patches.everywhere(hooks, also)
        patches.attribute(_Scorer, "_score", self._scorer)
        patches.attribute(_Experiment, "run", self._evaluate)
        patches.attribute(Scoring, "score", self._assess)
        patches.attribute(model_selection.BaseCrossValidator, "split", self._folds)
        self._watch_models(patches)

    def _watch_models(self, patches: Patches) -> None:
        """Every estimator's class, including those that are yet to be imported or written."""
        watched: set[type] = set()
        hooks = {"fit": self._fit} | dict.fromkeys(PREDICTS, self._predict)

        def watch(model: Any) -> None:
            for owner in set(model.__mro__) - watched:
                watched.add(owner)
                for name in hooks.keys() & vars(owner).keys():
                    if inspect.isfunction(method := vars(owner)[name]):
                        patches.attribute(owner, name, hooks[name])
                    elif hasattr(method, "fn"):  # under available_if
                        patches.attribute(method, "fn", hooks[name])
            for child in model.__subclasses__():
                watch(child)

        def subclassed(model: Any, **options: Any) -> None:
            super(BaseEstimator, model).__init_subclass__(**options)
            watch(model)

        watch(BaseEstimator)
        BaseEstimator.__init_subclass__ = classmethod(subclassed)
        patches.callback(delattr, BaseEstimator, "__init_subclass__")

    @contextmanager
    def _within(self) -> Iterator[None]:
        self._inside += 1
        try:
            yield
        finally:
            self._inside -= 1

    def _unseen(self, function: Any, /, *args: Any, **options: Any) -> Any:
        with self._within():
            return function(*args, **options)

    # What the analysis splits, fits and predicts

    def _split(self, split: Any, /, *args: Any, **options: Any) -> Any:
        parts = split(*args, **options)
        if not self._inside:
            self._history.split(args, parts)
        return parts

    def _folds(self, split: Any, splitter: Any, /, X: Any, *args: Any, **options: Any) -> Any:
        if not (self._inside or self._batch > 0):
            self._history.predicted(X, None)
        return split(splitter, X, *args, **options)

    def _fit(self, fit: Any, model: Any, /, *args: Any, **options: Any) -> Any:
        if self._inside or self._fold:
            return self._unseen(fit, model, *args, **options)
        X, y = [*args, *(options.get(name) for name in ["X", "y"][len(args) :])][:2]
        self._fits[id(model)] = Fit(count(X), glimpse(X), "" if y is None else mark(y))
        if isinstance(model, BaseSearchCV | Tuned):
            with self._new_batch(searching=True):
                return fit(model, *args, **options)
        return self._unseen(fit, model, *args, **options)

    def _predict(self, predict: Any, model: Any, /, *args: Any, **options: Any) -> Any:
        output = self._unseen(predict, model, *args, **options)
        if not (self._inside or self._fold):
            X = args[0] if args else options.get("X")
            self._history.predicted(X, self._fits.get(id(model), Fit(0, "", "")), output)
        return output

    def _cross_val_predict(self, run: Any, /, estimator: Any, X: Any, *args: Any, **kw: Any) -> Any:
        output = self._unseen(run, estimator, X, *args, **kw)
        if not self._inside:
            self._history.predicted(X, None, output)
        return output

    # Resampling

    @contextmanager
    def _new_batch(self, searching: bool = False) -> Iterator[None]:
        """The folds of one cross-validation or one search. Between those, the number is below 0."""
        if self._batch > 0:
            yield
            return
        self._batch, self._searching = 1 - self._batch, searching
        try:
            yield
        finally:
            self._batch, self._searching = -self._batch, False

    def _cross_validate(self, run: Any, /, *args: Any, **options: Any) -> Any:
        with self._new_batch():
            return run(*args, **options)

    def _one_fold(self, run: Any, /, estimator: Any, X: Any, y: Any, **options: Any) -> Any:
        if self._inside or self._fold or y is None:
            return self._unseen(run, estimator, X, y, **options)
        self._fold = {"y": mark(y), "test": mark(options["test"]), "scored": Counter()}
        try:
            return run(estimator, X, y, **options)
        finally:
            self._fold = None

    def _evaluate(self, run: Any, experiment: Any, splits: Any, /, *args: Any, **kw: Any) -> Any:
        outcomes = self._unseen(run, experiment, splits, *args, **kw)
        if self._inside or self._fold:
            return outcomes
        whole, scorer = mark(experiment.y), experiment.scorer
        with self._new_batch():
            for (train, test), by_workflow in zip(splits, outcomes):
                for outcome in [each for each in by_workflow.values() if each.error is None]:
                    for metric, value in zip(scorer.metrics, outcome.scores):
                        start = COLUMNS[metric.uses]
                        said = [v for name, v in outcome.columns.items() if name.startswith(start)]
                        measure = _ours(metric, scorer.positive)
                        call = Call(measure, experiment.y[test], np.column_stack(said), value)
                        self._in_fold(call, whole, mark(test), held_out=train is not test)
        return outcomes

    # Scores

    def _scorer(self, score: Any, scorer: Any, /, *args: Any, **options: Any) -> Any:
        """A scorer keeps its metric to itself, and it may be the analysis's own function."""
        watched, hook = copy.copy(scorer), partial(self._metric, sign=scorer._sign)
        watched._score_func = through(hook, scorer._score_func)
        return score(watched, *args, **options)

    def _metric(self, function: Any, /, *args: Any, sign: int = 0, **options: Any) -> Any:
        result = self._unseen(function, *args, **options)
        if self._inside:
            return result
        given = list(inspect.signature(function).bind(*args, **options).arguments.items())
        (_, observed), (_, predicted), *rest = given
        settings = {name: value for name, value in rest if name in options}
        value = result
        if function in SUMMED_UP:
            if "pos_label" in settings:
                observed = np.asarray(observed) == settings["pos_label"]
            function, settings, value = SUMMED_UP[function], {}, None
        measure = Measure.of(function, settings, sign)
        # A figure for each class, or a table that no one figure sums up, must not stop the run.
        with suppress(ValueError, TypeError):
            with self._within():
                call = Call(measure, observed, predicted, value)
            self._score(call, row_names(given[0][1]) or row_names(predicted))
        return result

    def _confusion_report(self, report: Any, /, **options: Any) -> Any:
        made = self._unseen(report, **options)
        self._metric(
            inspect.unwrap(metrics.accuracy_score), options["observed"], options["predicted"]
        )
        return made

    def _final_test(self, test: Any, /, rows: Any, *args: Any, **options: Any) -> Any:
        made = self._unseen(test, rows, *args, **options)
        if not self._inside:
            metric, _, positive = bound_metric(options["metric"], rows.settled(), made.positive)
            call = Call(_ours(metric, positive), rows.y, made.predicted, made.score)
            self._add(call, True, mark(rows.y), mark(rows.y), mark(rows.y, rows.y.index))
        return made

    def _assess(self, score: Any, scoring: Any, /, said: Any, *args: Any) -> Any:
        interval = self._unseen(score, scoring, said, *args)
        if not self._inside:
            measure = _ours(scoring.metric, scoring.positive)
            self._score(Call(measure, scoring.y, said, interval.score), "")
        return interval

    def _score(self, call: Call, names: str) -> None:
        if self._fold:
            # A fold scores its test rows first, and then, if asked, its training rows.
            self._fold["scored"][call.measure.name] += 1
            first = self._fold["scored"][call.measure.name] == 1
            return self._in_fold(call, self._fold["y"], self._fold["test"], held_out=first)
        observed, predicted = call.marks
        if observed in self._history.by_output and predicted not in self._history.by_output:
            observed, predicted = predicted, observed  # they were passed the wrong way round
        role = self._history.role(observed, predicted, names, call.rows, self._size())
        call.crossed, call.fitted_on = role.crossed, role.fitted_on
        # A stratified split gives the same labels in every run, but from other rows.
        signature = observed + (names or role.features or predicted)
        self._add(call, role.held_out, observed, observed + names, signature)

    def _in_fold(self, call: Call, whole: str, fold: str, held_out: bool) -> None:
        self._add(call, held_out, whole, fold, whole + fold, max(self._batch, 0))

    def _add(
        self, call: Call, held_out: bool, labels: str, fold: str, signature: str, batch: int = 0
    ) -> None:
        key = tuple(self._places()), call.measure.name, held_out
        site = self.sites.setdefault(key, Site(list(key[0]), held_out, self._searching, signature))
        site.add(call, labels, fold, batch)

    def scores(self, printed: str, targets: list[pd.Series]) -> list[dict[str, Any]]:
        """``targets`` are the target's columns as they were loaded."""
        values = pd.Index(pd.concat(targets).dropna().unique() if targets else [])
        with self._within():
            facts = printed, self._size(), values
            return [each for site in self.sites.values() for each in site.scores(*facts)]


def _ours(metric: Any, positive: Any) -> Measure:
    of_predictions = {"numbers": "numbers", "classes": "labels", None: ""}[metric.task]
    reads = of_predictions if metric.uses == "predictions" else "scores"
    return Measure(metric.name, metric.function, metric.greater_is_better, reads, positive)
