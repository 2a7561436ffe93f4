import bz2
import datetime
import gzip
import io
import json
import lzma
import zipfile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from streamnb.consumers.replay.sources import opening
from tests.consumers.replay.support import jsonl, lines_of, read, refusal, replay, stream, table

try:
    from compression import zstd
except ImportError:
    from backports import zstd


def zipped(data):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("export/log", data)
    return file.getvalue()


@pytest.mark.parametrize("model", ["auto", "categorical"])
def test_one_table_has_one_digest_in_every_format(tmp_path, model):
    records = [
        record
        | {
            "id": n,
            "amount": [12, 0.1 + 0.2, -3.5e-9, None][n % 4],
            "count": None if n % 7 == 0 else n % 5,
            "zip": f"{n * 7919 % 30 * 3000:05d}",
            "note": ['say "hi", then\ngo', "645", "café au lait", "true", ""][n % 5],
            "member": n % 3 == 0,
            "day": f"2024-01-{n % 28 + 1:02d}",
        }
        for n, record in enumerate(stream(200))
    ]
    frame = pd.DataFrame(records, index=[n * n for n in range(200)])
    frame.assign(day=frame["day"].map(datetime.date.fromisoformat)).to_parquet(tmp_path / "parquet")
    frame.to_csv(tmp_path / "pandas.csv")
    (tmp_path / "array").write_text(json.dumps(records))
    (tmp_path / "indented").write_text(json.dumps(records, indent=2))
    (tmp_path / "jq").write_text("\n".join(json.dumps(record, indent=2) for record in records))
    jsonl(tmp_path / "lines", records)
    table(tmp_path / "commas", records)
    table(tmp_path / "tabs", records, delimiter="\t")
    found = {file.name: replay(file, model=model) for file in sorted(tmp_path.iterdir())}
    assert {name: (s["labelled"], s["digest"]) for name, s in found.items()} == dict.fromkeys(
        found, (200, found["lines"]["digest"])
    )


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress, zstd.compress])
@pytest.mark.parametrize("write", [jsonl, table, lambda p, r: pd.DataFrame(r).to_parquet(p)])
def test_any_format_may_be_compressed_or_piped(tmp_path, pack, write):
    records = stream(40)
    write(tmp_path / "plain", records)
    packed = pack((tmp_path / "plain").read_bytes())
    assert read(tmp_path / "packed", packed) == records
    assert replay("-", input=packed)["digest"] == replay(tmp_path / "plain")["digest"]


def test_a_zip_of_one_file_is_read_and_a_broken_workbook_is_named(tmp_path):
    assert read(tmp_path / "a.zip", zipped("x,label\n1,a\n")) == [{"x": 1, "label": "a"}]
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w") as archive:
        archive.writestr("[Content_Types].xml", "")
    assert "not a readable workbook" in refusal(tmp_path / "a.xlsx")


def test_several_files_are_one_stream(tmp_path):
    records = stream(90)
    shouted = [{name.upper(): value for name, value in r.items()} for r in records[60:]]
    parts = [
        jsonl(tmp_path / "a", records[:30]),
        table(tmp_path / "b", records[30:60]),
        table(tmp_path / "c", shouted, delimiter=";"),
    ]
    assert replay(*parts)["digest"] == replay(jsonl(tmp_path / "all", records))["digest"]


def test_a_table_is_read_like_the_records_that_the_model_knows(tmp_path):
    records = [r | {"zip": "15838" if n % 2 else "07919"} for n, r in enumerate(stream(40))]
    parts = table(tmp_path / "a", records[:39]), table(tmp_path / "b", records[39:])
    whole = replay(jsonl(tmp_path / "all", records), model="categorical")["digest"]
    assert replay(*parts, model="categorical")["digest"] == whole


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_line_ends_may_fall_between_chunks(tmp_path, monkeypatch, end):
    monkeypatch.setattr(opening, "CHUNK_BYTES", 7)
    text = "\ufeff" + end.join(map(json.dumps, stream(30)))
    (tmp_path / "log").write_bytes(text.encode())
    replay(tmp_path / "log", "--predictions", tmp_path / "out")
    assert [p["source"]["line"] for p in lines_of(tmp_path / "out")] == list(range(1, 31))


