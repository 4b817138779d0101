"""From a CSV, TSV, JSONL or xlsx file to rows of trimmed text."""

import csv
import json
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple
from xml.etree.ElementTree import fromstring, iterparse
from zipfile import BadZipFile, ZipFile, is_zipfile

MAX_BYTES = 100_000_000
MAX_CELLS = 5_000_000
OTHER_FORMATS = {".xls", ".xlsb", ".ods", ".numbers", ".parquet", ".pdf", ".gz", ".zip"}
ENCODINGS = {"Windows": "cp1252", "Excel's Unicode text": "utf-16", "an old Mac": "mac_roman"}
SEPARATORS = "\t;,|"  # a tie goes to the first, since a comma may also be a decimal mark
QUOTED = r'"[^"]*"'
Rows = dict[int, list[str]]


class Ambiguous(ValueError):
    """A ``question``: ``answers`` maps each reply to a value for ``read_table``'s ``option``."""

    def __init__(self, question: str, option: str, answers: dict[str, Any]) -> None:
        fixes = ", or ".join(f"{option}={value!r:.200} ({say})" for say, value in answers.items())
        super().__init__(f"{question} Correct the file, or pass {fixes}.")
        self.question, self.option, self.answers = question, option, answers


class Cells(NamedTuple):
    """The rows that hold anything, by line number. Only CSV and TSV have a separator and text.

    ``names`` are the columns' names, if the format leaves no doubt about them.
    """

    rows: Rows
    separator: str | None = None
    text: str = ""
    names: list[str] | None = None


def from_file(path: Path, encoding: str, separator: str | None, sheet: str | None) -> Cells:
    if not path.is_file():
        raise ValueError(f"There is no file {path}, or it is a folder. Look in {Path.cwd()}.")
    if path.suffix.lower() in OTHER_FORMATS:
        raise ValueError(f"{path.suffix} files cannot be read. Save it as xlsx or 'CSV UTF-8'.")
    _check_size(path.stat().st_size, path.name)
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        return _from_workbook(path, sheet)
    if is_zipfile(path):
        raise ValueError(f"{path.name} is an xlsx workbook or a zip. Rename it .xlsx, or unzip it.")
    return _from_text(path, encoding, separator)


def _check_size(size: int, what: str) -> None:
    if size > MAX_BYTES:
        raise ValueError(f"{what} takes over {MAX_BYTES / 1e6:.0f} MB, the limit. Save fewer rows.")


def _from_text(path: Path, encoding: str, separator: str | None) -> Cells:
    if (text := _decoded(path, encoding)) is None:
        # Almost any bytes pass for UTF-16, but only real text then has lines.
        read = {k: _decoded(path, code) or "" for k, code in ENCODINGS.items()}
        answers = {
            k: code
            for k, code in ENCODINGS.items()
            if "\n" in read[k] or (read[k] and "16" not in code)
        }
        if answers:
            question = (
                f"{path.name} is not {encoding.upper()} text. What saved it? Unless its language "
                "is Western European, save it again as 'CSV UTF-8' or xlsx instead."
            )
            raise Ambiguous(question, "encoding", answers)
        raise ValueError(
            f"{path.name} is not text: it holds zero bytes. Is it a picture, or damaged?"
        )
    text = re.sub(r"(?m)^```.*", "", text)  # the fence of a table copied from a page of code
    if path.suffix.lower() in (".jsonl", ".ndjson", ".json") or re.match(r'\s*\{\s*"', text):
        return _from_json(text)
    if separator == r"\s+":  # as pandas spells "any run of spaces or tabs"
        separator, text = " ", text.replace("\t", " ")
    separator = "\t" if separator == r"\t" else separator
    if separator and (len(separator) > 1 or separator in '"\r\n'):
        raise ValueError(rf"sep must be one character, or r'\s+' for spaces, not {separator!r}.")
    if declared := re.match(r'(?im)"?sep=(.)"?[,;\t ]*$', text):
        separator, text = separator or declared[1], text[declared.end() :]
    separator = separator or _find_separator(text)
    usual_limit = csv.field_size_limit(MAX_BYTES)  # a cell may hold a whole document
    try:
        return Cells(_collect(_parse(_blank_bare_na(text), separator)), separator, text)
    finally:
        csv.field_size_limit(usual_limit)


