"""A table that goes to the model by columns gives what its rows give as dicts."""

import json
import math
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from streamnb import Engine, GaussianNB
from streamnb.consumers.replay.sources import Files, ReadContext, rows
from streamnb.consumers.replay.sources.json_lines import columns_of, decoded
from streamnb.engine.block import BlockRow, as_record
from streamnb.models import MODELS

from .support import read, replay, run, table

ODD = [None, math.nan, 0.0, -0.0, 1e99]
OPTIONS = [
    ["--ignore", "key,at,w"],
    ["--id", "key", "--time", "at", "--weight", "w", "--keep", "x,n", "--reasons", "2"],
    ["--id", "key", "--time", "at", "--delay", "7", "--default-label", "c0", "--label-wait", "90s"],
    ["--ignore", "key,at", "--miss-cost", "w", "--false-alarm-cost", "1", "--half-life", "300"],
]


def messy(count):
    """With gaps, bare labels, repeated ids, a late column and numbers that a model refuses."""
    chance, records = random.Random(0), []
    for number in range(count):
        c = chance.randrange(2)
        features = {
            "x": chance.choice(ODD) if chance.random() < 0.05 else round(chance.gauss(c, 1), 3),
            "n": None if chance.random() < 0.05 else chance.randrange(-3, 4 + c),
            "flag": None if chance.random() < 0.05 else chance.random() < 0.3 + 0.3 * c,
            "late": chance.gauss(c, 1) if number > count * 0.9 else None,
        }
        if number == count - 20:
            features["x"] = math.inf
        if chance.random() < 0.02:
            features = dict.fromkeys(features)
        roles = {"key": chance.randrange(3 * count), "at": 1_700_000_000 + number}
        roles["w"] = chance.choice([2.5, 0.0, None, -1.0] + [1.0] * 4)
        records.append({**roles, **features, "label": chance.choice([f"c{c}"] * 9 + [None])})
    return records


def written(path, records):
    if path.suffix == ".csv":
        return table(path, records)
    if path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return path
    columns = pa.Table.from_pylist(records)
    if path.suffix == ".parquet":
        pq.write_table(columns, path, row_group_size=1001)
    else:
        with pa.ipc.new_file(path, columns.schema) as file:
            file.write_table(columns, 1001)
    return path


def results(log, folder, model, options):
    saved, outputs = folder / "model.snb", [folder / name for name in ("a.csv", "b.jsonl", "c.csv")]
    files = ["--save", saved, "--predictions", outputs[0], "--rejects", outputs[1]]
    replayed = run("replay", log, "--model", model, "--json", *files, *options)
    assert replayed.exit_code == 0, replayed.stderr
    summary = json.loads(replayed.stdout)
    del summary["seconds"], summary["records_per_second"]
    assert summary["scored"] > 1000
    assert summary["digest"]
    predicted = run("predict", saved, log, "--output", outputs[2], "--keep", "n")
    assert predicted.exit_code == 0, predicted.stderr
    return summary, replayed.stderr, predicted.stderr, [path.read_text() for path in outputs]


def with_text(records):
    """Words, codes, empty texts, times in two spellings, and here and there a list of tags."""
    chance = random.Random(1)
    for number, record in enumerate(records):
        if record["x"] is not None:
            own = record["label"] or "none"
            record["n"] = abs(record["n"] or 0)
            record["x"] = abs(record["x"])
            record["note"] = chance.choice(["", None, f"{own} again", f"{own} and w{number % 900}"])
            record["code"] = chance.choice([own, "other", None])
            record["seen"] = f"2026-01-0{number % 3 + 1} 10:00:00" + chance.choice(["", "+01:00"])
            record["tags"] = [own, "b"] if number % 700 == 699 else None
    return [dict.fromkeys(["note", "code", "seen", "tags"]) | record for record in records]


@pytest.mark.parametrize("suffix", ["csv", "parquet", "arrow", "jsonl"])
@pytest.mark.parametrize(
    ("model", "options"),
    [
        *(("gaussian", each) for each in OPTIONS),
        *(("auto", each) for each in OPTIONS[1:3]),
        ("categorical", OPTIONS[1]),
    ],
)
def test_columns_of_numbers_give_what_dicts_give(tmp_path, monkeypatch, suffix, model, options):
    log = written(tmp_path / f"log.{suffix}", messy(2600))
    assert_columns_give_what_dicts_give(log, tmp_path, monkeypatch, model, options)


