"""The loop over messages: from their bytes to all that one transaction will send."""

from __future__ import annotations

from typing import Any

import cython
import msgspec

from streamnb.engine import PREDICTED, REJECTED, SKIPPED, Engine
from streamnb.engine.records import picked
from streamnb.errors import BadInput

from ...decoding import MAX_KEY_BYTES, SKIP
from ..app import Stopped
from ..config import Config
from ..input.beginning import is_learned
from ..port import Headers, Interrupted, Message, Partition
from ..state.journal import History
from .dead_letters import MAX_BYTES, DeadLetter, dead_letter, flood
from .headers import passed_on

if not cython.compiled:
    from streamnb.engine import encode_entry, encode_prediction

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
        self.headers: list[Headers] | None = None  # of each prediction, once one has any
        self.dead_letters: list[DeadLetter] = []
        self.entries: list[bytes] = []
        self.labels = 0
        self.skipped = 0
        self.known = 0  # records that the app's first model had learned
        self.size = 0
        self.interruption: Interrupted | None = None  # what ended the scoring early


class Scorer:
    """Reads one topic."""

    def __init__(self, config: Config, topic: str) -> None:
        self.decode_value, self.decode_key = config.decoders(topic)
        self.is_label = topic in config.label_topics
        self.app = config.app.name
        self.keep = config.keep
        self.label_source = config.label_source
        self.journals = config.learn
        self.takes_timestamps = True
        self.limit = config.max_dead_letters
        self.excess = 0  # by how many the recent dead letters outnumber the good records

    def score(
        self,
        engine: Engine,
        learn_ahead: bool,
        partition: Partition,
        messages: list[Message],
        history: History | None,
        results: Results,
    ) -> int:
        """Add to the results, and return how many of the messages were taken."""
        judge = engine.process if learn_ahead else engine.assess
        source = Source(partition[0], partition[1], 0)
        # Only the events' own times move a clock that goes by them.
        self.takes_timestamps = not self.is_label or engine.settings.time is None
        history_end = 0 if history is None else history.end
        in_a_row = 0  # dead letters
        full = FULL_BYTES
        for index, message in enumerate(messages):
            if results.size >= full:
                return index
            if history_end and message.offset >= history_end:
                history, history_end = None, 0
            try:
                reason = self.score_one(judge, engine, message, source, history, results)
            except BadInput as error:
                reason = str(error)
            except Interrupted as interruption:
                results.interruption = interruption
                return index
            if reason is None:
                in_a_row = 0
            elif 0 < self.limit <= self.excess + 1:
                problem = flood(partition, message, reason, self.limit)
                if not self.is_label:
                    raise Stopped(problem)
                results.interruption = Interrupted(problem)
                del results.dead_letters[len(results.dead_letters) - in_a_row :]
                self.excess -= in_a_row
                return index - in_a_row
            else:
                self.excess += 1
                in_a_row += 1
                letter = dead_letter(partition, message, reason)
                results.dead_letters.append(letter)
                results.size += len(letter.value) + len(letter.key or b"")
        return len(messages)

    def score_one(
        self, judge: Any, engine: Engine, message: Any, source: Any, history: Any, results: Results
    ) -> str | None:
        """Return the reason if the message is a dead letter."""
        value, key, headers = message.value, message.key, message.headers
        record = SKIP if value is None else self.decode_value(value, headers)
        if record is SKIP:
            if message.unopened:
                return message.unopened  # type: ignore[no-any-return]
            results.skipped += 1
            return None
        kept = None
        if self.is_label:
            record = self.label_source.restated(record, engine.settings)
        elif self.keep:
            kept = self.kept(record)
        id = self.event_id(key, headers)
        timestamp = message.timestamp
        time = timestamp / 1000.0 if timestamp >= 0 else None
        is_known = False
        if history is not None:
            outcome = engine.assess(record, time, id, self.is_label)
            is_known = outcome.entry is not None and is_learned(history, outcome.entry, engine)
        if is_known:
            results.known += 1
        else:
            outcome = judge(record, time if self.takes_timestamps else None, id, self.is_label)
        status = outcome.status
        if status is REJECTED:
            return outcome.reason
        entry = outcome.entry if self.journals and not is_known else None
        if entry is not None:
            encoded = encode_entry(entry)
            results.entries.append(encoded)
            results.size += len(encoded)
        if status is PREDICTED:
            source.offset = message.offset
            prediction = encode_prediction(outcome, source, self.app, kept)
            size = len(prediction) + (0 if key is None else len(key))
            if size > MAX_BYTES:
                return (
                    f"the record was taken in, but its prediction has {size:,} bytes, past the "
                    f"limit of {MAX_BYTES:,}: lower --reasons, or --keep less"
                )
            if headers:
                headers = passed_on(headers)
                if headers and results.headers is None:
                    results.headers = [()] * len(results.keys)
            if results.headers is not None:
                results.headers.append(headers)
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

    def event_id(self, key: bytes | None, headers: Headers) -> Any:
        """What a message's key says of the event's id."""
        if key is None or (self.is_label and self.label_source.id):
            return None
        if len(key) > MAX_KEY_BYTES:
            raise BadInput(f"the key has {len(key):,} bytes, past the limit of {MAX_KEY_BYTES:,}")
        return key if self.decode_key is None else self.decode_key(key, headers)

    def kept(self, record: Any) -> Any:
        """Encoded before the record is learned, so that a failure changes nothing."""
        fields = picked(record, self.keep)
        try:
            return msgspec.Raw(msgspec.json.encode(fields))
        except (TypeError, ValueError, OverflowError, RecursionError) as error:
            raise BadInput(f"a field of --keep cannot be written as JSON: {error}") from None
