"""A row for everyone: their best hand-in, the weights, and then the instructor's last word."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from mlcourse.classroom.handins import HandIn
from mlcourse.classroom.matching import stranger
from mlcourse.classroom.platforms import ClassList
from mlcourse.classroom.students import Mark, Student
from mlcourse.course.files import CourseError

Weights = dict[str, float]
NO_HAND_IN = "No hand-in."


@dataclass
class Row:
    """``reason`` and ``comment`` go to the student. ``notes`` can name others, so they do not."""

    student: Student
    on_list: bool
    file: str = ""
    marks: dict[str, Mark] = field(default_factory=dict)
    reason: str = NO_HAND_IN
    notes: list[str] = field(default_factory=list)
    comment: str = ""
    given_total: float | None = None

    def points(self, task: str, weights: Weights) -> float | None:
        share = self.marks[task].share if task in self.marks else None
        return None if share is None else share * weights[task]

    def total(self, weights: Weights) -> float | None:
        """None while any task that counts has no mark: a part is not to be taken for the whole."""
        points = [self.points(task, weights) for task in weights if weights[task]]
        whole = None if None in points else sum(filter(None, points))
        return whole if self.given_total is None else self.given_total

    def waiting(self, weights: Weights) -> list[str]:
        """The tasks that need a person."""
        if self.given_total is not None:
            return []
        marks = {task: mark for task, mark in self.marks.items() if weights[task]}
        return [task for task, mark in marks.items() if mark.problem or mark.share is None]

    def flags(self, weights: Weights) -> list[str]:
        """Why a person should look. A low mark, a skipped task or an absence is no such reason."""
        problems = defaultdict(list)
        for task in self.waiting(weights):
            problems[self.marks[task].problem].append(task)
        problems.pop("", None)  # a written answer has its own page
        unmarked = bool(self.file and self.reason) and self.total(weights) is None
        found = [f"{', '.join(tasks)}: {problem}" for problem, tasks in problems.items()]
        return list(dict.fromkeys([*[self.reason] * unmarked, *self.notes, *found]))

    def needs_a_look(self, weights: Weights) -> bool:
        """Its notes stay in the gradebook, but a total from the instructor has settled them."""
        return self.given_total is None and bool(self.flags(weights))


def weigh(tasks: list[str], written: list[str], given: Weights) -> Weights:
    if unknown := [task for task in given if task not in [*tasks, *written]]:
        raise CourseError(
            f"There is no task {unknown[0]}. Choose from: {', '.join(tasks + written)}."
        )
    weights = dict.fromkeys([*tasks, *written], 1.0) | given
    if not sum(weights.values()):
        raise CourseError("At least one task needs a weight above 0.")
    return weights


def make_rows(hand_ins: list[HandIn], class_list: ClassList | None, weights: Weights) -> list[Row]:
    own: dict[tuple[Student, bool], list[HandIn]] = {
        (student, True): [] for student in (class_list.students if class_list else [])
    }
    for each in hand_ins:
        own.setdefault((each.student or stranger(each.sender), bool(each.student)), []).append(each)
    rows = [_row(*who, files, weights) for who, files in own.items()]
    same: dict[bytes, list[Row]] = defaultdict(list)
    for row, files in zip(rows, own.values()):
        for digest in {each.digest for each in files} - {b""}:
            same[digest].append(row)
        if class_list and not row.on_list:
            row.notes.insert(0, "Not matched to anyone on the list, so it is not in the upload.")
        if class_list and not files and row.student.id in class_list.with_hand_in:
            row.notes.append("No hand-in, though the worksheet says that there is one.")
        late = class_list and row.on_list and files and row.student.id in class_list.late
        if late or any(f.sender.platform == "Canvas" and "LATE_" in f.file for f in files):
            row.notes.append("The platform marks it as late.")
    for twins in (twins for twins in same.values() if len(twins) > 1):
        for row in twins:
            other = twins[row is twins[0]]
            row.notes.append(f"Duplicate: the very same file as {other.file}.")
    return rows


def _row(student: Student, on_list: bool, files: list[HandIn], weights: Weights) -> Row:
    if not files:
        return Row(student, on_list)

    def earned(each: HandIn) -> tuple[float, int, bool]:
        shares = {task: m.share for task, m in each.marks.items() if m.share is not None}
        return sum(shares[task] * weights[task] for task in shares), len(shares), bool(each.digest)

    best = max(files, key=earned)
    row = Row(student, on_list, best.file, dict(best.marks), best.reason, list(best.notes))
    if len(notebooks := [each for each in files if each.marks]) > 1:
        row.notes.append(f"One of {len(notebooks)} notebooks: the one with the most points.")
    return row


def override(row: Row, task: str, points: float | None, comment: str, weights: Weights) -> None:
    """The instructor's points or comment for a task or, with no task, for the whole."""
    if not task:
        row.comment = comment or row.comment
        row.given_total = row.given_total if points is None else points
        return
    mark = row.marks.get(task, Mark(None, ""))
    if points is not None:
        share = points / weights[task] if weights[task] else 0
        feedback = mark.feedback
        if share != mark.share:
            feedback = f"Your instructor gave this mark.\n{feedback * (mark.share is not None)}"
        mistake = mark.mistake if share < 1 else ""
        mark = replace(mark, share=share, feedback=feedback.strip(), problem="", mistake=mistake)
    if comment:
        mark = replace(mark, feedback=f"{mark.feedback}\nComment: {comment}".strip())
    row.marks[task] = mark
