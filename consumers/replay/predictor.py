"""Scores records without learning from them. Each gets a row of the output, be it good or bad."""

from __future__ import annotations

from typing import Any

import cython

from streamnb import Engine
from streamnb.engine import PREDICTED
from streamnb.engine.records import ABSENT
from streamnb.errors import BadInput
from streamnb.flatten import flatten

from .batch import TOMBSTONE, Batch
from .rejects import Rejects

if not cython.compiled:
    from streamnb.engine import Outcome
    from streamnb.engine.outcome import rejection
    from streamnb.engine.records import find

    from .predictions.writers import Writer

# No record has a field of this name.
NO_FIELD = "\0"
MOST_IGNORED = 1000


class Predictor:
    def __init__(self, engine: Engine, rejects: Rejects) -> None:
        """Changes the engine's settings, so that a label or a weight cannot spoil a row."""
        settings = engine.settings
        unread = [name for name in (settings.label, settings.weight) if name is not None]
        engine.configure(
            label=NO_FIELD, weight=None, classes=None, ignore=[*settings.ignore, *unread]
        )
        self.engine = engine
        self.assess = engine.assess
        self.rejects = rejects
        self.records = self.unsure = 0
        self.lacking: set[Any] = set(engine.model.field_names)  # that no record has had

    def take(self, batch: Batch, writer: Writer) -> None:
        records = batch.items
        for index in range(len(records)):
            if records[index] is TOMBSTONE:
                continue
            outcome = self.outcome_of(records[index], batch, index)
            if outcome.status is not PREDICTED:
                reason = outcome.reason or ""
                self.rejects.add(batch, index, reason)
                outcome = rejection(reason, outcome.model_version, self.id_of(batch, index))
            elif self.lacking:
                self.lacking.difference_update(outcome.features or ())
            self.unsure += outcome.withheld is not None
            self.records += 1
            writer.write(outcome, batch, index)
        writer.flush()

    def outcome_of(self, record: Any, batch: Batch, index: int) -> Outcome:
        if isinstance(record, BadInput):
            return rejection(str(record), self.engine.version)
        key = None if batch.envelopes is None else batch.envelopes[index].key
        outcome = self.assess(record, None, key)
        if outcome.status is not PREDICTED and self.ignore_new_text(batch.record(index)):
            return self.assess(record, None, key)
        return outcome

    def ignore_new_text(self, record: Any) -> bool:
        """A model of numbers refuses text even in a field that it does not know, such as a name."""
        model, settings = self.engine.model, self.engine.settings
        if model.kind != "gaussian" or type(record) is not dict:
            return False
        read = [settings.id, settings.time, *settings.ignore]
        try:
            fields = flatten(record, frozenset(read), False)
        except BadInput:
            return False
        new = [name for name in fields if name not in read and not model.knows(name)]
        if not new or len(new) + len(read) > MOST_IGNORED:
            return False
        self.engine.configure(ignore=[*settings.ignore, *new])
        return True

    def id_of(self, batch: Batch, index: int) -> Any:
        """A bad row's id, where it can still be told."""
        field = self.engine.settings.id
        if field is None:
            return None
        id = find(batch.record(index), field)
        if id is ABSENT:
            id = batch.cell(index, field)
        return id if type(id) in (str, int, float) and str(id).isprintable() else None
