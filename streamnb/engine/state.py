"""A frozen copy of an engine, its stored form, and the digest that tells if two of them agree."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import cython
import msgspec

from .kept import Kept
from .ledger import EventRow, Ledger
from .packing import pack
from .settings import Settings

if not cython.compiled:
    from .kept import new_kept

# Kept events are hashed and written so many at a time, which bounds memory and lets other
# threads run in between. The digest depends on it.
RUN = 1000

RUN_DECODER = msgspec.msgpack.Decoder(tuple[list[bytes], list[EventRow]])


class EngineState:
    """Shares nothing changeable with the engine, so another thread can write it out."""

    def __init__(self, model: Any, ledger: Ledger, pages: list[dict[str, Kept]]) -> None:
        self.model = model
        self.ledger = ledger
        self.pages = pages

    @property
    def version(self) -> int:
        return self.ledger.version

    def with_settings(self, settings: Settings) -> EngineState:
        ledger = msgspec.structs.replace(self.ledger, settings=settings)
        return EngineState(self.model, ledger, self.pages)

    def events(self) -> Iterator[Kept]:
        return chain.from_iterable(map(dict.values, self.pages))

    def digest(self) -> str:
        return digest_of(self.model, self.events())

    def encoded_events(self) -> Iterator[bytes]:
        return map(encode_run, runs(self.events()))


def runs(events: Iterator[Kept]) -> Iterator[list[Kept]]:
    while run := list(islice(events, RUN)):
        yield run


def digest_of(model_state: Any, events: Iterable[Kept] = ()) -> str:
    """Leaves out times and predictions, so that a log without timestamps can match a live run."""
    import hashlib  # Loads OpenSSL, which a program that only predicts can do without.

    digest = hashlib.sha256(pack(model_state))
    for run in runs(iter(events)):
        digest.update(encode_learnable(run))
    return digest.hexdigest()[:32]


def encode_learnable(run: list[Kept]) -> bytes:
    shared: dict[bytes, int] = {}
    flat: list[Any] = []
    for kept in run:
        names = shared.setdefault(kept.names, len(shared))
        flat += (kept.id, kept.label, names, kept.values, kept.learned_at)
    return msgspec.msgpack.encode([list(shared), flat])


def encode_run(run: list[Kept]) -> bytes:
    """A list of the names and classes that the events share, and a row for each event."""
    shared: dict[bytes, int] = {}
    rows = []
    for kept in run:
        names = shared.setdefault(kept.names, len(shared))
        classes = shared.setdefault(kept.classes, len(shared))
        rows.append(
            (
                kept.id,
                kept.since,
                kept.label,
                names,
                kept.values,
                classes,
                kept.forecast,
                kept.learned_at,
                kept.scored_at,
            )
        )
    return msgspec.msgpack.encode([list(shared), rows])


def decode_events(encoded: Iterable[bytes]) -> Iterator[Kept]:
    one_copy: dict[Any, Any] = {}
    for data in encoded:
        yield from decode_run(data, one_copy)


def decode_run(data: bytes, one_copy: dict[Any, Any]) -> list[Kept]:
    shared, rows = RUN_DECODER.decode(data)
    shared = [one_copy.setdefault(packed, packed) for packed in shared]
    run = []
    for id, since, label, names, values, classes, forecast, learned_at, scored_at in rows:
        kept = new_kept(id, since, one_copy.setdefault(label, label), None)
        kept.names, kept.values = shared[names], values
        kept.classes, kept.forecast = shared[classes], forecast
        kept.learned_at, kept.scored_at = learned_at, scored_at
        run.append(kept)
    return run
