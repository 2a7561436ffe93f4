"""The loop over messages: from their bytes to all that one transaction will send."""

from __future__ import annotations

from typing import Any

import msgspec

from streamnb.engine import PREDICTED, REJECTED, SKIPPED, Engine, encode_entry, encode_prediction
from streamnb.errors import BadInput

from .config import SKIP, Config
from .dead_letters import MAX_BYTES, MAX_KEY_BYTES, DeadLetter, dead_letter, flood
from .port import Interrupted, Message, Partition

# A transaction takes no more once it holds this much, so that it ends well within its timeout.
FULL_BYTES = 8 << 20


class Source(msgspec.Struct, gc=False):
    topic: str
    partition: int
    offset: int


class Results:
    def __init__(self) -> None:
        self.keys: list[bytes | None] = []
        self.predictions: list[bytes] = []
        self.dead_letters: list[DeadLetter] = []
        self.entries: list[bytes] = []
        self.labels = 0
        self.skipped = 0
        self.size = 0
        self.interruption: Interrupted | None = None  # a decoder's, which ended the scoring


class Scorer:
    """Reads one topic."""

    def __init__(self, config: Config, topic: str) -> None:
        self.decode_value, self.decode_key = config.decoders(topic)
        self.is_label = topic == config.label_topic
        self.label_source = config.label_source
        self.journals = config.learn
        self.limit = config.max_dead_letters
        self.excess = 0  # by how many the recent dead letters outnumber the good records

    def score(
        self,
        engine: Engine,
        learn_ahead: bool,
        partition: Partition,
        messages: list[Message],
        results: Results,
    ) -> int:
        """Add to the results, and return how many of the messages were taken."""
        judge = engine.process if learn_ahead else engine.assess
        source = Source(partition[0], partition[1], 0)
        for index, message in enumerate(messages):
            if results.size >= FULL_BYTES:
                return index
            try:
                reason = self.score_one(judge, engine, message, source, results)
            except BadInput as error:
                reason = str(error)
            except Interrupted as interruption:
                results.interruption = interruption
                return index
            if reason is not None:
                self.reject(partition, message, reason, results)
        return len(messages)

    def score_one(
        self, judge: Any, engine: Engine, message: Any, source: Any, results: Results
    ) -> str | None:
        """Return the reason if the message is a dead letter."""
        value, key = message.value, message.key
        record = SKIP if value is None else self.decode_value(value)
        if record is SKIP:
            results.skipped += 1
            return None
        if self.is_label:
            record = self.label_source.restated(record, engine.settings)
            key = None if self.label_source.id else key
        id = key
        if key is not None:
            if len(key) > MAX_KEY_BYTES:
                return f"the key has {len(key):,} bytes, past the limit of {MAX_KEY_BYTES:,}"
            if self.decode_key is not None:
                id = self.decode_key(key)
        timestamp = message.timestamp
        outcome = judge(record, timestamp / 1000.0 if timestamp >= 0 else None, id, self.is_label)
        status = outcome.status
        if status is REJECTED:
            return outcome.reason  # type: ignore[no-any-return]
        entry = outcome.entry if self.journals else None
        if entry is not None:
            encoded = encode_entry(entry)
            results.entries.append(encoded)
            results.size += len(encoded)
        if status is PREDICTED:
            source.offset = message.offset
            prediction = encode_prediction(outcome, source)
            size = len(prediction) + (0 if key is None else len(key))
            if size > MAX_BYTES:
                return (
                    f"the record was taken in, but its prediction has {size:,} bytes, past the "
                    f"limit of {MAX_BYTES:,}: lower --reasons"
                )
            results.keys.append(key)
            results.predictions.append(prediction)
            results.size += size
        elif status is SKIPPED:
            results.skipped += 1
        else:
            results.labels += 1
        if self.excess:
            self.excess -= 1
        return None

    def reject(self, partition: Partition, message: Message, reason: str, results: Results) -> None:
        self.excess += 1
        if 0 < self.limit <= self.excess:
            raise flood(partition, message, reason, self.limit)
        letter = dead_letter(partition, message, reason)
        results.dead_letters.append(letter)
        results.size += len(letter.value) + len(letter.key or b"")
