"""The judge of every scenario, on the fake and on the real broker alike."""

import json
import random
from collections import Counter

from streamnb.consumers.kafka import journal, parts
from streamnb.consumers.kafka.fold import engine_in
from streamnb.engine import decode_entry


def event(number, **more):
    """A record that depends only on its number. Its right class is `label_of(number)`."""
    noise = random.Random(number)
    shift = 2.0 if label_of(number) == "b" else 0.0
    return {"x": noise.gauss(shift, 1), "y": noise.gauss(-shift, 2), **more}


def label_of(number):
    return "b" if number % 3 == 0 else "a"


def changes_in(messages):
    assembler = parts.Assembler()
    payloads = (assembler.add(message.offset, message.value) for message in messages)
    return [journal.decode(payload.data) for payload in payloads if payload]


def fresh_fold(messages):
    """The engine of a whole journal without rollbacks, by none of the worker's short cuts."""
    first, *rest = changes_in(messages)
    engine = engine_in(first.snapshot)
    for change in rest:
        for entry in getattr(change, "entries", ()):
            engine.apply(decode_entry(entry))
    return engine


def source_of(message):
    """The position that a prediction or a dead letter answers."""
    if message.headers:
        headers = {name: value.decode() for name, value in message.headers}
        names = ("topic", "partition", "offset")
        topic, partition, offset = (headers[f"streamnb.{name}"] for name in names)
        return topic, int(partition), int(offset)
    return tuple(json.loads(message.value)["source"].values())


def assert_each_once(answers, positions):
    seen, wanted = Counter(map(source_of, answers)), Counter(positions)
    assert not seen - wanted, f"doubled: {sorted(seen - wanted)[:5]}"
    assert not wanted - seen, f"lost: {sorted(wanted - seen)[:5]}"


def assert_learned_once(engine, labels):
    stats = engine.stats()
    assert stats["examples"] == labels, f"learned {stats['examples']} of {labels}"
    assert stats["counts"]["repeated_labels"] == stats["counts"]["repeated_events"] == 0
