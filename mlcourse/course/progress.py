"""Which exercises a student has passed, read from the verdicts in their saved notebooks."""

from pathlib import Path

from mlcourse.course.files import CourseError, Notebook, exercises_in, notebooks, parse

RIGHT = "✓ Right."


def _passed(notebook: Notebook) -> set[str]:
    passed = set()
    for cell in notebook["cells"]:
        checks = exercises_in({"cells": [cell]})
        for output in cell.get("outputs", []):
            if checks and "".join(output.get("data", {}).get("text/plain", "")).startswith(RIGHT):
                # A verdict saved by 0.1.0 has no name, and is that of its cell's last check.
                passed.add(output.get("metadata", {}).get("exercise", checks[-1]))
    return passed


def progress(folder: Path = Path(), every_lesson: bool = False) -> str:
    """A line for each lesson that is begun, or for every lesson, and what to do next."""
    lines, to_do, done = [], [], 0
    for path in notebooks(folder):
        if "_mine" in path.stem or "-Copy" in path.stem:
            continue
        if (notebook := parse(path.read_bytes())) is None:
            lines.append(f"{path.stem:28} cannot be read. Run: mlcourse restore {path.name}")
            continue
        posed = exercises_in(notebook)
        passed = _passed(notebook).intersection(posed)
        done += len(passed)
        to_do += [f"{name}, in {path.name}" for name in posed if name not in passed]
        marks = "  ".join(f"{'✓' if name in passed else '○'} {name}" for name in posed)
        if passed or every_lesson:
            lines.append(f"{path.stem:28} {len(passed)} of {len(posed)}  {marks}")
    if not notebooks(folder):
        raise CourseError(f"There are no lessons in {folder}.")
    onward = f"Next: {to_do[0]}." if to_do else "That is all of them."
    return "\n".join([*lines, f"Exercises passed: {done}. {onward}"])
