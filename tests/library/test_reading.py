"""A table saved in any ordinary way comes back the same, or with a message that names the cause."""

import csv
import io
import re
import zipfile
from contextlib import suppress
from datetime import date
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from mlcourse import data
from mlcourse.data import cells
from mlcourse.data.reading import Ambiguous
from mlcourse.data.saving import save_new

WORDS = ["NA", "None", "São Tomé", 'a "b" c', "x, y; z", "$5 <b>", "two\nlines", "東京"]
KINDS = {
    "count": (st.integers(-(10**7), 10**7), 7),
    "size": (st.none() | st.integers(-(10**8), 10**8).map(lambda i: i / 1000), 0.5),
    "word": (st.none() | st.sampled_from(WORDS), "plain"),
    "day": (st.none() | st.dates(date(1950, 1, 1), date(2050, 1, 1)), date(2024, 1, 31)),
    "flag": (st.booleans(), True),
}


@st.composite
def tables(draw):
    """Names and rows. The last row shows the decimal mark and the order of day and month."""
    others = draw(st.lists(st.sampled_from(list(KINDS)), unique=True))
    names = draw(st.permutations(list(dict.fromkeys(["count", "size", *others]))))
    rows = draw(st.lists(st.tuples(*(KINDS[name][0] for name in names)), min_size=2, max_size=12))
    return names, [*rows, tuple(KINDS[name][1] for name in names)]


def expected(names, rows):
    types = {"size": float, "word": "str", "day": "datetime64[us]"}
    return pd.DataFrame(rows, columns=names).astype({n: t for n, t in types.items() if n in names})


@given(tables(), st.data())
def test_any_text_form_gives_the_same_table(tmp_path_factory, table, choices):
    def pick(*options):
        return choices.draw(st.sampled_from(options))

    names, rows = table
    sep, marks, grouping = pick(",", ";", "\t", "|"), pick(",.", ".,", " ,"), pick("", ",")
    day, gap = pick("%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d %b %Y"), pick("", "?", "n/a", "#N/A")
    pad, before, after = pick("", " ", "\xa0"), pick([], [""]), pick([], [""])

    def spell(value, name):
        if value is None:
            return "" if name == "word" else gap
        if name in ("count", "size"):
            return f"{value:{grouping}}".translate(str.maketrans(",.", marks))
        return value.strftime(day) if name == "day" else str(value)

    file = io.StringIO()
    file.write(pick("", "\ufeff") + pick("", f"sep={sep}\n"))
    quoting, ending = pick(csv.QUOTE_MINIMAL, csv.QUOTE_ALL), pick("\n", "\r\n", "\r")
    writer = csv.writer(file, delimiter=sep, quoting=quoting)
    writer.writerows(pick([], [[]], [["My survey"], []]))
    for row in [names, *(map(spell, row, names) for row in rows)]:
        writer.writerow([*before, *(f"{pad}{cell}{pad}" for cell in row), *after])
    writer.writerows(pick([], [[""] * len(names)], [[], ["Source: our own counts"]]))
    path = tmp_path_factory.mktemp("forms") / "table.csv"
    path.write_bytes(file.getvalue().replace("\r\n", ending).encode())
    # Between commas, "1.000" beside "0,5" could be either.
    decimal = "," if (sep, marks) == (",", ".,") else None
    assert_frame_equal(data.read_table(path, decimal=decimal), expected(names, rows))


@given(tables(), st.integers(0, 2), st.sampled_from([[], [[]], [["My survey"], []]]))
def test_any_workbook_form_gives_the_same_table(tmp_path_factory, table, indent, above):
    book, (names, rows) = openpyxl.Workbook(), table
    book.active.append(["Read me first"])
    sheet = book.create_sheet("data")
    for row in [*above, names, *rows]:
        sheet.append([None] * indent + list(row))
    book.save(path := tmp_path_factory.mktemp("forms") / "table.XLSX")
    assert_frame_equal(data.read_table(path), expected(names, rows))


