"""Bringing a student's folder up to date. Nothing that a student wrote is ever lost.

A lesson is known by its topic, whatever its number. The record is saved before a file is moved,
so that an update which is killed at any point is finished by the next one.
"""

import re
from functools import partial
from hashlib import sha256
from pathlib import Path

from mlcourse.course import files, remarks, verdicts
from mlcourse.course.files import EARLIER, Notebook, topic_of, write_all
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
from mlcourse.declarations import FILES, fingerprint

LESSON = re.compile(r"\d\d_[^/]+\.ipynb")
OTHER_COPY = "**This lesson was saved under two numbers.** Its other copy had this cell instead:"


def provide(released: dict[str, bytes], folder: Path, *, complete: bool = True) -> list[str]:
    """Bring the folder up to date with these files. Returns what to tell the student.

    If they are the ``complete`` course, what has left it is put away.
    """
    files.sweep_drafts(folder)
    update = Update(released, folder)
    update.announce()
    # Notebooks go first, while the topics beside them still hold the checks that gave their ticks.
    for name in sorted(released, key=lambda name: not name.endswith(".ipynb")):
        update.bring(name)
    if complete:
        update.put_away_the_rest()
    return update.finish()


class Update:
    def __init__(self, released: dict[str, bytes], folder: Path) -> None:
        self.released, self.folder = released, folder
        self.record = read_record(folder)
        self.saved = dict(self.record)
        self.digests = {name: sha256(content).hexdigest() for name, content in released.items()}
        self.missing: dict[Path, bytes] = {}
        self.news: list[str] = []

    def save(self, changes: dict[Path, bytes | None] | None = None) -> None:
        write_all((changes or {}) | {self.folder / RECORD: record_bytes(self.record)})
        self.saved = dict(self.record)

    def announce(self) -> None:
        """Note what is about to be written, or after a kill it would pass for the student's."""
        for name, coming in self.digests.items():
            entry = self.record.get(name)
            if entry and entry.get("file") != coming:
                self.record[name] = entry | {"coming": sorted({coming, *entry.get("coming", [])})}
        if self.record != self.saved:
            self.save()

    def finish(self) -> list[str]:
        if self.missing or self.record != self.saved:
            self.save(dict(self.missing))
        copied = sum(path.suffix == ".ipynb" for path in self.missing)
        return [f"Notebooks copied to {self.folder}: {copied}"] * bool(copied) + self.news

    def bring(self, name: str) -> None:
        """Make the file of this name follow the release, with any work that was done in it."""
        try:
            former = self._gather(name) if LESSON.fullmatch(name) else name
            if (self.folder / name).exists():
                self._update(name, former)
            else:
                self.missing[self.folder / name] = self.released[name]
                self.record[name] = entry_for(name, self.released[name])
        except (AttributeError, LookupError, TypeError, ValueError, PermissionError) as error:
            # One damaged or locked file must not keep the rest of the course from opening.
            self.news.append(f"{name} could not be updated ({error}). {self._way_out(name)}")

    def _way_out(self, name: str) -> str:
        return f'For the current version beside it, run: mlcourse restore {name} "{self.folder}"'

    def _copies(self, topic: str) -> list[str]:
        """The student's copies of a lesson. One saved under a number that it has left is last."""
        found = [p.name for p in files.notebooks(self.folder) if topic_of(p.name) == topic]
        found += [name for name, entry in self.record.items() if entry.get("dropped") == topic]
        if self.record and not found and topic not in map(topic_of, self.record):
            # Release 0.2.0 put a dropped lesson away and kept no note of it.
            alike = re.compile(rf"\d\d_{re.escape(topic)}(_\d+)?")
            kept = [p for p in files.notebooks(self.folder / EARLIER) if alike.fullmatch(p.stem)]
            newest = sorted(kept, key=lambda path: path.stat().st_mtime_ns)[-1:]
            found = [f"{EARLIER}/{path.name}" for path in newest]
        return sorted(found, key=lambda n: (n not in self.record, "left" in self.record.get(n, {})))

    def _gather(self, name: str) -> str:
        """Join all copies of a lesson into one file of this name, and return its former name."""
        if not (copies := self._copies(topic_of(name))):
            return name
        for other in copies[1:]:
            self._join(copies[0], other)
        if copies[0] != name:
            self._move(copies[0], name)
            self.news.append(f"{copies[0]} is now {name}.")
        return copies[0]

    def _origin(self, name: str) -> Entry:
        entry = self.record.get(name, {})
        return {"file": None, "cells": []} | {
            k: entry[k] for k in entry.keys() - {"left", "dropped"}
        }

    def _note_as_left(self, name: str) -> None:
        """Note what a copy holds as it leaves its name, since an open tab may save it again."""
        cells = entry_for(name, (self.folder / name).read_bytes())["cells"]
        self.record[name] = self.record.get(name, {}) | self._origin(name) | {"left": cells}

    def _move(self, old: str, new: str, **notes: str) -> None:
        self.record[new] = self._origin(old) | notes
        self._note_as_left(old)
        self.announce()
        (self.folder / new).parent.mkdir(exist_ok=True)
        (self.folder / old).rename(self.folder / new)
        if old.startswith(EARLIER):  # that name is free again, for any copy that is put there
            del self.record[old]
            self.save()

    def _join(self, name: str, other: str) -> None:
        """Take into one copy of a lesson whatever was done in another since they parted."""
        path, second = self.folder / name, self.folder / other
        kept = files.unused(self.folder / EARLIER / second.name)
        changes: dict[Path, bytes | None] = {kept: second.read_bytes(), second: None}
        mine, later = (files.parse(each.read_bytes()) for each in (path, second))
        said = f"It is now {kept}."
        if mine and later:
            base = self.record.get(other, {}).get("left") or self._base(name)
            backup = files.unused(kept.with_name(path.name).with_stem(f"{path.stem}_2"))
            joined = merge(later, base, mine, OTHER_COPY).notebook
            changes |= {backup: path.read_bytes(), path: files.as_bytes(joined)}
            said = "Your work in both is now in one notebook."
        self._note_as_left(other)
        write_all(changes)
        if other.startswith(EARLIER):
            del self.record[other]
        self.save()
        self.news.append(f"{other} was a second copy of {name}. {said}")

    def _base(self, name: str) -> list[dict[str, str]]:
        return self._origin(name)["cells"] or first_release(name)

    def _check_of(self, name: str, exercise: str, *, after: bool) -> str | None:
        """The fingerprint of a lesson's check, before or after this update."""
        file = f"topics/{topic_of(name)}/{FILES['exercise']}"
        path = self.folder / file
        source = path.read_bytes() if path.is_file() else b""
        if after and (not source or is_untouched(path, self._origin(file))):
            source = self.released.get(file, b"")
        return fingerprint(source, exercise)

    def _update(self, name: str, former: str) -> None:
        path, content, origin = self.folder / name, self.released[name], self._origin(name)
        own, entry = path.read_bytes(), entry_for(name, content)
        is_notebook = name.endswith(".ipynb")
        if own != content and is_untouched(path, origin):
            write_all({path: content})
            self.news += [f"Updated {name}, which you had not edited."] * is_notebook
        elif own != content:
            mine = files.parse(own) if is_notebook else None
            if mine and (new := files.parse(content)):
                self._merge(name, former, mine, new, entry)
            elif origin["file"] != entry["file"] or is_notebook:
                said = f"{name} cannot be read" if is_notebook else f"Kept your edited {name}"
                self.news.append(f"{said}. {self._way_out(name)}")
                return
        self.record[name] = entry

    def _merge(self, name: str, former: str, mine: Notebook, new: Notebook, entry: Entry) -> None:
        was, now = (partial(self._check_of, name, after=after) for after in (False, True))
        withdrawn = verdicts.withdraw_stale(mine, was, now)
        if self._origin(name)["file"] == entry["file"] and not withdrawn:
            return
        merged = merge(mine, self._base(name), new)
        cells = merged.notebook["cells"]
        again = [cell for _, cell, _ in verdicts.starting(verdicts.AGAIN, merged.notebook)]
        news = {
            "Corrected": merged.corrected,
            "Added": merged.added,
            "Removed": merged.removed,
            "Changed by both you and the course, so the new version is shown as text": (
                merged.contested
            ),
            "Check this again, since its check was corrected": again,
        }
        opening = "This lesson has been updated, and your work is still here."
        if (number := Path(former).name[:2]) != name[:2]:
            opening += f" It was lesson {int(number)}, and is now lesson {int(name[:2])}."
        path, kept = self.folder / name, files.unused(self.folder / EARLIER / name)
        if any(news.values()) or former != name:
            kept_as = kept.relative_to(self.folder).as_posix()
            cells.insert(0, remarks.notice(opening, news, cells, kept_as))
        else:  # the last note still stands
            cells[:0] = [cell for cell in mine["cells"] if remarks.subject(cell) == remarks.NEWS]
        content = files.as_bytes(merged.notebook)
        self.record[name] = entry
        self.save({kept: path.read_bytes(), path: content})
        self.news.append(f"Updated {name}, and kept your work in it.")

    def put_away_the_rest(self) -> None:
        """Remove what has left the course, and keep whatever the student has changed in it."""
        topics = set(map(topic_of, self.released))
        there = [name for name in self.record if (self.folder / name).is_file()]
        edited = {n for n in there if not is_untouched(self.folder / n, self.record[n])}
        # A topic that the student has edited may still import its other files.
        in_use = {Path(n).parent for n in edited if n.startswith("topics/") and n in self.released}
        for name in [name for name in self.record if topic_of(name) not in topics]:
            if name.startswith(EARLIER) or Path(name).parent in in_use:
                continue
            if name in edited:
                kept = files.unused(self.folder / EARLIER / name)
                kept.parent.mkdir(parents=True, exist_ok=True)
                self._move(name, kept.relative_to(self.folder).as_posix(), dropped=topic_of(name))
                self.news.append(f"{name} is no longer in the course. Your copy is now {kept}.")
            else:
                (self.folder / name).unlink(missing_ok=True)
            if not LESSON.fullmatch(name):
                del self.record[name]
