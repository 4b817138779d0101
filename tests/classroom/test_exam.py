import io
import re
import shutil
from base64 import b64decode
from collections import Counter
from functools import cache
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
import pytest
from exam_solvers import SOLVERS, numbers_in
from matplotlib.figure import Figure
from PIL import Image
from scipy import stats
from support import ROOT

from mlcourse import cli
from mlcourse.classroom.exam import Choice, Code, Picture, bank
from mlcourse.course.copies import released_files

SECRET = b"a secret that is long enough"
GENERATORS = bank.generators(ROOT / "lessons")
PRIVATE = """from mlcourse.classroom.exam import Choice, Code, Number

def mine(rng):
    options = {"a<b & *c*": "Since <i>.", "$5 or $6": "No.", "1. one": "No."}
    return Choice("Is <script>x</script> `y<z`?", options, "a<b & *c*", Code("if a<b:\\n    c"))

def owed(rng):
    return Number("How much is left?", -1.5, "It is a debt.", digits=1)
"""


@cache
def questions(generator, count=40):
    return [bank.draw(generator, SECRET, number).question for number in range(count)]


def test_there_are_sixty_generators_and_students_get_none():
    assert len(GENERATORS) >= 60 or (ROOT / "lessons" / "dropped").exists()
    assert not [name for name in released_files(ROOT / "lessons") if name.endswith("exam.py")]


@pytest.mark.parametrize("generator", GENERATORS, ids=lambda generator: generator.name)
def test_each_answer_by_a_second_calculation_from_what_is_shown(generator):
    for question in questions(generator)[:25]:
        solved = SOLVERS[generator.make.__name__](numbers_in(question.text), question)
        if isinstance(question, Choice):
            exact = [option for option in question.options if option == solved]
            fitting = exact or sorted((o for o in question.options if solved in o), key=len)
            assert fitting[0] == question.right, question
        else:
            assert abs(solved - question.answer) <= question.tolerance / 10, question
    answers = {q.right if isinstance(q, Choice) else q.answer for q in questions(generator)}
    assert len(answers) >= 3


def test_explanations_name_only_code_that_the_candidate_saw():
    for q in (question for generator in GENERATORS for question in questions(generator)):
        seen = q.text + (q.shown.source if isinstance(q.shown, Code) else "")
        said = q.options if isinstance(q, Choice) else q.expected_mistakes
        named = re.findall("`([^`]+)`", " ".join([q.why, *said.values()]))
        assert all(code in seen for code in named), q


def test_alt_text_gives_the_readings_of_the_held_out_curve():
    checked = 0
    for q in (questions(generator)[0] for generator in GENERATORS):
        if isinstance(q.shown, Picture):
            q.shown.draw(ax := Figure().subplots())
            for curve in (line.get_xydata() for line in ax.lines if len(line.get_xdata()) > 2):
                checked += all(f"{y:.2f} at {x:g}" in q.shown.alt for x, y in curve[[0, -1]])
            assert len(re.findall(r"\d\.\d", q.shown.alt)) >= 2, q
    assert checked >= 4 or (ROOT / "lessons" / "dropped").exists()


def test_neither_length_nor_place_wins_more_than_by_chance():
    guesses = {
        "longest": lambda options: max(options, key=len),
        "shortest": lambda options: min(options, key=len),
        **{place: lambda options, at=place: options[at] for place in (0, 1, 2, -1)},
    }
    choices = [questions(g, 200) for g in GENERATORS if isinstance(questions(g)[0], Choice)]
    for asked in [*choices, sum(choices, [])]:
        chance = np.mean([1 / len(question.options) for question in asked])
        # Over all these comparisons, a fair bank fails one time in a hundred.
        most = stats.binom.isf(0.01 / len(guesses) / (len(choices) + 1), len(asked), chance)
        for name, guess in guesses.items():
            wins = sum(guess(list(q.options)) == q.right for q in asked)
            assert wins <= most, (name, asked[0].text)


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside a clone")
    (folder / "mine.py").write_text(PRIVATE)
    (folder / "secret").write_bytes(SECRET)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        assert (
            cli.main(["exam", "--secret", "secret", "--variants", "2", "--private", "mine.py"]) == 0
        )
    return folder / "exam"


def variant(name):
    generator, number = name.split()
    return bank.draw(
        next(g for g in GENERATORS if g.name == generator), SECRET, int(number)
    ).question


