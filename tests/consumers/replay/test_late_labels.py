import random

import pytest

from streamnb import Engine
from streamnb.models import GaussianNB
from tests.consumers.replay.support import jsonl, lines_of, refusal, replay, stream, table

RECORDS = [record | {"id": n, "t": 60 * n} for n, record in enumerate(stream(300))]
EVENTS = [{name: value for name, value in r.items() if name != "label"} for r in RECORDS]


def predictions(tmp_path, *arguments):
    summary = replay(*arguments, "--time", "t", "--predictions", tmp_path / "out")
    return summary, [p["probabilities"] for p in lines_of(tmp_path / "out")]


def live(labels):
    """What an engine says when events and labels come in order of time."""
    engine = Engine(GaussianNB(), time="t")
    outcomes = map(engine.process, sorted(EVENTS + labels, key=lambda record: record["t"]))
    said = [outcome.probabilities for outcome in outcomes if outcome.status == "predicted"]
    return engine, said


@pytest.mark.parametrize("delay", ["5", "5m"])
def test_a_delay_is_what_late_labels_would_do_live(tmp_path, delay):
    engine, expected = live(
        [{"id": r["id"], "t": r["t"] + 300, "label": r["label"]} for r in RECORDS]
    )
    summary, said = predictions(tmp_path, jsonl(tmp_path / "log", RECORDS), "--delay", delay)
    assert said == expected
    assert (summary["labelled"], summary["waiting"]) == (300, 0)
    assert summary["accuracy"] == pytest.approx(engine.stats()["accuracy"])


def test_a_delay_needs_no_ids_and_publishes_none(tmp_path):
    with_ids = predictions(tmp_path, jsonl(tmp_path / "log", RECORDS), "--delay", 5)[1]
    log = jsonl(tmp_path / "log", [record | {"id": None} for record in RECORDS])
    assert predictions(tmp_path, log, "--delay", 5)[1] == with_ids
    assert {p["id"] for p in lines_of(tmp_path / "out")} == {None}


@pytest.mark.parametrize("field", ["t", "decided"])
def test_labels_in_any_order_are_joined_by_id_and_time(tmp_path, field):
    chance = random.Random(0)
    labels = [
        {"id": r["id"], "t": r["t"] + chance.randrange(5000), "label": r["label"]}
        for r in chance.sample(RECORDS, 250)
    ]
    engine, expected = live(labels)
    rows = [{"ID": label["id"], field: label["t"], "Label": label["label"]} for label in labels]
    options = ["--labels", table(tmp_path / "labels.csv", rows)]
    options += ["--label-time", field] * (field != "t")
    summary, said = predictions(tmp_path, jsonl(tmp_path / "events", EVENTS), *options)
    assert said == expected
    assert summary["digest"] == engine.digest()
    assert (summary["records"], summary["labelled"], summary["waiting"]) == (550, 250, 50)


def test_one_event_dated_far_ahead_frees_no_labels(tmp_path):
    labels = [{"id": r["id"], "t": r["t"] + 6000, "label": r["label"]} for r in RECORDS]
    events = [event | {"t": 4e9} if event["id"] == 20 else event for event in EVENTS]
    files = jsonl(tmp_path / "events", events), "--labels", jsonl(tmp_path / "labels", labels)
    assert predictions(tmp_path, *files)[1] == live(labels)[1]


@pytest.mark.parametrize("options", [[], ["--delay", 9]])
def test_labels_without_times_come_with_their_events(tmp_path, options):
    labels = [{"id": r["id"], "label": r["label"]} for r in reversed(RECORDS)]
    labels += [{"id": "stray", "label": "c0"}, {"id": 3, "label": None}, {"label": "c0"}]
    files = table(tmp_path / "events", EVENTS), "--labels", table(tmp_path / "labels", labels)
    summary, said = predictions(tmp_path, *files, *options)
    inline, expected = predictions(tmp_path, jsonl(tmp_path / "log", RECORDS), *options)
    assert (said, summary["digest"]) == (expected, inline["digest"])
    assert (summary["counts"]["unmatched_labels"], summary["rejected"]) == (1, 1)


