"""A table that goes to the model by columns gives what its rows give as dicts."""

import json
import math
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from streamnb import Engine, GaussianNB
from streamnb.consumers.replay.sources import Files, ReadContext, rows
from streamnb.engine.block import BlockRow, as_record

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


@pytest.mark.parametrize("suffix", ["csv", "parquet", "arrow"])
@pytest.mark.parametrize(
    ("model", "options"),
    [*(("gaussian", each) for each in OPTIONS), ("auto", OPTIONS[1]), ("categorical", OPTIONS[0])],
)
def test_columns_give_what_dicts_give(tmp_path, monkeypatch, suffix, model, options):
    log = written(tmp_path / f"log.{suffix}", messy(2600))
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
