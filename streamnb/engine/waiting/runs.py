"""Runs of events as bytes: for snapshots, for the blocks on disk, and for the digest."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import cython
import msgspec

from ..ledger import EventRow
from .event import Event

if not cython.compiled:
    from .event import new_event, size_of

# Events are hashed and written so many at a time, which bounds memory and lets other threads run
# in between. The digest depends on both.
RUN = 1000
RUN_BYTES = 8 << 20

encode = msgspec.msgpack.Encoder().encode
decode_rows = msgspec.msgpack.Decoder(tuple[list[bytes], list[EventRow]]).decode
split_rows = msgspec.msgpack.Decoder(tuple[list[bytes], list[msgspec.Raw]]).decode
decode_row = msgspec.msgpack.Decoder(EventRow).decode


def runs(events: Iterable[Event]) -> Iterator[list[Event]]:
    remaining = iter(events)
    while run := take_run(remaining, RUN, RUN_BYTES):
        yield run


def take_run(events: Any, most: int, most_bytes: int) -> list[Event]:
    """The next events, until either limit is reached."""
    run = []
    for event in events:
        run.append(event)
        most_bytes -= size_of(event)
        if len(run) == most or most_bytes <= 0:
            break
    return run


def encode_learnable(run: list[Event]) -> bytes:
    shared: dict[bytes, int] = {}
    flat: list[Any] = []
    for event in run:
        names = shared.setdefault(event.names, len(shared))
        flat += (event.id, event.label, names, event.values, event.learned_at)
    return encode([list(shared), flat])


def encode_run(run: list[Event], with_notes: bool = False) -> bytes:
    """A list of the names and classes that the events share, and a row for each event."""
    shared: dict[bytes, int] = {}
    rows: list[tuple[Any, ...]] = []
    for event in run:
        names = shared.setdefault(event.names, len(shared))
        classes = shared.setdefault(event.classes, len(shared))
        row = (
            event.id,
            event.since,
            event.label,
            names,
            event.values,
            classes,
            event.forecast,
            event.learned_at,
            event.scored_at,
        )
        rows.append((*row, event.note) if with_notes and event.note > 0 else row)
    return encode([list(shared), rows])


def decode_run(data: Any) -> list[Event]:
    shared, rows = decode_rows(data)
    return [event_of(row, shared) for row in rows]


def decode_one(data: Any, position: int) -> Event:
    shared, rows = split_rows(data)
    return event_of(decode_row(rows[position]), shared)


def event_of(row: EventRow, shared: list[bytes]) -> Event:
    id, since, label, names, values, classes, forecast, learned_at, scored_at, note = row
    event = new_event(id, since, label, None)
    event.names, event.values = shared[names], values
    event.classes, event.forecast = shared[classes], forecast
    event.learned_at, event.scored_at, event.note = learned_at, scored_at, note
    return event
