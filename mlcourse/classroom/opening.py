"""Unpacking a student's homework. Work that is there already is never touched."""

from hashlib import sha256
from io import BytesIO
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from mlcourse.classroom.students import spelling
from mlcourse.course.files import CourseError, write_all

MOST_BYTES = 200 * 10**6  # unpacked: many times the largest set


def unpack(source: Path, code: str, lessons: Path) -> Path:
    """Put the homework in a folder of its own among the lessons, and return its notebook."""
    try:
        files = _own_files(source, code)
    except BadZipFile:
        raise CourseError(f"{source.name} is not a whole zip file. Download it again.") from None
    notebooks = [name for name in files if name.endswith(".ipynb")]
    if len(notebooks) != 1:
        raise CourseError(f"{source.name} is not a homework, which has one notebook.")
    # Named by its tables, so the same homework always leads to the same work.
    tables = [files[name] for name in sorted(files) if name.endswith(".csv")]
    digest = sha256(b"".join(tables) or files[notebooks[0]]).hexdigest()[:6]
    folder = lessons / "homework" / f"set-{digest}"
    write_all({folder / name: files[name] for name in files if not (folder / name).exists()})
    return folder / notebooks[0]


def _own_files(source: Path, code: str) -> dict[str, bytes]:
    if not source.exists() and source.with_suffix("").is_dir():  # Safari unpacks a download
        source = source.with_suffix("")
    if source.is_dir():
        paths = [path for path in source.iterdir() if path.is_file()]
        if own := _own_set([path.name for path in paths], code):
            return _own_files(source / own, "")
        _check_size(sum(path.stat().st_size for path in paths))
        return {path.name: path.read_bytes() for path in paths}
    with ZipFile(source) as archive:
        if own := _own_set(archive.namelist(), code):
            _check_size(archive.getinfo(own).file_size)
            with ZipFile(BytesIO(archive.read(own))) as inner:
                return _members(inner)
        return _members(archive)


def _own_set(names: list[str], code: str) -> str | None:
    """In the whole class's file, the name of the set that has this code."""
    sets = {spelling(name.removesuffix(".zip")): name for name in names if name.endswith(".zip")}
    if not sets or any(name.endswith(".ipynb") for name in names):
        return None
    if not code:
        raise CourseError("This file is for the whole class. Put your personal code after it.")
    if spelling(code) not in sets:
        raise CourseError(f"No homework here has the code {code}. A code looks like ABCD-EFGH.")
    return sets[spelling(code)]


def _members(archive: ZipFile) -> dict[str, bytes]:
    _check_size(sum(member.file_size for member in archive.infolist()))
    members = {Path(m.filename).name: m for m in archive.infolist() if not m.is_dir()}
    return {name: archive.read(member) for name, member in members.items() if name[:1] not in "."}


def _check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise CourseError(f"This holds over {MOST_BYTES // 10**6} MB, so it is no homework.")
