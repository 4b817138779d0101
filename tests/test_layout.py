"""Imports point only downward, and the lower floors never draw."""

import ast

import pytest
from support import ROOT

FLOORS = {"data": 1, "learners": 1, "simulate": 1, "theory": 1, "evaluation": 2}
FLOORS |= {"plots": 3, "exercises": 3, "widgets": 4, "course": 5, "report": 4}
FLOORS |= {"resampling": 0, "topics": 0, "save_hook": 0}
PACKAGE = ROOT / "mlcourse"


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize(
    "path",
    [
        p
        for p in sorted(PACKAGE.rglob("*.py"))
        if not p.relative_to(PACKAGE).stem.startswith("__") or p.parent != PACKAGE
    ],
    ids=lambda p: str(p.relative_to(PACKAGE)),
)
def test_imports_point_downward(path):
    home = path.relative_to(PACKAGE).with_suffix("").parts[0]
    for library, *inside in imports(path):
        if library == "mlcourse" and inside[0] != home:
            # The names at the top of the package, such as evaluate, live on floor 2.
            assert FLOORS.get(inside[0], 2) < FLOORS[home], inside
        if FLOORS[home] <= 2:
            assert library not in ("matplotlib", "ipywidgets", "anywidget", "IPython")


def test_the_library_stays_small():
    assert sum(path.read_bytes().count(b"\n") for path in PACKAGE.rglob("*.py")) < 9000


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("lessons/topics/*/*.py")), ids=lambda p: f"{p.parent.name}/{p.name}"
)
def test_a_topic_uses_no_other_topic_and_nothing_private(path):
    for library, *inside in imports(path):
        if library == "mlcourse":
            assert inside[0] != "topics" and not any(name.startswith("_") for name in inside)
    assert "from .." not in path.read_text(encoding="utf-8")
