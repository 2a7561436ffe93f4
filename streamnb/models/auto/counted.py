"""The views of what is counted: a category, and the words, pairs and triples of a text."""

from __future__ import annotations

from typing import Any

import cython
import numpy as np

from ...stats.arrays import floats, grown, integers
from ...stats.bounded import NO_NAME, BoundedCounts
from ...stats.log_sums import LogSums
from .evidence import Evidence
from .presence import Presence
from .terms import Terms

if not cython.compiled:
    from math import sqrt

    from ...stats.counts import FIRST, GROUP, SIZE
    from .evidence import CATEGORY, WORDS, WORDS_ROOT
    from .terms import GROUPS, OF_CATEGORIES, OF_WORDS

UNKNOWN, REPEAT = -1, -2


class Counted:
    """`slots` has each term's slot, or says that it is unknown or came before in the record."""

    def __init__(self, capacity: int) -> None:
        self.table = BoundedCounts(capacity)
        self.counts = self.table.counts
        self.slots = integers(64)
        self.stamps = integers(15, dtype=np.longlong)
        self.stamp = 0
        self.gains = floats(2)
        self.log_sums = LogSums()

    def reserve(self, fields: int, classes: int) -> None:
        self.counts.reserve(GROUPS * fields, classes)
        self.gains = grown(self.gains, classes)

    def look_up(self, terms: Terms) -> None:
        if terms.count > len(self.slots):
            self.slots = grown(self.slots, 2 * terms.count)
        self.table.vocabulary.warm(terms.keys, terms.count)
        for t in range(terms.count):
            self.slots[t] = self.table.vocabulary.find(terms.keys[t])
        self.counts.warm(self.slots, terms.count)
        self.stamp += 1
        for run in range(terms.runs):
            for t in range(terms.firsts[run], terms.firsts[run + 1]):
                slot = self.slots[t]
                if slot >= 0 and self.counts.blocks[slot, GROUP] != terms.groups[run]:
                    self.slots[t] = UNKNOWN  # Left by a field that was dropped and came back.
                elif slot >= 0 and self.is_repeat(slot):
                    self.slots[t] = REPEAT

    def is_repeat(self, slot: int) -> bool:
        if slot >= len(self.stamps):
            self.stamps = grown(self.stamps, self.counts.slots)
        repeat = self.stamps[slot] == self.stamp
        self.stamps[slot] = self.stamp
        return repeat

    def weigh(self, terms: Terms, presence: Presence, evidence: Evidence, unit: float) -> None:
        for run in range(terms.runs):
            group = terms.groups[run]
            first = terms.firsts[run]
            if group % GROUPS != OF_CATEGORIES:
                self.weigh_tokens(group, first, terms.firsts[run + 1], evidence, unit)
            elif self.slots[first] >= 0:
                pooled = self.counts.gather(self.slots[first])
                for c in range(self.counts.classes):
                    evidence.counts[c] = self.counts.by_class[c]
                presence.weigh_value(group // GROUPS, CATEGORY, pooled, evidence, unit)

    def weigh_tokens(
        self, group: int, start: int, stop: int, evidence: Evidence, unit: float
    ) -> None:
        """Two views: the sum over the known tokens, and that sum over the root of their number."""
        self.select(group, unit)
        known = self.sum_tokens(start, stop)
        if known > 0:
            f, offset = group // GROUPS, group % GROUPS - OF_WORDS
            whole = evidence.open(f, WORDS + offset, 1.0)
            damped = evidence.open(f, WORDS_ROOT + offset, 1 / sqrt(known))
            for c in range(self.counts.classes):
                total = self.log_sums.total(c)
                evidence.table[whole, c] = total
                evidence.table[damped, c] = total

    def select(self, group: int, unit: float) -> None:
        """A token's likelihood is its share of the class, plus a floor that all classes have.

        So a small class gains nothing from the words that it has never seen.
        """
        mean_total = self.counts.pooled_total(group) / max(self.counts.classes, 1)
        for c in range(self.counts.classes):
            total = self.counts.totals[group, c]
            self.gains[c] = mean_total / (0.7 * unit * total) if total > 0 else 0.0

    def sum_tokens(self, start: int, stop: int) -> int:
        """Fill `log_sums` with log likelihoods above the floor. Returns the number known."""
        counts = self.counts
        self.log_sums.start(counts.classes)
        known = 0
        for t in range(start, stop):
            if self.slots[t] >= 0:
                first = counts.blocks[self.slots[t], FIRST]
                seen = False
                for cell in range(first, first + counts.blocks[self.slots[t], SIZE]):
                    c = counts.owners[cell]
                    self.log_sums.add(c, 1 + counts.amounts[cell] * self.gains[c], 1)
                    seen |= counts.amounts[cell] > 0
                known += seen
        return known

    def learn(self, terms: Terms, c: int, weight: float, now: int) -> None:
        """Known terms go first, because making room for a new one may take any slot."""
        for t in range(terms.count):
            if self.slots[t] >= 0:
                self.counts.update(self.slots[t], c, weight)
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
                    self.counts.update(slot, c, weight)
        self.table.trim()

    def unlearn(self, terms: Terms, c: int, weight: float) -> None:
        for t in range(terms.count):
            if self.slots[t] >= 0:
                self.counts.remove(self.slots[t], c, weight)

    def clear(self, f: int) -> None:
        """The field's tokens stay where they are, unused, until they give way."""
        for group in range(GROUPS * f, GROUPS * (f + 1)):
            for c in range(self.counts.classes):
                self.counts.totals[group, c] = 0.0

    def merge(
        self,
        other: Counted,
        slots: Any,
        fields: list[int],
        classes: list[int],
        factor: float,
        now: int,
    ) -> None:
        """Add these slots of another table."""
        totals = np.array(self.counts.totals)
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
