"""A few bins for each field, shared by all classes, that follow the values as they come."""

from __future__ import annotations

import cython
import numpy as np
from numpy.typing import NDArray

from ..errors import BadInput
from .arrays import State, drop_column, faded, fill, floats, grown, integers, stored, used

if not cython.compiled:
    from math import inf

    from .weights import remainder

    LOW, HIGH, POOLED = range(3)

CHANCE_CONTRAST = 4.0  # A chi-square that one degree of freedom passes one time in twenty.
CONTRAST_COST = 0.2  # In bins of the mean weight, for each unit of chi-square beyond that.
FLUKE_RECORDS, END_BINS = 2.5, 3
END_CONTRAST = 20.0  # Added for end bins with no class in common, however few their records.


class Histogram:
    """A bin is an interval of values that were seen. A value inside none opens its own.

    Past `most` bins, a power of two, two neighbours join: those that hold least, unless their
    classes differ. So counts stay exact, a field of few values has a bin for each, and the order
    of arrival matters little.
    """

    def __init__(self, most: int) -> None:
        self.fields = self.classes = 0
        self.most = most
        self.sizes = integers(1)
        self.found = integers(1)
        self.bins = floats(1, self.most + 1, 3)
        self.counts = floats(1, self.most + 1, 2)

    def reserve(self, fields: int, classes: int) -> None:
        self.fields, self.classes = fields, classes
        self.sizes = grown(self.sizes, fields)
        self.found = grown(self.found, fields)
        self.bins = grown(self.bins, fields)
        self.counts = grown(self.counts, fields, self.most + 1, classes)

    @cython.boundscheck(False)
    def locate(self, fields: memoryview[int], values: memoryview[float], size: int) -> None:
        """Set `found` to the last bin that starts at or below each value, or else the first.

        `nearest`, `update` and `remove` go on from there. All the searches halve in step, so that
        none waits for another.
        """
        for i in range(size):
            self.found[fields[i]] = 0
        step = self.most // 2
        while step > 0:
            for i in range(size):
                f = fields[i]
                b = self.found[f] + step
                self.found[f] += step * ((b < self.sizes[f]) & (self.bins[f, b, LOW] <= values[i]))
            step //= 2

    def nearest(self, f: int, value: float) -> int:
        b = self.found[f]
        past = value - self.bins[f, b, HIGH]
        return b + (past > 0 and b + 1 < self.sizes[f] and self.bins[f, b + 1, LOW] - value < past)

    def update(self, f: int, c: int, value: float, weight: float, unit: float) -> None:
        b = self.found[f]
        if self.sizes[f] == 0 or value < self.bins[f, b, LOW]:
            self.open(f, b, value)
        elif value > self.bins[f, b, HIGH]:
            b += 1
            self.open(f, b, value)
        self.counts[f, b, c] += weight
        self.bins[f, b, POOLED] += weight
        if self.sizes[f] > self.most:
            self.join_cheapest(f, unit)

    def open(self, f: int, b: int, value: float) -> None:
        for later in range(self.sizes[f], b, -1):
            self.copy_bin(f, later - 1, later)
        self.sizes[f] += 1
        self.bins[f, b, LOW] = value
        self.bins[f, b, HIGH] = value
        self.bins[f, b, POOLED] = 0.0
        for c in range(self.classes):
            self.counts[f, b, c] = 0.0

    def contrast(self, f: int, b: int, unit: float) -> float:
        """The chi-square of a bin's classes against the next bin's, less what chance would give.

        A light bin is as likely a fluke, unless it is at an end, where a tail would begin.
        """
        left, right = self.bins[f, b, POOLED], self.bins[f, b + 1, POOLED]
        at_end = b < END_BINS or b >= self.most - END_BINS
        if min(left, right) <= (0.0 if at_end else FLUKE_RECORDS * unit):
            return 0.0
        squares = 0.0
        for c in range(self.classes):
            both = self.counts[f, b, c] + self.counts[f, b + 1, c]
            if both > 0:
                gap = self.counts[f, b, c] / left - self.counts[f, b + 1, c] / right
                squares += gap * gap / both
        squares *= left * right
        beyond_chance = max(squares / unit - CHANCE_CONTRAST * (self.classes - 1), 0.0)
        return beyond_chance + at_end * END_CONTRAST * squares / (left + right)

    def join_cheapest(self, f: int, unit: float) -> None:
        total = 0.0
        for b in range(self.most + 1):
            total += self.bins[f, b, POOLED]
        first, cheapest = 0, inf
        for b in range(self.most):
            cost = self.bins[f, b, POOLED] + self.bins[f, b + 1, POOLED]
            if cost < cheapest:
                cost += CONTRAST_COST * self.contrast(f, b, unit) * total / self.most
                if cost < cheapest:
                    first, cheapest = b, cost
        self.bins[f, first, HIGH] = self.bins[f, first + 1, HIGH]
        self.bins[f, first, POOLED] += self.bins[f, first + 1, POOLED]
        for c in range(self.classes):
            self.counts[f, first, c] += self.counts[f, first + 1, c]
        for b in range(first + 1, self.most):
            self.copy_bin(f, b + 1, b)
        self.sizes[f] = self.most

    def copy_bin(self, f: int, source: int, target: int) -> None:
        for column in range(3):
            self.bins[f, target, column] = self.bins[f, source, column]
        for c in range(self.classes):
            self.counts[f, target, c] = self.counts[f, source, c]

    def remove(self, f: int, c: int, value: float, weight: float) -> None:
        """Take away what the value's bin holds of `weight`. Bins that joined stay joined."""
        if self.sizes[f] > 0:
            b = self.nearest(f, value)
            self.counts[f, b, c] = max(remainder(self.counts[f, b, c], weight), 0.0)
            self.bins[f, b, POOLED] = 0.0
            for c in range(self.classes):
                self.bins[f, b, POOLED] += self.counts[f, b, c]
            if self.bins[f, b, POOLED] == 0:
                self.sizes[f] -= 1
                for later in range(b, self.sizes[f]):
                    self.copy_bin(f, later + 1, later)

    def clear(self, f: int) -> None:
        self.sizes[f] = 0

    def merge(self, other: Histogram, fields: list[int], classes: list[int], factor: float) -> None:
        """Add another table, whose rows and columns are `fields` and `classes` here."""
        for theirs, f in enumerate(fields):
            if f < 0 or other.sizes[theirs] == 0:
                continue
            edges, their_counts = other.row(theirs)
            counts = np.zeros((len(edges), self.classes))
            counts[:, classes] = their_counts * factor
            if self.sizes[f] > 0:
                edges, counts = rebinned([self.row(f), (edges, counts)], self.most)
            self.sizes[f] = len(edges)
            np.asarray(self.bins)[f, : len(edges)] = np.column_stack([edges, counts.sum(axis=1)])
            np.asarray(self.counts)[f, : len(edges), : self.classes] = counts

    def row(self, f: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        size = self.sizes[f]
        return np.asarray(self.bins)[f, :size, :2], np.asarray(self.counts)[
            f, :size, : self.classes
        ]

    def fade(self, factor: float) -> None:
        fill(self.counts, faded(np.asarray(self.counts), factor))
        pooled = np.asarray(self.bins)[:, :, POOLED]
        pooled[...] = faded(pooled, factor)

    def drop_class(self, c: int) -> None:
        drop_column(self.counts, c)
        self.classes -= 1

    def state(self) -> State:
        sizes = used(self.sizes, self.fields).copy()
        in_use = np.arange(self.most + 1) < sizes[:, None]
        return {
            "sizes": sizes,
            "bins": used(self.bins, self.fields)[in_use],
            "counts": used(self.counts, self.fields, self.most + 1, self.classes)[in_use],
        }

    def restore(self, state: State) -> None:
        sizes = stored(state, "sizes", np.int32, (self.fields,), highest=self.most)
        in_use, total = np.arange(self.most + 1) < sizes[:, None], int(sizes.sum())
        bins = stored(state, "bins", np.float64, (total, 3), lowest=-1e300)
        if np.any(bins[:, POOLED] < 0):
            raise BadInput("the stored bins have negative weights")
        counts = stored(state, "counts", np.float64, (total, self.classes))
        fill(self.sizes, sizes)
        used(self.bins, self.fields)[in_use] = bins
        used(self.counts, self.fields, self.most + 1, self.classes)[in_use] = counts


def rebinned(
    rows: list[tuple[NDArray[np.float64], NDArray[np.float64]]], most: int
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """One set of bins from several, each bin taken as four evenly spaced values."""
    edges, counts = (np.concatenate(parts) for parts in zip(*rows, strict=True))
    points, places = np.unique(np.linspace(edges[:, 0], edges[:, 1], 4).T, return_inverse=True)
    at_points = np.zeros((len(points), counts.shape[1]))
    np.add.at(at_points, places.ravel(), np.repeat(counts / 4, 4, axis=0))
    starts, pooled = list(range(len(points))), at_points.sum(axis=1).tolist()
    while len(starts) > most:
        first = int(np.argmin(np.add(pooled[: len(pooled) - 1], pooled[1:])))
        pooled[first] += pooled.pop(first + 1)
        del starts[first + 1]
    lasts = np.append(starts[1:], len(points)).astype(int) - 1
    return np.column_stack([points[starts], points[lasts]]), np.add.reduceat(at_points, starts)
