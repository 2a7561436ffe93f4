"""CSV and TSV as people save them."""

import csv
import io
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamnb.consumers.replay.sources import Unreadable, opening, table
from streamnb.consumers.replay.sources.cells import plain_number
from streamnb.consumers.replay.sources.rows import Dialect, split_rows
from streamnb.errors import BadInput
from tests.consumers.replay.support import read, replay
from tests.data import data_file, labelled

CLEAN = "amount,city,label\n1234.5,Oslo,a\n-0.25,New York,b\n7,Oslo,a\n"
RECORDS = [
    {"amount": 1234.5, "city": "Oslo", "label": "a"},
    {"amount": -0.25, "city": "New York", "label": "b"},
    {"amount": 7, "city": "Oslo", "label": "a"},
]
HEADER, BODY = CLEAN.split("\n", 1)
SEMICOLONS = CLEAN.replace(",", ";")
SAVED = {
    "byte-order mark": "\ufeff" + CLEAN,
    "semicolons": SEMICOLONS,
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "sep line": "sep=;\n" + SEMICOLONS,
    "decimal commas": SEMICOLONS.replace(".", ","),
    "thousands points": SEMICOLONS.replace(".", ",").replace("1234", "1.234"),
    "thousands spaces": SEMICOLONS.replace(".", ",").replace("1234", "1\u202f234"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "currency": CLEAN.replace("1234.5", "$1234.50").replace("-0.25", "($0.25)"),
    "trailing minus": CLEAN.replace("-0.25", "0.25-"),
    "typographic minus": CLEAN.replace("-", "\u2212"),
    "exponents": CLEAN.replace("1234.5", "1.2345E+03").replace("7", "7e0"),
    "spaces": CLEAN.replace(",", " , "),
    "quotes and spaces": '"' + CLEAN.replace(",", '" , "').replace("\n", '"\n"')[:-1],
    "title": "Sales, by city\n\n" + CLEAN,
    "padded title": "Sales,,\n,,\n" + CLEAN,
    "export details": "# Exported: today\n# Rows,3\n" + CLEAN,
    "units": f"{HEADER}\nEUR,,\n{BODY}",
    "empty rows": CLEAN.replace("\n", "\n\n,,\n  \n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "capital label": CLEAN.replace("label", "LABEL "),
    "joined files": CLEAN.replace("7,", f"\ufeff{HEADER}\n7,"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "old Mac": CLEAN.replace("\n", "\r"),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "table.csv"


def column(path, cells, delimiter=";", **reading):
    text = f"v{delimiter}label\n" + "".join(f"{cell}{delimiter}a\n" for cell in cells)
    return [record.get("v") for record in read(path, text, **reading)]


@pytest.mark.parametrize("way", SAVED)
def test_it_reads_like_the_clean_file(path, way):
    assert read(path, SAVED[way]) == RECORDS


def test_a_file_with_no_header_takes_its_names_from_an_option(path):
    assert read(path, BODY, columns=("amount", "city", "label")) == RECORDS
    with pytest.raises(Unreadable, match="--columns"):
        read(path)
    with pytest.raises(Unreadable, match=r"names 2 columns, but the rows of .* have 3"):
        read(path, columns=("amount", "label"))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["15838", "07919"], ["15838", "07919"]),
        (["1.5", "NA", "?", "-", "null", "#DIV/0!", "None", ""], [1.5] + [None] * 7),
        (["red", "None", "N/A", "?", "645"], ["red", "None", None, None, "645"]),
        (["EU", "NA", "US", "NULL"], ["EU", "NA", "US", None]),
        (["what are you doing today", "?"], ["what are you doing today", "?"]),
        (["TRUE", "false", "Falsch"], [True, False, False]),
        (["yes", "no"], ["yes", "no"]),
        (["1", "2", "about 3", "4"], [1, 2, "about 3", 4]),
        (["1_000", "0x10", "10.0.0.1"], ["1_000", "0x10", "10.0.0.1"]),
        (["12345678901234567890", "15 %", "１２"], [12345678901234567890, 15, 12]),
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1,234", "1,23,456.5"], [1234, 123456.5]),
        (["cafe\u0301"], ["café"]),
        (["01/02/2024", "31/01/2024"], ["2024-02-01", "2024-01-31"]),
        (["1/2/2024", "1/31/2024 3:04 PM"], ["2024-01-02", "2024-01-31T15:04:00"]),
        (["01.02.2024", "01.02.2024 08:30"], ["2024-02-01", "2024-02-01T08:30:00"]),
        (["1 May 2024", "3 June 2024"], ["2024-05-01", "2024-06-03"]),
        (["2024/01/31"], ["2024-01-31"]),
    ],
)
def test_a_column_is_read_as_what_it_holds(path, cells, values):
    assert repr(column(path, cells)) == repr(values)


def test_options_overrule_what_a_column_seems_to_hold(path):
    assert column(path, ["15838"], text_columns=("v",)) == ["15838"]
    assert column(path, ["NA", "-999", "x"], missing=("-999",)) == ["NA", None, "x"]
    assert column(path, ["08", "12", "Yes"], numbers_only=True) == [8, 12, True]


def test_an_ambiguous_number_is_not_guessed(path):
    with pytest.raises(Unreadable, match=r"line 3: '1,234' in column 'v' can be 1234 or 1.234"):
        column(path, ["5", "1,234"])
    assert column(path, ["1,234"], decimal=",") == [1.234]
    assert column(path, ['"1,234"'], ",") == [1234]
    assert read(path, "v;w;label\n1.234;0,5;a\n")[0]["v"] == 1234


@pytest.mark.parametrize(
    ("cell", "date_format", "meant"),
    [
        ("01/02/2024", "day-first", "2024-02-01"),
        ("01/02/2024", "month-first", "2024-01-02"),
        ("01/02/2024", "%d/%m/%Y", "2024-02-01"),
        ("45292.5", "spreadsheet", "2024-01-01T12:00:00"),
        ("45292.5", "epoch", "45292.5"),
    ],
)
def test_an_ambiguous_time_is_not_guessed(path, cell, date_format, meant):
    with pytest.raises(Unreadable, match="give --date-format"):
        column(path, [cell], settings={"time": "v"})
    assert column(path, [cell], settings={"time": "v"}, date_format=date_format) == [meant]


def test_what_comes_after_the_sample_is_read_rightly_too(path, monkeypatch):
    monkeypatch.setattr(opening, "CHUNK_BYTES", 16)
    monkeypatch.setattr(table, "SAMPLE_LINES", 5)
    late = column(path, ["1"] * 30 + ["07919", "2,5", "1,234", "n/a"])[30:]
    assert late == ["07919", 2.5, 1.234, None]
    assert column(path, ["unknown"] * 30 + ["mobile"])[29:] == ["unknown", "mobile"]
    text = "label\ttext\n" + "a\tplain\n" * 30 + 'a\t"open\nb\tbetween\na\tclose"\n'
    assert [r["text"] for r in read(path, text)[30:]] == ['"open', "between", 'close"']


def test_a_bad_row_is_named_and_costs_only_itself(tmp_path):
    rows = ["1,2,a", '"two\nlines",2,b', "1,2", '1,"2,a', "3,4,b", "1,2,a,9", '5,"6",a', "7,8,b"]
    (tmp_path / "t.csv").write_text("\n".join(["x,y,label", *rows]))
    summary = replay(tmp_path / "t.csv", model="categorical")
    assert summary["labelled"] == 5
    assert [(reject["line"], reject["reason"][:20]) for reject in summary["first_rejected"]] == [
        (5, "the row has 2 values"),
        (6, "a quote is opened an"),
        (8, "the row has 4 values"),
    ]


def test_an_unclosed_quote_does_not_hold_the_whole_file(path):
    records = read(path, 'text,label\n"open,a\n' + ("word " * 200 + ",b\n") * 2500)
    assert isinstance(records[0], BadInput)
    assert [record["label"] for record in records[1:]] == ["b"] * 2500


@pytest.mark.parametrize("text", ["\n\ufeff\n", "sep=;\n"])
def test_a_file_with_no_readable_row_is_refused(path, text):
    with pytest.raises(Unreadable, match="no row that can be read"):
        read(path, text)


def test_a_number_can_be_named_as_missing(path):
    records = read(path, "v,label\n-999,a\n2.5,b\n -999 ,a\n999,b\n", missing=("-999",))
    assert [record.get("v") for record in records] == [None, 2.5, None, 999]


def test_repeated_and_empty_names_lose_no_column(path):
    assert read(path, ",v,v,,label\n0,1,2,3,a\n") == [
        {"v": 1, "v (2)": 2, "column 4": 3, "label": "a"}
    ]


@given(st.floats(allow_nan=False, allow_infinity=False), st.integers(1, 18))
def test_numbers_are_read_exactly_as_python_reads_them(number, digits):
    for text in (f"{number:.{digits}e}", f"{math.fmod(number, 1e6):.{digits}f}"):
        assert repr(plain_number(text, ".", False)) == repr(float(text))
        assert repr(plain_number(text.replace(".", ","), ",", False)) == repr(float(text))


@given(st.lists(st.lists(st.text('a,"\n'), min_size=2, max_size=2)), st.integers(1, 5))
def test_well_quoted_rows_survive_any_cut_into_blocks(rows, size):
    written = io.StringIO()
    csv.writer(written).writerows(rows)
    lines = written.getvalue().splitlines(keepends=True)
    blocks = [lines[start : start + size] for start in range(0, len(lines), size)]
    assert [row for found, _ in split_rows(blocks, Dialect(",")) for row in found] == rows


def test_the_raw_text_messages_are_all_read():
    records = read(data_file("raw/SMSSpamCollection.txt"), columns=("label", "text"))
    expected = [(x["text"].strip(), y) for x, y in labelled("sms_spam")]
    assert [(record["text"], record["label"]) for record in records] == expected


def test_the_raw_census_rows_are_all_read():
    expected = labelled("adult")[32_561:][:2000]
    records = read(data_file("raw/adult-test-head.csv"), columns=(*expected[0][0], "label"))
    assert records == [x | {"label": f"{y}."} for x, y in expected]