def _decoded(path: Path, encoding: str) -> str | None:
    """The file as text, or None if it is not text in this encoding."""
    with suppress(UnicodeError):
        if "\0" not in (text := path.read_bytes().decode(encoding)):
            text = text.replace("\r\n", "\n")
            # An old Mac ends lines with a lone return. pandas leaves one unquoted inside a cell.
            return _plain(
                text.replace("\r", " " if text.count("\n") > 2 * text.count("\r") else "\n")
            )
    return None


def _from_json(text: str) -> Cells:
    """One record on each line, or one list of records. Inner records give dotted names."""
    is_list = text.lstrip().startswith("[")
    places: dict[str, int] = {}

    def rows() -> Iterator[tuple[int, list[str]]]:
        for number, line in enumerate([text] if is_list else StringIO(text), start=1):
            try:
                found = json.loads(line) if line.strip() else {}
            except json.JSONDecodeError as error:
                number += error.lineno - 1 if is_list else 0
                raise ValueError(f"Line {number} is no whole JSON record: {error.msg}.") from None
            for place, record in enumerate(found if is_list else [found], start=number):
                if not isinstance(record, dict):
                    raise ValueError(f'Record {place} has no names, as {{"age": 31}} has.')
                cells = {places.setdefault(k, len(places)): v for k, v in _flat(record)}
                yield place, [cells.get(i, "") for i in range(len(places))]

    return Cells(_collect(rows()), names=list(places))


def _flat(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}.")
        else:
            text = json.dumps(value, ensure_ascii=False) if isinstance(value, list) else value
            yield prefix + name, _as_text(text)


def _plain(text: str) -> str:
    text = re.sub("[\xa0\u202f\u2009]", " ", re.sub("[\u200b\ufeff]", "", text))
    return unicodedata.normalize("NFC", text)  # macOS may store an accent apart from its letter


def _blank_bare_na(text: str) -> str:
    """Where every word is quoted, as R writes them, an NA without quotes is a gap."""
    if "NA" not in text or '"' not in text:
        return text  # which halves the time to read a large file of numbers
    bare = re.sub(rf"{QUOTED}|\b(NA|NaN|Inf|TRUE|FALSE)\b|\de", "", text.partition("\n")[2])
    if re.search(r"[^\W\d]", bare) or not re.search(r'"[\w .-]+"', text):
        return text
    return re.sub(rf"({QUOTED})|\bNA\b", lambda found: found[1] or '""', text)


def _find_separator(text: str) -> str:
    """The one that cuts the most lines into the same number of cells."""
    sample = re.findall(r"[^ \n].*[^ \n]|\S", re.sub(QUOTED, "x", text[:100_000]))[:200]

    def agreement(separator: str) -> int:
        widths = Counter(map(len, csv.reader(sample, delimiter=separator, skipinitialspace=True)))
        return max((count for width, count in widths.items() if width > 1), default=0)

    best = max(SEPARATORS, key=agreement)
    if agreement(" ") > max(2 * agreement(best), len(sample) / 2):
        if re.match(r'".*" "', text) or all("  " in line for line in sample[1:]):
            return " "
        message = f"Do spaces separate the cells of {text[:60]!r}?"
        raise Ambiguous(message, "sep", {"spaces separate cells": " ", "it is one cell": ","})
    return best if agreement(best) else ","


def _parse(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    # Strict parsing finds an unclosed quote, but would also refuse a space after a closed one.
    padding = re.compile(f'(?<=") +(?={re.escape(separator)})| +$')
    tidy = (padding.sub("", line) if " " in line else line for line in StringIO(text))
    reader = csv.reader(tidy, delimiter=separator, skipinitialspace=True, strict=True)
    number = 1
    try:
        for row in reader:
            yield number, [cell.strip() for cell in row]
            number = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"Line {number} may have a stray quotation mark ({error}).") from None


def _collect(numbered: Iterable[tuple[int, list[str]]]) -> Rows:
    rows, width = {}, 0
    for number, row in numbered:
        if any(row):
            rows[number], width = row, max(width, len(row))
        if width * len(rows) > MAX_CELLS:
            raise ValueError(f"The table passes the limit of {MAX_CELLS:,} cells at line {number}.")
    return rows


