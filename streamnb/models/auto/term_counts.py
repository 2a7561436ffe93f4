"""The counts of categories, words, pairs and triples. Views share them, under one budget."""

from __future__ import annotations

from typing import Any

import cython
import numpy as np

from ...errors import show
from ...stats.arrays import State, floats, used
from ...stats.bounded import NO_NAME, BoundedCounts
from ...stats.hashing import key_of
from ..core import never_learned
from .field_counts import FieldCounts
from .part import Part
from .record import Record
from .term_slots import TermSlots
from .terms import Terms
from .tuning import FULL_REPEATS

if not cython.compiled:
    from ...stats.counts import GROUP
    from ...stats.weights import remainder
    from .term_slots import SKIPPED, UNKNOWN
    from .terms import GROUPS, OF_CATEGORIES, OF_PAIRS, OF_TRIPLES, OF_WORDS


class TermCounts(Part):
    """After `look_up`, `found` has the slots of the record's terms.

    `shares` has, for each run, the share of a record's weight that it is counted with.
    """

    name = "terms"

    def __init__(self, capacity: int, field_counts: FieldCounts) -> None:
        self.field_counts = field_counts
        self.table = BoundedCounts(capacity)
        self.counts = self.table.counts
        self.found = TermSlots(self.table)
        self.shares = floats(8)

    def reserve(self, fields: int, classes: int) -> None:
        self.counts.reserve(GROUPS * fields, classes)

    def look_up(self, record: Record) -> None:
        self.found.look_up(record.terms)

    def has_category(self, terms: Terms, f: int, text: str) -> bool:
        group = GROUPS * f + OF_CATEGORIES
        seed = cython.cast(Terms, terms).seeds[group]
        return self.table.find(key_of(text, seed), group) >= 0

    def whole(self, terms: Terms, triples: int) -> int:
        """The slot of a text as a category, whose run comes before its words, pairs and triples."""
        return self.found.slots[terms.firsts[triples - 3]]

    def discount_repeats(self, terms: Terms, c: int, weight: float, counted: float) -> bool:
        """The nth copy of a text counts its tokens 1 / n as much, or it would drown all others.

        The text as a whole is counted in full. `counted` is how many of those copies are this very
        record. False if nothing is discounted.
        """
        if terms.runs > len(self.shares):
            self.shares = floats(2 * terms.runs)
        discounted = False
        for run in range(terms.runs):
            self.shares[run] = 1.0
            if terms.groups[run] % GROUPS == OF_TRIPLES:
                slot = self.whole(terms, run)
                nth = (self.counts.get(slot, c) / weight if slot >= 0 else 0.0) + 1 - counted
                discounted |= nth > FULL_REPEATS
                for tokens in range(run - 2, run + 1):
                    self.shares[tokens] = FULL_REPEATS / max(nth, FULL_REPEATS)
        return discounted

    def learn(self, record: Record, c: int, weight: float, unit: float) -> None:
        """Known terms go first, because making room for a new one may take any slot."""
        terms, found = record.terms, self.found
        self.discount_repeats(terms, c, weight, 0.0)
        for run in range(terms.runs):
            start, stop = found.before[terms.firsts[run]], found.before[terms.firsts[run + 1]]
            self.counts.update_all(found.known, start, stop, c, weight * self.shares[run])
        for run in range(terms.runs if found.before[terms.count] < terms.count else 0):
            for t in range(terms.firsts[run], terms.firsts[run + 1]):
                if found.slots[t] == UNKNOWN:
                    self.counts.update(self.open(terms, run, t), c, weight * self.shares[run])
        self.table.trim()

    def open(self, terms: Terms, run: int, t: int) -> int:
        key, group, name = terms.keys[t], terms.groups[run], NO_NAME
        if group % GROUPS <= OF_WORDS:
            name = terms.name(run, t).encode("utf-8", "replace")
        return self.table.open(key, group, name, self.field_counts.records)

    def check_learned(self, record: Record, c: int, weight: float) -> None:
        """Single words and whole numbers are not always counted, so they prove nothing."""
        terms = record.terms
        for run in range(terms.runs):
            kind, source = terms.groups[run] % GROUPS, terms.sources[run]
            if (kind == OF_CATEGORIES and source) or (kind == OF_PAIRS and " " in source):
                for t in range(terms.firsts[run], terms.firsts[run + 1]):
                    slot = self.found.slots[t]
                    held = self.counts.get(slot, c) if slot >= 0 else 0.0
                    is_short = held == 0 if kind == OF_PAIRS else remainder(held, weight) < 0
                    if slot != SKIPPED and is_short:
                        raise never_learned(f"its class never had {show(terms.name(run, t))}")

    def unlearn(self, record: Record, c: int, weight: float, unit: float) -> None:
        terms = record.terms
        self.discount_repeats(terms, c, weight, 1.0)
        for run in range(terms.runs):
            for t in range(terms.firsts[run], terms.firsts[run + 1]):
                if self.found.slots[t] >= 0:
                    self.counts.remove(self.found.slots[t], c, weight * self.shares[run])

    def forget_field(self, f: int) -> None:
        """The field's tokens stay where they are, unused, until they give way."""
        np.asarray(self.counts.totals)[GROUPS * f : GROUPS * (f + 1)] = 0.0

    def drop_class(self, c: int) -> None:
        self.counts.drop_class(c)

    def fade(self, factor: float) -> None:
        self.counts.fade(factor)

    def merge(
        self, other: TermCounts, fields: list[int], classes: list[int], factor: float, unit: float
    ) -> None:
        self.merge_slots(other, other.live_slots()[0], fields, classes, factor)

    def merge_slots(
        self, other: TermCounts, slots: Any, fields: list[int], classes: list[int], factor: float
    ) -> None:
        totals, now = np.array(self.counts.totals), self.field_counts.records
        for theirs in slots:
            their_group = other.counts.group_of(theirs)
            f = fields[their_group // GROUPS]
            if f >= 0 and other.counts.pooled(theirs) > 0:
                key, group = other.table.vocabulary.keys[theirs], GROUPS * f + their_group % GROUPS
                slot = self.table.find(key, group)
                if slot < 0:
                    slot = self.table.open(key, group, other.table.vocabulary.spelling(theirs), now)
                self.counts.merge_slot(slot, other.counts, theirs, classes, factor)
                self.table.trim()
        # Totals also hold the tokens that were dropped.
        their_totals = np.asarray(other.counts.totals)[:, : len(classes)] * factor
        for theirs, f in enumerate(fields):
            if f >= 0:
                rows = their_totals[GROUPS * theirs : GROUPS * (theirs + 1)]
                totals[GROUPS * f : GROUPS * (f + 1), classes] += rows
        np.asarray(self.counts.totals)[...] = totals
        self.table.dropped += other.table.dropped

    def live_slots(self, kind: int | None = None) -> tuple[Any, Any]:
        """The slots of this kind, or of all, and their fields. Not those of a dropped field."""
        fields, kinds = np.divmod(used(self.counts.blocks, self.counts.slots)[:, GROUP], GROUPS)
        opened = used(self.table.opened, self.counts.slots)
        is_live = opened >= np.asarray(self.field_counts.opened)[fields]
        slots = np.flatnonzero(is_live if kind is None else is_live & (kinds == kind))
        return slots, fields[slots]

    def held(self) -> Any:
        """Whether each field has had each kind of term."""
        totals = used(self.counts.totals, self.counts.groups, self.counts.classes)
        return totals.sum(axis=1).reshape(-1, GROUPS) > 0

    def state(self) -> State:
        return self.table.state()

    def restore(self, state: State) -> None:
        self.table.restore(state)
