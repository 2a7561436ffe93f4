"""One replay, from its batches to its summary."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import streamnb
from streamnb import Engine
from streamnb.errors import StreamnbError, show

from .batch import Batch, Process
from .delay import Delay, DelayedLabels
from .evaluation import Evaluation, Wanted
from .evaluation.notices import notices_on
from .evaluation.totals import CORRECT, LOSS, SCORED
from .feed import Feed
from .outputs import Publish
from .rejects import MostlyRejected, Rejects
from .sources.reading import no_such_field

if TYPE_CHECKING:
    from .labels import Labels
    from .report.mistakes import Mistakes

MOST_NAMES = 200
LOSSES = {
    "unusable_values": "values could not be used, and counted as missing",
    "cut_texts": "texts were too long, and were cut",
}
LABEL_COUNTS = ("labelled", "corrected", "repeated_labels", "unmatched_labels", "refused")


class Replay:
    def __init__(
        self,
        engine: Engine,
        rejects: Rejects,
        wanted: Wanted,
        delay: Delay | None = None,
        labels: Labels | None = None,
        publish: Publish | None = None,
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
        self.delayed = None if delay is None else DelayedLabels(engine, recorder, delay)
        process: Process = engine.process if self.delayed is None else self.delayed.process
        if mistakes is not None:
            if self.delayed is None:
                process = mistakes.watching(process)
            else:
                self.delayed.look = mistakes.look
            recorder.listener = mistakes.observe
        self.feed = Feed(process, recorder, rejects.add, publish)
        self.counts_before = engine.stats()["counts"]
        self.lost_before = self.lost()
        self.seconds = 0.0
        self.known_fields = list(engine.model.core.fields.names)
        self.names: dict[str, None] = {}
        settings = engine.settings
        named = {name: getattr(settings, name) for name in ("label", "id", "time", "weight")}
        self.needed = needed
        # Each field that a setting names, until a record is seen to have it.
        self.unseen = {field: option for option, field in named.items() if field}

    @property
    def records(self) -> int:
        return self.feed.records + (self.labels.set_aside if self.labels else 0)

    def run(self, batches: Iterable[Batch], progress: Callable[[], object] = lambda: None) -> None:
        started = time.perf_counter()
        try:
            self.take(batches, progress)
        except MostlyRejected:
            # A misnamed label leaves its text among the features, where a model may refuse it.
            for field, option in self.unseen.items():
                if self.names and option in self.needed:
                    names = list(self.names)
                    raise StreamnbError(no_such_field(option, field, names, "the input")) from None
            raise
        self.seconds += time.perf_counter() - started

    def take(self, batches: Iterable[Batch], progress: Callable[[], object]) -> None:
        batches = self.noted(batches)
        for batch in batches if self.labels is None else self.labels.join(batches):
            self.feed.take(batch)
            self.rejects.check(self.records)
            progress()
        if self.delayed is not None:
            self.delayed.release()
        self.rejects.check(self.records, finished=True)

    def noted(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        """Notes which fields exist, from the first records and a few later ones, for messages."""
        count = 0
        for batch in batches:
            step = 1 if count < 100 else 251
            looked_at = batch.records[-count % step :: step]
            count += len(batch.records)
            for record in looked_at:
                for name in dotted_names(record) if isinstance(record, Mapping) else ():
                    self.unseen.pop(name, None)
                    if len(self.names) < MOST_NAMES:
                        self.names[name] = None
            yield batch

    def lost(self) -> Counter[str]:
        """What the default model has passed over, where the others would reject the record."""
        core = self.engine.model.core
        return Counter({what: getattr(core, name, 0) for name, what in LOSSES.items()})

    def running_score(self) -> str:
        sums = self.evaluation.sums()
        if not sums[SCORED]:
            return f"{self.records:,} records"
        accuracy, loss = sums[[CORRECT, LOSS]] / sums[SCORED]
        return f"{self.records:,} records, accuracy {accuracy:.4f}, log loss {loss:.4f}"

    def check_labelled(self, place: str) -> None:
        """Fails if no label came at all."""
        if self.records == 0:
            raise StreamnbError(f"{place} holds no records: check that it was written whole")
        stats = self.engine.stats()
        counted = any(stats["counts"][name] > self.counts_before[name] for name in LABEL_COUNTS)
        if not counted and not stats["early_labels"] and self.labels is None:
            label = self.engine.settings.label
            if label in self.names:
                raise StreamnbError(
                    f"the field {show(label)} is empty throughout {place}: give another --label, "
                    "or a file of --labels"
                )
            raise StreamnbError(no_such_field("label", label, list(self.names), place))

    def summary(self, notices: Iterable[str] = ()) -> dict[str, Any]:
        stats = self.engine.stats()
        counts = {name: n - self.counts_before[name] for name, n in stats["counts"].items()}
        counts["unmatched_labels"] += self.labels.unmatched if self.labels else 0
        figures = self.evaluation.figures()
        kinds = self.engine.model.core.settings.get("fields") or {}
        ignored = {name for name, kind in kinds.items() if kind == "ignored"}
        absent = [(option, field) for field, option in self.unseen.items() if option in self.needed]
        absent = [pair for pair in absent if pair[0] != "label"]  # It may come at any time.
        return {
            "records": self.records,
            "predicted": self.feed.predicted,
            "labelled": counts.pop("labelled"),
            "rejected": self.rejects.count,
            "skipped": self.feed.skipped,
            "waiting": stats["waiting"],
            **figures,
            "counts": counts,
            "first_rejected": self.rejects.first,
            "notices": [
                *notices,
                *(no_such_field(*pair, list(self.names), "the input") for pair in absent),
                *self.label_notices(counts, stats, figures),
                *(f"{count:,} {what}" for what, count in (self.lost() - self.lost_before).items()),
                *notices_on(self.evaluation.recorder, figures, ignored),
            ],
            "model": self.engine.model.kind,
            "model_version": self.engine.version,
            "digest": self.engine.digest(),
            "compiled": streamnb.COMPILED,
            "seconds": self.seconds,
            "records_per_second": self.records / self.seconds if self.seconds else None,
        }

    def label_notices(
        self, counts: dict[str, int], stats: dict[str, Any], figures: dict[str, Any]
    ) -> Iterator[str]:
        settings, wanted = self.engine.settings, self.evaluation.wanted.positive
        classes = show(list(figures["classes"]))
        if self.evaluation.recorder.labels == 0:
            yield f"no label reached an event (the label is the field {show(settings.label)})"
        elif wanted is not None and figures["positive"] is None:
            yield f"no scored label is {show(wanted)}: give --positive one of {classes}"
        for name in sorted(settings.thresholds.keys() - figures["classes"].keys()):
            yield f"{show(name)} has a --threshold, but is not among the classes {classes}"
        if self.labels is not None and not self.labels.is_timed and self.delayed is None:
            yield (
                "the labels have no times, so each was learned right after its event: "
                "if live labels come later, give --label-time or --delay"
            )
        if self.known_fields and self.names and self.names.keys().isdisjoint(self.known_fields):
            yield f"the input has none of the model's fields, {show(self.known_fields)}"
        if unmatched := counts["unmatched_labels"] + stats["early_labels"]:
            yield (
                f"{unmatched:,} labels found no event: check that the ids are spelled alike, "
                "and that --label-wait is long enough"
            )
        if counts["repeated_events"]:
            yield (
                f"{counts['repeated_events']:,} records repeat an earlier {show(settings.id)}, and "
                "were not learned as new events: if that field is no event's id, give --id ''"
            )
        if counts["unsampled"]:
            yield f"{counts['unsampled']:,} events or labels found no room: raise --max-waiting"
        if counts["refused"] > self.rejects.count:
            yield f"the model refused {counts['refused']:,} labels: check that they are classes"
        if settings.default_label is not None and stats["waiting"] and not counts["expired"]:
            yield f"no wait ended, so nothing was learned as the default label: {self.why_none()}"
        elif settings.default_label is not None and stats["waiting"] and not figures["scored"]:
            yield (
                "nothing was scored: a new model has two classes only after one --label-wait, "
                "and its predictions are judged after another. Give a longer log, or a shorter wait"
            )

    def why_none(self) -> str:
        """Why no wait ended."""
        settings, span = self.engine.settings, self.engine.stream_time
        if span > 0:
            return (
                f"the log spans {days(span)}, and --label-wait is {days(settings.label_wait)}. "
                "Give a longer log, or a shorter wait"
            )
        if settings.time is None:
            return "give --time"
        return f"the time in the field {show(settings.time)} never moved on"


def days(seconds: float) -> str:
    return f"{seconds / 86400:.4g} days" if seconds >= 86400 else f"{seconds:,.0f} s"


def dotted_names(record: Mapping[Any, Any], prefix: str = "") -> Iterator[str]:
    for name, value in record.items():
        if isinstance(value, dict) and value and prefix.count(".") < 3:
            yield from dotted_names(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}"
