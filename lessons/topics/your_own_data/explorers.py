"""The explorer of the lesson on a student's own data."""

from collections.abc import Callable
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets
import pandas as pd
from matplotlib.axes import Axes

from mlcourse import data
from mlcourse.data.reading import Ambiguous
from mlcourse.data.saving import save_new
from mlcourse.widgets import Explorer, choice

from . import table_map
from .choices import UPLOADS, Choices, merged, recall
from .column_form import ColumnForm, close, with_part

SIZE = (8, 3.2)
ASK_HORIZON = (
    "Question: How far ahead is the prediction needed? Under the columns, type 1 for the very next "
    "time in the table, a larger number of steps, or for dates a length such as 7 days."
)
# For the web site: each table's target, and the answers that its documentation gives.
PREPARED: dict[str, tuple[str, dict[str, Any]]] = {
    "penguins": ("species", {}),
    "vowels": ("vowel", {"group": "speaker"}),
    "biopsy": ("diagnosis", {"group": "id"}),
    "co2": ("co2", {"time": "date", "horizon": "1 year"}),
    "iris": ("species", {"keep": ["petal_length", "petal_width"]}),
}


def upload_and_audit() -> Explorer:
    """Upload a table, pick its target, and answer what the reader and the audit ask about it."""
    return TableExplorer()


def _penguins() -> Choices:
    return Choices(str(data.path_of("penguins")), "species")


def _answer(key: str) -> property:
    return property(lambda self: deepcopy(self.choices.answers.get(key)))


def _listed(key: str) -> property:
    return property(lambda self: list(self.choices.answers.get(key, [])))


