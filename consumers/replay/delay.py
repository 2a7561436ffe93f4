"""Holds each record's label back, as if it had come later on a labels topic."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from msgspec.structs import replace

from streamnb import Engine
from streamnb.engine import PREDICTED, Entry, Outcome
from streamnb.engine.settings import WEEK
from streamnb.errors import BadInput

from .backlog import Backlog


class Delay(NamedTuple):
    amount: float
    in_seconds: bool  # or else in records
    may_extend_wait: bool = False  # since the user chose none


def days(seconds: float) -> str:
    if seconds < 86400:
        return f"{seconds:,.0f} s"
    return f"{seconds / 86400:.4g} day{'s' * (seconds > 86400)}"


def make_room_for(delay: Delay, engine: Engine) -> None:
    """An event must still be waiting when its label comes."""
    wait = engine.settings.label_wait
    if delay.in_seconds and delay.amount >= wait and delay.may_extend_wait:
        engine.configure(label_wait=delay.amount + WEEK)
    elif delay.in_seconds and delay.amount > wait:
        raise BadInput(
            f"--delay is {days(delay.amount)}, but --label-wait is {days(wait)}, so every event "
            "would expire before its label: give a longer --label-wait"
        )


class DelayedLabels:
    """With a delay of N records, N more are predicted before a label is learned."""

    def __init__(self, engine: Engine, delay: Delay) -> None:
        self.engine = engine
        self.delay = delay
        self.held = Backlog(engine.store)  # rows end in a label and its event's time
        make_room_for(delay, engine)
        self.wait = engine.settings.label_wait
        # Under a default label, the wait is a part of what is being tried.
        has_default = engine.settings.default_label is not None
        self.stretches = delay.may_extend_wait and not delay.in_seconds and not has_default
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
        if self.stretches and entry.time is not None:
            self.stretch_wait(entry.time)
        if entry.label is None or entry.features is None:
            engine.apply(entry)
            return outcome
        if now is None:
            raise BadInput(
                "the record has no time, which --delay needs: name its field with --time"
            )
        # No logged id has a NUL in it, and the version goes on where a loaded snapshot stopped.
        id = entry.id or f"\0{engine.version}"
        engine.apply(replace(entry, id=id, label=None))
        self.held.push((now + self.delay.amount, self.count, id, entry.label, entry.time))
        return outcome

    def stretch_wait(self, now: float) -> None:
        """How long so many records take shows only as they come."""
        first = self.held.first()
        since = None if first is None else first[4]
        if since is not None and now - since >= self.engine.settings.label_wait:
            self.engine.configure(label_wait=2 * (now - since))

    def finish(self) -> None:
        self.release()
        self.engine.configure(label_wait=self.wait)

    def release(self, now: float = math.inf) -> bool:
        """Hands over the labels that were due before now. True if there were any."""
        has_released = False
        while row := self.held.pop_before(now):
            due, _, id, label, _ = row
            time = due if self.delay.in_seconds else None
            self.engine.apply(Entry(time, id, label, 1.0, None, None, (), []))
            has_released = True
        return has_released