def _from_workbook(path: Path, name: str | None) -> Cells:
    from openpyxl import load_workbook  # slow to import, and few lessons need it

    try:
        with ZipFile(path) as archive, warnings.catch_warnings(action="ignore"):  # about styles
            _check_size(sum(part.file_size for part in archive.infolist()), "Unpacked, this file")
            with closing(load_workbook(path, read_only=True, data_only=True)) as book:
                sheet = _choose_sheet(book.worksheets, name)
                return _from_sheet(sheet, _sheet_xml(archive, sheet.title))
    except (BadZipFile, KeyError, SyntaxError, OSError):
        raise ValueError(f"{path.name} is no workbook, or is locked. Save it as CSV.") from None


def _choose_sheet(sheets: list[Any], name: str | None) -> Any:
    visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    filled = {s: [sum(map(bool, row)) for _, row in islice(_sheet_rows(s), 100)] for s in visible}
    tables = [sheet for sheet in visible if sum(count > 1 for count in filled[sheet]) > 1]
    tables = tables or [sheet for sheet in visible if any(filled[sheet])] or sheets[:1]
    chosen = tables if name is None else [sheet for sheet in sheets if sheet.title == name]
    if len(chosen) == 1:
        return chosen[0]
    titles = {sheet.title: sheet.title for sheet in tables}
    raise Ambiguous(f"There are tables in {list(titles)}. Which one?", "sheet", titles)


def _sheet_xml(archive: ZipFile, title: str) -> IO[bytes]:
    """A sheet's own file within the workbook, found as the Office Open XML standard lays down."""
    sheets = fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    sheet = {each.get("name"): each for each in sheets}[title]
    (key,) = (value for name, value in sheet.items() if name.endswith("}id"))
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = {link.get("Id"): link.get("Target", "") for link in links}[key]
    return archive.open(target[1:] if target.startswith("/") else f"xl/{target}")


def _from_sheet(sheet: Any, xml: IO[bytes]) -> Cells:
    from openpyxl.utils import range_boundaries

    # Read row by row, openpyxl reports neither merged cells nor formulas beside their values.
    blocks, results = [], {}
    for _, part in iterparse(xml):
        if part.tag.endswith("}mergeCell"):
            blocks.append(range_boundaries(part.get("ref")))
        elif part.tag.endswith("}c") and part.find("{*}f") is not None:
            results[part.get("r")] = part.findtext("{*}v") or part.get("t") == "str"
        elif part.tag.endswith("}row"):
            part.clear()
    all_zero = set(results.values()) == {"0"}  # which is what some programs store for "unknown"
    if unsolved := [place for place, result in results.items() if all_zero or not result]:
        fix = "Open the workbook in a spreadsheet, recalculate it, and save it as 'CSV UTF-8'."
        raise ValueError(f"The formulas in {unsolved[:3]} have no stored value, or only 0. {fix}")
    rows = _collect(_sheet_rows(sheet))
    for left, top, right, bottom in blocks:
        value = rows.get(top, [])[left - 1 : left] or [""]
        for row in filter(None, map(rows.get, range(top, bottom + 1))):
            if any(row[: left - 1] + row[right:]):  # alone in its row, it is a title or a remark
                row += [""] * (left - len(row))
                row[left - 1 : right] = value * (right - left + 1)
    return Cells(rows)


def _sheet_rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    from openpyxl.utils.escape import unescape  # a workbook stores a line break as _x000D_

    sheet.reset_dimensions()  # some programs record them wrongly
    for number, values in enumerate(sheet.iter_rows(values_only=True), start=1):
        row = [_as_text(unescape(v) if isinstance(v, str) else v) for v in values]
        while row and not row[-1]:
            row.pop()
        yield number, row


def _as_text(value: Any) -> str:
    if isinstance(value, float) and re.fullmatch(r"-?\d+\.\d{3}", repr(value)):
        return f"{value}0"  # a stored 1.234 must not pass for a typed one, which might mean 1234
    return "" if value is None else _plain(str(value)).strip()
