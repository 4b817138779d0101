"""Making file names, headings, links and the course map agree with the outline."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from mlcourse.course import files
from mlcourse.course.files import (
    DROPPED,
    EARLIER,
    OUTLINE,
    START_PAGE,
    CourseError,
    Notebook,
    topic_of,
)
from mlcourse.course.outline import (
    Parts,
    misplaced_sentences,
    read_needs,
    read_outline,
    unmet_needs,
)
from mlcourse.course.references import LEFT_OUT, Lesson, mend, sentences, without_numbers

MAP_HEAD = "| Part | Lesson | The question | Builds on |\n|:--|:--|:--|:--|\n"
MAP = re.compile(r"\| Part \| Lesson \| The question \|.*\n(\|.*\n)*")
HEADING = re.compile(r"^# (?:\d+\. )?(.*)", re.MULTILINE)
NUMERALS = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"]


def _notebooks_of(topic: str, folder: Path, start_page: str) -> list[Path]:
    """A topic's notebook, and then any that an open tab has saved under its former number."""
    for place in (folder, folder / DROPPED):
        found = [path for path in place.glob("*.ipynb") if topic_of(path.name) == topic]
        found.sort(key=lambda path: f"({path.name})" not in start_page)
        if len(found) > 2 or (len(found) == 2 and not _is_saved_later(found[1], found[0])):
            names = " and ".join(path.name for path in found)
            raise CourseError(
                f"{names} are copies of one lesson. Keep one, and move the rest away."
            )
        if found:
            return found
    raise CourseError(f'{OUTLINE} lists {topic}, which has no notebook. See "mlcourse new".')


def _is_saved_later(path: Path, other: Path) -> bool:
    return path.stat().st_mtime_ns > other.stat().st_mtime_ns


def _with_edits(notebook: Notebook, later: Notebook) -> Notebook:
    """The later copy's cells. Those that differ only in lessons' numbers keep today's numbers."""
    current = {without_numbers(cell["source"]): cell["source"] for cell in notebook["cells"]}
    for cell in later["cells"]:
        cell["source"] = current.get(without_numbers(cell["source"]), cell["source"])
    return later


@dataclass
class Arrangement:
    """The files to write or remove, what that does, and what the instructor must still mend."""

    changes: dict[Path, bytes | None] = field(default_factory=dict)
    news: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


def arranged(folder: Path) -> Arrangement:
    """What the outline calls for. Writes nothing."""
    parts, order = read_outline(folder)
    needs = read_needs(folder)
    result = Arrangement(faults=list(unmet_needs(order, needs)))
    changes, news = result.changes, result.news
    start = "\n".join(files.sources(files.read(folder / START_PAGE), "markdown"))
    copies = [_notebooks_of(topic, folder, start) for topic in order]
    paths = {found[0]: number for number, found in enumerate(copies)}
    on_map = {folder / START_PAGE, *(p for p in files.notebooks(folder) if f"({p.name})" in start)}
    dropped = (folder / DROPPED).glob("*.ipynb")
    books = {path: files.read(path) for path in [*paths, *sorted(on_map), *sorted(dropped)]}
    for path, later in (found for found in copies if len(found) == 2):
        kept = files.unused(folder / EARLIER / path.name)
        books[path] = _with_edits(books[path], files.read(later))
        changes |= {kept: path.read_bytes(), later: None}
        news.append(
            f"{later.name} was saved after {path.name}, so its edits were taken. "
            f"The other is kept as {kept}."
        )
    lessons = {}
    for path, notebook in books.items():
        title = HEADING.search("\n".join(files.sources(notebook, "markdown")))
        was, topic = int(path.name[:2]) if path in on_map else None, topic_of(path.name)
        lessons[path] = Lesson(topic, title[1].strip() if title else topic, was, paths.get(path))
    every, course = list(lessons.values()), [lessons[path] for path in paths]
    for notebook in books.values():
        _mend_notebook(notebook, every)
    _mend_map(parts, needs, course, [books[path] for path in paths])

    texts = {}
    for path, lesson in lessons.items():
        notebook, target = books[path], folder / DROPPED / f"{lesson.topic}.ipynb"
        if lesson.number is not None:
            _mend_frame(notebook, course, lesson.number)
            target = folder / lesson.file
            texts[target] = "\n".join(files.sources(notebook, "markdown"))
            result.faults += [
                f"{target.name} has a sentence that depends on the order: {sentence}"
                for sentence in misplaced_sentences(texts[target], lesson.number)
            ]
        if target != path:
            if target.exists() and target not in changes:
                raise CourseError(f"{path.name} would replace {target}. Move that file away.")
            changes[path] = None
            news.append(f"{path.name} is now {target.relative_to(folder).as_posix()}")
        if target != path or notebook != files.read(path):
            changes[target] = files.as_bytes(notebook)
    pages = dict.fromkeys(folder.glob("*.md"), "") | dict.fromkeys(folder.glob("topics/*/*.py"))
    pages |= dict.fromkeys(folder.parent.glob("docs/*.md"), "../lessons/")
    for path, way in (pages | dict.fromkeys(folder.parent.glob("README.md"), "lessons/")).items():
        text = path.read_bytes().decode()
        if (mended := mend(text, every, way)) != text:
            changes[path] = mended.encode()
        # The glossary's terms stay true without their lessons, so they need no rewording.
        if (way == "" and path.stem != "glossary") or path.parent.name in order:
            texts[path] = mended
    news += _leaning(texts, folder)
    return result