@pytest.fixture
def read(tmp_path):
    def read(text, /, **options):
        (path := tmp_path / "t.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return data.read_table(path, **options)

    return read


def times(*texts):
    return [pd.Timestamp(text) for text in texts]


@pytest.mark.parametrize("name", ["penguins", "biopsy", "boston", "iris", "vowels"])
def test_a_clean_file_is_read_as_pandas_reads_it(name):
    path = data.path_of(name)
    assert_frame_equal(data.read_table(path), pd.read_csv(path), check_dtype=False)


@pytest.mark.parametrize(
    ("text", "options", "values"),
    [
        ("a,b\n1,2,\n3,4,\n", {}, [1, 3]),
        ("Survey, 2024\n\na,b\n1,2\n3,4\n", {}, [1, 3]),
        ("Exported:,2024-01-31\nBy:,us\na,b,c\n1,2,3\n3,4,5\n", {}, [1, 3]),
        ("Size,,Shape,Cost\na,b,c,d\n1,2,3,4\n3,4,5,6\n", {}, [1, 3]),
        ("a,b\n1,2\na,b\n3,4\nTotal,6\n", {}, [1, 3]),
        (",a,b\n0,x,y\n1,z,y\n", {}, ["x", "z"]),
        ("a,1990,1991\nx,1,2\ny,3,4\n", {}, ["x", "y"]),
        ("a\n1.234\n2\n", {}, [1.234, 2]),
        ('a,b\n"$1,234",0.5\n($5),1\n', {}, [1234, -5]),
        ("a;b\n12,5 %;1\n−7%;2\n", {}, [0.125, -0.07]),
        ("a;b\n1,234;x\n2;y\n", {"decimal": ","}, [1.234, 2]),
        ("a;b\n1,234;x\n2;y\n", {"decimal": "."}, [1234, 2]),
        ("a,b\n02134,1\n10001,2\n", {}, ["02134", "10001"]),
        ("a,b\n9007199254740993,1\n1,2\n", {}, [9007199254740993, 1]),
        ("a,b\n" + "1,1\n2,1\n3+,1\n" * 3, {}, ["1", "2", "3+"] * 3),
        ("a,b\n1,1\n2,2\nlost,3\n4,4\n", {"missing": "lost"}, [1, 2, np.nan, 4]),
        ("a,b\n1,1\n2,2\nlost,3\n4,4\n", {"text": "a"}, ["1", "2", "lost", "4"]),
        ("a,b\n01/02/2024,1\n", {"dayfirst": True}, [pd.Timestamp("2024-02-01")]),
        ("a,b\n01/02/24 1:30 PM,1\n", {"dayfirst": False}, [pd.Timestamp("2024-01-02 13:30")]),
        ("a,b\n25/03/98,1\n14/05/01,1\n", {}, times("1998-03-25", "2001-05-14")),
        ("a,b\n25-Mar-55,1\n", {"last_year": 2000}, times("1955-03-25")),
        ("a,b\n2024/01/31 10:15:00 AM GMT+1,1\n", {}, times("2024-01-31 09:15")),
        ("a,b\n2024/01/31 10:15:00 PM UTC-5:30,1\n", {}, times("2024-02-01 03:45")),
        ("a,b\n2024-01-31 10:15 GMT+0100,1\n", {}, times("2024-01-31 09:15")),
        ("a,b\n2024-01-31T10:15:00Z,1\n", {}, times("2024-01-31 10:15")),
        ("a,b\n1/31/2024 9:00 EST,1\n", {}, times("2024-01-31 14:00")),
        ("a,b\n2024/07/01 9:00:00 PM CEST,1\n", {}, times("2024-07-01 19:00")),
        ("a,b\n999,1\n-999,2\n3,3\n", {}, [999, -999, 3]),
        ("a,b\n999,1\n3,999\n", {"missing": {"b": [999]}}, [999, 3]),
        ('"a","b"\n"YES",1\nNA,2\n"NA",3e-4\n', {}, ["YES", None, "NA"]),
        ('a,b\n"Smith, J",1\nNA,2\nEU,3\n', {}, ["Smith, J", "NA", "EU"]),
        ('"a" "b"\n"1" "x, y" 5.1\n"2" NA 4\n', {}, ["x, y", None]),
        ('"a","b"\n"Fiat",21,5.1\n"Ford",22,4\n', {}, [21, 22]),
        ("   a     b\n 1.5    20 \n10.5     3\n", {}, [1.5, 10.5]),
        ('a,b\nYour age?,Why?\n"{""ImportId"":""Q1""}",x\n31,y\n45,z\n', {}, [31, 45]),
        ('a,b\n"018.8",1\n"18.8",2\n', {}, ["018.8", "18.8"]),
        ('a,b\n"345.1",1\n"345.10",2\n', {}, ["345.1", "345.10"]),
        ("a,b\n1,1\n1.0,2\n-0.0,3\n0,4\n.5,5\n0.5,6\n", {}, [1, 1, 0, 0, 0.5, 0.5]),
        ("a,b\n02/2024,1\n11/2024,2\n", {}, times("2024-02-01", "2024-11-01")),
        ("a,b\n2024/02,1\n2024 Mar,2\nApr-2024,3\n", {}, times("2024-02", "2024-03", "2024-04")),
        ('a,b\n"Saturday, 10 February 2024",1\n', {}, times("2024-02-10")),
        ('a,b\n"Sat, Feb 10th, 2024",1\n10feb2024,2\n', {}, times("2024-02-10") * 2),
        ("a,b\nx\ry,1\nz,2\n", {}, ["x y", "z"]),
        ("a,b\n24-02-2015 6.56,1\n", {}, times("2015-02-24 06:56")),
        ("a,b\n24.2.2015 16.05.09,1\n", {}, times("2015-02-24 16:05:09")),
        (
            "a,b\n2024年1月2日,1\n2024年11月30日 9:05,2\n",
            {},
            times("2024-01-02", "2024-11-30 9:05"),
        ),
        ("a,b\n2024. 1. 2.,1\n2024년 3월 4일,2\n", {}, times("2024-01-02", "2024-03-04")),
        ("a,b\nSat 13/01/2024,1\n", {}, times("2024-01-13")),
        ("a,b\nMarket 2024,1\nDecor-24,2\n", {}, ["Market 2024", "Decor-24"]),
        ("a \tb\n1  2\n3\t4\n", {"sep": r"\s+"}, [1, 3]),
        ('{"a": 1.234, "b": "x, y"}\n\n{"b": "z", "a": null}\n', {}, [1.234, None]),
        ("a,b\ne\u0301,1\né,2\n", {}, ["é", "é"]),
        ("a,b\né,1\n".encode("cp1252"), {"encoding": "cp1252"}, ["é"]),
    ],
)
def test_column_a_is_read_rightly(read, text, options, values):
    assert read(text, **options)["a"].equals(pd.Series(values))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,1\n2,2\nlost,3\n4,4\n", "'a' holds numbers.*'lost' on line 4.*missing="),
        ("a,b\nmm,kg\n1,2\n3,4\n", "'a' holds numbers.*units.*'mm' on line 2"),
        ("a,b\n" + "".join(f"{i},1\n<5,1\n" for i in range(20)), "'<5' on line 3"),
        ('a,b\n"1,234",x\n2,y\n', "'a' is ambiguous.*'1,234' on line 2.*decimal="),
        ("a;b\n1.234;x\n950;y\n", "'a' is ambiguous.*decimal="),
        ("a;b\n1,5;x\n2.5;y\n", "mixes decimal points and decimal commas"),
        ("a,b\n$1,x\n€2,y\n", "mixes units"),
        ("a,b\n01/02/2024,1\n", "'a' is ambiguous.*'01/02/2024' on line 2.*dayfirst="),
        ("a,b\n13/02/2024,1\n02/13/2024,1\n", "'02/13/2024' on line 3"),
        ("a,b\n2024-13-01,1\n", "impossible dates"),
        ("a,b\n24/01/15,1\n24/01/16,1\n", "short years"),
        ("a,b\n2024-01-31 10:15 IST,1\n", "zone.*'2024-01-31 10:15 IST'"),
        ("a,b\n2024-01-31 10:15 EST,1\n2024-01-31 11:15,1\n", "zone.*on line 3"),
        ("a,b,a\n1,2,3\n", "'a' twice"),
        ("a,b,c\n1,2,3\n1,3\n1,2,3\n", "Line 3 has 2 cells"),
        ("a,b\n1,2\n1,2,5\n1,2\n", "Line 3 has 3 cells"),
        ('a,b\n1,"x\n2,y\n', "Line 2.*quotation mark"),
        ("5.1,3.5,setosa\n4.9,3.0,setosa\n4.7,3.2,setosa\n", "Line 1 looks like data.*header=1"),
        ("a,b\né,1\n".encode("cp1252"), "UTF-8.*encoding="),
        ("a,b\nда,1\n".encode("cp1251"), "Western European.*'CSV UTF-8'"),
        ("a,b\n1,2\n".encode("utf-16-le"), "UTF-8.*encoding="),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01", "not text.*picture"),
        ('{"a": 1}\n{"a": 2\n', "Line 2 is no whole JSON record"),
        ("a,b\nx\0y,12\n\n", "zero bytes"),
        ('{"a": 1}\n[2]\n', "Record 2 has no names"),
        ("\n \n", "empty"),
        ("a,b\n", "no rows"),
    ],
)
def test_an_unclear_file_is_refused_with_its_cause(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("text", "option", "first_columns"),
    [
        ('a,b\n"1.200",x\n"2.350",y\n950,z\n', "decimal", [[1.2, 2.35, 950], [1200, 2350, 950]]),
        ("a,b\n1.200,x\n950,y\n", "decimal", [[1.2, 950], [1200, 950]]),
        ('a,b\n"1.201",x\n"2.351",y\n', "decimal", [[1.201, 2.351], [1201, 2351]]),
        ("a,b\n01/02/2024,1\n", "dayfirst", [times("2024-02-01"), times("2024-01-02")]),
        ("born,b\n25/03/55,1\n", "last_year", [times("1955-03-25"), times("2055-03-25")]),
        ("a,b\nJan-24,1\nFeb-55,2\n", "last_year", [times("2024-01", "1955-02")]),
        ("a,b\n345.1,1\n345.10,2\n", "text", [["345.1", "345.10"], [345.1, 345.1]]),
        ("a,b\n07,1\n7,2\n", "text", [["07", "7"], [7, 7]]),
        ("a,b\n1,1\n2,2\nlost,3\n", "missing", [[1, 2], ["1", "2", "lost"]]),
        ("a,b\nYES,1\nNO,NA\nNA,3\n", "missing", [["YES", "NO"], ["YES", "NO", "NA"]]),
        ("fine\tnote 0 for you\nspam\tnote 1 for you\n", "header", [["fine", "spam"], ["spam"]]),
        ("ham\tsee you\nspam\twin\nham\tok\n", "header", [["ham", "spam", "ham"], ["spam", "ham"]]),
        (" 1.5   20\n10.5    3\n", "header", [[1.5, 10.5], [10.5]]),
        ("<5,2,3\n7,4,5\n8,6,7\n", "header", []),
        ("a b\n1 2\n3 4\n", "sep", [[1, 3], ["1 2", "3 4"]]),
        ("a,b\né,1\n".encode("cp1252"), "encoding", [["é"]]),
    ],
)
def test_each_answer_to_a_question_settles_it(read, text, option, first_columns):
    with pytest.raises(Ambiguous, match=f"{option}=") as asked:
        read(text)
    assert asked.value.option == option and "=" not in asked.value.question
    for answer, column in zip(asked.value.answers.values(), first_columns):
        assert read(text, **{option: answer}).iloc[:, 0].dropna().tolist() == column


