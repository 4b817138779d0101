"""The command line. A command imports any heavy library itself, so that starting stays quick."""

import argparse
import sys
from collections.abc import Callable
from difflib import get_close_matches
from functools import partial
from io import TextIOWrapper
from pathlib import Path
from tempfile import TemporaryFile

from mlcourse.course import arrange, copies, files, progress, review
from mlcourse.course.files import OUTLINE, CourseError, clone_lessons, is_source, source_lessons
from mlcourse.course.launch import open_lab
from mlcourse.topics import RELEASED

# What people type when they mean one of our commands.
OTHER_NAMES = {"doctor": "check", "test": "check", "help": "--help", "version": "--help"}
OTHER_NAMES |= {"update": "start", "upgrade": "start", "run": "start", "open": "start"}
OTHER_NAMES |= {"reset": "restore", "grade": "mark", "status": "progress", "build": "site"}
RUNS_CODE = (
    "Marking runs the students' code, which can do whatever your account can do. "
    "The manual's page on marking shows how to use a spare account or a container."
)


def _start(args: argparse.Namespace) -> None:
    try:
        args.folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=args.folder).close()
    except OSError as error:
        raise CourseError(
            f"Your work could not be saved in {args.folder} ({error.strerror}). "
            "Name a folder that you can write to: mlcourse start FOLDER"
        ) from error
    folder = args.folder / "lessons" if is_source(args.folder / "lessons") else args.folder
    if not is_source(folder):
        for line in copies.provide(copies.released_files(RELEASED), folder):
            print(line)
    open_lab(folder, browser=not args.no_browser, port=args.port)


def _restore(args: argparse.Namespace) -> None:
    print(copies.restore(args.lesson, RELEASED, copies.folder_in_use(args.folder)))


def _progress(args: argparse.Namespace) -> None:
    print(progress.progress(copies.folder_in_use(args.folder), every_lesson=True))


def _arrange(_: argparse.Namespace) -> None:
    changes, news = arrange.arranged(source_lessons())
    files.write_all(changes)
    print(*news, f"The lessons follow {OUTLINE}. Files changed: {len(changes)}.", sep="\n")


def _edit(args: argparse.Namespace) -> None:
    open_lab(source_lessons(), browser=not args.no_browser, port=args.port)


def _chosen(names: list[str], folder: Path) -> list[Path]:
    given = [Path(n) if Path(n).is_file() else files.find_lesson(n, folder) for n in names]
    return [path.resolve() for path in given or files.notebooks(folder)]


def _refresh(args: argparse.Namespace) -> int:
    from mlcourse.course.refresh import refresh

    return 0 if refresh(_chosen(args.lessons, source_lessons()), write=not args.check) else 1


def _new(args: argparse.Namespace) -> None:
    from mlcourse.course.authoring import new_lesson

    print(*new_lesson(args.title, source_lessons()), sep="\n")


def _keys(args: argparse.Namespace) -> None:
    from mlcourse.course.authoring import answer_key

    for path in _chosen(args.lessons, source_lessons()):
        print(f"Wrote {answer_key(path, args.to)}", flush=True)


def _with_cases() -> Path:
    """The lessons whose cases are set and marked: a clone's own, when run in one."""
    lessons = clone_lessons() or RELEASED
    if not (lessons / "topics" / "cases").is_dir():
        raise CourseError(f"Homework needs topics/cases, which is missing from {lessons}.")
    return lessons


def _homework(args: argparse.Namespace) -> None:
    with files.inside(_with_cases()):
        from mlcourse.topics.cases.whole_class import set_homework

        print(set_homework(args.class_list, args.secret, args.to, args.cases))


def _mark(args: argparse.Namespace) -> None:
    from mlcourse.course.marking import gradebook, handins, running

    if bool(args.homework) != bool(args.secret):
        raise CourseError("Give --homework and --secret together.")
    gradebook.feedback_folder(args.to)
    hand_ins = handins.read_hand_ins(args.folder)
    if args.homework:
        with files.inside(_with_cases()):
            from mlcourse.topics.cases.whole_class import mark_homework

            tasks = mark_homework(hand_ins, args.homework, args.secret, args.cases)
    else:
        paper = args.exercises or _chosen([args.lesson], clone_lessons() or RELEASED)[0]
        print(RUNS_CODE, flush=True)
        tasks = running.mark_exercises(hand_ins, paper, args.seconds, args.megabytes)
    print(gradebook.write_gradebook(hand_ins, tasks, args.to))


def _site(args: argparse.Namespace) -> None:
    clone = source_lessons().parent
    if not (clone / "website" / "build.py").is_file():
        raise CourseError(f"{clone} has no website/ folder. Copy it from the course's repository.")
    sys.path.append(str(clone))  # last, so that the installed mlcourse is still the one in use
    from website.build import build

    print(f"Open {build(clone, args.to, _chosen(args.lessons, source_lessons()))}")


