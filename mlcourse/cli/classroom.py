"""The arguments of the commands that set, open and mark work."""

import re
from argparse import ArgumentTypeError
from functools import partial

from mlcourse.cli.parts import Command, add_output, count, path
from mlcourse.course.copies import STUDENT_FOLDER

RUN_BY = "mlcourse.classroom.commands"
MOST_CASES = 18


def _weight(text: str) -> tuple[str, float]:
    if not (found := re.fullmatch(r"(\w+)=(\d{1,4}(\.\d+)?)", text)):
        raise ArgumentTypeError(f"{text!r} is not a task and its points, such as case_1=2")
    return found[1], float(found[2])


def add_commands(command: Command) -> None:
    cases = partial(count, most=MOST_CASES)
    opening = command("open", "unpack your homework, and open it in JupyterLab")
    opening.set_defaults(command="open_homework")
    opening.add_argument("file", type=path, help="the zip file that you were given")
    opening.add_argument("code", nargs="*", help="your personal code, if you were given one")
    add_output(opening, STUDENT_FOLDER)
    opening.add_argument("--unpack-only", action="store_true", help="if JupyterLab is running")
    opening.add_argument("--no-browser", action="store_true", help="only print the address")
    opening.add_argument("--port", type=partial(count, most=65535), default=8888)

    homework = command("homework", "write each student their own set of cases")
    homework.add_argument("class_list", type=path, help="your platform's, or CSV or xlsx")
    homework.add_argument("--secret", type=path, required=True, help="a file; made if new")
    homework.add_argument("--cases", type=cases, default=6, help="for each student; default: 6")
    homework.add_argument("--traps", nargs="+", metavar="TRAP", help="default: those taught")
    homework.add_argument("--private", type=path, help="a Python file of your stories and traps")
    add_output(homework, "homework")

    handout = command("handout", "make the students' notebook from your private exercises")
    handout.add_argument("exercises", type=path, help="your Python file")
    handout.add_argument("--to", type=path, help="default: beside it, ending in .ipynb")

    mark = command("mark", "mark a folder or zip of hand-ins, and write the files to upload")
    mark.add_argument("folder", type=path, help="as the learning platform exports it")
    mark.add_argument("--secret", type=path, help="mark the homework that this file has set")
    what = mark.add_mutually_exclusive_group()
    what.add_argument("--lesson", help="mark this lesson's exercises")
    what.add_argument("--exercises", type=path, help="mark the exercises in this Python file")
    what.add_argument("--homework", type=path, metavar="LIST", help="as --class-list, for homework")
    mark.add_argument("--class-list", type=path, help="a fresh download of it")
    mark.add_argument("--column", help="the assignment to fill, in Canvas or Blackboard")
    mark.add_argument(
        "--weights", type=_weight, nargs="+", default=[], metavar="TASK=POINTS", help="default: 1"
    )
    mark.add_argument("--overrides", type=path, help="a file of your own points and comments")
    mark.add_argument("--cases", type=cases, help="look only at homework with this many cases")
    mark.add_argument("--seconds", type=count, default=30, help="for each cell; default: 30")
    mark.add_argument("--megabytes", type=count, default=2000, help="of memory; default: 2000")
    mark.add_argument("--accept-risk", action="store_true", help="run code even if not isolated")
    add_output(mark, "marks.csv")
