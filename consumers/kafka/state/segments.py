"""Kafka's copy of the events that are on disk. Each segment is sent once, for all snapshots."""

import os
from collections.abc import Iterator
from contextlib import closing

import msgspec

from streamnb.engine import Store
from streamnb.engine.waiting.store import Stored, blocks_in, name_of
from streamnb.snapshot import SnapshotError

from ..app import App, prepare_segments
from ..port import END, START, Client, Interrupted, Producer, Reader, same_topic
from ..ranges import read_range
from . import parts

# So many are sent and read back at a time, so that a failure loses little of a long upload.
BATCH = 64
# Old segments are sent again once the topic holds this many times the messages that are needed.
SPREAD = 3
SLACK = 64  # messages that it is not worth sending again, or seeking past


class Catalogue(msgspec.Struct, array_like=True, frozen=True):
    """Where a snapshot's segments are in their topic."""

    topic_id: str = ""  # empty for an app that has never had a segment
    floor: int = 0  # it needs nothing before this offset
    offsets: list[tuple[bytes, int]] = []  # by name


class Uploader:
    def __init__(self, client: Client, app: App) -> None:
        self._client = client
        self._app = app
        self._sent = Catalogue()  # by an upload that may not have led to a snapshot
        self.sent_bytes = 0  # by the last upload

    def upload(self, segments: list[Stored], earlier: list[Catalogue]) -> Catalogue:
        """Send those that the topic lacks. The floor never falls below an earlier snapshot's."""
        client, partition = self._client, self._app.segments
        topic_id = prepare_segments(client, self._app)
        earlier = [each for each in earlier if each.topic_id == topic_id]
        start, end = (client.offsets([partition], at)[partition] for at in (START, END))
        needed = sum(1 + each.size // parts.PART_BYTES for each in segments)
        floor = max(start, end - SPREAD * needed - SLACK, *(each.floor for each in earlier))
        known: dict[bytes, int] = {}
        for each in [self._sent, *earlier]:
            if each.topic_id == topic_id:
                known |= {name: offset for name, offset in each.offsets if offset >= floor}
        offsets = {each.name: known[each.name] for each in segments if each.name in known}
        missing = [each for each in segments if each.name not in known]
        self.sent_bytes = sum(each.size for each in missing)
        try:
            if missing:
                with closing(client.producer()) as producer, closing(client.reader()) as reader:
                    for first in range(0, len(missing), BATCH):
                        offsets |= self._send(producer, reader, missing[first : first + BATCH])
        finally:
            floor = min(offsets.values(), default=end)
            self._sent = Catalogue(topic_id, floor, list(offsets.items()))
        return self._sent

    def _send(self, producer: Producer, reader: Reader, batch: list[Stored]) -> dict[bytes, int]:
        """Their offsets, as reading them back shows."""
        partition = self._app.segments
        start = self._client.offsets([partition], END)[partition]
        for segment in batch:
            for part in parts.split(os.urandom(16), segment.whole()):
                producer.send(partition[0], None, part, partition=0)
            producer.flush()
        end = self._client.offsets([partition], END)[partition]
        read = {name_of(p.data): p.first_offset for p in payloads(reader, self._app, start, end)}
        if not all(segment.name in read for segment in batch):
            raise Interrupted("the events that were written could not be read back")
        return {segment.name: read[segment.name] for segment in batch}


def payloads(reader: Reader, app: App, start: int, end: int) -> Iterator[parts.Payload]:
    """Those that are whole. The caller knows which it needs, and so which are damaged."""
    assembler = parts.Assembler()
    for _, messages in read_range(reader, {app.segments: start}, {app.segments: end}, BATCH):
        for message in messages:
            try:
                payload = assembler.add(message.offset, message.value)
            except parts.Damaged:
                continue
            if payload:
                yield payload


def download(
    client: Client, reader: Reader, app: App, catalogue: Catalogue, store: Store
) -> list[Stored]:
    """Put into the store what it lacks. The segments stay there while the result is held."""
    found = [(store.find(name), name, offset) for name, offset in catalogue.offsets]
    held = [stored for stored, _, _ in found if stored]
    missing = {offset: name for stored, name, offset in found if not stored}
    if not missing:
        return held
    partition, order = app.segments, sorted(missing, reverse=True)
    topic = client.topics([partition[0]]).get(partition[0])
    if topic is None or not same_topic(topic.id, catalogue.topic_id):
        raise SnapshotError(f"its events were in topic {partition[0]}, which was deleted")
    start, end = (client.offsets([partition], at)[partition] for at in (START, END))
    while order:
        for payload in payloads(reader, app, order[-1], end) if order[-1] >= start else ():
            if payload.first_offset in missing:
                stored = store.add(blocks_in(payload.data))
                if stored.name == missing[payload.first_offset]:
                    store.flush()
                    held.append(stored)
                    del missing[payload.first_offset]
            while order and order[-1] not in missing:
                order.pop()
            if not order or order[-1] > payload.first_offset + SLACK:
                break
        else:
            raise SnapshotError(f"its events at offset {order[-1]} of {partition[0]} are lost")
    return held
