"""A student's copies of the lessons. Nothing that a student wrote is ever lost."""

import os
import subprocess
from pathlib import Path

from mlcourse.course import files
from mlcourse.course.files import DROPPED, OUTLINE, CourseError, is_source, topic_of, write_all
from mlcourse.course.merge import merge
from mlcourse.course.record import (
    RECORD,
    Entry,
    entry_for,
    first_release,
    is_untouched,
    read_record,
    record_bytes,
)

STUDENT_FOLDER, EARLIER = "~/mlcourse-lessons", "earlier-versions"
NOT_FOR_STUDENTS = {OUTLINE, DROPPED, EARLIER, "equivalent.toml", "uploads", "__pycache__"}


def released_files(lessons: Path) -> dict[str, bytes]:
    """What students get, by its name within the folder."""
    names = [path.relative_to(lessons) for path in sorted(lessons.rglob("*")) if path.is_file()]
    return {
        name.as_posix(): (lessons / name).read_bytes()
        for name in names
        if not any(part in NOT_FOR_STUDENTS or part.startswith(".") for part in name.parts)
    }


def provide(released: dict[str, bytes], folder: Path, *, complete: bool = True) -> list[str]:
    """Bring the folder up to date with these files. Returns what to tell the student.

    If they are the ``complete`` course, what has left it is put away.
    """
    record = read_record(folder)
    before, missing, news = dict(record), {}, []
    former = {topic_of(name): name for name in record if name not in released}
    for name, content in released.items():
        entry, old_name = entry_for(name, content), former.pop(topic_of(name), name)
        if old_name != name:
            news += _renumber(folder, old_name, name, record)
        if not (folder / name).exists():
            missing[folder / name] = content
        elif record.get(name, {}).get("file") != entry["file"]:
            merged, message = _update(folder, name, content, record.get(name, {}))
            news += [message] if message else []
            if not merged:
                continue
        record[name] = entry
    for name in former.values() if complete else []:
        news += _put_away(folder, name, record.pop(name), "is no longer in the course")
    if missing or record != before:
        write_all(missing | {folder / RECORD: record_bytes(record)})
    lessons = sum(path.suffix == ".ipynb" for path in missing)
    return [f"Notebooks copied to {folder}: {lessons}", *news] if lessons else news


def _renumber(folder: Path, old: str, new: str, record: dict[str, Entry]) -> list[str]:
    origin, news = record.pop(old), []
    if not (folder / old).is_file():
        record.setdefault(new, origin)
        return []
    if (folder / new).exists():
        if is_untouched(folder / old, origin):
            return _put_away(folder, old, origin, "")
        news = _put_away(folder, new, record.get(new, {}), "was a second copy")
    (folder / old).rename(folder / new)
    record[new] = origin
    return [*news, f"{old} is now {new}."]


def _put_away(folder: Path, name: str, origin: Entry, reason: str) -> list[str]:
    if not (path := folder / name).is_file():
        return []
    if is_untouched(path, origin):
        path.unlink()
        return []
    kept = files.unused(folder / EARLIER / name)
    write_all({kept: path.read_bytes(), path: None})
    return [f"{name} {reason}. Your copy is now {kept}."]


def _update(folder: Path, name: str, content: bytes, origin: Entry) -> tuple[bool, str]:
    """Whether the copy now follows the release, and what to say about it."""
    path, is_notebook = folder / name, name.endswith(".ipynb")
    if (own := path.read_bytes()) == content:
        return True, ""
    if is_untouched(path, origin):
        write_all({path: content})
        return True, f"Updated {name}, which you had not edited." if is_notebook else ""
    base = origin.get("cells") or first_release(name)
    if not (is_notebook and base and (mine := files.parse(own)) and (new := files.parse(content))):
        command = f'mlcourse restore {name} "{folder}"'
        return False, f"Kept your edited {name}. For the current version beside it, run: {command}"
    kept = files.unused(folder / EARLIER / name)
    merged = merge(mine, base, new, kept.relative_to(folder).as_posix())
    write_all({kept: own, path: files.as_bytes(merged)})
    return True, f"Updated {name}, and kept your work in it."


def folder_in_use(given: Path | None) -> Path:
    """The folder named, or else the one that the student is in, or else the usual one."""
    usual, server = Path(STUDENT_FOLDER).expanduser(), os.environ.get("JUPYTER_SERVER_ROOT")
    places = [given] if given else [Path.cwd(), *Path.cwd().parents, Path(server or usual)]
    # At the top of a clone, outside Jupyter, is where a student starts the usual folder.
    top_counts = given or server or not usual.is_dir()
    for place in places:
        if top_counts and is_source(place / "lessons"):
            return place / "lessons"
        if (place / RECORD).is_file() or is_source(place):
            return place
    if not (folder := given or usual).is_dir():
        raise CourseError(f"There is no folder {folder}. Name the one that holds your lessons.")
    return folder


def restore(name: str, lessons: Path, folder: Path) -> str:
    """Put a fresh copy of one file in the folder, and keep the student's version beside it."""
    in_clone = is_source(folder)
    lessons = folder if in_clone else lessons
    lesson = lessons / name
    if not lesson.is_file() or Path(name).is_absolute() or ".." in Path(name).parts:
        lesson = files.find_lesson(name, lessons)
    name = lesson.relative_to(lessons).as_posix()
    copy, content = folder / name, _from_git(folder, name) if in_clone else lesson.read_bytes()
    changes, kept = {copy: content}, ""
    if copy.exists() and copy.read_bytes() != content:
        mine = files.unused(copy.with_stem(f"{copy.stem}_mine"))
        changes, kept = {mine: copy.read_bytes()} | changes, f" Your version is now {mine.name}."
    if not in_clone:
        record = read_record(folder) | {name: entry_for(name, content)}
        changes[folder / RECORD] = record_bytes(record)
    write_all(changes)
    return f"Restored {copy}.{kept} If it is open, choose File > Reload Notebook from Disk."


def _from_git(folder: Path, name: str) -> bytes:
    # nbgitpuller commits the student's edits, so the class's version is the one upstream.
    for version in ("@{upstream}", "HEAD"):
        command = ["git", "show", f"{version}:./{name}"]
        shown = subprocess.run(command, cwd=folder, capture_output=True)
        if not shown.returncode:
            return shown.stdout
    raise CourseError(f"git has no earlier version of {name} in {folder}, so nothing was changed.")
