"""``mlcourse assess``."""

import re
import shlex
from argparse import Namespace
from difflib import get_close_matches
from typing import Any

import pandas as pd

from mlcourse import report
from mlcourse.course.files import CourseError
from mlcourse.data import read_table
from mlcourse.data.cells import Ambiguous
from mlcourse.evaluation.metrics import METRICS
from mlcourse.report.predictions import named

READING = ["encoding", "sep", "sheet", "header", "decimal", "dayfirst", "last_year"]
OPTIONS = ["group", "time", "slices", "baseline", "level"]
# The library's messages name its keywords, and a terminal needs the options.
IN_A_TERMINAL = {"Pass positive= with ": "Add --positive with ", "positive=": "--positive "}


def assess(args: Namespace) -> None:
    given = {name: value for name, value in vars(args).items() if value is not None}
    metric = _metric(args.metric)
    reading = {name: given[name] for name in READING if name in given}
    reading["text"] = dict.fromkeys(args.numbers, False) | dict.fromkeys(args.text, True)
    reading["missing"] = {}
    for column, *texts in args.missing:
        if not texts:
            raise CourseError(f"--missing takes a column and then its texts, not {column!r} alone.")
        reading["missing"].setdefault(column, []).extend(texts)
    used = [args.observed, *args.predicted, args.baseline, args.time]
    used += [*given.get("group", []), *given.get("slices", [])]
    try:
        table = read_table(args.file, only=list(filter(None, used)), **reading)
        found = report.assess(
            table,
            args.observed,
            args.predicted,
            metric=metric,
            positive=_label(args.positive, named(table, args.observed)),
            costs=args.costs and dict(zip(["miss", "false_alarm"], args.costs)),
            **{name: given[name] for name in OPTIONS if name in given},
        )
    except Ambiguous as doubt:
        flags = [
            f"{shlex.join(words)} ({meaning})"
            for meaning, value in doubt.answers.items()
            if (words := _words(doubt.option, value, reading))
        ]
        remedy = f", or add {', or '.join(flags)}" if flags else ""
        raise CourseError(f"{doubt.question} Correct the file{remedy}.") from None
    except ValueError as error:
        message = str(error)
        for keyword, option in IN_A_TERMINAL.items():
            message = message.replace(keyword, option)
        raise CourseError(message) from None
    print(found)
    print(f"The page is {found.save(args.to)}")


def _metric(typed: str) -> str:
    """The metric's name, whatever its letter case and whichever way its words are joined."""
    words = re.split("[-_ ]", typed.strip().lower())
    if (name := "_".join(words)) in METRICS:
        return name
    near = [each for each in METRICS if set(each.split("_")) == set(words)]
    near += get_close_matches(name, METRICS, n=1)
    offer = f" Did you mean {near[0]}?" if near else ""
    raise CourseError(f"Unknown metric {typed!r}.{offer} Choose from {', '.join(METRICS)}.")


def _words(option: str, value: Any, given: dict[str, Any]) -> list[str]:
    """One answer to a question about the file, as it would be typed in a terminal."""
    if option in ("missing", "text"):  # the answer repeats what was given for other columns
        column, new = next(each for each in value.items() if each not in given[option].items())
        if option == "missing" and new:
            return ["--missing", column, *new]
        return ["--numbers" if new is False else "--text", column]
    if option == "dayfirst":
        return ["--dayfirst" if value else "--no-dayfirst"]
    return [] if value is False else [f"--{option.replace('_', '-')}", str(value)]


def _label(typed: str | None, truth: pd.Series) -> Any:
    """The class that was typed, which may be a number or True in the table."""
    if typed is None:
        return None
    for label in truth.dropna().unique().tolist():
        if typed.casefold() in (str(label).casefold(), str(label).removesuffix(".0")):
            return label
    return typed
