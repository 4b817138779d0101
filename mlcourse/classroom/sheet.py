"""A student's homework notebook, and the calls in it. Nothing here knows the truth.

Jupyter wipes a cell's output whenever the cell is run. So an answer is kept in three places: under
the cell that gave it, in a list under the first cell, and in a file from which that list is made.
"""

import hashlib
import json
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat
import numpy as np
import pandas as pd
from IPython.display import display

from mlcourse.cases.case import Case, Malformed, read_answer, read_diagnosis
from mlcourse.exercises.notes import MARKS, Note, box
from mlcourse.markup import inline

ANSWER_TYPE = "application/vnd.mlcourse.answer+json"
NOTEBOOK, CONTENTS, ANSWERS = "homework.ipynb", "cases.json", "my_answers.json"
INTRODUCTION = """\
# Homework: {title}

Set `{student}` was made for you alone, so nobody else's answers fit it. Keep this notebook in \
the same folder as its tables.

Every case has a twin, with the same tables and another brief, that calls for the opposite \
analysis. A precaution that is not needed fails as surely as one that is missing, so read each \
brief to the end. Then hand in four things.

1. **Predictions** for the new rows. They must gain at least two thirds as much over the baseline, \
which says the same for every row, as a sound linear model does.
2. **A claim:** an interval `(low, high)` for the figure that the brief names. It must come true, \
and be at most {room} times as wide as that model's 95% interval. Allow for the luck of the table \
and of the new rows, and no more. A miss is excused if the same luck made that model's claim miss.
3. **A diagnosis** from the list below.
4. **A sentence of reasoning,** which your instructor reads.

The first three together earn a point, and the first two earn three quarters. Anything less earns \
a quarter in all, if one of the three is right and your model clearly beats the baseline.

| Diagnosis | It means |
|:--|:--|
{diagnoses}

Run the next cell whenever you start work. It lists your answers so far, and the answer that you \
gave last to a case is the one that counts. When the list is complete, **save the notebook with \
its outputs**, and hand in that one file."""
OPENING = """\
from mlcourse.classroom.sheet import Homework

homework = Homework("{tag}")"""
READING = """\
case_{0} = homework.case({0})
case_{0}.table.head()  # the new rows are case_{0}.new"""
ANSWERING = """\
homework.hand_in(
    case_{0},
    predictions=...,
    interval=...,
    diagnosis=...,
    reasoning="",
)"""


class Report(Note):
    """A note of several paragraphs."""

    def _repr_html_(self) -> str:
        heading = f"{MARKS[self.kind][0]} {self.heading}"
        paragraphs = "".join(f"<p>{inline(text)}</p>" for text in self.message.splitlines())
        return box(self.kind, f"<p><strong>{inline(heading)}</strong></p>{paragraphs}")


def file_names(number: int) -> tuple[str, str]:
    return f"case_{number}_table.csv", f"case_{number}_new.csv"


def fingerprint(case: Case) -> str:
    """A digest of the tables' numbers, to the hundredth, however they were stored."""
    digest = hashlib.sha256()
    for table in (case.table, case.new):
        numbers = table.select_dtypes("number").to_numpy(float)
        digest.update(np.round(100 * np.nan_to_num(numbers)).astype("<i8").tobytes())
    return digest.hexdigest()[:16]


def read_tables(folder: Path, number: int) -> list[pd.DataFrame]:
    for name in file_names(number):
        if not (folder / name).is_file():
            raise FileNotFoundError(f"Put {name} in the same folder as this notebook.")
    return [pd.read_csv(folder / name, parse_dates=["date"]) for name in file_names(number)]


