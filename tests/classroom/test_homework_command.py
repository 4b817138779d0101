"""From a class list to an upload: `homework`, `open` and `mark`."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import chdir
from pathlib import Path
from zipfile import ZipFile

import pytest
from IPython.utils.capture import capture_output

from mlcourse import cli
from mlcourse.classroom import setting, sheet
from mlcourse.classroom.gradebook import Row
from mlcourse.classroom.homework import trap_topics
from mlcourse.classroom.overrides import apply_overrides, read_overrides
from mlcourse.classroom.students import Student
from mlcourse.course.files import CourseError


def answered(path):
    """The notebook, with a blind guess stored for its first case and none for the rest."""
    notebook, outputs = json.loads(path.read_bytes()), []
    with chdir(path.parent), pytest.MonkeyPatch.context() as patch, capture_output():
        patch.setattr(sheet, "display", lambda data, **_: outputs.append({"data": data}))
        homework = sheet.Homework(notebook["metadata"]["mlcourse"]["homework"]["set"])
        case = homework.case(1)
        guess = [(0, 1) if case.form == "bands" else 0] * len(case.new)
        homework.hand_in(case, guess, (0.4, 0.6), "none", "Because <of> the brief.")
    notebook["cells"][1]["outputs"] = outputs
    return json.dumps(notebook)


def put(name, text):
    Path("in", name).parent.mkdir(parents=True, exist_ok=True)
    Path("in", name).write_text(text)


def opened(command, *words):
    said = command("open", *words, "--to", "lessons", "--unpack-only")
    return Path(said.removeprefix("Your homework is ").partition(". That is")[0])


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    """Homework set from Moodle's worksheet: the secret, and each participant's answered set."""
    top, before = tmp_path_factory.mktemp("term"), "moodle/ordinary-worksheet-before.csv"
    options = ["--secret", top / "secret", "--cases", 2, "--to", top / "out"]
    assert cli.main(list(map(str, ["homework", Path(__file__).parent / before, *options]))) == 0
    notebooks = {}
    with ZipFile(top / "out" / "upload-to-moodle.zip") as archive:
        for name in archive.namelist():
            start, id_, end = name.split("_", 2)
            assert (start, end) == ("Participant", "assignsubmission_file_homework.zip")
            own = ["open", archive.extract(name, top), "--to", str(top / id_), "--unpack-only"]
            assert cli.main(own) == 0
            notebooks[id_] = answered(next((top / id_).rglob("*.ipynb")))
    return top / "secret", notebooks


def test_a_fresh_list_or_a_corrected_name_changes_no_mark(term, command, table, moodle):
    secret, notebooks = term
    put("Wei Zhang_23_assignsubmission_file/homework.ipynb", notebooks["23"])
    put("Wei Zhang_21_assignsubmission_file/homework.ipynb", notebooks["21"])
    put("Sean OBrien_22_assignsubmission_file/homework.ipynb", notebooks["25"])
    put("Tom Twofiles_27_assignsubmission_file/essay.pdf", "%PDF")
    fresh = (moodle / "ordinary-worksheet-after.csv").read_bytes()
    Path("fresh.csv").write_bytes(fresh.replace(b'"Wei Zhang",wei1', b'"Wei Chang",chang'))
    assert "older" not in command("mark", "in", "--secret", secret, "--class-list", "fresh.csv")
    rows = {row["id"]: row for row in table("marks.csv")}
    assert len(rows) == 9 and [id_ for id_ in rows if rows[id_]["points"]] == ["23", "21"]
    assert rows["23"]["case_2"] == "0" and rows["23"]["note"] == "", "a skipped case is no flag"
    assert "set for Ольга Иванова" in rows["22"]["note"] and "readable" in rows["27"]["note"]
    pages = {path.name: path.read_text("utf-8") for path in Path("marks-feedback").iterdir()}
    assert "another set" in pages["006_Sean_OBrien.html"]
    assert "Ольга" not in pages["006_Sean_OBrien.html"]
    assert "Nothing that you handed in was found" in pages["007_Nora_Nothing.html"]
    low, high = sorted((rows[id_]["points"] for id_ in ("23", "21")), key=float)
    assert f"Out of 2, the totals run from {low} to {high}," in pages["summary.html"]
    assert "Nora Nothing; Lena Late." in pages["summary.html"]
    by_trap = [name for name in pages if name.startswith("written_")]
    assert by_trap and all(name[8:-5] in trap_topics() for name in by_trap)
    assert "&lt;of&gt;" in pages[by_trap[0]] and "<h3>case_1" not in pages["summary.html"]

    Path("marks-overrides.csv").write_text("id,task,points,comment\n23,case_2,1,")
    old_list = moodle / "ordinary-worksheet-before.csv"
    said = command("mark", "in", "--homework", old_list, "--secret", secret, "--to", "old.csv")
    assert "older than the hand-ins" in said and "marks-overrides.csv was NOT used" in said
    assert [row["points"] for row in table("old.csv")] == [r["points"] for r in rows.values()]


@pytest.mark.parametrize(
    "worksheet, file",
    [
        ("handout-worksheet-after-feedback-zip.csv", "Wei Zhang_39_assignsubmission_file_a.ipynb"),
        ("anonymous-worksheet-after.csv", "Participant_7_assignsubmission_file_a.ipynb"),
        ("gradebook-before.csv", "Wei Zhang_21_assignsubmission_file_a.ipynb"),
    ],
)
def test_work_set_from_one_list_is_marked_with_another(worksheet, file, term, command, moodle):
    put(file, term[1]["21"])
    said = command("mark", "in", "--secret", term[0], "--class-list", moodle / worksheet)
    assert "Marked 1 of 9" in said


def test_a_stranger_is_not_booked_to_the_student_whose_set_they_have(term, command, table, moodle):
    put("Nora Zhang_5_assignsubmission_file/a.ipynb", term[1]["28"])
    command("mark", "in", "--secret", term[0], "--class-list", moodle / "gradebook-before.csv")
    assert [row["points"] for row in table("marks.csv")] == [""] * 10


def test_the_wrong_secret_and_an_old_set_are_refused(term, command, moodle):
    worksheet = moodle / "ordinary-worksheet-after.csv"
    put("Wei Zhang_23_assignsubmission_file_a.ipynb", term[1]["23"])
    Path("bare").write_text("a secret that set nothing")
    Path("one.csv").write_bytes(b"".join(worksheet.read_bytes().splitlines(True)[:2]))
    command("homework", "one.csv", "--secret", "other", "--cases", "2")
    for secret in ("bare", "other"):
        said = command("mark", "in", "--secret", secret, "--class-list", worksheet, fails=True)
        assert "were not set with" in said
    old = {"cells": [], "metadata": {"mlcourse": {"homework": {"student": "a", "count": 6}}}}
    put("Wei Zhang_23_assignsubmission_file_a.ipynb", json.dumps(old))
    assert "0.2.0" in command("mark", "in", "--secret", "bare", "--homework", worksheet, fails=True)
    assert not Path("marks.csv").exists()


def test_a_common_file_with_codes_and_two_homeworks_from_one_secret(command, table):
    Path("class.csv").write_text(
        "Student,ID,SIS User ID,SIS Login ID,Section,Week 2 (72)\n    Points Possible,,,,,20\n"
        '"Lee, Ann",501,S1,ann@example.com,A,\n"Lee, Bo",502,S2,bo@example.com,A,\n'
    )
    command("homework", "class.csv", "--secret", "secret", "--cases", "1")
    command("homework", "class.csv", "--secret", "secret", "--cases", "2", "--to", "later")
    code = table("homework/codes.csv")[0]["homework code"]
    assert "personal code" in command("open", "homework/homework.zip", fails=True)
    assert "No homework here" in command("open", "homework/homework.zip", "AAAA", fails=True)
    notebook = opened(command, "homework/homework.zip", *code.lower().split("-"))
    assert not any(b"Lee" in path.read_bytes() for path in notebook.parent.iterdir())
    notebook.write_text(work := answered(notebook))
    assert opened(command, "homework/homework.zip", code) == notebook
    assert opened(command, "later/homework.zip", code) != notebook and notebook.read_text() == work

    put("leeann_501_9001_homework.ipynb", work)
    command("mark", "in", "--secret", "secret", "--class-list", "class.csv")
    assert "case_2" not in (row := table("marks.csv")[0])
    upload = [line["Week 2 (72)"] for line in table("marks-upload.csv")]
    assert upload == ["20", f"{20 * float(row['points']):g}", ""]
    with ZipFile("marks-feedback.zip") as archive:
        assert "of 1 points" in archive.read("leeann_501_9001_homework.ipynb").decode()


def test_a_plain_list_gives_folders_and_a_late_student_changes_nobodys_set(command, table):
    Path("class.csv").write_text("name,id\nAb Cd,11\n")
    options = ["--secret", "secret", "--cases", "1"]
    command("homework", "class.csv", *options)
    assert "not empty" in command("homework", "class.csv", *options, fails=True)
    Path("class.csv").write_text("name,id\nEf Gh,12\nAb Cd,11\n")
    command("homework", "class.csv", *options, "--to", "again")
    for path in Path("homework/Ab_Cd_11").iterdir():
        assert path.read_bytes() == Path("again/Ab_Cd_11", path.name).read_bytes()
    for notebook in Path("again").glob("*/*.ipynb"):
        notebook.write_text(answered(notebook))
        shutil.copytree(notebook.parent, Path("in", notebook.parent.name))
    assert "Marked 2 of 2." in command("mark", "in", "--homework", "class.csv", *options)


def test_traps_follow_the_course_unless_they_are_chosen(command, monkeypatch, tmp_path):
    trap, topic = next((trap, topic) for trap, topic in trap_topics().items() if topic)
    assert trap in setting.taught_traps(None)
    Path("class.csv").write_text("name,id\nAb Cd,11\n")
    options = ["homework", "class.csv", "--secret", "secret", "--cases", "1", "--traps"]
    assert "Choose from" in command(*options, "nonsense", fails=True)
    assert f"The traps: {trap}. The claims: plain, gap." in command(*options, trap, "gap")
    [key] = Path("secret.keys").rglob("*.json")
    assert json.loads(key.read_bytes())["key"]["cases"][0]["trap"] == trap
    Path("lessons").mkdir()
    Path("lessons/outline.toml").touch()
    for other in set(trap_topics().values()) - {topic}:
        Path(f"lessons/01_{other}.ipynb").touch()
    assert set(setting.taught_traps(None)) == {t for t, o in trap_topics().items() if o != topic}


@pytest.mark.skipif(sys.platform == "win32", reason="it has no SIGTERM to catch")
def test_being_ended_leaves_no_half_written_homework(tmp_path):
    (tmp_path / "class.csv").write_text("\n".join(["id", *map(str, range(1, 29))]))
    words = ["homework", "class.csv", "--secret", "secret", "--cases", "18"]
    with subprocess.Popen([sys.executable, "-m", "mlcourse", *words], cwd=tmp_path) as process:
        while process.poll() is None and not list(tmp_path.glob(".*/sets/*/*.ipynb")):
            time.sleep(0.05)
        process.send_signal(signal.SIGTERM)
    assert sorted(os.listdir(tmp_path)) == ["class.csv", "secret", "secret.keys"]


@pytest.mark.parametrize(
    "line, cause",
    [
        ("7,a,1,", "nobody has the id '7'"),
        ("007,b,1,", "no task b"),
        ("007,a,2.5,", "from 0 to 2"),
        ("007,a,-1,", "from 0 to 2"),
        ("007,a,1,\n007,a,0,", "earlier line"),
        ("007,a,1,\nParticipant 007,A,0,", "earlier line"),
    ],
)
def test_a_doubtful_override_is_refused(tmp_path, line, cause):
    (path := tmp_path / "own.csv").write_text(f"ID,Task,Points,Comment\n{line}")
    with pytest.raises(CourseError, match=f"line .*{cause}"):
        apply_overrides(read_overrides(path, {"a": 2}), [Row(Student("007"), True)], {"a": 2})


def test_an_override_may_be_spelt_as_the_worksheet_and_the_pages_spell_it(tmp_path):
    lines = "id;task;points\nParticipant 22;Case 4;0,25\n'22;Total;1"
    (path := tmp_path / "own.csv").write_text(lines)
    row, weights = Row(Student("22"), True), {"case_4": 1}
    apply_overrides(read_overrides(path, weights), [row], weights)
    assert (row.points("case_4", weights), row.total(weights)) == (0.25, 1)
