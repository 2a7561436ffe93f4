"""What the frames hold: first the model and the engine's small state, then the kept events."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from ..engine import Engine, EngineState
from ..engine.engine import decoded
from ..engine.ledger import Ledger
from ..engine.packing import pack, unpack
from ..errors import BadInput, show
from ..models import Model, from_state
from .migration import migrated


class Snapshot(NamedTuple):
    subject: Model | Engine
    extra: Any


def to_frames(subject: Model | Engine | EngineState, extra: Any) -> Iterator[bytes]:
    if isinstance(subject, Model):
        yield pack({"model": subject.to_state(), "engine": None, "extra": extra})
        return
    state = subject.capture() if isinstance(subject, Engine) else subject
    if not isinstance(state, EngineState):
        raise BadInput(f"cannot save {show(subject)}: give a streamnb model or an Engine")
    yield pack({"model": state.model, "engine": msgspec.to_builtins(state.ledger), "extra": extra})
    yield from state.encoded_events()


def from_frames(version: int, frames: Iterator[bytes]) -> Snapshot:
    head = migrated(unpack(next(frames, b"")), version)
    if head["engine"] is None:
        return Snapshot(from_state(head["model"]), head["extra"])
    ledger = msgspec.convert(head["engine"], Ledger)
    return Snapshot(decoded(head["model"], ledger, frames), head["extra"])
