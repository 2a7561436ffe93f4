"""The life of a label: every change of an engine's state is made here.

In each case the model learns first. It may refuse, and then nothing else has changed yet.
"""

from __future__ import annotations

from typing import Any

import cython

from ..errors import BadInput
from .clock import Clock
from .counts import Counts
from .learner import Learner
from .ledger import WatchState
from .metrics import Metrics
from .outcome import Forecast, Scored
from .records import Record
from .settings import Settings
from .values import without_point
from .waiting.event import Event, Packer
from .waiting.queue import Queue
from .waiting.store import Store
from .waiting.table import Table
from .watch import LabelWatch

if not cython.compiled:
    from math import inf

    from .waiting.event import new_event

# No one record pays for a whole table that falls due at once: the next ones carry on.
EXPIRIES_PER_RECORD = 256


class LifeCycle:
    def __init__(self, learner: Learner, settings: Settings, store: Store) -> None:
        self.learner = learner
        self.default_label = settings.default_label
        self.clock = Clock(settings.label_wait)
        self.table = Table(settings.max_waiting, store)
        self.packer = Packer()
        self.metrics = Metrics()
        self.counts = Counts({})
        self.watch = LabelWatch(WatchState())
        self.has_unread_labels = False
        self.trains_from = 0.0
        self.version = self.note = 0
        self.observed: list[Scored] | None = None  # a list while someone observes

    def fold(self, record: Record, forecast: Forecast, is_read: bool) -> None:
        """Make the record's change, or raise BadInput or StoreError and make none.

        `is_read` says that the model has just read this record's features.
        """
        bytes_before = self.table.begin_change()
        if record.id is not None:
            is_news = self.take_identified(record, record.id, forecast, is_read)
        else:
            is_news = record.label is not None
            if is_news:
                self.learn_event(record, record.label, forecast, is_read)
                self.advance(record)
                self.watch.see_own_label(self.clock.now)
        if is_news:
            self.watch.judge(self.clock.now, self.clock.wait)
            self.expire()
            if self.learner.steps.first_turn < inf:
                has_default = self.default_label is not None
                self.catch_up(self.waiting_since() if has_default else inf)
            if self.table.is_overfull():
                self.counts.forgotten += self.table.forget_labelled()
                self.counts.unsampled += self.table.thin()
        self.version += 1
        self.table.end_change(bytes_before)

    def take_identified(self, record: Record, id: str, forecast: Forecast, is_read: bool) -> bool:
        """False for a mere repeat, which does not move the clock."""
        found = self.table.find(id)
        if found is None or not found.names:
            if record.features is None:
                return self.take_early_label(record, id, found)
            self.take_event(record, id, found, forecast, is_read)
            return True
        is_news = record.label is not None and record.label != found.label
        if is_news:
            self.take_label(record, found)
        elif record.label is not None:
            self.counts.repeated_labels += 1
        if record.features is not None:
            self.counts.repeated_events += 1
        return is_news

    def take_event(
        self, record: Record, id: str, early: Event | None, forecast: Forecast, is_read: bool
    ) -> None:
        label, steps = record.label, self.learner.steps
        if steps.keeps_history and not is_read:
            self.learner.read_event(record, forecast.context)
            is_read = True
        if label is not None:
            self.learn_event(record, label, forecast, is_read)
            if early is not None:
                self.count_second_label(early, label)
        elif early is not None:
            try:
                self.learn_event(record, early.label, forecast, is_read)
                label = early.label
            except BadInput:  # The label's fault, so the event still gets its prediction.
                self.counts.refused += 1
        if early is not None:
            self.table.remove(early)
        steps.observe()
        self.advance(record)
        if label is None and not self.table.admits(id):
            self.counts.unsampled += 1
            return
        if record.label is not None:
            self.watch.see_own_label(self.clock.now)
        else:
            self.watch.see_event()
            if self.has_unread_labels and self.watch.joins == 0:
                self.watch.mark_sound(self.clock.now)  # Nothing says yet how many are due.
            if early is not None:
                self.watch.see_join(self.clock.now, 0, self.clock.wait)
        event = new_event(id, self.clock.now, label, None)
        self.packer.pack_features(event, record.fields(), record.weight, steps.context())
        self.packer.pack_forecast(event, forecast)
        event.note = self.note if record.label is None else 0
        self.keep(event)

    def take_early_label(self, record: Record, id: str, earlier: Event | None) -> bool:
        if earlier is not None:
            self.count_second_label(earlier, record.label)
            if earlier.label == record.label:
                return False
            self.table.remove(earlier)
        self.advance(record)
        if self.table.admits(id):
            self.watch.see_label()
            self.table.add(new_event(id, self.clock.now, record.label, None))
        else:
            self.counts.unsampled += 1
        return True

    def count_second_label(self, first: Event, label: Any) -> None:
        if first.label == label:
            self.counts.repeated_labels += 1
        else:
            self.counts.corrected += 1

    def take_label(self, record: Record, event: Event) -> None:
        self.learn_stored(event, record.label)
        if event.label is None:
            self.counts.labelled += 1
        else:
            self.counts.corrected += 1
        self.table.remove(event)
        self.advance(record)
        self.watch.see_label()
        self.watch.see_join(self.clock.now, self.clock.now - event.since, self.clock.wait)
        self.keep(new_event(event.id, self.clock.now, record.label, event))

    def learn_event(self, record: Record, label: Any, forecast: Forecast, is_read: bool) -> None:
        if not is_read:
            self.learner.read_event(record, forecast.context)
        self.keep_order(self.clock.now)
        self.learner.learn(label, record.weight)
        self.counts.labelled += 1
        self.score(
            forecast, record.id, label, None, record.features, record.weight, self.clock.now, 0
        )

    def learn_stored(self, event: Event, label: Any) -> None:
        forecast = Forecast.__new__(Forecast)
        features, weight = self.packer.unpack(event, forecast)
        self.learner.read_waiting(features, forecast.context)
        if event.label is not None and weight > 0:
            # The first label goes out before the second comes in, as if it had never been there.
            self.learner.check(label)
            self.metrics.retract(forecast, event.label, event.scored_at)
            try:
                self.learner.unlearn(event.label, weight, event.learned_at)
            except BadInput:
                self.counts.uncorrected += 1
            self.learner.read_waiting(features, forecast.context)
        if event.label is None:
            self.keep_order(event.since)
        self.learner.learn(label, weight)
        self.score(
            forecast, event.id, label, event.label, features, weight, event.since, event.note
        )

    def keep_order(self, since: float) -> None:
        """A label that overtakes the defaults of older events does not train ahead of them."""
        if self.default_label is not None and since < self.trains_from:
            self.learner.steps.defer(inf)
        elif self.default_label is not None and self.waiting_since() < since:
            self.learner.steps.defer(since)

    def catch_up(self, moment: float) -> None:
        self.learner.steps.catch_up(moment, moment >= self.trains_from)

    def waiting_since(self) -> float:
        oldest = self.table.waiting.oldest()
        return inf if oldest is None else oldest.since

    def keep(self, event: Event) -> None:
        """An event with a label was learned just now, and waits again in case of a correction."""
        if event.label is not None:
            event.learned_at, event.scored_at = self.learner.steps.clock, self.metrics.steps
        self.table.add(event)

    def score(
        self,
        forecast: Forecast,
        id: Any,
        label: str,
        replaces: Any,
        features: Any,
        weight: float,
        since: float,
        note: int,
    ) -> None:
        if weight == 0:
            return
        self.metrics.score(forecast, label)
        if self.observed is not None:
            scored = Scored.__new__(Scored)
            scored.adopt(forecast.prediction, forecast.classes, forecast.scores)
            scored.context = forecast.context
            scored.id, scored.label, scored.replaces = id, label, replaces
            scored.given, scored.weight, scored.since = features, weight, since
            scored.note = note
            self.observed.append(scored)

    def advance(self, record: Record) -> None:
        if record.time is not None:
            # Those that came ahead of a jump start their wait after it.
            ahead = self.clock.advance(record.time, record.id)
            if ahead is not None:
                for id in ahead:
                    self.table.restamp(id, self.clock.now)

    def expire(self) -> None:
        moment = self.clock.now - self.clock.wait
        if moment <= 0:
            return
        self.counts.unmatched_labels += self.drop_older(self.table.early, moment)
        if self.has_unread_labels or self.holds_defaults():
            return
        self.drop_older(self.table.labelled, moment)
        for _ in range(EXPIRIES_PER_RECORD):
            event = self.table.pop_older(self.table.waiting, moment)
            if event is None:
                break
            self.counts.expired += 1
            if self.watch.has_lost(event.since):
                self.counts.withheld += self.default_label is not None
            elif self.default_label is not None:
                self.learn_default(event)

    def holds_defaults(self) -> bool:
        return self.default_label is not None and (self.watch.is_open or self.has_unread_labels)

    def drop_older(self, queue: Queue, moment: float) -> int:
        dropped = 0
        while dropped < EXPIRIES_PER_RECORD and self.table.pop_older(queue, moment) is not None:
            dropped += 1
        return dropped

    def learn_default(self, event: Event) -> None:
        self.catch_up(event.since)
        try:
            self.learner.refresh()
            label = self.learner.class_named(without_point(self.default_label or ""))
            self.learn_stored(event, label)
        except BadInput:
            self.counts.refused += 1
            return
        self.counts.defaulted += 1
        self.keep(new_event(event.id, self.clock.now, label, event))
