"""Which exercises a student has passed, read from the verdicts in their saved notebooks."""

from collections import defaultdict
from pathlib import Path

from mlcourse import topics
from mlcourse.course import verdicts
from mlcourse.course.files import (
    CourseError,
    Notebook,
    exercises_in,
    inside,
    notebooks,
    parse,
    topic_of,
)

PASSED, AGAIN, OPEN = "✓", "↻", "○"


def _marks(copies: list[Notebook]) -> dict[str, str]:
    """A mark for each exercise of a lesson, which may have been saved under two numbers."""
    marks = {name: OPEN for notebook in copies for name in exercises_in(notebook)}
    for notebook in copies:
        verdicts.withdraw_stale(notebook, topics.check_fingerprint, topics.check_fingerprint)
    for mark, words in [(AGAIN, verdicts.AGAIN), (PASSED, verdicts.RIGHT)]:
        for notebook in copies:
            marks |= {n: mark for n, _, _ in verdicts.starting(words, notebook) if n in marks}
    return marks


def progress(folder: Path = Path(), every_lesson: bool = False) -> str:
    """A line for each lesson that is begun, or for every lesson, and what to do next."""
    copies = defaultdict(list)
    for path in notebooks(folder):
        if "_mine" not in path.stem and "-Copy" not in path.stem:
            copies[topic_of(path.name)].append(path)
    if not copies:
        raise CourseError(f"There are no lessons in {folder}.")
    lines, to_do, done = [], [], 0
    width = max(len(paths[0].stem) for paths in copies.values())
    for paths in copies.values():
        path, readable = paths[0], [book for each in paths if (book := parse(each.read_bytes()))]
        if not readable:
            lines.append(f"{path.stem:{width}} cannot be read. Run: mlcourse restore {path.name}")
            continue
        with inside(folder.resolve()):
            marks = _marks(readable)
        passed = list(marks.values()).count(PASSED)
        done += passed
        to_do += [f"{name}, in {path.name}" for name, mark in marks.items() if mark != PASSED]
        listed = "  ".join(
            f"{mark} {name}{' (check this again)' * (mark == AGAIN)}"
            for name, mark in marks.items()
        )
        if every_lesson or set(marks.values()) - {OPEN}:
            lines.append(f"{path.stem:{width}} {passed} of {len(marks)}  {listed}")
    onward = f"Next: {to_do[0]}." if to_do else "That is all of them."
    return "\n".join([*lines, f"Exercises passed: {done}. {onward}"])
