"""Notebooks made for instructors: a new lesson, and answer keys."""

import ast
import json
import re
import shutil
import unicodedata
from pathlib import Path

from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from mlcourse.course import copies, files, updating
from mlcourse.course.arrange import arranged
from mlcourse.course.files import DROPPED, OUTLINE, CourseError, Notebook, exercises_in, topic_of
from mlcourse.course.refresh import run
from mlcourse.exercises import EXERCISES

ASK_FOR_SOLUTIONS = """import json
from mlcourse.exercises import EXERCISES
print(json.dumps({{name: EXERCISES[name].source for name in {names}}}))"""


def new_lesson(title: str, lessons: Path) -> list[str]:
    """Add a lesson, made from the manual's page on writing one, at the end of the outline."""
    title = " ".join(title.split())
    plain = re.sub(r"['’\u0300-\u036f]", "", unicodedata.normalize("NFKD", title.lower()))
    topic = re.sub(r"^[\d_]+", "", "_".join(re.findall(r"[^\W_]+", plain)))[:40].strip("_")
    if len(topic) < 2 or not topic.isidentifier():
        raise CourseError('Give the lesson a title in words, such as: mlcourse new "Error bars"')
    folder, path = lessons / "topics" / topic, lessons / f"{topic}.ipynb"
    taken = [*lessons.glob("*.ipynb"), *(lessons / DROPPED).glob("*.ipynb")]
    if folder.exists() or topic in [topic_of(each.name) for each in taken]:
        raise CourseError(f"There is already a topic named {topic}. Choose another title.")
    pending = arranged(lessons)  # a faulty outline stops us here, with nothing made
    outline = (lessons / OUTLINE).read_bytes()
    page = (lessons.parent / "docs" / "writing-a-lesson.md").read_text(encoding="utf-8")
    page = page.partition("<!-- The template starts here. -->")[2].replace("my_topic", topic)
    cells, code = [], {folder / "__init__.py": b""}
    for place, part in enumerate(re.split(r"(?ms)^```\w+\n(.*?)^```$", page)):
        if named := re.match(r"# (\w+\.(?:py|toml))\n", part):
            code[folder / named[1]] = part[named.end() :].encode()
        elif part.strip():
            cells.append((new_code_cell if place % 2 else new_markdown_cell)(part.strip()))
    cells[0].source = f"# {title}\n\n{cells[0].source}"
    cells[0].metadata["tags"] = ["slide-first"]
    for cell in cells:  # so that the lesson has a deck from the start
        if cell.cell_type == "code" and re.search(r"plots\.show|widgets\.|\.quiz", cell.source):
            cell.metadata["tags"] = ["slide"]
    try:
        files.write_all(code | {lessons / OUTLINE: _with_topic(outline.decode(), topic).encode()})
        files.write_all({path: files.as_bytes(run(new_notebook(cells=cells), path))})
        files.write_all(arranged(lessons).changes)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        path.unlink(missing_ok=True)
        files.write_all({lessons / OUTLINE: outline})
        raise
    made = next(lessons.glob(f"??_{path.name}"))
    return [
        *(pending.news if pending.changes else []),
        f"Made {made} and {folder}. To edit, run: mlcourse edit",
    ]


def _with_topic(outline: str, topic: str) -> str:
    """The outline with one more topic in its last part, and its comments as they were."""
    end_of_list = r"""(?m)^[^#\n]*?("[^"\n]*"|'[^'\n]*'|\[)(?=,?\s*(#.*\s*)*\])"""
    *_, last = re.finditer(end_of_list, outline)
    comma = "" if last[1] == "[" else ","
    return f'{outline[: last.end()]}{comma}\n    "{topic}"{outline[last.end() :]}'


def answer_key(path: Path, folder: Path) -> Path:
    """Put the lesson, solved and run, into the folder. Notes added to an earlier key are kept."""
    notebook = files.read(path)
    for each in folder.glob("*.ipynb"):
        same_topic = topic_of(each.name) == topic_of(path.name)
        if same_topic and "mlcourse_answer_key" not in files.read(each)["metadata"]:
            raise CourseError(f"{each} is not an answer key. Name another folder with --to.")
    solutions = _solutions(notebook, path)
    for cell in notebook["cells"]:
        for name in exercises_in({"cells": [cell]}):
            cell["source"] = _with_function(cell["source"], name, solutions[name])
    notebook["metadata"]["mlcourse_answer_key"] = True
    # The glossary, the topics and any data come too, so that the key's links open and it runs.
    beside = copies.released_files(path.parent) if files.is_source(path.parent) else {}
    given = {name: content for name, content in beside.items() if not name.endswith(".ipynb")}
    given[path.name] = files.as_bytes(run(notebook, path))
    updating.provide(given, folder, complete=False)
    return folder / path.name


def _solutions(notebook: Notebook, path: Path) -> dict[str, str]:
    names = exercises_in(notebook)
    with files.inside(path.parent):
        if all(name in EXERCISES for name in names):
            return {name: EXERCISES[name].source for name in names}
    # The lesson defines exercises of its own, so it has to be run and asked.
    cells = [*notebook["cells"], new_code_cell(ASK_FOR_SOLUTIONS.format(names=names))]
    return json.loads(run(notebook | {"cells": cells}, path).cells[-1].outputs[0].text)


def _with_function(source: str, name: str, function: str) -> str:
    """The source with its definition of ``name`` replaced."""
    lines = source.splitlines()
    for node in ast.parse(source).body:
        if isinstance(node, ast.FunctionDef) and node.name == name:
            return "\n".join([*lines[: node.lineno - 1], function, *lines[node.end_lineno :]])
    return f"{function}\n\n\n{source}"
