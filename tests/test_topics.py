"""A lesson loads its own topic, from beside the notebook, and no other."""

import doctest
import subprocess
import sys
from importlib import import_module

import pytest
from support import ROOT

from mlcourse import exercises

REWORDED = """from mlcourse.exercises import exercise
@exercise(cases=lambda: [(1,)], hints=["{hint}"], reasoning="")
def share_right(x):
    return x
"""
SCRIPT = """import pathlib, sys
from mlcourse import exercises
print(exercises.hint("share_right").message.split()[0])
path = pathlib.Path("topics/start_here/exercises.py")
path.write_text(path.read_text().replace("Local", "Edited"))
print(exercises.hint("share_right").message.split()[0])
exercises.quiz("metrics")
print(*sorted({name.split(".")[2] for name in sys.modules if name.startswith("mlcourse.topics.")}))
"""


def test_the_nearest_topic_is_used_as_it_is_now_and_a_broken_one_harms_no_other(tmp_path):
    for topic, text in [("start_here", REWORDED.format(hint="Local")), ("holdout", "def (")]:
        (tmp_path / "topics" / topic).mkdir(parents=True)
        (tmp_path / "topics" / topic / "exercises.py").write_text(text)
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=tmp_path, text=True)
    assert printed.split() == ["Local", "Edited", "metrics", "start_here"]


def test_a_name_that_one_lesson_offers_loads_that_topic_alone(tmp_path):
    script = """import sys
from mlcourse import learners, plots, simulate, theory
from mlcourse.simulate import Gauges
assert "street" in dir(plots) and not hasattr(theory, "street")
print(*{name.split(".")[2] for name in sys.modules if name.startswith("mlcourse.topics.")})"""
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed.split() == ["random_forests"]


@pytest.mark.parametrize(
    "path",
    [path for path in sorted(ROOT.glob("lessons/topics/*/*.py")) if b">>> " in path.read_bytes()],
    ids=lambda path: f"{path.parent.name}/{path.name}",
)
def test_the_examples_in_a_topics_docstrings(path):
    tried = doctest.testmod(import_module(f"mlcourse.topics.{path.parent.name}.{path.stem}"))
    assert tried.attempted and not tried.failed


def test_a_name_in_use_is_taken_only_on_purpose():
    asked = exercises.question("?", exercises.right("a", "b"), exercises.wrong("c", "d"))
    with pytest.raises(ValueError, match="replace=True"):
        exercises.add_quiz("start", asked)
    with pytest.raises(ValueError, match="replace=True"):
        exec(REWORDED, {"__name__": "__main__"})
    for replace in (True, False):  # a cell may be run again
        exercises.add_quiz("start", asked, replace=replace)
    assert exercises.quiz("start").questions == (asked,)
    del exercises.QUIZZES["start"]
