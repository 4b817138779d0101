"""Faults that editing can leave in a clone: dead links, lost or repeated names, a stale order."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from mlcourse import topics
from mlcourse.course.arrange import arranged, read_outline
from mlcourse.course.files import OUTLINE, exercises_in, inside, notebooks, read, sources, topic_of


def faults(folder: Path) -> Iterator[str]:
    books = {path: read(path) for path in notebooks(folder) if "_mine" not in path.stem}
    pages = {path: "\n".join(sources(book, "markdown")) for path, book in books.items()}
    for path, text in (pages | {p: p.read_text("utf-8") for p in folder.glob("*.md")}).items():
        prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", text)
        for target in dict.fromkeys(re.findall(r"\]\(([^):#\s]+)(?:#[^)]*)?\)", prose)):
            if not (folder / unquote(target)).exists():
                yield f"{path.name} has a dead link to {target}."
    code = {path: "\n".join(sources(book, "code")) for path, book in books.items()}
    for kind, (file, _) in topics.DECLARATIONS.items():
        places = defaultdict(list)
        files = {path: path.read_text("utf-8") for path in folder.glob(f"topics/*/{file}.py")}
        for path, text in sorted((files | code).items()):
            for name in topics.declared(kind, text) if "replace=True" not in text else []:
                places[name].append(path.relative_to(folder).as_posix())
        for name, found in places.items():
            if len(found) > 1:
                yield f"The {kind} name {name} is used twice: in {' and in '.join(found)}."
    with inside(folder):
        known = topics.homes("exercise")
    for path, book in books.items():
        for name in exercises_in(book):
            if name not in known and name not in topics.declared("exercise", code[path]):
                yield f"{path.name} checks the exercise {name}, which no topic has."
    _, listed = read_outline(folder)
    for path in (path for path in books if topic_of(path.name) not in listed):
        yield f"{path.name} is not in {OUTLINE}. Add its topic there, or run: mlcourse arrange"
    if arranged(folder)[0]:
        yield f"Some names, headings or links do not follow {OUTLINE}. Run: mlcourse arrange"
