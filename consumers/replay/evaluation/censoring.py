"""Keeps the figures fair under a default label.

A reported outcome is known days before the default is given to the events around it. Scored at
once, it would be over-represented at the end of a log, and missing at the start of a resumed one.
"""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable
from typing import Any

from streamnb import Engine
from streamnb.engine import Scored


class Censoring:
    """Holds a label's score back until no event as old as its own still waits."""

    def __init__(self, engine: Engine, take_down: Callable[[Scored, int, int, int], None]) -> None:
        self.engine = engine
        self.take_down = take_down
        self.room = engine.settings.max_waiting
        self.resumed_at = engine.stream_time if engine.waiting_since < math.inf else -math.inf
        self.inherited: set[str | None] = set()  # events that waited in a loaded snapshot
        self.held: list[tuple[float, int, tuple[Any, ...]]] = []
        self.held_since: dict[str | None, float] = {}
        self.count = 0

    def add(self, scored: Scored, label: int, guess: int, sign: int) -> None:
        since = scored.since
        if scored.replaces is not None:  # A correction goes the way of the first label.
            if scored.id in self.inherited:
                return
            since = self.held_since.get(scored.id, -math.inf)
        elif since <= self.resumed_at:
            self.inherited.add(scored.id)
            return
        self.count += 1
        self.held_since[scored.id] = since
        heapq.heappush(self.held, (since, self.count, (scored, label, guess, sign)))
        self.release()

    def release(self) -> None:
        held, horizon = self.held, self.engine.waiting_since
        while held and (held[0][0] < horizon or len(held) > self.room):
            row = heapq.heappop(held)[2]
            self.held_since.pop(row[0].id, None)
            self.take_down(*row)

    @property
    def left_out(self) -> int:
        """Events that have a label, and are in no figure."""
        return len(self.inherited) + sum(row[3] for _, _, row in self.held)