@given(st.lists(st.from_regex(r"[01]{1,3}(\.[01]{1,2})?", fullmatch=True), min_size=1, max_size=8))
def test_different_texts_are_never_merged_in_silence(tmp_path_factory, texts):
    path = tmp_path_factory.mktemp("codes") / "table.csv"
    path.write_text("a,b\n" + "".join(f"{text},x\n" for text in texts))
    with suppress(Ambiguous):
        table = data.read_table(path, header=1)
        assert table["a"].nunique() == len(set(texts)) or "same number" in table.attrs["notes"][0]


@pytest.mark.parametrize(("name", "lines"), [("t.jsonl", True), ("t.json", False)])
def test_json_records_give_the_same_table_as_a_csv(tmp_path, name, lines):
    table = data.read_table(data.path_of("penguins"))
    table.to_json(tmp_path / name, orient="records", lines=lines)
    assert_frame_equal(data.read_table(tmp_path / name), table)


def test_json_records_may_nest_and_differ(read):
    table = read('{"id": 1, "doc": {"ok": true}}\n{"id": 2, "doc": {"ok": false}, "tags": ["é"]}')
    assert table.fillna("").to_dict("list") == {
        "id": [1, 2],
        "doc.ok": [True, False],
        "tags": ["", '["é"]'],
    }


