"""The stored form of an engine's own state. Loading checks these types and ranges."""

from typing import Annotated, Literal, NamedTuple

import msgspec

from .settings import Settings

Count = Annotated[int, msgspec.Meta(ge=0, le=2**62)]
Finite = Annotated[float, msgspec.Meta(gt=-1e200, lt=1e200)]
Amount = Annotated[float, msgspec.Meta(ge=0, lt=1e200)]
Positive = Annotated[float, msgspec.Meta(ge=1, lt=1e200)]


class EventRow(NamedTuple):
    """An `Event`, with its names and classes as positions in a shared list."""

    id: str
    since: Finite
    label: str | None
    names: Count
    values: bytes
    classes: Count
    forecast: bytes
    learned_at: Count
    scored_at: Count
    note: Count = 0


class WatchState(msgspec.Struct, frozen=True):
    """What a `LabelWatch` knows. A join is a label that met its event."""

    # The usual: sums that fade over one wait, a label's mean delay, and the longest silence.
    joins: Amount = 0.0
    events: Amount = 0.0
    labels: Amount = 0.0
    delay: Finite = 0.0
    delays: Amount = 0.0
    lull: Amount = 0.0
    # The last join, and what has come since.
    joined_at: Amount = 0.0
    quiet_events: Amount = 0.0
    quiet_labels: Amount = 0.0
    # How many joins are lacking, for the recent events and for the recent labels.
    short_by_events: Amount = 0.0
    short_by_labels: Amount = 0.0
    # When all was last well, and the joins that fell due and that arrived since.
    sound_at: Amount = 0.0
    due_by_events: Amount = 0.0
    due_by_labels: Amount = 0.0
    arrived: Amount = 0.0
    # An outage stays open for a while after its cause was last seen.
    cause: Literal["stalled", "unjoined"] | None = None
    is_open: bool = False
    broken_at: Amount = 0.0
    lost: list[tuple[Finite, Finite]] = []  # spans of events whose labels never came


class Ledger(msgspec.Struct, frozen=True):
    """All of an engine that is neither its model nor an event of its table."""

    settings: Settings
    version: Count
    counts: dict[str, Count]
    clock: tuple[Finite, bool, Finite, list[tuple[Finite, str | None]], Count]
    metrics: tuple[Count, Positive, list[str], list[tuple[Finite, Finite]]]
    cut: Finite
    watch: WatchState
    rule: Count  # the learning rule that led to this state
    # Under a default label, older events are only counted. The reported ones of their days went to
    # another model, before an upgrade or a rollback, so the rest would teach that there are none.
    trains_from: Finite
