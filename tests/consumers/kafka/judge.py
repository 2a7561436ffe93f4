"""The judge of every scenario, on the fake and on the real broker alike."""

import json
import random
from collections import Counter
from contextlib import suppress

from streamnb.consumers.kafka.state import journal, parts
from streamnb.consumers.kafka.state.fold import engine_in
from streamnb.engine import PREDICTED, Engine, decode_entry, decode_record
from streamnb.errors import BadInput
from streamnb.models import GaussianNB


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
    unread, kinds = {}, list(map(type, rest))
    if journal.Upgrade in kinds:  # the first one's state stands for all before the first seal
        engine = engine_in(rest[kinds.index(journal.Upgrade)].snapshot)
        engine.count_change()
        for change in rest[: (seal := kinds.index(journal.Seal))]:
            unread |= dict(getattr(change, "unread", ()))
        rest = rest[seal:]
    for change in rest:
        if isinstance(change, journal.Configure):
            engine.configure(**change.changes)
            engine.count_change()
        unread |= dict(getattr(change, "unread", ()))
        engine.await_unread_labels(any(unread.values()))
        for entry in getattr(change, "entries", ()):
            engine.apply(decode_entry(entry))
    return engine


def source_of(message):
    """The position that a prediction or a dead letter answers."""
    if "streamnb.offset" in dict(message.headers):
        headers = {name: value.decode() for name, value in message.headers if "streamnb." in name}
        names = ("topic", "partition", "offset")
        topic, partition, offset = (headers[f"streamnb.{name}"] for name in names)
        return topic, int(partition), int(offset)
    return tuple(json.loads(message.value)["source"].values())


def assert_each_once(answers, positions):
    seen, wanted = Counter(map(source_of, answers)), Counter(positions)
    assert not seen - wanted, f"doubled: {sorted(seen - wanted)[:5]}"
    assert not wanted - seen, f"lost: {sorted(wanted - seen)[:5]}"


def assert_same_as_replay(predictions, inputs):
    """For one input partition. Returns the replay's engine."""
    engine, expected = Engine(GaussianNB()), []
    for message in inputs:
        with suppress(BadInput):
            if message.value is not None:
                outcome = engine.process(decode_record(message.value), message.timestamp / 1000)
                if outcome.status == PREDICTED:
                    expected.append((message.offset, outcome.prediction, outcome.probabilities))
    published = [json.loads(message.value) for message in predictions]
    found = [(p["source"]["offset"], p["prediction"], p["probabilities"]) for p in published]
    assert len(found) == len(expected)
    for one, other in zip(found, expected, strict=True):
        assert one == other, "not the replay's prediction"
    return engine


def assert_learned_once(engine, labels, repeated_events=0, repeated_labels=0):
    """The repeats are those that the input itself holds."""
    stats = engine.stats()
    assert labels in (None, stats["examples"]), f"learned {stats['examples']} of {labels}"
    assert stats["counts"]["repeated_events"] == repeated_events
    others = stats["counts"]["repeated_labels"] - repeated_labels
    assert 0 <= others <= stats["counts"]["defaulted"]  # a label may agree with the default
