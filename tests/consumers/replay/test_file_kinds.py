"""Workbooks, Arrow and Parquet, and the kinds of file that are only named."""

import datetime
import gzip
import json

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest

from tests.consumers.replay.support import jsonl, read, refusal, replay, stream


def test_a_frame_has_one_digest_however_it_is_saved(tmp_path):
    frame = pd.DataFrame(stream(60)).assign(
        at=pd.date_range("2024-01-31", periods=60, freq="5400500ms"),
        day=pd.date_range("2024-01-31", periods=60),
        zip=["07919", "15838"] * 30,
        member=[True, False, False] * 20,
        id=[*range(59), None],
        label=[0, 1, None] * 20,
    )
    frame.to_csv(tmp_path / "csv", index=False)
    frame.to_csv(tmp_path / "spaces", index=False, sep=" ", na_rep="NaN")
    frame.to_parquet(tmp_path / "parquet")
    frame.to_feather(tmp_path / "feather")
    frame.to_excel(tmp_path / "book.xlsx", index=False)
    frame.to_json(tmp_path / "lines", orient="records", lines=True, date_format="iso")
    table = pa.Table.from_pandas(frame)
    with pa.ipc.new_stream(str(tmp_path / "stream"), table.schema) as writer:
        writer.write_table(table, max_chunksize=7)
    found = {file.name: replay(file, model="categorical") for file in tmp_path.iterdir()}
    digest = found["parquet"]["digest"]
    assert {name: (list(s["classes"]), s["digest"]) for name, s in found.items()} == dict.fromkeys(
        found, (["0", "1"], digest)
    )
    for name in ("book.xlsx", "feather"):
        data = (tmp_path / name).read_bytes()
        for piped in (data, gzip.compress(data)):
            assert replay("-", input=piped, model="categorical")["digest"] == digest


def test_a_sheet_is_read_below_its_title_and_a_bad_row_is_named(tmp_path):
    book = openpyxl.Workbook()
    book.create_sheet("Empty")
    sheet = book.active
    sheet["B2"] = "Sales"
    for number, row in enumerate([["x", "Label"], [1.234, "a"], ["N/A", "b"], ["oops", "a"]], 4):
        sheet.cell(number, 2, row[0])
        sheet.cell(number, 3, row[1])
    book.save(tmp_path / "a.xlsx")
    assert read(tmp_path / "a.xlsx", decimal=",", numbers_only=True)[:2] == [
        {"x": 1.234, "label": "a"},
        {"label": "b"},
    ]
    assert replay(tmp_path / "a.xlsx")["first_rejected"][0]["row"] == 7

    book.create_sheet("Notes")["A1"] = "by Ann"
    book.save(tmp_path / "a.xlsx")
    assert "the sheets 'Sheet', 'Notes': name one with --sheet" in refusal(tmp_path / "a.xlsx")
    assert replay(tmp_path / "a.xlsx", "--sheet", "Sheet")["labelled"] == 2
    assert "no sheet 'S'" in refusal(tmp_path / "a.xlsx", "--sheet", "S")


def test_parquet_times_at_the_ends_of_the_calendar(tmp_path):
    last = datetime.datetime(9999, 12, 31)
    table = pa.table({"until": pa.array([last], pa.timestamp("us")), "label": ["a"]})
    pq.write_table(table, tmp_path / "t", use_deprecated_int96_timestamps=True, store_schema=False)
    assert read(tmp_path / "t") == [{"until": last, "label": "a"}]

    table = pa.table({"until": pa.array([2**31 - 1, 0], pa.date32()), "label": ["a", "b"]})
    pq.write_table(table, tmp_path / "t")
    assert read(tmp_path / "t", settings={"ignore": ("until",)}) == [{"label": "a"}, {"label": "b"}]
    assert [r["until"] for r in read(tmp_path / "t")] == [None, datetime.date(1970, 1, 1)]
    assert replay(tmp_path / "t", model="auto")["read_as_missing"] == {"infinity": 1}


@pytest.mark.parametrize("write", [pq.write_table, pa.feather.write_feather])
def test_nested_values_are_as_plain_as_those_at_the_top(tmp_path, write):
    kinds = {"at": pa.timestamp("ns"), "clock": pa.time64("ns"), "took": pa.duration("ns")}
    step = {"at": 1_000_000_123, "clock": 1_123, "took": 1_500_000_000, "share": 0.1}
    steps = pa.array([None, [], [step, None]], pa.list_(pa.struct(kinds | {"share": pa.float32()})))
    seen = pa.array([None, [], [("a", 1_123)]], pa.map_(pa.string(), pa.timestamp("ns")))
    write(pa.table({"steps": steps, "seen": seen, "label": ["a"] * 3}), tmp_path / "t")
    records = read(tmp_path / "t")
    assert [bool(record["steps"] or record["seen"]) for record in records] == [False, False, True]
    at, clock = datetime.datetime(1970, 1, 1, 0, 0, 1), datetime.time(0, 0, 0, 1)
    # By repr, since a pandas Timestamp would be equal.
    assert repr(records[2]["steps"]) == repr(
        [{"at": at, "clock": clock, "took": 1.5, "share": 0.1}, None]
    )
    assert repr(records[2]["seen"]) == repr({"a": datetime.datetime(1970, 1, 1, 0, 0, 0, 1)})


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("% Irises\n%\n\n@RELATION iris\n@attribute a numeric\n@data\n1,x\n", "an ARFF file"),
        ("+1 1:0.7 3:-1\n-1 2:0.5\n", "a libsvm file"),
        ("2 qid:1 1:0.7\n", "a libsvm file"),
        ("1 |text free money\n-1 |text hello\n", "a Vowpal Wabbit file"),
        ("0 | price:.23 sqft:.25\n1 2 'second | price:.18\n", "a Vowpal Wabbit file"),
        ("1 1.0 zebra|a x:0.1 y |b z\n", "a Vowpal Wabbit file"),
        ("__label__spam free, money\n__label__ham hello\n", "a fastText file"),
        ('<?xml version="1.0"?>\n<rows/>\n', "XML"),
        ("SQLite format 3\0" + "\0" * 200, "an SQLite database"),
        (json.dumps({"count": 9, "data": stream(9)}), "wraps the array 'data'"),
        (json.dumps({"data": stream(900)}, indent=2), "wraps the array 'data'"),
        ('{"rows": [\n{"x": 1, "label": "a"},\n{"x": 2, "label": "b"}\n]}', "the array 'rows'"),
        (json.dumps({"data": [{"x": "word " * 999}] * 2000}), "wraps the array 'data'"),
        (pd.DataFrame(stream(9)).to_json(), "orient='records'"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_is_not_read_is_named(tmp_path, text, named):
    (tmp_path / "file").write_text(text)
    assert named in refusal(tmp_path / "file")


def test_records_that_hold_arrays_are_no_wrapper(tmp_path):
    record = {"items": [{"x": 1}, {"x": 2}] * 2000, "label": "a"}
    for records in ([record], [{"items": record["items"]}, record]):
        assert read(jsonl(tmp_path / "log", records)) == records


def test_a_huge_first_record_costs_only_itself(tmp_path):
    log = jsonl(tmp_path / "log", [{"text": "word " * 2_000_000}, *stream(9)])
    assert read(log)[1:] == stream(9)
