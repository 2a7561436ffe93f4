"""Holds each record's label back, as if it had come later on a labels topic."""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable
from typing import Any, NamedTuple

from msgspec.structs import replace

from streamnb import Engine
from streamnb.engine import PREDICTED, Entry, Outcome
from streamnb.errors import BadInput

from .evaluation.recorder import Recorder


class Delay(NamedTuple):
    amount: float
    in_seconds: bool  # or else in records


class DelayedLabels:
    """With a delay of N records, N more are predicted before a label is learned."""

    def __init__(self, engine: Engine, recorder: Recorder, delay: Delay) -> None:
        self.engine = engine
        self.recorder = recorder
        self.delay = delay
        self.held: list[tuple[float, int, str, str]] = []
        self.count = 0
        self.look: Callable[[Outcome], object] | None = None

    def process(self, record: Any, time: float | None, key: Any, is_label: bool) -> Outcome:
        engine = self.engine
        if not self.delay.in_seconds:
            self.release(self.count)
        outcome = engine.assess(record, time, key, is_label)
        entry = outcome.entry
        now: float | None = self.count
        if self.delay.in_seconds:
            now = None if entry is None else entry.time
            if now is not None and self.release(now):
                outcome = engine.assess(record, time, key, is_label)
                entry = outcome.entry
        if self.look is not None:
            self.look(outcome)
        self.count += outcome.status is PREDICTED
        if entry is None:
            return outcome
        if entry.label is None or entry.features is None:
            engine.apply(entry)
            return outcome
        if now is None:
            raise BadInput(
                "the record has no time, which --delay needs: name its field with --time"
            )
        # No logged id has a NUL in it, and the version goes on where a loaded snapshot stopped.
        id = entry.id or f"\0{engine.version}"
        self.recorder.remember(id, self.recorder.guess())
        engine.apply(replace(entry, id=id, label=None))
        heapq.heappush(self.held, (now + self.delay.amount, self.count, id, entry.label))
        return outcome

    def release(self, now: float = math.inf) -> bool:
        """Hands over the labels that were due before now. True if there were any."""
        held, before = self.held, len(self.held)
        while held and held[0][0] < now:
            due, _, id, label = heapq.heappop(held)
            time = due if self.delay.in_seconds else None
            self.engine.apply(Entry(time, id, label, 1.0, None, None, (), []))
            self.recorder.forget(id)
        return len(held) < before
