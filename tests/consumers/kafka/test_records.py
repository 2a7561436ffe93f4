"""What a worker makes of each kind of message."""

import json

import pytest

from streamnb.consumers.decoding import SKIP, Decoder
from streamnb.consumers.kafka import port
from streamnb.consumers.kafka.app import MESSAGE_BYTES, Stopped
from streamnb.consumers.kafka.state.restore import restore
from streamnb.engine import decode_record
from tests.consumers.kafka import judge
from tests.consumers.kafka.rig import APP, Rig, choices

RED, BLUE = {"red": 9, "label": "a"}, {"blue": 1, "label": "b"}
BAD = {
    b'{"red": ': "not JSON",
    b'{"red": "\xff"}': "UTF-8",
    b"[1]": "object",
    b'{"red": 1e999}': "cannot be read",
    b'{"red": -2, "label": "a"}': "red",
    b"": "not JSON",
    b"[" * 100_000: "nested",
    b'{"a":' * 40 + b"1" + b"}" * 40: "nested",
}


def headers_of(message):
    return {name.removeprefix("streamnb."): value.decode() for name, value in message.headers}


def test_a_prediction_is_one_json_value_under_the_events_key():
    rig = Rig(blueprint=choices("multinomial"))
    for record in (RED, BLUE):
        rig.send(record)
    rig.send({"id": 7, "red": 1}, key=b"k")
    rig.serve()
    assert rig.messages("out")[2].key == b"k"
    assert rig.predictions()[2] == {
        "id": 7,
        "prediction": "a",
        "probabilities": pytest.approx({"a": 30 / 41, "b": 11 / 41}),
        "model_version": 2,
        "source": {"topic": "in", "partition": 0, "offset": 2},
        "app": "app",
    }


def test_bad_records_and_tombstones_change_nothing():
    rig = Rig(blueprint=choices("multinomial"))
    rig.send(RED)
    for value in BAD:
        rig.send(value, key=b"k")
    rig.send(None, answered=False)
    rig.send(BLUE)
    rig.send({"red": 1})
    rig.send(None, answered=False)
    rig.labels = 2
    status = rig.serve().status
    rig.verdict()
    assert rig.predictions()[-1]["probabilities"]["a"] == pytest.approx(30 / 41)
    assert status.records == {"predicted": 3, "label": 0, "skipped": 2, "rejected": len(BAD)}
    assert rig.cluster.groups["app"].offsets["in", 0].offset == len(BAD) + 5
    for letter, (value, reason) in zip(rig.dead_letters(), BAD.items(), strict=True):
        assert (letter.key, letter.value) == (b"k", value)
        assert reason in headers_of(letter)["reason"]


def test_the_same_bytes_at_a_new_offset_are_a_new_event():
    rig = Rig(blueprint=choices("multinomial"))
    for record in (RED, BLUE, BLUE, {"red": 1}):
        rig.send(record)
    rig.serve()
    assert rig.predictions()[-1]["probabilities"]["a"] == pytest.approx(20 / 31)


@pytest.mark.parametrize(("key", "value"), [(b"k", b" " * 3_000_000), (b"k" * 2_000_000, b"{}")])
def test_a_dead_letter_is_cut_to_fit(key, value):
    rig = Rig()
    rig.cluster.configs["in"]["max.message.bytes"] = "9000000"
    rig.send(value, key=key)
    rig.serve()
    (letter,) = rig.dead_letters()
    assert len(letter.key) + len(letter.value) < MESSAGE_BYTES
    assert headers_of(letter)["cut"] == f"the key had {len(key)} bytes and the value {len(value)}"


def test_a_prediction_too_large_to_send_does_not_stall_the_worker():
    rig = Rig(blueprint=choices("multinomial", reasons=1))
    name = "n" * 1_000_000
    for record in ({name: 9, "label": "a"}, BLUE, {name: 1}, BLUE):
        rig.send(record)
    rig.labels = 3
    rig.serve()
    rig.verdict()
    (letter,) = rig.dead_letters()
    assert "its prediction has 1,000," in headers_of(letter)["reason"]


def test_a_large_batch_is_split_across_transactions_and_messages():
    rig = Rig()
    for number in range(30):
        rig.send({"id": number, "x" * 400_000: 1.0})
    worker = rig.serve()
    assert worker.status.transactions >= 30 * 400_000 // (8 << 20) + 1
    assert max(len(message.value) for message in rig.messages(APP.journal[0])) < 525_000
    assert rig.verdict().digest() == restore(rig.client, APP).engine.digest()


def test_a_flood_of_dead_letters_is_not_committed():
    rig = Rig()
    rig.feed(5)
    rig.serve()
    for _ in range(100):
        rig.feed(1)
        for _ in range(4):
            rig.send(b"<xml/>")
    with pytest.raises(Stopped, match=r"schema has probably changed.*not JSON.*letters 0"):
        rig.serve()
    rig.workers.pop().close()
    assert (len(rig.predictions()), rig.dead_letters()) == (5, [])
    rig.serve(max_dead_letters=0)
    rig.verdict()


def test_a_steady_minority_of_dead_letters_is_no_flood():
    rig = Rig()
    for _ in range(500):
        rig.feed(3)
        rig.send(b"{")
        rig.send(b"{")
    rig.serve()
    rig.verdict()


@pytest.mark.parametrize("time", [None, "at"])
def test_a_decoder_that_cannot_work_yet_is_retried(time):
    is_down = True

    def decode(value, headers):
        if value.startswith(b"!") and is_down:
            raise port.Interrupted("the registry is away")
        return SKIP if value == b"skip" else decode_record(value.removeprefix(b"!"))

    decoder = Decoder(decode, lambda key, headers: key.upper())
    rig = Rig(decoders=lambda _: decoder, blueprint=choices(time=time, id_from_key=True))
    rig.feed(2)
    rig.send(b"!" + json.dumps(judge.event(9)).encode(), key=b"k")
    rig.send(b"skip", answered=False)
    rig.feed(2)
    worker = rig.start()
    rig.run()
    assert (len(rig.predictions()), rig.dead_letters()) == (2, [])
    assert (worker.status.problem, worker.status.restores) == ("the registry is away", 1)
    is_down = False
    rig.run()
    rig.verdict()
    assert rig.predictions()[2]["id"] == "K"
    assert worker.status.is_ready


def test_a_label_that_the_model_refuses_late_is_a_no_op_everywhere():
    rig = Rig(2, max_dead_letters=0)
    workers = [rig.start(), rig.start()]
    rig.run()
    for number in range(1500):
        rig.send({"x": 1.0, "label": f"class {number}"}, partition=number % 2)
    rig.run()
    stats = [worker.status.engine.stats() for worker in workers]
    assert stats[0]["counts"]["refused"] == stats[1]["counts"]["refused"] > 0
    assert workers[0].status.engine.digest() == workers[1].status.engine.digest()


def test_a_label_field_that_no_record_has_is_named(caplog):
    rig = Rig(blueprint=choices(label="typo"))
    for number in range(1000):
        rig.send(judge.event(number, y=1))
    rig.serve()
    assert caplog.text.count("is their label in the field 'typo'?") == 1