def test_only_one_outcome_may_ever_be_reported(tmp_path):
    reports = [
        {"id": r["id"], "t": r["t"] + 90, "label": "c1"} for r in RECORDS if r["label"] == "c1"
    ]
    files = jsonl(tmp_path / "events", EVENTS), "--labels", jsonl(tmp_path / "labels", reports)
    assert "--default-label" in predictions(tmp_path, *files)[0]["notices"][0]
    summary, _ = predictions(tmp_path, *files, "--default-label", "c0", "--label-wait", "10m")
    assert summary["counts"]["defaulted"] + summary["waiting"] == 300 - len(reports)
    assert summary["accuracy"] > summary["baselines"]["majority"]


def test_labels_that_cannot_be_joined_are_explained(tmp_path):
    events = jsonl(tmp_path / "events", EVENTS)
    timed = jsonl(tmp_path / "timed", [{"id": 1, "at": 5, "label": "a"}])
    assert "give --time" in refusal(events, "--labels", timed, "--label-time", "at")
    assert "only 'id', 'at', 'label'" in refusal(events, "--labels", timed, "--label", "y")
    assert "has no id" in refusal(events, "--labels", jsonl(tmp_path / "bare", [{"label": "a"}]))


FRAUDS = [r for r in RECORDS if r["label"] == "c1"]
DEFAULTING = ["--time", "t", "--default-label", "c0", "--label-wait", "1h"]


def reported(tmp_path, start=0, stop=300):
    reports = [{"id": r["id"], "t": r["t"] + 90, "label": "c1"} for r in FRAUDS]
    reports = [report for report in reports if 60 * start <= report["t"] < 60 * stop]
    events = jsonl(tmp_path / "events", EVENTS[start:stop])
    return events, "--labels", jsonl(tmp_path / "labels", reports), *DEFAULTING


def test_under_a_default_label_only_events_whose_wait_ended_are_scored(tmp_path):
    summary = replay(*reported(tmp_path), "--predictions", tmp_path / "out")
    said = [p["id"] for p in lines_of(tmp_path / "out") if p["prediction"]]
    scored = [RECORDS[id]["label"] for id in said[: summary["scored"]]]
    assert 235 <= said[len(scored)] <= 241  # an hour before the end
    for name in ("c0", "c1"):
        assert summary["classes"][name]["support"] == scored.count(name)
    assert summary["left_out"] == sum(said[len(scored)] <= r["id"] < 299 for r in FRAUDS)
    assert summary["notices"] == []


def test_a_resumed_replay_scores_none_of_the_events_that_it_found_waiting(tmp_path):
    replay(*reported(tmp_path, stop=150), "--save", tmp_path / "half")
    summary = replay(*reported(tmp_path, start=150), "--load", tmp_path / "half")
    assert 85 <= summary["scored"] <= 91
    labels = [r["label"] for r in RECORDS[150 : 150 + summary["scored"]]]
    assert summary["classes"]["c1"]["support"] == pytest.approx(labels.count("c1"), abs=1)


def test_a_wait_longer_than_the_log_is_named(tmp_path):
    (notice,) = replay(*reported(tmp_path), "--label-wait", "2d")["notices"]
    assert "--label-wait is 2 days" in notice


@pytest.mark.parametrize("write", [jsonl, table])
def test_labels_may_have_no_label_field_and_an_id_of_their_own(tmp_path, write):
    expected = replay(*reported(tmp_path))["digest"]
    rows = [{"id": "cb", "payment": r["id"], "t": r["t"] + 90} for r in FRAUDS if r["id"] < 299]
    files = tmp_path / "events", "--labels", write(tmp_path / "bare", rows), *DEFAULTING
    message = refusal(*files)
    assert "--labels-mean" in message
    assert "--label-id" in message
    assert replay(*files, "--labels-mean", "c1", "--label-id", "payment")["digest"] == expected