def _check(_: argparse.Namespace) -> int:
    from mlcourse.course.doctor import problems

    found = problems()
    if lessons := clone_lessons():
        found += review.faults(lessons)
    print("\n".join(found) or "All is well: the libraries, the lessons and the kernel are ready.")
    return int(bool(found))


def _folder(text: str) -> Path:
    return Path(text).expanduser().resolve()


def _count(text: str, most: int = 10**6) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= most:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 to {most:,}")
    return int(text)


def _parser() -> tuple[argparse.ArgumentParser, list[str]]:
    parser = argparse.ArgumentParser(prog="mlcourse", description="With no command: start.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    port, cases = partial(_count, most=65535), partial(_count, most=18)

    def command(run: Callable[..., int | None], summary: str) -> argparse.ArgumentParser:
        made = commands.add_parser(run.__name__.lstrip("_"), help=summary, description=summary)
        made.set_defaults(run=run)
        return made

    start = command(_start, "copy the lessons to your folder and open them in JupyterLab")
    restore = command(_restore, "get a fresh copy of a lesson, keeping yours beside it")
    restore.add_argument("lesson", help="its number or name")
    passed = command(_progress, "show which exercises you have passed, and what comes next")
    usual = copies.STUDENT_FOLDER
    start.add_argument("folder", nargs="?", type=_folder, default=usual, help=f"default: {usual}")
    for each in (restore, passed):
        each.add_argument("folder", nargs="?", type=_folder, help="default: the one you are in")
    command(_check, "look for faults in the installation, and in a clone's links and names")
    command(_arrange, "renumber the source lessons and mend their links to follow outline.toml")
    edit = command(_edit, "open the source lessons in JupyterLab")
    for each in (start, edit):
        each.add_argument("--no-browser", action="store_true", help="only print the address")
        each.add_argument("--port", type=port, default=8888, help="default: 8888, or the next free")
    refresh = command(_refresh, "rerun source lessons and store their outputs")
    refresh.add_argument("--check", action="store_true", help="write nothing; fail on any change")
    command(_new, "start a new source lesson from the template").add_argument("title")
    keys = command(_keys, "write answer keys: the lessons with their solutions filled in and run")
    for each in (refresh, keys):
        each.add_argument("lessons", nargs="*", help="numbers, names or paths; default: all")
    site = command(_site, "build a static web site of the lessons and the manual")
    site.add_argument("lessons", nargs="*", help="record only their explorers; default: all")
    homework = command(_homework, "write each student their own set of cases")
    homework.add_argument("class_list", type=_folder, help="CSV or xlsx, a line per student")
    homework.add_argument("--secret", type=_folder, required=True, help="a file; made if new")
    mark = command(_mark, "mark a folder or zip of hand-ins, and write a gradebook")
    mark.add_argument("folder", type=_folder, help="as the learning platform exports it")
    what = mark.add_mutually_exclusive_group(required=True)
    what.add_argument("--lesson", help="mark this lesson's exercises")
    what.add_argument("--exercises", type=_folder, help="mark the exercises in this Python file")
    what.add_argument("--homework", type=_folder, help="mark the cases set from this class list")
    mark.add_argument("--secret", type=_folder, help="the file with which they were set")
    mark.add_argument("--seconds", type=_count, default=30, help="per answer; default: 30")
    mark.add_argument("--megabytes", type=_count, default=2000, help="default: 2000")
    for each in (homework, mark):
        each.add_argument("--cases", type=cases, default=6, help="for each student; default: 6")
    outputs = {keys: "answer-keys", site: "site", homework: "homework", mark: "marks.csv"}
    for each, folder in outputs.items():
        each.add_argument("--to", type=_folder, default=folder, help="default: %(default)s")
    return parser, list(commands.choices)


def main(argv: list[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    parser, commands = _parser()
    if not words or words[0] not in [*commands, "-h", "--help"]:
        if words and words[0].isalpha() and not Path(words[0]).exists():
            near = get_close_matches(words[0], [*commands, *OTHER_NAMES], n=1, cutoff=0.8)
            if near:
                meant = OTHER_NAMES.get(near[0], near[0])
                parser.error(f"did you mean {meant!r}? For a folder, write: start {words[0]}")
        words = ["start", *words]
    args = parser.parse_args(words)
    if isinstance(sys.stdout, TextIOWrapper):  # a file or pipe on Windows may have no ✓
        sys.stdout.reconfigure(errors="replace")
    try:
        return args.run(args) or 0
    except (CourseError, OSError, UnicodeError) as error:
        print(f"mlcourse: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("mlcourse: stopped.", file=sys.stderr)
        return 130
