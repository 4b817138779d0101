"""Setting each student their own cases, in the files that their platform can deliver."""

import json
from contextlib import closing
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from joblib import Parallel, delayed
from tqdm import tqdm

from mlcourse.cases.measures import CLAIM_TOPICS
from mlcourse.classroom.homework import make_set, trap_topics
from mlcourse.classroom.keys import keys_folder, store_key
from mlcourse.classroom.platforms import ClassList
from mlcourse.classroom.secret import derive, read_or_make_secret
from mlcourse.classroom.spreadsheets import as_csv, as_text
from mlcourse.classroom.students import Student, file_name
from mlcourse.course.files import CourseError, clone_lessons, notebooks, topic_of
from mlcourse.topics import RELEASED

LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ"  # none that could be read as a digit
WORTH_WORKERS = 30  # students. For fewer, starting other processes takes longer than it saves.
HOW_TO_OPEN = """\
To open your homework, run this in a terminal, in the folder that holds the zip file:

    mlcourse open homework.zip{code}

It puts the notebook and its tables beside your lessons, and opens the notebook in JupyterLab.
Run it again to come back to your work. When you have finished, save the notebook and hand it in.
"""


def taught_traps(private: Path | None) -> list[str]:
    """The traps whose lessons are in the course, as its outline has arranged it."""
    taught = {topic_of(path.name) for path in notebooks(clone_lessons() or RELEASED)}
    return [trap for trap, topic in trap_topics(private).items() if not topic or topic in taught]


def personal_code(secret: bytes, platform: str, student: Student) -> str:
    """It stands for the student in their set, so the common file names nobody."""
    digest = derive(secret, f"code {platform} {student.id.casefold()}".encode())
    letters = "".join(LETTERS[byte % len(LETTERS)] for byte in digest)
    return f"{letters[:4]}-{letters[4:8]}"


def zipped(files: dict[str, bytes]) -> bytes:
    """The same files always give the same bytes."""
    with ZipFile(content := BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(_member(name), data, ZIP_DEFLATED)
    return content.getvalue()


def _member(name: str) -> ZipInfo:
    member = ZipInfo(name)
    member.external_attr = 0o644 << 16
    return member


def set_homework(
    class_list: ClassList,
    secret_file: Path,
    folder: Path,
    count: int,
    traps: list[str] | None,
    private: Path | None,
) -> list[str]:
    """Write the sets and store their keys. Returns what to tell the instructor."""
    if folder.exists() and any(folder.iterdir()):
        raise CourseError(f"{folder} is not empty, so it was left alone. Name another with --to.")
    students, platform = class_list.students, class_list.platform
    traps = sorted(set(traps or taught_traps(private)))
    secret, is_new = read_or_make_secret(secret_file, folder)
    # Other settings make another homework, which shares no table with this one.
    settings = json.dumps([count, traps]).encode() + (private.read_bytes() if private else b"")
    keys = keys_folder(secret_file) / f"{count}-cases-{sha256(secret + settings).hexdigest()[:8]}"
    seed = derive(secret, settings)
    codes = [personal_code(secret, platform, student) for student in students]
    in_parallel = Parallel(-1 if len(codes) >= WORTH_WORKERS else 1, return_as="generator")
    sets = in_parallel(delayed(make_set)(code, seed, count, traps, private) for code in codes)
    name = "upload-to-moodle.zip" if platform == "Moodle" else "homework.zip"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent, prefix=".") as scratch, closing(sets):
        (draft := Path(scratch, "sets")).mkdir()
        with ZipFile(draft / name, "w") as archive:
            progress = tqdm(sets, total=len(codes), unit="student", disable=None)
            for made, code, student in zip(progress, codes, students):
                store_key(keys, code, student, platform, made.key)
                if platform == "Moodle":
                    own = zipped(made.files | {"README.txt": HOW_TO_OPEN.format(code="").encode()})
                    to_student = f"Participant_{student.id}_assignsubmission_file_homework.zip"
                    archive.writestr(_member(to_student), own)
                else:
                    archive.writestr(_member(f"{code}.zip"), zipped(made.files))
                if platform == "plain":
                    _write_folder(draft, student, code, made.files)
            if platform != "Moodle":
                archive.writestr(_member("README.txt"), HOW_TO_OPEN.format(code=" YOUR-CODE"))
                (draft / "codes.csv").write_bytes(_codes_sheet(class_list, codes))
        if folder.exists():
            folder.rmdir()
        draft.rename(folder)
    file = f"{folder / name} ({(folder / name).stat().st_size / 1e6:.1f} MB)"
    return [
        f"Set {count} case{'s' * (count > 1)} for each of {len(students)} students, from "
        f"{students[0]} to {students[-1]}.",
        f"The traps: {', '.join(name for name in traps if name not in CLAIM_TOPICS)}. "
        f"The claims: {', '.join(['plain', *(name for name in traps if name in CLAIM_TOPICS)])}.",
        f'In the assignment, choose "Upload multiple feedback files in a zip", and give it {file}.'
        "\nTell the class to download their feedback file, and run: mlcourse open homework.zip"
        if platform == "Moodle"
        else f"Give the whole class {file}, and each student their code from codes.csv."
        "\nTell them to run: mlcourse open homework.zip CODE",
        f"Keep {'the new secret ' * is_new}{secret_file} and {keys.parent} together and safe. "
        "Marking needs them.",
    ]


def _write_folder(draft: Path, student: Student, code: str, files: dict[str, bytes]) -> None:
    own = draft / file_name(*dict.fromkeys([student.name, student.id]))
    own = own.with_name(f"{own.name}_{code}") if own.exists() else own
    own.mkdir()
    for name, content in files.items():
        (own / name).write_bytes(content)


def _codes_sheet(class_list: ClassList, codes: list[str]) -> bytes:
    # Blackboard takes this sheet as it is, and shows each student their own code.
    key = "Username" if class_list.platform == "Blackboard" else "id"
    rows = [[s.id, s.name, s.email, code] for s, code in zip(class_list.students, codes)]
    rows = [[key, "name", "email", "homework code"], *rows]
    return as_csv(map(as_text, row[::3] if key == "Username" else row) for row in rows)
