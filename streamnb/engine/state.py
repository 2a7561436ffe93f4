"""A frozen copy of an engine, and the digest that tells if two of them agree."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

import msgspec

from .ledger import Ledger
from .packing import pack
from .settings import Settings
from .waiting.event import Event
from .waiting.queue import QueueState
from .waiting.runs import encode_learnable, runs
from .waiting.store import Store, Stored


class EngineState(NamedTuple):
    """Shares nothing changeable with the engine, so another thread can write it out."""

    model: Any
    ledger: Ledger
    queues: list[QueueState]  # the waiting events, the labelled ones, and the early labels
    store: Store

    @property
    def version(self) -> int:
        return self.ledger.version

    def with_settings(self, settings: Settings) -> EngineState:
        return self._replace(ledger=msgspec.structs.replace(self.ledger, settings=settings))

    def without_waiting(self) -> EngineState:
        """All that a rollback takes from a state."""
        return self._replace(queues=[QueueState([], []), *self.queues[1:]])

    def events(self) -> Iterator[Event]:
        return chain.from_iterable(map(QueueState.events, self.queues))

    def in_memory(self) -> Iterator[Event]:
        return chain.from_iterable(map(QueueState.in_memory, self.queues))

    def on_disk(self) -> list[Stored]:
        return [segment.stored for queue in self.queues for segment in queue.segments]

    def digest(self) -> str:
        return digest_of(self.model, self.events())


def digest_of(model_state: Any, events: Iterable[Event] = ()) -> str:
    """Leaves out times and predictions, so that a log without timestamps can match a live run."""
    import hashlib  # Loads OpenSSL, which a program that only predicts can do without.

    digest = hashlib.sha256(pack(model_state))
    for run in runs(events):
        digest.update(encode_learnable(run))
    return digest.hexdigest()[:32]