def test_kcat_gives_positions_keys_and_times(tmp_path):
    def message(offset, key, payload, seconds):
        head = {"topic": "t", "partition": 0, "offset": offset, "tstype": "create"}
        return head | {"ts": 1_700_000_000_000 + 1000 * seconds, "key": key, "payload": payload}

    messages = [message(n, f"k{n}", json.dumps({"x": n}), n) for n in range(20)]
    messages[3:3] = [message(90, "k1", '{"label": "a"}', 2), message(91, "k", None, 2)]
    messages.append(message(92, None, "{broken", 20))
    options = ["--id-from-key", "--label-wait", "10s", "--predictions", tmp_path / "out"]
    summary = replay(jsonl(tmp_path / "dump", messages), *options)
    assert [summary[name] for name in ("labelled", "skipped", "rejected")] == [1, 1, 1]
    assert summary["counts"]["expired"] > 0
    assert summary["first_rejected"][0].items() >= {"line": 23, "offset": 92}.items()
    last = lines_of(tmp_path / "out")[-1]
    assert (last["id"], last["source"]) == ("k19", {"topic": "t", "partition": 0, "offset": 19})


def test_a_dump_of_change_events_reads_like_their_topic(tmp_path):
    rows = [record | {"id": n} for n, record in enumerate(stream(30))]
    changes = [{"op": "c", "after": row} for row in rows]
    changes[5:5] = [{"op": "d", "before": rows[0]}, {"op": "u", "before": rows[0]}]
    head = {"topic": "t", "partition": 0, "offset": 0}
    dumps = [changes, [head | {"payload": json.dumps(change)} for change in changes]]
    expected = replay(jsonl(tmp_path / "rows", rows))["digest"]
    for dump in dumps:
        summary = replay(jsonl(tmp_path / "dump", dump))
        assert (summary["digest"], summary["skipped"], summary["rejected"]) == (expected, 1, 1)


def test_parquet_types_become_plain_values(tmp_path):
    columns = {
        "small": pa.array([0.1], pa.float32()),
        "at": pa.array([1_700_000_000_000_000_123], pa.timestamp("ns")),
        "took": pa.array([1500], pa.duration("ms")),
        "tags": pa.array([[("a", 1)]], pa.map_(pa.string(), pa.int8())),
        "Label": pa.array(["a"]).dictionary_encode(),
    }
    pq.write_table(pa.table(columns), tmp_path / "t")
    at = datetime.datetime(2023, 11, 14, 22, 13, 20)
    assert read(tmp_path / "t") == [
        {"small": 0.1, "at": at, "took": 1.5, "tags": {"a": 1}, "label": "a"}
    ]
    (tmp_path / "cut").write_bytes((tmp_path / "t").read_bytes()[:-20])
    assert "not readable Parquet" in refusal(tmp_path / "cut")


def test_a_broken_array_names_its_item(tmp_path):
    (tmp_path / "log").write_text('[{"x": 1, "label": "a"},\n{"x": 2, "label": "b"},\n{"x": ')
    assert "item 3: the JSON is broken" in refusal(tmp_path / "log")
    (tmp_path / "log").write_text('[{"x": 1, "label": "a"},\n{"x": 2, "label": "b"},\n')
    assert "cut short after item 2" in refusal(tmp_path / "log")


def test_an_array_may_hold_what_python_writes(tmp_path):
    records = [{"x": float("nan"), "y": 10**30, "label": "a"}, [1], *stream(300)]
    (tmp_path / "array").write_text(json.dumps(records))
    found = [replay(path) for path in (tmp_path / "array", jsonl(tmp_path / "lines", records))]
    assert [(each["rejected"], each["digest"]) for each in found] == [(1, found[1]["digest"])] * 2


@pytest.mark.parametrize("first", ["[INFO] started", '[{"x": 1}]', "{", "// exported today"])
def test_a_bad_first_line_does_not_hide_json_lines(tmp_path, first):
    text = jsonl(tmp_path / "log", stream(20)).read_text()
    assert read(tmp_path / "log", f"{first}\n{text}")[1:] == stream(20)


def test_a_wrong_encoding_is_named_and_the_right_one_reads(tmp_path):
    text, records = "ville,label\nOrléans,a\nNîmes,b\n", [{"ville": "Orléans", "label": "a"}]
    for encoding in ("cp1252", "utf-16"):
        assert read(tmp_path / "t", text.encode(encoding), encoding=encoding)[:1] == records
        assert "--encoding" in refusal(tmp_path / "t", model="categorical")
