"""The instructor's secret, from which homework and exams are made."""

import hmac
import secrets
from pathlib import Path

from mlcourse.course.files import CourseError

SHORTEST = 16  # bytes. A shorter secret could be found by trying, given one student's files.


def derive(secret: bytes, message: bytes) -> bytes:
    """Bytes that only the secret's holder can foresee. Changing a message changes what is set."""
    return hmac.digest(secret, message, "sha256")


def read_secret(path: Path) -> bytes:
    if not path.is_file():
        raise CourseError(f"There is no secret at {path}.")
    if len(secret := path.read_bytes().strip()) < SHORTEST:
        raise CourseError(f"{path} is short enough to guess. Name a new file, and one is made.")
    return secret


def read_or_make_secret(path: Path, shared: Path) -> tuple[bytes, bool]:
    """The secret, and whether it is new. It may not lie in a clone, or in the ``shared`` folder."""
    if path.is_relative_to(shared) or any((place / ".git").exists() for place in path.parents):
        raise CourseError(f"Keep the secret outside {shared} and any clone, which get shared.")
    if is_new := not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
        path.write_text(secrets.token_hex(32))
    return read_secret(path), is_new
