"""The journal and the snapshots' parts: old ones open, and damaged ones give a clear error."""

import json
import logging
import random
import tracemalloc

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamnb.consumers.kafka.port import Message, Topic
from streamnb.consumers.kafka.state import parts
from streamnb.consumers.kafka.state.restore import restore
from streamnb.errors import StreamnbError
from tests.consumers.kafka import stored
from tests.consumers.kafka.rig import APP, Rig, choices

JOURNAL, SNAPSHOTS = APP.journal[0], APP.snapshots[0]
FIXTURES = sorted(stored.FOLDER.iterdir())


def read(path):
    return msgspec.msgpack.decode(path.read_bytes())


def restored(fixture, topics, oldest=False):
    rig = Rig()
    for name, messages in (fixture["topics"] | topics).items():
        rig.client.create_topic(name, 1, {})
        entries = rig.cluster.logs[name, 0].entries
        for offset, value in messages:
            entries += [(None, None)] * (offset - len(entries))
            entries.append((Message(offset, 0, None, value), None))
        entries += [(None, None)] * 5
    rig.cluster.topics[JOURNAL] = Topic(fixture["journal_id"], 1)
    if "segments_id" in fixture:
        rig.cluster.topics[APP.segments[0]] = Topic(fixture["segments_id"], 1)
    return restore(rig.client, APP, oldest=oldest)


def assert_whole(fold, fixture):
    expected = fixture["facts"]
    assert stored.facts_of(fold) == expected | {"scores": pytest.approx(expected["scores"])}


def test_the_present_format_has_a_fixture():
    assert stored.FOLDER / f"format-{parts.FORMAT}.msgpack" in FIXTURES


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.stem)
@pytest.mark.parametrize("oldest", [True, False], ids=["journal", "snapshot"])
def test_a_stored_app_opens_with_the_same_predictions(path, oldest):
    fold = restored(fixture := read(path), {}, oldest)
    assert bool(fold.snapshot_bytes) != oldest
    assert_whole(fold, fixture)


def mutated(data, chance):
    data, at = bytearray(data), chance.randrange(len(data))
    if chance.random() < 0.5:  # headers are at the start
        at %= 120
    kind = chance.randrange(4)
    if kind == 0:
        data[at] ^= 1 << chance.randrange(8)
    elif kind == 1:
        del data[at + 1 :]
    elif kind == 2:  # MessagePack's longest array, map, string and bytes
        data[at : at + 5] = bytes([chance.choice(b"\xdd\xdf\xdb\xc6")]) + b"\xff" * 4
    else:
        data[at:at] = chance.choice([chance.randbytes(4), b"\x91" * 5000])
    return bytes(data)


def with_a_valid_checksum(message):
    body = message[parts.PREFIX.size :]
    return parts.PREFIX.pack(parts.MAGIC, parts.crc32(body)) + body


@pytest.mark.parametrize("topic", [JOURNAL, SNAPSHOTS])
@pytest.mark.parametrize("is_resealed", [False, True])
def test_a_mutated_message_gives_a_state_or_a_clear_error(topic, is_resealed, caplog):
    caplog.set_level(logging.ERROR)
    fixture, chance, refused = read(FIXTURES[-1]), random.Random(7), 0
    tracemalloc.start()
    try:
        for _ in range(150):
            messages = list(fixture["topics"][topic])
            offset, value = messages[index := chance.randrange(len(messages))]
            changed = mutated(value, chance)
            messages[index] = offset, with_a_valid_checksum(changed) if is_resealed else changed
            try:
                fold = restored(fixture, {topic: messages}, oldest=topic == JOURNAL)
            except StreamnbError:
                refused += 1
                continue
            if not is_resealed and (topic == SNAPSHOTS or changed.startswith(parts.MAGIC)):
                assert_whole(fold, fixture)
        assert tracemalloc.get_traced_memory()[1] < 50_000_000
    finally:
        tracemalloc.stop()
    assert refused > 50 if topic == JOURNAL else is_resealed or refused == 0


def test_a_newer_format_asks_for_an_upgrade(monkeypatch):
    fixture = read(FIXTURES[-1])
    with monkeypatch.context() as later:
        later.setattr(parts, "FORMAT", parts.FORMAT + 1)
        (message,) = parts.split(b"i" * 16, b"?")
    with pytest.raises(StreamnbError, match="upgrade streamnb"):
        restored(fixture, {JOURNAL: [(0, message)], SNAPSHOTS: []})


def test_the_parts_of_two_writers_may_be_interleaved():
    payloads = {bytes([n]) * 16: bytes([n]) * (2 * parts.PART_BYTES + n) for n in (1, 2)}
    mixed = [
        p for pair in zip(*(parts.split(*i) for i in payloads.items()), strict=True) for p in pair
    ]
    assembler = parts.Assembler()
    whole = filter(None, [assembler.add(*numbered) for numbered in enumerate(mixed)])
    assert {payload.id: payload.data for payload in whole} == payloads


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=4,
)
RECORDS = st.dictionaries(st.sampled_from(["id", "label", "at", "w", "x", "y"]), VALUES)


@given(
    st.lists(RECORDS.map(lambda r: json.dumps(r).encode()) | st.binary(), min_size=5, max_size=20)
)
def test_whatever_one_worker_journals_another_can_apply(values):
    rig = Rig(2, blueprint=choices("auto", time="at", weight="w"))
    workers = [rig.start(), rig.start()]
    for number, value in enumerate(values):
        rig.send(value, partition=number % 2)
    rig.run(8)
    assert sum(sum(worker.status.records.values()) for worker in workers) == len(values)
    assert workers[0].status.engine.digest() == workers[1].status.engine.digest()
