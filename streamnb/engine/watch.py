"""Tells whether late labels still reach their events.

A default label reads silence as an outcome, which is right only while the labels work. They have
stalled if none joins for a long while, and are unjoined if they come but few find an event.
Afterwards the missing labels either turn up, or the events that they were meant for are lost.
"""

from __future__ import annotations

import math

import cython

from .ledger import WatchState

if not cython.compiled:
    from math import exp

# Labels must be this many short. Chance alone does that about once in three million labels.
SHORTFALL = 15.0
# Each join forgives this many, so a shortfall grows only below a quarter of the usual joins.
CREDIT = 4.0
# The share of the wait that a silence must last, and that missing labels then get to turn up.
PATIENCE = 1.0 / 16
# Until labels show otherwise, one is expected in this many events.
PRIOR_EVENTS = 1000.0
# The usual delay is a mean over about this many labels.
DELAY_MEMORY = 100.0

STALLED, UNJOINED = "stalled", "unjoined"


class LabelWatch:
    """`now` is stream time throughout. `WatchState` explains the attributes."""

    joins: float
    events: float
    labels: float
    delay: float
    delays: float
    lull: float
    joined_at: float
    quiet_events: float
    quiet_labels: float
    short_by_events: float
    short_by_labels: float
    sound_at: float
    due_by_events: float
    due_by_labels: float
    arrived: float
    cause: str | None
    is_open: bool
    broken_at: float

    def __init__(self, state: WatchState) -> None:
        for name in WatchState.__struct_fields__:
            setattr(self, name, getattr(state, name))
        self.lost = list(state.lost)

    def to_state(self) -> WatchState:
        values = {name: getattr(self, name) for name in WatchState.__struct_fields__}
        values["lost"] = list(self.lost)
        return WatchState(**values)

    def joins_per_event(self) -> float:
        return (self.joins + 1) / (self.events + PRIOR_EVENTS / (self.joins + 1))

    def see_event(self) -> None:
        expected = self.joins_per_event()
        self.quiet_events += 1
        self.due_by_events += expected
        self.short_by_events = min(self.short_by_events + expected, 2 * SHORTFALL)

    def see_label(self) -> None:
        expected = (self.joins + 1) / (self.labels + 1)
        self.quiet_labels += 1
        self.due_by_labels += expected
        self.short_by_labels = min(self.short_by_labels + expected, 2 * SHORTFALL)

    def see_own_label(self, now: float) -> None:
        """An event that carries its label. It is a sign of life where labels never come late."""
        if self.joins == 0:
            self.quiet_events, self.joined_at = 0, now

    def see_join(self, now: float, delay: float, wait: float) -> None:
        if self.cause is None or self.cause == STALLED or self.joins < SHORTFALL:
            self.learn_the_usual(now, wait)
        if not self.is_open or self.delays == 0:
            self.delays = min(self.delays + 1, DELAY_MEMORY)
            self.delay += (min(delay, wait) - self.delay) / self.delays
        self.quiet_events = self.quiet_labels = 0
        self.joined_at = now
        self.arrived += 1
        self.short_by_events = max(0.0, self.short_by_events - CREDIT)
        self.short_by_labels = max(0.0, self.short_by_labels - CREDIT)
        if not self.is_open and (self.short_by_events == 0 or self.short_by_labels == 0):
            self.mark_sound(now)

    def learn_the_usual(self, now: float, wait: float) -> None:
        fading = exp(min(0.0, self.joined_at - now) / wait)
        self.joins = self.joins * fading + 1
        self.events = self.events * fading + self.quiet_events
        self.labels = max(self.labels * fading + self.quiet_labels, self.joins)
        self.lull = min(self.lull, wait / 4) * fading
        if not self.is_open and self.delays > 0:
            self.lull = max(self.lull, now - self.joined_at)

    def mark_sound(self, now: float) -> None:
        self.sound_at = now
        self.due_by_events = self.due_by_labels = self.arrived = 0

    def judge(self, now: float, wait: float) -> None:
        """Opens or closes an outage."""
        self.cause = self.cause_at(now, wait)
        if self.cause is not None:
            self.is_open, self.broken_at = True, now
        elif self.is_open and now - self.broken_at > wait * PATIENCE:
            if 2 * self.arrived < max(self.due_by_events, self.due_by_labels):
                self.lost.append((self.sound_at - self.delay, self.broken_at - self.delay))
            else:  # They were only late, as labels that come in batches are.
                self.lull = max(self.lull, self.broken_at - self.sound_at)
            self.is_open = False
            self.mark_sound(now)

    def cause_at(self, now: float, wait: float) -> str | None:
        if self.short_by_labels > SHORTFALL and (
            self.short_by_events > SHORTFALL or self.joins == 0
        ):
            return UNJOINED
        if self.quiet_events * self.joins_per_event() <= SHORTFALL:
            return None
        # The very first label may take as long as the wait.
        allowed = wait if self.joins == 0 else max(wait * PATIENCE, min(2 * self.lull, wait / 2))
        return STALLED if now - self.joined_at >= allowed else None

    def has_lost(self, since: float) -> bool:
        """Whether the label of an event of that time fell due in an outage. Ask oldest first."""
        while self.lost and self.lost[0][1] < since:
            del self.lost[0]
        return (self.lost[0][0] if self.lost else math.inf) <= since
