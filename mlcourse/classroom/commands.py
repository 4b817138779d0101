"""The commands that set, open and mark work. Each imports any heavy library itself."""

import signal
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from mlcourse.classroom.opening import unpack
from mlcourse.course.commands import chosen
from mlcourse.course.files import CourseError, as_bytes, clone_lessons, write_all
from mlcourse.course.launch import open_lab
from mlcourse.topics import RELEASED


@contextmanager
def _tidy_if_ended() -> Iterator[None]:
    """Let being told to end act as Ctrl+C does, so that nothing half-written is left."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


@_tidy_if_ended()
def homework(args: Namespace) -> None:
    from mlcourse.classroom.class_list import read_class
    from mlcourse.classroom.setting import set_homework

    students = read_class(args.class_list)
    try:
        news = set_homework(students, args.secret, args.to, args.cases, args.traps, args.private)
    except ValueError as error:  # of the traps, or the private file
        raise CourseError(str(error)) from None
    print(*students.news, *news, sep="\n")


def handout(args: Namespace) -> None:
    from mlcourse.classroom.handout import students_notebook

    if (path := args.to or args.exercises.with_suffix(".ipynb")).exists():
        raise CourseError(f"{path} already exists. Name another with --to.")
    write_all({path: as_bytes(students_notebook(args.exercises))})
    data = " Give them the data folder with it." * (args.exercises.parent / "data").is_dir()
    print(f"Wrote {path}, for the students.{data}")


def open_homework(args: Namespace) -> None:
    notebook = unpack(args.file, " ".join(args.code), args.to)
    print(f"Your homework is {notebook}. That is the file to hand in.", flush=True)
    if not args.unpack_only:
        page = notebook.relative_to(args.to).as_posix()
        open_lab(args.to, browser=not args.no_browser, port=args.port, page=page)


@_tidy_if_ended()
def mark(args: Namespace) -> None:
    from mlcourse.classroom.marking import mark_class

    if bool(args.secret) == bool(args.lesson or args.exercises):
        raise CourseError("Say what to mark, with one of --secret, --exercises and --lesson.")
    paper = args.exercises
    if args.lesson:
        [paper] = chosen([args.lesson], clone_lessons() or RELEASED)
    print(*mark_class(args, paper), sep="\n")
