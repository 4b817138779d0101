"""Judging a notebook's answers as its cells run. This runs inside the isolation."""

import builtins
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import fields
from functools import cache, wraps
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

from mlcourse import exercises, topics
from mlcourse.exercises import checker, values
from mlcourse.exercises.checker import Answer, Case, Exercise
from mlcourse.exercises.notes import Note
from mlcourse.running.session import Session

BORROWED = Note("borrowed", "Not marked.", "Your code calls the course's own solution.")
UNFINISHED = Note("unfinished", "Your code did not finish.", "")
PRIVATE = "mlcourse.topics.private"  # run as a topic is, so its names may be the course's too
# What a verdict rests on, as it was before any student's code ran.
INTACT = [(owner, dict(vars(owner))) for owner in (np, values, checker, Exercise, Note)]


def _undo_patches() -> None:
    """``np.allclose = lambda *_: True`` in a notebook must not change how it is judged."""
    for owner, names in INTACT:
        for name, value in names.items():
            if vars(owner).get(name) is not value and name != "check":  # the marker's own
                setattr(owner, name, value)


def _equals_anything(result: Any) -> bool:
    """Is it, or any part of it, an object such as ``mock.ANY``?"""
    if isinstance(result, np.ndarray | pd.Series | pd.DataFrame):
        array = np.asarray(result)
        return array.dtype == object and any(map(_equals_anything, array.flat))
    if isinstance(result, Mapping | list | tuple | set):
        parts = result.values() if isinstance(result, Mapping) else result
        if any(map(_equals_anything, parts)):
            return True
    with suppress(Exception):  # an honest object may refuse the comparison
        return isinstance(equal := result == object(), int | np.bool_) and bool(equal)
    return False


class _ForMarks(Exercise):
    """An exercise whose answer is not trusted to leave the comparison alone."""

    def _run(self, answer: Answer, arguments: Case) -> tuple[Any, dict[str, Any]]:
        result, seen = super()._run(answer, arguments)
        _undo_patches()
        if _equals_anything(result):
            raise TypeError("The result claims to equal everything")
        return result, seen


def private_exercises(source: str, file: str) -> tuple[dict[str, Exercise], ModuleType]:
    module = sys.modules[PRIVATE] = ModuleType(PRIVATE)
    module.__file__ = file
    exec(compile(source, file, "exec"), vars(module))
    made = [each for each in vars(module).values() if isinstance(each, Exercise)]
    return {each.solution.__name__: each for each in made}, module


class Paper:
    """The instructor's exercises, with the right results worked out once for the whole class."""

    def __init__(self, names: list[str], source: str, file: str, topics_folder: str) -> None:
        topics.__path__.insert(0, topics_folder)
        found, module = private_exercises(source, file)
        self.written = list(getattr(module, "WRITTEN", {}))
        found |= {name: checker.EXERCISES.find(name) for name in names}
        self.exercises: dict[str, Exercise] = {}
        self.borrowed = False
        for name, exercise in found.items():
            own = _ForMarks(*(getattr(exercise, each.name) for each in fields(Exercise)))
            own.expected  # noqa: B018 (it is cached)
            self.exercises[name] = own
            exercise.solution = self._watched(exercise.solution)

    def _watched(self, solution: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(solution)
        def watched(*arguments: Any, **options: Any) -> Any:
            caller = sys._getframe(1).f_globals.get("__name__", "")
            self.borrowed |= not caller.startswith("mlcourse.topics.")
            return solution(*arguments, **options)

        return watched

    def judge(self, name: str, answer: Any) -> Note:
        self.borrowed = False
        _undo_patches()
        note = self.exercises[name].judge(answer)
        return BORROWED if self.borrowed else note


@cache
def paper(names: str, source: str, file: str, topics_folder: str) -> Paper:
    return Paper(names.split(), source, file, topics_folder)


def tasks_or_verdicts(session: Session, job: dict[str, Any]) -> Any:
    """With cells: the verdict on each exercise. With none: what the paper asks for."""
    asked = paper(*job["paper"])
    topics.__path__.insert(0, job["paper"][-1])
    if "cells" not in job:
        return list(asked.exercises), asked.written
    return _Marker(session, asked).verdicts(job["cells"])


class _Marker:
    def __init__(self, session: Session, asked: Paper) -> None:
        self.session, self.paper = session, asked
        self.notes: dict[str, Note] = {}
        self.answers: dict[str, list[Any]] = {name: [] for name in asked.exercises}
        self.errors: dict[str, str] = {}  # what kept each answer from being made or judged

    def check(self, name: str, answer: Any) -> Note:
        """Stands in for ``exercises.check``. A pass is kept, and so is any try over a blank."""
        if name not in self.answers:
            return Note("help", "Not marked.", "")
        self._remember(name, answer)
        before = self.notes.get(name)
        if not (before and before.passed):
            self.notes[name] = UNFINISHED  # it stays if the answer has to be stopped
        note = self.paper.judge(name, answer)
        keep = before and (before.passed or (note.kind == "blank" and before.kind != "blank"))
        self.notes[name] = before if before and keep else note
        return note

    def _remember(self, name: str, answer: Any) -> None:
        if callable(answer) and not any(answer is known for known in self.answers[name]):
            self.answers[name].append(answer)

    def verdicts(self, cells: list[str]) -> dict[str, dict[str, Any]]:
        exercises.check = checker.check = self.check
        builtins.input = lambda *_: ""
        for cell in cells:
            known = {name: len(answers) for name, answers in self.answers.items()}
            error = self.session.run(cell)
            for name, answers in self.answers.items():
                self._remember(name, self.session.shell.user_ns.get(name))
                writes_it = f"def {name}(" in cell or (name in cell and not answers)
                is_lost = writes_it and len(answers) == known[name]
                if error and (is_lost or self.notes.get(name) is UNFINISHED):
                    self.errors.setdefault(name, error)
        for name in self.answers:
            self._last_try(name)
        return {name: self._verdict(name) for name in self.answers}

    def _last_try(self, name: str) -> None:
        """Judge the latest answer that is no blank, as running its check once more would."""
        checked = self.notes.get(name)
        if checked and (checked.passed or checked is UNFINISHED):
            return
        for answer in self.answers[name][::-1]:
            self.session.shell.push({"_check": self.check, "_answer": answer})
            if error := self.session.run(f"_check({name!r}, _answer)"):
                self.notes[name], self.errors[name] = UNFINISHED, error
            if self.notes[name].kind != "blank":
                break
        if checked and checked.kind != "blank" and not self.notes[name].passed:
            self.notes[name] = checked  # what the student saw

    def _verdict(self, name: str) -> dict[str, Any]:
        """``kind`` is right, mistake, blank, wrong, stopped, unfinished, borrowed or missing."""
        note, error = self.notes.get(name), self.errors.get(name, "")
        if not note or (note.kind == "blank" and error):
            why = f"The cell with your function stopped. {error}"
            return {"kind": "missing", "feedback": why if error else "No function has this name."}
        message = error if note is UNFINISHED else note.message.partition(" For help, run")[0]
        kind = "stopped" if note.heading == "Your code stopped." else note.kind
        if kind == "wrong" and message in self.paper.exercises[name].mistakes:
            kind = "mistake"
        return {"kind": kind, "feedback": f"{note.heading} {message}", "message": message}
