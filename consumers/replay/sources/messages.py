"""Kafka's messages, from a topic or a dump, read as a worker would read them."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from itertools import repeat
from typing import Any

import msgspec

from streamnb.engine.block import as_record
from streamnb.errors import BadInput

from ... import codecs
from ...codecs.envelopes import unwrapped
from ...decoding import MAX_KEY_BYTES, Decoder, Headers
from ...label_source import LabelSource
from ..batch import TOMBSTONE, Batch, Envelope
from .context import ReadContext

KCAT_KEYS = frozenset(["topic", "partition", "offset", "payload"])


def opened(
    value: bytes | None, key: bytes | None, headers: Headers, decoder: Decoder
) -> tuple[Any, Any]:
    """The record and its key."""
    try:
        record = TOMBSTONE if value is None else decoder.value(value, headers)
        if record is TOMBSTONE:
            return record, None
        if key is not None and len(key) > MAX_KEY_BYTES:
            raise BadInput(f"the key is larger than the limit of {MAX_KEY_BYTES:,} bytes")
        return record, key if key is None or decoder.key is None else decoder.key(key, headers)
    except BadInput as error:
        return error.with_traceback(None), None


def out_of_envelopes(batches: Iterable[Batch], reading: ReadContext) -> Iterator[Batch]:
    """Opens kcat's, if the first object is one of those, and Kafka Connect's and Debezium's."""
    is_kcat = None if reading.format in (None, "json") else reading.format == "kcat"

    def settings() -> Any:
        return reading.settings

    decoder = codecs.decoder(
        settings,
        is_labels=reading.is_labels,
        label_source=reading.label_source,
        text_field=reading.text_field,
    )
    labels = reading.label_source if reading.is_labels else None
    for batch in batches:
        if is_kcat is None:
            objects = (record for record in map(as_record, batch.items) if type(record) is dict)
            is_kcat = next((record.keys() >= KCAT_KEYS for record in objects), None)
        if is_kcat:
            messages = [from_kcat(line, decoder) for line in batch.records]
            batch.items = [record for record, _ in messages]
            batch.envelopes = [envelope for _, envelope in messages]
        else:
            batch.items = all_unwrapped(batch.items, settings, labels)
        yield batch


def all_unwrapped(records: list[Any], settings: Any, labels: LabelSource | None) -> list[Any]:
    found: list[Any] = []
    while len(found) < len(records):
        try:
            found.extend(map(unwrapped, records[len(found) :], repeat(settings), repeat(labels)))
        except BadInput as error:
            found.append(error.with_traceback(None))
    return found


class KcatLine(msgspec.Struct, gc=False):
    topic: str
    partition: int
    offset: int
    payload: Any
    ts: int = -1
    key: Any = None


def from_kcat(line: Any, decoder: Decoder) -> tuple[Any, Envelope]:
    if isinstance(line, BadInput):
        return line, Envelope(None, None)
    try:
        message = msgspec.convert(line, KcatLine)
    except msgspec.ValidationError as error:
        return BadInput(f"the line is not from kcat -J: {error}"), Envelope(None, None)
    record, key = opened(as_bytes(message.payload), as_bytes(message.key), (), decoder)
    source = {"topic": message.topic, "partition": message.partition, "offset": message.offset}
    return record, Envelope(message.ts / 1000 if message.ts >= 0 else None, key, source)


def as_bytes(value: Any) -> bytes | None:
    """kcat prints text as a string, and what it decoded from Avro as an object."""
    text = value if value is None or isinstance(value, str) else json.dumps(value)
    return None if text is None else text.encode("utf-8", "surrogatepass")
