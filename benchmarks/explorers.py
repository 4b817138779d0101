"""From a control's move to the new picture in JupyterLab, beside `interact` on the same scene.

A first move is made half a second after the picture appears: a step to the next value, or a jump
to the far end. "Ready" is after the explorer has been in view for the time it takes to read a
question. "Not ready" is with the tab reported as hidden, so that nothing is drawn ahead.
The name `sliders` times only sliders, and `quick` only those of every seventh explorer.
The name `kernel` uses no browser, and gives the CPU time of each explorer's slowest move.
The name `slow` adds 100 ms to each round trip, through a proxy on this machine.
"""

import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import ipywidgets
import matplotlib.pyplot as plt
import nbformat
import numpy as np
from nbformat.v4 import new_code_cell, new_notebook

from benchmarks.measure import chosen, header, row
from benchmarks.proxy import delayed
from mlcourse import plots, widgets
from mlcourse.course.refresh import METADATA

ROOT = Path(__file__).resolve().parent.parent
READING_MS, FIRST_MOVE_MS = 4000, 500
# Acts as a student would, and resolves once the browser has decoded and painted a new picture.
ACT = """([output, kind, number, place]) => new Promise((resolve) => {
  const start = performance.now();
  const done = () => requestAnimationFrame(() => resolve(performance.now() - start));
  output.addEventListener("load", done, { capture: true, once: true });
  setTimeout(() => resolve(null), 2500); // a step that changes nothing sends no picture
  const find = (selector) => output.querySelectorAll(selector)[number];
  if (kind === "slider") find(".noUi-target").noUiSlider.set(place);
  if (kind === "button") find(".widget-button").click();
  if (kind === "menu") find("select").selectedIndex = place;
  if (kind === "menu") find("select").dispatchEvent(new Event("change", { bubbles: true }));
  if (kind === "drag") find("img").dispatchEvent(new KeyboardEvent("keydown", { key: place }));
})"""
HIDE = """(hidden) => {
  Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""
FIRST_PICTURE = """() => new Promise((resolve) => {
  const start = performance.now();
  const done = (event) => event.target.closest?.(".mlcourse-screen, .widget-interact") &&
    requestAnimationFrame(() => resolve(performance.now() - start));
  document.addEventListener("load", done, true);
  document.activeElement.dispatchEvent(
    new KeyboardEvent("keydown", { key: "Enter", keyCode: 13, shiftKey: true, bubbles: true }));
})"""


def controls_of(explorer: Any, kind: Any) -> dict[str, Any]:
    return {key: each for key, each in explorer.controls.items() if isinstance(each, kind)}


def with_interact(name: str) -> None:
    """The same scene, with the same computing, drawn afresh on a new figure for every move."""
    plots.use_style()
    explorer = widgets.EXPLORERS[name]()
    layout, draw = explorer.scene

    def afresh(**values: Any) -> None:
        axes = layout(plt.figure(figsize=explorer.canvas.figure.get_size_inches()))
        caption = draw(axes, explorer.sample, **explorer.values | values)
        plt.show()
        print(caption)

    twins = {
        key: ipywidgets.SelectionSlider(options=each.options, index=each.index)
        for key, each in controls_of(explorer, ipywidgets.SelectionSlider).items()
    }
    ipywidgets.interact(afresh, **twins)


def delays(page: Any, output: Any, kind: str, number: int, places: list[Any]) -> list[float]:
    found = []
    for place in places:
        page.wait_for_timeout(250)
        found.append(page.evaluate(ACT, [output.element_handle(), kind, number, place]))
    return [delay for delay in found if delay is not None]


def sweep(page: Any, output: Any, explorer: Any, kind: str, read: int) -> dict[str, list[float]]:
    """Each control visits up to four new places from end to end, and goes back to its start."""
    widget = {"slider": ipywidgets.SelectionSlider, "menu": ipywidgets.Dropdown}[kind]
    found = {}
    for number, (key, each) in enumerate(controls_of(explorer, widget).items()):
        places = set(np.linspace(0, len(each.options) - 1, 4).round().astype(int).tolist())
        page.wait_for_timeout(read)
        found[key] = delays(page, output, kind, number, sorted(places - {each.index}))
        delays(page, output, kind, number, [each.index])
    return {key: times for key, times in found.items() if times}


def run_cell(notebook: Any, number: int) -> float:
    """The time until the cell's picture is painted."""
    notebook.panel.locator(".jp-InputPrompt").nth(number).click()
    return notebook.page.evaluate(FIRST_PICTURE)


def first_moves(notebook: Any, explorer: Any) -> dict[str, list[float]]:
    """Each move is the first that a new explorer sees."""
    times = defaultdict(list)
    output = notebook.panel.locator(".jp-OutputArea").nth(1).element_handle()
    for number, each in enumerate(controls_of(explorer, ipywidgets.SelectionSlider).values()):
        last = len(each.options) - 1
        way, end = (1, last) if each.index <= last / 2 else (-1, 0)
        for act, place in [("first step", each.index + way), ("first jump", end)]:
            run_cell(notebook, 1)
            notebook.page.wait_for_timeout(FIRST_MOVE_MS)
            if delay := notebook.page.evaluate(ACT, [output, "slider", number, place]):
                times[act].append(delay)
    return times


