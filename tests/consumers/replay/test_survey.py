"""What a replay says of a file's fields is true of the whole file."""

import json

import pytest

from .support import refusal, replay, run, stream, table

COSTS = ["--positive", "c1", "--miss-cost", "cost", "--false-alarm-cost", "1"]


def lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_a_cost_that_one_late_record_has_is_found(tmp_path, suffix):
    records = list(stream(20_000))
    if suffix == "csv":
        records = [record | {"cost": None} for record in records]
    records[-7] = records[-7] | {"cost": 50.0, "label": "c1"}
    log = (table if suffix == "csv" else lines)(tmp_path / f"log.{suffix}", records)
    assert replay(log, *COSTS)["thresholds"][0]["goal"] == "cost"


@pytest.mark.parametrize(("field", "options"), [("cost", COSTS), ("label", [])])
def test_an_empty_column_is_not_called_absent(tmp_path, field, options):
    log = table(tmp_path / "log.csv", [record | {field: None} for record in stream(50)])
    assert f"the field {field!r} is empty throughout" in refusal(log, *options)


def test_rejecting_every_record_is_not_blamed_on_the_label(tmp_path):
    log = lines(tmp_path / "log.jsonl", [{"t": "foo bar", "label": "a"}] * 20)
    ended = run("replay", log, "--model", "gaussian", "--max-rejected", "1")
    assert ended.exit_code == 1
    assert "every record of" in ended.stderr.splitlines()[-1]
    assert "which is not a number" in ended.stderr.splitlines()[-1]


def test_a_date_is_not_taken_for_text_among_numbers(tmp_path):
    records = [{"when": f"2024-01-01T{n % 24:02}:00:00", "label": n % 24 > 7} for n in range(200)]
    log, saved = lines(tmp_path / "log.jsonl", records), tmp_path / "model.snb"
    replay(log, "--save", saved, model="auto")
    assert "tells it nothing" not in run("predict", saved, log).stderr
    lines(log, [{"when": "about 5 pm"}])
    assert "tells it nothing" in run("predict", saved, log).stderr


@pytest.mark.parametrize("typeset", ["Côte d\u2019Azur-Est", "Côte d'Azur\u2013Est"])
def test_a_value_typed_with_two_kinds_of_quote_or_dash_is_named(tmp_path, typeset):
    names = ["Côte d'Azur-Est", typeset, "Paris"]
    log = lines(tmp_path / "log.jsonl", [{"area": names[n % 3], "label": n % 2} for n in range(90)])
    assert "are two values" in run("replay", log).stderr
