import os
import re
import signal
import subprocess
import sys
import time
from functools import partial
from subprocess import PIPE

import nbformat
import psutil
import pytest
from joblib import cpu_count

from mlcourse import cli
from mlcourse.course import review
from mlcourse.course.files import START_PAGE

FIGURE = """import matplotlib.pyplot as plt
from mlcourse import plots
plt.plot([0, 1], [0, 1], color="grey")
plt.plot(float(open("x.txt").read().split()[{place}]), 0.2, "o")
plots.show("A line and a point.")"""


def nbval(path):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", path]
    return subprocess.run(command, capture_output=True, text=True).stdout.splitlines()[-1]


def test_refresh_is_stable_and_its_check_sees_a_moved_point(clone, write_notebook, capsys):
    figures = [FIGURE.format(place=place) for place in range(2)]
    path = write_notebook(clone / "lessons" / "01_a.ipynb", *figures)
    (x := clone / "lessons" / "x.txt").write_text("0.5 0.5")
    assert cli.main(["refresh", "1"]) == 0
    stored, _ = path.read_bytes(), capsys.readouterr()
    x.write_text("0.50001 0.51")
    assert cli.main(["refresh", "--check", "01_a"]) == 1
    assert re.findall(r"out of date|cell \d", capsys.readouterr().out) == ["out of date", "cell 2"]
    assert path.read_bytes() == stored


def test_refresh_lists_only_changed_results_after_a_save_in_jupyter(clone, write_notebook, capsys):
    path = write_notebook(clone / "lessons" / "01_a.ipynb", "1 + 1", "2 + 2")
    assert cli.main(["refresh", "1"]) == 0
    for source, listed in [("2 + 2", ["no results"]), ("2 + 3", ["cell 2"])]:
        notebook, _ = nbformat.read(path, 4), capsys.readouterr()
        for cell in notebook.cells:
            cell.execution_count = cell.outputs[0].execution_count = 9
            cell.metadata.trusted = True
        notebook.cells[1].source = source
        path.write_text(nbformat.writes(notebook))
        assert cli.main(["refresh", "1"]) == 0
        assert re.findall(r"no results|cell \d", capsys.readouterr().out) == listed
        assert [cell.execution_count for cell in nbformat.read(path, 4).cells] == [1, 2]


def test_lessons_are_refreshed_in_order_and_one_that_fails_or_is_saved_is_left_alone(
    clone, write_notebook, capsys
):
    codes = {
        "01_slow": "import time; time.sleep(1); print(1)",
        "02_quick": "print(2)",
        "03_error": "1 / 0",
        "04_crash": "import os; os._exit(1)",
        "05_saved": "open('05_saved.ipynb', 'w').write('edit')",
    }
    paths = [write_notebook(clone / "lessons" / f"{n}.ipynb", code) for n, code in codes.items()]
    stored = [path.read_bytes() for path in paths]
    assert cli.main(["refresh", *codes]) == 1
    said = capsys.readouterr()
    assert re.findall(r"(\w+).ipynb: updated", said.out) == ["01_slow", "02_quick"]
    assert [nbformat.read(path, 4).cells[0].outputs[0].text for path in paths[:2]] == ["1\n", "2\n"]
    assert re.findall(r"(\w+).ipynb .* left as it", said.err) == list(codes)[2:]
    assert [path.read_bytes() for path in paths[2:]] == [*stored[2:4], b"edit"]

    refreshed = paths[1].read_bytes()
    assert cli.main(["refresh", "2"]) == 0 and paths[1].read_bytes() == refreshed


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send one process Ctrl+C")
def test_ctrl_c_ends_a_refresh_and_its_kernels_and_changes_no_file(clone, write_notebook):
    code = "import os, time; open(f'{os.getpid()}.pid', 'w'); time.sleep(600)"
    paths = [write_notebook(clone / "lessons" / f"0{n}_a{n}.ipynb", code) for n in (1, 2)]
    stored = [path.read_bytes() for path in paths]
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # background jobs ignore it
    command = [sys.executable, "-m", "mlcourse", "refresh", "1", "2"]
    with subprocess.Popen(command, preexec_fn=listen, process_group=0, stderr=PIPE) as refresh:
        while len(started := list(clone.glob("*/*.pid"))) < min(2, cpu_count()):
            assert refresh.poll() is None
            time.sleep(0.05)
        kernels = [psutil.Process(int(path.stem)) for path in started]
        os.killpg(refresh.pid, signal.SIGINT)  # as a terminal does
        assert refresh.communicate(timeout=120)[1] == b"mlcourse: stopped.\n"
    assert refresh.returncode == 130
    _, left = psutil.wait_procs(kernels, timeout=1)
    assert all(kernel.status() == psutil.STATUS_ZOMBIE for kernel in left)
    assert [path.read_bytes() for path in paths] == stored
    assert sorted(clone.glob("lessons/*_a[12].*")) == paths


