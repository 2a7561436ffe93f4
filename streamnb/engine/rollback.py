"""Going back to an earlier model while the stream goes on.

Journals hold rollbacks, so what this does is a part of the journal's format.
"""

from __future__ import annotations

from functools import partial
from heapq import merge

import cython
from msgspec.structs import replace

from .engine import Engine, assembled
from .state import EngineState
from .waiting.event import Event
from .waiting.queue import QueueState
from .waiting.table import Table

if not cython.compiled:
    from .waiting.event import new_event


def rolled_back(live: EngineState, earlier: EngineState) -> Engine:
    """The earlier model, settings and metrics, with the events that are live now.

    Every label that the earlier model has not learned is taken back, and its event waits again,
    so that the right label can still be sent. Under a default label such an event is dropped
    instead: left to expire, it would be learned as the default, whatever it was.
    """
    settings = earlier.ledger.settings
    trusted = Table(None, earlier.store)
    learned = earlier.without_waiting()
    trusted.restore(0.0, [queue.segments for queue in learned.queues], learned.in_memory())
    by_age = merge(*map(QueueState.events, live.queues), key=since_of)
    taken_back = map(partial(as_trusted, trusted, settings.default_label is None), by_age)
    # Labelled events were not sampled, so the table starts again from all ids.
    ledger = replace(
        live.ledger,
        settings=settings,
        metrics=earlier.ledger.metrics,
        version=live.version + 1,
        cut=0.0,
    )
    return assembled(earlier.model, ledger, live.store, (), filter(None, taken_back))


def as_trusted(trusted: Table, waits_again: bool, event: Event) -> Event | None:
    """A live event with the label that the earlier model knew for it. None if it is dropped."""
    known = trusted.find(event.id)
    if not event.names:
        is_known = known is not None and not known.names and known.label == event.label
        return event if is_known else None
    if known is not None and known.names:
        return new_event(event.id, event.since, known.label, known)
    if event.label is not None and not waits_again:
        return None
    unlabelled = new_event(event.id, event.since, None, event)
    unlabelled.learned_at = unlabelled.scored_at = 0
    return unlabelled


def since_of(event: Event) -> float:
    return event.since
