"""How explorers share a kernel with the student's cells.

JupyterLab may run a widget's callbacks in a thread of their own. Matplotlib's settings and
NumPy's generator are global, so nothing is drawn ahead while a cell runs.
"""

import gc
from collections import defaultdict
from functools import cache
from threading import RLock
from typing import Any

from IPython.core.getipython import get_ipython

if get_ipython():
    # What the libraries made on import lasts as long as the kernel. Searching it for garbage would
    # hold up a picture for a tenth of a second, so it is set aside.
    gc.freeze()


class Cells:
    def __init__(self) -> None:
        self.turn = RLock()  # held while a frame is drawn
        self.running: str | None = None
        self.shown: defaultdict[str, list[Any]] = defaultdict(list)  # explorers, by their cell
        self.order: list[Any] = []  # a weak reference to each explorer, as it is shown
        self.runs = 0

    def start(self, info: Any) -> None:
        with self.turn:
            self.running, self.runs = info.cell_id or info.raw_cell, self.runs + 1
            if replaced := self.shown.pop(str(self.running), []):
                for explorer in replaced:
                    explorer.close()
                gc.collect()  # a figure's parts refer to each other

    def finish(self, _: Any) -> None:
        self.running = None
        for explorer in (each for listed in self.shown.values() for each in listed):
            # One written in the notebook may read a variable that this cell has just changed.
            if explorer.is_from_notebook and explorer.made_in != self.runs:
                explorer.ahead.forget()


@cache
def cells() -> Cells:
    """The watcher of this kernel's cells."""
    watcher = Cells()
    if shell := get_ipython():
        shell.events.register("pre_run_cell", watcher.start)
        shell.events.register("post_run_cell", watcher.finish)
        request = _request()
        code = request.get("content", {}).get("code")
        watcher.running = request.get("metadata", {}).get("cellId") or code
    return watcher


def someone_waits() -> bool:
    """Whether a person runs the cells. Programs such as nbclient and nbval allow no input."""
    return bool(_request().get("content", {}).get("allow_stdin"))


def _request() -> dict[str, Any]:
    kernel = getattr(get_ipython(), "kernel", None)
    return kernel.get_parent() if kernel else {}
