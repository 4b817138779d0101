"""Writing the results: the gradebook, the pages, and the files that go back to the platform."""

import json
from collections import Counter, defaultdict
from io import BytesIO
from pathlib import Path, PurePosixPath
from statistics import median
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from mlcourse.classroom.gradebook import NO_HAND_IN, Row, Weights
from mlcourse.classroom.overrides import blank_overrides
from mlcourse.classroom.platforms import ClassList, Grade
from mlcourse.classroom.spreadsheets import as_csv, as_text, figure
from mlcourse.classroom.students import Mark, file_name
from mlcourse.course.files import CourseError, write_all
from mlcourse.markup import templates_of

PAGES = templates_of("mlcourse.classroom")
PAGES.filters["figure"] = figure
STALE = (
    "The worksheet is older than the hand-ins, and Moodle may skip its rows without a word. "
    "Download it again, and mark with that."
)


class Places(NamedTuple):
    gradebook: Path
    pages: Path
    upload: Path
    feedback: Path
    overrides: Path


def places_for(gradebook: Path) -> Places:
    """Where the results go. None may be there already, except the instructor's overrides."""
    endings = ["feedback", "upload.csv", "feedback.zip", "overrides.csv"]
    places = Places(gradebook, *(gradebook.with_name(f"{gradebook.stem}-{e}") for e in endings))
    for path in places[:-1]:
        if path.exists():
            raise CourseError(f"{path} already exists. Name another gradebook with --to.")
    return places


def write_results(
    rows: list[Row], weights: Weights, class_list: ClassList | None, places: Places, overrides: Path
) -> list[str]:
    """Write all of it or none of it, and return what to tell the instructor."""
    out_of = sum(weights.values())
    names = [f"{n:03}_{file_name(str(row.student))}.html" for n, row in enumerate(rows, start=1)]
    pages = [_page("feedback", row=row, weights=weights, out_of=out_of) for row in rows]
    counts = _counts(rows, weights)
    every_page = dict(zip(names, pages)) | _class_pages(rows, names, weights, counts)
    files = {places.pages / name: page for name, page in every_page.items()}
    files[places.gradebook] = _gradebook(rows, weights)
    if not overrides.exists():
        files[overrides] = blank_overrides(rows, weights)
    news = [
        counts,
        f"Wrote {places.gradebook}. Read {places.pages / 'summary.html'} first.",
        f"To give points or comments, fill in {overrides.name}. "
        f"Then mark again, with --overrides {overrides.name} and another --to.",
    ]
    if class_list:
        listed = [(row, name, page) for row, name, page in zip(rows, names, pages) if row.on_list]
        grades = {row.student.id: Grade(row.total(weights), row.comment) for row, *_ in listed}
        files[places.upload] = class_list.upload(grades, out_of)
        files[places.feedback] = _feedback_zip(class_list.platform, listed)
        news += class_list.news
        news.append(
            f"Upload the marks, {places.upload.name}, before {places.feedback.name}."
            if class_list.platform in ("Moodle", "Canvas")
            else f"The marks are in {places.upload.name}, and the pages in {places.feedback.name}."
        )
        if any(row.file and row.student.id in class_list.without_hand_in for row, *_ in listed):
            news.append(STALE)
    write_all(files)
    return news


def _counts(rows: list[Row], weights: Weights) -> str:
    blank = [row for row in rows if row.total(weights) is None]
    counts = {
        "No hand-in": sum(not row.file for row in blank),
        "Waiting for your points": sum(bool(row.waiting(weights)) for row in blank),
        "To look at": sum(row.needs_a_look(weights) for row in rows),
    }
    others = [f"{what}: {count}." for what, count in counts.items() if count]
    return " ".join([f"Marked {len(rows) - len(blank)} of {len(rows)}.", *others])


def _spread(rows: list[Row], weights: Weights) -> str:
    if not (totals := [total for row in rows if (total := row.total(weights)) is not None]):
        return ""
    low, middle, high = map(figure, [min(totals), median(totals), max(totals)])
    out_of = figure(sum(weights.values()))
    return f"Out of {out_of}, the totals run from {low} to {high}, and their median is {middle}."


def _class_pages(
    rows: list[Row], names: list[str], weights: Weights, counts: str
) -> dict[str, bytes]:
    """The summary, and a page for each written answer. Cases go by their trap, not their number."""
    by_kind: dict[str, list[tuple[Row, str, Mark]]] = defaultdict(list)
    for row in rows:
        for task, mark in row.marks.items():
            by_kind[mark.kind or task].append((row, task, mark))
    pages, links = {}, {}
    for kind, found in by_kind.items():
        if answers := [(row, task, mark) for row, task, mark in found if mark.written]:
            links[kind] = f"written_{file_name(kind)}.html"
            pages[links[kind]] = _page("written", kind=kind, answers=answers, weights=weights)
    pages["summary.html"] = _page(
        "summary",
        counts=counts,
        spread=_spread(rows, weights),
        absent=[str(row.student) for row in rows if not row.file],
        flagged=[(row, name) for row, name in zip(rows, names) if row.needs_a_look(weights)],
        weights=weights,
        kinds={kind: _tally([mark for *_, mark in found]) for kind, found in by_kind.items()},
        written=links,
    )
    return pages


def _page(name: str, **values: Any) -> bytes:
    return PAGES.get_template(f"{name}.html").render(values).encode(errors="replace")


def _tally(marks: list[Mark]) -> dict[str, Any]:
    shares = [mark.share for mark in marks if mark.share is not None]
    mistakes = Counter(mark.mistake for mark in marks if mark.mistake).most_common()
    return {"marked": len(shares), "full": shares.count(1), "mistakes": mistakes}


def _gradebook(rows: list[Row], weights: Weights) -> bytes:
    lines = [["file", "student", "id", "email", "points", *weights, "note"]]
    for row in rows:
        who = map(as_text, [row.file, str(row.student), row.student.id, row.student.email])
        points = map(figure, [row.total(weights), *(row.points(t, weights) for t in weights)])
        note = " ".join(row.flags(weights)) or (NO_HAND_IN if not row.file else "")
        if not note and row.total(weights) is None:
            note = f"Waits for your points: {', '.join(row.waiting(weights))}."
        lines.append([*who, *points, as_text(note)])
    return as_csv(lines)


def _feedback_zip(platform: str, listed: list[tuple[Row, str, bytes]]) -> bytes:
    with ZipFile(content := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for row, name, page in listed:
            if platform == "Moodle":
                name = f"Participant_{row.student.id}_assignsubmission_file_feedback.html"
            elif platform == "Canvas":
                # It returns a file only under the name of one that was handed in.
                if not row.file.lower().endswith(".ipynb"):
                    continue
                name, page = PurePosixPath(row.file).name, _as_notebook(page)
            archive.writestr(name, page)
    return content.getvalue()


def _as_notebook(page: bytes) -> bytes:
    body = page.decode().partition("<main>")[2].partition("</main>")[0]
    shown = {"output_type": "display_data", "metadata": {}, "data": {"text/html": body}}
    cell: dict[str, Any] = {"cell_type": "code", "source": "# The feedback on your hand-in"}
    cell.update(metadata={}, execution_count=None, outputs=[shown])
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [cell]}
    return json.dumps(notebook).encode()
