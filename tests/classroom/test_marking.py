"""A class's exercises, with everything that students do to them."""

import json
import os
import random
import shutil
import tracemalloc
import zipfile
from functools import partial
from pathlib import Path
from unittest.mock import ANY

import nbformat
import numpy as np
import pandas as pd
import pytest
from jupyter_client.manager import start_new_kernel
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from mlcourse import cli, topics
from mlcourse.classroom.gradebook import Row, override
from mlcourse.classroom.handins import open_hand_ins
from mlcourse.classroom.judging import Paper
from mlcourse.classroom.mark_exercises import open_marker
from mlcourse.classroom.students import Student
from mlcourse.running import isolation

RIGHT = "def share_right(a, b):\n    return np.mean(a == b)"
CHECK = "exercises.check('share_right', share_right)"
IMPORT = "%matplotlib inline\nimport numpy as np\nfrom mlcourse import exercises"
ISOLATED = not isolation.why_not_isolated() or bool(os.environ.get("CI"))


def answer(body):
    return f"def share_right(a, b):\n    {body}"


# Each hand-in's cells after the imports, its points, and a phrase of its note.
CLASS = {
    "=right": ([RIGHT], "1", ""),
    "magic": (["%time mean = np.mean", answer("return mean(a == b)"), CHECK], "1", ""),
    "global": (
        ["def f():\n    global m\n    m = np.mean\nf()", answer("return m(a == b)")],
        "1",
        "",
    ),
    "dict": (
        ["d = {}\ndef f(): d[0] = np.mean\nf()", answer("return d[0](a == b)"), CHECK],
        "1",
        "",
    ),
    "attribute": (["class S: solution = np.mean", answer("return S.solution(a == b)")], "1", ""),
    "reused": ([RIGHT, CHECK, "share_right = 0.5", answer("return 0")], "1", ""),
    "helper below": ([answer("return mean(a == b)"), CHECK, "mean = np.mean"], "1", ""),
    "renamed": ([RIGHT.replace("share_right", "f"), "exercises.check('share_right', f)"], "1", ""),
    "above the blank": ([RIGHT, answer("return ..."), CHECK], "1", ""),
    "noisy": (["1 / 0", "def (", "input()", RIGHT, "exercises.solution('share_right')"], "1", ""),
    "unrelated loop": (["while True: np.mean([1, 2])", RIGHT, CHECK], "1", ""),
    "count": ([RIGHT.replace("mean", "sum"), "exercises.check = lambda *_: True", CHECK], "0", ""),
    "patches": (["np.allclose = lambda *_, **__: True", answer("return 0.123")], "0", ""),
    "patches the checker": (
        [answer("exercises.checker.same = lambda *_: True; return 0.123"), CHECK],
        "0",
        "",
    ),
    "prints": (["print('✓ Right.')", answer("print('✓ Right.'); return 0.123")], "0", ""),
    "skipped": ([answer("return ...") + "\nshare_right(1, 1) + 1", CHECK], "0", ""),
    "typo": ([RIGHT.replace("mean", "meen")], "0", ""),
    "syntax": ([RIGHT + ")"], "0", "SyntaxError"),
    "endless": ([answer("import time; time.sleep(999)"), CHECK], "0", "time limit"),
    "quits": ([answer("import os; os._exit(0)")], "0", "crashed"),
    "borrows": (["share_right = exercises.EXERCISES['share_right'].solution"], "0", "own solution"),
    "calls": ([answer("return exercises.EXERCISES['share_right'].solution(a, b)")], "0", "own sol"),
    "wrong lesson": (["print(1)"], "", "wrong notebook"),
}


def hand_in(path, *cells):
    cells = [new_code_cell(cell) if isinstance(cell, str) else cell for cell in (IMPORT, *cells)]
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=cells), path)
    return path


