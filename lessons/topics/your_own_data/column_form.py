"""The table of columns, with the evidence beside each and a menu for its part."""

from collections.abc import Callable
from html import escape
from typing import Any

import ipywidgets
import pandas as pd

from mlcourse import data

KNOWN, LATE, UNUSED = "known in time", "comes too late", "left out"
GROUP, TIME, SERIES, TEXT = "the group", "the time", "names a series", "free text"
LISTS = {LATE: "drop", SERIES: "series", TEXT: "text"}  # the keywords of audit that take several
PAGE = 12  # columns to show at first, and to add at each press
PLAIN_TEXT = '<div class="tex2jax_ignore mathjax_ignore" style="line-height:1.35">{}</div>'


def part_of(name: str, answers: dict[str, Any], unused: bool) -> str:
    """What the answers so far make of one column."""
    if name == answers.get("time"):
        return TIME
    if name in _groups(answers):
        return GROUP
    listed = [part for part, key in LISTS.items() if name in answers.get(key, [])]
    return (
        listed[0] if listed else UNUSED if unused and name not in answers.get("keep", []) else KNOWN
    )


def with_part(answers: dict[str, Any], name: str, part: str, unused: bool) -> dict[str, Any]:
    """The answers once this column is given this part, and loses any other."""
    new = answers | {
        k: [n for n in answers.get(k, []) if n != name] for k in ["keep", *LISTS.values()]
    }
    groups = [other for other in _groups(answers) if other != name] + [name] * (part == GROUP)
    if groups != _groups(answers):
        new["group"] = groups if len(groups) > 1 else groups[0] if groups else None
    if part == TIME or name == answers.get("time"):
        new |= {"time": name if part == TIME else None, "horizon": None}
    if part in LISTS or (part == KNOWN and unused):
        new[LISTS.get(part, "keep")].append(name)
    return new


def _groups(answers: dict[str, Any]) -> list[str]:
    group = answers.get("group") or []
    return [group] if isinstance(group, str) else group


class ColumnForm(ipywidgets.VBox):
    """``mark(name, part, unused)`` is called when a menu moves. ``menus`` holds them by column."""

    children: Any

    def __init__(self, mark: Callable[[str, str, bool], object]) -> None:
        super().__init__(layout={"max_width": "800px"})
        self.menus: dict[str, ipywidgets.Dropdown] = {}
        self._mark, self._answers, self._following = mark, dict[str, Any](), False
        self._columns, self._unused = pd.DataFrame(), set[str]()

    def start(self, audit: data.Audit | None, answers: dict[str, Any]) -> None:
        """Show an unanswered audit's columns. Their order then holds still while menus move."""
        close(self.children)
        self.children, self.menus, self._answers = [], {}, answers
        if audit is not None:
            columns = audit.columns.iloc[1:]
            # A leak that tells much may have no other sign, and must not fall off the first page.
            telling = (columns["tells alone"] > 0) & (
                columns["tells alone"].rank(ascending=False) <= 3
            )
            notable = telling | (columns["signs"] != "")
            self._columns = pd.concat([columns[notable], columns[~notable]])
            self._unused = {name for name, why in audit.left_out.items() if "for now" not in why}
            self.show_more()

    def show_more(self, button: Any = None) -> None:
        close([button])
        lines = [line for line in self.children if line is not button]
        lines += [self._line(name) for name in self._columns.index[len(self.menus) :][:PAGE]]
        if rest := len(self._columns) - len(self.menus):
            more = ipywidgets.Button(
                description=f"Show more columns ({rest:,} left)", layout={"width": "auto"}
            )
            more.on_click(self.show_more)
            lines.append(more)
        self.children = lines

    def follow(self, answers: dict[str, Any]) -> None:
        self._answers, self._following = answers, True
        for name, menu in self.menus.items():
            menu.value = part_of(name, answers, name in self._unused)
        self._following = False

    def _line(self, name: str) -> ipywidgets.HBox:
        holds, tells, signs, _ = self._columns.loc[name]
        unused = name in self._unused
        self.menus[name] = menu = ipywidgets.Dropdown(
            options=[
                *[UNUSED] * unused,
                KNOWN,
                LATE,
                GROUP,
                TIME,
                SERIES,
                *[TEXT] * ("word" in holds),
            ],
            value=part_of(name, self._answers, unused),
            description=name.replace("$", "＄"),  # or a pair of them is typeset as a formula
            tooltip=name,
            style={"description_width": "150px"},
            layout={"width": "290px", "flex": "none"},
        )
        menu.observe(lambda c: self._following or self._mark(name, c.new, unused), "value")
        amount = f"tells {tells:.2f} alone" if tells else "alone, tells too little to measure"
        bar = f'<meter value="{tells:.2f}" style="width:60px"></meter> {amount}'
        signs = f"<br><strong>{escape(signs[0].upper() + signs[1:])}.</strong>" if signs else ""
        evidence = ipywidgets.HTML(
            PLAIN_TEXT.format(f"{bar}; {holds}{signs}"), layout={"flex": "1 1 260px"}
        )
        return ipywidgets.HBox(
            [menu, evidence], layout={"align_items": "center", "flex_flow": "row wrap"}
        )


def close(widgets: Any) -> None:
    """ipywidgets keeps a widget, and all its parts, until each is closed."""
    for widget in filter(None, widgets):
        parts = [getattr(widget, name, None) for name in ("layout", "style")]
        close([*getattr(widget, "children", ()), *parts])
        widget.close()
