"""What the frames hold: first the model and the engine's small state, then the kept events."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from ..engine import Engine, EngineState
from ..engine.kept import Kept
from ..engine.packing import pack, unpack
from ..engine.state import chunks
from ..errors import BadInput, show
from ..models import Model, from_state


class Snapshot(NamedTuple):
    subject: Model | Engine
    extra: Any


class Events(msgspec.Struct, array_like=True):
    """A run of one queue, by column. `names` and `classes` are positions in `shared`."""

    queue: int
    shared: list[bytes]
    id: list[str]
    since: list[float]
    label: list[str | None]
    names: list[int]
    values: list[bytes]
    classes: list[int]
    forecast: list[bytes]
    learned_at: list[int]
    scored_at: list[int]


def to_frames(subject: Model | Engine | EngineState, extra: Any) -> Iterator[bytes]:
    if isinstance(subject, Model):
        yield pack({"model": subject.to_state(), "engine": None, "extra": extra})
        return
    state = subject.capture() if isinstance(subject, Engine) else subject
    if not isinstance(state, EngineState):
        raise BadInput(f"cannot save {show(subject)}: give a streamnb model or an Engine")
    small = msgspec.structs.asdict(state) | {"settings": msgspec.structs.asdict(state.settings)}
    del small["model"], small["queues"]
    yield pack({"model": state.model, "engine": small, "extra": extra})
    for index, queue in enumerate(state.queues):
        for chunk in chunks(queue):
            yield msgspec.msgpack.encode(by_column(index, chunk))


def by_column(queue: int, chunk: list[Kept]) -> Events:
    rows = map(msgspec.structs.astuple, chunk)
    columns: dict[str, Any] = dict(
        zip(Kept.__struct_fields__, zip(*rows, strict=True), strict=True)
    )
    shared = list(dict.fromkeys(columns["names"] + columns["classes"]))
    positions = {packed: position for position, packed in enumerate(shared)}
    for name in ("names", "classes"):
        columns[name] = [positions[packed] for packed in columns[name]]
    return Events(queue, shared, **columns)


def from_frames(frames: Iterator[bytes]) -> Snapshot:
    head = unpack(next(frames))
    if head["engine"] is None:
        return Snapshot(from_state(head["model"]), head["extra"])
    whole = head["engine"] | {"model": head["model"], "queues": ([], [], [])}
    state = msgspec.convert(whole, EngineState)
    decoder = msgspec.msgpack.Decoder(Events)
    one_copy: dict[Any, Any] = {}
    for frame in frames:
        events = decoder.decode(frame)
        shared = [one_copy.setdefault(packed, packed) for packed in events.shared]
        columns = msgspec.structs.asdict(events)
        columns["label"] = [one_copy.setdefault(label, label) for label in events.label]
        for name in ("names", "classes"):
            columns[name] = [shared[position] for position in columns[name]]
        rows = zip(*(columns[name] for name in Kept.__struct_fields__), strict=True)
        state.queues[events.queue].extend([Kept(*row) for row in rows])
    return Snapshot(Engine.restore(state), head["extra"])
