"""The stored form of an engine's own state. Loading checks these types and ranges."""

from typing import Annotated

import msgspec

from .settings import Settings

Count = Annotated[int, msgspec.Meta(ge=0, le=2**62)]
Finite = Annotated[float, msgspec.Meta(gt=-1e200, lt=1e200)]
Positive = Annotated[float, msgspec.Meta(ge=1, lt=1e200)]

# The attributes of a `Kept`, with its names and classes as positions in a shared list.
EventRow = tuple[str, Finite, str | None, Count, bytes, Count, bytes, Count, Count]


class Ledger(msgspec.Struct, frozen=True):
    """All of an engine that is neither its model nor a kept event."""

    settings: Settings
    version: Count
    counts: dict[str, Count]
    clock: tuple[Finite, bool, Finite, list[tuple[Finite, str | None]], Count]
    metrics: tuple[Count, Positive, list[str], list[tuple[Finite, Finite]]]
    cut: Finite
