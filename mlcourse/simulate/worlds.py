"""Simulated worlds. They can be sampled without end, so a model's true error is known."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from scipy.special import ndtr

Sample = tuple[np.ndarray, np.ndarray]
FRESH = np.random.SeedSequence(0, spawn_key=(1,))  # a stream that no whole-number seed gives


class World(ABC):
    """A rule for making rows. A new world needs only ``draw``."""

    has_classes: ClassVar[bool] = False

    @abstractmethod
    def draw(self, n: int, rng: np.random.Generator) -> Sample: ...

    def sample(self, n: int, seed: Any = 0) -> Sample:
        """X and y for n rows. The same seed gives the same rows; a generator gives new ones."""
        if not isinstance(n, Integral) or n < 1:
            raise ValueError(f"n must be a whole number of rows, 1 or more, not {n!r}.")
        return self.draw(int(n), np.random.default_rng(seed))

    def true_error(self, model: Any, n: int = 20_000) -> float:
        """A fitted model's error rate, or mean squared error, on n rows that it has never seen."""
        X, y = self.sample(n, FRESH)
        predicted = model.predict(X)
        return float(np.mean(predicted != y if self.has_classes else (predicted - y) ** 2))


@dataclass(frozen=True)
class Noise(World):
    """Standard normal features and a standard normal target that has nothing to do with them.

    >>> X, y = Noise(features=500).sample(1000)
    >>> X.shape, y.shape
    ((1000, 500), (1000,))
    """

    features: int = 10

    def draw(self, n: int, rng: np.random.Generator) -> Sample:
        return rng.normal(size=(n, self.features)), rng.normal(size=n)


@dataclass(frozen=True)
class Curve(World):
    """One feature x, uniform from -1 to 1, and the target sin(πx) plus normal noise."""

    noise: float = 0.3

    @staticmethod
    def signal(x: np.ndarray) -> np.ndarray:
        return np.sin(np.pi * x)

    def draw(self, n: int, rng: np.random.Generator) -> Sample:
        x = rng.uniform(-1, 1, n)
        return x[:, None], self.signal(x) + rng.normal(0, self.noise, n)


@dataclass(frozen=True)
class TwoClouds(World):
    """Classes 0 and 1 as round normal clouds whose centres are ``separation`` deviations apart.

    Each row is of class 1 with chance ``prevalence``. With no separation, X is pure noise.

    >>> round(TwoClouds(separation=2).linear_error([1, 1], 0), 3)
    0.159
    """

    features: int = 2
    separation: float = 2.0
    prevalence: float = 0.5
    has_classes: ClassVar[bool] = True

    @property
    def centre(self) -> np.ndarray:
        """The centre of class 1. Class 0 lies opposite."""
        return np.full(self.features, self.separation / 2 / np.sqrt(self.features))

    def draw(self, n: int, rng: np.random.Generator) -> Sample:
        y = (rng.random(n) < self.prevalence).astype(int)
        return rng.normal(size=(n, self.features)) + np.outer(2 * y - 1, self.centre), y

    def linear_error(self, slopes: Any, intercept: Any) -> Any:
        """The exact error of "class 1 if X @ slopes + intercept > 0"; also for stacks of rules."""
        shift, spread = slopes @ self.centre, np.linalg.norm(slopes, axis=-1).clip(min=1e-300)
        missed, alarms = ndtr(-(shift + intercept) / spread), ndtr((intercept - shift) / spread)
        error = self.prevalence * missed + (1 - self.prevalence) * alarms
        return error if np.ndim(error) else float(error)


@dataclass(frozen=True)
class Outliers(World):
    """Two equal classes centred on -0.5 and +0.5 in both features, with deviation 0.5.

    In a ``share`` of the rows, rounded down, the first feature is multiplied by -10.
    """

    share: float = 0.025
    has_classes: ClassVar[bool] = True

    def draw(self, n: int, rng: np.random.Generator) -> Sample:
        y = rng.permutation(np.arange(n) % 2)
        X = rng.normal(y[:, None] - 0.5, 0.5, size=(n, 2))
        X[rng.choice(n, int(self.share * n), replace=False), 0] *= -10
        return X, y
