"""What the frames hold: first the model and the engine's small state, then its events."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated, Any, NamedTuple

import msgspec

from ..engine import Engine, EngineState, Store
from ..engine.engine import decoded
from ..engine.ledger import Count, Ledger
from ..engine.packing import pack, unpack
from ..engine.waiting.runs import encode_run, runs
from ..engine.waiting.segments import SegmentState
from ..errors import BadInput, show
from ..models import Model, from_state
from .migration import migrated


class Snapshot(NamedTuple):
    subject: Model | Engine
    extra: Any


# A segment's name, a bit for each of its events that is present, and their slots.
Reference = tuple[bytes, Annotated[bytes, msgspec.Meta(max_length=128)], Count]


def to_frames(
    subject: Model | Engine | EngineState, extra: Any, by_reference: bool
) -> Iterator[bytes]:
    if isinstance(subject, Model):
        yield pack({"model": subject.to_state(), "engine": None, "extra": extra})
        return
    state = subject.capture() if isinstance(subject, Engine) else subject
    if not isinstance(state, EngineState):
        raise BadInput(f"cannot save {show(subject)}: give a streamnb model or an Engine")
    head = {"model": state.model, "engine": msgspec.to_builtins(state.ledger), "extra": extra}
    if by_reference:
        references = [list(map(reference_to, queue.segments)) for queue in state.queues]
        head["segments"] = msgspec.msgpack.encode(references)
    yield pack(head)
    yield from map(encode_run, runs(state.in_memory() if by_reference else state.events()))


def from_frames(version: int, frames: Iterator[bytes], store: Store) -> Snapshot:
    head = migrated(unpack(next(frames, b"")), version)
    if head["engine"] is None:
        return Snapshot(from_state(head["model"]), head["extra"])
    ledger = msgspec.convert(head["engine"], Ledger)
    segments = []
    if "segments" in head:
        references = msgspec.msgpack.decode(head["segments"], type=list[list[Reference]])
        segments = [[segment_at(each, store) for each in queue] for queue in references]
    return Snapshot(decoded(head["model"], ledger, frames, store, segments), head["extra"])


def reference_to(segment: SegmentState) -> Reference:
    present = segment.present.to_bytes((segment.present.bit_length() + 7) // 8, "little")
    return segment.stored.name, present, segment.slots


def segment_at(reference: Reference, store: Store) -> SegmentState:
    name, present, slots = reference
    stored = store.find(name)
    if stored is None:
        raise BadInput(f"the segment {name.hex()} of its events is missing")
    return SegmentState(stored, int.from_bytes(present, "little"), slots)
