"""The arguments of ``mlcourse assess``."""

from argparse import BooleanOptionalAction
from typing import Any

from mlcourse.cli.parts import Command, count, path

RUN_BY = "mlcourse.report.command"


def add_commands(command: Command) -> None:
    assess = command("assess", "score a file of predictions, and write a page about them")
    add = assess.add_argument
    add("file", type=path, help="a CSV, TSV, JSONL or xlsx file with a row per case")
    add("--observed", required=True, metavar="COLUMN", help="the true values")
    add(
        "--predicted",
        required=True,
        nargs="+",
        action="extend",
        metavar="COLUMN",
        help="each model's predictions",
    )
    add("--metric", required=True, metavar="NAME", help="such as accuracy, auc, macro_f1 or rmse")
    add("--to", type=path, metavar="PAGE", help="default: FILE-assessment.html, in this folder")
    add(
        "--group",
        nargs="+",
        action="extend",
        metavar="COLUMN",
        help="says which rows belong together",
    )
    add("--time", metavar="COLUMN", help="says when each row happened")
    add(
        "--slices",
        nargs="+",
        action="extend",
        metavar="COLUMN",
        help="score each of their values apart",
    )
    add("--positive", metavar="CLASS", help="the class that a probability or a metric is about")
    add("--baseline", metavar="COLUMN", help="default: the best rule that ignores the row")
    add("--costs", nargs=2, type=float, metavar=("MISS", "FALSE_ALARM"), help="to set a threshold")
    add("--level", type=float, help="of the intervals; default: 0.95")
    add = assess.add_argument_group("for a file that could be read in two ways").add_argument
    add("--encoding", help="default: utf-8")
    add("--sep", help="the character between cells")
    add("--sheet", help="the sheet of a workbook")
    add("--header", type=count, metavar="LINE", help="the line with the column names")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal point or comma")
    add("--last-year", type=count, metavar="YEAR", help="the latest that two digits can mean")
    several: dict[str, Any] = {"nargs": "+", "action": "extend", "metavar": "COLUMN", "default": []}
    add("--text", **several, help="read these as words, so that 7 and 07 differ")
    add("--numbers", **several, help="read these as amounts, so that 7 and 07 are equal")
    add(
        "--missing",
        nargs="+",
        action="append",
        default=[],
        metavar=("COLUMN", "TEXT"),
        help="texts that mean 'no value' in a column",
    )
    add("--dayfirst", action=BooleanOptionalAction, help="whether 01/02/2024 is in February")
