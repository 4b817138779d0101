"""From columns of text to numbers, dates, truth values or words."""

import re
from collections.abc import Iterable
from datetime import date
from typing import Any

import pandas as pd

from mlcourse.data.cells import Ambiguous, Cells
from mlcourse.data.questions import some

ERRORS = {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
# These mean "no value" among numbers and dates. Among words, NA may be North America.
MISSING = ERRORS | {"", "?", "na", "n/a", "n.a.", "nan", "<na>", "nat", "null", "none", "missing"}
MISSING |= {".", "..", "-", "--", "–", "—"}

UNIT = re.compile(r"^([+-]?)([$€£¥₹]) ?| ?([$€£¥₹%])$")
NUMBER = {
    mark: rf"[+-]?(([1-9]\d{{0,2}}([{other} '’]\d{{3}})+|[1-9]\d?(,\d\d)+,\d{{3}}|\d+)"
    rf"([{mark}]\d*)?|[{mark}]\d+)([eE][+-]?\d{{1,3}})?"
    for mark, other in (".,", ",.")
}
MONTH = (
    r"(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
WEEKDAY = r"(?i:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?i:day)?\.?,? "
DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
DOTTED_CLOCK = r" \d\d?\.\d\d(?:\.\d\d)?$"  # 9.30, as spreadsheets write it in some countries
CLOCK = rf"(?:,?[ T]\d\d?:\d\d.*|{DOTTED_CLOCK})?"
EAST_ASIAN = r"(\d{4})[年년.] ?(\d\d?)[月월.] ?(\d\d?)[日일.]?"
DATE = (
    rf"({WEEKDAY})?(\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?|{EAST_ASIAN}"
    rf"|{DAY}[- /]{MONTH},?[- /]\d\d(\d\d)?|\d\d{MONTH}\d{{4}}|{MONTH} {DAY},? \d{{4}}){CLOCK}"
    rf"|(19|20)\d\d([-/](0\d|1[0-2])|[- ]{MONTH})|(0?[1-9]|1[0-2])[-/](19|20)\d\d"
    rf"|{MONTH}[- /]\d{{4}}|{MONTH}-\d\d"
)
MONTH_AND_YEAR = rf"^({MONTH})-(\d\d)$"  # or is Jan-24 the 24th of January?
NO_YEAR = rf"({WEEKDAY})?({DAY}[- /]{MONTH}|{MONTH}[- /]{DAY})"
SHORT_YEAR = rf"^(\d\d?)([-/. ]\w+\.?[-/. ])(\d\d)(?={CLOCK}$)"
ZONES = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
ZONES |= {"UTC": 0, "GMT": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
PACKED_DATE = r"(19|20)\d\d(0[1-9]|1[0-2])([0-2]\d|3[01])"
DATE_NAME = r"(?i:(?<![a-z])(?<!to.)date(?![a-z]))|(?<!To)(?<=[a-z])Date$"  # not "Sales to date"


def _bare(text: str) -> str:
    """Without a currency or per cent sign, and with a plain minus for "−" or brackets."""
    text = f"-{text[1:-1]}" if text.startswith("(") and text.endswith(")") else text
    return UNIT.sub(r"\1", text.replace("−", "-"))


def is_value(text: str) -> bool:
    """Is this a number or a date, however it is written?"""
    return any(re.fullmatch(form, _bare(text)) for form in (*NUMBER.values(), DATE))


class Column:
    """A column's cells by line number, and its distinct texts apart from marks for a gap."""

    def __init__(self, name: str, cells: pd.Series, options: dict[str, Any]) -> None:
        self.name, self.options = name, options
        self.as_written = options["text"].get(name) or options["missing"].get(name) == []
        self.cells = cells.mask(cells.isin(options["missing"].get(name, [])), "")
        distinct = pd.Series(self.cells.unique(), dtype=object)
        is_mark = distinct.str.lower().isin(MISSING)
        self.texts, self.marks = distinct[~is_mark], set(distinct[is_mark]) - {""}
        self.bare = self.texts
        if self.texts.str.contains("[$€£¥₹%(−]").any():
            self.bare = self.texts.map(_bare).astype(object)
        self.fits = {mark: self.bare.str.fullmatch(form) for mark, form in NUMBER.items()}
        self.kind = self._find_kind()

    def _find_kind(self) -> str:
        if self.as_written:
            return "words"
        if len(self.texts) and self.texts.str.lower().isin(["true", "false"]).all():
            return "truths"
        # Postcodes and long ids would lose digits as numbers.
        padded = self.texts.str.match(r"0\d\d|\d{19}").any() and self.options["text"].get(
            self.name, True
        )
        if padded and self.texts.str.fullmatch(r"\d+(\.\d+)?").all():
            return "words"
        if re.search(DATE_NAME, self.name) and self.texts.str.fullmatch(PACKED_DATE).all():
            return "dates"
        if self._is_mostly(self.fits["."] | self.fits[","], "numbers"):
            return "numbers"
        return "dates" if self._is_mostly(self.texts.str.fullmatch(DATE), "dates") else "words"

    def _is_mostly(self, fits: pd.Series, kind: str) -> bool:
        """True if all the texts fit, False for words or codes, and a question for a few strays."""
        strays = self.texts[~fits]
        if len(strays) and fits.any():
            bad, good = self.cells.isin(strays).sum(), self.cells.isin(self.texts[fits]).sum()
            if bad <= min(good, max(2, good / 9)) or len(strays) <= 10 < fits.sum():
                raise self.ask_if_gaps(strays, f"holds {kind}, apart from stray cells or units")
        return strays.empty

    def ask(self, texts: Any, problem: str, option: str, answers: dict[str, Any]) -> Ambiguous:
        found = self.cells[self.cells.isin(texts)].drop_duplicates()[:3]
        listed = ", ".join(f"{text[:40]!r} on line {line}" for line, text in found.items())
        return Ambiguous(f"Column {self.name!r} {problem}: {listed}.", option, answers)

    def ask_if_gaps(self, texts: Any, problem: str) -> Ambiguous:
        given = self.options["missing"]
        gaps = given | {self.name: [*given.get(self.name, []), *texts]}
        answers = {"these are gaps": gaps, "it is all words": given | {self.name: []}}
        return self.ask(texts, problem, "missing", answers)

    def as_words(self, gaps: Iterable[str]) -> pd.Series:
        return self.cells.mask(self.cells.isin({"", *gaps})).astype("str").reset_index(drop=True)

    def spread(self, values: pd.Series) -> pd.Series:
        """A value for each cell, given one for each distinct text."""
        return values.set_axis(pd.Index(self.texts)).reindex(self.cells).reset_index(drop=True)


def convert(table: pd.DataFrame, file: Cells, options: Any, notes: list[str]) -> pd.DataFrame:
    """Give each column of text the type that all its cells agree on, and add to the notes."""
    columns = [Column(name, table[name], options) for name in table]
    numeric = [column for column in columns if column.kind == "numbers"]
    gap_marks = {mark for column in numeric for mark in column.marks}
    shown = {_own_mark(column) for column in numeric} - {""}
    done = {}
    for column in columns:
        name, gaps = column.name, column.marks
        if column.kind == "words":
            gaps = {mark for mark in column.marks if mark.lower() in ERRORS}
            if (kept := column.marks - gaps) and not column.as_written:
                if unsure := sorted(kept & gap_marks):
                    raise column.ask_if_gaps(unsure, "has words that mark a gap in other columns")
                notes.append(f"Kept {some(sorted(kept))} as words in {name!r}, and not as gaps.")
            if len(column.texts) and column.texts.str.fullmatch(NO_YEAR).all():
                notes.append(f"Kept {name!r} as words, since its dates have no year.")
            done[name] = column.as_words(gaps)
        elif column.kind == "truths":
            truths = column.spread(column.texts.str.lower() == "true")
            done[name] = truths.astype("boolean" if truths.hasnans else bool)
        elif column.kind == "dates":
            done[name] = _dates(column, notes)
        else:
            mark = _own_mark(column) or _mark_of_file(column, file, shown)
            done[name] = _numbers(column, mark, file, notes)
            if re.search(DATE_NAME, name):
                notes.append(f"Kept {name!r} as numbers. If they are dates, write 2024-01-31.")
        if gaps:
            notes.append(f"Read {', '.join(map(repr, sorted(gaps)))} as a gap in {name!r}.")
    return pd.DataFrame(done)


def _own_mark(column: Column) -> str:
    """The decimal mark, if the column itself shows it."""
    if not (best := max(column.fits.values(), key=sum)).all():
        raise column.ask_if_gaps(column.texts[~best], "mixes decimal points and decimal commas")
    possible = [mark for mark, fits in column.fits.items() if fits.all()]
    return possible[0] if len(possible) == 1 else ""


def _mark_of_file(column: Column, file: Cells, shown: set[str]) -> str:
    marked = column.bare.str.contains("[.,]")
    if column.options["decimal"] or not marked.any():
        return column.options["decimal"] or "."
    # Between commas a point is a decimal one, unless it is quoted, or 1.200 stands beside 950.
    first = column.texts[marked].iloc[0]
    like_thousands = not marked.all() and column.bare.str.fullmatch(r"-?\d{3}|.*\.\d\d0").any()
    if file.separator == "," and "." in first and not like_thousands:
        shown = shown if f'"{first}"' in file.text else shown | {"."}
    if len(shown) == 1 and file.separator:  # a workbook's stored numbers show no mark
        return min(shown)
    answers = {"points mark decimals": ".", "commas mark decimals": ","}
    raise column.ask(column.texts[marked], "is ambiguous", "decimal", answers)


def _numbers(column: Column, mark: str, file: Cells, notes: list[str]) -> pd.Series:
    plain = column.bare.str.translate(str.maketrans(mark, ".", ",. '’".replace(mark, "")))
    values = plain.astype(float)
    if column.bare is not column.texts:
        units = column.texts[values != 0].str.extract("([$€£¥₹%])")[0].fillna("")
        if len(set(units) - {""}) > 1 or {"", "%"} <= set(units):
            odd = column.texts[units.index[units != units.mode()[0]]]
            raise column.ask_if_gaps(odd, "mixes units")
        if "%" in set(units):
            values = values.map(lambda value: float(f"{value / 100:.15g}"))
    if values.abs().max() >= 2**53 and plain.str.fullmatch(r"[+-]?\d{1,18}").all():
        values = plain.map(int).astype("Int64")  # floats would make neighbouring ids equal
    if _are_codes(column, plain, values, file, notes):
        return column.as_words(column.marks)
    read = column.spread(values)
    whole = not read.hasnans and (read % 1 == 0).all() and read.abs().max() < 1e18
    return read.astype("int64") if whole else read


def _are_codes(
    column: Column, plain: pd.Series, values: pd.Series, file: Cells, notes: list[str]
) -> bool:
    """Would different texts, such as 345.1 and 345.10, become one number when they should not?"""
    name, merged = column.name, values[values.duplicated(keep=False)].sort_values(kind="stable")
    if merged.empty:
        return False
    # Nobody tells codes apart by a sign, a thousands mark or a final ".0".
    digits = plain[merged.index].str.replace(r"^[+-]?(0(?=\.\d*[1-9]))?|\.0*$", "", regex=True)
    doubtful = merged[digits.groupby(merged).transform("nunique") > 1]
    if doubtful.empty or name in column.options["text"]:
        first, second = column.texts[merged.index[:2]]
        notes.append(f"Read {first!r} and {second!r} as the same number in {name!r}.")
        return False
    pair = column.texts[doubtful.index[doubtful == doubtful.iloc[0]]].tolist()
    if all(f'"{text}"' in file.text and "," not in text for text in pair):
        notes.append(f"Kept {name!r} as words, since the quoted {pair} would be one number.")
        return True
    given = column.options["text"]
    answers = {"they are codes": given | {name: True}, "they are amounts": given | {name: False}}
    raise column.ask(pair, "has different texts that would be one number", "text", answers)


def _dates(column: Column, notes: list[str]) -> pd.Series:
    texts = column.texts.str.replace(f"^{WEEKDAY}", "", regex=True)
    texts = texts.str.replace(DOTTED_CLOCK, lambda found: found[0].replace(".", ":"), regex=True)
    texts = texts.str.replace(f"^{EAST_ASIAN}", r"\1-\2-\3", regex=True)
    texts = texts.str.replace(r"^(\d\d?)[-/](\d{4})$", r"\2-\1-01", regex=True)
    texts = _with_offsets(column, _year_first(column, _with_centuries(column, texts, notes)))
    dates = pd.to_datetime(texts, format="mixed", errors="coerce", utc=True)
    swapped = texts.str.match(r"\d{4}[-/.](1[3-9]|[2-9]\d)")  # pandas would take it for the day
    if (bad := dates.isna() | swapped).any():
        raise column.ask_if_gaps(column.texts[bad], "has impossible dates, or mixes their order")
    return column.spread(dates.dt.tz_localize(None).dt.as_unit("us"))


def _with_centuries(column: Column, texts: pd.Series, notes: list[str]) -> pd.Series:
    last = column.options["last_year"] or date.today().year
    if (months := texts.str.match(MONTH_AND_YEAR)).any() and not column.options["last_year"]:
        answers = {"they are years, and past": last, "they are years from 2000": 2099}
        problem = "has numbers that may be years, or days that need a year"
        raise column.ask(column.texts[months], problem, "last_year", answers)
    texts = texts.str.replace(MONTH_AND_YEAR, r"1-\1-\2", regex=True)
    parts = texts.str.extract(SHORT_YEAR).dropna()
    if len(parts) and not column.options["last_year"]:
        # Programs disagree about next year to 68. A first part that varies less may be the year.
        disputed = parts[2].astype(int).between(last % 100 + 1, 68).any()
        if disputed or (parts[0].nunique() < parts[2].nunique() and int(min(parts[0])) > 12):
            answers = {"years come last, and are past": last, "they are last, and from 2000": 2099}
            raise column.ask(column.texts[parts.index], "has short years", "last_year", answers)
        notes.append(f"Took the two-digit years in {column.name!r} for {last - 99} to {last}.")
    full = {f"{year % 100:02}": year for year in range(last - 99, last + 1)}
    return texts.str.replace(SHORT_YEAR, lambda m: f"{m[1]}{m[2]}{full[m[3]]}", regex=True)


def _year_first(column: Column, texts: pd.Series) -> pd.Series:
    form, dayfirst = r"^(\d\d?)[-/.](\d\d?)[-/.](\d{4})", column.options["dayfirst"]
    first, second, _ = texts.str.extract(form).astype(float).to_numpy().T
    if dayfirst is None:
        dayfirst = (first > 12).any()
        if not dayfirst and not (second > 12).any() and (unsure := abs(first - second) > 0).any():
            answers = {"the day comes first": True, "the month comes first": False}
            raise column.ask(column.texts[unsure], "is ambiguous", "dayfirst", answers)
    return texts.str.replace(form, r"\3-\2-\1" if dayfirst else r"\3-\1-\2", regex=True)


def _with_offsets(column: Column, texts: pd.Series) -> pd.Series:
    """pandas knows few zones by name, and reads GMT+1 as an hour behind."""
    texts = texts.str.replace(r"(?i)(GMT|UTC) ?(?=[+-]\d)", "", regex=True)
    names = rf"\b({'|'.join(ZONES)})$"
    texts = texts.str.replace(names, lambda found: f"{ZONES[found[1]]:+03}:00", regex=True)
    zoned = texts.str.contains(r":\d\d.*(?:Z|[+-][\d:]+)$")
    if (odd := texts.str.contains(r"[A-Z]{3}$") | (zoned.any() & ~zoned)).any():
        raise column.ask_if_gaps(column.texts[odd], "needs a zone such as +05:30 for these times")
    return texts
