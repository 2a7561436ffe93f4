"""The topic source and the audit, beside real workers."""

import json

import pytest

from streamnb import load
from streamnb.consumers.cli.options import cluster
from streamnb.consumers.kafka.port import START
from streamnb.consumers.replay.sources import topic
from tests.consumers.kafka.live import LiveApp
from tests.consumers.kafka.rig import Rig, choices
from tests.consumers.replay.support import lines_of, refusal, replay, run, stream

TOPIC = ["--bootstrap-servers", "fake", "--topic", "in"]
AUDIT = ["audit", "--bootstrap-servers", "fake", "--app", "app"]
NOON = 1_772_366_400_000  # 2026-03-01T12:00Z


@pytest.fixture
def rig(monkeypatch):
    def made(**details):
        rig = Rig(**details)
        monkeypatch.setattr(cluster, "connect", lambda *_: rig.cluster.client())
        return rig

    return made


def mixed(count):
    """Events, late labels, a correction, bad records and tombstones, the last at the very end."""
    for n, record in enumerate(stream(count)):
        yield {"id": n, "x": record["x"], "y": record["y"]}
        yield {"id": n - 3, "label": record["label"]}
        if n % 50 == 49:
            yield from (b"{broken", {"x": "abc"}, {"id": n - 9, "label": "c2"}, None)


@pytest.mark.broker
@pytest.mark.parametrize("client", ["confluent-kafka", "kafka-python"])
def test_a_topics_replay_and_audit_equal_the_live_worker(broker, tmp_path, client):
    with LiveApp(broker.address, client, tmp_path) as live:
        live.feed(mixed(300))
        worker = live.serve()
        live.await_predictions(300)
        live.terminate(worker)
        published = [json.loads(message.value) for _, message in live.predictions]
        source = ["--bootstrap-servers", broker.address, "--topic", live.input, "--client", client]
        summary = replay(*source, "--predictions", tmp_path / "out")
        assert [line | {"app": live.app.name} for line in lines_of(tmp_path / "out")] == published
        assert summary["digest"] == live.export().digest()
        assert (summary["rejected"], summary["skipped"]) == (12, 6)
        assert replay(*source, "--from", 10, "--to", 30)["records"] == 20
        audited = run("audit", *live.named, json.dumps(published[123]), "--json")
        assert (
            json.loads(audited.stdout)["rebuilt_probabilities"] == published[123]["probabilities"]
        )


def test_partitions_are_merged_by_time_within_a_range(rig, tmp_path, monkeypatch):
    monkeypatch.setattr(topic, "WINDOW", 1)
    app = rig(partitions=4)
    for n, record in enumerate(stream(900)):
        app.send(record | {"id": n}, partition=min(n % 7, 2), timestamp=NOON + 1000 * n)
    span = ["--from", "2026-03-01T12:01Z", "--to", "2026-03-01 12:14"]
    replay(*TOPIC, *span, "--predictions", tmp_path / "out")
    assert [p["id"] for p in lines_of(tmp_path / "out")] == list(range(60, 840))
    assert list(app.cluster.topics) == ["in"]


def test_a_labels_topic_is_joined_by_its_timestamps(rig):
    app = rig(labels=2)
    for n, record in enumerate(stream(100)):
        label = {"label": record.pop("label")}
        app.send(record, key=b"%d" % n, timestamp=NOON + 1000 * n)
        app.send(label, "labels", n % 2, key=b"%d" % n, timestamp=NOON + 1000 * n + 30_000)
    summary = replay(*TOPIC, "--labels", "labels", "--id-from-key")
    assert summary["labelled"] == 100
    assert 60 < summary["scored"] < 70


def test_a_range_that_is_gone_or_a_topic_that_is_not_there_is_named(rig):
    app = rig()
    app.feed(50)
    app.client.delete_before(("in", 0), 20)
    assert replay(*TOPIC)["records"] == 30
    assert "15 offsets of the range are gone" in refusal(*TOPIC, "--from", 5)
    assert "the topic ni does not exist" in refusal(*TOPIC[:-1], "ni")


def test_the_audit_reproduces_and_explains_each_of_two_workers_predictions(rig, tmp_path):
    app = rig(partitions=2, snapshot_seconds=1e9)
    app.start(), app.start()
    for _ in range(6):
        app.feed(20)
        app.run()
    for published in app.predictions()[25::17]:
        result = run(*AUDIT, "-", "--json", "--save", tmp_path / "s", input=json.dumps(published))
        facts = json.loads(result.stdout)
        assert facts["rebuilt_probabilities"] == published["probabilities"]
        assert load(tmp_path / "s").version == facts["examples"] == published["model_version"]
    why = facts["explanation"]
    assert why["prior"] + sum(why["shares"].values()) == pytest.approx(why["log_odds"])
    assert f"It predicted {published['prediction']}." in run(*AUDIT, json.dumps(published)).stdout


def test_the_audit_says_what_it_cannot_vouch_for(rig):
    app = rig()
    app.feed(60)
    app.serve()
    published, record = app.predictions()[40], app.messages("in")[40].value.decode()
    forged = run(*AUDIT, json.dumps(published | {"model_version": 12}))
    assert (forged.exit_code, "other probabilities" in forged.stderr) == (1, True)
    assert "not yet 99" in run(*AUDIT, "--model-version", 99).stderr
    assert "not a published prediction" in run(*AUDIT, "{}").stderr
    app.client.delete_before(("in", 0), 50)
    assert "--record" in run(*AUDIT, json.dumps(published)).stderr
    assert run(*AUDIT, json.dumps(published), "--record", record).exit_code == 0
    while app.client.offsets([("app-journal", 0)], START)["app-journal", 0] == 0:
        app.feed(10)
        app.serve()
    assert "pruned" in run(*AUDIT, json.dumps(published)).stderr


def test_a_worker_decides_and_keeps_as_a_replay_does_and_the_audit_agrees(rig, tmp_path):
    app = rig(blueprint=choices(top=2, min_confidence=0.6), keep=("x",))
    for n, record in enumerate(stream(120, classes=4)):
        app.send(record | {"id": n})
    app.serve()
    options = ["--top", 2, "--min-confidence", 0.6, "--keep", "x"]
    replay(*TOPIC, *options, "--predictions", tmp_path / "out")
    published = app.predictions()
    assert [line | {"app": "app"} for line in lines_of(tmp_path / "out")] == published
    unsure = next(line for line in reversed(published) if line["prediction"] is None)
    assert len(unsure["probabilities"]) == 2
    audited = run(*AUDIT, json.dumps(unsure))
    assert (audited.exit_code, "it was not sure" in audited.stdout) == (0, True)
