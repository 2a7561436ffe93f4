"""Joins the views of a raw record into one score, and learns their counts and their weights."""

from __future__ import annotations

from typing import Any

import cython
import numpy as np

from ...errors import show
from ...stats.arrays import State, fill, stored, used
from ...stats.keys import sort_key
from ..core import Core, never_learned
from .counted import Counted
from .description import described
from .evidence import Evidence
from .numbers import Numbers
from .pacer import Pacer
from .presence import Presence
from .reading import KINDS, Reading
from .shares import shares_of

if not cython.compiled:
    from math import exp, log

    from ...stats.weights import remainder
    from .evidence import LATEST, PRESENCE
    from .reading import BY_VALUE, IGNORED
    from .terms import GROUPS, OF_CATEGORIES, OF_PAIRS, OF_TRIPLES

MAX_FIELDS = 4096


class AutoCore(Core):
    """`weighed` says that `evidence` is that of the record in `reading`, by the model as it is.

    It stays true from predicting a record to learning it, so that the work is done once.
    """

    def __init__(self, settings: dict[str, Any]) -> None:
        Core.__init__(self, settings)
        self.given_kinds = {name: KINDS[kind] for name, kind in (settings["fields"] or {}).items()}
        self.reading = Reading(self.fields)
        self.evidence = Evidence()
        self.presence = Presence()
        self.numbers = Numbers(self.half_life > 0)
        self.counted = Counted(settings["max_tokens"])
        self.pacer = Pacer()
        self.weighed = False
        self.seen = self.unusable_values = self.cut_texts = self.dropped_fields = 0
        self.resize()

    def read(self, x: Any) -> None:
        self.reading.read({"text": x} if isinstance(x, str) else x)

    def prepare(self) -> int:
        if not (self.weighed and self.reading.sorted):
            self.weighed = False
            self.look_up()
            self.evidence.count = 0
            self.presence.weigh(
                self.reading.present, self.classes.weights, self.evidence, self.unit
            )
            self.numbers.weigh(self.reading, self.presence, self.evidence, self.unit)
            self.counted.weigh(self.reading.terms, self.presence, self.evidence, self.unit)
            if self.evidence.count > 0:
                self.evidence.damp()
                self.weigh_labels()
            self.evidence.add_up(max(self.classes.weights.total() / self.unit, self.seen))
            self.weighed = True
        return 1

    def weigh_labels(self) -> None:
        """Small classes have noisy views, so the prior gets a correction that is learned too."""
        classes = self.classes
        term = self.evidence.open(-1, PRESENCE, 1.0)
        for c in range(classes.count):
            size = classes.log_prior[c] if classes.learned else log(classes.weights.get(c))
            self.evidence.table[term, c] = size
        if self.half_life > 0 and self.pacer.label >= 0:
            term = self.evidence.open(-1, LATEST, 4.0)
            for c in range(classes.count):
                self.evidence.table[term, c] = c == self.pacer.label

    def add_evidence(self, start: int, stop: int) -> None:
        for c in range(self.classes.count):
            self.scores[c] += self.evidence.sums[c]

    def shares(self, chosen: int, rival: int) -> dict[Any, float]:
        self.prepare()
        return shares_of(
            self.fields.names,
            self.evidence,
            self.counted,
            self.reading.terms,
            self.unit,
            chosen,
            rival,
        )

    def rehearse(self, c: int, w: float) -> None:
        self.prepare()
        place = c if c >= 0 else self.classes.count
        self.train(c, w, self.pacer.pace(place, self.classes.weights, w * self.unit))

    def unrehearse(self, c: int, w: float) -> None:
        self.train(c, -w, self.pacer.usual[c])
        self.weighed = False

    def train(self, c: int, w: float, pace: float) -> None:
        if pace > 0 and self.classes.count > 1:
            self.predict()
            if not self.classes.learned:
                self.undo_priors()
            self.evidence.train(self.probabilities, c, w, pace)

    def undo_priors(self) -> None:
        """Train by the classes' true sizes, or the weights would learn to cancel given priors."""
        total = 0.0
        for c in range(self.classes.count):
            self.probabilities[c] *= self.classes.weights.get(c) / exp(self.classes.log_prior[c])
            total += self.probabilities[c]
        for c in range(self.classes.count):
            self.probabilities[c] /= total

    def add_row(self, c: int, weight: float) -> None:
        reading = self.reading
        self.seen += 1
        if reading.unknown and self.admit(reading.unknown, True):
            reading.collect(True)
            self.look_up()
        self.weighed = False
        self.presence.learn(reading.present, c, weight)
        self.numbers.learn(reading, c, weight, self.unit)
        self.counted.learn(reading.terms, c, weight, self.seen)
        for run in range(reading.terms.runs):
            if reading.terms.groups[run] % GROUPS == OF_TRIPLES:
                reading.textual[reading.terms.groups[run] // GROUPS] = True
        self.unusable_values += reading.unusable + reading.unread
        self.cut_texts += reading.cut

    def look_up(self) -> None:
        self.reading.sort()
        self.numbers.look_up(self.reading)
        self.counted.look_up(self.reading.terms)

    def kind_for(self, name: Any) -> int:
        """A kind that is given for an object holds for all the fields inside it."""
        while name not in self.given_kinds:
            if not isinstance(name, str) or "." not in name:
                return BY_VALUE
            name = name.rpartition(".")[0]
        return self.given_kinds[name]

    def admit(self, names: list[Any], evict: bool) -> bool:
        """Give fields a place, if need be that of a rare one. False if none is wanted."""
        wanted = [name for name in names if not self.given_kinds or self.kind_for(name) != IGNORED]
        if len(wanted) > 1:
            wanted.sort(key=sort_key)
        first = self.fields.count
        room = MAX_FIELDS - first
        if wanted and room > 0:
            self.fields.append(wanted[:room])
            self.resize()
            for f in range(first, self.fields.count):
                self.open_field(f)
        for name in wanted[room:]:
            self.dropped_fields += 1
            if evict:
                f = self.presence.rarest()
                self.fields.replace(f, name)
                self.reading.present.forget(f)
                self.numbers.clear(f)
                self.counted.clear(f)
                self.evidence.reset(f)
                self.open_field(f)
        return len(wanted) > 0

    def open_field(self, f: int) -> None:
        self.presence.open(f, self.seen)
        self.reading.textual[f] = False
        self.name_field(f)

    def name_field(self, f: int) -> None:
        self.reading.kinds[f] = self.kind_for(self.fields.names[f])
        self.reading.terms.seed(f, self.fields.names[f])

    def remove_row(self, c: int, weight: float, last: bool) -> None:
        reading = self.reading
        self.weighed = False
        self.look_up()
        if self.dropped_fields == 0 and self.counted.table.dropped == 0:
            self.check_removal(c, weight)
        self.presence.unlearn(reading.present, c, weight)
        self.numbers.unlearn(reading, c, weight, self.unit)
        self.counted.unlearn(reading.terms, c, weight)

    def check_removal(self, c: int, weight: float) -> None:
        """Only while nothing was dropped can the counts show that a record was never learned."""
        reading, terms = self.reading, self.reading.terms
        for name in reading.unknown:
            if self.kind_for(name) != IGNORED:
                raise never_learned(f"no record had field {show(name)}")
        for i in range(reading.present.size):
            f = reading.present.slots[i]
            if remainder(self.presence.counts[f, c], weight) < 0:
                raise never_learned(f"its class never had field {show(self.fields.names[f])}")
        for run in range(terms.runs):
            # Single words and whole numbers are not always counted, so they prove nothing.
            kind, source = terms.groups[run] % GROUPS, terms.sources[run]
            if (kind == OF_CATEGORIES and source) or (kind == OF_PAIRS and " " in source):
                for t in range(terms.firsts[run], terms.firsts[run + 1]):
                    slot = self.counted.slots[t]
                    held = self.counted.counts.get(slot, c) if slot >= 0 else 0.0
                    if slot >= -1 and remainder(held, weight) < 0:
                        raise never_learned(f"its class never had {show(terms.name(run, t))}")

    def resize(self) -> None:
        Core.resize(self)
        self.weighed = False
        self.pacer.reserve(self.classes.count)
        self.reading.reserve(self.fields.count)
        self.evidence.reserve(self.fields.count, self.classes.count)
        self.presence.reserve(self.fields.count, self.classes.count)
        self.numbers.reserve(self.fields.count, self.classes.count)
        self.counted.reserve(self.fields.count, self.classes.count)

    def drop_class(self, c: int) -> None:
        self.presence.drop_class(c)
        self.numbers.drop_class(c)
        self.counted.counts.drop_class(c)
        self.pacer = Pacer()
        self.resize()

    def fade(self, factor: float) -> None:
        self.presence.fade(factor)
        self.numbers.fade(factor)
        self.counted.counts.fade(factor)
        self.pacer.own *= factor

    def merge_fields(self, names: list[Any]) -> None:
        self.admit([name for name in names if self.fields.find(name) < 0], False)

    def merge_statistics(
        self, other: AutoCore, fields: list[int], classes: list[int], factor: float
    ) -> None:
        source = cython.cast(AutoCore, other)
        self.evidence.merge(
            source.evidence, -1, -1, source.seen / max(self.seen + source.seen, 1.0)
        )
        for theirs in range(len(fields)):
            f = cython.cast(cython.Py_ssize_t, fields[theirs])
            weight = source.presence.pooled(theirs) * factor
            if f >= 0 and weight > 0:
                share = weight / (weight + self.presence.pooled(f))
                self.evidence.merge(source.evidence, theirs, f, share)
                self.presence.merge(source.presence, theirs, f, classes, factor)
                self.reading.textual[f] |= source.reading.textual[theirs]
        self.seen += source.seen
        self.numbers.merge(source.numbers, fields, classes, factor, self.unit)
        self.counted.merge(source.counted, source.live_slots(), fields, classes, factor, self.seen)
        self.unusable_values += source.unusable_values
        self.cut_texts += source.cut_texts
        self.dropped_fields += source.dropped_fields

    def live_slots(self) -> Any:
        """All but those that a dropped field left behind."""
        table = self.counted.table
        fields = used(table.counts.blocks, table.counts.slots)[:, 2] // GROUPS
        opened = used(table.opened, table.counts.slots)
        return np.flatnonzero(opened >= np.asarray(self.presence.opened)[fields])

    def statistics(self) -> State:
        return {
            "tallies": np.array(
                [self.seen, self.unusable_values, self.cut_texts, self.dropped_fields], np.int64
            ),
            "textual": used(self.reading.textual, self.fields.count).copy(),
            "evidence": self.evidence.state(),
            "presence": self.presence.state(),
            "numbers": self.numbers.state(),
            "counted": self.counted.table.state(),
            "pacer": self.pacer.state(self.classes.count),
        }

    def restore_statistics(self, state: State) -> None:
        tallies = stored(state, "tallies", np.int64, (4,)).tolist()
        self.seen, self.unusable_values, self.cut_texts, self.dropped_fields = tallies
        fill(self.reading.textual, stored(state, "textual", np.uint8, (self.fields.count,)))
        self.evidence.restore(state["evidence"])
        self.presence.restore(state["presence"])
        self.numbers.restore(state["numbers"])
        self.counted.table.restore(state["counted"])
        self.pacer.restore(state["pacer"], self.classes.count)
        for f in range(self.fields.count):
            self.name_field(f)

    def describe(self) -> dict[str, Any]:
        weights = [self.evidence.trained_weights(f) for f in range(self.fields.count)]
        return described(self, self.statistics(), weights)
