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
from .stakes import at_stake

SIZE = (8, 3.2)
NOT_COLUMNS = {
    "group": [("not said", None), ("none", False)],
    "time": [("not said", None), ("none", False), ("the file's order", True)],
}
# For the web site: each table's target, and the answers that its documentation gives.
PREPARED: dict[str, tuple[str, dict[str, Any]]] = {
    "penguins": ("species", {}),
    "vowels": ("vowel", {"group": "speaker"}),
    "biopsy": ("diagnosis", {"group": "id"}),
    "co2": ("co2", {"time": "date"}),
    "iris": ("species", {"keep": ["petal_length", "petal_width"]}),
}


def upload_and_audit() -> Explorer:
    """Upload a table, pick its target, and answer what the reader and the audit ask about it."""
    return TableExplorer()


def _penguins() -> Choices:
    return Choices(str(data.path_of("penguins")), "species")


class TableExplorer(Explorer):
    """Holds what the student chose, under the names that ``read_table`` and ``audit`` use."""

    def __init__(self) -> None:
        self.upload = ipywidgets.FileUpload(
            accept=".csv,.tsv,.txt,.xlsx", layout={"width": "auto", "margin": "2px 24px 2px 2px"}
        )
        self.menus = {role: choice(role, [""]) for role in ("target", "group", "time")}
        self.replies = ipywidgets.HBox(layout={"flex_flow": "row wrap"})
        self._open(recall() or _penguins())
        self.upload.observe(
            lambda change: self.update(partial(self._receive_file, change)), "value"
        )
        super().__init__(
            table_map.layout,
            self._draw_table,
            {"file": self.upload, **self.menus},
            sample=None,
            on_site=_prepared_tables,
            alt=table_map.ALT,
            size=SIZE,
        )
        self.children = [*self.children, self.replies]

    path = property(lambda self: Path(self.choices.path))
    target = property(lambda self: self.menus["target"].value)
    group = property(lambda self: self.menus["group"].value)
    time = property(lambda self: self.menus["time"].value)
    reading = property(lambda self: deepcopy(self.choices.reading))
    task = property(lambda self: self.choices.answers.get("task"))
    drop = property(lambda self: list(self.choices.answers.get("drop", [])))
    keep = property(lambda self: list(self.choices.answers.get("keep", [])))
    missing = property(lambda self: list(self.choices.answers.get("missing", [])))

    def _open(self, choices: Choices) -> None:
        self.choices, self.table = choices, pd.DataFrame()
        self._problem: ValueError | None = None
        self._shown: Choices | None = None
        try:
            self.table = data.read_table(choices.path, **choices.reading)
        except ValueError as error:
            self._problem = error
        columns = [(name, name) for name in self.table]
        for role, menu in self.menus.items():
            menu.index, menu.options = None, [*NOT_COLUMNS.get(role, []), *columns]
        if columns and choices.target not in self.table:
            choices.target = columns[-1][1]
        self._set_menus()

    def _set_menus(self) -> None:
        wanted = self.choices.answers | {"target": self.choices.target}
        for role, menu in self.menus.items():
            if values := [value for _, value in menu.options]:
                menu.index = values.index(wanted.get(role)) if wanted.get(role) in values else 0

    def _receive_file(self, change: Any) -> None:
        for file in change.new:
            saved = save_new(UPLOADS / Path(file["name"]).name, bytes(file["content"]))
            self._open(Choices(saved.as_posix()))

    def _reset(self) -> None:
        self.upload.value = ()
        self._open(_penguins())

    def _answer_reader(self, keywords: dict[str, Any]) -> None:
        self.choices.reading = merged(self.choices.reading, keywords)
        self._open(self.choices)

    def _answer_audit(self, keywords: dict[str, Any]) -> None:
        self.choices.answers = merged(self.choices.answers, keywords)
        self._set_menus()

    def _ask_again(self) -> None:
        self._open(Choices(self.choices.path, self.choices.target))

    def _measure(self, audit: data.Audit, answer: dict[str, Any]) -> None:
        try:
            self._stakes = at_stake(audit, answer)
        except ValueError as error:
            self._stakes = f"That could not be measured. {error}"

    def _draw_table(self, ax: Axes, _: None, file: Any, target: str, **roles: Any) -> str:
        choices = self.choices
        if self._problem is None and target != choices.target:
            choices.target, choices.answers = target, {}  # they were about the last target
        choices.answers |= roles
        if choices != self._shown:  # the frame also draws an unchanged picture, to sharpen it
            self._shown = deepcopy(choices)
            choices.remember()
            self._take_stock()
        table_map.draw(ax, self.table, self.path.name, self._audit)
        return f"{self._words}\n{self._stakes}".strip()

    def _take_stock(self) -> None:
        choices = self.choices
        audit = None
        replies: dict[str, Callable[[], None]] = {}
        if isinstance(asked := self._problem, Ambiguous):
            lines = [f"Question: {asked}"]
            for label, value in asked.answers.items():
                replies[label] = partial(self._answer_reader, {asked.option: value})
        elif self._problem is not None:
            lines = [str(self._problem)]
        else:
            try:
                audit = data.audit(self.table, str(choices.target), **choices.answers)
                lines, replies = [_in_words(audit)], self._replies_to(audit)
            except ValueError as error:
                lines = [str(error)]
        if choices.reading or any(value is not None for value in choices.answers.values()):
            replies["Forget my answers"] = self._ask_again
        if self.path.parent == UPLOADS:
            lines.insert(0, f"Saved as {choices.path!r}. Check that the target is right.")
        self._audit, self._words, self._stakes = audit, "\n".join(lines), ""
        self._offer(replies)

    def _replies_to(self, audit: data.Audit) -> dict[str, Any]:
        if not audit.questions:
            return {}
        answers = audit.questions[0].answers
        replies = {label: partial(self._answer_audit, given) for label, given in answers.items()}
        if splits := [
            given for given in answers.values() if given.get("group") or given.get("time")
        ]:
            replies["What is at stake?"] = partial(self._measure, audit, splits[0])
        return replies

    def _offer(self, replies: dict[str, Callable[[], None]]) -> None:
        for old in self.replies.children:
            for widget in (old.layout, old.style, old):
                widget.close()
        buttons = []
        for label, reply in replies.items():
            button = ipywidgets.Button(description=label, tooltip=label, layout={"width": "auto"})
            button.on_click(lambda _, reply=reply: self.update(reply))
            buttons.append(button)
        self.replies.children = buttons


def _in_words(audit: data.Audit) -> str:
    """The findings, and the first question still open."""
    lines = [audit.heading, *(f"• {finding}" for finding in audit.findings)]
    if audit.questions:
        return "\n".join([*lines, f"Question: {audit.questions[0].text}"])
    return "\n".join([*lines, "No question is open."])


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