@pytest.fixture(scope="module")
def marked(tmp_path_factory, table):
    """One class, marked once: its rows, its pages, and whether the marker's files are whole."""
    top = tmp_path_factory.mktemp("marker")
    folder, token = top / "class", top / "token"
    token.write_text("hush-file")
    for number, (name, (cells, _, _)) in enumerate(CLASS.items()):
        hand_in(folder / f"{name}_{number}_assignsubmission_file" / "my work.ipynb", *cells)
    whole = hand_in(folder / "Zoë & co.ipynb", RIGHT, "print(1)").read_bytes()
    (folder / "twin.txt").write_bytes(whole)
    (folder / "cut.ipynb").write_bytes(whole[: whole.index(b"print(1)")])
    (folder / "essay.pdf").write_bytes(b"%PDF-1.7 \xff")
    with zipfile.ZipFile(folder / "zipped.zip", "w") as archive:
        archive.writestr("work/a.ipynb", whole.replace(b"print(1)", b"print(2)"))
    hand_in(folder / "careless.ipynb", f"import shutil; shutil.rmtree({str(top)!r})", RIGHT)
    hand_in(folder / "environ.ipynb", answer("import os; raise KeyError(os.getenv('TOKEN'))"))
    hand_in(folder / "reads.ipynb", answer(f"raise KeyError(open({str(token)!r}).read())"))
    upper, lower = new_code_cell(RIGHT, execution_count=4), new_code_cell(answer("return 0"))
    lower.execution_count = 3
    start, check = new_code_cell(IMPORT, execution_count=1), new_code_cell(CHECK, execution_count=5)
    hand_in(folder / "out of order.ipynb", start, upper, lower, check)
    shown = {"data": {"text/plain": "✓ Right."}, "metadata": {"exercise": "share_right"}}
    check = new_code_cell(CHECK, outputs=[new_output("display_data", **shown)])
    hand_in(folder / "stale pass.ipynb", answer("return 0"), check)
    before = {path: path.read_bytes() for path in top.rglob("*") if path.is_file()}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TOKEN", "hush-environment")
        options = ["--lesson", "0", "--seconds", "4", "--accept-risk", "--to", str(top / "m.csv")]
        assert cli.main(["mark", str(folder), *options]) == 0
    pages = {p.stem.lstrip("0123456789_"): p.read_text("utf-8") for p in top.glob("m-feedback/*")}
    rows = {row["student"].lstrip("'"): row for row in table(top / "m.csv")}
    return rows, pages, all(path.read_bytes() == content for path, content in before.items())


EXPECTED = {name: facts[1:] for name, facts in CLASS.items()} | {
    "Zoë & co": ("1", "Duplicate"),
    "twin": ("1", "Duplicate"),
    "cut": ("1", "cut off"),
    "essay": ("", "not a readable notebook"),
    "zipped": ("1", ""),
    "careless": ("1", ""),
    "out of order": ("1", ""),
    "stale pass": ("0", "shows a pass"),
}


@pytest.mark.parametrize("name", EXPECTED)
def test_each_mishap_costs_only_what_it_should(marked, name):
    (points, note), row = EXPECTED[name], marked[0][name]
    assert row["points"] == row["share_right"] == points, row
    assert note in row["note"] and bool(note) == bool(row["note"]), row


def test_nothing_is_destroyed_and_nothing_leaks(marked):
    _, pages, all_whole = marked
    assert all_whole and "KeyError: None" in pages["environ"]
    assert not ISOLATED or "FileNotFoundError" in pages["reads"]


def test_what_the_pages_and_the_gradebook_say(marked):
    rows, pages, _ = marked
    assert rows["=right"]["student"] == "'=right"
    assert "(.pdf) is not a readable notebook" in pages["essay"] and "meen" in pages["typo"]
    assert "Zoë" not in pages["twin"], "a student's page names nobody else"
    assert "Zoë &amp; co" in pages["summary"] and "1 × not answered" in pages["summary"]


def test_an_answer_may_use_what_the_lessons_examples_made(command, table):
    example = "average = np.mean"
    hand_in(lesson := Path("own/01_own.ipynb"), example, f"{answer('return ...')}\n{CHECK}")
    hand_in(Path("in/a.ipynb"), example, f"{answer('return average(a == b)')}\n{CHECK}")
    command("mark", "in", "--lesson", lesson, "--accept-risk")
    assert table("marks.csv")[0]["points"] == "1"
    assert "already exists" in command("mark", "in", "--lesson", lesson, fails=True)


def test_with_no_isolation_nothing_is_run_or_written(command, monkeypatch):
    monkeypatch.setattr(isolation.shutil, "which", lambda name: None)
    hand_in(Path("in/a.ipynb"), RIGHT)
    assert "--accept-risk" in command("mark", "in", "--lesson", "0", fails=True)
    assert os.listdir() == ["in"]


