"""Joins a second stream, of labels, to the events.

The labels go to a temporary database first, so they may be in any order, and of any number.
"""

from __future__ import annotations

import itertools
import sqlite3
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

from streamnb import Engine
from streamnb.engine import LABEL, REJECTED
from streamnb.engine.records import ABSENT, find, unquoted
from streamnb.engine.values import identity_of, seconds_of, without_point
from streamnb.errors import BadInput, StreamnbError, show
from streamnb.flatten import scalar
from streamnb.limits import MAX_ID_CHARACTERS

from ..label_source import NO_LABEL, OTHER_ID, LabelSource
from .batch import TOMBSTONE, Batch, Envelope
from .rejects import Rejects
from .sources.context import no_such_field

# An event's time counts only as far as the next few agree, so one wrong date frees no labels.
WITNESSES = 5


class Labels:
    """Labels with times come in order of time. Labels with none come with their events."""

    def __init__(self, engine: Engine, time_field: str | None, source: LabelSource) -> None:
        self.source = source
        self.engine = engine
        self.time_field = time_field
        self.database = sqlite3.connect("")  # On disk, and gone once it is closed.
        self.database.execute("CREATE TABLE labels (id, label, time, file, unit, number)")
        self.is_timed = False
        self.set_aside = 0  # label records that the engine will not be given
        self.skipped = 0  # those of them that hold no label
        self.unmatched = self.replaced = 0
        self.fields: dict[str, None] = {}  # of records with no label

    def read(self, batches: Iterable[Batch], rejects: Rejects) -> None:
        for batch in batches:
            self.database.executemany(
                "INSERT INTO labels VALUES (?, ?, ?, ?, ?, ?)", self.rows(batch, rejects)
            )
        count, timed = self.database.execute("SELECT count(*), count(time) FROM labels").fetchone()
        rejects.check(count + self.set_aside, finished=True)
        if count == 0 and self.fields:
            label, names = self.engine.settings.label, list(self.fields)
            missing = no_such_field("label", label, names, "the stream of labels")
            raise StreamnbError(f"{missing}{NO_LABEL}; {OTHER_ID}")
        if count == 0:
            raise StreamnbError("the stream of labels has no label in it: check its name and range")
        if self.time_field is not None and not timed:
            raise StreamnbError(
                f"no label has the field {show(self.time_field)}: check --label-time"
            )
        self.is_timed = timed > 0

    def rows(self, batch: Batch, rejects: Rejects) -> Iterator[tuple[Any, ...]]:
        for index, record in enumerate(batch.records):
            envelope = batch.envelopes[index] if batch.envelopes else Envelope(None, None)
            try:
                row = None if record is TOMBSTONE else self.parts(record, envelope)
                self.skipped += row is None
            except BadInput as error:
                rejects.add(batch, index, str(error))
                row = None
            if row is None:
                self.set_aside += 1
            elif batch.file is None:
                yield *row, batch.place(index).rpartition(",")[0], "offset", batch.numbers[index]
            else:
                yield *row, batch.file, batch.unit, batch.numbers[index]

    def parts(self, record: Any, envelope: Envelope) -> tuple[Any, ...] | None:
        if isinstance(record, BadInput):
            raise record
        settings = self.engine.settings
        is_stated = self.source.meaning is None and type(record) is dict
        if is_stated and find(record, settings.label) is ABSENT:
            self.fields.update(dict.fromkeys(list(record)[: 100 - len(self.fields)]))
            return None  # A table's row with an empty label has no such field either.
        key = envelope.key if self.source.id is None else None
        outcome = self.engine.assess(
            self.source.restated(record, settings), envelope.time, key, True
        )
        if outcome.status is REJECTED:
            raise BadInput(outcome.reason)
        entry = outcome.entry
        if outcome.status is not LABEL or entry is None:
            return None
        time = entry.time if self.time_field is None else time_in(record, self.time_field)
        return without_point(entry.id or ""), entry.label, time

    def join(self, events: Iterable[Batch]) -> Iterator[Batch]:
        try:
            yield from self.by_time(events) if self.is_timed else self.by_id(events)
        finally:
            self.database.close()

    def by_id(self, events: Iterable[Batch]) -> Iterator[Batch]:
        """Writes the last label for each id into its event."""
        execute, label_field = self.database.execute, self.engine.settings.label
        execute("CREATE TABLE last (id PRIMARY KEY, label, used) WITHOUT ROWID")
        execute("INSERT OR REPLACE INTO last SELECT id, label, 0 FROM labels ORDER BY rowid")
        self.replaced = execute("SELECT count(*) - count(DISTINCT id) FROM labels").fetchone()[0]
        for batch in events:
            for index, record in enumerate(batch.records):
                key = batch.envelopes[index].key if batch.envelopes else None
                id = self.id_of(record, key) if type(record) is dict else None
                found = execute("SELECT label FROM last WHERE id = ?", [id]).fetchone()
                if found is not None:
                    record[label_field] = found[0]
                    execute("UPDATE last SET used = 1 WHERE id = ?", [id])
            yield batch
        self.unmatched = execute("SELECT count(*) FROM last WHERE NOT used").fetchone()[0]

    def id_of(self, record: dict[Any, Any], key: Any) -> str | None:
        settings = self.engine.settings
        try:
            if settings.id_from_key and key is not None:
                given = unquoted(scalar(key, "message key"))
            else:
                given = ABSENT if settings.id is None else find(record, settings.id)
            return None if given is ABSENT else identity_of(given, settings.id, MAX_ID_CHARACTERS)
        except BadInput:  # The engine will reject it.
            return None

    def by_time(self, events: Iterable[Batch]) -> Iterator[Batch]:
        """At equal times the event goes first. A label that lacks a time goes last."""
        labels = self.database.execute("SELECT * FROM labels ORDER BY time IS NULL, time, rowid")
        row = next(labels, None)
        for batch, times in self.with_times(events):
            start, count = 0, len(batch.items)
            for index, time in enumerate(times[:count]):
                if time is None or row is None or row[2] is None or row[2] >= time:
                    continue
                now = min(later for later in times[index : index + WITNESSES] if later is not None)
                yield batch.part(start, index)
                start = index
                while row is not None and row[2] is not None and row[2] < now:
                    yield self.as_batch(*row)
                    row = next(labels, None)
            yield batch.part(start, count)
        while row is not None:
            yield self.as_batch(*row)
            row = next(labels, None)

    def with_times(self, events: Iterable[Batch]) -> Iterator[tuple[Batch, list[float | None]]]:
        """Its records' times and the next few, so that where a batch ends changes nothing."""
        held: deque[Batch] = deque()
        times: list[float | None] = []
        for batch in itertools.chain(events, [None]):
            if batch is not None:
                held.append(batch)
                times += self.times_of(batch)
            while held and (batch is None or len(times) >= len(held[0].items) + WITNESSES):
                count = len(held[0].items)
                yield held.popleft(), times[: count + WITNESSES]
                del times[:count]

    def times_of(self, batch: Batch) -> list[float | None]:
        field = self.engine.settings.time
        if field is None and batch.envelopes is None and batch.records:
            raise StreamnbError("the labels have times and the events have none: give --time")
        times = []
        for index, record in enumerate(batch.records):
            try:
                time = None if field is None else time_in(record, field)
            except BadInput:  # The engine will reject it.
                time = None
            times.append(batch.envelopes[index].time if time is None and batch.envelopes else time)
        return times

    def as_batch(
        self, id: str, label: str, time: float | None, file: str, unit: str, number: int
    ) -> Batch:
        record = {self.engine.settings.id: id, self.engine.settings.label: label}
        return Batch(file, [record], [number], unit, [Envelope(time, id)], is_label=True)


def time_in(record: Any, field: str) -> float | None:
    value = find(record, field)
    return None if value is ABSENT else seconds_of(value, field)
