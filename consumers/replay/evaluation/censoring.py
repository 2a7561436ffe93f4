"""Keeps the figures fair under a default label.

A reported outcome is known days before the default is given to the events around it. Scored at
once, it would be over-represented at the end of a log, and missing at the start of a resumed one.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from streamnb import Engine
from streamnb.engine import Scored

from ..backlog import Backlog


class Censoring:
    """Holds a label's score back until no event as old as its own still waits."""

    def __init__(self, engine: Engine, take_down: Callable[..., None]) -> None:
        self.engine = engine
        self.take_down = take_down
        self.resumed_at = engine.stream_time if engine.waiting_since < math.inf else -math.inf
        self.inherited = Backlog(engine.store)  # events that waited in a loaded snapshot
        self.held = Backlog(engine.store)
        self.count = 0
        self.left_out = 0  # events that have a label, and are in no figure

    def add(self, scored: Scored, sign: int, *details: object) -> None:
        """`take_down` gets the sign and the details, in time."""
        since = scored.since
        self.count += 1
        if scored.replaces is not None:  # A correction goes the way of the first label.
            if self.inherited.moment_of(scored.id) is not None:
                return
            first = self.held.moment_of(scored.id)
            since = -math.inf if first is None else first
        elif since <= self.resumed_at:
            self.inherited.push((since, self.count, scored.id))
            self.left_out += 1
            return
        self.held.push((since, self.count, scored.id, sign, *details))
        self.left_out += sign
        self.release()

    def release(self) -> None:
        horizon = self.engine.waiting_since
        while row := self.held.pop_before(horizon):
            self.left_out -= row[3]
            self.take_down(*row[3:])
