"""``mlcourse placebo`` on notebooks, scripts and a class's projects."""

import csv
import shutil
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest

from mlcourse.cli import main
from mlcourse.placebo import command, files
from mlcourse.placebo.files import JOB, Options, judge
from mlcourse.running import Runner, isolation

START = """import pandas as pd
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier
table = pd.read_csv("table.csv")"""
LEAK = "table = table.sample(frac=2, replace=True)"
SPLIT = 'A, B, a, b = train_test_split(table.drop(columns="y"), table["y"], test_size=0.5)'
SCORE = "print(DecisionTreeClassifier().fit(A, a).score(B, b))"
SAVE = 'table.to_csv("table.csv"); open("model.pkl", "w").write("placebo")'


def project(folder, name, *cells):
    folder.mkdir(parents=True, exist_ok=True)
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(800, 3))).add_prefix("x")
    table.assign(y=table["x0"] > 0, z=table["x1"] > 0).to_csv(folder / "table.csv", index=False)
    if name.endswith(".py"):
        (folder / name).write_text("\n".join(cells))
    else:
        made = [nbformat.v4.new_markdown_cell("# A study"), *map(nbformat.v4.new_code_cell, cells)]
        nbformat.write(nbformat.v4.new_notebook(cells=made), folder / name)
    return folder / name


def run(*words):
    return main(["placebo", *map(str, words), "--accept-risk"])


