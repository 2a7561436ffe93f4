"""The counts of categories, words, pairs and triples. Views share them, under one budget."""

from __future__ import annotations

from typing import Any

import cython
import numpy as np

from ...errors import show
from ...stats.arrays import State, floats, grown, integers, used
from ...stats.bounded import NO_NAME, BoundedCounts
from ..core import never_learned
from .field_counts import FieldCounts
from .part import Part
from .record import Record
from .terms import Terms
from .tuning import FULL_REPEATS, STRANGE_WORDS

if not cython.compiled:
    from ...stats.counts import GROUP
    from ...stats.weights import remainder
    from .terms import GROUPS, OF_CATEGORIES, OF_PAIRS, OF_TRIPLES, OF_WORDS

UNKNOWN, SKIPPED = -1, -2
LARGE_SCRIPTS = 0x2E80  # From here on, as in Korean, no triple is known by chance.


class TermCounts(Part):
    """`slots` has each term's slot, or says that it is unknown, or skipped as a repeat or padding.

    `shares` has, for each run, the share of a record's weight that it is counted with.
    """

    name = "terms"

    def __init__(self, capacity: int, field_counts: FieldCounts) -> None:
        self.field_counts = field_counts
        self.table = BoundedCounts(capacity)
        self.counts = self.table.counts
        self.slots = integers(64)
        self.stamps = integers(15, dtype=np.longlong)
        self.stamp = 0
        self.shares = floats(8)

    def reserve(self, fields: int, classes: int) -> None:
        self.counts.reserve(GROUPS * fields, classes)

    def look_up(self, record: Record) -> None:
        terms = record.terms
        if terms.count > len(self.slots):
            self.slots = grown(self.slots, 2 * terms.count)
        self.table.vocabulary.find_all(terms.keys, terms.count, self.slots)
        self.counts.warm(self.slots, terms.count)
        self.stamp += 1
        for run in range(terms.runs):
            if terms.groups[run] % GROUPS == OF_TRIPLES:
                self.skip_padding(terms, run)
            for t in range(terms.firsts[run], terms.firsts[run + 1]):
                slot = self.slots[t]
                if slot >= 0 and self.counts.blocks[slot, GROUP] != terms.groups[run]:
                    self.slots[t] = UNKNOWN  # Left by a field that was dropped and came back.
                elif slot >= 0 and self.is_repeat(slot):
                    self.slots[t] = SKIPPED

    def skip_padding(self, terms: Terms, run: int) -> None:
        """Random letters hold known triples by chance. Where most words are unknown, theirs go."""
        text: str = terms.sources[run]
        word, stop = terms.firsts[run - 2], terms.firsts[run - 1]
        excess = 0
        for t in range(word, stop):
            excess += 1 if self.slots[t] == UNKNOWN else -1
        if excess > STRANGE_WORDS:
            for t in range(terms.firsts[run], terms.firsts[run + 1]):
                word += terms.starts[t] != terms.starts[word]
                if self.slots[word] == UNKNOWN and ord(text[terms.starts[t]]) < LARGE_SCRIPTS:
                    self.slots[t] = SKIPPED

    def whole(self, terms: Terms, triples: int) -> int:
        """The slot of a text as a category, whose run comes before its words, pairs and triples."""
        return self.slots[terms.firsts[triples - 3]]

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

    def is_repeat(self, slot: int) -> bool:
        if slot >= len(self.stamps):
            self.stamps = grown(self.stamps, self.counts.slots)
        repeat = self.stamps[slot] == self.stamp
        self.stamps[slot] = self.stamp
        return repeat

    def learn(self, record: Record, c: int, weight: float, unit: float) -> None:
        """Known terms go first, because making room for a new one may take any slot."""
        terms, now = record.terms, self.field_counts.records
        if self.discount_repeats(terms, c, weight, 0.0):
            for run in range(terms.runs):
                start, stop = terms.firsts[run], terms.firsts[run + 1]
                share = self.shares[run]
                self.counts.update_all(self.slots[start:stop], stop - start, c, weight * share)
        else:
            self.counts.update_all(self.slots, terms.count, c, weight)
        for run in range(terms.runs):
            for t in range(terms.firsts[run], terms.firsts[run + 1]):
                if (
                    self.slots[t] == UNKNOWN
                    and self.table.find(terms.keys[t], terms.groups[run]) < 0
                ):
                    name = NO_NAME
                    if terms.groups[run] % GROUPS <= OF_WORDS:
                        name = terms.name(run, t).encode("utf-8", "replace")
                    slot = self.table.open(terms.keys[t], terms.groups[run], name, now)
                    self.counts.update(slot, c, weight * self.shares[run])
        self.table.trim()

    def check_learned(self, record: Record, c: int, weight: float) -> None:
        """Single words and whole numbers are not always counted, so they prove nothing."""
        terms = record.terms
        for run in range(terms.runs):
            kind, source = terms.groups[run] % GROUPS, terms.sources[run]
            if (kind == OF_CATEGORIES and source) or (kind == OF_PAIRS and " " in source):
                for t in range(terms.firsts[run], terms.firsts[run + 1]):
                    slot = self.slots[t]
                    held = self.counts.get(slot, c) if slot >= 0 else 0.0
                    is_short = held == 0 if kind == OF_PAIRS else remainder(held, weight) < 0
                    if slot != SKIPPED and is_short:
                        raise never_learned(f"its class never had {show(terms.name(run, t))}")

    def unlearn(self, record: Record, c: int, weight: float, unit: float) -> None:
        terms = record.terms
        self.discount_repeats(terms, c, weight, 1.0)
        for run in range(terms.runs):
            for t in range(terms.firsts[run], terms.firsts[run + 1]):
                if self.slots[t] >= 0:
                    self.counts.remove(self.slots[t], c, weight * self.shares[run])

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
