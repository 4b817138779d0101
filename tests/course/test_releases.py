"""What earlier releases showed still works, and what they stored still opens."""

import doctest
import inspect
import json
import pkgutil
import re
import subprocess
import sys
from zipfile import ZipFile

import nbformat
from support import ROOT, reference

from mlcourse import exercises
from mlcourse.course import copies, updating
from mlcourse.course.files import find_lesson, read, sources
from mlcourse.topics import RELEASED

SHOWN = reference("names_0.1.0")
MANUAL = reference("manual_0.2.0")
ANSWER = "def deal_into_folds(n, k):\n    return [range(i, n, k) for i in range(k)]"


def test_every_name_is_still_there():
    for name in SHOWN["names"]:
        module, _, last = name.rpartition(".")
        assert hasattr(pkgutil.resolve_name(module), last), name
    for name, arguments in SHOWN["exercises"].items():
        assert list(inspect.signature(exercises.EXERCISES[name].solution).parameters) == arguments
    assert all(exercises.quiz(name).questions for name in SHOWN["quizzes"])


def test_the_reference_of_0_2_0_keeps_its_names_and_keywords():
    for name, parameters in MANUAL["names"].items():
        place, _, last = name.rpartition(".")
        holder = pkgutil.resolve_name(place)
        assert hasattr(holder, last) or last in inspect.get_annotations(holder), name
        if parameters:
            now = inspect.signature(getattr(holder, last)).parameters
            assert [each for each in now if each in parameters] == parameters, name


def test_the_docstring_examples_of_0_2_0_print_what_they_did():
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
    for name, lines in MANUAL["docstrings"].items():
        examples = doctest.DocTestParser().get_doctest("\n".join(lines), {}, name, None, 0)
        assert not runner.run(examples).failed, name


def test_the_examples_in_the_manual_of_0_2_0_run(tmp_path):
    (topic := tmp_path / "topics" / "my_topic").mkdir(parents=True)
    (tmp_path / "days.csv").write_text("day,sales\n01/02/2024,3\n03/04/2024,5\n")
    script = ["from mlcourse.data.reading import Ambiguous", "path = 'days.csv'"]
    for block in (block for page in MANUAL["pages"].values() for block in page):
        if named := re.match(r"# (\w+\.py)\n", block):
            (topic / named[1]).write_text(block)
        else:
            script.append(block)
    command = [sys.executable, "-c", "\n".join(script)]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True, errors="replace")
    assert len(re.findall(r"gamma=\S+ +0\.9[67]", printed)) == 3
    assert "{'the day comes first': True, 'the month comes first': False}" in printed


def test_a_folder_made_by_the_first_release_is_upgraded_with_nothing_lost(tmp_path):
    ZipFile(ROOT / "tests" / "reference" / "student_folder_0.1.0.zip").extractall(tmp_path)
    mine = nbformat.read(path := tmp_path / "04_cross_validation.ipynb", 4)
    answered = next(cell for cell in mine.cells if "def deal_into_folds" in cell.source)
    answered.source, answered.outputs = ANSWER, [nbformat.v4.new_output("stream", text="mine")]
    mine.cells[2].metadata["tags"] = ["revise"]
    mine.cells.insert(5, nbformat.v4.new_markdown_cell("My note."))
    mine.metadata["author"] = "A student"
    nbformat.write(mine, path)
    before, files = path.read_bytes(), copies.released_files(RELEASED)

    updating.provide(files, tmp_path)
    merged = read(find_lesson("cross_validation", tmp_path))
    released = read(find_lesson("cross_validation", RELEASED))
    theirs = [cell["source"] for cell in released["cells"] if cell["id"] != answered.id]
    notice, *cells = [cell["source"] for cell in merged["cells"]]
    assert [text for text in cells if text not in (ANSWER, "My note.")] == theirs
    assert ANSWER in sources(merged, "code") and "My note." in cells and "been updated" in notice
    assert all(part in json.dumps(merged) for part in ('"revise"', '"A student"', '"mine'))
    assert (tmp_path / "earlier-versions" / path.name).read_bytes() == before
    assert (tmp_path / "00_start_here.ipynb").read_bytes() == files["00_start_here.ipynb"]
    assert json.loads((tmp_path / ".mlcourse.json").read_bytes())["format"] == 2
    assert updating.provide(files, tmp_path) == []


def test_a_folder_made_by_0_2_0_follows_the_cases_to_their_new_number(tmp_path):
    ZipFile(ROOT / "tests" / "reference" / "student_folder_0.2.0.zip").extractall(tmp_path)
    mine = nbformat.read(path := tmp_path / "29_cases.ipynb", 4)
    answered = next(cell for cell in mine.cells if "def claim_margin" in cell.source)
    answered.source = answered.source.replace("return ...", "return 0.123")
    nbformat.write(mine, path)
    before, files = path.read_bytes(), copies.released_files(RELEASED)

    updating.provide(files, tmp_path)
    now = find_lesson("cases", tmp_path)
    merged, released = read(now), read(RELEASED / now.name)
    answers = [code for code in sources(merged, "code") if "def claim_margin" in code]
    assert answers == [answered.source] and "It was lesson 29" in merged["cells"][0]["source"]
    texts = [cell["source"] for cell in merged["cells"]]
    assert [text for text in sources(released, "markdown") if text not in texts] == []
    assert (tmp_path / "earlier-versions" / now.name).read_bytes() == before
    there = {p.relative_to(tmp_path).as_posix() for p in tmp_path.rglob("*") if p.is_file()}
    assert there - set(files) == {".mlcourse.json", f"earlier-versions/{now.name}"}
    assert updating.provide(files, tmp_path) == []