def _mend_notebook(notebook: Notebook, lessons: list[Lesson]) -> None:
    for cell in notebook["cells"]:
        way = "" if cell["cell_type"] == "markdown" else None
        cell["source"] = mend(cell["source"], lessons, way)
        for output in cell.get("outputs", []):  # a quiz may mention a lesson too
            for kind in {"text/plain", "text/html"} & set(data := output.get("data", {})):
                if (mended := mend("".join(data[kind]), lessons, None)) != "".join(data[kind]):
                    data[kind] = mended


def _mend_frame(notebook: Notebook, course: list[Lesson], number: int) -> None:
    """The heading, and the links to the previous and the next lesson."""
    cells = [cell for cell in notebook["cells"] if cell["cell_type"] == "markdown"]
    if not cells:
        raise CourseError(f"Give {course[number].topic} a first cell with a # heading.")
    home, is_last = f"[Course map]({START_PAGE})", number + 1 == len(course)
    onward = home if is_last else f"{course[number + 1].link} →"
    first = HEADING.sub(lambda _: f"# {course[number].heading}", cells[0]["source"], count=1)
    if number:
        first = re.sub(r"(?m)← [\[“].*$", "", first.rstrip() + ("" if "←" in first else "\n\n"))
        first += f"← {course[number - 1].link} · {onward}"
    cells[0]["source"] = first
    last = re.sub(r"(?m)^(Next: [\[“]|That is the end of the course).*$", "", cells[-1]["source"])
    ending = f"That is the end of the course. ← {home}" if is_last else f"Next: {onward}"
    cells[-1]["source"] = f"{last.rstrip()}\n\n{ending}".lstrip()


def _mend_map(
    parts: Parts, needs: dict[str, list[str]], course: list[Lesson], books: list[Notebook]
) -> None:
    rows, headings = MAP_HEAD, {}
    for number, (title, topics) in enumerate((part for part in parts if part[1]), start=1):
        headings[topics[0]] = f"**{'X' * (number // 10)}{NUMERALS[number % 10]}. {title}** "
    for lesson, notebook in zip(course[1:], books[1:]):
        asked = re.search(r"(?m)^\*\*(.+)\*\*$", "".join(files.sources(notebook, "markdown")[:1]))
        question = asked[1].replace("|", r"\|") if asked else ""
        needed = [each for each in course if each.topic in needs.get(lesson.topic, [])]
        links = ", ".join(f"[{each.number}]({each.file})" for each in needed)
        rows += f"| {headings.get(lesson.topic, '')}| {lesson.link} | {question} | {links} |\n"
    cell = next((cell for cell in books[0]["cells"] if MAP.search(cell["source"])), None)
    if cell is None:
        raise CourseError(f"{START_PAGE} needs a course map, a table that starts:\n{MAP_HEAD}")
    cell["source"] = MAP.sub(lambda _: rows, cell["source"])


def _leaning(texts: dict[Path, str], folder: Path) -> list[str]:
    found = [
        f"  {path.relative_to(folder).as_posix()}: {sentence.strip()}"
        for path, text in texts.items()
        for sentence in sentences(text)
        if re.search(LEFT_OUT, sentence)
    ]
    return ["These sentences lean on a lesson that is left out:", *found] if found else []
