"""Takes a record through the views and the mixer, and keeps their parts in step."""

from __future__ import annotations

from typing import Any

import cython
import numpy as np

from ...errors import BadInput, show
from ...stats.arrays import State, fill, integers, stored, used
from ...stats.keys import sort_key
from ..batch.table import Table
from ..core import Core, never_learned
from .description import Description
from .evidence import Evidence
from .field_counts import FieldCounts
from .log_odds import LogOdds
from .mixer import Mixer
from .part import Part
from .record import KINDS, Record, given_kind
from .step_scale import StepScale
from .term_counts import TermCounts
from .tuning import Weighting
from .views import VIEWS
from .views.view import View

if not cython.compiled:
    from math import exp

    from ...stats.weights import remainder
    from .record import BY_VALUE, IGNORED

FIELD_BUDGET = 4096


class AutoCore(Core):
    """`is_mixed` says that `evidence` is that of `record`, by the model as it is.

    It stays true from predicting a record to learning it, so that the work is done once.
    The terms of view `v` end at `ends[v + 1]`.
    """

    def __init__(self, settings: dict[str, Any]) -> None:
        Core.__init__(self, settings)
        self.given_kinds = {name: KINDS[kind] for name, kind in (settings["fields"] or {}).items()}
        self.record = Record(self.fields)
        self.field_counts = FieldCounts()
        self.term_counts = TermCounts(settings["max_tokens"], self.field_counts)
        self.views: list[View] = []
        channels: dict[str, Weighting] = {}
        for kind in VIEWS:
            if kind.applies(settings):
                view = kind(len(channels), self.classes, self.field_counts, self.term_counts)
                self.views.append(view)
                channels.update(kind.channels)
        # Terms are looked up last, since a view may add some.
        self.parts: list[Part] = [self.field_counts, *self.views, self.term_counts]
        self.ends = integers(len(self.views) + 1)
        self.evidence = Evidence()
        self.mixer = Mixer(channels)
        self.step_scale = StepScale()
        self.is_mixed = False
        self.unusable_values = self.cut_texts = self.dropped_fields = 0
        self.resize()

    def read(self, x: Any) -> None:
        self.record.read({"text": x} if isinstance(x, str) else x)

    def read_row(self, table: Table, i: int) -> None:
        self.record.read_row(table, i)

    def check_numbers(self, table: Table) -> None:
        """A number that is of no use is passed over."""

    def check_columns(self, table: Table) -> None:
        """A field that there is no room for takes the place of a rare one."""

    def look_up(self) -> None:
        self.is_mixed = False
        self.record.parse()
        for part in self.parts:
            cython.cast(Part, part).look_up(self.record)

    def prepare(self) -> int:
        if not (self.is_mixed and self.record.is_parsed):
            self.look_up()
            self.evidence.count = 0
            for v in range(len(self.views)):
                cython.cast(View, self.views[v]).add_evidence(self.record, self.evidence, self.unit)
                self.ends[v + 1] = self.evidence.count
            records = max(self.classes.weights.total() / self.unit, self.field_counts.records)
            self.mixer.mix(self.evidence, records)
            self.is_mixed = True
        return 1

    def add_evidence(self, start: int, stop: int) -> None:
        for c in range(self.classes.count):
            self.scores[c] += self.mixer.sums[c]

    def shares(self, chosen: int, rival: int) -> dict[Any, float]:
        self.prepare()
        odds = LogOdds(self.fields.names, self.evidence, self.mixer, chosen, rival)
        for v in range(len(self.views)):
            view = cython.cast(View, self.views[v])
            view.explain(self.record, odds, self.ends[v], self.ends[v + 1], self.unit)
        return odds.shares

    def train(self, c: int, w: float) -> None:
        self.prepare()
        place = c if c >= 0 else self.classes.count
        self.step(c, w, self.step_scale.for_record(place, self.classes.weights, w * self.unit))

    def untrain(self, c: int, w: float) -> None:
        self.step(c, -w, self.step_scale.usual[c])
        self.is_mixed = False

    def step(self, c: int, w: float, size: float) -> None:
        if size > 0 and self.classes.count > 1:
            self.predict()
            if not self.classes.learned:
                self.undo_priors()
            self.mixer.train(self.evidence, self.probabilities, c, w, size)

    def undo_priors(self) -> None:
        """Train by the classes' true sizes, or the weights would learn to cancel given priors."""
        total = 0.0
        for c in range(self.classes.count):
            self.probabilities[c] *= self.classes.weights.get(c) / exp(self.classes.log_prior[c])
            total += self.probabilities[c]
        for c in range(self.classes.count):
            self.probabilities[c] /= total

    def add_row(self, c: int, weight: float) -> None:
        record = self.record
        self.field_counts.records += 1
        if record.unknown and self.admit(record.unknown, True):
            record.find_fields()
            self.look_up()
        self.is_mixed = False
        for part in self.parts:
            cython.cast(Part, part).learn(record, c, weight, self.unit)
        record.note_text()
        self.unusable_values += record.unusable + record.unread
        self.cut_texts += record.cut

    def remove_row(self, c: int, weight: float, last: bool) -> None:
        self.look_up()
        if self.dropped_fields == 0 and self.term_counts.table.dropped == 0:
            self.check_learned(c, weight)
        for part in self.parts:
            cython.cast(Part, part).unlearn(self.record, c, weight, self.unit)

    def check_learned(self, c: int, weight: float) -> None:
        """Only while nothing was dropped can the counts show that a record was never learned."""
        for name in self.record.unknown:
            if self.kind_for(name) != IGNORED:
                raise never_learned(f"no record had field {show(name)}")
        for i in range(self.record.present.size):
            f = self.record.present.slots[i]
            if remainder(self.field_counts.counts[f, c], weight) < 0:
                raise never_learned(f"its class never had field {show(self.fields.names[f])}")
        self.term_counts.check_learned(self.record, c, weight)

    def kind_for(self, name: Any) -> int:
        return given_kind(name, self.given_kinds) or BY_VALUE

    def admit(self, names: list[Any], evict: bool) -> bool:
        """Give fields a place, if need be that of a rare one. False if none is wanted."""
        wanted = [name for name in names if not self.given_kinds or self.kind_for(name) != IGNORED]
        if len(wanted) > 1:
            wanted.sort(key=sort_key)
        first = self.fields.count
        room = FIELD_BUDGET - first
        if wanted and room > 0:
            self.fields.append(wanted[:room])
            self.resize()
            for f in range(first, self.fields.count):
                self.open_field(f)
        for name in wanted[room:]:
            self.dropped_fields += 1
            if evict:
                f = self.field_counts.rarest()
                self.fields.replace(f, name)
                self.record.present.forget(f)
                for part in self.parts:
                    part.forget_field(f)
                self.mixer.reset(f)
                self.open_field(f)
        return len(wanted) > 0

    def open_field(self, f: int) -> None:
        self.field_counts.open(f)
        self.record.textual[f] = False
        self.name_field(f)

    def name_field(self, f: int) -> None:
        self.record.kinds[f] = self.kind_for(self.fields.names[f])
        self.record.terms.seed(f, self.fields.names[f])

    def resize(self) -> None:
        Core.resize(self)
        self.is_mixed = False
        self.step_scale.reserve(self.classes.count)
        self.record.reserve(self.fields.count)
        self.evidence.reserve(self.classes.count)
        self.mixer.reserve(self.fields.count, self.classes.count)
        for part in self.parts:
            part.reserve(self.fields.count, self.classes.count)

    def drop_class(self, c: int) -> None:
        for part in self.parts:
            part.drop_class(c)
        self.step_scale = StepScale()
        self.resize()

    def fade(self, factor: float) -> None:
        for part in self.parts:
            part.fade(factor)
        self.step_scale.own *= factor

    def merge_fields(self, names: list[Any]) -> None:
        self.admit([name for name in names if self.fields.find(name) < 0], False)

    def merge_statistics(
        self, other: AutoCore, fields: list[int], classes: list[int], factor: float
    ) -> None:
        source = cython.cast(AutoCore, other)
        records = source.field_counts.records
        share = records / max(self.field_counts.records + records, 1.0)
        self.mixer.merge(source.mixer, -1, -1, share)
        for theirs in range(len(fields)):
            f = cython.cast(cython.Py_ssize_t, fields[theirs])
            weight = source.field_counts.pooled(theirs) * factor
            if f >= 0 and weight > 0:
                share = weight / (weight + self.field_counts.pooled(f))
                self.mixer.merge(source.mixer, theirs, f, share)
                self.record.textual[f] |= source.record.textual[theirs]
        for part, their_part in zip(self.parts, source.parts, strict=True):
            part.merge(their_part, fields, classes, factor, self.unit)
        self.unusable_values += source.unusable_values
        self.cut_texts += source.cut_texts
        self.dropped_fields += source.dropped_fields

    def statistics(self) -> State:
        tallies = [self.unusable_values, self.cut_texts, self.dropped_fields]
        return {
            "tallies": np.array(tallies, np.int64),
            "textual": used(self.record.textual, self.fields.count).copy(),
            "parts": {part.name: state for part in self.parts if (state := part.state())},
            "mixer": self.mixer.state(),
            "step scale": self.step_scale.state(self.classes.count),
        }

    def restore_statistics(self, state: State) -> None:
        """A part that the state lacks is new, and starts empty."""
        tallies = stored(state, "tallies", np.int64, (3,)).tolist()
        self.unusable_values, self.cut_texts, self.dropped_fields = tallies
        fill(self.record.textual, stored(state, "textual", np.uint8, (self.fields.count,)))
        parts = {part.name: part for part in self.parts}
        for name, part_state in state["parts"].items():
            if name not in parts:
                raise BadInput(f"it has a view {show(name)}, which is unknown here")
            parts[name].restore(part_state)
        self.mixer.restore(state["mixer"])
        self.step_scale.restore(state["step scale"], self.classes.count)
        for f in range(self.fields.count):
            self.name_field(f)

    def describe(self) -> dict[str, Any]:
        description = Description(self.fields.names, self.classes.labels)
        for view in self.views:
            view.describe(description)
        given = {code: [name] for name, code in KINDS.items()}
        fields = {
            description.names[f]: {
                "kinds": given.get(self.record.kinds[f], description.kinds[f]).copy(),
                "records": self.field_counts.pooled(f) / self.unit,
                "weights": self.mixer.trained_weights(f),
            }
            for f in range(self.fields.count)
        }
        return {
            "fields": fields,
            "vocabulary": len(self.term_counts.live_slots()[0]),
            "telling": description.ranked_values(),
            "dropped": {
                "unusable values": self.unusable_values,
                "ends of long texts": self.cut_texts,
                "rare tokens": self.term_counts.table.dropped,
                "rare fields": self.dropped_fields,
            },
        }
