"""Going back to an earlier model while the stream goes on.

Journals hold rollbacks, so what this does is a part of the journal's format.
"""

from __future__ import annotations

import cython
from msgspec.structs import replace

from .engine import Engine
from .kept import Kept
from .state import EngineState

if not cython.compiled:
    from .kept import new_kept


def rolled_back(live: EngineState, earlier: EngineState) -> Engine:
    """The earlier model, settings and metrics, with the events that are live now.

    Every label that the earlier model has not learned is taken back, and its event waits again,
    so that the right label can still be sent. Under a default label such an event is dropped
    instead: left to expire, it would be learned as the default, whatever it was.
    """
    trusted = {}
    for event in earlier.events():
        if event.label is not None:
            trusted[event.id] = event
    settings = earlier.ledger.settings
    events = {}
    for event in sorted(live.events(), key=since_of):
        known = trusted.get(event.id)
        if not event.names:
            if known is not None and not known.names and known.label == event.label:
                events[event.id] = event
        elif known is not None and known.names:
            events[event.id] = new_kept(event.id, event.since, known.label, known)
        elif event.label is None or settings.default_label is None:
            unlabelled = events[event.id] = new_kept(event.id, event.since, None, event)
            unlabelled.learned_at = unlabelled.scored_at = 0
    # Labelled events were not sampled, so the table starts again from all ids.
    ledger = replace(
        live.ledger,
        settings=settings,
        metrics=earlier.ledger.metrics,
        version=live.version + 1,
        cut=0.0,
    )
    return Engine.restore(EngineState(earlier.model, ledger, [events]))


def since_of(event: Kept) -> float:
    return event.since
