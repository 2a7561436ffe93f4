"""One replay, from its batches to its summary."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from typing import TYPE_CHECKING

from streamnb import Engine
from streamnb.errors import StreamnbError

from .batch import Batch, Process
from .delay import Delay, DelayedLabels
from .evaluation import Evaluation, Wanted
from .evaluation.sums import CORRECT, LOSS, SCORED
from .feed import Feed
from .predictions.writers import Writer
from .rejects import MostlyRejected, Rejects
from .survey import Survey

if TYPE_CHECKING:
    from .labels import Labels
    from .report.mistakes import Mistakes

LOSSES = {
    "unusable values": "values could not be used, and counted as missing",
    "ends of long texts": "texts were too long, and were cut",
}
COST_OPTIONS = ("miss-cost", "false-alarm-cost")
LABEL_COUNTS = ("labelled", "corrected", "repeated_labels", "unmatched_labels", "refused")


class Replay:
    def __init__(
        self,
        engine: Engine,
        rejects: Rejects,
        wanted: Wanted,
        delay: Delay | None = None,
        labels: Labels | None = None,
        writer: Writer | None = None,
        mistakes: Mistakes | None = None,
        needed: Collection[str] = (),
    ) -> None:
        """`needed` names the settings whose fields should be in the records."""
        self.engine = engine
        self.rejects = rejects
        self.labels = labels
        self.mistakes = mistakes
        self.evaluation = Evaluation(engine, wanted)
        recorder = self.evaluation.recorder
        self.delayed = None if delay is None else DelayedLabels(engine, delay)
        process: Process = engine.process if self.delayed is None else self.delayed.process
        if mistakes is not None:
            if self.delayed is None:
                process = mistakes.watching(process)
            else:
                self.delayed.look = mistakes.look
            recorder.listener = mistakes.observe
        self.feed = Feed(process, rejects.add, writer)
        self.counts_before = engine.stats()["counts"]
        self.lost_before = self.lost()
        self.seconds = 0.0
        kinds = engine.model.settings.get("fields") or {}
        self.ignored = {name for name, kind in kinds.items() if kind == "ignored"}
        self.known_fields = engine.model.field_names
        self.feed.lacking.update(self.known_fields)
        settings = engine.settings
        named = {name: getattr(settings, name) for name in ("label", "id", "time", "weight")}
        # A time or a weight has no default name, so even a loaded one was once asked for.
        asked_for = (*COST_OPTIONS, "time", "weight")
        self.needed = {*needed, *asked_for}
        for option, cost in zip(COST_OPTIONS, wanted.costs or (), strict=False):
            named[option] = cost if isinstance(cost, str) else None
        self.survey = Survey(engine.model, named, asked_for)

    @property
    def records(self) -> int:
        return self.feed.records + (self.labels.set_aside if self.labels else 0)

    def run(self, batches: Iterable[Batch], progress: Callable[[], object] = lambda: None) -> None:
        started = time.perf_counter()
        try:
            self.take(batches, progress)
        except MostlyRejected:
            # A misnamed label leaves its text among the features, where a model may refuse it.
            for field, option in self.survey.unseen.items():
                if self.survey.names and option in self.needed:
                    raise StreamnbError(self.survey.lacks(option, field)) from None
            raise
        self.seconds += time.perf_counter() - started

    def take(self, batches: Iterable[Batch], progress: Callable[[], object]) -> None:
        batches = self.survey.noted(batches)
        for batch in batches if self.labels is None else self.labels.join(batches):
            self.feed.take(batch)
            self.rejects.check(self.records)
            progress()
        if self.delayed is not None:
            self.delayed.finish()
        self.rejects.check(self.records, finished=True)

    def lost(self) -> Counter[str]:
        """What the default model has passed over, where the others would reject the record."""
        dropped = self.engine.model.dropped
        return Counter({what: dropped[name] for name, what in LOSSES.items()})

    def running_score(self) -> str:
        sums = self.evaluation.sums()
        if not sums[SCORED]:
            return f"{self.records:,} records"
        accuracy, loss = sums[[CORRECT, LOSS]] / sums[SCORED]
        return f"{self.records:,} records, accuracy {accuracy:.4f}, log loss {loss:.4f}"

    def check_costs(self, place: str) -> None:
        """Fails if a cost names a field that never came, since all would then seem free."""
        for field, option in self.survey.unseen.items():
            if option in COST_OPTIONS and self.records:
                raise StreamnbError(self.survey.lacks(option, field, place))

    def check_labelled(self, place: str) -> None:
        """Fails if no label came at all."""
        if self.records == 0:
            raise StreamnbError(f"{place} holds no records: check that it was written whole")
        if self.rejects.count == self.records:
            raise StreamnbError(f"every record of {place} was rejected. {self.rejects.cause()}")
        stats = self.engine.stats()
        counted = any(stats["counts"][name] > self.counts_before[name] for name in LABEL_COUNTS)
        if not counted and not stats["early_labels"] and self.labels is None:
            raise StreamnbError(self.survey.lacks("label", self.engine.settings.label, place))
