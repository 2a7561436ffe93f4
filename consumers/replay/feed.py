"""The loop over the records."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import cython

from streamnb.engine import PREDICTED, REJECTED, SKIPPED
from streamnb.errors import BadInput

from .batch import TOMBSTONE, Batch

if not cython.compiled:
    from streamnb.engine.block import BlockRow
    from streamnb.engine.records import Record

    from .batch import Process
    from .predictions.writers import Writer


class Feed:
    def __init__(
        self,
        process: Process,
        reject: Callable[[Batch, int, str], object],
        writer: Writer | None,
    ) -> None:
        self.process = process
        self.reject = reject
        self.writer = writer
        self.records = self.predicted = self.skipped = self.unlabelled = 0
        self.lacking: set[Any] = set()  # fields of the model that no event has had
        self.earliest, self.latest = math.inf, -math.inf
        self.longest_step_back = 0.0
        self.last_time, self.steps_back, self.steps_forward = math.nan, 0, 0

    def take(self, batch: Batch) -> None:
        records, envelopes, is_label = batch.items, batch.envelopes, batch.is_label
        time = key = None
        self.records += len(records)
        for index in range(len(records)):
            record = records[index]
            if type(record) is not dict and type(record) is not BlockRow:
                if record is TOMBSTONE:
                    self.skipped += 1
                    continue
                if isinstance(record, BadInput):
                    self.reject(batch, index, str(record))
                    continue
            if envelopes is not None:
                time, key = envelopes[index].time, envelopes[index].key
            try:
                outcome = self.process(record, time, key, is_label)
            except BadInput as error:
                self.reject(batch, index, str(error))
                continue
            if outcome.status is PREDICTED:
                self.predicted += 1
                if outcome.record is not None:
                    self.note(outcome.record)
                if self.writer is not None:
                    self.writer.write(outcome, batch, index)
            elif outcome.status is REJECTED:
                self.reject(batch, index, outcome.reason or "")
            elif outcome.status is SKIPPED:
                self.skipped += 1
        if self.writer is not None:
            self.writer.flush()

    def note(self, event: Record) -> None:
        if event.label is None and event.id is None:
            self.unlabelled += 1
        if self.lacking:
            fields = event.fields()
            if fields and not fields.keys().isdisjoint(self.lacking):
                self.lacking.difference_update(fields)
        if event.time is not None:
            time = event.time
            self.earliest, self.latest = min(self.earliest, time), max(self.latest, time)
            self.longest_step_back = max(self.longest_step_back, self.latest - time)
            self.steps_back += time < self.last_time
            self.steps_forward += time > self.last_time
            self.last_time = time

    @property
    def runs_backwards(self) -> bool:
        """As in an export with the newest first, and not as in a shuffled log."""
        return self.steps_back > 4 * self.steps_forward + 4

    @property
    def is_in_order_of_time(self) -> bool:
        """Give or take the small steps back that any log has."""
        return self.longest_step_back < (self.latest - self.earliest) / 10
