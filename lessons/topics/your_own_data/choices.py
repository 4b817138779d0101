"""What a student has said about a table, kept on disk so that it outlasts a restart."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

UPLOADS = Path("uploads")
RECORD = UPLOADS / ".choices.json"


@dataclass
class Choices:
    """``reading`` holds keywords of ``read_table``, and ``answers`` keywords of ``audit``.

    ``set_aside`` holds the answers that were given for other targets.
    """

    path: str
    target: str | None = None
    reading: dict[str, Any] = field(default_factory=dict)
    answers: dict[str, Any] = field(default_factory=dict)
    set_aside: dict[str, dict[str, Any]] = field(default_factory=dict)

    def aim_at(self, target: str) -> None:
        """Answers are about one target, so each target keeps its own."""
        self.set_aside[str(self.target)] = self.answers
        self.target, self.answers = target, self.set_aside.pop(target, {})

    def remember(self) -> None:
        """Record the choices for an upload. For a table of the course, forget any earlier ones."""
        if Path(self.path).parent == UPLOADS:
            RECORD.write_text(json.dumps(asdict(self), indent=1), encoding="utf-8")
        else:
            RECORD.unlink(missing_ok=True)


def recall() -> Choices | None:
    """The recorded choices, unless there are none or the record is damaged."""
    try:
        return Choices(**json.loads(RECORD.read_text(encoding="utf-8")))
    except (OSError, ValueError, TypeError):
        return None


def merged(old: Any, new: Any) -> Any:
    """One answer added to earlier ones: lists grow, dicts merge, and anything else is replaced."""
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: merged(old.get(key), value) for key, value in new.items()}
    if isinstance(old, list) and isinstance(new, list):
        return list(dict.fromkeys([*old, *new]))
    return new
