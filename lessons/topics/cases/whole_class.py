"""Setting each student their own cases, and marking them. No student's code is run."""

import csv
import re
import secrets
import unicodedata
from collections import Counter
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import BadZipFile

from joblib import Parallel, delayed
from openpyxl import load_workbook
from tqdm import tqdm

from mlcourse.course.files import CourseError
from mlcourse.course.marking.handins import HandIn

from .homework import mark_set, write_set

HEADINGS = re.compile(
    r"(?i)((student|first|last|full|given|family|sur|user|e-?mail|name|id|address|number)[ _]?)+s?"
)
AN_ID = re.compile(r"\S*[\d@]\S*")
NO_STUDENT = re.compile(r"(?i)totals?:?|points possible")  # the second is in Canvas's lists


def _rows(path: Path) -> list[list[str]]:
    """The filled cells of a text file or a workbook's first sheet, in the rows that have any."""
    try:
        if path.suffix.lower() == ".xlsx":
            rows = list(load_workbook(path, data_only=True).worksheets[0].values)
        else:
            text = re.sub("[;\t]", ",", path.read_text(encoding="utf-8-sig"))
            rows = list(csv.reader(StringIO(text), skipinitialspace=True, strict=True))
    except (UnicodeDecodeError, BadZipFile, KeyError) as error:
        raise CourseError(f'Save {path.name} as "CSV UTF-8" or as xlsx.') from error
    except csv.Error as error:
        raise CourseError(f"{path.name} has a stray quotation mark ({error}).") from error
    texts = ([str(cell) for cell in row if cell is not None] for row in rows)
    tidy = ([" ".join(re.sub('[,;"]', " ", c).split()) for c in row if _words(c)] for row in texts)
    return [row for row in tidy if row and not NO_STUDENT.fullmatch(row[0])]


def _first_student(rows: list[list[str]]) -> int:
    """The place of the row under the header, or 0 if there is no header."""
    has_id = [any(map(AN_ID.fullmatch, row)) for row in rows]
    # A role such as "Student" recurs, and a heading does not.
    times = Counter(cell for row in rows for cell in row)
    headings = {cell for cell in times if times[cell] == 1 and HEADINGS.fullmatch(cell)}
    top = range(min(len(rows), 10))
    if named := [place for place in top if headings & set(rows[place]) and not has_id[place]]:
        return 1 + max(named, key=lambda place: len(rows[place]))
    # In any language, a header is the first of the widest rows, and has no id where the rest do.
    first = max(top, key=lambda place: len(rows[place]), default=0)
    so_far, below = has_id[: first + 1], has_id[first + 1 :]
    is_header = 2 * sum(below) > len(below) and len(rows[first]) > 1 and not any(so_far)
    return first + 1 if is_header else 0


def read_class(path: Path) -> list[str]:
    """A student for each line, with its cells joined. A header, and all above it, is left out."""
    rows = _rows(path)
    first = _first_student(rows)
    if not first and len(rows) > 1 and len(rows[0]) == 1 < min(map(len, rows[1:])):
        raise CourseError(
            f"Is {rows[0][0]!r} a title or a student? Put a header such as Name,ID "
            f"above the first student in {path.name}."
        )
    students = [" ".join(row) for row in rows[first:]]
    if not 0 < len(students) <= 5000:
        raise CourseError(f"A class has 1 to 5,000 students, and {path.name} has {len(students)}.")
    for folder, count in Counter(_folder_name(student).lower() for student in students).items():
        if count > 1:
            raise CourseError(f"{path.name} has {folder!r} {count} times. Add each student's id.")
    return students


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text))


def _folder_name(student: str) -> str:
    return "_".join(_words(student))[:80]


def read_secret(path: Path) -> bytes:
    if len(secret := path.read_bytes().strip()) < 16:
        raise CourseError(f"{path} is short enough to guess. Name a new file, and one is made.")
    return secret


def set_homework(class_list: Path, secret_file: Path, folder: Path, count: int) -> str:
    students, rows, news = read_class(class_list), _rows(class_list), ""
    if skipped := rows[: -len(students)]:
        news += f" Took {' '.join(skipped[-1])!r} for the header, not for a student."
    if folder.exists() and any(folder.iterdir()):
        raise CourseError(f"{folder} is not empty, so it was left alone. Name another with --to.")
    if secret_file.is_relative_to(folder) or any(
        (p / ".git").exists() for p in secret_file.parents
    ):
        raise CourseError("Keep the secret outside the homework and any clone, which get shared.")
    if not secret_file.exists():
        secret_file.touch(0o600)
        secret_file.write_text(secrets.token_hex(32))
        news += f" Keep {secret_file} safe: it is new, and marking needs it."
    secret = read_secret(secret_file)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent) as scratch:
        for student in tqdm(students, unit="student"):
            (own := Path(scratch, "sets", _folder_name(student))).mkdir(parents=True)
            write_set(student, secret, own, count)
        if folder.exists():
            folder.rmdir()
        Path(scratch, "sets").rename(folder)
    return f"Wrote {len(students)} sets to {folder}, from {students[0]} to {students[-1]}.{news}"


def _plain_words(name: str) -> set[str]:
    """A name's words as a platform may leave them: with no capitals, accents or apostrophes."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    return set(_words(re.sub("['’\u0300-\u036f]", "", letters)))


def _owner(name: str, students: list[str]) -> str | None:
    """The one student whose words best match the name under which a file was handed in."""
    words = _plain_words(name)

    def overlap(student: str) -> int:
        own = _plain_words(student)
        # Canvas runs the words of a name together, as in "vanderbergjan".
        run_together = re.compile(f"(?:{'|'.join(own)})+")
        return len([word for word in words if run_together.fullmatch(word)])

    overlaps = list(map(overlap, students))
    best = max(overlaps)
    return students[overlaps.index(best)] if best and overlaps.count(best) == 1 else None


def mark_homework(
    hand_ins: list[HandIn], class_list: Path, secret_file: Path, count: int
) -> list[str]:
    """Give each hand-in its marks, add a row for each student with none, and name the tasks."""
    students, secret = read_class(class_list), read_secret(secret_file)
    tasks, to_mark = [f"case_{number}" for number in range(1, count + 1)], []
    for each in hand_ins:
        try:
            claimed = str((each.notebook or {})["metadata"]["mlcourse"]["homework"]["student"])
        except (KeyError, TypeError):
            claimed = ""
        owner = _owner(each.student, students) or (claimed if claimed in students else None)
        if claimed and owner != claimed:
            each.notes.append(f"The notebook was set for {claimed}.")
        if not owner:
            each.notes.append("Nobody on the list has this name.")
        each.student = owner or each.student
        if each.notebook and owner:
            to_mark.append(each)
    jobs = (delayed(mark_set)(each.notebook, each.student, secret, count) for each in to_mark)
    marked = Parallel(n_jobs=-1 if len(to_mark) > 8 else 1, return_as="generator")(jobs)
    for marks, each in zip(tqdm(marked, total=len(to_mark), unit="hand-in"), to_mark):
        each.marks = {task: (mark.points, mark.feedback) for task, mark in zip(tasks, marks)}
        for problem in dict.fromkeys(mark.problem for mark in marks if mark.problem):
            affected = [task for task, mark in zip(tasks, marks) if mark.problem == problem]
            each.notes.append(f"{', '.join(affected)}: {problem}")
        each.mistakes = [mark.mistake for mark in marks if mark.mistake]
    absent = set(students) - {each.student for each in hand_ins}
    hand_ins += [HandIn("", student, notes=["No hand-in."]) for student in sorted(absent)]
    return tasks