def make_files(
    student: str, tag: str, cases: list[Case], diagnoses: dict[str, str], room: float
) -> dict[str, bytes]:
    """All that a student is given. ``tag`` ties the notebook to its tables."""
    markdown, code = nbformat.v4.new_markdown_cell, nbformat.v4.new_code_cell
    introduction = INTRODUCTION.format(
        title="1 case" if len(cases) == 1 else f"{len(cases)} cases",
        student=" ".join(student.replace("`", "'").split()),  # it must stay inside its backticks
        room=room,
        diagnoses="\n".join(f'| `"{name}"` | {meaning} |' for name, meaning in diagnoses.items()),
    )
    cells = [markdown(introduction, id="introduction"), code(OPENING.format(tag=tag), id="start")]
    texts, about = {}, []
    for case in cases:
        cells += [
            markdown(f"## Case {case.number}\n\n{case.brief}", id=f"brief-{case.number}"),
            code(READING.format(case.number), id=f"open-{case.number}"),
            code("", id=f"work-{case.number}"),
            code(ANSWERING.format(case.number), id=f"answer-{case.number}"),
        ]
        for name, table in zip(file_names(case.number), (case.table, case.new)):
            texts[name] = table.to_csv(index=False, lineterminator="\n")
        told = {"brief": case.brief, "target": case.target, "form": case.form}
        about.append(told | {"tables": fingerprint(case)})
    metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "mlcourse": {"homework": {"student": student, "count": len(cases), "set": tag}},
    }
    texts[NOTEBOOK] = nbformat.writes(nbformat.v4.new_notebook(cells=cells, metadata=metadata))
    texts[CONTENTS] = json.dumps({"set": tag, "cases": about, "diagnoses": list(diagnoses)})
    return {name: text.encode() for name, text in texts.items()}


def part(whole: Any, key: str, kind: type) -> Any:
    """``whole[key]`` if it is of this kind, and otherwise an empty one."""
    found = whole.get(key) if isinstance(whole, dict) else None
    return found if isinstance(found, kind) else kind()


def stored_answers(notebook: Any) -> Iterator[Any]:
    """Every answer in the outputs of a notebook, whatever state it is in."""
    for cell in part(notebook, "cells", list):
        for output in part(cell, "outputs", list):
            yield from part(part(part(output, "data", dict), ANSWER_TYPE, dict), "answers", list)


def latest(answers: list[Any], tag: str) -> dict[int, dict[str, Any]]:
    """By case, the answer given last, of those that belong to this set."""
    own = [answer for answer in answers if part(answer, "set", str) == tag]
    own.sort(key=lambda answer: part(answer, "given", int))
    return {part(answer, "case", int): answer for answer in own}


def form_note(case: Case, predictions: Any, interval: Any) -> Note | None:
    """Why an answer cannot be judged yet, if it cannot."""
    if not isinstance(case, Case):
        return Note("wrong", "Not handed in.", "Pass the case itself first, and not its number.")
    if predictions is ... or interval is ...:
        return Note("blank", "Not tried yet.", "Replace each `...` with your own code.")
    try:
        read_answer(case, predictions, interval)
    except Malformed as problem:
        return Note("wrong", "Not handed in.", str(problem))
    return None


def with_data(note: Note, data: dict[str, Any]) -> dict[str, Any]:
    """An output that shows a note, and holds data for the marker."""
    return {"text/plain": repr(note), "text/html": note._repr_html_(), ANSWER_TYPE: data}


