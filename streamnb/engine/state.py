"""A frozen copy of an engine, and the digest that tells whether two of them agree."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from .kept import Kept
from .packing import pack
from .settings import Settings

# Kept events are hashed and written so many at a time, which bounds memory and lets other
# threads run in between.
CHUNK = 1000


class EngineState(msgspec.Struct, frozen=True):
    """Shares nothing changeable with the engine, so another thread can write it out."""

    model: Any
    settings: Settings
    version: int
    counts: dict[str, int]
    clock: list[Any]
    metrics: list[Any]
    share: float
    queues: tuple[list[Kept], list[Kept], list[Kept]]  # waiting, labelled, early

    def digest(self) -> str:
        return digest_of(self.model, self.queues)


def digest_of(model_state: Any, queues: Sequence[list[Kept]] = ()) -> str:
    """Leaves out times and predictions, so that a log without timestamps can match a live run."""
    digest = hashlib.sha256(pack(model_state))
    for chunk in (chunk for queue in queues for chunk in chunks(queue)):
        rows = [(kept.id, kept.label, kept.names, kept.values, kept.learned_at) for kept in chunk]
        digest.update(msgspec.msgpack.encode(rows))
    return digest.hexdigest()[:32]


def chunks(queue: list[Kept]) -> Iterator[list[Kept]]:
    for start in range(0, len(queue), CHUNK):
        yield queue[start : start + CHUNK]