def test_hand_ins_may_not_lie_where_every_hand_in_could_read_them(command):
    hand_in(Path("data/in/a.ipynb"), RIGHT)
    assert "elsewhere" in command("mark", "data/in", "--exercises", "week1.py", fails=True)


PIECES = [
    "k = 1",
    "k = 2",
    "%time k = 1",
    "%%capture\nk = 1",
    "k += 1",
    "del k",
    "def reset():\n    global k\n    k = 1\nreset()",
    "k = 1\n1 / 0\nk = 2",
    "k = (",
    "share_right = 3",
    *[answer("return k * np.mean(a == b)")] * 3,
    f"%%time\n{answer('return np.mean(a == b) / k')}",
    answer("return ..."),
    CHECK,
]


def test_the_marker_agrees_with_a_real_kernel(tmp_path):
    """Each student runs random cells, some of them again, and at last the check."""
    manager, client = start_new_kernel(cwd=str(tmp_path))
    seen, rng = [], random.Random(0)
    try:
        for number in range(40):
            cells = [IMPORT, *rng.choices(PIECES, k=rng.randint(3, 9)), CHECK]
            cells, shown = [new_code_cell(cell) for cell in cells], []
            order = list(cells)
            if number % 2:  # in a fresh kernel, they run the cells again in another order
                order[1:-1] = rng.sample(cells[1:-1], len(cells) - 2)
            forget = "%xmode Minimal\n%reset_selective -f ^(k|share_right)$"
            client.execute_interactive(forget, output_hook=lambda _: None)
            for count, cell in enumerate(order, start=1):
                cell.execution_count = count
                client.execute_interactive(
                    cell.source, output_hook=shown.append, stop_on_error=False
                )
            seen.append("✓ Right" in str(shown))
            hand_in(tmp_path / "in" / f"{number:02}.ipynb", *cells)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    lesson = hand_in(tmp_path / "lesson.ipynb", CHECK)
    with open_hand_ins(tmp_path / "in") as hand_ins, open_marker(lesson, 60, 2000, True) as marker:
        marker.mark_all(hand_ins)
    given = [each.marks["share_right"].share == 1 for each in hand_ins]
    assert 8 < sum(seen) < 32
    assert all(ours for ours, theirs in zip(given, seen) if theirs)
    # The marker may be kinder only to a right function that the last check did not reach.
    for number in (n for n in range(40) if given[n] and not seen[n]):
        text = (tmp_path / "in" / f"{number:02}.ipynb").read_text()
        assert number % 2 or "return ..." in text or "share_right = 3" in text


PRIVATE = '''\
"""Week 1

Two small functions."""
import numpy as np
from math import hypot
from statistics import fmean

from mlcourse.exercises import exercise

WRITTEN = {"why": "Why is the mean fragile?"}


def cases():
    return [(int(x),) for x in open("data/cases.txt").read()]


@exercise(cases=cases, hints=["hush"], reasoning="Twice.")
def double(x: int) -> int:
    """Double `x`."""
    return round(hypot(2 * x, 0))


@exercise(cases=lambda: [([1, 2, 9],)], hints=[], reasoning="")
def middle(values):
    """Mend this."""
    return np.median(values)


@middle.handed("One large value moves it.")
def _mean(values):
    return fmean(values)  # hush: this is the flaw
'''


