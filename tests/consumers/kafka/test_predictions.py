"""What a prediction carries besides its probabilities, and odd logs that it must get through."""

import json
from pathlib import Path

import jsonschema
import pytest

from tests.consumers.kafka import judge
from tests.consumers.kafka.rig import Rig, choices

SCHEMA = json.loads((Path(__file__).parents[3] / "docs" / "prediction.schema.json").read_text())
TRACE = [("traceparent", b"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01")]


def test_keep_copies_fields_whatever_their_role():
    rig = Rig(blueprint=choices(ignore=["note"]), keep=("x", "user.age", "user", "note", "gone"))
    rig.send({"x": 1.5, "user": {"age": 30}, "note": "é"})
    rig.serve()
    kept = {"x": 1.5, "user.age": 30, "user": {"age": 30}, "note": "é", "gone": None}
    assert rig.predictions()[0]["kept"] == kept


def test_trace_headers_pass_through_and_others_do_not():
    rig = Rig()
    passed = [*TRACE, ("X-B3-TraceId", b"1"), ("__key_schema_id", b"k")]
    others = [("authorization", b"secret"), ("__value_schema_id", b"v"), ("baggage", b"x" * 9000)]
    for headers in ((), passed + others, others, TRACE):
        rig.send(judge.event(0), headers=headers)
    rig.send(b"{", headers=TRACE + others)
    rig.serve()
    assert [list(message.headers) for message in rig.messages("out")] == [[], passed, [], TRACE]
    assert rig.dead_letters()[0].headers[-2:] == [*TRACE, ("__value_schema_id", b"v")]


def test_every_kind_of_prediction_meets_the_published_schema():
    rig = Rig(blueprint=choices(reasons=1), keep=("x",))
    rig.feed(10)
    for id in (7, "a", 1.5, True):
        rig.send(judge.event(0, id=id))
    rig.serve()
    validator = jsonschema.validators.validator_for(SCHEMA)
    validator.check_schema(SCHEMA)
    for prediction in rig.predictions():
        validator(SCHEMA).validate(prediction)
    assert {name for each in rig.predictions() for name in each} == set(SCHEMA["properties"])


@pytest.mark.parametrize("topic", ["in", "labels"])
def test_a_batch_too_large_to_open_is_one_dead_letter_that_names_its_place(topic):
    rig = Rig(1, 1)
    for number in range(10):
        rig.send(judge.event(number, id=number))
        rig.send({"id": number, "label": "a"}, "labels")
    rig.cluster.logs[topic, 0].unopened.append(range(2, 6))
    worker = rig.serve()
    (letter,) = rig.dead_letters()
    assert f"offsets 2 to 5 of {topic}[0]".encode() in dict(letter.headers)["streamnb.reason"]
    assert len(rig.predictions()) == (6 if topic == "in" else 10)
    assert worker.status.engine.stats()["examples"] == 6


def test_gaps_from_compaction_are_no_lost_input():
    rig = Rig(2, 1)
    rig.feed(10)
    rig.serve()
    rig.feed(30)
    entries = rig.cluster.logs["in", 0].entries
    for offset in (4, 5, 6, 10, 18, 19):  # around the committed offset, within, and at the end
        entries[offset] = None, None
        if offset >= 5:
            rig.answerable.remove(("in", 0, offset))
            rig.labels -= 1
    worker = rig.start()
    rig.run(8)
    rig.verdict()
    assert set(worker.status.lag.values()) == {0}


@pytest.mark.parametrize("others", [0, 1])
def test_a_worker_that_outlasts_the_poll_limit_doubles_nothing_and_joins_again(others):
    rig, slow_steps = Rig(2), []

    def hook(call):
        if call == "begin" and slow_steps:
            slow_steps.pop()
            rig.workers.remove(slow)
            rig.run(301)
            rig.workers.append(slow)

    slow = rig.start(hook)
    for _ in range(others):
        rig.start()
    rig.run()
    slow_steps.append(True)
    for _ in range(2):
        rig.feed(10)
        rig.run(5)
    rig.verdict()
    assert (slow.status.failures, slow.status.is_ready) == (1, True)
