"""Catching each table as an analysis loads it, and handing it over with its target shuffled."""

import os
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
import pandas as pd
import sklearn.datasets
from sklearn.utils import Bunch

from mlcourse import data
from mlcourse.placebo import shuffling
from mlcourse.placebo.patching import Patches

WRITERS = ["to_csv", "to_excel", "to_feather", "to_json", "to_parquet", "to_pickle"]
POOL = 5000  # values that stand for the target of a table in several files
MOST_NAMES = 5000  # of columns, to help with a misspelt target


@dataclass
class Loader:
    """With no ``seed``, the tables are only looked at. ``pools`` come from such a run."""

    targets: list[str]
    group: str | None
    seed: int | None
    pools: dict[str, list[Any]]
    folder: Path
    moved: dict[str, str] = field(default_factory=dict)
    columns: dict[str, None] = field(default_factory=dict)
    loaded: dict[str, dict[int, pd.Series]] = field(default_factory=dict)  # by their columns
    rows: list[np.ndarray] = field(default_factory=list)
    clumping: float = 1
    groups: int = 0
    _saved: set[str] = field(default_factory=set)
    _busy: bool = False

    def install(self, patches: Patches) -> None:
        sources = {pd: ("read_",), data: ("read_", "load_")}
        sources[sklearn.datasets] = ("load_", "fetch_", "make_")
        readers = [
            getattr(module, name)
            for module, starts in sources.items()
            for name in module.__all__
            if name.startswith(starts)
        ]
        patches.everywhere(dict.fromkeys(readers, self._read))
        for name in WRITERS:
            patches.attribute(pd.DataFrame, name, self._write)

    @property
    def originals(self) -> list[pd.Series]:
        """The target in each table, before any shuffle."""
        return [y for tables in self.loaded.values() for y in tables.values()]

    @property
    def size(self) -> int:
        return sum(map(len, self.originals))

    def summary(self) -> dict[str, Any]:
        rows = np.concatenate(self.rows or [np.array([])])
        return {
            "names": list({str(y.name) for y in self.originals}),
            "columns": list(self.columns)[:MOST_NAMES],
            "moved": self.moved,
            "rows": self.size,
            "copies": len(rows) - len(np.unique(rows)),
            "groups": self.groups,
            "clumping": self.clumping,
            "pools": {
                columns: pool
                for columns, tables in self.loaded.items()
                if self.seed is None and (pool := _pool(list(tables.values())))
            },
        }

    def _write(self, write: Any, table: pd.DataFrame, *args: Any, **options: Any) -> Any:
        if self.loaded:  # its target is shuffled already, and a second shuffle would hide a leak
            self._saved |= _paths(args, options)
        return write(table, *args, **options)

    def _read(self, read: Any, *args: Any, **options: Any) -> Any:
        if self._busy or self._saved & _paths(args, options):
            return read(*args, **options)
        self._busy = True  # one reader may call another
        try:
            return self._treat(read(*map(self._moved, args[:1]), *args[1:], **options))
        finally:
            self._busy = False

    def _moved(self, path: Any) -> Any:
        """For a full path on the author's machine, the one file of that name in the project."""
        if not isinstance(path, str | Path) or os.path.exists(path):
            return path
        written = PureWindowsPath(path)  # it takes either slash
        if not written.root or "." not in written.name:
            return path
        found = [each for each in self.folder.rglob("*") if each.name == written.name]
        if len(found) != 1:
            return path
        self.moved[str(path)] = found[0].relative_to(self.folder).as_posix()
        return found[0]

    def _treat(self, got: Any) -> Any:
        if isinstance(got, pd.DataFrame):
            self._treat_table(got)
        elif isinstance(got, Bunch) and "data" in got and "target" in got:
            names = got.get("feature_names"), got.get("target_names", [])
            got["data"], got["target"] = self._treat_parts(got.data, got.target, [], *names)
            if got.get("frame") is not None:
                got["frame"] = pd.concat([got.data, got.target], axis=1)
        elif isinstance(got, tuple) and len(got) > 1 and np.ndim(got[0]) == 2:
            return *self._treat_parts(got[0], got[1], got[2:]), *got[2:]
        elif isinstance(got, dict | list):  # the sheets of a workbook, or the tables of a page
            for each in got.values() if isinstance(got, dict) else got:
                if isinstance(each, pd.DataFrame):
                    self._treat_table(each)
        return got

    def _treat_parts(
        self, X: Any, y: Any, more: Any, features: Any = None, called: Any = ()
    ) -> tuple[Any, Any]:
        """Features and a target that come apart. The target answers to "target" too."""
        if np.ndim(y) != 1:
            return X, y
        own = [
            *([y.name] if isinstance(y, pd.Series) else []),
            *(called if len(called) == 1 else []),
        ]
        name = _find(self.targets, dict.fromkeys([*own, "target"])) or [*own, "target"][0]
        table = shuffling.as_table(X, len(y)).copy()
        if features is not None and len(features) == table.shape[1]:
            table.columns = list(features)
        width = table.shape[1]
        for column in [column for column in more if isinstance(column, pd.Series)]:
            table[column.name] = column.array
        table[name] = y.array if isinstance(y, pd.Series) else y
        treated = self._treat_table(table)
        if treated == name:
            return X, shuffling.like(y, table[name])
        if treated is not None:
            X = (
                table.iloc[:, :width]
                if isinstance(X, pd.DataFrame)
                else table.to_numpy()[:, :width]
            )
        return X, y

    def _treat_table(self, table: pd.DataFrame) -> Any:
        """Shuffle the target in place, and return its name, if the table has it."""
        self.columns |= dict.fromkeys(map(str, table))
        name = _find(self.targets, table.columns)
        if name is None or not table[name].notna().to_numpy().any():
            return None
        y, rows, groups = table[name], shuffling.identities(table), None
        asked = [] if self.group is None else [self.group]
        if (group := _find(asked, table.columns)) is not None:
            groups = table[group]
        elif (level := _find(asked, table.index.names)) is not None:
            groups = table.index.get_level_values(level)
        kind = repr(sorted(map(str, table)))
        tables = self.loaded.setdefault(kind, {})
        if (key := int(rows.sum())) not in tables:
            tables[key] = y.copy()
            self.rows.append(rows)
            self.groups = max(self.groups, 0 if groups is None else groups.nunique())
            self.clumping = max(
                self.clumping, shuffling.clumping(rows if groups is None else groups)
            )
        if self.seed is not None and kind in self.pools:
            table[name] = shuffling.drawn(y, rows, groups, self.seed, self.pools[kind])
        elif self.seed is not None:
            table[name] = shuffling.shuffled(y, rows, groups, self.seed)
        return name


def _find(wanted: list[str], names: Any) -> Any:
    """The first that is there, as it is spelt or but for letter case and spaces at its ends."""
    for each in wanted:
        exact = [name for name in names if str(name) == each]
        near = [name for name in names if str(name).strip().lower() == each.strip().lower()]
        if len(exact or near) == 1:
            return (exact or near)[0]
    return None


def _paths(args: tuple[Any, ...], options: dict[str, Any]) -> set[str]:
    first = [*args, *options.values()][:1] if args else options.values()
    return {os.path.abspath(each) for each in first if isinstance(each, str | os.PathLike)}


def _pool(targets: list[pd.Series]) -> list[Any]:
    """The values of several files together, unless each file spells its classes its own way."""
    if len(targets) < 2:
        return []
    values = [set(y.dropna()) for y in targets]
    words = not any(pd.api.types.is_numeric_dtype(y) for y in targets)
    if words and not set.intersection(*values) and min(map(len, values)) > 1:
        return []
    every = pd.concat(targets).dropna()
    pool = every.sample(min(POOL, len(every)), random_state=0).tolist()
    return pool if all(isinstance(value, str | int | float) for value in pool) else []