class Homework:
    """The set in the notebook's folder. Making one lists the answers so far."""

    def __init__(self, tag: str) -> None:
        self._tag, self._folder = tag, Path.cwd()
        if not (self._folder / CONTENTS).is_file():
            raise FileNotFoundError(
                f"{CONTENTS} is not in {self._folder}. Keep this notebook with all the files that "
                "came with it. If they are in a zip, unpack it first."
            )
        self._contents = json.loads((self._folder / CONTENTS).read_bytes())
        if self._contents["set"] != tag:
            raise ValueError("These tables are of another set. Give each set a folder of its own.")
        self._answers: dict[int, dict[str, Any]] = {}
        # On another computer there may be no file of answers, but the saved notebook has them.
        for path in self._folder.glob("*.ipynb"):
            with suppress(OSError, ValueError):
                self._take(list(stored_answers(json.loads(path.read_bytes()))))
        self._read_file()
        self._list = display(self._listing(), raw=True, display_id=True)

    def case(self, number: int) -> Case:
        """A fresh copy of a case, with its ``table``, its ``new`` rows and its ``target``."""
        if number not in range(1, (count := len(self._contents["cases"])) + 1):
            raise ValueError(f"This set has cases 1 to {count}, and no case {number!r}.")
        about, (table, new) = self._contents["cases"][number - 1], read_tables(self._folder, number)
        case = Case(int(number), about["brief"], table, new, about["target"], about["form"])
        if fingerprint(case) != about["tables"]:
            names = " and ".join(file_names(number))
            raise ValueError(f"{names} are not as they were handed out. Fetch them again.")
        return case

    def hand_in(
        self, case: Case, predictions: Any, interval: Any, diagnosis: Any = ..., reasoning: str = ""
    ) -> None:
        """Check an answer's form, and record it in place of any earlier answer to the case."""
        self._read_file()
        # The student may have changed their copy's tables, so the fresh case is checked too.
        note = form_note(case, predictions, interval)
        note = note or form_note(self.case(case.number), predictions, interval)
        earlier = self._answers.get(getattr(case, "number", 0))
        if note:
            stands = " Your earlier answer to this case still stands." if earlier else ""
            refused = note.message if note.kind == "wrong" else ""
            data = {"answers": [earlier] if earlier else [], "refused": refused}
            display(with_data(Note(note.kind, note.heading, note.message + stands), data), raw=True)
            return

        answer, warning = read_answer(case, predictions, interval), ""
        try:
            diagnosis = read_diagnosis(diagnosis, self._contents["diagnoses"])
        except Malformed as problem:
            diagnosis, warning = "", f" {problem} Add one, and run this cell again."
        stored = {
            "set": self._tag,
            "case": case.number,
            # In milliseconds, which a browser keeps exactly. A clock may have been put back.
            "given": max(time.time_ns() // 10**6, part(earlier, "given", int) + 1),
            "predictions": " ".join(f"{value:.8g}" for value in answer.predictions.flat),
            "interval": [answer.low, answer.high],
            "diagnosis": diagnosis,
            "reasoning": "" if reasoning in (..., None) else str(reasoning),
        }
        self._take([stored])
        message = f"{_describe(stored)}{warning} Save the notebook to keep it."
        note = Note("wrong" if warning else "help", f"Case {case.number} is recorded.", message)
        display(with_data(note, {"answers": [stored]}), raw=True)
        if self._list:
            self._list.update(self._listing(), raw=True)
        with suppress(OSError):  # in a read-only folder, the two outputs still hold it
            scratch = self._folder / f".{ANSWERS}"
            scratch.write_text(json.dumps({"answers": list(self._answers.values())}))
            scratch.replace(self._folder / ANSWERS)

    def _take(self, answers: list[Any]) -> None:
        self._answers = latest([*self._answers.values(), *answers], self._tag)

    def _read_file(self) -> None:
        with suppress(OSError, ValueError):
            self._take(part(json.loads((self._folder / ANSWERS).read_bytes()), "answers", list))

    def _listing(self) -> dict[str, Any]:
        numbers = range(1, len(self._contents["cases"]) + 1)
        done = {number: self._answers[number] for number in numbers if number in self._answers}
        lines = [
            f"Case {number}. {_describe(done[number]) if number in done else 'No answer yet.'}"
            for number in numbers
        ]
        note = Report("help", f"Recorded: {len(done)} of {len(numbers)}.", "\n".join(lines))
        return with_data(note, {"answers": list(done.values())})


def _describe(stored: dict[str, Any]) -> str:
    low, high = stored["interval"]
    diagnosis = f'the diagnosis "{stored["diagnosis"]}"' if stored["diagnosis"] else "no diagnosis"
    reasoning = "" if stored["reasoning"].strip() else " and no reasoning"
    return f"You claim {low:.3f} to {high:.3f}, with {diagnosis}{reasoning}."