class TableExplorer(Explorer):
    """Holds what the student chose, under the names that ``read_table`` and ``audit`` use."""

    def __init__(self) -> None:
        self.upload = ipywidgets.FileUpload(
            accept=".csv,.tsv,.txt,.jsonl,.json,.xlsx",
            layout={"width": "auto", "margin": "2px 24px 2px 2px"},
        )
        self.menu, self.form = choice("target", [""]), ColumnForm(self._mark)
        self.in_order = ipywidgets.Checkbox(
            description="the file's order is the time", indent=False
        )
        self.how_far = ipywidgets.Text(
            description="horizon", placeholder="1, or 7 days", continuous_update=False
        )
        self.replies = ipywidgets.HBox(layout={"flex_flow": "row wrap"})
        self._open(recall() or _penguins())
        for control, act in [
            (self.upload, self._receive_file),
            (self.in_order, self._use_order),
            (self.how_far, self._set_horizon),
        ]:
            control.observe(lambda change, act=act: self.update(partial(act, change.new)), "value")
        super().__init__(
            table_map.layout,
            self._draw_table,
            {"file": self.upload, "target": self.menu},
            sample=None,
            on_site=_prepared_tables,
            alt=table_map.ALT,
            size=SIZE,
        )
        timing = ipywidgets.HBox([self.in_order, self.how_far], layout={"flex_flow": "row wrap"})
        self.children = [*self.children, self.form, timing, self.replies]

    path = property(lambda self: Path(self.choices.path))
    target = property(lambda self: self.menu.value)
    reading = property(lambda self: deepcopy(self.choices.reading))
    group, time, horizon = _answer("group"), _answer("time"), _answer("horizon")
    task, repeats, missing = _answer("task"), _answer("repeats"), _listed("missing")
    drop, keep, text, series = _listed("drop"), _listed("keep"), _listed("text"), _listed("series")

    def _open(self, choices: Choices) -> None:
        self.choices, self.table = choices, pd.DataFrame()
        self._problem: ValueError | None = None
        self._shown: Choices | None = None
        try:
            self.table = data.read_table(choices.path, **choices.reading)
        except ValueError as error:
            self._problem = error
        names = list(self.table)
        self.menu.index, self.menu.options = None, names
        if names:
            choices.target = choices.target if choices.target in names else names[-1]
            self.menu.value = choices.target

    def _receive_file(self, files: Any) -> None:
        for file in files:
            saved = save_new(UPLOADS / Path(file["name"]).name, bytes(file["content"]))
            self._open(Choices(saved.as_posix()))

    def _reset(self) -> None:
        self.upload.value = ()
        self._open(_penguins())

    def _mark(self, name: str, part: str, unused: bool) -> None:
        answers = with_part(self.choices.answers, name, part, unused)
        self.update(lambda: setattr(self.choices, "answers", answers))

    def _use_order(self, ticked: bool) -> None:
        self.choices.answers |= {"time": ticked or None, "horizon": None}

    def _set_horizon(self, typed: str) -> None:
        typed = typed.strip()
        self.choices.answers["horizon"] = int(typed) if typed.isdecimal() else typed or None

    def _answer_reader(self, keywords: dict[str, Any]) -> None:
        self.choices.reading = merged(self.choices.reading, keywords)
        self._open(self.choices)

    def _answer_audit(self, keywords: dict[str, Any]) -> None:
        self.choices.answers = merged(self.choices.answers, keywords)

    def _ask_again(self) -> None:
        self._open(Choices(self.choices.path, self.choices.target))

    def _draw_table(self, ax: Axes, _: None, file: Any, target: str) -> str:
        choices = self.choices
        if self._problem is None and target != choices.target:
            choices.aim_at(target)
        if choices != self._shown:  # the frame also draws an unchanged picture, to sharpen it
            is_new = self._shown is None or self._shown.target != target
            self._shown = deepcopy(choices)
            choices.remember()
            self._take_stock(is_new)
        table_map.draw(ax, self.table, self.path.name, self._audit)
        return self._words

    def _audited(self, answers: dict[str, Any]) -> tuple[data.Audit | None, str]:
        if isinstance(self._problem, Ambiguous):
            return None, f"Question: {self._problem.question}"
        if self._problem is not None:
            return None, str(self._problem)
        try:
            audit = data.audit(self.table, self.target, calendar=True, **answers)
        except ValueError as error:
            return None, str(error)
        return audit, _in_words(audit)

    def _take_stock(self, is_new: bool) -> None:
        choices, answers = self.choices, self.choices.answers
        self._audit, self._words = self._audited(answers)
        if is_new:
            # The evidence is shown as it stands before any answer, but for those on the target.
            first = {key: value for key, value in answers.items() if key in ("task", "missing")}
            self.form.start(self._audit if first == answers else self._audited(first)[0], answers)
        self.form.follow(answers)
        self.in_order.value = self.time is True
        self.how_far.value, self.how_far.disabled = str(self.horizon or ""), not self.time
        replies: dict[str, Callable[[], None]] = {}
        if isinstance(asked := self._problem, Ambiguous):
            for label, value in asked.answers.items():
                replies[label] = partial(self._answer_reader, {asked.option: value})
        elif self._audit and self._audit.questions:
            question = self._audit.questions[0]
            offered = list(question.answers.items())
            if question.kind not in ("code", "task", "repeats"):  # the menus give the other answers
                offered = [("Confirm the columns", offered[-1][1])]
            replies = {label: partial(self._answer_audit, given) for label, given in offered}
        if choices.reading or answers:
            replies["Forget my answers"] = self._ask_again
        if self.path.parent == UPLOADS:
            self._words = (
                f"Saved as {choices.path!r}. Check that the target is right.\n{self._words}"
            )
        self._offer(replies)

    def _offer(self, replies: dict[str, Callable[[], None]]) -> None:
        close(self.replies.children)
        buttons = []
        for label, reply in replies.items():
            button = ipywidgets.Button(description=label, tooltip=label, layout={"width": "auto"})
            button.on_click(lambda _, reply=reply: self.update(reply))
            buttons.append(button)
        self.replies.children = buttons


def _in_words(audit: data.Audit) -> str:
    """The findings, and then the first question still open, or what the plan of splits says."""
    lines = [audit.heading, *(f"• {finding}" for finding in audit.findings)]
    if audit.questions:
        return "\n".join([*lines, f"Question: {audit.questions[0].text}"])
    if audit.rows.times is not None and audit.rows.horizon is None:
        return "\n".join([*lines, ASK_HORIZON])
    try:
        return "\n".join([*lines, f"No question is open. {audit.plan().design}"])
    except ValueError as error:
        return "\n".join([*lines, str(error)])


def _prepared_tables() -> Explorer:
    def draw(ax: Axes, _: None, name: str, stage: str) -> str:
        table, (target, answers) = data.read_table(data.path_of(name)), PREPARED[name]
        audit = data.audit(table, target, **(answers if stage == "answered" else {}))
        table_map.draw(ax, table, table.attrs["file"], audit)
        return _in_words(audit)

    return Explorer(
        table_map.layout,
        draw,
        {"name": choice("table", PREPARED), "stage": choice("questions", ["open", "answered"])},
        sample=None,
        unused=lambda name, stage: [] if PREPARED[name][1] else ["stage"],
        alt=table_map.ALT,
        size=SIZE,
    )
