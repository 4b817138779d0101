"""The order of the course, what each lesson needs, and where the two disagree."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mlcourse.course.files import NEEDS, OUTLINE, START_PAGE, CourseError, topic_of
from mlcourse.course.references import sentences

Parts = list[tuple[str, list[str]]]
BY_PLACE = re.compile(
    r"(?i:\b(next|last|previous|preceding|following) lessons?\b)|\bParts? [IVX]+\b"
)
MENTION = r"[Ll]esson (?P<number>\d+)\b"
# The words around a mention which take a lesson to be behind the reader, or still to come.
BEHIND = re.compile(
    r"(\b(?i:since|as in|you know .*from|(we|you) (\w+ed|did|saw|met) .*in) )?"
    rf"{MENTION}(?(1)|,? (we |you )?(\w+ed|gave|made|found|saw|met|taught)\b)"
)
AHEAD = re.compile(rf"{MENTION},? (we |you )?(will|shall|returns to|goes further|takes up)\b")


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except tomllib.TOMLDecodeError as error:
        raise CourseError(f"{path.name} cannot be read: {error}") from error


def read_outline(folder: Path) -> tuple[Parts, list[str]]:
    """Each part's title and topics, and then all the topics in order, from the start page on."""
    try:
        parts = [(part["title"], part["topics"]) for part in _read(folder / OUTLINE)["part"]]
    except (KeyError, TypeError) as error:
        raise CourseError(f"In {OUTLINE}, give each [[part]] a title and topics.") from error
    topics = [topic_of(START_PAGE), *(topic for _, listed in parts for topic in listed)]
    for topic in topics:
        if not isinstance(topic, str) or not re.fullmatch(r"\w\w+", topic):
            raise CourseError(
                f"In {OUTLINE}, {topic!r} is no topic's name. Write each as in its lesson's file "
                'name, like ["holdout", "test_set"].'
            )
        if topics.count(topic) > 1:
            raise CourseError(f"{OUTLINE} has {topic} twice. The start page needs no line.")
    if len(topics) > 100:
        raise CourseError("A course has at most 99 lessons.")
    return parts, topics


def read_needs(folder: Path) -> dict[str, list[str]]:
    """The topics that each topic builds on."""
    needs = _read(folder / NEEDS) if (folder / NEEDS).is_file() else {}
    for topic, listed in needs.items():
        if not isinstance(listed, list) or not all(isinstance(each, str) for each in listed):
            raise CourseError(f'In {NEEDS}, write {topic} = ["holdout"], not {listed!r}.')
    return needs


def unmet_needs(order: list[str], needs: dict[str, list[str]]) -> Iterator[str]:
    for place, topic in enumerate(order):
        for needed in needs.get(topic, []):
            if needed not in order[:place]:
                where = "comes later" if needed in order else "is not in the outline"
                yield f"{topic} builds on {needed}, which {where}. Change {OUTLINE} or {NEEDS}."


def misplaced_sentences(text: str, number: int) -> Iterator[str]:
    """The sentences of lesson ``number`` that only another order of the lessons would suit."""
    for sentence in sentences(text):
        plain = re.sub(r"\[([^]]*)]\([^)]*\)", r"\1", sentence)
        if (
            BY_PLACE.search(plain)
            or any(int(found["number"]) > number for found in BEHIND.finditer(plain))
            or any(int(found["number"]) < number for found in AHEAD.finditer(plain))
        ):
            yield plain
