"""Bagging: fit a model to many bootstrap samples, and let the copies vote."""

from collections import deque
from collections.abc import Iterator
from copy import copy
from functools import partial
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator, MetaEstimatorMixin, clone, is_classifier
from sklearn.dummy import DummyClassifier
from sklearn.metrics import accuracy_score, r2_score
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils import ClassifierTags, RegressorTags, Tags, check_random_state, get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from mlcourse.learners.linear import TwoClassLinear
from mlcourse.resampling import declared_copies, nested

TREES = (DecisionTreeClassifier, DecisionTreeRegressor)


class Bagged(MetaEstimatorMixin, BaseEstimator):
    """The majority vote, or the mean, of a model fitted to ``n_estimators`` bootstrap samples.

    A tied vote goes to the first class in sorted order. A sample with one class gives a member
    that always votes for it. X must be numbers, so put any encoder before ``Bagged``.
    A member with inner folds is told which rows are copies, and their groups.
    After ``fit``, ``estimators_`` holds the members and ``samples_`` the rows that each one saw.

    >>> from mlcourse import data
    >>> X, y = data.load_iris()
    >>> bag = Bagged(DecisionTreeClassifier(), n_estimators=5).fit(X, y)
    >>> [len(bag.estimators_), len(list(bag.staged_predict(X)))]
    [5, 5]
    """

    __metadata_request__fit = {"groups": True, "copies": True}

    def __init__(self, model: Any, n_estimators: int = 25, random_state: Any = 0) -> None:
        self.model = model
        self.n_estimators = n_estimators
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None, copies: Any = None) -> Self:
        if not isinstance(self.n_estimators, Integral) or self.n_estimators < 1:
            raise ValueError(f"n_estimators must be 1 or more, not {self.n_estimators!r}.")
        copies = declared_copies(X, y, copies)
        X, y = validate_data(self, X, y, y_numeric=not self._votes(), **self._input_rules())
        if self._votes():
            check_classification_targets(y)
            self.classes_ = np.unique(y)
        rng = check_random_state(self.random_state)
        # Members draw from a stream of their own, so a larger bag starts with the smaller one.
        member_rng = np.random.RandomState(rng.randint(2**31))
        self.samples_ = rng.randint(len(y), size=(self.n_estimators, len(y)))
        labels = np.arange(len(y)) if copies is None else copies
        told = (groups, labels) if nested.wants_labels(self.model, groups) else (None, None)
        fit = partial(_fit_member, X=X, y=y, votes=self._votes(), groups_and_copies=told)
        tasks = zip(self._fresh_members(member_rng), self.samples_)
        self.estimators_ = [fit(*next(tasks), check_input=True)]
        # A tree finds missing values only while it checks its input.
        gaps = type(self.model) in TREES and bool(np.isnan(X).any())
        with config_context(skip_parameter_validation=True):  # the first fit has checked them
            self.estimators_ += [fit(*task, check_input=gaps) for task in tasks]
        return self

    def _fresh_members(self, rng: np.random.RandomState) -> Iterator[Any]:
        seeds = [key for key in self.model.get_params() if key.endswith("random_state")]
        template, is_tree = clone(self.model), type(self.model) in TREES
        if is_tree:
            template.set_params(random_state=rng)
        # Cloning and seeding a small tree or line take as long as fitting it.
        can_copy = is_tree or (_is_our_line(template) and not seeds)
        while True:
            if can_copy:
                yield copy(template)
            else:
                yield clone(template).set_params(**{key: rng.randint(2**31) for key in seeds})

    def member_predictions(self, X: Any) -> Iterator[np.ndarray]:
        """What each member predicts on its own."""
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, **self._input_rules())
        return (_ask_member(member, X) for member in self.estimators_)

    def _running_means(self, X: Any) -> Iterator[np.ndarray]:
        total: Any = 0.0
        votes = self._votes()
        for count, predicted in enumerate(self.member_predictions(X), start=1):
            total = total + (predicted == self.classes_[:, None] if votes else predicted)
            yield (total / count).T  # NumPy is quicker along the rows than across a few classes

    def _decide(self, means: np.ndarray) -> np.ndarray:
        return self.classes_[means.argmax(axis=1)] if self._votes() else means

    def staged_predict(self, X: Any) -> Iterator[np.ndarray]:
        """The prediction of the first member, of the first two, and so on."""
        return map(self._decide, self._running_means(X))

    def predict(self, X: Any) -> np.ndarray:
        return self._decide(deque(self._running_means(X), maxlen=1).pop())

    @available_if(lambda self: self._votes())
    def predict_proba(self, X: Any) -> np.ndarray:
        """Each class's share of the votes."""
        return deque(self._running_means(X), maxlen=1).pop()

    def score(self, X: Any, y: Any) -> float:
        return (accuracy_score if self._votes() else r2_score)(y, self.predict(X))

    def _votes(self) -> bool:
        return is_classifier(self.model)

    def _input_rules(self) -> dict[str, Any]:
        if _is_our_line(self.model):
            return {"dtype": float}
        dtype = np.float32 if type(self.model) in TREES else "numeric"
        return {"dtype": dtype, "ensure_all_finite": "allow-nan"}

    def __sklearn_tags__(self) -> Tags:
        tags, inner = super().__sklearn_tags__(), get_tags(self.model)
        tags.estimator_type, tags.target_tags.required = inner.estimator_type, True
        tags.input_tags.allow_nan = inner.input_tags.allow_nan
        if inner.classifier_tags:
            tags.classifier_tags = ClassifierTags(multi_class=inner.classifier_tags.multi_class)
        else:
            tags.regressor_tags = RegressorTags()
        return tags


def _is_our_line(model: Any) -> bool:
    """Is it one of our linear learners, with the ``fit`` and ``predict`` that they share?"""
    methods = ("fit", "predict", "decision_function")
    return all(getattr(type(model), m, None) is getattr(TwoClassLinear, m) for m in methods)


def _fit_member(
    member: Any,
    rows: np.ndarray,
    X: np.ndarray,
    y: np.ndarray,
    votes: bool,
    groups_and_copies: tuple[Any, Any],
    check_input: bool,
) -> Any:
    if votes and (y[rows] == y[rows[0]]).all():
        return DummyClassifier().fit(X[rows], y[rows])
    if type(member) in TREES:  # as in scikit-learn's forests, copies of a row become its weight
        weights = np.bincount(rows, minlength=len(y)).astype(float)
        return member.fit(X, y, weights, check_input=check_input)
    if _is_our_line(member):
        return member.fit_checked(X[rows], y[rows])
    groups, copies = (
        None if each is None else np.asarray(each)[rows] for each in groups_and_copies
    )
    return nested.fit(member, X[rows], y[rows], groups, copies)


def _ask_member(member: Any, X: np.ndarray) -> np.ndarray:
    if _is_our_line(member):
        return member.classes_[(X @ member.coef_[0] + member.intercept_[0] > 0).astype(int)]
    if type(member) not in TREES:
        return member.predict(X)
    values = member.tree_.value[:, 0]
    says = member.classes_[values.argmax(axis=1)] if hasattr(member, "classes_") else values[:, 0]
    return says[member.tree_.apply(X)]  # X is checked already, and checking costs more than this
