"""The instructor's own points and comments. Marking reads this file, and never changes it."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mlcourse.classroom.gradebook import Row, Weights, override
from mlcourse.classroom.spreadsheets import as_csv, as_text, figure, number, sheets_of
from mlcourse.course.files import CourseError

COLUMNS = ["id", "student", "task", "points", "comment"]


class Override(NamedTuple):
    where: str
    id: str
    task: str  # empty for the whole
    points: float | None
    comment: str


def _bare(id_: str) -> str:
    """An id without what a spreadsheet or Moodle's worksheet puts before it."""
    return id_.removeprefix("'").casefold().removeprefix("participant ")


def read_overrides(path: Path, weights: Weights) -> list[Override]:
    if not path.exists():
        return []
    lines = [(line, row) for sheet in sheets_of(path) for line, row in sheet.items()]
    headers = [[cell.lower() for cell in row] for _, row in lines]
    top = next((p for p, h in enumerate(headers) if "id" in h and {*h} & {*COLUMNS[3:]}), None)
    if top is None:
        raise CourseError(f"{path.name} needs the headings id, task, points and comment.")
    spellings = {task.casefold(): task for task in weights} | {"total": ""}
    found: dict[tuple[str, str], Override] = {}
    for line, row in lines[top + 1 :]:
        cells, where = dict(zip(headers[top], row)), f"{path.name}, line {line}"
        id_, _, task, text, comment = (cells.get(column, "") for column in COLUMNS)
        if not (text or comment) or [cell.lower() for cell in row] == headers[top]:
            continue
        if task not in weights:  # it may be spelt as the pages show it, such as "Case 4"
            task = spellings.get(task.casefold().replace(" ", "_"), task)
        if task and task not in weights:
            raise CourseError(f"{where}: there is no task {task}. There are: {', '.join(weights)}.")
        most, points = weights[task] if task else sum(weights.values()), number(text)
        if text and (points is None or points > most):
            raise CourseError(f"{where}: {text!r} is not a number from 0 to {figure(most)}.")
        if (_bare(id_), task) in found:
            raise CourseError(f"{where} is for the same student and task as an earlier line.")
        found[_bare(id_), task] = Override(where, id_, task, points, comment)
    return list(found.values())


def filled_in_near(gradebook: Path, weights: Weights) -> Iterator[str]:
    """Files of overrides that could be meant for these marks."""
    for path in sorted(gradebook.parent.glob("*-overrides.csv")):
        with suppress(CourseError):
            if read_overrides(path, weights):
                yield path.name


def apply_overrides(overrides: list[Override], rows: list[Row], weights: Weights) -> None:
    # Those on the list come last, and so win over a stranger with the same id.
    by_id = {_bare(row.student.id): row for row in sorted(rows, key=lambda row: row.on_list)}
    for each in overrides:
        if (row := by_id.get(_bare(each.id))) is None:
            raise CourseError(
                f"{each.where}: nobody has the id {each.id!r}. Has a spreadsheet dropped a zero?"
            )
        override(row, each.task, each.points, each.comment, weights)


def blank_overrides(rows: list[Row], weights: Weights) -> bytes:
    """A line for each thing that needs a person, with the written answers to a task together."""
    lines = [(task, row) for row in rows for task in row.waiting(weights)]
    lines += [
        ("total", row) for row in rows if row.needs_a_look(weights) and not row.waiting(weights)
    ]
    cells = (
        [as_text(row.student.id), as_text(str(row.student)), task, "", ""]
        for task, row in sorted(lines, key=lambda line: line[0])
    )
    return as_csv([COLUMNS, *cells])
