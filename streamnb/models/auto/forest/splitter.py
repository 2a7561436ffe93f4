"""Chooses a leaf's split, from the Welford moments of a few candidate fields.

The class of a leaf's first record is its pivot. Each candidate keeps the moments of its value in
that class and in the rest. They imply how many of each lie above a threshold, and so its Gini gain.
"""

from __future__ import annotations

import cython
import numpy as np

from ....errors import BadInput
from ....stats.arrays import State, floats, grown, stored
from ..example import LARGEST_NUMBER, Example
from ..tuning import (
    CANDIDATES,
    ENOUGH_RECORDS,
    SPLIT_PULL,
    SPLIT_RECORDS,
    TREE_FIELDS,
    UNPROVEN_GAIN,
)
from .relevance import Relevance

if not cython.compiled:
    from math import inf, sqrt

    from .relevance import CHANCE
    from .trees import FIELD, HIGH, LOW

    ASKED, MATCH, WEIGHT, MEAN, M2 = range(5)
    PIVOT, PIVOTS, OTHERS = range(3)
    SIDE, WIDTH = 3, 8


class Splitter:
    """`table[leaf, t, 0]` has the pivot plus one, and how many records it and the rest have had.

    Each later row is a candidate: the field it has `ASKED` about, a category to `MATCH` or 0, and
    the two sides' moments. The best so far is left in `split` and `inside`, with its `gain`.
    """

    def __init__(self, trees: int, relevance: Relevance) -> None:
        self.relevance = relevance
        self.table = floats(1, max(trees, 1), CANDIDATES + 1, WIDTH)
        self.split, self.inside = floats(3), floats(2)
        self.pivot, self.gain = 0, 0.0

    def reserve(self, leaves: int) -> None:
        if leaves > len(self.table):
            self.table = grown(self.table, leaves)

    def clear(self) -> None:
        np.asarray(self.table)[:, :, 0] = 0

    def clear_tree(self, t: int) -> None:
        np.asarray(self.table)[:, t, 0] = 0

    @cython.boundscheck(False)
    def observe(self, leaf: int, t: int, example: Example, c: int) -> bool:
        """Add a record to the leaf's candidates. True if the leaf should now split."""
        if self.table[leaf, t, 0, PIVOT] == 0:
            self.draw(leaf, t, example, c)
        other = self.table[leaf, t, 0, PIVOT] != c + 1
        if self.table[leaf, t, 0, PIVOTS + other] >= ENOUGH_RECORDS:
            return False
        self.table[leaf, t, 0, PIVOTS + other] += 1
        side = SIDE * other
        for k in range(1, CANDIDATES + 1):
            value = example.inputs[cython.cast(cython.Py_ssize_t, self.table[leaf, t, k, ASKED])]
            if self.table[leaf, t, k, MATCH] > 0:
                value = value == self.table[leaf, t, k, MATCH]
            elif not value <= LARGEST_NUMBER:
                continue
            weight = self.table[leaf, t, k, WEIGHT + side] + 1
            gap = value - self.table[leaf, t, k, MEAN + side]
            step = gap / weight
            self.table[leaf, t, k, WEIGHT + side] = weight
            self.table[leaf, t, k, MEAN + side] += step
            self.table[leaf, t, k, M2 + side] += gap * (gap - step)
        others = self.table[leaf, t, 0, OTHERS]
        if others == 0 or self.table[leaf, t, 0, PIVOTS] + others < SPLIT_RECORDS:
            return False
        self.pivot = cython.cast(cython.Py_ssize_t, self.table[leaf, t, 0, PIVOT]) - 1
        self.table[leaf, t, 0, PIVOT] = self.gain = 0.0  # Split or not, it draws again.
        for k in range(1, CANDIDATES + 1):
            self.assess(leaf, t, k)
        return self.gain > 0

    @cython.boundscheck(False)
    def draw(self, leaf: int, t: int, example: Example, c: int) -> None:
        for k in range(CANDIDATES + 1):
            for column in range(WIDTH):
                self.table[leaf, t, k, column] = 0.0
        self.table[leaf, t, 0, PIVOT] = c + 1
        for k in range(1, CANDIDATES + 1):
            f = self.relevance.draw_field(example)
            self.table[leaf, t, k, ASKED] = f
            if example.inputs[f] > LARGEST_NUMBER:
                self.table[leaf, t, k, MATCH] = example.inputs[f]

    @cython.boundscheck(False)
    def assess(self, leaf: int, t: int, k: int) -> None:
        """Try the midpoint of the two means, and a random point on each side of the pooled one."""
        ours, theirs = self.table[leaf, t, k, WEIGHT], self.table[leaf, t, k, WEIGHT + SIDE]
        our_mean, their_mean = self.table[leaf, t, k, MEAN], self.table[leaf, t, k, MEAN + SIDE]
        our_m2, their_m2 = self.table[leaf, t, k, M2], self.table[leaf, t, k, M2 + SIDE]
        if ours == 0 or theirs == 0:
            return
        records, gap = ours + theirs, our_mean - their_mean
        share = ours / records
        between = share * theirs * gap * gap
        variance = (our_m2 + their_m2 + between) / records
        if not variance > 1e-280:
            return
        f = cython.cast(cython.Py_ssize_t, self.table[leaf, t, k, ASKED])
        self.relevance.note_split(f, (records - 1) * between / (records * variance))
        match = self.table[leaf, t, k, MATCH]
        if match > 0:
            self.consider(f, match * (1 - 1e-15), match, share, our_mean, their_mean)
            return
        our_variance = (our_m2 + SPLIT_PULL * variance) / (ours + SPLIT_PULL)
        their_variance = (their_m2 + SPLIT_PULL * variance) / (theirs + SPLIT_PULL)
        for attempt in range(3):
            place = 0.5
            if attempt > 0:
                place = share + (attempt - 1 - share) * (0.3 + 0.7 * self.relevance.uniform())
            threshold = their_mean + place * gap
            above = share_above(our_mean - threshold, our_variance)
            their_above = share_above(their_mean - threshold, their_variance)
            # Yes is the smaller side, so that a missing value goes with most records.
            if share * above + (1 - share) * their_above < 0.5:
                self.consider(f, threshold, LARGEST_NUMBER, share, above, their_above)
            else:
                self.consider(f, -inf, threshold, share, 1 - above, 1 - their_above)

    @cython.boundscheck(False)
    def consider(
        self, f: int, low: float, high: float, share: float, ours: float, theirs: float
    ) -> None:
        """Of the pivot, which has this `share`, `ours` would say yes, and of the rest `theirs`."""
        yes = share * ours + (1 - share) * theirs
        gain = (ours - theirs) * (ours - theirs) * share * (1 - share) / (yes * (1 - yes) + 1e-9)
        gain *= self.relevance.table[f, CHANCE] + UNPROVEN_GAIN
        if gain > self.gain:
            self.gain = gain
            self.split[LOW], self.split[HIGH], self.split[FIELD] = low, high, f
            self.inside[0], self.inside[1] = min(max(ours, 0.0), 1.0), min(max(theirs, 0.0), 1.0)

    def state(self) -> State:
        """Only the leaves that have candidates."""
        table = np.asarray(self.table)
        leaves, trees = np.nonzero(table[:, :, 0, PIVOT])
        places = (leaves * table.shape[1] + trees).astype(np.int32)
        return {"places": places, "rows": table[leaves, trees]}

    def restore(self, state: State, classes: int) -> None:
        table = np.asarray(self.table).reshape(-1, CANDIDATES + 1, WIDTH)
        places = stored(state, "places", np.int32, (len(state["places"]),), 0, len(table) - 1)
        rows = stored(state, "rows", np.float64, (len(places), *table.shape[1:]), -1e250, 1e250)
        pivots, fields = rows[:, 0, PIVOT], rows[:, 1:, ASKED]
        sizes = rows[:, 1:, [ASKED, WEIGHT, M2, WEIGHT + SIDE, M2 + SIDE]]
        is_sound = np.all((pivots >= 1) & (pivots <= classes)) and np.all(fields < TREE_FIELDS)
        if not is_sound or np.any(sizes < 0):
            raise BadInput("the stored candidates for splits are out of range")
        table[places] = rows


def share_above(lead: float, variance: float) -> float:
    """Of a bell curve with long tails, whose mean is `lead` above a threshold."""
    return 0.5 + 0.5 * lead / sqrt(lead * lead + variance)
