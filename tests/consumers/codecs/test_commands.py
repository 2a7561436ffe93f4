"""A worker, a replay and an audit read the same Protobuf events and Avro labels alike."""

import json

import pytest

from tests.consumers.codecs import recorded
from tests.consumers.codecs.mock_registry import avro
from tests.consumers.kafka.live import LiveApp
from tests.consumers.kafka.support import eventually
from tests.consumers.replay.support import lines_of, replay, run


def event(number):
    """A Payment.Line, whose key is a Review.Key. Every other one names its schemas in headers."""
    place = "header" if number % 2 else "prefix"
    value, value_headers = recorded.message(f"line {place}")
    key, key_headers = recorded.message(f"protobuf.key {place}")
    count = b"\x10\x7e" if number % 3 == 0 else b"\x10\x02"
    return key[:-1] + bytes([number]), value + count, key_headers + value_headers


def label(number):
    headers = recorded.message("avro.key header")[1] + recorded.message("avro-word header")[1]
    return avro("long", number), avro("string", "fine" if number % 3 else "fraud"), headers


@pytest.mark.broker
@pytest.mark.parametrize("client", ["confluent-kafka", "kafka-python"])
def test_every_command_reads_protobuf_and_headers(broker, server, tmp_path, client):
    server.schemas += recorded.SCHEMAS
    options = ["--schema-registry", server.url]
    with LiveApp(broker.address, client, tmp_path, labels=1) as live:

        def feed(topic, messages):
            for message in messages:
                live.producer.send(topic, *message)
            live.producer.flush()

        feed(live.input, map(event, range(1, 31)))
        feed(live.labels, map(label, range(1, 31)))
        worker = live.serve(*options, "--id-from-key", "--ignore", "item")
        live.await_predictions(30)
        eventually(lambda: live.live_engine().stats()["examples"] == 30, every=0.2)
        feed(live.input, map(event, range(31, 34)))
        live.await_predictions(33)
        live.terminate(worker)
        published = [json.loads(message.value) for _, message in live.predictions]
        assert [p["id"] for p in published] == list(range(1, 34))
        assert [p["prediction"] for p in published[30:]] == ["fine", "fine", "fraud"]
        assert f"/schemas/ids/5?subject={live.input}-value&format=serialized" in server.asked

        for prediction in published[31:]:
            audited = run("audit", *live.named, *options, json.dumps(prediction), "--json")
            assert json.loads(audited.stdout)["reproduced"] is True

        options += ["--bootstrap-servers", broker.address, "--client", client, "--id-from-key"]
        topics = ["--topic", live.input, "--labels", live.labels, "--ignore", "item"]
        summary = replay(*options, *topics, "--predictions", tmp_path / "out")
        assert (summary["labelled"], summary["rejected"]) == (30, 0)
        assert lines_of(tmp_path / "out")[-1]["probabilities"] == published[-1]["probabilities"]
