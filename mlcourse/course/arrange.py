"""Making file names, headings, links and the course map agree with the outline."""

import re
import tomllib
from pathlib import Path

from mlcourse.course import files
from mlcourse.course.files import DROPPED, OUTLINE, START_PAGE, CourseError, Notebook, topic_of
from mlcourse.course.references import LEFT_OUT, Lesson, mend

MAP_HEAD = "| Part | Lesson | The question |\n|:--|:--|:--|\n"
HEADING = re.compile(r"^# (?:\d+\. )?(.*)", re.MULTILINE)
NUMERALS = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"]
Parts = list[tuple[str, list[str]]]


def read_outline(folder: Path) -> tuple[Parts, list[str]]:
    """Each part's title and topics, and then all the topics in order, from the start page on."""
    text = (folder / OUTLINE).read_text(encoding="utf-8-sig")
    try:
        parts = [(part["title"], part["topics"]) for part in tomllib.loads(text)["part"]]
    except tomllib.TOMLDecodeError as error:
        raise CourseError(f"{OUTLINE} cannot be read: {error}") from error
    except (KeyError, TypeError) as error:
        raise CourseError(f"In {OUTLINE}, give each [[part]] a title and topics.") from error
    topics = [topic_of(START_PAGE), *(topic for _, listed in parts for topic in listed)]
    for topic in topics:
        if not isinstance(topic, str) or not re.fullmatch(r"\w\w+", topic):
            raise CourseError(f'In {OUTLINE}, list topics like ["holdout"], not {topic!r}.')
        if topics.count(topic) > 1:
            raise CourseError(f"{OUTLINE} has {topic} twice. The start page needs no line.")
    if len(topics) > 100:
        raise CourseError("A course has at most 99 lessons.")
    return parts, topics


def _notebook_of(topic: str, folder: Path) -> Path:
    for place in (folder, folder / DROPPED):
        found = [path for path in place.glob("*.ipynb") if topic_of(path.name) == topic]
        if len(found) > 1:
            raise CourseError(f"{' and '.join(map(str, found))} have one topic. Rename one.")
        if found:
            return found[0]
    raise CourseError(f'{OUTLINE} lists {topic}, which has no notebook. See "mlcourse new".')


def arranged(folder: Path) -> tuple[dict[Path, bytes | None], list[str]]:
    """The changes that the outline calls for, and what to tell the instructor. Writes nothing."""
    parts, order = read_outline(folder)
    paths = {_notebook_of(topic, folder): number for number, topic in enumerate(order)}
    start = "\n".join(files.sources(files.read(folder / START_PAGE), "markdown"))
    on_map = {folder / START_PAGE, *(p for p in files.notebooks(folder) if f"({p.name})" in start)}
    dropped = (folder / DROPPED).glob("*.ipynb")
    books = {path: files.read(path) for path in [*paths, *on_map, *dropped]}
    lessons = {}
    for path, notebook in books.items():
        title = HEADING.search("\n".join(files.sources(notebook, "markdown")))
        was, topic = int(path.name[:2]) if path in on_map else None, topic_of(path.name)
        lessons[path] = Lesson(topic, title[1].strip() if title else topic, was, paths.get(path))
    every, course = list(lessons.values()), [lessons[path] for path in paths]
    for notebook in books.values():
        _mend_notebook(notebook, every)
    _mend_map(parts, course, [books[path] for path in paths])

    changes: dict[Path, bytes | None] = {}
    news, texts = [], {}
    for path, lesson in lessons.items():
        notebook, target = books[path], folder / DROPPED / f"{lesson.topic}.ipynb"
        if lesson.number is not None:
            _mend_frame(notebook, course, lesson.number)
            target = folder / lesson.file
            texts[target] = "\n".join(files.sources(notebook, "markdown"))
        if target != path:
            if target.exists():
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
    return changes, news + _leaning(texts, folder)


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


def _mend_map(parts: Parts, course: list[Lesson], books: list[Notebook]) -> None:
    rows, headings = MAP_HEAD, {}
    for number, (title, topics) in enumerate((part for part in parts if part[1]), start=1):
        headings[topics[0]] = f"**{'X' * (number // 10)}{NUMERALS[number % 10]}. {title}** "
    for lesson, notebook in zip(course[1:], books[1:]):
        asked = re.search(r"(?m)^\*\*(.+)\*\*$", "".join(files.sources(notebook, "markdown")[:1]))
        question = asked[1].replace("|", r"\|") if asked else ""
        rows += f"| {headings.get(lesson.topic, '')}| {lesson.link} | {question} |\n"
    cell = next((cell for cell in books[0]["cells"] if MAP_HEAD in cell["source"]), None)
    if cell is None:
        raise CourseError(f"{START_PAGE} needs a course map, a table that starts:\n{MAP_HEAD}")
    cell["source"] = re.sub(re.escape(MAP_HEAD) + r"(\|.*\n)*", lambda _: rows, cell["source"])


def _leaning(texts: dict[Path, str], folder: Path) -> list[str]:
    found = [
        f"  {path.relative_to(folder).as_posix()}: {sentence.strip()}"
        for path, text in texts.items()
        for sentence in re.split(r"(?<=[.?!]) (?=[A-Z“])|\n", text)
        if re.search(LEFT_OUT, sentence)
    ]
    return ["These sentences lean on a lesson that is left out:", *found] if found else []