def measure(notebook: Any, explorer: Any, quick: bool) -> tuple[dict[str, list[float]], float]:
    """The times of each kind of act, and the least ratio of `interact` to one ready slider."""
    page, by_slider = notebook.page, {}
    notebook.panel.locator(".jp-InputPrompt").first.click()
    page.keyboard.press("Shift+Enter")
    notebook.panel.get_by_text("loaded", exact=True).last.wait_for()
    notebook.wait_until_idle()
    times = {"first picture": [run_cell(notebook, 1)]} | first_moves(notebook, explorer)
    for state, read in [("not ready", 0), ("ready", READING_MS)][quick:]:
        page.evaluate(HIDE, not read)
        run_cell(notebook, 1)
        ours = notebook.explorer()
        by_slider = sweep(page, ours, explorer, "slider", read)
        times[f"slider, {state}"] = sum(by_slider.values(), [])
        if not quick:
            times[f"menu, {state}"] = sum(sweep(page, ours, explorer, "menu", read).values(), [])
        if not quick and "New sample" in explorer.buttons:
            number = list(explorer.buttons).index("New sample")
            page.wait_for_timeout(read)
            times[f"New sample, {state}"] = delays(page, ours, "button", number, [None])
    if explorer.screen.setup["listens"]:
        times["drag"] = delays(page, ours, "drag", 0, ["ArrowLeft", "ArrowRight"] * 2)
    if not by_slider:
        return times, np.inf
    page.evaluate(HIDE, True)
    run_cell(notebook, 2)
    (theirs := notebook.panel.locator(".widget-interact")).scroll_into_view_if_needed()
    peer = sweep(page, theirs, explorer, "slider", 0)
    times["interact"] = sum(peer.values(), [])
    return times, min(median(peer[key]) / median(by_slider[key]) for key in by_slider)


def to_measure(only: tuple[str, ...]) -> Iterator[tuple[str, Any]]:
    """Explorers, with their names."""
    named = tuple(set(only) - {"slow", "quick", "sliders", "kernel"})
    names = [name for name in widgets.EXPLORERS if chosen(name, named)]
    for name in names[::7] if "quick" in only and not named else names:
        yield name, widgets.EXPLORERS[name]()


def kernel_times(only: tuple[str, ...]) -> None:
    """Each move is the first on a new explorer's sample, and the lesser of two tries."""
    header("Explorer", "Slowest move (CPU ms)", "Slider", "Median move")
    for name, explorer in to_measure(only):
        moves = []
        for key, each in controls_of(explorer, ipywidgets.SelectionSlider).items():
            for place in np.linspace(0, len(each.options) - 1, 4).round().astype(int):
                tries = []
                for _ in range(2):
                    explorer.sample = explorer.sample_for(0)
                    explorer.render(explorer.sample, explorer.values, 1)
                    opening, start = each.index, time.process_time()
                    each.index = int(place)
                    tries.append(1000 * (time.process_time() - start))
                    each.index = opening
                moves += [(min(tries), key)] if place != opening else []
        if moves:
            row(name, f"{max(moves)[0]:.0f}", max(moves)[1], f"{median(m[0] for m in moves):.0f}")


def main(*only: str) -> None:
    if "kernel" in only:
        return kernel_times(only)
    sys.path.insert(0, str(ROOT / "tests"))
    from lab import Notebook, browse, serve

    acts = ["first step", "first jump", "slider, ready"]
    header(
        "Explorer", "interact (ms)", "First step", "First jump", "Ready", "Slowest slider, ready"
    )
    medians, ratios = defaultdict(list), defaultdict(list)
    with (
        TemporaryDirectory() as folder,
        serve(folder) as direct,
        delayed(direct, 0.05) if "slow" in only else nullcontext(direct) as address,
        browse() as page,
    ):
        for name, explorer in to_measure(only):
            sources = [
                f"import sys; sys.path.insert(0, {str(ROOT)!r})\n"
                "from benchmarks.explorers import widgets, with_interact\nprint('load' + 'ed')",
                f"widgets.{name}()",
                f"with_interact({name!r})",
            ]
            cells = [new_code_cell(source) for source in sources]
            nbformat.write(new_notebook(cells=cells, metadata=METADATA), f"{folder}/{name}.ipynb")
            notebook = Notebook(page, address, f"{name}.ipynb")
            times, worst = measure(notebook, explorer, "quick" in only or "sliders" in only)
            typical = {act: median(found) for act, found in times.items() if found}
            for act, value in typical.items():
                medians[act].append(value)
            if "interact" in typical:
                found = {act: typical["interact"] / typical[act] for act in acts if act in typical}
                for act, ratio in found.items():
                    ratios[act].append(ratio)
                shown = [f"{found[act]:.1f}×" if act in found else "" for act in acts]
                row(name, f"{typical['interact']:.0f}", *shown, f"{worst:.1f}×")
            notebook.save()
            notebook.menu("Kernel", "Shut Down Kernel")
    row("Median", "", *(f"{median(ratios[act]):.1f}×" for act in acts), "")
    print()
    header("Act", "Median explorer (ms)", "Slowest explorer")
    for act, values in sorted(medians.items()):
        row(act, f"{median(values):.0f}", f"{max(values):.0f}")
