import csv
import gzip
import io
import json
import tracemalloc

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from streamnb import GaussianNB, load, save
from streamnb.consumers.replay.predictions import parquet
from tests.consumers.replay.support import jsonl, lines_of, replay, run, stream, table


@pytest.fixture(params=["gaussian", "auto"])
def model(request, tmp_path):
    path = tmp_path / "model.snb"
    replay(jsonl(tmp_path / "log", stream(600, classes=4)), "--save", path, model=request.param)
    return path


def predict(*arguments, **details):
    result = run("predict", *arguments, **details)
    assert result.exit_code == 0, result.stderr
    return result


def rows_of(result, **dialect):
    return list(csv.DictReader(io.StringIO(result.stdout_bytes.decode(), newline=""), **dialect))


def new_records(count=40):
    return [{"id": f"n{n}", **record} for n, record in enumerate(stream(count, 4, seed=1))]


def test_every_format_holds_what_python_predicts_and_nothing_is_learned(model, tmp_path):
    records, before = new_records(), model.read_bytes()
    engine = load(model)
    expected = [(r["id"], engine.predict_one(r), engine.predict_proba_one(r)) for r in records]
    pq.write_table(pa.Table.from_pylist(records), tmp_path / "new.parquet")
    inputs = [table(tmp_path / "new.csv", records), jsonl(tmp_path / "new.jsonl", records)]
    readers = {
        "out.csv": lambda path: csv.DictReader(path.read_text().splitlines()),
        "out.tsv.gz": lambda path: csv.DictReader(
            gzip.decompress(path.read_bytes()).decode().splitlines(), delimiter="\t"
        ),
        "out.parquet": lambda path: pq.read_table(path).to_pylist(),
    }
    for source in [*inputs, tmp_path / "new.parquet"]:
        for name, read in readers.items():
            predict(model, source, "--output", tmp_path / name)
            found = [
                (
                    r["id"],
                    r["prediction"],
                    {c: float(r[f"probability_{c}"]) for c in expected[0][2]},
                )
                for r in read(tmp_path / name)
            ]
            assert found == expected
        predict(model, source, "--output", tmp_path / "out.jsonl")
        lines = lines_of(tmp_path / "out.jsonl")
        assert [(r["id"], r["prediction"], r["probabilities"]) for r in lines] == expected
    assert model.read_bytes() == before


def test_standard_output_is_like_the_input(model):
    assert rows_of(predict(model, input="x,y\n0,0\n"))[0]["prediction"] == "c0"
    assert json.loads(predict(model, input='{"x": 0, "y": 0}').stdout)["prediction"] == "c0"


def test_the_decisions_mean_the_same_as_in_python_and_replay(model, tmp_path):
    records = [{k: v for k, v in record.items() if k != "label"} for record in new_records()]
    new, options = jsonl(tmp_path / "new", records), ["--top", 2, "--min-confidence", 0.6]
    options += ["--keep", "x", "--reasons", 1]
    out = tmp_path / "replayed.jsonl"
    assert run("replay", new, "--load", model, "--predictions", out, *options).exit_code == 0
    lines = [json.loads(line) for line in predict(model, new, *options).stdout.splitlines()]
    engine = load(model)
    engine.configure(top=2, min_confidence=0.6, reasons=1)
    for record, line, replayed in zip(records, lines, lines_of(out), strict=True):
        assert line | {"model_version": 0} == replayed | {"model_version": 0}
        outcome = engine.assess(record).to_dict()
        for key in ("prediction", "probabilities", "reason", "reasons"):
            assert line.get(key) == outcome[key]
    assert 0 < sum(line["prediction"] is None for line in lines) < len(lines)
    rows = rows_of(predict(model, table(tmp_path / "new.csv", records), *options))
    assert " ".join(rows[0]) == (
        "id x prediction probability class_1 probability_1 class_2 probability_2 reason reasons "
        "source"
    )
    for row, line in zip(rows, lines, strict=True):
        ranked = [(row[f"class_{n}"], float(row[f"probability_{n}"])) for n in (1, 2)]
        assert ranked == list(line["probabilities"].items())
        assert (row["prediction"] == "") == ("not sure" in row["reason"])


def test_a_bad_row_keeps_its_place_with_its_reason(model, tmp_path):
    new = tmp_path / "new.csv"
    new.write_bytes(b"id,x,y,note\na,0,0,ok\nb,1\nc,0,0,caf\xe9\nd,3,0,ok\ne,3,0,ok\n")
    rows = rows_of(predict(model, new, "--keep", "note"))
    assert [(row["id"], bool(row["prediction"])) for row in rows] == [
        (id, id not in "bc") for id in "abcde"
    ]
    assert "2 values for 4 columns" in rows[1]["reason"]
    assert rows[2]["source"].endswith("new.csv:4")
    predict(model, new, "--output", tmp_path / "out.parquet")
    column = pq.read_table(tmp_path / "out.parquet")["probability_c0"]
    assert column.is_valid().to_pylist() == [True, False, False, True, True]
    lines = predict(model, input='{"x": 0}\n{"x": \n{"x": 1}\n').stdout.splitlines()
    assert ["not JSON" in line for line in lines] == [False, True, False]


