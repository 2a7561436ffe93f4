"""How often each class has had each field. Views share it, and it says which field gives way."""

from __future__ import annotations

import cython
import numpy as np

from ...stats.arrays import (
    State,
    add_table,
    drop_column,
    faded,
    fill,
    floats,
    grown,
    integers,
    stored,
    used,
)
from ...stats.bounded import RIVALS
from .evidence import Evidence
from .part import Part
from .record import Record
from .tuning import VALUE_FLOOR, VALUE_PULL

if not cython.compiled:
    from ...stats.weights import remainder


class FieldCounts(Part):
    """`records` were learned so far, and `opened` is that number as each field took its place.

    After `look_up`, `totals` holds the count of each of the record's fields over all classes.
    """

    name = "fields"

    def __init__(self) -> None:
        self.fields = self.classes = self.cursor = self.records = 0
        self.counts = floats(1, 2)
        self.totals, self.of_value = floats(1), floats(2)
        self.opened = integers(1, dtype=np.longlong)

    def reserve(self, fields: int, classes: int) -> None:
        self.fields, self.classes = fields, classes
        self.counts = grown(self.counts, fields, classes)
        self.totals = grown(self.totals, fields)
        self.of_value = grown(self.of_value, classes)
        self.opened = grown(self.opened, fields)

    def pooled(self, f: int) -> float:
        pooled = 0.0
        for c in range(self.classes):
            pooled += self.counts[f, c]
        return pooled

    def look_up(self, record: Record) -> None:
        for i in range(record.present.size):
            f = record.present.slots[i]
            self.totals[f] = self.pooled(f)

    @cython.boundscheck(False)
    def smooth(self, evidence: Evidence, term: int, pooled: float, unit: float) -> None:
        """Fill a term with the likelihoods of a value, whose counts are in `of_value`."""
        f = evidence.fields[term]
        everything = self.totals[f]
        for c in range(self.classes):
            count, total = self.of_value[c], self.counts[f, c]
            evidence.table[c, term] = smoothed(count, total, pooled, everything, unit)

    def learn(self, record: Record, c: int, weight: float, unit: float) -> None:
        for i in range(record.present.size):
            self.counts[record.present.slots[i], c] += weight

    def unlearn(self, record: Record, c: int, weight: float, unit: float) -> None:
        for i in range(record.present.size):
            f = record.present.slots[i]
            self.counts[f, c] = max(remainder(self.counts[f, c], weight), 0.0)

    def rarest(self) -> int:
        """Of the next few fields, as a cursor goes round them."""
        rarest = self.cursor
        for _ in range(RIVALS + (self.cursor < RIVALS)):
            if self.pooled(self.cursor) < self.pooled(rarest):
                rarest = self.cursor
            self.cursor = (self.cursor + 1) % self.fields
        return rarest

    def open(self, f: int) -> None:
        self.opened[f] = self.records
        for c in range(self.classes):
            self.counts[f, c] = 0.0

    def drop_class(self, c: int) -> None:
        drop_column(self.counts, c)
        self.classes -= 1

    def fade(self, factor: float) -> None:
        fill(self.counts, faded(np.asarray(self.counts), factor))

    def merge(
        self, other: FieldCounts, fields: list[int], classes: list[int], factor: float, unit: float
    ) -> None:
        add_table(self.counts, other.counts, fields, classes, factor)
        self.records += other.records

    def state(self) -> State:
        return {
            "counts": used(self.counts, self.fields, self.classes).copy(),
            "opened": used(self.opened, self.fields).astype(np.int64),
            "cursor": self.cursor,
            "records": np.array([self.records], np.int64),
        }

    def restore(self, state: State) -> None:
        fill(self.counts, stored(state, "counts", np.float64, (self.fields, self.classes)))
        fill(self.opened, stored(state, "opened", np.int64, (self.fields,)))
        self.cursor = int(state["cursor"]) % int(max(self.fields, 1))
        self.records = stored(state, "records", np.int64, (1,)).item()


def says_something(count: float, total: float) -> bool:
    """It has been seen, but not in every record."""
    return 0 < count < (1 - 1e-9) * total


def smoothed(count: float, total: float, pooled: float, pooled_total: float, unit: float) -> float:
    """The likelihood, times `pooled_total`, of a value that a class had `count` times in `total`.

    Its share of the class is drawn toward its share of all classes, `pooled` in `pooled_total`.
    """
    pull = VALUE_PULL * unit
    return (count * pooled_total + pull * pooled) / (total + pull) + VALUE_FLOOR * unit
