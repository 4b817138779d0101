"""Frames drawn ahead, and what a student meets around them, in real JupyterLab."""

import nbformat
import pytest
from lab import Notebook, browse, serve
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect

from mlcourse.course.refresh import METADATA

pytestmark = pytest.mark.usefixtures("chromium")
expect.set_options(timeout=60_000)

OWN = """from mlcourse import widgets

def draw(ax, seed, n, kind):
    with open("drawn.txt", "a") as log:
        print(seed, n, kind, file=log)
    ax.plot([0, 1], [seed, n])
    return f"sample {seed}, n {n}, {kind}"

controls = {"n": widgets.slider("n", range(9)), "kind": widgets.choice("kind", "ab")}
widgets.Explorer(lambda figure: figure.subplots(), draw, controls, alt="A line.")"""
# What is shown in the very task that moves the slider, before any message can have passed.
MOVE = """(output, place) => {
  output.querySelector(".noUi-target").noUiSlider.set(place);
  return output.querySelector(".mlcourse-screen p").textContent;
}"""


def test_an_instructors_explorer_is_drawn_ahead_enlarged_and_outlives_its_kernel(tmp_path):
    cells = [new_code_cell(OWN), new_markdown_cell("Filler\n\n" * 60), new_code_cell("1")]
    nbformat.write(new_notebook(cells=cells, metadata=METADATA), tmp_path / "own.ipynb")
    log = tmp_path / "drawn.txt"
    with serve(tmp_path) as address, browse(1920, 1080) as page:
        page.on(
            "pageerror", lambda error: pytest.fail(error.stack) if "mlcourse" in error.stack else 0
        )
        notebook = Notebook(page, address, "own.ipynb")
        notebook.run_all()
        explorer = notebook.explorer()
        caption, picture = explorer.locator("p"), explorer.locator("img")
        for _ in range(300):
            if "0 7 a" not in log.read_text():
                page.wait_for_timeout(200)
        order = log.read_text()
        steps_then_ends = [order.index(each) for each in ("0 1 a", "0 0 b", "0 8 a", "0 2 a")]
        assert steps_then_ends == sorted(steps_then_ends)
        assert explorer.evaluate(MOVE, 5) == "sample 0, n 5, a"

        explorer.get_by_role("button", name="New sample").click()
        assert "sample 0, n 2" not in explorer.evaluate(MOVE, 2)
        expect(caption).to_have_text("sample 1, n 2, a")
        explorer.locator("select").focus()
        page.keyboard.press("ArrowDown")
        expect(caption).to_have_text("sample 1, n 2, b")
        expect(explorer.locator("select")).to_be_focused()

        explorer.get_by_role("button", name="Fill the screen").click()
        page.wait_for_function("image => image.naturalWidth > 1500", arg=picture.element_handle())
        assert picture.bounding_box()["width"] > 1500
        explorer.get_by_role("button", name="Back to the page").click()

        notebook.panel.locator(".jp-Cell").last.evaluate("node => node.scrollIntoView()")
        page.wait_for_timeout(3000)
        drawn = log.read_text()
        page.wait_for_timeout(1500)
        assert log.read_text() == drawn, "nothing is drawn out of view"

        notebook.menu("Kernel", "Restart Kernel…")
        page.get_by_role("button", name="Confirm Kernel Restart").click()
        page.wait_for_timeout(2000)
        notebook.explorer().evaluate(MOVE, 7)
        expect(explorer).to_contain_text("run this cell again")


def test_a_fresh_copy_has_alt_text_and_a_rerun_frees_the_explorer(tmp_path):
    count = (
        "import gc; print('figures:', sum(type(o).__name__ == 'Figure' for o in gc.get_objects()))"
    )
    cells = [
        new_code_cell("from mlcourse import widgets\nwidgets.first_look()"),
        new_code_cell(count),
    ]
    nbformat.write(new_notebook(cells=cells, metadata=METADATA), tmp_path / "own.ipynb")
    with serve(tmp_path) as address, browse() as page:
        notebook = Notebook(page, address, "00_start_here.ipynb")
        expect(notebook.panel.get_by_role("img", name="overlapping clouds")).to_have_count(1)
        notebook = Notebook(page, address, "own.ipynb")
        for _ in range(3):
            notebook.run_all()
        expect(notebook.panel.locator(".jp-OutputArea").last).to_have_text("figures: 1")
        expect(notebook.explorer().locator("p")).to_contain_text("Right on")