def test_moodles_file_has_the_form_that_moodle_accepted(written):
    found = ElementTree.parse(written / "moodle.xml").findall("question")
    assert Counter(each.get("type") for each in found)["category"] == len(GENERATORS) + 2
    for each in (each for each in found if each.get("type") != "category"):
        name, words = each.findtext("name/text"), each.findtext("questiontext/text")
        (right,) = each.findall("answer[@fraction='100']")
        assert {answer.get("fraction") for answer in each.findall("answer")} <= {"0", "100"}
        assert ("@@PLUGINFILE@@/picture.png" in words) == bool(file := each.findtext(".//file"))
        assert not file or Image.open(io.BytesIO(b64decode(file))).width > 500
        if name.startswith("private/mine"):
            assert "&lt;script&gt;" in words and "<pre>if a&lt;b:\n    c</pre>" in words
            assert right.findtext("text") == "a&lt;b &amp; *c*"
        elif not name.startswith("private") and isinstance(question := variant(name), Choice):
            assert right.findtext("text") == question.right
        elif not name.startswith("private"):
            rounded, key = float(question.written(question.answer)), float(right.findtext("text"))
            assert (key, float(right.findtext("tolerance"))) == (rounded, question.tolerance)


def test_canvas_gets_one_variant_of_each_question_with_its_key(written):
    with ZipFile(written / "canvas-qti.zip") as package:
        names = package.namelist()
        quiz = ElementTree.fromstring(
            package.read(max(names, key=lambda n: n.count("assessment_") + len(n)))
        )
    assert "imsmanifest.xml" in names and any(name.endswith(".png") for name in names)
    assert [each.text for each in quiz.findall(".//{*}selection_number")] == ["1"] * (
        len(GENERATORS) + 2
    )
    for item in quiz.findall(".//{*}item"):
        name, words = item.get("title"), item.findtext(".//{*}mattext")
        options = {
            o.get("ident"): o.findtext(".//{*}mattext")
            for o in item.findall(".//{*}response_label")
        }
        right = options.get(item.findtext(".//{*}varequal"))
        if name.startswith("private/mine"):
            assert "&lt;script&gt;" in words and right == "<div>a&lt;b &amp; *c*</div>"
            assert "<div>&#36;5 or &#36;6</div>" in options.values()
        elif not name.startswith("private") and isinstance(question := variant(name), Choice):
            assert right == f"<div>{question.right}</div>"
        elif not name.startswith("private"):
            low, high = (float(item.findtext(f".//{{*}}var{end}")) for end in ("gte", "lte"))
            assert low <= float(question.written(question.answer)) <= high
            assert high - low == pytest.approx(2 * question.tolerance, abs=2e-4)


def test_papers_differ_hold_no_answers_and_are_never_overwritten(written, monkeypatch, capsys):
    first, second = (path.read_text("utf-8") for path in sorted(written.glob("paper-*.html")))
    scheme = (written / "mark-scheme.html").read_text("utf-8")
    assert first != second.replace("version 2", "version 1") and "Each of the 20 " in first
    assert "It is a debt" in scheme and "It is a debt" not in first and "is left?" in first
    assert "<script>" not in first + scheme and scheme.count('class="scheme"') == 40
    monkeypatch.chdir(written.parent)
    assert cli.main(["exam", "--secret", "secret"]) == 1 and "not empty" in capsys.readouterr().err


def test_it_follows_the_outline_and_the_secret(tmp_path, monkeypatch, capsys):
    lessons = tmp_path / "clone" / "lessons"
    shutil.copytree(ROOT / "lessons" / "topics" / "holdout", lessons / "topics" / "holdout")
    (lessons / "outline.toml").write_text('[[part]]\ntitle = "One"\ntopics = ["holdout"]')
    monkeypatch.chdir(lessons.parent)
    for folder, secret in [("a", "../one"), ("b", "../one"), ("c", "../two")]:
        assert cli.main(["exam", "--secret", secret, "--to", folder]) == 0
    a, b, c = ((lessons.parent / folder / "moodle.xml").read_text("utf-8") for folder in "abc")
    assert a == b != c and a.count('type="category"') == a.count("/holdout/") == 2
    for text, said in [
        ("def helper(rng): ...", "underscore"),
        ("def (", "SyntaxError"),
        ("", "no function"),
    ]:
        (tmp_path / "own.py").write_text(text)
        assert cli.main(["exam", "--secret", "../one", "--private", "../own.py"]) == 1
        assert said in capsys.readouterr().err and not (lessons.parent / "exam").exists()


def test_the_manuals_questions_run(tmp_path):
    page = (ROOT / "docs" / "exam.md").read_text("utf-8")
    (own := tmp_path / "own.py").write_text(page.partition("```python")[2].partition("```")[0])
    *_, number, choice = (
        bank.draw(g, SECRET, 1).question for g in bank.generators(ROOT / "lessons", own)
    )
    wrong, rows = numbers_in(number.text)
    assert number.answer == wrong / rows and (choice.right == "Test rows") == (
        "report" in choice.text
    )
