"""The inputs of each class's latest records. A leaf knows which of them visited it last.

distance = the mean over the fields, by importance, of (difference)² / variance within a class

So the trees serve as an index of near records, which draws the slanted borders that they cannot.
"""

from __future__ import annotations

from typing import Any

import cython
import numpy as np

from ....errors import BadInput
from ....stats.arrays import State, drop_column, fill, floats, grown, integers, stored, used, view
from ..example import LARGEST_NUMBER, Example
from ..tuning import (
    CATEGORY_DISTANCE,
    KEPT_NUMBERS,
    KEPT_RECORDS,
    NUMBER_DISTANCE,
    SPREAD_GROWTH,
    SPREAD_RECORDS,
    TREE_FIELDS,
)
from .relevance import Relevance

if not cython.compiled:
    from math import inf, nan

    from .relevance import IMPORTANCE, SPREAD, SPREADS

    VALUE, SCALE, MOST = range(3)

LAP = 2**23  # A visit is its class's clock within a lap, plus one, which a float32 holds exactly.


class Latest:
    """Class `c` has had `clocks[c]` records, and keeps the last `kept` in a ring, `rows[c]`.

    Distances are from the record in `target`. `met` marks the rows that were measured from it.
    """

    def __init__(self) -> None:
        self.fields = self.classes = self.size = self.aims = 0
        self.kept, self.each = KEPT_RECORDS, 0.0
        self.clocks = integers(2, dtype=np.longlong)
        self.given = integers(TREE_FIELDS)
        self.target = floats(TREE_FIELDS, 3)
        self.rows = view(np.full((1, 1, 1), nan))
        self.met = integers(1, 1, dtype=np.longlong)

    def reserve(self, fields: int, classes: int) -> None:
        self.fields, self.classes = fields, classes
        self.clocks = grown(self.clocks, classes)
        while self.kept * fields * classes > KEPT_NUMBERS:
            self.kept //= 2
        have_classes, length, have_fields = np.shape(self.rows)
        if classes > have_classes or fields > have_fields or length > self.kept:
            self.lay_out(min(length, self.kept))

    def lay_out(self, length: int) -> None:
        old = used(self.rows, self.classes, length, self.fields)
        shape = self.classes + self.classes // 8 + 1, length, self.fields + self.fields // 8 + 1
        self.rows = view(np.full(shape, nan))
        self.met = integers(shape[0], length, dtype=np.longlong)
        fill(self.rows, old)

    @cython.boundscheck(False)
    def aim(self, example: Example, relevance: Relevance) -> None:
        self.aims += 1
        self.size, total = 0, 0.0
        for i in range(example.size):
            f = example.given[i]
            value, importance = example.inputs[f], relevance.table[f, IMPORTANCE] + 1e-9
            if value == value:
                most = CATEGORY_DISTANCE if value > LARGEST_NUMBER else NUMBER_DISTANCE
                self.given[self.size] = f
                self.target[self.size, VALUE] = value
                self.target[self.size, SCALE] = importance / (relevance.table[f, SPREAD] + 1e-250)
                self.target[self.size, MOST] = importance * most
                self.size += 1
                total += importance
        self.each = 1 / total if total > 0 else 0.0

    @cython.boundscheck(False)
    def age(self, c: int, visit: int) -> int:
        return (self.clocks[c] - visit + 1) & (LAP - 1)

    @cython.boundscheck(False)
    def is_unmet(self, c: int, visit: int) -> bool:
        """True once for each record that is still kept."""
        row = (visit - 1) & (self.kept - 1)
        if self.age(c, visit) >= self.kept or row >= self.length() or self.met[c, row] == self.aims:
            return False
        self.met[c, row] = self.aims
        return self.size > 0

    def length(self) -> int:
        return self.met.shape[1]  # type: ignore[index]

    @cython.boundscheck(False)
    def distance(self, c: int, visit: int) -> float:
        """A value that the kept record lacks is as far off as can be."""
        row, total = (visit - 1) & (self.kept - 1), 0.0
        for i in range(self.size):
            gap = self.rows[c, row, self.given[i]] - self.target[i, VALUE]
            apart, most = gap * gap * self.target[i, SCALE], self.target[i, MOST]
            total += apart if apart < most else most
        return total * self.each

    def add(self, example: Example, c: int) -> int:
        """Keep the record. Returns its visit."""
        self.clocks[c] += 1
        row = self.clocks[c] & (self.kept - 1)
        if row >= self.length():
            self.lay_out(min(2 * row, self.kept))
        for f in range(self.fields):
            self.rows[c, row, f] = example.inputs[f]
        return (self.clocks[c] & (LAP - 1)) + 1

    def measure_spreads(self, example: Example, c: int, relevance: Relevance) -> None:
        """Half the squared gap to a random record of the class. No outlier moves it far."""
        back = cython.cast(cython.Py_ssize_t, relevance.uniform() * min(self.clocks[c], self.kept))
        row = (self.clocks[c] - back) & (self.kept - 1)
        for i in range(example.size if row < self.length() else 0):
            f = example.given[i]
            value, other = example.inputs[f], self.rows[c, row, f]
            if value <= LARGEST_NUMBER and other <= LARGEST_NUMBER:
                spread = relevance.table[f, SPREAD]
                square = 0.5 * (value - other) * (value - other)
                square = min(square, SPREAD_GROWTH * spread) if spread > 0 else square
                records = min(relevance.table[f, SPREADS] + 1, SPREAD_RECORDS)
                relevance.table[f, SPREADS] = records
                relevance.table[f, SPREAD] = spread + (square - spread) / records

    def erase(self, example: Example, c: int) -> None:
        """The latest kept record that agrees with this one in all that it holds."""
        for age in range(min(self.clocks[c], self.kept)):
            row = (self.clocks[c] - age) & (self.kept - 1)
            if row < self.length() and self.agrees(c, row, example):
                np.asarray(self.rows)[c, row] = nan
                return

    def agrees(self, c: int, row: int, example: Example) -> bool:
        holds_any = False
        for f in range(self.fields):
            if self.rows[c, row, f] == self.rows[c, row, f]:
                if self.rows[c, row, f] != example.inputs[f]:
                    return False
                holds_any = True
        return holds_any

    def forget_field(self, f: int) -> None:
        np.asarray(self.rows)[:, :, f] = nan

    def drop_class(self, c: int) -> None:
        drop_column(self.clocks, c)
        drop_column(self.rows, c, 0)
        self.classes -= 1
        np.asarray(self.rows)[self.classes :] = nan

    def adopt(self, other: Latest, fields: Any, classes: list[int]) -> None:
        self.kept = min(self.kept, other.kept)
        length = min(other.length(), self.kept)
        self.lay_out(length)
        rows, clocks = np.asarray(self.rows), np.asarray(self.clocks)
        rows.fill(nan)
        clocks.fill(0)
        theirs = np.flatnonzero(fields >= 0)
        kept = used(other.rows, len(classes), length)[:, :, theirs]
        rows[np.ix_(classes, range(length), fields[theirs])] = kept
        clocks[classes] = used(other.clocks, len(classes))

    def state(self) -> State:
        """A missing value is stored as infinity, which equals itself."""
        rows = used(self.rows, self.classes, self.length(), self.fields)
        return {
            "kept": self.kept,
            "clocks": used(self.clocks, self.classes).astype(np.int64),
            "rows": np.where(np.isnan(rows), inf, rows),
        }

    def restore(self, state: State) -> None:
        length = np.shape(state["rows"])[1]
        if (
            state["kept"] not in [2**power for power in range(21)]
            or not 0 < length <= state["kept"]
        ):
            raise BadInput("the stored number of kept records is out of range")
        self.kept = min(self.kept, state["kept"])
        fill(self.clocks, stored(state, "clocks", np.int64, (self.classes,), 0, 2**62))
        rows = stored(state, "rows", np.float64, (self.classes, length, self.fields), -1e101, inf)
        self.lay_out(min(length, self.kept))
        fill(self.rows, np.where(np.isinf(rows), nan, rows)[:, : self.kept])
