"""The cells that a merge adds to a student's notebook, to explain what it did."""

import re
from uuid import uuid4

from mlcourse.course.cells import Cell, digest, trimmed
from mlcourse.course.references import without_numbers

NEWS = "news"
# A remark is signed in its text, since some editors strip a cell's metadata.
SIGNED = re.compile(r"(?s)(.*)\n\n<!-- mlcourse (\S*) (\w+) -->")
MOST_LISTED = 12  # cells of one kind; past that, the lesson was rewritten and a list is no help


def _remark(text: str, about: str) -> Cell:
    source = f"{text}\n\n<!-- mlcourse {about} {digest(text)} -->"
    return {"cell_type": "markdown", "id": uuid4().hex[:8], "metadata": {}, "source": source}


def subject(cell: Cell) -> str | None:
    """What a remark is about. None for any other cell, or if the student has written in it."""
    text, signature = trimmed(cell["source"]), cell["metadata"].get("mlcourse")
    if signed := SIGNED.fullmatch(text):
        return signed[2] if signed[3] == digest(signed[1]) else None
    if isinstance(signature, dict) and signature.get("text") == digest(text):  # as 0.2.0 signed
        return str(signature.get("about"))
    return None


def as_text(cell: Cell, heading: str) -> Cell:
    """A cell as text, so that running the notebook cannot undo the student's own version."""
    text = cell["source"]
    if cell["cell_type"] != "markdown":
        fence = "```" + max(re.findall("`+", text), key=len, default="")
        text = f"{fence}python\n{text}\n{fence}"
    return _remark(f"> {heading}\n\n{text}", cell.get("id", ""))


def differs_in_substance(old: Cell, new: Cell) -> bool:
    """Is there more to a change than the numbers of lessons and the links to their neighbours?"""
    return without_numbers(old["source"]) != without_numbers(new["source"])


def notice(opening: str, news: dict[str, list[Cell]], cells: list[Cell], kept_as: str) -> Cell:
    """The note at the top, with a link to each of the ``cells`` that there is ``news`` of."""
    lines = [f"**{opening}**", ""]
    for what, changed in news.items():
        links = [_mention(cell, cells) for cell in changed[:MOST_LISTED]]
        more = [f"and {len(changed) - MOST_LISTED} more"] if len(changed) > MOST_LISTED else []
        lines += [f"- {what}: {'; '.join(links + more)}."] if changed else []
    lines += ["", f"Your notebook as it was is `{kept_as}`. You can delete this note."]
    return _remark("\n".join(f"> {line}".rstrip() for line in lines), NEWS)


def _mention(cell: Cell, cells: list[Cell]) -> str:
    """A few words by which to know a cell, as a link if it is still in the notebook."""
    source = cell["source"]
    if exercise := re.search(r"""exercises\.check\(\s*["'](\w+)""", source):
        label = f"the exercise `{exercise[1]}`"
    elif "exercises.quiz(" in source:
        label = "the quiz"
    elif cell["cell_type"] == "code":
        first = source.strip().partition("\n")[0].replace("`", "'")
        label = f"the code `{first[:40]}{'…' * (len(first) > 40)}`"
    else:
        plain = re.sub(r"\]\([^)]*\)", "", source.strip().partition("\n")[0])
        words = re.findall(r"[^\W_][\w'’.,?-]*", plain)
        start = f"{' '.join(words[:6])}{'…' if len(words) > 6 else ''}"
        label = f"“{start}”"
    is_there = any(cell is each for each in cells)
    return f"[{label}](#cell-id={cell['id']})" if is_there else label
