"""Going back to an earlier model while the stream goes on."""

import heapq

from msgspec.structs import replace

from streamnb.engine import EngineState


def rolled_back(live: EngineState, earlier: EngineState) -> EngineState:
    """The earlier model, settings and metrics, with the events that are live now.

    Every label that the earlier model has not learned is taken back, and its event waits again,
    so that the right label can still be sent. Under a default label such an event is dropped
    instead: left to expire, it would be learned as the default, whatever it was.

    Old journals hold rollbacks, so what this does is a part of the journal's format.
    """
    learned = {event.id: event for event in earlier.queues[1]}
    waiting, labelled = [], []
    for event in heapq.merge(live.queues[0], live.queues[1], key=lambda event: event.since):
        if event.id in learned:
            labelled.append(replace(learned[event.id], since=event.since))
        elif event.label is None or earlier.settings.default_label is None:
            waiting.append(replace(event, label=None, learned_at=0, scored_at=0))
    trusted = {(label.id, label.label) for label in earlier.queues[2]}
    early = [label for label in live.queues[2] if (label.id, label.label) in trusted]
    return replace(
        live,
        model=earlier.model,
        settings=earlier.settings,
        metrics=earlier.metrics,
        version=live.version + 1,
        queues=(waiting, labelled, early),
    )
