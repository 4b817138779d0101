"""The code of single lessons, as ``mlcourse.topics.<topic>``.

A topic is a folder in the ``topics/`` beside the notebook, or else in the packaged course.
Names are looked up in the topics' text, so that only the topic that has one is ever run.
"""

import re
import sys
from collections.abc import Callable, Iterator, MutableMapping
from importlib import import_module, invalidate_caches
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

_PACKAGE = Path(__file__).resolve().parent.parent
# The lessons are inside the package in a wheel, and beside it in a clone.
RELEASED = _PACKAGE / "lessons" if (_PACKAGE / "lessons").is_dir() else _PACKAGE.parent / "lessons"
__path__ = list(dict.fromkeys([str(Path.cwd() / "topics"), str(RELEASED / "topics")]))

# For each kind of name: the file that holds it, and how it is declared there.
DECLARATIONS = {
    "explorer": ("explorers", r"^def ([a-z]\w*)\([^)]*\) -> (?:widgets\.)?Explorer:"),
    "exercise": ("exercises", r"^@(?:exercises\.)?exercise\(.*?^def (\w+)"),
    "quiz": ("exercises", r"""^(?:exercises\.)?add_quiz\(\s*["']([^"']+)"""),
}
_loaded: dict[str, list[int]] = {}
Item = TypeVar("Item")


def declared(kind: str, text: str) -> list[str]:
    """The names of one kind that some source code declares."""
    return re.findall(DECLARATIONS[kind][1], text, re.MULTILINE | re.DOTALL)


def homes(kind: str) -> dict[str, Path]:
    """The folder of the topic that declares each name. The nearest topic wins."""
    folders: dict[str, Path] = {}
    for place in __path__:
        for folder in sorted(Path(place).glob("*/")):
            folders.setdefault(folder.name, folder)
    found: dict[str, Path] = {}
    for folder in folders.values():
        if (file := folder / f"{DECLARATIONS[kind][0]}.py").is_file():
            for name in declared(kind, file.read_text(encoding="utf-8", errors="replace")):
                found.setdefault(name, folder)
    return found


def load(folder: Path, kind: str) -> ModuleType:
    """Import a topic's file, afresh if the topic has been edited, so that no restart is needed."""
    package = f"{__name__}.{folder.name}"
    edits = [file.stat().st_mtime_ns for file in sorted(folder.glob("*.py"))]
    if _loaded.setdefault(package, edits) != edits:
        _loaded[package] = edits
        for module in [name for name in sys.modules if f"{name}.".startswith(f"{package}.")]:
            del sys.modules[module]
    if not (folder / "__init__.py").exists():  # Python would prefer a packaged topic that has one
        sys.modules.setdefault(package, ModuleType(package)).__path__ = [str(folder)]
    invalidate_caches()
    return import_module(f"{package}.{DECLARATIONS[kind][0]}")


def offer(package: dict[str, Any], files: dict[str, list[str]]) -> tuple[Callable, Callable]:
    """A package's ``__getattr__`` and ``__dir__``, with names that live in one lesson's topic.

    ``files`` gives the names in each ``topic.file``. A topic loads when one of them is asked for.
    """
    file_of = {name: file for file, names in files.items() for name in names}
    for name, file in file_of.items():  # an instructor may have deleted a topic
        if any(Path(place, file.partition(".")[0]).is_dir() for place in __path__):
            package["__all__"].append(name)

    def find(name: str) -> Any:
        if name not in file_of:
            raise AttributeError(f"module {package['__name__']!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{file_of[name]}"), name)

    return find, lambda: package["__all__"]


class Registry(MutableMapping[str, Item]):
    """Explorers, exercises or quizzes by name. Asking for one loads its topic, and no other."""

    def __init__(self, kind: str) -> None:
        self.kind = kind
        self._in_topics: dict[tuple[str, str], Item] = {}  # by module and name
        self._items: dict[str, Item] = {}  # made outside the topics, as in a notebook
        self._makers: dict[str, str] = {}

    def add(self, name: str, item: Item, maker: str, replace: bool) -> None:
        """Register an item made in the module ``maker``, which may make it again."""
        if maker.startswith(f"{__name__}."):
            self._in_topics[maker, name] = item
        elif replace or name not in self or self._makers.get(name) == maker:
            self._items[name], self._makers[name] = item, maker
        else:
            raise ValueError(
                f"The course already has the {self.kind} {name!r}. "
                "Choose another name, or pass replace=True to use yours in its place."
            )

    def __getitem__(self, name: str) -> Item:
        return self.find(name, KeyError)

    def __setitem__(self, name: str, item: Item) -> None:
        self.add(name, item, "__main__", replace=True)

    def __delitem__(self, name: str) -> None:
        del self._items[name], self._makers[name]

    def __contains__(self, name: object) -> bool:
        return name in self._items or name in homes(self.kind)

    def __iter__(self) -> Iterator[str]:
        return iter(homes(self.kind) | self._items)

    def __len__(self) -> int:
        return len(homes(self.kind) | self._items)

    def find(self, name: str, missing: type[Exception] = ValueError) -> Item:
        """The item of this name, or an error that lists the names."""
        if name in self._items:
            return self._items[name]
        if (folder := homes(self.kind).get(name)) is None:
            raise missing(f"There is no {self.kind} {name!r}. Choose from: {', '.join(self)}.")
        module = load(folder, self.kind)
        return self._in_topics.get((module.__name__, name)) or getattr(module, name)
