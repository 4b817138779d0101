"""What a question's generator returns, and short ways to make the usual kinds."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from math import isfinite
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from mlcourse.exercises.checker import Exercise

Item = TypeVar("Item")


@dataclass(frozen=True)
class Code:
    """Code to read."""

    source: str


@dataclass(frozen=True)
class Picture:
    """``draw(ax)`` draws it. ``alt`` gives what a reader needs to answer, but not the answer."""

    alt: str
    draw: Callable[[Axes], object]


Exhibit: TypeAlias = Code | Picture | pd.DataFrame | None


@dataclass(frozen=True)
class Choice:
    """A question with one right option. ``options`` gives each with its explanation."""

    text: str
    options: Mapping[str, str]
    right: str
    shown: Exhibit = None

    def __post_init__(self) -> None:
        if self.right not in self.options or not 2 <= len(self.options) <= 26:
            raise ValueError("A Choice needs 2 to 26 options, and the right one among them.")

    @property
    def why(self) -> str:
        return self.options[self.right]


@dataclass(frozen=True)
class Number:
    """A question whose answer is asked for to ``digits`` decimal places.

    One unit in the last place is allowed, either way, unless the answer is a whole number.
    ``mistakes`` gives wrong answers that are to be expected, each with its explanation.
    """

    text: str
    answer: float
    why: str
    digits: int = 2
    mistakes: Mapping[float, str] = field(default_factory=dict)
    shown: Exhibit = None

    def __post_init__(self) -> None:
        if not isfinite(self.answer):
            raise ValueError(f"A Number's answer cannot be {self.answer}.")

    @property
    def tolerance(self) -> float:
        return 10.0**-self.digits if self.digits else 0.0

    @property
    def form(self) -> str:
        if not self.digits:
            return "Give a whole number."
        places = "1 decimal place" if self.digits == 1 else f"{self.digits} decimal places"
        return f"Give a number to {places}, written with a point."

    def written(self, value: float) -> str:
        return f"{round(value, self.digits) + 0.0:.{self.digits}f}"

    @property
    def expected_mistakes(self) -> dict[str, str]:
        """The mistakes that the answer's digits can tell from it."""
        return {
            self.written(value): why
            for value, why in reversed(list(self.mistakes.items()))
            if isfinite(value) and abs(value - self.answer) > (3 * self.tolerance or 0.5)
        }


Question = Choice | Number


def pick(rng: np.random.Generator, items: Iterable[Item]) -> Item:
    """One of the items, as it is. ``rng.choice`` would turn it into a NumPy value."""
    listed = list(items)
    return listed[rng.integers(len(listed))]


def readings(across: Iterable[float], up: Iterable[float]) -> str:
    """Points of a curve in words, for a picture's alt text."""
    return ", ".join(f"{y:.2f} at {x:g}" for x, y in zip(across, up, strict=True))


def by_situation(
    rng: np.random.Generator, question: str, options: Mapping[str, tuple[str, Sequence[str]]]
) -> Choice:
    """One of several situations, with the same options whichever it is.

    ``options`` gives each option's explanation, and the situations in which it is right. Every
    option is right equally often, so its wording gives nothing away.
    """
    right = pick(rng, options)
    explained = {option: why for option, (why, _) in options.items()}
    return Choice(f"{pick(rng, options[right][1])} {question}", explained, right)


def signs(stories: Mapping[str, Sequence[Any]]) -> dict[str, str]:
    """Options with their explanations, from stories whose last item says how each would show."""
    return {
        name: f"That is so when {story[-1][0].lower()}{story[-1][1:]}"
        for name, story in stories.items()
    }


def _mistaken(
    exercise: Exercise, arguments: Sequence[Any], reworded: Mapping[str, str] | None
) -> Iterator[tuple[Any, str]]:
    for message, wrong in exercise.mistakes.items():
        for passage, words in (reworded or {}).items():
            message = message.replace(passage, words)
        yield wrong(*deepcopy(arguments)), message


def number_from(
    exercise: Exercise,
    *arguments: Any,
    text: str,
    why: str,
    digits: int = 2,
    read: Callable[[Any], float] = float,
    shown: Exhibit = None,
    reworded: Mapping[str, str] | None = None,
) -> Number:
    """An exercise done by hand on these arguments, with its named mistakes.

    ``read`` takes the number that is asked for from what the exercise returns. ``reworded``
    replaces passages of the mistakes' messages, such as those that speak of the exercise's code.
    """
    mistakes = {float(read(got)): said for got, said in _mistaken(exercise, arguments, reworded)}
    return Number(text, float(read(exercise.solution(*arguments))), why, digits, mistakes, shown)


def choice_from(
    exercise: Exercise,
    *arguments: Any,
    text: str,
    why: str,
    among: Sequence[Any],
    shown: Exhibit = None,
    reworded: Mapping[str, str] | None = None,
) -> Choice:
    """An exercise whose result is one ``among`` a few. A named mistake explains its own result."""
    options = dict.fromkeys(among, "The working leads elsewhere.")
    for result, said in reversed(list(_mistaken(exercise, arguments, reworded))):
        options |= {result: said} if result in options else {}
    options[right := exercise.solution(*arguments)] = why
    return Choice(text, {f"{each:g}": said for each, said in options.items()}, f"{right:g}", shown)
