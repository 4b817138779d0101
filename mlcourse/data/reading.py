"""Reading a table as people really save it."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from mlcourse.data import cells, layout, values
from mlcourse.data.cells import Ambiguous as Ambiguous


def read_table(
    path: str | Path,
    *,
    encoding: str = "utf-8",
    sep: str | None = None,
    sheet: str | None = None,
    header: int | None = None,
    decimal: str | None = None,
    dayfirst: bool | None = None,
    last_year: int | None = None,
    missing: str | Iterable[object] | Mapping[str, Iterable[object]] = (),
    text: str | Iterable[str] | Mapping[str, bool] = (),
    only: Iterable[str] | None = None,
) -> pd.DataFrame:
    """A CSV, TSV, JSONL or xlsx file of up to 100 MB and 5 million cells, as a clean DataFrame.

    Where a file could mean two things, ``Ambiguous`` names the cells and the option that settles
    it. ``attrs["notes"]`` lists what was skipped or read as a gap.

    :param header: The number of the line with the column names, from 1, or ``False`` for none.
    :param last_year: The latest year that two digits can mean, as in ``25/03/55``.
    :param missing: More texts that mean "no value": ``["absent"]``, or ``{"age": [-999]}``.
    :param text: Columns to read as words, whatever they hold. ``{"price": False}`` says that a
        column holds numbers, though it spells one of them in two ways.
    :param only: Convert only these columns. The others stay as written, and raise no question.

    >>> from mlcourse.data import path_of
    >>> read_table(path_of("penguins")).shape
    (344, 8)
    """
    path = Path(path).expanduser()
    text = dict(text) if isinstance(text, Mapping) else dict.fromkeys(as_list(text), True)
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}.")
    found = cells.from_file(path, encoding, sep, sheet)
    body, notes = layout.find_table(found, header)
    if not isinstance(missing, Mapping):
        missing = dict.fromkeys(body, marks) if (marks := as_list(missing)) else {}
    if unknown := [name for name in [*text, *missing] if name not in body]:
        raise ValueError(f"There is no column {unknown[0]!r}. Choose from {list(body)}.")
    options = {"decimal": decimal, "dayfirst": dayfirst, "last_year": last_year, "text": text}
    gaps = {name: as_list(marks) for name, marks in missing.items()}
    wanted = body if only is None else body.loc[:, body.columns.isin(as_list(only))]
    table = values.convert(wanted, found, options | {"missing": gaps}, notes)
    if only is not None:
        rest = body.drop(columns=list(wanted)).reset_index(drop=True)
        table = rest.mask(rest == "").join(table)[list(body)]
    table.attrs = {"file": path.name, "notes": notes}
    return table.dropna(how="all", ignore_index=True)


def as_list(given: str | Iterable[object]) -> list[str]:
    """One text or several, as a list."""
    return [given] if isinstance(given, str) else [str(item) for item in given]
