"""What the two-class linear learners have in common."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data


def two_classes(y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The two sorted classes, and 1.0 for each row of the second."""
    classes, codes = np.unique(y, return_inverse=True)
    if len(classes) > 2:
        raise ValueError(
            f"Only binary classification is supported. For these {len(classes)} classes, "
            "use scikit-learn's LogisticRegression or LinearDiscriminantAnalysis."
        )
    if len(classes) < 2:
        raise ValueError("y has only one class, and this learner needs two.")
    return classes, codes.astype(float)


class TwoClassLinear(ClassifierMixin, BaseEstimator, ABC):
    """Predicts the second class where ``X @ coef_[0] + intercept_[0]`` is positive."""

    @abstractmethod
    def _line(self, X: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The intercept, of shape (1,), and the slopes, of shape (1, columns)."""

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=float)
        check_classification_targets(y)
        return self.fit_checked(X, y)

    def fit_checked(self, X: np.ndarray, y: np.ndarray) -> Self:
        """``fit`` for labels and finite floats. Checking a small table outlasts fitting it."""
        self.n_features_in_ = X.shape[1]
        self.classes_, second = two_classes(y)
        self.intercept_, self.coef_ = self._line(X, second)
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=float, reset=False) @ self.coef_[0] + self.intercept_[0]

    def predict(self, X: Any) -> np.ndarray:
        second = self.decision_function(X) > 0
        return self.classes_[second.astype(int)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
