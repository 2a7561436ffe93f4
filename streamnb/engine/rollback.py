"""Going back to an earlier model while the stream goes on.

Journals hold rollbacks, so what this does is a part of the learning rule. It reads the labelled
events of both states, and leaves alone those that only wait.
"""

from __future__ import annotations

from itertools import chain

import cython
from msgspec.structs import replace

from .engine import Engine
from .state import EngineState
from .waiting.event import Event
from .waiting.table import Table

if not cython.compiled:
    from .waiting.event import new_event


def rolled_back(live: EngineState, earlier: EngineState) -> Engine:
    """The earlier model, settings and metrics, with the events that are live now.

    Every label that the earlier model has not learned is taken back, and its event waits anew,
    so that the right label can still be sent. Under a default label such an event is dropped
    instead: left to expire, it would be learned as the default, whatever it was.
    """
    settings = earlier.ledger.settings
    # Labelled events were not sampled, so the table starts again from all ids.
    ledger = replace(
        live.ledger,
        settings=settings,
        metrics=earlier.ledger.metrics,
        version=live.version + 1,
        cut=0.0,
    )
    engine = Engine.restore(live._replace(model=earlier.model, ledger=ledger))
    table, now = engine.life.table, engine.life.clock.now
    engine.life.trains_from = now
    learned, trusted = earlier.without_waiting(), Table(None, earlier.store)
    trusted.restore(0.0, [queue.segments for queue in learned.queues], learned.in_memory())

    for event in chain(live.queues[1].events(), live.queues[2].events()):
        known = trusted.find(event.id)
        if known is not None:
            trusted.remove(known)
            if is_same(event, known):
                continue
        successor = None
        if event.names and known is not None and known.names:
            successor = new_event(event.id, now, known.label, known)
        elif event.names and settings.default_label is None:
            successor = new_event(event.id, now, None, event)
            successor.learned_at = successor.scored_at = 0
        exchange(table, event.id, successor)
    # What else the earlier model had learned must not be learned again.
    for known in trusted.capture()[1].events():
        if table.find(known.id) is not None:
            exchange(table, known.id, new_event(known.id, now, known.label, known))
    return engine


def is_same(event: Event, known: Event) -> bool:
    return (
        event.label == known.label
        and (event.learned_at, event.scored_at) == (known.learned_at, known.scored_at)
        and (event.names, event.values) == (known.names, known.values)
        and (event.classes, event.forecast) == (known.classes, known.forecast)
    )


def exchange(table: Table, id: str, successor: Event | None) -> None:
    bytes_before = table.begin_change()
    event = table.find(id)
    assert event is not None
    table.remove(event)
    if successor is not None:
        table.add(successor)
    table.end_change(bytes_before)
