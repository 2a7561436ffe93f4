"""The life of a label: every change of an engine's state is made here.

In each case the model learns first. It may refuse, and then nothing else has changed yet.
"""

from __future__ import annotations

from typing import Any

from ..errors import BadInput
from .clock import Clock
from .kept import Kept, Packer
from .learner import Learner
from .metrics import Metrics
from .outcome import Forecast, Scored
from .records import Record
from .settings import Settings
from .table import Queue, Table

# No one record pays for a whole table that falls due at once: the next ones carry on.
EXPIRIES_PER_RECORD = 256

COUNTS = (
    "labelled",  # events learned under a label that was sent
    "expired",  # events whose label did not come in time
    "defaulted",  # those of them that were learned as the default label
    "corrected",  # labels that replaced another
    "uncorrected",  # those of them where the model could not unlearn the first
    "repeated_labels",
    "repeated_events",
    "unmatched_labels",  # labels whose event did not come in time
    "unsampled",  # events and early labels that a full table did not keep
    "forgotten",  # labelled events that a full table dropped before their wait ended
    "refused",  # labels that the model would not learn
)


class LifeCycle:
    def __init__(self, learner: Learner, settings: Settings) -> None:
        self.learner = learner
        self.default_label = settings.default_label
        self.clock = Clock(settings.label_wait)
        self.table = Table(settings.max_waiting)
        self.packer = Packer()
        self.metrics = Metrics()
        self.counts = dict.fromkeys(COUNTS, 0)
        self.version = 0
        self.observed: list[Scored] | None = None  # a list while someone observes

    def fold(self, record: Record, forecast: Forecast, is_read: bool) -> str | None:
        """Make the record's change, or give the reason why the model refused it.

        `is_read` says that the model has just read this record's features.
        """
        try:
            if record.id is not None:
                is_news = self.take_identified(record, record.id, forecast, is_read)
            elif record.label is not None and record.features is not None:
                self.learn_event(record, record.label, forecast, is_read)
                self.advance(record)
                is_news = True
            else:
                is_news = False
        except BadInput as error:
            self.counts["refused"] += 1
            return str(error)
        if is_news:
            self.expire()
            if self.table.is_overfull():
                self.counts["forgotten"] += self.table.forget_labelled()
                self.counts["unsampled"] += self.table.thin()
        self.version += 1
        return None

    def take_identified(self, record: Record, id: str, forecast: Forecast, is_read: bool) -> bool:
        """False for a mere repeat, which does not move the clock."""
        event = self.table.waiting.get(id) or self.table.labelled.get(id)
        if event is None:
            if record.features is None:
                return self.take_early_label(record, id)
            self.take_event(record, id, forecast, is_read)
            return True
        is_news = record.label is not None and record.label != event.label
        if is_news:
            self.take_label(record, event)
        elif record.label is not None:
            self.counts["repeated_labels"] += 1
        if record.features is not None:
            self.counts["repeated_events"] += 1
        return is_news

    def take_event(self, record: Record, id: str, forecast: Forecast, is_read: bool) -> None:
        label = record.label
        early = self.table.early.get(id)
        if label is not None:
            self.learn_event(record, label, forecast, is_read)
        elif early is not None:
            try:
                self.learn_event(record, early.label, forecast, is_read)
                label = early.label
            except BadInput:  # The label's fault, so the event still gets its prediction.
                self.counts["refused"] += 1
        if early is not None:
            self.table.early.remove(early)
        self.advance(record)
        if label is None and not self.table.admits(id):
            self.counts["unsampled"] += 1
            return
        names, values = self.packer.pack_features(record.features, record.weight)
        classes, scores = self.packer.pack_forecast(forecast)
        if label is None:
            self.table.waiting.push(Kept(id, self.clock.now, None, names, values, classes, scores))
        else:
            self.keep_labelled(id, label, names, values, classes, scores)

    def take_early_label(self, record: Record, id: str) -> bool:
        earlier = self.table.early.get(id)
        if earlier is not None:
            if earlier.label == record.label:
                self.counts["repeated_labels"] += 1
                return False
            self.counts["corrected"] += 1
            self.table.early.remove(earlier)
        self.advance(record)
        if self.table.admits(id):
            self.table.early.push(Kept(id, self.clock.now, record.label))
        else:
            self.counts["unsampled"] += 1
        return True

    def take_label(self, record: Record, event: Kept) -> None:
        self.learn_kept(event, record.label)
        if event.label is None:
            self.counts["labelled"] += 1
            self.table.waiting.remove(event)
        else:
            self.counts["corrected"] += 1
            self.table.labelled.remove(event)
        self.advance(record)
        self.keep_labelled(
            event.id, record.label, event.names, event.values, event.classes, event.forecast
        )

    def learn_event(self, record: Record, label: Any, forecast: Forecast, is_read: bool) -> None:
        if not is_read:
            self.learner.read(record.features)
        self.learner.learn(label, record.weight)
        self.counts["labelled"] += 1
        self.score(forecast, record.id, label, None, record.features, record.weight)

    def learn_kept(self, event: Kept, label: Any) -> None:
        features, weight = self.packer.unpack_features(event)
        forecast = self.packer.unpack_forecast(event)
        self.learner.read(features)
        self.learner.learn(label, weight)
        if event.label is not None and weight > 0:
            self.metrics.retract(forecast, event.label, event.scored_at)
            try:
                self.learner.unlearn(event.label, weight, event.learned_at)
            except BadInput:
                self.counts["uncorrected"] += 1
        self.score(forecast, event.id, label, event.label, features, weight)

    def keep_labelled(
        self, id: str, label: Any, names: bytes, values: bytes, classes: bytes, scores: bytes
    ) -> None:
        """Keep the event that was learned last for another wait, in case of a correction."""
        learned_at, scored_at = self.learner.core.clock, self.metrics.steps
        self.table.labelled.push(
            Kept(id, self.clock.now, label, names, values, classes, scores, learned_at, scored_at)
        )

    def score(
        self, forecast: Forecast, id: Any, label: str, replaces: Any, features: Any, weight: float
    ) -> None:
        if weight == 0:
            return
        self.metrics.score(forecast, label)
        if self.observed is not None:
            scored = Scored.__new__(Scored)
            scored.adopt(forecast.prediction, forecast.classes, forecast.scores)
            scored.id, scored.label, scored.replaces = id, label, replaces
            scored.features, scored.weight = features, weight
            self.observed.append(scored)

    def advance(self, record: Record) -> None:
        if record.time is not None:
            # Those that came ahead of a jump start their wait after it.
            for id in self.clock.advance(record.time, record.id) or ():
                self.table.restamp(id, self.clock.now)

    def expire(self) -> None:
        moment = self.clock.now - self.clock.wait
        if moment <= 0:
            return
        self.drop_older(self.table.labelled, moment)
        unmatched = self.drop_older(self.table.early, moment)
        if unmatched:
            self.counts["unmatched_labels"] += unmatched
        for _ in range(EXPIRIES_PER_RECORD):
            event = self.table.waiting.pop_older(moment)
            if event is None:
                break
            self.counts["expired"] += 1
            if self.default_label is not None:
                self.learn_default(event)

    def drop_older(self, queue: Queue, moment: float) -> int:
        dropped = 0
        while dropped < EXPIRIES_PER_RECORD and queue.pop_older(moment) is not None:
            dropped += 1
        return dropped

    def learn_default(self, event: Kept) -> None:
        try:
            self.learn_kept(event, self.default_label)
        except BadInput:
            self.counts["refused"] += 1
            return
        self.counts["defaulted"] += 1
        self.keep_labelled(
            event.id, self.default_label, event.names, event.values, event.classes, event.forecast
        )