@pytest.fixture(autouse=True)
def one_core(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")


@pytest.fixture(scope="module")
def verdict_on(tmp_path_factory):
    folder = project(tmp_path_factory.mktemp("work"), "a.py").parent
    with Runner(
        JOB, folder=folder, preload=["sklearn.tree"], workers=1, accept_risk=True
    ) as runner:

        def verdict(*cells, target="y", group=None):
            labelled = [(f"cell {n}", cell) for n, cell in enumerate(cells, start=1)]
            return judge(runner, Path("a.ipynb"), labelled, Options([target], group), quiet=True)

        yield verdict


def test_a_leak_is_placed_and_drawn_and_no_file_of_the_authors_changes(tmp_path, capsys):
    notebook = project(tmp_path, "<b>.ipynb", START, LEAK, SPLIT, f"%time 1\n{SCORE}", SAVE)
    (tmp_path / "model.pkl").write_text("real")
    (tmp_path / "page.html").write_text("mine")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert run(notebook, "--target", "y", "--to", tmp_path / "page.html") == 1
    said, page = " ".join(capsys.readouterr().out.split()), tmp_path / "page_2.html"
    assert "accuracy at cell 5, line 2 is 1.000" in said and SCORE in said
    assert "before the split, at cell 3, line 1 (lesson 23" in said
    assert {path: path.read_bytes() for path in tmp_path.iterdir() if path != page} == before
    assert "data:image/png" in page.read_text() and "&lt;b&gt;.ipynb" in page.read_text()


@pytest.mark.parametrize(
    ("cells", "code", "words"),
    [
        ([START, SPLIT, SCORE, "raise SystemExit(0)"], 0, "No leak was found"),
        ([START, "table.plot(kind='nonsense')", SPLIT, SCORE], 0, "It broke at cell 2, line 1"),
        ([START, SPLIT, f"def main():\n    {SCORE}\n    input()\nmain()"], 0, "EOFError"),
        ([START, SPLIT, SCORE, "table['new'] = 1 / 0"], 0, "ZeroDivisionError"),
        ([START, LEAK, SPLIT, f"\n \n{SCORE}\n1"], 1, "cell 4, line 3"),
        ([START, SPLIT], 2, "No score was seen"),
        (["import no_such_library", "1"], 2, "never loaded"),
        ([START, SPLIT, f"{SCORE}\n1 / 0\n{SCORE}"], 2, "broke before all its scores"),
        ([START, LEAK, "table.drop_duplicates(1, 2, inplace=True)", SPLIT, SCORE], 2, "broke"),
        ([START, SPLIT, f"assert (a == (A['x0'] > 0)).all()\n{SCORE}"], 2, "shuffled, it broke"),
        ([START, SPLIT.replace('"y"', '"z"'), SCORE], 2, "changed no score"),
        ([START, LEAK, SPLIT, SCORE, f"1 / 0\n{SCORE}"], 1, "A leak"),
        ([START.replace("table.csv", "../t.csv")], 2, "--folder"),
        ([f"import no_such_library\n{START}"], 2, "Install its libraries"),
    ],
)
def test_verdicts(verdict_on, cells, code, words):
    verdict = verdict_on(*cells)
    assert words in " ".join(repr(verdict).split()) and verdict.code == code


RISE = 'table["y"] = table["x0"].shift(-1) > table["x0"]'
IN_A_MODULE = f"open('made.py', 'w').write({f'def rise(table): {RISE}'!r})\nimport made"


@pytest.mark.parametrize("cell", [RISE, f"{IN_A_MODULE}\nmade.rise(table)"])
def test_a_forecast_of_the_next_change_is_not_called_a_leak(verdict_on, cell):
    verdict = verdict_on(START, cell, SPLIT, SCORE, target="x0")
    assert verdict.code == 2 and verdict.rows[0].finding == "of a series"


def test_the_verdict_is_the_same_whether_or_not_a_second_worker_joins(tmp_path, monkeypatch):
    folder, found = project(tmp_path, "a.py").parent, []
    cells = [("", f"{START}\n{LEAK}\n{SPLIT}\n{SCORE}")]
    with Runner(JOB, folder=folder, workers=2, accept_risk=True) as runner:
        submit, started = runner.submit, []
        monkeypatch.setattr(runner, "submit", lambda job: started.append(job) or submit(job))
        for alone in (600, 0):
            monkeypatch.setattr(files, "ALONE", alone)
            found.append(repr(judge(runner, Path("a.py"), cells, Options(["y"]), quiet=True)))
    assert found[0] == found[1]
    assert [job["seed"] for job in started] == [None, 0, 1, None, 0, 1, 2]


def test_a_wrong_name_is_answered_with_the_names_that_were_loaded(verdict_on):
    assert "'x0', 'x1', 'x2', 'y', 'z'" in verdict_on(START, target="label").headline
    assert "no column 'patient'" in verdict_on(START, group="patient").headline


def test_projects_are_listed_with_the_one_to_read_first_on_top(tmp_path, capsys):
    project(tmp_path / "class" / "a", "fair.py", START, SPLIT, SCORE)
    project(tmp_path / "class" / "=b" / "work", "leaky.ipynb", START, LEAK, SPLIT, SCORE)
    (tmp_path / "class" / "c").mkdir()
    (tmp_path / "class" / "c" / "cut.ipynb").write_text('{"cells": [')
    archive = shutil.make_archive(tmp_path / "all", "zip", tmp_path, "class")
    assert run(archive, "--target", "y", "--to", tmp_path / "rows.csv") == 1
    assert not capsys.readouterr().err  # a log gets no progress bar
    rows = list(csv.reader((tmp_path / "rows.csv").read_text("utf-8-sig").splitlines()))
    assert [row[:3] for row in rows[1:]] == [
        ["'=b", "beats chance", "work/leaky.ipynb"],
        ["c", "cannot tell", "cut.ipynb"],
        ["a", "no leak found", "fair.py"],
    ]


@pytest.mark.parametrize(
    ("name", "content", "more"),
    [
        ("gone.py", None, []),
        ("a.ipynb", b"not a notebook", []),
        ("a.py", b"\xff\xfe\x00", []),
        ("a.R", b"", []),
        ("a.zip", b"PK", []),
        ("a.py", b"", ["--to", "a.py"]),
        ("a.py", b"", ["--runs", "1"]),
    ],
)
def test_bad_input_exits_with_2_and_one_line(tmp_path, capsys, name, content, more):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    assert run(tmp_path / name, "--target", "y", *more) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1


def test_neither_a_refusal_to_run_nor_a_bug_looks_like_a_leak(tmp_path, monkeypatch, capsys):
    words = ["placebo", str(project(tmp_path, "a.py")), "--target", "y"]
    monkeypatch.setattr(isolation, "why_not_isolated", lambda: "no.")
    assert main(words) == 2 and "--accept-risk" in capsys.readouterr().err
    monkeypatch.setattr(command, "examine", lambda *_: 1 / 0)
    assert main(words) == 2
