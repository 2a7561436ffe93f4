"""The events that are on disk: in segments that never change, with a bit for each that has left.

A segment's first block holds a key for each event, from which the index is built. Each further
block is a run of a few events, so that one is read without the others.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

import cython
import msgspec

from .event import Event
from .index import LevelIndex
from .store import Store, Stored, blocks_in

if not cython.compiled:
    from .event import slots_of
    from .index import LEVELS, LOW_BITS, fingerprint_of, level_of
    from .runs import decode_one, decode_run, encode_run

# An address is a segment's number, then a position in it.
POSITION_BITS = 10
SEGMENT_EVENTS = 1 << POSITION_BITS
SEGMENT_BYTES = 480_000  # so that one usually fits in one message of Kafka
BLOCK_EVENTS = 5
# A key is an id's level, whether it ends in ".0", and its fingerprint.
LEVEL_SHIFT, POINT_SHIFT = 33, 32
BITS = list(map((1).__lshift__, range(SEGMENT_EVENTS)))


class SegmentState(NamedTuple):
    """A segment at one moment."""

    stored: Stored
    present: int  # a bit for each event that is still in the table
    slots: int  # of those events

    def events(self) -> Iterator[Event]:
        return iter(present_events(self.stored, self.present))


def present_events(stored: Stored, present: Any) -> list[Event]:
    events = []
    position = 0
    for block in blocks_in(stored.whole())[1:]:
        for event in decode_run(block):
            if present & BITS[position]:
                events.append(event)
            position += 1
    return events


def keys_in(stored: Stored) -> tuple[int, ...]:
    packed = msgspec.msgpack.decode(stored.block(0), type=bytes)
    return struct.unpack(f"<{len(packed) // 8}Q", packed)


class Segment:
    number: int
    stored: Stored
    present: Any
    count: int  # of the events that are present
    written: int  # of all that it was written with
    slots: int

    def state(self) -> SegmentState:
        return SegmentState(self.stored, self.present, self.slots)

    def has(self, event: Event) -> bool:
        return bool(self.present & BITS[-event.place % SEGMENT_EVENTS])

    def first_events(self) -> list[Event]:
        """The block of the first event that is present. Some others in it may have left."""
        block = ((self.present & -self.present).bit_length() - 1) // BLOCK_EVENTS
        events = decode_run(self.stored.block(1 + block))
        address = self.number * SEGMENT_EVENTS + block * BLOCK_EVENTS
        for event in events:
            event.place = -address
            address += 1
        return events


class Segments:
    """All of a table's segments, and the index of their events."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.numbered: list[Any] = [None]
        self.free_numbers: list[int] = []
        self.levels: list[Any] = []  # a LevelIndex for each, once there is a segment
        self.count = 0  # of events
        self.has_points = False
        self.is_flushed = True

    def find(self, id: str, level: int) -> Event | None:
        index = self.levels[level]
        if index is None:
            return None
        fingerprint, skipped = fingerprint_of(id), 0
        while address := index.address(fingerprint, skipped):
            event = self.read(address)
            if event.id == id:
                return event
            skipped += 1
        return None

    def read(self, address: int) -> Event:
        segment, position = self.numbered[address // SEGMENT_EVENTS], address % SEGMENT_EVENTS
        block = segment.stored.block(1 + position // BLOCK_EVENTS)
        event = decode_one(block, position % BLOCK_EVENTS)
        event.place = -address
        return event

    def ids_on(self, level: int) -> list[str]:
        index = self.levels[level] if self.count > 0 else None
        return [] if index is None else [self.read(address).id for address in index.addresses()]

    def segment_of(self, event: Event) -> Segment:
        segment: Segment = self.numbered[-event.place // SEGMENT_EVENTS]
        return segment

    def remove(self, event: Event) -> Segment:
        """Gives the segment that it has left. An empty one is forgotten."""
        segment, index = self.segment_of(event), self.levels[level_of(event.id)]
        index.remove(fingerprint_of(event.id), -event.place)
        segment.present ^= BITS[-event.place % SEGMENT_EVENTS]
        segment.count -= 1
        segment.slots -= slots_of(event)
        self.count -= 1
        if segment.count == 0:
            self.numbered[segment.number] = None
            self.free_numbers.append(segment.number)
        return segment

    def new_segment(self) -> Segment:
        segment = Segment.__new__(Segment)
        if not self.levels:
            self.levels = [None] * LEVELS
        if not self.free_numbers:
            self.free_numbers.append(len(self.numbered))
            self.numbered.append(None)
        segment.number = self.free_numbers.pop()
        self.numbered[segment.number] = segment
        return segment

    def write(self, segment: Segment, events: list[Event]) -> None:
        keys, slots = [], 0
        for event in events:
            key, has_point = level_of(event.id), event.id.endswith(".0")
            keys.append(key << LEVEL_SHIFT | has_point << POINT_SHIFT | fingerprint_of(event.id))
            slots += slots_of(event)
        blocks = [msgspec.msgpack.encode(struct.pack(f"<{len(keys)}Q", *keys))]
        for start in range(0, len(events), BLOCK_EVENTS):
            blocks.append(encode_run(events[start : start + BLOCK_EVENTS], True))
        self.is_flushed = False
        everyone = BITS[len(events) - 1] * 2 - 1
        self.fill(segment, SegmentState(self.store.add(blocks), everyone, slots), keys)

    def rewrite(self, segment: Segment, changed: Event | None) -> None:
        """Without the events that have left, and with `changed` in place of its namesake."""
        events, keys = present_events(segment.stored, segment.present), keys_in(segment.stored)
        for position in range(segment.written):
            if segment.present & BITS[position]:
                key = keys[position]
                index = self.levels[key >> LEVEL_SHIFT]
                index.remove(key & LOW_BITS, segment.number * SEGMENT_EVENTS + position)
        self.count -= segment.count
        if changed is not None:
            events = [changed if event.id == changed.id else event for event in events]
        self.write(segment, events)

    def adopt(self, state: SegmentState) -> Segment:
        segment = self.new_segment()
        self.fill(segment, state, keys_in(state.stored))
        return segment

    def fill(self, segment: Segment, state: SegmentState, keys: Any) -> None:
        segment.stored, segment.present, segment.slots = state
        segment.count, segment.written = 0, len(keys)
        present = segment.present.to_bytes(SEGMENT_EVENTS // 8, "little")
        position = 0
        for key in keys:
            if present[position // 8] >> (position % 8) & 1:
                index = self.levels[key >> LEVEL_SHIFT]
                if index is None:
                    index = self.levels[key >> LEVEL_SHIFT] = LevelIndex()
                index.add(key & LOW_BITS, segment.number * SEGMENT_EVENTS + position)
                self.has_points |= key >> POINT_SHIFT & 1
                segment.count += 1
            position += 1  # noqa: SIM113
        self.count += segment.count

    def flush(self) -> None:
        self.store.flush()
        self.is_flushed = True
