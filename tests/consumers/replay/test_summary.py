"""What a replay says, and that saying it cannot cost the results."""

import json

import pytest

from streamnb import load
from streamnb.consumers.replay import summary as summaries
from streamnb.consumers.replay.report import charts
from streamnb.consumers.replay.report.mistakes import Mistakes
from tests.consumers.replay.support import jsonl, lines_of, refusal, replay, run, stream, table

DAY = 86400


def fail(*_):
    raise ZeroDivisionError


def test_tags_are_replayed_and_may_give_the_label_away(tmp_path):
    records = [r | {"tags": ["a", r["label"]], "more": ["b"]} for r in stream(200)]
    (notice,) = replay(jsonl(tmp_path / "log", records), model="auto")["notices"]
    assert "'tags' gives the label away" in notice


@pytest.mark.parametrize(("owner", "name"), [(charts, "calibration"), (Mistakes, "reasons")])
def test_a_failing_report_costs_only_itself(tmp_path, monkeypatch, owner, name):
    log = jsonl(tmp_path / "log", stream(100))
    monkeypatch.setattr(owner, name, fail)
    outputs = [f"--{each}={tmp_path / each}" for each in ("save", "predictions", "report")]
    result = run("replay", log, *outputs, "--json")
    assert (result.exit_code, "the report could not be made" in result.stderr) == (1, True)
    assert load(tmp_path / "save").digest() == json.loads(result.stdout)["digest"]
    assert len(lines_of(tmp_path / "predictions")) == 100
    assert sorted(file.name for file in tmp_path.iterdir()) == ["log", "predictions", "save"]


def test_the_results_are_on_disk_before_a_notice_is_worked_out(tmp_path, monkeypatch):
    def notices(*_):
        yield f"{load(tmp_path / 'save').version} and {len(lines_of(tmp_path / 'out'))}"
        fail()

    monkeypatch.setattr(summaries, "notices_on", notices)
    log = jsonl(tmp_path / "log", stream(50))
    found = replay(log, "--save", tmp_path / "save", "--predictions", tmp_path / "out")["notices"]
    assert found[0] == "50 and 50"
    assert "could not be worked out" in found[1]


@pytest.mark.parametrize("delay", ["7d", "14d", "400d", "100"])
def test_a_delay_past_the_default_wait_loses_no_label(tmp_path, delay):
    log = jsonl(tmp_path / "log", [r | {"t": n * DAY / 4} for n, r in enumerate(stream(400))])
    summary = replay(log, "--time", "t", "--delay", delay)
    assert (summary["labelled"], summary["counts"]["expired"]) == (400, 0)


def test_a_wait_that_was_chosen_must_cover_the_delay(tmp_path):
    log = jsonl(tmp_path / "log", [r | {"t": n * 3600} for n, r in enumerate(stream(900))])
    options = [log, "--time", "t", "--delay", "14d", "--label-wait"]
    assert "--delay is 14 days, but --label-wait is 7 days" in refusal(*options, "7d")
    assert replay(*options, "14d")["labelled"] == 900


def test_ids_and_times_in_lists_join_labels_that_pandas_wrote(tmp_path):
    records = stream(50)
    events = [{"x": r["x"], "ev": [{"id": n, "ts": n}]} for n, r in enumerate(records)]
    labels = [{"id": float(n), "label": float(n % 2)} for n in range(50)]
    labels += [{"id": 3, "label": 1}, {"id": 4}]
    files = [jsonl(tmp_path / "events", events), "--labels", table(tmp_path / "labels", labels)]
    options = ["--id", "ev.0.id", "--label-id", "id", "--time", "ev.0.ts", "--positive", "1.0"]
    summary = replay(*files, *options, "--delay", "5s")
    assert (summary["labelled"], list(summary["classes"])) == (50, ["0", "1"])
    assert (summary["skipped"], summary["counts"]["replaced_labels"]) == (1, 1)
    assert (summary["positive"], summary["notices"]) == ("1", [])


def test_empty_json_lines_are_counted(tmp_path):
    (tmp_path / "log").write_text("\n\n".join(map(json.dumps, stream(5))))
    assert replay(tmp_path / "log")["passed_over"] == {"empty": 4}


@pytest.mark.parametrize("model", ["auto", "gaussian", "categorical"])
def test_a_field_that_the_model_knows_and_the_input_lacks_is_named(tmp_path, model):
    replay(jsonl(tmp_path / "log", stream(50)), "--save", tmp_path / "model", model=model)
    records = [{"x": record["x"]} for record in stream(300)]
    options = ["--load", tmp_path / "model"]
    (notice,) = replay(table(tmp_path / "new", records), *options, model=model)["notices"]
    assert "the model's field 'y'" in notice
    records[222]["y"] = 1
    assert replay(table(tmp_path / "new", records), *options, model=model)["notices"] == []


def test_long_runs_are_not_taken_for_a_sorted_file(tmp_path):
    def said(labels, times, *options):
        rows = zip(stream(2000), labels, times, strict=True)
        log = jsonl(tmp_path / "log", [r | {"label": c, "t": t} for r, c, t in rows])
        return " ".join(replay(log, *options)["notices"])

    shifts, failure = [n // 250 % 2 for n in range(2000)], [n // 1000 for n in range(2000)]
    for notices in (said(shifts, range(2000)), said(failure, range(2000), "--time", "t")):
        assert "long runs" in notices
        assert "sorted" not in notices
    assert "sorted by class" in said(failure, [*range(1000)] * 2, "--time", "t")
