"""The trees' nodes, and the running counts in their leaves.

A node asks whether `LOW < inputs[FIELD] <= HIGH`, which covers a threshold and a category alike.
Its children are `CHILD` for no and the next node for yes. A missing value answers no.
"""

from __future__ import annotations

from typing import Any

import cython
import numpy as np

from ....errors import BadInput
from ....stats.arrays import State, drop_column, fill, floats, grown, integers, stored, used, view
from ..tuning import (
    COUNT_KEEP,
    INHERITED_RECORDS,
    LEAF_CELLS,
    LEAVES,
    PARENT_RECORDS,
    QUICK_KEEP,
    SLOW_KEEP,
    TREE_FIELDS,
)

if not cython.compiled:
    from math import inf

    LOW, HIGH, FIELD, CHILD = range(4)
    COUNT, ERROR, CURVATURE, VISIT = range(4)

FAINT = 1e-20  # Added to what fades, which would slow the processor down once it is subnormal.


class Trees:
    """`nodes[n, t]` is node `n` of tree `t`. A leaf has no `CHILD`, and its number as its `FIELD`.

    `cells[leaf, t, c]` holds a class's count, its recent errors and curvature, and its last visit.
    Tree `t` has `leaves[t]` leaves, with `room` for more, and grows until `splits[t]` is `limit`.
    """

    def __init__(self, count: int) -> None:
        self.count = count
        self.classes = 0
        self.limit = LEAVES
        self.leaves, self.splits = integers(count + 1), integers(count + 1)
        self.reached, self.walking = integers(count + 1), integers(count + 1)
        self.depths, self.unanswered = integers(count + 1), integers(count + 1)
        self.clear()

    def clear(self) -> None:
        self.room, self.oldest = 1, 0
        self.nodes = floats(2, max(self.count, 1), 4)
        self.cells = view(np.zeros((1, max(self.count, 1), max(self.classes, 2), 4), np.float32))
        np.asarray(self.leaves).fill(1)
        np.asarray(self.splits).fill(1)

    def reserve(self, classes: int) -> bool:
        """False if the trees had to start again, being far too large for so many classes."""
        self.classes = classes
        self.limit = min(LEAVES, LEAF_CELLS // max(self.count * classes, 1))
        if self.most_leaves() > 2 * self.limit:
            self.clear()
            return False
        self.cells = grown(self.cells, self.room, self.count, classes)
        return True

    def most_leaves(self) -> int:
        return int(np.asarray(self.leaves).max())

    @cython.boundscheck(False)
    def walk(self, inputs: memoryview[float]) -> None:
        """Find each tree's leaf. All step together, so that none waits for another's memory."""
        left = 0
        for t in range(self.count):
            self.reached[t] = self.depths[t] = self.unanswered[t] = 0
            self.walking[left] = t
            left += self.nodes[0, t, CHILD] > 0
        while left > 0:
            going, left = left, 0
            for i in range(going):
                t = self.walking[i]
                n = self.reached[t]
                value = inputs[cython.cast(cython.Py_ssize_t, self.nodes[n, t, FIELD])]
                yes = (self.nodes[n, t, LOW] < value) & (value <= self.nodes[n, t, HIGH])
                n = cython.cast(cython.Py_ssize_t, self.nodes[n, t, CHILD]) + yes
                self.reached[t] = n
                self.depths[t] += 1
                self.unanswered[t] += value != value
                self.walking[left] = t
                left += self.nodes[n, t, CHILD] > 0
        for t in range(self.count):
            self.walking[t] = self.reached[t]  # The leaf's node, for `split`.
            self.reached[t] = cython.cast(cython.Py_ssize_t, self.nodes[self.reached[t], t, FIELD])

    @cython.boundscheck(False)
    def answered(self, t: int) -> float:
        return 1 - self.unanswered[t] / (1.0 * self.depths[t]) if self.unanswered[t] else 1.0

    @cython.boundscheck(False)
    def total(self, leaf: int, t: int) -> float:
        total = 0.0
        for c in range(self.classes):
            total += self.cells[leaf, t, c, COUNT]
        return total

    @cython.boundscheck(False)
    def count_record(
        self, truth: int, weight: float, probabilities: memoryview[float], classes: int, visit: int
    ) -> None:
        for t in range(self.count):
            leaf = self.reached[t]
            keep = QUICK_KEEP if t % 2 else SLOW_KEEP
            for c in range(classes):
                label, p = weight * (c == truth), probabilities[c]
                count = COUNT_KEEP * self.cells[leaf, t, c, COUNT] + label
                error = keep * self.cells[leaf, t, c, ERROR] + label - weight * p
                curvature = keep * self.cells[leaf, t, c, CURVATURE] + weight * p * (1 - p)
                self.cells[leaf, t, c, COUNT] = count + FAINT
                self.cells[leaf, t, c, ERROR] = error + FAINT
                self.cells[leaf, t, c, CURVATURE] = curvature + FAINT
            self.cells[leaf, t, truth, VISIT] = visit

    def uncount_record(self, truth: int, weight: float) -> None:
        """The leaf's errors shrink by the record's part in its class, having faded unevenly."""
        for t in range(self.count):
            leaf = self.reached[t]
            held = self.cells[leaf, t, truth, COUNT]
            keep = 1 - weight / held if held > weight else 0.0
            self.cells[leaf, t, truth, COUNT] = keep * held
            self.cells[leaf, t, truth, VISIT] = self.cells[leaf, t, truth, VISIT] * (keep > 0.2)
            for c in range(self.classes):
                self.cells[leaf, t, c, ERROR] = keep * self.cells[leaf, t, c, ERROR]

    def is_growing(self, t: int) -> bool:
        return self.splits[t] < self.limit

    def split(
        self, t: int, question: memoryview[float], pivot: int, yes: memoryview[float]
    ) -> None:
        """Split the leaf just reached. `yes` has the share of `pivot`, and of the rest, in yes."""
        leaf, new, n = self.reached[t], self.leaves[t], self.walking[t]
        if new == self.room:
            self.make_room(min(2 * self.room, max(self.limit, new + 1)))
        self.leaves[t] += 1
        for column in range(CHILD):
            self.nodes[n, t, column] = question[column]
        self.nodes[n, t, CHILD] = 2 * new - 1
        self.nodes[2 * new - 1, t, FIELD] = leaf
        self.nodes[2 * new, t, FIELD] = new
        self.inherit(leaf, new, t, pivot, yes[0], yes[1])
        self.inherit(leaf, leaf, t, pivot, 1 - yes[0], 1 - yes[1])

    def inherit(
        self, parent: int, leaf: int, t: int, pivot: int, of_pivot: float, of_rest: float
    ) -> None:
        total, pivots = self.total(parent, t), self.cells[parent, t, pivot, COUNT]
        scale = INHERITED_RECORDS / max(
            of_pivot * pivots + of_rest * (total - pivots), INHERITED_RECORDS
        )
        for c in range(self.classes):
            share = scale * (of_pivot if c == pivot else of_rest) + PARENT_RECORDS / max(
                total, FAINT
            )
            self.cells[leaf, t, c, COUNT] = share * self.cells[parent, t, c, COUNT]
            self.cells[leaf, t, c, ERROR] = 0.5 * self.cells[parent, t, c, ERROR]
            self.cells[leaf, t, c, CURVATURE] = 0.5 * self.cells[parent, t, c, CURVATURE]
            self.cells[leaf, t, c, VISIT] = self.cells[parent, t, c, VISIT]

    def make_room(self, leaves: int) -> None:
        self.room = max(self.room, leaves)
        self.nodes = grown(self.nodes, 2 * leaves)
        self.cells = grown(self.cells, leaves)

    def is_renewal_due(self) -> bool:
        youngest = (self.oldest + self.count - 1) % self.count
        return not self.is_growing(self.oldest) and 2 * self.splits[youngest] >= self.limit

    def next_oldest(self) -> int:
        t, self.oldest = self.oldest, (self.oldest + 1) % self.count
        return t

    def first_fields(self, t: int, splits: int) -> Any:
        nodes = np.asarray(self.nodes)[: 2 * splits, t]
        return nodes[(nodes[:, CHILD] > 0) & (nodes[:, CHILD] < 2 * splits), FIELD].astype(int)

    def restart(self, t: int) -> None:
        np.asarray(self.nodes)[:, t] = np.asarray(self.cells)[:, t] = 0
        self.leaves[t] = self.splits[t] = 1
        self.reached[t] = self.walking[t] = self.depths[t] = 0

    def drop_class(self, c: int) -> None:
        drop_column(self.cells, c, 2)
        self.classes -= 1

    def adopt(self, other: Trees, fields: Any, classes: list[int]) -> None:
        """A question about a field that has no place here is always answered no."""
        state = other.state()
        nodes, theirs = state["nodes"], state["cells"]
        asks = nodes[:, :, CHILD] > 0
        places = fields[nodes[asks, FIELD].astype(int)]
        nodes[asks, FIELD] = np.maximum(places, 0)
        nodes[asks, LOW] = np.where(places < 0, inf, nodes[asks, LOW])
        state["cells"] = np.zeros((*theirs.shape[:2], self.classes, 4), np.float32)
        state["cells"][:, :, classes] = theirs
        self.clear()
        if len(theirs) <= 2 * self.limit:
            self.restore(state)

    def state(self) -> State:
        leaves = self.most_leaves()
        return {
            "oldest": self.oldest,
            "leaves": used(self.leaves, self.count).copy(),
            "splits": used(self.splits, self.count).copy(),
            "nodes": used(self.nodes, 2 * leaves - 1, self.count).copy(),
            "cells": used(self.cells, leaves, self.count, self.classes).copy(),
        }

    def restore(self, state: State) -> None:
        leaves = stored(state, "leaves", np.int32, (self.count,), 1, 2 * self.limit)
        most = int(leaves.max(initial=1))
        nodes = stored(state, "nodes", np.float64, (2 * most - 1, self.count, 4), -inf, inf)
        cells = stored(state, "cells", np.float32, (most, self.count, self.classes, 4), -1e30, 1e30)
        child, field = nodes[:, :, CHILD], nodes[:, :, FIELD]
        place = np.arange(len(nodes))[:, None]
        asks = (place + 1 <= child) & (child <= 2 * leaves - 3) & (field < TREE_FIELDS)
        is_sound = (field >= 0) & (asks | (child == 0) & (field < leaves))
        is_sound &= (place < 2 * leaves - 1) | (child == 0)
        visits = cells[..., VISIT]
        if (
            not is_sound.all()
            or np.any(cells[..., [COUNT, CURVATURE]] < 0)
            or np.any(visits > 2**24)
        ):
            raise BadInput("the stored trees are out of range")
        self.make_room(most)
        self.oldest = int(state["oldest"]) % int(max(self.count, 1))
        fill(self.leaves, leaves)
        fill(self.splits, stored(state, "splits", np.int32, (self.count,), 1, 2**30))
        fill(self.nodes, nodes)
        fill(self.cells, cells)
