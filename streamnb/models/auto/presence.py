"""How often each class has had each field: evidence where fields come and go, and a rank."""

from __future__ import annotations

import cython
import numpy as np

from ...stats.arrays import State, drop_column, faded, fill, floats, grown, integers, stored, used
from ...stats.weights import Weights
from ..row import Row
from .evidence import Evidence

if not cython.compiled:
    from ...stats.weights import remainder
    from .evidence import PRESENCE

WINDOW = 8


class Presence:
    """`opened` is when each field took its place, counted in records."""

    def __init__(self) -> None:
        self.fields = self.classes = self.cursor = 0
        self.counts = floats(1, 2)
        self.sums = floats(1)
        self.opened = integers(1, dtype=np.longlong)

    def reserve(self, fields: int, classes: int) -> None:
        self.fields, self.classes = fields, classes
        self.counts = grown(self.counts, fields, classes)
        self.sums = grown(self.sums, fields)
        self.opened = grown(self.opened, fields)

    def pooled(self, f: int) -> float:
        pooled = 0.0
        for c in range(self.classes):
            pooled += self.counts[f, c]
        return pooled

    def weigh(self, present: Row, totals: Weights, evidence: Evidence, unit: float) -> None:
        pooled_total = totals.total()
        for i in range(present.size):
            f = present.slots[i]
            self.sums[f] = self.pooled(f)
            if says_something(self.sums[f], pooled_total):
                for c in range(self.classes):
                    evidence.counts[c] = self.counts[f, c]
                    evidence.totals[c] = totals.values[c]
                evidence.add_counted(f, PRESENCE, self.sums[f], pooled_total, unit)

    def weigh_value(
        self, f: int, view: int, pooled: float, evidence: Evidence, unit: float
    ) -> None:
        """After `weigh`: a value whose counts are in `evidence`, among all records with the field.

        So where a field holds both numbers and words, which of them it is counts too.
        """
        if says_something(pooled, self.sums[f]):
            for c in range(self.classes):
                evidence.totals[c] = self.counts[f, c]
            evidence.add_counted(f, view, pooled, self.sums[f], unit)

    def learn(self, present: Row, c: int, weight: float) -> None:
        for i in range(present.size):
            self.counts[present.slots[i], c] += weight

    def unlearn(self, present: Row, c: int, weight: float) -> None:
        for i in range(present.size):
            f = present.slots[i]
            self.counts[f, c] = max(remainder(self.counts[f, c], weight), 0.0)

    def rarest(self) -> int:
        """Of the next few fields, as a cursor goes round them."""
        rarest = self.cursor
        for _ in range(WINDOW + (self.cursor < WINDOW)):
            if self.pooled(self.cursor) < self.pooled(rarest):
                rarest = self.cursor
            self.cursor = (self.cursor + 1) % self.fields
        return rarest

    def open(self, f: int, now: int) -> None:
        self.opened[f] = now
        for c in range(self.classes):
            self.counts[f, c] = 0.0

    def merge(
        self, other: Presence, theirs: int, f: int, classes: list[int], factor: float
    ) -> None:
        for their_class in range(other.classes):
            c = classes[their_class]
            self.counts[f, c] += other.counts[theirs, their_class] * factor

    def fade(self, factor: float) -> None:
        fill(self.counts, faded(np.asarray(self.counts), factor))

    def drop_class(self, c: int) -> None:
        drop_column(self.counts, c)
        self.classes -= 1

    def state(self) -> State:
        return {
            "counts": used(self.counts, self.fields, self.classes).copy(),
            "opened": used(self.opened, self.fields).astype(np.int64),
            "cursor": self.cursor,
        }

    def restore(self, state: State) -> None:
        fill(self.counts, stored(state, "counts", np.float64, (self.fields, self.classes)))
        fill(self.opened, stored(state, "opened", np.int64, (self.fields,)))
        self.cursor = int(state["cursor"]) % int(max(self.fields, 1))


def says_something(count: float, total: float) -> bool:
    """It has been seen, but not in every record."""
    return 0 < count < (1 - 1e-9) * total