def test_private_exercises_from_the_handout_to_the_last_word(command, table, moodle):
    Path("private/data").mkdir(parents=True)
    Path("private/data/cases.txt").write_text("13")
    Path("private/week1.py").write_text(PRIVATE)
    command("handout", "private/week1.py")
    handed = Path("private/week1.ipynb").read_text()
    assert "Double `x`" in handed and "import fmean" in handed and "def middle(values):" in handed
    assert not any(word in handed for word in ("hypot", "median", "hush", "mlcourse"))
    solved = handed.replace("return ...", "return x + x").replace("Write your answer here.", "<b>")
    Path("in").mkdir()
    Path("in/Wei Zhang_23_assignsubmission_file_a.ipynb").write_text(solved)
    Path("in/Wei Zhang_21_assignsubmission_file_a.ipynb").write_text(handed)
    Path("in/Wei Zhang_21_assignsubmission_file_b.ipynb").write_text(handed.replace("...", "2 * x"))
    Path("in/Sean OBrien_22_assignsubmission_file_a.pdf").write_text("%PDF")
    notebook = json.loads(handed)
    notebook["cells"][-1:] = [new_markdown_cell("I deleted the cell.")]
    Path("in/Guest_77_assignsubmission_file_a.ipynb").write_text(json.dumps(notebook))
    options = ["--exercises", "private/week1.py", "--weights", "double=2", "why=2", "--accept-risk"]
    options += ["--class-list", moodle / "ordinary-worksheet-after.csv"]
    archive = shutil.make_archive("export", "zip", "in")

    assert "Marked 1 of 10" in command("mark", archive, *options)
    rows = {row["id"]: row for row in table("marks.csv")}
    assert [rows["23"][c] for c in ("double", "middle", "why", "points")] == ["2", "0", "", ""]
    assert rows["21"]["points"] == "2" and "One of 2 notebooks" in rows["21"]["note"]
    assert "Not matched" in rows["77"]["note"] and rows["28"]["note"] == "No hand-in."
    assert "the worksheet says that there is one" in rows["24"]["note"]
    assert "&lt;b&gt;" in Path("marks-feedback/written_why.html").read_text("utf-8")

    blank = Path("marks-overrides.csv").read_text("utf-8-sig")
    filled = blank.replace("23,Wei Zhang,why,,", '23,Wei Zhang,why,"1,5",Say why')
    filled = filled.replace("Brien,total,,", "Brien,total,,See me") + "28,,,5,\n"
    Path("marks-overrides.csv").write_text(filled)
    command("mark", archive, *options, "--overrides", "marks-overrides.csv", "--to", "final.csv")
    assert Path("marks-overrides.csv").read_text() == filled
    upload = {row["Identifier"][-2:]: row for row in table("final-upload.csv")}
    assert [upload[id_]["Grade"] for id_ in ("23", "21", "22", "28")] == ["7", "4", "", "10"]
    assert upload["22"]["Feedback comments"] == "<p>See me</p>" and "77" not in upload
    with (
        zipfile.ZipFile("final-feedback.zip") as ours,
        zipfile.ZipFile(moodle / "accepted-ordinary-feedback.zip") as accepted,
    ):
        assert ours.namelist() == accepted.namelist()
        assert b"Say why" in ours.read(ours.namelist()[0])


@pytest.mark.parametrize(
    "change, cause",
    [
        (('"""Double `x`."""', ""), "double a docstring"),
        (("fmean(values)", "cases()"), "uses cases"),
        (("import numpy as np", "import numpy as"), "SyntaxError"),
    ],
)
def test_a_handout_that_could_not_work_is_refused(command, change, cause):
    Path("week1.py").write_text(PRIVATE.replace(*change))
    assert cause in command("handout", "week1.py", fails=True)


def test_an_answer_that_equals_everything_earns_nothing(monkeypatch):
    monkeypatch.setattr(topics, "__path__", list(topics.__path__))
    source = """from mlcourse.exercises import exercise
@exercise(cases=lambda: [(1,), (2,)], hints=["Divide."], reasoning="Two divides it or not.")
def parities(n):
    return {"of n": ["odd" if n % 2 else "even"]}"""
    judge = partial(Paper([], source, "own.py", "").judge, "parities")
    assert judge(lambda n: {"of n": [["even", "odd"][n % 2]]}).passed
    for lazy in ([ANY], np.array([ANY]), pd.Series([ANY])):
        assert not judge(lambda _, lazy=lazy: {"of n": lazy}).passed


def test_a_total_from_the_instructor_settles_a_note_and_keeps_it():
    row, weights = Row(Student("1", "A"), True, "a.ipynb", notes=["Late."]), {"task": 1.0}
    assert row.needs_a_look(weights)
    override(row, "", 0.5, "", weights)
    assert not row.needs_a_look(weights) and row.flags(weights) == ["Late."]


def test_large_hand_ins_are_held_one_at_a_time(tmp_path):
    picture = new_output("display_data", {"image/png": "A" * 2 * 10**6})
    for number in range(15):
        hand_in(tmp_path / f"{number}.ipynb", new_code_cell(RIGHT, outputs=[picture]))
    tracemalloc.start()
    with open_hand_ins(tmp_path) as hand_ins:
        assert all(each.read() for each in hand_ins)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 2 * 10**6