def test_a_cell_may_hold_a_whole_document(read):
    assert read(f'a,b\n"{"word " * 40_000}.",1\nshort,2\n')["a"].str.len().tolist() == [200_001, 5]


def test_a_separator_of_several_characters_is_refused(read):
    with pytest.raises(ValueError, match="sep must be one character"):
        read("a::b\n1::2\n", sep="::")


def test_columns_that_are_not_wanted_stay_as_written_and_raise_no_question(read):
    table = read("day,a,b\n01/02/2024,1,\n03/04/2024,2,07\n", only=["a", "absent"])
    assert table.fillna("gap").to_dict("list") == {
        "day": ["01/02/2024", "03/04/2024"],
        "a": [1, 2],
        "b": ["gap", "07"],
    }
    assert read("a,b\n1,2\n", only=[]).to_dict("list") == {"a": ["1"], "b": ["2"]}


def test_dates_with_no_year_are_noted(read):
    assert "no year" in read("a,b\n24-Jan,1\n3-Feb,2\n").attrs["notes"][0]


def test_an_answer_keeps_the_answers_before_it(read):
    options = {}
    for _ in range(2):
        with pytest.raises(Ambiguous) as asked:
            read("a,b\n1,x\n2,2\nlost,3\n", **options)
        options[asked.value.option] = asked.value.answers["these are gaps"]
    assert options == {"missing": {"a": ["lost"], "b": ["x"]}}


