"""JSON Lines, and what `kcat -J` prints.

Values reach the engine as they are, so that a replay sees what a worker would have.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from streamnb.engine import decode_record
from streamnb.errors import BadInput

from ..batch import TOMBSTONE, Batch, Envelope
from .reading import Reading

KCAT_KEYS = frozenset(["topic", "partition", "offset", "payload"])


def decoded(data: Any) -> Any:
    """The record in a message's value, or the reason why there is none."""
    if data is None:
        return TOMBSTONE
    try:
        return decode_record(data)
    except BadInput as error:
        return error.with_traceback(None)


def read_lines(blocks: Iterable[list[bytes]], name: str) -> Iterator[Batch]:
    first = 1
    for lines in blocks:
        try:
            batch = Batch(name, list(map(decode_record, lines)), range(first, first + len(lines)))
        except BadInput:
            numbers = [number for number, line in enumerate(lines, first) if not line.isspace()]
            batch = Batch(name, [decoded(lines[number - first]) for number in numbers], numbers)
        first += len(lines)
        yield batch


def unwrapped(batches: Iterable[Batch], reading: Reading) -> Iterator[Batch]:
    """Takes the records out of kcat's envelopes, if the first object is one."""
    is_kcat = None if reading.format in (None, "json") else reading.format == "kcat"
    for batch in batches:
        if is_kcat is None:
            objects = (record for record in batch.records if type(record) is dict)
            is_kcat = next((record.keys() >= KCAT_KEYS for record in objects), None)
        if is_kcat:
            opened = [open_envelope(record) for record in batch.records]
            batch.records = [record for record, _ in opened]
            batch.envelopes = [envelope for _, envelope in opened]
        yield batch


class KcatLine(msgspec.Struct, gc=False):
    topic: str
    partition: int
    offset: int
    payload: Any
    ts: int = -1
    key: Any = None


def open_envelope(line: Any) -> tuple[Any, Envelope]:
    if isinstance(line, BadInput):
        return line, Envelope(None, None)
    try:
        message = msgspec.convert(line, KcatLine)
    except msgspec.ValidationError as error:
        return BadInput(f"the line is not from kcat -J: {error}"), Envelope(None, None)
    record = message.payload  # Already an object where kcat decoded Avro.
    if record is None or isinstance(record, str):
        record = decoded(None if record is None else record.encode("utf-8", "surrogatepass"))
    source = {"topic": message.topic, "partition": message.partition, "offset": message.offset}
    return record, Envelope(message.ts / 1000 if message.ts >= 0 else None, message.key, source)