@pytest.mark.parametrize("suffix", ["csv", "parquet", "jsonl"])
@pytest.mark.parametrize(
    ("model", "options"),
    [
        *((model, OPTIONS[1]) for model in MODELS if model != "gaussian"),
        ("auto", OPTIONS[2]),
    ],
)
def test_columns_of_text_give_what_dicts_give(tmp_path, monkeypatch, suffix, model, options):
    log = written(tmp_path / f"log.{suffix}", with_text(messy(2600)))
    assert_columns_give_what_dicts_give(log, tmp_path, monkeypatch, model, options)


def assert_columns_give_what_dicts_give(log, tmp_path, monkeypatch, model, options):
    by_columns = results(log, tmp_path, model, options)
    batches, seen = Files.__iter__, set()

    def as_dicts(files):
        for batch in batches(files):
            seen.update(map(type, batch.items))
            batch.items = list(map(as_record, batch.items))
            yield batch

    monkeypatch.setattr(Files, "__iter__", as_dicts)
    assert results(log, tmp_path, model, options) == by_columns
    assert BlockRow in seen


@pytest.mark.parametrize("suffix", ["parquet", "arrow"])
def test_a_block_holds_each_value_as_it_was_stored(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr("streamnb.consumers.replay.sources.columnar.CELLS_PER_BATCH", 9 * 13)
    records = [each | {"big": 2**53 + n % 50 - 40} for n, each in enumerate(messy(300))]
    assert repr(read(written(tmp_path / f"log.{suffix}", records))) == repr(records)


@pytest.mark.parametrize("delimiter", [",", "\t", ";"])
@pytest.mark.parametrize("numbers_only", [False, True])
def test_plain_lines_are_read_as_the_csv_module_splits_them(
    tmp_path, monkeypatch, delimiter, numbers_only
):
    chance = random.Random(1)
    cells = ["1", "-0", "-0.0", " 2.5", "3 ", "", "NA", "007", "1.5e3", "1e3", "é", "9" * 17, "+"]
    cells += ["0.12345678901234567", "true", "Total", "---", "a", "#", "\xa0", "$4", "\x00"]
    lines = [delimiter.join(["a", "b", "label"]) + "\n"]
    lines += [f"{n}.5{delimiter}{n}{delimiter}c{n % 2}\n" for n in range(9000)]
    for _ in range(5000):
        row = chance.choices(cells, k=chance.choice([3] * 12 + [0, 1, 2, 4]))
        lines.append(delimiter.join(row) + chance.choice(["\n", "\r\n", "\r"]))
    path = tmp_path / "log.csv"
    path.write_bytes("".join([*lines, lines[0], "1"]).encode())

    def everything():
        reading, found, were_whole = ReadContext(numbers_only=numbers_only), [], False
        for batch in Files([str(path)], reading):
            were_whole |= batch.split is not None
            for index, number in enumerate(batch.numbers):
                found.append((number, batch.cell(index, "b"), repr(batch.record(index))))
        return were_whole, found, reading

    were_whole, *plain = everything()
    monkeypatch.setattr(rows.Dialect, "are_plain", lambda self, lines: False)
    assert were_whole
    assert everything() == (False, *plain)


def test_long_numbers_in_a_table_are_read_to_the_last_bit(tmp_path):
    chance = random.Random(3)
    cells = [repr(chance.gauss(0, 1) * 10.0 ** chance.randint(-300, 300)) for _ in range(3000)]
    cells = [cell for cell in cells if "." in cell]
    cells += ["+1.5e3", ".12345678901234567", "1.e5", "01.5e1", "1.0e400", "4.9e-324", "-0.0e0"]
    cells += ["9007199254740993.0", "0." + "3" * 390]
    (path := tmp_path / "log.csv").write_text("x,label\n" + "".join(f"{c},a\n" for c in cells))
    assert [repr(record["x"]) for record in read(path)] == [repr(float(cell)) for cell in cells]


def test_late_labels_join_alike_wherever_a_batch_ends(tmp_path, monkeypatch):
    chance = random.Random(2)
    events = [{"id": n, "at": n + chance.gauss(0, 4), "x": chance.random()} for n in range(300)]
    labels = [{"id": n, "at": n + 15, "label": chance.choice("ab")} for n in range(300)]
    log, late = written(tmp_path / "log.parquet", events), table(tmp_path / "late.csv", labels)
    digests = set()
    for cells in (3, 20, 1000):
        monkeypatch.setattr("streamnb.consumers.replay.sources.columnar.CELLS_PER_BATCH", cells)
        digests.add(replay(log, "--labels", late, "--time", "at")["digest"])
    assert len(digests) == 1


def test_a_row_of_numbers_is_learned_as_its_dict_is(tmp_path):
    log = written(tmp_path / "log.parquet", messy(200))
    engines = [Engine(GaussianNB(), id="key") for _ in range(2)]
    for batch in Files([str(log)], ReadContext()):
        for row in batch.items:
            one, other = engines[0].process(row), engines[1].process(as_record(row))
            assert repr((one.entry, one.to_dict())) == repr((other.entry, other.to_dict()))
    assert engines[0].digest() == engines[1].digest()


@pytest.mark.parametrize("model", ["multinomial", "bernoulli", "categorical"])
def test_a_correction_that_closes_a_columns_slot_leaves_later_rows_right(tmp_path, model):
    events = [("a", 1, None), ("b", None, 1), ("b", None, 1), ("a", None, 1)]
    records = [{"id": n, "x": x, "y": y, "label": c} for n, (c, x, y) in enumerate(events)]
    records += [{"id": 9, "x": 1, "label": None}, {"id": 0, "label": "b"}]
    records += [{"id": n, "x": 1, "label": "a"} for n in (10, 11)]
    engines = [Engine(MODELS[model]()) for _ in range(2)]
    for batch in Files([str(written(tmp_path / "log.parquet", records))], ReadContext()):
        for engine, items in zip(engines, [batch.items, map(as_record, batch.items)], strict=True):
            for item in items:
                engine.process(item)
    assert engines[0].stats()["counts"]["corrected"] == 1
    assert engines[0].digest() == engines[1].digest()


@pytest.mark.parametrize("seed", range(3))
def test_json_lines_in_a_block_are_what_each_line_gives_alone(tmp_path, seed):
    chance = random.Random(seed)
    values = ["1", "-0.0", "2.5", "null", "true", '""', '"\\u00e9"', "9" * 30, "1e400", "NaN"]
    values += ["[1, [2]]", '{"a": null}', '"\\ud800"', '"\udcff"', "[" * 5000 + "]" * 5000]
    odd = ["{}", "[1]", "7", '{"a": 1', '{"b": 1, "a": 2}', '{"a": 1, "a": 2}', '{"\\u0061": 3}']
    odd += ['{"a": 1, "c": 2}', '{"a": 1} x', '\ufeff{"a": 1}']
    odd += ['{"topic": "t", "partition": 0, "offset": 0, "payload": null}']
    lines = []
    for number in range(20_000):
        value = chance.choice(values) if chance.random() < 0.03 else number
        line = f'{{"a": {number / 4}, "b": {value}, "label": "c{number % 2}"}}'
        lines.append(chance.choice(odd) if number > 9 and chance.random() < 0.03 else line)
    lines = [line.encode("utf-8", "surrogateescape") + b"\n" for line in lines]
    (path := tmp_path / "log.jsonl").write_bytes(b"".join(lines))

    def spelled(record):
        return repr(sorted(record.items()) if type(record) is dict else record)

    items = [item for batch in Files([str(path)], ReadContext()) for item in batch.items]
    assert sum(type(item) is BlockRow for item in items) > len(lines) / 2
    assert [spelled(as_record(item)) for item in items] == [spelled(decoded(x)) for x in lines]


@pytest.mark.parametrize("name", ['a"b', "a\\b", "a\nb", "", "é", "column_1", "__class__"])
def test_json_lines_keep_any_name_of_a_field(tmp_path, name):
    records = [{name: number, "label": "a"} for number in range(50)]
    assert read(written(tmp_path / "log.jsonl", records)) == records


def test_a_few_wide_lines_do_not_make_a_block_of_many_short_ones():
    wide = {f"f{number}": 1 for number in range(1000)}
    lines = [json.dumps(wide if number % 2000 == 0 else {}).encode() for number in range(10_000)]
    assert columns_of(lines, ()) == ()
    assert columns_of(lines[::2000] * 2, ()) == tuple(wide)


def test_parquet_text_is_read_alike_whether_or_not_it_repeats(tmp_path):
    texts = ["a", None, "", "b"] * 2000 + [f"text {number}" for number in range(9000)]
    records = [{"x": text, "y": texts[n % 4], "label": "a"} for n, text in enumerate(texts)]
    pq.write_table(pa.Table.from_pylist(records), path := tmp_path / "log.parquet", 8000)
    assert read(path) == records
