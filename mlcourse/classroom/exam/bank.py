"""Finding the generators of questions, and drawing their variants from the secret."""

import inspect
import runpy
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure

from mlcourse import topics
from mlcourse.classroom.exam.questions import Choice, Number, Picture, Question
from mlcourse.classroom.secret import derive
from mlcourse.course.files import EXAM, CourseError, inside
from mlcourse.course.outline import read_outline
from mlcourse.plots.style import STYLE

PRIVATE = "private"


@dataclass(frozen=True)
class Generator:
    topic: str
    make: Callable[[np.random.Generator], Question]

    @property
    def name(self) -> str:
        return f"{self.topic}/{self.make.__name__}"


@dataclass(frozen=True)
class Variant:
    """One drawing of a question, with its options in the order in which they are shown."""

    generator: Generator
    number: int
    question: Question

    @cached_property
    def png(self) -> bytes:
        """Its picture, if it has one."""
        if not isinstance(self.question.shown, Picture):
            return b""
        with mpl.rc_context(STYLE):
            figure, file = Figure((5.2, 3)), BytesIO()
            self.question.shown.draw(figure.subplots())
            figure.savefig(file, format="png", dpi=120)
        return file.getvalue()


def _generators_in(topic: str, names: Mapping[str, Any]) -> list[Generator]:
    """A file's own public functions."""
    functions = [value for name, value in names.items() if not name.startswith("_")]
    own = [f for f in functions if inspect.isfunction(f) and f.__module__ == names["__name__"]]
    return [Generator(topic, function) for function in own]


def generators(lessons: Path, private: Path | None = None) -> list[Generator]:
    """Those of the lessons in the outline, in its order, and then the instructor's own."""
    found, file = [], lessons
    try:
        with inside(lessons):
            for topic in read_outline(lessons)[1]:
                if (file := lessons / "topics" / topic / EXAM).is_file():
                    found += _generators_in(topic, vars(topics.load(file)))
        if private:
            found += (own := _generators_in(PRIVATE, runpy.run_path(str(file := private))))
            if not own:
                raise CourseError(f"{private} defines no function, so it has no questions.")
    except CourseError:
        raise
    except Exception as error:
        raise CourseError(f"{file} could not be run. {type(error).__name__}: {error}") from error
    if not found:
        raise CourseError(f"No lesson in the outline has an {EXAM} in its topic.")
    return found


def seeded(secret: bytes, purpose: str) -> np.random.Generator:
    return np.random.default_rng(int.from_bytes(derive(secret, purpose.encode())))


def draw(generator: Generator, secret: bytes, number: int) -> Variant:
    """A variant depends on nothing else, so a change to the outline changes no other question."""
    rng = seeded(secret, f"exam {generator.name} {number}")
    try:
        question = generator.make(rng)
    except Exception as error:
        raise CourseError(f"{generator.name} failed. {type(error).__name__}: {error}") from error
    if not isinstance(question, Choice | Number):
        raise CourseError(
            f"{generator.name} returned no Choice or Number. If it is not a question, "
            "start its name with an underscore."
        )
    if isinstance(question, Choice):
        options = list(question.options.items())
        shuffled = dict(options[place] for place in rng.permutation(len(options)))
        question = replace(question, options=shuffled)
    return Variant(generator, number, question)


def for_papers(found: list[Generator], secret: bytes, count: int) -> list[Generator]:
    """The private questions first, then one from each lesson before any lesson gives a second."""
    shuffled = [found[place] for place in seeded(secret, "exam papers").permutation(len(found))]

    def turn(place: int) -> int:
        topic = shuffled[place].topic
        return -1 if topic == PRIVATE else sum(each.topic == topic for each in shuffled[:place])

    return [shuffled[place] for place in sorted(range(len(found)), key=turn)[:count]]