def test_a_name_alone_makes_no_dates(read):
    table = read("'date',serial,Sales to date,Sale date\n20240131,20240131,20240131,45322\n")
    assert table.iloc[0].tolist() == [pd.Timestamp("2024-01-31"), 20240131, 20240131, 45322]
    assert table.attrs["notes"] == [
        "Kept 'Sale date' as numbers. If they are dates, write 2024-01-31."
    ]


def test_long_ids_stay_distinct_beside_a_gap(read):
    ids = read("a,b\n9007199254740993,1\n9007199254740992,2\n,3\n")["a"]
    assert ids.dropna().tolist() == [9007199254740993, 9007199254740992]


def test_marks_for_a_gap_are_noted(read):
    as_gap, as_word = read("a,b\n1,NA\n?,EU\n").attrs["notes"]
    assert as_gap == "Read '?' as a gap in 'a'." and as_word.startswith("Kept 'NA' as words")


@pytest.fixture
def workbook(tmp_path):
    def workbook(rows, merged=(), name="t.xlsx"):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for block in merged:
            book.active.merge_cells(block)
        book.save(tmp_path / name)
        return tmp_path / name

    return workbook


def test_a_merged_cell_fills_its_block_unless_it_is_a_title(workbook):
    heading = [["Our study"], ["id", "Size"], [None, "left", "right"]]
    rows = [*heading, ["p1", 1, 2], [None, 3], ["p2", 5, 6], [None, 7, None]]
    table = data.read_table(workbook(rows, ["A1:C1", "A2:A3", "B2:C2", "A4:A5", "A6:A7", "B5:C5"]))
    assert table.fillna(0).to_dict("list") == {
        "id": ["p1", "p1", "p2", "p2"],
        "left": [1, 3, 5, 7],
        "right": [2, 3, 6, 0],
    }