def test_nbval_fails_on_a_changed_digit_or_a_new_warning(clone, write_notebook):
    codes = ["print(0.124)", "import warnings; warnings.warn('new'); print(0.123)", "print(0.123)"]
    notebook = nbformat.read(path := write_notebook(clone / "lessons" / "01_a.ipynb", *codes), 4)
    for count, cell in enumerate(notebook.cells, start=1):
        printed = nbformat.v4.new_output("stream", text="0.123\n")
        cell.update(execution_count=count, outputs=[printed])
    nbformat.write(notebook, path)
    assert "2 failed, 1 passed" in nbval(path)


def results_of(path):
    outputs = [
        output for cell in nbformat.read(path, 4).cells for output in cell.get("outputs", [])
    ]
    return "\n".join(output.get("data", {}).get("text/plain", "") for output in outputs)


def test_the_manuals_example_becomes_a_passing_lesson_with_an_answer_key(clone, capsys):
    (clone / "lessons" / "notes.md").write_text("See “Gone” (left out).", encoding="utf-8")
    assert cli.main(["arrange"]) == 0 and "See “Gone”" in capsys.readouterr().out
    title = "10 ways to leak: what's 5% [worth]?"
    assert cli.main(["new", title]) == 0
    assert "Gone" not in capsys.readouterr().out, "what arrange has listed is not listed again"
    path = clone / "lessons" / "01_ways_to_leak_whats_5_worth.ipynb"
    assert nbformat.read(path, 4).cells[0].source.startswith(f"# 1. {title}\n")
    assert f"({path.name}) | What question" in (path.parent / START_PAGE).read_text("utf-8")
    shown = results_of(path)
    assert "With 50 test rows" in shown and "Not tried yet" in shown and "(b) Four" in shown
    assert "5 passed" in nbval(path)
    assert sum("slide" in c.metadata.get("tags", []) for c in nbformat.read(path, 4).cells) == 3
    assert list(review.faults(path.parent)) == []
    assert cli.main(["new", title]) == 1
    assert cli.main(["keys", "1"]) == 0
    assert "✓ Right." in results_of(clone / "answer-keys" / path.name)


def test_an_answer_key_keeps_notes_and_never_replaces_a_lesson(clone, write_notebook):
    blank = "import numpy as np\ndef share_right(observed, predicted):\n    return ...\n"
    check = 'from mlcourse import exercises\nexercises.check("share_right", share_right)'
    path = write_notebook(clone / "lessons" / "01_a.ipynb", blank + check)
    (clone / "lessons" / "glossary.md").write_text("Terms")
    assert cli.main(["keys", "1"]) == 0
    key = nbformat.read(key_path := clone / "answer-keys" / path.name, 4)
    key.cells.append(nbformat.v4.new_markdown_cell("Ask the class first."))
    nbformat.write(key, key_path)
    path.write_text(path.read_text().replace("import exercises", "import exercises  # new"))
    assert cli.main(["keys", "1"]) == 0
    assert all(part in key_path.read_text("utf-8") for part in ("Ask the", "# new", "✓ Right."))
    assert (key_path.parent / "glossary.md").exists()
    assert cli.main(["keys", "1", "--to", "lessons"]) == 1
    assert "✓" not in results_of(path)