def test_kept_cells_are_copied_as_written_and_stay_text(model, tmp_path):
    notes = ["=1+1", "@SUM(A1)", "-2+3", "a;=cmd", 'say "hi",\nthen go', "NA", "007", "-1.50"]
    records = [{"x": "1.50", "y": 0, "prediction": note} for note in notes]
    new = table(tmp_path / "new.csv", records)
    result = predict(model, new, "--keep", "prediction,x", "--ignore", "prediction")
    rows = rows_of(result)
    assert [row["kept.prediction"] for row in rows] == [f"'{n}" for n in notes[:3]] + notes[3:]
    assert {row["x"] for row in rows} == {"1.50"}
    assert '"a;=cmd"' in result.stdout


def test_a_kept_column_of_parquet_takes_a_type_that_holds_all_values(model, tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "CELLS_PER_GROUP", 1)
    values = {"a": [None, 1, 2.5], "b": [1, "two", None], "c": [None] * 3, "d": [[1], {"k": 2}, 3]}
    records = [{"x": 0} | {name: column[n] for name, column in values.items()} for n in range(3)]
    out = tmp_path / "out.parquet"
    predict(model, jsonl(tmp_path / "new", records), "--keep", "a,b,c,d", "--output", out)
    assert pq.read_table(out, columns=list(values)).to_pydict() == values | {
        "b": ["1", "two", None],
        "d": ["[1]", '{"k":2}', "3"],
    }


def test_fields_that_the_file_lacks_are_named(model):
    result = predict(model, "--keep", "nmae", input="X,name\n0,Ann\n")
    assert rows_of(result)[0]["prediction"] == "c0"
    assert "no record has the model's field 'y'" in result.stderr
    assert "no field 'nmae', only 'x', 'name': give --keep 'name'" in result.stderr


def test_a_file_with_none_of_the_fields_is_refused_and_nothing_is_written(model, tmp_path):
    good, out = table(tmp_path / "good.csv", new_records()), tmp_path / "out.csv"
    other = table(tmp_path / "other.csv", [{"id": 1, "height": 2, "label": "c0"}])
    for arguments in ([other], [good, other, "--output", out]):
        result = run("predict", model, *arguments)
        assert (result.exit_code, result.stdout, out.exists()) == (1, "", False)
        assert "other.csv has none of the model's fields ('x', 'y'), only 'id'" in result.stderr


def test_a_model_of_tokens_takes_any_text_but_no_unknown_counts(tmp_path):
    log = jsonl(tmp_path / "log", [{"text": "cash", "label": "s"}, {"text": "tea", "label": "h"}])
    replay(log, "--save", tmp_path / "m.snb", model="multinomial")
    assert rows_of(predict(tmp_path / "m.snb", input="body\ncash\n"))[0]["prediction"] == "s"
    assert "none of the model's fields" in run("predict", tmp_path / "m.snb", input="n\n1\n").stderr


def test_labels_and_weights_spoil_no_row(tmp_path):
    log, path = jsonl(tmp_path / "log", [r | {"w": 1} for r in stream(99)]), tmp_path / "m.snb"
    replay(log, "--classes", "c0,c1", "--weight", "w", "--save", path)
    (row,) = rows_of(predict(path, "--keep", "label", input="x,y,w,label\n-2,-2,-1,open\n"))
    assert (row["label"], row["prediction"]) == ("open", "c0")


def test_a_model_saved_by_hand_predicts_once_it_has_two_classes(tmp_path):
    model, path = GaussianNB(), tmp_path / "m.snb"
    model.learn_many([{"x": 0}, {"x": 1}], [0, 0])
    save(model, path)
    assert "needs two" in run("predict", path, input="x\n5\n").stderr
    model.learn_many([{"x": 5}, {"x": 6}], [1, 1])
    save(model, path)
    assert rows_of(predict(path, input="x\n5\n"))[0]["prediction"] == "1"


@pytest.mark.parametrize(("name", "says"), [("out.xlsx", "must end in"), ("new.csv", "overwrite")])
def test_a_bad_output_is_refused(model, tmp_path, name, says):
    new = table(tmp_path / "new.csv", new_records())
    assert says in run("predict", model, new, "--output", tmp_path / name).stderr


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_memory_does_not_grow_with_the_file(tmp_path, name, monkeypatch):
    monkeypatch.setattr(parquet, "CELLS_PER_GROUP", 10_000)
    replay(jsonl(tmp_path / "log", stream(99)), "--save", tmp_path / "m.snb")

    def peak(count):
        new = tmp_path / "new.csv"
        new.write_text("id,x,y\n" + "".join(f"{n:0400},0.5,1.5\n" for n in range(count)))
        tracemalloc.start()
        predict(tmp_path / "m.snb", new, "--output", tmp_path / name)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(5000) * 1.2 > peak(15_000)