@pytest.mark.parametrize(("stored", "right"), [("", None), ("0", None), ("4", [4])])
def test_a_formula_needs_a_stored_value(workbook, tmp_path, stored, right):
    path = tmp_path / "stored.xlsx"
    with zipfile.ZipFile(workbook([["a", "b"], [2, "=A2*2"]])) as old:
        parts = {name: old.read(name).decode() for name in old.namelist()}
    with zipfile.ZipFile(path, "w") as new:
        for name, xml in parts.items():
            new.writestr(name, re.sub("<v ?/>|<v></v>", f"<v>{stored}</v>", xml))
    if right:
        assert data.read_table(path)["b"].tolist() == right
    else:
        with pytest.raises(ValueError, match="formulas in.*B2.*no stored value"):
            data.read_table(path)


def test_a_line_break_that_a_workbook_spells_out_makes_no_new_class(workbook):
    table = data.read_table(workbook([["a", "b"], ["pass", 1], ["pass_x000D_", 2]]))
    assert table["a"].tolist() == ["pass", "pass"]


def test_stored_numbers_do_not_settle_typed_ones(workbook):
    with pytest.raises(Ambiguous, match="'1.200' on line 2"):
        data.read_table(workbook([["a", "b"], ["1.200", 0.5], ["950", 1.5]]))


def test_a_workbook_named_csv_is_told_what_it_is(workbook):
    with pytest.raises(ValueError, match="t.csv is an xlsx workbook"):
        data.read_table(workbook([["a"], [1]], name="t.csv"))


def test_a_full_disk_leaves_no_file(tmp_path, monkeypatch):
    def fill_the_disk(path, content):
        path.write_text("cut o")
        raise OSError("No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        save_new(tmp_path / "t.csv", b"cut off")
    assert not list(tmp_path.iterdir())


def test_skipped_lines_are_noted(read):
    notes = read("Survey\nday,b\nMon,2\nTue,4\nTotal,6\n\nSource: us\n").attrs["notes"]
    assert [note.split()[2] for note in notes] == ["text", "remark", "totals"]


def test_what_is_no_table_is_named(tmp_path):
    (tmp_path / "t.xlsx").write_text("a,b")
    (tmp_path / "t.xls").write_text("a,b")
    for name, message in {
        "": "folder",
        "x": "no file",
        "t.xlsx": "workbook",
        "t.xls": "xlsx",
    }.items():
        with pytest.raises(ValueError, match=message):
            data.read_table(tmp_path / name)


def test_two_sheets_with_tables_need_a_choice(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "t.xlsx") as book:
        for name in ("old", "new"):
            pd.DataFrame({name: [1.234], "b": [2]}).to_excel(book, sheet_name=name, index=False)
    with pytest.raises(Ambiguous, match="'old', 'new'.*sheet=") as asked:
        data.read_table(path)
    assert (asked.value.option, asked.value.answers) == ("sheet", {"old": "old", "new": "new"})
    assert data.read_table(path, sheet="new", decimal=",")["new"].tolist() == [1.234]


def test_the_limits_count_a_file_its_unpacked_size_and_its_cells(tmp_path, read, monkeypatch):
    monkeypatch.setattr(cells, "MAX_BYTES", 10_000)
    monkeypatch.setattr(cells, "MAX_CELLS", 100)
    with zipfile.ZipFile(path := tmp_path / "t.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", " " * 20_000)
    with pytest.raises(ValueError, match="Unpacked.*limit"):
        data.read_table(path)
    with pytest.raises(ValueError, match="t.csv takes.*limit"):
        read("a,b\n" * 5000)
    with pytest.raises(ValueError, match="100 cells at line 51"):
        read("a,b\n" + "1,2\n" * 500)
